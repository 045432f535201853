"""The world's tables as Python edits them.

Every write goes through a method that hands out the record, and whose name says how much it may
disturb: `tune` nothing, `edit` what the joints hold, `relink` which bodies are tied together.
Each covers the milder ones. Records are ctypes views, good until the next row is added.
"""

import math
import threading
from typing import Any

from linkwork.kernels.algebra.rotations import ORIGIN, Frame
from linkwork.kernels.engine.pool import Pool, views
from linkwork.kernels.engine.signals import Signals
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.world import Axis, Body, BodyKind, Joint, Load

NEVER = -2  # a step count that no step follows


def _blank_body(body: Any) -> None:
    body.principal = body.pose = ORIGIN


def _blank_joint(joint: Any) -> None:
    joint.parent_frame = joint.child_frame = ORIGIN
    joint.second_axis, joint.hardening, joint.placed = 1, 1.0, NEVER
    joint.break_force = joint.break_torque = joint.tolerance = joint.angle_tolerance = math.inf


def _blank_axis(axis: Any) -> None:
    axis.lower = -math.inf
    axis.upper = axis.max_force = axis.max_effort = axis.max_velocity = math.inf


class Tables:
    def __init__(self) -> None:
        self._lock = lock = threading.Lock()  # held while a kernel runs, or memory moves
        self._memory = allocate(Machine, 1)
        self._machine = views(Machine, self._memory)[0]
        self.world = self._machine.world
        self.world.tick = self.world.revision = 1
        slots = self._memory["world"]
        self.bodies = Pool(Body, slots["bodies"], _blank_body, lock)
        self.joints = Pool(Joint, slots["joints"], _blank_joint, lock)
        self.axes = Pool(Axis, slots["axes"], _blank_axis, lock)
        self.loads = Pool(Load, slots["loads"], lambda _: None, lock)
        self.signals = Signals(self)
        self.bodies.records[0].kind = BodyKind.STATIC
        self._programs: dict[int, Rows] = {}
        self._islands = views(Island, allocate(Island, 1))
        self._planned = True  # every body and joint is in its island
        self._ready = False  # and the stages that a step needs are loaded

    @property
    def _ready(self) -> bool:
        return self._prepared

    @_ready.setter
    def _ready(self, ready: bool) -> None:
        self._prepared, self._machine.open = ready, False

    def __reduce__(self) -> Any:
        raise TypeError("An engine holds addresses, and cannot be copied. Copy its world.")

    def _dissolve(self, island: int) -> None:
        self._islands[island].alive = self._planned = self._ready = False

    def tune_world(self) -> Any:
        """For `gravity`, `substeps` and `time`."""
        self.world.revision += 1
        return self.world

    def relink_world(self) -> Any:
        """Have all islands planned again."""
        for island in range(max(1, self._machine.island_count)):
            self._dissolve(island)
        return self.tune_world()

    def choose_solver(self, solver: int) -> None:
        """Iterated joints are stretched, so the next step has to close them as after an edit."""
        self.relink_world().solver = solver
        self.bodies.rows["moved"] = self.world.tick

    def add_body(self) -> int:
        """A vacant row. Fill it in through `relink_body`."""
        return self.bodies.add()

    def tune_body(self, row: int) -> Any:
        """For `applied`."""
        self.world.revision += 1
        return self.bodies.records[row]

    def edit_body(self, row: int) -> Any:
        """For `pose`, `twist` and the mass properties."""
        body = self.tune_body(row)
        body.moved = self.world.tick
        return body

    def relink_body(self, row: int) -> Any:
        """For `kind`. The caller also relinks each of the body's joints."""
        body = self.edit_body(row)
        self._dissolve(body.island)
        return body

    def remove_body(self, row: int) -> None:
        """Free a body whose joints and loads are gone."""
        self.relink_body(row)
        self.bodies.free(row)

    def add_joint(self, parent: int, child: int) -> int:
        """A vacant row between two bodies. Fill it in through `relink_joint`."""
        row = self.joints.add()
        joint = self.joints.records[row]
        joint.parent, joint.child = parent, child
        return row

    def tune_joint(self, row: int) -> Any:
        """For the breaking loads and the tolerances."""
        self.world.revision += 1
        return self.joints.records[row]

    def edit_joint(self, row: int) -> Any:
        """For `radial_value`, `ratio`, `angles` and `hardening`."""
        joint = self.tune_joint(row)
        joint.moved = self.world.tick
        return joint

    def relink_joint(self, row: int) -> Any:
        """For anything else. Fill in a coupling's taps first, and then call this again."""
        joint = self.edit_joint(row)
        self._dissolve(joint.island)
        for end in (joint.parent, joint.child):
            body = self.bodies.records[end]
            if body.kind == BodyKind.DYNAMIC:
                body.moved = joint.moved
                self._dissolve(body.island)
        if joint.leader.joint:
            self.relink_joint(joint.leader.joint)
            self.relink_joint(joint.follower.joint)
        return joint

    def place_frames(self, row: int, parent_frame: Frame, child_frame: Frame) -> None:
        """Move a joint's frames: smoothly if they also moved before the last step, else at once."""
        joint = self.tune_joint(row)
        if joint.placed != self.world.steps:
            joint.sweeping = joint.placed == self.world.steps - 1
            joint.placed = self.world.steps
            joint.parent_start, joint.child_start = joint.parent_frame, joint.child_frame
        if not joint.sweeping:
            self.edit_joint(row)
        joint.parent_frame, joint.child_frame = parent_frame, child_frame

    def remove_joint(self, row: int) -> None:
        """Free a joint and its axes. Remove the couplings that tap it first."""
        for direction, axis in enumerate(self.relink_joint(row).axes):
            if axis:
                self.remove_axis(row, direction)
        self.joints.free(row)

    def tune_axis(self, joint: int, direction: int) -> Any:
        """For targets, gains, caps, friction and effort. Adds the `Axis` if there is none."""
        row = self.tune_joint(joint).axes[direction]
        if not row:
            row = self.axes.add()
            self.axes.records[row].joint = joint
            self.relink_joint(joint).axes[direction] = row
        return self.axes.records[row]

    def edit_axis(self, joint: int, direction: int) -> Any:
        """For limits, softness, springs and the kind of drive."""
        self.edit_joint(joint)
        return self.tune_axis(joint, direction)

    def set_program(self, joint: int, direction: int, program: Rows) -> None:
        """Give a direction its motion: a table of `Instruction`s, which is then ours."""
        self.edit_axis(joint, direction)
        row = self.joints.records[joint].axes[direction]
        with self._lock:
            self.axes.array["program"][row] = (program.ctypes.data, len(program))
            self._programs[row] = program
        self._ready = False

    def remove_axis(self, joint: int, direction: int) -> None:
        """Drop a direction's `Axis`, if it has one. A plain direction is cheaper to solve."""
        if row := self.joints.records[joint].axes[direction]:
            self.relink_joint(joint).axes[direction] = 0
            self.axes.free(row)
            self._programs.pop(row, None)

    def add_load(self, body: int) -> int:
        """A disabled load on a body. Fill it in through `tune_load`."""
        row = self.loads.add()
        owner = self.tune_body(body)
        self.loads.records[row].next, owner.first_load = owner.first_load, row
        return row

    def tune_load(self, row: int) -> Any:
        self.world.revision += 1
        return self.loads.records[row]

    def remove_load(self, body: int, row: int) -> None:
        loads, owner = self.loads.records, self.tune_body(body)
        if (before := owner.first_load) == row:
            owner.first_load = loads[row].next
        else:
            while loads[before].next != row:
                before = loads[before].next
            loads[before].next = loads[row].next
        self.loads.free(row)
