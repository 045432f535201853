"""What the stages of collision detection are handed. All but the world is a cache or an answer."""

from typing import NamedTuple

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.arena import Arena
from linkwork.kernels.jit.declare import Ref, Stage, Table, inline
from linkwork.kernels.records.meeting import Meeting
from linkwork.kernels.records.shape import Bounds, Branch, Manifold
from linkwork.kernels.records.world import World


class Placed:
    """A collider in the world, at the start of a step."""

    position: Vec3
    axes: Mat3
    travel: Vec3  # of its body's mass centre over the step, at the present velocity
    distance: float  # the length of that
    turn: float  # the angle that it turns by
    stray: float  # how much farther than `travel` any of its points may get
    awake: bool  # it may move


class Pair(NamedTuple):
    """Two rows, the smaller first."""

    first: int
    second: int


class Leaf(NamedTuple):
    centre: Vec3
    item: int


class Planting:
    """A tree of boxes to be made: 2 n - 1 branches over n leaves."""

    leaves: Table[Leaf]
    bounds: Table[Bounds]  # by item
    branches: Table[Branch]


class Slot:
    """A place in a hash table of the pairs that have a rule."""

    key: int  # 0 while it is free
    friction: float


class Collision:
    world: Ref[World]
    collide: "Stage[Collision]"
    active: bool  # some shapes may collide, or did in the last step; `collide` is then loaded
    dt: float  # how far to look ahead
    found: Table[Manifold]
    found_count: int

    survey: "Stage[Collision]"
    plant: Stage[Planting]
    meet: Stage[Meeting]
    meeting: Ref[Meeting]

    stale: bool  # shapes or filters have changed, so all that follows has to be made again
    arena: Arena
    rules: Table[Slot]
    placed: Table[Placed]  # one for each collider, as in the next three
    swept: Table[Bounds]  # holds it throughout the step
    loose: Table[Bounds]  # holds `swept` for many steps
    escaped: Table[bool]  # `loose` is new
    escapes: int  # since the tree was planted
    planting: Planting  # over `loose`
    pairs: Table[Pair]  # sorted: those that pass the filters, and whose loose bounds overlap
    pair_count: int
    pair_room: int  # how long `pairs` is to be
    spare_pairs: Table[Pair]  # for sorting, as is the next
    tallies: Table[int]


@inline
def adopt_manifolds(collision: Collision) -> None:
    """Make what was found the world's. `found` is then what the world had before."""
    world = collision.world
    world.manifolds, collision.found = collision.found, world.manifolds
    world.manifold_count, collision.found_count = collision.found_count, world.manifold_count
