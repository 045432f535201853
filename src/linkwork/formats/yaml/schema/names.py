"""The keys of parameters, points and frames, and those that all entries share."""

from typing import Annotated, Any

from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

from linkwork.formats.yaml.values import (
    Axis,
    Either,
    Entry,
    Keyword,
    Number,
    Orientation,
    Point,
    Vector,
    is_mapping,
)

Axes = Annotated[str, Keyword("global", "body")]


class Identified(TypedDict, total=False):
    id: str


class Typed(Identified):
    type: str


class Valued(Identified):
    value: Number


Parameter = Annotated[Any, Either(is_mapping, Annotated[Any, Entry(Valued)], Number)]

DerivedPoint = TypedDict(
    "DerivedPoint",
    {
        "id": str,
        "value": Point,
        "mirror": Point,
        "from": Point,
        "offset": Vector,
        "in": str,
        "local": Vector,
    },
    total=False,
)
AnyPoint = Annotated[Any, Either(is_mapping, Annotated[Any, Entry(DerivedPoint)], Point)]

FrameKeys = TypedDict(
    "FrameKeys",
    {"id": str, "origin": Point, "in": str, "orientation": Orientation, "z": Axis, "x": Axis},
    total=False,
)
AnyFrame = Annotated[Any, Entry(FrameKeys)]


class Posed(TypedDict, total=False):
    position: Point
    orientation: Orientation
