"""Has an engine's world find its equilibrium, whichever stepper it has."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from linkwork.kernels.engine.marching import Marcher, Scheme
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.world import BodyKind, DriveKind, Solver

if TYPE_CHECKING:
    from linkwork.kernels.engine.engine import Engine, Report

_TRACE = 1e-30  # of a damper: it no longer slows the search, and what is soft stays soft
_HELD = ("drive", "target_velocity", "max_force", "max_effort", "damping", "spring", "stop")


def find_rest(engine: Engine) -> Report:
    """Close the joints, and go to an equilibrium. After a failure the world is as it was."""
    restore, marcher = engine.checkpoint(), Marcher(engine, Scheme(0.0, math.inf))
    try:
        with _precisely(engine):
            _, report = marcher.step(0.0, 1)
            if not report or report.failure == Failure.NONE:
                with _at_a_standstill(engine):
                    report = marcher.rest()._replace(news=report.news if report else [])
    except BaseException:
        restore()
        raise
    if report.failure != Failure.NONE:
        restore()
        return report._replace(news=[], earlier=())
    return report


@contextmanager
def _precisely(engine: Engine) -> Iterator[None]:
    world = engine.world
    solver, precise, stride, sleep = world.solver, world.precise, world.stride, world.sleep
    engine.allow_sleep(False)
    engine.choose_solver(Solver.DIRECT)
    world.precise = True
    try:
        yield
    finally:
        engine.choose_solver(solver)
        engine.allow_sleep(sleep)
        world.precise, world.stride, world.last_stride = precise, stride, 0.0


@contextmanager
def _at_a_standstill(engine: Engine) -> Iterator[None]:
    """Motors and motions hold their directions where they are, and kinematic bodies stand."""
    axes, bodies = engine.axes.rows, engine.bodies.rows
    options = {name: axes[name].copy() for name in _HELD}
    guides = bodies["kind"] == BodyKind.KINEMATIC
    twists = bodies["twist"][guides]
    sweeping = engine.joints.rows["sweeping"]
    swept = sweeping.copy()
    scripted = axes["drive"] == DriveKind.MOTION
    axes["drive"][scripted] = DriveKind.MOTOR
    axes["max_force"][scripted] = axes["max_effort"][scripted] = math.inf
    axes["target_velocity"][axes["drive"] == DriveKind.MOTOR] = 0.0
    for damping in (axes["damping"], axes["spring"]["damping"], axes["stop"]["damping"]):
        damping *= _TRACE
    bodies["twist"][guides], sweeping[:] = 0.0, False
    try:
        yield
    finally:
        for name, column in options.items():
            axes[name] = column
        bodies["twist"][guides], sweeping[:] = twists, swept
