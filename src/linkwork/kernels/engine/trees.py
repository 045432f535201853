"""The trees that reduced joints make.

Edits only mark a tree as stale, so each costs the same in a tree of any size. `lay_out` then
builds it again from the bodies and joints, whose poses, twists and angles are always current.
"""

import itertools
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any

import numpy as np

from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.engine.branches import Branches
from linkwork.kernels.engine.pool import Pool
from linkwork.kernels.engine.tables import Tables
from linkwork.kernels.engine.tree_memory import TreeMemory, span
from linkwork.kernels.engine.tree_plan import Branch, Plan, freedom
from linkwork.kernels.records.query import Request
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import BodyKind, Direction

ANGLES = 0b111 << Direction.AX
OPTIONS = ("substeps", "gravity_compensation", "self_collision")


class Stale(IntEnum):
    """What has changed in a tree. Each covers the ones before it."""

    OPTIONS = 0
    STATE = 1
    JOINTS = 2


class Grove:
    """A tree's identity, which lasts while joints come and go. `row` is 0 once none is left."""

    def __init__(self, row: int) -> None:
        self.row = row
        self.joints: set[int] = set()
        self.memory: TreeMemory | None = None  # as of the last layout
        self.current: TreeMemory | None = None  # the same, unless the tree is stale


class Forest(Tables):
    def __init__(self) -> None:
        super().__init__()
        self.trees = Pool(Tree, self._memory["world"]["trees"], lambda _: None, self._lock)
        self.branches = Branches()
        self.groves: dict[Grove, None] = {}  # oldest first
        self.changed_groves: dict[Grove, None] = {}  # began or ended; for the model to clear
        self.edition = 0  # rises when a joint or a tree may have changed
        self._grove_of: dict[int, Grove] = {}  # by joint
        self._stale: dict[Grove, Stale] = {}
        self._jolted: set[Grove] = set()
        self._split = False

    def _touch(self, grove: Grove, change: Stale) -> None:
        self._stale[grove] = max(change, self._stale.get(grove, change))
        grove.current, self._ready = None, False
        self.edition += 1

    def _groves_on(self, body: int) -> Iterator[Grove]:
        """The tree that a body is a link or the base of. The ground counts for none."""
        if body in self.branches.inboard:
            yield self._grove_of[self.branches.inboard[body]]
        elif body:
            yield from (self._grove_of[joint] for joint in self.branches.outboard.get(body, ()))

    def grove_of_body(self, body: int) -> Grove | None:
        self.lay_out()
        return next(self._groves_on(body), None)

    def grove_of_joint(self, joint: int) -> Grove | None:
        self.lay_out()
        return self._grove_of.get(joint)

    def memory_of(self, body: int) -> TreeMemory:
        """Of the tree that a body is a link or the base of."""
        grove = self.grove_of_body(body)
        assert grove and grove.current
        return grove.current

    def edit_body(self, row: int) -> Any:
        if self._grove_of:
            for grove in self._groves_on(row):
                self._touch(grove, Stale.STATE)
        return super().edit_body(row)

    def jolt_body(self, row: int) -> Any:
        """For `twist`. In a tree, the next layout makes the links' twists agree."""
        self._jolted.update(self._groves_on(row))
        return self.edit_body(row)

    def is_jolted(self, body: int) -> bool:
        return not self._jolted.isdisjoint(self._groves_on(body))

    def relink_body(self, row: int) -> Any:
        self.edition += 1
        for grove in self._groves_on(row):
            self._touch(grove, Stale.JOINTS)
        return super().relink_body(row)

    def edit_joint(self, row: int) -> Any:
        self.edition += 1
        return super().edit_joint(row)

    def relink_joint(self, row: int) -> Any:
        if row in self._grove_of:
            self._touch(self._grove_of[row], Stale.OPTIONS)
        return super().relink_joint(row)

    def move_base(self, row: int, write: Callable[[Any], None]) -> None:
        """Let `write` change the pose and twist of a fixed base. The tree keeps its coordinates."""
        memory = self.memory_of(row)
        write(super().edit_body(row))
        memory.run(Request.ASSIGN)

    def edit_axis(self, joint: int, direction: int) -> Any:
        """A reduced ball's options act on its dofs or through rows, depending on their kind."""
        if joint in self._grove_of and not self.joints.records[joint].fixed & ANGLES:
            self.relink_joint(joint)
        return super().edit_axis(joint, direction)

    def place_frames(self, row: int, parent_frame: Frame, child_frame: Frame) -> None:
        """A reduced joint's frames move at once, and take the links beyond it along."""
        if row in self._grove_of:
            memory = self.memory_of(self.branches.of[row].outer)
            joint = self.edit_joint(row)
            joint.parent_frame, joint.child_frame = parent_frame, child_frame
            memory.run(Request.SHAPE)
            memory.run(Request.ASSIGN)
        else:
            super().place_frames(row, parent_frame, child_frame)

    def remove_joint(self, row: int) -> None:
        self.detach(row)
        super().remove_joint(row)

    def attach(self, row: int, *, reverse: bool = False) -> None:
        """Reduce an active joint that has coordinates.

        Its outer body must be in a floating tree or in none, and its inner body in another.
        """
        joint = self.joints.records[row]
        inner, outer = (joint.child, joint.parent) if reverse else (joint.parent, joint.child)
        if self._split and not inner:  # a part that fell off a tree on the ground is a new tree
            self.lay_out()
        near = itertools.chain(self._groves_on(inner), self._groves_on(outer))
        grove = next(near, None) or self._new_grove()
        for touched in (grove, *self._groves_on(outer)):
            self._touch(touched, Stale.JOINTS)
        free = freedom(joint)
        assert free is not None
        self.branches.reroot(outer)
        self.branches.add(row, Branch(inner, outer, reverse, free, joint.age))
        self._grove_of[row] = grove
        grove.joints.add(row)
        joint = self.relink_joint(row)
        joint.reduced, joint.sweeping = True, False

    def unite(self, joints: list[int]) -> None:
        """Make one tree of the trees that these reduced joints hold on the ground."""
        self.lay_out()
        if len(groves := {self._grove_of[row] for row in joints}) == 1:
            return
        oldest, *others = (grove for grove in self.groves if grove in groves)
        for grove in others:
            self._touch(oldest, Stale.JOINTS)
            self._touch(grove, Stale.JOINTS)
            self._grove_of |= dict.fromkeys(grove.joints, oldest)
            oldest.joints |= grove.joints
            grove.joints = set()

    def detach(self, row: int) -> None:
        """Relink a joint, and take it out of its tree if it is in one."""
        self.relink_joint(row).reduced = False
        if grove := self._grove_of.pop(row, None):
            self.branches.remove(row)
            grove.joints.remove(row)
            self._touch(grove, Stale.JOINTS)
            self._split = True

    def _new_grove(self, like: Grove | None = None) -> Grove:
        grove = Grove(self.trees.add())
        if like:
            for name in OPTIONS:
                self.trees.array[name][grove.row] = self.trees.array[name][like.row]
        self.groves[grove] = self.changed_groves[grove] = None
        return grove

    def lay_out(self) -> None:
        """Bring every stale tree up to date. Of a tree that was split, the root's part lives on."""
        if not self._stale:
            return
        if regrown := [grove for grove, change in self._stale.items() if change == Stale.JOINTS]:
            plans = self._plan_trees(regrown)
            for grove in regrown:
                self._uproot(grove, ends=grove not in plans)
            for grove, plan in plans.items():
                self._install(grove, plan)
            self._split = False
        for grove, change in self._stale.items():
            assert grove.memory
            grove.memory.run(Request.SHAPE if change == Stale.OPTIONS else Request.ADOPT)
            grove.current = grove.memory
        self._stale.clear()
        self._jolted.clear()

    def _plan_trees(self, groves: list[Grove]) -> dict[Grove, Plan]:
        branches = self.branches
        tops: dict[tuple[int, Grove | None], list[int]] = {}
        for row in sorted((row for g in groves for row in g.joints), key=branches.age):
            if (root := branches.of[row].inner) not in branches.inboard:
                tops.setdefault((root, None if root else self._grove_of[row]), []).append(row)

        def has_new_root(top: tuple[int, Grove | None]) -> bool:
            memory = self._grove_of[tops[top][0]].memory
            return memory is None or memory.plan.root != top[0]

        plans: dict[Grove, Plan] = {}
        for top in sorted(tops, key=has_new_root):
            root, grove = top[0], self._grove_of[tops[top][0]]
            if grove in plans:
                grove = self._new_grove(grove)
            floating = self.bodies.records[root].kind == BodyKind.DYNAMIC
            plans[grove] = Plan(root, floating, branches.beyond(tops[top]))
        return plans

    def _enlist(self, memory: TreeMemory, tree: int) -> None:
        """Enter a tree in its bodies' rows, or 0 to take it out."""
        bodies, rows = self.bodies.array, memory.links["body"][1:]
        bodies["tree"][rows], bodies["link"][rows] = tree, np.arange(1, len(rows) + 1) * bool(tree)
        for island in set(bodies["island"][rows].tolist()):
            self._dissolve(island)

    def _uproot(self, grove: Grove, ends: bool) -> None:
        if grove.memory:
            self._enlist(grove.memory, 0)
        if ends:
            self.trees.free(grove.row)
            del self.groves[grove], self._stale[grove]
            grove.row, grove.memory, self.changed_groves[grove] = 0, None, None

    def _install(self, grove: Grove, plan: Plan) -> None:
        memory = TreeMemory(plan, grove.row, self._memory["world"].ctypes.data, self._lock)
        self._enlist(memory, grove.row)
        with self._lock:
            record = self.trees.array[grove.row]
            for name in ("links", "segments", "dofs", "q", "qd"):
                record[name] = span(getattr(memory, name))
            record["alive"], record["floating"], record["steering"] = True, plan.floating, (0, 0)
            grove.memory = memory
        grove.joints = set(plan.branches)
        self._grove_of |= dict.fromkeys(grove.joints, grove)
        self._stale[grove] = Stale.STATE

    def tune_tree(self, grove: Grove) -> Any:
        """For the options."""
        self.world.revision += 1
        record = self.trees.records[grove.row]
        record.primed = False
        return record

    def _save_trees(self) -> Callable[[], None]:
        """A function that takes the laid-out trees back to now, whatever joints break meanwhile."""
        branches, groves, grove_of = self.branches.copy(), dict(self.groves), dict(self._grove_of)
        fields = [vars(grove) | {"joints": set(grove.joints)} for grove in groves]
        memories = [grove.memory for grove in groves if grove.memory]
        states = [a.view(np.uint8) for m in memories for a in (m.q, m.qd, m.dofs)]
        copies = [state.copy() for state in states]
        restore_rows = self.trees.save()

        def restore() -> None:
            restore_rows()
            self.trees.rows["primed"] = self.trees.rows["steering"]["count"] = 0
            self.branches, self.groves, self._grove_of = branches, groves, grove_of
            self._stale, self._split, self.edition = {}, False, self.edition + 1
            for grove, saved in zip(groves, fields, strict=True):
                vars(grove).update(saved)
            for state, data in zip(states, copies, strict=True):
                state[:] = data

        return restore
