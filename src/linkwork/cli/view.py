"""`linkwork view`."""

from pathlib import Path
from typing import Annotated

import typer

from linkwork.cli import options
from linkwork.cli.running import ending_gently, printing_warnings
from linkwork.cli.terminal import progress_bar, say
from linkwork.errors import ModelError


def view(
    context: typer.Context,
    model: options.Model,
    export: Annotated[
        Path | None,
        typer.Option(help="Write one HTML file that plays the run back.", readable=False),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 for any. [default: the first free from 8080 on]"),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    end_time: options.EndTime = None,
    step: options.Step = None,
    assignments: options.Assignments = None,
    fixed_base: options.FixedBase = None,
    geometry: options.Geometry = True,
    repair_inertia: options.RepairInertia = False,
    packages: options.Packages = None,
    keyframe: options.Keyframe = None,
) -> None:
    """Watch a model run in a browser, and steer its drives."""
    from linkwork.view import server, show
    from linkwork.view.runner import Runner

    server.require()
    if export is not None and port is not None:
        raise ModelError("view: an export is not served, so it has no port. Leave out --port.")
    with printing_warnings(), ending_gently():
        world, duration = options.load(context), None
        if end_time is not None:
            options.check_end_time(world, model)
            duration = end_time - world.time
        runner, title = Runner(world, None), world._settings.name or model.stem
        if export is None:
            show.serve(runner, title, duration, port, browser)
            return
        options.check_writable(export, model, "--export")
        start = world.time
        with progress_bar("Simulating") as progress:
            failure = show.write_page(runner, title, duration, export, progress)
    say(f"Wrote {export} (t = {start:g} to {world.time:g} s)")
    if failure:
        raise failure
