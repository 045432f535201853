"""What there is to draw, as plain data: a `Cast` that lasts, and a `Moment` for each frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from linkwork.model.bodies.shapes import Shape
from linkwork.model.pose import Array


class Figure(NamedTuple):
    """A body. `centre` and `inertia` are in its own axes."""

    name: str
    static: bool
    shapes: tuple[Shape, ...]
    mass: float
    centre: Array
    inertia: Array


class Kind(Enum):
    JOINT = auto()  # two frames that meet, but for their free directions
    STRUT = auto()
    ROPE = auto()
    SPRING = auto()
    BUSHING = auto()


class Tie(NamedTuple):
    """A joint or a spring. `parent` and `child` count the figures."""

    name: str
    kind: Kind
    parent: int
    child: int
    parent_frame: Array
    child_frame: Array
    free: tuple[str, ...]
    limits: Mapping[str, tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Cast:
    figures: list[Figure]  # the first is the ground
    ties: list[Tie]
    up: Array  # the axis of the world that points up in the picture
    flat: bool = False  # a 2D world, in the xy plane


class State(IntEnum):
    ACTING = 0
    BROKEN = 1
    OFF = 2


class Moment(NamedTuple):
    """Vectors are in world axes. What is NaN is not drawn."""

    cast: Cast
    time: float
    poses: Array  # of each figure
    parent_frames: Array  # of each tie, since a script may move them
    states: Array  # of each tie
    reactions: Array  # of each tie: a force, then a torque
    contacts: Array  # a point, then a force
