"""Accuracy and time, taken in the same way for every engine."""

import gc
import math
from collections.abc import Callable, Sequence
from functools import partial
from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.engines import Engine, Simulation
from benchmarks.scenes import GRAVITY, Scene

MOST_REPEATS = 7
ENOUGH_SECONDS = 3.0  # of each engine's time, after which two repeats will do


class Options(NamedTuple):
    peers: bool
    repeats: int | None


class Score(NamedTuple):
    gap: float  # the largest distance between a joint's two points, in any frame
    energy: float | None  # the largest change, in percent of the scene's drop
    substeps: int  # in all frames together


def score(engine: Engine, scene: Scene) -> Score:
    """Run a scene, and judge the poses after every frame."""
    simulation = engine(scene)
    ends = np.array([(joint.parent, joint.child) for joint in scene.joints])
    points = np.array(
        [[scene.to_local(end, j.at) for end in (j.parent, j.child)] for j in scene.joints]
    )
    weights = GRAVITY * np.array([body.mass for body in scene.bodies])
    heights = np.array([body.position[2] for body in scene.bodies])
    gaps, changes, substeps = [], [], 0
    for _ in range(scene.frames):
        simulation.step()
        substeps += simulation.substeps()
        positions, axes, kinetic_energy = simulation.state()
        changes.append(abs(kinetic_energy + weights @ (positions[:, 2] - heights)))
        positions = np.vstack([positions, np.zeros(3)])  # the ground is body -1
        axes = np.vstack([axes, np.eye(3)[None]])
        at = positions[ends] + np.einsum("jeab,jeb->jea", axes[ends], points)
        gaps.append(np.linalg.norm(at[:, 0] - at[:, 1], axis=1).max())
    energy = None if scene.drop is None else 100 * float(np.max(changes)) / scene.drop
    return Score(float(np.max(gaps)), energy, substeps)


def seconds(action: Callable[[], object], times: int = 1) -> float:
    """The processor time that it takes to call `action` so many times."""
    start = process_time()
    for _ in range(times):
        action()
    return process_time() - start


def best(trials: Sequence[Callable[[], float]], options: Options) -> list[float]:
    """The least time that each trial reports. They take turns, and so share any disturbance."""
    least, spent = [math.inf] * len(trials), 0.0
    for repeat in range(options.repeats or MOST_REPEATS):
        if not options.repeats and repeat >= 2 and spent > ENOUGH_SECONDS * len(trials):
            break
        for index, trial in enumerate(trials):
            gc.collect()
            time = trial()
            least[index], spent = min(least[index], time), spent + time
    return least


def stepping(engine: Engine, scene: Scene) -> Callable[[], float]:
    """A trial that builds a scene afresh, and times only its steps."""
    return partial(_play, partial(engine, scene), scene.frames)


def _play(build: Callable[[], Simulation], frames: int) -> float:
    return seconds(build().step, frames)
