"""`linkwork run`."""

import re
import time
from pathlib import Path
from typing import Annotated

import typer

from linkwork.cli import options
from linkwork.cli.running import noting_warnings, play
from linkwork.cli.summary import Summary
from linkwork.cli.terminal import say
from linkwork.errors import LinkworkError
from linkwork.model.results import Result
from linkwork.model.results.writing import whole_file, write_header, write_rows
from linkwork.model.world import World


def run(
    context: typer.Context,
    model: options.Model,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The CSV file to write. [default: <model>.csv]", readable=False
        ),
    ] = None,
    end_time: options.EndTime = None,
    step: options.Step = None,
    output_step: options.OutputStep = None,
    assignments: options.Assignments = None,
    fixed_base: options.FixedBase = None,
    geometry: options.Geometry = True,
    repair_inertia: options.RepairInertia = False,
    packages: options.Packages = None,
    keyframe: options.Keyframe = None,
) -> None:
    """Simulate a model, write its channels as CSV, and print a summary."""
    with noting_warnings() as notes:
        world = options.load(context)
        options.check_end_time(world, model)
        name = world._settings.name or model.stem
        output = output or Path(re.sub(r"[^\w .+-]|^[. -]", "_", name)[:100] + ".csv")
        options.check_writable(output, model)
        summary, started = Summary(world), time.perf_counter()
        failure = _stream(world, output, summary)
        seconds = time.perf_counter() - started
    say(f"{name}: {summary.headline(seconds)}")
    written = ("Wrote", f"{output} ({summary.rows} rows, {summary.columns} channels)")
    ignored = [("" if i else "Ignored", line) for i, line in enumerate(world._settings.ignored)]
    for label, text in (*summary.lines(), *ignored, *(("Note", note) for note in notes), written):
        say(f"  {label:<18}{text}")
    if failure is not None:
        raise failure


def _stream(world: World, output: Path, summary: Summary) -> LinkworkError | None:
    """Gives what ended the run early. A run that has no row raises, and leaves the file alone."""
    with whole_file(output) as stream:

        def take(rows: Result) -> None:
            if not summary.rows:
                write_header(stream, rows.channels)
            write_rows(stream, len(rows.channels), rows._values)
            summary.take(rows)

        failure = play(world, take)
        if failure and not summary.rows:
            raise failure
    return failure
