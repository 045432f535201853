"""Bodies and shapes: from a file's entries to a world, and back."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.yaml.contacts import rule_entries
from linkwork.formats.yaml.keywords import SHAPES, type_name
from linkwork.kernels.algebra.rotations import ORIGIN, UNTURNED, Frame, Twist, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks, planar
from linkwork.model.bodies.body import Body, shifted
from linkwork.model.bodies.shapes import Shape
from linkwork.model.frames import relative
from linkwork.model.space import Space
from linkwork.model.world import World

# What a shape is unless its entry says more.
_FOR_DISPLAY: dict[str, Any] = {"density": 0.0, "collide": False}
_VELOCITIES = ("velocity", "angular_velocity")


def pose_frame(who: str, entry: Mapping[str, Any], default: Frame = ORIGIN) -> Frame:
    """The `position` and `orientation` of an entry."""
    return Frame(
        checks.vector(who, "position", entry.get("position", default.position)),
        checks.quaternion(who, "orientation", entry.get("orientation", default.orientation)),
    )


def pose_entry(frame: Frame) -> dict[str, Any]:
    return without_defaults(frame._asdict(), {"position": ZERO, "orientation": UNTURNED})


def without_defaults(entry: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in entry.items() if v is not None and v != defaults.get(k)}


def body_frame(name: str, entry: Mapping[str, Any]) -> Frame:
    """The pose of a body's origin. A file gives the position of its mass centre."""
    who = f"Body {name!r}"
    position, orientation = pose_frame(who, entry)
    centre = checks.vector(who, "center_of_mass", entry.get("center_of_mass", ZERO))
    return Frame(position - rotate(orientation, centre), orientation)


def make_shape(entry: Mapping[str, Any], body: Frame, folder: Path, space: Space) -> Shape:
    placing = ("id", "type", "frame", "position", "orientation")
    options = _FOR_DISPLAY | {key: value for key, value in entry.items() if key not in placing}
    who = SHAPES[entry["type"]].__name__
    frame = pose_frame(who, entry)
    if entry.get("frame") != "body":
        seen = relative(body, *frame)
        frame = Frame(
            (seen if "position" in entry else frame).position,
            (seen if "orientation" in entry else frame).orientation,
        )
    if "file" in entry:
        file = folder / options.pop("file")
        options["path"] = file if os.path.isfile(file) else str(file).replace("\\", "/")
    if space.flat and isinstance(options.get("size"), Vec3):
        options["size"] = options["size"][:2]
    if "points" in options and space.flat and entry["type"] != "polygon":
        raise planar.only_in_3d(f"a {who}", "Use a polygon.")
    shape: Shape = SHAPES[entry["type"]](pose=space.pose(frame), **options)
    shape._check_fits("shapes", space.flat)
    return shape


def add_body(world: World, name: str, entry: Mapping[str, Any], shapes: list[Shape]) -> Body:
    who, kind, frame = f"Body {name!r}", entry.get("kind", "dynamic"), body_frame(name, entry)
    if kind == "dynamic" and not any(shape.density for shape in shapes):
        for key in ("mass", "inertia"):
            if key not in entry:
                raise ModelError(
                    f"{who} needs the key {key!r}. Or give one of its shapes a density; "
                    "or, if it does not move, kind: static."
                )
    twist = Twist(*(checks.vector(who, k, entry.get(k, ZERO)) for k in _VELOCITIES))
    if "center_of_mass" in entry:
        twist = shifted(twist, -rotate(frame.orientation, Vec3(*entry["center_of_mass"])))
    body = world.add_body(
        name,
        kind=kind,
        position=frame.position,
        orientation=frame.orientation,
        velocity=twist.linear,
        angular_velocity=twist.angular,
        mass=entry.get("mass"),
        inertia=entry.get("inertia"),
        center_of_mass=entry.get("center_of_mass"),
        shapes=shapes,
        _lenient=entry.get("lenient", False),
    )
    if "applied_force" in (state := entry.get("state", {})):
        body.apply_force(state["applied_force"])
    if "applied_torque" in state:
        body.apply_torque(state["applied_torque"])
    return body


def shape_entry(shape: Shape, folder: Path, flat: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": type_name(shape, SHAPES)}
    options = {}
    for field in fields(SHAPES[entry["type"]]):
        value = getattr(shape, field.name)
        if field.name == "path":
            entry["file"] = relative_path(value, folder)
        elif field.name == "size" and flat:
            entry["size"] = value[:2]
        elif not field.kw_only:
            entry[field.name] = value.tolist() if field.name == "points" else value
        elif field.name != "pose" and value != _FOR_DISPLAY.get(field.name, field.default):
            options[field.name] = value
    if pose := pose_entry(shape.pose._frame):
        entry |= {"frame": "body", **pose}
    return entry | options


def relative_path(file: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()


def body_entry(body: Body, folder: Path) -> dict[str, Any]:
    record, stated, frame = body._record(), body._stated, body._frame()
    position, flat = Vec3(*record.pose.position), body._world._space.flat
    twist = Twist(Vec3(*record.twist.linear), Vec3(*record.twist.angular))
    if stated.center_of_mass is None and any(record.principal.position):
        # Where the shapes decide the mass centre, a file gives the origin.
        position, twist = frame.position, shifted(twist, frame.position - position)
    mass, inertia = stated.mass, stated.inertia
    if body.kind == "dynamic" and not any(shape.density for shape in stated.shapes):
        mass, inertia = mass or 0.0, inertia or ZERO
    applied = {"applied_force": record.applied.force, "applied_torque": record.applied.torque}
    entry = {
        "kind": body.kind,
        "mass": mass,
        "inertia": inertia,
        "lenient": stated.lenient,
        "center_of_mass": stated.center_of_mass,
        **pose_entry(Frame(position, frame.orientation)),
        **dict(zip(_VELOCITIES, twist, strict=True)),
        "shapes": [shape_entry(shape, folder, flat) for shape in stated.shapes] or None,
        **rule_entries(body),
        "state": {key: Vec3(*value) for key, value in applied.items() if any(value)} or None,
    }
    defaults = {"kind": "dynamic", "lenient": False, **dict.fromkeys(_VELOCITIES, ZERO)}
    return without_defaults(entry, defaults)
