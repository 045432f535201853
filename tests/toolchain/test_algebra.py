"""Vectors, matrices and rotations: compiled and as plain Python, against NumPy and SciPy."""

import importlib
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit import loader
from linkwork.kernels.jit.layout import allocate


def rotation(q):
    return Rotation.from_quat(q, scalar_first=True)


def axes(turn):
    return turn.as_matrix().T


# The type of a kernel expression, and what it should be, for the vectors a and b, the matrices m
# and n, the unit quaternions p and q, and the number s.
EXPECTED = {
    "a + b": ("Vec3", lambda c: c.a + c.b),
    "-a - b": ("Vec3", lambda c: -c.a - c.b),
    "abs(a) * b * s": ("Vec3", lambda c: abs(c.a) * c.b * c.s),
    "a / b / s": ("Vec3", lambda c: c.a / c.b / c.s),
    "dot(a, b)": ("float", lambda c: c.a @ c.b),
    "cross(a, b)": ("Vec3", lambda c: np.cross(c.a, c.b)),
    "norm(a)": ("float", lambda c: np.linalg.norm(c.a)),
    "largest(a)": ("float", lambda c: abs(c.a).max()),
    "with_part(a, 1, s) + basis(2)": ("Vec3", lambda c: [c.a[0], c.s, c.a[2] + 1]),
    "a @ m": ("Vec3", lambda c: c.a @ c.m),
    "m @ a": ("Vec3", lambda c: c.m @ c.a),
    "m @ n": ("Mat3", lambda c: c.m @ c.n),
    "-m + n * s - transpose(m)": ("Mat3", lambda c: -c.m + c.n * c.s - c.m.T),
    "outer(a, b)": ("Mat3", lambda c: np.outer(c.a, c.b)),
    "diagonal(m) + row_sums(n)": ("Vec3", lambda c: np.diag(c.m) + c.n.sum(axis=1)),
    "scale_rows(a, scale_columns(m, b))": ("Mat3", lambda c: np.diag(c.a) @ c.m @ np.diag(c.b)),
    "cross_rows(a, m)": ("Mat3", lambda c: np.cross(c.a, c.m)),
    "tensor(m, a)": ("Mat3", lambda c: c.m.T @ np.diag(c.a) @ c.m),
    "normalised(p + q * s)": ("Quat", lambda c: (v := c.p + c.q * c.s) / np.linalg.norm(v)),
    "rotate(q, a)": ("Vec3", lambda c: rotation(c.q).apply(c.a)),
    "axes_of(q)": ("Mat3", lambda c: axes(rotation(c.q))),
    "axes_of(p @ conjugate(q))": ("Mat3", lambda c: axes(rotation(c.p) * rotation(c.q).inv())),
    "axes_of(orientation_of(axes_of(q)))": ("Mat3", lambda c: axes(rotation(c.q))),
    "exponential(a)": ("Quat", lambda c: Rotation.from_rotvec(c.a).as_quat(scalar_first=True)),
    "logarithm(q)": ("Vec3", lambda c: rotation(c.q).as_rotvec()),
    "(Frame(a, p) @ Frame(b, q)).position": ("Vec3", lambda c: c.a + rotation(c.p).apply(c.b)),
    "inverse(Frame(a, p)).position": ("Vec3", lambda c: -rotation(c.p).inv().apply(c.a)),
    "axes_of(displaced(Frame(a, q), Twist(a, b), s).orientation)": (
        "Mat3",
        lambda c: axes(Rotation.from_rotvec(c.b * c.s) * rotation(c.q)),
    ),
    "nearest_turn(s, 9.0 * b.x)": ("float", lambda c: np.unwrap([9 * c.b[0], c.s])[1]),
}
INPUTS = {
    "a": "Vec3",
    "b": "Vec3",
    "m": "Mat3",
    "n": "Mat3",
    "p": "Quat",
    "q": "Quat",
    "s": "float",
}
IMPORTS = """
from linkwork.kernels.algebra.rotations import (
    Frame, Quat, Twist, axes_of, conjugate, displaced, exponential, inverse, logarithm,
    nearest_turn, normalised, orientation_of, rotate, tensor,
)
from linkwork.kernels.algebra.vectors import (
    Mat3, Vec3, basis, cross, cross_rows, diagonal, dot, largest, norm, outer, row_sums,
    scale_columns, scale_rows, transpose, with_part,
)
from linkwork.kernels.jit.declare import kernel
"""
FIELDS = {expression: f"result_{index}" for index, expression in enumerate(EXPECTED)}


def source():
    """A record of the inputs and results, and a stage that computes every expression."""
    return "\n".join(
        [
            IMPORTS,
            "class Case:",
            *(f"    {name}: {kind}" for name, kind in INPUTS.items()),
            *(f"    {FIELDS[text]}: {kind}" for text, (kind, _) in EXPECTED.items()),
            "@kernel",
            "def compute(case: Case) -> None:",
            *(f"    {name} = case.{name}" for name in INPUTS),
            *(f"    case.{field} = {text}" for text, field in FIELDS.items()),
        ]
    )


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    root = tmp_path_factory.mktemp("algebra")
    (root / "algebra_cases").mkdir()
    (root / "algebra_cases" / "__init__.py").write_text(source())
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        yield importlib.import_module("algebra_cases")
    del sys.modules["algebra_cases"]


def inputs():
    """Random ones, with turns on both sides of the series' reach, no turn, and half turns."""
    random = np.random.default_rng(0)
    sizes = [0.0, 1e-12, 1e-4, 0.499, 0.501, *random.uniform(0, 7, 25)]
    special = [*np.eye(4) + np.array([1e-9, 0, 0, 0]), -np.eye(4)[0]]
    for index, size in enumerate(sizes):
        a, b = random.normal(size=(2, 3))
        m, n = random.normal(size=(2, 3, 3))
        p, q = random.normal(size=(2, 4))
        q = special[index] if index < len(special) else q
        a, p, q = (v / np.linalg.norm(v) for v in (a, p, q))
        yield {"a": a * size, "b": b, "m": m, "n": n, "p": p, "q": q, "s": random.uniform(0.5, 2)}


def as_value(kind, array):
    if kind == "Mat3":
        return Mat3(*(Vec3(*row) for row in array.tolist()))
    return array if kind == "float" else {"Vec3": Vec3, "Quat": Quat}[kind](*array.tolist())


@pytest.fixture(scope="module")
def cases(module):
    """For each set of inputs: the arrays, the case that Python computed, and the compiled one."""
    (stage,) = loader.load(["algebra_cases:compute"])
    found = []
    for arrays in inputs():
        given, plain, compiled = module.Case(), module.Case(), allocate(module.Case, 1)
        vars(given).update(arrays)
        for name, kind in INPUTS.items():
            setattr(plain, name, as_value(kind, arrays[name]))
            compiled[name][0] = getattr(plain, name)
        module.compute(plain)
        stage(compiled.ctypes.data)
        found.append((given, plain, compiled))
    return found


@pytest.mark.parametrize("expression", EXPECTED)
def test_compiled_and_plain_python_agree_with_the_libraries(cases, expression):
    field = FIELDS[expression]
    for given, plain, compiled in cases:
        expected = EXPECTED[expression][1](given)
        for result in (getattr(plain, field), compiled[field].tolist()[0]):
            np.testing.assert_allclose(np.array(result), expected, rtol=1e-14, atol=1e-14)
