"""The instructions of a stack machine whose items are jets."""

from enum import IntEnum, auto

from linkwork.kernels.jit.declare import inline


class Op(IntEnum):
    """Each takes its operands off the stack and, unless it skips, puts one result on it."""

    SKIP = 0  # only ever forward, so every program ends
    SKIP_IF_ZERO = auto()

    CONSTANT = auto()  # no operand
    TIME = auto()
    POSITION = auto()  # of a signal
    RATE = auto()

    NEGATE = auto()  # one operand
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    EXP = auto()
    LOG = auto()
    SQRT = auto()
    ABS = auto()
    SIGN = auto()
    SPLINE = auto()  # its pieces follow it

    ADD = auto()  # two operands
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    MODULO = auto()
    POWER = auto()
    ATAN2 = auto()
    MIN = auto()
    MAX = auto()
    LESS = auto()
    AT_MOST = auto()
    GREATER = auto()
    AT_LEAST = auto()
    EQUAL = auto()
    UNEQUAL = auto()

    SMOOTH_STEP = auto()  # five operands: x, x0, y0, x1, y1
    COSINE_STEP = auto()
    HARD_STEP = auto()


@inline
def operands(code: int) -> int:
    """How many items an instruction takes off the stack."""
    if code >= Op.SMOOTH_STEP:
        return 5
    if code >= Op.ADD:
        return 2
    return 1 if code >= Op.NEGATE or code == Op.SKIP_IF_ZERO else 0
