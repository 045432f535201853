"""Cuts a part out of a world."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.engine import Engine
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.records.shape import ShapeKind
from linkwork.kernels.records.world import BodyKind, JointState
from linkwork.model import checks
from linkwork.model.bodies.shapes import Box
from linkwork.model.pose import Pose

if TYPE_CHECKING:
    from linkwork.model.world import World

W = TypeVar("W", bound="World")


def _corner(name: str, value: Any, count: int) -> Rows:
    corner = np.array(checks.numbers(value))
    if corner.shape != (count,) or np.isnan(corner).any():
        wanted = f"{count} numbers, which may be infinite, in a {count}D world"
        raise checks.refusal("region", name, wanted, value)
    return corner


def region(whole: W, lower: Any, upper: Any) -> W:
    count = whole._DIMENSIONS
    low, high = _corner("lower", lower, count), _corner("upper", upper, count)
    if (low > high).any():
        raise ModelError(f"region: lower, {lower}, exceeds upper, {upper}. Give the least first.")
    world = whole.fork()
    engine = world._engine
    kept = _closure(engine, _reaching(world, low, high))
    # To the bodies that stay, losing the others must not count as an edit.
    stamps = [(pool, pool.rows["moved"].copy()) for pool in (engine.bodies, engine.joints)]
    manifolds = engine.manifolds()
    engine.put_manifolds(manifolds[kept[manifolds["first_body"]] & kept[manifolds["second_body"]]])
    for body in world.bodies.values():
        if not kept[body._row]:
            world.remove(body)
    for pool, moved in stamps:
        moved[pool._free] = 0
        pool.rows["moved"] = moved
    world._events = []
    return world


def _reaching(world: World, low: Rows, high: Rows) -> Rows:
    """By row: whether a body's origin, its mass centre or a shape that collides is in the box."""
    engine = world._engine
    rows = np.array([body._row for body in world.bodies.values()], np.intp)
    inside = np.zeros(engine.bodies.count, bool)
    centres = engine.bodies.rows["pose"]["position"][:, : len(low)]
    for points in (world.poses[:, : len(low)], centres[rows]):
        inside[rows] |= ((low <= points) & (points <= high)).all(axis=1)
    colliders = engine.colliders.rows[list(world._colliders.entries)]
    planes = colliders["kind"] == ShapeKind.PLANE
    inside[0] = inside[colliders["body"][planes]] = True
    if len(solids := colliders[~planes]):
        reach = (solids["lever"] + solids["radius"])[:, None] * 1.01
        low = np.maximum(low, (centres[solids["body"]] - reach).min(axis=0))
        high = np.minimum(high, (centres[solids["body"]] + reach).max(axis=0))
        if (low <= high).all():
            size = np.maximum(high - low, 1e-9 * reach.min())
            for body in world.overlap(Box(size), Pose(low / 2 + high / 2)):
                inside[body._row] = True
    return inside


def _closure(engine: Engine, seeds: Rows) -> Rows:
    """With all that moves with these bodies, and what that is jointed to or rests on."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import breadth_first_order

    engine.solver_of(engine.bodies.records[0])  # which plans the islands
    bodies, joints, count = engine.bodies.rows, engine.joints.rows, engine.bodies.count
    dynamic = bodies["kind"] == BodyKind.DYNAMIC
    joints = joints[(joints["state"] == JointState.ACTIVE) & (joints["island"] != 0)]
    # Islands are nodes too, counted on from the bodies. The ground leads to the seeds.
    members, tied = np.flatnonzero(dynamic), count + joints["island"]
    edges = [
        (np.zeros(seeds.sum(), np.int64), np.flatnonzero(seeds)),
        (members, count + bodies["island"][members]),
        (count + bodies["island"][members], members),
        (tied, joints["parent"]),
        (tied, joints["child"]),
    ]
    for grove in engine.groves:
        if grove.current and (base := grove.current.links["body"][:1])[0]:
            edges.append((base, grove.current.links["body"][1:2]))
    found = [engine.find_manifolds(engine.world.dt)] if engine._may_collide() else []
    for manifolds in (engine.manifolds(), *found):
        ends = manifolds["first_body"], manifolds["second_body"]
        edges += [(a[dynamic[a]], b[dynamic[a]]) for a, b in (ends, ends[::-1])]
    starts, stops = (np.concatenate(column) for column in zip(*edges, strict=True))
    size = max(count, starts.max() + 1, stops.max() + 1)
    graph = coo_matrix((np.ones(len(starts)), (starts, stops)), (size, size)).tocsr()
    kept = np.zeros(size, bool)
    kept[breadth_first_order(graph, 0, return_predecessors=False)] = True
    kept[:count] &= bodies["kind"] != BodyKind.VACANT
    return kept[:count]
