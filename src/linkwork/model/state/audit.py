"""Checks that the rows of a snapshot, whose values are each in range, also fit together."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.engine import Engine
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.records.world import BodyKind, Direction, DriveKind, JointState, Radial
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.shapes import Plane
from linkwork.model.forces.springs import Elastic
from linkwork.model.frames import frame_in
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.joint import SIX, Joint
from linkwork.model.joints.kinds import Generic
from linkwork.model.joints.radial import Distance
from linkwork.model.planar import lies_flat


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise ModelError(complaint)


def _each(table: str, rows: Rows, holds: Any, complaint: str) -> None:
    for index in np.flatnonzero(~holds)[:1]:
        raise ModelError(f"row {rows[index]} of its {table} {complaint}")


def check_pools(engine: Engine, rows: Mapping[str, Rows], age: int) -> None:
    """`rows` are those in use, and `age` is that of the next joint."""
    _check_joints(engine, rows["joints"], age)
    used, every = rows["axes"], engine.joints.rows["axes"]
    axes, owners = engine.axes.rows[used], np.nonzero(every)[0]
    require(np.array_equal(np.sort(every[every != 0]), used), "its joints do not fit its axes")
    own = engine.axes.rows["joint"][every[every != 0]] == owners
    _each("joints", owners, own, "has another's axis")
    lower, upper = axes["lower"], axes["upper"]
    _each("axes", used, (lower <= upper) & (lower < np.inf) & (upper > -np.inf), "has no range")
    used, signals = rows["signals"], engine.signals.rows[rows["signals"]]
    joints, read = signals["joint"], engine.joints.rows["signal"]
    _each("signals", used, (joints == 0) | (read[joints] == used), "is not its joint's")
    _each(
        "signals", used, (joints == 0) | (every[joints, signals["direction"]] != 0), "has no axis"
    )
    sole = (every[joints] != 0).sum(axis=1) <= 1
    _each("signals", used, sole, "is of a joint with several axes")
    require(np.count_nonzero(read) == np.count_nonzero(joints), "its joints do not fit its signals")
    loaded = engine.bodies.rows["first_load"].any()
    require(len(rows["loads"]) or not loaded, "its bodies have loads that are not there")


def _check_joints(engine: Engine, used: Rows, age: int) -> None:
    every, kinds = engine.joints.rows, engine.bodies.rows["kind"]
    joints = every[used]

    def each(holds: Any, complaint: str) -> None:
        _each("joints", used, holds, complaint)

    coupling = joints["radial"] == Radial.COUPLING
    for end, side in (("parent", "leader"), ("child", "follower")):
        each(kinds[joints[end]] != BodyKind.VACANT, f"has no {end}")
        tap = joints[side]
        each((tap["joint"] != 0) == coupling, f"has a {side} and is no coupling, or the reverse")
        tapped = every[tap["joint"]]
        free = (tapped["fixed"] >> tap["direction"]) & 1 == 0
        free &= (tap["direction"] != Direction.RADIAL) | (tapped["radial"] != Radial.NONE)
        older = (tapped["state"] != JointState.VACANT) & (tapped["age"] < joints["age"])
        fits = (tapped["radial"] != Radial.COUPLING) & (tapped["child"] == joints[end])
        each(~coupling | (free & older & fits), f"cannot have that {side}")
    each(coupling | (joints["parent"] != joints["child"]), "ties a body to itself")
    each(joints["first_axis"] != joints["second_axis"], "swings twice about one axis")
    radial = (joints["fixed"] > SIX) | (joints["axes"][:, Direction.RADIAL] != 0)
    each(~radial | (joints["radial"] != Radial.NONE), "has no radial direction")
    each(~coupling | ~joints["axes"][:, : Direction.RADIAL].any(axis=1), "has axes it cannot use")
    each(joints["age"] < age, "is younger than its ledger says")
    require(len(np.unique(joints["age"])) == len(used), "two of its joints have one age")


def check_body(body: Body, record: Any) -> None:
    stated = body._stated
    if min(record.moments) < 0.0 and not stated.lenient:
        raise ModelError(f"{body} has a negative inertia")
    if body._world._space.flat:
        leaving = record.twist.linear[2] or any(record.twist.angular[:2])
        if leaving or not (
            lies_flat(frame_in(record.pose)) and lies_flat(frame_in(record.principal))
        ):
            raise ModelError(f"{body} is not in the plane of a world in 2 dimensions")
    if record.kind == BodyKind.STATIC and any((*record.twist.linear, *record.twist.angular)):
        raise ModelError(f"{body} is static, and moves")
    if record.kind == BodyKind.DYNAMIC and any(isinstance(s, Plane) for s in stated.shapes):
        raise ModelError(f"{body} is dynamic, and has a Plane")


def check_connection(connection: Connection, record: Any) -> None:
    """That its row is one of its kind."""
    axes = connection._world._engine.axes.records
    space = connection._world._space
    if isinstance(connection, Joint):
        own = connection._fixed_in_2d() if space.flat else connection._FIXED
        fixed = (own, 1 << Direction.RADIAL)[: 1 + isinstance(connection, Distance)]
        fits = record.radial == connection._RADIAL and not (record.rates_only or record.facing)
        fits &= record.fixed in fixed or (isinstance(connection, Generic) and record.fixed <= SIX)
        fits &= bool(record.radial) or record.fixed & space.lacks == space.lacks
        fits &= record.reduced == (connection._reduced and record.state == JointState.ACTIVE)
        fits &= (connection._reduced or not record.kinematic) and not record.signal
        fits &= not any(
            axes[row].drive != DriveKind.NONE and record.fixed >> index & 1
            for index, row in enumerate(record.axes)
            if row
        )
    else:
        fits = not (record.fixed or record.reduced or record.kinematic)
        if isinstance(connection, Elastic):
            directions = tuple(index for index, row in enumerate(record.axes) if row)
            length = Direction.RADIAL in connection._DIRECTIONS
            fits &= directions == connection._own(connection._DIRECTIONS) and not (
                record.rates_only or record.facing
            )
            fits &= record.radial == (Radial.LENGTH if length else Radial.NONE)
    if not fits:
        raise ModelError(f"row {connection._row} of its joints does not fit {connection._name!r}")


def check_instrument(thing: Any) -> None:
    """That its rows are between the bodies that it names."""
    span, aim = getattr(thing, "_span", None), getattr(thing, "_aim", None)
    ends = {end for row in thing._rows for end in (row._parent, row._child)}
    named = {span.body1, span.body2} if span else {thing._world.ground}
    if (span or aim) and ends != named | ({aim.carrier} if aim else set()):
        raise ModelError(f"the rows of {thing} are not between its bodies")
