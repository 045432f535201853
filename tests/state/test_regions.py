"""A region holds whole islands, and moves as it would have in its world."""

import numpy as np
import pytest
from support.rig import ORIGIN, Rig, X, Y, Z
from support.states import DT, ragdoll, robots, yard

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")


def around(point, reach=0.01):
    return np.subtract(point, reach), np.add(point, reach)


def assert_moves_alike(world, region, steps=60):
    for each in (world, region):
        each.step(DT, steps)
    for name, body in region.bodies.items():
        same = world.bodies[name]
        assert (body.pose, body.sleeping) == (same.pose, same.sleeping)
        assert body.velocity.tolist() == same.velocity.tolist()


def test_a_region_around_any_body_moves_as_in_its_world(scene):
    world = scene()
    data, bodies = world.snapshot(), list(world.bodies.values())
    for body in (bodies[0], bodies[len(bodies) // 2]):
        world.restore(data)
        region = world.region(*around(body.position))
        assert world.snapshot() == data
        assert body.name in region.bodies
        assert_moves_alike(world, lw.World.from_snapshot(region.snapshot()), 8)


def test_it_holds_whole_articulations_and_no_others():
    world = robots()
    arm = world.articulations["arm"]
    for link in (arm.links[0], arm.links[-1]):
        region = world.region(*around(link.position))
        assert list(region.bodies) == [link.name for link in arm.links]
        assert list(region.articulations) == ["arm"]
        assert len(region.snapshot()) < len(world.snapshot())
        assert_moves_alike(world, region)


def test_an_anchor_comes_along_but_leads_no_further():
    rig = Rig()
    beam = rig.world.add_body("beam", kind="kinematic", velocity=X)
    left, right, idle = (rig.block(end - Z, name=n) for end, n in ((-Y, "l"), (Y, "r"), (X, "i")))
    for bob in (left, right):
        rig.tie(lw.Spherical, beam, bob, at=bob.position + Z)
    rig.tie(lw.Fixed, left, idle, at=ORIGIN, enabled=False)
    rig.run(0.1)
    region = rig.world.region(*around(left.position))
    assert list(region.bodies) == ["beam", "l"]
    assert_moves_alike(rig.world, region)


@pytest.mark.parametrize("sleep", [False, True])
def test_what_touches_comes_along(sleep):
    world = yard(lw.World(solver=lw.Realtime(sleep=sleep)))
    ragdoll(world, at=(0, -5, -1))
    region = world.region(*around(world.bodies["body3"].position + 0.1, 0.02))  # only its corner
    assert list(region.bodies) == ["body1", "body2", "body3"]
    assert region.bodies["body3"].sleeping == sleep
    assert_moves_alike(world, region)
    assert not region.events


def test_a_stack_that_has_not_stepped_is_whole():
    world = lw.World()
    for height in (0.5, 1.5, 9):
        world.add_body(position=height * Z, shapes=[lw.Box(1)])
    assert list(world.region(*around(1.9 * Z)).bodies) == ["body1", "body2"]
    assert list(world.region((-np.inf, -np.inf, 5), [np.inf] * 3).bodies) == ["body3"]
    assert not world.region(*around(5 * Z)).bodies


@pytest.mark.parametrize("corners", [(X, ORIGIN), ((0, 0), X), (ORIGIN, (1, 1, np.nan)), (0, 1)])
def test_a_bad_box_is_refused(corners):
    with pytest.raises(lw.ModelError, match="region"):
        lw.World().region(*corners)
