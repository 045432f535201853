"""Reads a YAML model into a new world, or adds it to one."""

from collections.abc import Container, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from linkwork.errors import SimulationError
from linkwork.formats.loaded import Loaded
from linkwork.formats.text import FileError
from linkwork.formats.yaml import contents, joints, references, schema, signals, solvers
from linkwork.formats.yaml.contents import Builder
from linkwork.formats.yaml.document import Document
from linkwork.formats.yaml.keywords import FORMAT_VERSION
from linkwork.formats.yaml.scope import Scope
from linkwork.formats.yaml.values import dotted, validated
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.model import checks
from linkwork.model.pose import Pose
from linkwork.model.settings import RunSettings
from linkwork.model.world import World
from linkwork.model.world2d import World2D


class _NoEquilibrium(FileError, SimulationError):
    """Bad input that only a solve can find."""


def load(
    path: Path, *, parameters: Mapping[str, float | str] | None = None, lenient: bool = False
) -> World:
    """A new world with the file's gravity, solver, time and contents.

    With `lenient` it takes impossible inertias, which `World.check` then reports.
    """
    document = Document(path)
    model = _read(document, parameters)
    for body in model["bodies"].values() if checks.flag("load", "lenient", lenient) else ():
        body["lenient"] = True
    world = _empty_world(document, model)
    Builder(world, document).build(model)
    if model.get("solver", {}).get("statics"):
        try:
            world.solve_statics()
        except SimulationError as error:
            raise _NoEquilibrium(str(document.error(("solver", "statics"), str(error)))) from None
    return world


def load_into(
    world: World,
    path: Path,
    *,
    pose: Pose | None = None,
    prefix: str = "",
    parameters: Mapping[str, float | str] | None = None,
) -> Loaded:
    """Add the file's contents at `pose`, with `prefix` before their names."""
    frame = None if pose is None else world._space.frame("load", "pose", pose)
    if not isinstance(prefix, str):
        raise checks.refusal("load", "prefix", "a string", prefix)
    document = Document(path)
    model = _read(document, parameters)
    if model["dimensions"] != world._DIMENSIONS:
        message = f"the model is {model['dimensions']}D, and this world is {world._DIMENSIONS}D."
        raise document.error((), f"{message} Open it with linkwork.load.")

    # A world of its own meets whatever is wrong with the file. What it then holds is copied.
    rehearsal = _empty_world(document, model)
    ignored = tuple(key for key in ("gravity", "time", "solver", "checks") if key in model)
    rehearsal.joint_defaults = {**world.joint_defaults, **rehearsal.joint_defaults}
    rehearsal._set_time(world.time)
    if prefix:
        signals.rename(model, prefix)
    Builder(rehearsal, document, prefix).build(model)
    for section in schema.SECTIONS:
        taken = _names_in(world, section)
        for name in model[section]:
            if prefix + name in taken:
                raise document.error(
                    (section, name),
                    f"{dotted((section, name))}: the world already has {prefix + name!r} among "
                    f"its {'names for formulas' if taken is world._signals else section}. "
                    "Load the file with another prefix.",
                )
    copy = contents.describe(rehearsal, path.parent)
    if frame is not None:
        contents.move(copy, frame)
    try:
        return replace(Builder(world, document).build(copy), ignored=ignored)
    except BaseException:
        for name in copy["bodies"]:
            if name in world.bodies:
                world.remove(world.bodies[name])
        raise


def _names_in(world: World, section: str) -> Container[str]:
    """Those that an entry of this section cannot have."""
    if section in ("inputs", "splines", "measures"):
        return world._signals
    return world._articulations.controls if section == "actuators" else getattr(world, section)


def _read(document: Document, parameters: Any) -> dict[str, Any]:
    """The file, valid and with numbers in place of formulas, points and frames."""
    _check_version(document)
    head = validated(schema.File, document.root, Scope(document, {}, None), document, ())
    scope = Scope(document, head, parameters)
    model: dict[str, Any] = {"model": head.get("model", document.path.stem)}
    model["dimensions"] = 2 if scope.flat else 3
    for key, kind in schema.SETTINGS.items():
        if key in head:
            model[key] = validated(kind, head[key], scope, document, (key,))
    for section, kind in schema.SECTIONS.items():
        model[section] = {
            name: scope.input(name)
            if section == "inputs"
            else validated(kind, entry, scope, document, (section, name))
            for name, entry in (head.get(section) or {}).items()
        }
    for name, output in model["outputs"].items():
        model["outputs"][name] = output if isinstance(output, dict) else {"value": output}
    for entry, key in signals.formulas(model):
        entry["parameters"] = scope.named_in(entry[key]) | entry.get("parameters", {})
    model["unused"] = {section: scope.unused(section) for section in ("parameters", "points")}
    return model


def _check_version(document: Document) -> None:
    """This comes before all else, as a later version may have any keys."""
    if not isinstance(document.root, dict):
        found = "is empty" if document.root is None else "holds no mapping of keys to values"
        raise document.error((), f"this is not a model: the file {found}. It needs `bodies:`.")
    version = document.root.get("format_version", str(FORMAT_VERSION))
    if version != str(FORMAT_VERSION):
        shown = version[:20] if isinstance(version, str) else "not a number"
        raise document.error(
            ("format_version",),
            f"format_version is {shown}, but this Linkwork reads version {FORMAT_VERSION}. "
            "Upgrade Linkwork to read a later one.",
        )


def _empty_world(document: Document, model: Mapping[str, Any]) -> World:
    solver = model.get("solver", {})
    with document.blame("gravity"):
        world = (World2D if model["dimensions"] == 2 else World)(gravity=model.get("gravity", ZERO))
    with document.blame("time"):
        world._set_time(model.get("time", 0.0))
    with document.blame("joint_defaults"):
        world.joint_defaults = joints.with_softness(model.get("joint_defaults", {}))
    with document.blame("solver"):
        run = solvers.run_times(solver)
        world.solver = solvers.make_solver(solver)
    checked = references.checked(model.get("checks", {}), document)
    world._settings = RunSettings(
        model["model"], ignored=(), checks=checked, unused=model["unused"], **run
    )
    return world
