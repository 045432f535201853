"""The kinds of joint that have a seventh coordinate: a length, or the opening of a cone."""

import math
from collections.abc import Mapping
from typing import Any, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.records.world import Radial
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.joints import placing
from linkwork.model.joints.direction import OPTIONS, UNLIMITED, Direction, checked_range
from linkwork.model.joints.forwarding import Named, Spread
from linkwork.model.joints.joint import Joint, JointOptions
from linkwork.model.joints.kinds import bits
from linkwork.model.pose import Vector

_STRUT = bits("radial")


class RopeLimits(Spread):
    """Giving a strut limits makes it a rope."""

    def __set__(self, joint: Joint, value: Any) -> None:
        record = joint._record()
        if record.fixed and value is not None and not isinstance(value, Mapping):
            checked_range(joint, "limits", value, Radial.LENGTH)
            joint._drop_softness("softness")
            joint._relink().fixed = 0
        super().__set__(joint, value)


class Distance(Joint):
    """Keeps the distance from `at` on the parent to `child_at` on the child.

    A strut holds `length` [m], by default the present one. A rope is slack within `limits`, and
    takes drives, friction and the like. Assigning one of the two turns it into that kind, and drops
    the softness of the other. A point that is left out is its body's origin.
    """

    __slots__ = ()
    _RADIAL, _MAIN, _APART = Radial.LENGTH, (Index.RADIAL,), True

    radial = Named("The distance between the two points.")
    limits = RopeLimits(shared=False)

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        length: float | None = None,
        **options: Unpack[JointOptions],
    ) -> None:
        self._build(parent, child, {**options, "length": length})

    def _shape(self, record: Any, options: dict[str, Any]) -> None:
        length = options.pop("length")
        if options.get("limits") is None:
            self.length = self._separation() if length is None else length
        elif length is not None:
            raise ModelError(
                f"{self} has both length and limits. A strut has one, a rope the other."
            )

    def _how_to_free(self) -> str:
        return "Give it limits in place of a length, such as limits=(0, math.inf)."

    @property
    def length(self) -> float | None:
        """The length that a strut holds [m]; None for a rope. `position` is the present one."""
        record = self._record()
        return float(record.radial_value) if record.fixed else None

    @length.setter
    def length(self, value: float) -> None:
        if checks.non_negative(self, "length", value) == 0.0:
            kind = "Revolute" if self._world._space.flat else "Spherical"
            raise ModelError(f"{self}: its length is 0. To hold two points together, use {kind}.")
        if not self._record().fixed:
            self._fix()
        self._hold_radial(float(value))

    def _fix(self) -> None:
        on = self.radial
        used = [name for name, option in OPTIONS.items() if option.read(on) != option.default]
        used += ["coupling" for coupling in self._extras.couplings if on in coupling._taps]
        if used := [name for name in used if name != "limits"]:
            raise ModelError(f"{self}: a strut cannot have a {used[0]}. Remove that first.")
        on.limits = None
        self._relink().fixed = _STRUT
        self._drop_softness("limit_softness")


class Cone(Joint):
    """A joint that limits the angle between the z axes of its frames."""

    __slots__ = ()
    _RADIAL, _PLACING = Radial.CONE, placing.KEYS
    _IN_2D = "Revolute or Generic, with limits on az"

    radial = Named("The angle between the parent frame's z and the child frame's.")

    def _opening(self) -> float:
        return self.radial.limits[1]

    def _open(self, name: str, value: Any) -> None:
        angle = checks.threshold(self, name, value)
        if math.pi < angle < math.inf:
            raise checks.refusal(self, name, "at most pi", value, "Angles are in radians.")
        self.radial.limits = (self.radial.limits[0], angle)


class AngleLimit(Cone):
    """Keeps the child's axis within `angle` [rad] of the parent's `axis`, and fixes nothing.

    `child_axis` is the child's, if it does not start along the parent's.
    """

    __slots__ = ()
    _MAIN = (Index.RADIAL,)

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        angle: float | None = None,
        child_axis: Vector | None = None,
        **options: Unpack[JointOptions],
    ) -> None:
        self._build(parent, child, {**options, "angle": angle, "child_axis": child_axis})

    def _shape(self, record: Any, options: dict[str, Any]) -> None:
        angle = options.pop("angle")
        if (angle is None) == (options.get("limits") is None):
            raise ModelError(f"{self} needs either angle or limits=(lo, hi). Give one of them.")
        if angle is not None:
            options.pop("limits", None)
            self.angle = angle

    @property
    def angle(self) -> float:
        """The largest angle between the axes [rad]. `position` is the present one."""
        return self._opening()

    @angle.setter
    def angle(self, value: float | None) -> None:
        self._open("angle", value)


class ConeTwist(Cone):
    """A ball joint that keeps the child's axis in a round cone about `axis`, and limits its twist.

    `child_axis` is the child's, if it does not start in the middle of the cone.
    """

    __slots__ = ()
    _FIXED = bits("dx dy dz")
    _OPTIONS = (*Cone._OPTIONS, "swing", "twist")

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        swing: float | None = None,
        twist: float | tuple[float, float] | None = None,
        child_axis: Vector | None = None,
        **options: Unpack[JointOptions],
    ) -> None:
        own = {"swing": swing, "twist": twist, "child_axis": child_axis}
        given = {name: value for name, value in own.items() if value is not None}
        self._build(parent, child, {**options, **given})

    @property
    def swing(self) -> float:
        """The angle from the cone's axis to its rim [rad]; infinite for no cone."""
        return self._opening()

    @swing.setter
    def swing(self, value: float | None) -> None:
        self._open("swing", value)

    @property
    def twist(self) -> tuple[float, float]:
        """The limits of `az` [rad]. One number stands for that much either way."""
        return self.az.limits

    @twist.setter
    def twist(self, value: float | tuple[float, float] | None) -> None:
        limits = UNLIMITED
        if checks.numbers(value):
            limits = checks.interval(self, "twist", value)
        elif value is not None:
            reach = checks.cap(self, "twist", value)
            limits = (-reach, reach)
        Direction(self, Index.AZ).limits = limits
