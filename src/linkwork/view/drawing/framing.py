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
_SAMPLES = 60


class Framing(NamedTuple):
    """Lengths are in m, and vectors in world axes."""

    lower: Array
    upper: Array
    gauge: float  # the radius of a hinge's pin
    force: float  # [N] that the longest arrow stands for; 0 if no force was seen
    torque: float  # [N m], likewise

    @property
    def centre(self) -> Array:
        return (self.lower + self.upper) / 2

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.upper - self.lower))


def framed(outline: Outline, moments: Sequence[Moment]) -> Framing:
    """The outline is that of the first moment's cast."""
    own = [moment for moment in moments if moment.cast is outline.cast]
    lower, upper = _bounds(outline, own[:: math.ceil(len(own) / _SAMPLES)])
    size = float(np.linalg.norm(upper - lower))
    spans = np.linalg.norm(outline.boxes[1:, 1] - outline.boxes[1:, 0], axis=1)
    spans = spans[spans > 1e-3 * size]
    gauge = min(0.009 * size, 0.07 * float(np.median(spans)) if len(spans) else size)
    margin = 4 * gauge
    return Framing(lower - margin, upper + margin, gauge, *loads(moments, size))


def _bounds(outline: Outline, moments: Sequence[Moment]) -> tuple[Array, Array]:
    """Around what moves, and around as much of the scenery as is not far larger."""
    cast, (least, greatest) = outline.cast, outline.boxes.transpose(1, 0, 2)
    corners = (least + greatest) / 2 + solids.CUBE.corners[:, None] * (greatest - least)
    static = np.array([figure.static for figure in cast.figures])
    parents = [tie.parent for tie in cast.ties]

    def points(moment: Moment, chosen: Array) -> Array:
        boxes = [poses.moved(moment.poses[chosen], corner[chosen]) for corner in corners]
        found = np.vstack((*boxes, poses.moved(moment.poses[parents], moment.parent_frames[:, :3])))
        return found[np.isfinite(found).all(axis=1)]  # type: ignore[no-any-return]

    scenery = static & [bool(parts) for parts in outline.shapes]
    subject = scenery if static.all() else ~static
    if not len(first := points(moments[0], subject)):
        return np.full(3, -0.5), np.full(3, 0.5)
    path = np.vstack([points(moment, subject) for moment in moments])
    size = float(np.linalg.norm(np.ptp(first, axis=0)) or np.linalg.norm(np.ptp(path, axis=0)) or 1)
    # A body that falls onto scenery is followed all the way, however small it is.
    reach = ROAMING * size * (10 if scenery.any() or any(outline.planes()) else 1)
    path = path.clip(first.min(axis=0) - reach, first.max(axis=0) + reach)
    size = max(size, float(np.linalg.norm(np.ptp(path, axis=0))))
    small = scenery & (np.linalg.norm(greatest - least, axis=1) < 2 * size)
    near = points(moments[0], small)
    near = near[np.linalg.norm(near - path.mean(axis=0), axis=1) < 2 * size]
    taken = np.vstack((path, near))
    pad = 0.0 if np.ptp(taken, axis=0).any() else size / 2
    return taken.min(axis=0) - pad, taken.max(axis=0) + pad


def loads(moments: Sequence[Moment], size: float) -> tuple[float, float]:
    """A large force and a large torque, though not those of a single blow.

    Where one of the two is only rounding, it is kept small beside the other.
    """

    def peak(vectors: list[Array]) -> float:
        peaks = [np.nan_to_num(np.linalg.norm(each, axis=1)).max(initial=0.0) for each in vectors]
        return float(np.percentile([each for each in peaks if each] or [0.0], 90))

    force = peak([np.vstack((each.reactions[:, :3], each.contacts[:, 3:])) for each in moments])
    torque = peak([each.reactions[:, 3:] for each in moments])
    return rounded(max(force, 0.1 * torque / size)), rounded(max(torque, 0.1 * force * size))


def rounded(value: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    if not value:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return min((step * power for step in (1, 2, 5, 10)), key=lambda n: abs(math.log(n / value)))
