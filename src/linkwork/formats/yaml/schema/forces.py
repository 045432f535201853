"""The keys of springs, loads and the forces that formulas give."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml.schema.joints import Connection, SpringState
from linkwork.formats.yaml.schema.names import Axes, Typed
from linkwork.formats.yaml.schema.signals import Pair, Spanned, Stated
from linkwork.formats.yaml.values import (
    Axis,
    Either,
    Entry,
    Expression,
    Gain,
    Interval,
    Keyword,
    Number,
    Point,
    Spin,
    Tagged,
    Triple,
    Vector,
    is_text,
    unsupported,
)


class Elastic(Connection, total=False):
    enabled: bool
    state: Annotated[Any, Entry(SpringState)]


class Coil(Elastic, total=False):
    stiffness: Gain
    damping: Gain
    preload: Number


class Spring(Coil, total=False):
    length: Number
    limits: Interval


class TorsionSpring(Coil, total=False):
    angle: Number


class Bushing(Elastic, total=False):
    stiffness: Triple
    damping: Triple
    angular_stiffness: Triple
    angular_damping: Triple


class Load(Typed, total=False):
    body1: Required[str]
    point: Point
    body_point: Vector
    frame: Axes
    local: bool
    enabled: bool


class Force(Load):
    vector: Vector


class Torque(Load):
    vector: Spin


Heading = Annotated[Any, Either(is_text, Annotated[str, Keyword("line_of_sight")], Axis)]


class Push(Spanned, total=False):
    direction: Heading
    frame: Axes
    enabled: bool


class Twist(Pair, total=False):
    axis: Axis
    frame: Axes
    enabled: bool


class ExpressionForce(Push, Stated):
    force: Expression


class ExpressionTorque(Twist, Stated):
    torque: Expression


class Curved(TypedDict, total=False):
    measure: Required[str]
    curve: Required[str]
    scale: Number
    argument_scale: Number
    argument_offset: Number


class CurveForce(Push, Curved):
    pass


class CurveTorque(Twist, Curved):
    pass


class Contact(Spanned, total=False):
    geometry: Annotated[str, Keyword("sphere_plane", "sphere_sphere")]
    radius: Required[Number]
    radius2: Number
    normal: Axis
    stiffness: Required[Number]
    exponent: Number
    damping: Number
    friction: Number
    static_friction: Number
    slip_velocity: Number
    stribeck_velocity: Number
    enabled: bool


_FORCES = {
    "spring_damper": Spring,
    "spring": Spring,
    "torsion_spring": TorsionSpring,
    "bushing": Bushing,
    "force": Force,
    "torque": Torque,
    "expression_force": ExpressionForce,
    "expression_torque": ExpressionTorque,
    "curve_force": CurveForce,
    "curve_torque": CurveTorque,
    "contact": Contact,
}
AnyForce = Annotated[Any, Tagged(_FORCES, {"tire": unsupported("'tire' is")})]
