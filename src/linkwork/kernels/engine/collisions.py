"""The world's colliders and manifolds, and the memory that collision detection works in."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.cores import Core
from linkwork.kernels.engine.pool import Pool, views
from linkwork.kernels.engine.steering import Steering
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.jit.target import Compiled
from linkwork.kernels.records.meeting import Meeting, Patch
from linkwork.kernels.records.probe import Probe
from linkwork.kernels.records.shape import Collider, Manifold, PairRule
from linkwork.kernels.records.world import BodyKind

GROWTH = 1.5
FIRST_ROOM = 16


def _grown(count: int) -> int:
    return int(count * GROWTH) + FIRST_ROOM


class Collisions(Steering):
    def __init__(self) -> None:
        super().__init__()
        slots = self._memory["world"]
        self.colliders = Pool(Collider, slots["colliders"], lambda _: None, self._lock)
        self.pair_rules = Pool(PairRule, slots["pair_rules"], lambda _: None, self._lock)
        self._collision = self._machine.collision
        self._cores: dict[int, Core] = {}  # by collider
        self._manifolds: dict[int, Rows] = {}  # the world's and the found ones, by address
        self._workspace: dict[str, Rows] = {}
        self._detectors: dict[str, Compiled] = {}
        self._probe: Any = None

    def refilter(self) -> None:
        """Call after any change to which shapes there are, or to which of them may collide."""
        self._collision.stale, self._ready = True, False
        self.world.revision += 1

    def add_collider(self, core: Core, body: int) -> int:
        """A row like the core's record. Fill in its frame, its lever and its surface."""
        row = self.colliders.add()
        self.world.collider_age += 1
        with self._lock:
            self.colliders.records[row], self._cores[row] = core.record, core
            record = self.colliders.records[row]
            record.body, record.age = body, self.world.collider_age
            self.refilter()
        return row

    def remove_collider(self, row: int) -> None:
        self.refilter()
        self.colliders.free(row)
        del self._cores[row]

    def manifolds(self) -> Rows:
        """Those of the last step, in place."""
        address = int(self._memory["world"]["manifolds"]["address"][0])
        table = self._manifolds[address] if address else allocate(Manifold, 0)
        return table[: self.world.manifold_count]

    def _provide(self, name: str, slot: Rows, hint: Any, count: int) -> None:
        self._workspace[name] = table = allocate(hint, count)
        slot[0] = span(table)

    def _load_detectors(self, names: Iterable[str]) -> None:
        collision, work = self._memory["collision"], self._workspace
        if not work:
            work["meeting"] = allocate(Meeting, 1)
            collision["meeting"] = work["meeting"].ctypes.data
            collision["world"] = self._memory["world"].ctypes.data
            self._provide("patches", work["meeting"]["patches"], Patch, 1)
        if missing := [name for name in names if name not in self._detectors]:
            self._detectors |= stages.load(missing)
            for name in missing:
                for record in (collision, work["meeting"]):
                    if name in (record.dtype.names or ()):
                        record[name] = self._detectors[name].address

    def _may_collide(self) -> bool:
        """False if the shapes are all on what cannot be moved, on one body, or on one tree that
        does not collide with itself."""
        if len(self._cores) < 2:
            return False
        rows = np.unique(self.colliders.rows["body"][list(self._cores)])
        bodies = self.bodies.rows
        if len(rows) < 2 or not (bodies["kind"][rows] == BodyKind.DYNAMIC).any():
            return False
        grove = self.grove_of_body(int(rows[bodies["tree"][rows].argmax()]))
        if not grove or not grove.memory or self.pair_rules.rows["forced"].any():
            return True
        inside = rows[0] != 0 and np.isin(rows, grove.memory.links["body"]).all()
        return not inside or bool(self.trees.records[grove.row].self_collision)

    def _prepare_collisions(self) -> None:
        """Joints, trees and kinds decide which pairs may collide, and may all have changed."""
        self._collision.active = self.world.manifold_count > 0 or self._may_collide()
        self._collision.stale = True
        if self._collision.active:
            self._load_detectors(stages.COLLISIONS)

    def _make_room(self) -> bool:
        """After a stage raised MemoryError: grow the table of ours that was full, if one was."""
        collision, slots, work = self._collision, self._memory["collision"], self._workspace
        if not work:
            return False
        if collision.arena.used > len(work.get("arena", ())):
            self._provide("arena", slots["arena"]["words"], int, _grown(collision.arena.used))
            collision.stale, collision.arena.used = True, 0
        elif collision.pair_count > collision.pair_room:
            collision.stale, collision.pair_room = True, _grown(collision.pair_count)
        elif (patches := int(work["meeting"]["patch_count"][0])) > len(work["patches"]):
            self._provide("patches", work["meeting"]["patches"], Patch, _grown(patches))
        elif collision.found_count > slots["found"]["count"][0]:
            count = max(collision.found_count, self.world.manifold_count)
            self._replace_manifolds(slots["found"], _grown(max(count, len(self._cores))))
            collision.found_count = 0
        else:
            return False
        return True

    def _replace_manifolds(self, slot: Rows, count: int) -> None:
        table = allocate(Manifold, count)
        self._manifolds.pop(int(slot["address"][0]), None)
        self._manifolds[table.ctypes.data], slot[0] = table, span(table)

    def _detect(self, name: str, record: Rows) -> None:
        """Run a stage until it has had room enough."""
        while True:
            try:
                return self._detectors[name](record.ctypes.data)
            except MemoryError:
                if not self._make_room():
                    raise

    def find_manifolds(self, dt: float) -> Rows:
        """Those that a step of `dt` would start with, in place. The world stays as it is."""
        self.lay_out()
        self._load_detectors(stages.COLLISIONS)
        collision = self._memory["collision"]
        with self._lock:
            self._collision.dt = dt
            self._collision.stale |= not self._ready
            self._detect("collide", collision)
            table = self._manifolds.get(int(collision["found"]["address"][0]), self.manifolds())
            return table[: self._collision.found_count]

    def make_room_for_manifolds(self, count: int) -> None:
        """So that this many can be found."""
        with self._lock:
            if count > (slot := self._memory["collision"]["found"])["count"][0]:
                self._replace_manifolds(slot, count)

    def put_manifolds(self, table: Rows) -> None:
        """Make a copy of these the world's."""
        slot = self._memory["world"]["manifolds"]
        with self._lock:
            if len(table) > slot["count"][0]:
                self._replace_manifolds(slot, len(table))
            self.world.manifold_count = len(table)
            self.manifolds().view(np.uint8)[:] = table.view(np.uint8)

    def _save_manifolds(self) -> Callable[[], None]:
        saved = self.manifolds().view(np.uint8).copy().view(self.manifolds().dtype)
        return lambda: self.put_manifolds(saved)

    def probe(self, fill: Callable[[Any], None], ignored: list[int]) -> tuple[list[int], Any]:
        """Let `fill` write the request into a `Probe`. Gives the colliders that it hit, and it."""
        if not self._cores:
            return [], None
        self.lay_out()
        self._load_detectors(stages.PROBES)
        work = self._workspace
        with self._lock:
            if not self._probe:
                work["probe"] = allocate(Probe, 1)
                work["probe"]["collision"] = self._memory["collision"].ctypes.data
                self._probe = views(Probe, work["probe"])[0]
            if len(work.get("hits", ())) < self.colliders.count:
                self._provide("hits", work["probe"]["hits"], int, _grown(self.colliders.count))
            if ignored != getattr(work.get("ignored"), "tolist", list)():
                self._provide("ignored", work["probe"]["ignored"], int, len(ignored))
                work["ignored"][:] = ignored
            fill(self._probe)
            self._detect("probe", work["probe"])
            return work["hits"][: self._probe.hit_count].tolist(), self._probe
