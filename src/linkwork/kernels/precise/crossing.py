"""Finds when a quantity that is known at both ends of a stride first falls below zero."""

import math
from typing import NamedTuple

from linkwork.kernels.jit.declare import inline, kernel

BISECTIONS = 60


class Cubic(NamedTuple):
    """By its values at 0 and at 1, and its slopes there."""

    first: float
    first_slope: float
    last: float
    last_slope: float


@inline
def _bends(cubic: Cubic) -> tuple[float, float]:
    """The coefficients of s^2 and s^3."""
    rise = cubic.last - cubic.first
    return (
        3.0 * rise - 2.0 * cubic.first_slope - cubic.last_slope,
        cubic.first_slope + cubic.last_slope - 2.0 * rise,
    )


@inline
def _value(cubic: Cubic, s: float) -> float:
    square, cube = _bends(cubic)
    return cubic.first + s * (cubic.first_slope + s * (square + s * cube))


@inline
def tamed(cubic: Cubic) -> Cubic:
    """With slopes that keep it between its ends, for where they are only a stiff transient's."""
    most = 3.0 * (cubic.last - cubic.first)
    low, high = min(0.0, most), max(0.0, most)
    first_slope, last_slope = cubic.first_slope, cubic.last_slope
    return Cubic(
        cubic.first, min(max(first_slope, low), high), cubic.last, min(max(last_slope, low), high)
    )


@kernel
def crossing(cubic: Cubic, band: float, aim: float) -> float:
    """1 if it stays above -`band`; else where it first falls to -`aim`, which is less deep."""
    square, cube = _bends(cubic)
    discriminant, high = square * square - 3.0 * cube * cubic.first_slope, 1.0
    if discriminant > 0.0:
        root = math.sqrt(discriminant)
        lowest = -cubic.first_slope / (square + root) if square > 0.0 else -1.0
        if square <= 0.0 and cube != 0.0:
            lowest = (root - square) / (3.0 * cube)
        if 0.0 < lowest < 1.0 and _value(cubic, lowest) < -band:
            high = lowest
    if high == 1.0 and not cubic.last < -band:
        return 1.0
    low = 0.0
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        if _value(cubic, middle) < -aim:
            high = middle
        else:
            low = middle
    return max(low, high / 2)
