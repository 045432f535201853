"""How a placed tree answers impulses: the articulated-body algorithm (Featherstone 2008, 7.3).

`factor` is its pass over the inertias, and `respond` its two passes over forces and motions.
"""

from linkwork.kernels.algebra.rotations import STILL, Twist, Wrench
from linkwork.kernels.algebra.vectors import outer
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.tree import Inertia, Link, Tree
from linkwork.kernels.trees.kinematics import carried, dofs_of, link_lever
from linkwork.kernels.trees.spatial import (
    NO_WRENCH,
    along,
    momentum,
    plus_inertia,
    plus_motion,
    plus_wrench,
    rigid_inertia,
    twist_at,
)

LEAST_PIVOT = 1e-150  # keeps a singular tree's answers finite


@inline
def start_inertias(tree: Tree) -> None:
    """Give each segment its own rigid inertia as `articulated`."""
    for segment in carried(tree):
        segment.articulated = rigid_inertia(segment.mass, segment.center, segment.inertia)


@kernel
def factor(tree: Tree) -> None:
    """Factor M + diag(`extra`). Kinematic dofs are locked."""
    segments, dofs = tree.segments, tree.dofs
    start_inertias(tree)
    for i in range(len(segments) - 1, 0, -1):
        segment = segments[i]
        inertia = segment.articulated
        for k in range(segment.last - 1, segment.first - 1, -1):
            # U = I S,  D = S' U + extra,  I -= U U' / D.  Dividing last keeps I symmetric to the
            # bit; a skew part would grow with the square of a chain's length.
            dof = dofs[k]
            u = momentum(inertia, dof)
            pivot = dof.pivot = max(along(dof, u) + dof.floor, LEAST_PIVOT)
            mobility = 0.0 if dof.kinematic else 1.0 / (pivot + dof.extra)
            dof.mobility, dof.reaction = mobility, Wrench(u.force * mobility, u.torque * mobility)
            inertia = Inertia(
                inertia.angular - outer(u.torque, u.torque) * mobility,
                inertia.coupling - outer(u.torque, u.force) * mobility,
                inertia.linear - outer(u.force, u.force) * mobility,
            )
        if segment.parent:
            parent = segments[segment.parent]
            parent.articulated = plus_inertia(parent.articulated, inertia, segment.offset)


@inline
def strike(tree: Tree, link: Link, impulse: Wrench) -> None:
    """Add an impulse about a link's mass centre to what `respond` will answer."""
    if link.segment:
        segment = tree.segments[link.segment]
        segment.impulse = plus_wrench(segment.impulse, impulse, link_lever(tree, link))


@kernel
def respond(tree: Tree) -> None:
    """Each dof's and segment's `change` of velocity under the impulses, which it uses up."""
    segments, dofs = tree.segments, tree.dofs
    for i in range(len(segments) - 1, 0, -1):
        segment = segments[i]
        impulse = segment.impulse
        for k in range(segment.last - 1, segment.first - 1, -1):
            # The dof takes up u = its own impulse + S' p, and p - U u / D goes on.
            dof = dofs[k]
            passed = dof.passed = along(dof, impulse)
            taken = dof.impulse + passed
            dof.impulse, dof.change = 0.0, taken * dof.mobility
            force, torque = dof.reaction
            impulse = Wrench(impulse.force - force * taken, impulse.torque - torque * taken)
        segment.impulse = NO_WRENCH
        if segment.parent:
            parent = segments[segment.parent]
            parent.impulse = plus_wrench(parent.impulse, impulse, segment.offset)
    segments[0].change = STILL
    for segment in carried(tree):
        change = twist_at(segments[segment.parent].change, segment.offset)
        for dof in dofs_of(tree, segment):
            # dqd = (u - U' dv) / D
            force, torque = dof.reaction
            power = force * change.linear + torque * change.angular
            taken_off = dof.carried = power.x + power.y + power.z
            dof.change -= taken_off
            change = plus_motion(change, dof, dof.change)
        segment.change = change


@inline
def link_change(tree: Tree, link: Link) -> Twist:
    """The change of a link's twist, at its mass centre, after `respond`."""
    return twist_at(tree.segments[link.segment].change, link_lever(tree, link))
