"""What joints and springs share: two bodies, a frame on each, and a row of the joint table."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.records.world import JointState
from linkwork.model import checks, planar
from linkwork.model.bodies.body import Body, checked_body
from linkwork.model.frames import frame_in, put_frame
from linkwork.model.handles import UNADDED, Handle, checked_name
from linkwork.model.joints import placing
from linkwork.model.joints.reaction import Reaction
from linkwork.model.pose import Pose

if TYPE_CHECKING:
    from linkwork.model.handles import Registry
    from linkwork.model.world import World


def _copy(record: Any) -> Any:
    return type(record).from_buffer_copy(record)


class Draft:
    """The records of a connection that is not in its world yet. Adding it copies them over."""

    __slots__ = ("axes", "given", "local", "record")

    def __init__(self, record: Any) -> None:
        self.record = record
        self.axes: dict[int, Any] = {}
        self.given: set[str] = set()  # options that the world's defaults must leave alone
        self.local = False


class Connection(Handle):
    """Two bodies, with a frame on each."""

    __slots__ = ("_child", "_draft", "_parent")
    _draft: Draft | None

    _PLACING: ClassVar[frozenset[str]] = placing.KEYS - {"child_axis"}
    _OPTIONS: ClassVar[tuple[str, ...]] = ("enabled",)  # that a constructor assigns, in order
    _APART: ClassVar[bool] = False  # its two points need not be one
    _CROSS: ClassVar[bool] = False  # its two axes are those of a cardan cross
    _TURNS: ClassVar[bool] = (
        False  # its `axis` is what it turns about, which 2D leaves no choice of
    )

    def _begin(self, parent: Body, child: Body, options: dict[str, Any]) -> Any:
        """Start the draft, and take the name out of `options`. Gives the joint's record."""
        self._row, self._name = UNADDED, ""
        if "name" in options:
            self._name = checked_name(self, options.pop("name"))
        self._parent = checked_body(self, "parent", parent)
        self._child = checked_body(self, "child", child)
        self._world = parent._world
        if child._world is not self._world:
            raise ModelError(f"{self}: {parent} and {child} are in different worlds. Use one.")
        record = _copy(self._world._engine.joints.records[0])
        record.state = JointState.ACTIVE
        self._draft = Draft(record)
        return record

    def _place(self, options: dict[str, Any]) -> None:
        """Set the frames, and take the words that place them out of `options`."""
        if self._parent is self._child:
            raise ModelError(f"{self} ties {self._parent} to itself. Give two different bodies.")
        given = {}
        for key in self._PLACING.intersection(options):
            if (value := options.pop(key)) is not None:
                given[key] = value
        if self._TURNS and self._world._space.flat and "axis" in given:
            raise planar.only_in_3d(f"{self}: axis", "It turns about z, so leave that out.")
        aim = placing.aim_cross if self._CROSS else placing.aim_z
        a, b, local = placing.place(self, self._parent, self._child, given, aim, self._APART)
        if draft := self._draft:
            draft.local = local
            put_frame(draft.record.parent_frame, a)
            put_frame(draft.record.child_frame, b)

    def _configure(self, options: Mapping[str, Any]) -> None:
        for key in options:
            if key not in self._OPTIONS:
                raise checks.unknown_option(self, key, ("name", *self._PLACING, *self._OPTIONS))
        for key in sorted(options, key=self._OPTIONS.index):
            setattr(self, key, options[key])

    def _add(self, world: World, registry: Registry[Any]) -> None:
        self._check_addable(world)
        if self._parent._row < 0 or self._child._row < 0:
            checked_body(self, "parent", self._parent)
            checked_body(self, "child", self._child)
        registry._check_free(self._name)
        self._prepare()
        if draft := self._draft:
            world._joints.add(self, draft)
        registry._enter(self)

    def _prepare(self) -> None:
        """The last checks and changes before the draft is copied."""

    def _remove(self) -> None:
        self._world._joints.remove(self)
        super()._remove()

    # These follow the engine's methods, and reach the draft while there is one.

    def _record(self) -> Any:
        return self._draft.record if self._draft else self._engine().joints.records[self._row]

    def _tune(self) -> Any:
        return self._draft.record if self._draft else self._engine().tune_joint(self._row)

    def _edit(self) -> Any:
        return self._draft.record if self._draft else self._engine().edit_joint(self._row)

    def _relink(self) -> Any:
        return self._draft.record if self._draft else self._engine().relink_joint(self._row)

    def _axis(self, direction: int) -> Any:
        """For reading. A direction without an `Axis` gets row 0, which holds the defaults."""
        axes = self._world._engine.axes.records
        if self._draft:
            return self._draft.axes.get(direction, axes[0])
        return axes[self._record().axes[direction]]

    def _tune_axis(self, direction: int) -> Any:
        if self._draft:
            return self._draft.axes.setdefault(direction, _copy(self._axis(direction)))
        return self._engine().tune_axis(self._row, direction)

    def _edit_axis(self, direction: int) -> Any:
        if self._draft:
            return self._tune_axis(direction)
        return self._engine().edit_axis(self._row, direction)

    def _tidy_axis(self, direction: int) -> None:
        """Drop a direction's `Axis` if all its options are the defaults."""
        axis, plain = self._axis(direction), self._world._engine.axes.records[0]
        if axis.spring.stiffness or axis.lively:
            return
        if all(getattr(axis, name) == getattr(plain, name) for name in _AXIS_OPTIONS):
            if self._draft:
                self._draft.axes.pop(direction, None)
            else:
                self._engine().remove_axis(self._row, direction)

    def _read(self, forces: bool = False) -> Any:
        return self._engine().read_joint(self._row, forces=forces)

    def _frames(self) -> tuple[Frame, Frame]:
        record = self._record()
        return frame_in(record.parent_frame), frame_in(record.child_frame)

    def _move_frames(self, parent_frame: Frame, child_frame: Frame) -> None:
        if draft := self._draft:
            draft.record.parent_frame, draft.record.child_frame = parent_frame, child_frame
            draft.local = True
        else:
            self._engine().place_frames(self._row, parent_frame, child_frame)

    def _separation(self) -> float:
        return placing.separation(self._parent, self._child, *self._frames())

    @property
    def parent(self) -> Body:
        """The body from which the coordinates are measured."""
        self._check_present()
        return self._parent

    @property
    def child(self) -> Body:
        """The body on which the reaction acts."""
        self._check_present()
        return self._child

    @property
    def parent_frame(self) -> Pose:
        """The frame on the parent, in its body axes.

        A frame that is assigned before each step moves smoothly and carries the child along.
        One that is assigned once jumps, and the joint is closed again without adding speed.
        """
        return self._world._space.pose(self._frames()[0])

    @parent_frame.setter
    def parent_frame(self, value: Pose) -> None:
        self._move_frames(self._world._space.frame(self, "parent_frame", value), self._frames()[1])

    @property
    def child_frame(self) -> Pose:
        """The frame on the child, in its body axes. It moves as `parent_frame` does."""
        return self._world._space.pose(self._frames()[1])

    @child_frame.setter
    def child_frame(self, value: Pose) -> None:
        self._move_frames(self._frames()[0], self._world._space.frame(self, "child_frame", value))

    @property
    def enabled(self) -> bool:
        """Whether it acts. A broken joint reads False, and assigning True mends it."""
        return bool(self._record().state == JointState.ACTIVE)

    @enabled.setter
    def enabled(self, value: bool) -> None:
        if checks.flag(self, "enabled", value) != self.enabled:
            self._switch(JointState.ACTIVE if value else JointState.DISABLED)

    @property
    def solver(self) -> str | None:
        """How its island is solved: "direct" or "iterated". None while it does not act."""
        return self._engine().solver_of(self._record())

    def _switch(self, state: JointState) -> None:
        self._relink().state = state

    @property
    def reaction(self) -> Reaction:
        """All that the parent applies to the child through it, now."""
        return Reaction(self)

    def __str__(self) -> str:
        if self._name or not hasattr(self, "_child"):
            return super().__str__()
        return f"{type(self).__name__} between {self._parent.name!r} and {self._child.name!r}"


_AXIS_OPTIONS = (
    "lower",
    "upper",
    "drive",
    "effort",
    "max_effort",
    "max_velocity",
    "friction",
    "damping",
    "armature",
    "rest",
)
