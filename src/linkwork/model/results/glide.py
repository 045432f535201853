"""A run that error control takes as one step of the world, with its rows on the way."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from linkwork.model.reports import Event
from linkwork.model.results.recorder import Recorder
from linkwork.model.results.schedule import Schedule

if TYPE_CHECKING:
    from linkwork.model.world import World

# Error control sees a formula only at its stages, and would pass over a pulse between two.
FORMULA_STRIDES = 1000


def may_glide(world: World) -> bool:
    """Whether the solver chooses its steps, and nothing in the world counts them."""
    engine = world._engine
    if not engine.marcher or not engine.marcher.scheme.tolerance:
        return False
    joints, applied = engine.joints.rows, engine.bodies.rows["applied"]
    sweeping = joints["sweeping"] & (joints["placed"] == engine.world.steps)
    brief = applied["force"].any() or applied["torque"].any() or sweeping.any()
    return not (brief or world._stepper.spans or engine.aims)


def glide(
    world: World,
    schedule: Schedule,
    recorder: Recorder,
    events: list[Event],
    progress: Callable[[float], object] | None,
) -> None:
    """Advance to the schedule's end, and take all its rows but the first and the last."""
    engine, duration = world._engine, schedule.duration
    assert engine.marcher

    def pause(elapsed: float) -> None:
        recorder.make_room()
        if progress:
            progress(elapsed / duration)

    timed = engine._programs or engine.signals.forces
    with engine.marcher.sampling(
        schedule.output_step,
        schedule.rows - 2,
        longest=duration / FORMULA_STRIDES if timed else math.inf,
        blow_time=schedule.step,
        pause=pause,
    ):
        world._advance(duration, 1, events)
