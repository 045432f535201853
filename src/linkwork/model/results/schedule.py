"""When a run steps, and when it takes a row."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from linkwork.errors import ModelError

MOST_STEPS = 10**12


class Instant(NamedTuple):
    """A time since the start of a run: whole steps, and the seconds left over."""

    steps: int
    rest: float


class Schedule:
    """Steps lie on a grid that `output_step` has no say in."""

    def __init__(self, duration: float, step: float, output_step: float) -> None:
        for name, interval in (("step", step), ("output_step", output_step)):
            if duration / interval > MOST_STEPS:
                raise ModelError(
                    f"simulate: {name}={interval:g} s fits into the duration of {duration:g} s "
                    f"{duration / interval:.3g} times. Use a longer {name} or a shorter duration."
                )
        self.duration, self.step, self.output_step = duration, step, min(output_step, duration)
        self.end = _split(duration, step)
        steps, rest = _split(self.output_step, step)
        self.every = None if rest else steps  # steps from row to row, if that is a whole number
        if self.every:
            intervals, left = divmod(self.end.steps, self.every)
            self.rows = 1 + intervals + bool(left or self.end.rest)
        else:
            intervals, rest = _split(duration, self.output_step)
            self.rows = 1 + intervals + bool(rest)

    def inner_rows(self) -> Iterator[Instant]:
        """The instants of all rows but the first and the last."""
        every = self.every
        for row in range(1, self.rows - 1):
            yield Instant(row * every, 0.0) if every else _split(row * self.output_step, self.step)


def _split(time: float, step: float) -> Instant:
    """A time that misses the grid only by rounding counts as on it."""
    count = time / step
    if round(count) and math.isclose(count, round(count), rel_tol=1e-14, abs_tol=1e-9):
        return Instant(round(count), 0.0)
    return Instant(math.floor(count), time - math.floor(count) * step)
