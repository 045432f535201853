"""The lean code for small trees, against the general code on the same world.

A breaking load that is never reached leaves the physics alone, and keeps a tree from the lean code.
"""

import numpy as np
import pytest
from support import fleets
from support.fleets import arm_of, play_alone, random_inputs
from support.measures import near
from support.rig import ORIGIN, G, Rig, Y, Z, turn

import linkwork as lw


def twins(build):
    lean, general = build(), build()
    next(iter(general.joints.values())).break_force = 1e300
    assert lw.Batch(lean, 1).on_lanes and not lw.Batch(general, 1).on_lanes
    return lean, general


@pytest.mark.parametrize("build", [fleets.gripper, fleets.tumbler])
@pytest.mark.parametrize("seed", range(3))
def test_both_codes_give_the_same_motion_impulses_and_events(build, seed):
    worlds = twins(build)
    for world in worlds:
        world.solver = lw.Realtime(substeps=2)
    for arrays in random_inputs(lw.Batch(worlds[0], 1), 100, seed):
        opening = arm_of(worlds[0]).q[-1]
        states = [play_alone(world, [arrays], 0.004, 0) for world in worlds]
        # Coupled fingers that have both been on their stops may share their load in any way.
        free = all(1e-3 < q < 0.039 for q in (opening, arm_of(worlds[0]).q[-1]))
        known = list(worlds[0].joints)[: None if free or build is fleets.tumbler else 3]
        impulses = [[w.joints[name].reaction.impulse for name in known] for w in worlds]
        events = [[(event.kind, event.joint.name) for event in w.events] for w in worlds]
        assert states[0] == near(states[1], 1e-5) and events[0] == events[1]
        assert np.array(impulses[0]) == near(impulses[1], 1e-5)


def test_both_codes_let_a_robot_drop_and_stand_alike():
    lean, general = twins(fleets.standing)
    for world in (lean, general):
        trunk = arm_of(world).links[0]
        trunk.position = trunk.position + Z * 0.05
        world.step(0.002, 400)
    assert arm_of(lean).q == near(arm_of(general).q, 1e-4)
    kinds = [[event.kind for event in world.events] for world in (lean, general)]
    assert kinds[0].count("contact_begin") == kinds[1].count("contact_begin") >= 4
    for name, joint in lean.joints.items():
        theirs = general.joints[name].reaction
        assert joint.reaction.force == near(theirs.force, 0.1)
        assert joint.reaction.impulse == near(theirs.impulse, 0.1 * 0.002)


def test_a_stop_is_told_once_and_in_time_among_the_contacts():
    worlds = twins(fleets.standing)
    for world in worlds:
        arm_of(world).targets = np.where(np.arange(19) == 7, 1.0, arm_of(world).targets)
        world.step(0.002, 100)
    lean, general = (
        [(event.joint.name, event.time) for event in world.events if event.kind == "limit"]
        for world in worlds
    )
    assert lean == general and [name for name, _ in lean] == arm_of(worlds[0]).joint_names[:1]


def on_slope(shape, angle, height):
    """A shape with a light flag on a stiff hinge, so that it is a tree."""
    rig = Rig(reduced=True, gravity=turn(Y, -angle).apply(-G * Z))
    rig.ground.add_shape(lw.Plane(friction=0.5))
    body = rig.world.add_body(position=Z * height, mass=1.0, shapes=[shape])
    flag = rig.block(Z * height, 1e-9, 1e-12)
    rig.join(lw.Revolute, body, flag, at=Z * height, axis=Z, friction_force=1.0)
    assert lw.Batch(rig.world, 1).on_lanes
    return rig, body


@pytest.mark.parametrize("angle", [0.4, 0.6])
def test_a_box_sticks_or_slides_as_coulomb_says(angle):
    rig, box = on_slope(lw.Box((0.4, 0.4, 0.1)), angle, 0.05)
    t, x = rig.trace(1.0, lambda: box.position[0], every=0.1)
    assert x == near(G * max(0.0, np.sin(angle) - 0.5 * np.cos(angle)) * t**2 / 2, 2e-5)
    assert box.contact_force[2] == pytest.approx(G * np.cos(angle), rel=1e-5)


def test_a_ball_rolls_without_slipping():
    rig, ball = on_slope(lw.Sphere(0.1), 0.3, 0.1)
    t, x = rig.trace(1.0, lambda: ball.position[0], every=0.1)
    assert x == near(5 / 7 * G * np.sin(0.3) * t**2 / 2, 1e-6)


def test_a_step_may_pass_from_one_code_to_the_other():
    mixed, lean = fleets.standing(), fleets.standing()
    for index in range(300):
        next(iter(mixed.joints.values())).break_force = 1e300 if index % 3 else None
        mixed.step(0.004)
    lean.step(0.004, 300)
    assert arm_of(mixed).q == near(arm_of(lean).q, 1e-4)


def test_reads_and_snapshots_never_change_the_bits():
    plain, bothered = fleets.walker("humanoid"), fleets.walker("humanoid")
    inputs = random_inputs(lw.Batch(plain, 1), 400)
    for index, arrays in enumerate(inputs):
        play_alone(bothered, [arrays], 0.003, 0)
        assert np.isfinite(bothered.energy)
        bothered = bothered.fork() if index % 97 == 0 else bothered
    assert play_alone(plain, inputs, 0.003, 0).tobytes() == fleets.state(arm_of(bothered)).tobytes()


def test_a_floating_tree_keeps_its_momentum_when_its_limbs_collide():
    rig = Rig(reduced=True, gravity=ORIGIN)
    hub, rod = rig.block(), lw.Capsule(0.05, 0.6, pose=lw.Pose(ORIGIN, turn(Y, np.pi / 2)))
    for side in (1, -1):
        limb = rig.world.add_body(position=(0.4, 0.2 * side, 0), mass=1.5 + side, shapes=[rod])
        hinge = rig.join(lw.Revolute, hub, limb, at=Y * 0.2 * side, axis=Z)
        hinge.velocity = -2.0 * side
    hinge.articulation.self_collision = True
    assert lw.Batch(rig.world, 1).on_lanes
    start, energy = rig.momentum(), rig.world.energy
    _, reads = rig.trace(0.5, lambda: [len(rig.events("contact_begin")), *rig.momentum()])
    assert reads[:, 0].any() and abs(reads[:, 1:] - start).max() < 1e-9
    assert rig.world.energy < energy


@pytest.mark.parametrize("hertz", [60, 500])
@pytest.mark.parametrize(
    "drive", [lw.Motor(3.0, max_force=20.0), lw.Drive(1e9, 1e6, target=2.0, max_force=20.0)]
)
def test_a_capped_drive_stalls_on_the_floor(hertz, drive):
    rig = Rig(hertz, reduced=True)
    rig.ground.add_shape(lw.Plane(friction=0.0))
    tip = lw.Sphere(0.1, pose=lw.Pose((1, 0, 0)))
    arm = rig.block(Z * 0.6, 1.0, shapes=[tip], center_of_mass=ORIGIN)
    hinge = rig.join(lw.Revolute, rig.ground, arm, at=Z * 0.6, axis=Y, drive=drive, collide=True)
    assert lw.Batch(rig.world, 1).on_lanes
    _, angles = rig.trace(1.0, lambda: hinge.position)
    assert angles.max() < np.pi / 6 + 1e-3 and angles[-1] == near(np.pi / 6, 1e-6)
    assert arm.contact_force[2] == pytest.approx(20.0 / np.cos(np.pi / 6), rel=1e-5)


@pytest.mark.parametrize("hertz", [60, 240])
@pytest.mark.parametrize("drop", [0.0, 0.05])
@pytest.mark.parametrize("ankle", [lw.Revolute, lw.Spherical])
def test_the_lightest_foot_that_lanes_take_hardly_sinks(hertz, drop, ankle):
    rig = Rig(hertz, reduced=True)
    rig.ground.add_shape(lw.Plane())
    foot = rig.world.add_body(position=Z * (0.05 + drop), mass=1, shapes=[lw.Box((0.3, 0.2, 0.1))])
    load = rig.block(Z * (1 + drop), 48.0, 5.0)
    rig.join(ankle, load, foot, at=Z * (0.1 + drop), axis=Y)
    assert lw.Batch(rig.world, 1).on_lanes
    _, heights = rig.trace(0.5, lambda: foot.position[2])
    assert heights.min() > 0.05 - 1e-3 and heights[-1] == near(0.05, 1e-5)
    assert foot.contact_force[2] == pytest.approx(49 * G + 48 * load.acceleration[2], rel=1e-3)
    load.mass = 1000.0
    assert not lw.Batch(rig.world, 1).on_lanes
