"""The gradients of joints' directions as a dense matrix, for questions of rank."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from linkwork.kernels.algebra.rotations import Frame, orientation_of
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.joints.charts import gradient, is_angular, reach
from linkwork.kernels.joints.mounts import chart_axes, chart_of, lane_of
from linkwork.kernels.records.world import BodyKind, Direction, DriveKind, Radial
from linkwork.model.bodies.body import Body
from linkwork.model.joints.connection import Connection
from linkwork.model.pose import Array

MOST_ROWS = 1500  # that are decomposed at once
NULL_VALUE = 1e-5  # of a unit row: a smaller singular value counts as zero, as in the kernels
TWIST = 6


class Row(NamedTuple):
    """One direction of a joint."""

    joint: Connection
    direction: int


class _Push(NamedTuple):
    """What a unit force along a row applies to a body: a force at a point, or else a torque."""

    body: Body
    vector: Vec3
    point: Vec3 | None


def rigid_rows(joint: Connection) -> list[Row]:
    """Its fixed directions that do not give, and all those of a kinematic joint."""
    record = joint._record()
    held = (record.fixed | 0b111111 * record.kinematic) & ~joint._world._space.lacks
    springs = {index: joint._axis(index).spring for index in Direction if held >> index & 1}
    return [
        Row(joint, i) for i, s in springs.items() if record.reduced or not s.stiffness + s.damping
    ]


def prescribed_rows(joint: Connection) -> list[Row]:
    """Its directions that follow a motion, or a motor of unlimited strength."""

    def is_prescribed(axis: Any) -> bool:
        unlimited = min(axis.max_force, axis.max_effort) == np.inf
        return bool(axis.drive == DriveKind.MOTION or (axis.drive == DriveKind.MOTOR and unlimited))

    axes = joint._record().axes
    return [Row(joint, i) for i in Direction if axes[i] and is_prescribed(joint._axis(i))]


def _taps(joint: Connection) -> Iterator[tuple[Row, float]]:
    record = joint._record()
    for tap, factor in ((record.follower, 1.0), (record.leader, -record.ratio)):
        tapped = joint._world._joints.at_row(tap.joint)
        assert tapped
        yield Row(tapped, tap.direction), factor


def acts(joint: Connection) -> bool:
    """A coupling is idle while a joint that it taps is."""
    if joint._record().radial != Radial.COUPLING:
        return joint.enabled
    return joint.enabled and all(row.joint.enabled for row, _ in _taps(joint))


def moving_bodies(joint: Connection) -> list[Body]:
    """The dynamic bodies that it acts on."""
    if joint._record().radial == Radial.COUPLING:
        return [body for row, _ in _taps(joint) for body in moving_bodies(row.joint)]
    return [body for body in (joint.parent, joint.child) if is_dynamic(body)]


def is_dynamic(body: Body) -> bool:
    return bool(body._record().kind == BodyKind.DYNAMIC)


def _pushes(row: Row, factor: float = 1.0) -> Iterator[_Push]:
    joint, record = row.joint, row.joint._record()
    if record.radial == Radial.COUPLING:
        for tap, ratio in _taps(joint):
            yield from _pushes(tap, ratio)
        return
    chart, (on_parent, on_child) = chart_of(record, row.direction), joint._frames()
    order = Frame(ZERO, orientation_of(chart_axes(record, chart)))
    a, b = joint.parent._frame() @ on_parent @ order, joint.child._frame() @ on_child @ order
    vector, turns = (
        gradient(chart, a, b)[lane_of(record, row.direction)] * factor,
        is_angular(chart),
    )
    yield _Push(joint.parent, -vector, None if turns else a.position + reach(chart, a, b))
    yield _Push(joint.child, vector, None if turns else b.position)


def matrix(rows: Sequence[Row]) -> Array:
    """A unit row for each, over the twists of the dynamic bodies. No unit of length shows in it."""
    pushes = [[push for push in _pushes(row) if is_dynamic(push.body)] for row in rows]
    points: dict[Body, list[Vec3]] = {}
    for push in (push for each in pushes for push in each):
        centre = Vec3(*push.body._record().pose.position)
        points.setdefault(push.body, []).append(push.point or centre)
    columns = {body: TWIST * index for index, body in enumerate(points)}
    centres = {body: np.mean(own, axis=0) for body, own in points.items()}
    arms = [np.abs(np.subtract(own, centres[body])).max() for body, own in points.items()]
    gyration = [max(r.moments) / r.mass for r in (body._record() for body in points) if r.mass]
    size = max([*arms, *np.sqrt(gyration)], default=0.0) or 1.0
    found = np.zeros((len(rows), TWIST * len(columns)))
    for line, each in zip(found, pushes, strict=True):
        for body, vector, point in each:
            own = line[columns[body] : columns[body] + TWIST]
            own[:3] += vector if point else ZERO
            own[3:] += np.divide(
                np.cross(np.subtract(point, centres[body]), vector) if point else vector, size
            )
    lengths = np.linalg.norm(found, axis=1, keepdims=True)
    return np.asarray(found / np.where(lengths > 0.0, lengths, 1.0))


def self_stresses(rows: Sequence[Row]) -> Array:
    """An orthonormal basis, as columns, of the forces on these rows that move no body."""
    gradients = matrix(rows)
    values, vectors = np.linalg.eigh(gradients @ gradients.T)
    return np.asarray(vectors[:, values < NULL_VALUE**2])
