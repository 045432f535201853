"""Task targets, which steer links by the drives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.trees import four_bar, panda, planar_arm, random_tree

import linkwork as lw

TIP = (1, 0, 0)


def servo(**options):
    return lw.Drive(2500, 100, per_inertia=True, **options)


def driven_panda(scale=1.0):
    world = lw.World()
    arm = panda(world, scale)
    arm.gravity_compensation = True
    for joint in arm.joints:
        joint.drive = lw.Drive(2000 * scale**2, 100 * scale**2)
    return world, arm, arm.links[-1]


def test_the_targets_go_one_damped_step_ahead():
    world = lw.World()
    arm = planar_arm(world, drive=servo())
    arm.q = q = np.array([0.3, 1.0])
    error, link = np.array([0.02, -0.01, 0]), arm.links[1]
    jacobian = arm.jacobian(link, TIP)[:3]
    arm.set_task_target(link, position=link.to_world(TIP) + error, point=TIP)
    world.step(1e-3)
    damped = jacobian @ jacobian.T + (0.05 * 2) ** 2 * np.eye(3)  # the arm is 2 m long
    assert_allclose(arm.targets, q + jacobian.T @ np.linalg.solve(damped, error), atol=1e-10)
    q = arm.q
    arm.set_task_target(link, position=(-50, 0, 0), point=TIP)
    world.step(1e-3)
    assert abs(arm.targets - q).max() == pytest.approx(0.1)


@pytest.mark.parametrize("scale", [0.01, 1.0, 100.0])
def test_an_arm_of_any_size_reaches_a_pose(scale):
    world, arm, hand = driven_panda(scale)
    position, turn = np.array([0.5, 0.2, 0.4]) * scale, Rotation.from_euler("xz", (3.0, 0.4))
    arm.set_task_target(hand, position=position, orientation=turn)
    world.step(0.005, 1200)
    assert_allclose(hand.position, position, atol=1e-5 * scale)
    assert (Rotation.from_quat(hand.orientation, scalar_first=True) * turn.inv()).magnitude() < 1e-5


def test_targets_stay_inside_the_limits_and_stay_when_cleared():
    world = lw.World()
    arm = planar_arm(world, drive=servo(), limits=(-0.5, 0.5))
    arm.set_task_target(arm.links[1], position=(0, 2, 0), point=TIP)
    world.step(0.01, 300)
    assert_allclose([arm.targets, arm.q], 0.5, atol=1e-6)
    arm.clear_task_target(arm.links[1])
    arm.targets = (0.1, 0.2)
    world.step(0.01, 300)
    assert_allclose(arm.q, (0.1, 0.2), atol=1e-6)


def test_joints_beyond_the_link_keep_their_targets():
    world = lw.World()
    arm = planar_arm(world, drive=servo())
    arm.targets = (0, 0.7)
    arm.set_task_target(arm.links[0], position=(0, 1, 0), point=TIP)
    world.step(0.01, 400)
    assert_allclose(arm.q, (np.pi / 2, 0.7), atol=1e-5)


def test_a_crank_steers_the_rocker_through_the_loop():
    world = lw.World()
    (crank, _, rocker), joints = four_bar(world)
    joints[0].drive = lw.Drive(2000, 100)
    goal = (4 + 2 * np.cos(1.9), 2 * np.sin(1.9), 0)
    world.articulate(crank).set_task_target(rocker, position=goal)
    world.step(0.005, 1000)
    assert_allclose(rocker.position, goal, atol=1e-5)


def test_two_links_are_steered_at_once_and_balls_take_part():
    world, arm, rng = random_tree(1, ["spherical"] * 4)
    start, links = arm.q, arm.links[-2:]
    arm.q = arm.integrate(start, 0.2 * rng.normal(size=arm.ndofs))
    goals = [link.position for link in links]
    arm.q, arm.qd, arm.gravity_compensation = start, np.zeros(arm.ndofs), True
    for joint in arm.joints:
        joint.drive = {name: lw.Drive(2000, 100) for name in ("ax", "ay", "az")}
    for link, goal in zip(links, goals, strict=True):
        arm.set_task_target(link, position=goal)
    world.step(0.005, 1200)
    assert_allclose([link.position for link in links], goals, atol=1e-4)


def test_a_task_target_outlasts_edits_and_goes_with_its_link():
    world = lw.World()
    arm = planar_arm(world, 3, drive=servo())
    arm.set_task_target(arm.links[1], position=(1, 1, 0), point=TIP)
    world.step(0.01, 10)
    world.remove(arm.links[2])
    world.step(0.01, 500)
    assert_allclose(arm.links[1].to_world(TIP), (1, 1, 0), atol=1e-5)
    world.remove(arm.links[1])
    arm.targets = [0.25]
    world.step(0.01, 300)
    assert arm.q[0] == pytest.approx(0.25)


def test_sampling_between_steps_does_not_change_the_steering():
    ends = []
    for output_step in (0.1, 0.003):
        world, arm, hand = driven_panda()
        arm.set_task_target(hand, position=(0.4, 0.3, 0.3))
        world.simulate(0.3, step=0.01, output_step=output_step, channels=["energy"])
        ends.append(arm.q)
    assert np.array_equal(*ends)
