"""Checks the arrays that a batch is given."""

import math
from typing import Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.jit.layout import Rows
from linkwork.model import checks
from linkwork.model.pose import Array


def numbers(who: object, name: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        array = np.array(None)
    if array.dtype.kind not in "fiu":
        raise checks.refusal(who, name, "an array of numbers", value)
    return array.astype(np.float64, copy=False)


def wrong_shape(who: object, name: str, array: Array, shapes: list[tuple[int, ...]]) -> ModelError:
    wanted = " or ".join(map(str, dict.fromkeys(shapes)))
    return ModelError(f"{who}: {name} must have the shape {wanted}, got {array.shape}.")


def require(who: object, name: str, array: Array, sound: Rows, wanted: str) -> None:
    """Refuse the first entry that is not `sound`."""
    if not sound.all():
        place = [int(index) for index in np.unravel_index(sound.argmin(), sound.shape)]
        label = f"{name}{place}" if place else name
        raise checks.refusal(who, label, wanted, float(array[*place]))


def rows(who: object, name: str, value: Any, shapes: list[tuple[int, ...]], bound: float) -> Array:
    """Finite numbers below `bound`, in one of these shapes."""
    array = numbers(who, name, value)
    if array.shape not in shapes:
        raise wrong_shape(who, name, array, shapes)
    if not abs(array).max(initial=0.0) < bound:
        wanted = "finite" if bound == math.inf else f"finite and below {bound:g}"
        require(who, name, array, abs(array) < bound, wanted)
    return array


def worlds(who: object, name: str, value: Any, count: int) -> Rows:
    """The indices that a mask or some indices name."""
    wanted = f"a mask of {count} booleans, or indices below {count}"
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        raise checks.refusal(who, name, wanted, value) from None
    if array.dtype.kind == "b" and array.shape == (count,):
        return np.flatnonzero(array)
    if array.ndim <= 1 and (array.dtype.kind in "iu" or array.size == 0):
        indices = np.atleast_1d(array).astype(np.int64)
        if ((array >= -count) & (array < count)).all():
            if len(np.unique(indices % count)) == len(indices):
                return indices % count
            raise checks.refusal(who, name, wanted, value, "An index is given twice.")
    raise checks.refusal(who, name, wanted, value)
