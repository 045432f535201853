"""The two ways to look at a world: live, and as a file that plays back."""

import os
from collections.abc import Callable
from contextlib import suppress

from linkwork.errors import ModelError, SimulationError
from linkwork.model import checks
from linkwork.model.results.writing import whole_file
from linkwork.model.world import World
from linkwork.view import page, server
from linkwork.view.live.viewer import Viewer
from linkwork.view.runner import Runner

EXPORTED = 5.0  # [s], of a world that has no end time ahead of it


def view(
    world: World,
    duration: float | None,
    step: float | None,
    export: str | os.PathLike[str] | None,
    port: int | None,
    browser: bool,
) -> None:
    """As `World.view`."""
    duration = None if duration is None else checks.positive("view", "duration", duration)
    step = None if step is None else checks.positive("view", "step", step)
    port = None if port is None else checks.whole("view", "port", port, 0, 65535)
    checks.flag("view", "browser", browser)
    if export is not None and port is not None:
        raise ModelError("view: an export is not served, so it has no port. Give one of the two.")
    server.require()
    title, before = world._settings.name or "Linkwork", world.snapshot()
    try:
        if export is None:
            serve(Runner(world, step), title, duration, port, browser)
        elif failure := write_page(Runner(world, step), title, duration, export):
            raise failure
    finally:
        world.restore(before)


def serve(
    runner: Runner, title: str, duration: float | None, port: int | None, browser: bool
) -> None:
    """Returns at Ctrl-C."""
    with server.serving(port) as viser, suppress(KeyboardInterrupt):
        viewer = Viewer(viser, runner, duration, title)
        print(f"The viewer is at {viewer.url} and runs until Ctrl-C.", flush=True)
        if browser:
            viewer.open_browser()
        while True:
            viewer.tick()


def write_page(
    runner: Runner,
    title: str,
    duration: float | None,
    path: str | os.PathLike[str],
    progress: Callable[[float], object] | None = None,
) -> SimulationError | None:
    """Gives what ended the run early. The page then holds the frames up to there."""
    world = runner.world
    left = (world._settings.end_time or world.time) - world.time
    with whole_file(path) as stream:
        moments, failure = runner.film(duration or (left if left > 1e-9 else EXPORTED), progress)
        stream.write(page.page(moments, title))
    return failure
