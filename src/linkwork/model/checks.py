"""Turns what a user gives into plain floats and tuples, or refuses it.

Each check takes `who`, whose `str` names the object, the option's name, and the value.
"""

import math
import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, TypeVar

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model.frames import make

T = TypeVar("T")
Check = Callable[[object, str, Any], T]

INF = math.inf
MOST_LISTED = 8
_PLAIN = frozenset((float, int))
_PLAIN_SEQUENCES = frozenset((tuple, list, Vec3, Quat))
_NOT_NUMBERS = (str, bytes, bool, np.bool_, complex, np.complexfloating)
_NOT_SEQUENCES = (str, bytes, Mapping, Set)


class UnknownOption(ModelError, TypeError):
    """A keyword that the call does not take."""


def refusal(who: object, name: str, wanted: str, value: object, remedy: str = "") -> ModelError:
    return ModelError(
        f"{who}: {name} must be {wanted}, got {reprlib.repr(value)}. {remedy}".strip()
    )


def listing(names: Iterable[object]) -> str:
    """The names, quoted; of a long list only the first."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - MOST_LISTED} more" if len(quoted) > MOST_LISTED else ""
    return ", ".join(quoted[:MOST_LISTED]) + more


def printable(text: str) -> str:
    """With its control codes spelt out, as in a Python string."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def suggestion(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known names, or lists them."""
    from difflib import get_close_matches

    names = list(known)
    if near := get_close_matches(str(word), names, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from {listing(names)}." if names else "There are none."


def unknown_option(who: object, name: object, known: Iterable[str]) -> ModelError:
    return UnknownOption(f"{who} has no option {name!r}. {suggestion(name, known)}")


def _real(value: Any) -> float:
    """The value as a float; NaN, which every check refuses, if it is not a number."""
    if type(value) not in _PLAIN:
        dimensions = getattr(value, "ndim", 0)
        if dimensions or isinstance(value, _NOT_NUMBERS):
            return math.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def finite(who: object, name: str, value: Any) -> float:
    if not -INF < (number := _real(value)) < INF:
        raise refusal(who, name, "a finite number", value)
    return number


def positive(who: object, name: str, value: Any) -> float:
    if not 0.0 < (number := _real(value)) < INF:
        raise refusal(who, name, "a finite number > 0", value)
    return number


def non_negative(who: object, name: str, value: Any) -> float:
    if not 0.0 <= (number := _real(value)) < INF:
        raise refusal(who, name, "a finite number >= 0", value)
    return number


def cap(who: object, name: str, value: Any) -> float:
    if not (number := INF if value is None else _real(value)) >= 0.0:
        raise refusal(who, name, "a number >= 0, or inf for no cap", value)
    return number


def threshold(who: object, name: str, value: Any) -> float:
    if not (number := INF if value is None else _real(value)) > 0.0:
        raise refusal(who, name, "a number > 0, or inf for none", value)
    return number


def whole(who: object, name: str, value: Any, least: int = 1, most: int = 2**62) -> int:
    try:
        if not isinstance(value, bool) and least <= (number := operator.index(value)) <= most:
            return number
    except TypeError:
        pass
    raise refusal(who, name, f"a whole number from {least} to {most:.3g}", value)


def flag(who: object, name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise refusal(who, name, "True or False", value)
    return bool(value)


def choice(who: object, name: str, value: Any, choices: Mapping[str, T]) -> T:
    if not isinstance(value, str) or value not in choices:
        raise ModelError(f"{who}: {name} cannot be {value!r}. {suggestion(value, choices)}")
    return choices[value]


def is_collection(value: Any) -> bool:
    """Whether it has items, and is not text. A single `Rotation` and a 0-d array have none."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return False
    return getattr(value, "ndim", 1) != 0 and not getattr(value, "single", False)


def numbers(value: Any) -> list[float]:
    """The parts of a sequence as floats, unchecked; none if it is not a sequence."""
    if type(value) is np.ndarray:
        value = value.tolist()
    if type(value) not in _PLAIN_SEQUENCES and (
        isinstance(value, _NOT_SEQUENCES) or not hasattr(value, "__len__")
    ):
        return []
    try:
        return [part if type(part) is float else _real(part) for part in value]
    except TypeError:  # a single Rotation has a `__len__` too
        return []


def vector(who: object, name: str, value: Any) -> Vec3:
    parts = value if type(value) in _PLAIN_SEQUENCES else numbers(value)
    if len(parts) == 3:
        x, y, z = parts
        if not (type(x) is type(y) is type(z) is float):
            x, y, z = _real(x), _real(y), _real(z)
        if x * 0.0 + y * 0.0 + z * 0.0 == 0.0:
            return make(Vec3, (x, y, z))
    raise refusal(who, name, "3 finite numbers", value)


def triple(who: object, name: str, value: Any, check: Check[float]) -> Vec3:
    """One number for each axis, or one for all three."""
    if not numbers(value):
        return Vec3(*[check(who, name, value)] * 3)
    return Vec3(*[check(who, name, part) for part in vector(who, name, value)])


def unit(who: object, name: str, value: Any) -> Vec3:
    x, y, z = vector(who, name, value)
    if not 0.0 < (length := math.hypot(x, y, z)) < INF:
        raise refusal(who, name, "a direction", value, "Give a vector whose length is not zero.")
    return make(Vec3, (x / length + 0.0, y / length + 0.0, z / length + 0.0))  # never -0.0


def quaternion(who: object, name: str, value: Any) -> Quat:
    """A quaternion, scalar first and of any length but zero, or a SciPy `Rotation`."""
    is_rotation = hasattr(type(value), "as_quat")
    parts = numbers(value.as_quat(scalar_first=True) if is_rotation else value)
    if len(parts) != 4 or not 0.0 < (length := math.hypot(*parts)) < INF:
        wanted = "a quaternion (w, x, y, z) that is finite and not zero, or one SciPy Rotation"
        raise refusal(who, name, wanted, value)
    w, x, y, z = parts
    if abs(length - 1.0) < 1e-15:  # dividing again would only change the last bit
        return make(Quat, parts)
    return Quat(w / length, x / length, y / length, z / length)


def interval(who: object, name: str, value: Any) -> tuple[float, float]:
    """A pair (lo, hi), in which None stands for an infinite end."""
    parts = numbers(value)
    if len(parts) == 2:
        first, second = value
        lower, upper = -INF if first is None else parts[0], INF if second is None else parts[1]
        if lower <= upper and lower < INF and upper > -INF:
            return lower, upper
    raise refusal(who, name, "a pair (lo, hi) with lo <= hi", value, "An open end is infinite.")
