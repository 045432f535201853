"""Gymnasium's walkers on their floors."""

import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from support.floors import depth

import linkwork as lw

SPEC = find_spec("gymnasium")
pytestmark = pytest.mark.skipif(not SPEC, reason="the dev extra is not installed")


def load(name):
    path = Path(SPEC.origin).parent / "envs" / "mujoco" / "assets" / f"{name}.xml"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lw.LinkworkWarning)
        world = lw.load(path)
    return path, world, next(iter(world.articulations.values()))


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("ant", 0.01),
        ("humanoid", 0.003),
        ("hopper", 0.002),
        ("walker2d", 0.002),
        ("half_cheetah", 0.01),
    ],
)
def test_random_controls_keep_it_on_the_floor(name, step):
    _, world, robot = load(name)
    touched = 0
    for index, controls in enumerate(
        np.random.default_rng(1).uniform(-1, 1, (4000, len(robot.controls)))
    ):
        robot.controls = controls
        world.step(step)
        if index % 10 == 0:
            touched += bool(world.contacts)
            assert depth(world) < 5e-3
    assert touched > 20


def test_the_ant_stands_as_high_as_in_mujoco():
    mujoco = pytest.importorskip("mujoco")
    path, world, ant = load("ant")
    stance, stiffness, damping = np.array([0, 1, 0, -1, 0, -1, 0, 1]), 100.0, 10.0
    model = mujoco.MjModel.from_xml_path(str(path))
    model.geom_margin[:] = 0
    data = mujoco.MjData(model)
    data.qpos[7:] = stance
    ant.q = data.qpos
    for name in ant.joint_names:
        world.joints[name].drive = lw.Drive(stiffness, damping)
    for _ in range(500):
        data.qfrc_applied[6:] = stiffness * (stance - data.qpos[7:]) - damping * data.qvel[6:]
        mujoco.mj_step(model, data)
    world.step(0.01, 500)
    assert len(world.contacts) == 4
    assert ant.q[2] == pytest.approx(data.qpos[2], abs=5e-3)
