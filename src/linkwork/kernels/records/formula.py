"""A formula as a program that kernels evaluate, and the signals that formulas read."""

from typing import Annotated, NamedTuple

from linkwork.kernels.jit.declare import Inline, Table

STACK_DEPTH = 136


class Jet(NamedTuple):
    """A quantity with its first two time derivatives."""

    value: float
    rate: float
    acceleration: float


class Instruction:
    code: int  # an `Op`
    number: float  # a constant, a signal, or how many instructions or pieces follow


class Read:
    """A coordinate that a program depends on."""

    signal: int
    of_rate: bool  # it is the rate that is read
    slope: float  # of the program's value over it, as last found


class Trial(NamedTuple):
    """The force of a formula at one rate, or one acceleration, of its own row."""

    rate: float
    force: float


class Effort:
    """What a solve works out for a formula that gives a force. No step needs the last one's."""

    mobility: float  # of its row, between free bodies
    stiffness: float  # where the substep starts, or where a rejected one ended
    damping: float
    stray_wish: float  # the substep rate for the part of its slopes that its row cannot take
    ahead: float  # its stiffness times the substep, if the drift takes it implicitly
    lag: float  # its value at the start of the drift, less that at the end
    owed: float  # its value at the solve's answer, less what was applied
    side: float  # the sign of `owed` at the `last` trial
    last: Trial
    opposite: Trial  # the latest on the other side, if `bracketed`
    bracketed: bool
    trials: int


class Signal:
    """An input, a coordinate of a joint, or a formula over others.

    A coordinate may have a formula as well, which is then the force along it.
    """

    position: Jet  # an input's value; for a coordinate, both are filled in before each use
    rate: Jet
    joint: int  # 0 unless it is a coordinate
    direction: int
    program: Table[Instruction]
    reads: Table[Read]
    law: int  # its place in its island
    effort: Effort


class Evaluation:
    """The stage `evaluate` fills in the results, which are not finite if the formula fails."""

    program: Table[Instruction]
    signals: Table[Signal]  # the world's
    time: float
    frozen: bool  # time stands still, so that the derivatives are over what the signals say
    value: float
    rate: float
    acceleration: float
    stack: Annotated[Table[Jet], Inline(STACK_DEPTH)]
