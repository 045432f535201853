"""A fixed ratio between two free directions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.records.world import JointState, Radial
from linkwork.model import checks
from linkwork.model.handles import UNADDED, Registry, checked_name
from linkwork.model.joints.direction import Direction, refuse_second_motion
from linkwork.model.joints.joint import CommonOptions, Joint

if TYPE_CHECKING:
    from linkwork.model.world import World


class Coupling(Joint):
    """Holds `follower = ratio * leader + offset`, with force both ways: a gear, screw or rack.

    Each side is a joint with one free direction, or a direction such as `joint.az`. The coupling
    idles while either joint is broken or disabled, and is removed with either. Its `parent` and
    `child` are the children of the two joints.
    """

    __slots__ = ("_taps",)
    _FIXED, _RADIAL, _MAIN = 1 << Index.RADIAL, Radial.COUPLING, (Index.RADIAL,)
    _PLACING = frozenset()
    _OPTIONS = ("ratio", "offset", *(key for key in CommonOptions.__annotations__ if key != "name"))

    def __init__(
        self,
        leader: Joint | Direction,
        follower: Joint | Direction,
        *,
        ratio: float = 1.0,
        offset: float = 0.0,
        **options: Unpack[CommonOptions],
    ) -> None:
        self._tie(leader, follower, {**options, "ratio": ratio, "offset": offset})

    def _tie(self, leader: Any, follower: Any, given: dict[str, Any]) -> None:
        self._row, self._name = UNADDED, checked_name(type(self).__name__, given.get("name"))
        self._taps = a, b = self._tap("leader", leader), self._tap("follower", follower)
        if a == b:
            raise ModelError(f"{self} ties {a} to itself. Give two different directions.")
        record = self._begin(a._joint._child, b._joint._child, given)
        record.leader, record.follower = (a._joint._row, a._index), (b._joint._row, b._index)
        self._configure(given)

    def _tap(self, role: str, side: Any) -> Direction:
        if isinstance(side, Joint):
            side = side._sole(f"the {role} of a coupling")
        if not isinstance(side, Direction):
            raise checks.refusal(self, role, "a joint, or a direction such as joint.az", side)
        side._joint._engine()
        if side.fixed:
            raise ModelError(f"{self}: its {role}, {side}, is fixed. Couple two free directions.")
        if isinstance(side._joint, Coupling):
            raise ModelError(f"{self}: its {role} is {side._joint}. {side._joint._how_to_free()}")
        return side

    def _check_motions(self) -> None:
        refuse_second_motion(self, {on: on.drive for tap in self._taps for on in tap._geared()})

    def _prepare(self) -> None:
        for role, tap in zip(("leader", "follower"), self._taps, strict=True):
            self._tap(role, tap)
        if self.enabled:
            self._check_motions()
        super()._prepare()

    def _add(self, world: World, registry: Registry[Any]) -> None:
        super()._add(world, registry)
        for joint in {tap._joint for tap in self._taps}:
            joint._own_extras().couplings.append(self)

    def _remove(self) -> None:
        for joint in {tap._joint for tap in self._taps}:
            joint._extras.couplings.remove(self)
        super()._remove()

    def _switch(self, state: JointState) -> None:
        if state == JointState.ACTIVE:
            self._check_motions()
        super()._switch(state)

    def _direction(self, index: int) -> Direction:
        self._check_present()
        raise ModelError(
            f"{self} has no directions of its own. Use those of the joints it couples."
        )

    def _move_frames(self, parent_frame: Frame, child_frame: Frame) -> None:
        raise ModelError(f"{self} has no frames of its own. Move those of the joints it couples.")

    def _how_to_free(self) -> str:
        return "Give that to one of the joints it couples."

    def _is_angle(self, index: int) -> bool:
        follower = self._taps[1]
        return follower._joint._is_angle(follower._index)

    @property
    def leader(self) -> Direction:
        """The direction that `ratio` multiplies."""
        self._check_present()
        return self._taps[0]

    @property
    def follower(self) -> Direction:
        """The other direction."""
        self._check_present()
        return self._taps[1]

    @property
    def ratio(self) -> float:
        """The follower's units for each of the leader's."""
        return float(self._record().ratio)

    @ratio.setter
    def ratio(self, value: float) -> None:
        self._edit().ratio = checks.finite(self, "ratio", value)

    @property
    def offset(self) -> float:
        """The follower's position when the leader's is zero [m or rad]."""
        return float(self._record().radial_value)

    @offset.setter
    def offset(self, value: float) -> None:
        self._hold_radial(checks.finite(self, "offset", value))

    @property
    def force(self) -> float:
        """What it applies to the follower [N or N m]. The leader gets `-ratio` times this."""
        return -float(self._read(forces=True).tension)
