"""Gears, screws and racks pass force both ways."""

import math
from itertools import pairwise

import numpy as np
import pytest
from support.measures import near, period
from support.rig import ORIGIN, G, X, Y, Z, turn

import linkwork as lw


def gears(rig, **options):
    first = rig.wheel(0.1)
    wheel = rig.block(X, inertia=0.05, orientation=turn(Z, 0.1))
    second = rig.join(lw.Revolute, rig.ground, wheel, parent_point=X, axis=Z)
    return first, second, rig.tie(lw.Coupling, first, second, ratio=-2.0, offset=0.1, **options)


@pytest.mark.parametrize(("driven", "effort"), [(0, 0.3), (1, -0.15)])
def test_a_gear_passes_force_both_ways(space, driven, effort):
    first, second, mesh = gears(space)
    (first, second)[driven].effort = effort
    assert (first.acceleration, second.acceleration) == pytest.approx((1, -2))
    t, q = space.trace(5.0, lambda: (first.position, second.position), every=0.25)
    assert q[:, 1] == near(0.1 - 2 * q[:, 0], 1e-8)
    assert q[:, 0] == near(t**2 / 2, 1e-8)
    assert mesh.force == pytest.approx(-0.1 - second.effort)


def test_friction_on_the_follower_holds_the_leader(space):
    first, second, _ = gears(space)
    first.effort, second.friction_force = 0.3, 0.2
    space.run(10.0)
    assert (first.position, second.position) == near((0, 0.1), 1e-9)
    assert second.dry_friction_force == pytest.approx(0.15)


def test_a_stop_on_the_follower_stalls_a_motor_on_the_leader(space):
    first, second, _ = gears(space)
    first.drive, second.limits = lw.Motor(5.0, max_force=8.0), (-7.9, 1)
    space.run(2.0)
    assert (first.position, first.drive_force, second.limit_force) == pytest.approx((4, 8, 4))


def test_an_overloaded_gear_strips(space):
    first, second, mesh = gears(space, break_torque=0.05)
    first.effort = 0.3
    space.run(1.0)
    assert mesh.broken
    assert (first.acceleration, second.acceleration) == near((3, 0), 1e-9)


def test_a_nut_spins_down_its_screw(rig):
    nut, lead = rig.block(mass=2.0, inertia=0.01), 0.05
    thread = rig.join(lw.Cylindrical, rig.ground, nut, axis=Z)
    rig.tie(lw.Coupling, thread.az, thread.dz, ratio=lead)
    t, reads = rig.trace(2.0, lambda: (thread.dz.position, thread.az.position))
    drop = -2 * G / (2 + 0.01 / lead**2) * t**2 / 2
    assert near([drop, drop / lead], 1e-7) == reads.T


def test_a_pinion_holds_its_rack(rig):
    pinion, rack = rig.wheel(drive=lw.Motor(4.0)), rig.carriage(mass=50.0)
    mesh = rig.tie(lw.Coupling, pinion, rack, ratio=0.02)
    rig.run(3.0)
    assert (rack.position, mesh.force, pinion.drive_force) == pytest.approx((0.24, 50 * G, G))


def test_a_train_multiplies_its_ratios_and_reflects_its_inertias(space):
    shafts = [space.wheel(10.0**-index) for index in range(5)]
    for leader, follower in pairwise(shafts):
        space.tie(lw.Coupling, leader, follower, ratio=-4.0)
    shafts[0].effort = 1.0
    space.run(2.0)
    speed = 2 / sum(1.6**index for index in range(5))
    assert [shaft.velocity for shaft in shafts] == pytest.approx(
        [speed * (-4) ** i for i in range(5)]
    )


def test_a_mimic_joint_on_a_moving_link_keeps_the_energy(rig):
    shoulder, elbow = rig.chain([ORIGIN, X, 2 * X])
    rig.tie(lw.Coupling, shoulder, elbow, ratio=0.5)
    _, reads = rig.trace(5.0, lambda: (rig.world.energy, elbow.position - shoulder.position / 2))
    assert abs(reads[:, 0]).max() < 2 * G * 2 * G * rig.dt**2
    assert abs(reads[:, 1]).max() < 1e-8


def test_gears_in_a_free_housing_keep_its_angular_momentum(space):
    housing = space.block(mass=3.0, inertia=(0.5, 0.6, 0.7))
    first = space.join(lw.Revolute, housing, space.block(X), axis=Z, effort=0.5)
    second = space.join(lw.Revolute, housing, space.block(Y), axis=X)
    space.tie(lw.Coupling, first, second, ratio=3.0)
    space.run(3.0)
    assert first.position > 1
    assert space.momentum() == near(np.zeros(6), 1e-8)


def test_a_soft_coupling_is_a_torsion_spring(space):
    first, second = space.wheel(1.0, speed=1.0), space.wheel(1.0)
    space.tie(lw.Coupling, first, second, softness=lw.Softness(stiffness=8.0))
    t, twist = space.trace(5.0, lambda: first.position - second.position)
    lag = 1 / 4 if space.reduced else 1 / 12  # on links a spring is implicit, and lags by 5 / 24
    assert period(t, twist) == pytest.approx(math.tau / 4, rel=lag * (4 * space.dt) ** 2)


def test_an_idle_coupling_has_no_gap_and_no_force(space):
    leader, follower = space.wheel(speed=1.0), space.wheel()
    gear = space.tie(lw.Coupling, leader, follower)
    space.step()
    follower.enabled, leader.effort = False, 1.0
    space.run(1.0)
    assert (gear.enabled, gear.angle_gap, gear.force) == (True, 0, 0)
    follower.enabled = True
    assert gear.angle_gap == pytest.approx(0.5)
