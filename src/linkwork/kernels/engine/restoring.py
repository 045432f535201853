"""Brings an engine into line with tables that are written wholesale, as from a snapshot."""

import ctypes
from collections.abc import Mapping, Sequence

import numpy as np

from linkwork.kernels.engine.engine import Engine
from linkwork.kernels.engine.pool import Pool
from linkwork.kernels.engine.searches import Aim
from linkwork.kernels.engine.tree_plan import Branch, Plan
from linkwork.kernels.engine.trees import Grove
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.records.query import Request
from linkwork.kernels.records.world import BodyKind

POOLS = ("bodies", "joints", "axes", "loads", "signals", "trees", "colliders", "pair_rules")


def taken_rows(pool: Pool) -> Rows:
    """Those in use, but for row 0."""
    taken = np.ones(pool.count, bool)
    taken[[0, *pool._free]] = False
    return np.flatnonzero(taken)


def grow(pool: Pool, count: int, free: Sequence[int]) -> None:
    """Give a new pool its rows. The `free` ones will be handed out last to first."""
    while pool.count < count:
        pool.add()
    pool._free = list(free)


def offer(pool: Pool, row: int) -> None:
    """Have the next `add` give a row that `grow` counted as taken."""
    pool._free.append(row)


def plant(engine: Engine, row: int, branches: Mapping[int, Branch]) -> Grove:
    """A tree of joints that `engine.branches` has, in the order of q. Its state is left to fill."""
    offer(engine.trees, row)
    grove, root = engine._new_grove(), next(iter(branches.values())).inner
    floating = engine.bodies.records[root].kind == BodyKind.DYNAMIC
    engine._install(grove, Plan(root, floating, branches.items()))
    del engine._stale[grove]
    grove.current = grove.memory
    engine.recheck()
    return grove


class ManifoldTable:
    """The table that is the world's now. A step swaps it for another."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._field = engine, engine._memory["world"]["manifolds"]
        self._slot = (ctypes.c_int64 * 2).from_address(self._field.ctypes.data)

    def find(self) -> tuple[Rows, int]:
        """All its rows, and its address. There has to be a manifold."""
        address = self._slot[0]
        return self._engine._manifolds[address], address

    def resize(self, count: int) -> None:
        """Make the manifolds so many. Their contents are left to fill."""
        engine = self._engine
        with engine._lock:
            if count > self._slot[1]:
                engine._replace_manifolds(self._field, count)
            engine.world.manifold_count = count
        if count and not engine._collision.active:
            engine.refilter()


def set_aims(engine: Engine, aims: dict[int, Aim]) -> None:
    if list(aims) != list(engine.aims):
        engine.aims = aims
        engine.recheck()
    else:
        for body, aim in aims.items():
            engine.set_aim(body, aim)


def forget(engine: Engine) -> None:
    """Drop all that was worked out from the tables' values. It keeps its memory and its stages."""
    machine, meshed = engine._machine, engine._machine.meshed
    engine.world.revision += 1
    for grove in engine.groves:
        assert grove.current
        grove.current.run(Request.SHAPE)
    with engine._lock:
        ctypes.memset(engine._islands, 0, ctypes.sizeof(engine._islands))
        machine.island_count = machine.arena.used = 0
        machine.meshed = False
        if not (engine._ready and engine._try_plan() and machine.meshed == meshed):
            engine.relink_world()
        elif engine._soloists:
            engine._soloists.plan()


def reset_warm_start(engine: Engine) -> None:
    """What sleeps keeps its forces, which are also what it reads as."""
    engine.lay_out()
    bodies, joints, manifolds = engine.bodies.rows, engine.joints.rows, engine.manifolds()
    asleep = bodies["asleep"]
    with engine._lock:
        joints["warm"][~(asleep[joints["parent"]] | asleep[joints["child"]])] = 0.0
        awake = ~(asleep[manifolds["first_body"]] | asleep[manifolds["second_body"]])
        manifolds["points"]["memory"]["held"][awake] = 0.0
    forget(engine)
