"""Actuators: an articulation's `controls`, and the efforts and drives that they set.

An actuator has a length l = sum(gear * position) over its directions, and for a control u the force

    f = clamp((g0 + g1 l + g2 l') u + b0 + b1 l + b2 l'),

of which each direction gets its gear's multiple. For a given u that is a `Drive` and an effort, so
the feedback acts inside the step and controls cost nothing there.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.vectors import ZERO, Vec3, X
from linkwork.kernels.engine.wires import Wires
from linkwork.kernels.records.wiring import LARGEST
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


class Bank:
    """Some actuators, from their controls to the `Axis` rows of their directions.

    It is good for one edition of the world's joints.
    """

    def __init__(self, world: World, controls: list[Control]) -> None:
        self._engine, self.controls = world._engine, controls
        self.values = np.array([control.value[0] for control in controls])
        self.directions: dict[Direction, list[tuple[int, float]]] = {}  # and their gears
        self.wires: Wires | None = None
        for index, control in enumerate(controls):
            control.value = self.values[index : index + 1]
            for on, gear in control.gears:
                if on._joint.alive and gear:
                    self.directions.setdefault(on, []).append((index, gear))

    def wired(self) -> Wires:
        """Give the directions an `Axis` or a `Drive` if they lack it."""
        if self.wires is None:
            laws, engine = [control.law for control in self.controls], self._engine
            servos = [
                on for on, own in self.directions.items() if any(laws[i].feeds_back for i, _ in own)
            ]
            OPTIONS["drive"].assign({on: Drive() for on in servos if type(on.drive) is not Drive})
            for on in self.directions:
                on._joint._tune_axis(on._index)
            taps = {on._joint._record().axes[on._index]: own for on, own in self.directions.items()}
            rows = [(w.feeds_back, w.gain, w.bias, *w.control_range, *w.force_range) for w in laws]
            self.wires = Wires(rows, taps, self.values, engine._memory["world"], engine._lock)
        return self.wires

    def apply(self, values: Array) -> None:
        """`values` are sound floats, one for each actuator."""
        self.wired().apply(values)


def checked_controls(who: object, values: Vector) -> Array:
    if not np.abs(array := np.asarray(values)).max(initial=0.0) < LARGEST:
        raise checks.refusal(who, "controls", f"finite and below {LARGEST:g}", array.tolist())
    return array


def assign_controls(values: Mapping[Control, float]) -> None:
    """Set some actuators of one world, whichever articulations they are in."""
    if values:
        world = next(iter(values))._world
        Bank(world, list(values)).apply(np.array(list(values.values()), np.float64))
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
        if bank.wires and bank.wires.apply(value):
            return
        plain = type(value) is np.ndarray and value.dtype.kind == "f"
        values = np.asarray(value if plain else checks.numbers(value), np.float64)
        if values.shape != bank.values.shape or not hasattr(value, "__len__"):
            wanted = f"{len(bank.values)} numbers, one for each of actuator_names"
            remedy = "" if bank.controls else "It has no actuators: assign effort or targets."
            raise checks.refusal(self, "controls", wanted, value, remedy)
        bank.apply(checked_controls(self, values))
