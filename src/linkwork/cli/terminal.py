"""What the verbs show. Names from a model stay plain text: never markup, never control codes."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from linkwork.model.checks import printable

BAR_DELAY = 0.3  # [s]; a run that is over sooner is not slowed by drawing one


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say(line: str) -> None:
    _write(sys.stdout, line)


def complain(message: str) -> None:
    for line in f"Error: {message}".split("\n"):
        _write(sys.stderr, line)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function that takes the share that is done, or None if there is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + BAR_DELAY
    bar: Any = None

    def show(share: float) -> None:
        nonlocal bar
        if bar is None and share < 1.0 and time.monotonic() > due:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(title, total=1.0)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield show
