"""How a body looks: as its shapes, or else as its inertia and the arms to its joints."""

import os
from collections.abc import Iterator

import numpy as np

from linkwork.errors import ModelError
from linkwork.model import reports
from linkwork.model.bodies import shapes
from linkwork.model.bodies.shapes import Shape
from linkwork.model.pose import Array
from linkwork.view.drawing import colors, poses, solids
from linkwork.view.drawing.cast import Figure
from linkwork.view.drawing.colors import Color
from linkwork.view.drawing.parts import Layer, Part, ball, rod
from linkwork.view.drawing.solids import Solid

GHOST = 0.12  # the opacity of the box that stands for the inertia of a jointed body

Piece = tuple[Solid, Array, Array]  # with its pose in the shape's frame, and its scale


class Wardrobe:
    """Dresses bodies in their shapes, and makes each mesh once."""

    def __init__(self) -> None:
        self._meshes: dict[object, Solid | None] = {}

    def parts(self, figure: Figure, color: Color) -> Iterator[Part]:
        """Of all shapes but planes, which have no size of their own."""
        for shape in figure.shapes:
            tint, alpha = colors.stated(shape.color, color)
            if opacity := round(alpha * shape.opacity, 2):
                place = poses.at(*shape.pose)
                for solid, pose, scale in self._pieces(shape):
                    pose = place if pose is poses.UNMOVED else poses.compose(place, pose)
                    yield Part(Layer.BODIES, solid, pose, scale, tint, opacity)

    def _pieces(self, shape: Shape) -> Iterator[Piece]:
        if isinstance(shape, shapes.Box):
            yield solids.CUBE, poses.UNMOVED, np.array(shape.size)
        elif isinstance(shape, shapes.Sphere):
            yield solids.BALL, poses.UNMOVED, np.full(3, shape.radius)
        elif isinstance(shape, shapes.Cylinder | shapes.Capsule):
            ends = [poses.at((0, 0, side * shape.length / 2)) for side in (-1, 1)]
            yield solids.ROD, ends[0], np.array((shape.radius, shape.radius, shape.length))
            if isinstance(shape, shapes.Capsule):
                yield from ((solids.BALL, end, np.full(3, shape.radius)) for end in ends)
        elif isinstance(shape, shapes.ConvexHull | shapes.Mesh) and (mesh := self._mesh(shape)):
            yield mesh, poses.UNMOVED, np.ones(3)

    def _mesh(self, shape: shapes.ConvexHull | shapes.Mesh) -> Solid | None:
        if isinstance(shape, shapes.ConvexHull):
            points = np.asarray(shape.points)
            if (shape_key := points.tobytes()) not in self._meshes:
                self._meshes[shape_key] = solids.hull(points)
            return self._meshes[shape_key]
        if (key := (os.fspath(shape.path), shape.scale)) not in self._meshes:
            self._meshes[key] = _read(shape)
        return self._meshes[key]


def _read(mesh: shapes.Mesh) -> Solid | None:
    try:
        vertices, faces = shapes.read_triangles(mesh.path)
    except ModelError as error:
        reports.warn(f"{str(error).rstrip('.')}. It is not drawn.")
        return None
    # Files repeat a vertex for each of its faces, which would triple the size of a page.
    vertices, places = np.unique(vertices * mesh.scale, axis=0, return_inverse=True)
    return Solid(vertices, places.ravel()[faces], faceted=True)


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
    if sides.any():
        box = (solids.CUBE, pose, np.maximum(sides, gauge / 2), color)
        yield Part(Layer.INERTIA, *box, GHOST) if len(anchors) else Part(Layer.BODIES, *box)
    if figure.mass and not figure.static:
        yield ball(Layer.BODIES, hub, (1.1 if sides.max() > 4 * gauge else 2.6) * gauge, color)
