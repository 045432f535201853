"""Named numbers of a world's state, the drivers that prescribe them, and formulas over them."""

from __future__ import annotations

import math
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame
from linkwork.kernels.algebra.vectors import Vec3, norm
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.records.world import DriveKind
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.formula.parser import Program
from linkwork.model.formula.programs import compile_motion, tabulated
from linkwork.model.handles import Handle
from linkwork.model.signals import gauges
from linkwork.model.signals.gauges import Aim, Gauge, Instrument, Quantity, Row, Span, scaled
from linkwork.model.signals.table import Expression
from linkwork.model.world import World

COMPONENTS = {
    "displacement": Quantity.OFFSET,
    "velocity": Quantity.VELOCITY,
    "angular_velocity": Quantity.SPIN,
}
_RATES = ("velocity", "angular_velocity", "distance_rate", "angular_rate")
_DRIVEN = ("displacement", "distance", "angle")


class Measure(Instrument):
    """A named number of the bodies' state, which formulas can use."""

    __slots__ = ("_driver", "_gauge", "_kind", "_offset", "_scale")

    def _start(self, world: World, name: str, kind: str) -> None:
        world._signals.check_free("measure", name)
        self._begin(world, world._signals.measures, name)
        self._kind, self._scale = kind, 1.0
        self._driver: Driver | None = None

    def _finish(self, gauge: Gauge, offset: float | None) -> None:
        """An `offset` of None stands for the present value."""
        self._gauge, self._offset = gauge, 0.0
        self._offset = self.value if offset is None else checks.finite(self, "offset", offset)
        self._enter()

    @property
    def _program(self) -> Program:
        return scaled(self._gauge.program(rate=self._kind in _RATES), self._scale, -self._offset)

    @property
    def _coordinate(self) -> str:
        return "velocity" if self._kind in _RATES else "position"

    def _culprit(self) -> Handle:
        return self._driver or self

    def __str__(self) -> str:
        return f"Measure {self._name!r}"

    @property
    def value(self) -> float:
        """Now, less its offset [m, rad, m/s or rad/s]."""
        self._engine()
        coordinate = getattr(self._gauge.read(), self._coordinate)
        return float(coordinate * self._gauge.sign * self._scale - self._offset)


class Separation(Measure):
    """The distance of two points or its rate; or with an aim, one of the `COMPONENTS`."""

    __slots__ = ("_aim", "_span")

    def __init__(
        self, name: str, kind: str, span: Span, aim: Aim | None, offset: float | None
    ) -> None:
        self._start(span.body1._world, name, kind)
        self._check_apart(span.body1, span.body2)
        self._span, self._aim = span, aim
        gauge = (
            gauges.along(self, span, aim, COMPONENTS[kind]) if aim else gauges.length(self, span)
        )
        self._finish(gauge, offset)


class Bearing(Measure):
    """The component of a vector of the world along a body's axis."""

    __slots__ = ("_aim", "_vector")

    def __init__(self, name: str, aim: Aim, vector: Vec3, offset: float | None) -> None:
        body, world = aim.carrier, aim.carrier._world
        self._start(world, name, "direction")
        if body is world.ground:
            raise ModelError(f"{self}: its frame is the ground, so it is constant. Name a body.")
        self._aim, self._vector = aim, vector
        # It is how far a point on that axis is ahead of the mass centre. The point stays within
        # the body, since tolerances go by a mechanism's size.
        record, up = body._record(), Aim(world.ground, checks.unit(self, "vector", vector))
        arm = math.sqrt(max(record.moments) / record.mass) if record.mass else 0.0
        arm, centre = arm or 1.0, Vec3(*record.principal.position)
        span, self._scale = Span(body, centre + aim.axis * arm, body, centre), norm(vector) / arm
        self._finish(gauges.along(self, span, up, Quantity.OFFSET), offset)


class Turn(Measure):
    """The twist of a child's frame about the z of its parent's, with whole turns; or its rate."""

    __slots__ = ()

    def __init__(
        self,
        name: str,
        kind: str,
        ends: tuple[Body, Frame, Body, Frame],
        angles: Vec3,
        offset: float | None,
    ) -> None:
        parent, parent_frame, child, child_frame = ends
        self._start(parent._world, name, kind)
        self._check_apart(child, parent)
        frames = {"parent_frame": parent_frame, "child_frame": child_frame}
        gauge = Gauge([Row(self, parent, child, angles=angles, **frames)], Index.AZ)
        gauge.switch(kind == "angle")  # only a step counts turns
        self._finish(gauge, offset)


class Driver(Instrument):
    """Prescribes a displacement, a distance or an angle exactly, as a formula of the time."""

    __slots__ = ("_measure", "_motion", "_ramp", "_start")

    def __init__(
        self,
        name: str,
        measure: Measure,
        motion: Expression,
        ramp: float,
        start: tuple[float, float] | None = None,
    ) -> None:
        """`start` is the time and the measure's value at which its ramp began."""
        world, gauge = measure._world, measure._gauge
        self._begin(world, world._signals.drivers, name)
        if measure._kind not in _DRIVEN:
            raise ModelError(
                f"{self}: its measure {measure.name!r} is of type {measure._kind}. "
                "Drive a displacement, a distance or an angle."
            )
        if measure._driver:
            raise ModelError(f"{self}: its measure is driven by {measure._driver} too. Keep one.")
        self._measure, self._motion = measure, motion
        self._ramp = checks.non_negative(self, "ramp", ramp)
        self._start = start or (world.time, measure.value if ramp else 0.0)
        try:
            target: Any = compile_motion(
                motion.text,
                ramp=self._ramp,
                start_time=self._start[0],
                start_position=self._start[1],
                parameters=motion.parameters,
                vocabulary=world._signals.vocabulary(measures=False),
            ).tolist()
        except ModelError as error:
            raise ModelError(f"{self}: {error}") from None
        program = tabulated(scaled(target, gauge.sign, gauge.sign * measure._offset))
        world._engine.set_program(gauge.row._row, gauge.direction, program)
        gauge.row._edit_axis(gauge.direction).drive = DriveKind.MOTION
        gauge.switch(True)
        measure._driver = self
        self._enter([measure])

    def _remove(self) -> None:
        gauge, self._measure._driver = self._measure._gauge, None
        gauge.row._edit_axis(gauge.direction).drive = DriveKind.NONE
        super()._remove()

    @property
    def measure(self) -> Measure:
        """The one that it prescribes."""
        self._engine()
        return self._measure

    @property
    def force(self) -> float:
        """What it takes to do so, positive where it raises the measure [N or N m]."""
        gauge = self.measure._gauge
        return float(gauge.read(forces=True).drive_force * gauge.sign)


class Output(Instrument):
    """A formula over the time, measures, inputs and splines, which acts on nothing."""

    __slots__ = ("_expression", "_signal")

    def __init__(self, world: World, name: str, expression: Expression) -> None:
        self._begin(world, world._signals.outputs, name)
        program, measures = world._signals.translate(self, expression)
        self._expression, self._signal = expression, world._engine.signals.add()
        world._engine.signals.set_formula(self._signal, tabulated(program))
        self._enter(measures)

    def _remove(self) -> None:
        self._engine().signals.free(self._signal)
        super()._remove()

    @property
    def value(self) -> float:
        """Now; NaN where the formula has no finite value."""
        return float(self._engine().read_signal(self._signal).value)
