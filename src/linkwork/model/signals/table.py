"""The part of a world that owns the names that formulas use, and what only observes it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.kernels.engine import Engine
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.records.formula import Jet
from linkwork.model import checks
from linkwork.model.handles import Registry, UnknownName

if TYPE_CHECKING:
    from linkwork.model.formula.parser import Program, Vocabulary
    from linkwork.model.signals.measures import Driver, Measure, Output
    from linkwork.model.signals.sensors import Sensor
    from linkwork.model.signals.splines import Spline

_NOT_IN_MOTIONS = "It is a measure, and a motion may use only t, parameters, inputs and splines."


class Expression(NamedTuple):
    """A formula, with the numbers that names in it stand for."""

    text: str
    parameters: Mapping[str, float] = {}


class Inputs(Mapping[str, float]):
    """The numbers that a model's formulas take from outside. Assign one between steps."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._rows: dict[str, int] = {}

    def _row(self, name: str) -> int:
        if name not in self._rows:
            raise UnknownName(f"There is no input {name!r}. {checks.suggestion(name, self._rows)}")
        return self._rows[name]

    def __getitem__(self, name: str) -> float:
        return float(Jet(*self._engine.signals.records[self._row(name)].position).value)

    def __setitem__(self, name: str, value: float) -> None:
        row, number = self._row(name), checks.finite(f"Input {name!r}", "its value", value)
        if number != self[name]:
            self._engine.signals.set_input(row, number)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return repr(dict(self))


class SignalTable:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.inputs = Inputs(engine)
        self.splines: dict[str, Spline] = {}
        self.measures: Registry[Measure] = Registry("measure")
        self.drivers: Registry[Driver] = Registry("driver")
        self.outputs: Registry[Output] = Registry("output")
        self.sensors: Registry[Sensor] = Registry("sensor")

    def __contains__(self, name: object) -> bool:
        """Whether a formula can use this name."""
        return name in self.inputs._rows or name in self.splines or name in self.measures

    def check_free(self, noun: str, name: str) -> None:
        from linkwork.model.formula.parser import FUNCTIONS, RESERVED

        if name in self:
            reason = "an input, a spline or a measure has it already"
        elif name in RESERVED or (noun == "spline" and name in FUNCTIONS):
            reason = "it has a meaning of its own in formulas"
        elif not name or "`" in name:
            reason = "a formula could not spell it"
        else:
            return
        raise ModelError(f"The {noun} {name!r} needs another name, since {reason}.")

    def add_input(self, name: str, value: Any) -> None:
        self.check_free("input", name)
        number = checks.finite(f"Input {name!r}", "its value", value)
        self.inputs._rows[name] = self._engine.signals.add()
        self.inputs[name] = number

    def add_spline(self, spline: Spline) -> None:
        self.check_free("spline", spline.name)
        self.splines[spline.name] = spline

    def vocabulary(self, *, measures: bool) -> Vocabulary:
        """The names that a formula may use. A motion has no use for `measures`."""
        from linkwork.model.formula.parser import Order, Vocabulary

        variables: dict[str, Program] = {
            name: [Order(Op.POSITION, row)] for name, row in self.inputs._rows.items()
        }
        curves = {name: spline.program for name, spline in self.splines.items()}
        if not measures:
            values = {row: self.inputs[name] for name, row in self.inputs._rows.items()}
            return Vocabulary(
                variables, curves, dict.fromkeys(self.measures, _NOT_IN_MOTIONS), values
            )
        variables |= {name: measure._program for name, measure in self.measures.items()}
        return Vocabulary(variables, curves)

    def translate(self, who: object, expression: Expression) -> tuple[Program, list[Measure]]:
        """The program of a formula over the time and all names, and the measures that it uses."""
        from linkwork.model.formula.parser import names_in, parse
        from linkwork.model.formula.programs import TIME

        try:
            program = parse(*expression, TIME, self.vocabulary(measures=True))
        except ModelError as error:
            raise ModelError(f"{who}: {error}") from None
        names = dict.fromkeys(names_in(*expression))
        return program, [self.measures[name] for name in names if name in self.measures]
