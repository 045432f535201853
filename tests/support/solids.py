"""Shapes as clouds of points, their distances by brute force, and a look at the manifolds."""

import itertools
from typing import NamedTuple

import numpy as np
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import linkwork as lw
from linkwork.kernels.collision.arrange import INNER

CONVEX = ("sphere", "capsule", "box", "cylinder", "hull")
RIM = np.linspace(0, 2 * np.pi, 96, endpoint=False)
RIM_ERROR = 1 - np.cos(RIM[1] / 2)  # of the radius
SPECK = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 1e-8


def random_shape(kind, rng, scale=1.0, **options):
    a, b, c = rng.uniform(0.2, 1.0, 3) * scale
    if kind == "hull":
        points = rng.uniform(-1, 1, (rng.choice((6, 20, 100)), 3))
        if rng.random() < 0.5:  # all are vertices, and many are in two flat faces
            points /= np.linalg.norm(points, axis=1)[:, None]
            points[:, 2] = points[:, 2].clip(-0.6, 0.6)
        return lw.ConvexHull(points * (a, b, c), **options)
    if kind == "box":
        return lw.Box((2 * a, 2 * b, 2 * c), **options)
    if kind == "sphere":
        return lw.Sphere(a, **options)
    return (lw.Capsule if kind == "capsule" else lw.Cylinder)(a, 2 * b, **options)


def cloud(body, shape=None):
    """Points in the world whose hull, grown by a radius, is the shape; and that radius."""
    shape, radius = shape or body.shapes[0], 0.0
    if isinstance(shape, lw.ConvexHull):
        points = np.array(shape.points)
    elif isinstance(shape, lw.Box):
        points = np.array([*itertools.product((-0.5, 0.5), repeat=3)]) * shape.size
    elif isinstance(shape, lw.Cylinder):
        ring = np.column_stack((np.cos(RIM), np.sin(RIM), 0 * RIM)) * shape.radius
        points = np.vstack([ring + np.array((0, 0, z * shape.length)) for z in (-0.5, 0.5)])
    else:
        length, radius = getattr(shape, "length", 0.0), shape.radius
        points = np.vstack([SPECK * radius + (0, 0, z * length) for z in (-0.5, 0.5)])
    position, orientation = body.pose @ shape.pose
    return Rotation.from_quat(orientation, scalar_first=True).apply(points) + position, radius


def distance(a, b):
    """Between two clouds; in an overlap, minus the shortest move that parts them."""
    differences = (b[0][:, None] - a[0]).reshape(-1, 3)
    middle = differences.mean(axis=0)
    hull = ConvexHull(differences - middle, qhull_options="QJ")
    found = (hull.equations[:, 3] - hull.equations[:, :3] @ middle).max()
    if found > 0:
        corners = differences[hull.simplices]
        size = np.abs(corners).max()
        nearest = trimesh.triangles.closest_point(corners * (1e4 / size), 0 * corners[:, 0])
        found = np.nanmin(np.linalg.norm(nearest, axis=1)) * size / 1e4
    return found - a[1] - b[1]


def distance_along(a, b, normal):
    return (b[0] @ normal).min() - (a[0] @ normal).max() - a[1] - b[1]


class Found(NamedTuple):
    """A manifold, with its points on the two surfaces in the world."""

    bodies: tuple
    normal: np.ndarray
    first: np.ndarray
    second: np.ndarray
    separations: np.ndarray
    friction: float
    restitution: float


def manifolds(world, dt=0.0):
    """Without those of the balls that guard fast shapes from inside."""
    found, girths = [], world._engine.colliders.rows["girth"]
    for row in world._engine.find_manifolds(dt).copy():
        if any(
            row[f"{s}_radius"] == INNER * girths[row[f"{s}_shape"]] for s in ("first", "second")
        ):
            continue
        points, normal = row["points"][: row["count"]], row["normal"]
        bodies, surfaces = [], []
        for side, sign in (("first", 1), ("second", -1)):
            bodies.append(world._bodies.at_row(row[f"{side}_body"]))
            pose = world._engine.bodies.rows[row[f"{side}_body"]]["pose"]
            turn = Rotation.from_quat(pose["orientation"], scalar_first=True)
            cores = turn.apply(points[side].copy()) + pose["position"]
            surfaces.append(cores + sign * row[f"{side}_radius"] * normal)
        facts = points["separation"], row["friction"], row["restitution"]
        found.append(Found(tuple(bodies), normal, *surfaces, *facts))
    return found


def meeting(world, dt=0.0):
    """The names of the pairs of bodies that have a manifold."""
    return {"-".join(sorted(body.name for body in m.bodies)) for m in manifolds(world, dt)}


def terrain(path, height=lambda x, y: 0 * x, cells=12, size=6.0):
    """A square sheet of triangles about the origin."""
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, cells + 1)] * 2)
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = (index[i:, j:][:cells, :cells].ravel() for i in (0, 1) for j in (0, 1))
    faces = np.vstack((np.column_stack((a, b, d)), np.column_stack((a, d, c))))
    vertices = np.column_stack((x.ravel(), y.ravel(), height(x, y).ravel()))
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in vertices.tolist()]
    path.write_text("\n".join([*lines, *(f"f {a} {b} {c}" for a, b, c in faces + 1)]))
    return path


LYING = Rotation.from_euler("x", 90, degrees=True)
RESTING = {  # the shape, how it lies, the height of its centre, and its number of points
    "sphere": (lw.Sphere(0.3), (1, 0, 0, 0), 0.3, 1),
    "capsule": (lw.Capsule(0.2, 0.9), LYING, 0.2, 2),
    "box": (lw.Box((0.9, 0.7, 0.4)), (1, 0, 0, 0), 0.2, 4),
    "wheel": (lw.Cylinder(0.3, 0.8), LYING, 0.3, 2),
    "can": (lw.Cylinder(0.4, 0.5), (1, 0, 0, 0), 0.25, 4),
    "hull": (lw.ConvexHull([*itertools.product((-0.4, 0.4), repeat=3)]), (1, 0, 0, 0), 0.4, 4),
}


def floors(tmp_path):
    below = lw.Pose((0, 0, -0.5))
    yield lw.Plane()
    yield lw.Box((9, 9, 1), pose=below)
    yield lw.Cylinder(5, 1, pose=below)
    yield lw.ConvexHull([*itertools.product((-4, 4), (-4, 4), (-1, 0))])
    yield lw.Mesh(terrain(tmp_path / "coarse.obj", cells=2))
    yield lw.Mesh(terrain(tmp_path / "fine.obj", cells=40))
