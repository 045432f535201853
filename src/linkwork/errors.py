"""What Linkwork raises and warns."""

from typing import Any


class LinkworkError(Exception):
    """The base of every error that Linkwork raises."""


class ModelError(LinkworkError, ValueError):
    """Bad input. The call that raised it changed nothing."""


class SimulationError(LinkworkError):
    """A step failed. The world stays at its last good state.

    `result` holds the rows so far when the step was part of `World.simulate`, else `None`.
    """

    result: Any = None


class LinkworkWarning(UserWarning):
    """The simulation goes on, but not quite as the model asked."""
