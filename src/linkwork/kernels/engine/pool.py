"""A table that grows, and gives freed rows out again."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwork.kernels.jit.layout import Rows, allocate, structure

FIRST_CAPACITY = 8
GROWTH = 1.125


def views(cls: type, array: Rows) -> Any:
    """The rows of a table as ctypes records, which keep its memory alive."""
    return (structure(cls) * len(array)).from_buffer(array.view(np.uint8))


class Pool:
    """`records[i]` is row i as a ctypes record, and `array` all rows for NumPy.

    Growing replaces both, so neither may be kept across a call to `add`.
    """

    def __init__(
        self, cls: type, slot: Rows, blank: Callable[[Any], None], lock: threading.Lock
    ) -> None:
        """`slot` is the field that kernels know the table by; `blank` sets a row's defaults."""
        self._cls, self._lock = cls, lock
        self._slot = (ctypes.c_int64 * 2).from_address(slot.ctypes.data)
        self._owner = slot
        self._blank = structure(cls)()
        blank(self._blank)
        self._free: list[int] = []
        self.count = 0
        self._adopt(allocate(cls, FIRST_CAPACITY))
        self.add()

    def _adopt(self, array: Rows) -> None:
        self.array, self.records = array, views(self._cls, array)
        self._slot[0] = array.ctypes.data

    def add(self) -> int:
        """The index of a row that holds the defaults."""
        if self._free:
            return self._free.pop()
        row = self.count
        with self._lock:
            if row == len(self.array):
                larger = allocate(self._cls, int(row * GROWTH) + FIRST_CAPACITY)
                larger[:row].view(np.uint8)[:] = self.array.view(np.uint8)
                self._adopt(larger)
            self.records[row] = self._blank
            self._slot[1] = self.count = row + 1
        return row

    def free(self, row: int) -> None:
        with self._lock:
            self.records[row] = self._blank
        self._free.append(row)

    def save(self) -> Callable[[], None]:
        """A function that puts the rows back as they are now."""
        data, count, free = self.rows.view(np.uint8).copy(), self.count, list(self._free)

        def restore() -> None:
            with self._lock:
                self._slot[1], self.count, self._free = count, count, list(free)
                self.rows.view(np.uint8)[:] = data

        return restore

    @property
    def rows(self) -> Rows:
        """The rows that were ever handed out, vacant ones too."""
        return self.array[: self.count]
