"""Stops, sticking and breaks are found in time, and failures say when and which."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import quad
from support.measures import near
from support.rig import ORIGIN, G, X, Y, Z

import linkwork as lw


def fall_time(angle):
    """Of a level rod of 1 m on a hinge at its end."""
    return quad(lambda u: 2 * u / math.sqrt(3 * G * math.sin(u * u)), 0, math.sqrt(angle))[0]


def allowed(rig):
    """In a time of order 1 s."""
    return 2e-6 if rig.world.solver.step else 2e-8


def test_a_stop_is_met_at_its_time(rig):
    hinge = rig.lever(limits=(-1, 1))
    rig.world.step(1.0)
    assert [event.time for event in rig.events("limit")] == near([fall_time(1.0)], allowed(rig))
    assert (hinge.position, hinge.velocity, rig.world.time) == near((1, 0, 1), 1e-9)
    assert hinge.limit_force == pytest.approx(-G * math.cos(1))


@pytest.mark.parametrize("height", [0.999, 1.001])
def test_a_stop_that_is_only_grazed_is_not_missed(rig, height):
    rig.carriage(speed=math.sqrt(2 * G * height), limits=(-10, 1))
    rig.world.step(1.0)
    rise = math.sqrt(2 * height / G) - math.sqrt(2 * abs(height - 1) / G)
    assert [event.time for event in rig.events("limit")] == near([rise] * (height > 1), 1e-7)


def test_a_rope_snaps_taut_at_its_time_and_the_bob_swings_on(rig):
    bob = rig.bob(0.6 * X)
    rope = rig.tie(lw.Distance, rig.ground, bob, at=ORIGIN, limits=(0, 1))
    rig.world.step(0.6)
    assert [event.time for event in rig.events("limit")] == near([math.sqrt(1.6 / G)], 1e-8)
    assert rope.position == near(1, 1e-9)
    assert rig.world.energy == near(-G * 0.8 * (1 - 0.6**2), 1e-4)


def test_friction_turns_a_vibration_round_and_ends_it(space):
    slide = space.carriage(friction_force=1.0, drive=lw.Drive(100.0, target=-0.095))
    _, x = space.trace(2.0, lambda: slide.position + 0.095)
    # Each half swing is about a centre 0.01 behind, so the turning points lose 0.02.
    t = np.arange(1, len(x) + 1) / 60
    swing = np.minimum(t // (math.pi / 10), 5)
    moving = 0.01 * (-1) ** swing + (0.085 - 0.02 * swing) * np.cos(10 * t)
    exact = np.where(swing < 5, moving, 0.005)
    assert x == near(exact, 2e-5 if space.world.solver.step else 1e-8)
    assert slide.velocity == near(0, 1e-12)


def test_a_joint_breaks_at_the_instant_that_it_is_overloaded(rig):
    bob = rig.bob(X)
    hinge = rig.join(lw.Revolute, rig.ground, bob, at=ORIGIN, axis=Y, break_force=1.5 * G)
    rig.world.step(1.0)
    (event,) = rig.events("break")
    assert (event.joint, hinge.broken) == (hinge, True)
    assert event.time == near(fall_time(math.pi / 6) * math.sqrt(1.5), allowed(rig))
    thrown = math.sqrt(G) * np.array([-0.5, 0, -math.sqrt(0.75)])
    assert bob.velocity == near(thrown - G * (1 - event.time) * Z, 10 * allowed(rig))


@pytest.mark.parametrize(("rating", "breaks"), [(2.9999, True), (3.0001, False)])
def test_a_brief_peak_of_the_load_counts(rig, rating, breaks):
    hinge = rig.join(lw.Revolute, rig.ground, rig.bob(X), at=ORIGIN, axis=Y, break_force=rating * G)
    rig.world.step(1.0)
    assert hinge.broken == breaks


@pytest.mark.parametrize(("rating", "breaks"), [(55.0, True), (65.0, False)])
def test_an_impact_counts_as_spread_over_the_step(space, rating, breaks):
    slide = space.carriage(speed=1.0, limits=(-1, 0.11), break_force=rating)
    space.run(0.5)
    assert slide.broken == breaks


def test_the_impulse_of_a_step_is_the_change_of_momentum(rig):
    hinge = rig.lever(limits=(-1, 1))
    rig.world.step(0.2)
    before = rig.momentum()[:3]
    rig.world.step(0.5)
    gained = rig.momentum()[:3] - before + 2 * G * Z * 0.5
    assert hinge.reaction.impulse == near(gained, 1e-3 if rig.world.solver.step else 1e-7)


@pytest.mark.parametrize("drive", [lw.Motion("-t"), lw.Motor(-1.0)], ids=["motion", "motor"])
def test_a_driver_that_locks_the_mechanism_is_named_with_the_time(rig, drive):
    crank = rig.four_bar([ORIGIN, 2 * Z, 2 * X + Z, 2 * X])[0]
    crank.drive = drive
    stretched = math.asin(((math.sqrt(5) + 1) ** 2 - 8) / 8)
    with pytest.raises(lw.ModelError, match=rf"t = 0\.314\d* s.*'{crank.name}' locks") as caught:
        rig.world.simulate(1.0, output_step=0.01)
    assert rig.world.time == near(stretched, 1e-4)
    assert caught.value.result["t"] == near(np.arange(32) * 0.01, 1e-12)
    assert rig.gap() < 1e-9


def span(rig, length, links=4):
    """A level row of 1 m links between two posts that are `length` apart."""
    joints = rig.chain([index * X for index in range(links + 1)])
    ends = {"parent_point": length * X, "child_point": X / 2}
    return [*joints, rig.tie(lw.Revolute, rig.ground, joints[-1].child, axis=Y, **ends)]


def test_joints_that_cannot_close_raise_and_change_nothing(rig):
    span(rig, 4.001)
    assert rig.world.degrees_of_freedom == 3
    before = rig.state()
    for call in (rig.step, rig.world.assemble, rig.world.solve_statics):
        with pytest.raises(lw.SimulationError, match=r"t = 0 s.*'joint\d' cannot be closed"):
            call()
        assert (rig.state(), rig.world.time) == (before, 0)


def test_a_loop_that_is_pulled_dead_straight_raises(rig):
    span(rig, 4.0)
    with pytest.raises(lw.SimulationError, match=r"'joint\d'.*dead straight"):
        rig.run(0.5)


def test_a_slack_span_that_starts_straight_is_assembled_sagging(rig):
    joints = span(rig, 3.5)
    rig.world.assemble()
    assert rig.gap() < 1e-9
    assert rig.world.kinetic_energy < 1e-20
    assert rig.world.potential_energy < 0
    assert joints[-1] in [event.joint for event in rig.events("assembled")]


def test_a_formula_that_ceases_to_be_finite_is_found_in_time(space):
    space.wheel(drive=lw.Motion("if_else(t < 0.25, t, sqrt(-1 - t))"), name="dial")
    with pytest.raises(lw.ModelError, match=r"t = 0\.2(5|4999).*'dial' has no finite value"):
        space.world.step(1.0)


@pytest.mark.parametrize("seed", [3, 6])
def test_stops_that_throw_each_other_off_come_to_rest(space, seed):
    random = np.random.default_rng(seed)
    bones = [space.block(Z * i / 2, angular_velocity=random.uniform(-2, 2, 3)) for i in range(4)]
    for a, b in pairwise(bones):
        space.join(lw.ConeTwist, a, b, at=a.position + Z / 4, swing=0.3)
    before = space.momentum()
    _, strides = space.trace(2.0, lambda: space.world.substeps)
    assert strides.sum() < 3000
    assert space.gap() < 1e-9
    assert space.momentum() == near(before, 1e-5)
