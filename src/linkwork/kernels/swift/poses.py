"""Keeps the tree placed and loaded, and finds the forces that act on it."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import inline, kernel, part, select
from linkwork.kernels.records.swift import Swift
from linkwork.kernels.records.tree import Tree, Turning
from linkwork.kernels.swift.matrix import form_matrix
from linkwork.kernels.trees.forces import balance, weigh
from linkwork.kernels.trees.kinematics import carried, place, reach
from linkwork.kernels.trees.spatial import NO_WRENCH, plus_wrench


@kernel
def apply_pushes(swift: Swift) -> None:
    segments = swift.tree.segments
    for push in swift.pushes:
        segments[push.segment].load = NO_WRENCH
    swift.load = NO_WRENCH
    for push in swift.pushes:
        segment, wrench = segments[push.segment], push.wrench
        if push.local:
            wrench = Wrench(wrench.force @ segment.axes, wrench.torque @ segment.axes)
        lever = reach(segment, push.point)
        segment.load = plus_wrench(segment.load, wrench, lever)
        swift.load = plus_wrench(swift.load, wrench, segment.span + lever)


@kernel
def locate(swift: Swift) -> None:
    """All that depends on q alone."""
    tree = swift.tree
    place(tree)
    form_matrix(swift)
    if len(swift.pushes) > 0:
        apply_pushes(swift)
    if tree.gravity_compensation:
        weigh(tree, swift.gravity)
    swift.placed = True


@kernel
def find_forces(swift: Swift) -> None:
    """Each rule's `pending`: what half a substep adds, with the velocity terms at the dofs' qd."""
    tree, half = swift.tree, 0.5 * swift.h
    balance(tree, swift.gravity)
    for k in range(len(tree.dofs)):
        dof = tree.dofs[k]
        held = dof.weight if tree.gravity_compensation and dof.joint != 0 else 0.0
        swift.rules[k].pending = (held - dof.force) * half


@kernel
def restore_pose(tree: Tree, moved: bool) -> None:
    """Go back to where `remember_pose` was called, but on the lanes that have `moved`."""
    for dof in tree.dofs:
        dof.q = select(moved, dof.q, dof.start_q)
    for segment in carried(tree):
        if segment.turning == Turning.BALL:
            segment.turn = select(moved, segment.turn, segment.start_turn)


@inline
def shift_root(tree: Tree, shift: Vec3) -> None:
    """Move a placed floating tree as a whole."""
    x, y, z, root = tree.dofs[0], tree.dofs[1], tree.dofs[2], tree.segments[1]
    x.q, y.q, z.q = x.q + shift.x, y.q + shift.y, z.q + shift.z
    root.position = root.offset = Vec3(x.q, y.q, z.q)
    for segment in part(tree.segments, 2, len(tree.segments)):
        segment.position = tree.segments[segment.parent].position + segment.offset
