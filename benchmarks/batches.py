"""Many worlds at once, against `mujoco.rollout`."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import linkwork as lw
from benchmarks.contacts import load_walker, mujoco_walker
from benchmarks.measure import Options, best
from benchmarks.report import Table
from benchmarks.robots import STEP, mujoco_panda, servo_panda
from benchmarks.scaling import LINEAR

WORLDS, STEPS = 256, 500
COUNTS = (4096, 40960)
HELD = 10  # steps for which a Panda keeps its targets, as under a controller at 50 Hz


def _wall(prepare: Callable[[], object], action: Callable[[], object]) -> float:
    """By the clock, since threads share the work."""
    prepare()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _play(batch: lw.Batch, array: str, inputs: Any, dt: float, held: int) -> None:
    for values in inputs:
        setattr(batch, array, values)
        batch.step(dt, held)


def _rollout(model: Any, data: Any, inputs: Any, held: int) -> Callable[[], float]:
    import mujoco
    from mujoco import rollout

    kind = mujoco.mjtState.mjSTATE_FULLPHYSICS
    start = np.zeros(mujoco.mj_stateSize(model, kind))
    mujoco.mj_getState(model, data, start, kind)
    controls = np.ascontiguousarray(np.repeat(inputs, held, axis=0).swapaxes(0, 1))
    states = np.zeros((*controls.shape[:2], len(start)))
    roll = partial(
        rollout.rollout, model, data, np.tile(start, (WORLDS, 1)), controls, state=states
    )
    return partial(_wall, lambda: None, roll)


def _compare(
    caption: str, world: lw.World, play: Any, peer: Any, target: float, options: Options
) -> Table:
    table = Table(caption, ["engine", "microseconds a world-step", "substeps in the last"])
    batches = [lw.Batch(world, WORLDS, threads=threads) for threads in (1, 2)]
    world.solver = lw.Realtime(substeps=1)
    batches.append(lw.Batch(world, WORLDS, threads=1))
    trials = [partial(_wall, batch.reset, partial(play, batch)) for batch in batches]
    times = [1e6 * time / (WORLDS * STEPS) for time in best(trials + [peer] * bool(peer), options)]
    assert all(batch.on_lanes and not batch.failed.any() for batch in batches)
    labels = ("one thread", "two threads", "one thread, substeps=1")
    for label, micros, batch in zip(labels, times, batches, strict=False):
        table.add(f"Linkwork, {label}", micros, batch.substeps.mean())
    table.at_least("speed on two threads, against one", times[0] / times[1], 1.7, "x")
    if peer:
        table.add("mujoco.rollout, implicitfast", times[-1], 1)
        table.at_least("speed, against mujoco.rollout", times[-1] / times[0], target, "x")
    return table


def pandas(options: Options) -> Table:
    caption = (
        f"{WORLDS} Pandas follow sines by position drives, for {STEPS} steps of {STEP} s from a "
        f"reset. They get new targets every {HELD} steps."
    )
    world, arm, damping = servo_panda()
    rates = np.random.default_rng(0).uniform(-3, 3, (WORLDS, arm.nq))
    targets = arm.q + 0.5 * np.sin(np.arange(0, STEPS, HELD)[:, None, None] * STEP * rates)
    peer = options.peers and _rollout(*mujoco_panda(arm.q, damping), targets, HELD)
    play = partial(_play, array="targets", inputs=targets, dt=STEP, held=HELD)
    return _compare(caption, world, play, peer, 8, options)


def _walkers(name: str, dt: float, options: Options) -> Table:
    world = load_walker(name)
    caption = (
        f"{WORLDS} of Gymnasium's {name}s take {STEPS} steps of {dt} s from a reset, with new "
        "random controls in each."
    )
    (robot,) = world.articulations.values()
    shape = (STEPS, WORLDS, len(robot.controls))
    controls = np.random.default_rng(0).uniform(*robot.control_limits.T, shape)
    peer = options.peers and _rollout(*mujoco_walker(name, dt), controls, 1)
    play = partial(_play, array="controls", inputs=controls, dt=dt, held=1)
    return _compare(caption, world, play, peer, 3, options)


ants, humanoids = partial(_walkers, "ant", 0.01), partial(_walkers, "humanoid", 0.003)


def _crowd(world: lw.World, count: int, dt: float) -> tuple[lw.Batch, int]:
    tracemalloc.start()
    try:
        batch = lw.Batch(world, count, threads=1)
        batch.step(dt)
        return batch, tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def crowds(options: Options) -> Table:
    caption = "Humanoids that have fallen to the floor, on one thread."
    table = Table(caption, ["worlds", "microseconds a world-step", "kB a world"])
    world, dt = load_walker("humanoid"), 0.003
    world.step(dt, 500)
    _crowd(world, 1, dt)  # loads the kernels
    batches, sizes = zip(*(_crowd(world, count, dt) for count in COUNTS), strict=True)
    trials = [partial(_wall, lambda: None, partial(batch.step, dt)) for batch in batches]
    costs, memory = 1e6 * np.divide(best(trials, options), COUNTS), np.divide(sizes, COUNTS) / 1e3
    for count, cost, size in zip(COUNTS, costs, memory, strict=True):
        table.add(f"{count:,}", cost, size)
    table.at_most("growth in time a world", costs[1] / costs[0], LINEAR, "x")
    table.at_most("growth in memory a world", memory[1] / memory[0], LINEAR, "x")
    table.at_most("memory a world", max(memory), 100, "kB")
    return table
