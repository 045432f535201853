"""Edits of a body that is in a tree, which the rest of the tree has to follow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame, Twist, Wrench
from linkwork.kernels.records.query import Request

if TYPE_CHECKING:
    from linkwork.model.bodies.body import Body


def refuse_carried(body: Body, what: str, remedy: str) -> None:
    world = body._world
    if row := world._engine.branches.inboard.get(body._row):
        joint = world._joints.at_row(row)
        raise ModelError(f"{body} is carried by the reduced {joint}, so {what}. {remedy}")


def place_root(body: Body, frame: Frame) -> None:
    """Teleport a floating root's origin. All else of q and qd stays."""
    arm = body._world._articulations.of_body(body)
    q = arm.q.copy()
    q[arm.q_slice(body)] = (*frame.position, *frame.orientation)
    arm.q = q


def launch_root(body: Body, twist: Twist) -> None:
    """Give a floating root's origin a twist. The joints keep their velocities."""
    arm = body._world._articulations.of_body(body)
    qd = arm.qd.copy()
    qd[arm.qd_slice(body)] = (*twist.linear, *twist.angular)
    arm.qd = qd


def strike(body: Body, impulse: Wrench) -> None:
    """Pass an impulse about a link's mass centre through its tree."""
    memory = body._world._engine.memory_of(body._row)
    memory.query.link, memory.query.impulse = memory.plan.link_of[body._row], impulse
    memory.edit(Request.STRIKE)
