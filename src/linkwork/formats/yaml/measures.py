"""Measures: from a file's entries to a world, and back."""

from collections.abc import Mapping
from typing import Any

from linkwork.formats.yaml import connections
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody, mass_centre
from linkwork.kernels.algebra.vectors import ZERO, Vec3, X, Y, Z
from linkwork.model import checks
from linkwork.model.bodies.table import GROUND
from linkwork.model.joints import placing
from linkwork.model.signals.gauges import Aim
from linkwork.model.signals.measures import COMPONENTS, Bearing, Measure, Separation, Turn

_AXES = {"x": X, "y": Y, "z": Z}
_OFFSETS = {"none": 0.0, "initial": None}


def component(entry: Mapping[str, Any]) -> Vec3:
    given = entry["component"]
    return _AXES[given] if isinstance(given, str) else Vec3(*given)


def _aim(who: str, entry: Mapping[str, Any], find: FindBody, default: str) -> Aim:
    frame = entry.get("frame", default)
    carrier = find("frame", GROUND if frame.lower() == "global" else frame)
    return Aim(carrier, checks.unit(who, "component", component(entry)))


def _turn(who: str, name: str, entry: Mapping[str, Any], find: FindBody, offset: Any) -> Turn:
    options = connections.own_options(entry)
    parent, child = connections.take_bodies(options, find)
    connections.translate_placing(who, options, mass_centre(child))
    a, b, _ = placing.place(who, parent, child, options, placing.aim_z, False)
    angles = checks.vector(who, "angles", entry.get("state", {}).get("angles", ZERO))
    return Turn(name, entry["type"], (parent, a, child, b), angles, offset)


def add_measure(name: str, entry: Mapping[str, Any], find: FindBody) -> Measure:
    who, kind, offset = f"Measure {name!r}", entry["type"], entry.get("offset", 0.0)
    offset = _OFFSETS.get(offset, offset)
    if kind in ("angle", "angular_rate"):
        return _turn(who, name, entry, find, offset)
    span = connections.span(entry, find)
    if kind == "direction":
        vector = checks.vector(who, "vector", entry["vector"])
        return Bearing(name, _aim(who, entry, find, entry["body1"]), vector, offset)
    aim = _aim(who, entry, find, GROUND) if kind in COMPONENTS else None
    return Separation(name, kind, span, aim, offset)


def _aim_entry(aim: Aim) -> dict[str, Any]:
    name = next((name for name, axis in _AXES.items() if axis == aim.axis), aim.axis)
    return {"component": name, "frame": aim.carrier.name}


def measure_entry(measure: Measure) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": measure._kind}
    if isinstance(measure, Bearing):
        entry |= {"body1": measure._aim.carrier.name, "vector": measure._vector}
        entry |= _aim_entry(measure._aim)
    elif isinstance(measure, Separation):
        entry |= connections.span_entry(measure._span, points=measure._kind != "angular_velocity")
        entry |= _aim_entry(measure._aim) if measure._aim else {}
    else:
        row = measure._gauge.row
        entry |= connections.connection_entry(row)
        entry["state"] = {"angles": Vec3(*row._record().angles)}
    defaults = {"offset": 0.0, "frame": GROUND, "state": {"angles": ZERO}}
    return without_defaults(entry | {"offset": measure._offset}, defaults)
