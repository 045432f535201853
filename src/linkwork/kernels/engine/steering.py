"""Task targets, and all else that trees need before a step."""

from collections.abc import Callable
from typing import Any

from linkwork.kernels.engine.searches import Aim, SearchMemory
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.engine.trees import Forest, Grove


class Steering(Forest):
    def __init__(self) -> None:
        super().__init__()
        self.aims: dict[int, Aim] = {}  # by body
        self.check_trees: Callable[[], None] = lambda: None  # may refuse a step
        self._searches: dict[int, SearchMemory] = {}  # by body
        self._checked = self.edition

    def recheck(self) -> None:
        """Have `check_trees` called before the next step."""
        self.edition, self._ready = self.edition + 1, False

    def edit_joint(self, row: int) -> Any:
        if self.aims:  # a limit may have come or gone
            self._ready = False
        return super().edit_joint(row)

    def remove_body(self, row: int) -> None:
        self.aims.pop(row, None)
        super().remove_body(row)

    def set_aim(self, body: int, aim: Aim | None) -> None:
        """Give a link a task target, or take it away."""
        if aim and body in self.aims and self._checked == self.edition:
            search = self._searches[body]
            search.aim(search.bodies.index(body), aim)
        else:
            self.recheck()
        if aim:
            self.aims[body] = aim
        else:
            del self.aims[body]

    def require_sound_trees(self) -> None:
        if self._checked != self.edition:
            self.lay_out()
            self.check_trees()
            if self.aims or self._searches:
                self._lay_out_steering()
            self._checked = self.edition

    def _lay_out_steering(self) -> None:
        steered: dict[Grove, list[int]] = {}
        for body in list(self.aims):
            if grove := self.grove_of_body(body):
                steered.setdefault(grove, []).append(body)
            else:
                del self.aims[body]
        with self._lock:
            self.trees.rows["steering"] = (0, 0)
            self._searches, self.world.steered = {}, bool(steered)
            for grove, bodies in steered.items():
                assert grove.current
                search = SearchMemory(self, grove.current, bodies)
                for index, body in enumerate(bodies):
                    search.aim(index, self.aims[body])
                self._searches |= dict.fromkeys(bodies, search)
                self.trees.rows["steering"][grove.row] = span(search.table)
