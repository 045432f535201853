"""Holds a run against what its model file says it must give."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from linkwork.analysis.findings import ERROR, INFO, WARNING, Finding, counted
from linkwork.analysis.plausibility import total_mass
from linkwork.errors import ModelError
from linkwork.formats.tables import read_columns
from linkwork.model.pose import Array
from linkwork.model.results import Result
from linkwork.model.results.channels import select, unknown_channel
from linkwork.model.world import World

DRIFT = 1e-6  # of a quaternion's length
ROUNDING = 1e-9  # of a run's range, by which a reference may lie outside it

Reference = Mapping[str, Any]


class Observer:
    """Keeps what the checks need of a run, which it may be given a part at a time."""

    def __init__(self, world: World) -> None:
        stated = world._settings.checks
        references = (*stated.get("values", ()), *stated.get("curves", ()))
        names = {r[key] for r in references for key in ("channel", "x_channel") if key in r}
        self._kept: dict[str, list[Array]] = {name: [] for name in ("t", *names)}
        self.found: dict[str, Finding] = {}  # the first of each code

    def take(self, rows: Result) -> None:
        if not len(rows):
            return
        for name in filter(rows.__contains__, self._kept):
            self._kept[name].append(rows[name])
        names, times = rows.channels, rows["t"]
        for row, column in np.argwhere(~np.isfinite(rows._values))[:1]:
            message = f"The channel {names[column]!r} is not finite at t = {times[row]:g} s."
            self._note(Finding(ERROR, "not_finite", names[column].rpartition(".")[0], message))
        for name in (name for name in names if name.endswith(".theta_norm")):
            if (drift := np.abs(rows[name] - 1.0).max()) > DRIFT:
                body = name.rpartition(".")[0]
                message = f"The quaternion of {body!r} is off unit length by {drift:.2g}."
                self._note(Finding(WARNING, "rotation_drift", body, message))

    def _note(self, finding: Finding) -> None:
        self.found.setdefault(finding.code, finding)

    def __getitem__(self, name: str) -> Array:
        if not self._kept[name]:
            raise ModelError(f"the run has no rows of {name!r}.")
        return np.concatenate(self._kept[name])


def references(world: World, run: Observer | None) -> Iterator[Finding]:
    """Without a run, only that they can be checked."""
    stated, waiting = world._settings.checks, 0
    if mass := stated.get("mass"):
        found = f"The mass is {total_mass(world):.6g} kg, against {mass['total']:g}"
        yield _verdict("reference_mass", "mass", found, total_mass(world) - mass["total"], mass)
    for code, key in (("reference_value", "values"), ("reference_curve", "curves")):
        for reference in stated.get(key, ()):
            name = reference.get("name", reference["channel"])
            try:
                _check_channels(world, reference)
                points = _curve(reference) if key == "curves" else _value(world, reference)
                if run:
                    found, miss = _compare(run, reference, *points)
                    yield _verdict(code, name, found, miss, reference)
                waiting += not run
            except ModelError as error:
                yield Finding(ERROR, code, name, f"{name!r} cannot be checked: {error}")
    if waiting:
        message = f"It takes a run to check {counted(waiting, 'reference')}."
        yield Finding(INFO, "references_unchecked", "", message)
    yield from run.found.values() if run else ()


def _verdict(code: str, name: str, found: str, miss: float, reference: Reference) -> Finding:
    passed = abs(miss) <= reference["tolerance"]
    verdict = f"{'within' if passed else 'beyond'} the tolerance of {reference['tolerance']:g}"
    message = f"{found}: off by {abs(miss):.3g}, which is {verdict}."
    return Finding(INFO if passed else ERROR, code, name, message)


def _check_channels(world: World, reference: Reference) -> None:
    for name in (reference[key] for key in ("channel", "x_channel") if key in reference):
        if name not in select(world, [name]):
            raise unknown_channel(name, select(world, None))


def _value(world: World, reference: Reference) -> tuple[Array, Array]:
    return np.array([reference.get("time", 0.0)]), np.array([reference["value"]])


def _curve(reference: Reference) -> tuple[Array, Array]:
    x, y = read_columns(reference["file"], (reference.get("x", 0), reference.get("y", 1)))
    return np.array(x), np.array(y)


def _compare(run: Observer, reference: Reference, x: Array, y: Array) -> tuple[str, float]:
    """The run is interpolated at each point of the reference, every time that it passes it."""
    across = reference.get("x_channel", "t")
    along, values = run[across], run[reference["channel"]]
    if not np.isfinite(along).all():
        raise ModelError(f"the channel {across!r} is not finite.")
    low, high = along.min(), along.max()
    inside = np.abs(x - np.clip(x, low, high)) <= ROUNDING * (high - low)
    if not inside.any():
        raise ModelError(f"the run covers only {across} = {low:g} to {high:g}, and misses it.")
    left_out = f" (the run misses {counted(int((~inside).sum()), 'point')})" * (not inside.all())
    x, y = np.clip(x[inside], low, high), y[inside]
    worst = (-1.0, 0.0, 0.0, 0.0)  # the miss, where it is, and the two values there
    for stroke in _strokes(along):
        at, (first, last) = along[stroke], along[stroke][[0, -1]]
        if (passed := (first <= x) & (x <= last)).any():
            found = np.interp(x[passed], at, values[stroke])
            misses = np.nan_to_num(np.abs(found - y[passed]), nan=np.inf, posinf=np.inf)
            i = misses.argmax()
            worst = max(worst, (misses[i], x[passed][i], found[i], y[passed][i]))
    miss, where, found_value, wanted = worst
    said = (
        f"{reference['channel']} is {found_value:.6g} at {across} = {where:g}, against {wanted:g}"
    )
    return said + left_out, float(miss)


def _strokes(along: Array) -> Iterator[Any]:
    """The rows of each stretch in which a channel only rises or only falls, by rising value."""
    moving = np.flatnonzero(np.diff(along))
    rising = along[moving + 1] > along[moving]
    turns = [0, *moving[1:][rising[1:] != rising[:-1]], len(along) - 1]
    for first, last in pairwise(turns):
        rows = np.arange(first, last + 1)
        yield rows if along[first] <= along[last] else rows[::-1]
