"""Motors, servos, prescribed motions, efforts and their caps."""

import math

import numpy as np
import pytest
from support.measures import assert_second_order, near
from support.rig import ORIGIN, WEIGHTLESS, G, X, Y, Z, attitude

import linkwork as lw


def critically_damped(t, rate=10.0):
    return 1 - (1 + rate * t) * np.exp(-rate * t)


@pytest.mark.parametrize("target", [math.pi / 2, 0.75 * math.pi, 20 * math.pi, -20 * math.pi])
def test_a_servo_neither_wraps_nor_mirrors_its_target(space, target):
    hinge = space.wheel(drive=lw.Drive(100.0, 20.0, target=target))
    t, q = space.trace(1.0, lambda: hinge.position)
    # A second-order step is wrong by a fraction of (rate * dt)^2.
    assert q / target == near(critically_damped(t), (10 * space.dt) ** 2 / 4)


def test_a_servo_converges_at_second_order(build):
    def error(hertz):
        rig = build(hertz, solver=lw.Realtime(substeps=1))
        hinge = rig.wheel(drive=lw.Drive(100.0, 20.0, target=1.0))
        t, q = rig.trace(1.0, lambda: hinge.position, every=0.05)
        return abs(q - critically_damped(t)).max()

    assert_second_order([error(hertz) for hertz in (200, 400, 800)])


@pytest.mark.parametrize(("shortest", "travel"), [(False, -358), (True, 2)])
def test_a_servo_counts_turns_unless_told_to_go_the_shortest_way(space, shortest, travel):
    hinge = space.wheel(drive=lw.Drive(100.0, 20.0, target=math.radians(179)))
    space.run(3.0)
    hinge.drive = lw.Drive(100.0, 20.0, target=math.radians(-179), shortest=shortest)
    space.run(3.0)
    assert math.degrees(hinge.position) == near(179 + travel, 1e-6)


@pytest.mark.parametrize("stiffness", [1e6, 1e9, 1e12, 1e15])
@pytest.mark.parametrize("ratio", [0.0, 1.0, 100.0])
def test_a_servo_is_stable_at_any_gain(rig, stiffness, ratio):
    damping = 2 * ratio * math.sqrt(stiffness * 2 / 3)
    hinge = rig.lever(drive=lw.Drive(stiffness, damping, target=0.1))
    _, q = rig.trace(3.0, lambda: hinge.position)
    sag = G * math.cos(0.1) / stiffness
    assert abs(q - 0.1).max() <= 0.1 + 2 * sag
    assert rig.gap() < 1e-8
    if ratio:
        assert hinge.position == near(0.1 + sag, 1e-7)
        rounding = stiffness * 1e-15  # what a few roundings of the angle are worth
        assert hinge.drive_force == near(-G * math.cos(0.1), 1e-2 + rounding)


@pytest.mark.parametrize("mass", [1e-3, 1.0, 1e4])
def test_gains_per_inertia_give_every_load_the_same_response(space, mass):
    hinge = space.lever(mass, drive=lw.Drive(100.0, 20.0, target=1.0, per_inertia=True))
    t, q = space.trace(1.0, lambda: hinge.position)
    assert q == near(critically_damped(t), (10 * space.dt) ** 2 / 4)


def test_a_servo_without_a_target_holds_where_it_was_attached(rig):
    slide = rig.carriage(mass=2.0)
    rig.run(0.5)
    slide.drive = lw.Drive(800.0, 80.0)
    rig.run(2.0)
    assert slide.position == near(-G / 8 - 2 * G / 800, 1e-9)


def test_a_servo_with_only_damping_approaches_its_speed(space):
    slide = space.carriage(mass=2.0, drive=lw.Drive(damping=6.0, target_velocity=1.5))
    t, v = space.trace(1.0, lambda: slide.velocity)
    assert v == near(1.5 * (1 - np.exp(-3 * t)), (3 * space.dt) ** 2 / 4)


def test_a_saturated_servo_pushes_with_its_cap(space):
    slide = space.carriage(mass=2.0, drive=lw.Drive(1e6, 1e3, target=10.0, max_force=3.0))
    t, z = space.trace(1.0, lambda: slide.position)
    assert z == near(0.75 * t**2, 1e-9)
    assert slide.drive_force == pytest.approx(3.0)


@pytest.mark.parametrize("hertz", [30, 240, 2000])
@pytest.mark.parametrize("sense", [1, -1])
def test_a_motors_cap_is_a_force_and_not_an_impulse(space, sense):
    hinge = space.wheel(2.0, drive=lw.Motor(10.0 * sense, max_force=4.0))
    t, reads = space.trace(6.0, lambda: (hinge.velocity, hinge.drive_force), every=0.3)
    assert reads[:, 0] == near(sense * np.minimum(2 * t, 10), 1e-8)
    assert reads[:, 1] == near(sense * 4.0 * (t < 5), 1e-8)


def test_a_motor_is_rigid_under_a_thousand_times_the_links_mass(rig):
    hinge = rig.lever(mass=1.0, drive=lw.Motor(2.0))
    rig.join(lw.Fixed, hinge.child, rig.block(X, 1000.0, 10.0))
    t, reads = rig.trace(4.0, lambda: (hinge.position, hinge.drive_force))
    assert reads[:, 0] == near(2 * t, 1e-7)
    assert reads[:, 1] == near(-1000.5 * G * np.cos(2 * t), 1e-2)


def test_an_overloaded_motor_gives_way(rig):
    slide = rig.carriage(drive=lw.Motor(0.0, max_force=G - 2))
    t, z = rig.trace(1.0, lambda: slide.position)
    assert z == near(-(t**2), 1e-9)


def test_a_drive_is_edited_live(space):
    hinge = space.wheel(drive=lw.Motor(1.0))
    space.run(0.5)
    hinge.drive.target_velocity = -3.0
    space.run(0.5)
    hinge.drive = None
    space.run(0.5)
    assert (hinge.position, hinge.velocity) == near((-2.5, -3.0), 1e-8)


def test_a_motor_between_free_bodies_turns_both(space):
    stator, rotor = space.block(inertia=3.0), space.block(inertia=1.0)
    space.join(lw.Revolute, stator, rotor, axis=Z, drive=lw.Motor(4.0, max_force=6.0))
    space.run(1.0)
    assert np.array([stator.angular_velocity, rotor.angular_velocity]) == near([-Z, 3 * Z], 1e-9)


def test_drives_work_on_every_direction_with_nothing_fixed(space):
    targets = {"dx": 0.3, "dy": -0.2, "dz": 0.5, "ax": 0.4, "ay": -0.6, "az": 1.0}
    drives = {name: lw.Drive(100.0, 20.0, target=target) for name, target in targets.items()}
    body = space.block(inertia=(0.5, 0.7, 1.0))
    joint = space.tie(lw.Generic, space.ground, body, drive=drives)
    space.run(5.0)
    assert {name: getattr(joint, name).position for name in targets} == pytest.approx(targets)
    assert body.position == near((0.3, -0.2, 0.5), 1e-6)
    assert attitude(body).apply(Z) @ Z == near(math.cos(math.hypot(0.4, 0.6)), 1e-6)


def test_an_effort_acts_until_it_is_reassigned(space):
    hinge = space.wheel(2.0, effort=3.0)
    space.run(1.0)
    assert (hinge.acceleration, hinge.reaction.torque[2]) == pytest.approx((1.5, 3.0))
    assert hinge.drive_force == near(0, 1e-12)
    hinge.effort = 0.0
    space.run(1.0)
    assert (hinge.position, hinge.velocity) == near((2.25, 1.5), 1e-3 * space.dt)


@pytest.mark.parametrize("options", [{"effort": 50.0}, {"drive": lw.Motor(99.0), "effort": 1.0}])
def test_max_effort_caps_effort_and_drive_together(space, options):
    slide = space.carriage(mass=2.0, max_effort=3.0, **options)
    space.run(1.0)
    assert (slide.velocity, slide.reaction.force[2]) == pytest.approx((1.5, 3.0))


def test_max_velocity_caps_a_fall(rig):
    slide = rig.carriage(max_velocity=2.0)
    t, v = rig.trace(1.0, lambda: slide.velocity)
    assert v == near(-np.minimum(G * t, 2.0), 1e-8)
    assert slide.position == near(-2.0 + 2 / G, G * rig.dt**2 / 2)
    assert slide.reaction.force == near(G * Z, 1e-6)


def test_max_velocity_holds_back_a_motor(space):
    hinge = space.wheel(max_velocity=2.0, drive=lw.Motor(5.0, max_force=100.0))
    space.run(1.0)
    assert hinge.velocity == pytest.approx(2.0)


def test_armature_adds_inertia_but_no_weight(rig):
    slide = rig.carriage(mass=2.0, armature=3.0)
    assert slide.acceleration == pytest.approx(-0.4 * G)
    t, reads = rig.trace(1.0, lambda: (slide.position, rig.world.energy))
    assert reads[:, 0] == near(-0.2 * G * t**2, 1e-9)
    assert reads[:, 1] == near(0 * t, 1e-8)


def test_a_swing_with_armature_keeps_its_energy(rig):
    rig.lever(armature=1.0)
    _, energy = rig.trace(10.0, lambda: rig.world.energy)
    assert abs(energy).max() < G * (G / (5 / 3)) * rig.dt**2


def test_a_motion_is_followed_exactly_and_its_force_is_the_inverse_dynamics(rig):
    hinge = rig.lever(drive=lw.Motion("0.3 * sin(2 * t)"))
    t, reads = rig.trace(
        2.0, lambda: (hinge.position, hinge.velocity, hinge.acceleration, hinge.drive_force)
    )
    q = 0.3 * np.sin(2 * t)
    expected = [q, 0.6 * np.cos(2 * t), -4 * q, -4 * q * 2 / 3 - G * np.cos(q)]
    assert near(expected, 1e-7) == reads.T


def test_a_ramp_blends_a_motion_in_from_where_the_joint_is(build, hertz):
    rig = build(hertz, gravity=WEIGHTLESS)
    slide = rig.carriage(drive=lw.Motion("1 + 2 * t", ramp=0.5))
    t, z = rig.trace(1.0, lambda: slide.position)
    # The seventh-degree blend that meets the motion's value 2 and its slope 1 at u = 1.
    u = t / 0.5
    blend = (21 * 2 - 6) * u**5 + (-35 * 2 + 11) * u**6 + (15 * 2 - 5) * u**7
    assert z == near(np.where(u < 1, blend, 1 + 2 * t), 1e-8)


def test_a_motion_may_make_many_turns_in_a_step(space):
    hinge = space.wheel(drive=lw.Motion("1000 * t"))
    space.run(0.5)
    assert (hinge.position, hinge.velocity) == near((500, 1000), 1e-7)


def test_a_motion_shakes_the_pendulum_that_it_carries(space):
    slide = space.carriage(drive=lw.Motion("t ^ 2"))
    bob = space.bob(X)
    hinge = space.join(lw.Revolute, slide.child, bob, at=ORIGIN, axis=Y)
    # In the carriage's frame it is a pendulum under a gravity of 2 m/s^2.
    _, energy = space.trace(3.0, lambda: hinge.velocity**2 / 2 - 2 * math.sin(hinge.position))
    assert abs(energy).max() < 2 * 2 * space.dt**2
