"""Runs the stages on a world's tables. It owns all memory that they can reach."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.contacts import Contacts
from linkwork.kernels.engine.marching import Marcher, Scheme
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.solos import Soloists
from linkwork.kernels.engine.threads import Threads
from linkwork.kernels.jit.door import Door, door
from linkwork.kernels.jit.layout import Rows, allocate, fields
from linkwork.kernels.jit.target import Compiled, exception
from linkwork.kernels.records.island import Failure, Island
from linkwork.kernels.records.readings import Column, Source
from linkwork.kernels.records.world import BodyKind, News, Solver, World

GROWTH = 1.5
SLACK = 1024  # words of the arena that are not worth planning again for
SPARE = 0.15  # of the arena, left free after planning everything, for islands that edits replace

_NUMBERS = [n for n, hint in fields(World).items() if hint in (float, int) and n != "revision"]


class Report(NamedTuple):
    """Why `Engine.step` stopped early."""

    failure: Failure  # unless it is NONE, the last step was not taken
    culprit: int  # of the failure: a joint's row, or minus a body's
    news: list[tuple[int, int]]  # of the last step: a joint's row, and bits of `News`
    time: float  # of the world
    earlier: tuple["Report", ...] = ()  # of the same step, which `Precise` takes in parts


class Engine(Contacts):
    def __init__(self) -> None:
        super().__init__()
        self._address: int = self._memory.ctypes.data
        self._stages: dict[str, Compiled] = {}
        self._held: dict[str, Rows] = {}  # the tables that the machine points to
        self._step: Any = None
        self._threads: Threads | None = None
        self._soloists: Soloists | None = None
        self.marcher: Marcher | None = None  # steps the world, if its stepper is `Precise`
        self._hold("islands", self._memory["islands"], allocate(Island, 1))

    def _hold(self, name: str, slot: Rows, table: Rows) -> None:
        slot[0] = (table.ctypes.data, len(table))
        self._held[name] = table

    def _require(self, names: Iterable[str]) -> None:
        missing = [name for name in names if name not in self._stages]
        for name, stage in (stages.load(missing) if missing else {}).items():
            self._stages[name] = stage
            for record in (self._memory, self._memory["stages"]):
                if name in (record.dtype.names or ()):
                    record[name] = stage.address

    def _prepare(self, names: Sequence[str]) -> None:
        """Load these stages and the ones that the model's options need, and plan the islands."""
        self.require_sound_trees()
        laws = ["laws"] * (self.axes.count > 1) + ["evaluate"] * bool(self._programs)
        trees = ["trees"] * bool(self.groves) + ["steer"] * self.world.steered
        self._require([*names, *laws, *trees, *self.signals.stages])
        if not self._planned:
            with self._lock:
                if not self._try_plan():
                    self._plan_afresh()
                self._planned = True
        if self._machine.meshed:
            self._require(stages.MESHES)

    def solver_of(self, record: Any) -> str | None:
        """How the island of this body or joint is solved, if it is in one."""
        self._prepare(["plan"])
        if record.island == 0:
            return None
        return "iterated" if self._islands[record.island].iterated else "direct"

    def is_asleep(self, row: int) -> bool:
        """With the edits since the last step taken into account."""
        if self.bodies.records[row].asleep and self._contacts.checked != self.world.revision:
            self._prepare(["plan"])
            self._move("rouse")
        return bool(self.bodies.records[row].asleep)

    def wake(self, row: int) -> None:
        body = self.tune_body(row)
        body.asleep, body.calm = False, 0.0

    def _try_plan(self) -> bool:
        try:
            self._stages["plan"](self._address)
        except MemoryError:
            return False
        return True

    def _plan_afresh(self) -> None:
        """Drop all islands, with the memory that replaced ones left behind, and plan them again."""
        machine, memory = self._machine, self._memory
        bodies, joints = self.bodies.count, self.joints.count
        least = {
            "islands": 8,
            "kinematic": 8,
            "arena": 256 + 96 * bodies + 128 * joints,
            "scratch": 256 + 6 * bodies + 18 * joints,
        }
        # A world that is not being edited needs little to spare.
        spare, fitted = (SPARE, True) if "arena" in self._held else (SPARE / 3, False)
        sizes = {name: max(size, len(self._held.get(name, ()))) for name, size in least.items()}
        while True:
            self.bodies.rows["island"] = self.joints.rows["island"] = 0
            machine.island_count = machine.arena.used = 0
            machine.meshed = False
            self._hold("islands", memory["islands"], allocate(Island, sizes["islands"]))
            self._islands = views(Island, self._held["islands"])
            self._hold("kinematic", memory["kinematic"], allocate(int, sizes["kinematic"]))
            for name in ("arena", "scratch"):
                if len(self._held.get(name, ())) != sizes[name]:
                    self._hold(name, memory[name]["words"], allocate(int, sizes[name]))
            if self._try_plan():
                fit = int(machine.arena.used / (1 - spare)) + least["arena"] // 100 + 1
                if sizes["arena"] >= fit and (fitted or sizes["arena"] < fit + SLACK):
                    return
                sizes["arena"], fitted = max(fit, int(sizes["arena"] * GROWTH) * fitted), True
                continue
            wanted = {
                "islands": machine.island_count,
                "kinematic": machine.kinematic_count,
                "arena": machine.arena.used,
                "scratch": machine.scratch.used,
            }
            for name, size in wanted.items():
                if size > sizes[name]:
                    sizes[name] = int(max(size * (1 + SPARE), sizes[name] * GROWTH))

    def choose_scheme(self, scheme: Scheme | None) -> None:
        """Step with `Precise` from now on, or with `Realtime`."""
        if self.world.precise != bool(scheme):
            self.relink_world().precise, self._machine.sole = bool(scheme), 0
            self.bodies.rows["moved"] = self.world.tick
        self.world.stride = self.world.last_stride = 0.0
        self.marcher = Marcher(self, scheme) if scheme else None

    def _get_ready(self) -> None:
        """For `Realtime`."""
        self._prepare(stages.STEPPING)
        self._prepare_contacts()
        if self.groves or self._soloists:
            self._soloists = self._soloists or Soloists(self._memory)
            with self._lock:
                self._soloists.plan()
        self._step, self._ready = self._stages["step"].call, True

    def only_solo(self) -> int | None:
        """The address of a `Solo`, if its tree is all that moves and the steps are all its own."""
        if self.marcher or self.world.steered or self.world.sleep or len(self.groves) != 1:
            return None
        self._get_ready()
        islands, machine = self._held["islands"], self._machine
        alive = islands[islands["alive"]]
        if len(alive) != 1 or machine.kinematic_count:
            return None
        swift = machine.sole if machine.collision.active else alive["swift"][0]
        return int(alive["solo"][0]) if swift else None

    def step(self, dt: float, steps: int) -> tuple[int, Report | None]:
        """Take up to `steps` steps. Gives how many are left, and a report if there is one.

        It returns after some milliseconds at the latest, so that Ctrl-C gets through. A step of
        length 0 only closes the joints.
        """
        if self.marcher:
            return self.marcher.step(dt, steps)
        if not self._ready:
            self._get_ready()
        machine = self._machine
        with self._lock:
            machine.dt = dt
            machine.steps = steps
            if self._threads and dt and self._threads.are_worth_waking():
                self._threads.step(self._make_room)
            else:
                while error := self._step(self._address):
                    if not (isinstance(exception(error), MemoryError) and self._make_room()):
                        raise exception(error)
                    self._contacts.resumed = True
            machine.open = self._ready and not self._threads
        return self.leftover()

    def use_threads(self, count: int) -> None:
        self._threads, self._ready = Threads(self._memory, count) if count > 1 else None, False

    def leftover(self) -> tuple[int, Report | None]:
        """What `step` gives, for a caller who stepped through the `door`."""
        return self._machine.steps, self._report() if self._machine.attention else None

    def door(self) -> Door:
        """The quick way to `step`. It stays shut from any edit until `step` has run again."""
        return door(self._memory, self._lock)

    def _report(self) -> Report:
        flags = self.joints.rows["news"]
        news = [(int(row), int(flags[row])) for row in np.flatnonzero(flags)]
        for row, bits in news:
            flags[row] = 0
            if bits & News.BREAK:
                self.detach(row)
        if self._machine.recorder.due:
            self._machine.recorder.due = False
            self.record()
        machine = self._machine
        return Report(Failure(machine.failure), machine.culprit, news, self.world.time)

    @property
    def substeps(self) -> int:
        """The most that any island took in the last step."""
        return int(self._machine.substeps)

    def _read(self, source: Source, subject: int, forces: bool) -> None:
        if not self._ready:
            if forces:
                self._prepare(stages.FORCES)
            else:
                self._require(["read"])
        if forces and self.world.manifold_count:
            self.sum_contacts()
        machine = self._machine
        with self._lock:
            machine.source, machine.subject, machine.forces = source, subject, forces
            self._stages["read"](self._address)

    def read_body(self, row: int, *, forces: bool = False) -> Any:
        """A `BodyReading`, good until the next read."""
        self._read(Source.BODY, row, forces)
        return self._machine.body_reading

    def read_joint(self, row: int, *, forces: bool = False) -> Any:
        """A `JointReading`, good until the next read."""
        self._read(Source.JOINT, row, forces)
        return self._machine.joint_reading

    def read_signal(self, row: int) -> Any:
        """A `SignalReading` of a formula, good until the next read."""
        self._require(["read", "evaluate"])
        self._read(Source.SIGNAL, row, False)
        return self._machine.signal_reading

    def read_world(self) -> Any:
        """A `WorldReading`, good until the next read."""
        self._read(Source.WORLD, 0, True)
        return self._machine.world_reading

    @contextmanager
    def _all_direct(self) -> Iterator[None]:
        """Give every island a factor for a while, and then free the memory that this took."""
        self._prepare(["plan"])
        if not self._machine.meshed:
            yield
            return
        solver, revision = self.world.solver, self.world.revision
        self.relink_world().solver = Solver.DIRECT
        try:
            yield
        finally:
            self.relink_world().solver = solver
            self.world.revision = revision
            with self._lock:
                for name in ("arena", "scratch"):
                    self._hold(name, self._memory[name]["words"], allocate(int, 0))

    def rank(self) -> tuple[int, int]:
        """The degrees of freedom and the redundant rows. Also sets each joint's `redundant`."""
        with self._all_direct():
            self._prepare([*stages.FORCES, "rank"])
            with self._lock:
                self._stages["rank"](self._address)
            islands = self._held["islands"]
            alive = islands[islands["alive"]]
        dynamic = int(np.count_nonzero(self.bodies.rows["kind"] == BodyKind.DYNAMIC))
        redundant = int(alive["redundancy"].sum())
        loose = (3 if self.world.flat else 6) * dynamic
        return loose - int(alive["constraints"].sum()) + redundant, redundant

    @contextmanager
    def recording(self, columns: Sequence[tuple[int, int, int]], forces: bool) -> Iterator[None]:
        """Set up the recorder for `Column`s, given as (source, subject, word)."""
        table = allocate(Column, len(columns))
        table[:] = list(columns)
        with self._lock:
            self._hold("columns", self._memory["recorder"]["columns"], table)
            self._machine.recorder.forces = forces
        try:
            yield
        finally:
            self.record_into(np.empty((0, len(columns))))

    def record_into(self, rows: Rows, *, every: int = 0, countdown: int = 0) -> None:
        """Fill this C-ordered float array from its first row on.

        Steps add a row after `countdown` steps and then one in `every`, while there is room.
        """
        recorder = self._machine.recorder
        with self._lock:
            self._hold("values", self._memory["recorder"]["values"], rows.reshape(-1))
            recorder.rows, recorder.every, recorder.countdown = 0, every, countdown or every

    def record(self) -> None:
        """Add a row for the present state."""
        self._read(Source.ROW, 0, True)

    @property
    def recorded(self) -> int:
        """The rows written since `record_into`."""
        return int(self._machine.recorder.rows)

    def checkpoint(self) -> Callable[[], None]:
        """A function that undoes the steps taken from now on, bit for bit."""
        self.lay_out()
        saved = [self.bodies.save(), self.joints.save(), self.axes.save(), self._save_trees()]
        saved += [self._save_manifolds(), self._save_touches()]
        numbers = [(name, getattr(self.world, name)) for name in _NUMBERS]
        substeps = self._machine.substeps

        def undo() -> None:
            for restore in saved:
                restore()
            for name, value in numbers:
                setattr(self.world, name, value)
            self._machine.substeps = substeps
            self.relink_world()

        return undo

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """Undo the steps taken inside. Rows recorded there stay."""
        undo, recorder = self.checkpoint(), self._machine.recorder
        cadence, recorder.every = recorder.every, 0
        try:
            yield
        finally:
            undo()
            recorder.every = cadence
