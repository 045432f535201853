"""Owns the packs of a batch, and runs the stages on them."""

import time
from typing import Any, get_args

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.crew import Crew
from linkwork.kernels.engine.engine import Engine
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tree_memory import span
from linkwork.kernels.engine.widening import field_table, table_at, widen_tables, widened
from linkwork.kernels.jit.layout import Rows, allocate, fields, layout, narrow, widen
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.records.fleet import Errand, Heft, Kept, Loan, Pack, Packs, Shift, Weight
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.solo import Solo
from linkwork.kernels.records.swift import Swift, Tempo
from linkwork.kernels.records.tree import Tree

PATIENCE = 0.05  # seconds, after which Python gets its turn
WORTH_A_THREAD = 1e-4  # seconds of work
SETTLED_AT_ONCE = 256
_COPIED = (
    *("rules", "rows", "above", "starts", "matrix", "reduced", "lower", "passed", "change"),
    *("ties", "cores", "sites", "near", "slots", "paths"),
)
_BLANK = ("jacobians", "reaches", "blocks")


def _item(cls: type, name: str) -> Any:
    return get_args(fields(cls)[name])[0]


class Stand:
    """A world's solo, in place. It is good until the world is next edited."""

    def __init__(self, engine: Engine, address: int) -> None:
        self.engine, self.address = engine, address
        self.solo = table_at(Solo, address, 1)
        self.swift = self.solo["swift"]
        self.tree = table_at(Tree, int(self.swift["tree"][0]), 1)

    def state(self, controls: Rows) -> dict[str, Rows]:
        """Copies of the tables that `Packs` has for each world, but for the masses."""
        engine, dofs = self.engine, field_table(self.tree, Tree, "dofs")
        pack, kept = allocate(Pack, 1), allocate(Kept, len(dofs))
        for name in ("size", "mass", "tolerance"):
            pack[name] = self.swift[name]
        keeper = engine.bodies.rows["pace"][field_table(self.tree, Tree, "links")["body"][1:].min()]
        for name in fields(Tempo):
            pack["tempo"][name] = keeper[name]
        pack["time"], pack["time_error"] = engine.world.time, engine.world.time_error
        kept["memory"], kept["mobility"] = dofs["kept"], dofs["kept_mobility"]
        kept["floor"] = dofs["floor"]
        state = {name: field_table(self.tree, Tree, name).copy() for name in ("q", "qd")}
        state |= {name: field_table(self.swift, Swift, name).copy() for name in ("pushes", "grips")}
        axes = engine.axes.rows.copy()
        return state | {"packs": pack, "kept": kept, "axes": axes, "controls": controls.copy()}

    def masses(self) -> dict[str, Rows]:
        segments, links = (field_table(self.tree, Tree, name) for name in ("segments", "links"))
        hefts, weights = allocate(Heft, len(segments)), allocate(Weight, len(links))
        hefts["mass"], hefts["center"] = segments["mass"], segments["own_center"]
        hefts["inertia"] = segments["own_inertia"]
        weights["mass"], weights["moments"] = links["mass"], links["moments"]
        return {"hefts": hefts, "weights": weights}


def _run_errand(loan: Rows, engine: Engine) -> None:
    with engine._lock:
        stages.load(["run_errand"])["run_errand"](loan.ctypes.data)


def stand_of(engine: Engine, *, lent: bool = False) -> Stand | None:
    """If the swift stepper would take the world's next step, and all of it."""
    address = engine.only_solo()
    if address is None:
        return None
    loan, stand = allocate(Loan, 1), Stand(engine, address)
    stand.solo["lent"] = lent
    loan["solo"], loan["errand"] = address, Errand.REVIEW
    _run_errand(loan, engine)
    return stand if loan["fit"][0] else None


def bytes_for(state: dict[str, Rows], count: int) -> int:
    """What the packs of so many worlds take."""
    pack = sum(len(table) * layout(_item(Packs, name)).size for name, table in state.items())
    return pack * -(-count // LANES)


class _Worker:
    """A thread's working copy."""

    def __init__(self, stand: Stand, packs: Rows, claimed: Rows) -> None:
        swift, tree = widened(Swift, stand.swift), widened(Tree, stand.tree)
        self._tables = [swift, tree, *widen_tables(Tree, stand.tree, tree, ("segments", "dofs"))]
        self._tables += widen_tables(Swift, stand.swift, swift, _COPIED)
        for name in _BLANK:
            count = int(stand.swift[name]["count"][0])
            self._tables.append(allocate(widen(_item(Swift, name)), count))
            swift[name] = span(self._tables[-1])
        rowed = ["meet_rows_pack"] * bool(stand.swift["slots"]["count"][0])
        loaded = stages.load(["step_packs", "cover_pack", *rowed])
        swift["tree"] = tree.ctypes.data
        swift["meet_rows"] = loaded["meet_rows_pack"].address if rowed else 0
        self._memory = shift = allocate(Shift, 1)
        shift["packs"], shift["swift"] = packs.ctypes.data, swift.ctypes.data
        shift["cover_pack"], shift["claimed"] = loaded["cover_pack"].address, span(claimed)
        self.shift, self._stage = views(Shift, shift)[0], loaded["step_packs"]
        self._address = shift.ctypes.data

    def __call__(self) -> None:
        self._stage(self._address)


class Fleet:
    """`tables[name]` is a table of `Packs`, with an axis for the packs and one for a pack's items.

    The stand's world is the fleet's from now on: edited lanes are settled in it.
    """

    def __init__(self, stand: Stand, state: dict[str, Rows], count: int, threads: int) -> None:
        self.count, self.pack_count = count, -(-count // LANES)
        self._stand, self._masses = stand, stand.masses()
        self._packs, self._loan = allocate(Packs, 1), allocate(Loan, 1)
        self.tables: dict[str, Rows] = {}
        self._install(state)
        self.tables["packs"]["failed"][-1, 0, (count - 1) % LANES + 1 :] = Failure.NOT_FINITE
        self._loan["packs"], self._loan["solo"] = self._packs.ctypes.data, stand.address
        self._errand = stages.load(["run_errand"])["run_errand"]
        self._record, self._address = views(Loan, self._loan)[0], self._loan.ctypes.data
        self._claimed = allocate(int, 1)
        crew = range(min(threads, self.pack_count))
        self._workers = [_Worker(stand, self._packs, self._claimed) for _ in crew]
        self._crew = Crew(self._workers)
        self._cost = 1e-5 * self.pack_count  # seconds for one step on one thread, as last seen

    def _install(self, tables: dict[str, Rows]) -> None:
        for name, table in tables.items():
            wide = widened(narrow(_item(Packs, name)), table, self.pack_count)
            self.tables[name] = wide.reshape(self.pack_count, len(table), *wide.shape[1:])
            self._packs[name] = span(wide)

    def part_masses(self) -> None:
        """Give each world masses of its own, if it has none yet."""
        if "weights" not in self.tables:
            self._install(self._masses)

    def settle(self, worlds: Rows) -> None:
        """Close the joints of these worlds, as the first step after an edit does."""
        self._loan["worlds"], self._record.errand = span(worlds), Errand.SETTLE
        self._errand(self._address)

    def actuate(self, wiring: int) -> None:
        self._loan["wiring"], self._record.errand = wiring, Errand.ACTUATE
        self._errand(self._address)

    def lend(self, index: int, stand: Stand, edited: bool) -> None:
        """Make another world, which has the same model, a copy of one lane but for its masses."""
        loan, worlds = allocate(Loan, 1), np.array([index], np.int64)
        loan["packs"], loan["solo"] = self._packs.ctypes.data, stand.address
        loan["errand"], loan["worlds"], loan["edited"] = Errand.LEND, span(worlds), edited
        stand.engine.make_room_for_manifolds(self.tables["grips"].shape[1])
        _run_errand(loan, stand.engine)
        stand.engine.refilter()  # which ends the loan

    def step(self, dt: float, steps: int) -> None:
        """In bursts, after each of which all worlds have taken the same steps."""
        while steps:
            burst = min(steps, 1 + int(PATIENCE / self._cost))
            hands = min(len(self._workers), 1 + int(burst * self._cost / WORTH_A_THREAD))
            for worker in self._workers[:hands]:
                worker.shift.dt, worker.shift.steps = dt, burst
            self._claimed[0], start = 0, time.perf_counter()
            self._crew.run(hands)
            seen = (time.perf_counter() - start) * hands / burst
            self._cost, steps = max(seen, self._cost / 4, 1e-7), steps - burst
