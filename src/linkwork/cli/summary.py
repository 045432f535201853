"""What is worth knowing of a run, in a few lines."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from linkwork.model import checks
from linkwork.model.results import Result
from linkwork.model.world import World

MOST_REACTIONS = 5
_EVENTS = {
    "assembled": "Assembled",
    "softened": "Gave way",
    "limit": "Reached a limit",
    "break": "Broke",
}

Line = tuple[str, str]  # a label, and what it says


def headline(world: World, result: Result, seconds: float) -> str:
    bodies, joints, t = len(world.bodies), len(world.joints), result["t"]
    return (
        f"{bodies} {'body' if bodies == 1 else 'bodies'}, {joints} joint{'s' * (joints != 1)}, "
        f"t = {t[0]:g} to {t[-1]:g} s, simulated in {seconds:.2f} s"
    )


def findings(world: World, result: Result) -> Iterator[Line]:
    """Peaks are those of the recorded rows."""
    yield from _gaps(world, result)
    yield _energy(result)
    yield from _reactions(world, result)
    yield _redundancy(world)
    yield from _events(result)


def _gaps(world: World, result: Result) -> Iterator[Line]:
    parts = []
    for channel, unit in (("gap", "m"), ("angle_gap", "rad")):
        names = [name for name in world.joints if f"{name}.{channel}" in result]
        if peaks := {name: result[f"{name}.{channel}"].max() for name in names}:
            worst = max(peaks, key=peaks.__getitem__)
            parts.append(f"{peaks[worst]:.2g} {unit} ({worst})")
    if parts:
        yield "Largest gap", ", ".join(parts)


def _energy(result: Result) -> Line:
    energy, peak = result["energy"], float(result["kinetic_energy"].max())
    change = float(energy[-1] - energy[0])
    share = f" ({100 * abs(change) / peak:.3g}% of the peak kinetic energy)" if peak > 0 else ""
    return "Energy change", f"{change:+.3g} J{share}"


def _reactions(world: World, result: Result) -> Iterator[Line]:
    def peak(name: str, part: str) -> float:
        return float(np.hypot.reduce([result[f"{name}.reaction.{part}_{a}"] for a in "xyz"]).max())

    names = [name for name in world.joints if f"{name}.reaction.force_x" in result]
    peaks = {name: (peak(name, "force"), peak(name, "torque")) for name in names}
    label = "Peak reactions"
    for name in sorted(names, key=peaks.__getitem__, reverse=True)[:MOST_REACTIONS]:
        yield label, f"{name}: {peaks[name][0]:.5g} N, {peaks[name][1]:.5g} N m"
        label = ""
    if len(names) > MOST_REACTIONS:
        yield label, f"and {len(names) - MOST_REACTIONS} more, with no larger force"


def _redundancy(world: World) -> Line:
    if not (count := world.redundant_constraints):
        return "Redundant joints", "none"
    names = checks.listing(joint.name for joint in world.redundant_joints)
    repeats = "1 constraint repeats" if count == 1 else f"{count} constraints repeat"
    return "Redundant joints", f"{names} ({repeats} others, so their reactions are not unique)"


def _events(result: Result) -> Iterator[Line]:
    first_times: dict[str, dict[str, float]] = defaultdict(dict)
    for event in result.events:
        name = event.joint.name if event.joint else " and ".join(b.name for b in event.bodies)
        first_times[event.kind].setdefault(name, event.time)
    for kind, times in first_times.items():
        when = f"{'first ' * (len(times) > 1)}at t = {min(times.values()):g} s"
        yield _EVENTS.get(kind, kind), f"{checks.listing(times)}, {when}"
