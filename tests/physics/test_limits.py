"""Stops: one-sided, rigid at any load, and good past half a turn."""

import math
from itertools import pairwise

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, G, X, Y, Z, attitude, hanging, turn

import linkwork as lw


@pytest.mark.parametrize("sense", [1, -1])
def test_limits_past_half_a_turn_do_not_fold_back(space, sense):
    stop = math.radians(270)
    hinge = space.wheel(speed=2.0 * sense, limits=(-stop, stop))
    t, q = space.trace(3.0, lambda: hinge.position)
    assert q == near(sense * np.minimum(2 * t, stop), 1e-8)
    assert hinge.at_limit
    assert hinge.velocity == near(0, 1e-8)


@pytest.mark.parametrize("degrees", [(170, 190), (-180, -175), (-190, -170), (350, 370)])
def test_a_range_that_straddles_pi_or_leaves_out_zero_holds_at_both_ends(space, degrees):
    lower, upper = np.radians(degrees)
    wheel = space.block(orientation=turn(Z, (lower + upper) / 2))
    hinge = space.join(lw.Revolute, space.ground, wheel, parent_point=ORIGIN, limits=(lower, upper))
    for effort, stop in ((3.0, upper), (-3.0, lower)):
        hinge.effort = effort
        space.run(0.5)
        assert not space.events("assembled")
        assert hinge.position == near(stop, 1e-8)
        assert hinge.limit_force == near(-effort, 1e-6)


def test_reaching_a_stop_is_one_event_in_the_step_of_the_arrival(space):
    hinge = space.wheel(speed=2.0, limits=(-1, 1.01))
    space.run(1.0)
    (event,) = space.events("limit")
    assert event.joint is hinge
    assert 0.505 <= event.time <= 0.505 + space.dt


def test_a_drive_does_not_push_through_the_stop(space):
    hinge = space.wheel(limits=(0, math.pi / 2), drive=lw.Drive(100.0, target=12.0))
    _, q = space.trace(1.0, lambda: hinge.position)
    push = 100 * (12 - math.pi / 2)
    assert q.max() <= math.pi / 2 + 1e-8
    assert q[-1] == near(math.pi / 2, 1e-8)
    assert (hinge.drive_force, hinge.limit_force) == pytest.approx((push, -push))
    assert hinge.reaction.torque == near(ORIGIN, 1e-6)


def test_a_stop_never_pulls(rig):
    slide = rig.carriage(mass=2.0, limits=(0, math.inf))
    rig.run(0.5)
    assert slide.limit_force == pytest.approx(2 * G)
    slide.effort = 2 * G + 6.0
    assert slide.limit_force == 0
    t, z = rig.trace(0.5, lambda: slide.position)
    assert z == near(1.5 * (t - 0.5) ** 2, 1e-9)


def test_equal_limits_hold_both_ways(space):
    hinge = space.wheel(limits=(0, 0))
    for effort in (5.0, -5.0):
        hinge.effort = effort
        space.run(0.2)
        assert (hinge.position, hinge.limit_force) == near((0, -effort), 1e-8)


def test_a_stop_is_rigid_under_a_thousand_times_the_links_mass(rig):
    hinge = rig.lever(mass=1.0, limits=(-1, 0.3))
    rig.join(lw.Fixed, hinge.child, rig.block(X, 1000.0, 10.0))
    _, q = rig.trace(1.0, lambda: hinge.position)
    assert q.max() <= 0.3 + 1e-8
    assert rig.gap() < 1e-8
    assert hinge.limit_force == pytest.approx(-1000.5 * G * math.cos(0.3))


def test_a_stop_between_free_bodies_is_a_plastic_impact(space):
    a, b = space.block(mass=1.0), space.block(Z, mass=3.0, velocity=2 * Z)
    space.join(lw.Prismatic, a, b, axis=Z, limits=(-1, 0.25))
    space.run(0.5)
    assert np.array([a.velocity, b.velocity]) == near([1.5 * Z, 1.5 * Z], 1e-9)


@pytest.mark.parametrize("heading", [0, 30, 45, 200])
def test_a_cone_is_round(rig, heading):
    bob, rim = rig.bob(-Z), math.radians(30)
    outward = turn(Z, math.radians(heading)).apply(X)
    ball = rig.join(lw.ConeTwist, rig.ground, bob, at=ORIGIN, axis=-Z, swing=rim, damping=2.0)
    rig.force(lw.Force, bob, 20 * outward)
    rig.run(3.0)
    assert bob.position == near(outward * math.sin(rim) - Z * math.cos(rim), 1e-7)
    carried = 20 * math.cos(rim) - G * math.sin(rim)
    assert ball.radial.limit_force == pytest.approx(-carried)
    assert ball.reaction.torque == near(np.cross(Z, outward) * carried, 1e-5)


def test_a_bob_circles_on_the_rim_of_its_cone_without_loss(rig):
    rim, spin = 0.5, 6.0
    start = hanging(rim)
    bob = rig.bob(start, velocity=np.cross(spin * Z, start), angular_velocity=spin * Z)
    ball = rig.join(lw.ConeTwist, rig.ground, bob, at=ORIGIN, axis=-Z, child_axis=start, swing=rim)
    _, height = rig.trace(2.0, lambda: bob.position[2])
    assert height == near(np.full_like(height, start[2]), 1e-8)
    pressing = math.sin(rim) * (spin**2 * math.cos(rim) - G)
    assert ball.radial.limit_force == pytest.approx(-pressing, rel=1e-4)


@pytest.mark.parametrize(("torque", "stop"), [(2.0, 0.7), (-2.0, -0.2)])
def test_twist_has_its_own_stops(space, torque, stop):
    body = space.block()
    ball = space.join(lw.ConeTwist, space.ground, body, axis=Y, swing=0.5, twist=(-0.2, 0.7))
    space.force(lw.Torque, body, torque * Y)
    space.run(1.0)
    assert attitude(body).as_rotvec() == near(stop * Y, 1e-8)
    assert ball.az.limit_force == pytest.approx(-torque)


@pytest.mark.parametrize("index", range(6))
@pytest.mark.parametrize(("effort", "stop"), [(4.0, 0.4), (-4.0, -0.1)])
def test_each_direction_of_a_generic_joint_can_be_limited(space, index, effort, stop):
    names = ["dx", "dy", "dz", "ax", "ay", "az"]
    limits = dict.fromkeys(names, (-0.1, 0.4))
    joint = space.tie(lw.Generic, space.ground, space.block(), limits=limits)
    getattr(joint, names[index]).effort = effort
    space.run(1.0)
    directions = [getattr(joint, name) for name in names]
    assert [d.position for d in directions] == near(np.eye(6)[index] * stop, 1e-8)
    assert [d.limit_force for d in directions] == near(np.eye(6)[index] * -effort, 1e-6)


def test_limits_can_be_moved_and_taken_away_while_running(rig):
    slide = rig.carriage(limits=(0, 1))
    rig.run(0.2)
    slide.limits = (-0.5, 1)
    rig.run(0.5)
    assert slide.position == near(-0.5, 1e-8)
    slide.limits = None
    rig.run(0.5)
    assert slide.position == near(-0.5 - G / 8, 1e-8)


@pytest.mark.parametrize("twist", [None, 0.3])
@pytest.mark.parametrize("seed", range(8))
def test_a_tumbling_spine_slides_along_several_cones_at_once(space, seed, twist):
    random = np.random.default_rng(seed)
    bones = [space.block(Z * i / 2, angular_velocity=random.uniform(-2, 2, 3)) for i in range(4)]
    for a, b in pairwise(bones):
        space.join(lw.ConeTwist, a, b, at=a.position + Z / 4, swing=0.3, twist=twist)
    before = space.momentum()
    _, reads = space.trace(2.0, lambda: (space.gap(), space.world.substeps), every=0.05)
    assert reads[:, 0].max() < 1e-8
    assert reads[:, 1].mean() < 2
    assert space.momentum() == near(before, 1e-8)
