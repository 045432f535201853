"""A world in two dimensions."""

from collections.abc import Mapping
from typing import Any

from linkwork.model.pose import Vector
from linkwork.model.settings import Precise, Realtime
from linkwork.model.space import FLAT
from linkwork.model.world import _REALTIME, World


class World2D(World):
    """A `World` in the xy plane, with y up.

    Points, velocities and forces are 2-vectors. Orientations [rad], angular velocities, torques
    and inertias are single numbers, anticlockwise, and a density is in kg/m^2. A joint's
    directions are `dx`, `dy` and `az`.
    """

    __slots__ = ()
    _DIMENSIONS, _space = 2, FLAT

    def __init__(
        self,
        *,
        gravity: Vector = (0.0, -9.81),
        solver: Realtime | Precise = _REALTIME,
        joint_defaults: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(gravity=gravity, solver=solver, joint_defaults=joint_defaults)

    def _furnish(self) -> None:
        super()._furnish()
        self._engine.world.flat = True
