"""How a joint's attributes stand for those of its directions and of its record."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.joints.direction import INDICES, NAMES, OPTIONS, Direction

if TYPE_CHECKING:
    from linkwork.model.joints.joint import Joint

T = TypeVar("T")


class Forwarded:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self.__doc__ = getattr(Direction, name).__doc__


class SoleRead(Forwarded, Generic[T]):
    """A read of the joint's one free direction."""

    def __get__(self, joint: Joint | None, owner: type) -> T:
        return self if joint is None else getattr(joint._sole(self._name), self._name)  # type: ignore[return-value]

    def __set__(self, joint: Joint, value: T) -> None:
        if self._name not in ("position", "velocity"):
            raise AttributeError(f"{joint}: {self._name} cannot be assigned.")
        setattr(joint._sole(self._name), self._name, value)


class Spread(Forwarded):
    """An option of the joint's free directions: one value, or a dict of values by direction.

    One value goes to all of them if the option is `shared`, and otherwise needs a lone one.
    """

    def __init__(self, *, shared: bool) -> None:
        self._shared = shared

    def __get__(self, joint: Joint | None, owner: type) -> Any:
        if joint is None:
            return self
        option, main = OPTIONS[self._name], joint._main()
        if len(main) == 1:
            return option.read(Direction(joint, main[0]))
        values = {NAMES[index]: option.read(Direction(joint, index)) for index in main}
        if not values or (self._shared and len(set(values.values())) == 1):
            return next(iter(values.values()), option.default)
        return {name: value for name, value in values.items() if value != option.default}

    def __set__(self, joint: Joint, value: Any) -> None:
        option, main = OPTIONS[self._name], joint._main()
        if isinstance(value, Mapping):
            values = dict.fromkeys(main)
            for key, part in value.items():
                index = checks.choice(joint, f"a key of {self._name}", key, INDICES)
                values[joint._direction(index)._index] = part
        elif len(main) == 1:
            return option.__set__(Direction(joint, main[0]), value)
        elif value is None or (self._shared and main):
            values = dict.fromkeys(main, value)
        elif main:
            example = NAMES[main[-1]]
            raise ModelError(
                f"{joint} has several free directions, so {self._name} must say which: "
                f"{self._name}={{{example!r}: ...}}, or joint.{example}.{self._name}."
            )
        else:
            values = {INDICES["az"]: value}  # which is fixed, and so refuses all but the default
        option.assign({Direction(joint, index): part for index, part in values.items()})


class Named:
    """One of the six directions."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._index = INDICES[name]

    def __get__(self, joint: Joint | None, owner: type) -> Direction:
        return self if joint is None else joint._direction(self._index)  # type: ignore[return-value]


class Threshold:
    """A field of the joint's record that is infinite when there is none."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, joint: Joint | None, owner: type) -> float:
        return self if joint is None else getattr(joint._record(), self._name)  # type: ignore[return-value]

    def __set__(self, joint: Joint, value: float | None) -> None:
        value = checks.threshold(joint, self._name, value)
        stated = math.isinf(value) != math.isinf(getattr(joint._record(), self._name))
        replan = stated and self._name.endswith("tolerance")  # "auto" solves those directly
        setattr(joint._relink() if replan else joint._tune(), self._name, value)
        joint._note_given(self._name)
