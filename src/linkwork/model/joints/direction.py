"""One coordinate of a joint, with its reads and its options."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.records.world import DriveKind, Radial
from linkwork.model import checks
from linkwork.model.articulation import links as in_tree
from linkwork.model.joints.drives import Actuator, Motion

if TYPE_CHECKING:
    from linkwork.model.joints.joint import Joint

T = TypeVar("T")

NAMES = tuple(index.name.lower() for index in Index)
INDICES = {name: index for index, name in enumerate(NAMES)}
UNLIMITED = (-math.inf, math.inf)


class Option(Generic[T]):
    """An option of a free direction."""

    def __init__(self, check: checks.Check[T], default: T, doc: str, field: str = "") -> None:
        self._check, self.default, self.__doc__, self._field = check, default, doc, field

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self._field = name, self._field or name

    def __get__(self, on: Direction | None, owner: type) -> T:
        return self if on is None else self.read(on)  # type: ignore[return-value]

    def __set__(self, on: Direction, value: T | None) -> None:
        self.write(on, self.checked(on, value))

    def assign(self, values: Mapping[Direction, Any]) -> None:
        """Set all of these directions, or none."""
        for on, value in [(on, self.checked(on, value)) for on, value in values.items()]:
            self.write(on, value)

    def checked(self, on: Direction, value: Any) -> T:
        fixed = on.fixed
        checked = self.default if value is None else self._check(on, self.name, value)
        if fixed and checked != self.default:
            raise ModelError(
                f"{on} is fixed, so it cannot take {self.name}={value!r}. "
                f"{on._joint._how_to_free()}"
            )
        return checked

    def read(self, on: Direction) -> T:
        value: T = getattr(on._joint._axis(on._index), self._field)
        return value

    def write(self, on: Direction, value: T) -> None:
        if value != self.read(on):
            setattr(on._joint._tune_axis(on._index), self._field, value)
            on._joint._tidy_axis(on._index)


class Effort(Option[float]):
    """It changes often, so its `Axis` stays when it returns to zero."""

    def write(self, on: Direction, value: float) -> None:
        if value or self.read(on):
            on._joint._tune_axis(on._index).effort = value


class Springiness(Option[float]):
    """A part of a free direction's spring. On a fixed one, that spring is the joint's softness."""

    def read(self, on: Direction) -> float:
        axis = on._joint._axis(on._index)
        value: float = axis.spring.stiffness if self.name == "stiffness" else axis.rest
        return 0.0 if on.fixed else value

    def write(self, on: Direction, value: float) -> None:
        if value != self.read(on):
            axis = on._joint._edit_axis(on._index)
            setattr(axis.spring if self.name == "stiffness" else axis, self._field, value)
            on._joint._tidy_axis(on._index)


class Limits(Option[tuple[float, float]]):
    def read(self, on: Direction) -> tuple[float, float]:
        axis = on._joint._axis(on._index)
        return axis.lower, axis.upper

    def write(self, on: Direction, value: tuple[float, float]) -> None:
        if value != self.read(on):
            axis = on._joint._edit_axis(on._index)
            axis.lower, axis.upper = value
            on._joint._soften_stop(on._index)
            on._joint._tidy_axis(on._index)


def checked_range(who: object, name: str, value: Any, radial: int) -> tuple[float, float]:
    """Limits that a coordinate of this kind can keep."""
    lower, upper = checks.interval(who, name, value)
    if radial in (Radial.LENGTH, Radial.CONE) and (upper <= 0.0 or -math.inf < lower < 0.0):
        raise checks.refusal(who, name, "a range with lo >= 0 and hi > 0", value)
    if radial == Radial.CONE and (lower >= math.pi or math.pi < upper < math.inf):
        raise checks.refusal(who, name, "within pi", value, "Angles are in radians.")
    return lower, upper


def _limits(on: Any, name: str, value: Any) -> tuple[float, float]:
    radial = on._joint._record().radial if on._index == Index.RADIAL else Radial.NONE
    return checked_range(on, name, value, radial)


class DriveOption(Option[Actuator | None]):
    def __set__(self, on: Direction, value: Actuator | None) -> None:
        self.assign({on: value})

    def assign(self, values: Mapping[Direction, Any]) -> None:
        for on, value in values.items():
            if isinstance(value, Motion):
                drives = {other: values.get(other, other.drive) for other in on._geared()}
                refuse_second_motion(on._joint, drives)
        super().assign(values)

    def read(self, on: Direction) -> Actuator | None:
        on._joint._check_present()
        return on._joint._extras.drives.get(on._index)

    def write(self, on: Direction, value: Actuator | None) -> None:
        joint, old = on._joint, self.read(on)
        if old is not None:
            old._release()
            del joint._own_extras().drives[on._index]
            if not joint._draft and type(value) is not type(old):
                axis = joint._edit_axis(on._index)
                axis.drive, axis.max_force = DriveKind.NONE, math.inf
        if value is not None:
            if not joint._draft:
                value._install(on)
            joint._own_extras().drives[on._index], value._on = value, on


def _drive(on: Any, name: str, value: Any) -> Actuator | None:
    if not isinstance(value, Actuator):
        raise checks.refusal(on, name, "a Motor, a Drive, a Motion or None", value)
    if on._joint.kinematic:
        raise ModelError(f"{on} is kinematic, so a drive would do nothing. Assign its velocity.")
    return value._checked(on)


def refuse_second_motion(who: object, geared: Mapping[Direction, object]) -> None:
    """Directions that couplings tie together can follow one `Motion` at most."""
    moved = [on for on, drive in geared.items() if isinstance(drive, Motion)]
    if len(moved) > 1:
        raise ModelError(
            f"{who}: the motions of {moved[0]} and of {moved[1]} contradict the coupling "
            "between them. Prescribe only one, and the other follows."
        )


class Direction:
    """One coordinate of a joint: an offset in m and N, or an angle in rad and N m.

    Forces are those on the child, positive where they raise the coordinate.
    """

    __slots__ = ("_index", "_joint")

    limits = Limits(_limits, UNLIMITED, "One-sided stops (lo, hi). Either may be infinite.")
    drive = DriveOption(_drive, None, "A Motor, Drive or Motion. Assigning copies; reads are live.")
    effort = Effort(checks.finite, 0.0, "A force that acts until it is reassigned [N or N m].")
    friction_force = Option(checks.non_negative, 0.0, "Dry friction [N or N m].", "friction")
    damping = Option(checks.non_negative, 0.0, "Viscous friction [N s/m or N m s/rad].")
    stiffness = Springiness(checks.non_negative, 0.0, "Of a spring along it [N/m or N m/rad].")
    rest_position = Springiness(
        checks.finite, 0.0, "Where that spring is slack [m or rad].", "rest"
    )
    armature = Option(checks.non_negative, 0.0, "Added inertia, as of a rotor [kg or kg m^2].")
    max_effort = Option(checks.cap, math.inf, "A cap on effort and drive together [N or N m].")
    max_velocity = Option(checks.threshold, math.inf, "A rigid cap on the speed [m/s or rad/s].")

    def __init__(self, joint: Joint, index: int) -> None:
        self._joint, self._index = joint, index

    def _read(self, forces: bool = False) -> Any:
        return self._joint._read(forces).directions[self._index]

    def _turn_slot(self) -> int | None:
        """Its part of `Joint.angles`, if it is an angle that counts turns."""
        record, axis = self._joint._record(), self._index - Index.AX
        if not 0 <= axis < 3:
            return None
        swings = (record.first_axis, record.second_axis)
        return 2 if axis not in swings else swings.index(axis) if record.cardan else None

    def _geared(self) -> list[Direction]:
        """This direction, and all that enabled couplings tie to it."""
        found, seen = [self], {self}
        for on in found:
            for coupling in on._joint._extras.couplings:
                if coupling._FIXED and coupling.enabled and on in coupling._taps:
                    found += [tap for tap in coupling._taps if tap not in seen]
                    seen.update(coupling._taps)
        return found

    @property
    def name(self) -> str:
        """One of dx, dy, dz, ax, ay, az and radial."""
        return NAMES[self._index]

    @property
    def joint(self) -> Joint:
        """The joint that it belongs to."""
        return self._joint

    @property
    def fixed(self) -> bool:
        """Whether the joint holds it. Only a free direction takes options."""
        return bool(self._joint._record().fixed >> self._index & 1)

    @property
    def position(self) -> float:
        """[m or rad]. It can be assigned on a reduced joint."""
        return float(self._read().position)

    @position.setter
    def position(self, value: float) -> None:
        in_tree.assign(self, "position", value)

    @property
    def velocity(self) -> float:
        """[m/s or rad/s]. It can be assigned on a reduced joint."""
        return float(self._read().velocity)

    @velocity.setter
    def velocity(self, value: float) -> None:
        in_tree.assign(self, "velocity", value)

    @property
    def acceleration(self) -> float:
        """[m/s^2 or rad/s^2]."""
        return float(self._read(forces=True).acceleration)

    @property
    def at_limit(self) -> bool:
        """Whether it is at one of its stops."""
        return bool(self._read().at_limit)

    @property
    def drive_force(self) -> float:
        """What the drive applies, without `effort` [N or N m]."""
        return float(self._read(forces=True).drive_force)

    @property
    def limit_force(self) -> float:
        """What the stops apply [N or N m]."""
        return float(self._read(forces=True).limit_force)

    @property
    def dry_friction_force(self) -> float:
        """What dry friction applies now, at most `friction_force` either way [N or N m]."""
        return float(self._read(forces=True).friction_force)

    @property
    def passive_force(self) -> float:
        """What damping, armature and softness apply [N or N m]."""
        return float(self._read(forces=True).passive_force)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Direction):
            return NotImplemented
        return self._joint is other._joint and self._index == other._index

    def __hash__(self) -> int:
        return hash((self._joint, self._index))

    def __str__(self) -> str:
        return f"{self._joint} ({self.name})"

    def __repr__(self) -> str:
        return f"<{self}>"


OPTIONS: dict[str, Option[Any]] = {
    name: option for name, option in vars(Direction).items() if isinstance(option, Option)
}
