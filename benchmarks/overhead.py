"""What a call and a start cost, apart from any physics."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.engines import Engine, linkwork
from benchmarks.measure import Options, best, stepping
from benchmarks.report import Table
from benchmarks.scenes import Scene

PENDULUM = Path(__file__).with_name("pendulum.yaml")
ABOUT_A_SECOND = 1.2


def empty(options: Options) -> Table:
    table = Table("One step of an empty world, called from Python.", ["engine", "microseconds"])
    engines: dict[str, Engine] = {"Linkwork": linkwork.simulation}
    if options.peers:
        from benchmarks.engines import mujoco, rapier

        engines |= {"MuJoCo": partial(mujoco.simulation, integrator="euler")}
        engines |= {"Rapier": rapier.simulation}
    scene = Scene(frames=50_000)
    linkwork.simulation(scene).step()  # loads the kernels
    times = best([stepping(engine, scene) for engine in engines.values()], options)
    for name, time in zip(engines, times, strict=True):
        table.add(name, 1e6 * time / scene.frames)
    if options.peers:
        table.at_least("speed, against MuJoCo", times[1] / times[0], 1, "x")
    return table


def warm_start(options: Options) -> Table:
    _run_pendulum()  # fills the cache
    (time,) = best([_run_pendulum], options)
    return _start_table("warm", time, ABOUT_A_SECOND)


def cold_start(options: Options) -> Table:
    with TemporaryDirectory() as cache:
        return _start_table("empty", _run_pendulum(LINKWORK_CACHE=cache), 60)


def _start_table(cache: str, time: float, bound: float) -> Table:
    caption = "`linkwork run` on a pendulum: 10,000 steps and their CSV, in a new process."
    table = Table(caption, ["kernel cache", "wall time, s"])
    table.add(cache, time)
    table.at_most("time", time, bound, "s")
    return table


def _run_pendulum(**environment: str) -> float:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from linkwork.cli import main; main()", "run"]
        command += [str(PENDULUM), "-o", str(Path(folder, "pendulum.csv"))]
        start = perf_counter()
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"linkwork run failed:\n{done.stderr}")
        return perf_counter() - start
