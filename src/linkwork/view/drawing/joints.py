"""How a joint looks. It is drawn from its free directions, so a new kind needs nothing here.

Sizes are multiples of a `gauge` [m], the radius of a hinge's pin. Frames and limits have a
`reach` [m] of their own, so that they stand out of a thick body.
"""

import math
from collections.abc import Iterator

import numpy as np

from linkwork.view.drawing import colors, poses, solids
from linkwork.view.drawing.cast import Kind, Tie
from linkwork.view.drawing.parts import Layer, Part, ball, rod
from linkwork.view.drawing.poses import AXES

OFFSETS, ANGLES = ("dx", "dy", "dz"), ("ax", "ay", "az")
RAIL = 7.0  # the reach of a rail that has no limit
_VEIL = 0.35  # the opacity of a range
_ORIGIN = np.zeros(3)
# These turn z onto x, y and z, and x onto the next axis, from which the angle about it counts.
_FACING = [poses.at(_ORIGIN, q) for q in ([0.5] * 4, [-0.5, 0.5, 0.5, 0.5], [1, 0, 0, 0])]


def parent_parts(tie: Tie, gauge: float, reach: float, grounded: bool) -> Iterator[Part]:
    """What rides on the parent's frame."""
    if tie.kind is Kind.JOINT:
        for axis, name in enumerate(OFFSETS):
            if name in tie.limits or (name in tie.free and not _floats(tie)):
                yield from _rail(axis, tie.limits.get(name, (-math.inf, math.inf)), gauge)
        for axis, name in enumerate(ANGLES):
            if name in tie.limits:
                yield from _fan(axis, tie.limits[name], reach)
        for angle in tie.limits.get("radial", ()):
            if 0 < angle < math.pi:
                cone, size = solids.funnel(round(angle, 2)), (reach,) * 3
                yield Part(Layer.LIMITS, cone, poses.UNMOVED, size, colors.LIMIT, _VEIL)
    else:
        yield ball(Layer.JOINTS, _ORIGIN, 0.9 * gauge, colors.METAL)
    if grounded and not _floats(tie):
        yield Part(Layer.JOINTS, solids.CUBE, poses.UNMOVED, (2.8 * gauge,) * 3, colors.STATIC)


def child_parts(tie: Tie, gauge: float, reach: float) -> Iterator[Part]:
    """What rides on the child's frame."""
    if tie.kind is not Kind.JOINT:
        radius = 1.7 if tie.kind is Kind.BUSHING else 0.9
        yield ball(Layer.JOINTS, _ORIGIN, radius * gauge, colors.METAL)
        return
    turning = [axis for axis, name in enumerate(ANGLES) if name in tie.free]
    if len(turning) == len(ANGLES):
        yield ball(Layer.JOINTS, _ORIGIN, 1.6 * gauge, colors.METAL)
    elif not turning:
        yield Part(Layer.JOINTS, solids.CUBE, poses.UNMOVED, (2.2 * gauge,) * 3, colors.METAL)
    else:
        for end in 2.1 * gauge * AXES[turning]:
            yield rod(Layer.JOINTS, -end, end, gauge, colors.METAL)
    for axis, color in zip(AXES, colors.AXES, strict=True):
        yield rod(Layer.FRAMES, _ORIGIN, 0.8 * reach * axis, 0.16 * gauge, color)
    needles = {(axis + 1) % 3 for axis, name in enumerate(ANGLES) if name in tie.limits}
    for axis in sorted(needles | ({2} if "radial" in tie.limits else set())):
        yield rod(Layer.LIMITS, _ORIGIN, 1.1 * reach * AXES[axis], 0.1 * gauge, colors.METAL)


def _floats(tie: Tie) -> bool:
    return all(name in tie.free for name in OFFSETS)


def _rail(axis: int, limits: tuple[float, float], gauge: float) -> Iterator[Part]:
    lower, upper = limits
    start = lower if math.isfinite(lower) else min(upper, 0.0) - RAIL * gauge
    end = upper if math.isfinite(upper) else max(lower, 0.0) + RAIL * gauge
    along = AXES[axis]
    yield rod(Layer.JOINTS, start * along, end * along, 0.35 * gauge, colors.SPRING)
    for stop in filter(math.isfinite, limits):
        ends = ((stop + side * 0.2 * gauge) * along for side in (-1, 1))
        yield rod(Layer.LIMITS, next(ends), next(ends), 2 * gauge, colors.LIMIT)


def _fan(axis: int, limits: tuple[float, float], radius: float) -> Iterator[Part]:
    """A range that is open at one end shows a quarter turn."""
    lower, upper = limits
    span = min(upper - lower, math.tau) if math.isfinite(upper - lower) else math.pi / 2
    start = lower if math.isfinite(lower) else upper - span
    pose = poses.compose(_FACING[axis], poses.about(2, start))
    yield Part(
        Layer.LIMITS, solids.sector(round(span, 2)), pose, (radius,) * 3, colors.LIMIT, _VEIL
    )
    for stop in filter(math.isfinite, limits):
        tip = poses.turned(_FACING[axis], radius * np.array((math.cos(stop), math.sin(stop), 0)))
        yield rod(Layer.LIMITS, _ORIGIN, tip, 0.025 * radius, colors.LIMIT)
