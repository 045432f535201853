"""Which columns of a batch's arrays belong to which articulation or free body."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linkwork.kernels.records.tree import Turning
from linkwork.kernels.records.world import DriveKind
from linkwork.model.pose import Array, frozen

if TYPE_CHECKING:
    from linkwork.model.articulation.articulation import Articulation
    from linkwork.model.world import World

LAYOUTS = {"q": "q", "targets": "q", "qd": "qd", "effort": "qd", "controls": "controls"}
UNIT = 1e-15  # a quaternion's square may be this far from 1 and keep its bits


class Part(NamedTuple):
    """An articulation or a free body, and its columns in each layout."""

    name: str
    articulated: bool
    columns: dict[str, slice]


def _quaternions(arm: Articulation) -> list[int]:
    if arm._world._space.flat:
        return []
    memory = arm._memory()
    balls = memory.segments[memory.segments["turning"] == Turning.BALL]
    slots: list[int] = memory.dofs["slot"][balls["middle"]].tolist()
    return slots


def is_driven(arm: Articulation) -> bool:
    return DriveKind.SERVO in arm._options("drive")


class Columns:
    def __init__(self, world: World) -> None:
        self.parts: list[Part] = []
        self.widths = dict.fromkeys(("q", "qd", "controls"), 0)
        self.quaternions: list[int] = []  # where each starts in q
        self.actuator_names: list[str] = []
        limits, linked = [np.zeros((0, 2))], set()
        for name, arm in world.articulations.items():
            self.quaternions += [self.widths["q"] + slot for slot in _quaternions(arm)]
            self._add(name, True, arm.nq, arm.ndofs, len(arm.actuator_names))
            self.actuator_names += arm.actuator_names
            limits.append(arm.control_limits)
            linked |= {link.name for link in arm.links}
        for name, body in world.bodies.items():
            if body.kind == "dynamic" and name not in linked:
                flat = world._space.flat
                self.quaternions += [] if flat else [self.widths["q"] + 3]
                self._add(name, False, *((3, 3) if flat else (7, 6)), 0)
        self.driven = any(map(is_driven, world.articulations.values()))
        self.control_limits = frozen(np.concatenate(limits))

    def _add(self, name: str, articulated: bool, *counts: int) -> None:
        ends = {key: width + n for (key, width), n in zip(self.widths.items(), counts, strict=True)}
        columns = {key: slice(self.widths[key], end) for key, end in ends.items()}
        self.parts.append(Part(name, articulated, columns))
        self.widths = ends

    def width(self, array: str) -> int:
        return self.widths[LAYOUTS[array]]

    def normalised(self, q: Array) -> Array | None:
        """With quaternions of length 1; None if one is zero."""
        q = q.copy()
        for slot in self.quaternions:
            turns = q[:, slot : slot + 4]
            squares = np.square(turns).sum(axis=1, keepdims=True)
            if (squares < 1e-100).any():
                return None
            turns *= np.where(abs(squares - 1.0) > UNIT, 1.0 / np.sqrt(squares), 1.0)
        return q
