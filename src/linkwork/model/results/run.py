"""Advances a world, and takes rows on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from linkwork.errors import ModelError, SimulationError
from linkwork.kernels.records.island import Failure
from linkwork.model import checks
from linkwork.model.pose import Array
from linkwork.model.reports import Event
from linkwork.model.results.channels import select
from linkwork.model.results.glide import glide, may_glide
from linkwork.model.results.recorder import Recorder
from linkwork.model.results.result import Result
from linkwork.model.results.schedule import Instant, Schedule
from linkwork.model.settings import Precise

if TYPE_CHECKING:
    from linkwork.model.world import World

DEFAULT_STEP = 1e-3
PROGRESS_CALLS = 200


def simulate(
    world: World,
    duration: float | None = None,
    *,
    step: float | None = None,
    output_step: float | None = None,
    channels: Iterable[str] | None = None,
    progress: Callable[[float], object] | None = None,
    sink: Callable[[Result], object] | None = None,
) -> Result:
    """As `World.simulate`. Now and then `progress` is given the share that is done, up to 1.

    A `SimulationError` or a `KeyboardInterrupt` carries the rows so far in its `result`.
    A `sink` is given the rows instead, some at a time, each time in the same memory.
    """
    schedule = _schedule(world, duration, step, output_step)
    chosen = select(world, channels)

    def hand_over(values: Array) -> None:
        if sink:
            sink(Result(chosen, values, ()))

    recorder = Recorder(world._engine, [*chosen.values()], schedule.rows, sink and hand_over)
    run = _Run(world, schedule, recorder, progress)
    try:
        run.play(step is None and world._settings.step is None and may_glide(world))
    except (SimulationError, KeyboardInterrupt) as error:
        vars(error)["result"] = Result(chosen, run.recorder.values.copy(), run.events, world)
        raise
    return Result(chosen, run.recorder.values, run.events, world)


def step_length(world: World, step: float | None) -> float:
    """That of a run which is given this `step` [s]."""
    fixed = world.solver.step if isinstance(world.solver, Precise) else None
    chosen = _first(step, fixed, world._settings.step, DEFAULT_STEP)
    return checks.positive("simulate", "step", chosen)


def _schedule(
    world: World, duration: float | None, step: float | None, output_step: float | None
) -> Schedule:
    settings, step = world._settings, step_length(world, step)
    output_step = _first(output_step, settings.output_step, step)
    if duration is None:
        if settings.end_time is None:
            raise ModelError(
                "simulate: give a duration, since no file gave this world an end_time."
            )
        duration = settings.end_time - world.time
        if duration < 1e-9 * step:
            raise ModelError(
                f"simulate: at t = {world.time:g} s the world has reached its end_time of "
                f"{settings.end_time:g} s. Give a duration to go on."
            )
    duration = checks.positive("simulate", "duration", duration)
    return Schedule(duration, step, checks.positive("simulate", "output_step", output_step))


def _first(*choices: float | None) -> float:
    return next(choice for choice in choices if choice is not None)


class _Run:
    def __init__(
        self,
        world: World,
        schedule: Schedule,
        recorder: Recorder,
        progress: Callable[[float], object] | None,
    ) -> None:
        self.recorder = recorder
        self.events: list[Event] = []
        self._world, self._schedule, self._progress = world, schedule, progress
        self._taken = 0  # whole steps
        self._stride = max(1, schedule.end.steps // PROGRESS_CALLS)

    def play(self, gliding: bool) -> None:
        world, recorder, end = self._world, self.recorder, self._schedule.end
        try:
            world._advance(0.0, 1, self.events)
            with recorder.running():
                recorder.record()
                if gliding:
                    glide(world, self._schedule, recorder, self.events, self._progress)
                else:
                    self._take_inner_rows()
                    self._reach(end.steps)
                    if end.rest:
                        world._advance(end.rest, 1, self.events)
                recorder.catch_up()
                recorder.record()
        finally:
            world._events = self.events
        if self._progress:
            self._progress(1.0)

    def _take_inner_rows(self) -> None:
        schedule, recorder = self._schedule, self.recorder
        has_callbacks = bool(self._world._stepper.spans)
        if schedule.every and not has_callbacks:
            last = (schedule.rows - 2) * schedule.every
            while self._taken < last:
                room = recorder.make_room()
                recorder.record_every(schedule.every)
                self._reach(min(last, self._taken + room * schedule.every))
            recorder.record_every(0)
            return
        for instant in schedule.inner_rows():
            self._reach(instant.steps)
            if has_callbacks:
                recorder.catch_up()
            self._sample(instant)

    def _reach(self, steps: int) -> None:
        while self._taken < steps:
            report_at = (
                (self._taken // self._stride + 1) * self._stride if self._progress else steps
            )
            goal = min(steps, report_at)
            self._world._advance(self._schedule.step, goal - self._taken, self.events)
            self._taken = goal
            if self._progress and goal == report_at:
                self._progress(goal / (self._schedule.end.steps + 1))

    def _sample(self, instant: Instant) -> None:
        """A row between two steps comes from a partial step, which is then undone."""
        if not instant.rest:
            self.recorder.record()
            return
        engine = self._world._engine
        with engine.excursion():
            _, report = engine.step(instant.rest, 1)
            # There is no state to record after a failure; it is for the whole step to raise it.
            if not report or report.failure == Failure.NONE:
                self.recorder.record()
