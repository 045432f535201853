"""What a joint carries: in newtons, at any step, on either body, in either frame."""

import math

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, G, X, Y, Z, attitude, turn

import linkwork as lw


def test_the_reaction_is_right_all_through_a_swing(rig):
    hinge = rig.lever()
    assert hinge.reaction.force == near(2 * G / 4 * Z, 1e-9)
    _, reads = rig.trace(2.0, lambda: (hinge.position, *hinge.reaction.force))
    sin, cos = np.sin(reads[:, 0]), np.cos(reads[:, 0])
    expected = 2 * G * np.array([-9 / 4 * sin * cos, 0 * sin, 1 / 4 + 9 / 4 * sin**2])
    # The reaction is exact for the state, whose speed is of second order in the step.
    assert near(expected, 5 * G * (1.5 * G) * rig.dt**2) == reads[:, 1:].T
    assert reads[:, 3].max() == pytest.approx(5 * G, rel=5e-3)


@pytest.mark.parametrize("tilt", [0.0, 1.1])
@pytest.mark.parametrize("swapped", [False, True])
def test_a_motors_torque_counts_once_whatever_the_frames_and_the_order(rig, tilt, swapped):
    axes = turn((1, 2, 3), tilt)
    tensor = axes.inv().as_matrix() @ np.diag([0.01, 1 / 6, 1 / 6]) @ axes.as_matrix()
    rod = rig.world.add_body(position=X / 2, orientation=axes, mass=2.0, inertia=tensor)
    add, bodies = (rig.tie, (rod, rig.ground)) if swapped else (rig.join, (rig.ground, rod))
    hinge = add(lw.Revolute, *bodies, at=ORIGIN, axis=Y, drive=lw.Motor(0.0))
    on_rod = -1 if swapped else 1
    for _ in range(2):
        assert on_rod * hinge.reaction.force == near(2 * G * Z, 1e-8)
        assert on_rod * hinge.reaction.torque == near(-G * Y, 1e-8)
        assert on_rod * hinge.drive_force == pytest.approx(-G)
        rig.run(0.5)


def test_the_parent_bears_the_opposite(rig):
    post = rig.block(-Z, mass=3.0)
    foot = rig.join(lw.Fixed, rig.ground, post, at=-2 * Z)
    rod = rig.rod(ORIGIN, X, 2.0)
    hinge = rig.join(lw.Revolute, post, rod, at=ORIGIN, axis=Y, damping=0.3)
    for _ in range(5):
        rig.run(0.2)
        force, torque = hinge.reaction.force, hinge.reaction.torque
        assert foot.reaction.force == near(force + 3 * G * Z, 1e-7)
        assert foot.reaction.torque == near(torque + np.cross(2 * Z, force), 1e-7)


def test_local_reactions_are_in_the_childs_joint_frame(rig):
    frame, body = turn((1, -1, 2), 0.8), rig.block((0.3, 0.2, 0.1), inertia=(0.1, 0.2, 0.25))
    hinge = rig.join(lw.Revolute, rig.ground, body, at=ORIGIN, orientation=frame)
    rig.run(0.7)
    reaction, axes = hinge.reaction, (attitude(body) * frame).as_matrix()
    assert axes @ reaction.local_force == near(reaction.force, 1e-10)
    assert axes @ reaction.local_torque == near(reaction.torque, 1e-10)
    assert reaction.local_torque[2] == near(0, 1e-9)


@pytest.mark.parametrize("substeps", [None, 1, 4, 16])
def test_forces_do_not_scale_with_the_substeps_or_a_changed_step(build, substeps):
    rig = build(solver=lw.Realtime(substeps=substeps))
    hinge = rig.pendulum(0.0, mass=5.0)
    for dt in (1 / 60, 1 / 60, 1 / 180, 1 / 180, 1 / 30):
        rig.world.step(dt)
        assert hinge.reaction.force == near(5 * G * Z, 1e-8)
        assert hinge.reaction.impulse == near(5 * G * Z * dt, 1e-9)


def test_the_impulse_is_the_change_of_momentum_even_in_an_impact(rig):
    hinge = rig.lever(limits=(-1, 1))
    for _ in range(round(1 / rig.dt)):
        before = rig.momentum()
        rig.step()
        gained = rig.momentum()[:3] - before[:3]
        assert hinge.reaction.impulse == near(gained + 2 * G * Z * rig.dt, 1e-9)
    assert hinge.at_limit


def test_a_bearing_carries_the_gyroscopic_torque(space):
    gimbal = space.wheel(speed=2.0, drive=lw.Motor(2.0))
    rotor = space.block(inertia=(0.4, 0.25, 0.25), angular_velocity=50 * X + 2 * Z)
    bearing = space.join(lw.Revolute, gimbal.child, rotor, axis=X)
    t, torque = space.trace(1.0, lambda: bearing.reaction.torque)
    expected = 0.4 * 50 * 2 * np.array([-np.sin(2 * t), np.cos(2 * t), 0 * t])
    assert near(expected, 1e-5) == torque.T


def test_a_slide_carries_the_coriolis_force(space):
    table = space.wheel(speed=2.0, drive=lw.Motor(2.0))
    bead = space.block(X, 3.0, velocity=2 * Y, angular_velocity=2 * Z)
    slide = space.join(lw.Prismatic, table.child, bead, axis=X, x_axis=Y)
    t, reads = space.trace(1.0, lambda: (1 + slide.position, slide.reaction.local_force[0]))
    second_order = 4 * (2 * space.dt) ** 2
    assert reads[:, 0] == near(np.cosh(2 * t), second_order)
    assert reads[:, 1] / 24 == near(np.sinh(2 * t), second_order)


@pytest.mark.parametrize("hertz", [30, 240, 2000])
@pytest.mark.parametrize(("mass", "breaks"), [(10.0, False), (10.5, True)])
def test_a_joint_breaks_at_its_force_in_newtons(rig, mass, breaks):
    hinge = rig.pendulum(0.0, mass=mass, break_force=100.0)
    rig.run(1.0)
    assert hinge.broken == breaks
    assert [event.joint for event in rig.events("break")] == [hinge] * breaks
    assert hinge in rig.world.joints.values()
    assert hinge.reaction.force == near(0 * Z if breaks else mass * G * Z, 1e-8)
    assert hinge.child.velocity == near(-G * (1 - rig.dt) * Z * breaks, 1e-8)


@pytest.mark.parametrize("hertz", [30, 240, 2000])
@pytest.mark.parametrize(("rating", "breaks"), [(10.0, False), (9.6, True)])
@pytest.mark.parametrize(
    "holder", [{"drive": lw.Motor(0.0)}, {"limits": (-1, 0)}, {"friction_force": 20.0}]
)
def test_a_joint_breaks_by_the_torque_of_whatever_holds_it(rig, rating, breaks, holder):
    hinge = rig.lever(break_torque=rating, **holder)
    rig.run(0.2)
    assert (hinge.broken, len(rig.events("break"))) == (breaks, breaks)


def test_a_pure_torque_breaks_a_weld(space):
    body = space.block()
    weld = space.join(lw.Fixed, space.ground, body, break_force=1e-3, break_torque=5.0)
    load = space.force(lw.Torque, body, (0, 3, 3.9))
    space.run(0.2)
    assert not weld.broken
    load.vector = (0, 3, 4.1)
    space.step()
    assert weld.broken


def test_a_swing_breaks_its_pivot_where_the_tension_reaches_the_rating(rig):
    hinge = rig.pendulum(math.pi / 2, break_force=1.5 * G)
    while not hinge.broken and rig.world.time < 1:
        rig.step()
    # The tension is 3 m g times the drop, and the mean over a step lags by half of it.
    assert 0.5 < -hinge.child.position[2] < 0.5 + 1.6 * math.sqrt(G) * rig.dt


def test_only_the_overloaded_joint_of_a_chain_breaks(rig):
    joints = rig.chain([-Z * i for i in range(5)], break_force=3.5 * G)
    rig.run(0.5)
    assert [joint.broken for joint in joints] == [True, False, False, False]
    assert rig.gap() < 1e-8
