"""A position and an orientation, and the arrays that reads give."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.plane import angle_of
from linkwork.kernels.algebra.rotations import UNTURNED, Frame, inverse
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.model import checks, planar

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

Array: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Vector: TypeAlias = Sequence[float] | Array
Spin: TypeAlias = Vector | float  # a number in 2D
Orientation: TypeAlias = "Spin | Rotation"


def frozen(values: Any) -> Array:
    """A read-only array of these numbers."""
    array = np.array(values, np.float64)
    array.setflags(write=False)
    return array


def copied(field: Any) -> Array:
    """A read-only copy of a record's vector."""
    return np.frombuffer(bytes(field))


class Pose:
    """A position [m] and an orientation: a quaternion (w, x, y, z), or a SciPy `Rotation`.

    In 2D it is a 2-vector and an angle [rad]. It cannot be changed. It unpacks as
    `position, orientation`, and `a @ b` takes the pose `b`, given in the frame `a`, to the frame
    that `a` is given in.
    """

    __slots__ = ("_flat", "_frame")
    _flat: bool | None  # None if nothing says how many dimensions it has

    def __init__(self, position: Vector = ZERO, orientation: Orientation = UNTURNED) -> None:
        if position is ZERO:
            self._flat = None if orientation is UNTURNED else isinstance(orientation, Real)
        else:
            self._flat = len(position if type(position) is tuple else checks.numbers(position)) == 2
        vector = planar.vector if self._flat else checks.vector
        turn = planar.turn if self._flat else checks.quaternion
        self._frame = Frame(
            vector("Pose", "position", position), turn("Pose", "orientation", orientation)
        )

    @classmethod
    def _of(cls, frame: Frame, flat: bool | None = None) -> "Pose":
        pose = cls.__new__(cls)
        pose._frame, pose._flat = frame, flat
        return pose

    @property
    def position(self) -> Array:
        """The frame's origin [m]."""
        return frozen(self._frame.position[: 2 if self._flat else 3])

    @property
    def orientation(self) -> Any:
        """A unit quaternion (w, x, y, z); in 2D an angle from -pi to pi [rad]."""
        turn = self._frame.orientation
        return angle_of(turn) if self._flat else frozen(turn)

    def inverse(self) -> "Pose":
        """The outer frame as this one sees it."""
        return Pose._of(inverse(self._frame), self._flat)

    def __matmul__(self, other: "Pose") -> "Pose":
        if not isinstance(other, Pose):
            return NotImplemented
        flat = other._flat if self._flat is None else self._flat
        if other._flat not in (flat, None):
            raise ModelError(f"{self} @ {other} mixes 2D and 3D. Give two poses of one kind.")
        return Pose._of(self._frame @ other._frame, flat)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.position, self.orientation))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pose) and self._frame == other._frame

    def __hash__(self) -> int:
        return hash(self._frame)

    def __repr__(self) -> str:
        if self._flat:
            return f"Pose({self._frame.position[:2]}, {self.orientation})"
        return f"Pose({tuple(self._frame.position)}, {tuple(self._frame.orientation)})"


def checked_pose(who: object, name: str, value: Any) -> Pose:
    if not isinstance(value, Pose):
        raise checks.refusal(who, name, "a Pose(position, orientation)", value)
    return value


def checked_frame(who: object, name: str, value: Any, flat: bool = False) -> Frame:
    """For a world of two dimensions if `flat`, and else for one of three."""
    pose = checked_pose(who, name, value)
    if flat and (pose._flat is False or not planar.lies_flat(pose._frame)):
        remedy = "That one has a 3-vector or a quaternion, and this world is 2D."
        raise checks.refusal(who, name, "a Pose((x, y), angle)", value, remedy)
    if pose._flat and not flat:
        remedy = "That one is 2D, and this world is 3D."
        raise checks.refusal(who, name, "a Pose((x, y, z), orientation)", value, remedy)
    return pose._frame
