"""A run that can be taken again: where it began, its steps, and the edits between them."""

from __future__ import annotations

import math
import os
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from linkwork.errors import ModelError, SimulationError
from linkwork.model import checks
from linkwork.model.results.writing import whole_binary_file
from linkwork.model.state.envelope import RECORDING, SNAPSHOT, Bytes
from linkwork.model.world import World

_STEP = np.dtype(
    [("dt", "<f8"), ("longest", "<f8"), ("blow", "<f8"), ("edited", "<u8"), ("hash", "<u8")]
)
_SECTIONS = 3  # of a snapshot
_QUICK = 1  # zlib's level


class Step(NamedTuple):
    dt: float
    longest: float  # that an inner step of `Precise` may be
    blow: float  # for how long `Precise` lets a force of `apply_force` act, at most
    edited: int  # 1 if a snapshot comes before it
    hash: int


class Divergence(NamedTuple):
    """The first `step` of a replay, counted from 1, that did not end in the recorded state. It
    began at `time` [s]."""

    step: int
    time: float

    def __str__(self) -> str:
        return f"Step {self.step}, from t = {self.time:.9g} s, differs from the recording."


def _xor(data: Bytes, key: Bytes) -> bytes:
    words, shared = np.frombuffer(data, np.uint8).copy(), min(len(data), len(key))
    words[:shared] ^= np.frombuffer(key, np.uint8, shared)
    return words.tobytes()


def _key(index: int, before: Bytes) -> Bytes:
    """What a section is coded against. Text that has shifted would only turn to noise."""
    return before if index else b""


class Recording:
    """The steps that a world takes and all edits between them, from `World.record` until `stop`.

    It is a context manager that stops at its end. Its length is the number of steps.
    """

    __slots__ = ("_ended", "_last", "_next", "_pieces", "_steps", "_world")

    def __init__(self, world: World) -> None:
        self._steps: list[Step] = []
        self._pieces: list[
            bytes
        ] = []  # the sections of each snapshot, as they differ from the last
        self._last: list[Bytes] = [b""] * _SECTIONS
        self._ended = world._keep().snapshot(last_step=False)  # the state that the steps lead to
        self._next = self._ended  # and the one that the present step began in
        self._store(self._ended)
        self._world: World | None = world
        world._stepper.recordings[self] = None
        world._stepper.watch()

    def _store(self, snapshot: bytes) -> None:
        sections: list[Bytes] = [*SNAPSHOT.open(snapshot)]
        self._pieces += [
            b"" if bytes(new) == bytes(old) else zlib.compress(_xor(new, _key(i, old)), _QUICK)
            for i, (new, old) in enumerate(zip(sections, self._last, strict=True))
        ]
        self._last = sections

    def _before_step(self, world: World) -> None:
        self._next = world._keep().snapshot(last_step=False, checked=False)

    def _after_step(self, world: World, dt: float) -> None:
        keeper, marcher, edited = world._keep(), world._engine.marcher, self._next != self._ended
        limits = (marcher.scheme.longest, marcher._blow_time) if marcher else (math.inf, math.inf)
        step = Step(dt, *limits, edited, keeper.state_hash())
        ended = keeper.snapshot(last_step=False, checked=False)
        if edited:
            self._store(self._next)
        self._steps.append(step)
        self._ended = ended

    def stop(self) -> None:
        """Record no more."""
        if self._world:
            del self._world._stepper.recordings[self]
        self._world, self._last, self._ended, self._next = None, [], b"", b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __len__(self) -> int:
        return len(self._steps)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Recording of {len(self)} steps>"

    def _snapshots(self) -> Iterator[bytes]:
        sections = [b""] * _SECTIONS
        for number, piece in enumerate(self._pieces):
            index = number % _SECTIONS
            if piece:
                try:
                    sections[index] = _xor(zlib.decompress(piece), _key(index, sections[index]))
                except zlib.error:
                    raise RECORDING.damaged("a snapshot in it cannot be unpacked") from None
            if index == _SECTIONS - 1:
                yield SNAPSHOT.seal(sections)

    def _starts(self) -> Iterator[tuple[World, Step]]:
        """One new world, before each step."""
        snapshots = self._snapshots()
        world = World.from_snapshot(next(snapshots))
        for step in tuple(self._steps):
            if step.edited:
                world.restore(next(snapshots))
            yield world, step

    def play(self) -> Iterator[World]:
        """Take the steps again in a new world, and give that after each. It compares nothing."""
        for world, step in self._starts():
            _take(world, step)
            yield world

    def replay(self) -> Divergence | None:
        """Take the steps again in a new world. Gives the first that differs, or None."""
        for number, (world, step) in enumerate(self._starts(), 1):
            time = world.time
            try:
                _take(world, step)
            except SimulationError:
                return Divergence(number, time)
            if world.state_hash() != step.hash:
                return Divergence(number, time)
        return None

    def _data(self) -> bytes:
        return RECORDING.seal([np.array(self._steps, _STEP).tobytes(), *self._pieces])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write what was recorded so far to a file, which `Recording.load` reads."""
        data = self._data()
        with whole_binary_file(path) as stream:
            stream.write(data)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The recording in a file that `save` wrote."""
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise checks.refusal("Recording.load", "path", "a file's path", path)
        try:
            with Path(os.fsdecode(path)).open("rb") as stream:
                start = stream.read(len(RECORDING.signature))
                return cls._of(start + stream.read() if start == RECORDING.signature else start)
        except OSError as error:
            raise ModelError(f"Cannot read {os.fspath(path)!r}: {error.strerror}.") from error
        except ModelError as error:
            raise ModelError(f"{os.fspath(path)}: {error}") from None

    @classmethod
    def _of(cls, data: bytes) -> Self:
        sections = RECORDING.open(data)
        if not sections or len(sections[0]) % _STEP.itemsize:
            raise RECORDING.damaged("its steps are not whole")
        recording = cls.__new__(cls)
        recording._steps = [Step(*step) for step in np.frombuffer(sections[0], _STEP).tolist()]
        recording._pieces, recording._world = [bytes(piece) for piece in sections[1:]], None
        for number, step in enumerate(recording._steps, 1):
            if not (0.0 < step.dt < math.inf and step.longest > 0.0 and step.blow > 0.0):
                raise RECORDING.damaged(f"its step {number} has no length")
        edits = sum(step.edited > 0 for step in recording._steps)
        if len(recording._pieces) != _SECTIONS * (1 + edits):
            raise RECORDING.damaged("its snapshots do not fit its steps")
        return recording

    def __reduce__(self) -> tuple[object, ...]:
        return self._of, (self._data(),)


def _take(world: World, step: Step) -> None:
    marcher = world._engine.marcher
    limits = {"longest": step.longest, "blow_time": step.blow}
    with marcher.sampling(step.dt, 0, pause=float, **limits) if marcher else nullcontext():
        world.step(step.dt)
