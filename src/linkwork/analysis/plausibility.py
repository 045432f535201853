"""Slips that a model can have without being refused: wrong units, stray parts, a rough start."""

import math
from collections.abc import Iterator

import numpy as np

from linkwork.analysis.findings import ERROR, INFO, WARNING, Finding, counted
from linkwork.analysis.groups import groups
from linkwork.analysis.rows import is_dynamic, prescribed_rows
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.records.world import Radial
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.forces.laws import ExpressionForce, Law
from linkwork.model.forces.loads import Load
from linkwork.model.forces.springs import Spring
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.joint import Joint
from linkwork.model.world import World

TRIANGLE = 1e-9  # of the largest moment
ZERO_LENGTH = 1e-9  # m
EARTH = (9.0, 10.5)  # m/s^2
LONGEST = 100.0  # m
MASSES = (1e-6, 1e5)  # kg
REACH, MARGIN = 3.0, 0.05  # diagonals of a body's inertia box, and m
PRELOADED = 0.5  # of a spring's length
TRANSIENT = 0.5  # of gravity


def total_mass(world: World) -> float:
    return math.fsum(body._record().mass for body in _dynamic(world))


def _dynamic(world: World) -> list[Body]:
    return [body for body in world.bodies.values() if is_dynamic(body)]


def _centre(body: Body) -> Vec3:
    return Vec3(*body._record().pose.position)


def _points(joint: Connection) -> list[Vec3]:
    ends = zip((joint.parent, joint.child), joint._frames(), strict=True)
    return [(body._frame() @ frame).position for body, frame in ends]


def _placed_joints(world: World) -> list[Joint]:
    return [j for j in world.joints.values() if j._record().radial != Radial.COUPLING and j.enabled]


def masses(world: World) -> Iterator[Finding]:
    bodies = _dynamic(world)
    for body in bodies:
        mass, (least, middle, most) = body._record().mass, sorted(body._record().moments)
        if least < 0.0 or most - middle - least > TRIANGLE * most:
            yield Finding(
                ERROR,
                "inertia_impossible",
                body.name,
                f"{body} has the principal moments {least:g}, {middle:g} and {most:g} kg m^2. "
                "No moment can be negative, or larger than the sum of the other two.",
            )
        if mass and not MASSES[0] <= mass <= MASSES[1]:
            message = f"{body} has a mass of {mass:g} kg. Check that it is in kilograms."
            yield Finding(WARNING, "units_mass", body.name, message)
    message = f"The mass of its {counted(len(bodies), 'moving body', 'moving bodies')} is"
    yield Finding(INFO, "total_mass", "", f"{message} {total_mass(world):.6g} kg.")


def units(world: World) -> Iterator[Finding]:
    if (gravity := math.hypot(*world.gravity)) and not EARTH[0] <= gravity <= EARTH[1]:
        message = f"Gravity is {gravity:g} m/s^2, where the Earth's is 9.81. Check its units."
        yield Finding(WARNING, "units_gravity", "", message)
    points = [_centre(body) for body in _dynamic(world)]
    points += [_points(joint)[1] for joint in _placed_joints(world)]
    if points and (span := np.ptp(points, axis=0).max()) > LONGEST:
        message = f"The model spans {span:g} m. Check that its lengths are in metres."
        yield Finding(WARNING, "units_length", "", message)


def far_joints(world: World) -> Iterator[Finding]:
    """A box of a body's inertia has a diagonal of sqrt(6 (I1 + I2 + I3) / m)."""
    for joint in _placed_joints(world):
        beyond = {}
        for body, point in zip((joint.parent, joint.child), _points(joint), strict=True):
            if is_dynamic(body):
                record, distance = body._record(), math.dist(point, _centre(body))
                square = 6.0 * sum(record.moments) / record.mass if record.mass else 0.0
                # A point mass has no size to go by.
                far = square > 0.0 and distance > REACH * math.sqrt(square) + MARGIN
                beyond[body] = distance if far else 0.0
        if beyond and all(beyond.values()):
            body = min(beyond, key=beyond.__getitem__)
            yield Finding(
                WARNING,
                "joint_far",
                joint.name,
                f"{joint} is {beyond[body]:.3g} m from {body}, far outside a body of that inertia. "
                "Check its location, which in a file is the world's origin unless it is given.",
            )


def springs(world: World) -> Iterator[Finding]:
    for force in (force for force in world.forces.values() if force.enabled):
        if isinstance(force, Spring):
            length = force.length
        elif isinstance(force, ExpressionForce) and not force._aim:
            length = force._pushes[0].read().position
        else:
            continue
        if length < ZERO_LENGTH:
            message = f"The two points of {force} coincide, so it has no direction. Move one."
            yield Finding(ERROR, "spring_zero_length", force.name, message)
        elif isinstance(force, Spring) and abs(force.rest_length - length) > PRELOADED * length:
            message = f"{force} is {length:.4g} m long, and slack at {force.rest_length:.4g} m."
            yield Finding(INFO, "spring_preload", force.name, message)


def connections(world: World) -> Iterator[Finding]:
    """A body with a shape that collides may rest on others, so it counts as held."""
    ties: dict[Body, list[object]] = {body: [] for body in _dynamic(world)}
    held = {body for body in ties if any(shape.collide for shape in body.shapes)}
    loaded = set()
    for thing in (t for t in (*world.joints.values(), *world.forces.values()) if t.enabled):
        if isinstance(thing, Load):
            loaded.add(thing.body)
            continue
        if isinstance(thing, Law):
            ends = thing._span.body1, thing._span.body2
        else:
            ends = thing.parent, thing.child
        for body in filter(ties.__contains__, ends):
            ties[body].append(thing)
            held |= set() if all(end in ties for end in ends) else {body}
    for first, *others in (group for group in groups(ties) if held.isdisjoint(group)):
        if others or first in loaded:
            names = checks.listing(body.name for body in (first, *others))
            yield Finding(INFO, "not_grounded", first.name, f"Nothing ties {names} to the ground.")
        else:
            message = f"No joint or force acts on {first}."
            yield Finding(INFO, "unconnected", first.name, message)


def unused(world: World) -> Iterator[Finding]:
    for section, names in world._settings.unused.items():
        if names:
            message = f"Nothing uses the {section} {checks.listing(names)}."
            yield Finding(INFO, f"unused_{section}", names[0], message)


def start(world: World) -> Iterator[Finding]:
    """From the accelerations, so the joints should be closed."""
    readings, still = {}, True
    for body in world.bodies.values():
        read = body._read(forces=True)
        readings[body] = math.hypot(*read.com_acceleration)
        motion = (*read.com_velocity, *read.angular_velocity, *read.angular_acceleration)
        still &= not (any(motion) or readings[body])
    gravity = math.hypot(*world.gravity)
    scripted = any(joint and prescribed_rows(joint) for joint in world._joints._by_row)
    if still and not (gravity or scripted or world._engine.signals.forces):
        message = "Nothing moves or is pushed. A file has no gravity unless it gives one."
        yield Finding(INFO, "no_motion", "", message)
    if gravity and (quick := [body for body in readings if readings[body] > TRANSIENT * gravity]):
        worst = max(quick, key=readings.__getitem__)
        more = f", and {len(quick) - 1} more at over half of gravity" * (len(quick) > 1)
        yield Finding(
            INFO,
            "start_transient",
            worst.name,
            f"{worst} accelerates at {readings[worst]:.3g} m/s^2{more}. To start from "
            "equilibrium, use solve_statics, or statics: true in a file.",
        )
