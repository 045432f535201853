"""A position and an orientation, and the arrays that reads give."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from linkwork.kernels.algebra.rotations import UNTURNED, Frame, inverse
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.model import checks

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

Array: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Vector: TypeAlias = Sequence[float] | Array
Orientation: TypeAlias = "Vector | Rotation"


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

    It cannot be changed. It unpacks as `position, orientation`, and `a @ b` takes the pose `b`,
    given in the frame `a`, to the frame that `a` is given in.
    """

    __slots__ = ("_frame",)

    def __init__(self, position: Vector = ZERO, orientation: Orientation = UNTURNED) -> None:
        self._frame = Frame(
            checks.vector("Pose", "position", position),
            checks.quaternion("Pose", "orientation", orientation),
        )

    @classmethod
    def _of(cls, frame: Frame) -> "Pose":
        pose = cls.__new__(cls)
        pose._frame = frame
        return pose

    @property
    def position(self) -> Array:
        """The frame's origin [m]."""
        return frozen(self._frame.position)

    @property
    def orientation(self) -> Array:
        """A unit quaternion (w, x, y, z)."""
        return frozen(self._frame.orientation)

    def inverse(self) -> "Pose":
        """The outer frame as this one sees it."""
        return Pose._of(inverse(self._frame))

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose._of(self._frame @ other._frame) if isinstance(other, Pose) else NotImplemented

    def __iter__(self) -> Iterator[Array]:
        return iter((self.position, self.orientation))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pose) and self._frame == other._frame

    def __hash__(self) -> int:
        return hash(self._frame)

    def __repr__(self) -> str:
        return f"Pose({tuple(self._frame.position)}, {tuple(self._frame.orientation)})"


def checked_frame(who: object, name: str, value: Any) -> Frame:
    if not isinstance(value, Pose):
        raise checks.refusal(who, name, "a Pose(position, orientation)", value)
    return value._frame
