"""Shapes as kernels know them: a `Collider` that lacks only its body, with the tables of a hull
or a mesh."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from linkwork.kernels.algebra.plane import Z_TO_Y
from linkwork.kernels.algebra.rotations import UNTURNED, Quat
from linkwork.kernels.algebra.vectors import ZERO, Vec3, norm
from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.collision import Leaf, Planting
from linkwork.kernels.records.shape import (
    Bounds,
    Branch,
    Collider,
    Facet,
    ShapeKind,
    Triangle,
    Wedge,
)

COPLANAR = 1e-4  # the angle up to which two triangles of a hull are one face
OCTANTS = tuple(itertools.product((-1.0, 1.0), repeat=3))
SLIVER = 1e-10  # a triangle whose height is less than this of its length has no normal


class Core(NamedTuple):
    record: Any  # a `Collider`
    centre: Vec3  # the origin of the collider's frame, in the shape's own
    span: float  # no point of the core is farther from there
    tables: tuple[Rows, ...]  # that the record points to
    turn: Quat = UNTURNED  # the axes of the collider's frame, in the shape's own


def _core(kind: ShapeKind, half: Vec3, centre: Vec3 = ZERO, **tables: Rows) -> Core:
    memory = allocate(Collider, 1)
    for name, table in tables.items():
        memory[name] = span(table)
    record = views(Collider, memory)[0]
    record.kind, record.half, record.girth, record.reach = kind, half, min(half), norm(half)
    return Core(record, centre, norm(half), tuple(tables.values()))


def box(half: Vec3) -> Core:
    return _core(ShapeKind.BOX, half)


def capsule(radius: float, half_length: float) -> Core:
    """Without a length it is a sphere."""
    kind = ShapeKind.CAPSULE if half_length > SLIVER * radius else ShapeKind.SPHERE
    core = _core(kind, Vec3(0.0, 0.0, half_length if kind == ShapeKind.CAPSULE else 0.0))
    core.record.radius = core.record.girth = radius
    core.record.reach += radius
    return core


def cylinder(radius: float, half_length: float) -> Core:
    core = _core(ShapeKind.CYLINDER, Vec3(radius, radius, half_length))
    core.record.reach = math.hypot(radius, half_length)
    return core._replace(span=core.record.reach)


def plane() -> Core:
    core = _core(ShapeKind.PLANE, ZERO)
    core.record.girth = core.record.reach = math.inf
    return core


def _integers(values: Any) -> Rows:
    return np.ascontiguousarray(values, np.int64)


def _polyhedron(kind: ShapeKind, points: Rows, centre: Rows, **tables: Rows) -> Core:
    """`points` are measured from `centre`."""
    vertices = allocate(Vec3, len(points))
    vertices[:, :3] = points
    half = Vec3(*np.abs(points).max(axis=0).tolist())
    core = _core(kind, half, Vec3(*centre.tolist()), vertices=vertices, **tables)
    core.record.reach = np.linalg.norm(points, axis=1).max()
    return core._replace(span=core.record.reach)


def _faces(found: Any) -> Rows:
    """Which face each triangle of a SciPy hull is part of."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    normals, count = found.equations[:, :3], len(found.simplices)
    flat = np.linalg.norm(normals[found.neighbors] - normals[:, None], axis=2) < COPLANAR
    own = np.nonzero(flat)[0]
    links = coo_matrix((np.ones(len(own)), (own, found.neighbors[flat])), (count, count))
    return _integers(connected_components(links, directed=False)[1])


def _facets(found: Any, face_of: Rows) -> tuple[Rows, Rows]:
    """Also gives their rings: the ends of the edges that each shares with other faces."""
    points, count = found.points, int(face_of.max()) + 1
    own, opposite = np.nonzero(face_of[found.neighbors] != face_of[:, None])
    ends = np.concatenate([found.simplices[own, (opposite + turn) % 3] for turn in (1, 2)])
    face, vertex = np.divmod(np.unique(np.tile(face_of[own], 2) * len(points) + ends), len(points))
    facets, sizes = allocate(Facet, count), np.bincount(face, minlength=count)
    facets["normal"][face_of] = found.equations[:, :3]
    facets["start"], facets["stop"] = np.cumsum(sizes) - sizes, np.cumsum(sizes)
    corners, normals, starts = points[vertex], facets["normal"][face], facets["start"]
    facets["offset"] = np.maximum.reduceat((corners * normals).sum(axis=1), starts)
    arms = corners - (np.add.reduceat(corners, starts) / sizes[:, None])[face]
    x = arms[starts][face]
    angles = np.arctan2((np.cross(x, arms) * normals).sum(axis=1), (x * arms).sum(axis=1))
    return facets, vertex[np.lexsort((angles, face))]


def hull(points: Rows, centre: Vec3) -> Core:
    """Of points that span a volume, with `centre` well inside it."""
    from scipy.spatial import ConvexHull

    found = ConvexHull(points - centre)
    face_of, used = _faces(found), np.sort(found.vertices)
    facets, rings = _facets(found, face_of)
    points, corners = found.points[used], np.searchsorted(used, found.simplices)
    inverted = np.linalg.det(points[corners]) < 0.0
    corners[inverted] = corners[inverted, ::-1]
    order, wedges = np.argsort(corners.ravel(), kind="stable"), allocate(Wedge, corners.size)
    for name, turn in (("ahead", -1), ("behind", 1)):
        wedges[name] = np.roll(corners, turn, axis=1).ravel()[order]
    wedges["facet"] = face_of[order // 3]
    core = _polyhedron(
        ShapeKind.HULL,
        points,
        np.array(centre),
        facets=facets,
        rings=_integers(np.searchsorted(used, rings)),
        wedges=wedges,
        fans=_integers(np.searchsorted(corners.ravel()[order], np.arange(len(points) + 1))),
    )
    core.record.girth = facets["offset"].min()
    core.record.poles[:] = (points @ np.transpose(OCTANTS)).argmax(axis=0).tolist()
    return core


def flat(core: Core) -> Core:
    """A new sphere, capsule or plane as the outline that has y in place of z."""
    core.record.flat = True
    return core if core.record.kind == ShapeKind.SPHERE else core._replace(turn=Z_TO_Y)


def polygon(corners: Rows, centre: Vec3) -> Core:
    """Of a convex ring of points (x, y), anticlockwise, with `centre` well inside it."""
    points = np.column_stack((corners, np.zeros(len(corners)))) - centre
    normals = (np.roll(points, -1, axis=0) - points)[:, (1, 0, 2)] * (1.0, -1.0, 0.0)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    facets = allocate(Facet, len(points))
    facets["normal"], facets["offset"] = normals, (normals * points).sum(axis=1)
    core = _polyhedron(ShapeKind.HULL, points, np.array(centre), facets=facets)
    core.record.flat, core.record.girth = True, facets["offset"].min()
    return core


def sound_triangles(points: Rows, faces: Rows) -> tuple[Rows, Rows]:
    """The same surface with equal points joined, and each triangle that has an area once."""
    points, joined = np.unique(points[faces.ravel()] + 0.0, axis=0, return_inverse=True)
    faces = np.unique(np.sort(joined.reshape(-1, 3), axis=1), axis=0)
    sides = points[faces[:, 1:]] - points[faces[:, :1]]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    return points, faces[areas > SLIVER * (sides * sides).sum(axis=(1, 2))]


def mesh(points: Rows, faces: Rows) -> Core:
    """Of one or more `sound_triangles`."""
    centre = points.min(axis=0) / 2 + points.max(axis=0) / 2
    points, faces = points - centre, faces.astype(np.int64)
    starts, stops, far = (np.roll(faces, -turn, axis=1).ravel() for turn in range(3))
    keys = np.minimum(starts, stops) * len(points) + np.maximum(starts, stops)
    order = np.argsort(keys, kind="stable")
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    beyond = np.full(len(keys), -1)
    beyond[order[shared]], beyond[order[shared + 1]] = far[order[shared + 1]], far[order[shared]]
    triangles = allocate(Triangle, len(faces))
    triangles["corners"], triangles["beyond"] = faces, beyond.reshape(-1, 3)

    arcs = np.unique(np.concatenate((starts * len(points) + stops, stops * len(points) + starts)))
    owners, neighbours = np.divmod(arcs, len(points))
    core = _polyhedron(
        ShapeKind.MESH,
        points,
        centre,
        triangles=triangles,
        rings=_integers(neighbours),
        fans=_integers(np.searchsorted(owners, np.arange(len(points) + 1))),
        branches=_tree_over(points[faces]),
    )
    core.record.girth = math.inf
    return core


def _tree_over(corners: Rows) -> Rows:
    count = len(corners)
    bounds, leaves = allocate(Bounds, count), allocate(Leaf, count)
    branches, planting = allocate(Branch, 2 * count - 1), allocate(Planting, 1)
    bounds["lower"], bounds["upper"] = corners.min(axis=1), corners.max(axis=1)
    leaves["centre"], leaves["item"] = corners.mean(axis=1), np.arange(count)
    for name, table in (("bounds", bounds), ("leaves", leaves), ("branches", branches)):
        planting[name] = span(table)
    stages.load(["plant"])["plant"](planting.ctypes.data)
    return branches
