"""The keys of splines, measures, drivers, sensors and outputs."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml.schema.joints import Connection, MotionStart, SpringState
from linkwork.formats.yaml.schema.names import Identified, Typed
from linkwork.formats.yaml.values import (
    Axis,
    Either,
    Entry,
    Expression,
    FailFast,
    Keyword,
    Number,
    NumberList,
    Orientation,
    Point,
    Tagged,
    Vector,
    Whole,
    is_list,
    is_mapping,
    is_word,
)
from linkwork.model.signals.splines import KINDS as SPLINES


class Stated(TypedDict, total=False):
    """An entry with a formula may give numbers for names in it."""

    parameters: dict[str, Number]


Column = Annotated[Any, Either(is_word, str, Whole)]


class Spline(Identified, total=False):
    type: Annotated[str, Keyword(*SPLINES)]
    x: NumberList
    y: NumberList
    file: str
    columns: Annotated[list[Column], FailFast()]
    header_lines: Whole


class Pair(Typed, total=False):
    body1: Required[str]
    body2: str


class Spanned(Pair, total=False):
    point1: Point
    point2: Point


class Shifted(TypedDict, total=False):
    offset: Annotated[Any, Either(is_word, Annotated[str, Keyword("none", "initial")], Number)]


class Resolved(Shifted, total=False):
    component: Required[Annotated[Any, Either(is_list, Axis, Annotated[str, Keyword(*"xyz")])]]
    frame: str


class Distance(Spanned, Shifted):
    pass


class Component(Spanned, Resolved):
    pass


class Spin(Pair, Resolved):
    pass


class Bearing(Typed, Resolved):
    body1: str
    vector: Vector


class Angle(Connection, Shifted, total=False):
    state: Annotated[Any, Entry(SpringState)]


_MEASURES = {
    "displacement": Component,
    "velocity": Component,
    "distance": Distance,
    "distance_rate": Distance,
    "angle": Angle,
    "angular_rate": Angle,
    "direction": Bearing,
    "angular_velocity": Spin,
}
AnyMeasure = Annotated[Any, Tagged(_MEASURES)]


class Driver(Identified, Stated, total=False):
    measure: Required[str]
    motion: Required[Expression]
    ramp: Number
    start: Annotated[Any, Entry(MotionStart)]


class Sensor(Identified, total=False):
    body1: Required[str]
    point: Point
    orientation: Orientation


class Output(Identified, Stated):
    value: Expression


AnyOutput = Annotated[Any, Either(is_mapping, Annotated[Any, Entry(Output)], Expression)]
