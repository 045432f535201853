"""Scenes that belong to no engine. SI units, z up; every body starts at rest."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

GRAVITY = 9.81
FRAME = 1 / 60
GROUND = -1
LINK = 0.2  # the length of a chain's link

Array = np.ndarray[Any, np.dtype[np.float64]]


@dataclass
class Body:
    position: Array  # of the mass centre
    axes: Array  # the principal axes, as columns
    mass: float
    inertia: Array


@dataclass
class Joint:
    parent: int  # GROUND or an earlier body
    child: int  # a child's first joint belongs to the spanning tree
    at: Array
    hinge: bool = False  # about y; otherwise a ball joint


@dataclass
class Scene:
    frames: int
    bodies: list[Body] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    drop: float | None = None  # the potential energy at release, above that of the lowest pose

    def add(self, body: Body, parent: int, at: Array, *, hinge: bool = False) -> int:
        self.bodies.append(body)
        self.joints.append(Joint(parent, len(self.bodies) - 1, at, hinge))
        return len(self.bodies) - 1

    def axes(self, body: int) -> Array:
        return np.eye(3) if body == GROUND else self.bodies[body].axes

    def to_local(self, body: int, at: Array) -> Array:
        return at if body == GROUND else self.axes(body).T @ (at - self.bodies[body].position)


def vector(x: float, y: float, z: float) -> Array:
    return np.array([x, y, z], float)


def quaternion(axes: Array) -> Array:
    return Rotation.from_matrix(axes).as_quat(scalar_first=True)


def _pitch(angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


def _rod(start: Array, end: Array) -> Body:
    """A cylinder of 1 kg and radius 0.02 m, between two points that have the same y."""
    span, radius = end - start, 0.02
    across = (3 * radius**2 + float(span @ span)) / 12
    axes = _pitch(np.arctan2(-span[2], span[0]))
    return Body((start + end) / 2, axes, 1.0, vector(radius**2 / 2, across, across))


def _ball(position: Array, mass: float, radius: float) -> Body:
    return Body(position, np.eye(3), mass, np.full(3, 0.4 * mass * radius**2))


def chains(links: int, frames: int, count: int = 1) -> Scene:
    """Rods on ball joints, released level. Several chains hang 1 m apart."""
    scene = Scene(frames)
    for y in range(count):
        last = GROUND
        for link in range(links):
            start = vector(LINK * link, y, 0)
            last = scene.add(_rod(start, start + vector(LINK, 0, 0)), last, start)
    return scene


def heavy_chain() -> Scene:
    links, radius = 30, 0.2
    scene, end = chains(links, frames=300), vector(LINK * links, 0, 0)
    scene.add(_ball(end + vector(radius, 0, 0), 1000.0, radius), links - 1, end)
    scene.drop = sum(GRAVITY * body.mass * body.position[0] for body in scene.bodies)
    return scene


def net(side: int) -> Scene:
    """A square of balls, released level. Its first row is fixed, and so part of the ground."""
    scene, spacing = Scene(180), 0.1
    for row in range(1, side):
        for column in range(side):
            centre, above = spacing * vector(row, column, 0), max(len(scene.bodies) - side, GROUND)
            ball = scene.add(_ball(centre, 1.0, 0.04), above, centre - vector(spacing / 2, 0, 0))
            if column:
                scene.joints.append(Joint(ball - 1, ball, centre - vector(0, spacing / 2, 0)))
    scene.drop = sum(GRAVITY * (body.position[0] - spacing / 2) for body in scene.bodies)
    return scene


def bridge(planks: int) -> Scene:
    """Hinged planks that are 2% longer than their span, released on a circular arc."""
    span = planks / 1.02
    turn = brentq(lambda a: np.sin(planks * a / 2) / np.sin(a / 2) - span, 1e-6, 2 / planks)
    scene, end, size = Scene(300), vector(0, 0, 0), vector(0.8, 1.8, 0.12)
    mass = 400 * float(size.prod())
    inertia = mass * (size @ size - size**2) / 12
    for plank in range(planks):
        axes = _pitch(turn * ((planks - 1) / 2 - plank))
        along = size[0] * axes[:, 0]
        scene.add(Body(end + along / 2, axes, mass, inertia), plank - 1, end, hinge=True)
        end = end + along
    scene.joints.append(Joint(GROUND, planks - 1, end, hinge=True))
    return scene


def four_bar() -> Scene:
    """A crank-rocker whose crank is released at 60 degrees."""
    crank, coupler, rocker, base = 0.4, 1.0, 0.8, 1.0

    def corners(angle: float) -> list[Array]:
        b, d = crank * vector(np.cos(angle), 0, np.sin(angle)), vector(base, 0, 0)
        span = np.linalg.norm(d - b)
        lift = np.arccos((coupler**2 + span**2 - rocker**2) / (2 * coupler * span))
        return [vector(0, 0, 0), b, b + _pitch(-lift) @ (d - b) * coupler / span, d]

    def energy(angle: float) -> float:
        return GRAVITY * float(sum(corner[2] for corner in corners(angle)))

    scene, points = Scene(600), corners(np.pi / 3)
    for bar in range(3):
        scene.add(_rod(points[bar], points[bar + 1]), bar - 1, points[bar], hinge=True)
    scene.joints.append(Joint(GROUND, 2, points[3], hinge=True))
    scene.drop = energy(np.pi / 3) - min(map(energy, np.linspace(0, 2 * np.pi, 721)))
    return scene
