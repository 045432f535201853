"""Inverse kinematics. Each answer is judged by assigning it and reading the bodies."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation
from support.trees import four_bar, panda, planar_arm, random_tree

import linkwork as lw

TIP = (1, 0, 0)


def misses(link, pose):
    error = pose.inverse() @ link.pose
    turn = Rotation.from_quat(error.orientation, scalar_first=True)
    return np.linalg.norm(error.position), turn.magnitude()


def reach_for(arm, link, pose, **options):
    return arm.solve_ik(link, position=pose.position, orientation=pose.orientation, **options)


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3])
def test_the_panda_reaches_random_poses_inside_its_limits(scale):
    arm = panda(lw.World(), scale)
    hand, ready, (lower, upper), solved = arm.links[-1], arm.q, arm.limits.T, 0
    for q in np.random.default_rng(0).uniform(lower, upper, (300, 7)):
        arm.q = q
        goal = hand.pose
        result = reach_for(arm, hand, goal, q0=ready)
        arm.q = result.q
        miss, angle = misses(hand, goal)
        assert (lower <= result.q).all() and (result.q <= upper).all()
        assert_allclose(
            (result.position_error / scale, result.orientation_error),
            (miss / scale, angle),
            atol=1e-9,
        )
        assert not result.converged or max(miss / scale, angle) < 2e-4
        solved += result.converged
    assert solved >= 297


def test_limits_choose_the_elbow_and_an_unreachable_goal_gives_the_nearest_pose():
    arm = planar_arm(lw.World())
    arm.joints[1].limits = (0, math.pi / 2)
    result = arm.solve_ik(arm.links[1], position=(1.5, 0, 0), point=TIP)
    assert result.converged
    assert_allclose(np.degrees(result.q), (-41.410, 82.819), atol=1e-3)
    result = arm.solve_ik(arm.links[1], position=(1, 0, 0), point=TIP)
    assert not result.converged
    assert_allclose(np.degrees(result.q), (-45, 90), atol=1e-4)
    assert result.position_error == pytest.approx(math.sqrt(2) - 1, abs=1e-9)


@pytest.mark.parametrize("goal", [(2, 1, 0.5), (-3, 0.1, -2), (0, 300, 0)])
def test_no_optimiser_gets_nearer_to_a_goal_out_of_reach(goal):
    arm = panda(lw.World())
    result = arm.solve_ik("link7", position=goal)

    def miss(q):
        arm.q = q
        return np.linalg.norm(arm.links[-1].position - goal)

    starts = [result.q, *np.random.default_rng(0).uniform(*arm.limits.T, (4, 7))]
    best = min(minimize(miss, start, bounds=arm.limits).fun for start in starts)
    assert not result.converged
    assert result.position_error < best + 1e-4


@pytest.mark.parametrize("masked", [False, True])
def test_a_follower_follows(masked):
    world = lw.World()
    arm = planar_arm(world)
    world.add_joint(lw.Coupling(*arm.joints))
    joints = arm.joints[:1] if masked else None
    result = arm.solve_ik(arm.links[1], position=(1.36603, 1.36603, 0), point=TIP, joints=joints)
    assert result.converged
    assert_allclose(np.degrees(result.q), (30, 30), atol=1e-3)


def test_a_followers_limit_holds_its_leader():
    world = lw.World()
    arm = planar_arm(world)
    arm.joints[1].limits = (-0.5, 0.5)
    world.add_joint(lw.Coupling(*arm.joints, ratio=-2, offset=0.1))
    result = arm.solve_ik(arm.links[0], position=(0, 1, 0), point=TIP)
    assert not result.converged
    assert_allclose(result.q, (0.3, -0.5), atol=1e-9)


@pytest.mark.parametrize(("angle", "reached"), [(80, 80), (130, 130), (150, 133.433), (20, 71.790)])
def test_a_four_bar_stays_closed_and_in_its_assembly(angle, reached):
    world = lw.World()
    (crank, _, rocker), joints = four_bar(world)
    arm, radians = world.articulate(crank), math.radians(angle)
    result = arm.solve_ik(rocker, position=(4 + 2 * math.cos(radians), 2 * math.sin(radians), 0))
    arm.q = result.q
    assert result.converged == (angle == reached)
    assert joints[3].gap < 1e-8
    x, y, _ = rocker.position - (4, 0, 0)
    assert math.degrees(math.atan2(y, x)) == pytest.approx(reached, abs=1e-3)


def test_the_limit_of_a_joint_that_closes_a_loop_holds():
    world = lw.World()
    (crank, _, rocker), joints = four_bar(world)
    joints[3].limits = (-0.2, 0.2)
    arm = world.articulate(crank)
    arm.q = arm.solve_ik(rocker, position=(2, 1, 0)).q
    assert joints[3].position == pytest.approx(-0.2, abs=1e-8)


def test_a_strut_closes_a_loop_and_one_that_cannot_is_reported():
    world = lw.World()
    arm = planar_arm(world, 3)
    arm.q = (0.5, -1, 0.5)
    strut = world.add_joint(lw.Distance(world.ground, arm.links[2], at=(2, -1, 0)))
    result = arm.solve_ik(arm.links[2], position=(2, 0.5, 0), point=TIP)
    arm.q = result.q
    assert result.converged and strut.gap < 1e-8
    strut.length = 100.0
    assert not arm.solve_ik(arm.links[2], position=(2, 0.5, 0), point=TIP).converged


def test_a_loop_through_other_bodies_is_refused():
    world = lw.World()
    (crank, coupler, _), joints = four_bar(world)
    joints[0].reduced = joints[1].reduced = joints[3].reduced = True
    with pytest.raises(lw.ModelError, match=r"'rocker'.*articulate"):
        joints[0].articulation.solve_ik(coupler, position=(0, 1, 0))
    assert world.articulate(crank).solve_ik(coupler, position=(0, 1, 0)).converged


def test_a_ball_stays_in_its_cone_and_twist():
    world = lw.World()
    bob = world.add_body(position=(0, 0, 1), mass=1)
    joint = lw.ConeTwist(world.ground, bob, at=(0, 0, 0), axis=(0, 0, 1), swing=0.5, twist=0.2)
    arm = world.add_joint(joint, reduced=True).articulation
    result = arm.solve_ik(bob, position=(0.6, 0.8, 0))
    arm.q = result.q
    assert_allclose(bob.position, (0.6 * np.sin(0.5), 0.8 * np.sin(0.5), np.cos(0.5)), atol=1e-5)
    arm.q = arm.solve_ik(bob, orientation=Rotation.from_euler("z", 1.0)).q
    assert joint.az.position == pytest.approx(0.2, abs=1e-8)


@pytest.mark.parametrize("base", ["ground", "dynamic", "kinematic"])
def test_every_kind_of_joint_reaches(base):
    _, arm, rng = random_tree(4, base=base)
    start = arm.q
    for link in arm.links:
        arm.q = arm.integrate(start, rng.normal(size=arm.ndofs))
        goal = link.pose
        result = reach_for(arm, link, goal, q0=start)
        arm.q = result.q
        assert result.converged
        assert max(misses(link, goal)) < 1e-3


def test_masks_on_axes_and_joints():
    arm = panda(lw.World())
    hand, start, turn = arm.links[-1], arm.q, Rotation.from_euler("xz", (math.pi, 2.0))
    moving = arm.joint_names[1:6]
    axes = ["dx", "dz", "ax", "ay"]
    result = arm.solve_ik(hand, position=(0.5, 9, 0.4), orientation=turn, axes=axes, joints=moving)
    arm.q = result.q
    assert result.converged
    assert np.array_equal(result.q[[0, 6]], start[[0, 6]])
    assert_allclose(hand.position[[0, 2]], (0.5, 0.4), atol=1e-6)
    assert_allclose(hand.to_world((0, 0, 1)) - hand.position, (0, 0, -1), atol=1e-6)


def test_restarts_are_seeded_and_leave_a_dead_start():
    arm = planar_arm(lw.World())

    def solve(**options):
        return arm.solve_ik(arm.links[1], position=(1, 0, 0), point=TIP, **options)

    assert not solve(restarts=0).converged
    assert solve().converged
    assert np.array_equal(solve(seed=3).q, solve(seed=3).q)
    assert {np.sign(solve(seed=seed).q[1]) for seed in range(8)} == {-1, 1}
    assert abs(solve().q).max() < math.pi


def test_a_floating_base_solves_alike_far_from_the_origin():
    answers = []
    for shift in (np.zeros(3), np.array([1e6, 1e6, 0])):
        _, arm, _ = random_tree(0, ["revolute"] * 5, base="dynamic")
        arm.links[0].position = arm.links[0].position + shift
        result = arm.solve_ik(arm.links[-1], position=shift + 1, orientation=(1, 0, 0, 0))
        assert result.converged
        answers.append([*(result.q[:3] - shift), *result.q[3:]])
    assert_allclose(*answers, atol=1e-8)
