"""Draws a moment: the outfit of its cast, and what changes in length as the world moves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from linkwork.model.bodies.shapes import Plane
from linkwork.model.pose import Array, Pose
from linkwork.view.drawing import colors, framing, poses, solids
from linkwork.view.drawing.bodies import Wardrobe
from linkwork.view.drawing.cast import Cast, Kind, Moment, State
from linkwork.view.drawing.colors import Color
from linkwork.view.drawing.outfit import Batch, Outfit, Outline, Style
from linkwork.view.drawing.parts import Layer, Part

LONGEST_ARROW = 4.0  # grid squares

Picture = dict[Style, Batch]
Strokes = Iterator[tuple[Style, Batch]]


class Artist:
    """Keeps one framing for all the moments of a run. It is chosen from those that are given."""

    def __init__(self, moments: Sequence[Moment]) -> None:
        self._wardrobe, first = Wardrobe(), moments[0]
        outline = Outline(first.cast, self._wardrobe)
        self.up, self.flat = first.cast.up, first.cast.flat
        self.framing = framing.framed(outline, moments)
        self.square = framing.rounded(self.framing.size / 8)  # [m], the side of one in the grid
        self.magnification = 1.0  # of arrows
        self._first = {first.cast: outline}
        self._outfit = lru_cache(maxsize=4)(self._tailor)
        self._floor: tuple[str, Pose] | None = None  # the plane that the grid stands for
        self.floor = self._find_floor(outline, first)  # the height of the grid along `up` [m]

    @property
    def arrow_loads(self) -> tuple[float, float]:
        """The force [N] and the torque [N m] whose arrows are one square long."""
        return self.framing.force / self.magnification, self.framing.torque / self.magnification

    def _find_floor(self, outline: Outline, moment: Moment) -> float:
        """The grid stands for a level plane, or else lies under the model and its scenery."""
        for index, plane in outline.planes():
            pose = poses.compose(moment.poses[index], poses.at(*plane.pose))
            level = poses.turned(pose, poses.AXES[2]) @ self.up > 1 - 1e-9
            if level and moment.cast.figures[index].static and not self.flat:
                self._floor = (moment.cast.figures[index].name, plane.pose)
                return float(pose[:3] @ self.up)
        return float((self.framing.points @ self.up).min() - 2 * self.framing.gauge)

    def _tailor(self, cast: Cast) -> Outfit:
        outline = self._first.get(cast) or Outline(cast, self._wardrobe)
        planes = [
            (i, self._slab(plane))
            for i, plane in outline.planes()
            if (cast.figures[i].name, plane.pose) != self._floor
        ]
        return Outfit(outline, self.framing.gauge, [each for each in planes if each[1].opacity])

    def _slab(self, plane: Plane) -> Part:
        """In a flat cast it is seen from the side, along its own y."""
        size, thin = self.framing.size, self.framing.gauge
        width = 2 * (size + float(np.linalg.norm(self.framing.centre - plane.pose.position)))
        scale = (width, thin, size) if self.flat else (width, width, thin)
        pose = poses.at(*(plane.pose @ Pose((0.0, 0.0, -scale[2] / 2))))
        color, alpha = colors.stated(plane.color)
        opacity = round(alpha * plane.opacity * (1.0 if self.flat else 0.5), 2)
        return Part(Layer.BODIES, solids.CUBE, pose, scale, color or colors.STATIC, opacity)

    def draw(self, moment: Moment) -> Picture:
        outfit = self._outfit(moment.cast)
        frames = outfit.frames(moment)
        ends = frames[0][:, :3], frames[1][:, :3]
        if not self.framing.force:
            force, torque = framing.loads([moment], self.framing.size)
            self.framing = self.framing._replace(force=force, torque=torque)
        grouped = defaultdict(list)
        for style, batch in (
            *outfit.batches(moment, frames),
            *self._lines(moment, outfit, *ends),
            *self._loads(moment, ends[1]),
            *self._breaks(moment, *ends),
        ):
            if len(batch.poses):
                grouped[style].append(batch)
        return {
            style: Batch(*map(np.concatenate, zip(*batches, strict=True)))
            for style, batches in grouped.items()
        }

    def _lines(self, moment: Moment, outfit: Outfit, starts: Array, ends: Array) -> Strokes:
        """Struts, ropes and springs. A rope is thinner while it is slack."""
        gauge, spans = self.framing.gauge, ends - starts
        lengths = np.linalg.norm(spans, axis=1)
        slack = lengths < 0.999 * outfit.lengths
        for kind, solid, radii, color in (
            (Kind.STRUT, solids.ROD, 0.45 * gauge, colors.SPRING),
            (Kind.ROPE, solids.ROD, np.where(slack, 0.1, 0.28) * gauge, colors.METAL),
            (Kind.SPRING, solids.COIL, 2 * gauge, colors.SPRING),
        ):
            chosen = (outfit.kinds == kind.value) & (moment.states == State.ACTING)
            if chosen.any():
                aims = poses.aimed(starts[chosen], spans[chosen])
                radius = np.broadcast_to(radii, lengths.shape)[chosen]
                yield Style(Layer.JOINTS, solid), _batch(aims, radius, lengths[chosen], color)

    def _loads(self, moment: Moment, points: Array) -> Strokes:
        force, torque = (self.square / load if load else 0.0 for load in self.arrow_loads)
        reactions, contacts = moment.reactions, moment.contacts
        yield from self._arrows(Layer.FORCES, points, reactions[:, :3] * force, colors.FORCE)
        yield from self._arrows(Layer.TORQUES, points, reactions[:, 3:] * torque, colors.TORQUE, 2)
        touches = contacts[:, :3]
        yield from self._arrows(Layer.CONTACTS, touches, contacts[:, 3:] * force, colors.CONTACT)
        yield self._balls(Layer.CONTACTS, touches, 0.8, colors.CONTACT)

    def _arrows(
        self, layer: Layer, starts: Array, spans: Array, color: Color, heads: int = 1
    ) -> Strokes:
        true_lengths = np.linalg.norm(spans, axis=1)
        shown = true_lengths > 0.02 * self.square
        if not shown.any():
            return
        starts, along = starts[shown], spans[shown] / true_lengths[shown, None]
        lengths = np.minimum(true_lengths[shown], LONGEST_ARROW * self.square)
        head = np.minimum(2.6 * self.framing.gauge, 0.5 * lengths / heads)
        shafts = _batch(poses.aimed(starts, along), 0.13 * head, lengths - head, color)
        yield Style(layer, solids.ROD), shafts
        for index in range(heads):
            bases = starts + along * (lengths - head * (1 + 0.7 * index))[:, None]
            yield (
                Style(layer, solids.CONE),
                _batch(poses.aimed(bases, along), 0.38 * head, head, color),
            )

    def _breaks(self, moment: Moment, starts: Array, ends: Array) -> Strokes:
        broken = moment.states == State.BROKEN
        yield self._balls(
            Layer.BROKEN, np.vstack((starts[broken], ends[broken])), 2.2, colors.BROKEN
        )

    def _balls(
        self, layer: Layer, centres: Array, size: float, color: Color
    ) -> tuple[Style, Batch]:
        radii = np.full(len(centres), size * self.framing.gauge)
        return Style(layer, solids.BALL), _batch(
            poses.aimed(centres, 0 * centres), radii, radii, color
        )


def _batch(aims: Array, radii: Array, lengths: Array, color: Color) -> Batch:
    return Batch(aims, np.column_stack((radii, radii, lengths)), np.tile(color, (len(aims), 1)))
