"""Writes the manifest of a world."""

from __future__ import annotations

import hashlib
import json
import zlib
from functools import cached_property
from typing import TYPE_CHECKING, Any

from linkwork.kernels.engine.restoring import POOLS
from linkwork.kernels.jit.layout import Rows
from linkwork.model.bodies.shapes import Shape
from linkwork.model.handles import Registry
from linkwork.model.state import settings
from linkwork.model.state.codecs import VECTOR
from linkwork.model.state.envelope import SNAPSHOT
from linkwork.model.state.kinds import BODY_FIELDS, kind_of, registries
from linkwork.model.state.layouts import DESCRIPTION
from linkwork.model.state.programs import PROGRAM
from linkwork.model.state.shapes import SHAPE, write_shape
from linkwork.model.state.watch import Watch

if TYPE_CHECKING:
    from linkwork.model.world import World


def dumped(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


class Writer:
    """All of a snapshot but its tables. It stays true until its `watch` sees a change."""

    def __init__(self, world: World) -> None:
        self.watch: Watch = Watch()
        self.constants = bytearray()
        self.arrays: dict[tuple[int, int], Rows] = {}  # the constants, by offset and length
        self.shapes: dict[Shape, int] = {}
        self.manifest = self._write(world)
        self.watch.start()
        self.text = dumped(self.manifest)
        self.head = SNAPSHOT.opening((self.text, bytes(self.constants)))
        self.checksum = zlib.crc32(self.head)

    def _write(self, world: World) -> dict[str, Any]:
        read, engine, signals = self.watch.read, world._engine, world._signals
        things = registries(world)
        manifest: dict[str, Any] = {
            "dimensions": world._DIMENSIONS,
            "solver": settings.SOLVER.write(read(world, "_solver"), self),
            "origin": VECTOR.write(read(world, "_origin"), self),
            "joint_defaults": settings.JOINT_DEFAULTS.write(read(world._joints, "defaults"), self),
            "ground": BODY_FIELDS.write(world.ground, self, read),
        }
        manifest |= {key: self._things(registry) for key, registry in things.items()}
        manifest["shapes"] = [write_shape(shape, self) for shape in self.shapes]
        manifest |= self._collisions(world)
        formulas, programs = read(engine.signals, "formulas"), read(engine, "_programs")
        efforts = read(world._articulations, "root_efforts").values()
        return manifest | {
            "trees": [self._tree(world, grove) for grove in read(engine, "groves")],
            "root_efforts": sorted(effort._row for effort in efforts),
            "inputs": dict(read(signals.inputs, "_rows")),
            "splines": [settings.SPLINE.write(s, self) for s in read(signals, "splines").values()],
            "motions": [[row, PROGRAM.write(programs[row], self)] for row in sorted(programs)],
            "formulas": [[row, PROGRAM.write(formulas[row][0], self)] for row in sorted(formulas)],
            "run": settings.RUN.write(read(world, "_settings"), self),
            "ledger": {
                "pools": {name: self._pool(getattr(engine, name)) for name in POOLS},
                "registries": {key: self._counters(registry) for key, registry in things.items()},
                "joint_age": read(world._joints, "age"),
            },
            "tables": DESCRIPTION,
        }

    def _things(self, registry: Registry[Any]) -> list[dict[str, Any]]:
        read, entries = self.watch.read, []
        for name, thing in read(registry, "_things", contents=False).items():
            kind = kind_of(type(thing))
            entry = {"kind": kind.name, "name": name}
            if kind.table:
                entry["row"] = thing._row
            entries.append(entry | kind.fields.write(thing, self, read))
        return entries

    def _counters(self, registry: Registry[Any]) -> dict[str, Any]:
        return {
            "unnamed": self.watch.read(registry, "_issued"),
            "entered": self.watch.read(registry, "_entered"),
            "serials": [thing._serial for thing in registry._things.values()],
        }

    def _pool(self, pool: Any) -> dict[str, Any]:
        return {"count": self.watch.read(pool, "count"), "free": self.watch.read(pool, "_free")[:]}

    def _tree(self, world: World, grove: Any) -> dict[str, Any]:
        branches = self.watch.read(grove, "memory").plan.branches
        joints: list[Any] = [world._joints.at_row(row) for row in branches]
        names = [[joint._name, branches[joint._row].reverse] for joint in joints]
        return {"row": grove.row, "joints": names}

    def _collisions(self, world: World) -> dict[str, Any]:
        table, ages = world._colliders, world._engine.colliders.rows["age"].tolist()
        self.watch.read(table, "entries")
        bodies = (world.ground, *world._bodies.named._things.values())
        rules = []
        for (first, second, shapes, friction), row in self.watch.read(table, "rules").items():
            rules.append({"row": row, "first": first._name, "second": second._name})
            if shapes:
                indices = [SHAPE.write(shape, self) for shape in shapes]
                rules[-1] |= {"shapes": indices, "friction": float(friction)}
        colliders = [[row, ages[row]] for body in bodies for row in table._rows.get(body, ())]
        return {"colliders": colliders, "pair_rules": rules}

    @cached_property
    def compared(self) -> dict[str, Any]:
        """The manifest, without what has no bearing on the motion and may differ by the way."""
        manifest = {k: v for k, v in self.manifest.items() if k not in ("run", "ledger", "tables")}
        manifest["solver"] = {k: v for k, v in manifest["solver"].items() if k != "threads"}
        shapes = manifest["shapes"]
        return manifest | {"shapes": [{k: s[k] for k in s if k != "path"} for s in shapes]}

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(dumped(self.compared) + self.constants).digest()
