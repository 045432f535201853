"""Closed loops hold, and redundant joints share their load."""

import math

import numpy as np
import pytest
from support.measures import near, period
from support.rig import ORIGIN, G, X, Y, Z, hanging, swing_period, turn

import linkwork as lw


def parallelogram(rig, angle):
    tip = hanging(angle)
    return rig.four_bar([ORIGIN, tip, tip + 2 * X, 2 * X], masses=(1.0, 2.0, 1.0))


def crank_rocker(rig):
    """Crank 1, coupler 4 and rocker 2 on a base of 4."""
    return rig.four_bar([ORIGIN, X, (4.5, 0, math.sqrt(3.75)), 4 * X])


def test_a_driven_four_bar_stays_closed_and_on_its_branch(rig):
    crank, _, _, rocker = crank_rocker(rig)
    crank.drive = lw.Motor(10.0)
    _, reads = rig.trace(
        20 * math.pi, lambda: (crank.position, *rocker.child.position, rig.gap()), every=1 / 30
    )
    q, x, _, z, gap = reads.T
    assert gap.max() < 1e-8
    assert q[-1] == pytest.approx(10 * rig.world.time, abs=1e-5)
    # The triangle of coupler and rocker stands on the diagonal from the pivot to the crank's tip.
    diagonal = np.exp(-1j * q) - 4
    opening = np.arccos((abs(diagonal) ** 2 + 4 - 16) / (4 * abs(diagonal)))
    angle = np.arctan2(z, x - 4)
    assert angle == near(np.angle(diagonal) % math.tau - opening, 1e-7)
    assert np.degrees([angle.min(), angle.max()]) == near((71.790, 133.433), 5e-3)


def test_a_free_four_bar_keeps_its_energy(rig):
    crank_rocker(rig)
    start = rig.world.energy
    _, reads = rig.trace(10.0, lambda: (rig.world.energy - start, rig.world.kinetic_energy))
    assert abs(reads[:, 0]).max() < 5e-3 * reads[:, 1].max()


def test_a_parallelogram_of_hinges_swings_despite_its_redundant_rows(rig):
    start = math.radians(30)
    crank, *_ = parallelogram(rig, start)
    assert (rig.world.degrees_of_freedom, rig.world.redundant_constraints) == (1, 3)
    t, q = rig.trace(10.0, lambda: crank.position + start)
    exact = swing_period(start, math.sqrt(3 * G / (8 / 3)))
    assert exact == near(1.92426, 1e-5)
    assert period(t, q) == pytest.approx(exact, rel=(3.4 * rig.dt) ** 2 / 12)
    assert rig.gap() < 1e-8


def test_a_drive_reads_the_inverse_dynamics_through_a_loop(rig):
    crank, *_ = parallelogram(rig, math.radians(30))
    crank.drive = lw.Motion("t ^ 2 / 2")
    assert crank.drive_force == pytest.approx(1.5 * G + 8 / 3)


def test_a_door_on_two_ball_joints_shares_its_weight_and_says_that_the_split_is_open(rig):
    door = rig.block(0.4 * X, 20.0, (7.0, 8.0, 1.1))
    top = rig.join(lw.Spherical, rig.ground, door, at=0.8 * Z)
    bottom = rig.tie(lw.Spherical, rig.ground, door, at=-0.8 * Z)
    for _ in range(2):
        assert top.reaction.force == near((-49.05, 0, 98.1), 1e-6)
        assert bottom.reaction.force == near((49.05, 0, 98.1), 1e-6)
        assert top.reaction.indeterminate
        assert rig.world.redundant_joints == [top, bottom]
        rig.run(1.0)


@pytest.mark.parametrize("legs", [2, 4, 7])
def test_a_symmetric_structure_shares_its_load_evenly(rig, legs):
    table = rig.block(mass=10.0, inertia=1.0)
    feet = [turn(Z, math.tau * i / legs).apply(X) for i in range(legs)]
    welds = [rig.join(lw.Fixed, rig.ground, table, at=feet[0])]
    welds += [rig.tie(lw.Fixed, rig.ground, table, at=foot) for foot in feet[1:]]
    rig.run(1.0)
    assert rig.world.redundant_constraints == 6 * (legs - 1)
    for weld in welds:
        assert weld.reaction.force == near(10 * G / legs * Z, 1e-6)
        if not rig.reduced:
            assert weld.reaction.impulse == near(10 * G / legs * Z * rig.dt, 1e-6)
    assert sum(weld.reaction.impulse for weld in welds) == near(10 * G * Z * rig.dt, 1e-6)


def test_only_the_joints_of_an_overconstrained_loop_are_redundant(rig):
    hinges = parallelogram(rig, 0.5)
    coupler = hinges[1].child
    pendant = rig.join(lw.Spherical, coupler, rig.block(coupler.position - Z), at=coupler.position)
    assert rig.world.degrees_of_freedom == 4
    assert set(rig.world.redundant_joints) == set(hinges)
    assert not pendant.reaction.indeterminate


def test_the_count_of_freedoms_follows_the_pose(rig):
    rig.four_bar([ORIGIN, X, 3 * X, 2 * X])
    assert (rig.world.degrees_of_freedom, rig.world.redundant_constraints) == (2, 4)


def test_a_slider_crank_follows_its_closed_form(rig):
    crank, wrist = rig.chain([ORIGIN, X, 4 * X])
    piston = rig.block(4 * X, 5.0)
    slide = rig.join(lw.Prismatic, rig.ground, piston, axis=X)
    rig.tie(lw.Revolute, wrist.child, piston, axis=Y)
    crank.drive = lw.Motion("6 * t")
    t, x = rig.trace(2.0, lambda: 4 + slide.position)
    assert x == near(np.cos(6 * t) + np.sqrt(9 - np.sin(6 * t) ** 2), 1e-7)


def test_a_truss_of_struts_carries_the_forces_of_statics(rig):
    load = rig.bob(ORIGIN, 10.0)
    feet = np.array([(1, 0, -2), (-1, 1, -2), (-0.5, -1, -1)], dtype=float)
    struts = [rig.tie(lw.Distance, rig.ground, load, at=foot) for foot in feet]
    rig.run(1.0)
    shares = np.linalg.solve(feet.T, 10 * G * Z)
    forces = np.array([strut.reaction.force for strut in struts])
    assert forces == near(shares[:, None] * feet, 1e-6)


@pytest.mark.parametrize(("stopped", "braked"), [(0, 2), (2, 0)])
def test_a_loop_comes_to_rest_on_a_stop_while_friction_holds_it_too(rig, stopped, braked):
    hinges = rig.four_bar([ORIGIN, (0.2, 0, 0.35), (1.1, 0, 0.8), X])
    hinges[stopped].limits, hinges[braked].friction_force = (-0.3, 0.3), 0.1
    rig.run(1.0)
    assert abs(hinges[stopped].position) == near(0.3, 1e-8)
    assert rig.world.kinetic_energy < 1e-12
    assert rig.gap() < 1e-8
