"""Turns what a step reports into events, warnings and errors."""

from __future__ import annotations

import os
import sys
import warnings
from typing import TYPE_CHECKING, NamedTuple

from linkwork.errors import LinkworkWarning, ModelError, SimulationError
from linkwork.kernels.engine import Report
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.solo import STOP
from linkwork.kernels.records.world import News
from linkwork.model import checks

if TYPE_CHECKING:
    from types import FrameType

    from linkwork.model.bodies.body import Body
    from linkwork.model.joints.connection import Connection
    from linkwork.model.world import World

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_IN_ORDER = (News.ASSEMBLED, News.SOFTENED, News.LIMIT, News.BREAK)

_FAILURES = {
    Failure.NOT_FINITE: "the motion of {} is no longer finite. Check its loads and its mass.",
    Failure.TOO_FAST: (
        "{} moves too fast for this step. Take smaller steps, or check its loads, its stiffness "
        "and its inertia."
    ),
    Failure.NO_CONVERGENCE: (
        "{} could not be solved. Take smaller steps, or look for joints, limits and drives that "
        "contradict each other."
    ),
    Failure.TOLERANCE: (
        "{} cannot be held within its tolerance. Raise the tolerance, or correct the joints that "
        "keep it from closing."
    ),
    Failure.OPEN_JOINT: (
        "{} cannot be closed. Check the lengths, anchors and limits around its loop, or give a "
        "joint there a softness."
    ),
    Failure.LOCKED: (
        "the motion of {} locks the mechanism, as it contradicts the joints, the limits or other "
        "motions. Keep it within the mechanism's reach, and prescribe no more motions than there "
        "are freedoms."
    ),
    Failure.TAUT: (
        "{} is in a loop that is pulled dead straight, so its load has no bound. Give the loop "
        "some slack, or a joint there a softness."
    ),
    Failure.RUNAWAY: (
        "nothing holds {} against its loads. Add a joint, a stop, a spring or a drive that does."
    ),
    Failure.FORMULA: "the motion of {} has no finite value. Correct its formula.",
    Failure.LAW: "the formula of {} has no finite value. Correct it.",
    Failure.MOTION_PAST_LIMIT: "the motion of {} runs past a limit. Change one of the two.",
    Failure.MOTIONS_CONTRADICT: (
        "the motion of {} contradicts other joints or motions. Prescribe no more motions than "
        "the mechanism has freedoms."
    ),
}
_BAD_INPUT = (
    Failure.LOCKED,
    Failure.FORMULA,
    Failure.LAW,
    Failure.MOTION_PAST_LIMIT,
    Failure.MOTIONS_CONTRADICT,
)


class MotionError(SimulationError, ModelError):
    """Bad input that only a step can find."""


class Event(NamedTuple):
    """Something that happened in the step that ended at `time` [s]; in `Precise`, at `time`.

    For a joint, `kind` is "break"; "limit", when a direction reaches a stop; "assembled", when a
    violated joint was closed; or "softened", when a joint that cannot close gives way. `bodies`
    are its parent and its child.

    Or it is "contact_begin" or "contact_end", when two `bodies` begin or cease to touch. `joint` is
    then None.
    """

    kind: str
    time: float
    joint: Connection | None
    bodies: tuple[Body, Body]


def warn(message: str) -> None:
    """Warn at the line of the user's code that led here."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LinkworkWarning, stacklevel=level)


def reason(world: World, report: Report) -> str:
    """Of its failure."""
    row = report.culprit
    culprit = world._joints.at_row(row) if row >= 0 else world._bodies.at_row(-row)
    return _FAILURES[report.failure].format(culprit or "the mechanism")


def touches(world: World) -> list[Event]:
    """The contact events of the engine's last call, and the stops that were logged with them."""
    at_row, events = world._bodies.at_row, []
    for time, first, second, begins in world._engine.touches():
        if second == STOP:
            if joint := world._joints.at_row(first):
                events.append(Event("limit", time, joint, (joint._parent, joint._child)))
        elif (a := at_row(first)) and (b := at_row(second)):
            events.append(Event("contact_begin" if begins else "contact_end", time, None, (a, b)))
    return events


def deliver(world: World, report: Report | None, events: list[Event]) -> None:
    """Append the events of the engine's last call; then raise its failure, or warn of joints that
    gave way."""
    start = len(events)
    events += touches(world)
    try:
        if report:
            _deliver_news(world, report, events)
    finally:
        if report and report.earlier:
            events[start:] = sorted(events[start:], key=lambda event: event.time)


def _deliver_news(world: World, report: Report, events: list[Event]) -> None:
    for earlier in report.earlier:
        _deliver_news(world, earlier, events)
    time, softened = report.time, []
    for news in _IN_ORDER:
        for row, bits in report.news:
            if bits & news and (joint := world._joints.at_row(row)):
                events.append(Event(news.name.lower(), time, joint, (joint._parent, joint._child)))
                if news == News.SOFTENED:
                    softened.append(joint.name)
    if report.failure != Failure.NONE:
        error = MotionError if report.failure in _BAD_INPUT else SimulationError
        raise error(f"In the step from t = {time:.9g} s, {reason(world, report)}")
    if not world._stepper.gave_way.issuperset(softened):
        world._stepper.gave_way.update(softened)
        warn(
            f"At t = {time:.9g} s, joints that cannot close or are pulled dead straight gave way "
            f"as stiff springs: {checks.listing(softened)}. Check their lengths and anchors, or "
            "give them a softness."
        )
