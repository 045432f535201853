"""Two dimensions: against Pymunk, and against the same scenes in three."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import linkwork as lw
from benchmarks import scenes
from benchmarks.engines import flat, linkwork
from benchmarks.measure import Options, best, score, seconds, stepping
from benchmarks.report import Table
from benchmarks.scenes import FRAME, Scene

GAP = 1e-8
HEAP_FRAMES = 120


def planar(options: Options) -> Table:
    table = Table(
        "Scenes in `World2D`, and on hinges in `World`. Pymunk has the cheapest substeps and "
        "iterations that were found to reach 1 mm.",
        ["scene and engine", "ms per simulated s", "largest gap, m"],
    )
    _mechanism(table, "heavy chain", scenes.heavy_chain(), (40, 20), options)
    _mechanism(table, "bridge", scenes.bridge(100), (16, 6), options)
    _mechanism(table, "four-bar", scenes.four_bar(), None, options)
    times = best([partial(_play, partial(_pyramid, each)) for each in (2, 3)], options)
    for count, time in zip((2, 3), times, strict=True):
        table.add(f"210 boxes, {count}D", 1e3 * time / (HEAP_FRAMES * FRAME), None)
    table.at_most("time over 3D's, boxes", times[0] / times[1], 1, "x")
    return table


def _mechanism(
    table: Table, name: str, scene: Scene, setting: tuple[int, int] | None, options: Options
) -> None:
    scene = replace(scene, joints=[replace(joint, hinge=True) for joint in scene.joints])
    engines = {"2D": flat.linkwork, "3D": linkwork.simulation}
    if options.peers and setting:
        substeps, iterations = setting
        peer = partial(flat.pymunk, substeps=substeps, iterations=iterations)
        engines[f"Pymunk, {substeps} x {iterations}"] = peer
    gaps = [score(engine, scene).gap for engine in engines.values()]
    times = best([stepping(engine, scene) for engine in engines.values()], options)
    for label, time, gap in zip(engines, times, gaps, strict=True):
        table.add(f"{name}, {label}", 1e3 * time / (scene.frames * FRAME), gap)
    table.at_most(f"gap, {name}", gaps[0], GAP, "m")
    table.at_most(f"time over 3D's, {name}", times[0] / times[1], 1, "x")
    for time in times[2:]:
        table.at_least(f"speed against Pymunk, {name}", time / times[0], 1, "x")


def _pyramid(dimensions: int, rows: int = 20) -> lw.World:
    """Of cubes or squares, with a little air between the rows."""
    world, box = lw.World2D() if dimensions == 2 else lw.World(), lw.Box(0.5)
    world.ground.add_shape(lw.Plane())
    for row in range(rows):
        for index in range(rows - row):
            x, height = 0.55 * (index + row / 2), 0.51 * row + 0.26
            world.add_body(position=(x, height) if dimensions == 2 else (x, 0, height), shapes=box)
    return world


def _play(build: Callable[[], lw.World]) -> float:
    return seconds(partial(build().step, FRAME), HEAP_FRAMES)
