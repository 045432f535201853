"""Takes a joint into a tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import (
    ORIGIN,
    Frame,
    conjugate,
    inverse,
    normalised,
    vector_part,
)
from linkwork.kernels.algebra.vectors import Vec3, largest
from linkwork.kernels.engine.tree_plan import Freedom, freedom
from linkwork.kernels.records.world import BodyKind, JointState, Radial
from linkwork.kernels.trees.turns import angles_of, turn_of
from linkwork.model.frames import frame_in, relative

if TYPE_CHECKING:
    from linkwork.model.joints.joint import Joint

ROUNDING = 1e-14
_INSTEAD = "Add it without reduced=True, and it acts on the tree as a constraint."


def obstacle(joint: Joint) -> str:
    """Why a joint of this kind and with these options cannot be reduced; or nothing."""
    record = joint._record()
    if record.radial in (Radial.LENGTH, Radial.COUPLING):
        return "it has no coordinates that place its child"
    if freedom(record) is None:
        return "two free angles have no coordinates of their own, except on a Universal"
    return "it has a softness, and a reduced joint is rigid" if joint._extras.softness else ""


def check_kind(joint: Joint, kinematic: bool) -> None:
    if reason := obstacle(joint):
        raise ModelError(f"{joint} cannot be reduced: {reason}. {_INSTEAD}")
    if kinematic and not joint._main():
        raise ModelError(f"{joint} has no coordinates, so it cannot be kinematic. Leave that out.")
    if kinematic and joint._extras.drives:
        raise ModelError(f"{joint} is kinematic, so its drive would do nothing. Use one of them.")


def check_place(joint: Joint, *, strict: bool, reverse: bool = False) -> bool:
    """Refuse a joint that no tree can take in now. Says if its child is to carry its parent.

    If `strict`, a child that a joint already carries is refused, though the parent is free.
    With `reverse`, the two change roles.
    """
    engine = joint._world._engine
    inner, outer = (joint._child, joint._parent) if reverse else (joint._parent, joint._child)
    branches, parent, child = engine.branches, inner._row, outer._row

    def floats(root: int) -> bool:
        return bool(engine.bodies.records[root].kind == BodyKind.DYNAMIC)

    if floats(child) and child not in branches.inboard and not branches.hangs_from(parent, child):
        return reverse
    roots = branches.root(parent), branches.root(child)
    if roots[0] == roots[1] or not (floats(roots[0]) or floats(roots[1])):
        second = " and give its child a second parent" * (child in branches.inboard)
        reason = f"it would close a loop{second}"
    elif strict and child in branches.inboard:
        first = joint._world._joints.at_row(branches.inboard[child])
        reason = f"it would give {outer} a second parent, beside that of {first}"
    else:
        return floats(roots[1]) == reverse
    if joint.alive:
        raise ModelError(f"{joint} cannot be in a tree: {reason}. Set its `reduced` to False.")
    raise ModelError(f"{joint} cannot be reduced: {reason}. {_INSTEAD}")


def _closed(record: Any, free: Freedom, now: Frame) -> Frame:
    """The child's frame in the parent's, with the fixed directions at zero."""
    chart = (len(free.turns), record.first_axis, record.second_axis)
    turn = turn_of(angles_of(now.orientation, *chart, Vec3(*record.angles)), *chart)
    return Frame(Vec3(*[now.position[i] if i in free.slides else 0.0 for i in range(3)]), turn)


def _close(joint: Joint) -> None:
    """Move what a reduced joint carries onto it."""
    engine = joint._world._engine
    _, _, reverse, free, _ = engine.branches.of[joint._row]
    parent_frame, child_frame = joint._frames()
    a, b = joint._parent._frame() @ parent_frame, joint._child._frame() @ child_frame
    if (now := relative(a, *b)) == ORIGIN:
        return
    closed = _closed(joint._record(), free, now)
    turned = largest(vector_part(closed.orientation @ conjugate(now.orientation)))
    scale = largest(a.position) + largest(child_frame.position)
    if turned <= ROUNDING and largest(closed.position - now.position) <= ROUNDING * scale:
        return
    old, new = (a, b @ inverse(closed)) if reverse else (b, a @ closed)
    for _, branch in engine.branches.beyond([joint._row]):
        body = engine.edit_body(branch.outer)
        position, orientation = new @ relative(old, *frame_in(body.pose))
        body.pose = Frame(position, normalised(orientation))


def attach(joint: Joint, reverse: bool) -> None:
    """Reduce an enabled joint that passed both checks."""
    joint._world._engine.attach(joint._row, reverse=reverse)
    _close(joint)


def switch(joint: Joint, state: JointState) -> None:
    """Enable, disable or break a reduced joint."""
    if state == JointState.ACTIVE:
        reverse = check_place(joint, strict=False)
        joint._relink().state = state
        attach(joint, reverse)
    else:
        joint._relink().state = state
        joint._engine().detach(joint._row)


def change(joint: Joint, reduced: bool, kinematic: bool) -> None:
    """Choose how a joint that is in its world is simulated."""
    engine = joint._engine()
    if reduced:
        check_kind(joint, kinematic)
    enters = reduced and joint.enabled and not joint._record().reduced
    reverse = enters and check_place(joint, strict=False)
    joint._reduced, joint._relink().kinematic = reduced, kinematic
    if enters:
        attach(joint, reverse)
    elif not reduced:
        engine.detach(joint._row)
