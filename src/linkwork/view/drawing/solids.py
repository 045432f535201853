"""The triangle meshes that everything is drawn with. Each is scaled where it is used."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np

from linkwork.model.pose import Array

_SIDES = 28
_COILS = 9


@dataclass(frozen=True, eq=False)
class Solid:
    vertices: Array
    faces: Any
    faceted: bool = False  # its edges are sharp

    @cached_property
    def corners(self) -> Array:
        """Of the box around it."""
        ends = zip(self.vertices.min(axis=0), self.vertices.max(axis=0), strict=True)
        return np.array(list(product(*ends)))


def _sheets(*grids: Array) -> Solid:
    """Each grid of points is shaded smoothly, and meets the next at a sharp edge."""
    faces, start = [], 0
    for grid in grids:
        index = start + np.arange(grid[..., 0].size).reshape(grid.shape[:2])
        a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        faces += [np.stack(corners, axis=-1).reshape(-1, 3) for corners in ((a, b, c), (a, c, d))]
        start += index.size
    return Solid(np.concatenate([grid.reshape(-1, 3) for grid in grids]), np.concatenate(faces))


def _lathed(*outlines: Any, sweep: float = math.tau) -> Solid:
    """Each outline is a run of points (radius, z), which is swept about z from x on."""
    angles = np.linspace(0, sweep, _SIDES + 1)
    grids = []
    for outline in outlines:
        radius, z = np.array(outline, float).T[..., None]
        grids.append(
            np.stack((radius * np.cos(angles), radius * np.sin(angles), z + 0 * angles), 2)
        )
    return _sheets(*grids)


def _coil() -> Solid:
    """A band, so that it keeps its looks however far it is stretched."""
    share = np.linspace(0, 1, 16 * _COILS + 1)[:, None]
    around = np.linspace(0, math.tau, 7)
    radius = np.minimum(1, 2 * _COILS * np.minimum(share, 1 - share)) + 0.16 * np.cos(around)
    angle, z = math.tau * _COILS * share, share + 0.014 * np.sin(around)
    return _sheets(np.stack((radius * np.cos(angle), radius * np.sin(angle), z), 2)[::-1])


def hull(points: Array) -> Solid:
    from scipy.spatial import ConvexHull

    found = ConvexHull(points)
    faces = found.simplices
    a, b, c = points[faces.T]
    inward = (np.cross(b - a, c - a) * found.equations[:, :3]).sum(axis=1) < 0
    return Solid(points, np.where(inward[:, None], faces[:, ::-1], faces), faceted=True)


@lru_cache(maxsize=1024)
def sector(angle: float) -> Solid:
    """A flat wedge of radius 1 in the xy plane, from x on."""
    return _lathed([(1, 0), (0, 0)], sweep=angle)


@lru_cache(maxsize=1024)
def funnel(angle: float) -> Solid:
    """The lines of length 1 that leave the origin at this angle to z."""
    return _lathed([(0, 0), (math.sin(angle), math.cos(angle))])


_LATITUDES = np.linspace(-math.pi / 2, math.pi / 2, 15)

BALL = _lathed(np.column_stack((np.cos(_LATITUDES), np.sin(_LATITUDES))))  # of radius 1
CUBE = hull(np.array(list(product((-0.5, 0.5), repeat=3))))
# These have radius 1, and reach from z = 0 to z = 1.
ROD = _lathed([(0, 0), (1, 0)], [(1, 0), (1, 1)], [(1, 1), (0, 1)])
CONE = _lathed([(0, 0), (1, 0)], [(1, 0), (0, 1)])
COIL = _coil()
