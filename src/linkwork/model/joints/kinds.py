"""The kinds of joint that only fix some of the six directions."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Direction as Index
from linkwork.model import checks, planar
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
    _FIXED, _IN_2D = bits("dx dy dz"), "Revolute"


class Revolute(Joint):
    """A hinge about `axis`: `az` is free, and counts whole turns."""

    __slots__ = ()
    _FIXED, _TURNS = SIX - bits("az"), True


class Prismatic(Joint):
    """A slide along `axis`: `dz` is free, or `dx` in 2D."""

    __slots__ = ()
    _FIXED = SIX - bits("dz")

    def _fixed_in_2d(self) -> int:
        return SIX - bits("dx")


class PinSlot(Joint):
    """In 2D, a pin on the child in a slot along the parent's `axis`: `dx` and `az` are free."""

    __slots__ = ()
    _FIXED = SIX - bits("dx az")

    def _place(self, options: dict[str, Any]) -> None:
        if not self._world._space.flat:
            raise planar.only_in_2d(f"{self}: this kind of joint", "Use Generic(free=[...]).")
        super()._place(options)


class Cylindrical(Joint):
    """A slide along `axis` that also turns about it: `dz` and `az` are free."""

    __slots__ = ()
    _FIXED, _IN_2D = SIX - bits("dz az"), "PinSlot"


class Planar(Joint):
    """Motion in the plane normal to `axis`: `dx`, `dy` and `az` are free."""

    __slots__ = ()
    _FIXED, _IN_2D = SIX - bits("dx dy az"), "Generic with nothing fixed, or no joint"


class PointOnAxis(Joint):
    """Keeps the child's point on the parent's line along `axis`: `dx` and `dy` are fixed."""

    __slots__ = ()
    _FIXED, _IN_2D = bits("dx dy"), "PinSlot"


class Parallel(Joint):
    """Keeps the child's `axis` parallel to the parent's: `ax` and `ay` are fixed."""

    __slots__ = ()
    _FIXED, _IN_2D = bits("ax ay"), "Generic(fix=['az'])"


class Universal(Joint):
    """A cross with one hinge about `axis` on the parent and one about `child_axis` on the child.

    They are the parent frame's x and the child frame's y. `ax` and `ay` are the two hinge angles,
    and count whole turns.
    """

    __slots__ = ()
    _FIXED, _IN_2D = SIX - bits("ax ay"), "Revolute"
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
        chosen = {checks.choice(self, what, name, _SIX_INDICES) for name in names}
        return sum(1 << self._world._space.check_direction(self, index) for index in chosen)

    def _shape(self, record: Any, options: dict[str, Any]) -> None:
        fix, free, limits = options.pop("fix"), options.pop("free"), options.get("limits")
        if fix is not None and free is not None:
            raise ModelError(f"{self} has both fix and free. Give one; the rest is the other.")
        if free is not None:
            limited = self._mask("limits", limits) if isinstance(limits, Mapping) else 0
            record.fixed = SIX & ~self._mask("free", free) & ~limited
        elif fix is not None:
            record.fixed |= self._mask("fix", fix)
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
        return tuple(NAMES[index] for index in indices(self._held()))

    @property
    def free(self) -> tuple[str, ...]:
        """The other directions, limited or not."""
        return tuple(NAMES[index] for index in self._main())
