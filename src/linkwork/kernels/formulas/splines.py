"""A curve of cubic pieces, whose numbers stand in a program right after its instruction."""

from linkwork.kernels.formulas.jets import chain
from linkwork.kernels.jit.declare import Table, kernel
from linkwork.kernels.records.formula import Instruction, Jet

PIECE = 5  # numbers: where it starts, and its coefficients from the constant up


@kernel
def spline(program: Table[Instruction], first: int, count: int, x: Jet) -> Jet:
    """The first piece also covers all before its start."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        if x.value < program[first + middle * PIECE].number:
            high = middle
        else:
            low = middle
    at = first + low * PIECE
    u, a, b = x.value - program[at].number, program[at + 1].number, program[at + 2].number
    c, d = program[at + 3].number, program[at + 4].number
    return chain(x, a + u * (b + u * (c + u * d)), b + u * (2 * c + 3 * u * d), 2 * c + 6 * u * d)
