"""Worlds for batches, and ways to drive a batch and a world alike."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import linkwork as lw
from support.rig import ORIGIN, Rig, X, Y, Z


def walker(name):
    """One of Gymnasium's models."""
    folder = Path(pytest.importorskip("gymnasium").__file__).parent / "envs/mujoco/assets"
    with warnings.catch_warnings(action="ignore"):
        return lw.load(folder / f"{name}.xml")


def arm_of(world):
    (arm,) = world.articulations.values()
    return arm


def gripper():
    """An arm with every kind of law that lanes take, and two coupled fingers."""
    rig = Rig(reduced=True)
    options = [
        {"drive": lw.Drive(400.0, 20.0, max_force=30.0), "limits": (-0.8, 0.8), "armature": 0.05},
        {"drive": lw.Motor(1.0, max_force=3.0), "friction_force": 0.5, "max_velocity": 3.0},
        {"drive": lw.Drive(1e4, 200.0, per_inertia=True), "damping": 0.1, "max_effort": 8.0},
    ]
    parent = rig.ground
    for i, (axis, own) in enumerate(zip((Y, Z, Y), options, strict=True)):
        link = rig.block(X * (0.3 * i + 0.15), 1.0, (0.004, 0.01, 0.012), name=f"link{i}")
        rig.join(lw.Revolute, parent, link, at=X * 0.3 * i, axis=axis, name=f"joint{i}", **own)
        parent = link
    left, right = (
        rig.join(lw.Prismatic, parent, rig.block(X, 0.05, 1e-4), axis=Y * side, limits=(0, 0.04))
        for side in (1, -1)
    )
    left.drive = lw.Drive(500.0, 10.0, max_force=5.0)
    rig.world.add_joint(lw.Coupling(left, right))
    return rig.world


def tumbler():
    """A floating tree with a ball, a universal joint, a rotor and a load."""
    rig = Rig(reduced=True)
    hub = rig.block(ORIGIN, 3.0, (0.1, 0.2, 0.25), angular_velocity=(1, 2, 0.5), name="link0")
    limb = rig.block(X, 1.0, (0.02, 0.05, 0.06), name="link1")
    rig.join(lw.Spherical, hub, limb, at=X / 2, damping=0.05, name="joint0")
    tip = rig.block(2 * X, 0.5, (0.02, 0.03, 0.04))
    rig.join(lw.Universal, limb, tip, at=1.5 * X, axis=Y, child_axis=Z, name="joint1")
    rig.join(lw.Revolute, hub, rig.block(Z, 0.2, (0.01, 0.01, 0.02)), at=Z, axis=Z).velocity = 50.0
    rig.force(lw.Force, limb, (0, 2, 1), at=X + Y / 4, local=True)
    return rig.world


def standing():
    world = lw.World()
    world.ground.add_shape(lw.Plane())
    lw.models.quadruped(world)
    return world


def workshop():
    """A loop over a tree, and a loose ball on a floor: no world for lanes."""
    rig = Rig(reduced=True)
    rig.ground.add_shape(lw.Plane(pose=lw.Pose((0, 0, -3))))
    crank, *_ = rig.four_bar([ORIGIN, X, (4.5, 0, 2), 4 * X])
    crank.drive = lw.Drive(100.0, 10.0)
    rig.world.add_body("ball", position=(0, 2, -2.7), shapes=[lw.Sphere(0.2)])
    return rig.world


def random_inputs(batch, steps, seed=0):
    """For each step, some of a batch's arrays."""
    random, targets = np.random.default_rng(seed), batch.targets
    if batch.actuator_names:
        shape = (steps, *batch.controls.shape)
        return [{"controls": row} for row in random.uniform(*batch.control_limits.T, shape)]
    inputs = [{"effort": row} for row in random.normal(0, 1, (steps, *batch.qd.shape))]
    if any(isinstance(joint.drive, lw.Drive) for joint in batch.world(0).joints.values()):
        for arrays in inputs[::10]:
            arrays["targets"] = targets + random.normal(0, 0.3, targets.shape)
    return inputs


def play(batch, inputs, dt, rows=slice(None)):
    for arrays in inputs:
        for name, values in arrays.items():
            setattr(batch, name, values[rows])
        batch.step(dt)
    return state(batch)


def play_alone(world, inputs, dt, row):
    for arrays in inputs:
        for name, values in arrays.items():
            setattr(arm_of(world), name, values[row])
        world.step(dt)
    return state(arm_of(world))


def state(holder):
    return np.concatenate((holder.q, holder.qd), axis=-1)
