"""Edits of one body or direction, which the rest of its tree has to follow."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame, Twist, Wrench
from linkwork.kernels.algebra.vectors import Vec3, with_part
from linkwork.kernels.records.query import Request
from linkwork.kernels.records.tree import Turning
from linkwork.kernels.records.world import BodyKind
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.trees.arguments import LARGEST
from linkwork.kernels.trees.turns import turn_of
from linkwork.model import checks

if TYPE_CHECKING:
    from linkwork.model.bodies.body import Body
    from linkwork.model.joints.direction import Direction

Write = Callable[[Any], None]  # makes an edit in a body's record


def refuse_carried(body: Body, what: str, remedy: str) -> None:
    world = body._world
    if row := world._engine.branches.inboard.get(body._row):
        joint = world._joints.at_row(row)
        raise ModelError(f"{body} is carried by the reduced {joint}, so {what}. {remedy}")


def teleport(body: Body, frame: Frame, write: Write) -> None:
    """Give a body's origin a pose. A root takes its tree along."""
    engine = body._world._engine
    refuse_carried(body, "its pose cannot be assigned", "Assign its articulation's q instead.")
    if not engine.branches.touch(body._row):
        write(engine.edit_body(body._row))
    elif body._record().kind != BodyKind.DYNAMIC:
        engine.move_base(body._row, write)
    else:
        arm = body._world._articulations.of_body(body)
        q = arm.q.copy()
        q[arm.q_slice(body)] = body._world._space.pose_row(frame)
        arm.q = q


def launch(body: Body, twist: Twist, write: Write) -> None:
    """Give a body's origin a twist. A root takes its tree along, at the same joint velocities.

    Twists of other links are kept as they are given until the tree is next used, so that they
    can be assigned one by one.
    """
    engine, row = body._world._engine, body._row
    if row in engine.branches.inboard or not engine.branches.touch(row) or engine.is_jolted(row):
        write(engine.jolt_body(row))
    elif body._record().kind != BodyKind.DYNAMIC:
        engine.move_base(row, write)
    else:
        arm = body._world._articulations.of_body(body)
        qd = arm.qd.copy()
        qd[arm.qd_slice(body)] = body._world._space.pair_row(*twist)
        arm.qd = qd


def strike(body: Body, impulse: Wrench) -> bool:
    """Pass an impulse about the mass centre through the body's tree, if it is in one."""
    engine = body._world._engine
    if not engine.branches.touch(body._row):
        if not body.mass:
            raise ModelError(f"{body} has no mass to take an impulse. Give it one.")
        return False
    if not max(map(abs, (*impulse.force, *impulse.torque))) < LARGEST:
        raise checks.refusal(body, "impulse", f"below {LARGEST:g}", impulse.force)
    engine.require_sound_trees()
    memory = engine.memory_of(body._row)
    memory.query.link, memory.query.impulse = memory.plan.link_of[body._row], impulse
    memory.run(Request.STRIKE)
    return True


def assign(on: Direction, name: str, value: Any) -> None:
    """Set the "position" or the "velocity" of a direction of a reduced joint."""
    joint = on._joint
    if (arm := joint.articulation) is None:
        raise AttributeError(f"{joint}: {name} cannot be assigned. Move its bodies, or reduce it.")
    number, memory = checks.finite(on, name, value), arm._memory()
    slides, turns = memory.plan.branches[joint._row].freedom
    on_ball = len(turns) == Turning.BALL and on._index >= Index.AX
    if on._index not in slides + turns or (on_ball and name == "velocity"):
        raise ModelError(f"{on} is no entry of {arm}'s arrays. Assign its q or qd whole.")
    place = (slides + turns).index(on._index)
    dof = arm.qd_slice(joint).start + place
    if name == "velocity":
        arm.qd = np.where(np.arange(arm.ndofs) == dof, number, arm.qd)
        return
    q = arm.q.copy()
    if on_ball:
        slot = memory.dofs["slot"][dof]
        angles = Vec3(*joint._record().angles)
        angles = with_part(angles, on._index - Index.AX, number)
        q[slot : slot + 4] = turn_of(angles, Turning.BALL, 0, 1)
    else:
        q[arm.q_slice(joint).start + place] = number
    arm.q = q
