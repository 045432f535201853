"""Nothing is gained or lost unasked, at any place, scale or ratio of masses."""

import math

import numpy as np
import pytest
from support.measures import near, period
from support.rig import ORIGIN, G, X, Y, Z, attitude, hanging, swing_period, turn

import linkwork as lw

TUMBLE = np.array([0.1, 20.0, 0.1])


@pytest.mark.parametrize("carried", [False, True], ids=["alone", "on_an_empty_parent"])
def test_a_tumbling_body_flips_and_keeps_its_energy_and_momentum(space, carried):
    carrier = space.bob(ORIGIN, 1e-9, angular_velocity=TUMBLE) if carried else None
    body = space.block(inertia=(1, 2, 3), angular_velocity=TUMBLE)
    if carried:
        space.join(lw.Fixed, carrier, body)
    _, reads = space.trace(
        60.0,
        lambda: (space.world.energy, attitude(body).apply(Y) @ Y, *space.momentum()),
        every=0.25,
    )
    assert abs(reads[:, 0] / 400.02 - 1).max() < 1e-3
    assert np.count_nonzero(np.diff(np.sign(reads[:, 1]))) > 20
    assert abs(reads[:, 2:] - (0, 0, 0, 0.1, 40, 0.3)).max() < 1e-6


def test_a_symmetric_top_precesses_at_its_exact_rate(space):
    body = space.block(inertia=(2, 2, 1), angular_velocity=(3, 0, 10))
    t, axis = space.trace(2.0, lambda: attitude(body).apply(Z))
    momentum = np.array([6.0, 0, 10])
    expected = [turn(momentum, np.linalg.norm(momentum) / 2 * time).apply(Z) for time in t]
    assert axis == near(expected, 1e-10)


def test_a_heavy_top_precesses_steadily(rig):
    """On a level axle the rate is m g r / (I spin), exactly."""
    rate = G * 0.2 / (0.02 * 100)
    top = rig.block(
        0.2 * X, 1.0, (0.02, 0.012, 0.012), velocity=0.2 * rate * Y, angular_velocity=(100, 0, rate)
    )
    rig.join(lw.Spherical, rig.ground, top, at=ORIGIN)
    t, path = rig.trace(3.0, lambda: top.position)
    assert near([np.cos(rate * t), np.sin(rate * t), 0 * t], 1e-2) == path.T / 0.2


def test_a_thrown_body_follows_its_parabola_about_its_mass_centre(rig):
    body = rig.block(center_of_mass=(0.3, 0.1, 0), velocity=(1, 2, 3), angular_velocity=(4, 0, 5))
    start, speed = body.com_position, body.com_velocity
    t, path = rig.trace(1.0, lambda: body.com_position)
    assert path == near(start + np.outer(t, speed) - np.outer(t**2, G / 2 * Z), 1e-12)


def test_applied_forces_last_one_step_and_impulses_act_at_once(space):
    body = space.block(mass=2.0, inertia=0.5)
    body.apply_force(3 * X)
    body.apply_force(X)
    body.apply_torque(Z)
    space.run(0.5)
    assert space.momentum() == near(np.multiply((4, 0, 0, 0, 0, 1), space.dt), 1e-12)
    body.apply_impulse(2 * Y, at=body.position + X)
    assert (body.velocity[1], body.angular_velocity[2]) == near((1, 4 + 2 * space.dt), 1e-12)


def test_a_blow_at_the_centre_of_percussion_is_not_felt_at_the_pivot(space):
    hinge = space.lever(mass=3.0)
    hinge.child.apply_impulse(-1e-3 * Z, at=2 / 3 * X)
    space.step()
    assert hinge.velocity == pytest.approx(2e-3 / 3)
    assert hinge.reaction.impulse[2] == near(0, 1e-9)


@pytest.mark.parametrize("hertz", [60, 240, 2400])
def test_a_pendulum_has_no_hidden_damping_at_any_step(rig):
    hinge = rig.pendulum(0.5)
    t, q = rig.trace(21.0, lambda: hinge.position + 0.5, every=1 / 60)
    exact = swing_period(0.5, math.sqrt(G))
    assert exact == near(2.03787, 1e-5)
    assert period(t, q) == pytest.approx(exact, rel=G * rig.dt**2 / 12 + 1e-6)
    assert q[t > 19].max() == pytest.approx(0.5, rel=1e-3)


def test_results_do_not_depend_on_the_distance_from_the_origin(build, hertz):
    def angles(shift):
        rig = build(hertz)
        joints = rig.chain([shift, shift + X, shift + 2 * X])
        return rig.trace(1.0, lambda: [joint.position for joint in joints])[1]

    assert angles(np.array([1e6, 1e6, 0])) == near(angles(np.zeros(3)), 1e-6)


@pytest.mark.parametrize(("mass", "length"), [(1e-6, 1e-3), (1e6, 50.0), (1e-6, 50.0), (1e6, 1e-3)])
def test_results_do_not_depend_on_the_scale(build, hertz, mass, length):
    """Times go with the root of the length, forces with the mass."""

    def run(mass, length):
        rig = build(hertz / math.sqrt(length))
        points = np.array([ORIGIN, X, X + hanging(-1.0)]) * length
        top, elbow = rig.chain(points, mass)
        elbow.limits, elbow.friction_force = (-0.3, 0.3), 0.1 * mass * length

        def read():
            assert top.gap < 1e-8 * length
            return top.position, elbow.position, *(top.reaction.force / (mass * G))

        return rig.trace(1.5 * math.sqrt(length), read)[1]

    assert run(mass, length) == near(run(1.0, 1.0), 1e-5)


@pytest.mark.parametrize("load", [1e3, 1e6])
@pytest.mark.parametrize("kind", [lw.Revolute, lw.Spherical])
def test_a_heavy_load_does_not_stretch_light_links(build, load, kind):
    rig = build(60)
    joints = rig.chain([-0.1 * i * Z for i in range(11)], 0.1, kind)
    weight = rig.block(-Z, load, load / 100)
    rig.join(kind, joints[-1].child, weight, axis=Y)
    _, depth = rig.trace(1.0, lambda: weight.position[2])
    assert abs(depth + 1).max() < 1e-8
    assert joints[0].reaction.force[2] == pytest.approx((load + 1) * G)


def test_a_heavy_load_swings_on_light_links_as_on_a_string(build):
    rig = build(60)
    joints = rig.chain([hanging(0.3, 0.1 * i) for i in range(11)], 0.1, lw.Spherical)
    weight = rig.block(hanging(0.3), 1000.0, 10.0)
    rig.join(lw.Spherical, joints[-1].child, weight)
    start = rig.world.energy
    t, reads = rig.trace(5.0, lambda: (weight.position[0], rig.world.energy - start, rig.gap()))
    assert period(t, reads[:, 0]) == pytest.approx(swing_period(0.3, math.sqrt(G)), rel=1e-3)
    assert abs(reads[:, 1]).max() < 1e-3 * 1000 * G * (1 - math.cos(0.3))
    assert reads[:, 2].max() < 1e-8


@pytest.mark.parametrize("kind", [lw.Revolute, lw.Spherical, lw.Universal])
def test_a_whip_of_slender_rods_keeps_its_energy(rig, kind):
    rig.chain([0.25 * i * X for i in range(13)], kind=kind)
    _, reads = rig.trace(5.0, lambda: (rig.world.energy, rig.gap()), every=0.05)
    assert abs(reads[:, 0]).max() < 1e-2 * 12 * G * 1.5
    assert reads[:, 1].max() < 1e-8


@pytest.mark.parametrize("kind", [lw.Spherical, lw.Distance])
def test_a_point_mass_runs_a_conical_pendulum(rig, kind):
    rate, start = math.sqrt(G / math.cos(0.6)), hanging(0.6)
    bob = rig.bob(start, velocity=np.cross(rate * Z, start), angular_velocity=rate * Z)
    joint = rig.tie(kind, rig.ground, bob, at=ORIGIN)
    t, path = rig.trace(3.0, lambda: bob.position)
    expected = [turn(Z, rate * time).apply(start) for time in t]
    assert path == near(expected, (rate * rig.dt) ** 2)
    assert np.linalg.norm(joint.reaction.force) == pytest.approx(G / math.cos(0.6), rel=2e-3)


def test_point_masses_on_ball_joints_keep_their_energy_in_three_dimensions(rig):
    parent, at = rig.ground, ORIGIN
    for point in [(1, 0, 0), (1, 1, 0), (2, 1, 0.5)]:
        bob = rig.bob(point)
        rig.join(lw.Spherical, parent, bob, at=at)
        parent, at = bob, point
    start = rig.world.energy
    _, reads = rig.trace(5.0, lambda: (rig.world.energy - start, rig.world.kinetic_energy))
    assert abs(reads[:, 0]).max() < 1e-2 * reads[:, 1].max()
    assert rig.gap() < 1e-8


def test_a_hub_carries_hundreds_of_joints(build):
    rig, count = build(60), 300
    hub = rig.block(mass=2.0)
    mast = rig.join(lw.Revolute, rig.ground, hub, axis=Z)
    hinges = []
    for index in range(count):
        axes = turn(Z, math.tau * index / count)
        rod = rig.rod(axes.apply(X), axes.apply(2 * X), 2.0)
        hinges.append(rig.join(lw.Revolute, hub, rod, at=axes.apply(X), axis=axes.apply(Y)))
    alone = build(60)
    lever = alone.lever()
    rig.run(0.5)
    alone.run(0.5)
    second_order = 1.5 * G * rig.dt**2
    assert [hinge.position for hinge in hinges] == near([lever.position] * count, second_order)
    carried = count * hinges[0].reaction.force[2] + 2 * G
    assert mast.reaction.force == near(carried * Z, 1e-6 * carried)
    assert rig.gap() < 1e-8


@pytest.mark.parametrize("kind", [lw.Revolute, lw.Spherical])
@pytest.mark.parametrize(("links", "load"), [(64, 1000.0), (300, 1.0)])
def test_a_long_chain_of_slender_rods_swings_without_needless_substeps(build, kind, links, load):
    rig = build(60)
    end, world = rig.chain([X * i / 4 for i in range(links + 1)], kind=kind)[-1].child, rig.world
    end.mass, end.inertia = load, end.inertia * load
    _, reads = rig.trace(1.5, lambda: (abs(world.energy), world.kinetic_energy, world.substeps))
    drift, kinetic, substeps = reads.max(axis=0)
    assert drift < 1e-3 * kinetic
    assert substeps < 64
    assert rig.gap() < 1e-8
