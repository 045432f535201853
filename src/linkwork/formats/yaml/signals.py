"""Formulas, splines, drivers, sensors and outputs: from a file's entries to a world, and back."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.tables import read_columns
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody, mass_centre
from linkwork.formats.yaml.joints import drive_entries
from linkwork.kernels.algebra.rotations import UNTURNED
from linkwork.model import checks
from linkwork.model.formula.parser import renamed
from linkwork.model.frames import relative
from linkwork.model.signals.measures import Driver, Output
from linkwork.model.signals.sensors import Sensor
from linkwork.model.signals.splines import KINDS, Spline
from linkwork.model.signals.table import Expression
from linkwork.model.world import World

_FORMULA_KEYS = ("expression", "force", "torque", "motion", "value")
_NAME_KEYS = ("measure", "curve", "stiffness", "damping")


def formulas(model: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each entry that has a formula over the time, and the key of that."""
    entries = [drive for joint in model["joints"].values() for drive in drive_entries(joint)]
    entries += [e for section in ("forces", "drivers", "outputs") for e in model[section].values()]
    return ((entry, key) for entry in entries for key in _FORMULA_KEYS if key in entry)


def rename(model: Mapping[str, Any], prefix: str) -> None:
    """Put a prefix before the names of inputs, splines and measures, wherever they are used."""
    new = {name: prefix + name for key in ("inputs", "splines", "measures") for name in model[key]}
    for entry, key in formulas(model):
        entry[key] = renamed(entry[key], entry["parameters"], new.get)
    for entry in (*model["forces"].values(), *model["drivers"].values()):
        entry |= {key: prefix + entry[key] for key in _NAME_KEYS if isinstance(entry.get(key), str)}


def expression(entry: Mapping[str, Any], key: str) -> Expression:
    return Expression(entry[key], entry.get("parameters", {}))


def expression_entry(formula: Expression, key: str) -> dict[str, Any]:
    return without_defaults({key: formula.text, "parameters": dict(formula.parameters) or None}, {})


def make_spline(name: str, entry: Mapping[str, Any], folder: Path) -> Spline:
    who, keys = f"Spline {name!r}", entry.keys() - {"id", "type"}
    if keys == {"x", "y"}:
        x, y = entry["x"], entry["y"]
    elif "file" in keys and keys.isdisjoint("xy"):
        if len(columns := entry.get("columns", (0, 1))) != 2:
            raise checks.refusal(who, "columns", "those of x and of y, such as [0, 1]", columns)
        skipped = checks.whole(who, "header_lines", entry.get("header_lines", 0), least=0)
        try:
            x, y = read_columns(folder / entry["file"].replace("\\", "/"), columns, skipped)
        except ModelError as error:
            raise ModelError(f"{who}, its file: {error}") from None
    else:
        raise ModelError(f"{who} needs either x and y, or a file with its columns.")
    return Spline(name, x, y, entry.get("type", KINDS[0]))


def spline_entry(spline: Spline) -> dict[str, Any]:
    return {"type": spline.kind, "x": spline.x, "y": spline.y}


def add_driver(world: World, name: str, entry: Mapping[str, Any]) -> Driver:
    start = (entry["start"]["time"], entry["start"]["position"]) if "start" in entry else None
    measure = world.measures[entry["measure"]]
    return Driver(name, measure, expression(entry, "motion"), entry.get("ramp", 0.0), start)


def driver_entry(driver: Driver) -> dict[str, Any]:
    entry = {"measure": driver.measure.name, **expression_entry(driver._motion, "motion")}
    start = dict(zip(("time", "position"), driver._start, strict=True))
    return entry | ({"ramp": driver._ramp, "start": start} if driver._ramp else {})


def add_sensor(name: str, entry: Mapping[str, Any], find: FindBody) -> Sensor:
    who, body = f"Sensor {name!r}", find("body1", entry["body1"])
    point = checks.vector(who, "point", entry.get("point", mass_centre(body)))
    turn = checks.quaternion(who, "orientation", entry.get("orientation", UNTURNED))
    return Sensor(name, body, relative(body._frame(), point, turn))


def sensor_entry(sensor: Sensor) -> dict[str, Any]:
    point, orientation = sensor.body._frame() @ sensor._mount
    return {"body1": sensor.body.name, "point": point, "orientation": orientation}


def add_output(world: World, name: str, entry: Mapping[str, Any]) -> Output:
    return Output(world, name, expression(entry, "value"))


def output_entry(output: Output) -> dict[str, Any]:
    return expression_entry(output._expression, "value")
