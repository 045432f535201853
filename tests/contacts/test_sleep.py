"""What is at rest sleeps, with all that it touches, and any edit that reaches it wakes it."""

from types import SimpleNamespace

import numpy as np
import pytest
from support.floors import ball, crate, floored, run
from support.rig import G, Rig, X, Y, hanging

import linkwork as lw

SLEEPY = lw.Realtime(sleep=True)


@pytest.fixture(params=[False, True], ids=["constraints", "reduced"])
def yard(request):
    """A driven lift that carries two boxes, and a box far off on a table. All are asleep."""
    rig = floored(solver=SLEEPY, reduced=request.param)
    lift = crate(rig, (0, 0, 1), (1, 1, 0.1))
    joint = rig.join(lw.Prismatic, rig.ground, lift, axis=(0, 0, 1), drive=lw.Drive(1e4, 400))
    lower, upper = (crate(rig, (0, 0, z), (0.2,) * 3) for z in (1.15, 1.35))
    table = crate(rig, (5, 0, 0.5), kind="static")
    far = crate(rig, (5, 0, 1.1), (0.2,) * 3)
    force = rig.force(lw.Force, upper, (0, 0, -1))
    run(rig, 3)
    assert all(body.sleeping for body in (lift, lower, upper, far))
    return SimpleNamespace(**locals())


def test_a_sleeper_keeps_its_pose_and_its_readings(yard):
    poses = yard.rig.world.poses
    run(yard.rig, 1)
    assert np.array_equal(yard.rig.world.poses, poses)
    assert yard.rig.world.events == [] and yard.rig.world.kinetic_energy == 0
    assert yard.upper.contact_force[2] == pytest.approx(G + 1, rel=1e-3)
    assert yard.joint.reaction.force[2] == pytest.approx(3 * G + 1, rel=1e-3)
    assert yard.upper.sleeping


EDITS = {
    "wake": lambda yard: yard.upper.wake(),
    "force": lambda yard: yard.upper.apply_force(X),
    "impulse": lambda yard: yard.upper.apply_impulse(X),
    "teleport": lambda yard: setattr(yard.upper, "position", (0, 0, 3)),
    "mass": lambda yard: setattr(yard.lower, "mass", 2),
    "target": lambda yard: setattr(yard.joint.drive, "target", 0.1),
    "effort": lambda yard: setattr(yard.joint, "effort", 5),
    "load": lambda yard: setattr(yard.force, "enabled", False),
    "shapes": lambda yard: setattr(yard.upper, "shapes", [lw.Sphere(0.05)]),
    "remove a body": lambda yard: yard.rig.world.remove(yard.upper),
    "remove a joint": lambda yard: yard.rig.world.remove(yard.joint),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_wakes_what_it_touches_and_nothing_else(yard, edit):
    EDITS[edit](yard)
    assert not yard.lift.sleeping and not yard.lower.sleeping and yard.far.sleeping
    yard.rig.world.step(yard.rig.dt)
    assert not yard.lift.sleeping and yard.far.sleeping


@pytest.mark.parametrize("removed", [False, True])
def test_a_box_falls_when_its_table_is_taken_away(yard, removed):
    if removed:
        yard.rig.world.remove(yard.table)
    else:
        yard.table.position = (9, 0, 0.5)
    run(yard.rig, 2)
    assert yard.far.position[2] == pytest.approx(0.1, abs=1e-6)
    assert yard.far.sleeping and yard.lift.sleeping


def test_new_gravity_and_a_new_solver_wake_all(yard):
    yard.rig.world.gravity = (0, 0, -1)
    assert not yard.far.sleeping
    run(yard.rig, 5)
    assert yard.far.sleeping
    yard.rig.world.solver = lw.Realtime()
    run(yard.rig, 2)
    assert not yard.far.sleeping


@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
def test_what_runs_into_a_sleeper_wakes_it(yard, kind):
    ball(yard.rig, (4.6, 0, 1.11), velocity=2 * X, mass=10, kind=kind)
    run(yard.rig, 0.3)
    assert not yard.far.sleeping and yard.far.position[0] > 5.1


def test_a_pile_sleeps_too():
    rig = floored(solver=SLEEPY)
    boxes = [crate(rig, (2 * i, 0, 0.5 + level)) for i in range(20) for level in range(2)]
    run(rig, 2)
    assert all(box.sleeping for box in boxes)
    boxes[0].apply_impulse(X)
    rig.world.step(rig.dt)
    assert [box.sleeping for box in boxes] == [False] * 2 + [True] * 38


@pytest.mark.parametrize("length", [0.1, 100.0])
def test_a_swinging_pendulum_stays_awake_and_a_hanging_one_sleeps(length):
    rig = Rig(60, solver=SLEEPY)
    swinging, still = rig.bob(hanging(0.2, length)), rig.bob(hanging(0, length))
    for bob in (swinging, still):
        rig.join(lw.Revolute, rig.ground, bob, at=(0, 0, 0), axis=Y)
    run(rig, 40)
    assert still.sleeping and not swinging.sleeping


def test_a_slow_motor_never_sleeps():
    rig = Rig(60, solver=SLEEPY)
    hinge = rig.join(lw.Revolute, rig.ground, rig.block(), axis=Y, drive=lw.Motor(1e-3))
    run(rig, 10)
    assert hinge.position == pytest.approx(1e-2)
