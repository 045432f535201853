"""The shapes that exist only in two dimensions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.vectors import ONES, ZERO, Vec3
from linkwork.kernels.engine import cores
from linkwork.kernels.engine.cores import Core
from linkwork.model import checks, planar
from linkwork.model.bodies.shapes import Shape, Solid
from linkwork.model.pose import Array, Vector, frozen

STRAIGHT = 1e-9  # the sine of a bend that makes no corner; of the size, a side that is none


class Outline(Shape):
    _IN_3D = ""  # what stands for it there

    def _check_fits(self, who: object, flat: bool) -> None:
        if not flat:
            raise planar.only_in_2d(f"{who}: a {type(self).__name__}", f"Use a {self._IN_3D}.")


@dataclass(frozen=True, eq=False)
class Circle(Outline):
    """A disc of `radius` [m], in 2D."""

    _IN_3D = "Sphere"
    radius: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check(checks.positive, "radius")

    @property
    def _solid(self) -> Solid:
        square = self.radius * self.radius
        return Solid(math.pi * square, ZERO, ONES * (square / 2))

    def _make_core(self) -> Core:
        return cores.flat(cores.capsule(self.radius, 0.0))


@dataclass(frozen=True, eq=False)
class Polygon(Outline):
    """A convex polygon in 2D. `points` [m] are its corners in any order, as an (n, 2) array."""

    _IN_3D = "ConvexHull"
    points: Sequence[Vector] | Array

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(checks.numbers(self.points)) < 3:
            raise checks.refusal("Polygon", "points", "3 or more points", self.points)
        points = [planar.vector("Polygon", "each point", point)[:2] for point in self.points]
        object.__setattr__(self, "points", frozen(points))
        _ = self._ring  # refuses what is not convex

    @cached_property
    def _ring(self) -> Array:
        """Its corners, anticlockwise."""
        points = np.asarray(self.points)
        arms = (points / len(points)).sum(axis=0) / 2 - points / 2
        arms /= np.abs(arms).max() or 1.0
        order = np.argsort(np.arctan2(arms[:, 1], arms[:, 0]), kind="stable")
        order = order[np.hypot(*_sides(arms[order]).T) > STRAIGHT]
        sides = _sides(arms[order])
        sides /= np.hypot(*sides.T)[:, None]
        bends = _cross(np.roll(sides, 1, axis=0), sides)
        if (bends < -STRAIGHT).any():
            inner = tuple(points[order[bends.argmin()]].tolist())
            raise ModelError(f"Polygon is not convex at {inner}. Split it into several that are.")
        if (bends > STRAIGHT).sum() < 3:
            raise ModelError("Polygon has no area. Give points that are not on one line.")
        return frozen(points[order[bends > STRAIGHT]])

    @cached_property
    def _solid(self) -> Solid:
        # Each side spans a triangle with an inner point. Over one with corners 0, a and b, the
        # integral of x . x is A (a . a + a . b + b . b) / 6.
        with np.errstate(all="ignore"):
            inside = self._ring.mean(axis=0)
            a = self._ring - inside
            b = np.roll(a, -1, axis=0)
            areas = _cross(a, b) / 2
            if not 0.0 < (area := float(areas.sum())) < math.inf:
                raise ModelError(f"Polygon has an area of {area} m^2. Check its units.")
            centre = (areas / area) @ (a + b) / 3
            spread = (areas / area) @ (a * a + a * b + b * b).sum(axis=1) / 6 - centre @ centre
        x, y = (inside + centre).tolist()
        return Solid(area, Vec3(x, y, 0.0), ONES * float(spread))

    def _make_core(self) -> Core:
        return cores.polygon(self._ring, self._solid.centre)


def _sides(ring: Array) -> Array:
    return np.roll(ring, -1, axis=0) - ring


def _cross(a: Array, b: Array) -> Array:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
