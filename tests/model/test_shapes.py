import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import linkwork as lw

CORNERS = np.array(list(itertools.product((-0.5, 0.5), (-1, 1), (-1.5, 1.5))))


def revolved(radius_at, bottom, top):
    """The volume and the moments at unit density of a solid of revolution, slice by slice."""
    edges = np.linspace(bottom, top, 200_001)
    z = (edges[1:] + edges[:-1]) / 2
    r2 = radius_at(z) ** 2
    slices = math.pi * r2 * np.diff(edges)
    across = slices @ (r2 / 4 + z * z)
    return slices.sum(), (across, across, slices @ r2 / 2)


@pytest.mark.parametrize(
    "shape, radius_at, reach",
    [
        (lw.Sphere(0.3), lambda z: np.sqrt(0.09 - z * z), 0.3),
        (lw.Cylinder(0.3, 1), lambda z: 0.3 + 0 * z, 0.5),
        (lw.Capsule(0.3, 1), lambda z: np.sqrt(0.09 - np.maximum(abs(z) - 0.5, 0) ** 2), 0.8),
    ],
)
def test_round_shapes_agree_with_integration(world, shape, radius_at, reach):
    volume, moments = revolved(radius_at, -reach, reach)
    body = world.add_body(shapes=[shape])
    assert body.mass == pytest.approx(1000 * volume, rel=1e-8)
    assert_allclose(body.inertia, 1000 * np.diag(moments), rtol=1e-8)


def test_a_posed_box_its_hull_and_its_mesh_agree(world, tmp_path):
    turn, shift = Rotation.from_rotvec((0.2, 0.4, -0.7)), (1.0, 2.0, 3.0)
    points = turn.apply(CORNERS) + shift
    path = tmp_path / "box.obj"
    faces = "".join(f"f {i} {i % 8 + 1} {(i + 1) % 8 + 1}\n" for i in range(1, 9))
    path.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in points * 10) + faces)
    expected = turn.as_matrix() @ np.diag((13, 10, 5)) @ turn.as_matrix().T
    for shape in (
        lw.Box((1, 2, 3), pose=lw.Pose(shift, turn), density=2),
        lw.ConvexHull([*points, shift], density=2),
        lw.Mesh(path, scale=0.1, density=2),
    ):
        body = world.add_body(shapes=[shape])
        assert body.mass == pytest.approx(12)
        assert_allclose(body.center_of_mass, shift)
        assert_allclose(body.inertia, expected, atol=1e-10)


def test_two_halves_make_the_whole(world):
    body = world.add_body(shapes=[lw.Box((1, 1, 1), pose=lw.Pose((0.5, 0, 0)))])
    body.add_shape(lw.Box((1, 1, 1), pose=lw.Pose((1.5, 0, 0))))
    whole = world.add_body(shapes=[lw.Box((2, 1, 1))])
    assert_allclose(body.inertia, whole.inertia)
    assert_allclose(body.com_position, (1, 0, 0))
    assert_allclose(body.position, 0)


def test_what_is_stated_wins_over_the_shapes(world):
    ball = lw.Sphere(0.5, pose=lw.Pose((1, 0, 0)))
    scaled = world.add_body(mass=10, shapes=[ball])
    assert_allclose(scaled.inertia, np.eye(3))
    scaled.mass = 20
    assert_allclose(scaled.inertia, 2 * np.eye(3))
    scaled.inertia = (3, 3, 3)
    assert_allclose(scaled.center_of_mass, (1, 0, 0))
    stated = world.add_body(mass=1, inertia=(0.02, 0.02, 0.02), shapes=[ball])
    assert_allclose(stated.inertia, 0.02 * np.eye(3))
    assert_allclose(stated.center_of_mass, 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: lw.Sphere(0),
        lambda: lw.Sphere(1, density=-1),
        lambda: lw.Sphere(1, restitution=2),
        lambda: lw.Sphere(1, color=(2, 0, 0)),
        lambda: lw.Sphere(1, pose=(0, 0, 0)),
        lambda: lw.Box((1, -1, 1)),
        lambda: lw.Capsule(1, math.nan),
        lambda: lw.ConvexHull(CORNERS * (1, 1, 0)),
        lambda: lw.ConvexHull(CORNERS[:3]),
        lambda: lw.Mesh("missing.stl"),
    ],
)
def test_bad_shapes_are_refused(make):
    with pytest.raises(lw.ModelError):
        make()


def test_an_unreadable_mesh_is_named(world, tmp_path):
    (path := tmp_path / "junk.stl").write_text("junk")
    with pytest.raises(lw.ModelError, match=r"junk\.stl"):
        world.add_body(shapes=[lw.Mesh(path)])
