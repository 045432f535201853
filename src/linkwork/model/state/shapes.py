"""Shapes in a manifest. Bodies name them by their place in one list, since they may share them."""

from __future__ import annotations

import dataclasses
from functools import cache
from typing import TYPE_CHECKING, Any

from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.bodies import outlines, shapes
from linkwork.model.bodies.shapes import Mesh, Shape
from linkwork.model.state.codecs import (
    COUNT,
    PATH,
    PLAIN,
    POSE,
    REQUIRED,
    Codec,
    Field,
    Fields,
    array,
    expect,
    parts,
    tagged,
)
from linkwork.model.state.envelope import LaterFormat

if TYPE_CHECKING:
    from linkwork.model.state.reader import Reader
    from linkwork.model.state.writer import Writer

SHAPES: dict[str, type[Shape]] = {
    "Sphere": shapes.Sphere,
    "Box": shapes.Box,
    "Cylinder": shapes.Cylinder,
    "Capsule": shapes.Capsule,
    "Plane": shapes.Plane,
    "ConvexHull": shapes.ConvexHull,
    "Mesh": shapes.Mesh,
    "Circle": outlines.Circle,
    "Polygon": outlines.Polygon,
}
_CODECS = {"pose": POSE, "points": array("<f8", 3), "path": PATH}
_TRIANGLES = parts(array("<f8", 3), array("<i8", 3))


def dataclass_fields(cls: Any, **codecs: Codec) -> Fields:
    """Those of a public class, which checks them when it is made."""
    return Fields(
        **{
            field.name: Field(
                codecs.get(field.name, PLAIN),
                REQUIRED if field.default is dataclasses.MISSING else field.default,
            )
            for field in dataclasses.fields(cls)
        }
    )


@cache
def _fields(kind: str) -> Fields:
    own = {"points": array("<f8", 2)} if kind == "Polygon" else {}
    return dataclass_fields(SHAPES[kind], **_CODECS | own)


def write_shape(shape: Shape, writer: Writer) -> dict[str, Any]:
    """A mesh that collides takes its triangles along, so that its file is not needed."""
    kind = next((name for name, cls in SHAPES.items() if isinstance(shape, cls)), None)
    if kind is None:
        raise ModelError(f"A snapshot cannot hold a {type(shape).__name__}. Use Linkwork's shapes.")
    entry = {"kind": kind, **_fields(kind).write(shape, writer)}
    if isinstance(shape, Mesh) and shape.collide:
        entry["triangles"] = _TRIANGLES.write(shape._triangles, writer)
    return entry


def read_shape(entry: Any, reader: Reader) -> Shape:
    shape, flat = _make_shape(entry, reader), reader.world._space.flat
    if flat and isinstance(shape, shapes.Box) and len(sides := checks.numbers(shape.size)) == 3:
        vars(shape)["_even"] = len(set(sides)) == 1
    shapes.checked_shapes("it", shape, flat)
    if flat and "pose" in entry:
        vars(shape)["pose"] = reader.world._space.pose(shape.pose._frame)
    return shape


def _make_shape(entry: Any, reader: Reader) -> Shape:
    kind, entry = tagged(entry)
    if kind not in SHAPES:
        raise LaterFormat(f"a shape of the kind {kind[:40]!r}")
    triangles = entry.pop("triangles", None) if kind == "Mesh" else None
    values = _fields(kind).read(entry, reader)
    if kind != "Mesh":
        return SHAPES[kind](**values)
    mesh = object.__new__(Mesh)  # its file need not exist
    scale = tuple(checks.triple("Mesh", "scale", values["scale"], checks.finite))
    vars(mesh).update(values, scale=scale)
    Shape.__post_init__(mesh)
    if mesh.collide:
        vertices, faces = vars(mesh)["_triangles"] = _TRIANGLES.read(triangles, reader)
        sound = len(faces) and 0 <= faces.min() <= faces.max() < len(vertices)
        expect(sound, "triangles between its vertices", faces)
    return mesh


def _index(shape: Shape, writer: Writer) -> int:
    return writer.shapes.setdefault(shape, len(writer.shapes))


def _shape_at(index: Any, reader: Reader) -> Shape:
    expect(COUNT.read(index, reader) < len(reader.shapes), "the number of a shape", index)
    shape: Shape = reader.shapes[index]
    return shape


SHAPE = Codec(_index, _shape_at)
