"""Soft joints and stops, and tolerances that harden them."""

import math

import numpy as np
import pytest
from support.measures import near, period
from support.rig import ORIGIN, G, X, Y, Z, attitude

import linkwork as lw


@pytest.mark.parametrize("mass", [1e-3, 1.0, 1e4])
def test_softness_in_hertz_rings_at_that_frequency_for_any_mass(rig, mass):
    body, w = rig.block(mass=mass, inertia=mass / 10), math.tau * 2
    rig.tie(lw.Fixed, rig.ground, body, softness=lw.Softness(hertz=2.0))
    t, z = rig.trace(3.0, lambda: body.position[2] * w**2 / G + 1)
    assert period(t, z) == pytest.approx(0.5, rel=(w * rig.dt) ** 2 / 12)
    assert z[t > 2].max() == pytest.approx(1, rel=1e-2)


def test_softness_in_hertz_is_that_of_the_two_bodies_against_each_other(space):
    a, b = space.block(inertia=0.2), space.block(mass=5.0, inertia=3.0)
    weld = space.tie(lw.Fixed, a, b, softness=lw.Softness(hertz=1.0))
    a.velocity, a.angular_velocity = 0.1 * X, 0.1 * X
    t, reads = space.trace(4.0, lambda: (weld.dx.position, weld.ax.position))
    for values in reads.T:
        assert period(t, values) == pytest.approx(1.0, rel=(math.tau * space.dt) ** 2 / 12)


def test_a_damping_ratio_gives_its_decay(space):
    body, w, ratio = space.block(velocity=X), math.tau, 0.2
    space.tie(lw.Spherical, space.ground, body, softness=lw.Softness(hertz=1, damping_ratio=ratio))
    t, x = space.trace(3.0, lambda: body.position[0])
    damped = w * math.sqrt(1 - ratio**2)
    assert x * damped == near(np.exp(-ratio * w * t) * np.sin(damped * t), (w * space.dt) ** 2 / 4)


@pytest.mark.parametrize("stiffness", [1e3, 1e6, 1e9])
def test_softness_in_stiffness_sags_by_hookes_law(rig, stiffness):
    root = math.sqrt(stiffness)
    softness = lw.Softness(
        stiffness=stiffness, damping=3 * root, angular_stiffness=2 * stiffness, angular_damping=root
    )
    body = rig.block(mass=2.0)
    weld = rig.tie(lw.Fixed, rig.ground, body, softness=softness)
    rig.force(lw.Torque, body, 5 * Z)
    rig.run(3.0)
    assert (weld.gap, weld.angle_gap) == pytest.approx(
        (2 * G / stiffness, 2.5 / stiffness), rel=1e-5
    )
    assert (*weld.reaction.force, *weld.reaction.torque) == near((0, 0, 2 * G, 0, 0, -5), 1e-5)


def test_the_kind_of_stiffness_that_is_left_out_stays_rigid(rig):
    body = rig.block(X)
    softness = lw.Softness(stiffness=100.0, damping=20.0)
    rig.tie(lw.Fixed, rig.ground, body, at=ORIGIN, softness=softness)
    rig.run(3.0)
    assert (*body.position, attitude(body).magnitude()) == near((1, 0, -G / 100, 0), 1e-8)


def test_a_soft_joint_keeps_its_energy_in_its_spring(rig):
    bob = rig.block(X)
    rig.tie(lw.Spherical, rig.ground, bob, at=ORIGIN, softness=lw.Softness(stiffness=200.0))
    _, energy = rig.trace(10.0, lambda: rig.world.energy)
    assert abs(energy).max() < 1e-2 * G


@pytest.mark.parametrize(
    "softness",
    [lw.Softness(stiffness=800.0, damping=80.0), lw.Softness(hertz=20 / math.tau, damping_ratio=1)],
)
def test_a_soft_stop_gives_by_its_stiffness(rig, softness):
    slide = rig.carriage(mass=2.0, limits=(-0.1, 1), limit_softness=softness)
    rig.run(3.0)
    assert (slide.position, slide.limit_force) == pytest.approx((-0.1 - 2 * G / 800, 2 * G))
    assert slide.at_limit


def test_an_undamped_soft_stop_is_a_bounce(space):
    slide = space.carriage(speed=1.0, limits=(-9, 0.203), limit_softness=lw.Softness(stiffness=100))
    t, z = space.trace(1.0, lambda: slide.position)
    phase = 10 * (t - 0.203)
    bounce = np.where(phase < 0, phase, np.where(phase < math.pi, np.sin(phase), math.pi - phase))
    assert z == near(0.203 + bounce / 10, (10 * space.dt) ** 2 / 4)


def test_a_damped_soft_stop_never_pulls(space):
    softness = lw.Softness(stiffness=100.0, damping=10.0)
    slide = space.carriage(speed=1.0, limits=(-9, 0.1), limit_softness=softness)
    _, force = space.trace(1.0, lambda: slide.limit_force)
    assert force.max() == 0
    assert force.min() < -5
    assert -1 < slide.velocity < 0


@pytest.mark.parametrize("softness", [lw.Softness(stiffness=10.0), lw.Softness(hertz=0.5)])
def test_a_soft_joint_hardens_to_meet_its_tolerances(rig, softness):
    body = rig.block(X, 50.0)
    weld = rig.tie(
        lw.Fixed,
        rig.ground,
        body,
        at=ORIGIN,
        softness=softness,
        tolerance=1e-3,
        angle_tolerance=1e-2,
    )
    _, gaps = rig.trace(2.0, lambda: (weld.gap, weld.angle_gap))
    assert np.all(gaps <= (1e-3, 1e-2))
    assert gaps[:, 0].max() > 1e-5


def test_a_soft_stop_hardens_too(rig):
    slide = rig.carriage(limits=(-0.5, 1), limit_softness=lw.Softness(hertz=1.0), tolerance=1e-3)
    _, z = rig.trace(2.0, lambda: slide.position)
    assert -0.501 <= z.min() < -0.5


def test_a_tolerance_that_is_met_changes_nothing(rig):
    softness = lw.Softness(stiffness=1e3, damping=70.0)
    weld = rig.tie(lw.Fixed, rig.ground, rig.block(), softness=softness, tolerance=0.02)
    rig.run(2.0)
    assert weld.gap == pytest.approx(G / 1e3)


def test_world_defaults_reach_only_later_joints(rig):
    early = rig.tie(lw.Spherical, rig.ground, rig.block())
    rig.world.joint_defaults = {"softness": lw.Softness(stiffness=1e3, damping=70.0)}
    late = rig.tie(lw.Spherical, rig.ground, rig.block(Y))
    rig.run(2.0)
    assert (early.gap, late.gap) == near((0, G / 1e3), 1e-9)


def test_a_joint_that_is_made_rigid_again_closes(rig):
    ball = rig.tie(lw.Spherical, rig.ground, rig.block(), softness=lw.Softness(hertz=1.0))
    rig.run(0.3)
    ball.softness = None
    rig.step()
    assert (ball.gap, *ball.child.velocity) == near((0, 0, 0, 0), 1e-8)
