"""Runs all checks on a world, and leaves it as it was."""

from collections.abc import Iterator
from contextlib import contextmanager

from linkwork.analysis import plausibility
from linkwork.analysis.findings import ERROR, WARNING, Finding, Findings
from linkwork.analysis.redundancy import freedoms, redundancy
from linkwork.analysis.references import Observer, references
from linkwork.errors import SimulationError
from linkwork.kernels.records.world import News
from linkwork.model import checks, reports
from linkwork.model.results import Result
from linkwork.model.world import World

_AS_GIVEN = (
    plausibility.masses,
    plausibility.units,
    plausibility.far_joints,
    plausibility.springs,
    plausibility.connections,
    plausibility.unused,
)


def check(world: World, result: Result | None = None) -> Findings:
    """As `World.check`."""
    run = None
    if result is not None:
        if not isinstance(result, Result):
            raise checks.refusal("check", "result", "what simulate gave", result)
        run = Observer(world)
        run.take(result)
    return inspect(world, list(references(world, run)))


def inspect(world: World, more: list[Finding]) -> Findings:
    """What the model shows without a run, among `more` findings."""
    found = [finding for each in _AS_GIVEN for finding in each(world)]
    with _assembled(world, found):
        found = [*freedoms(world), *redundancy(world), *found, *plausibility.start(world), *more]
        counts = world.degrees_of_freedom, world.redundant_constraints
        return Findings(found, *counts, world.redundant_joints)


@contextmanager
def _assembled(world: World, found: list[Finding]) -> Iterator[None]:
    """Close the joints for a while, since the rank of an open loop says little."""
    gaps = {joint: (joint.gap, joint.angle_gap) for joint in world.joints.values()}
    with world._engine.excursion():
        _, report = world._engine.step(0.0, 1)
        parts = (*report.earlier, report) if report else ()
        for row, news in (each for part in parts for each in part.news):
            joint = world._joints.at_row(row)
            if joint and news & News.SOFTENED:
                message = f"{joint} cannot be closed, and gives way. Check its lengths and anchors."
                found.append(Finding(ERROR, "cannot_assemble", joint.name, message))
            elif joint and news & News.ASSEMBLED:
                gap = " by {:.3g} m and {:.3g} rad".format(*gaps[joint]) if joint in gaps else ""
                message = f"{joint} is violated{gap}. A run moves the bodies to close it."
                found.append(Finding(WARNING, "joint_open", joint.name, message))
        try:
            if report:
                reports.deliver(world, report._replace(news=[], earlier=()), [])
        except SimulationError as error:
            found.append(Finding(ERROR, "cannot_assemble", "", str(error)))
        yield
