"""The integers of a tree: which link, segment and dof is whose."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from linkwork.kernels.records.tree import Turning
from linkwork.kernels.records.world import Direction, Radial

LINK_FIELDS = ("body", "joint", "parent", "segment", "reverse")
SEGMENT_FIELDS = ("parent", "link", "first", "middle", "last", "turning", "reverse")
DOF_FIELDS = ("joint", "direction", "segment", "slot")

_SLIDES = (Direction.DX, Direction.DY, Direction.DZ)
_ANGLES = (Direction.AX, Direction.AY, Direction.AZ)


class Freedom(NamedTuple):
    """A joint's free directions, in the order of its dofs."""

    slides: tuple[int, ...]
    turns: tuple[int, ...]


FLOATING = Freedom(_SLIDES, _ANGLES)


def freedom(joint: Any) -> Freedom | None:
    """Of a `Joint` record; `None` unless it is slides and then a hinge, a cardan or a ball."""
    if joint.radial in (Radial.LENGTH, Radial.COUPLING):
        return None
    return _freedom(joint.fixed, joint.first_axis, joint.second_axis, joint.cardan)


@cache
def _freedom(fixed: int, first: int, second: int, cardan: bool) -> Freedom | None:
    slides, turns = (tuple(d for d in group if not fixed >> d & 1) for group in (_SLIDES, _ANGLES))
    if fixed >> Direction.RADIAL or cardan != (len(turns) == Turning.CARDAN):
        return None
    return Freedom(slides, (_ANGLES[first], _ANGLES[second]) if cardan else turns)


class Branch(NamedTuple):
    """A reduced joint, from the body nearer the base to the one that it carries."""

    inner: int
    outer: int
    reverse: bool  # the outer body is the joint's parent
    freedom: Freedom
    age: int = 0  # as `Joint.age`


class Plan:
    """Rows of `Link`s, `Segment`s and `Dof`s, as tuples of the fields named above."""

    def __init__(self, root: int, floating: bool, branches: Iterable[tuple[int, Branch]]) -> None:
        """`branches` are the joints, each after the one that carries its inner body."""
        self.root, self.floating, self.nq = root, floating, 0
        self.links: list[tuple[int, ...]] = [(0 if floating else root, 0, 0, 0, False)]
        self.segments: list[tuple[int, ...]] = [(0, 0, 0, 0, 0, Turning.NONE, False)]
        self.dofs: list[tuple[int, ...]] = []
        self.link_of = {0 if floating else root: 0}  # by body
        self.slices: dict[int, tuple[slice, slice]] = {}  # of q and qd, by joint; 0 is the root's
        self._segment_of = [0]
        if floating:
            self._add(0, Branch(0, root, False, FLOATING))
        self.branches = dict(branches)  # by joint, in the order of q
        for joint, branch in self.branches.items():
            self._add(joint, branch)

    def _add(self, joint: int, branch: Branch) -> None:
        slides, turns = branch.freedom
        link, parent = len(self.links), self.link_of[branch.inner]
        segment, first, slot = self._segment_of[parent], len(self.dofs), self.nq
        if slides or turns:
            middle, ball = first + len(slides), len(turns) == Turning.BALL
            row = (segment, link, first, middle, middle + len(turns), len(turns), branch.reverse)
            segment = len(self.segments)
            self.segments.append(row)
            for i, direction in enumerate(slides + turns):
                place = slot + (min(i, len(slides)) if ball else i)
                self.dofs.append((joint, direction, segment, place))
            self.nq += len(slides) + len(turns) + ball
        self.slices[joint] = (slice(slot, self.nq), slice(first, len(self.dofs)))
        self.links.append((branch.outer, joint, parent, segment, branch.reverse))
        self.link_of[branch.outer] = link
        self._segment_of.append(segment)

    def joint_of(self, dof: int) -> int:
        return self.dofs[dof][DOF_FIELDS.index("joint")]

    def dofs_under(self, body: int) -> set[int]:
        """The dofs between the base and a body; none if it is no link."""
        found: set[int] = set()
        segment = self._segment_of[self.link_of.get(body, 0)]
        while segment:
            segment, _, first, _, last, *_ = self.segments[segment]
            found.update(range(first, last))
        return found
