"""The part of a world that takes its steps, and calls back before them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from linkwork.errors import ModelError
from linkwork.kernels.jit.door import Door
from linkwork.model import checks, reports
from linkwork.model.handles import Handle

if TYPE_CHECKING:
    from linkwork.model.state.recording import Recording
    from linkwork.model.world import World

SLACK = 1e-6  # of a step: how far rounding may leave the time short of the edge of a span


class During(Handle):
    """A callback that runs before each step that starts in a span of time."""

    __slots__ = ("_callback", "_end", "_start")

    def __init__(
        self, world: World, start: float, end: float, callback: Callable[[float], object]
    ) -> None:
        self._start, self._end = checks.interval("during", "(start, end)", (start, end))
        if not callable(callback):
            raise checks.refusal("during", "callback", "a function of the time", callback)
        self._world, self._row, self._name, self._callback = world, 0, "", callback

    def remove(self) -> None:
        """Stop calling back. `world.remove` does the same."""
        self._world.remove(self)

    def _remove(self) -> None:
        del self._world._stepper.spans[self]
        super()._remove()


class Stepper:
    def __init__(self, world: World) -> None:
        self._world, self._engine = world, world._engine
        self.spans: dict[During, None] = {}
        self.recordings: dict[Recording, None] = {}
        self.watched = False  # a step needs more than the engine
        self.door: Door = self._fit_door
        self.gave_way: set[str] = set()  # the joints that a warning has named
        self._calling = False

    def _fit_door(self, dt: float, steps: int) -> None:
        """Writing the door takes some milliseconds, so it waits until a step is asked for."""
        self.door = self._engine.door()

    def rebind(self) -> None:
        """After the world was given another engine."""
        self._engine, self.door = self._world._engine, self._fit_door

    def watch(self) -> None:
        self.watched = True

    def check_idle(self, verb: str = "step") -> None:
        if self._calling:
            raise ModelError(
                f"A `during` callback cannot {verb} its world. Do so after it returns."
            )

    def advance(self, dt: float, steps: int, events: list[reports.Event]) -> None:
        """Take the steps and append their events. A step of length 0 only closes the joints."""
        self.check_idle()
        while steps:
            batch = self._before_step(dt, steps) if self.watched and dt else steps
            left, report = self._engine.step(dt, batch)
            steps -= batch - left
            if self.recordings and dt and not left:
                for recording in self.recordings:
                    recording._after_step(self._world, dt)
            if report or self._engine.has_touches:
                reports.deliver(self._world, report, events)

    def _before_step(self, dt: float, steps: int) -> int:
        """Call what is due. Gives how many steps can be taken before anything else is."""
        time = self._world.time
        now = time + SLACK * dt
        self._calling = True
        try:
            for span in tuple(self.spans):
                if span.alive and span._start <= now < span._end:
                    span._callback(time)
        finally:
            self._calling = False
        self.watched = bool(self.spans or self.recordings)
        if self.recordings:
            for recording in self.recordings:
                recording._before_step(self._world)
            return 1
        wait = min((span._start - now for span in self.spans if now < span._end), default=math.inf)
        return int(max(1.0, min(wait / dt, steps)))
