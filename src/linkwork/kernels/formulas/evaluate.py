"""The stage that runs a formula's program."""

import math

from linkwork.kernels.formulas.functions import binary, blend, unary
from linkwork.kernels.formulas.jets import add, constant, multiply, subtract
from linkwork.kernels.formulas.opcodes import Op, operands
from linkwork.kernels.formulas.splines import PIECE, spline
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.formula import Evaluation, Instruction, Jet


@kernel
def evaluate(evaluation: Evaluation) -> None:
    result = _run(evaluation)
    evaluation.value = result.value
    evaluation.rate = result.rate
    evaluation.acceleration = result.acceleration


@kernel
def _run(evaluation: Evaluation) -> Jet:
    program, stack = evaluation.program, evaluation.stack
    position = height = 0
    while position < len(program):
        instruction = program[position]
        code = instruction.code
        position += 1
        height -= operands(code)
        if code > Op.SKIP_IF_ZERO:
            if code == Op.SPLINE:
                result = spline(program, position, int(instruction.number), stack[height])
                position += PIECE * int(instruction.number)
            else:
                result = _result(evaluation, instruction, height)
            if not math.isfinite(result.value):  # a comparison or `min` would hide it
                return Jet(math.nan, math.nan, math.nan)
            stack[height] = result
            height += 1
        elif code == Op.SKIP or stack[height].value == 0.0:
            position += int(instruction.number)
    return stack[0]


@kernel
def _result(evaluation: Evaluation, instruction: Instruction, first: int) -> Jet:
    """What an instruction makes of the operands that lie on the stack from `first` on."""
    code, stack = instruction.code, evaluation.stack
    if code == Op.CONSTANT:
        return constant(instruction.number)
    if code == Op.TIME:
        return Jet(evaluation.time, 0.0 if evaluation.frozen else 1.0, 0.0)
    if code == Op.POSITION or code == Op.RATE:
        signal = evaluation.signals[int(instruction.number)]
        return signal.position if code == Op.POSITION else signal.rate
    if operands(code) == 1:
        return unary(code, stack[first])
    if operands(code) == 2:
        return binary(code, stack[first], stack[first + 1])
    x, x0, x1 = stack[first], stack[first + 1], stack[first + 3]
    y0, y1 = stack[first + 2], stack[first + 4]
    return add(y0, multiply(subtract(y1, y0), blend(code, x, x0, x1)))
