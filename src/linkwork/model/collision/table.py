"""The part of a world that keeps the kernels' colliders in step with its bodies' shapes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import ORIGIN, UNTURNED, Frame, inverse
from linkwork.kernels.algebra.vectors import ZERO, norm
from linkwork.kernels.engine import Engine
from linkwork.kernels.engine.cores import Core
from linkwork.kernels.records.world import BodyKind
from linkwork.model.bodies.shapes import Shape
from linkwork.model.frames import frame_in, put_frame

if TYPE_CHECKING:
    from linkwork.model.bodies.body import Body


class Entry(NamedTuple):
    """What a collider was made from."""

    body: Body
    shape: Shape
    core: Core
    principal: Frame


class Rule(NamedTuple):
    """Two bodies that never collide, or a shape of each that do whatever the filters say."""

    first: Body
    second: Body
    shapes: tuple[Shape, Shape] | None = None
    friction: float = 0.0


def cores_of(who: Body, shapes: Iterable[Shape], kind: int) -> list[tuple[Shape, Core]]:
    """Of the shapes that collide. This reads mesh files, so call it before changing a world."""
    try:
        if who._world._space.flat:
            return [(s, s._outline) for s in shapes if s.collide]
        return [(s, s._core_on(kind == BodyKind.STATIC)) for s in shapes if s.collide]
    except ModelError as error:
        raise ModelError(f"{who}: {error}") from None


def put_placing(record: Any, core: Core, frame: Frame) -> None:
    """Give a `Collider` its frame, from that of its shape."""
    if core.centre != ZERO or core.turn is not UNTURNED:
        frame @= Frame(core.centre, core.turn)
    put_frame(record.frame, frame)
    record.lever = norm(frame.position) + core.span


class ColliderTable:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.entries: dict[int, Entry] = {}  # by row
        self.rules: dict[Rule, int] = {}  # and their rows
        self._rows: dict[Body, list[int]] = {}
        self._rules_on: dict[Body, list[Rule]] = {}

    def update(self, body: Body) -> None:
        """After its shapes, its kind or its mass centre changed. Like shapes keep their rows."""
        record, stale = body._record(), self._rows.get(body, [])
        if not stale and not body._stated.shapes:
            return
        principal = frame_in(record.principal)
        wanted = cores_of(body, body._stated.shapes, record.kind)
        had = {(id(self.entries[row].shape), self.entries[row].principal): row for row in stale}
        rows = []
        for shape, core in wanted:
            row = had.pop((id(shape), principal), 0)
            if not row or self.entries[row].core is not core:
                row = self._add(Entry(body, shape, core, principal))
            rows.append(row)
        self._rows[body] = rows
        if gone := sorted({*stale} - {*rows}):
            self._free(gone)
            for rule in [rule for rule in self.rules_on(body) if rule.shapes]:
                self.remove_rule(rule)
                self.add_rule(rule)

    def _add(self, entry: Entry) -> int:
        body, shape, core, principal = entry
        row = self._engine.add_collider(core, body._row)
        record, frame = self._engine.colliders.records[row], shape.pose._frame
        put_placing(record, core, frame if principal == ORIGIN else inverse(principal) @ frame)
        record.friction, record.restitution = shape.friction, shape.restitution
        record.group, record.mask = shape.group, shape.mask
        record.condim, record.priority = shape.condim or 0, shape.priority
        self.entries[row] = entry
        return row

    def _free(self, rows: Iterable[int]) -> None:
        for row in rows:
            self._engine.remove_collider(row)
            del self.entries[row]

    def remove(self, body: Body) -> None:
        for rule in self.rules_on(body):
            self.remove_rule(rule)
        self._rules_on.pop(body, None)
        self._free(self._rows.pop(body, ()))

    def _row_of(self, body: Body, shape: Shape) -> int:
        return next((r for r in self._rows.get(body, ()) if self.entries[r].shape is shape), 0)

    def add_rule(self, rule: Rule) -> None:
        """One about a shape that its body lacks is dropped."""
        first, second, shapes, friction = rule
        rows = first._row, second._row
        if shapes:
            rows = self._row_of(first, shapes[0]), self._row_of(second, shapes[1])
        if rule in self.rules or first is second or (shapes and 0 in rows):
            return
        self.rules[rule] = row = self._engine.pair_rules.add()
        record = self._engine.pair_rules.records[row]
        (record.first, record.second), record.forced, record.friction = rows, bool(shapes), friction
        for body in (first, second):
            self._rules_on.setdefault(body, []).append(rule)
        self._engine.refilter()

    def remove_rule(self, rule: Rule) -> None:
        self._engine.refilter()
        self._engine.pair_rules.free(self.rules.pop(rule))
        for body in (rule.first, rule.second):
            self._rules_on[body].remove(rule)

    def rules_on(self, body: Body) -> list[Rule]:
        return list(self._rules_on.get(body, ()))

    def exclusions(self, body: Body) -> dict[Body, Rule]:
        """By the other body."""
        rules = (rule for rule in self.rules_on(body) if not rule.shapes)
        return {rule.second if rule.first is body else rule.first: rule for rule in rules}

    def exclude(self, first: Body, second: Body) -> None:
        if Rule(second, first) not in self.rules:
            self.add_rule(Rule(first, second))

    def set_exclusions(self, body: Body, others: list[Body]) -> None:
        for other, rule in self.exclusions(body).items():
            if other not in others:
                self.remove_rule(rule)
        for other in others:
            self.exclude(body, other)
