"""The precise stepper: error against time on the published problems, and growth with size."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw
from benchmarks import scenes
from benchmarks.engines import linkwork
from benchmarks.measure import Options, best, seconds
from benchmarks.report import Table

PROBLEMS = Path(__file__).parents[1] / "tests" / "physics" / "problems"
KINDS = {"revolute": lw.Revolute, "prismatic": lw.Prismatic, "universal": lw.Universal}
TOLERANCES = (1e-6, lw.Precise().tolerance, 1e-10)
SPEEDUP, GROWTH = 5, 12

# The error allowed in m, and the quickest way to it in Exudyn that halving its steps finds.
TARGETS: dict[str, tuple[float, dict[str, Any]]] = {
    "simple_pendulum": (1e-4, {"steps": 640, "lie": True}),
    "double_four_bar": (1e-4, {"steps": 640, "lie": True, "singular": True}),
    "andrews_squeezer": (1e-6, {"steps": 80, "lie": True, "index2": True, "planar": True}),
    "bricard": (1e-4, {"steps": 160, "lie": True, "singular": True}),
    "flyball_governor": (1e-4, {"steps": 320}),
    "dzhanibekov": (1e-4, {"steps": 640, "lie": True}),
    "cardan_joint": (1e-4, {"steps": 40, "singular": True}),
}

Run = Callable[[], np.ndarray]


def _world(problem: dict[str, Any], tolerance: float | None) -> lw.World:
    world = lw.World(gravity=problem["gravity"], solver=lw.Precise(tolerance=tolerance))
    bodies = {name: world.add_body(name, **body) for name, body in problem["bodies"].items()}
    bodies["ground"] = world.ground
    for joint in problem["joints"].values():
        second = {"child_axis": joint["axis2"]} if "axis2" in joint else {}
        pair, kind = (bodies[joint["body1"]], bodies[joint["body2"]]), KINDS[joint["type"]]
        world.add_joint(kind(*pair, at=joint["location"], axis=joint["axis"], **second))
    for spring in problem["springs"].values():
        pair = bodies[spring["body1"]], bodies[spring["body2"]]
        ends = {"at": spring["point1"], "child_at": spring["point2"]}
        gains = {key: spring[key] for key in ("stiffness", "damping")}
        world.add_force(lw.Spring(*pair, length=spring["rest_length"], **ends, **gains))
    for torque in problem["torques"].values():
        world.add_force(lw.Torque(bodies[torque["body"]], torque["torque"]))
    return world


def _prepare(problem: dict[str, Any], tolerance: float | None) -> Run:
    world, name, end = _world(problem, tolerance), problem["probe"]["body"], problem["end_time"]
    point = np.array(world.bodies[name].to_local(problem["probe"]["point"]))
    channels = [f"{name}.R_{axis}" for axis in "xyz"] + [f"{name}.theta{i}" for i in range(4)]

    def run() -> np.ndarray:
        result = world.simulate(end, output_step=end / 20, channels=channels)
        poses = np.transpose([result[channel] for channel in channels])
        return poses[:, :3] + Rotation.from_quat(poses[:, 3:], scalar_first=True).apply(point)

    return run


def _trial(prepare: Callable[[], Run]) -> float:
    return seconds(prepare())


def published(options: Options) -> Table:
    table = Table(
        "The published problems, from a built model to 21 samples of a probe's path.",
        ["problem and solver", "largest error, m", "ms"],
    )
    for name, (allowed, setup) in TARGETS.items():
        problem = json.loads((PROBLEMS / f"{name}.json").read_text())
        runs = {f"tolerance {each:g}": partial(_prepare, problem, each) for each in TOLERANCES}
        if options.peers:
            from benchmarks.engines import exudyn

            peer = exudyn.Setup(**setup)
            runs[f"Exudyn ({peer})"] = partial(exudyn.prepare, problem, peer)
        paths = np.array([prepare()() for prepare in runs.values()])
        errors = np.linalg.norm(paths - problem["path"], axis=2).max(axis=1)
        trials = [partial(_trial, prepare) for prepare in runs.values()]
        times = best(trials, options._replace(repeats=options.repeats or 4))
        for label, error, time in zip(runs, errors, times, strict=True):
            table.add(f"{name}, {label}", error, 1e3 * time)
        table.at_most(f"error on {name}", errors[1], allowed, "m")
        if options.peers:
            table.at_least(f"speed on {name}", times[3] / times[1], SPEEDUP, "x")
    return table


def _fall(links: int, solver: lw.Precise) -> float:
    """The time for each stride."""
    world, strides = linkwork.builder(scenes.chains(links, frames=1))(), 0
    world.solver = solver
    world.step(1e-3)

    def step() -> None:
        nonlocal strides
        world.step(1e-3)
        strides += world.substeps

    return seconds(step, 100) / strides


def chains(options: Options) -> Table:
    table = Table(
        "One chain on ball joints falls for 0.1 s, in steps of 1 ms.",
        ["solver", "100 links, ms a stride", "1,000 links, ms a stride"],
    )
    for label, solver in (("fixed step", lw.Precise(step=1e-3)), ("error control", lw.Precise())):
        short, long = best([partial(_fall, links, solver) for links in (100, 1000)], options)
        table.add(label, 1e3 * short, 1e3 * long)
        table.at_most(f"growth, {label}", long / short, GROWTH, "x")
    return table
