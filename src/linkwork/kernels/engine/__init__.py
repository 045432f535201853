"""The one door from Python to the kernels."""

from linkwork.kernels.engine.engine import Engine, Report

__all__ = ["Engine", "Report"]
