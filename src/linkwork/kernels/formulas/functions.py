"""What each operator and function of a formula computes."""

import math

from linkwork.kernels.formulas.jets import (
    add,
    chain,
    constant,
    divide,
    is_steady,
    multiply,
    polar_angle,
    power,
    precedes,
    scaled,
    subtract,
)
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.formula import Jet


@kernel
def unary(code: int, a: Jet) -> Jet:
    if code == Op.NEGATE:
        return scaled(a, -1.0)
    if code == Op.ABS:
        return scaled(a, -1.0) if precedes(a, constant(0.0)) else a
    if code == Op.SIGN:
        return constant(0.0 if a.value == 0.0 else math.copysign(1.0, a.value))
    value = _elementary(code, a.value)
    # A constant needs no slope, so sqrt(0) and asin(1) are fine.
    return constant(value) if is_steady(a) else _differentiated(code, a, value)


@kernel
def _elementary(code: int, x: float) -> float:
    if code == Op.SIN:
        return math.sin(x)
    if code == Op.COS:
        return math.cos(x)
    if code == Op.TAN:
        return math.tan(x)
    if code == Op.ASIN:
        return math.asin(x)
    if code == Op.ACOS:
        return math.acos(x)
    if code == Op.ATAN:
        return math.atan(x)
    if code == Op.SINH:
        return math.sinh(x)
    if code == Op.COSH:
        return math.cosh(x)
    if code == Op.TANH:
        return math.tanh(x)
    if code == Op.EXP:
        return math.exp(x)
    return math.log(x) if code == Op.LOG else math.sqrt(x)


@kernel
def _differentiated(code: int, a: Jet, f: float) -> Jet:
    """The jet of an elementary function of `a`, whose value is `f`."""
    x = a.value
    if code == Op.SIN or code == Op.COS:
        slope = math.cos(x) if code == Op.SIN else -math.sin(x)
        bend = -f
    elif code == Op.TAN:
        slope = 1.0 + f * f
        bend = 2.0 * f * slope
    elif code == Op.ASIN or code == Op.ACOS:
        slope = (1.0 if code == Op.ASIN else -1.0) / math.sqrt(1.0 - x * x)
        bend = x * slope * slope * slope
    elif code == Op.ATAN:
        slope = 1.0 / (1.0 + x * x)
        bend = -2.0 * x * slope * slope
    elif code == Op.SINH or code == Op.COSH:
        slope = math.cosh(x) if code == Op.SINH else math.sinh(x)
        bend = f
    elif code == Op.TANH:
        slope = 1.0 - f * f
        bend = -2.0 * f * slope
    elif code == Op.EXP:
        slope = bend = f
    elif code == Op.LOG:
        slope = 1.0 / x
        bend = -slope * slope
    else:
        slope = 0.5 / f
        bend = -0.5 * slope / x
    return chain(a, f, slope, bend)


@kernel
def binary(code: int, a: Jet, b: Jet) -> Jet:
    if code == Op.ADD:
        return add(a, b)
    if code == Op.SUBTRACT:
        return subtract(a, b)
    if code == Op.MULTIPLY:
        return multiply(a, b)
    if code == Op.DIVIDE:
        return divide(a, b)
    if code == Op.MODULO:
        return subtract(a, scaled(b, a.value // b.value))
    if code == Op.POWER:
        return power(a, b)
    if code == Op.ATAN2:
        return polar_angle(a, b)
    if code == Op.MIN:
        return a if precedes(a, b) else b
    if code == Op.MAX:
        return b if precedes(a, b) else a
    return constant(1.0 if _holds(code, a.value, b.value) else 0.0)


@kernel
def _holds(code: int, a: float, b: float) -> bool:
    if a < b:
        return code == Op.LESS or code == Op.AT_MOST or code == Op.UNEQUAL
    if a > b:
        return code == Op.GREATER or code == Op.AT_LEAST or code == Op.UNEQUAL
    return code == Op.EQUAL or code == Op.AT_MOST or code == Op.AT_LEAST


@kernel
def blend(code: int, x: Jet, x0: Jet, x1: Jet) -> Jet:
    """The share of a step that is done: 0 at `x0` and 1 at `x1`."""
    if code == Op.HARD_STEP or x0.value == x1.value:
        return constant(0.0 if x.value < x0.value else 1.0)
    progress = divide(subtract(x, x0), subtract(x1, x0))
    if precedes(progress, constant(0.0)):
        return constant(0.0)
    if not precedes(progress, constant(1.0)):
        return constant(1.0)
    u = progress.value
    if code == Op.COSINE_STEP:
        cos, sin = math.cos(math.pi * u), math.sin(math.pi * u)
        return chain(progress, (1.0 - cos) / 2, math.pi * sin / 2, math.pi * math.pi * cos / 2)
    # The polynomial whose slope is 630 w^4, with w = u (1 - u).
    w = u * (1.0 - u)
    share = u * u * u * u * u * (126.0 + u * (-420.0 + u * (540.0 + u * (-315.0 + u * 70.0))))
    return chain(progress, share, 630.0 * w * w * w * w, 2520.0 * w * w * w * (1.0 - 2.0 * u))
