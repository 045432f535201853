"""Scenes with a floor that belong to no engine, and how Linkwork and Rapier build them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw
from benchmarks.measure import seconds
from benchmarks.scenes import FRAME, GRAVITY, Array, vector

LAYERS = 10
# The parent, y, z of the jointed and of the far end, kg, radius, and whether it is on a hinge.
_TRUNK = [(None, 0.0, 1.45, 1.0, 25.0, 0.12, False), (0, 0.0, 1.6, 1.7, 5.0, 0.09, False)]
_LIMBS = [
    part
    for side, first in ((1, 2), (-1, 6))
    for part in (
        (0, 0.22 * side, 1.45, 1.15, 2.0, 0.04, False),
        (first, 0.22 * side, 1.15, 0.85, 1.5, 0.04, True),
        (0, 0.1 * side, 0.9, 0.48, 7.0, 0.06, False),
        (first + 2, 0.1 * side, 0.48, 0.05, 4.0, 0.05, True),
    )
]
BALL_LIMIT, HINGE_LIMIT = 0.8, 1.2


class Solid(NamedTuple):
    """A box; or with a radius, a capsule along z whose axis has the length `2 * half[2]`."""

    position: Array
    turn: Rotation
    half: Array
    radius: float
    mass: float
    inertia: Array


class Link(NamedTuple):
    parent: int
    child: int
    at: Array
    hinge: bool  # about the child's y; otherwise a ball joint


@dataclass
class Heap:
    frames: int
    friction: float
    solids: list[Solid] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    def to_local(self, solid: int, at: Array) -> Array:
        position, turn, *_ = self.solids[solid]
        return np.asarray(turn.inv().apply(at - position))


class Simulation(NamedTuple):
    step: Callable[[], object]  # by one frame
    poses: Callable[[], tuple[Array, Rotation]]


class Score(NamedTuple):
    gap: float  # the largest distance between a joint's two points, in any frame
    depth: float  # the same of a solid below the floor
    lost: int  # solids that end under the floor, or far from where they began
    seconds: float  # of stepping


def ragdolls(count: int) -> Heap:
    """On a grid of 2.5 m, leaning at random, with their feet about 1 m up."""
    heap, random = Heap(180, 1.0), np.random.default_rng(0)
    for doll in range(count):
        origin = vector(2.5 * (doll % 10), 2.5 * (doll // 10), 1)
        lean, first = Rotation.from_rotvec((0, random.uniform(-0.6, 0.6), 0)), len(heap.solids)
        for parent, y, near, far, mass, radius, hinge in _TRUNK + _LIMBS:
            across = (3 * radius**2 + (near - far) ** 2) / 12
            centre, at = origin + lean.apply([(0, y, (near + far) / 2), (0, y, near)])
            inertia = mass * vector(across, across, radius**2 / 2)
            half = vector(0, 0, abs(near - far) / 2)
            heap.solids.append(Solid(centre, lean, half, radius, mass, inertia))
            if parent is not None:
                heap.links.append(Link(first + parent, len(heap.solids) - 1, at, hinge))
    return heap


def boxes(count: int) -> Heap:
    """Cubes of 0.5 m, with 0.1 m between the layers. Each is a little off its place, and turned."""
    heap, random = Heap(120, 0.5), np.random.default_rng(0)
    side, half, mass = int(np.ceil(np.sqrt(count / LAYERS))), vector(0.25, 0.25, 0.25), 125.0
    for index in range(count):
        column, layer = divmod(index, LAYERS)
        place = vector(0.75 * (column % side), 0.75 * (column // side), 0.35 + 0.6 * layer)
        place[:2] += random.uniform(-0.08, 0.08, 2)
        turn = Rotation.from_rotvec((0, 0, random.uniform(-0.2, 0.2)))
        heap.solids.append(Solid(place, turn, half, 0.0, mass, mass * 2 / 3 * half**2))
    return heap


def in_linkwork(heap: Heap) -> Simulation:
    world, bodies = lw.World(), []
    world.ground.add_shape(lw.Plane(friction=heap.friction))
    shapes: dict[tuple[float, ...], lw.Shape] = {}
    for position, turn, half, radius, mass, inertia in heap.solids:
        if (key := (radius, *half)) not in shapes:
            make = partial(lw.Capsule, radius, 2 * half[2]) if radius else partial(lw.Box, 2 * half)
            shapes[key] = make(friction=heap.friction)
        stated = {"mass": mass, "inertia": inertia, "shapes": [shapes[key]]}
        bodies.append(world.add_body(position=position, orientation=turn, **stated))
    for parent, child, at, hinge in heap.links:
        ends, turn = (bodies[parent], bodies[child]), heap.solids[child].turn
        if hinge:
            limits = (-HINGE_LIMIT, HINGE_LIMIT)
            world.add_joint(lw.Revolute(*ends, at=at, axis=turn.apply((0, 1, 0)), limits=limits))
        else:
            cone = {"swing": BALL_LIMIT, "twist": BALL_LIMIT}
            world.add_joint(lw.ConeTwist(*ends, at=at, axis=turn.apply((0, 0, 1)), **cone))

    def poses() -> tuple[Array, Rotation]:
        rows = world.poses.copy()
        return rows[:, :3], Rotation.from_quat(rows[:, 3:], scalar_first=True)

    return Simulation(partial(world.step, FRAME), poses)


def in_rapier(heap: Heap) -> Simulation:
    """At its defaults, without sleeping. Its ball joints have a limit about each axis."""
    import rapier3d as rp

    def isometry(position: Array, turn: Rotation) -> Any:
        return rp.Isometry3(tuple(position), rp.Rotation3.from_scaled_axis(tuple(turn.as_rotvec())))

    world, handles = rp.PhysicsWorld(gravity=(0, 0, -GRAVITY)), []
    assert world.num_threads == 1
    world.physics_pipeline.counters.disable()
    world.integration_parameters.dt = FRAME
    world.add_body(rp.RigidBody.fixed(), [rp.Collider.halfspace((0, 0, 1)).friction(heap.friction)])
    for position, turn, half, radius, mass, inertia in heap.solids:
        body = rp.RigidBody.dynamic().position(isometry(position, turn)).can_sleep(False)
        body = body.additional_mass_properties(rp.MassProperties((0, 0, 0), mass, tuple(inertia)))
        shape = rp.Collider.capsule_z(half[2], radius) if radius else rp.Collider.cuboid(*half)
        handles.append(world.add_body(body, [shape.density(0).friction(heap.friction)]))
        world.rigid_bodies[handles[-1]].recompute_mass_properties_from_colliders(world.colliders)
    masks, angles = rp.JointAxesMask, (rp.JointAxis.ANG_X, rp.JointAxis.ANG_Y, rp.JointAxis.ANG_Z)
    for parent, child, at, hinge in heap.links:
        x_axis = Rotation.from_rotvec((0, 0, np.pi / 2) if hinge else (0, np.pi / 2, 0))
        first, second = (isometry(heap.to_local(end, at), x_axis) for end in (parent, child))
        locked = masks.LOCKED_REVOLUTE_AXES if hinge else masks.LOCKED_SPHERICAL_AXES
        joint = rp.GenericJointBuilder(locked).local_frame1(first).local_frame2(second)
        for axis, limit in (
            [(angles[0], HINGE_LIMIT)] if hinge else [(a, BALL_LIMIT) for a in angles]
        ):
            joint = joint.limits(axis, -limit, limit)
        built = joint.contacts_enabled(False).build()
        world.impulse_joints.insert(handles[parent], handles[child], built)

    def poses() -> tuple[Array, Rotation]:
        bodies = (world.rigid_bodies[handle] for handle in handles)
        rows = np.array([(*body.translation, *body.rotation.scaled_axis) for body in bodies])
        return rows[:, :3], Rotation.from_rotvec(rows[:, 3:])

    return Simulation(world.step, poses)


def score(simulation: Simulation, heap: Heap) -> Score:
    """Run a scene, and judge the poses after every frame."""
    halves = np.array([solid.half for solid in heap.solids])
    radii = np.array([solid.radius for solid in heap.solids])
    starts = np.array([solid.position for solid in heap.solids])
    ends = np.array([link[:2] for link in heap.links], int).reshape(-1, 2)
    points = np.array([[heap.to_local(end, link.at) for end in link[:2]] for link in heap.links])
    gap = depth = spent = 0.0
    for _ in range(heap.frames):
        spent += seconds(simulation.step)
        positions, turns = simulation.poses()
        axes = turns.as_matrix()
        depth = max(depth, ((halves * abs(axes[:, 2])).sum(axis=1) + radii - positions[:, 2]).max())
        if heap.links:
            at = positions[ends] + np.einsum("jeab,jeb->jea", axes[ends], points)
            gap = max(gap, np.linalg.norm(at[:, 0] - at[:, 1], axis=1).max())
    near = np.linalg.norm(positions - starts, axis=1) < 3 * starts[:, 2].max()
    return Score(float(gap), float(depth), int(np.sum(~near | (positions[:, 2] < 0))), spent)
