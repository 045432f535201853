"""Frames on plain floats, for building large worlds quickly.

Run as Python, the kernels' algebra makes a tuple for every partial result, and takes ten times as
long as these few functions that each body and joint passes through.
"""

import struct
from typing import Any

from linkwork.kernels.algebra.rotations import Frame, Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.layout import WORD, offset

make = tuple.__new__  # make(Vec3, parts) skips the Python-level constructor

_STORED = struct.Struct(f"3d{offset(Frame, 'orientation') - 3 * WORD}x4d")


def frame_in(field: Any) -> Frame:
    """A copy of a record's frame."""
    parts = _STORED.unpack_from(field)
    return make(Frame, (make(Vec3, parts[:3]), make(Quat, parts[3:])))


def put_frame(field: Any, frame: Frame) -> None:
    """Overwrite a record's frame."""
    (x, y, z), (w, i, j, k) = frame
    _STORED.pack_into(field, 0, x, y, z, w, i, j, k)


def relative(outer: Frame, position: Vec3, orientation: Quat) -> Frame:
    """A frame as `outer` sees it. Subtracting first keeps its precision far from the origin."""
    (a, b, c), (w, i, j, k) = outer
    x, y, z = position
    x, y, z = x - a, y - b, z - c
    if i or j or k:
        # With u = (i, j, k) and t = 2 v x u, the inverse turn takes v to v + w t + t x u.
        a, b, c = 2.0 * (y * k - z * j), 2.0 * (z * i - x * k), 2.0 * (x * j - y * i)
        x, y, z = x + w * a + b * k - c * j, y + w * b + c * i - a * k, z + w * c + a * j - b * i
        s, a, b, c = orientation
        product = (
            w * s + i * a + j * b + k * c,
            w * a - i * s - j * c + k * b,
            w * b - j * s - k * a + i * c,
            w * c - k * s - i * b + j * a,
        )
        orientation = make(Quat, product)
    return make(Frame, (make(Vec3, (x, y, z)), orientation))
