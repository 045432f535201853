"""Tells whether any of some objects has changed, far sooner than they could be written again."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from operator import attrgetter, is_
from typing import Any


class Watch:
    """It compares by identity. So it needs no hook in any edit, and errs only towards "changed"."""

    def __init__(self) -> None:
        self._holders: dict[str, list[object]] = {}  # by attribute
        self._groups: list[tuple[Callable[[object], object], list[object]]] = []
        self._containers: list[Collection[object]] = []
        self._lengths: list[int] = []
        self._seen: list[object] = []

    def read(self, holder: object, name: str) -> Any:
        """Read an attribute, and watch it. Of a list or a dict, also watch what is in it."""
        self._holders.setdefault(name, []).append(holder)
        value = getattr(holder, name)
        if type(value) is list:
            self._containers.append(value)
        elif type(value) is dict:
            self._containers += (value, value.values())
        return value

    def _look(self) -> Iterator[object]:
        return chain(*[map(get, holders) for get, holders in self._groups], *self._containers)

    def start(self) -> None:
        self._groups = [(attrgetter(name), holders) for name, holders in self._holders.items()]
        self._lengths, self._seen = list(map(len, self._containers)), list(self._look())

    def changed(self) -> bool:
        if list(map(len, self._containers)) != self._lengths:
            return True
        return not all(map(is_, self._look(), self._seen))
