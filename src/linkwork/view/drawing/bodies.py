"""How a body looks: as its shapes, or else as its inertia and the arms to its joints."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from linkwork.model.bodies import shapes
from linkwork.model.bodies.shapes import Shape
from linkwork.model.pose import Array, Pose, Vector
from linkwork.view.drawing import colors, meshes, poses, solids
from linkwork.view.drawing.cast import Figure
from linkwork.view.drawing.colors import Color
from linkwork.view.drawing.parts import Layer, Part, ball, rod
from linkwork.view.drawing.solids import Solid

GHOST = 0.12  # the opacity of the box that stands for the inertia of a jointed body


class Piece(NamedTuple):
    """Of a shape, in its frame."""

    solid: Solid
    scale: Vector = (1.0, 1.0, 1.0)
    height: float = 0.0  # along z
    color: Color | None = None  # that a mesh file gives it


class Wardrobe:
    """Dresses bodies in their shapes, and makes each mesh once."""

    def __init__(self) -> None:
        self._meshes: dict[object, list[Piece]] = {}

    def parts(self, figure: Figure, color: Color) -> Iterator[Part]:
        """Of all shapes but planes, which have no size of their own."""
        for shape in figure.shapes:
            stated, alpha = colors.stated(shape.color)
            opacity = round(alpha * shape.opacity, 2)
            for piece in self._pieces(shape) if opacity else ():
                pose = poses.at(*(shape.pose @ Pose((0.0, 0.0, piece.height))))
                tint = stated or piece.color or color
                yield Part(Layer.BODIES, piece.solid, pose, piece.scale, tint, opacity)

    def _pieces(self, shape: Shape) -> Iterator[Piece]:
        if isinstance(shape, shapes.Box):
            yield Piece(solids.CUBE, np.array(shape.size))
        elif isinstance(shape, shapes.Sphere):
            yield Piece(solids.BALL, (shape.radius,) * 3)
        elif isinstance(shape, shapes.Cylinder | shapes.Capsule):
            radius, length = shape.radius, shape.length
            yield Piece(solids.ROD, (radius, radius, length), -length / 2)
            if isinstance(shape, shapes.Capsule):
                yield from (Piece(solids.BALL, (radius,) * 3, end * length) for end in (-0.5, 0.5))
        elif isinstance(shape, shapes.ConvexHull):
            points = np.asarray(shape.points)
            yield from self._once(points.tobytes(), lambda: [Piece(solids.hull(points))])
        elif isinstance(shape, shapes.Mesh):
            yield from self._once(
                (shape.path, shape.scale),
                lambda: [Piece(solid, color=color) for solid, color in meshes.painted(shape)],
            )

    def _once(self, key: object, make: Callable[[], list[Piece]]) -> list[Piece]:
        if key not in self._meshes:
            self._meshes[key] = make()
        return self._meshes[key]


def inertia_box(figure: Figure) -> tuple[Array, Array]:
    """The pose and the sides of the even box that has a body's mass and inertia."""
    from scipy.spatial.transform import Rotation

    if figure.static or not figure.mass:
        return poses.at(figure.centre), np.zeros(3)
    moments, axes = np.diag(figure.inertia), np.eye(3)
    if np.abs(figure.inertia - np.diag(moments)).max() > 1e-9 * moments.max():
        moments, axes = np.linalg.eigh(figure.inertia)
    turn = Rotation.from_matrix(axes * np.sign(np.linalg.det(axes))).as_quat(scalar_first=True)
    # Ix = m (b^2 + c^2) / 12, and so a^2 = 6 (Iy + Iz - Ix) / m.
    sides = np.sqrt(np.maximum(6 * (moments.sum() - 2 * moments) / figure.mass, 0.0))
    return poses.at(figure.centre, turn), sides


def bare_parts(figure: Figure, anchors: Array, gauge: float, color: Color) -> Iterator[Part]:
    """Of a body without shapes, whose joints and springs are at `anchors`."""
    pose, sides = inertia_box(figure)
    hub = figure.centre if figure.mass or not len(anchors) else anchors.mean(axis=0)
    for anchor in anchors:
        yield rod(Layer.BODIES, hub, anchor, 0.6 * gauge, color)
        yield ball(Layer.BODIES, anchor, 0.6 * gauge, color)
    if not sides.any():
        if figure.mass and not figure.static:
            yield ball(Layer.BODIES, hub, 2.4 * gauge, color)
    elif sides.max() < 8 * gauge:  # so small that it hides nothing
        yield Part(Layer.BODIES, solids.CUBE, pose, np.maximum(sides, 3.5 * gauge), color)
    else:
        box = (solids.CUBE, pose, np.maximum(sides, gauge / 2), color)
        yield Part(Layer.INERTIA, *box, GHOST) if len(anchors) else Part(Layer.BODIES, *box)
        yield ball(Layer.BODIES, hub, 1.1 * gauge, color)
