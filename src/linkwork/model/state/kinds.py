"""The named things of a manifest: their kinds, and what is saved of each besides its rows.

The names on the left are the format's, and never change. All else that a thing holds follows from
these and from the tables, and `linking.py` works it out.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.model.articulation.actuators import Control, ForceLaw
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.flat import FlatArticulation
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.mass import Stated
from linkwork.model.forces import laws, loads, penalty, springs
from linkwork.model.handles import Handle, Registry
from linkwork.model.joints import kinds, radial
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import INDICES, NAMES, Direction
from linkwork.model.joints.drives import Motion
from linkwork.model.joints.joint import _NO_EXTRAS, Extras, Joint
from linkwork.model.joints.softness import Softness, checked_softness
from linkwork.model.joints.tendon import Tendon
from linkwork.model.signals import measures
from linkwork.model.signals.gauges import Aim, Gauge, Span
from linkwork.model.signals.sensors import Sensor
from linkwork.model.signals.table import Expression
from linkwork.model.state import codecs as c
from linkwork.model.state.codecs import FINITE, FLAG, NAME, SIZE, VECTOR, Codec, Field, Fields
from linkwork.model.state.shapes import SHAPE, dataclass_fields

if TYPE_CHECKING:
    from linkwork.model.state.writer import Writer
    from linkwork.model.world import World

# Where a world keeps each registry: a part of it, and that part's attribute.
REGISTRIES: dict[str, tuple[Callable[[World], object], str]] = {
    "bodies": (lambda world: world._bodies, "named"),
    "joints": (lambda world: world._joints, "named"),
    "forces": (lambda world: world, "_forces"),
    "articulations": (lambda world: world._articulations, "_named"),
    "actuators": (lambda world: world._articulations, "controls"),
    "measures": (lambda world: world._signals, "measures"),
    "drivers": (lambda world: world._signals, "drivers"),
    "outputs": (lambda world: world._signals, "outputs"),
    "sensors": (lambda world: world._signals, "sensors"),
}


def registries(world: World) -> dict[str, Registry[Any]]:
    return {key: getattr(part(world), name) for key, (part, name) in REGISTRIES.items()}


def named(registry: str) -> Codec:
    return Codec(lambda thing, _: thing._name, lambda name, reader: reader.find(registry, name))


def row_of(table: str) -> Codec:
    """A row that is this thing's alone."""
    return Codec(c.COUNT.write, lambda row, reader: reader.claim(table, row))


def _own(name: str, codec: Codec, default: Any = c.REQUIRED) -> dict[str, Field]:
    return {name: Field(codec, default, f"_{name}")}


def _owned(**codecs: Codec) -> Fields:
    return Fields(**{name: Field(codec, attribute=f"_{name}") for name, codec in codecs.items()})


BODY, JOINT = named("bodies"), named("joints")
INDEX = c.converted(c.one_of(NAMES), NAMES.__getitem__, INDICES.__getitem__)
DIRECTION = c.converted(
    c.parts(JOINT, INDEX), lambda on: (on._joint, on._index), lambda pair: Direction(*pair)
)
SOFTNESS = dataclass_fields(Softness).of(
    lambda **values: checked_softness("Softness", "it", Softness(**values))
)
_NUMBERS = c.keyed(FINITE)
_RANGE = c.parts(c.BOUND, c.BOUND)
_START = c.parts(FINITE, FINITE)

_GIVEN = Fields(
    mass=Field(SIZE, None),
    inertia=Field(c.INERTIA, None),
    center_of_mass=Field(VECTOR, None),
    shapes=Field(c.several(SHAPE), ()),
    lenient=Field(FLAG, False),
).of(Stated)
BODY_FIELDS = Fields(given=Field(_GIVEN, attribute="_stated"))


def _motion(_start: tuple[float, float], **values: Any) -> Motion:
    values["parameters"] = values["parameters"] or None
    motion = Motion(**values)
    motion._start = _start
    return motion


_MOTION = Fields(expression=c.TEXT, ramp=SIZE, parameters=_NUMBERS, **_own("start", _START))
_MOTIONS = c.converted(
    c.keyed(_MOTION.of(_motion), INDEX),
    lambda drives: {i: drives[i] for i in sorted(drives) if isinstance(drives[i], Motion)},
    dict,
)
_EXTRAS = Fields(
    softness=Field(SOFTNESS, None),
    limit_softness=Field(SOFTNESS, None),
    motions=Field(_MOTIONS, {}, "drives"),
)


def _write_extras(extras: Extras, writer: Writer) -> dict[str, Any]:
    return {} if extras is _NO_EXTRAS else _EXTRAS.write(extras, writer, writer.watch.read)


_JOINT = Fields(
    **_own("reduced", FLAG, False),
    options=Field(Codec(_write_extras, _EXTRAS.of(Extras).read), _NO_EXTRAS, "_extras"),
)
_ELASTIC = Fields(**_own("curves", c.keyed(NAME, c.one_of(("stiffness", "damping"))), {}))
_COIL = _ELASTIC | _owned(rest=FINITE, preload=FINITE)

_ACTUATOR = Fields(
    body=BODY,
    gears=c.converted(
        c.several(c.parts(DIRECTION, FINITE)),
        lambda gears: [(on, gear) for on, gear in gears if on._joint.alive],
        list,
    ),
    law=Fields(gain=VECTOR, bias=VECTOR, control_range=_RANGE, force_range=_RANGE).of(ForceLaw),
)
_TREE = Codec(lambda grove, _: grove.row, lambda row, reader: reader.claim("articulations", row))


def _gauge(_rows: tuple[Any, ...], direction: int, sign: float) -> Gauge:
    c.expect(len(_rows) in (1, 3), "one row or three", _rows)
    gauge = object.__new__(Gauge)
    gauge._rows, gauge.row, gauge.direction, gauge.sign = _rows, _rows[-1], direction, sign
    gauge._signals, gauge.signal = gauge.row._engine().signals, gauge.row._record().signal
    reads = gauge.signal and gauge._signals.records[gauge.signal].direction == direction
    c.expect(reads, "a direction that has a signal", NAMES[direction])
    return gauge


_ROW = Codec(lambda row, _: row._row, lambda row, reader: reader.own_row(row))
_NEW_ROW = Codec(_ROW.write, lambda row, reader: reader.new_row(row))
_SIGN = c.number("1 or -1", lambda sign: abs(sign) == 1.0)
_GAUGE = Fields(**_own("rows", c.several(_ROW)), direction=INDEX, sign=_SIGN).of(_gauge)
_SPAN = Fields(body1=BODY, point1=VECTOR, body2=BODY, point2=VECTOR).of(Span)
_AIM = Fields(carrier=BODY, axis=VECTOR).of(Aim)
_EXPRESSION = Fields(text=c.TEXT, parameters=_NUMBERS).of(Expression)
_USER_NAME = c.parts(c.one_of(("forces", "drivers", "outputs")), NAME)
_USER = Codec(
    lambda user, _: [kind_of(type(user)).registry, user._name],
    lambda pair, reader: reader.find(*_USER_NAME.read(pair, reader)),
)
_ROWS = _owned(rows=c.several(_NEW_ROW, list))


def _measure(*types: str) -> Fields:
    own = _owned(gauge=_GAUGE, offset=FINITE, scale=FINITE, users=c.several(_USER, dict.fromkeys))
    return _ROWS | Fields(type=Field(c.one_of(types), attribute="_kind")) | own


_LAW = _ROWS | _owned(span=_SPAN, pushes=c.several(_GAUGE, list))
_FORMULA_LAW = _LAW | _owned(aim=c.optional(_AIM), expression=_EXPRESSION)
_CURVE = Fields(
    curve=NAME, measure=NAME, scale=FINITE, argument_scale=FINITE, argument_offset=FINITE
)
_CURVE_LAW = _FORMULA_LAW | _owned(curve=_CURVE.of(laws.Curve))
_SURFACE = Fields(**dict.fromkeys(penalty.Surface._fields, SIZE)).of(penalty.Surface)
_PENALTY = _owned(normal=c.optional(VECTOR), slips=c.parts(_GAUGE, _GAUGE), surface=_SURFACE)
_SEPARATION = _measure("distance", "distance_rate", *measures.COMPONENTS)
_DRIVER = _owned(measure=named("measures"), motion=_EXPRESSION, ramp=SIZE, start=_START)


class Kind(NamedTuple):
    name: str
    cls: type[Handle]
    registry: str
    table: str  # in which it has a row, if it has one
    fields: Fields


def _kinds(registry: str, table: str, fields: Fields, **classes: type[Handle]) -> list[Kind]:
    return [Kind(name, cls, registry, table, fields) for name, cls in classes.items()]


_ALL = (
    *_kinds("bodies", "bodies", BODY_FIELDS, Body=Body),
    *_kinds(
        "joints",
        "joints",
        _JOINT,
        Joint=Joint,
        Fixed=kinds.Fixed,
        Spherical=kinds.Spherical,
        Revolute=kinds.Revolute,
        Prismatic=kinds.Prismatic,
        PinSlot=kinds.PinSlot,
        Cylindrical=kinds.Cylindrical,
        Planar=kinds.Planar,
        PointOnAxis=kinds.PointOnAxis,
        Parallel=kinds.Parallel,
        Universal=kinds.Universal,
        Generic=kinds.Generic,
        Distance=radial.Distance,
        AngleLimit=radial.AngleLimit,
        ConeTwist=radial.ConeTwist,
        Coupling=Coupling,
        Tendon=Tendon,
    ),
    *_kinds("forces", "joints", _COIL, Spring=springs.Spring, TorsionSpring=springs.TorsionSpring),
    *_kinds("forces", "joints", _ELASTIC, Bushing=springs.Bushing),
    *_kinds("forces", "loads", Fields(), Force=loads.Force, Torque=loads.Torque),
    *_kinds("forces", "", _FORMULA_LAW, ExpressionForce=laws.ExpressionForce),
    *_kinds("forces", "", _FORMULA_LAW, ExpressionTorque=laws.ExpressionTorque),
    *_kinds("forces", "", _CURVE_LAW, CurveForce=laws.CurveForce, CurveTorque=laws.CurveTorque),
    *_kinds("forces", "", _LAW | _PENALTY, PenaltyContact=penalty.PenaltyContact),
    *_kinds(
        "articulations",
        "",
        Fields(tree=Field(_TREE, attribute="_grove")),
        Articulation=Articulation,
        Articulation2D=FlatArticulation,
    ),
    *_kinds("actuators", "", _ACTUATOR, Actuator=Control),
    *_kinds(
        "measures",
        "",
        _SEPARATION | _owned(span=_SPAN, aim=c.optional(_AIM)),
        Separation=measures.Separation,
    ),
    *_kinds(
        "measures",
        "",
        _measure("direction") | _owned(aim=_AIM, vector=VECTOR),
        Bearing=measures.Bearing,
    ),
    *_kinds("measures", "", _measure("angle", "angular_rate"), Turn=measures.Turn),
    *_kinds("drivers", "", _DRIVER, Driver=measures.Driver),
    *_kinds(
        "outputs",
        "",
        _owned(expression=_EXPRESSION, signal=row_of("signals")),
        Output=measures.Output,
    ),
    *_kinds("sensors", "", _owned(body=BODY, mount=c.FRAME), Sensor=Sensor),
)
KINDS = {kind.name: kind for kind in _ALL}
_BY_CLASS: dict[type, Kind] = {kind.cls: kind for kind in _ALL}


def kind_of(cls: type) -> Kind:
    """A user's subclass counts as the nearest class that Linkwork has."""
    for base in cls.__mro__:
        if base in _BY_CLASS:
            return _BY_CLASS[base]
        if base.__module__.startswith("linkwork."):
            break
    raise ModelError(f"A snapshot cannot hold a {cls.__name__}. Remove it from the world.")
