"""What the entries of joints and springs share: two bodies, and where they are tied."""

from collections.abc import Callable, Mapping
from typing import Any

from linkwork.formats.yaml.bodies import pose_entry, pose_frame
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.table import GROUND
from linkwork.model.joints.connection import Connection
from linkwork.model.pose import Pose
from linkwork.model.signals.gauges import Span

FindBody = Callable[[str, str], Body]
"""Gives the body that a key of the entry names, from the key and the name."""

FRAMES = {"parent_frame": "body2", "child_frame": "body1"}
_LOCAL = frozenset((*FRAMES, "parent_point", "child_point"))


def own_options(entry: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of an entry that a constructor may take."""
    return {key: value for key, value in entry.items() if key not in ("id", "type", "state")}


def mass_centre(body: Body) -> Vec3:
    return Vec3(*body._record().pose.position)


def take_bodies(options: dict[str, Any], find: FindBody) -> tuple[Body, Body]:
    """Take the parent and the child out of the options."""
    child = find("body1", options.pop("body1"))
    return find("body2", options.pop("body2", GROUND)), child


def translate_placing(
    who: str, options: dict[str, Any], at: Vec3 | None = ZERO, child_at: Vec3 | None = None
) -> None:
    """Turn the keys that place it into the model's. `at` and `child_at` are the file's defaults."""
    if _LOCAL.isdisjoint(options):
        if child_at is not None:
            options.setdefault("child_at", child_at)
        if child_at is not None or "child_at" not in options:
            options.setdefault("location", at)
    if "location" in options:
        options["at"] = options.pop("location")
    for key in FRAMES.keys() & options:
        options[key] = Pose._of(pose_frame(f"{who}, {key}", options[key]))


def span(entry: Mapping[str, Any], find: FindBody) -> Span:
    """`body1` and `body2`, with `point1` and `point2` or else their mass centres."""
    body2, body1 = take_bodies(dict(entry), find)
    point1, point2 = (
        body._to_local(entry[key]) if key in entry else Vec3(*body._record().principal.position)
        for body, key in ((body1, "point1"), (body2, "point2"))
    )
    return Span(body1, point1, body2, point2)


def span_entry(span: Span, *, points: bool = True) -> dict[str, Any]:
    entry: dict[str, Any] = {"body1": span.body1.name, "body2": span.body2.name}
    if points:
        entry["point1"] = span.body1._to_world(span.point1)
        entry["point2"] = span.body2._to_world(span.point2)
    return entry


def connection_entry(connection: Connection) -> dict[str, Any]:
    parent_frame, child_frame = connection._frames()
    return {
        "body1": connection.child.name,
        "body2": connection.parent.name,
        "parent_frame": pose_entry(parent_frame),
        "child_frame": pose_entry(child_frame),
    }
