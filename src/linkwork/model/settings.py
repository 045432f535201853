"""How a world is stepped."""

import math
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.engine.marching import Scheme
from linkwork.kernels.engine.threads import MOST_THREADS
from linkwork.kernels.records.world import Solver
from linkwork.model import checks

JOINT_SOLVERS = {"auto": Solver.AUTO, "direct": Solver.DIRECT, "iterated": Solver.ITERATED}
MOST_SUBSTEPS = 1_000_000
DEFAULT_TOLERANCE, DEFAULT_RHO_INF = 1e-8, 0.8

_RANGES = {
    "tolerance": (1e-12, 0.1, "from 1e-12 to 0.1"),
    "step": (sys.float_info.min, math.inf, "greater than 0"),
    "rho_inf": (0.0, 1.0, "from 0 to 1"),
    "alpha": (-1 / 3 - 1e-6, 0.0, "from -1/3 to 0"),
}


@dataclass(frozen=True, kw_only=True, slots=True)
class Realtime:
    """The second-order stepper for games, robots and learning.

    `substeps` in each step are chosen for each island, unless a number is given. `joints` says how
    an island is solved: "direct" is exact, "iterated" is soft but quick on meshes such as nets,
    and "auto" chooses between them. It chooses in the same way for contacts among loose bodies.
    With `sleep`, bodies that have come to rest cost no time until something disturbs them.
    Islands that do not touch advance on up to `threads` threads, with the same bits as on one.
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
        checks.flag("Realtime", "sleep", self.sleep)
        threads = checks.whole("Realtime", "threads", self.threads, most=MOST_THREADS)
        object.__setattr__(self, "threads", threads)


@dataclass(frozen=True, kw_only=True, slots=True)
class Precise:
    """The implicit stepper for engineering. It locates stops, sticking and breaks in time.

    By default it chooses its own steps, at fifth order. `tolerance` is the error that each may
    add, as a share of the mechanism's size and of its speed; 1e-8 if left out.

    With a `step` [s] it is the second-order generalized-alpha method. `rho_inf`, from 0 to 1, is
    what a step leaves of a vibration that is much too fast for it; 0.8 if left out. `alpha`, from
    -1/3 to 0, chooses the HHT method instead, whose `rho_inf` is (1 + alpha) / (1 - alpha).
    """

    tolerance: float | None = None
    step: float | None = None
    rho_inf: float | None = None
    alpha: float | None = None

    def __post_init__(self) -> None:
        given = {key: value for key, value in asdict(self).items() if value is not None}
        for key, value in given.items():
            object.__setattr__(self, key, number := checks.finite("Precise", key, value))
            least, most, wanted = _RANGES[key]
            if not least <= number <= most:
                raise checks.refusal("Precise", key, wanted, value)
        if "step" in given and "tolerance" in given:
            raise ModelError(
                "Precise: a tolerance chooses the steps, so there cannot also be a fixed step. "
                "Give one of them. To bound the chosen steps, pass step= to simulate."
            )
        if "rho_inf" in given and "alpha" in given:
            raise ModelError("Precise: rho_inf and alpha say the same. Give one of them.")
        for key in ("rho_inf", "alpha"):
            if key in given and "step" not in given:
                raise ModelError(
                    f"Precise: {key} is the damping of a fixed step. Give a step, or leave it out."
                )
        if "step" not in given:
            object.__setattr__(self, "tolerance", self.tolerance or DEFAULT_TOLERANCE)
        elif "rho_inf" not in given and "alpha" not in given:
            object.__setattr__(self, "rho_inf", DEFAULT_RHO_INF)

    def _scheme(self) -> Scheme:
        if self.step is None:
            return Scheme(self.tolerance or DEFAULT_TOLERANCE, math.inf)
        if (rho := self.rho_inf) is None:
            return Scheme(0.0, self.step, 0.0, -(self.alpha or 0.0))
        return Scheme(0.0, self.step, (2.0 * rho - 1.0) / (rho + 1.0), rho / (rho + 1.0))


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
