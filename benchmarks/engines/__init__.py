"""Each module builds a `Scene` in one engine. A peer is imported only when it is to run."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.scenes import Array, Scene


class State(NamedTuple):
    positions: Array
    axes: Array
    kinetic_energy: float


class Simulation(NamedTuple):
    step: Callable[[], object]  # by one frame
    state: Callable[[], State]
    substeps: Callable[[], int]  # in the last frame


Engine = Callable[[Scene], Simulation]


def kinetic_energy(scene: Scene, axes: Array, velocities: Array, spins: Array) -> float:
    """Of all bodies, from their velocities and angular velocities in world axes."""
    masses = np.array([body.mass for body in scene.bodies])
    inertias = np.array([body.inertia for body in scene.bodies])
    local_spins = np.einsum("nji,nj->ni", axes, spins)
    return float(masses @ (velocities**2).sum(axis=1) + (inertias * local_spins**2).sum()) / 2
