"""Many poses at once, as rows (x, y, z, qw, qx, qy, qz)."""

import numpy as np

from linkwork.kernels.algebra.rotations import Frame, Quat, rotate
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model.pose import Array, Vector, frozen

UNMOVED = frozen((0, 0, 0, 1, 0, 0, 0))
AXES = frozen(np.eye(3))


def _frames(poses: Array) -> Frame:
    """The algebra works on whole columns as it does on numbers."""
    return Frame(Vec3(*poses.T[:3]), Quat(*poses.T[3:]))


def compose(outer: Array, inner: Array) -> Array:
    """The poses `inner`, which are given in the frames `outer`, as seen from outside."""
    position, orientation = _frames(outer) @ _frames(inner)
    return np.array((*position, *orientation)).T


def turned(poses: Array, vectors: Array) -> Array:
    return np.array(rotate(_frames(poses).orientation, Vec3(*vectors.T))).T


def moved(poses: Array, points: Array) -> Array:
    return poses[..., :3] + turned(poses, points)


def at(position: Vector, orientation: Vector = UNMOVED[3:]) -> Array:
    return np.concatenate((position, orientation))


def about(axis: int, angle: float) -> Array:
    """A turn about x, y or z."""
    return at((0, 0, 0), (np.cos(angle / 2), *np.sin(angle / 2) * AXES[axis]))


def aimed(positions: Array, directions: Array) -> Array:
    """Frames whose z lies along each direction. A direction of zero leaves z as it is."""
    x, y, z = directions.T
    tilt, heading = np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)
    sine = np.sin(tilt / 2)
    turn = (np.cos(tilt / 2), -sine * np.sin(heading), sine * np.cos(heading), 0 * sine)
    return np.array((*positions.T, *turn)).T
