"""`linkwork plot`."""

from pathlib import Path
from typing import Annotated

import typer

from linkwork.cli import options
from linkwork.cli.running import printing_warnings
from linkwork.cli.terminal import say


def plot(
    results: Annotated[
        Path, typer.Argument(metavar="CSV", help="A file that a run wrote.", readable=False)
    ],
    channels: Annotated[
        list[str] | None,
        typer.Argument(metavar="CHANNEL...", help="Names or patterns. With none, all are listed."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A PNG, SVG or PDF file. [default: a window, or without a screen <CSV>.png]",
            readable=False,
        ),
    ] = None,
) -> None:
    """Plot channels of a result file over time, with their units."""
    from linkwork.formats.results import ResultFile
    from linkwork.view import plots, units

    file = ResultFile(results)
    if not channels and output is None:
        for name in file.channels:
            say(units.label(name, units.unit(name, file.channels)))
        return
    names = plots.matching("plot", channels or (), file.channels)
    if output is None and plots.has_screen():
        plots.show(file.read(names), names, file.channels)
        return
    output = output or Path(results.stem + ".png")
    options.check_writable(output, results, role="the result file")
    plots.file_format("plot", output)
    result = file.read(names)
    with printing_warnings():
        plots.save(result, names, file.channels, output)
    say(f"Wrote {output} ({len(names)} channel{'s' * (len(names) > 1)}, {len(result)} rows)")
