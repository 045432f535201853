"""Moves rows of tables into one buffer of words, and back."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import WORD, Rows, allocate, layout, offset
from linkwork.kernels.jit.target import exception
from linkwork.kernels.records.transfer import Errand, Sheet, Transfer

GROWTH = 1.25
_SHEET = layout(Sheet).size // WORD
_WORDS, _FLAGS, _ROWS, _SPOTS = (
    offset(Sheet, n) // WORD for n in ("words", "flags", "rows", "spots")
)


class Source(NamedTuple):
    """Rows of one array. Without `rows`, all of them."""

    array: Rows
    spots: Rows
    rows: Rows | None = None


class Sheets:
    """It keeps its sources alive, and is of no use once their owners have replaced them."""

    def __init__(self, sources: Sequence[Source], lock: threading.Lock) -> None:
        self._sources, self._lock = list(sources), lock
        self._call = stages.load(["transfer"])["transfer"].call
        self._memory, self._table = allocate(Transfer, 1), allocate(Sheet, len(sources))
        self._memory["sheets"] = span(self._table)
        self._job, self._address = views(Transfer, self._memory)[0], self._memory.ctypes.data
        self._sheets, self._raw = views(Sheet, self._table), self._table.view(np.int64).data
        self._arrays = [source.array for source in sources]
        self._buffer = np.zeros(0, np.int64)
        self._bytes = self._buffer.view(np.uint8).data
        self.size = 0  # in bytes
        self.counts = [0] * len(sources)
        for index, (array, spots, rows) in enumerate(sources):
            self._put(index, _SPOTS, *span(spots))
            if rows is not None:
                self._put(index, _ROWS, *span(rows))
            self.point(index, array, array.ctypes.data)
            self.recount(index, len(array if rows is None else rows))

    def _put(self, index: int, field: int, address: int, count: int) -> None:
        at = index * _SHEET + field
        self._raw[at], self._raw[at + 1] = address, count

    def point(self, index: int, array: Rows, address: int) -> None:
        """Take a source's rows from this array, which lies at that address."""
        self._arrays[index], self._sheets[index].stride = array, array.itemsize
        self._put(index, _WORDS, address, array.nbytes // WORD)
        self._put(index, _FLAGS, address, array.nbytes)

    def recount(self, index: int, count: int) -> None:
        """Take only so many of a source's first rows."""
        if more := count - self.counts[index]:
            self.size += more * len(self._sources[index].spots) * WORD
            self.counts[index] = self._sheets[index].count = count

    def _make_room(self) -> None:
        self._buffer = np.zeros(int(self.size * GROWTH) // WORD, np.int64)
        self._bytes = self._buffer.view(np.uint8).data
        self._memory["packed"] = self._memory["reals"] = span(self._buffer)

    @property
    def words(self) -> memoryview:
        """The buffer, as bytes. It may lose its contents in a `recount`."""
        if self.size > len(self._bytes):
            self._make_room()
        return self._bytes[: self.size]

    def run(self, errand: Errand) -> int:
        """Gives the index of the word that was looked for, or -1."""
        with self._lock:
            return self.run_locked(errand, 0)

    def run_locked(self, errand: Errand, tick: int) -> int:
        """The same, for a caller who holds the lock."""
        job = self._job
        if self.size > len(self._bytes):
            self._make_room()
        job.errand, job.tick = errand, tick
        if error := self._call(self._address):
            raise exception(error)
        return int(job.culprit)
