"""What it costs to save, restore and fork a world."""

import sysconfig
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from warnings import catch_warnings

import numpy as np

import linkwork as lw
from benchmarks import scenes
from benchmarks.engines import linkwork
from benchmarks.measure import Options, best, seconds
from benchmarks.report import Table
from benchmarks.scenes import FRAME

HUMANOID = Path(sysconfig.get_path("purelib"), "gymnasium/envs/mujoco/assets/humanoid.xml")
STEP, STEPS, KEPT = 0.003, 300, 50
LINKS, CHAINS = 100, (1, 10, 100)
LINEAR = 2.0  # what a body may cost in the largest world, against the smallest


def _humanoid(**options: object) -> lw.World:
    with catch_warnings(action="ignore"):
        world = lw.load(HUMANOID, **options)
    (robot,) = world.articulations.values()
    robot.controls = np.random.default_rng(0).uniform(-0.1, 0.1, len(robot.controls))
    world.step(STEP)
    return world


def _humanoid_times(world: lw.World, options: Options) -> dict[str, float]:
    """In seconds. Each restore is of another snapshot, so that none is known to be sound."""
    start, snapshots = world.snapshot(), []
    for _ in range(KEPT):
        world.step(STEP, STEPS // KEPT)
        snapshots.append(world.snapshot())
    turns = cycle(snapshots)

    def steps() -> float:
        world.restore(start)
        return seconds(partial(world.step, STEP), STEPS) / STEPS

    def restore_and_step() -> None:
        world.restore(next(turns))
        world.step(STEP)

    def rebuild() -> None:
        world.add_body(mass=1.0)
        world.restore(start)

    def timed(call: Callable[[], object], times: int = STEPS) -> Callable[[], float]:
        return lambda: seconds(call, times) / times

    trials = {
        "step": steps,
        "restore": timed(lambda: world.restore(next(turns))),
        "restore and step": timed(restore_and_step),
        "snapshot": timed(world.snapshot),
        "state_hash": timed(world.state_hash),
        "fork": timed(world.fork, 10),
        "add a body and restore": timed(rebuild, 10),
    }
    return dict(zip(trials, best(list(trials.values()), options), strict=True))


def _chain_trials(count: int) -> tuple[int, dict[str, Callable[[], float]]]:
    """A snapshot's size, and trials that each give the seconds for as many bodies."""
    world = linkwork.builder(scenes.chains(LINKS, frames=0, count=count))()
    edited, snapshots = world.fork(), []
    for _ in range(2):
        world.step(FRAME)
        snapshots.append(world.snapshot())
    turns = cycle(snapshots)

    def after_an_edit() -> bytes:
        edited.remove(edited.add_body(mass=1.0))
        return edited.snapshot()

    calls = {
        "snapshot after an edit": after_an_edit,
        "snapshot": world.snapshot,
        "restore": lambda: world.restore(next(turns)),
        "from_snapshot": partial(lw.World.from_snapshot, snapshots[0]),
    }
    times = max(CHAINS) // count
    return len(snapshots[0]), {name: partial(seconds, call, times) for name, call in calls.items()}


def _chain_figures(options: Options) -> dict[str, list[float]]:
    """For each body of each world."""
    sizes, trials = zip(*map(_chain_trials, CHAINS), strict=True)
    figures = {"bytes": [size / (LINKS * n) for size, n in zip(sizes, CHAINS, strict=True)]}
    for name in trials[0]:
        times = best([each[name] for each in trials], options)
        figures[name] = [1e6 * time / (LINKS * max(CHAINS)) for time in times]
    return figures


def state(options: Options) -> Table:
    caption = (
        f"Gymnasium's humanoid falls for {STEPS} steps of {STEP} s, with shapes or without: "
        "microseconds a call. Then chains of ball joints: bytes and microseconds for each body."
    )
    table = Table(
        caption, ["", "with contacts", "without", *(f"{LINKS * n:,} bodies" for n in CHAINS)]
    )
    humanoids = [_humanoid_times(_humanoid(geometry=shapes), options) for shapes in (True, False)]
    for name in humanoids[0]:
        table.add(
            f"humanoid: {name}", *(1e6 * times[name] for times in humanoids), *[None] * len(CHAINS)
        )
    for label, times in zip(("with", "without"), humanoids, strict=True):
        table.at_most(f"restore, {label} contacts", times["restore"] / times["step"], 10, "steps")
    for name, figures in _chain_figures(options).items():
        table.add(f"chains: {name}", None, None, *figures)
        growth = figures[-1] / figures[0]
        table.at_most(f"{name} for each body, largest world to smallest", growth, LINEAR, "x")
    return table
