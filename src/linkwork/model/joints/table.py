"""The part of a world that owns the rows of its joints and springs."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from linkwork.kernels.engine import Engine
from linkwork.model import checks
from linkwork.model.handles import Registry
from linkwork.model.joints.softness import checked_softness

if TYPE_CHECKING:
    from linkwork.model.joints.connection import Connection, Draft
    from linkwork.model.joints.joint import Joint

_DEFAULTS: dict[str, checks.Check[Any]] = {
    "softness": checked_softness,
    "limit_softness": checked_softness,
    "tolerance": checks.threshold,
    "angle_tolerance": checks.threshold,
}


class JointTable:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.named: Registry[Joint] = Registry("joint")
        self.defaults: Mapping[str, Any] = MappingProxyType({})
        self._by_row: list[Connection | None] = [None]
        self.age = 0  # that of the next joint
        self._ranked = 0  # the revision that `_rank` is of
        self._rank = (0, 0)

    def set_defaults(self, defaults: Any) -> None:
        if defaults is not None and not isinstance(defaults, Mapping):
            wanted = "a dict, such as {'tolerance': 1e-3}"
            raise checks.refusal("World", "joint_defaults", wanted, defaults)
        checked = {}
        for key, value in (defaults or {}).items():
            if key not in _DEFAULTS:
                raise checks.unknown_option("joint_defaults", key, _DEFAULTS)
            checked[key] = _DEFAULTS[key]("joint_defaults", key, value)
        self.defaults = MappingProxyType(checked)

    def add(self, connection: Connection, draft: Draft) -> None:
        engine, parent, child = self._engine, connection._parent, connection._child
        record, row = draft.record, engine.joints.add()
        record.parent, record.child, record.age = parent._row, child._row, self.age
        self.age += 1
        engine.joints.records[row] = record
        engine.relink_joint(row)
        for direction, axis in draft.axes.items():
            axis.joint = row
            engine.edit_axis(row, direction)
            engine.axes.records[engine.joints.records[row].axes[direction]] = axis
        connection._row, connection._draft = row, None
        self._by_row[row : row + 1] = (connection,)
        parent._link(connection)
        child._link(connection)

    def remove(self, connection: Connection) -> None:
        self._engine.remove_joint(connection._row)
        self._by_row[connection._row] = None
        connection._parent._unlink(connection)
        connection._child._unlink(connection)

    def at_row(self, row: int) -> Connection | None:
        return self._by_row[row]

    def rank(self) -> tuple[int, int]:
        """The degrees of freedom and the redundant rows. Each `Joint.redundant` is then set."""
        if self._ranked != self._engine.world.revision:
            self._rank = self._engine.rank()
            self._ranked = self._engine.world.revision
        return self._rank

    def redundant(self) -> list[Joint]:
        self.rank()
        flags = self._engine.joints.rows["redundant"]
        return [joint for joint in self.named.values() if flags[joint._row] and joint.enabled]
