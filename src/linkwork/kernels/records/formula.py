"""A formula as a program that kernels evaluate."""

from typing import Annotated, NamedTuple

from linkwork.kernels.jit.declare import Inline, Table

STACK_DEPTH = 128


class Jet(NamedTuple):
    """A quantity with its first two time derivatives."""

    value: float
    rate: float
    acceleration: float


class Instruction:
    code: int  # an `Op`
    number: float  # a constant, or how many instructions to skip


class Evaluation:
    """The stage `evaluate` fills in the results, which are not finite if the formula fails."""

    program: Table[Instruction]
    time: float
    value: float
    rate: float
    acceleration: float
    stack: Annotated[Table[Jet], Inline(STACK_DEPTH)]
