"""Springs and loads: from a file's entries to a world, and back."""

from collections.abc import Mapping
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.yaml import connections
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody, mass_centre
from linkwork.formats.yaml.keywords import FORCES, type_name
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks
from linkwork.model.forces.loads import Force, Load
from linkwork.model.forces.springs import Bushing, Coil, Elastic, Spring, TorsionSpring
from linkwork.model.joints.direction import UNLIMITED
from linkwork.model.world import World


def add_force(world: World, name: str, entry: Mapping[str, Any], find: FindBody) -> Elastic | Load:
    """A spring's gain that is text names a spline of the world."""
    curves = {
        key: entry[key] for key in ("stiffness", "damping") if isinstance(entry.get(key), str)
    }
    force = world.add_force(_make_force(name, {**entry, **dict.fromkeys(curves, 0.0)}, find))
    if curves and isinstance(force, Coil):
        force._bend(curves)
    return force


def _make_force(name: str, entry: Mapping[str, Any], find: FindBody) -> Elastic | Load:
    kind, options = FORCES[entry["type"]], connections.own_options(entry)
    who = f"{kind.__name__} {name!r}"
    if issubclass(kind, Load):
        return _make_load(kind, who, options | {"name": name}, find)
    parent, child = connections.take_bodies(options, find)
    if kind is Spring:
        connections.translate_placing(who, options, mass_centre(parent), mass_centre(child))
    else:
        connections.translate_placing(who, options, mass_centre(child))
    spring: Elastic = kind(parent, child, name=name, **options)
    if "angles" in (state := entry.get("state", {})):
        spring._edit().angles = checks.vector(who, "angles", state["angles"])
    return spring


def _make_load(kind: type[Load], who: str, options: dict[str, Any], find: FindBody) -> Load:
    if "frame" in options:
        if "local" in options:
            raise ModelError(f"{who}: frame and local say the same. Give one of them.")
        options["local"] = options.pop("frame") == "body"
    at, point = options.pop("point", None), options.pop("body_point", None)
    if at and point:
        raise ModelError(f"{who}: body_point and point say the same. Give one of them.")
    if kind is Force:  # a torque is the same at every point
        options |= {"at": at, "point": point}
    return kind(find("body1", options.pop("body1")), **options)


def force_entry(force: Elastic | Load) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": type_name(force, FORCES)}
    if isinstance(force, Load):
        entry |= {"body1": force.body.name, "vector": force._vector}
        entry["frame"] = "body" if force.local else None
        entry["body_point"] = force._point if isinstance(force, Force) else None
    else:
        entry |= connections.connection_entry(force)
        for option in force._OPTIONS:
            value = getattr(force, option)
            entry[option] = tuple(value.tolist()) if hasattr(value, "tolist") else value
        if isinstance(force, Spring):
            entry["length"] = force.rest_length
        elif isinstance(force, TorsionSpring):
            entry["angle"] = force.rest_angle
        if isinstance(force, TorsionSpring | Bushing):
            angles = Vec3(*force._record().angles)
            entry["state"] = None if angles == ZERO else {"angles": angles}
    entry["enabled"] = force.enabled
    defaults = {"enabled": True, "limits": UNLIMITED, "preload": 0.0, "damping": 0.0, "angle": 0.0}
    return without_defaults(entry, defaults)
