"""Has the engine write a run's rows, and fills in what the engine cannot read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.engine import Engine
from linkwork.kernels.records.readings import Source
from linkwork.model.handles import Handle
from linkwork.model.pose import Array
from linkwork.model.results.catalogue import TIME
from linkwork.model.results.channels import Channel
from linkwork.model.results.derived import Derivation, derivation

MOST_BYTES = 2**32
STREAMED_BYTES = 2**22  # the rows that a sink is given at a time
_BLANK = (Source.TIME, 0, TIME.word)  # holds the place of a column that Python fills in

Scene = dict[Handle, Derivation | None]
"""What a callback can change about the meaning of the columns. It holds the owners that live."""


class Recorder:
    """Rows are finished a block at a time. A block ends when the `Scene` changes.

    With a `sink`, rows are handed over whenever a small table is full, and none are kept.
    """

    def __init__(
        self,
        engine: Engine,
        channels: Sequence[Channel],
        rows: int,
        sink: Callable[[Array], None] | None = None,
    ) -> None:
        self._engine, self._channels, self._sink = engine, channels, sink
        self._owners = list(dict.fromkeys(owner for owner, _ in channels if owner))
        self._derived = {owner for owner, field in channels if field.source is None}
        self._scene = self._present_scene()
        self._feeds: dict[Handle, slice] = {}  # hidden columns, which follow the channels
        width = len(channels)
        for owner, derived in self._scene.items():
            if derived:
                self._feeds[owner] = slice(width, width := width + len(derived.feeds))
        if sink:
            rows = min(rows, max(1, STREAMED_BYTES // (width * np.dtype(float).itemsize)))
        self._table = _empty_table(rows, width)
        self._finished = 0
        self._block = ExitStack()

    @property
    def values(self) -> Array:
        """The finished rows."""
        return self._table[: self._finished, : len(self._channels)]

    @contextmanager
    def running(self) -> Iterator[None]:
        """However it ends, `values` then holds every row that was taken, or the sink has it."""
        try:
            with self._block:
                self._begin_block()
                yield
        finally:
            self._hand_over()

    def record(self) -> None:
        """Take a row now."""
        self.make_room()
        self._engine.record()

    def make_room(self) -> int:
        """How many more rows can be taken before this has to be called again."""
        if self._sink and self._finished + self._engine.recorded == len(self._table):
            self._block.close()
            self._hand_over()
            self._begin_block()
        return len(self._table) - self._finished - self._engine.recorded

    def _hand_over(self) -> None:
        if self._sink and self._finished:
            values, self._finished = self.values, 0
            self._sink(values)

    def record_every(self, steps: int) -> None:
        """Let the compiled loop take a row after every so many steps from now on."""
        self._block.close()
        self._begin_block(steps)

    def catch_up(self) -> None:
        """Notice removals and changed loads. A removed thing's row may be another's by now."""
        if (scene := self._present_scene()) != self._scene:
            self._block.close()
            self._scene = scene
            self._begin_block()

    def _present_scene(self) -> Scene:
        living = (owner for owner in self._owners if owner.alive)
        return {owner: derivation(owner) if owner in self._derived else None for owner in living}

    def _begin_block(self, every: int = 0) -> None:
        columns, forces = [_BLANK] * self._table.shape[1], False
        for column, (owner, field) in enumerate(self._channels):
            if field.source is not None and (not owner or owner in self._scene):
                columns[column] = (field.source, owner._row if owner else 0, field.word)
                forces |= field.solved
        for owner, derived in self._scene.items():
            for column, (row, field) in enumerate(derived.feeds if derived else ()):
                assert field.source is not None
                columns[self._feeds[owner].start + column] = (field.source, row, field.word)
                forces |= field.solved
        self._block.enter_context(self._engine.recording(columns, forces))
        self._engine.record_into(self._table[self._finished :], every=every)
        self._block.callback(self._finish_block)

    def _finish_block(self) -> None:
        block = self._table[self._finished : self._finished + self._engine.recorded]
        values = {
            owner: list(derived.function(iter(block[:, self._feeds[owner]].T), *derived.settings))
            for owner, derived in self._scene.items()
            if derived
        }
        for column, (owner, field) in enumerate(self._channels):
            if owner and owner not in self._scene:
                block[:, column] = np.nan
            elif owner and field.source is None:
                block[:, column] = values[owner][field.word]
        self._finished += len(block)


def _empty_table(rows: int, columns: int) -> Array:
    size = rows * columns * np.dtype(float).itemsize
    reason = f"the limit is {MOST_BYTES / 1e9:.2g} GB"
    if size <= MOST_BYTES:
        try:
            return np.empty((rows, columns))
        except MemoryError:
            reason = "there is not that much memory"
    raise ModelError(
        f"simulate: {rows:,} rows of {columns:,} channels would take {size / 1e9:.3g} GB, and "
        f"{reason}. Use a longer output_step, fewer channels or a shorter duration."
    )
