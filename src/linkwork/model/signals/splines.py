"""Curves through points, which formulas call as functions."""

from collections.abc import Sequence

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.formulas.opcodes import Op
from linkwork.model.formula.parser import Order, Program

KINDS = ("akima", "zcc")
FEWEST_POINTS, MOST_POINTS = 3, 200_000


class Spline:
    """Akima's cubic, or with "zcc" the one with continuous curvature that is zero at its ends.

    Both go on straight beyond the first and the last point.
    """

    def __init__(self, name: str, x: Sequence[float], y: Sequence[float], kind: str) -> None:
        self.name, self.x, self.y, self.kind = name, tuple(x), tuple(y), kind
        self._check()
        pieces = self._pieces()
        if not np.isfinite(pieces).all():
            raise ModelError(f"{self}: its slopes overflow. Move its points apart in x.")
        numbers = (Order(Op.CONSTANT, number) for number in pieces.ravel().tolist())
        self.program: Program = [Order(Op.SPLINE, len(pieces)), *numbers]

    def __str__(self) -> str:
        return f"Spline {self.name!r}"

    def _check(self) -> None:
        x, y = self.x, self.y
        if len(x) != len(y):
            raise ModelError(f"{self}: y has {len(y)} values for {len(x)} of x. Give one for each.")
        if not FEWEST_POINTS <= len(x) <= MOST_POINTS:
            wanted = f"from {FEWEST_POINTS} to {MOST_POINTS:,} points"
            raise ModelError(f"{self}: x must have {wanted}, got {len(x):,}.")
        for key, values in (("x", x), ("y", y)):
            if not np.isfinite(values).all():
                raise ModelError(f"{self}: {key} must hold only finite numbers.")
        for index in np.flatnonzero(np.diff(x) <= 0.0)[:1]:
            raise ModelError(
                f"{self}: x must rise, but its point {index + 2} is {x[index + 1]:g} after "
                f"{x[index]:g}. Sort the points, and give each x once."
            )

    def _pieces(self) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
        """A row for each: where it starts, and its coefficients from the constant up."""
        from scipy.interpolate import Akima1DInterpolator, CubicSpline

        x, y = self.x, self.y
        with np.errstate(all="ignore"):
            try:
                smooth = self.kind == "zcc"
                curve = (
                    CubicSpline(x, y, bc_type="natural") if smooth else Akima1DInterpolator(x, y)
                )
            except ValueError:
                return np.array([np.inf])
            before, after = ([x[i], y[i], float(curve(x[i], 1)), 0.0, 0.0] for i in (0, -1))
        return np.vstack((before, np.column_stack((x[:-1], curve.c[::-1].T)), after))
