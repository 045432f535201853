"""Turns the text of a formula into instructions. Python parses it, but never runs it."""

import ast
import math
import re
import sys
import warnings
from collections.abc import Callable, Container, Mapping
from numbers import Real
from typing import NamedTuple

from linkwork.errors import ModelError
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.records.formula import STACK_DEPTH
from linkwork.model.checks import suggestion

MAX_LENGTH = 10_000  # characters
MAX_OPERATORS = 1_000
MAX_DEPTH = 64
MAX_PENDING = STACK_DEPTH - 9  # operands that wait for their operator; a name takes the rest
QUOTED_LENGTH = 60


class Order(NamedTuple):
    """An `Instruction` as Python holds it."""

    code: Op
    number: float = 0.0


Program = list[Order]


class Vocabulary(NamedTuple):
    """The names of a world that a formula may use. A parameter hides one, unless it is `quoted`."""

    variables: Mapping[str, Program] = {}
    curves: Mapping[str, Program] = {}  # what follows the argument
    barred: Mapping[str, str] = {}  # names that it may not use, and why
    inputs: Mapping[int, float] = {}  # the present value of each signal that is one


_QUOTED = re.compile(r"`([^`]+)`")
_WORD = re.compile(r"""`([^`]+)`|(?<![\w.'"])([^\W\d]\w*)""")

_OPERATORS: dict[type, Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUBTRACT,
    ast.Mult: Op.MULTIPLY,
    ast.Div: Op.DIVIDE,
    ast.Mod: Op.MODULO,
    ast.Pow: Op.POWER,
    ast.Lt: Op.LESS,
    ast.LtE: Op.AT_MOST,
    ast.Gt: Op.GREATER,
    ast.GtE: Op.AT_LEAST,
    ast.Eq: Op.EQUAL,
    ast.NotEq: Op.UNEQUAL,
}
_UNARY = {op.name.lower(): op for op in Op if Op.SIN <= op <= Op.SIGN}
_STEPS = {"smooth": Op.SMOOTH_STEP, "cosine": Op.COSINE_STEP, "hard": Op.HARD_STEP}
_USAGE = {name: f"{name}(x)" for name in _UNARY} | {
    "atan2": "atan2(y, x)",
    "min": "min(a, b, ...)",
    "max": "max(a, b, ...)",
    "if_else": "if_else(condition, a, b)",
    "step": "step(x, x0, y0, x1, y1), with 'smooth', 'cosine' or 'hard' as an optional sixth",
}


RESERVED = frozenset(("t", "pi"))
FUNCTIONS = frozenset(_USAGE)


def quoted(name: str) -> str:
    """A name as a formula spells it, whatever characters it has."""
    return f"`{name}`"


def renamed(text: str, parameters: Container[str], rename: Callable[[str], str | None]) -> str:
    """The formula, with each of the world's names replaced by what `rename` gives, if anything."""

    def replace(word: re.Match[str]) -> str:
        name = word[1] or word[2]
        new = rename(name) if word[1] or name not in parameters else None
        return word[0] if new is None else quoted(new)

    return _WORD.sub(replace, text)


def names_in(text: str, parameters: Container[str]) -> list[str]:
    """The words of a formula that may be names of its world."""
    return [name or word for name, word in _WORD.findall(text) if name or word not in parameters]


def refusal(text: str, reason: str) -> ModelError:
    """The error for a formula, which is quoted up to a readable length."""
    shown = text if len(text) <= QUOTED_LENGTH else text[:QUOTED_LENGTH] + "..."
    return ModelError(f"The formula {shown!r} {reason}")


def parse(
    text: str,
    parameters: Mapping[str, float],
    variables: Mapping[str, Program],
    vocabulary: Vocabulary | None = None,
) -> Program:
    """The program of a formula over named numbers, and names that stand for programs."""
    if not isinstance(text, str):
        raise ModelError(f"A formula must be text such as '0.3 * sin(2 * t)', got {text!r}.")
    return _Translator(text, parameters, variables, vocabulary or Vocabulary()).program()


def choice(condition: Program, then: Program, otherwise: Program) -> Program:
    """A program that runs only the branch that it takes."""
    over_then, over_otherwise = (
        Order(Op.SKIP_IF_ZERO, len(then) + 1),
        Order(Op.SKIP, len(otherwise)),
    )
    return [*condition, over_then, *then, over_otherwise, *otherwise]


def _tree(text: str, source: str) -> ast.expr:
    if len(text) > MAX_LENGTH or len(re.findall(r"\*\*|[-+*/%<>]", source)) > MAX_OPERATORS:
        limits = f"{MAX_LENGTH:,} characters and {MAX_OPERATORS:,} operators"
        raise refusal(text, f"is too long. The limits are {limits}.")
    if not source:
        raise refusal(text, "is empty.")
    if stray := re.search(r"""[^\w .,()'"*/%<>=!+-]""", source):
        raise refusal(text, f"holds {stray.group()!r}, which has no meaning in a formula.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode="eval").body
    except (RecursionError, MemoryError):
        raise _too_deep(text) from None
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise _too_deep(text) from None
        raise refusal(text, f"cannot be read: {error.msg.partition('. ')[0]}.") from None


def _too_deep(text: str) -> ModelError:
    return refusal(text, f"is nested too deeply. The limit is {MAX_DEPTH} levels, fewer for step.")


class _Translator:
    def __init__(
        self,
        text: str,
        parameters: Mapping[str, float],
        variables: Mapping[str, Program],
        vocabulary: Vocabulary,
    ) -> None:
        self._text, self._parameters, self._vocabulary = text, parameters, vocabulary
        self._quoted: dict[str, str] = {}  # by the word that stands in for each
        source = " ".join(_QUOTED.sub(self._stand_in, text).split()).replace("^", "**")
        self._tree, self._source = _tree(text, source), source.encode()
        self._variables = {"pi": [Order(Op.CONSTANT, math.pi)], **variables}

    def _stand_in(self, name: re.Match[str]) -> str:
        word = f"_quoted_{len(self._quoted)}_"
        self._quoted[word] = name[1]
        return f" {word} "

    def program(self) -> Program:
        return self.translate(self._tree, 0, 0)

    def translate(self, node: ast.expr, depth: int, pending: int) -> Program:
        """The program of a node that lies `depth` levels down, above `pending` operands."""
        if depth > MAX_DEPTH or pending > MAX_PENDING:
            raise _too_deep(self._text)
        depth += 1
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return self._number(value, f"overflows: {self._spelling(node)[:20]} is too large.")
            case ast.Name():
                return self._name(self._spelling(node))
            case ast.UnaryOp(op=ast.UAdd()):
                return self.translate(node.operand, depth, pending)
            case ast.UnaryOp(op=ast.USub()):
                return self._apply(Op.NEGATE, [node.operand], depth, pending)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return self._series(node, depth, pending)
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in _OPERATORS:
                return self._apply(_OPERATORS[type(op)], [node.left, right], depth, pending)
            case ast.Compare(ops=[_, _, *_]) | ast.BoolOp():
                reason = "joins comparisons. Write (a < b) * (b < c) for 'and', and + for 'or'."
                raise refusal(self._text, reason)
            case ast.IfExp():
                return self._call("if_else", [node.test, node.body, node.orelse], depth, pending)
            case ast.Call(func=ast.Name(), keywords=[]):
                return self._call(self._spelling(node.func), node.args, depth, pending)
            case ast.Tuple():
                raise refusal(self._text, "has a stray comma. Decimals take a point, as in 0.5.")
        part = self._spelling(node)[:QUOTED_LENGTH]
        reason = "Use numbers, names, + - * / % ^, comparisons and functions such as sin(x)."
        raise refusal(self._text, f"cannot hold {part!r}. {reason}")

    def _spelling(self, node: ast.expr) -> str:
        """A node as it was typed: Python's own names are normalised, so µ would become μ."""
        return self._source[node.col_offset : node.end_col_offset].decode()

    def _number(self, value: float, complaint: str) -> Program:
        if not (isinstance(value, Real) and -sys.float_info.max <= value <= sys.float_info.max):
            raise refusal(self._text, complaint)
        return [Order(Op.CONSTANT, float(value))]

    def _name(self, name: str) -> Program:
        if name in self._variables:
            return list(self._variables[name])
        if name in self._parameters:
            complaint = f"uses the parameter {name!r}, which is not a finite number."
            return self._number(self._parameters[name], complaint)
        name, (variables, curves, barred, _) = self._quoted.get(name, name), self._vocabulary
        if name in variables:
            return list(variables[name])
        if name in barred:
            raise refusal(self._text, f"cannot use {name!r}. {barred[name]}")
        if name in curves:
            raise refusal(self._text, f"names a spline without calling it. Write {name}(x).")
        if name in _USAGE:
            raise refusal(self._text, f"names a function without calling it. Write {_USAGE[name]}.")
        if name == "t":
            raise refusal(self._text, "is evaluated once, so it cannot use the time t.")
        hint = suggestion(name, [*variables, *self._variables, *map(str, self._parameters)])
        raise refusal(self._text, f"uses the unknown name {name!r}. {hint}")

    def _apply(self, op: Op, arguments: list[ast.expr], depth: int, pending: int) -> Program:
        program: Program = []
        for index, argument in enumerate(arguments):
            program += self.translate(argument, depth, pending + index)
        return [*program, Order(op)]

    def _series(self, node: ast.expr, depth: int, pending: int) -> Program:
        """a + b + c + ... leans left in the tree, but its length is no depth."""
        terms = []
        while isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            terms.append((_OPERATORS[type(node.op)], node.right))
            node = node.left
        return self._fold(node, terms[::-1], depth, pending)

    def _fold(
        self, first: ast.expr, terms: list[tuple[Op, ast.expr]], depth: int, pending: int
    ) -> Program:
        program = self.translate(first, depth, pending)
        for op, term in terms:
            program += self._apply(op, [term], depth, pending + 1)
        return program

    def _call(self, name: str, arguments: list[ast.expr], depth: int, pending: int) -> Program:
        name, curves = self._quoted.get(name, name), self._vocabulary.curves
        if name in curves:
            if len(arguments) != 1:
                raise refusal(self._text, f"gives {name} the wrong arguments. Write {name}(x).")
            return [*self.translate(arguments[0], depth, pending), *curves[name]]
        match name, arguments:
            case _, [_] if name in _UNARY:
                return self._apply(_UNARY[name], arguments, depth, pending)
            case "atan2", [_, _]:
                return self._apply(Op.ATAN2, arguments, depth, pending)
            case "min" | "max", [first, *others] if others:
                terms = [(Op[name.upper()], other) for other in others]
                return self._fold(first, terms, depth, pending)
            case "if_else", [_, _, _]:
                return choice(*(self.translate(part, depth, pending) for part in arguments))
            case "step", [_, _, _, _, _]:
                return self._apply(Op.SMOOTH_STEP, arguments, depth, pending)
            case "step", [_, _, _, _, _, ast.Constant(value=str(mode))] if mode in _STEPS:
                return self._apply(_STEPS[mode], arguments[:-1], depth, pending)
        if name in _USAGE:
            raise refusal(self._text, f"gives {name} the wrong arguments. Write {_USAGE[name]}.")
        if name in self._vocabulary.barred:
            raise refusal(self._text, f"cannot use {name!r}. {self._vocabulary.barred[name]}")
        hint = suggestion(name, [*curves, *_USAGE])
        raise refusal(self._text, f"uses the unknown function {name!r}. {hint}")
