"""All the parts of a cast, in arrays that a moment moves at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linkwork.model.bodies.shapes import Plane
from linkwork.model.pose import Array
from linkwork.view.drawing import bodies, colors, joints, poses, solids
from linkwork.view.drawing.cast import Cast, Moment, State
from linkwork.view.drawing.colors import Color
from linkwork.view.drawing.parts import Layer, Part, corners
from linkwork.view.drawing.solids import Solid


class Style(NamedTuple):
    """What the instances of one batch share."""

    layer: Layer
    solid: Solid
    opacity: float = 1.0


class Batch(NamedTuple):
    """A row for each instance."""

    poses: Array
    scales: Array
    colors: Array


class Outline:
    """What a cast looks like before any size is chosen for its joints."""

    def __init__(self, cast: Cast, wardrobe: bodies.Wardrobe) -> None:
        self.cast = cast
        figures, ties = cast.figures, cast.ties
        self.colors: list[Color] = [
            colors.STATIC if figure.static else colors.BODIES[(index - 1) % len(colors.BODIES)]
            for index, figure in enumerate(figures)
        ]
        self.shapes = [[*wardrobe.parts(*each)] for each in zip(figures, self.colors, strict=True)]
        anchors: list[list[Array]] = [[] for _ in figures]
        for tie in ties:
            anchors[tie.parent].append(tie.parent_frame[:3])
            anchors[tie.child].append(tie.child_frame[:3])
        self.anchors = [np.reshape(points, (-1, 3)) for points in anchors]
        # The least and the greatest corner of each figure, in its own axes.
        self.boxes = np.array([self._box(index) for index in range(len(figures))])

    def _box(self, index: int) -> tuple[Array, Array]:
        figure = self.cast.figures[index]
        if self.shapes[index]:
            points = corners(self.shapes[index])
        else:
            pose, sides = bodies.inertia_box(figure)
            points = np.vstack(
                (self.anchors[index], poses.moved(pose, solids.CUBE.corners * sides))
            )
        return points.min(axis=0), points.max(axis=0)

    def planes(self) -> Iterator[tuple[int, Plane]]:
        for index, figure in enumerate(self.cast.figures):
            yield from ((index, shape) for shape in figure.shapes if isinstance(shape, Plane))


class Outfit:
    """Parts ride on carriers: the figures, then the ties' parent frames and child frames."""

    def __init__(self, outline: Outline, gauge: float, planes: list[tuple[int, Part]]) -> None:
        self.cast = cast = outline.cast
        ties = cast.ties
        self._parents = np.array([tie.parent for tie in ties], np.intp)
        self._children = np.array([tie.child for tie in ties], np.intp)
        self._child_frames = np.reshape([tie.child_frame for tie in ties], (-1, 7))
        self.kinds = np.array([tie.kind.value for tie in ties])
        self.lengths = np.array([tie.limits.get("radial", (0, np.inf))[1] for tie in ties])

        grouped: dict[Style, list[tuple[int, Part]]] = defaultdict(list)
        for carrier, part in (*planes, *_parts(outline, gauge)):
            grouped[Style(part.layer, part.solid, part.opacity)].append((carrier, part))
        ends = np.cumsum([0, *map(len, grouped.values())])
        self._rows = {style: slice(*ends[i : i + 2]) for i, style in enumerate(grouped)}
        ordered = [each for group in grouped.values() for each in group]
        self._carriers = np.array([carrier for carrier, _ in ordered], np.intp)
        self._poses = np.reshape([part.pose for _, part in ordered], (-1, 7))
        self._scales = np.reshape([part.scale for _, part in ordered], (-1, 3))
        self._colors = np.reshape([part.color for _, part in ordered], (-1, 3))

    def frames(self, moment: Moment) -> tuple[Array, Array]:
        """The parent frame and the child frame of each tie, in the world."""
        return (
            poses.compose(moment.poses[self._parents], moment.parent_frames),
            poses.compose(moment.poses[self._children], self._child_frames),
        )

    def batches(self, moment: Moment, frames: tuple[Array, Array]) -> Iterator[tuple[Style, Batch]]:
        acting = moment.states == State.ACTING
        shown = np.concatenate((np.ones(len(moment.poses)), acting, acting))[self._carriers]
        placed = poses.compose(np.vstack((moment.poses, *frames))[self._carriers], self._poses)
        scales = self._scales * shown[:, None]
        for style, rows in self._rows.items():
            yield style, Batch(placed[rows], scales[rows], self._colors[rows])


def _parts(outline: Outline, gauge: float) -> Iterator[tuple[int, Part]]:
    figures, ties = outline.cast.figures, outline.cast.ties
    for index, figure in enumerate(figures):
        parts = outline.shapes[index]
        if index and not parts and not any(isinstance(shape, Plane) for shape in figure.shapes):
            parts = [
                *bodies.bare_parts(figure, outline.anchors[index], gauge, outline.colors[index])
            ]
        yield from ((index, part) for part in parts)
    for index, tie in enumerate(ties, len(figures)):
        grounded = figures[tie.parent].static and not outline.shapes[tie.parent]
        least, greatest = outline.boxes[tie.child]
        thickness = float((greatest - least).min()) if outline.shapes[tie.child] else 0.0
        reach = min(max(6 * gauge, thickness), 14 * gauge)
        yield from ((index, part) for part in joints.parent_parts(tie, gauge, reach, grounded))
        yield from ((index + len(ties), part) for part in joints.child_parts(tie, gauge, reach))
