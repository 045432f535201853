"""What a check finds."""

from collections.abc import Iterable
from typing import NamedTuple

from linkwork.model.joints.joint import Joint

LEVELS = ERROR, WARNING, INFO = "error", "warning", "info"


class Finding(NamedTuple):
    """One thing to know about a model.

    `level` is "error", "warning" or "info". `code` says which check found it, and `subject` is the
    name of the body, joint, force or reference concerned, or "" for the whole model.
    """

    level: str
    code: str
    subject: str
    message: str


class Findings(list[Finding]):
    """What `World.check` gives: a list with errors first, then warnings, then the rest.

    `degrees_of_freedom`, `redundant_constraints` and `redundant_joints` are as on the world, but
    for the pose in which its joints are closed.
    """

    def __init__(
        self, found: Iterable[Finding], freedoms: int, repeats: int, joints: list[Joint]
    ) -> None:
        super().__init__(sorted(found, key=lambda finding: LEVELS.index(finding.level)))
        self.degrees_of_freedom = freedoms
        self.redundant_constraints = repeats
        self.redundant_joints = joints


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def series(words: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
