"""Linkwork, at its defaults unless a solver is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw
from benchmarks.engines import Simulation, State
from benchmarks.scenes import FRAME, Body, Scene, quaternion


def _arguments(body: Body) -> dict[str, Any]:
    turned = {} if (body.axes == np.eye(3)).all() else {"orientation": quaternion(body.axes)}
    position, inertia = body.position.tolist(), body.inertia.tolist()
    return {"position": position, "mass": body.mass, "inertia": inertia, **turned}


def builder(scene: Scene, solver: lw.Realtime | None = None) -> Callable[[], lw.World]:
    """A function that makes the scene's world, and does nothing but call Linkwork."""
    bodies = [_arguments(body) for body in scene.bodies]
    joints = [(j.parent, j.child, j.at.tolist(), j.hinge) for j in scene.joints]

    def build() -> lw.World:
        world = lw.World(solver=solver or lw.Realtime())
        handles = [world.add_body(**arguments) for arguments in bodies]
        handles.append(world.ground)
        for parent, child, at, hinge in joints:
            if hinge:
                world.add_joint(lw.Revolute(handles[parent], handles[child], at=at, axis=(0, 1, 0)))
            else:
                world.add_joint(lw.Spherical(handles[parent], handles[child], at=at))
        return world

    return build


def simulation(scene: Scene, solver: lw.Realtime | None = None) -> Simulation:
    world = builder(scene, solver)()

    def state() -> State:
        poses = world.poses.copy()
        axes = Rotation.from_quat(poses[:, 3:], scalar_first=True).as_matrix()
        return State(poses[:, :3], axes, world.kinetic_energy)

    return Simulation(partial(world.step, FRAME), state, lambda: world.substeps)
