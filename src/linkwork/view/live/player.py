"""Play, pause, scrub and reset, apart from any page that shows them."""

import time

from linkwork.view import page
from linkwork.view.drawing.picture import Artist
from linkwork.view.live.knobs import Knob, knobs
from linkwork.view.live.timeline import Frame, Timeline
from linkwork.view.runner import Runner

PREVIEW = 3.0  # seconds of play that are simulated ahead, so that the camera takes in the motion
PATIENCE = 1.0  # [s] that this may take
LONGEST_TICK = 0.1  # [s]; a world that cannot keep up plays more slowly, and the page stays alive


class Player:
    """With a `duration` [s] it pauses after that long, and otherwise plays on."""

    def __init__(self, runner: Runner, duration: float | None) -> None:
        world, self._runner = runner.world, runner
        self.timeline = Timeline(runner)
        self._end = None if duration is None else world.time + duration
        expected = duration or (world._settings.end_time or 0.0) - world.time
        self.speed = 1 / page.slowdown(expected)  # seconds of the world for each of play
        self.playing = True
        self._clock = world.time  # the time that is due
        self._extend()  # this may have to build kernels
        self._run_to(world.time + PREVIEW * self.speed, PATIENCE)
        self.artist = Artist([frame.moment for frame in self.timeline.frames])
        self.timeline.attach(knobs(world, self.artist.framing.size))

    @property
    def index(self) -> int:
        return self.timeline.index_at(self._clock)

    @property
    def frame(self) -> Frame:
        """The one that is shown."""
        return self.timeline.frames[self.index]

    @property
    def _latest(self) -> float:
        return self.timeline.frames[-1].moment.time

    @property
    def _over(self) -> bool:
        ended = self._end is not None and self._end - self._latest < 1e-6 * self.speed / page.RATE
        return ended or self.timeline.failure is not None

    def _extend(self) -> None:
        frame = self._runner.frame(self.speed / page.RATE)
        self.timeline.extend(frame if self._end is None else min(frame, self._end - self._latest))

    def _run_to(self, goal: float, patience: float) -> None:
        deadline = time.monotonic() + patience
        while self._latest < goal and not self._over and time.monotonic() < deadline:
            self._extend()

    def tick(self, elapsed: float) -> None:
        """Let so many seconds of play pass."""
        if self.playing:
            due = self._clock + min(elapsed, LONGEST_TICK) * self.speed
            self._run_to(due, LONGEST_TICK)
            self._clock = min(due, self._latest)
            self.playing = not (self._over and due >= self._latest)

    def toggle(self) -> None:
        """Play or pause. At the end of a run, play it again."""
        self.playing = not self.playing
        if self.playing and self._over and self.frame is self.timeline.frames[-1]:
            self._clock = self.timeline.frames[0].moment.time

    def scrub(self, to: float) -> None:
        self.playing = False
        self._clock = self.timeline.frames[self.timeline.index_at(to)].moment.time

    def reset(self) -> None:
        self.timeline.reset()
        self._clock = self._latest

    def turn(self, knob: Knob, value: float) -> None:
        self.timeline.turn(self.index, knob, value)
        self._clock = self._latest
