"""Forces and torques whose size a formula gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from linkwork.model import checks
from linkwork.model.formula.parser import quoted
from linkwork.model.pose import Array, frozen
from linkwork.model.signals import gauges
from linkwork.model.signals.gauges import Aim, Gauge, Instrument, Quantity, Span
from linkwork.model.signals.table import Expression


class Law(Instrument):
    """A force between two bodies that formulas give. Its work is no part of the world's energy."""

    __slots__ = ("_pushes", "_span")
    _pushes: Sequence[Gauge]

    def _start(self, name: str, span: Span) -> None:
        self._begin(span.body1._world, span.body1._world._forces, name)
        self._check_apart(span.body1, span.body2)
        self._span = span

    @property
    def enabled(self) -> bool:
        """Whether it acts."""
        self._engine()
        return self._pushes[0].row.enabled

    @enabled.setter
    def enabled(self, value: bool) -> None:
        if checks.flag(self, "enabled", value) != self.enabled:
            for gauge in self._pushes:
                gauge.switch(value)

    @property
    def force(self) -> Array:
        """On `body1`, in world axes [N]."""
        return frozen(self._load("force"))

    def _load(self, part: str) -> Any:
        self._engine()
        total = sum(getattr(g.row.reaction, part) * self._sense(g) for g in self._pushes)
        return total if isinstance(total, float) else frozen(total)

    def _sense(self, gauge: Gauge) -> float:
        """Turns the reaction of a gauge's row into the load on `body1`."""
        return 1.0 if gauge.row._child is self._span.body1 else -1.0


class ExpressionForce(Law):
    """It acts along an aim, or else from its first point towards its second."""

    __slots__ = ("_aim", "_expression")
    _QUANTITY = Quantity.VELOCITY

    def __init__(self, name: str, span: Span, aim: Aim | None, expression: Expression) -> None:
        self._start(name, span)
        self._aim, self._expression = aim, expression
        program, measures = self._world._signals.translate(self, expression)
        if aim:
            gauge = gauges.along(self, span, aim, self._QUANTITY)
        else:
            gauge = gauges.length(self, span, -1.0)
        for measure in measures:
            measure._gauge.switch(True)
        gauge.push(program)
        gauge.switch(True)
        self._pushes = [gauge]
        self._enter(measures)

    @property
    def value(self) -> float:
        """Of its formula now [N or N m]; 0 while it is disabled."""
        self._engine()
        return float(self._pushes[0].read(forces=True).passive_force * self._pushes[0].sign)


class ExpressionTorque(ExpressionForce):
    """It acts about an aim."""

    __slots__ = ()
    _QUANTITY = Quantity.SPIN

    @property
    def torque(self) -> Any:
        """On `body1`, in world axes [N m]."""
        return self._load("torque")


class Curve(NamedTuple):
    """scale * curve(argument_scale * measure + argument_offset), by the names of the two."""

    curve: str
    measure: str
    scale: float = 1.0
    argument_scale: float = 1.0
    argument_offset: float = 0.0


class CurveForce(ExpressionForce):
    """Its formula is a spline of one measure."""

    __slots__ = ("_curve",)

    def __init__(self, name: str, span: Span, aim: Aim | None, curve: Curve) -> None:
        who, self._curve = f"{type(self).__name__} {name!r}", curve
        numbers = {key: checks.finite(who, key, getattr(curve, key)) for key in Curve._fields[2:]}
        argument = f"argument_scale * {quoted(curve.measure)} + argument_offset"
        formula = Expression(f"scale * {quoted(curve.curve)}({argument})", numbers)
        super().__init__(name, span, aim, formula)


class CurveTorque(CurveForce, ExpressionTorque):
    """Its formula is a spline of one measure."""

    __slots__ = ()
