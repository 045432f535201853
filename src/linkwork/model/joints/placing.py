"""The ways to say where a joint's two frames are."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypedDict

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import (
    ORIGIN,
    UNTURNED,
    Frame,
    Quat,
    normalised,
    orientation_of,
    rotate,
)
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3, X, Y, Z, cross, dot, norm
from linkwork.model import checks, planar
from linkwork.model.bodies.body import Body
from linkwork.model.frames import relative
from linkwork.model.pose import Orientation, Pose, Vector

ALIGNED = 1e-6  # the sine of an angle that is too small to give a direction
SQUARE = 1e-3  # the cosine of an angle that passes for a right one


class Placing(TypedDict, total=False):
    at: Vector | None
    child_at: Vector | None
    axis: Vector | None
    x_axis: Vector | None
    orientation: "Orientation | None"
    parent_point: Vector | None
    child_point: Vector | None
    parent_frame: Pose | None
    child_frame: Pose | None


KEYS = frozenset((*Placing.__annotations__, "child_axis"))
_FRAMES = frozenset(("parent_frame", "child_frame"))
_POINTS = frozenset(("parent_point", "child_point"))
_WORLD_POINTS = frozenset(("at", "child_at"))
_AXES = frozenset(("axis", "x_axis", "child_axis"))

Aim = Callable[[object, Mapping[str, Any], bool], tuple[Quat, Quat]]
"""Gives the orientations of both frames from the axes, which are local if the flag is set."""


def _normal(axis: Vec3, *hints: Vec3) -> Vec3:
    """The first of the hints that can be made normal to `axis`, made so; else zero."""
    for hint in hints:
        side = cross(cross(axis, hint), axis)
        if (length := norm(side)) > ALIGNED:
            return side / length
    return ZERO


@lru_cache(maxsize=64)  # a model's joints share few axes
def _upright(z: Vec3, hint: Vec3 | None) -> Quat | None:
    x = _normal(z, hint) if hint else _normal(z, X, Y)
    return None if x is ZERO else orientation_of(Mat3(x, cross(z, x), z))


def aim_z(who: object, given: Mapping[str, Any], local: bool) -> tuple[Quat, Quat]:
    """`axis` is z. The child's z may differ: `child_axis` swings it there, with no twist."""
    z = checks.unit(who, "axis", given["axis"]) if "axis" in given else Z
    hint = checks.unit(who, "x_axis", given["x_axis"]) if "x_axis" in given else None
    if (turn := _upright(z, hint)) is None:
        raise checks.refusal(who, "x_axis", "at an angle to axis", given["x_axis"])
    if "child_axis" not in given:
        return turn, turn
    child_z = checks.unit(who, "child_axis", given["child_axis"])
    half = z + child_z
    half = half if norm(half) > ALIGNED else rotate(turn, X)
    return turn, normalised(Quat(dot(z, half), *cross(z, half))) @ turn


def aim_cross(who: object, given: Mapping[str, Any], local: bool) -> tuple[Quat, Quat]:
    """`axis` is the parent's x, and `child_axis` the child's y."""
    x = checks.unit(who, "axis", given["axis"]) if "axis" in given else None
    y = checks.unit(who, "child_axis", given["child_axis"]) if "child_axis" in given else None
    x = x or _normal(y or Y, X, Y)
    y = y or _normal(x, Y, Z)
    if not local and abs(dot(x, y)) > SQUARE:
        raise checks.refusal(who, "child_axis", "at a right angle to axis", given["child_axis"])
    parent_y, child_x = _normal(x, y, Y, Z), _normal(y, x, X, Y)
    return (
        orientation_of(Mat3(x, parent_y, cross(x, parent_y))),
        orientation_of(Mat3(child_x, y, cross(child_x, y))),
    )


def aim_x(who: object, given: Mapping[str, Any], local: bool) -> tuple[Quat, Quat]:
    """In 2D, `axis` is x."""
    _refuse_mix(who, given, frozenset(("axis",)), frozenset(("x_axis",)))
    key = "axis" if "axis" in given else "x_axis"
    x = planar.unit(who, key, given[key])
    turn = orientation_of(Mat3(x, cross(Z, x), Z))
    return turn, turn


def _refuse_mix(
    who: object, given: Mapping[str, Any], a: frozenset[str], b: frozenset[str]
) -> None:
    if not a.isdisjoint(given) and not b.isdisjoint(given):
        raise ModelError(
            f"{who}: {min(a & given.keys())} and {min(b & given.keys())} are two ways to place "
            "it. Give at with axis or orientation, the two points with axis, or the two frames."
        )


def place(
    who: object, parent: Body, child: Body, given: Mapping[str, Any], aim: Aim, apart: bool
) -> tuple[Frame, Frame, bool]:
    """Both frames in body axes, and whether they were given so.

    With `apart`, a point that is left out is its body's origin.
    """
    space = parent._world._space
    if not _FRAMES.isdisjoint(given):
        _refuse_mix(who, given, _FRAMES, KEYS - _FRAMES)
        a, b = (
            space.frame(who, key, given[key]) if key in given else ORIGIN
            for key in ("parent_frame", "child_frame")
        )
        return a, b, True
    local = not _POINTS.isdisjoint(given)
    if "orientation" in given:
        _refuse_mix(who, given, frozenset(("orientation",)), _AXES)
        turn_a = turn_b = space.turn(who, "orientation", given["orientation"])
    elif _AXES.isdisjoint(given):
        turn_a = turn_b = UNTURNED
    else:
        turn_a, turn_b = (aim_x if space.flat else aim)(who, given, local)
    if local:
        _refuse_mix(who, given, _POINTS, _WORLD_POINTS)
        point_a = space.vector(who, "parent_point", given.get("parent_point", ZERO))
        point_b = space.vector(who, "child_point", given.get("child_point", ZERO))
        return Frame(point_a, turn_a), Frame(point_b, turn_b), True
    a, b = parent._frame(), child._frame()
    child_at = space.vector(who, "child_at", given["child_at"]) if "child_at" in given else None
    if "at" in given:
        at = space.vector(who, "at", given["at"])
    else:
        at = a.position if apart else child_at or (b if child._row else a).position
    child_at = child_at or (b.position if apart else at)
    return relative(a, at, turn_a), relative(b, child_at, turn_b), False


def separation(parent: Body, child: Body, parent_frame: Frame, child_frame: Frame) -> float:
    """The distance between the two joint points."""
    a, b = parent._frame(), child._frame()
    arms = rotate(b.orientation, child_frame.position) - rotate(
        a.orientation, parent_frame.position
    )
    return norm(b.position - a.position + arms)
