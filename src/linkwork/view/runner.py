"""Advances a world a frame at a time, in the steps that `World.simulate` takes."""

from collections.abc import Callable, Sequence

from linkwork.errors import SimulationError
from linkwork.model.results import Result
from linkwork.model.results.run import step_length
from linkwork.model.settings import Precise
from linkwork.model.world import World
from linkwork.view import page
from linkwork.view.drawing.cast import Moment
from linkwork.view.survey import Survey


class Runner:
    def __init__(self, world: World, step: float | None) -> None:
        self.world, self._step = world, step
        self._grid: float | None = step_length(world, step)
        if isinstance(world.solver, Precise) and not (step or world.solver.step):
            self._grid = world._settings.step
        self.moment = Survey(world).moment

    def frame(self, wanted: float) -> float:
        """The nearest time that whole steps fill [s]."""
        return self._grid * max(1, round(wanted / self._grid)) if self._grid else wanted

    def advance(self, duration: float, channels: Sequence[str] | None = ()) -> Result:
        """Gives the rows of the start and of the end."""
        return self.world.simulate(
            duration, step=self._step, output_step=duration, channels=channels
        )

    def film(
        self, duration: float, progress: Callable[[float], object] | None = None
    ) -> tuple[list[Moment], SimulationError | None]:
        """The frames of a run, and what ended it early."""
        self.world.assemble()
        moments = [self.moment()]
        frame = self.frame(duration / page.frame_count(duration, moments[0]))
        try:
            while (left := duration - (len(moments) - 1) * frame) > 1e-9 * duration:
                self.advance(frame if left > frame * (1 - 1e-9) else left)
                moments.append(self.moment())
                if progress:
                    progress(min(1.0, (len(moments) - 1) * frame / duration))
        except SimulationError as error:
            return moments, error
        return moments, None
