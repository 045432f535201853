"""Has the engine write a run's rows, and fills in what the engine cannot read."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Quat, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.engine import Engine
from linkwork.kernels.records.readings import Source
from linkwork.model.forces.loads import Load
from linkwork.model.pose import Array
from linkwork.model.results.catalogue import ORIENTATION, TIME
from linkwork.model.results.channels import Channel

MOST_BYTES = 2**32
_BLANK = (Source.TIME, 0, TIME.word)  # holds the place of a column that Python fills in


class _Scene(NamedTuple):
    """What a callback can change about the meaning of the columns."""

    alive: list[bool]
    loads: list[tuple[Vec3, bool]]  # each one's vector, and whether that is in body axes


class Recorder:
    """Rows are finished a block at a time. A block ends when the `_Scene` changes."""

    def __init__(self, engine: Engine, channels: Sequence[Channel], rows: int) -> None:
        owners = dict.fromkeys(channel.owner for channel in channels)
        self._owners = [owner for owner in owners if owner]
        self._loads = [owner for owner in owners if isinstance(owner, Load)]
        # A load's vector may turn with its body, so hidden columns hold the body's orientation.
        hidden = [Channel(load._body, part) for load in self._loads for part in ORIENTATION]
        self._engine, self._channels, self._shown = engine, [*channels, *hidden], len(channels)
        self._table = _empty_table(rows, len(self._channels))
        self._finished = 0
        self._scene = self._present_scene()
        self._block = ExitStack()

    @property
    def values(self) -> Array:
        """The finished rows."""
        return self._table[: self._finished, : self._shown]

    @contextmanager
    def running(self) -> Iterator[None]:
        """However it ends, `values` then holds every row that was taken."""
        with self._block:
            self._begin_block()
            yield

    def record(self) -> None:
        """Take a row now."""
        self._engine.record()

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

    def _present_scene(self) -> _Scene:
        loads = [(load._vector if load._enabled else ZERO, load._local) for load in self._loads]
        return _Scene([owner.alive for owner in self._owners], loads)

    def _begin_block(self, every: int = 0) -> None:
        columns, missing = [], []
        for column, (owner, field) in enumerate(self._channels):
            row = owner._row if owner else 0
            columns.append(
                _BLANK if row < 0 or field.source is None else (field.source, row, field.word)
            )
            missing += [column] * (row < 0)
        forces = any(channel.field.solved for channel in self._channels)
        self._block.enter_context(self._engine.recording(columns, forces))
        self._engine.record_into(self._table[self._finished :], every=every)
        self._block.callback(self._finish_block, missing)

    def _finish_block(self, missing: list[int]) -> None:
        block = self._table[self._finished : self._finished + self._engine.recorded]
        vectors = {}
        for index, (vector, local) in enumerate(self._scene.loads):
            first = self._shown + len(ORIENTATION) * index
            orientation = Quat(*block[:, first : first + len(ORIENTATION)].T)
            vectors[self._loads[index]] = rotate(orientation, vector) if local else vector
        for column, (owner, field) in enumerate(self._channels if vectors else ()):
            if isinstance(owner, Load):
                block[:, column] = vectors[owner][field.word]
        block[:, missing] = np.nan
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
