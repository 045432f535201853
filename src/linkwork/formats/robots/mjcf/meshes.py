"""Mesh assets, and their masses by MuJoCo's four rules. A file is read only when it must be."""

from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import UNTURNED, Frame, axes_of, inverse
from linkwork.kernels.algebra.vectors import ONES, ZERO
from linkwork.model import checks
from linkwork.model.bodies.shapes import ConvexHull, Mesh, Shape, Solid, read_triangles, solid_of
from linkwork.model.pose import Array, Pose


def name_of(mesh: Element) -> str:
    return mesh.text("name", PurePosixPath(mesh.text("file", "").replace("\\", "/")).stem)


class MeshAsset:
    def __init__(self, element: Element, document: Document) -> None:
        self._element, self._document = element, document
        self._scale = element.vector("scale", ONES)
        with element.blamed():
            turn = checks.quaternion(element, "refquat", element.numbers("refquat", 4, UNTURNED))
        self._reference = Frame(element.vector("refpos"), turn)

    @cached_property
    def _path(self) -> Path:
        compiler, name = self._document.compiler, self._element.text("file").replace("\\", "/")
        inner = compiler.text("meshdir", compiler.text("assetdir", "")).replace("\\", "/")
        folders = (self._document.root.path.parent / inner, self._element.path.parent)
        with self._element.blamed():
            name = PurePosixPath(name).name if compiler.flag("strippath") else name
            return self._document.packages.find(name, *folders)

    @cached_property
    def _triangles(self) -> tuple[Array, Any]:
        """The vertices in the geom's frame, and the faces, of which there may be none."""
        element = self._element
        if element.has("file"):
            with element.blamed():
                vertices, faces = read_triangles(self._path)
        else:
            flat, corners = element.series("vertex"), element.series("face")
            if len(flat) % 3 or len(flat) < 12:
                remedy = "Built-in and plugin meshes are not read." * (not flat)
                raise element.refusal("vertex", "3 numbers for each of 4 or more points", remedy)
            if len(corners) % 3 or not set(corners) <= set(range(len(flat) // 3)):
                raise element.refusal("face", "3 indices of vertices for each triangle")
            vertices, faces = np.reshape(flat, (-1, 3)), np.reshape(corners, (-1, 3)).astype(int)
        position, orientation = self._reference
        return (vertices - position) @ np.transpose(axes_of(orientation)) * self._scale, faces

    def shape(self, frame: Frame, **options: Any) -> Shape | None:
        if not self._element.has("file") and not self._element.has("vertex"):
            text = "a built-in or plugin mesh is left out"
            self._document.notes.add(self._element, text, physics=options["collide"])
            return None
        position, orientation = self._reference
        with self._element.blamed():
            if self._element.has("file") and (orientation == UNTURNED or len({*self._scale}) == 1):
                if (position, orientation) != (ZERO, UNTURNED):
                    frame @= inverse(Frame(position * self._scale, orientation))
                return Mesh(self._path, scale=self._scale, pose=Pose._of(frame), **options)
            return ConvexHull(self._triangles[0], pose=Pose._of(frame), **options)

    @cached_property
    def solid(self) -> Solid:
        rule = self._element.word("inertia", ("legacy", "convex", "exact", "shell"), "legacy")
        vertices, faces = self._triangles
        with self._element.blamed():
            if rule == "convex" or not len(faces):
                faces = _hull_faces(vertices)
                rule = "shell" if rule == "shell" else "legacy"  # which is exact if convex
            elif np.prod(self._scale) < 0.0:
                faces = faces[:, ::-1]
            return _integrated(vertices[faces], rule)


def _hull_faces(vertices: Array) -> Any:
    from scipy.spatial import ConvexHull as Hull
    from scipy.spatial import QhullError

    try:
        return Hull(vertices).simplices
    except QhullError:
        raise ModelError(
            "the mesh is flat, so it has no volume. Give it inertia='shell'."
        ) from None


def _integrated(corners: Array, rule: str) -> Solid:
    """Each face counts as itself in a shell, and otherwise as the tetrahedron that it spans with
    an inner point. The legacy rule counts them all as positive, and so overcounts hollows."""
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2

    def sizes(apex: Array) -> Array:
        volumes: Array = areas if rule == "shell" else np.linalg.det(corners - apex) / 6
        if not (np.abs(volumes) if rule == "legacy" else volumes).sum() > 0.0:
            remedy = "Give it inertia='convex' or 'shell', or state the body's <inertial>."
            raise ModelError(f"the mesh is flat or inside out, so it has no volume. {remedy}")
        return np.abs(volumes) if rule == "legacy" else volumes

    centre = areas @ corners.mean(axis=1) / (areas.sum() or 1.0)
    if rule != "shell":
        weights = sizes(centre)
        centre = (weights @ corners.sum(axis=1) / weights.sum() + centre) / 4
    # Over a simplex of size V, the integral of x x' is V (a a' + b b' + c c' + s s') / n, where
    # s = a + b + c, and n is 12 for a triangle and 20 for a tetrahedron with a corner at 0.
    weights, arms = sizes(centre), corners - centre
    terms = np.concatenate((arms, arms.sum(axis=1, keepdims=True)), axis=1)
    second = np.einsum("f,fki,fkj->ij", weights, terms, terms) / (12 if rule == "shell" else 20)
    return solid_of(float(weights.sum()), centre, second / weights.sum())
