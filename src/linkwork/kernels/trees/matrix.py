"""A placed tree's mass matrix: the composite-rigid-body algorithm (Featherstone 2008, 6.2)."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import IDENTITY, ZERO, Vec3, cross, dot, outer
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.tree import Composite, Dof, Tree
from linkwork.kernels.records.world import World
from linkwork.kernels.trees.kinematics import carried, column
from linkwork.kernels.trees.spatial import point_inertia


@inline
def _joined(total: Composite, piece: Composite, r: Vec3) -> Composite:
    """`total` and a piece that is taken `r` from its point."""
    # I' = I + 2 (r . g) 1 - r g' - g r',  with g = h + m r / 2.
    g = piece.moment + r * (0.5 * piece.mass)
    inertia = piece.inertia + IDENTITY * (2.0 * dot(r, g)) - outer(r, g) - outer(g, r)
    moment = piece.moment + r * piece.mass
    return Composite(total.mass + piece.mass, total.moment + moment, total.inertia + inertia)


@inline
def _momentum(piece: Composite, dof: Dof) -> Wrench:
    if dof.slides:
        return Wrench(dof.axis * piece.mass, cross(piece.moment, dof.axis))
    return Wrench(cross(dof.axis, piece.moment), dof.axis @ piece.inertia)


@kernel
def compose(tree: Tree) -> None:
    """Each dof's `reaction`: the momentum of all that it carries at qd = 1, about the point from
    which `span` counts. Spoils the factor."""
    segments, dofs = tree.segments, tree.dofs
    for segment in carried(tree):
        mass, center = segment.mass, segment.center
        inertia = segment.inertia + point_inertia(mass, center)
        segment.composite = Composite(mass, center * mass, inertia)
        segment.span = segments[segment.parent].span + segment.offset if segment.parent else ZERO
    for i in range(len(segments) - 1, 0, -1):
        segment = segments[i]
        for j in range(segment.first, segment.last):
            force, torque = _momentum(segment.composite, dofs[j])
            dofs[j].reaction = Wrench(force, torque + cross(segment.span, force))
        if segment.parent:
            parent = segments[segment.parent]
            parent.composite = _joined(parent.composite, segment.composite, segment.offset)


@kernel
def mass_matrix(tree: Tree, world: World, matrix: Table[float]) -> None:
    """Write the entries that are not always zero, with the armature."""
    segments, dofs, n = tree.segments, tree.dofs, len(tree.dofs)
    compose(tree)
    for j in range(n):
        # M[j, k] = S_j . (I_k S_k), for each k that j carries; both at one common point.
        dof, segment = dofs[j], segments[dofs[j].segment]
        linear, angular = column(dof, -segment.span)
        across = down = j * n + j
        for other in part(dofs, j, segment.end):
            power = linear * other.reaction.force + angular * other.reaction.torque
            matrix[across] = matrix[down] = power.x + power.y + power.z
            across, down = across + 1, down + n
        matrix[j * n + j] += world.axes[dof.options].armature
