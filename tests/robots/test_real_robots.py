"""The robots that the packages example-robot-data and Gymnasium install."""

import importlib.util
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from support.robots import Twins, assert_close, check_against_pinocchio, load

import linkwork as lw

ROBOTS = Path(sysconfig.get_path("purelib"), "cmeel.prefix/share/example-robot-data/robots")
GYMNASIUM = importlib.util.find_spec("gymnasium")
ASSETS = Path(GYMNASIUM.origin).parent / "envs/mujoco/assets" if GYMNASIUM else Path("nowhere")

# Pinocchio refuses ur3.urdf, which holds no link.
URDFS = sorted(path for path in ROBOTS.rglob("*.urdf") if path.name != "ur3.urdf")
MJCFS = sorted(ASSETS.glob("*.xml"))
# Its meshes are on its author's disk, and its two grippers are hinged but have no mass.
NEEDS = {"romeo_laas_small.urdf": {"geometry": False, "repair_inertia": True}}
SINGULAR = ("romeo.urdf", "romeo_laas_small.urdf")
PANDA = ROBOTS / "panda_description/urdf/panda.urdf"

pytestmark = pytest.mark.skipif(not URDFS or not MJCFS, reason="the dev extra is not installed")


def test_all_the_files_are_there():
    assert len(URDFS) >= 68
    assert len(MJCFS) >= 14


@pytest.mark.parametrize("path", URDFS, ids=lambda path: path.stem)
def test_urdf_agrees_with_pinocchio(path):
    _, loaded, _ = load(path, **NEEDS.get(path.name, {}))
    assert check_against_pinocchio(path, loaded) == (path.name not in SINGULAR)


@pytest.mark.parametrize("path", MJCFS, ids=lambda path: path.stem)
def test_mjcf_agrees_with_mujoco(path):
    twins = Twins(path)
    if path.stem == "swimmer":
        assert "the fluid's density" in twins.warnings[0]
        assert any("viscosity" in line for line in twins.loaded.ignored)
        twins.model.opt.density = twins.model.opt.viscosity = 0.0
    assert len(twins.warnings) <= 1
    assert len(twins.arm.actuator_names) == twins.model.nu
    twins.check_accelerations()


@pytest.mark.parametrize("name", ["humanoid", "half_cheetah", "reacher"])
def test_mjcf_moves_as_in_mujoco(name):
    twins = Twins(ASSETS / f"{name}.xml", geometry=False)
    twins.model.opt.timestep, twins.model.opt.integrator = 1e-4, twins.mj.mjtIntegrator.mjINT_RK4
    twins.model.opt.disableflags |= twins.mj.mjtDisableBit.mjDSBL_LIMIT
    for joint in twins.arm.joints:
        joint.limits = None
    twins.randomise(1)
    twins.data.ctrl *= 0.05
    twins.copy_state()
    twins.mj.mj_step(twins.model, twins.data, 2000)
    twins.world.step(1e-4, 2000)
    twins.check_poses(1e-5)  # second order, at a step of 1e-4 s


def test_impossible_inertias_are_named_and_can_be_repaired():
    path = ROBOTS / "romeo_description/urdf/romeo_small.urdf"
    _, _, (warning,) = load(path)
    assert "RShoulderYawLink" in warning
    assert "repair_inertia=True" in warning
    assert load(path, repair_inertia=True)[2] == []


def test_the_panda_holds_a_pose_and_its_fingers_follow_each_other():
    world = lw.load(PANDA)
    (arm,) = world.articulations.values()
    goal = [0.0, -0.8, 0.0, -2.3, 0.0, 1.6, 0.8, 0.03, 0.03]
    arm.q, arm.gravity_compensation = [*goal[:7], 0.0, 0.0], True
    for name, target in zip(arm.joint_names[:8], goal, strict=False):
        world.joints[name].drive = lw.Drive(600.0, 40.0, target=target)
    world.step(0.002, 1000)
    assert_close(arm.q, goal, 1e-4)


@pytest.mark.parametrize(
    "path",
    [
        PANDA,
        ROBOTS / "romeo_description/urdf/romeo.urdf",
        ASSETS / "humanoid.xml",
        ASSETS / "pusher.xml",
    ],
    ids=lambda path: path.stem,
)
def test_a_saved_robot_goes_on_as_the_loaded_one(path, tmp_path):
    world, loaded, _ = load(path)
    arm = loaded.articulation
    controls = np.linspace(-0.1, 0.1, len(arm.actuator_names))
    arm.controls = controls
    world.step(0.002, 5)
    world.save(tmp_path / "robot.yaml")
    again = lw.load(tmp_path / "robot.yaml")
    twin = again.articulations[arm.name]
    assert (twin.joint_names, twin.actuator_names) == (arm.joint_names, arm.actuator_names)
    assert twin.controls.tolist() == controls.tolist()
    for each, articulation in ((world, arm), (again, twin)):
        each.step(0.002, 5)
        articulation.controls = -controls
        each.step(0.002, 5)
    assert_close(again.poses, world.poses, 1e-7)


@pytest.mark.parametrize("name", ["talos_full_v2", "pr2", "panda"])
def test_mimic_fingers_rest_on_their_stops_at_no_cost(name):
    world, _, _ = load(next(path for path in URDFS if path.stem == name))
    couplings = [joint for joint in world.joints.values() if isinstance(joint, lw.Coupling)]
    for _ in range(100):
        world.step(0.005)
        assert world.substeps <= 8
    assert max(max(joint.gap, joint.angle_gap) for joint in couplings) < 1e-8
