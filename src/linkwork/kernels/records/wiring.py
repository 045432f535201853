"""Actuators, and the directions that they act on."""

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Ref, Table
from linkwork.kernels.records.world import World

LARGEST = 1e15  # of a control, a gain, a gear and a target, so that no force overflows


class Actuator:
    """With a length l and a control u, its force is (gain u + bias) . (1, l, l')."""

    feeds_back: bool
    gain: Vec3
    bias: Vec3
    lowest: float  # of u
    highest: float
    weakest: float  # of the force
    strongest: float


class Gear:
    actuator: int
    ratio: float


class Outlet:
    """A direction that actuators act on."""

    axis: int
    first: int  # its gears
    last: int
    servo: bool  # one of them feeds back
    middle: float  # of the range of those that do
    cap: float  # and half its width


class Wiring:
    world: Ref[World]
    actuators: Table[Actuator]
    gears: Table[Gear]
    outlets: Table[Outlet]
    given: Table[float]  # the controls to be applied
    values: Table[float]  # and those that were
    refused: bool
