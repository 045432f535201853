"""Ropes, springs, bushings and constant loads."""

import math

import numpy as np
import pytest
from support.measures import near, period
from support.rig import ORIGIN, G, X, Y, Z, attitude, turn

import linkwork as lw


def test_a_rope_is_slack_until_it_catches_its_load(rig):
    bob = rig.bob(-Z, 2.0)
    rope = rig.tie(lw.Distance, rig.ground, bob, at=ORIGIN, limits=(0, 2))
    t, reads = rig.trace(1.0, lambda: (rope.position, rope.reaction.force[2]))
    fall = 1 + G * t**2 / 2
    assert near([np.minimum(fall, 2), 2 * G * (fall > 2)], 1e-7) == reads.T


def test_a_rope_goes_slack_where_its_tension_ends(rig):
    """From v^2 = 3.5 g l at the bottom, that is half a length above the hook."""
    bob = rig.bob(-Z, velocity=math.sqrt(3.5 * G) * X)
    rope = rig.tie(lw.Distance, rig.ground, bob, at=ORIGIN, limits=(0, 1))
    _, reads = rig.trace(0.9, lambda: (bob.position[2], -rope.limit_force))
    height, tension = reads.T
    assert tension == near(
        G * np.maximum(1.5 - 3 * height, 0) * (tension > 0), 20 * G * G * rig.dt**2
    )
    assert height.max() == near(0.5 + 0.25 * 0.75, 2 * G * rig.dt**2)
    assert rope.position < 0.99


def test_a_rope_may_start_with_its_ends_together(rig):
    rope = rig.tie(lw.Distance, rig.ground, rig.bob(ORIGIN), limits=(0, 1))
    rig.run(1.0)
    assert rope.child.position == near(-Z, 1e-8)


def test_a_load_can_fall_through_its_ropes_hook(rig):
    rope = rig.tie(lw.Distance, rig.ground, rig.bob(0.5 * Z), at=ORIGIN, limits=(0, 1))
    t, z = rig.trace(1.0, lambda: rope.child.position[2])
    assert z == near(np.maximum(0.5 - G * t**2 / 2, -1), 1e-8)


def test_a_motor_on_a_rope_is_a_winch(rig):
    bob = rig.bob(-3 * Z, 5.0)
    rope = rig.tie(lw.Distance, rig.ground, bob, limits=(1, 3), drive=lw.Motor(-1.0, max_force=99))
    rig.run(1.0)
    assert (rope.velocity, rope.drive_force) == pytest.approx((-1, -5 * G))
    rig.run(2.0)
    assert (rope.position, rope.limit_force) == pytest.approx((1, 99 - 5 * G))


def test_a_strut_pushes_as_well_as_pulls(rig):
    strut = rig.tie(lw.Distance, rig.ground, rig.bob(2 * Z, 3.0), at=ORIGIN)
    rig.run(0.5)
    assert strut.length == 2
    assert strut.reaction.force == near(3 * G * Z, 1e-8)


@pytest.mark.parametrize("ratio", [0.0, 0.1])
def test_a_mass_on_a_spring_follows_its_closed_form(rig, ratio):
    bob, w = rig.bob(-Z, 2.0), 5.0
    spring = rig.force(lw.Spring, rig.ground, bob, stiffness=2 * w**2, damping=4 * ratio * w)
    t, reads = rig.trace(2.0, lambda: (spring.length, spring.velocity, spring.force))
    damped = w * math.sqrt(1 - ratio**2)
    swing = np.exp(-ratio * w * t) * (np.cos(damped * t) + ratio * w / damped * np.sin(damped * t))
    assert (reads[:, 0] - 1) * w**2 / G == near(1 - swing, (w * rig.dt) ** 2)
    assert reads[:, 2] == near(50 * (reads[:, 0] - 1) + 20 * ratio * reads[:, 1], 1e-9)


@pytest.mark.parametrize("stiffness", [50.0, 1e4, 1e6])
def test_an_undamped_spring_keeps_ringing_however_stiff(space, stiffness):
    space.force(lw.Spring, space.ground, space.bob(X, velocity=X + Y), stiffness=stiffness)
    _, energy = space.trace(5.0, lambda: space.world.energy, every=0.05)
    assert energy == near(np.ones_like(energy), 2e-2)
    assert space.momentum()[3:] == near(Z, 1e-9)


def test_a_spring_of_no_length_swings_through_its_anchor(space):
    bob = space.bob(X)
    space.force(lw.Spring, space.ground, bob, stiffness=9.0, length=0.0)
    t, x = space.trace(3.0, lambda: bob.position[0])
    assert x == near(np.cos(3 * t), (3 * space.dt) ** 2)


def test_a_springs_limits_are_rigid_stops(rig):
    bob = rig.bob(-Z, 10.0)
    spring = rig.force(lw.Spring, rig.ground, bob, stiffness=50.0, limits=(0.5, 1.2))
    rig.run(1.0)
    assert (spring.length, spring.force) == pytest.approx((1.2, 10 * G))


def test_a_preload_carries_a_weight_without_sag(rig):
    spring = rig.force(lw.Spring, rig.ground, rig.bob(-Z, 2.0), stiffness=50.0, preload=2 * G)
    rig.run(1.0)
    assert spring.length == near(1, 1e-9)


def test_a_torsion_spring_counts_its_turns(space):
    hinge = space.wheel(2.0)
    spring = space.force(lw.TorsionSpring, space.ground, hinge.child, stiffness=8.0, angle=10.0)
    t, reads = space.trace(4.0, lambda: (spring.angle, spring.torque, space.world.energy))
    second_order = (2 * space.dt) ** 2
    lag = 8 * 5 / 24 if space.reduced else 1  # on a link a spring is implicit; the run is 8 rad
    assert reads[:, 0] / 10 == near(1 - np.cos(2 * t), lag * second_order)
    assert reads[:, 1] == near(8 * (10 - reads[:, 0]), 1e-9)
    assert abs(reads[:, 2] / 400 - 1).max() < second_order


@pytest.mark.parametrize("index", range(6))
def test_a_bushing_rings_at_its_own_frequency_along_each_of_its_axes(space, index):
    axes, gains = turn((1, 2, 3), 1.0), np.array([8.0, 18.0, 32.0, 2.0, 4.5, 12.5])
    kick = 0.1 * np.eye(6)[index].reshape(2, 3) @ axes.as_matrix().T
    body = space.block(mass=2.0, inertia=0.5, velocity=kick[0], angular_velocity=kick[1])
    bushing = space.force(
        lw.Bushing,
        space.ground,
        body,
        orientation=axes,
        stiffness=gains[:3],
        angular_stiffness=gains[3:],
    )
    t, reads = space.trace(3.0, lambda: (*bushing.displacement, *bushing.rotation))
    w = math.sqrt(gains[index] / (2.0 if index < 3 else 0.5))
    assert reads * w / 0.1 == near(np.outer(np.sin(w * t), np.eye(6)[index]), (w * space.dt) ** 2)


def test_a_bushing_between_tumbling_bodies_keeps_momentum_and_energy(space):
    a = space.block(inertia=(0.1, 0.2, 0.25), angular_velocity=(1, 2, 3))
    b = space.block(X, 2.0, velocity=Y)
    space.force(lw.Bushing, a, b, at=X / 2, stiffness=(50, 80, 20), angular_stiffness=(5, 9, 3))
    momentum, energy = space.momentum(), space.world.energy
    _, energies = space.trace(10.0, lambda: space.world.energy)
    assert abs(energies / energy - 1).max() < 2e-2
    assert space.momentum() == near(momentum, 1e-9)


def test_constant_loads_give_their_closed_forms(space):
    body = space.block(mass=2.0, inertia=(0.1, 0.2, 0.25), angular_velocity=X)
    space.force(lw.Force, body, (1, 2, 3))
    space.force(lw.Torque, body, 0.1 * Y)
    space.run(2.0)
    assert body.position == near((1, 2, 3), 1e-11)
    assert space.momentum()[3:] == near((0.1, 0.2, 0), 1e-10)


def test_a_local_force_turns_with_its_body(space):
    rocket = space.block(angular_velocity=2 * Z)
    space.force(lw.Force, rocket, 4 * X, local=True)
    t, path = space.trace(3.0, lambda: rocket.position[:2])
    assert near([1 - np.cos(2 * t), 2 * t - np.sin(2 * t)], (2 * space.dt) ** 2) == path.T


def test_a_force_off_the_centre_swings_its_body_like_a_pendulum(space):
    body = space.block(inertia=0.5, orientation=turn(Z, 0.01))
    space.force(lw.Force, body, 8 * X, at=body.to_world(X))
    t, angle = space.trace(5.0, lambda: attitude(body).as_rotvec()[2])
    assert period(t, angle) == pytest.approx(math.tau / 4, rel=(4 * space.dt) ** 2 / 12)


def test_a_disabled_force_does_nothing(space):
    body = space.block(X)
    forces = [
        space.force(lw.Force, body, X, enabled=False),
        space.force(lw.Spring, space.ground, body, stiffness=9.0, length=0.5, enabled=False),
    ]
    space.run(0.5)
    assert (*body.position, space.world.energy) == near((1, 0, 0, 0), 0)
    for force in forces:
        force.enabled = True
    assert body.acceleration == near(-3.5 * X, 1e-12)
