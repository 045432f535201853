"""Actuators: an articulation's `controls`, and the efforts and drives that they set.

An actuator has a length l = sum(gear * position) over its directions, and for a control u the force

    f = clamp((g0 + g1 l + g2 l') u + b0 + b1 l + b2 l'),

of which each direction gets its gear's multiple. For a given u that is a `Drive` and an effort, so
the feedback acts inside the step and controls cost nothing there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.vectors import ZERO, Vec3, X
from linkwork.model import checks
from linkwork.model.articulation.dynamics import Dynamics
from linkwork.model.bodies.body import Body, checked_body
from linkwork.model.handles import UNADDED, Handle
from linkwork.model.joints.direction import OPTIONS, UNLIMITED, Direction
from linkwork.model.joints.drives import Drive
from linkwork.model.pose import Array, Vector, frozen

if TYPE_CHECKING:
    from linkwork.kernels.engine.trees import Grove
    from linkwork.model.world import World

LARGEST = 1e15  # of a control, a gain, a gear and a target, so that no force overflows


class ForceLaw(NamedTuple):
    gain: Vec3 = X
    bias: Vec3 = ZERO
    control_range: tuple[float, float] = UNLIMITED
    force_range: tuple[float, float] = UNLIMITED

    @property
    def feeds_back(self) -> bool:
        return any((*self.gain[1:], *self.bias[1:]))

    @property
    def stable(self) -> bool:
        """Whether no control makes its stiffness or its damping negative."""
        return all(
            bias + (gain * control if gain else 0.0) <= 0.0
            for gain, bias in zip(self.gain[1:], self.bias[1:], strict=True)
            for control in self.control_range
        )


class Control(Handle):
    """One actuator. It is a control of its body's articulation, and goes with that body."""

    __slots__ = ("body", "gears", "law", "value")

    def __init__(
        self, name: str, body: Body, gears: Sequence[tuple[Direction, float]], law: ForceLaw
    ) -> None:
        self._name, self._row, self._world = name, UNADDED, body._world
        self.body = checked_body(self, "body", body)
        self.value: Array = np.zeros(1)  # its place in the array of the last `Bank` that took it
        self.gears = [(on, checks.finite(self, "gear", gear)) for on, gear in gears]
        self.law = law = ForceLaw(
            checks.vector(self, "gain", law.gain),
            checks.vector(self, "bias", law.bias),
            checks.interval(self, "control_range", law.control_range),
            checks.interval(self, "force_range", law.force_range),
        )
        if max(map(abs, (*law.gain, *law.bias, *(gear for _, gear in self.gears)))) >= LARGEST:
            raise ModelError(f"{self}: its gains and gears must be below {LARGEST:g}.")
        for on, _ in gears:
            OPTIONS["effort"].checked(on, 1.0)  # refuses a fixed direction
        if not law.stable:
            raise ModelError(f"{self}: its stiffness or damping can be negative. Check its signs.")
        if law.feeds_back and (len(gears) > 1 or sum(map(math.isinf, law.force_range)) == 1):
            raise ModelError(
                f"{self} feeds its state back, so it must act on one direction, such as a "
                "Tendon's, and its force_range must have both ends or none."
            )
        if body is self._world.ground:
            raise ModelError(f"{self}: the ground is in no articulation. Name a link as its body.")
        table = self._world._articulations
        table.controls._check_free(name)
        table.controls._enter(self)
        table.control_edition += 1
        self._row = 0
        body._link(self)

    def _remove(self) -> None:
        self._world._articulations.controls._leave(self)
        self._world._articulations.control_edition += 1
        self.body._unlink(self)
        super()._remove()

    def __str__(self) -> str:
        return f"Actuator {self._name!r}"


class Gears:
    """A sparse matrix from actuators to directions."""

    def __init__(self, entries: list[tuple[int, int, float]], size: int) -> None:
        """Each entry is a direction, an actuator and their gear. `size` counts the directions."""
        directions, actuators, self._gears = np.reshape(entries, (-1, 3)).T
        self._directions, self._actuators = directions.astype(np.intp), actuators.astype(np.intp)
        self._size = size

    def spread(self, values: Array, through: Callable[[Array], Array] = np.asarray) -> Array:
        """For each direction, the sum of its actuators' values times a function of their gears."""
        terms = through(self._gears) * values[self._actuators]
        return np.bincount(self._directions, terms, self._size).astype(np.float64, copy=False)


class Bank:
    """Some actuators as arrays, from their controls to the `Axis` rows of their directions.

    It is good for one edition of the world's joints.
    """

    def __init__(self, world: World, controls: list[Control]) -> None:
        self._engine, self.controls = world._engine, controls
        self.values = np.array([control.value[0] for control in controls])
        for index, control in enumerate(controls):
            control.value = self.values[index : index + 1]
        laws = [control.law for control in controls]
        self._gain, self._bias = (
            _columns([law.gain for law in laws], 3),
            _columns([law.bias for law in laws], 3),
        )
        self._controls = _columns([law.control_range for law in laws], 2)
        self._forces = _columns([law.force_range for law in laws], 2)
        taps = [
            (index, on, gear)
            for index, control in enumerate(controls)
            for on, gear in control.gears
            if on._joint.alive and gear
        ]
        # The directions that have a servo come first.
        servos = dict.fromkeys(on for index, on, _ in taps if laws[index].feeds_back)
        places = {on: place for place, on in enumerate(servos | {on: None for _, on, _ in taps})}
        self._directions, self._servos = list(places), len(servos)
        self._rows: Any = None
        self._motors, self._drives = (
            Gears(
                [(places[on], i, gear) for i, on, gear in taps if laws[i].feeds_back == servo], size
            )
            for servo, size in ((False, len(places)), (True, len(servos)))
        )
        # A drive's cap is the same both ways, so the middle of a force range becomes an effort.
        lower, upper = self._forces
        middle = np.where(np.isfinite(self._forces), self._forces, 0.0).mean(axis=0)
        self._middle = self._drives.spread(middle)
        self._cap = self._drives.spread((upper - lower) / 2, np.abs)

    def apply(self, values: Array) -> None:
        """`values` are finite, and one for each actuator."""
        if self._rows is None:
            self._rows = self._equip()
        u = _clamped(values, self._controls)
        push = self._gain[0] * u + self._bias[0]
        effort = self._motors.spread(_clamped(push, self._forces))
        if self._servos:
            effort[: self._servos] += self._set_drives(self._rows[: self._servos], u, push)
        self._engine.world.revision += 1
        self._engine.axes.array["effort"][self._rows] = effort
        self.values[:] = values

    def _set_drives(self, rows: Any, u: Array, push: Array) -> Array:
        """Gives the efforts that go with them."""
        axes = self._engine.axes.array
        stiffness, damping = (
            self._drives.spread(-(self._gain[part] * u + self._bias[part]), np.square)
            for part in (1, 2)
        )
        offset = self._drives.spread(push) - self._middle
        # k (target - x) + c (target_velocity - v) carries the offset in the first gain that can.
        springs = stiffness * LARGEST > np.abs(offset)
        dampers = ~springs & (damping * LARGEST > np.abs(offset))
        axes["servo"]["stiffness"][rows], axes["servo"]["damping"][rows] = stiffness, damping
        axes["target"][rows] = offset / np.where(springs, stiffness, math.inf)
        axes["target_velocity"][rows] = offset / np.where(dampers, damping, math.inf)
        axes["max_force"][rows], axes["servo"]["per_inertia"][rows] = self._cap, False
        left = np.where(springs | dampers, 0.0, offset)
        return self._middle + _clamped(left, (-self._cap, self._cap))

    def _equip(self) -> Any:
        """Give the directions an `Axis` or a `Drive` if they lack it. Gives the axes' rows."""
        undriven = [on for on in self._directions[: self._servos] if type(on.drive) is not Drive]
        OPTIONS["drive"].assign(dict.fromkeys(undriven, Drive()))
        for on in self._directions:
            on._joint._tune_axis(on._index)
        return np.array([on._joint._record().axes[on._index] for on in self._directions], np.intp)


def _columns(rows: Sequence[Sequence[float]], width: int) -> list[Array]:
    return list(np.reshape(rows, (-1, width)).T.copy())


def _clamped(values: Array, bounds: Sequence[Array]) -> Array:
    return np.minimum(np.maximum(values, bounds[0]), bounds[1])  # np.clip is several times slower


def checked_controls(who: object, values: Vector) -> Array:
    if not np.abs(array := np.asarray(values)).max(initial=0.0) < LARGEST:
        raise checks.refusal(who, "controls", f"finite and below {LARGEST:g}", array.tolist())
    return array


def assign_controls(values: Mapping[Control, float]) -> None:
    """Set some actuators of one world, whichever articulations they are in."""
    if values:
        world = next(iter(values))._world
        Bank(world, list(values)).apply(np.array(list(values.values())))
        world._articulations.control_edition += 1  # other banks no longer hold the values


class Actuated(Dynamics):
    __slots__ = ("_bank", "_bank_key")

    def __init__(self, world: World, grove: Grove) -> None:
        super().__init__(world, grove)
        self._bank_key: object = None

    def _actuators(self) -> Bank:
        memory, table = self._grove.current or self._memory(), self._world._articulations
        if self._bank_key != (key := (memory, self._world._engine.edition, table.control_edition)):
            links = {*self.links}
            own = [control for control in table.controls.values() if control.body in links]
            self._bank, self._bank_key = Bank(self._world, own), key
        return self._bank

    @property
    def actuator_names(self) -> list[str]:
        """Of the actuators that a model file gave it, in the order of `controls`."""
        return [control.name for control in self._actuators().controls]

    @property
    def control_limits(self) -> Array:
        """A row (lo, hi) for each of `controls`. A control beyond them acts as one on them."""
        return frozen(
            [control.law.control_range for control in self._actuators().controls]
        ).reshape(-1, 2)

    @property
    def controls(self) -> Array:
        """An input for each actuator, in that actuator's unit. They act until they are reassigned.

        Assigning overwrites the `effort` of the actuated joints, and the `Drive` of those whose
        actuators feed back a position or a velocity.
        """
        return frozen(self._actuators().values)

    @controls.setter
    def controls(self, value: Vector) -> None:
        bank = self._actuators()
        plain = type(value) is np.ndarray and value.dtype.kind == "f"
        values = np.asarray(value if plain else checks.numbers(value), np.float64)
        if values.shape != bank.values.shape or not hasattr(value, "__len__"):
            wanted = f"{len(bank.values)} numbers, one for each of actuator_names"
            remedy = "" if bank.controls else "It has no actuators: assign effort or targets."
            raise checks.refusal(self, "controls", wanted, value, remedy)
        bank.apply(checked_controls(self, values))
