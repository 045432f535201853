"""What all things in a world share: a name, a row, and an end."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar
from weakref import ref

from linkwork.errors import ModelError
from linkwork.model import checks

if TYPE_CHECKING:
    from linkwork.kernels.engine import Engine
    from linkwork.model.world import World

UNADDED, REMOVED = -1, -2  # in place of a row


class UnknownName(ModelError, KeyError):
    """A name that a mapping of the world lacks."""

    def __str__(self) -> str:
        return str(self.args[0])


class Handle:
    """A thing in a world. Once it is removed, only `alive` and `name` can be read."""

    __slots__ = ("__weakref__", "_name", "_row", "_serial", "_world")
    _name: str
    _row: int
    _serial: int  # tells it from others that have had its name
    _world: World

    @property
    def name(self) -> str:
        """Its key in the world's mapping. An unnamed thing gets one when it is added."""
        return self._name

    @property
    def alive(self) -> bool:
        """Whether it is in a world: added, and not removed."""
        return self._row >= 0

    def _engine(self) -> Engine:
        if self._row >= 0:
            return self._world._engine
        if self._row == UNADDED:
            raise ModelError(f"{self} is not in a world yet. Add it with add_joint or add_force.")
        raise ModelError(f"{self} was removed from its world. Test `alive` before using it.")

    def _check_present(self) -> None:
        """Refuse a removed thing, but not one that is yet to be added."""
        if self._row == REMOVED:
            self._engine()

    def _check_addable(self, world: World) -> None:
        if self._row != UNADDED:
            raise ModelError(f"{self} was added before. Make a new one.")
        if self._world is not world:
            raise ModelError(f"{self} is on bodies of another world. Add it to that one.")

    def _remove(self) -> None:
        """Free the row and the name, and take along whatever needs this thing."""
        self._row = REMOVED

    def __copy__(self) -> Self:
        return self  # a second handle would not learn that the thing was removed

    def __reduce__(self) -> Any:
        """A deep copy or a pickle of it is the same thing in a copy of its world."""
        from linkwork.model.state.copying import reduced

        return reduced(self)

    def __str__(self) -> str:
        return f"{type(self).__name__} {self._name!r}" if self._name else type(self).__name__

    def __repr__(self) -> str:
        return f"<{self}{' (removed)' * (self._row == REMOVED)}>"


def checked_name(who: object, name: Any) -> str:
    """The name, or "" for one that is left to the world."""
    if name is None:
        return ""
    if not isinstance(name, str) or not name:
        raise checks.refusal(who, "name", "a string that is not empty", name)
    return name


H = TypeVar("H", bound=Handle)


class Registry(Mapping[str, H]):
    """Things by name, in the order in which they were added."""

    __slots__ = ("_departed", "_entered", "_issued", "_noun", "_things")

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._things: dict[str, H] = {}
        self._issued = self._entered = 0
        # Handles that someone still holds, which a snapshot may bring back.
        self._departed: dict[tuple[int, str], ref[H]] = {}

    def _check_free(self, name: str) -> None:
        if name in self._things:
            raise ModelError(f"There is already a {self._noun} {name!r}. Choose another name.")

    def _enter(self, thing: H) -> None:
        while not thing._name:
            self._issued += 1
            if (name := f"{self._noun}{self._issued}") not in self._things:
                thing._name = name
        self._things[thing._name] = thing
        thing._serial = self._entered = self._entered + 1

    def _leave(self, thing: H) -> None:
        del self._things[thing._name]
        key = thing._serial, thing._name
        self._departed[key] = ref(thing, partial(self._forget, key))

    def _forget(self, key: tuple[int, str], _: object) -> None:
        self._departed.pop(key, None)
        if not self._departed:
            self._departed.clear()  # which frees the room that it grew to

    def __getitem__(self, name: str) -> H:
        try:
            return self._things[name]
        except (KeyError, TypeError):
            hint = checks.suggestion(name, self._things)
            raise UnknownName(f"There is no {self._noun} {name!r}. {hint}") from None

    def __contains__(self, name: object) -> bool:
        return name in self._things

    def __iter__(self) -> Iterator[str]:
        return iter(tuple(self._things))  # a copy, so that a loop may add and remove

    def __len__(self) -> int:
        return len(self._things)

    def get(self, name: str, default: Any = None, /) -> Any:
        return self._things.get(name, default)

    def values(self) -> Any:
        return self._things.copy().values()

    def items(self) -> Any:
        return self._things.copy().items()

    def __reduce__(self) -> Any:
        return dict, (self._things,)

    def __repr__(self) -> str:
        return repr(self._things)
