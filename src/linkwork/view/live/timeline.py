"""The frames of a run so far, from any of which it can go on in another way."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkwork.errors import ModelError, SimulationError
from linkwork.model.handles import UnknownName
from linkwork.model.pose import Array
from linkwork.model.results.channels import select
from linkwork.view.drawing.cast import Moment
from linkwork.view.live.knobs import Knob
from linkwork.view.runner import Runner

MOST_BYTES = 2**28  # beyond which the oldest frames are forgotten
MOST_CHANNELS = 3000  # of a world that has more, only the plotted one is kept
SNAPSHOT_EVERY = 30  # frames
_OVERHEAD = 2000  # bytes, of a frame's Python objects


@dataclass(slots=True)
class Frame:
    moment: Moment
    duration: float  # [s] since the frame before
    columns: Mapping[str, int]
    row: Array
    settings: Sequence[float] = ()  # of the knobs, from here on
    snapshot: bytes | None = None  # with those settings

    @property
    def weight(self) -> int:
        arrays = (self.row, *(each for each in self.moment if isinstance(each, np.ndarray)))
        return _OVERHEAD + sum(array.nbytes for array in arrays) + len(self.snapshot or b"")


class Timeline:
    """The world is in the state of the last frame, unless a step has failed since."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._world = runner, runner.world
        self._world.assemble()
        self._start = self._world.snapshot()
        self.knobs: list[Knob] = []
        self.channels: list[str] = []  # all that the world has, once it has taken a step
        self.plotted = "energy"
        self._begin()

    def _begin(self) -> None:
        self.frames = [Frame(self._runner.moment(), 0.0, {}, np.empty(0), self._settings())]
        self.failure: SimulationError | ModelError | None = None
        self._weight, self._unsaved = 0, SNAPSHOT_EVERY  # frames since the last snapshot

    def _settings(self) -> list[float]:
        return [knob.read() for knob in self.knobs]

    def attach(self, knobs: list[Knob]) -> None:
        self.knobs = knobs
        settings = self._settings()
        for frame in self.frames:
            frame.settings = settings

    def reset(self) -> None:
        self._world.restore(self._start)
        self._begin()

    def extend(self, duration: float) -> None:
        """Add a frame, or else set `failure`."""
        last = self.frames[-1]
        if self._unsaved >= SNAPSHOT_EVERY:
            last.snapshot, self._unsaved = self._world.snapshot(), 0
            self._weight += len(last.snapshot)
        few = len(self.channels) <= MOST_CHANNELS
        try:
            result = self._runner.advance(duration, None if few else self._still_plotted())
        except (SimulationError, ModelError) as error:
            self.failure = error
            return
        columns = last.columns if last.columns == result._columns else result._columns
        if few:
            self.channels = result.channels
        if not last.columns:
            last.columns, last.row = columns, result._values[0].copy()
        row = result._values[-1].copy()
        self.frames.append(Frame(self._runner.moment(), duration, columns, row, self._settings()))
        self._weight += self.frames[-1].weight
        self._unsaved += 1
        self._forget()

    def _still_plotted(self) -> list[str]:
        """A callback may have removed its owner."""
        try:
            return list(select(self._world, self.plotted))
        except UnknownName:
            return []

    def _forget(self) -> None:
        """The first frame that is kept has a snapshot."""
        while self._weight > MOST_BYTES:
            kept = next((i for i, frame in enumerate(self.frames) if i and frame.snapshot), 0)
            if not kept:
                return
            self._weight -= sum(frame.weight for frame in self.frames[:kept])
            del self.frames[:kept]

    def turn(self, index: int, knob: Knob, value: float) -> None:
        """Set a knob at this frame. The frames after it are dropped."""
        if index < len(self.frames) - 1 or self.failure:
            self._return_to(index)
        if knob.write and not math.isnan(knob.read()):
            knob.write(value)
        self.frames[-1].settings, self._unsaved = self._settings(), SNAPSHOT_EVERY

    def _return_to(self, index: int) -> None:
        del self.frames[index + 1 :]
        saved = next(i for i in range(index, -1, -1) if self.frames[i].snapshot)
        self._world.restore(self.frames[saved].snapshot or b"")
        for frame in self.frames[saved + 1 :]:
            self._runner.advance(frame.duration)
        self.failure, self._weight = None, sum(frame.weight for frame in self.frames)

    def index_at(self, time: float) -> int:
        """Of the nearest frame."""
        after = bisect_left(self.frames, time, key=lambda frame: frame.moment.time)
        near = range(max(after - 1, 0), min(after + 1, len(self.frames)))
        return min(near, key=lambda index: abs(self.frames[index].moment.time - time))

    def series(self, first: int, last: int) -> tuple[Array, Array]:
        """The times and the plotted values of those of these frames that have it."""
        name = self.plotted
        frames = [frame for frame in self.frames[first : last + 1] if name in frame.columns]
        times = np.array([frame.moment.time for frame in frames])
        values = np.array([frame.row[frame.columns[name]] for frame in frames])
        return times[np.isfinite(values)], values[np.isfinite(values)]
