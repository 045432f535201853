"""Arithmetic on quantities that carry their first two time derivatives."""

import math

from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.formula import Jet


@inline
def constant(value: float) -> Jet:
    return Jet(value, 0.0, 0.0)


@inline
def is_steady(a: Jet) -> bool:
    return a.rate == 0.0 and a.acceleration == 0.0


@inline
def scaled(a: Jet, factor: float) -> Jet:
    return Jet(a.value * factor, a.rate * factor, a.acceleration * factor)


@inline
def add(a: Jet, b: Jet) -> Jet:
    return Jet(a.value + b.value, a.rate + b.rate, a.acceleration + b.acceleration)


@inline
def subtract(a: Jet, b: Jet) -> Jet:
    return add(a, scaled(b, -1.0))


@inline
def multiply(a: Jet, b: Jet) -> Jet:
    # (a b)' = a' b + a b',  (a b)'' = a'' b + 2 a' b' + a b''
    return Jet(
        a.value * b.value,
        a.rate * b.value + a.value * b.rate,
        a.acceleration * b.value + 2.0 * a.rate * b.rate + a.value * b.acceleration,
    )


@inline
def divide(a: Jet, b: Jet) -> Jet:
    # The product rule for a = q b, solved for q' and q''.
    q = a.value / b.value
    rate = (a.rate - q * b.rate) / b.value
    return Jet(q, rate, (a.acceleration - 2.0 * rate * b.rate - q * b.acceleration) / b.value)


@inline
def chain(a: Jet, value: float, slope: float, bend: float) -> Jet:
    """f(a), given f and its first two derivatives at the value of `a`."""
    # f(a)' = f' a',  f(a)'' = f'' a'^2 + f' a''
    return Jet(value, slope * a.rate, bend * a.rate * a.rate + slope * a.acceleration)


@kernel
def power(a: Jet, b: Jet) -> Jet:
    x, n = a.value, b.value
    value = math.pow(x, n)
    if not is_steady(b):
        # a^b = exp(b log a)
        exponent = multiply(b, chain(a, math.log(x), 1.0 / x, -1.0 / (x * x)))
        return chain(exponent, value, value, value)
    if is_steady(a) or n == 0.0:
        return constant(value)
    # A term whose factor is zero stays zero at x = 0, where the power beside it may be infinite.
    bend = 0.0 if n == 1.0 or a.rate == 0.0 else n * (n - 1.0) * math.pow(x, n - 2.0)
    return chain(a, value, n * math.pow(x, n - 1.0), bend)


@kernel
def polar_angle(y: Jet, x: Jet) -> Jet:
    value = math.atan2(y.value, x.value)
    if is_steady(x) and is_steady(y):
        return constant(value)
    # r^2 a' = x y' - y x',  r^2 a'' + 2 (x x' + y y') a' = x y'' - y x''
    square = x.value * x.value + y.value * y.value
    rate = (x.value * y.rate - y.value * x.rate) / square
    spreading = 2.0 * (x.value * x.rate + y.value * y.rate)
    turning = x.value * y.acceleration - y.value * x.acceleration
    return Jet(value, rate, (turning - spreading * rate) / square)


@inline
def precedes(a: Jet, b: Jet) -> bool:
    """Whether a < b, now or an instant later. So a kink takes the slope of what comes next."""
    if a.value != b.value:
        return a.value < b.value
    return a.rate < b.rate if a.rate != b.rate else a.acceleration < b.acceleration
