"""What is worth knowing of a run, in a few lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from linkwork.model import checks
from linkwork.model.joints.direction import NAMES
from linkwork.model.reports import Event
from linkwork.model.results import Result
from linkwork.model.world import World

MOST_REACTIONS = 5
FIGURES = ("largest gap", "energy change", "peak force", "peak torque")
_PEAKS = {  # the channels of a joint whose length each is
    "gap": ["gap"],
    "angle_gap": ["angle_gap"],
    **{part: [f"reaction.{part}_{axis}" for axis in "xyz"] for part in ("force", "torque")},
}
_EVENTS = {
    "assembled": "Assembled",
    "softened": "Gave way",
    "limit": "Reached a limit",
    "break": "Broke",
    "contact_begin": "Touched",
    "contact_end": "Parted",
}

Line = tuple[str, str]  # a label, and what it says


class Summary:
    """It takes a run's rows a part at a time. Peaks are those of the rows."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.rows = self.columns = 0
        self._first = self._last = (0.0, 0.0)  # the time and the energy
        self._peak_kinetic = 0.0
        self._peaks: dict[str, dict[str, float]] = defaultdict(dict)  # by quantity and joint
        self._driven = {f"{name}.lambda": name for name in world.drivers} | {
            f"{name}.{NAMES[index]}.drive_force": f"{name}.{NAMES[index]}"
            for name, joint in world.joints.items()
            for index in joint._extras.drives
        }

    def take(self, rows: Result) -> None:
        times, energy = rows["t"], rows["energy"]
        self._first = self._first if self.rows else (times[0], energy[0])
        self._last = times[-1], energy[-1]
        self.rows, self.columns = self.rows + len(rows), len(rows.channels)
        self._peak_kinetic = max(self._peak_kinetic, rows["kinetic_energy"].max())
        names = [name for name in self._world.joints if f"{name}.gap" in rows]
        for quantity, parts in _PEAKS.items() if names else ():
            columns = [[rows._columns[f"{name}.{part}"] for part in parts] for name in names]
            sizes = np.hypot.reduce(rows._values[:, columns], axis=2, initial=0.0).max(axis=0)
            peaks = self._peaks[quantity]
            peaks |= {n: max(size, peaks.get(n, 0.0)) for n, size in zip(names, sizes, strict=True)}
        for name in filter(rows.__contains__, self._driven):
            peaks, driver = self._peaks["drive"], self._driven[name]
            peaks[driver] = max(np.abs(rows[name]).max(), peaks.get(driver, 0.0))

    def figures(self) -> list[float]:
        """Those of `FIGURES`."""
        gap, force, torque = (
            max(self._peaks[quantity].values(), default=0.0)
            for quantity in ("gap", "force", "torque")
        )
        return [float(figure) for figure in (gap, self._last[1] - self._first[1], force, torque)]

    def headline(self, seconds: float) -> str:
        bodies, joints = len(self._world.bodies), len(self._world.joints)
        return (
            f"{bodies} {'body' if bodies == 1 else 'bodies'}, {joints} joint{'s' * (joints != 1)}, "
            f"t = {self._first[0]:g} to {self._last[0]:g} s, simulated in {seconds:.2f} s"
        )

    def lines(self) -> Iterator[Line]:
        yield from self._gaps()
        yield self._energy()
        yield from self._reactions()
        yield from self._drives()
        yield _redundancy(self._world)
        yield from _events(self._world.events)

    def _gaps(self) -> Iterator[Line]:
        parts = []
        for quantity, unit in (("gap", "m"), ("angle_gap", "rad")):
            if peaks := self._peaks[quantity]:
                worst = max(peaks, key=peaks.__getitem__)
                parts.append(f"{peaks[worst]:.2g} {unit} ({worst})")
        if parts:
            yield "Largest gap", ", ".join(parts)

    def _energy(self) -> Line:
        change, peak = self._last[1] - self._first[1], self._peak_kinetic
        share = f" ({100 * abs(change) / peak:.3g}% of the peak kinetic energy)" if peak > 0 else ""
        return "Energy change", f"{change:+.3g} J{share}"

    def _reactions(self) -> Iterator[Line]:
        forces, torques, label = self._peaks["force"], self._peaks["torque"], "Peak reactions"
        names = sorted(forces, key=lambda name: (forces[name], torques[name]), reverse=True)
        for name in names[:MOST_REACTIONS]:
            yield label, f"{name}: {forces[name]:.5g} N, {torques[name]:.5g} N m"
            label = ""
        if len(names) > MOST_REACTIONS:
            yield label, f"and {len(names) - MOST_REACTIONS} more, with no larger force"

    def _drives(self) -> Iterator[Line]:
        peaks = self._peaks["drive"]
        names = sorted(peaks, key=peaks.__getitem__, reverse=True)[:MOST_REACTIONS]
        if names:
            listed = ", ".join(f"{name}: {peaks[name]:.5g}" for name in names)
            yield "Peak drives", f"{listed} (N or N m)"


def _redundancy(world: World) -> Line:
    if not (count := world.redundant_constraints):
        return "Redundant joints", "none"
    names = checks.listing(joint.name for joint in world.redundant_joints)
    repeats = "1 constraint repeats" if count == 1 else f"{count} constraints repeat"
    return "Redundant joints", f"{names} ({repeats} others, so their reactions are not unique)"


def _events(events: Iterable[Event]) -> Iterator[Line]:
    first_times: dict[str, dict[str, float]] = defaultdict(dict)
    for event in events:
        name = event.joint.name if event.joint else " and ".join(b.name for b in event.bodies)
        first_times[event.kind].setdefault(name, event.time)
    for kind, times in first_times.items():
        when = f"{'first ' * (len(times) > 1)}at t = {min(times.values()):g} s"
        yield _EVENTS.get(kind, kind), f"{checks.listing(times)}, {when}"
