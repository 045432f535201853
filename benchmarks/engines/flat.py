"""Engines in two dimensions, for scenes that keep to the xz plane. Its z becomes their y."""

import math
from functools import partial

import numpy as np

import linkwork as lw
from benchmarks.engines import Simulation, State
from benchmarks.scenes import FRAME, GRAVITY, Array, Body, Scene


def _xy(vector: Array) -> tuple[float, float]:
    return float(vector[0]), float(vector[2])


def _angle(body: Body) -> float:
    return math.atan2(body.axes[2, 0], body.axes[0, 0])


def _state(poses: Array, kinetic_energy: float) -> State:
    x, y, angle = poses.T
    cos, sin, zero = np.cos(angle), np.sin(angle), 0 * x
    axes = np.array([[cos, zero, -sin], [zero, zero + 1, zero], [sin, zero, cos]])
    return State(np.column_stack((x, zero, y)), axes.transpose(2, 0, 1), kinetic_energy)


def linkwork(scene: Scene, solver: lw.Realtime | None = None) -> Simulation:
    world = lw.World2D(solver=solver or lw.Realtime())
    bodies = [
        world.add_body(
            position=_xy(b.position), orientation=_angle(b), mass=b.mass, inertia=b.inertia[1]
        )
        for b in scene.bodies
    ]
    bodies.append(world.ground)
    for joint in scene.joints:
        world.add_joint(lw.Revolute(bodies[joint.parent], bodies[joint.child], at=_xy(joint.at)))
    return Simulation(
        partial(world.step, FRAME),
        lambda: _state(world.poses, world.kinetic_energy),
        lambda: world.substeps,
    )


def pymunk(scene: Scene, substeps: int, iterations: int) -> Simulation:
    import pymunk

    space, h = pymunk.Space(), FRAME / substeps
    space.gravity, space.iterations = (0.0, -GRAVITY), iterations
    bodies = [pymunk.Body(body.mass, body.inertia[1]) for body in scene.bodies]
    for made, body in zip(bodies, scene.bodies, strict=True):
        made.position, made.angle = _xy(body.position), _angle(body)
    space.add(*bodies)
    ends = [*bodies, space.static_body]
    for joint in scene.joints:
        space.add(pymunk.PivotJoint(ends[joint.parent], ends[joint.child], _xy(joint.at)))

    def step() -> None:
        for _ in range(substeps):
            space.step(h)

    def state() -> State:
        poses = np.array([(*body.position, body.angle) for body in bodies])
        twists = np.array([(*body.velocity, body.angular_velocity) for body in bodies])
        inertias = np.array([(body.mass, body.mass, body.moment) for body in bodies])
        return _state(poses, float((inertias * twists**2).sum()) / 2)

    return Simulation(step, state, lambda: substeps)
