"""What an articulation's options and arrays do in a step."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.trees import momentum, panda, planar_arm, random_tree

import linkwork as lw


@pytest.mark.parametrize("base", ["ground", "static", "dynamic", "kinematic"])
def test_a_short_step_follows_forward_dynamics(base):
    world, arm, rng = random_tree(0, base=base)
    arm.effort = effort = rng.normal(size=arm.ndofs)
    qd, qdd, h = arm.qd, arm.forward_dynamics(effort), 1e-7
    world.step(h)
    assert_allclose((arm.qd - qd) / h, qdd, atol=1e-4 * abs(qdd).max())


def test_gravity_compensation_holds_a_pose_outside_the_caps():
    world = lw.World()
    arm = panda(world)
    q, arm.gravity_compensation = arm.q, True
    for joint in arm.joints:
        joint.max_effort, joint.drive = 1e-3, lw.Drive(1, 1, max_force=1e-3)
    world.step(0.01, 100)
    assert_allclose(arm.q, q, atol=1e-10)
    arm.gravity_compensation = False
    world.step(0.01, 20)
    assert abs(arm.q - q).max() > 0.1


def test_gravity_compensation_does_not_hold_up_a_floating_root():
    world, arm, _ = random_tree(0, ["revolute"] * 3, base="dynamic")
    arm.gravity_compensation, before = True, momentum(arm.links)[:3]
    world.step(0.001, 100)
    weight = sum(link.mass for link in arm.links) * world.gravity
    assert_allclose(momentum(arm.links)[:3] - before, 0.1 * weight, atol=1e-4)


def test_substeps_can_be_fixed_and_freed():
    world = lw.World()
    arm = planar_arm(world)
    for count in (7, 3):
        arm.substeps = count
        world.step(0.01)
        assert world.substeps == count
    arm.substeps = None
    world.step(0.01)
    assert world.substeps == 1


def test_a_kinematic_joint_keeps_its_velocity():
    world = lw.World(gravity=(0, -9.81, 0))
    arm = planar_arm(world)
    arm.joints[0].kinematic, arm.qd = True, (2, 0)
    world.step(0.01, 500)
    assert_allclose((arm.q[0], arm.qd[0]), (10, 2))


def test_the_effort_on_a_root_ends_when_it_is_a_root_no_more():
    world, arm, _ = random_tree(0, ["revolute"], base="dynamic")
    world.gravity, arm.effort, arm.qd = (0, 0, 0), np.ones(7), np.zeros(7)
    world.remove(arm.joints[0])
    world.step(0.01)
    assert world.kinetic_energy == 0


@pytest.mark.parametrize("kinds", [(lw.Revolute, lw.Spherical), (lw.Prismatic, lw.Cylindrical)])
def test_dofs_that_repeat_each_other_across_a_massless_link_change_no_motion(kinds):
    ends = []
    for chain in (kinds, kinds[1:]):
        world = lw.World()
        links = [world.add_body(mass=0) for _ in chain[1:]]
        body = world.add_body(position=(0.3, 0.1, 0), mass=1, inertia=(0.1, 0.2, 0.25))
        body.velocity = (0, 1, 0)
        for kind, parent, child in zip(chain, [world.ground, *links], [*links, body], strict=True):
            world.add_joint(kind(parent, child, at=(0, 0, 0), axis=(1, 2, 2)), reduced=True)
        world.step(0.001, 300)
        ends.append([*body.position, *body.velocity])
    assert_allclose(*ends, atol=1e-4)
