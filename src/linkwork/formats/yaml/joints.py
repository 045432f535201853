"""Joints and their drives: from a file's entries to a world, and back."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.yaml import connections
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody, mass_centre
from linkwork.formats.yaml.keywords import DRIVES, JOINTS, type_name
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.records.world import Direction as Index
from linkwork.model import planar
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import NAMES, OPTIONS, Direction
from linkwork.model.joints.drives import Actuator, Drive, Motion
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.kinds import Generic
from linkwork.model.joints.radial import AngleLimit, Distance
from linkwork.model.joints.softness import Softness, gains
from linkwork.model.world import World

FindTap = Callable[[str, Any], Joint | Direction]
"""Gives what a side of a coupling names, from the key and its value."""

_SOFTNESSES = ("softness", "limit_softness")
_THRESHOLDS = ("break_force", "break_torque", "tolerance", "angle_tolerance")
_ANGLES = NAMES[Index.AX : Index.RADIAL]
_SWING_TWIST = "swing_twist"

# FreeDyn fixes a lone angle by keeping an axis of the parent normal to one of the child.
_HINGES = {"ax": ("az", "ay"), "ay": ("az", "ax"), "az": ("ay", "ax")}


def with_softness(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with a `Softness` or None for each entry of one."""
    given = {key: options[key] for key in _SOFTNESSES if key in options}
    return {**options, **{k: None if v == "rigid" else Softness(**v) for k, v in given.items()}}


def drive_entries(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The drives of a joint's entry, which has one, or some by direction."""
    drive = entry.get("drive", {})
    return [drive] if "type" in drive else list(drive.values())


def _make_drive(entry: Mapping[str, Any], resumed: bool) -> Actuator:
    options = connections.own_options(entry)
    start = options.pop("start", None)
    if resumed:  # its target has the right turn already
        options.pop("shortest", None)
    drive: Actuator = DRIVES[entry["type"]](**options)
    if start and isinstance(drive, Motion):
        drive._resume = start["time"], start["position"]
    return drive


def _hinges(who: str, options: dict[str, Any], flat: bool) -> tuple[int, ...] | None:
    """Take `angles` out of the options of a generic joint. Gives the axes of its cross, if any."""
    if "free" in options:
        limits = options.get("limits")
        free = {*options["free"], *(limits if isinstance(limits, dict) else ())}
        fixed = [name for name in _ANGLES if name not in free]
    elif "fix" in options:
        fixed = [name for name in _ANGLES if name in options["fix"]]
    else:
        raise ModelError(f"{who} needs the key 'fix' or 'free'. With `fix: []`, all is free.")
    if flat:
        if "angles" in options:
            raise planar.only_in_3d(f"{who}: angles", "Leave that out.")
        return None
    angles = options.pop("angles", _HINGES[fixed[0]] if len(fixed) == 1 else _SWING_TWIST)
    if angles == _SWING_TWIST:
        return None
    if len(fixed) != 1 or sorted([*angles, *fixed]) != list(_ANGLES):
        raise ModelError(f"{who}: angles must be swing_twist, or its only two free angles.")
    return tuple(_ANGLES.index(name) for name in angles)


def add_joint(
    world: World, name: str, entry: Mapping[str, Any], find: FindBody, find_tap: FindTap
) -> Joint:
    kind, options = JOINTS[entry["type"]], with_softness(connections.own_options(entry))
    who, state = f"{kind.__name__} {name!r}", entry.get("state", {})
    drives = [_make_drive(drive, "angles" in state) for drive in drive_entries(entry)]
    if drives:
        lone = "type" in entry["drive"]
        options["drive"] = drives[0] if lone else dict(zip(entry["drive"], drives, strict=True))
    reduced, kinematic = options.pop("reduced", None), options.pop("kinematic", False)
    ends: tuple[Any, ...]
    later: dict[str, Any] = {}
    if issubclass(kind, Coupling):
        ends = tuple(find_tap(key, options.pop(key)) for key in ("leader", "follower"))
    else:
        ends = connections.take_bodies(options, find)
        points = map(mass_centre, ends) if kind is Distance else ()
        connections.translate_placing(who, options, *points)
    if kind is Generic:
        options["_cardan"] = _hinges(who, options, world._space.flat)
    if "length" in options and isinstance(options.get("limits"), dict):
        # A strut may have limits on its other directions, but is not made with any.
        later = {key: options.pop(key) for key in ("limits", "limit_softness") if key in options}
    joint: Joint = kind(*ends, name=name, **options)
    joint._configure(later)
    joint._restore(broken=state.get("broken", False), angles=state.get("angles"))
    if reduced or kinematic:
        world._articulations.add_joint(joint, reduced, kinematic, state.get("reversed", False))
    else:
        world.add_joint(joint)
    joint._restore(hardening=state.get("hardening"))
    if drives and "angles" in state:
        placed = [joint.drive] if lone else [getattr(joint, key).drive for key in entry["drive"]]
        for drive, given in zip(placed, drive_entries(entry), strict=True):
            if isinstance(drive, Drive):
                drive.shortest = given.get("shortest", False)
    return joint


def softness_entry(softness: Softness | None) -> Any:
    if softness is None:
        return "rigid"
    return {key: value for key, value in asdict(softness).items() if value}


@cache
def _defaults(kind: type[Actuator]) -> dict[str, Any]:
    return {name: given.default for name, given in inspect.signature(kind).parameters.items()}


def _drive_entry(drive: Actuator) -> dict[str, Any]:
    name = type_name(drive, DRIVES)
    entry = {"type": name} | without_defaults(drive._present(), _defaults(DRIVES[name]))
    if isinstance(drive, Motion):  # it is checked at its start, as it was when it was assigned
        time, position = drive._start
        if drive.ramp or time != drive._on._joint._world.time:  # type: ignore[union-attr]
            entry["start"] = {"time": time, "position": position}
    return entry


def _direction_options(joint: Joint) -> dict[str, Any]:
    record, main = joint._record(), joint._main()
    # Its kind is made from its limits, even when they are infinite.
    ranged = isinstance(joint, AngleLimit) or (isinstance(joint, Distance) and not joint.length)
    used = [i for i in range(len(Index)) if record.axes[i] or (ranged and i in main)]
    entry = {}
    for key, option in OPTIONS.items() if used else ():
        values = {}
        for index in used:
            value = option.read(Direction(joint, index))
            if value != option.default or (ranged and key == "limits" and index in main):
                values[index] = _drive_entry(value) if key == "drive" else value
        if len(main) == 1 and tuple(values) == main:
            entry[key] = values[main[0]]
        elif values:
            entry[key] = {NAMES[index]: value for index, value in values.items()}
    return entry


def tap_entry(tap: Direction) -> Any:
    if tap.joint._main() == (tap._index,):
        return tap.joint.name
    return {"joint": tap.joint.name, "direction": tap.name}


def joint_entry(joint: Joint, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """`defaults` are those that the joint will meet when it is loaded, and must not take up."""
    record = joint._record()
    entry: dict[str, Any] = {"type": type_name(joint, JOINTS)}
    state = {"broken": joint.broken, "hardening": record.hardening}
    if isinstance(joint, Coupling):
        entry |= {"leader": tap_entry(joint.leader), "follower": tap_entry(joint.follower)}
        entry |= {"ratio": joint.ratio, "offset": joint.offset} | _direction_options(joint)
    else:
        entry |= connections.connection_entry(joint)
        if isinstance(joint, Generic):
            entry["fix"] = joint.fix
            if record.cardan:
                entry["angles"] = _ANGLES[record.first_axis], _ANGLES[record.second_axis]
            elif len(set(joint.fix) & set(_ANGLES)) == 1 and not joint._world._space.flat:
                entry["angles"] = _SWING_TWIST
        entry["length"] = joint.length if isinstance(joint, Distance) else None
        entry |= _direction_options(joint) | {"collide": joint.collide}
        entry |= {"reduced": joint.reduced or None, "kinematic": joint.kinematic or None}
        if record.reduced and joint._engine().branches.of[joint._row].reverse:
            state["reversed"] = True
        if ~record.fixed >> Index.AX & 0b111 or any(record.angles):
            state["angles"] = Vec3(*record.angles)
    for key in _SOFTNESSES:
        softness = getattr(joint, key)
        if softness and gains(softness, joint._softened_by(key)):
            entry[key] = softness_entry(softness)
        elif key in defaults and key in joint._OPTIONS:
            entry[key] = softness_entry(None)
    entry |= {k: v for k in _THRESHOLDS if (v := getattr(joint, k)) < math.inf or k in defaults}
    entry["enabled"] = joint.enabled or joint.broken
    entry["state"] = without_defaults(state, {"broken": False, "hardening": 1.0}) or None
    return without_defaults(entry, {"enabled": True, "collide": False, "offset": 0.0})
