"""What can be read from a world. Properties and channels both come from these records.

Fields marked "solved" are filled in only when forces are asked for.
"""

from enum import IntEnum
from typing import Annotated

from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Inline, Table
from linkwork.kernels.records.world import DIRECTIONS


class BodyReading:
    """Vectors are in world axes, and those named local in body axes."""

    position: Vec3  # of the body's origin
    orientation: Quat
    orientation_norm: float
    angle: float  # within half a turn of zero, if it is turned about z alone
    velocity: Vec3
    com_position: Vec3
    com_velocity: Vec3
    angular_velocity: Vec3
    local_angular_velocity: Vec3
    angular_momentum: Vec3  # about the mass centre
    kinetic_energy: float
    acceleration: Vec3  # solved, as are the rest
    com_acceleration: Vec3
    angular_acceleration: Vec3
    local_angular_acceleration: Vec3
    contact_force: Vec3
    contact_torque: Vec3  # about the mass centre


class DirectionReading:
    position: float
    velocity: float
    at_limit: float  # 0 or 1
    acceleration: float  # solved, as are the rest
    drive_force: float
    limit_force: float
    friction_force: float
    passive_force: float
    multiplier: float  # of a fixed direction, with the sign and axes of FreeDyn's `lambda`


class JointReading:
    directions: Annotated[Table[DirectionReading], Inline(DIRECTIONS)]
    gap: float  # how far the fixed directions and the limits are violated
    angle_gap: float
    impulse: Vec3
    force: Vec3  # solved, as are the rest
    torque: Vec3
    local_force: Vec3
    local_torque: Vec3
    tension: float  # against the RADIAL direction


class WorldReading:
    time: float
    kinetic_energy: float
    potential_energy: float
    energy: float


class SignalReading:
    value: float


class Source(IntEnum):
    TIME = 0  # a `WorldReading` of which only `time` is filled in
    WORLD = 1
    BODY = 2
    JOINT = 3
    ROW = 4  # every column of the recorder
    SIGNAL = 5


class Column:
    """One channel. Neighbours with the same source and subject share one reading."""

    source: int
    subject: int  # the row of the body or joint
    word: int  # the field's offset in the reading, in words of eight bytes


class Recorder:
    columns: Table[Column]
    values: Table[float]  # row after row
    rows: int  # written so far
    forces: bool  # some column needs solving
    every: int  # steps from one row to the next, or 0 when no step records
    countdown: int  # steps until the next row
    due: bool  # the last step has left its row for Python to ask for
