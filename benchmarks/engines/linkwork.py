"""Linkwork, at its defaults unless a solver is given."""

from collections.abc import Callable
from functools import partial

from scipy.spatial.transform import Rotation

import linkwork as lw
from benchmarks.engines import Simulation, State
from benchmarks.scenes import FRAME, Scene, quaternion


def builder(scene: Scene, solver: lw.Realtime | None = None) -> Callable[[], lw.World]:
    """A function that makes the scene's world, and does nothing but call Linkwork."""
    bodies = [
        (b.position.tolist(), quaternion(b.axes).tolist(), b.mass, b.inertia.tolist())
        for b in scene.bodies
    ]
    joints = [(j.parent, j.child, j.at.tolist(), j.hinge) for j in scene.joints]

    def build() -> lw.World:
        world = lw.World(solver=solver or lw.Realtime())
        handles = [
            world.add_body(position=position, orientation=orientation, mass=mass, inertia=inertia)
            for position, orientation, mass, inertia in bodies
        ]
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
