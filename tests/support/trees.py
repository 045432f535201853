"""Articulations for tests."""

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw

KINDS = {
    "fixed": lw.Fixed,
    "revolute": lw.Revolute,
    "prismatic": lw.Prismatic,
    "cylindrical": lw.Cylindrical,
    "planar": lw.Planar,
    "universal": lw.Universal,
    "spherical": lw.Spherical,
    "cone": lambda a, b, **o: lw.ConeTwist(a, b, **o),
    "point_on_axis": lw.PointOnAxis,
    "parallel": lw.Parallel,
    "free": lw.Generic,
    "hinge_x": lambda a, b, **o: lw.Generic(a, b, free=["ax"], **o),
    "slot": lambda a, b, **o: lw.Generic(a, b, free=["dx", "ay"], **o),
    "cross_zy": lambda a, b, **o: lw.Generic(a, b, free=["dy", "ay", "az"], _cardan=(2, 1), **o),
}


def random_pose(rng):
    return lw.Pose(rng.uniform(-0.5, 0.5, 3), Rotation.from_quat(rng.normal(size=4)))


def random_body(world, rng, **options):
    axes = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    inertia = axes @ np.diag(rng.uniform(0.1, 0.2, 3)) @ axes.T
    position, orientation = random_pose(rng)
    mass = {"mass": rng.uniform(0.5, 2), "center_of_mass": rng.uniform(-0.2, 0.2, 3)}
    return world.add_body(
        position=position, orientation=orientation, inertia=inertia, **mass, **options
    )


def random_tree(seed, kinds=tuple(KINDS), base="ground", reverse=0.5):
    """A branching tree with one joint of each of `kinds`, some pointing at the root, in motion."""
    rng, world = np.random.default_rng(seed), lw.World()
    bodies = [world.ground if base == "ground" else random_body(world, rng, kind=base)]
    if base == "kinematic":
        bodies[0].velocity, bodies[0].angular_velocity = rng.normal(size=(2, 3))
    for kind in rng.permutation(kinds):
        inner = bodies[max(0, len(bodies) - 1 - rng.integers(3))]
        bodies.append(random_body(world, rng))
        ends = (bodies[-1], inner) if rng.random() < reverse else (inner, bodies[-1])
        frames = {"parent_frame": random_pose(rng), "child_frame": random_pose(rng)}
        world.add_joint(KINDS[kind](*ends, **frames))
    arm = world.articulate(bodies[0])
    arm.q = arm.integrate(arm.q, rng.normal(size=arm.ndofs))
    arm.qd = rng.normal(size=arm.ndofs)
    return world, arm, rng


def planar_arm(world, links=2, length=1.0, origin=(0, 0, 0), mass=1.0, **options):
    """Rods along x on hinges about z. The tip is the last link's point (length, 0, 0)."""
    parent, moment = world.ground, mass * length**2 / 12
    for i in range(links):
        at = np.add(origin, (i * length, 0, 0))
        link = world.add_body(
            position=at, mass=mass, center_of_mass=(length / 2, 0, 0), inertia=(0, moment, moment)
        )
        joint = lw.Revolute(parent, link, at=at, axis=(0, 0, 1), **options)
        world.add_joint(joint, reduced=True)
        parent = link
    return joint.articulation


def four_bar(world):
    """Crank 1 at (0, 0), coupler 4 and rocker 2 at (4, 0). Gives the bodies and the joints."""
    x = 1 + (16 - 4 + 9) / 6
    corners = [(0, 0, 0), (1, 0, 0), (x, np.sqrt(16 - (x - 1) ** 2), 0), (4, 0, 0)]
    bars = [
        world.add_body(name, position=at, mass=1.0, inertia=(0.1, 0.1, 0.1))
        for name, at in zip(("crank", "coupler", "rocker"), corners, strict=False)
    ]
    ends = [world.ground, *bars, world.ground]
    joints = [
        world.add_joint(lw.Revolute(a, b, at=at, axis=(0, 0, 1)))
        for a, b, at in zip(ends, ends[1:], corners, strict=False)
    ]
    return bars, joints


def world_inertia(body):
    axes = Rotation.from_quat(body.orientation, scalar_first=True).as_matrix()
    return axes @ body.inertia @ axes.T


def twists(bodies):
    return np.array([[*body.com_velocity, *body.angular_velocity] for body in bodies])


def momentum(bodies):
    """Linear, and angular about the origin."""
    linear = [body.mass * body.com_velocity for body in bodies]
    angular = [
        np.cross(b.com_position, b.mass * b.com_velocity) + b.angular_momentum for b in bodies
    ]
    return np.concatenate((np.sum(linear, 0), np.sum(angular, 0)))


# The Franka Emika Panda's published kinematics: a, d and alpha after Craig, and the limits.
PANDA = [
    (0, 0.333, 0, -2.8973, 2.8973),
    (0, 0, -np.pi / 2, -1.7628, 1.7628),
    (0, 0.316, np.pi / 2, -2.8973, 2.8973),
    (0.0825, 0, np.pi / 2, -3.0718, -0.0698),
    (-0.0825, 0.384, -np.pi / 2, -2.8973, 2.8973),
    (0, 0, np.pi / 2, -0.0175, 3.7525),
    (0.088, 0, np.pi / 2, -2.8973, 2.8973),
]


def panda(world, scale=1.0):
    parent = world.ground
    for i, (a, d, alpha, *limits) in enumerate(PANDA, 1):
        link = world.add_body(f"link{i}", mass=2.0, inertia=np.full(3, 0.02 * scale**2))
        frame = lw.Pose((a * scale, 0, 0), Rotation.from_euler("x", alpha))
        frames = {"parent_frame": frame @ lw.Pose((0, 0, d * scale)), "child_frame": lw.Pose()}
        joint = world.add_joint(lw.Revolute(parent, link, limits=limits, **frames), reduced=True)
        parent = link
    joint.articulation.q = np.array([0, -0.25, 0, -0.75, 0, 0.5, 0.25]) * np.pi
    return joint.articulation
