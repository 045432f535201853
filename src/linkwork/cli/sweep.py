"""`linkwork sweep`."""

import csv
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from linkwork import formats
from linkwork.cli.options import EndTime, check_end_time, check_writable
from linkwork.cli.running import noting_warnings
from linkwork.cli.summary import FIGURES, Summary
from linkwork.cli.terminal import progress_bar, say
from linkwork.errors import LinkworkError
from linkwork.model import checks
from linkwork.model.results import simulate
from linkwork.model.results.writing import whole_file, write_header
from linkwork.model.world import World

MOST_SHOWN, MOST_VALUES = 40, 1_000_000
STATISTICS: dict[str, Callable[[Any], Any]] = {
    "final": lambda values: values[-1],
    "min": np.min,
    "max": np.max,
    "mean": np.mean,
    "peak": lambda values: np.abs(values).max(),
}


def sweep(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A YAML file.", readable=False)],
    vary: Annotated[
        list[str],
        typer.Option(metavar="NAME=A:B:N", help="N values from A to B, or A,B,... Repeat: a grid."),
    ],
    measure: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STATISTIC:CHANNEL",
            help="A column: final, min, max, mean or peak of a channel. May be repeated.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The table to write. [default: <model>-sweep.csv]",
            readable=False,
        ),
    ] = None,
    end_time: EndTime = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Run a model for many values of its parameters, and write one table."""
    from linkwork.analysis.sweeps import cases, running, workers

    grid = dict(map(_values, vary))
    if len(grid) < len(vary):
        raise checks.refusal("sweep", "--vary", "given once for each name", vary)
    if end_time is not None:
        checks.positive("sweep", "--end-time", end_time)
    columns = [_column(text) for text in measure or ()]
    listed = cases.list_cases(grid)
    _check_model(model, grid, end_time, [channel for _, channel in columns])
    output = output or Path(f"{model.stem}-sweep.csv")
    check_writable(output, model)
    figures, interrupted = partial(_figures, end_time=end_time, columns=columns), False
    with (
        noting_warnings() as notes,
        workers.cluster(scheduler) if scheduler else nullcontext() as executor,
        progress_bar("Sweeping") as progress,
    ):
        try:
            runs = running.sweep(
                model, listed, measure=figures, executor=executor, progress=progress
            )
        except KeyboardInterrupt as interrupt:
            runs, interrupted = getattr(interrupt, "runs", []), True
    header = [*grid, *(measure or FIGURES), "error"]
    blank = [""] * len(measure or FIGURES)
    rows = [[*run.parameters.values(), *(run.value or blank), _why(run.error)] for run in runs]
    if rows:
        with whole_file(output) as stream:
            write_header(stream, header)
            csv.writer(stream, lineterminator="\n").writerows(rows)
        _show(header, rows)
        for note in notes:
            say(f"Note: {note}")
        say(f"Wrote {output} ({len(rows)} cases)")
    if interrupted:
        raise LinkworkError(f"Interrupted after {len(runs)} of {len(listed)} cases.")
    if failed := sum(run.error is not None for run in runs):
        raise LinkworkError(f"{failed} of {len(runs)} cases failed. The table says why.")


def _values(text: str) -> tuple[str, list[float]]:
    name, _, span = (part.strip() for part in text.partition("="))
    try:
        if ":" in span:
            first, last, count = span.split(":")
            number = checks.whole("sweep", "the N of --vary", int(count), most=MOST_VALUES)
            values = np.linspace(checks.finite("", "", float(first)), float(last), number).tolist()
        else:
            values = [float(value) for value in span.split(",")]
    except ValueError:
        values = []
    if not name or not values or not np.isfinite(values).all():
        wanted = f"NAME=A:B:N with N from 1 to {MOST_VALUES:,}, as in mass=1:2:11, or NAME=A,B,..."
        raise checks.refusal("sweep", "--vary", wanted, text)
    return name, [float(f"{value:.15g}") for value in values]


def _column(text: str) -> tuple[str, str]:
    statistic, _, channel = text.partition(":")
    if statistic not in STATISTICS or not channel:
        wanted = f"STATISTIC:CHANNEL, with one of {checks.listing(STATISTICS)}"
        raise checks.refusal("sweep", "--measure", wanted, text)
    return statistic, channel


def _check_model(
    model: Path, grid: dict[str, list[float]], end_time: float | None, channels: Sequence[str]
) -> None:
    """Refuse once what would fail every case. One bad value fails only its own."""
    refusals = []
    for place in (0, -1):
        try:
            with warnings.catch_warnings(action="ignore"):
                case = {name: values[place] for name, values in grid.items()}
                world = formats.load(model, parameters=case)
            break
        except LinkworkError as error:
            refusals.append(error)
    else:
        raise refusals[0]
    if end_time is None:
        check_end_time(world, model)
    if channels:
        with warnings.catch_warnings(action="ignore"):
            first_rows = world.simulate(1e-6, step=1e-6, output_step=1e-6, channels=channels)
        for channel in channels:
            first_rows[channel]


def _figures(
    world: World, end_time: float | None, columns: Sequence[tuple[str, str]]
) -> list[float]:
    if end_time is not None:
        world._settings = replace(world._settings, end_time=end_time)
    if columns:
        result = world.simulate(channels=[channel for _, channel in columns])
        return [float(STATISTICS[name](result[channel])) for name, channel in columns]
    summary = Summary(world)
    simulate(world, sink=summary.take)
    return summary.figures()


def _why(error: BaseException | None) -> str:
    return "" if error is None else f"{type(error).__name__}: {' '.join(str(error).split())}"


def _show(header: list[str], rows: list[list[Any]]) -> None:
    cells = [header, *([f"{x:.6g}" if isinstance(x, float) else x for x in row] for row in rows)]
    shown = cells[: MOST_SHOWN + 1]
    widths = [max(len(row[column]) for row in shown) for column in range(len(header) - 1)]
    for *figures, error in shown:
        say("  ".join([*map(str.rjust, figures, widths), error]).rstrip())
    if len(cells) > len(shown):
        say(f"and {len(cells) - len(shown)} more")
