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


def _chain_times(count: int, options: Options) -> dict[str, float]:
    world = linkwork.builder(scenes.chains(LINKS, frames=0, count=count))()
    world.step(FRAME)
    data, times = world.snapshot(), max(CHAINS) // count

    def first() -> bytes:
        world.remove(world.add_body(mass=1.0))
        return world.snapshot()

    calls = {
        "snapshot after an edit": first,
        "snapshot": world.snapshot,
        "restore": lambda: world.restore(bytearray(data)),
        "from_snapshot": partial(lw.World.from_snapshot, data),
    }
    data = first()
    found = {"bytes": float(len(data))}
    for name, call in calls.items():
        data = world.snapshot()
        (least,) = best(
            [partial(seconds, call, times)], options._replace(repeats=options.repeats or 2)
        )
        found[name] = 1e6 * least / times
    return {name: value / (LINKS * count) for name, value in found.items()}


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
    chains = [_chain_times(count, options) for count in CHAINS]
    for name in chains[0]:
        table.add(f"chains: {name}", None, None, *(figures[name] for figures in chains))
        growth = chains[-1][name] / chains[0][name]
        table.at_most(f"{name} for each body, largest world to smallest", growth, LINEAR, "x")
    return table
