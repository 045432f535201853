"""Stops, springs and drives that act on two free directions together."""

from typing import Any, NoReturn, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Direction as Index
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import Direction
from linkwork.model.joints.forwarding import Named
from linkwork.model.joints.joint import Joint, JointOptions

_NOT_ITS_OWN = ("softness", "collide")


class Tendon(Coupling):
    """A coupling that is left free, as a cord round two pulleys or a differential is.

    Its `position` is `follower - ratio * leader`, in the follower's unit. That takes limits, a
    spring, friction, a drive and the other options of a free direction.
    """

    __slots__ = ()
    _FIXED = 0
    _OPTIONS = ("ratio", *(key for key in Joint._OPTIONS if key not in _NOT_ITS_OWN))

    radial = Named("The follower's position less `ratio` times the leader's.")

    def __init__(
        self,
        leader: Joint | Direction,
        follower: Joint | Direction,
        *,
        ratio: float = 1.0,
        **options: Unpack[JointOptions],
    ) -> None:
        self._tie(leader, follower, {**options, "ratio": ratio})

    def _check_motions(self) -> None:
        """It holds nothing, so both sides may be prescribed."""

    def _direction(self, index: int) -> Direction:
        return (Joint if index == Index.RADIAL else Coupling)._direction(self, index)

    @property
    def offset(self) -> float:
        """A tendon has none: this reads 0."""
        return 0.0

    @offset.setter
    def offset(self, value: Any) -> NoReturn:
        raise ModelError(f"{self} holds no offset. Give it limits, a rest_position or a drive.")
