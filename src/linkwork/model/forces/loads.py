"""Constant forces and torques on one body."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks
from linkwork.model.bodies.body import Body, checked_body
from linkwork.model.handles import UNADDED, Handle, Registry, checked_name
from linkwork.model.pose import Array, Spin, Vector

if TYPE_CHECKING:
    from linkwork.model.world import World


class Load(Handle):
    """A constant load on a body. It acts while the body is dynamic."""

    __slots__ = ("_body", "_enabled", "_local", "_point", "_vector")
    _enabled: bool
    _local: bool
    _vector: Vec3

    def __init__(
        self,
        body: Body,
        vector: Spin,
        *,
        local: bool = False,
        name: str | None = None,
        enabled: bool = True,
    ) -> None:
        self._row, self._name = UNADDED, checked_name(type(self).__name__, name)
        self._body = checked_body(self, "body", body)
        self._world, self._point = body._world, ZERO
        if body is self._world.ground:
            raise checks.refusal(self, "body", "one that can move", body)
        self.vector, self.local, self.enabled = vector, local, enabled

    def _wrench(self) -> Wrench:
        return Wrench(ZERO, self._vector)

    def _write(self) -> None:
        if self._row != UNADDED:
            record = self._engine().tune_load(self._row)
            record.enabled, record.local = self._enabled, self._local
            record.wrench, record.point = self._wrench(), self._point

    def _read_back(self) -> None:
        """After its row was overwritten."""
        record = self._engine().loads.records[self._row]
        self._enabled, self._local, self._point = record.enabled, record.local, Vec3(*record.point)
        self._vector = Vec3(
            *getattr(record.wrench, "force" if isinstance(self, Force) else "torque")
        )

    def _add(self, world: World, registry: Registry[Any]) -> None:
        self._check_addable(world)
        checked_body(self, "body", self._body)
        registry._check_free(self._name)
        self._row = world._engine.add_load(self._body._row)
        self._write()
        self._body._link(self)
        registry._enter(self)

    def _remove(self) -> None:
        self._engine().remove_load(self._body._row, self._row)
        self._body._unlink(self)
        self._world._forces._leave(self)
        super()._remove()

    @property
    def body(self) -> Body:
        """The body that it acts on."""
        self._check_present()
        return self._body

    @property
    def vector(self) -> Any:
        """The force [N] or the torque [N m]: in world axes, or in body axes if `local`."""
        self._check_present()
        space = self._world._space
        return (space.show if isinstance(self, Force) else space.show_spin)(self._vector)

    @vector.setter
    def vector(self, value: Spin) -> None:
        check = self._world._space.vector if isinstance(self, Force) else self._world._space.spin
        self._vector = check(self, "vector", value)
        self._write()

    @property
    def local(self) -> bool:
        """Whether `vector` is in body axes, and so turns with the body."""
        self._check_present()
        return self._local

    @local.setter
    def local(self, value: bool) -> None:
        self._local = checks.flag(self, "local", value)
        self._write()

    @property
    def enabled(self) -> bool:
        """Whether it acts."""
        self._check_present()
        return self._enabled

    @enabled.setter
    def enabled(self, value: bool) -> None:
        self._enabled = checks.flag(self, "enabled", value)
        self._write()


class Torque(Load):
    """A constant torque [N m] on a body."""

    __slots__ = ()


class Force(Load):
    """A constant force [N] on a point of a body, which it moves with.

    The point is `at` in the world, or `point` in body axes; by default the mass centre.
    """

    __slots__ = ()

    def __init__(
        self,
        body: Body,
        vector: Vector,
        *,
        at: Vector | None = None,
        point: Vector | None = None,
        local: bool = False,
        name: str | None = None,
        enabled: bool = True,
    ) -> None:
        super().__init__(body, vector, local=local, name=name, enabled=enabled)
        if at is not None and point is not None:
            raise checks.refusal(self, "point", "left out when at is given", point)
        if at is not None:
            self.at = at
        else:
            self.point = body.center_of_mass if point is None else point

    def _wrench(self) -> Wrench:
        return Wrench(self._vector, ZERO)

    @property
    def point(self) -> Array:
        """Where it acts, in body axes [m]."""
        self._check_present()
        return self._world._space.show(self._point)

    @point.setter
    def point(self, value: Vector) -> None:
        self._point = self._world._space.vector(self, "point", value)
        self._write()

    @property
    def at(self) -> Array:
        """Where that point is in the world now [m]."""
        return self.body.to_world(self._point)

    @at.setter
    def at(self, value: Vector) -> None:
        self.point = self.body._to_local(self._world._space.vector(self, "at", value))
