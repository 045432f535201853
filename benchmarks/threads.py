"""One world of many islands, on one thread and on two."""

from functools import partial
from time import perf_counter

import linkwork as lw
from benchmarks import scenes
from benchmarks.engines import linkwork
from benchmarks.measure import Options, best
from benchmarks.report import Table
from benchmarks.scenes import FRAME

FRAMES = 60


def _play(scene: scenes.Scene, threads: int) -> float:
    world = linkwork.builder(scene, lw.Realtime(threads=threads))()
    world.step(FRAME, 2)
    start = perf_counter()
    world.step(FRAME, FRAMES)
    return perf_counter() - start


def threads(options: Options) -> Table:
    table = Table(
        "100 chains of 100 links fall for 1 s, by the wall clock.", ["threads", "ms a frame"]
    )
    scene = scenes.chains(100, FRAMES, count=100)
    one, two = best([partial(_play, scene, count) for count in (1, 2)], options)
    table.add("1", 1e3 * one / FRAMES)
    table.add("2", 1e3 * two / FRAMES)
    return table
