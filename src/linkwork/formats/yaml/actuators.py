"""Actuators: from a file's entries to a world, and back."""

from collections.abc import Mapping
from typing import Any

from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody
from linkwork.formats.yaml.joints import FindTap, tap_entry
from linkwork.model.articulation.actuators import Control, ForceLaw, checked_controls
from linkwork.model.joints.joint import Joint


def add_actuator(name: str, entry: Mapping[str, Any], find: FindBody, find_tap: FindTap) -> Control:
    gears = []
    for gear in entry["gears"]:
        tap = find_tap("gears", gear["joint"])
        on = tap._sole(f"the actuator {name!r}") if isinstance(tap, Joint) else tap
        gears.append((on, gear.get("gear", 1.0)))
    law = ForceLaw(**{key: entry[key] for key in ForceLaw._fields if key in entry})
    control = Control(name, find("body1", entry["body1"]), gears, law)
    control.value[:] = checked_controls(control, [entry.get("state", {}).get("control", 0.0)])
    return control


def actuator_entry(control: Control) -> dict[str, Any]:
    gears = [{"joint": tap_entry(on), "gear": gear} for on, gear in control.gears if on.joint.alive]
    law = without_defaults(control.law._asdict(), ForceLaw()._asdict())
    state = {"control": float(control.value[0])}
    return {"body1": control.body.name, "gears": gears, **law, "state": state}
