"""Kinematics and dynamics of trees, each by a second method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.trees import KINDS, planar_arm, random_body, random_pose, random_tree, twists
from support.trees import world_inertia as inertia_of

import linkwork as lw

BASES = ["ground", "static", "dynamic", "kinematic"]
TREES = [(seed, base) for seed in range(3) for base in BASES]


def moving(arm):
    return [link for link in arm.links if link.kind == "dynamic"]


@pytest.mark.parametrize(("seed", "base"), TREES)
def test_coordinates_mean_what_the_joints_read(seed, base):
    _, arm, _ = random_tree(seed, base=base)
    for joint in arm.joints:
        assert max(joint.gap, joint.angle_gap) < 1e-13
        names = [n for n in ("dx", "dy", "dz", "ax", "ay", "az") if not getattr(joint, n).fixed]
        q, qd = arm.q[arm.q_slice(joint)], arm.qd[arm.qd_slice(joint)]
        a, b = joint.parent.pose @ joint.parent_frame, joint.child.pose @ joint.child_frame
        if len(q) > len(qd):
            assert abs(q[-4:] @ (a.inverse() @ b).orientation) == pytest.approx(1, abs=1e-13)
            spin = joint.child.angular_velocity - joint.parent.angular_velocity
            back = Rotation.from_quat(a.orientation, scalar_first=True).inv()
            assert_allclose(qd[-3:], back.apply(spin), atol=1e-12)
            names, q, qd = names[:-3], q[:-4], qd[:-3]
        elif names == ["dy", "ay", "az"]:
            names = ["dy", "az", "ay"]
        assert_allclose(q, [getattr(joint, name).position for name in names], atol=1e-12)
        assert_allclose(qd, [getattr(joint, name).velocity for name in names], atol=1e-12)


@pytest.mark.parametrize(("seed", "base"), TREES)
def test_jacobian_matches_finite_differences(seed, base):
    _, arm, rng = random_tree(seed, base=base)
    q, dq, point, h = arm.q, rng.normal(size=arm.ndofs), rng.normal(size=3), 1e-6
    for link in arm.links:
        ends = []
        for sign in (-1, 1):
            arm.q = arm.integrate(q, sign * h * dq)
            turn = Rotation.from_quat(link.orientation, scalar_first=True)
            ends.append((link.to_world(point), turn))
        change = [*(ends[1][0] - ends[0][0]), *(ends[1][1] * ends[0][1].inv()).as_rotvec()]
        assert_allclose(arm.jacobian(link, point, q=q) @ dq, np.divide(change, 2 * h), atol=1e-7)


@pytest.mark.parametrize(("seed", "base"), TREES)
def test_mass_matrix_and_gravity_are_sums_over_the_links(seed, base):
    world, arm, _ = random_tree(seed, base=base)
    matrix, holding = 0, 0
    for link in moving(arm):
        linear, angular = np.split(arm.jacobian(link, link.center_of_mass), 2)
        matrix += link.mass * linear.T @ linear + angular.T @ inertia_of(link) @ angular
        holding -= linear.T @ (link.mass * world.gravity)
    assert_allclose(arm.mass_matrix(), matrix, atol=1e-11)
    assert_allclose(arm.gravity_torques(), holding, atol=1e-11)


@pytest.mark.parametrize(("seed", "base"), TREES)
def test_inverse_dynamics_obeys_dalembert(seed, base):
    world, arm, rng = random_tree(seed, base=base)
    q, qd, qdd, h = arm.q, arm.qd, rng.normal(size=arm.ndofs), 1e-6
    root, links, momenta = arm.links[0], moving(arm), []
    start = root.pose
    for t in (-h, h, 0.0):
        if base == "kinematic":
            turn = Rotation.from_rotvec(root.angular_velocity * t)
            turn *= Rotation.from_quat(start.orientation, scalar_first=True)
            centre = (start @ lw.Pose(root.center_of_mass)).position + root.com_velocity * t
            velocity, spin = root.com_velocity, root.angular_velocity
            root.pose = lw.Pose(centre, turn) @ lw.Pose(-root.center_of_mass)
            root.velocity = velocity + np.cross(spin, root.position - centre)
        arm.q, arm.qd = arm.integrate(q, qd * t + qdd * t * t / 2), qd + qdd * t
        momenta.append(np.array([[*(b.mass * b.com_velocity), *b.angular_momentum] for b in links]))
    tau = sum(
        arm.jacobian(link, link.center_of_mass).T @ (rate - [*(link.mass * world.gravity), 0, 0, 0])
        for link, rate in zip(links, (momenta[1] - momenta[0]) / (2 * h), strict=True)
    )
    assert_allclose(arm.inverse_dynamics(qdd), tau, atol=1e-8 * abs(tau).max())


@pytest.mark.parametrize(("seed", "base"), TREES)
def test_forward_dynamics_inverts_inverse_dynamics_with_armature(seed, base):
    _, arm, rng = random_tree(seed, base=base)
    bare = arm.mass_matrix()
    for name in arm.joint_names:
        next(joint for joint in arm.joints if joint.name == name).armature = 0.3
    armature = np.where(np.arange(arm.ndofs) < 6 * arm.floating, 0, 0.3)
    assert_allclose(arm.mass_matrix() - bare, np.diag(armature), atol=1e-12)
    qdd = rng.normal(size=arm.ndofs)
    assert_allclose(arm.forward_dynamics(arm.inverse_dynamics(qdd)), qdd, atol=1e-9)


@pytest.mark.parametrize("floating", [False, True])
def test_agrees_with_pinocchio(floating):
    pin = pytest.importorskip("pinocchio")

    def placement(pose):
        turn = Rotation.from_quat(pose.orientation, scalar_first=True)
        return pin.SE3(turn.as_matrix(), np.array(pose.position))

    kinds = {lw.Revolute: pin.JointModelRZ, lw.Prismatic: pin.JointModelPZ}
    base = "dynamic" if floating else "ground"
    world, arm, rng = random_tree(5, ["revolute", "prismatic", "fixed"] * 6, base, reverse=0)
    model, seats = pin.Model(), {world.ground: (0, pin.SE3.Identity())}
    if floating:
        free = model.addJoint(0, pin.JointModelFreeFlyer(), pin.SE3.Identity(), "root")
        seats[arm.links[0]] = (free, pin.SE3.Identity())
    for joint in arm.joints:
        index, seat = seats[joint.parent]
        seat = seat * placement(joint.parent_frame)
        if type(joint) in kinds:
            index = model.addJoint(index, kinds[type(joint)](), seat, joint.name)
            seat = pin.SE3.Identity()
        seats[joint.child] = (index, seat * placement(joint.child_frame).inverse())
    for link in arm.links:
        inertia = pin.Inertia(link.mass, np.array(link.center_of_mass), np.array(link.inertia))
        model.appendBodyToJoint(seats[link][0], inertia, seats[link][1])

    # Pinocchio's free flyer has its quaternion's scalar last, and its velocity in body axes.
    q, (v, a), data = arm.q.copy(), rng.normal(size=(2, arm.ndofs)), model.createData()
    ours, drift = np.eye(arm.ndofs), np.zeros(arm.ndofs)
    if floating:
        q[3:7] = np.roll(q[3:7], -1)
        ours[:3, :3] = ours[3:6, 3:6] = Rotation.from_quat(q[3:7]).as_matrix()
        drift[:3] = ours[:3, :3] @ np.cross(v[3:6], v[:3])
    arm.qd = ours @ v
    assert_allclose(arm.mass_matrix(), ours @ pin.crba(model, data, q) @ ours.T, atol=1e-10)
    tau = ours @ pin.rnea(model, data, q, v, a)
    assert_allclose(arm.inverse_dynamics(ours @ a + drift), tau, atol=1e-10)
    qdd = ours @ pin.aba(model, data, q, v, a) + drift
    assert_allclose(arm.forward_dynamics(ours @ a), qdd, atol=1e-10)


def test_asking_changes_nothing():
    world, arm, rng = random_tree(0, base="dynamic")
    before = (arm.q, arm.qd, world.poses, twists(arm.links), arm.mass_matrix())
    q, v = arm.integrate(arm.q, rng.normal(size=arm.ndofs)), rng.normal(size=arm.ndofs)
    elsewhere = arm.forward_dynamics(v, q=q, qd=v)
    arm.solve_ik(arm.links[-1], position=(1, 2, 3))
    after = (arm.q, arm.qd, world.poses, twists(arm.links), arm.mass_matrix())
    assert all(np.array_equal(a, b) for a, b in zip(before, after, strict=True))
    arm.q, arm.qd = q, v
    assert np.array_equal(arm.forward_dynamics(v), elsewhere)
    assert not any(array.flags.writeable for array in (*after[:2], after[-1], elsewhere))


def test_dynamics_far_from_the_origin_and_at_speed_lose_no_digits():
    _, arm, rng = random_tree(1, base="dynamic")
    q, qd, tau = arm.q.copy(), arm.qd.copy(), rng.normal(size=arm.ndofs)
    q[:3] += (1e6, 1e6, 0)
    qd[:3] += 1e4
    assert np.array_equal(arm.forward_dynamics(tau, q=q, qd=qd), arm.forward_dynamics(tau))
    assert np.array_equal(arm.mass_matrix(q), arm.mass_matrix())


def test_a_chain_of_ten_thousand_links_keeps_its_digits():
    world = lw.World(gravity=(0, -9.81, 0))
    arm = planar_arm(world, 10_000, 0.1)
    assert_allclose(arm.gravity_torques(), 9.81 * 0.1 * np.arange(10_000, 0, -1) ** 2 / 2)
    arm.q = np.random.default_rng(0).uniform(-0.01, 0.01, 10_000)
    world.gravity = (0, 0, 0)
    tau = np.zeros(10_000)
    tau[-1] = 1.0
    # Rounding in the links' accelerations acts on the base over arms of up to 1 km.
    assert_allclose(arm.inverse_dynamics(arm.forward_dynamics(tau)), tau, atol=1e-4)


def test_welded_links_merge_and_can_still_be_looked_up():
    world = lw.World()
    parent = world.add_body("parent", mass=1, center_of_mass=(0.5, 0, 0), inertia=(0.1, 0.1, 0.1))
    yaw = Rotation.from_euler("z", 90, degrees=True)
    child = world.add_body(
        "child", position=(-0.5, 0, 0), orientation=yaw, mass=3, inertia=(0.1, 0.2, 0.3)
    )
    arm = world.add_joint(lw.Fixed(parent, child, at=(0, 0, 0)), reduced=True).articulation
    matrix = arm.mass_matrix()
    assert_allclose(matrix[:3, :3], 4 * np.eye(3))
    assert matrix[1, 5] / 4 == pytest.approx(-0.25)
    central = matrix[3:, 3:] - matrix[3:, :3] @ matrix[:3, 3:] / 4
    assert_allclose(central, np.diag([0.3, 0.95, 1.15]), atol=1e-14)
    assert world.bodies["child"].mass == 3
    assert_allclose(world.bodies["child"].position, (-0.5, 0, 0), atol=1e-15)


def test_frames_without_mass_add_none():
    world, rng = lw.World(), np.random.default_rng(0)
    link = last = world.add_body(mass=2, inertia=(1, 1, 1))
    for _ in range(5):
        frame = world.add_body(mass=0)
        world.add_joint(lw.Fixed(last, frame, parent_frame=random_pose(rng)), reduced=True)
        last = frame
    assert_allclose(world.articulate(link).mass_matrix(), np.diag([2, 2, 2, 1, 1, 1]), atol=1e-15)


def test_a_massless_cross_swings_alike_in_both_planes():
    world = lw.World()
    cross, bob = world.add_body(mass=0), world.add_body(position=(0, 0, -1), mass=1)
    world.add_joint(lw.Revolute(world.ground, cross, at=(0, 0, 0), axis=(1, 0, 0)), reduced=True)
    world.add_joint(lw.Revolute(cross, bob, at=(0, 0, 0), axis=(0, 1, 0)), reduced=True)
    (arm,) = world.articulations.values()
    periods = 2 * np.pi / np.sqrt(-arm.forward_dynamics([0, 0], q=[1e-5, 1e-5]) / 1e-5)
    assert_allclose(periods, 2.00607, rtol=3e-6)


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3])
def test_a_point_mass_on_a_ball_does_not_spin_up(scale):
    world, arm = lw.World(), np.array([1.0, 1e-3, -2.0]) * scale
    bob = world.add_body(position=arm, mass=scale**3)
    joint = world.add_joint(lw.Spherical(world.ground, bob, at=(0, 0, 0)), reduced=True)
    alpha = np.cross(arm, world.gravity) / (arm @ arm)
    assert_allclose(joint.articulation.forward_dynamics([0, 0, 0]), alpha, atol=1e-3 / scale)


def test_a_kinematic_joint_does_not_accelerate():
    world, rng = lw.World(), np.random.default_rng(0)
    a, b = random_body(world, rng), random_body(world, rng)
    world.add_joint(
        KINDS["revolute"](world.ground, a, at=(0, 0, 0), axis=(0, 1, 0)), kinematic=True
    )
    arm = world.add_joint(
        lw.Revolute(a, b, at=(1, 0, 0), axis=(1, 0, 0)), reduced=True
    ).articulation
    arm.qd = (2, 1)
    qdd = arm.forward_dynamics([100, 0.5])
    assert qdd[0] == 0
    assert arm.inverse_dynamics(qdd)[1] == pytest.approx(0.5)
