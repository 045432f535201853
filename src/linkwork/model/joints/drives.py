"""What moves a free direction: a motor, a servo or a prescribed motion."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import nearest_turn
from linkwork.kernels.records.world import DriveKind
from linkwork.model import checks

if TYPE_CHECKING:
    from linkwork.kernels.jit.layout import Rows
    from linkwork.model.joints.direction import Direction

T = TypeVar("T")


class Setting(Generic[T]):
    """A value of a drive. While the drive is on a joint in a world, its `Axis` holds the value."""

    def __init__(self, check: checks.Check[T], doc: str, *, in_servo: bool = False) -> None:
        self.check, self.__doc__, self._in_servo = check, doc, in_servo

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, drive: Actuator | None, owner: type) -> T:
        if drive is None:
            return self  # type: ignore[return-value]
        value: T = drive._values[self.name]
        if (on := drive._on) and not on._joint._draft:
            axis = on._joint._axis(on._index)
            value = getattr(axis.servo if self._in_servo else axis, self.name)
        return value

    def __set__(self, drive: Actuator, value: T) -> None:
        if on := drive._on:
            value = self.check(on, self.name, value)
            if not on._joint._draft:
                self.write(drive, on, value)
        drive._values[self.name] = value

    def write(self, drive: Actuator, on: Direction, value: Any) -> None:
        axis = on._joint._tune_axis(on._index)
        setattr(axis.servo if self._in_servo else axis, self.name, value)


class Target(Setting[float | None]):
    def write(self, drive: Actuator, on: Direction, value: Any) -> None:
        if value is None:
            value = on.position
        elif drive._values["shortest"]:
            value = nearest_turn(value, on.position)
        on._joint._tune_axis(on._index).target = value


def _target(who: object, name: str, value: Any) -> float | None:
    return None if value is None else checks.finite(who, name, value)


class Actuator(ABC):
    """A drive of any kind. Its values are checked when a joint is given it."""

    __slots__ = ("_on", "_values")
    _KIND: ClassVar[DriveKind]
    _SETTINGS: ClassVar[tuple[Setting[Any], ...]] = ()

    @abstractmethod
    def __init__(self, **values: Any) -> None:
        self._values = values
        self._on: Direction | None = None

    def _present(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._values}

    def _checked(self, on: Direction) -> Self:
        """A copy that is fit for this direction, and not yet on it."""
        copy = type(self)(**self._present())
        for setting in self._SETTINGS:
            copy._values[setting.name] = setting.check(on, setting.name, copy._values[setting.name])
        return copy

    def _install(self, on: Direction) -> None:
        """Write the drive to a joint that is in its world."""
        for setting in self._SETTINGS:
            setting.write(self, on, self._values[setting.name])
        if on._joint._axis(on._index).drive != self._KIND:
            on._joint._edit_axis(on._index).drive = self._KIND

    def _release(self) -> None:
        """Leave the joint, and keep the last values."""
        self._values, self._on = self._present(), None

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._present() == other._present()

    def __reduce__(self) -> Any:
        return _rebuilt, (type(self), self._present())

    def __repr__(self) -> str:
        values = self._present() if not self._on or self._on._joint.alive else self._values
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in values.items())})"


def _rebuilt(kind: type[Actuator], values: dict[str, Any]) -> Actuator:
    return kind(**values)


class Motor(Actuator):
    """Holds `target_velocity` rigidly, as long as that takes no more than `max_force`."""

    __slots__ = ()
    target_velocity = Setting(checks.finite, "[m/s or rad/s].")
    max_force = Setting(checks.cap, "[N or N m].")
    _KIND, _SETTINGS = DriveKind.MOTOR, (target_velocity, max_force)

    def __init__(self, target_velocity: float, max_force: float = math.inf) -> None:
        super().__init__(target_velocity=target_velocity, max_force=max_force)


class Drive(Actuator):
    """A servo: `stiffness * (target - x) + damping * (target_velocity - v)`, up to `max_force`.

    It is implicit, and so stable at any gain. An angle's target counts whole turns, unless
    `shortest` is set.
    """

    __slots__ = ()
    stiffness = Setting(checks.non_negative, "[N/m or N m/rad].", in_servo=True)
    damping = Setting(checks.non_negative, "[N s/m or N m s/rad].", in_servo=True)
    target = Target(_target, "[m or rad]. None stands for the position when it is assigned.")
    target_velocity = Setting(checks.finite, "[m/s or rad/s].")
    max_force = Setting(checks.cap, "[N or N m].")
    per_inertia = Setting(checks.flag, "Whether the gains give an acceleration.", in_servo=True)
    _KIND = DriveKind.SERVO
    _SETTINGS = (stiffness, damping, target, target_velocity, max_force, per_inertia)

    def __init__(
        self,
        stiffness: float = 0.0,
        damping: float = 0.0,
        *,
        target: float | None = None,
        target_velocity: float = 0.0,
        max_force: float = math.inf,
        per_inertia: bool = False,
        shortest: bool = False,
    ) -> None:
        super().__init__(
            stiffness=stiffness,
            damping=damping,
            target=target,
            target_velocity=target_velocity,
            max_force=max_force,
            per_inertia=per_inertia,
            shortest=shortest,
        )

    @property
    def shortest(self) -> bool:
        """Whether a target, when assigned, is moved by whole turns to the nearest such angle."""
        shortest: bool = self._values["shortest"]
        return shortest

    @shortest.setter
    def shortest(self, value: bool) -> None:
        self._values["shortest"] = _shortest(self._on, value) if self._on else value
        if (on := self._on) and not on._joint._draft:
            on._joint._tune_axis(on._index).shortest = self.shortest

    def _install(self, on: Direction) -> None:
        super()._install(on)
        on._joint._tune_axis(on._index).shortest = self.shortest

    def _checked(self, on: Direction) -> Self:
        copy = super()._checked(on)
        copy._values["shortest"] = _shortest(on, self.shortest)
        return copy


def _shortest(on: Direction, value: Any) -> bool:
    if checks.flag(on, "shortest", value) and on._turn_slot() is None:
        raise ModelError(f"{on} is not an angle that counts turns. Leave out `shortest`.")
    return bool(value)


class Motion(Actuator):
    """Prescribes the position [m or rad] exactly, as a formula in the world's time `t`.

    With `ramp` [s] it blends in from the position at which it is assigned. `parameters` gives
    numbers for further names in the formula. To change a motion, assign a new one.
    """

    __slots__ = ("_program", "_resume", "_start")
    _KIND = DriveKind.MOTION
    _program: Rows

    def __init__(
        self,
        expression: str,
        *,
        ramp: float | None = 0.0,
        parameters: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(expression=expression, ramp=ramp, parameters=parameters)
        self._start = (0.0, 0.0)  # the time and the position at which the ramp began
        self._resume: tuple[float, float] | None = None  # a `_start` to go on from

    @property
    def expression(self) -> str:
        """The formula."""
        return str(self._values["expression"])

    @property
    def ramp(self) -> float:
        """How long it takes to blend in [s]; 0 for at once."""
        return self._values["ramp"] or 0.0

    @property
    def parameters(self) -> Mapping[str, float]:
        """The numbers that names in the formula stand for."""
        return MappingProxyType(self._values["parameters"] or {})

    def _present(self) -> dict[str, Any]:
        return dict(self._values)

    def _checked(self, on: Direction) -> Self:
        expression, ramp, parameters = self._values.values()
        if not isinstance(expression, str):
            raise checks.refusal(on, "a motion", "a formula, such as '0.3 * sin(t)'", expression)
        if parameters is not None and not isinstance(parameters, Mapping):
            raise checks.refusal(on, "parameters", "a dict of names and numbers", parameters)
        numbers = {
            k: checks.finite(on, f"parameter {k!r}", v) for k, v in (parameters or {}).items()
        }
        ramp = 0.0 if ramp is None else checks.non_negative(on, "ramp", ramp)
        copy = type(self)(expression, ramp=ramp, parameters=numbers or None)
        copy._resume = self._resume
        copy._compile(on)
        return copy

    def _compile(self, on: Direction) -> None:
        from linkwork.model.formula import compile_motion

        joint = on._joint
        position = on.position if self.ramp and not joint._draft else 0.0
        time, position = self._start = self._resume or (joint._world.time, position)
        try:
            self._program = compile_motion(
                self.expression,
                ramp=self.ramp,
                start_time=time,
                start_position=position,
                parameters=self._values["parameters"],
                vocabulary=joint._world._signals.vocabulary(measures=False),
            )
        except ModelError as error:
            raise ModelError(f"{on}: {error}") from None

    def _install(self, on: Direction) -> None:
        on._joint._engine().set_program(on._joint._row, on._index, self._program)
        super()._install(on)
        self._resume = None
