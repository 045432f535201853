"""Trees in YAML."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.trees import four_bar, planar_arm, random_tree

import linkwork as lw

ARM = """
gravity: [0, 0, -9.81]
bodies:
  upper: {mass: 1, inertia: [1, 1, 1], position: [0.5, 0, 0]}
  lower: {mass: 1, inertia: [1, 1, 1], position: [1.5, 0, 0]}
joints:
  shoulder: {type: revolute, body1: upper, axis: [0, 1, 0], reduced: true}
  elbow: {type: revolute, body1: lower, body2: upper, location: [1, 0, 0], kinematic: true}
"""


def reloaded(world, folder):
    world.save(folder / "world.yaml")
    return lw.load(folder / "world.yaml")


@pytest.mark.parametrize("base", ["ground", "static", "dynamic", "kinematic"])
def test_a_tree_loads_as_it_was_saved(base, tmp_path):
    world, arm, rng = random_tree(1, base=base)
    arm.q = arm.integrate(arm.q, 5 * rng.normal(size=arm.ndofs))
    arm.name, arm.substeps, arm.gravity_compensation, arm.self_collision = "arm", 3, True, True
    arm.effort = rng.normal(size=arm.ndofs)
    world.joints[arm.joint_names[2]].kinematic = True
    twin = reloaded(world, tmp_path).articulations["arm"]
    assert [link.name for link in twin.links] == [link.name for link in arm.links]
    assert (twin.substeps, twin.gravity_compensation, twin.self_collision) == (3, True, True)
    assert_allclose(abs(twin.q), abs(arm.q), atol=1e-12)
    assert_allclose(twin.qd, arm.qd, atol=1e-11)
    assert np.array_equal(twin.effort, arm.effort)
    assert_allclose(twin.forward_dynamics(arm.effort), arm.forward_dynamics(arm.effort), atol=1e-8)


def test_loops_unions_names_and_disabled_joints_survive(tmp_path):
    world = lw.World()
    planar_arm(world, 4).joints[1].enabled = False
    bars, joints = four_bar(world)
    joints[3].drive = lw.Motor(1.0)
    world.articulate(bars[0])
    world.articulations["articulation1"].name = "stump"
    world.articulations["articulation3"].name = "articulation1"

    def outline(world):
        trees = [(name, arm.joint_names) for name, arm in world.articulations.items()]
        return trees, [joint.reduced for joint in world.joints.values()]

    assert outline(reloaded(world, tmp_path)) == outline(world)


def test_a_task_target_moves_with_the_file(tmp_path):
    world, other = lw.World(), lw.World()
    arm = planar_arm(world, drive=lw.Drive(10, 1))
    arm.set_task_target(arm.links[1], position=(1, 1, 0), point=(1, 0, 0))
    world.save(tmp_path / "arm.yaml")
    pose = lw.Pose((0, 0, 2), Rotation.from_euler("z", 90, degrees=True))
    loaded = other.load(tmp_path / "arm.yaml", pose=pose, prefix="left_")
    assert loaded.articulation is other.articulations["left_articulation1"]
    (aim,) = other._engine.aims.values()
    assert_allclose([aim.target.position, aim.point], [(-1, 1, 2), (1, 0, 0)], atol=1e-15)


def test_a_written_arm_joins_a_world_that_has_one(tmp_path):
    (tmp_path / "arm.yaml").write_text(ARM)
    world = lw.World()
    first, arm = planar_arm(world), world.load(tmp_path / "arm.yaml").articulation
    assert list(world.articulations.values()) == [first, arm]
    assert_allclose(arm.gravity_torques(), (-19.62, 0), atol=1e-14)
    assert world.joints["elbow"].kinematic


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("  back: {type: spherical, body1: lower, reduced: true}", "close a loop"),
        ("articulations: {arm: {joints: [elbo]}}", "Did you mean 'elbow'"),
        ("articulations: {arm: {joints: []}}", "empty"),
        ("articulations: {a: {joints: [elbow]}, b: {joints: [shoulder]}}", "another entry"),
        ("articulations: {arm: {joints: [elbow], substeps: 0}}", "substeps"),
        ("articulations: {arm: {joints: [elbow], root_force: [1, 0, 0]}}", "fixed base"),
        ("articulations: {arm: {joints: [elbow], task_targets: {lower: {}}}}", "nothing to reach"),
    ],
)
def test_a_mistake_gets_its_line(more, message, tmp_path):
    (tmp_path / "arm.yaml").write_text(ARM + more)
    world = lw.World()
    with pytest.raises(lw.ModelError, match=rf"arm\.yaml\D+9\b.*{message}"):
        world.load(tmp_path / "arm.yaml")
    assert not world.bodies
