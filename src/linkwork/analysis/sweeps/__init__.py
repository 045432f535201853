"""One model, run for many sets of parameters."""

from linkwork.analysis.sweeps.cases import Run
from linkwork.analysis.sweeps.running import sweep

__all__ = ["Run", "sweep"]
