"""Threads that wait to run a job each, beside the caller's."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence


class _Hand:
    """One thread. It is woken through a bare lock, which is the quickest way that Python has."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job: Callable[[], None] | None = job
        self._go, self._done = threading.Lock(), threading.Lock()
        self._go.acquire()
        self._done.acquire()
        self._busy = False
        self.error: BaseException | None = None
        threading.Thread(target=self._serve, name="linkwork", daemon=True).start()

    def _serve(self) -> None:
        while self._go.acquire() and self._job:
            try:
                self._job()
            except BaseException as error:
                self.error = error
            self._done.release()

    def start(self) -> None:
        self._busy = True
        self._go.release()

    def wait(self) -> None:
        if self._busy:
            self._busy = not self._done.acquire()

    def dismiss(self) -> None:
        self._job = None
        if self._go.locked():
            self._go.release()


def _dismiss(hands: list[_Hand]) -> None:
    while hands:
        hands.pop().dismiss()


class Crew:
    """The threads start when they are first needed, and end with this object."""

    def __init__(self, jobs: Sequence[Callable[[], None]]) -> None:
        self._jobs, self._process = jobs, os.getpid()
        self._hands: list[_Hand] = []
        weakref.finalize(self, _dismiss, self._hands)

    def run(self, count: int) -> None:
        """Run so many of the jobs at once. Even Ctrl-C lets them finish."""
        if count == 1:
            return self._jobs[0]()
        if self._process != os.getpid():  # a forked process has none of its parent's threads
            self._process, self._hands[:] = os.getpid(), []
        self._hands += map(_Hand, self._jobs[len(self._hands) + 1 : count])
        hands = self._hands[: count - 1]
        try:
            for hand in hands:
                hand.start()
            self._jobs[0]()
            for hand in hands:
                hand.wait()
        finally:
            for hand in hands:
                hand.wait()
        for hand in hands:
            if error := hand.error:
                hand.error = None
                raise error
