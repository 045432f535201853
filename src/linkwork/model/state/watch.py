"""Tells whether any of some objects has changed, far sooner than they could be written again."""

from collections.abc import Collection, Iterator
from itertools import chain
from operator import is_
from typing import Any


class Watch:
    """It compares by identity. So it needs no hook in any edit, and errs only towards "changed"."""

    def __init__(self) -> None:
        self._holders: list[object] = []
        self._names: list[str] = []  # an attribute of each
        self._sized: list[Collection[object]] = []
        self._filled: list[Collection[object]] = []
        self._lengths: list[int] = []
        self._seen: list[object] = []

    def read(self, holder: object, name: str, *, contents: bool = True) -> Any:
        """Read an attribute, and watch it. Of a list or a dict, also watch its length, and what is
        in it unless something else tells of that."""
        self._holders.append(holder)
        self._names.append(name)
        value = getattr(holder, name)
        if type(value) is list or type(value) is dict:
            self._sized.append(value)
            if value and contents:
                self._filled += (value, value.values()) if isinstance(value, dict) else (value,)
        return value

    def _look(self) -> Iterator[object]:
        return chain(map(getattr, self._holders, self._names), *self._filled)

    def start(self) -> None:
        self._lengths, self._seen = list(map(len, self._sized)), list(self._look())

    def changed(self) -> bool:
        if list(map(len, self._sized)) != self._lengths:
            return True
        return not all(map(is_, self._look(), self._seen))
