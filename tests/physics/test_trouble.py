"""Violated starts, joints that cannot close, and runs that diverge."""

import math
import warnings

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, G, X, Y, Z, turn

import linkwork as lw


@pytest.mark.parametrize("kind", [lw.Fixed, lw.Spherical, lw.Revolute, lw.Prismatic, lw.Universal])
@pytest.mark.parametrize(("offset", "angle"), [(1e-3, 1e-3), (0.5, 1.0), (20.0, 3.0)])
def test_a_violated_joint_closes_without_speed_and_says_so(space, kind, offset, angle):
    body = space.block(offset * np.array([1, 2, -1]), orientation=turn((1, 1, 0.5), angle))
    joint = space.tie(kind, space.ground, body, parent_point=ORIGIN, child_point=-X)
    space.step()
    assert [(event.kind, event.joint) for event in space.world.events] == [("assembled", joint)]
    assert space.gap() < 1e-8
    assert space.world.kinetic_energy < 1e-14
    space.step()
    assert not space.world.events


def test_a_violated_limit_closes_without_speed(space):
    hinge = space.lever(limits=(0.5, 1.0))
    space.step()
    assert (hinge.position, hinge.velocity) == near((0.5, 0), 1e-8)
    assert len(space.events("assembled")) == 1


def test_assembly_moves_the_lighter_body_more_and_takes_no_time(space):
    light, heavy = space.block(ORIGIN, 1.0), space.block(4 * X, 3.0)
    space.tie(lw.Distance, light, heavy, length=2.0)
    space.world.assemble()
    assert np.array([light.position, heavy.position]) == near([1.5 * X, 3.5 * X], 1e-8)
    assert space.world.time == 0


def test_a_chain_assembles_from_a_heap(space):
    parent = space.ground
    for index in range(20):
        link = space.block(0.01 * index * Y, inertia=0.01)
        space.tie(lw.Spherical, parent, link, parent_point=X / 4, child_point=-X / 4)
        parent = link
    space.step()
    assert space.gap() < 1e-8
    assert space.world.kinetic_energy < 1e-12


def span(rig, length, links=6, kind=lw.Revolute, **options):
    """The joints of a level row of 1 m links between two posts that are `length` apart."""
    bodies = [rig.rod(i * X, (i + 1) * X) for i in range(links)]
    ends = [(rig.ground, ORIGIN, bodies[0], -X / 2)]
    ends += [(bodies[i], X / 2, bodies[i + 1], -X / 2) for i in range(links - 1)]
    ends += [(rig.ground, length * X, bodies[-1], X / 2)]
    return [
        rig.tie(kind, a, b, parent_point=on_a, child_point=on_b, axis=Y, **options)
        for a, on_a, b, on_b in ends
    ]


@pytest.mark.parametrize("kind", [lw.Revolute, lw.Spherical])
@pytest.mark.parametrize("shortfall", [0.0, 1e-3, 0.3], ids=["dead_straight", "1mm", "30cm"])
def test_a_span_that_is_too_short_hangs_and_warns_once(rig, kind, shortfall):
    joints = span(rig, 6 + shortfall, kind=kind)
    with pytest.warns(lw.LinkworkWarning, match=joints[0].name) as caught:
        _, softened = rig.trace(4.0, lambda: len(rig.events("softened")))
    assert len(caught) == 1
    assert np.count_nonzero(softened) == 1
    assert sum(joint.gap for joint in joints) == near(shortfall, 0.02)
    assert -0.2 < joints[3].child.position[2] < 0
    assert rig.world.kinetic_energy < 1e-2 * 6 * G
    _, posts = rig.trace(4.0, lambda: joints[0].reaction.force + joints[-1].reaction.force)
    assert posts[:, 2].mean() == pytest.approx(6 * G, rel=0.03)  # it still rings like a string


def test_joints_that_gave_way_are_rigid_again_once_they_can_close(rig):
    joints = span(rig, 6.3)
    with pytest.warns(lw.LinkworkWarning):
        rig.run(0.5)
    rig.world.remove(joints[-1])
    rig.run(0.1)
    assert rig.gap() < 1e-8
    assert rig.world.kinetic_energy < 6 * G * 0.1


def test_a_slack_span_starts_straight_and_hangs_rigidly(rig):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lw.LinkworkWarning)  # it may give way while it buckles
        joints = span(rig, 5.5, damping=2.0)
        rig.run(10.0)
    assert rig.gap() < 1e-8
    assert joints[0].reaction.force[2] == pytest.approx(3 * G, rel=1e-2)


def test_a_tolerance_that_cannot_be_met_raises_and_keeps_the_state(rig):
    span(rig, 6.3, tolerance=1e-3)
    before = rig.state()
    with pytest.raises(lw.SimulationError, match=r"t = 0 s.*tolerance"):
        rig.step()
    assert (rig.state(), rig.world.time) == (before, 0)


def test_two_ropes_that_are_too_short_share_the_shortfall(rig):
    bob = rig.bob(ORIGIN)
    ropes = [rig.tie(lw.Distance, rig.ground, bob, at=at, limits=(0, 0.9)) for at in (X, -X)]
    with pytest.warns(lw.LinkworkWarning) as caught:
        rig.run(2.0)
    assert len(caught) == 1
    assert [rope.position for rope in ropes] == near((1, 1), 1e-3)


def test_a_motor_without_a_cap_is_stalled_by_a_stop(space):
    hinge = space.wheel(limits=(-1, 1), drive=lw.Motor(4.0))
    space.run(1.0)
    assert (hinge.position, hinge.velocity) == near((1, 0), 1e-8)
    assert np.isfinite([hinge.drive_force, hinge.limit_force, *hinge.reaction.torque]).all()


def test_a_motion_that_runs_past_a_limit_raises_there(space):
    hinge = space.wheel(limits=(-1, 1), drive=lw.Motion("0.9 * t"), name="dial")
    with pytest.raises(lw.SimulationError, match="dial"):
        space.run(2.0)
    assert 1 - space.dt < hinge.position <= 1


def test_motions_that_contradict_each_other_raise(rig):
    crank, _, _, rocker = rig.four_bar([ORIGIN, -Z, 2 * X - Z, 2 * X])
    crank.drive, rocker.drive = lw.Motion("t"), lw.Motion("-t")
    with pytest.raises(lw.ModelError, match="contradict"):
        rig.run(1.0)


@pytest.mark.parametrize("jointed", [False, True])
def test_a_diverging_run_raises_and_keeps_its_last_good_state_and_rows(rig, jointed):
    bystander = rig.lever()
    body = rig.lever().child if jointed else rig.block(mass=1e-20)
    rig.world.during(0.5, math.inf, lambda t: body.apply_force(1e300 * Z))
    with pytest.raises(lw.SimulationError, match=r"t = 0\.5 s") as caught:
        rig.world.simulate(1.0, step=rig.dt)
    result = caught.value.result
    assert rig.world.time == pytest.approx(0.5)
    assert result["t"][-1] == pytest.approx(0.5)
    assert result[f"{bystander.name}.az.position"][-1] == bystander.position
    assert np.isfinite(rig.world.poses).all()
    rig.world.remove(body)
    assert rig.gap() < 1e-8


def test_a_long_step_is_cut_into_enough_substeps(build):
    rig = build(1)
    rig.chain([ORIGIN, X, 2 * X, 3 * X])
    _, energy = rig.trace(10.0, lambda: rig.world.energy)
    assert abs(energy).max() < 0.05 * 4.5 * G
    assert rig.gap() < 1e-8


def test_a_linkage_that_is_driven_into_its_dead_point_again_and_again_warns_once(rig):
    crank, *_ = rig.four_bar([ORIGIN, Z, (1, 0, 1.2), X * 1.5])
    crank.drive = lw.Motor(-2.0)
    with pytest.warns(lw.LinkworkWarning) as caught:
        rig.run(1.5)
    assert len(caught) == 1
