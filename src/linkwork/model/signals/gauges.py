"""Coordinates that formulas read and push along.

Each is made of rows of the joint table that fix nothing and that no user sees. So it reaches loose
bodies and links, in either stepper, as a spring does.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import UNTURNED, Frame
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.records.world import JointState, Radial
from linkwork.model import planar
from linkwork.model.bodies.body import Body
from linkwork.model.formula.parser import Order, Program
from linkwork.model.formula.programs import tabulated
from linkwork.model.handles import Handle, Registry
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.placing import aim_x, aim_z

if TYPE_CHECKING:
    from linkwork.model.world import World


class Span(NamedTuple):
    """A point on each of two bodies, in its body axes."""

    body1: Body
    point1: Vec3
    body2: Body
    point2: Vec3


class Aim(NamedTuple):
    """A unit vector in the axes of the body that carries it."""

    carrier: Body
    axis: Vec3


class Quantity(Enum):
    """What is taken along an `Aim`, of the first body less the second."""

    OFFSET = auto()
    VELOCITY = auto()
    SPIN = auto()


class Instrument(Handle):
    """A named thing that is made of gauges, or that reads those of others.

    It is removed with any of its bodies, and with any instrument that it reads.
    """

    __slots__ = ("_registry", "_rows", "_sources", "_users")

    def _begin(self, world: World, registry: Registry[Any], name: str) -> None:
        registry._check_free(name)
        self._world, self._registry, self._name, self._row = world, registry, name, 0
        self._rows: list[Row] = []
        self._sources: Sequence[Instrument] = ()
        self._users: dict[Instrument, None] = {}

    def _enter(self, sources: Sequence[Instrument] = ()) -> None:
        self._sources = sources
        for source in sources:
            source._users[self] = None
        self._registry._enter(self)

    def _check_apart(self, body1: Body, body2: Body) -> None:
        if body1 is body2:
            raise ModelError(f"{self}: body2 and body1 are both {body1}. Give two different ones.")

    def _remove(self) -> None:
        for user in tuple(self._users):
            if user.alive:
                user._remove()
        for source in self._sources:
            del source._users[self]
        for row in reversed(self._rows):
            row.free()
        self._registry._leave(self)
        super()._remove()

    def _culprit(self) -> Handle:
        """What an error of a step names in place of its rows."""
        return self


class Row(Connection):
    """It starts out idle."""

    __slots__ = ("_owner",)

    def __init__(self, owner: Instrument, parent: Body, child: Body, **fields: Any) -> None:
        self._owner = owner
        record = self._begin(parent, child, {})
        self._name, record.state = owner.name, JointState.DISABLED
        for name, value in fields.items():
            setattr(record, name, value)
        assert self._draft
        self._world._joints.add(self, self._draft)
        owner._rows.append(self)

    def free(self) -> None:
        if signal := self._record().signal:
            self._engine().signals.free(signal)
        super()._remove()

    def _remove(self) -> None:
        self._owner._remove()

    def __str__(self) -> str:
        return str(self._owner._culprit())


class Gauge:
    """One number of the bodies' state: `sign` times a direction of the last of its rows."""

    def __init__(self, rows: Sequence[Row], direction: int, sign: float = 1.0) -> None:
        self._rows, self.row, self.direction, self.sign = rows, rows[-1], direction, sign
        self._signals = self.row._engine().signals
        self.signal = self._signals.add_coordinate(self.row._row, direction)

    def program(self, *, rate: bool) -> Program:
        return scaled([Order(Op.RATE if rate else Op.POSITION, self.signal)], self.sign)

    def read(self, forces: bool = False) -> Any:
        """A `DirectionReading`, which `sign` has yet to multiply."""
        return self.row._read(forces).directions[self.direction]

    def switch(self, acting: bool) -> None:
        """An idle gauge can be read between steps, and is no part of any island."""
        for row in self._rows:
            row.enabled = acting
        if self.signal in self._signals.forces:
            self._signals.relink(self.signal)

    def push(self, force: Program) -> None:
        """Apply a force that raises it. The gauges that the force reads must act."""
        self._signals.set_formula(self.signal, tabulated(scaled(force, self.sign)))


def scaled(program: Program, factor: float, offset: float = 0.0) -> Program:
    """factor * program + offset."""
    times = [Order(Op.CONSTANT, factor), Order(Op.MULTIPLY)] * (factor != 1.0)
    return [*program, *times, *[Order(Op.CONSTANT, offset), Order(Op.ADD)] * (offset != 0.0)]


def tie(owner: Instrument, span: Span, axis: Vec3 | None = None, **fields: Any) -> Row:
    """A row from the second point to the first, whose z is `axis` in the second body.

    In 2D, an `axis` in the plane is its x.
    """
    aim = aim_x if axis and owner._world._space.flat and not axis.z else aim_z
    turn = aim(owner, {"axis": axis}, True)[0] if axis else UNTURNED
    a, b = Frame(span.point2, turn), Frame(span.point1, UNTURNED)
    return Row(owner, span.body2, span.body1, parent_frame=a, child_frame=b, **fields)


def difference(follower: tuple[Row, int], leader: tuple[Row, int], ratio: float) -> Gauge:
    """follower - ratio * leader, for a direction of each of two rows."""
    (a, first), (b, second) = leader, follower
    taps = {"leader": (a._row, first), "follower": (b._row, second)}
    row = Row(a._owner, a._child, b._child, radial=Radial.COUPLING, ratio=ratio, **taps)
    return Gauge((a, b, row), Index.RADIAL)


def length(owner: Instrument, span: Span, sign: float = 1.0) -> Gauge:
    return Gauge([tie(owner, span, radial=Radial.LENGTH)], Index.RADIAL, sign)


def along(owner: Instrument, span: Span, aim: Aim, quantity: Quantity) -> Gauge:
    body1, point1, body2, point2 = span
    flat, spins = owner._world._space.flat, quantity is Quantity.SPIN
    if flat and spins != bool(aim.axis.z):
        what, remedy = ("a turn about x or y", "z") if spins else ("the direction z", "x or y")
        raise planar.only_in_3d(f"{owner}: {what}", f"Use {remedy}.")
    direction = Index.AZ if spins else Index.DX if flat else Index.DZ

    def row(body: Body, point: Vec3, origin: Vec3) -> Row:
        seen = Span(body, point, aim.carrier, origin)
        return tie(owner, seen, aim.axis, rates_only=quantity is not Quantity.OFFSET)

    if aim.carrier is body2:
        return Gauge([row(body1, point1, point2)], direction)
    if aim.carrier is body1:
        return Gauge([row(body2, point2, point1)], direction, -1.0)
    first, second = row(body1, point1, ZERO), row(body2, point2, ZERO)
    return difference((first, direction), (second, direction), 1.0)
