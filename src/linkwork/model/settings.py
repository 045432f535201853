"""How a world is stepped."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Solver
from linkwork.model import checks

JOINT_SOLVERS = {"auto": Solver.AUTO, "direct": Solver.DIRECT, "iterated": Solver.ITERATED}
MOST_SUBSTEPS = 1_000_000


@dataclass(frozen=True, kw_only=True, slots=True)
class Realtime:
    """The second-order stepper for games, robots and learning.

    `substeps` in each step are chosen for each island, unless a number is given. `joints` says how
    an island is solved: "direct" is exact, "iterated" is soft but quick on meshes such as nets,
    and "auto" chooses between them.
    """

    substeps: int | None = None
    joints: str = "auto"
    sleep: bool = False
    threads: int = 1

    def __post_init__(self) -> None:
        if self.substeps is not None:
            substeps = checks.whole("Realtime", "substeps", self.substeps, most=MOST_SUBSTEPS)
            object.__setattr__(self, "substeps", substeps)
        checks.choice("Realtime", "joints", self.joints, JOINT_SOLVERS)
        if checks.flag("Realtime", "sleep", self.sleep):
            raise ModelError("Realtime: bodies cannot sleep in this version. Leave out sleep=True.")
        if checks.whole("Realtime", "threads", self.threads) > 1:
            raise ModelError(
                f"Realtime: a world steps on one thread in this version, got threads="
                f"{self.threads}. Separate worlds can step in threads of their own."
            )


@dataclass(slots=True)
class RunSettings:
    """What a model file says of its run. `World.simulate` falls back on these."""

    name: str | None = None
    end_time: float | None = None
    step: float | None = None
    output_step: float | None = None
    ignored: tuple[str, ...] = ()  # what the file holds and the world does not
    checks: Mapping[str, Any] = field(default_factory=dict)  # what its results must agree with
    unused: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # parameters and points
