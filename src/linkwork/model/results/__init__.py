"""Runs that record channels, and what they give."""

from linkwork.model.results.result import Result
from linkwork.model.results.run import simulate

__all__ = ["Result", "simulate"]
