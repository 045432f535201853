"""`linkwork run`."""

import os
import re
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from linkwork import formats
from linkwork.cli import summary
from linkwork.cli.terminal import progress_bar, say
from linkwork.errors import LinkworkError, LinkworkWarning, ModelError, SimulationError
from linkwork.model import checks
from linkwork.model.results import Result, simulate
from linkwork.model.world import World


def run(
    model: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A YAML, URDF, xacro or MJCF file.", readable=False),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The CSV file to write. [default: <model>.csv]", readable=False
        ),
    ] = None,
    end_time: Annotated[float | None, typer.Option(help="When the run ends, in s.")] = None,
    step: Annotated[float | None, typer.Option(help="The length of a step, in s.")] = None,
    output_step: Annotated[float | None, typer.Option(help="The time between rows, in s.")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter. May be repeated."),
    ] = None,
    fixed_base: Annotated[
        bool | None,
        typer.Option("--fixed-base/--floating-base", help="Fix a robot's base, or set it free."),
    ] = None,
    geometry: Annotated[bool, typer.Option(help="Read a robot's shapes and meshes.")] = True,
    repair_inertia: Annotated[
        bool, typer.Option("--repair-inertia", help="Mend a robot's impossible inertias.")
    ] = False,
    packages: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="Where ROS packages are. May be repeated."),
    ] = None,
    keyframe: Annotated[str | None, typer.Option(help="The MJCF keyframe to start in.")] = None,
) -> None:
    """Simulate a model, write its channels as CSV, and print a summary."""
    times = {"end_time": end_time, "step": step, "output_step": output_step}
    given = {
        name: checks.positive("run", "--" + name.replace("_", "-"), value)
        for name, value in times.items()
        if value is not None
    }
    stated = {
        "parameters": dict(map(_assignment, assignments)) if assignments else None,
        "fixed_base": fixed_base,
        "geometry": None if geometry else False,
        "repair_inertia": repair_inertia or None,
        "packages": packages or None,
        "keyframe": keyframe,
    }
    options = {name: value for name, value in stated.items() if value is not None}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LinkworkWarning)
        world = formats.load(model, **options)
        world._settings = replace(world._settings, **given)  # type: ignore[arg-type]
        _check_end_time(world, model)
        name = world._settings.name or model.stem
        output = output or Path(re.sub(r"[^\w .+-]|^[. -]", "_", name)[:100] + ".csv")
        _check_writable(output, model)
        started = time.perf_counter()
        result, failure = _simulate(world)
        seconds = time.perf_counter() - started
    if result is not None and len(result):
        result.to_csv(output)
        say(f"{name}: {summary.headline(world, result, seconds)}")
        notes = [("Note", note) for note in dict.fromkeys(str(w.message) for w in caught)]
        written = ("Wrote", f"{output} ({len(result)} rows, {len(result.channels)} channels)")
        ignored = [("" if i else "Ignored", line) for i, line in enumerate(world._settings.ignored)]
        for label, text in (*summary.findings(world, result), *ignored, *notes, written):
            say(f"  {label:<18}{text}")
    if failure is not None:
        raise failure


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise checks.refusal("run", "--set", "NAME=VALUE, as in --set mass=2.5", text)
    return name, value


def _check_end_time(world: World, model: Path) -> None:
    if (end_time := world._settings.end_time) is None:
        raise ModelError(f"{model} does not say when its run ends. Give --end-time.")
    if end_time <= world.time:
        raise ModelError(
            f"{model} starts at t = {world.time:g} s, and so cannot end at {end_time:g} s. "
            "Give a later --end-time."
        )


def _check_writable(output: Path, model: Path) -> None:
    """Refuse now what would otherwise lose the run."""
    reason = None
    try:
        if output.is_dir():
            reason = "it is a folder"
        elif output.exists() and output.samefile(model):
            reason = "it is the model"
        elif output.exists() and not os.access(output, os.W_OK):
            reason = "it is read-only"
        elif output.is_file() or not output.exists():
            tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(output))).close()
    except OSError as error:
        reason = error.strerror
    if reason:
        raise ModelError(f"Cannot write {str(output)!r}: {reason}. Choose another file with -o.")


def _simulate(world: World) -> tuple[Result | None, LinkworkError | None]:
    """The rows, and what ended the run early."""
    try:
        with progress_bar("Simulating") as progress:
            return simulate(world, progress=progress), None
    except SimulationError as error:
        return error.result, error
    except KeyboardInterrupt as interrupt:
        failure = LinkworkError(f"Interrupted at t = {world.time:g} s.")
        return getattr(interrupt, "result", None), failure
