"""Carries what is done on a page from viser's threads to the one thread that touches the world."""

from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any


class Orders:
    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[object, Callable[[], object]]] = SimpleQueue()

    def on_change(self, control: Any, action: Callable[[Any], object]) -> None:
        """`action` is given the value that a person chose."""

        async def changed(event: Any) -> None:  # viser keeps the order only of coroutines
            if event.client_id is not None:
                self._queue.put((control, partial(action, control.value)))

        control.on_update(changed)

    def on_click(self, button: Any, action: Callable[[], object]) -> None:
        async def clicked(event: Any) -> None:
            self._queue.put((event, action))

        button.on_click(clicked)

    def carry_out(self, wait: float) -> bool:
        """Whether any came within `wait` [s]. Of a dragged slider only the last value counts."""
        due: list[tuple[object, Callable[[], object]]] = []
        try:
            while True:
                order = self._queue.get(timeout=0.0 if due else max(wait, 0.0))
                if due and due[-1][0] is order[0]:
                    due.pop()
                due.append(order)
        except Empty:
            for _, action in due:
                action()
        return bool(due)
