"""The bodies and joints of a batch, whose parameters have a value for each world."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.batch import arrays
from linkwork.model.bodies.body import Body
from linkwork.model.joints.direction import OPTIONS, Direction
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Array, frozen

if TYPE_CHECKING:
    from linkwork.model.batch.forks import OneByOne
    from linkwork.model.batch.lanes import OnLanes

T = TypeVar("T")
LARGEST_MASS = 1e100


class Named(Mapping[str, T]):
    """A view of each of the model's bodies or joints, by name."""

    def __init__(self, things: Mapping[str, Any], view: Callable[[Any], T]) -> None:
        self._things, self._view = things, view

    def __getitem__(self, name: str) -> T:
        return self._view(self._things[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._things)

    def __len__(self) -> int:
        return len(self._things)


class BatchBody:
    """A body in each world of a batch."""

    __slots__ = ("_body", "_count", "_worlds")

    def __init__(self, worlds: OnLanes | OneByOne, count: int, body: Body) -> None:
        self._worlds, self._count, self._body = worlds, count, body

    @property
    def mass(self) -> Array:
        """One for each world [kg]. An inertia that comes from the shapes scales with it."""
        return frozen(self._worlds.mass(self._body.name))

    @mass.setter
    def mass(self, value: Any) -> None:
        body = self._body
        if body.kind != "dynamic" or body.mass == 0.0:
            raise ModelError(f"{body} has no mass to vary. Give it one before making the batch.")
        masses = arrays.rows(body, "mass", value, [(self._count,), ()], LARGEST_MASS)
        arrays.require(body, "mass", masses, masses > 0.0, "> 0 kg")
        self._worlds.set_mass(body.name, np.full(self._count, masses))


class _Option:
    """One value for each world; or a row of them, if the joint has several free directions."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self.__doc__ = name, OPTIONS[name].__doc__

    def __get__(self, view: BatchJoint | None, owner: type) -> Array:
        if view is None:
            return self  # type: ignore[return-value]
        values = view._worlds.option(view._joint.name, self._name)
        return frozen(values[:, 0] if values.shape[1] == 1 else values)

    def __set__(self, view: BatchJoint, value: Any) -> None:
        joint, name, count = view._joint, self._name, view._count
        if not (main := joint._main()):
            raise ModelError(f"{joint} has no free direction, so it cannot take {name}.")
        values = arrays.numbers(joint, name, value)
        if values.shape not in (shapes := [(count,), (count, len(main)), ()]):
            raise arrays.wrong_shape(joint, name, values, shapes[:: 1 if len(main) > 1 else 2])
        capped = OPTIONS[name].default == math.inf
        sound = (values >= 0.0) & (capped | (values < math.inf))
        arrays.require(joint, name, values, sound, ">= 0" if capped else "finite and >= 0")
        for index in main:
            for extreme in (values.min(), values.max()):
                OPTIONS[name].checked(Direction(joint, index), extreme)
        table = np.full((count, len(main)), values[:, None] if values.ndim == 1 else values)
        view._worlds.set_option(joint.name, name, table)


class BatchJoint:
    """A joint in each world of a batch."""

    __slots__ = ("_count", "_joint", "_worlds")

    damping = _Option()
    armature = _Option()
    friction_force = _Option()
    max_effort = _Option()

    def __init__(self, worlds: OnLanes | OneByOne, count: int, joint: Joint) -> None:
        self._worlds, self._count, self._joint = worlds, count, joint

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__slots__ and not isinstance(vars(BatchJoint).get(name), _Option):
            known = [key for key, part in vars(BatchJoint).items() if isinstance(part, _Option)]
            raise checks.unknown_option(f"{self._joint} of a batch", name, known)
        super().__setattr__(name, value)
