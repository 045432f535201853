"""What the stage `collide` is handed. All but the world is a cache or an answer."""

from typing import NamedTuple

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.arena import Arena
from linkwork.kernels.jit.declare import Ref, Stage, Table, inline
from linkwork.kernels.records.shape import Bounds, Branch, Manifold
from linkwork.kernels.records.world import World


class Placed:
    """A collider in the world, at the start of a step."""

    position: Vec3
    axes: Mat3
    travel: Vec3  # of its origin over the step, at its present velocity
    stray: float  # how much farther than that any of its points may get
    swept: Bounds  # holds it throughout the step
    loose: Bounds  # holds `swept` for many steps
    escaped: bool  # `loose` is new
    awake: bool  # it may move


class Pair(NamedTuple):
    """Two rows, the smaller first."""

    first: int
    second: int


class Collision:
    world: Ref[World]
    collide: "Stage[Collision]"
    active: bool  # the world has colliders or manifolds, and `collide` is loaded
    dt: float  # how far to look ahead
    found: Table[Manifold]
    found_count: int

    stale: bool  # shapes or filters have changed, so all that follows has to be made again
    arena: Arena
    placed: Table[Placed]  # one for each collider
    branches: Table[Branch]
    pairs: Table[Pair]  # sorted: those that pass the filters, and whose loose bounds overlap
    pair_count: int


@inline
def adopt_manifolds(collision: Collision) -> None:
    """Make what was found the world's. `found` is then what the world had before."""
    world = collision.world
    world.manifolds, collision.found = collision.found, world.manifolds
    world.manifold_count, collision.found_count = collision.found_count, world.manifold_count
