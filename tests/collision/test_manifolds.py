"""What a manifold keeps from one step to the next."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.solids import manifolds

import linkwork as lw


def commit(world):
    """Make the manifolds of the present poses the world's, each point marked with its number."""
    engine = world._engine
    found = engine.find_manifolds(0.0).copy()
    marks(found)[:] = np.arange(1, 5)
    engine.put_manifolds(found)
    return found


def marks(table):
    memory = table["points"]["memory"]
    return memory[memory.dtype.names[0]][..., 0]


def stack(shape=None):
    world = lw.World()
    world.ground.add_shape(lw.Box((9, 9, 1), pose=lw.Pose((0, 0, -0.5))))
    return world, world.add_body(position=(0, 0, 0.5), shapes=[shape or lw.Box(1)])


@pytest.mark.parametrize("shape", [lw.Box(1), lw.Cylinder(0.7, 1), lw.Sphere(0.5)], ids=type)
@pytest.mark.parametrize("move", [1e-4, 0.5])
def test_points_keep_their_memory_while_a_body_slides(shape, move):
    world, body = stack(shape)
    (old,) = before = commit(world)
    body.position = (move, 0, 0.5)
    (new,) = after = world._engine.find_manifolds(0.0)
    assert (new["previous"], new["count"]) == (0, old["count"])
    for point, mark in zip(new["points"][: new["count"]], marks(after)[0], strict=False):
        (was,) = old["points"][marks(before)[0] == mark]
        assert point["second"] == pytest.approx(was["second"])


def test_a_manifold_that_is_used_again_measures_what_a_new_one_would():
    world, body = stack()
    (old,) = commit(world)
    body.pose = lw.Pose((2e-4, 0, 0.5 - 3e-4), Rotation.from_rotvec((3e-4, -2e-4, 4e-4)))
    assert world._engine.find_manifolds(0.0)[0]["relative"] == old["relative"]
    fresh, twin = stack()
    twin.pose = body.pose
    (kept,), (found,) = manifolds(world), manifolds(fresh)
    assert kept.normal == pytest.approx(found.normal, abs=1e-14)
    assert sorted(kept.separations) == pytest.approx(sorted(found.separations), abs=1e-14)


def test_a_new_shape_in_an_old_row_inherits_nothing():
    world, body = stack()
    commit(world)
    world.remove(body)
    world.add_body(position=(0, 0, 0.5), shapes=[lw.Box(1)])
    found = world._engine.find_manifolds(0.0)
    assert found["previous"].tolist() == [-1] and not marks(found).any()


@pytest.mark.parametrize("lean", [0.0, 0.3, 1.2])
def test_the_points_of_a_wheel_stay_true_however_far_it_rolls(lean):
    world, body = stack(lw.Cylinder(0.5, 0.1))
    body.orientation = Rotation.from_rotvec((np.pi / 2 - lean, 0, 0))
    (found,) = world._engine.find_manifolds(0.3)
    cores = found["points"]["second"][: found["count"]]
    assert cores[:, :2] == pytest.approx(0, abs=1e-15)
