"""A formula as a program that kernels evaluate."""

from typing import Annotated

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Inline, Table

STACK_DEPTH = 128


class Instruction:
    code: int
    number: float


class Evaluation:
    """The stage `evaluate` fills in the results, which are not finite if the formula fails."""

    program: Table[Instruction]
    time: float
    value: float
    rate: float
    acceleration: float
    stack: Annotated[Table[Vec3], Inline(STACK_DEPTH)]
