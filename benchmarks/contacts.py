"""Contacts: ragdolls and boxes against Rapier, and Gymnasium's robots against MuJoCo."""

import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np

import linkwork as lw
from benchmarks import heaps
from benchmarks.heaps import Heap
from benchmarks.measure import Options, best, seconds
from benchmarks.report import Table

CONTROLLED_STEPS = 5000
BOXES = (1_000, 10_000)
LINEAR = 1.5  # how much more a box may cost among many than among few


def _play(engine: Callable[[Heap], heaps.Simulation], heap: Heap) -> float:
    return seconds(engine(heap).step, heap.frames)


def _engines(options: Options) -> dict[str, Callable[[Heap], heaps.Simulation]]:
    return {"Linkwork": heaps.in_linkwork} | ({"Rapier": heaps.in_rapier} if options.peers else {})


def ragdolls(options: Options) -> Table:
    table = Table(
        "100 ragdolls of 10 capsules fall on a floor, for 3 s in steps of 1/60 s.",
        ["engine", "ms a frame", "gap, m", "floor depth, m"],
    )
    heap, engines = heaps.ragdolls(100), _engines(options)
    scores = [heaps.score(engine(heap), heap) for engine in engines.values()]
    times = best([partial(_play, engine, heap) for engine in engines.values()], options)
    for name, result, time in zip(engines, scores, times, strict=True):
        table.add(name, 1e3 * time / heap.frames, result.gap, result.depth)
    table.at_most("gap", scores[0].gap, 1e-3, "m")
    table.at_most("floor depth", scores[0].depth, 1e-2, "m")
    if options.peers:
        table.at_most("time over Rapier's", times[0] / times[1], 1, "x")
    return table


def boxes(options: Options) -> Table:
    table = Table(
        "Boxes drop in ten ragged layers and settle, for 2 s in steps of 1/60 s.",
        ["boxes", "ms a frame", "floor depth, m", "kB a box"],
    )
    engines, costs, sizes = _engines(options), [], []
    for count in BOXES:
        heap = heaps.boxes(count)
        # The many take seconds to step, so they are timed in the one run that scores them.
        scores = [heaps.score(engine(heap), heap) for engine in engines.values()]
        times = [result.seconds for result in scores]
        if count == BOXES[0]:
            times = best([partial(_play, engine, heap) for engine in engines.values()], options)
        costs.append(times[0] / count)
        sizes.append(_bytes(heap) / count / 1e3)
        for name, result, time in zip(engines, scores, times, strict=True):
            size = sizes[-1] if name == "Linkwork" else None
            table.add(f"{name}, {count:,}", 1e3 * time / heap.frames, result.depth, size)
        table.at_most(f"boxes lost of {count:,}", scores[0].lost, 0, "boxes")
        if options.peers:
            table.at_most(f"time over Rapier's, {count:,}", times[0] / times[1], 2, "x")
    table.at_most("growth in time a box", costs[1] / costs[0], LINEAR, "x")
    table.at_most("growth in memory a box", sizes[1] / sizes[0], LINEAR, "x")
    return table


def _bytes(heap: Heap) -> int:
    """All that a world holds once its layers have met."""
    tracemalloc.start()
    try:
        simulation = heaps.in_linkwork(heap)
        seconds(simulation.step, heap.frames // 3)
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


class Robot(NamedTuple):
    control: Callable[[Any], None]
    step: Callable[[], object]
    depth: Callable[[], float]


def _asset(name: str) -> str:
    spec = find_spec("gymnasium")
    assert spec and spec.origin, "this group needs Gymnasium's model files"
    return str(Path(spec.origin).parent / "envs" / "mujoco" / "assets" / f"{name}.xml")


def load_walker(name: str) -> lw.World:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lw.LinkworkWarning)
        return lw.load(_asset(name))


def mujoco_walker(name: str, step: float) -> tuple[Any, Any]:
    """A model and its data."""
    import mujoco

    model = mujoco.MjModel.from_xml_path(_asset(name))
    model.opt.integrator, model.opt.timestep = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, step
    return model, mujoco.MjData(model)


def _in_linkwork(name: str, step: float) -> Robot:
    world = load_walker(name)
    (robot,) = world.articulations.values()
    return Robot(
        partial(setattr, robot, "controls"),
        partial(world.step, step),
        lambda: -min((contact.gap for contact in world.contacts), default=0.0),
    )


def _in_mujoco(name: str, step: float) -> Robot:
    import mujoco

    model, data = mujoco_walker(name, step)
    return Robot(
        partial(setattr, data, "ctrl"),
        partial(mujoco.mj_step, model, data),
        lambda: -float(data.contact.dist.min(initial=0.0)),
    )


def _drive(build: Callable[[], Robot], controls: Any) -> float:
    """Setting the controls counts, as it does for whoever trains a policy."""
    control, step, _ = build()
    step()
    start = process_time()
    for row in controls:
        control(row)
        step()
    return process_time() - start


def _deepest(robot: Robot, controls: Any) -> float:
    depths = []
    for row in controls:
        robot.control(row)
        robot.step()
        depths.append(robot.depth())
    return max(depths)


def walkers(options: Options) -> Table:
    table = Table(
        "Gymnasium's models take their files' steps, each with new random controls.",
        ["model", "us a step", "depth, m"],
    )
    engines = {"Linkwork": _in_linkwork} | ({"MuJoCo": _in_mujoco} if options.peers else {})
    for name, step, motors, reach in (("ant", 0.01, 8, 1.0), ("humanoid", 0.003, 17, 0.4)):
        controls = np.random.default_rng(0).uniform(-reach, reach, (CONTROLLED_STEPS, motors))
        builds = [partial(engine, name, step) for engine in engines.values()]
        depths = [_deepest(build(), controls) for build in builds]
        times = best([partial(_drive, build, controls) for build in builds], options)
        for engine, depth, time in zip(engines, depths, times, strict=True):
            table.add(f"{engine}, {name}", 1e6 * time / CONTROLLED_STEPS, depth)
        table.at_most(f"depth of the {name}", depths[0], 5e-3, "m")
        if options.peers:
            table.at_least(f"speed against MuJoCo, {name}", times[1] / times[0], 1.5, "x")
    return table
