"""Speed and accuracy on whole scenes, each against the peer that does best there."""

from functools import partial

import linkwork as lw
from benchmarks import scenes
from benchmarks.engines import Engine, linkwork
from benchmarks.measure import Options, Score, best, score, stepping
from benchmarks.report import Table
from benchmarks.scenes import FRAME, Scene

GAP = 1e-8
COLUMNS = ["engine", "ms per simulated s", "substeps a frame", "largest gap, m", "energy error, %"]


def heavy_chain(options: Options) -> Table:
    table = Table("A 1,000 kg ball swings on 30 links of 1 kg, for 5 s.", COLUMNS)
    peers = _mujoco("RK4", 10, "rk4") if options.peers else {}
    _hold(table, _race(table, scenes.heavy_chain(), peers, options, speedup=3)[0], energy=0.1)
    return table


def bridge(options: Options) -> Table:
    table = Table("100 hinged planks hang between two banks, for 5 s.", COLUMNS)
    peers = _mujoco("stiff", 4) if options.peers else {}
    _hold(table, _race(table, scenes.bridge(100), peers, options, speedup=2)[0])
    return table


def four_bar(options: Options) -> Table:
    table = Table("A four-bar of four hinges, with three redundant rows, swings for 10 s.", COLUMNS)
    peers = _mujoco("stiff", 8) if options.peers else {}
    _hold(table, _race(table, scenes.four_bar(), peers, options, speedup=1)[0], energy=0.5)
    return table


def small_net(options: Options) -> Table:
    return _net(32, options)


def large_net(options: Options) -> Table:
    return _net(100, options)


def _net(side: int, options: Options) -> Table:
    caption = f'A net of {side} x {side} balls swings from one edge for 3 s, `joints="iterated"`.'
    table = Table(caption, COLUMNS)
    ours = partial(linkwork.simulation, solver=lw.Realtime(joints="iterated"))
    peers = _rapier() if options.peers else {}
    own, *others = _race(table, scenes.net(side), peers, options, speedup=1.5, ours=ours)
    for other in others:
        table.at_most("gap, against Rapier's", own.gap, other.gap, "m")
    return table


def _mujoco(label: str, substeps: int, integrator: str = "implicitfast") -> dict[str, Engine]:
    from benchmarks.engines import mujoco

    name = f"MuJoCo {label} at 1/{round(substeps / FRAME)} s"
    return {name: partial(mujoco.simulation, substeps=substeps, integrator=integrator)}


def _rapier() -> dict[str, Engine]:
    from benchmarks.engines import rapier

    return {"Rapier at its defaults": rapier.simulation}


def _race(
    table: Table,
    scene: Scene,
    peers: dict[str, Engine],
    options: Options,
    *,
    speedup: float,
    ours: Engine = linkwork.simulation,
) -> list[Score]:
    """Add a row for each engine, and the verdict on speed. Linkwork's score comes first."""
    engines = {"Linkwork": ours, **peers}
    scores = [score(engine, scene) for engine in engines.values()]
    times = best([stepping(engine, scene) for engine in engines.values()], options)
    for name, time, result in zip(engines, times, scores, strict=True):
        cost = 1e3 * time / (scene.frames * FRAME)
        table.add(name, cost, result.substeps / scene.frames, result.gap, result.energy)
    for name, time in zip(peers, times[1:], strict=True):
        table.at_least(f"speed, against {name}", time / times[0], speedup, "x")
    return scores


def _hold(table: Table, result: Score, energy: float | None = None) -> None:
    table.at_most("gap", result.gap, GAP, "m")
    if energy is not None and result.energy is not None:
        table.at_most("energy error", result.energy, energy, "%")
