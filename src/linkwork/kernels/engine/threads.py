"""Takes one step of a world on several threads."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.crew import Crew
from linkwork.kernels.engine.pool import views
from linkwork.kernels.jit.arena import ALIGNMENT
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.jit.target import Compiled
from linkwork.kernels.records.crew import Shift
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.machine import Machine

MOST_THREADS = 256
WORTH_SHARING = 2000  # substeps times bodies and joints; a smaller step is over before threads wake


class Threads:
    def __init__(self, memory: Rows, count: int) -> None:
        self._memory, self._machine = memory, views(Machine, memory)[0]
        self._scratch = memory["scratch"]["words"]
        self._copies = allocate(Machine, count)
        self._hands = list(views(Machine, self._copies))

    @cached_property
    def _stage(self) -> Compiled:
        return stages.load(["share_step"])["share_step"]

    @cached_property
    def _crew(self) -> Crew:
        copies = (self._copies[hand:] for hand in range(len(self._hands)))
        return Crew([partial(self._stage, copy.ctypes.data) for copy in copies])

    def are_worth_waking(self) -> bool:
        """Going by the last step. Dealing takes two words of scratch for each island."""
        machine = self._machine
        room = self._scratch["count"][0] - 2 * machine.island_count - len(self._hands)
        return bool(
            machine.crew.work >= WORTH_SHARING and not machine.sole and room > 3 * ALIGNMENT
        )

    def step(self, make_room: Callable[[], bool]) -> None:
        """With the engine's lock held."""
        while True:
            try:
                return self._attempt()
            except MemoryError:
                if not make_room():
                    raise

    def _attempt(self) -> None:
        machine, crew = self._machine, self._machine.crew
        try:
            crew.shift, crew.hands = Shift.DEAL, len(self._hands)
            self._stage(self._memory.ctypes.data)
            if machine.failure == Failure.NONE:
                self._work()
            crew.shift = Shift.FINISH
            self._stage(self._memory.ctypes.data)
        finally:
            crew.shift = Shift.NONE

    def _work(self) -> None:
        machine, hands = self._machine, self._hands
        self._copies.view(np.uint8).reshape(len(hands), -1)[:] = self._memory.view(np.uint8)
        for number, hand in enumerate(hands):
            hand.crew.shift, hand.crew.hand = Shift.WORK, number
        self._crew.run(len(hands))
        machine.crew.work = sum(hand.crew.work for hand in hands)
        machine.substeps = max(hand.substeps for hand in hands)
        if failed := [hand for hand in hands if hand.failure != Failure.NONE]:
            first = min(failed, key=lambda hand: hand.crew.failed)
            machine.failure, machine.culprit = first.failure, first.culprit
