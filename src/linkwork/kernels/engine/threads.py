"""Takes one step of a world on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, cached_property

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.jit.arena import ALIGNMENT
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.jit.target import Compiled
from linkwork.kernels.records.crew import Shift
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.machine import Machine

MOST_THREADS = 256
WORTH_SHARING = 2000  # substeps times bodies and joints; a smaller step is over before threads wake


@cache
def pool() -> ThreadPoolExecutor:
    """One for all worlds. It starts a thread only when none is idle."""
    return ThreadPoolExecutor(MOST_THREADS, "linkwork")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)


class Threads:
    def __init__(self, memory: Rows, count: int) -> None:
        self._memory, self._machine = memory, views(Machine, memory)[0]
        self._scratch = memory["scratch"]["words"]
        self._copies = allocate(Machine, count)
        self._hands = list(views(Machine, self._copies))
        self._addresses = [self._copies[hand:].ctypes.data for hand in range(count)]

    @cached_property
    def _stage(self) -> Compiled:
        return stages.load(["share_step"])["share_step"]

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
        others: list[Future[None]] = []
        try:
            for address in self._addresses[1:]:
                others.append(pool().submit(self._stage, address))
            self._stage(self._addresses[0])
        finally:
            _outwait(others)
        for other in others:
            other.result()
        machine.crew.work = sum(hand.crew.work for hand in hands)
        machine.substeps = max(hand.substeps for hand in hands)
        if failed := [hand for hand in hands if hand.failure != Failure.NONE]:
            first = min(failed, key=lambda hand: hand.crew.failed)
            machine.failure, machine.culprit = first.failure, first.culprit


def _outwait(futures: list[Future[None]]) -> None:
    """Not even Ctrl-C may let go of the memory that a thread is working in."""
    try:
        wait(futures)
    except KeyboardInterrupt:
        _outwait(futures)
        raise
