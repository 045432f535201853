"""Tells whether any of some objects has changed, far sooner than they could be written again."""

from collections.abc import Callable, Collection, Iterator, Mapping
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

    def attribute(self, holder: object, name: str) -> Any:
        """Read an attribute, and watch it."""
        self._holders.setdefault(name, []).append(holder)
        return getattr(holder, name)

    def contents(self, holder: object, name: str) -> Any:
        """The same for a list or a dict, with what is in it."""
        container = self.attribute(holder, name)
        self._containers.append(container)
        if isinstance(container, Mapping):
            self._containers.append(container.values())
        return container

    def _look(self) -> Iterator[object]:
        return chain(*[map(get, holders) for get, holders in self._groups], *self._containers)

    def start(self) -> None:
        self._groups = [(attrgetter(name), holders) for name, holders in self._holders.items()]
        self._lengths, self._seen = list(map(len, self._containers)), list(self._look())

    def changed(self) -> bool:
        if list(map(len, self._containers)) != self._lengths:
            return True
        return not all(map(is_, self._look(), self._seen))
