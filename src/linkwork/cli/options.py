"""The arguments by which a verb loads a model and times its run."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from linkwork import formats
from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.settings import Precise
from linkwork.model.world import World

Model = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A YAML, URDF, xacro or MJCF file.", readable=False)
]
EndTime = Annotated[float | None, typer.Option(help="When the run ends, in s.")]
Step = Annotated[float | None, typer.Option(help="The length of a step, in s.")]
OutputStep = Annotated[float | None, typer.Option(help="The time between rows, in s.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Set a parameter or an input. May be repeated."
    ),
]
FixedBase = Annotated[
    bool | None,
    typer.Option("--fixed-base/--floating-base", help="Fix a robot's base, or set it free."),
]
Geometry = Annotated[bool, typer.Option(help="Read a robot's shapes and meshes.")]
RepairInertia = Annotated[
    bool, typer.Option("--repair-inertia", help="Mend a robot's impossible inertias.")
]
Packages = Annotated[
    list[Path] | None,
    typer.Option(metavar="FOLDER", help="Where ROS packages are. May be repeated."),
]
Keyframe = Annotated[str | None, typer.Option(help="The MJCF keyframe to start in.")]


def load(context: typer.Context, **more: Any) -> World:
    """The model that a verb was given, with those of the options above that the verb has."""
    given, verb = context.params, context.info_name
    times: dict[str, Any] = {
        name: checks.positive(verb, "--" + name.replace("_", "-"), given[name])
        for name in ("end_time", "step", "output_step")
        if given.get(name) is not None
    }
    stated = {
        "parameters": dict(_assignment(verb, text) for text in given.get("assignments") or ())
        or None,
        "fixed_base": given.get("fixed_base"),
        "geometry": None if given.get("geometry", True) else False,
        "repair_inertia": given.get("repair_inertia") or None,
        "packages": list(given.get("packages") or ()) or None,
        "keyframe": given.get("keyframe"),
    }
    options = {name: value for name, value in stated.items() if value is not None}
    world = formats.load(given["model"], **options, **more)
    world._settings = replace(world._settings, **times)
    if "step" in times and isinstance(world.solver, Precise) and world.solver.step:
        world.solver = replace(world.solver, step=times["step"])
    return world


def _assignment(verb: str | None, text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise checks.refusal(verb, "--set", "NAME=VALUE, as in --set mass=2.5", text)
    return name, value


def check_end_time(world: World, model: Path) -> None:
    if (end_time := world._settings.end_time) is None:
        raise ModelError(f"{model} does not say when its run ends. Give --end-time.")
    if end_time <= world.time:
        raise ModelError(
            f"{model} starts at t = {world.time:g} s, and so cannot end at {end_time:g} s. "
            "Give a later --end-time."
        )


def check_writable(output: Path, model: Path, option: str = "-o", role: str = "the model") -> None:
    """Refuse now what would otherwise lose the run."""
    reason = None
    try:
        if output.is_dir():
            reason = "it is a folder"
        elif output.exists() and output.samefile(model):
            reason = f"it is {role}"
        elif output.exists() and not os.access(output, os.W_OK):
            reason = "it is read-only"
        elif output.is_file() or not output.exists():
            tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(output))).close()
    except OSError as error:
        reason = error.strerror
    if reason:
        raise ModelError(
            f"Cannot write {str(output)!r}: {reason}. Choose another file with {option}."
        )
