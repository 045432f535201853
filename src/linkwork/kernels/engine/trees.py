"""Which joints are reduced, and the trees that they make.

Edits only mark a tree as stale, so each costs the same in a tree of any size. `lay_out` then
builds it again from the bodies and joints, whose poses, twists and angles are always current.
"""

import copy
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.engine.pool import Pool
from linkwork.kernels.engine.tables import Tables
from linkwork.kernels.engine.tree_memory import TreeMemory, span
from linkwork.kernels.engine.tree_plan import Branch, Plan, freedom
from linkwork.kernels.records.query import Request
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import BodyKind

OPTIONS = ("substeps", "gravity_compensation", "self_collision")


class Grove:
    """A tree's identity, which lasts while joints come and go. `row` is 0 once none is left."""

    def __init__(self, row: int) -> None:
        self.row = row
        self.joints: set[int] = set()
        self.memory: TreeMemory | None = None  # as of the last layout
        self.current: TreeMemory | None = None  # the same, unless the tree is stale
        self.disturbed = True  # its state must be measured from the bodies again


class Forest(Tables):
    def __init__(self) -> None:
        super().__init__()
        self.trees = Pool(Tree, self._memory["world"]["trees"], lambda _: None, self._lock)
        self.groves: dict[Grove, None] = {}  # oldest first
        self.branches: dict[int, Branch] = {}  # by joint
        self.inboard: dict[int, int] = {}  # by body: the joint that carries it
        self.outboard: dict[int, set[int]] = {}  # by body: the joints that it carries
        self.check_trees: Callable[[], None] = lambda: None  # may refuse a step
        self._grove_of: dict[int, Grove] = {}  # by joint
        self._stale: dict[Grove, None] = {}
        self._split = False
        self._ages: dict[int, int] = {}
        self._clock = itertools.count()

    def _touch(self, grove: Grove, disturbed: bool) -> None:
        grove.current, self._stale[grove], self._ready = None, None, False
        grove.disturbed |= disturbed

    def _groves_on(self, body: int) -> Iterator[Grove]:
        """The tree that a body is a link or the base of. The ground counts for none."""
        if body in self.inboard:
            yield self._grove_of[self.inboard[body]]
        elif body:
            yield from (self._grove_of[joint] for joint in self.outboard.get(body, ()))

    def in_tree(self, body: int) -> bool:
        """Whether a reduced joint is on this body, which is not the ground."""
        return body in self.inboard or (body != 0 and body in self.outboard)

    def grove_of_body(self, body: int) -> Grove | None:
        self.lay_out()
        return next(self._groves_on(body), None)

    def grove_of_joint(self, joint: int) -> Grove | None:
        self.lay_out()
        return self._grove_of.get(joint)

    def add_joint(self, parent: int, child: int) -> int:
        row = super().add_joint(parent, child)
        self._ages[row] = next(self._clock)
        return row

    def edit_body(self, row: int) -> Any:
        if self.branches:
            for grove in self._groves_on(row):
                self._touch(grove, True)
        return super().edit_body(row)

    def relink_joint(self, row: int) -> Any:
        if row in self._grove_of:
            self._touch(self._grove_of[row], False)
        return super().relink_joint(row)

    def place_frames(self, row: int, parent_frame: Frame, child_frame: Frame) -> None:
        """A reduced joint's frames move at once, and take the links beyond it along."""
        if row not in self._grove_of:
            return super().place_frames(row, parent_frame, child_frame)
        joint = self.edit_joint(row)
        joint.parent_frame, joint.child_frame = parent_frame, child_frame
        self._touch(self._grove_of[row], True)
        return self.lay_out()

    def remove_joint(self, row: int) -> None:
        self.detach(row)
        super().remove_joint(row)

    def attach(self, row: int, *, reverse: bool = False, beside: int = 0) -> None:
        """Reduce an active joint that has coordinates.

        Its outer body must be dynamic and the root of its tree, and the inner body in another.
        Trees on the ground stay apart, unless `beside` names a reduced joint of one to be in.
        """
        joint = self.joints.records[row]
        inner, outer = (joint.child, joint.parent) if reverse else (joint.parent, joint.child)
        if self._split and not inner:
            self.lay_out()
        near = [self._grove_of[beside]] if beside else []
        grove = next(itertools.chain(near, self._groves_on(inner), self._groves_on(outer)), None)
        grove = grove or self._new_grove()
        for carried in self._groves_on(outer):
            self._touch(carried, True)
        free = freedom(joint)
        assert free is not None
        self.branches[row], self.inboard[outer] = Branch(inner, outer, reverse, free), row
        self.outboard.setdefault(inner, set()).add(row)
        self._grove_of[row] = grove
        grove.joints.add(row)
        self._touch(grove, True)
        joint = self.relink_joint(row)
        joint.reduced, joint.sweeping = True, False

    def detach(self, row: int) -> None:
        """Relink a joint, and take it out of its tree if it is in one."""
        self.relink_joint(row).reduced = False
        if grove := self._grove_of.pop(row, None):
            inner, outer, *_ = self.branches.pop(row)
            del self.inboard[outer]
            self.outboard[inner].remove(row)
            if not self.outboard[inner]:
                del self.outboard[inner]
            grove.joints.remove(row)
            self._split = True

    def reroot(self, body: int) -> None:
        """Make a link the root of its floating tree."""
        path = []
        while body in self.inboard:
            path.append(self.inboard[body])
            body = self.branches[path[-1]].inner
        for row in reversed(path):
            inner, outer, reverse, free = self.branches[row]
            self.branches[row] = Branch(outer, inner, not reverse, free)
            del self.inboard[outer]
            self.inboard[inner] = row
            self.outboard[inner].remove(row)
            if not self.outboard[inner]:
                del self.outboard[inner]
            self.outboard.setdefault(outer, set()).add(row)
            self._touch(self._grove_of[row], True)

    def beyond(self, joints: list[int]) -> Iterator[tuple[int, Branch]]:
        """These joints and all that they carry, depth-first in the order they were added."""
        waiting = joints[::-1]
        while waiting:
            row = waiting.pop()
            branch = self.branches[row]
            yield row, branch
            outboard = self.outboard.get(branch.outer, ())
            waiting += sorted(outboard, key=self._ages.__getitem__, reverse=True)

    def _new_grove(self, like: Grove | None = None) -> Grove:
        grove = Grove(self.trees.add())
        for name in OPTIONS if like else ():
            self.trees.array[name][grove.row] = self.trees.array[name][like.row if like else 0]
        self.groves[grove] = None
        return grove

    def lay_out(self) -> None:
        """Bring every stale tree up to date. Of a tree that was split, the root's part lives on."""
        if not self._stale:
            return
        stale, plans = list(self._stale), self._plan_trees()
        for grove in stale:
            plan = plans.get(grove)
            if grove.memory and not (plan and plan.same_as(grove.memory.plan)):
                self._enlist(grove.memory, 0)
                grove.memory = None
        for grove, plan in plans.items():
            self._install(grove, plan)
        for grove in stale:
            if grove not in plans:
                self.trees.free(grove.row)
                del self.groves[grove]
                grove.row = 0
        self._stale.clear()
        self._split = False

    def _plan_trees(self) -> dict[Grove, Plan]:
        tops: dict[tuple[int, Grove | None], list[int]] = {}
        rows = (row for grove in self._stale for row in grove.joints)
        for row in sorted(rows, key=self._ages.__getitem__):
            if (root := self.branches[row].inner) not in self.inboard:
                tops.setdefault((root, None if root else self._grove_of[row]), []).append(row)

        def has_moved(item: tuple[tuple[int, Grove | None], list[int]]) -> bool:
            memory = self._grove_of[item[1][0]].memory
            return memory is None or memory.plan.root != item[0][0]

        plans: dict[Grove, Plan] = {}
        for (root, _), joints in sorted(tops.items(), key=has_moved):
            grove = self._grove_of[joints[0]]
            if grove in plans:
                grove = self._new_grove(grove)
            floating = self.bodies.records[root].kind == BodyKind.DYNAMIC
            plans[grove] = Plan(root, floating, self.beyond(joints))
        return plans

    def _enlist(self, memory: TreeMemory, tree: int) -> None:
        """Enter a tree in its bodies' rows, or 0 to take it out."""
        bodies, rows = self.bodies.array, memory.links["body"][1:]
        bodies["tree"][rows], bodies["link"][rows] = tree, np.arange(1, len(rows) + 1) * bool(tree)
        for island in set(bodies["island"][rows].tolist()):
            self._dissolve(island)

    def _install(self, grove: Grove, plan: Plan) -> None:
        if (memory := grove.memory) is None:
            memory = TreeMemory(plan, grove.row, self._memory["world"].ctypes.data, self._lock)
            self._enlist(memory, grove.row)
            with self._lock:
                record = self.trees.array[grove.row]
                for name in ("links", "segments", "dofs", "q", "qd"):
                    record[name] = span(getattr(memory, name))
                record["alive"], record["floating"] = True, plan.floating
            grove.memory, grove.disturbed = memory, True
        grove.joints = set(plan.joints)
        self._grove_of |= dict.fromkeys(grove.joints, grove)
        memory.edit(Request.ADOPT if grove.disturbed else Request.SHAPE)
        grove.current, grove.disturbed = memory, False

    def require_sound_trees(self) -> None:
        self.lay_out()
        self.check_trees()

    def tune_tree(self, grove: Grove) -> Any:
        """For the options."""
        self.world.revision += 1
        record = self.trees.records[grove.row]
        record.primed = False
        return record

    def _save_trees(self) -> Callable[[], None]:
        """A function that takes the laid-out trees back to now, whatever joints break meanwhile."""
        names = ("groves", "branches", "inboard", "_grove_of")
        maps = {name: copy.copy(getattr(self, name)) for name in names}
        maps["outboard"] = {body: set(joints) for body, joints in self.outboard.items()}
        groves = [(grove, vars(grove) | {"joints": set(grove.joints)}) for grove in self.groves]
        arrays = [
            a for grove in self.groves if grove.memory for a in (grove.memory.q, grove.memory.qd)
        ]
        saved = [array.copy() for array in arrays]
        restore_rows = self.trees.save()

        def restore() -> None:
            restore_rows()
            self.trees.rows["primed"] = False
            vars(self).update(maps, _stale={}, _split=False)
            for grove, state in groves:
                vars(grove).update(state)
            for array, data in zip(arrays, saved, strict=True):
                array[:] = data

        return restore
