"""The part of a world that owns its bodies."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import ORIGIN, STILL, Frame, Quat, Twist, inverse
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.records.world import BodyKind
from linkwork.model.bodies.body import Body, check_motion, put_state
from linkwork.model.bodies.mass import NO_MASS, Stated, resolve
from linkwork.model.collision.table import cores_of
from linkwork.model.frames import put_frame
from linkwork.model.handles import UNADDED, Registry
from linkwork.model.joints.connection import Connection
from linkwork.model.pose import Array, frozen

if TYPE_CHECKING:
    from linkwork.model.world import World

GROUND = "ground"


class BodyTable:
    def __init__(self, world: World) -> None:
        self._world, self._engine = world, world._engine
        self.named: Registry[Body] = Registry("body")
        self.ground = self.new(GROUND)
        self.ground._row, self.ground._stated = 0, Stated(None, None, None, ())
        self._by_row: list[Body | None] = [self.ground]
        self._last = (BodyKind.STATIC.value, self.ground._stated, NO_MASS)

    def new(self, name: str) -> Body:
        """A handle without a row, which errors can already name."""
        body = Body()
        body._world, body._name, body._row, body._links = self._world, name, UNADDED, ()
        return body

    def add(self, body: Body, kind: int, frame: Frame, twist: Twist, stated: Stated) -> Body:
        if body._name == GROUND:
            raise ModelError("The name 'ground' stands for world.ground. Choose another.")
        self.named._check_free(body._name)
        if twist is not STILL:
            check_motion(body, kind, twist)
        if kind != self._last[0] or stated != self._last[1]:  # a run of like bodies shares these
            dynamic, flat = kind == BodyKind.DYNAMIC, self._world._space.flat
            self._last = (kind, stated, resolve(body, stated, dynamic, flat))
        if stated.shapes:
            cores_of(body, stated.shapes, kind)
        _, body._stated, (mass, moments, principal) = self._last
        body._row = row = self._engine.add_body()
        record = self._engine.relink_body(row)
        record.kind, record.mass, record.moments[:] = kind, mass, moments
        if principal is ORIGIN and twist is STILL:
            put_frame(record.pose, frame)
        else:
            put_frame(record.principal, principal)
            put_state(record, principal, frame, twist)
        self._by_row[row : row + 1] = (body,)
        self.named._enter(body)
        if not mass and kind == BodyKind.DYNAMIC:
            self._world._articulations.note_mass(body, True)
        if stated.shapes:
            self._world._colliders.update(body)
        return body

    def remove(self, body: Body) -> None:
        if self._world._events is None:  # they name bodies by their rows until they are read
            self._world._events = self._world.events
        self._world._colliders.remove(body)
        self._engine.remove_body(body._row)
        self._by_row[body._row] = None
        self._world._articulations.note_mass(body, False)
        self.named._leave(body)

    def at_row(self, row: int) -> Body | None:
        return self._by_row[row]

    def change_kind(self, body: Body, kind: int) -> None:
        record = self._engine.relink_body(body._row)
        record.kind, record.applied = kind, (ZERO, ZERO)
        if kind == BodyKind.STATIC:
            record.twist = STILL
        self._world._colliders.update(body)
        for link in body._links:
            if isinstance(link, Connection):
                link._relink()

    def poses(self) -> Array:
        rows = np.array([body._row for body in self.named._things.values()], np.intp)
        # The algebra works on whole columns as it does on numbers.
        pose, principal = (
            Frame(Vec3(*field["position"][rows].T), Quat(*field["orientation"][rows].T))
            for field in (self._engine.bodies.rows[name] for name in ("pose", "principal"))
        )
        position, orientation = pose @ inverse(principal)
        return frozen(np.column_stack((*position, *orientation)))
