"""The keys of bodies and their shapes."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml.schema.names import Axes, Identified, Posed, Typed
from linkwork.formats.yaml.values import (
    ByDimensions,
    Color,
    Either,
    Entry,
    FailFast,
    Keyword,
    Number,
    Spin,
    Tagged,
    Triple,
    Vector,
    Vectors,
    Whole,
    is_list,
    unsupported,
)
from linkwork.model.bodies.body import KINDS


class Shape(Typed, Posed, total=False):
    frame: Axes
    color: Color
    opacity: Number
    density: Number
    friction: Number
    restitution: Number
    collide: bool
    group: Whole
    mask: Whole
    condim: Whole
    priority: Whole


class Box(Shape):
    size: Triple


class Sphere(Shape):
    radius: Number


class Cylinder(Sphere):
    length: Number


class ConvexHull(Shape):
    points: Vectors


class Mesh(Shape, total=False):
    file: Required[str]
    scale: Triple


_SHAPES = {
    "box": Box,
    "sphere": Sphere,
    "cylinder": Cylinder,
    "capsule": Cylinder,
    "plane": Shape,
    "convex_hull": ConvexHull,
    "mesh": Mesh,
    "circle": Sphere,
    "polygon": ConvexHull,
}
Shapes = Annotated[list[Annotated[Any, Tagged(_SHAPES)]], FailFast()]


class BodyState(TypedDict, total=False):
    applied_force: Vector
    applied_torque: Spin


class ContactPair(TypedDict, total=False):
    body: Required[str]
    shape: Whole
    other_shape: Whole
    friction: Required[Number]


def _is_tensor(value: Any) -> bool:
    return is_list(value) and any(map(is_list, value))


_Inertia = Annotated[Any, Either(_is_tensor, Vectors, Vector)]


class Body(Identified, Posed, total=False):
    kind: Annotated[str, Keyword(*KINDS)]
    mass: Number
    inertia: Annotated[Any, ByDimensions(_Inertia, Spin)]
    center_of_mass: Vector
    velocity: Vector
    angular_velocity: Spin
    shapes: Shapes
    passes_through: list[str]
    contact_pairs: list[Annotated[Any, Entry(ContactPair)]]
    lenient: bool
    state: Annotated[Any, Entry(BodyState)]


AnyBody = Annotated[Any, Entry(Body, {"flex": unsupported("flexible bodies (flex) are")})]


class Ground(TypedDict, total=False):
    shapes: Shapes
