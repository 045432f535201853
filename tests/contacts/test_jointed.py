"""Contacts on jointed bodies see the joints, and the joints' readings see the contacts."""

import math

import numpy as np
import pytest
from support.floors import ball, crate, depth, floored, jumble, run
from support.rig import WEIGHTLESS, G, X, Y, Z

import linkwork as lw

SMALL = (0.2, 0.2, 0.2)


def slider(rig, position, axis, size=SMALL, friction=0.5, **options):
    body = crate(rig, position, size, friction=friction)
    return body, rig.join(lw.Prismatic, rig.ground, body, axis=axis, **options)


@pytest.mark.parametrize("drop", [0.0, 0.3])
@pytest.mark.parametrize("ankle", [lw.Revolute, lw.Spherical, lw.Fixed])
def test_a_light_foot_carries_a_tonne(build, ankle, drop):
    rig = build()
    foot = crate(rig, (0, 0, 0.05 + drop), (0.3, 0.2, 0.1))
    load = rig.block((0, 0, 1 + drop), 1000, 100)
    options = {"axis": Y} if ankle is lw.Revolute else {}
    joint = rig.join(ankle, load, foot, at=(0, 0, 0.1 + drop), **options)
    for _ in range(round(1 / rig.dt)):
        rig.world.step(rig.dt)
        assert foot.position[2] > 0.05 - 1e-5
    assert foot.contact_force[2] == pytest.approx(1001 * G, rel=1e-3)
    assert joint.reaction.force[2] == pytest.approx(-1000 * G, rel=1e-3)
    assert joint.reaction.impulse[2] == pytest.approx(-1000 * G * rig.dt, rel=1e-3)


@pytest.mark.parametrize("cap", [100.0, 1000.0])
@pytest.mark.parametrize("kind", ["motor", "servo"])
def test_a_drive_pushes_a_box_only_if_it_is_strong_enough(build, kind, cap):
    rig = build()
    drive = lw.Motor(0.2, cap) if kind == "motor" else lw.Drive(1e5, 1e3, target=0.5, max_force=cap)
    _, joint = slider(rig, (-0.61, 0, 0.2), X, friction=0, drive=drive)
    box = crate(rig, (0, 0, 0.5), mass=100)
    run(rig, 2)
    if cap < 0.5 * 100 * G:
        assert box.position[0] < 1e-3 and abs(box.velocity[0]) < 1e-6
        assert joint.drive_force == pytest.approx(cap, rel=1e-3)
    elif kind == "motor":
        assert box.velocity[0] == pytest.approx(0.2, rel=1e-4)
        assert joint.drive_force == pytest.approx(0.5 * 100 * G, rel=1e-2)
    else:
        assert box.position[0] > 0.45


@pytest.mark.parametrize("cap", [50.0, 1e4, math.inf])
def test_a_body_that_is_squeezed_against_the_ground_stays_there(build, cap):
    rig = build()
    box = crate(rig, (0.02, 0, 0.05), (0.1, 0.1, 0.1), mass=0.1)
    slider(rig, (0, 0, 0.25), -Z, drive=lw.Motor(0.5, cap))
    run(rig, 2)
    assert box.position == pytest.approx((0.02, 0, 0.05), abs=1e-4)
    assert depth(rig.world) < 1e-4
    if cap < math.inf:
        assert rig.floor.contact_force[2] == pytest.approx(-cap - 1.1 * G, rel=1e-3)


@pytest.mark.parametrize("grip", [9.0, 11.0])
def test_a_grasp_holds_just_when_friction_carries_the_weight(build, grip):
    rig = build()
    rig.world.remove(rig.floor)
    box = crate(rig, (0, 0, 0), SMALL)
    for side in (-1, 1):
        slider(rig, (0.2 * side, 0, 0), -side * X, (0.2, 0.3, 4))[1].effort = grip
    run(rig, 10 if grip > G else 1)
    if grip > G:
        assert abs(box.position[2]) < 1e-4
    else:  # any spin that it picks up takes away from the friction
        assert (grip - G) / 2 * 1.3 < box.position[2] < (grip - G) / 2 * 0.999, box.angular_velocity


def test_a_leaning_rod_shares_its_weight_between_hinge_and_floor(build):
    rig = build(friction=0)
    tip = lw.Sphere(0.1, pose=lw.Pose((0.5, 0, 0)))
    rod = rig.world.add_body(
        position=(0.5, 0, 0.1),
        mass=2,
        inertia=(0.01, 0.2, 0.2),
        shapes=[tip],
        center_of_mass=(0, 0, 0),
    )
    hinge = rig.join(lw.Revolute, rig.ground, rod, at=(0, 0, 0.1), axis=Y)
    run(rig, 0.2)
    assert hinge.reaction.force == pytest.approx((0, 0, G), abs=1e-4)
    assert rod.contact_torque == pytest.approx((0, -0.5 * G, 0), abs=1e-4)
    assert abs(hinge.acceleration) < 1e-4


def test_a_ball_that_strikes_a_pendulum_keeps_the_angular_momentum(build):
    rig = build(gravity=WEIGHTLESS)
    bob = ball(rig, (0, 0, 1), mass=2, restitution=1, friction=0)
    hinge = rig.join(lw.Revolute, rig.ground, bob, at=(0, 0, 2), axis=Y)
    shot = ball(rig, (-0.5, 0, 1), velocity=3 * X)
    run(rig, 0.3)
    inertia = 2 + 0.4 * 2 * 0.1**2
    assert shot.velocity[0] == pytest.approx(3 * (1 - inertia) / (1 + inertia), rel=1e-2)
    assert -hinge.velocity * inertia + shot.velocity[0] == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize("mass", [8.0, 12.0])
def test_a_load_that_rests_on_a_shelf_can_break_its_joint(build, mass):
    rig = build()
    shelf = crate(rig, (0, 0, 1), (1, 1, 0.1))
    joint = rig.join(lw.Fixed, rig.ground, shelf, break_force=100)
    crate(rig, (0, 0, 1.15), SMALL, mass)
    run(rig, 1)
    assert joint.broken == (mass > 10)
    assert shelf.position[2] == pytest.approx(0.05 if joint.broken else 1, abs=1e-4)


@pytest.mark.parametrize("cap", [200.0, math.inf])
def test_an_arm_turns_inside_its_base_and_still_meets_the_floor(build, cap):
    rig = build()
    base = crate(rig, (0, 0, 0.5), (0.4, 0.4, 1), kind="static")
    start = -np.sin(1.2) * X + np.cos(1.2) * Z
    lean = (np.cos(0.6), 0, -np.sin(0.6), 0)
    arm = rig.world.add_body(
        position=0.9 * Z + 0.6 * start, orientation=lean, mass=1, shapes=[lw.Capsule(0.05, 1.2)]
    )
    hinge = rig.join(lw.Revolute, base, arm, at=0.9 * Z, axis=Y, drive=lw.Motor(3, cap))
    run(rig, 1)
    assert hinge.position == pytest.approx(3 - 0.48 * 3**2 / (2 * cap), abs=1e-3)  # I w^2 / 2 cap
    run(rig, 1)
    assert hinge.position == pytest.approx(1.2 + math.acos(-0.85 / 1.2), abs=1e-3)
    assert rig.floor.contact_force[2] < 0


@pytest.mark.parametrize("removed", range(5))
@pytest.mark.parametrize("sleep", [False, True])
def test_removing_a_link_drops_the_rest_on_the_floor(build, removed, sleep):
    rig, links, joints = build(solver=lw.Realtime(sleep=sleep)), [], []
    for index in range(5):
        links.append(ball(rig, (0, 0, 2.1 - 0.5 * index)))
        parent = links[-2] if index else rig.ground
        joints.append(rig.join(lw.Spherical, parent, links[-1], at=(0, 0, 2.35 - 0.5 * index)))
    beside = crate(rig, (0.2, 0, 0.1), SMALL)
    run(rig, 1.5)
    assert beside.sleeping == sleep
    rig.world.remove(links[removed])
    run(rig, 0.1)
    if removed:
        assert joints[0].reaction.force[2] == pytest.approx(removed * G, rel=1e-6)
    assert rig.floor.contact_force[2] == pytest.approx(-(5 - removed) * G, rel=1e-3)


@pytest.mark.parametrize("joints", ["direct", "iterated"])
def test_a_net_catches_a_ball_and_carries_it(joints):
    rig, side = floored(solver=lw.Realtime(joints=joints)), 7
    knots, holders = {}, []
    for i, j in np.ndindex(side, side):
        rim = min(i, j) == 0 or max(i, j) == side - 1
        sag = 0.15 * math.sin(math.pi * i / (side - 1)) * math.sin(math.pi * j / (side - 1))
        at = (0.2 * i - 0.6, 0.2 * j - 0.6, 2 - sag)
        knots[i, j] = knot = ball(rig, at, 0.08, kind="static" if rim else "dynamic")
        for other in (knots.get((i - 1, j)), knots.get((i, j - 1))):
            if other and "dynamic" in (other.kind, knot.kind):
                rope = rig.tie(
                    lw.Distance,
                    other,
                    knot,
                    at=other.position,
                    child_at=at,
                    limits=(0, 0.23),
                    damping=20,
                )
                holders += [(rope, 1 if other.kind == "static" else -1)] * (other.kind != knot.kind)
    load = ball(rig, (0.02, 0.01, 2.6), 0.25, mass=20)
    run(rig, 12)
    assert knots[3, 3].solver == joints
    assert load.position[2] > 1.7 and depth(rig.world) < 1e-3
    forces = []
    for _ in range(240):  # the ball still rocks, so only the means are its weight
        rig.world.step(rig.dt)
        carried = sum(sign * rope.reaction.force[2] for rope, sign in holders)
        forces.append((load.contact_force[2], carried))
    assert np.mean(forces, axis=0) == pytest.approx((20 * G, 45 * G), rel=1e-2)


def test_a_long_rope_lies_down_on_the_floor():
    rig, last = floored(), None
    for index in range(200):
        link = ball(rig, (0.1 * index, 0.02 * (index % 2), 0.1), 0.04)
        if last:
            rig.join(lw.Spherical, last, link, at=(last.position + link.position) / 2)
        last = link
    run(rig, 0.5)
    assert rig.world.poses[1:, 2] == pytest.approx(0.04, abs=1e-3)
    assert rig.floor.contact_force[2] == pytest.approx(-200 * G, rel=2e-2)


@pytest.mark.parametrize("seed", range(8))
def test_a_jumble_falls_without_failing_or_gaining_energy(seed):
    rig = jumble(seed)
    world = rig.world
    start = lowest = world.energy
    for _ in range(150):
        world.step(rig.dt)
        lowest = min(lowest, world.energy)
        assert world.energy < lowest + 0.02 * start
    assert depth(world) < 5e-3
    assert max((joint.gap for joint in world.joints.values()), default=0) < 1e-8
