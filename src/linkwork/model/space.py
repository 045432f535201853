"""How users' numbers stand for the engine's, in three dimensions and in two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from linkwork.kernels.algebra.plane import angle_of
from linkwork.kernels.algebra.rotations import Frame, Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.records.world import OUT_OF_PLANE, Direction
from linkwork.model import checks, planar
from linkwork.model.pose import Array, Pose, checked_frame, copied, frozen


@dataclass(frozen=True, slots=True)
class Space:
    """A spin is any vector that 2D knows by its z alone, and a turn is an orientation."""

    flat: bool
    lacks: int  # a bit for each direction that it does not have

    # From what a user gives.
    vector: checks.Check[Vec3]
    unit: checks.Check[Vec3]
    spin: checks.Check[Vec3]
    turn: checks.Check[Quat]

    # To what a user gets: of a record's field, or of any numbers.
    read: Callable[[Any], Array]
    read_spin: Callable[[Any], Any]
    read_turn: Callable[[Any], Any]
    show: Callable[[Any], Array]
    show_spin: Callable[[Any], Any]

    def frame(self, who: object, name: str, value: Any) -> Frame:
        return checked_frame(who, name, value, self.flat)

    def pose(self, frame: Frame) -> Pose:
        return Pose._of(frame, self.flat)

    def pose_row(self, frame: Frame) -> Sequence[float]:
        """As in `q`."""
        position, orientation = frame
        return (*position[:2], angle_of(orientation)) if self.flat else (*position, *orientation)

    def pair_row(self, linear: Sequence[float], angular: Sequence[float]) -> Sequence[float]:
        """A twist or a wrench, as in `qd`."""
        return (*linear[:2], angular[2]) if self.flat else (*linear, *angular)

    def check_direction(self, who: object, index: int) -> int:
        if self.lacks >> index & 1:
            name = Direction(index).name.lower()
            raise planar.only_in_3d(f"{who}: the direction {name}", "Use dx, dy or az.")
        return index


def _xy(values: Any) -> Array:
    return frozen(values[:2])


def _z(values: Any) -> float:
    return float(values[2])


SPATIAL = Space(
    flat=False,
    lacks=0,
    vector=checks.vector,
    unit=checks.unit,
    spin=checks.vector,
    turn=checks.quaternion,
    read=copied,
    read_spin=copied,
    read_turn=copied,
    show=frozen,
    show_spin=frozen,
)
FLAT = Space(
    flat=True,
    lacks=OUT_OF_PLANE,
    vector=planar.vector,
    unit=planar.unit,
    spin=planar.spin,
    turn=planar.turn,
    read=_xy,
    read_spin=_z,
    read_turn=lambda q: angle_of(Quat(*q)),
    show=_xy,
    show_spin=_z,
)
