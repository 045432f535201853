"""The events of a world's last call, as rows of a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.kernels.jit.layout import layout
from linkwork.model.reports import Event
from linkwork.model.state.layouts import EVENTS, Happening

if TYPE_CHECKING:
    from linkwork.model.world import World


def event_rows(world: World) -> list[tuple[Any, ...]]:
    """Those of things that were removed since are left out."""
    rows = [
        (EVENTS.index(kind), time, joint._row if joint else 0, first._row, second._row)
        for kind, time, joint, (first, second) in world.events
    ]
    return [row for row in rows if min(row[2:]) >= 0]


class StoredEvents:
    """They are made only if they are read, from the bodies and joints that had the rows."""

    __slots__ = ("_bodies", "_data", "_joints")

    def __init__(self, data: bytes, bodies: Sequence[Any], joints: Sequence[Any]) -> None:
        self._data, self._bodies, self._joints = data, bodies, joints

    def __iter__(self) -> Iterator[Event]:
        for kind, time, row, a, b in np.frombuffer(self._data, layout(Happening).dtype).tolist():
            joint, first, second = self._joints[row], self._bodies[a], self._bodies[b]
            if first and second and (joint or not row):
                yield Event(EVENTS[kind], time, joint, (first, second))
