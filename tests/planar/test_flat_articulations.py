import math

import numpy as np
import pytest
from pytest import approx
from support.flat import G, arm, four_bar, off_plane

import linkwork as lw

TIP = (1, 0)


def test_two_links_have_the_textbook_dynamics():
    robot = arm(lw.World2D())
    robot.q = a, b = 0.3, 0.8
    shared = 1 / 3 + math.cos(b) / 2
    assert robot.mass_matrix() == approx(np.array([[5 / 3 + math.cos(b), shared], [shared, 1 / 3]]))
    outer = G * math.cos(a + b) / 2
    assert robot.gravity_torques() == approx([1.5 * G * math.cos(a) + outer, outer])
    tip = (math.cos(a) + math.cos(a + b), math.sin(a) + math.sin(a + b))
    assert robot.links[-1].to_world(TIP) == approx(tip, abs=1e-12)
    assert robot.jacobian("link1", TIP)[:, 0] == approx([-tip[1], tip[0], 1])


def test_a_floating_root_has_three_coordinates():
    world = lw.World2D()
    robot, base = arm(world, floating=True), world.bodies["base"]
    assert (robot.nq, robot.ndofs, world.degrees_of_freedom) == (5, 5, 5)
    assert (robot.q_slice(base), robot.qd_slice("joint1")) == (slice(0, 3), slice(4, 5))
    robot.q, robot.qd = q, qd = np.array((1, 2, 0.5, 0.2, -0.4)), np.array((0.1, 0.2, 3, -1, 2))
    assert (*base.position, base.orientation) == approx(q[:3])
    assert (*base.velocity, base.angular_velocity) == approx(qd[:3])
    assert qd @ robot.mass_matrix() @ qd / 2 == approx(world.kinetic_energy)
    link = world.bodies["link1"]
    assert robot.jacobian(link, TIP) @ qd == approx([*link.velocity_at(TIP), 4.0])
    assert robot.forward_dynamics(robot.inverse_dynamics(q)) == approx(q)
    assert robot.gravity_torques()[:2] == approx([0, 4 * G])
    assert robot.integrate(q, qd / 10) == approx(q + qd / 10)
    base.orientation, base.velocity, world.joints["joint1"].position = -1.0, (5, 6), 0.7
    assert (*robot.q, *robot.qd[:3]) == approx((1, 2, -1, 0.2, 0.7, 5, 6, 3))


def test_options_of_a_floating_tree_follow_its_layout():
    world = lw.World2D()
    robot = arm(world, floating=True)
    robot.damping, robot.limits = 0.5, [(-np.inf, np.inf)] * 4 + [(-1, 1)]
    assert robot.damping.tolist() == [0, 0, 0, 0.5, 0.5]
    assert world.joints["joint1"].limits == (-1, 1)
    robot.effort = effort = robot.gravity_torques()
    assert robot.effort == approx(effort)
    world.step(1 / 60, 30)
    assert robot.q == approx(np.zeros(5), abs=1e-7)
    world.joints["joint0"].drive = lw.Drive(stiffness=1.0)
    robot.targets = (0, 0, 0, 0.25, 0)
    assert world.joints["joint0"].drive.target == robot.targets[3] == 0.25
    with pytest.raises(lw.ModelError, match="q must be 5 numbers"):
        robot.q = np.zeros(9)
    with pytest.raises(lw.ModelError, match=r"qd\[3\] cannot be nan"):
        robot.qd = (0, 0, 0, math.nan, 0)


def test_ik_keeps_limits_and_reports_failure():
    world = lw.World2D()
    robot = arm(world)
    world.joints["joint1"].limits = (0, math.pi / 2)
    found = robot.solve_ik("link1", position=(1.5, 0), point=TIP)
    assert found.converged
    assert np.degrees(found.q) == approx([-41.410, 82.819], abs=0.01)
    found = robot.solve_ik("link1", position=(1, 0), point=TIP)
    assert not found.converged
    assert (found.q[1], found.position_error) == approx((math.pi / 2, 0.41421), abs=1e-4)


def test_ik_keeps_couplings_and_loops():
    world = lw.World2D()
    robot = arm(world)
    world.add_joint(lw.Coupling(*robot.joints))
    found = robot.solve_ik("link1", position=(1.36603, 1.36603), point=TIP)
    assert np.degrees(found.q) == approx([30, 30], abs=0.01)
    joints = four_bar(world, reduced=True)
    linkage = joints[0].articulation
    found = linkage.solve_ik(joints[3].parent, orientation=-math.pi / 3)
    linkage.q = found.q
    assert found.converged
    assert joints[3].gap < 1e-8


@pytest.mark.parametrize("floating", [False, True])
def test_ik_reaches_a_pose(floating):
    world = lw.World2D()
    robot = arm(world, 3, floating)
    found = robot.solve_ik("link2", position=(-1, 1.5), orientation=3.0, point=TIP)
    robot.q, link = found.q, world.bodies["link2"]
    assert (*link.to_world(TIP), link.orientation) == approx((-1, 1.5, 3.0), abs=1e-3)
    found = robot.solve_ik(link, position=(0, 1.2), point=TIP, axes=["dy"], joints=["joint2"])
    assert found.converged
    assert found.q[:-1] == approx(robot.q[:-1])


def test_a_task_target_steers(solver):
    world = lw.World2D(solver=solver)
    robot = arm(world, 3, drive=lw.Drive(stiffness=400, damping=40, per_inertia=True))
    robot.gravity_compensation, robot.q = True, (0.1, 0.3, 0.3)
    robot.set_task_target("link2", position=(1.5, 1), orientation=1.0, point=TIP)
    world.step(1 / 60, 480)
    link = world.bodies["link2"]
    assert (*link.to_world(TIP), link.orientation) == approx((1.5, 1, 1), abs=1e-3)
    assert off_plane(world) == 0.0


def test_a_lone_tree_comes_to_rest_on_the_floor():
    world = lw.World2D()
    world.add_body(kind="static", position=(0, -1), shapes=lw.Plane())
    robot = arm(world, floating=True, damping=0.5)
    lying = lw.Pose((0.5, 0), math.pi / 2)
    shapes = lw.Circle(0.1), lw.Capsule(0.1, 0.8, pose=lying), lw.Box((0.2, 1), pose=lying)
    for link, shape in zip(robot.links, shapes, strict=True):
        link.shapes = shape
    robot.q = (0, 0, 0.3, -0.2, 0.4)
    world.step(1 / 120, 480)
    assert [link.com_position[1] for link in robot.links] == approx([-0.9] * 3, abs=1e-3)
    assert sum(link.contact_force for link in robot.links) == approx((0, 4 * G), abs=1e-2)
    assert off_plane(world) == 0.0


@pytest.mark.parametrize("floating", [False, True])
def test_a_batch_moves_as_its_worlds_do(floating):
    world = lw.World2D()
    robot = arm(world, floating=floating)
    if floating:
        world.add_body("loose", mass=1.0, inertia=2.0)
    batch = lw.Batch(world, 3, threads=1)
    batch.q = q = np.random.default_rng(0).uniform(-1, 1, batch.q.shape)
    batch.effort = effort = q[::-1]
    batch.step(1 / 60, 30)
    robot.q, robot.effort = q[2, : robot.nq], effort[2, : robot.nq]
    world.step(1 / 60, 30)
    assert batch.on_lanes != floating
    assert batch.q[2, : robot.nq] == approx(robot.q, abs=1e-9)
    if floating:
        assert batch.qd[:, -1] == approx(effort[:, -1] / 4)
