"""Building, changing and splitting trees."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.trees import (
    KINDS,
    four_bar,
    momentum,
    planar_arm,
    random_body,
    random_pose,
    random_tree,
    twists,
)

import linkwork as lw


def test_q_is_depth_first_in_the_order_of_adding():
    world = lw.World()
    root, a, b, c, d = (world.add_body(name, mass=1, inertia=(1, 1, 1)) for name in "rabcd")
    world.remove(world.add_joint(lw.Fixed(root, a, at=(0, 0, 0))))
    for kind, ends, name in [
        (lw.Spherical, (root, a), "ball"),
        (lw.Planar, (root, b), "plane"),
        (lw.Fixed, (a, c), "weld"),
        (lw.Cylindrical, (c, d), "sleeve"),
    ]:
        world.add_joint(kind(*ends, at=(0, 0, 0), axis=(0, 0, 1), name=name), reduced=True)
    (arm,) = world.articulations.values()
    assert arm.joint_names == ["ball", "sleeve", "plane"]
    assert arm.links == [root, a, c, d, b]
    assert (arm.nq, arm.ndofs, arm.floating) == (16, 14, True)
    assert (arm.q_slice(root), arm.qd_slice(root)) == (slice(0, 7), slice(0, 6))
    assert (arm.q_slice("sleeve"), arm.qd_slice("sleeve")) == (slice(11, 13), slice(9, 11))


def test_poses_are_current_after_q_is_assigned_and_turns_count():
    arm = planar_arm(lw.World(), 1)
    for angle in (0.3, -4.0, 20 * math.pi + 1):
        arm.q = [angle]
        assert_allclose(
            arm.links[0].to_world((1, 0, 0)), (np.cos(angle), np.sin(angle), 0), atol=1e-14
        )
        assert arm.joints[0].position == pytest.approx(angle, abs=1e-13)
    arm.joints[0].position, arm.joints[0].velocity = 7.0, 2.0
    assert (arm.q[0], arm.qd[0]) == (7.0, 2.0)


@pytest.mark.parametrize("base", ["ground", "dynamic", "kinematic"])
def test_a_new_layout_keeps_positions_turns_and_velocities(base):
    world, arm, rng = random_tree(3, base=base)
    arm.q = arm.integrate(arm.q, 10 * rng.normal(size=arm.ndofs))
    poses, moving, q, qd = world.poses, twists(arm.links), arm.q, arm.qd
    world.remove(
        world.add_joint(
            lw.Fixed(arm.links[-1], world.add_body(mass=0), at=(0, 0, 0)), reduced=True
        ).child
    )
    assert_allclose(abs(arm.q), abs(q), atol=1e-12)
    assert_allclose(arm.qd, qd, atol=1e-11)
    assert_allclose(abs(world.poses), abs(poses), atol=1e-12)
    assert_allclose(twists(arm.links), moving, atol=1e-11)


@pytest.mark.parametrize("kind", KINDS)
def test_a_joint_that_is_open_moves_the_subtree_onto_it(kind):
    world, arm, rng = random_tree(0, ["revolute", "spherical"], base="dynamic")
    root, inner, base = arm.links[0], arm.q[7:], random_body(world, rng)
    frames, pose = {"parent_frame": random_pose(rng), "child_frame": random_pose(rng)}, base.pose
    joint = world.add_joint(KINDS[kind](base, root, **frames), reduced=True)
    assert max(max(other.gap, other.angle_gap) for other in world.joints.values()) < 1e-13
    assert base.pose == pose
    assert joint.articulation is arm
    assert_allclose(abs(arm.q[-len(inner) :]), abs(inner), atol=1e-13)


@pytest.mark.parametrize("cut", ["remove", "disable", "unreduce"])
def test_cutting_a_joint_splits_the_tree_and_keeps_the_velocities(cut):
    world = lw.World()
    arm = planar_arm(world, 5)
    arm.q, arm.qd, arm.substeps = [7, 1, -9, 8, 1], [1, 2, 3, 4, 5], 6
    links, joints = arm.links, arm.joints
    before = twists(links)
    if cut == "remove":
        world.remove(joints[2])
    else:
        setattr(joints[2], "enabled" if cut == "disable" else "reduced", False)
        assert joints[2].articulation is None
    rest = joints[3].articulation
    assert list(world.articulations.values()) == [arm, rest]
    assert (arm.links, rest.links, rest.floating, rest.substeps) == (links[:2], links[2:], True, 6)
    assert_allclose([*arm.q, *rest.q[7:]], [7, 1, 8, 1])
    assert_allclose(twists(links), before, atol=1e-13)
    if cut != "remove":
        setattr(joints[2], "enabled" if cut == "disable" else "reduced", True)
        assert not rest.alive
        assert_allclose([*arm.q, *arm.qd], [7, 1, -9, 8, 1, 1, 2, 3, 4, 5])
        with pytest.raises(lw.ModelError, match=r"joint\.articulation"):
            _ = rest.q


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 1000), st.permutations(range(6)))
def test_bodies_can_be_removed_in_any_order(seed, order):
    world, _, _ = random_tree(seed, ["revolute", "fixed", "universal"] * 2)
    bodies = list(world.bodies.values())
    for index in order:
        world.remove(bodies[index])
        left = list(world.bodies.values())
        before = twists(left)
        assert sum(len(arm.joints) for arm in world.articulations.values()) == len(world.joints)
        assert_allclose(twists(left), before, atol=1e-12)
    assert not world.articulations


def test_velocities_that_the_joints_forbid_meet_in_an_impact():
    world = lw.World()
    bob = world.add_body(position=(2, 0, 0), velocity=(5, 3, 0), mass=1)
    joint = world.add_joint(
        lw.Revolute(world.ground, bob, at=(0, 0, 0), axis=(0, 0, 1)), reduced=True
    )
    assert_allclose(joint.articulation.qd, [1.5])
    assert_allclose(bob.velocity, (0, 3, 0), atol=1e-15)


def test_links_take_their_velocities_one_by_one_in_any_order():
    _, arm, _ = random_tree(2, base="dynamic")
    qd, given = arm.qd, [(link, link.velocity, link.angular_velocity) for link in arm.links]
    for order in (given, given[::-1]):
        arm.qd = np.zeros(arm.ndofs)
        for link, velocity, spin in order:
            link.velocity, link.angular_velocity = velocity, spin
        assert_allclose(arm.qd, qd, atol=1e-11)


def test_an_impulse_goes_through_the_tree_at_once():
    _, arm, _ = random_tree(0, base="dynamic")
    before, qd, link, at, blow = momentum(arm.links), arm.qd, arm.links[-1], (1, 2, 3), (3, -1, 2)
    link.apply_impulse(blow, at)
    assert_allclose(momentum(arm.links) - before, [*blow, *np.cross(at, blow)], atol=1e-11)
    pushed = arm.jacobian(link, link.to_local(at))[:3].T @ blow
    assert_allclose(arm.mass_matrix() @ (arm.qd - qd), pushed, atol=1e-11)


@pytest.mark.parametrize("base", ["dynamic", "kinematic"])
def test_a_root_takes_its_tree_along(base):
    _, arm, rng = random_tree(0, base=base)
    root, tip = arm.links[0], arm.links[-1]
    seen, rates, pose = (root.pose.inverse() @ tip.pose).position, arm.qd[-10:], random_pose(rng)
    root.pose, root.velocity = pose, (1, 2, 3)
    assert_allclose(tip.position, (pose @ lw.Pose(seen)).position, atol=1e-13)
    assert_allclose(root.velocity, (1, 2, 3))
    assert np.array_equal(arm.qd[-10:], rates)


def test_masses_frames_and_the_roots_kind_can_change():
    world, arm, rng = random_tree(0, ["revolute"] * 3, base="static")
    q = arm.q
    arm.joints[0].parent_frame = random_pose(rng)
    assert np.array_equal(arm.q, q)
    assert arm.joints[0].gap < 1e-14
    arm.links[0].kind, arm.links[2].mass, arm.links[1].center_of_mass = "dynamic", 10.0, (1, 0, 0)
    assert_allclose(arm.q[7:], q)
    assert arm.mass_matrix()[0, 0] == pytest.approx(sum(b.mass for b in world.bodies.values()))


def test_trees_on_the_ground_stay_apart_until_they_are_articulated_together():
    world = lw.World()
    left, right = planar_arm(world), planar_arm(world, origin=(0, 5, 0))
    right.q = (1, 2)
    assert world.articulate(right.links[0]) is right
    assert world.articulate(world.ground, name="both") is left
    assert dict(world.articulations) == {"both": left}
    assert_allclose(left.q, (0, 0, 1, 2))
    world.remove(left)
    assert not (world.bodies or world.joints or world.articulations or left.alive)


def test_articulate_leaves_the_last_joint_to_close_the_loop_unless_it_is_driven():
    for driven, closing in ((None, 3), (3, 2)):
        world = lw.World()
        bars, joints = four_bar(world)
        if driven:
            joints[driven].drive = lw.Motor(1.0)
        arm = world.articulate(bars[1])
        assert [joint.articulation is arm for joint in joints] == [i != closing for i in range(4)]
        assert (arm.ndofs, arm.floating) == (3, False)


def test_articulate_leaves_soft_joints_and_ropes_as_constraints():
    world = lw.World()
    a, b, c = (world.add_body(position=(0, 0, -i), mass=1, inertia=(1, 1, 1)) for i in (1, 2, 3))
    world.add_joint(lw.Distance(world.ground, a))
    ball = world.add_joint(lw.Spherical(a, b, at=(0, 0, -1.5)))
    world.add_joint(lw.Spherical(b, c, at=(0, 0, -2.5), softness=lw.Softness(hertz=10)))
    arm = world.articulate(b)
    assert (arm.joints, arm.links, arm.floating) == ([ball], [b, a], True)


def test_a_joint_to_a_fixed_child_hangs_the_parents_tree_from_it():
    world, arm, _ = random_tree(0, ["revolute"] * 4, base="dynamic")
    tip, poses = arm.links[-1], world.poses
    world.add_joint(lw.Spherical(tip, world.ground, at=(1, 0, 0)), reduced=True)
    assert (arm.links[0], arm.floating, arm.ndofs) == (tip, False, 7)
    assert_allclose(world.poses[:, :3], poses[:, :3], atol=1e-14)


def test_arrays_write_the_joints_options():
    world = lw.World()
    arm = planar_arm(world, 3)
    first, second, third = arm.joints
    first.drive, third.drive = lw.Drive(10, 1), lw.Drive(10, 1, shortest=True)
    arm.q, arm.targets, arm.effort = (0, 0.5, 6), (1, 2, 0.1), (0, 5, 6)
    arm.limits, arm.damping = [(-1, 1), (None, 2), (-math.inf, math.inf)], 0.5
    assert_allclose(arm.targets, (1, 0.5, 0.1 + math.tau))
    assert (first.drive.target, second.effort, third.effort) == (1, 5, 6)
    assert (first.limits, second.limits, third.damping) == ((-1, 1), (-math.inf, 2), 0.5)
    second.damping, first.effort = 2.0, -1.0
    assert_allclose([arm.damping, arm.effort], [(0.5, 2, 0.5), (-1, 5, 6)])


def test_a_balls_target_is_a_quaternion_and_a_root_takes_effort():
    _, arm, rng = random_tree(0, ["spherical"], base="dynamic")
    (ball,) = arm.joints
    ball.drive = {name: lw.Drive(1.0) for name in ("ax", "ay", "az")}
    goal, effort = arm.integrate(arm.q, rng.normal(size=9)), rng.normal(size=9)
    arm.targets, arm.effort, arm.q = goal, effort, goal
    assert abs(arm.targets[7:] @ goal[7:]) == pytest.approx(1)
    for on in (ball.ax, ball.ay, ball.az):
        assert on.drive.target == pytest.approx(on.position)
    assert np.array_equal(arm.effort, effort)
