"""Small worlds in two dimensions."""

import math
from itertools import pairwise

import numpy as np

import linkwork as lw

G = 9.81


def rod(world, start, end, mass=1.0, name=None, **options):
    """A thin uniform one, whose x runs from `start` to `end`."""
    (x, y), middle = np.subtract(end, start), np.add(start, end) / 2
    inertia, angle = mass * (x * x + y * y) / 12, math.atan2(y, x)
    return world.add_body(
        name, position=middle, orientation=angle, mass=mass, inertia=inertia, **options
    )


def four_bar(world, reduced=False):
    """Crank 1, coupler 4, rocker 2, on pivots 4 apart. Gives its joints, from the crank's on."""
    points = [(0.0, 0.0), (1.0, 0.0), (4.5, math.sqrt(3.75)), (4.0, 0.0)]
    links = [rod(world, a, b) for a, b in pairwise(points)]
    ends = [world.ground, *links, world.ground]
    return [
        world.add_joint(lw.Revolute(a, b, at=at), reduced=reduced and b is not world.ground)
        for a, b, at in zip(ends, ends[1:], points, strict=False)
    ]


def arm(world, links=2, floating=False, **options):
    """Links of 1 m along x, with their origins on their hinges."""
    parent = world.add_body("base", mass=2.0, inertia=0.3) if floating else world.ground
    for i in range(links):
        link = world.add_body(
            f"link{i}", position=(i, 0), mass=1.0, inertia=1 / 12, center_of_mass=(0.5, 0)
        )
        joint = lw.Revolute(parent, link, at=(i, 0), name=f"joint{i}", **options)
        parent = world.add_joint(joint, reduced=True).child
    return joint.articulation


def shape(rng, size=0.3, **options):
    kind, r = rng.integers(4), size * rng.uniform(0.5, 1.0)
    if kind == 0:
        return lw.Circle(r, **options)
    if kind == 1:
        return lw.Box((2 * r, size), **options)
    if kind == 2:
        return lw.Capsule(r / 2, size, **options)
    angles = (np.arange(count := rng.integers(3, 9)) + rng.uniform(0, 0.5, count)) / count
    corners = np.exp(2j * np.pi * angles) * r
    return lw.Polygon(np.column_stack((corners.real, corners.imag)), **options)


def workshop(solver=None, collide=True):
    """Some of everything, in motion."""
    world, rng = lw.World2D(solver=solver or lw.Realtime()), np.random.default_rng(1)
    ground = world.ground
    ground.add_shape(lw.Plane(pose=lw.Pose((0, -3), 0.05), collide=collide))
    robot = arm(world, floating=True, drive=lw.Drive(stiffness=30.0, damping=3.0))
    crank, *_ = four_bar(world)
    crank.drive = lw.Motor(3.0, max_force=200.0)
    loose = [
        world.add_body(
            f"loose{i}",
            position=(0.8 * i - 9, -2.2 + 0.1 * i),
            orientation=i,
            velocity=(1 - i % 3, 0),
            angular_velocity=i - 3.0,
            shapes=[shape(rng, density=10, collide=collide, pose=lw.Pose((0.02, 0), 0.3))],
        )
        for i in range(8)
    ]
    a, b, c, d, e, f = (rod(world, (10 + i, 0), (11 + i, 0.3), name=f"rod{i}") for i in range(6))
    slide = world.add_joint(lw.Prismatic(ground, a, axis=(1, 2), limits=(-0.5, 0.5), damping=1.0))
    pin = world.add_joint(lw.Revolute(a, b, at=(11, 0), softness=lw.Softness(hertz=20)))
    world.add_joint(lw.Coupling(slide, pin, ratio=2.0))
    world.add_joint(lw.PinSlot(b, c, at=(12, 0), limits={"dx": (-0.2, 0.2)}))
    world.add_joint(lw.Fixed(c, d, at=(13, 0)))
    world.add_joint(lw.Distance(ground, d, at=(13, 3), limits=(0, 3.0)))
    world.add_joint(lw.Generic(d, e, at=(14, 0), fix=["az"], stiffness=50.0))
    world.add_force(lw.Bushing(ground, f, stiffness=(40, 60), angular_stiffness=3.0, damping=0.1))
    world.add_force(lw.Spring(e, f, stiffness=20.0))
    world.add_force(lw.TorsionSpring(e, f, stiffness=2.0, angle=0.3))
    world.add_force(lw.Force(f, (1, 2), point=(0.2, 0), local=True))
    world.add_force(lw.Torque(loose[0], 0.01))
    robot.q, robot.qd = (20, 5, 0.3, 0.2, -0.4), (1, 2, 0.5, 0, 1)
    robot.effort = (0.1, 39.0, 0.2, 0, 0)
    robot.set_task_target("link1", position=(21, 6), point=(1, 0))
    return world


def off_plane(world):
    """The largest part of the engine's state that leads out of the plane."""
    rows = world._engine.bodies.rows
    pose, twist = rows["pose"], rows["twist"]
    parts = (
        pose["position"][:, 2],
        pose["orientation"][:, 1:3],
        twist["linear"][:, 2],
        twist["angular"][:, :2],
    )
    return max(np.abs(part).max() for part in parts)
