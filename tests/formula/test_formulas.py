"""Formulas against Python's own arithmetic, and their derivatives against Cauchy's integral."""

import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwork.errors import ModelError
from linkwork.kernels.jit import loader
from linkwork.kernels.jit.layout import allocate
from linkwork.kernels.records.formula import Evaluation
from linkwork.model.formula import compile_motion, evaluate_constant


def motion(text, ramp=None, start_time=0.5, start_position=0.0, **parameters):
    """The compiled formula, as a function from a time to position, velocity and acceleration."""
    program = compile_motion(
        text, ramp=ramp, start_time=start_time, start_position=start_position, parameters=parameters
    )
    (stage,) = loader.load(["linkwork.kernels.formulas.evaluate:evaluate"])

    def at(time):
        record = allocate(Evaluation, 1)
        record["program"], record["time"] = (program.ctypes.data, len(program)), time
        stage(record.ctypes.data)
        return tuple(float(record[name][0]) for name in ("value", "rate", "acceleration"))

    return at


def derivatives(function, time, radius=0.05, points=32):
    """The Taylor coefficients of an analytic function are the spectrum of a circle around it."""
    circle = time + radius * np.exp(2j * np.pi * np.arange(points) / points)
    spectrum = np.fft.fft([function(z) for z in circle]).real / points
    return spectrum[0], spectrum[1] / radius, 2 * spectrum[2] / radius**2


def smooth(u):
    return 126 * u**5 - 420 * u**6 + 540 * u**7 - 315 * u**8 + 70 * u**9


ELEMENTARY = "sin cos tan asin acos atan sinh cosh tanh exp log sqrt"
ANALYTIC = {
    **{
        f"{name}(0.2 + t^2 / 2)": lambda t, name=name: getattr(cmath, name)(0.2 + t**2 / 2)
        for name in ELEMENTARY.split()
    },
    "sin(t) * exp(-t) - t / (1 + t*t)": lambda t: cmath.sin(t) * cmath.exp(-t) - t / (1 + t * t),
    "(1 + t^2)^sin(t)": lambda t: (1 + t**2) ** cmath.sin(t),
    "(t - 2)^3 + 2^t + t^-1.5": lambda t: (t - 2) ** 3 + 2**t + t**-1.5,
    "atan2(t^2, -cos(t))": lambda t: math.pi - cmath.atan(t**2 / cmath.cos(t)),
    "abs(-t^2) + sign(-t)": lambda t: t**2 - 1,
    "min(3, t^2, 2) + max(t^3, -t)": lambda t: t**2 + t**3,
    "(7 + t^2) % (3 + t / 9)": lambda t: 7 + t**2 - 2 * (3 + t / 9),
    "step(t^2, 0, t, 2, 3)": lambda t: t + (3 - t) * smooth(t**2 / 2),
    "step(t, 0, 1, 2, 3, 'cosine')": lambda t: 2 - cmath.cos(math.pi * t / 2),
}


@pytest.mark.parametrize("text", ANALYTIC)
def test_value_and_derivatives(text):
    at = motion(text)
    for time in (0.3, 0.55, 0.9):
        assert at(time) == pytest.approx(derivatives(ANALYTIC[text], time), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 * 3^2", 18),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1 + 1e-3", 0.501),
        ("10 - 4 - 3 + +1", 4),
        ("-7 % 3", 2),
        ("(1 < 2) + (2 <= 2) + (3 > 2) + (2 >= 2) + (2 == 2) + (1 != 2)", 6),
        ("(2 < 2) + (3 <= 2) + (2 > 2) + (1 >= 2) + (1 == 2) + (2 != 2)", 0),
        ("sqrt(0) + asin(1) + 0^0.5 + atan2(0, 0) + sign(0)", math.pi / 2),
        ("if_else(k > 1, k, 1 / 0) + (1 if k < 1 else 2)", 6),
        ("step(-1, 0, 5, 1, 7) + step(2, 0, 5, 1, 7) + step(0.5, 0, 5, 1, 7)", 18),
        ("step(0.1, 0, 5, 1, 7, 'hard') + step(-0.1, 0, 50, 0, 70)", 57),
        ("  k *\n \u00b5 * pi", 2 * math.pi),
        (" + ".join(["k"] * 900), 3600),
    ],
    ids=lambda value: str(value)[:30],
)
def test_constants_agree_with_the_compiled_stage(text, value):
    parameters = {"k": 4, "\u00b5": 0.5}
    assert evaluate_constant(text, parameters) == pytest.approx(value, rel=1e-15)
    assert motion(text, **parameters)(0.0) == pytest.approx((value, 0, 0), rel=1e-15)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t^0", (1, 0, 0)),
        ("t^1", (0, 1, 0)),
        ("t^2", (0, 0, 2)),
        ("(t^2)^1.5", (0, 0, 0)),
        ("abs(-t)", (0, 1, 0)),
        ("max(t, 0) + min(0, -t^2)", (0, 1, -2)),
        ("step(t, 0, 0, 1, 2, 'cosine')", (0, 0, math.pi**2)),
    ],
)
def test_a_start_on_a_kink_takes_the_slope_that_follows(text, expected):
    assert motion(text, start_time=0.0)(0.0) == pytest.approx(expected)


def test_the_branch_not_taken_does_no_harm():
    at = motion("if_else(t > 1, sqrt(t - 1), if_else(t < 0, log(-t), t))")
    assert at(0.5) == (0.5, 1, 0)
    assert at(2.0) == (1, 0.5, -0.25)
    assert at(-1.0) == (0, -1, -1)


@pytest.mark.parametrize("text", ["sqrt(1 - t) > 0", "min(1, exp(400 * t))", "1 / (1 / (t - 2))"])
def test_a_later_failure_is_never_hidden(text):
    assert np.isnan(motion(text)(2.0)).all()


def test_a_ramp_leaves_from_rest_and_joins_the_formula_smoothly():
    plain = motion("sin(3 * t)")
    ramped = motion("sin(3 * t)", ramp=0.5, start_time=2.0, start_position=0.7)
    assert ramped(1.0) == ramped(2.0) == (0.7, 0, 0)
    assert (ramped(2.002)[0] - 0.7) / (ramped(2.001)[0] - 0.7) == pytest.approx(2**5, rel=0.01)
    assert ramped(2.5 - 1e-12) == pytest.approx(plain(2.5), abs=1e-8)
    assert ramped(2.6) == plain(2.6)


def test_a_ramp_covers_a_start_that_is_not_finite():
    assert motion("sqrt(t)", ramp=1.0, start_time=0.0)(4.0)[0] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("omga * t", "unknown name 'omga'. Did you mean 'omega'"),
        ("T", "Choose from 'pi', 't'"),
        ("sine(t)", "unknown function 'sine'. Did you mean 'sin'"),
        ("sin", r"Write sin\(x\)"),
        ("atan2(t)", r"Write atan2\(y, x\)"),
        ("step(t, 0, 0, 1, 1, 'soft')", "'cosine' or 'hard'"),
        ("0 < t < 1", r"\(a < b\) \* \(b < c\)"),
        ("0,5 * t", "Decimals take a point"),
        ("2 t", "cannot be read"),
        ("", "is empty"),
        ("t # note", "holds '#'"),
        ("t + \ud800", "has no meaning"),
        ("math.sin(t)", "cannot hold"),
        ("'t'", "cannot hold"),
        ("True", "cannot hold"),
        ("bad", "'bad', which is not a finite number"),
        ("1e999", "overflows"),
        ("9" * 400, "overflows"),
        ("9^9^9^9", "overflows"),
        ("1e200 * 1e200 * t", "overflows at t = 0 s"),
        ("1 / t", "divides by zero"),
        ("sqrt(t)", "no finite slope"),
        ("log(t - 1)", "outside its domain"),
        ("(-8)^0.5", "outside its domain"),
        ("sin(" * 70 + "t" + ")" * 70, "nested too deeply"),
        ("(" * 3000 + "t" + ")" * 3000, "nested too deeply"),
        ("step(t, 0, 0, 1, " * 40 + "t" + ")" * 40, "nested too deeply"),
        ("-" * 900 + "t", "nested too deeply"),
        ("t+" * 3000 + "t", "too long"),
        (3.0, "must be text"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_bad_formulas_are_refused(text, message):
    with pytest.raises(ModelError, match=message):
        motion(text, start_time=0.0, omega=2.0, bad=math.nan)


def test_a_constant_cannot_use_the_time():
    with pytest.raises(ModelError, match="cannot use the time"):
        evaluate_constant("2 * t", {})


WORDS = "t 0 1 2.5 1e300 pi + - * / ^ % ( ) ( ) , < == if else ' . é sqrt( max("


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=12))
def test_any_text_is_refused_or_finite(text):
    try:
        at = motion(text)
    except ModelError:
        return
    assert np.isfinite(at(0.5)).all()
