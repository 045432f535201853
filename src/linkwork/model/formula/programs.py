"""Constants and motions from formulas.

They are checked by running the kernel's own source as Python, so reading a model compiles nothing.
"""

import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.formulas.evaluate import evaluate
from linkwork.kernels.formulas.jets import constant
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.formula import STACK_DEPTH, Evaluation, Instruction, Jet
from linkwork.model.formula.parser import Order, Program, Vocabulary, choice, parse, refusal

TIME = {"t": [Order(Op.TIME)]}


def evaluate_constant(
    text: str,
    parameters: Mapping[str, float] | None = None,
    barred: Mapping[str, str] | None = None,
) -> float:
    """The value of a formula over `parameters`, of which it looks up only those that it names.

    `barred` says why it cannot use some other names.
    """
    program = parse(
        text, {} if parameters is None else parameters, {}, Vocabulary(barred=barred or {})
    )
    return _checked(text, program, None).value


def compile_motion(
    text: str,
    *,
    ramp: float | None,
    start_time: float,
    start_position: float,
    parameters: Mapping[str, float] | None = None,
    vocabulary: Vocabulary | None = None,
) -> Rows:
    """A table of `Instruction`s for a formula in the world's time `t`.

    With a `ramp` [s], it leaves `start_position` from rest and takes that long to join the formula.
    """
    program = parse(text, {} if parameters is None else parameters, TIME, vocabulary)
    inputs = vocabulary.inputs if vocabulary else {}
    signals = {row: SimpleNamespace(position=constant(value)) for row, value in inputs.items()}
    if ramp:
        if not start_time < start_time + ramp < math.inf:
            raise ModelError(f"A motion's ramp must be finite and > 0 s, got {ramp}.")
        goal = _checked(text, program, start_time + ramp, signals)
        program = _ramped(program, goal, start_time, start_position, ramp)
    _checked(text, program, start_time, signals)
    return tabulated(program)


def tabulated(program: Program) -> Rows:
    """A program as a table of `Instruction`s."""
    table = allocate(Instruction, len(program))
    table[:] = program
    return table


def _ramped(program: Program, goal: Jet, start: float, position: float, ramp: float) -> Program:
    # A + B u^5 + C u^6 + D u^7 meets the formula's position, velocity and acceleration at u = 1.
    g, v, a = goal.value - position, goal.rate * ramp, goal.acceleration * ramp * ramp
    numbers = {
        "start": start,
        "ramp": ramp,
        "A": position,
        "B": 21 * g - 6 * v + a / 2,
        "C": -35 * g + 11 * v - a,
        "D": 15 * g - 5 * v + a / 2,
    }
    names = TIME | {name: [Order(Op.CONSTANT, number)] for name, number in numbers.items()}
    names["u"] = parse("max(0, (t - start) / ramp)", {}, names)
    lead_in = parse("A + u^5 * (B + u * (C + u * D))", {}, names)
    return choice(parse("u < 1", {}, names), lead_in, program)


def _checked(text: str, program: Program, time: float | None, signals: Any = ()) -> Jet:
    """The result of a program, at a time if it has one. It must be finite."""
    evaluation: Any = Evaluation()
    evaluation.program, evaluation.stack = program, [None] * STACK_DEPTH
    evaluation.time, evaluation.frozen, evaluation.signals = float(time or 0.0), False, signals
    trouble = "overflows"
    try:
        evaluate(evaluation)
    except OverflowError:
        pass
    except ZeroDivisionError:
        trouble = "divides by zero" + " or has no finite slope" * (time is not None)
    except ValueError:
        trouble = "takes a function or a power outside its domain"
    else:
        result = Jet(evaluation.value, evaluation.rate, evaluation.acceleration)
        if all(map(math.isfinite, result)):
            return result
    if time is None:
        raise refusal(text, f"{trouble}.")
    need = "A motion needs a finite position, velocity and acceleration."
    raise refusal(text, f"{trouble} at t = {time:g} s. {need}")
