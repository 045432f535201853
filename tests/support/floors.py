"""Worlds with a floor, and things to put on it."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw
from support.rig import G, Rig


def floored(hertz=60, *, friction=0.5, restitution=0.0, **options):
    """A rig whose `floor` is the plane z = 0."""
    rig = Rig(hertz, **options)
    plane = lw.Plane(friction=friction, restitution=restitution)
    rig.floor = rig.world.add_body("floor", kind="static", shapes=[plane])
    return rig


def tilted(slope, heading=0.0):
    """The gravity that makes the floor a slope."""
    along = math.sin(slope)
    return G * np.array([along * math.cos(heading), along * math.sin(heading), -math.cos(slope)])


def crate(rig, position, size=(1.0, 1.0, 1.0), mass=1.0, friction=0.5, **options):
    shapes = [lw.Box(size, friction=friction)]
    return rig.world.add_body(position=position, mass=mass, shapes=shapes, **options)


def ball(rig, position, radius=0.1, mass=1.0, restitution=0.0, friction=0.5, **options):
    shapes = [lw.Sphere(radius, restitution=restitution, friction=friction)]
    return rig.world.add_body(position=position, mass=mass, shapes=shapes, **options)


def run(rig, seconds):
    rig.world.step(rig.dt, round(seconds / rig.dt))


def depth(world):
    """Of the deepest overlap."""
    return -min((contact.gap for contact in world.contacts), default=0.0)


def jumble(seed, hertz=60, **options):
    """Loose solids and passive chains of very different masses, about to fall on one another."""
    random = np.random.default_rng(seed)
    rig = floored(hertz, friction=random.uniform(0.1, 1.2), reduced=seed % 2 == 1, **options)

    def surface():
        return {"friction": random.uniform(0, 1.2), "density": 10 ** random.uniform(1.5, 4)}

    for level in range(6):
        at = np.array([*random.uniform(-0.25, 0.25, 2), 0.8 + 1.3 * level])
        turn, sizes = Rotation.random(rng=random), random.uniform(0.1, 0.25, 3)
        solids = (lw.Box, 2 * sizes), (lw.Sphere, sizes[0]), (lw.Cylinder, *sizes[:2])
        if (choice := random.integers(5)) < len(solids):
            kind, *measures = solids[choice]
            shapes = [kind(*measures, **surface())]
            spin = random.normal(0, 2, 3)
            rig.world.add_body(position=at, orientation=turn, angular_velocity=spin, shapes=shapes)
            continue
        along, last = turn.apply((0, 0, 0.3)), None
        for link in range(-1, 3):
            shapes = [lw.Capsule(sizes[0] / 3, 0.15, **surface())]
            place = at + (link - 0.5) * along
            body = rig.world.add_body(position=place, orientation=turn, shapes=shapes)
            if last and choice == 3:
                hinge = {"axis": turn.apply((1, 0, 0)), "limits": (-1, 1)}
                rig.join(lw.Revolute, last, body, at=place - along / 2, **hinge)
            elif last:
                rig.join(
                    lw.ConeTwist, last, body, at=place - along / 2, axis=along, swing=0.8, twist=0.5
                )
            last = body
    return rig
