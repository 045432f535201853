"""Channels that are worked out from what the engine reads, a block of rows at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from linkwork.kernels.algebra.rotations import Frame, Quat, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, dot
from linkwork.kernels.records.readings import Source
from linkwork.kernels.records.world import Direction
from linkwork.model.bodies.body import Body
from linkwork.model.forces.laws import CurveForce, ExpressionForce, ExpressionTorque, Law
from linkwork.model.forces.loads import Force, Load
from linkwork.model.forces.penalty import PenaltyContact
from linkwork.model.forces.springs import TorsionSpring
from linkwork.model.handles import Handle
from linkwork.model.pose import Array
from linkwork.model.results import catalogue
from linkwork.model.results.catalogue import Field, Fields
from linkwork.model.signals.gauges import Gauge
from linkwork.model.signals.measures import Driver, Output
from linkwork.model.signals.sensors import MOTION, Sensation, Sensor, sense

Feed = tuple[int, Field]  # a row of the engine's, and a number of its reading


class Derivation(NamedTuple):
    """`function(columns, *settings)` gives a value for each label, from a column for each feed."""

    labels: tuple[str, ...]
    feeds: tuple[Feed, ...]
    function: Callable[..., Iterable[Any]]
    settings: tuple[Any, ...] = ()


def _xyz(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}_{axis}" for name in names for axis in "xyz")


def _of_body(body: Body, *vectors: str) -> Iterator[Feed]:
    """Its orientation, and then these."""
    yield from ((body._row, part) for part in catalogue.ORIENTATION)
    for name in vectors:
        yield from ((body._row, part) for part in catalogue.vector(Source.BODY, name))


def _of_gauge(gauge: Gauge, name: str) -> Feed:
    return gauge.row._row, catalogue.along(gauge.direction, name)


def _reaction(gauge: Gauge, name: str) -> Iterator[Feed]:
    return ((gauge.row._row, part) for part in catalogue.vector(Source.JOINT, name))


def _take(kind: Any, columns: Iterator[Array]) -> Any:
    return kind(*(next(columns) for _ in kind._fields))


def _affine(columns: Iterator[Array], *lines: tuple[float, float]) -> Iterator[Array]:
    return (
        column * factor + offset for column, (factor, offset) in zip(columns, lines, strict=True)
    )


def _turned(columns: Iterator[Array], vector: Vec3, local: bool) -> Vec3:
    return rotate(_take(Quat, columns), vector) if local else vector


def _load(load: Load) -> Derivation:
    labels = _xyz("force" if isinstance(load, Force) else "torque")
    settings = (load._vector if load._enabled else ZERO, load._local)
    return Derivation(labels, tuple(_of_body(load._body)), _turned, settings)


def _torsion_spring(spring: TorsionSpring) -> Derivation:
    parts = ("position", "velocity", "passive_force")
    feeds = tuple((spring._row, catalogue.along(Direction.AZ, name)) for name in parts)
    preload = spring._axis(Direction.AZ).effort if spring.enabled else 0.0
    return Derivation(("angle", "rate", "torque"), feeds, _affine, ((1, 0), (1, 0), (1, preload)))


def _expression(law: ExpressionForce) -> Derivation:
    gauge, part = law._pushes[0], "torque" if isinstance(law, ExpressionTorque) else "force"
    labels, feeds = ["value", *_xyz(part)], [_of_gauge(gauge, "passive_force")]
    feeds += _reaction(gauge, part)
    lines = [(gauge.sign, 0.0), *[(law._sense(gauge), 0.0)] * 3]
    if isinstance(law, CurveForce):
        measure = law._world._signals.measures[law._curve.measure]
        labels.append("measure")
        feeds.append(_of_gauge(measure._gauge, measure._coordinate))
        lines.append((measure._gauge.sign * measure._scale, -measure._offset))
    return Derivation(tuple(labels), tuple(feeds), _affine, tuple(lines))


def _touch(columns: Iterator[Array], contact: PenaltyContact) -> Iterator[Array]:
    span, surface = contact._span, contact._surface
    gap, parting, pressing, slip_x, slip_y, rub_x, rub_y = (next(columns) for _ in range(7))
    penetration = surface.radius + surface.radius2 - gap
    yield from (penetration, -parting, pressing, np.hypot(rub_x, rub_y), np.hypot(slip_x, slip_y))
    turn1, origin1, turn2, origin2 = (_take(kind, columns) for kind in (Quat, Vec3) * 2)
    centre = origin1 + rotate(turn1, span.point1)
    if contact._normal:
        normal = rotate(turn2, contact._normal)
    else:
        apart = centre - origin2 - rotate(turn2, span.point2)
        normal = apart / np.sqrt(dot(apart, apart) + np.finfo(float).tiny)
    yield from centre - normal * (surface.radius - np.maximum(penetration, 0.0) / 2)
    yield from _take(Vec3, columns) + _take(Vec3, columns) + _take(Vec3, columns)


def _contact(contact: PenaltyContact) -> Derivation:
    gap, slips, span = contact._pushes[0], contact._slips, contact._span
    labels = ("penetration", "penetration_rate", "normal_force", "friction_force", "slip_velocity")
    feeds = [_of_gauge(gap, name) for name in ("position", "velocity", "passive_force")]
    feeds += [_of_gauge(slip, name) for name in ("velocity", "passive_force") for slip in slips]
    feeds += [*_of_body(span.body1, "position"), *_of_body(span.body2, "position")]
    feeds += [feed for gauge in (gap, *slips) for feed in _reaction(gauge, "force")]
    return Derivation((*labels, *_xyz("point", "force")), tuple(feeds), _touch, (contact,))


def _felt(columns: Iterator[Array], mount: Frame, gravity: Vec3) -> Iterator[float]:
    orientation, motion = _take(Quat, columns), [_take(Vec3, columns) for _ in MOTION]
    return (part for vector in sense(orientation, motion, mount, gravity) for part in vector)


def _sensor(sensor: Sensor) -> Derivation:
    settings = (sensor._mount, Vec3(*sensor._engine().world.gravity))
    feeds = tuple(_of_body(sensor._body, *MOTION))
    return Derivation(_xyz(*Sensation._fields), feeds, _felt, settings)


def _driver(driver: Driver) -> Derivation:
    gauge = driver._measure._gauge
    return Derivation(("lambda",), (_of_gauge(gauge, "drive_force"),), _affine, ((-gauge.sign, 0),))


def _output(output: Output) -> Derivation:
    return Derivation(("value",), ((output._signal, Field(Source.SIGNAL, 0)),), iter)


_DERIVED: tuple[tuple[type, Callable[[Any], Derivation]], ...] = (
    (Load, _load),
    (TorsionSpring, _torsion_spring),
    (PenaltyContact, _contact),
    (Law, _expression),
    (Sensor, _sensor),
    (Driver, _driver),
    (Output, _output),
)


def derivation(owner: Handle) -> Derivation | None:
    """As things stand now. None if the engine reads this thing's channels itself."""
    return next((derive(owner) for kind, derive in _DERIVED if isinstance(owner, kind)), None)


def fields(owner: Any) -> Fields:
    """The channels of a force, a sensor, a driver or an output."""
    if derived := derivation(owner):
        return {label: Field(None, index) for index, label in enumerate(derived.labels)}
    return catalogue.spring_fields(owner)
