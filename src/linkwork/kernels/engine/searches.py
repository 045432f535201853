"""Lays out a search: its goals, the dofs that it may move, and the conditions that it keeps."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tables import Tables
from linkwork.kernels.engine.tree_memory import TreeMemory, span
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.search import Equation, Goal, Search, Unknown
from linkwork.kernels.records.tree import Turning
from linkwork.kernels.records.world import OUT_OF_PLANE, BodyKind, Direction, JointState, Radial

GOAL_ROWS = 6


class Aim(NamedTuple):
    """The like-named fields of a `Goal`."""

    point: Vec3
    target: Frame
    linear: Vec3
    angular: Vec3


class Conditions:
    """What the joints among a tree's links and the bodies that nothing pushes ask of it."""

    def __init__(self, tables: Tables, memory: TreeMemory) -> None:
        self.rows: list[tuple[int, int]] = []  # a joint and a direction
        self.dofs: set[int] = set()  # that they depend on
        self.tied: set[int] = set()  # those of loops and couplings
        self.geared: list[set[int]] = []  # the dofs of each coupling
        self.looped = False
        self._tables, self._memory = tables, memory
        joints, inside = tables.joints.rows, np.zeros(tables.bodies.count, bool)
        inside[memory.links["body"][1:]] = True
        self._known = inside | (tables.bodies.rows["kind"] != BodyKind.DYNAMIC)
        near = inside[joints["parent"]] | inside[joints["child"]]
        for row in np.flatnonzero(near & (joints["state"] == JointState.ACTIVE)).tolist():
            joint = tables.joints.records[row]
            if joint.radial == Radial.COUPLING:
                self._add_coupling(row, joint)
            elif self._is_known(joint):
                self._add_joint(row, joint)

    def _is_known(self, joint: Any) -> bool:
        ends_known = self._known[joint.parent] and self._known[joint.child]
        return bool(ends_known and joint.state == JointState.ACTIVE)

    def _is_dof(self, row: int, direction: int) -> bool:
        """Whether a direction's position is an entry of q."""
        if (branch := self._memory.plan.branches.get(row)) is None:
            return False
        return direction < Direction.AX or len(branch.freedom.turns) != Turning.BALL

    def _movers(self, row: int, direction: int) -> set[int]:
        """The dofs that change a direction's position."""
        plan, joint = self._memory.plan, self._tables.joints.records[row]
        if self._is_dof(row, direction):
            own = plan.slices[row][1]
            directions = self._memory.dofs["direction"]
            return {k for k in range(own.start, own.stop) if directions[k] == direction}
        self.looped = True
        return plan.dofs_under(joint.parent) ^ plan.dofs_under(joint.child)

    def _add_coupling(self, row: int, joint: Any) -> None:
        taps = [(tap.joint, tap.direction) for tap in (joint.leader, joint.follower)]
        if not all(self._is_known(self._tables.joints.records[tapped]) for tapped, _ in taps):
            return
        if not joint.fixed:  # a tendon asks only for its limits
            axis = self._tables.axes.records[joint.axes[Direction.RADIAL]]
            if axis.lower > -math.inf or axis.upper < math.inf:
                self.rows.append((row, Direction.RADIAL))
                self.dofs |= self._movers(*taps[0]) | self._movers(*taps[1])
        else:
            self.rows.append((row, Direction.RADIAL))
            self.geared.append(self._movers(*taps[0]) | self._movers(*taps[1]))
            self.dofs |= self.geared[-1]
            self.tied |= self.geared[-1]

    def _add_joint(self, row: int, joint: Any) -> None:
        fixed = joint.fixed & ~(OUT_OF_PLANE * self._tables.world.flat)
        for direction in Direction:
            axis = self._tables.axes.records[joint.axes[direction]]
            held = bool(fixed >> direction & 1) and not joint.reduced
            limited = axis.lower > -math.inf or axis.upper < math.inf
            if held or (limited and not self._is_dof(row, direction)):
                self.rows.append((row, direction))
                movers = self._movers(row, direction)
                self.dofs |= movers
                self.tied |= movers if held else set()

    def with_geared(self, dofs: Collection[int]) -> set[int]:
        """These dofs, and all that couplings tie to them."""
        found, size = set(dofs), -1
        while size != len(found):
            size = len(found)
            found.update(*(gear for gear in self.geared if gear & found))
        return found


class SearchMemory:
    """Good until a joint is edited."""

    def __init__(
        self,
        tables: Tables,
        memory: TreeMemory,
        bodies: Sequence[int],
        allowed: Collection[int] | None = None,
    ) -> None:
        """One goal on each of `bodies`. `allowed` are the dofs that may move, by default all."""
        plan, conditions = memory.plan, Conditions(tables, memory)
        ranging = set().union(*(plan.dofs_under(body) for body in bodies))
        moving = conditions.with_geared(ranging) | conditions.dofs
        if allowed is not None:
            moving &= conditions.with_geared(allowed)
        if tables.world.flat:
            moving = {k for k in moving if not OUT_OF_PLANE >> memory.dofs["direction"][k] & 1}
        self.bodies, self.moving = list(bodies), sorted(moving)
        self.reaching = sorted(moving & (conditions.with_geared(ranging) | conditions.tied))

        goals = allocate(Goal, len(bodies))
        goals["link"] = [plan.link_of[body] for body in bodies]
        unknowns = allocate(Unknown, len(moving))
        unknowns["dof"] = self.moving
        unknowns["tied"] = [k in conditions.tied for k in self.moving]
        unknowns["ranging"] = [k in ranging and plan.joint_of(k) != 0 for k in self.moving]
        columns = np.full(memory.ndofs, -1, np.int64)
        columns[self.moving] = range(len(moving))
        rows = len(conditions.rows) + GOAL_ROWS * len(bodies)
        equations = allocate(Equation, rows)
        for i, (joint, direction) in enumerate(conditions.rows):
            equations["joint"][i], equations["direction"][i] = joint, direction
        # A condition also needs the links that both its ends hang from.
        dofs = range(memory.ndofs) if conditions.looped else sorted(ranging)
        self._tables: dict[str, Rows] = {
            "goals": goals,
            "unknowns": unknowns,
            "columns": columns,
            "segments": np.unique(memory.dofs["segment"][list(dofs)]),
            "equations": equations,
            "jacobian": np.zeros(rows * len(moving)),
            "gram": np.zeros(rows * rows + len(moving)),
        } | {name: np.zeros(memory.nq) for name in ("accepted", "first", "best", "start")}

        self.table = allocate(Search, 1)
        for name, table in self._tables.items():
            self.table[name] = span(table)
        self.address: int = self.table.ctypes.data
        self.record, self.goals = views(Search, self.table)[0], views(Goal, goals)
        self.record.conditions, self.record.looped = len(conditions.rows), conditions.looped

    def aim(self, index: int, aim: Aim) -> None:
        goal = self.goals[index]
        goal.point, target, goal.linear, goal.angular = aim
        goal.target.position, goal.target.orientation = target
