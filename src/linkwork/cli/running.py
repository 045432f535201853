"""Runs a model for a verb, which takes the rows as they come."""

import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from linkwork.cli.terminal import progress_bar, say
from linkwork.errors import LinkworkError, LinkworkWarning, SimulationError
from linkwork.model.results import Result, simulate
from linkwork.model.world import World


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """Gives a list that afterwards holds each warning once."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LinkworkWarning)
        yield notes
    notes += dict.fromkeys(str(warning.message) for warning in caught)


@contextmanager
def printing_warnings() -> Iterator[None]:
    """Print each warning once, as it comes."""
    said = set()

    def note(message: object, *_: object) -> None:
        if (text := str(message)) not in said:
            said.add(text)
            say(f"Note: {text}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", LinkworkWarning)
        warnings.showwarning = note  # type: ignore[assignment]
        yield


def play(world: World, sink: Callable[[Result], object]) -> LinkworkError | None:
    """Gives what ended the run early. The world's `events` are then those of the whole run."""
    try:
        with ending_gently(), progress_bar("Simulating") as progress:
            simulate(world, progress=progress, sink=sink)
    except SimulationError as error:
        return error
    except KeyboardInterrupt:
        return LinkworkError(f"Interrupted at t = {world.time:g} s.")
    return None


@contextmanager
def ending_gently() -> Iterator[None]:
    """Take a request to terminate as Ctrl-C, so that the rows so far are kept."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
