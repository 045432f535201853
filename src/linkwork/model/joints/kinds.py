"""The kinds of joint that only fix some of the six directions."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Direction as Index
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.joints import placing
from linkwork.model.joints.direction import INDICES, NAMES
from linkwork.model.joints.joint import SIX, Joint, JointOptions, indices
from linkwork.model.pose import Vector

_SIX_INDICES = {name: INDICES[name] for name in NAMES[: Index.RADIAL]}


def bits(names: str) -> int:
    return sum(1 << INDICES[name] for name in names.split())


class Fixed(Joint):
    """A weld: nothing is free."""

    __slots__ = ()
    _FIXED = SIX


class Spherical(Joint):
    """A ball joint: `ax`, `ay` and `az` are free."""

    __slots__ = ()
    _FIXED = bits("dx dy dz")


class Revolute(Joint):
    """A hinge about `axis`: `az` is free, and counts whole turns."""

    __slots__ = ()
    _FIXED = SIX - bits("az")


class Prismatic(Joint):
    """A slide along `axis`: `dz` is free."""

    __slots__ = ()
    _FIXED = SIX - bits("dz")


class Cylindrical(Joint):
    """A slide along `axis` that also turns about it: `dz` and `az` are free."""

    __slots__ = ()
    _FIXED = SIX - bits("dz az")


class Planar(Joint):
    """Motion in the plane normal to `axis`: `dx`, `dy` and `az` are free."""

    __slots__ = ()
    _FIXED = SIX - bits("dx dy az")


class PointOnAxis(Joint):
    """Keeps the child's point on the parent's line along `axis`: `dx` and `dy` are fixed."""

    __slots__ = ()
    _FIXED = bits("dx dy")


class Parallel(Joint):
    """Keeps the child's `axis` parallel to the parent's: `ax` and `ay` are fixed."""

    __slots__ = ()
    _FIXED = bits("ax ay")


class Universal(Joint):
    """A cross with one hinge about `axis` on the parent and one about `child_axis` on the child.

    They are the parent frame's x and the child frame's y. `ax` and `ay` are the two hinge angles,
    and count whole turns.
    """

    __slots__ = ()
    _FIXED = SIX - bits("ax ay")
    _PLACING = placing.KEYS - {"x_axis"}
    _CROSS = True

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        child_axis: Vector | None = None,
        **options: Unpack[JointOptions],
    ) -> None:
        self._build(parent, child, {**options, "child_axis": child_axis})

    def _shape(self, record: Any, options: dict[str, Any]) -> None:
        record.cardan = True


class Generic(Joint):
    """Any mix of directions: name the ones to `fix`, or the ones that are `free`.

    With neither, nothing is fixed. A direction with `limits` need not be listed as free.
    """

    __slots__ = ()

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        fix: Iterable[str] | None = None,
        free: Iterable[str] | None = None,
        **options: Unpack[JointOptions],
    ) -> None:
        self._build(parent, child, {**options, "fix": fix, "free": free})

    def _mask(self, option: str, names: Any) -> int:
        if not checks.is_collection(names):
            raise checks.refusal(self, option, "a list of directions, such as ['dx', 'az']", names)
        what = f"a direction in {option}"
        return sum({1 << checks.choice(self, what, name, _SIX_INDICES) for name in names})

    def _shape(self, record: Any, options: dict[str, Any]) -> None:
        fix, free, limits = options.pop("fix"), options.pop("free"), options.get("limits")
        if fix is not None and free is not None:
            raise ModelError(f"{self} has both fix and free. Give one; the rest is the other.")
        if free is not None:
            limited = self._mask("limits", limits) if isinstance(limits, Mapping) else 0
            record.fixed = SIX & ~self._mask("free", free) & ~limited
        elif fix is not None:
            record.fixed = self._mask("fix", fix)
        angles = indices((SIX & ~record.fixed) >> Index.AX)
        if cardan := options.pop("_cardan", None):  # two free angles as hinges, in this order
            if tuple(sorted(cardan)) != angles or len(angles) != 2:
                raise checks.refusal(self, "the hinges of a cross", "its two free angles", cardan)
            record.cardan, (record.first_axis, record.second_axis) = True, cardan
        elif len(angles) == 1:
            record.first_axis, record.second_axis = (angles[0] + 1) % 3, (angles[0] + 2) % 3

    @property
    def fix(self) -> tuple[str, ...]:
        """The fixed directions."""
        return tuple(NAMES[index] for index in indices(self._record().fixed))

    @property
    def free(self) -> tuple[str, ...]:
        """The other directions, limited or not."""
        return tuple(NAMES[index] for index in self._main())
