"""Dry friction sticks, and damping is only what was asked for."""

import math

import numpy as np
import pytest
from support.measures import near
from support.rig import G, X, Z

import linkwork as lw


def test_dry_friction_does_not_creep(rig):
    hinge = rig.pendulum(math.pi / 2, 0.5, friction_force=6.0)
    rig.run(100.0)
    assert abs(hinge.position) < 1e-9
    assert hinge.dry_friction_force == pytest.approx(G / 2)


def test_too_little_friction_slips_at_once(rig):
    hinge = rig.pendulum(math.pi / 2, 0.5, friction_force=4.0)
    assert hinge.acceleration == pytest.approx(-3.62)
    rig.step()
    assert hinge.velocity == pytest.approx(-3.62 * rig.dt, rel=1e-5)


@pytest.mark.parametrize("sense", [1, -1])
def test_friction_beside_damping_stops_a_wheel_on_time_and_for_good(space, sense):
    hinge = space.wheel(0.1, 10.0 * sense, damping=0.05, friction_force=0.2)
    t, speed = space.trace(4.0, lambda: hinge.velocity)
    stop = 2 * math.log(3.5)
    assert speed == near(sense * np.maximum(14 * np.exp(-t / 2) - 4, 0), space.dt**2)
    assert abs(speed[t > stop + space.dt]).max() < 1e-12
    assert hinge.position == near(sense * (20 - 4 * stop), 4 * space.dt**2)


def test_friction_takes_the_same_from_each_swing_of_a_spring_and_then_holds_it(space):
    slide = space.carriage(friction_force=4.0, drive=lw.Drive(40.0, target=0.85))
    space.run(4.0)
    # Each half swing ends 2 f / k = 0.2 nearer: -0.85, 0.65, -0.45, 0.25, -0.05.
    assert slide.position - 0.85 == near(-0.05, 40 * space.dt**2)
    assert slide.velocity == near(0, 1e-12)


def test_friction_holds_a_thousand_times_the_links_mass(rig):
    hinge = rig.lever(mass=1.0, friction_force=1001 * G)
    rig.join(lw.Fixed, hinge.child, rig.block(X, 1000.0, 10.0))
    rig.run(10.0)
    assert abs(hinge.position) < 1e-9


def test_a_motor_pays_for_friction_and_damping(space):
    hinge = space.wheel(drive=lw.Motor(3.0), friction_force=2.0, damping=0.5)
    space.run(0.5)
    parts = hinge.drive_force, hinge.dry_friction_force, hinge.passive_force
    assert parts == pytest.approx((3.5, -2.0, -1.5))
    assert hinge.reaction.torque == near(0 * Z, 1e-9)


@pytest.mark.parametrize("damping", [20.0, 1e3, 1e6, 1e9])
def test_any_damping_gives_its_terminal_speed_without_ringing(rig, damping):
    slide = rig.carriage(damping=damping)
    _, speed = rig.trace(1.5, lambda: -slide.velocity * damping / G)
    assert speed.min() > 0
    assert speed.max() < 1.01
    assert speed[-1] == pytest.approx(1.0)


@pytest.mark.parametrize("instant", [1e-9, 1e-12, 1e-16])
def test_a_step_of_next_to_no_time_changes_no_speed(rig, instant):
    hinge = rig.lever(friction_force=1.0, limits=(-2, 2))
    rig.run(0.2)
    speed = hinge.velocity
    rig.world.step(instant)
    assert hinge.velocity == pytest.approx(speed, rel=1e-6)
