"""Owns the memory and the stages of contact dynamics and of sleep."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.collisions import Collisions
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import WORD, Rows, allocate, layout
from linkwork.kernels.jit.target import Compiled
from linkwork.kernels.records.contacts import Burden, ContactReading, Touch
from linkwork.kernels.records.pile import CROWD
from linkwork.kernels.records.world import BodyKind, Solver

GROWTH = 1.5
FIRST_WORDS = 4096


class Contacts(Collisions):
    def __init__(self) -> None:
        super().__init__()
        self._contacts = self._machine.contacts
        self._movers: dict[str, Compiled] = {}
        self._words, self._touches = allocate(int, 0), allocate(Touch, 0)

    def _load_movers(self, names: list[str]) -> None:
        memory = self._memory
        contacts = memory["contacts"]
        if missing := [name for name in names if name not in self._movers]:
            self._movers |= stages.load(missing)
            for name in missing:
                for record in (memory, contacts, contacts["cluster"]):
                    if name in (record.dtype.names or ()):
                        record[name] = self._movers[name].address

    def _may_pile(self) -> bool:
        if self.world.solver != Solver.AUTO:
            return bool(self.world.solver == Solver.ITERATED)
        bodies = self.bodies.rows
        loose = (bodies["kind"] == BodyKind.DYNAMIC) & (bodies["tree"] == 0)
        return int(np.count_nonzero(loose)) > CROWD

    def _prepare_contacts(self) -> None:
        """Once the islands are planned."""
        self._prepare_collisions()
        colliding = self._collision.active
        self._contacts.active = colliding or self.world.sleep
        names = [*stages.CONTACTS] * self._contacts.active + ["rouse"] * self.world.sleep
        if colliding:
            names += stages.CLUSTERS
            names += ["advance_piles"] * self._may_pile() + ["pace_mesh"] * self._machine.meshed
        self._load_movers(names)

    def allow_sleep(self, allowed: bool) -> None:
        if allowed != self.world.sleep:
            self.tune_world().sleep, self._ready = allowed, False
            self.bodies.rows["asleep"] = self.bodies.rows["calm"] = 0

    def _make_room(self) -> bool:
        """After a stage raised MemoryError: grow the table that was full, if it is one of ours."""
        contacts, slots = self._contacts, self._memory["contacts"]
        if super()._make_room():
            return True
        if contacts.touch_room > len(self._touches):
            larger = allocate(Touch, int(contacts.touch_room * GROWTH))
            larger[: contacts.touch_count] = self._touches[: contacts.touch_count]
            self._touches, slots["touches"][0] = larger, span(larger)
        else:
            words = max(contacts.arena.used, len(self._words), FIRST_WORDS)
            self._words = allocate(int, int(words * GROWTH))
            slots["arena"]["words"][0], contacts.summed = span(self._words), 0
            slots["piles"]["grains"][0] = (0, 0)
        return True

    def _move(self, name: str) -> None:
        """Run a stage on the machine until it has had room enough."""
        self._load_movers([name])
        with self._lock:
            while True:
                try:
                    return self._movers[name](self._memory.ctypes.data)
                except MemoryError:
                    self._make_room()

    def sum_contacts(self) -> None:
        """Before anything is read that contacts have a part in."""
        if self._contacts.summed != self.world.revision:
            self.lay_out()
            self._move("sum_contacts")

    def _summed(self, name: str, hint: type, count: int) -> Rows:
        address = int(self._memory["contacts"][name]["address"][0])
        start = (address - self._words.ctypes.data) // WORD
        return self._words[start : start + count * layout(hint).size // WORD].view(
            layout(hint).dtype
        )

    def read_contacts(self) -> Rows:
        """The `ContactReading`s of the last step, good until the next call to the engine."""
        if self.world.manifold_count == 0:
            return allocate(ContactReading, 0)
        self.sum_contacts()
        return self._summed("readings", ContactReading, self._contacts.reading_count)

    def read_burden(self, row: int) -> Any:
        """A body's `Burden`, good until the next call to the engine."""
        if self.world.manifold_count == 0:
            return allocate(Burden, 1)[0]
        self.sum_contacts()
        return self._summed("burdens", Burden, row + 1)[row]

    def _save_touches(self) -> Callable[[], None]:
        touches = self._touches[: self._contacts.touch_count].copy()

        def restore() -> None:
            self._touches[: len(touches)], self._contacts.touch_count = touches, len(touches)

        return restore

    @property
    def has_touches(self) -> bool:
        return bool(self._contacts.touch_count)

    def touches(self) -> list[tuple[float, int, int, bool]]:
        """The `Touch`es of the last call of `step`."""
        count = self._contacts.touch_count
        return self._touches[:count].tolist() if count else []
