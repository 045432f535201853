"""What a program of the user's needs to draw a world's workings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.kernels.algebra.rotations import axes_of
from linkwork.model.bodies.body import Body
from linkwork.model.collision.contacts import Contact
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import UNLIMITED, Direction
from linkwork.model.joints.joint import Joint

if TYPE_CHECKING:
    from linkwork.model.world import World

Entry = dict[str, Any]


def debug_data(world: World) -> Entry:
    world._engine.lay_out()
    return {
        "time": world.time,
        "bodies": [_body(body) for body in world.bodies.values()],
        "joints": [_joint(joint) for joint in world.joints.values()],
        "contacts": [_contact(contact, world._engine.world.dt) for contact in world.contacts],
        "task_targets": _targets(world),
    }


def _body(body: Body) -> Entry:
    vectors = ("position", "orientation", "com_position", "velocity", "angular_velocity")
    entry = {name: np.array(getattr(body, name)).tolist() for name in vectors}
    return {"name": body.name, "kind": body.kind, **entry, "sleeping": body.sleeping}


def _joint(joint: Joint) -> Entry:
    parent_frame, child_frame = joint._frames()
    a, b = joint.parent._frame() @ parent_frame, joint.child._frame() @ child_frame
    limited = [i for i, row in enumerate(joint._record().axes) if row]
    free = [Direction(joint, index) for index in sorted({*joint._main(), *limited})]
    arm, space, axes = joint.articulation, joint._world._space, axes_of(a.orientation)
    axis = space.show(axes.x if space.flat else axes.z).tolist()
    return {
        "name": joint.name,
        "kind": type(joint).__name__,
        "parent": joint.parent.name,
        "child": joint.child.name,
        "articulation": arm.name if arm else None,
        "enabled": joint.enabled,
        "broken": joint.broken,
        "at": space.show(a.position).tolist(),
        "child_at": space.show(b.position).tolist(),
        "axis": None if isinstance(joint, Coupling) else axis,
        "directions": {on.name: _direction(on) for on in free if not on.fixed},
    }


def _direction(on: Direction) -> Entry:
    return {
        "position": on.position,
        "velocity": on.velocity,
        "limits": None if on.limits == UNLIMITED else list(on.limits),
        "at_limit": on.at_limit,
    }


def _contact(contact: Contact, dt: float) -> Entry:
    return {
        "bodies": [body.name for body in contact.bodies],
        "point": contact.point.tolist(),
        "normal": contact.normal.tolist(),
        "gap": contact.gap,
        "force": contact.force.tolist(),
        "impulse": (contact.force * dt).tolist(),
    }


def _targets(world: World) -> list[Entry]:
    targets = []
    for row, aim in world._engine.aims.items():
        if (body := world._bodies.at_row(row)) and world._engine.grove_of_body(row):
            position, orientation = (np.array(p).tolist() for p in world._space.pose(aim.target))
            targets.append(
                {
                    "body": body.name,
                    "at": body.to_world(aim.point).tolist(),
                    "position": position if any(aim.linear) else None,
                    "orientation": orientation if any(aim.angular) else None,
                }
            )
    return targets
