"""MuJoCo: a tree in joint coordinates, whose loops are closed by `connect`, two for a hinge."""

from functools import partial
from typing import Any

import mujoco
import numpy as np

from benchmarks.engines import Simulation, State, kinetic_energy
from benchmarks.scenes import FRAME, GRAVITY, GROUND, Scene, quaternion, vector

STIFFEST = (0.9999, 0.9999, 0.001, 0.5, 2)  # the largest impedance that MuJoCo takes


def _model(scene: Scene, step: float) -> Any:
    spec = mujoco.MjSpec()
    spec.option.gravity, spec.option.timestep = (0, 0, -GRAVITY), step
    tree = {joint.child: joint for joint in reversed(scene.joints)}
    nodes = {GROUND: spec.worldbody}
    for index, body in enumerate(scene.bodies):
        joint = tree[index]
        nodes[index] = nodes[joint.parent].add_body(
            name=str(index),
            pos=scene.to_local(joint.parent, body.position),
            quat=quaternion(scene.axes(joint.parent).T @ body.axes),
            mass=body.mass,
            inertia=body.inertia,
            ipos=(0, 0, 0),
            explicitinertial=True,
        )
        kind = mujoco.mjtJoint.mjJNT_HINGE if joint.hinge else mujoco.mjtJoint.mjJNT_BALL
        nodes[index].add_joint(type=kind, axis=(0, 1, 0), pos=scene.to_local(index, joint.at))
    for joint in (joint for joint in scene.joints if tree[joint.child] is not joint):
        for y in (-0.5, 0.5) if joint.hinge else (0.0,):
            connect = spec.add_equality(
                type=mujoco.mjtEq.mjEQ_CONNECT,
                objtype=mujoco.mjtObj.mjOBJ_BODY,
                name1=nodes[joint.child].name,
                name2=nodes[joint.parent].name,
            )
            connect.data[:3] = scene.to_local(joint.child, joint.at + vector(0, y, 0))
            connect.solref, connect.solimp = (2 * step, 1), STIFFEST
    return spec.compile()


def simulation(scene: Scene, substeps: int = 1, integrator: str = "implicitfast") -> Simulation:
    model = _model(scene, FRAME / substeps)
    model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator.upper()}")
    data = mujoco.MjData(model)
    ids = [model.body(str(index)).id for index in range(len(scene.bodies))]

    def state() -> State:
        if data.warning.number.any():
            raise FloatingPointError("MuJoCo diverged, and reset its state")
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            stage(model, data)
        positions, axes = data.xpos[ids], data.xmat[ids].reshape(-1, 3, 3)
        spins, arms = data.cvel[ids, :3], positions - data.subtree_com[model.body_rootid[ids]]
        velocities = data.cvel[ids, 3:] + np.cross(spins, arms)
        return State(positions, axes, kinetic_energy(scene, axes, velocities, spins))

    return Simulation(partial(mujoco.mj_step, model, data, substeps), state, lambda: substeps)
