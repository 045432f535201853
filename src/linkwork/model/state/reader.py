"""Builds the world that a snapshot describes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from linkwork.errors import ModelError
from linkwork.kernels.engine import restoring
from linkwork.kernels.jit.layout import Rows
from linkwork.model.bodies.shapes import Shape
from linkwork.model.bodies.table import GROUND
from linkwork.model.handles import Handle
from linkwork.model.signals.gauges import Row
from linkwork.model.state import audit, linking, settings, tables
from linkwork.model.state import codecs as c
from linkwork.model.state.codecs import COUNT, NAME, Codec, Field, Fields, expect, located
from linkwork.model.state.envelope import LaterFormat
from linkwork.model.state.heritage import Heritage
from linkwork.model.state.kinds import (
    BODY,
    BODY_FIELDS,
    JOINT,
    KINDS,
    REGISTRIES,
    Kind,
    registries,
    row_of,
)
from linkwork.model.state.programs import PROGRAM
from linkwork.model.state.shapes import SHAPE, read_shape
from linkwork.model.state.stored import Contents

if TYPE_CHECKING:
    from linkwork.model.world import World

_POOL = Fields(count=COUNT, free=c.several(COUNT)).of(dict)
_COUNTERS = Fields(unnamed=COUNT, entered=COUNT, serials=c.several(COUNT)).of(dict)
_LEDGER = Fields(pools=c.keyed(_POOL), registries=c.keyed(_COUNTERS), joint_age=COUNT).of(dict)
_LIST = c.several(Codec(c.PLAIN.write, lambda entry, _: entry))
_TREE = Fields(row=row_of("trees"), joints=c.several(c.parts(JOINT, c.FLAG))).of(dict)
_RULE = Fields(
    row=row_of("pair_rules"),
    first=BODY,
    second=BODY,
    shapes=Field(c.parts(SHAPE, SHAPE), None),
    friction=Field(c.SIZE, 0.0),
).of(dict)
_PROGRAMS = c.several(c.parts(COUNT, PROGRAM))
_NO_COUNTERS = {"unnamed": 0, "entered": 0, "serials": ()}


class Reader:
    """It fills a world that has just been furnished, and leaves it unfit for use if it raises."""

    def __init__(self, world: World, contents: Contents, heritage: Heritage) -> None:
        self.world, self.constants, self.heritage = world, contents.constants, heritage
        self._contents, self._manifest = contents, dict(contents.manifest)
        self.rows: dict[str, Rows] = {}  # those in use, by pool
        self._unclaimed: dict[str, set[int]] = {}
        self.things: dict[str, dict[str, Any]] = {key: {} for key in REGISTRIES}
        self.shapes: list[Shape] = []
        self.hidden: dict[int, Row] = {}  # the rows of instruments
        self._owner: Any = None

    def take(self, key: str, codec: Codec, default: Any = c.REQUIRED) -> Any:
        """Read a part of the manifest."""
        entry = {key: self._manifest.pop(key)} if key in self._manifest else {}
        if not entry and default is not c.REQUIRED:
            return default
        return Fields(**{key: codec}).read(entry, self)[key]

    def find(self, registry: str, name: Any) -> Any:
        if registry == "bodies" and name == GROUND:
            return self.world.ground
        expect(NAME.read(name, self) in self.things[registry], f"one of its {registry}", name)
        return self.things[registry][name]

    def claim(self, table: str, row: Any) -> int:
        wanted = f"a row of {table} that is in use, and nothing else's"
        expect(COUNT.read(row, self) in self._unclaimed[table], wanted, row)
        self._unclaimed[table].remove(row)
        return int(row)

    def new_row(self, index: Any) -> Row:
        row = object.__new__(Row)
        row._row, row._owner = self.claim("joints", index), self._owner
        row._world, row._name, row._draft = self.world, self._owner._name, None
        self.hidden[index] = row
        return row

    def own_row(self, index: Any) -> Row:
        row = self.hidden.get(COUNT.read(index, self))
        expect(row and row._owner is self._owner, "one of its rows", index)
        return self.hidden[index]

    def build(self) -> None:
        world, take = self.world, self.take
        self._manifest.pop("dimensions")
        world.solver = take("solver", settings.SOLVER)
        world._origin = take("origin", c.VECTOR)
        world.joint_defaults = take("joint_defaults", settings.JOINT_DEFAULTS)
        world._settings = take("run", settings.RUN)
        ledger = take("ledger", _LEDGER)
        self._size_pools(ledger["pools"])
        tables.Words(world, tables.pooled(world)).fill(self._contents.tables)
        world._joints.age = ledger["joint_age"]
        audit.check_pools(world._engine, self.rows, world._joints.age)

        for index, entry in enumerate(take("shapes", _LIST, ())):
            try:
                self.shapes.append(self.heritage.shape(entry, self) or read_shape(entry, self))
            except ModelError as error:
                raise located(f"shapes[{index}]", error) from None
        self._read_things(ledger["registries"])
        self._read_parts()
        for name, rows in self._unclaimed.items():
            if rows and name != "axes":
                raise ModelError(f"row {min(rows)} of its {name} belongs to nothing")
        for key in self._manifest:
            raise LaterFormat(f"a part {key[:40]!r}")
        tables.Tables(world).fill(self._contents.tables)

    def _size_pools(self, pools: dict[str, Any]) -> None:
        for name in pools.keys() - {*restoring.POOLS}:
            raise LaterFormat(f"a table {name[:40]!r}")
        for name in restoring.POOLS:
            count, free = pools.get(name, {"count": 1, "free": ()}).values()
            stored = self._contents.tables.get(name, (0,))[0]
            most = stored if name in tables.POOLED else self._contents.size // len("[1,1],")
            sound = 0 <= count - 1 - len(free) <= most and len({*free}) == len(free)
            if not sound or not all(0 < row < count for row in free):
                raise ModelError(f"its ledger does not fit its {name}")
            restoring.grow(pool := getattr(self.world._engine, name), count, free)
            self.rows[name] = restoring.taken_rows(pool)
            self._unclaimed[name] = set(self.rows[name].tolist())
        self._unclaimed["articulations"] = set(self._unclaimed["trees"])

    def _read_things(self, counters: dict[str, Any]) -> None:
        """All are made before any is filled in, since they name one another."""
        ground = self.world._bodies.ground = self.heritage.ground(self.world.ground)
        ground._stated = self.take("ground", BODY_FIELDS.of(lambda _stated: _stated))
        waiting: list[tuple[Handle, Kind, Any]] = []
        for key, registry in registries(self.world).items():
            ledger = counters.get(key, _NO_COUNTERS)
            waiting += self._make(key, ledger)
            registry._issued, registry._entered = ledger["unnamed"], ledger["entered"]
            registry._things = self.things[key]
        for thing, kind, entry in waiting:
            self._owner = thing
            try:
                for attribute, value in kind.fields.read(entry, self).items():
                    setattr(thing, attribute, value)
            except ModelError as error:
                raise located(f"{kind.name} {thing._name!r}", error) from None

    def _make(self, key: str, ledger: dict[str, Any]) -> Iterator[tuple[Handle, Kind, Any]]:
        entries, serials, things = self.take(key, _LIST, ()), ledger["serials"], self.things[key]
        if len({*serials}) != len(entries) or len(serials) != len(entries):
            raise ModelError(f"its ledger does not fit its {key}")
        for index, (entry, serial) in enumerate(zip(entries, serials, strict=True)):
            try:
                tag, rest = c.tagged(entry)
                if tag not in KINDS:
                    raise LaterFormat(f"a thing of the kind {tag[:40]!r}")
                expect((kind := KINDS[tag]).registry == key, f"one of the {key}", tag)
                flat = self.world._space.flat
                fits = key != "articulations" or tag.endswith("2D") == flat
                expect(fits and (flat or tag != "PinSlot"), "of its world's dimensions", tag)
                name = NAME.read(rest.pop("name", None), self)
                expect(name not in things and (key, name) != ("bodies", GROUND), "unique", name)
                expect(serial <= ledger["entered"], "counted in the ledger", serial)
                row = self.claim(kind.table, rest.pop("row", None)) if kind.table else 0
            except ModelError as error:
                raise located(f"{key}[{index}]", error) from None
            thing = things[name] = self.heritage.handle(kind, name, serial, ledger["entered"])
            thing._world, thing._name, thing._row, thing._serial = self.world, name, row, serial
            yield thing, kind, rest

    def _read_parts(self) -> None:
        world, take, signals = self.world, self.take, self.world._signals
        signals.inputs._rows = take("inputs", c.keyed(row_of("signals"), NAME), {})
        signals.splines = {s.name: s for s in take("splines", c.several(settings.SPLINE), ())}
        programs = dict(take("motions", _PROGRAMS, ()))
        linking.link_bodies(self)
        linking.link_connections(self, programs)
        linking.link_loads(self, take("root_efforts", c.several(row_of("loads")), ()))
        linking.link_instruments(self, dict(take("formulas", _PROGRAMS, ())))
        linking.link_trees(self, take("trees", c.several(_TREE), ()))
        linking.link_actuators(self)
        colliders = take("colliders", c.several(c.parts(row_of("colliders"), COUNT)), ())
        linking.link_colliders(world, colliders, take("pair_rules", c.several(_RULE), ()))
