"""Chooses what the camera takes in, and how large joints and arrows are drawn."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwork.model.pose import Array
from linkwork.view.drawing import poses, solids
from linkwork.view.drawing.cast import Moment
from linkwork.view.drawing.outfit import Outline

ROAMING = 1.5  # how many of its own sizes a model may travel before the camera lets it go
_SAMPLES = 40


class Framing(NamedTuple):
    """Lengths are in m, and vectors in world axes."""

    points: Array  # that must be in view
    centre: Array
    size: float  # the diagonal of the box around them
    gauge: float  # the radius of a hinge's pin
    force: float  # [N] that an arrow of one square stands for; 0 if no force was seen
    torque: float  # [N m], likewise


def framed(outline: Outline, moments: Sequence[Moment]) -> Framing:
    """The outline is that of the first moment's cast."""
    own = [moment for moment in moments if moment.cast is outline.cast]
    points = _in_view(outline, own[:: math.ceil(len(own) / _SAMPLES)])
    if not _diagonal(points):
        points = solids.CUBE.corners + (points[0] if len(points) else 0.0)
    centre, size = (points.min(axis=0) + points.max(axis=0)) / 2, _diagonal(points)
    spans = np.linalg.norm(outline.boxes[1:, 1] - outline.boxes[1:, 0], axis=1)
    spans = spans[spans > 1e-3 * size]
    gauge = min(0.009 * size, 0.07 * float(np.median(spans)) if len(spans) else size)
    return Framing(points, centre, size, gauge, *loads(moments, size))


def _diagonal(points: Array) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0))) if len(points) else 0.0


def _in_view(outline: Outline, moments: Sequence[Moment]) -> Array:
    """Points of what moves, and of as much of the scenery as is not far larger."""
    cast, (least, greatest) = outline.cast, outline.boxes.transpose(1, 0, 2)
    corners = (least + greatest) / 2 + solids.CUBE.corners[:, None] * (greatest - least)
    static = np.array([figure.static for figure in cast.figures])
    scenery = static & [bool(parts) for parts in outline.shapes]
    # Indexed by moment, corner, figure and axis.
    tracks = np.array([[poses.moved(each.poses, corner) for corner in corners] for each in moments])
    shown = np.isfinite(tracks).all(axis=(0, 1, 3))
    subject = tracks[:, :, shown & (scenery if static.all() else ~static)]
    mounts = poses.moved(
        moments[0].poses[[tie.parent for tie in cast.ties]], moments[0].parent_frames[:, :3]
    )
    first = np.vstack((subject[0].reshape(-1, 3), mounts[np.isfinite(mounts).all(axis=1)]))
    if not len(first):
        return first
    # What falls onto scenery is followed all the way, however small it is.
    lands = scenery.any() or any(outline.planes())
    reach = ROAMING * (_diagonal(first) or 1.0) * (10 if lands else 1)
    near = (subject >= first.min(axis=0) - reach) & (subject <= first.max(axis=0) + reach)
    staying = near.all(axis=(0, 1, 3))
    path = np.vstack(
        (
            first,
            subject[:, :, staying].reshape(-1, 3) if staying.any() else subject[near.all(axis=3)],
        )
    )
    props = tracks[0][:, scenery & shown]
    close = np.linalg.norm(props - path.mean(axis=0), axis=2).max(axis=0) < 2 * _diagonal(path)
    return np.vstack((path, props[:, close].reshape(-1, 3)))


def loads(moments: Sequence[Moment], size: float) -> tuple[float, float]:
    """Half of a large force and of a large torque, though not those of a single blow.

    Where one of the two is only rounding, it is kept small beside the other.
    """

    def peak(vectors: list[Array]) -> float:
        peaks = [np.nan_to_num(np.linalg.norm(each, axis=1)).max(initial=0.0) for each in vectors]
        return float(np.percentile([float(each) for each in peaks if each] or [0.0], 90)) / 2

    force = peak([np.vstack((each.reactions[:, :3], each.contacts[:, 3:])) for each in moments])
    torque = peak([each.reactions[:, 3:] for each in moments])
    return rounded(max(force, 0.1 * torque / size)), rounded(max(torque, 0.1 * force * size))


def rounded(value: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    if not value:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return min((step * power for step in (1, 2, 5, 10)), key=lambda n: abs(math.log(n / value)))
