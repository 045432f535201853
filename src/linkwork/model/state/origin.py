"""Moves a world's origin. The ground stays at it, so all that is given on the ground moves too."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.kernels.algebra.rotations import Frame, Quat, rotate
from linkwork.kernels.algebra.vectors import Vec3, largest
from linkwork.kernels.engine import Engine, restoring
from linkwork.kernels.records.world import JointState, Radial
from linkwork.model import checks
from linkwork.model.bodies.shapes import Shape
from linkwork.model.collision.table import put_placing

if TYPE_CHECKING:
    from linkwork.model.world import World

FARTHEST = 1e15  # m


def _moved(frame: Frame, offset: Vec3) -> Frame:
    return Frame(frame.position - offset, frame.orientation)


def shift_origin(world: World, value: Any) -> None:
    offset, engine = world._space.vector("shift_origin", "offset", value), world._engine
    if largest(offset) >= FARTHEST:
        raise checks.refusal("shift_origin", "offset", f"within {FARTHEST:g} m", value)
    engine.lay_out()
    with engine._lock:
        _shift_tables(engine, offset)
    aims = {
        body: aim._replace(target=_moved(aim.target, offset)) if any(aim.linear) else aim
        for body, aim in engine.aims.items()
    }
    restoring.set_aims(engine, aims)
    _shift_shapes(world, offset)
    _shift_instruments(world, offset)
    world._origin += offset
    restoring.forget(engine)


def _shift_tables(engine: Engine, offset: Vec3) -> None:
    engine.bodies.rows["pose"]["position"][restoring.taken_rows(engine.bodies)] -= offset
    joints = engine.joints.rows
    framed = (joints["state"] != JointState.VACANT) & (joints["radial"] != Radial.COUPLING)
    for end in ("parent", "child"):
        for frame in (f"{end}_frame", f"{end}_start"):
            joints[frame]["position"][framed & (joints[end] == 0)] -= offset
    for grove in engine.groves:
        if grove.current and grove.current.plan.floating:
            grove.current.q[:3] -= offset
    manifolds = engine.manifolds()
    relative = manifolds["relative"]
    first, second = (manifolds[f"{end}_body"] == 0 for end in ("first", "second"))
    manifolds["points"]["first"][first] -= offset
    manifolds["points"]["second"][second] -= offset
    relative["position"][first] -= offset
    turned = rotate(Quat(*relative["orientation"][second].T), offset)
    relative["position"][second] += np.transpose(turned)


def _shift_shapes(world: World, offset: Vec3) -> None:
    """Their colliders keep their rows and their ages, and so their contacts."""
    ground, table, moved = world.ground, world._colliders, dict[Shape, Shape]()
    for shape in ground.shapes:
        moved[shape] = object.__new__(type(shape))  # with its hull, and without reading its file
        pose = world._space.pose(_moved(shape.pose._frame, offset))
        vars(moved[shape]).update(vars(shape), pose=pose)
    ground._stated = ground._stated._replace(shapes=tuple(map(moved.__getitem__, ground.shapes)))
    for row in table._rows.get(ground, ()):
        entry = table.entries[row] = table.entries[row]._replace(
            shape=moved[table.entries[row].shape]
        )
        put_placing(world._engine.colliders.records[row], entry.core, entry.shape.pose._frame)
    for rule in table.rules_on(ground):
        if rule.shapes:
            ends = zip((rule.first, rule.second), rule.shapes, strict=True)
            first, second = (moved[shape] if body is ground else shape for body, shape in ends)
            table.remove_rule(rule)
            table.add_rule(rule._replace(shapes=(first, second)))
    world._engine.refilter()


def _shift_instruments(world: World, offset: Vec3) -> None:
    things: list[Any] = [*world.measures.values(), *world.forces.values()]
    for thing in things:
        if span := getattr(thing, "_span", None):
            thing._span = span._replace(
                point1=span.point1 - offset if span.body1 is world.ground else span.point1,
                point2=span.point2 - offset if span.body2 is world.ground else span.point2,
            )
    for sensor in world.sensors.values():
        if sensor.body is world.ground:
            sensor._mount = _moved(sensor._mount, offset)
