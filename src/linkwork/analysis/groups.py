"""Which things hang together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def groups(touches: Mapping[T, Iterable[Hashable]]) -> list[list[T]]:
    """The things that are linked through what they touch. Each group keeps their order."""
    touched = defaultdict(list)
    for thing, others in touches.items():
        for other in others:
            touched[other].append(thing)
    first: dict[T, T] = {}
    found = defaultdict(list)
    for start in touches:
        waiting = [start] * (start not in first)
        for thing in waiting:
            if thing not in first:
                first[thing] = start
                waiting += [near for other in touches[thing] for near in touched.pop(other, ())]
        found[first[start]].append(start)
    return list(found.values())
