"""How several threads share a step."""

from enum import IntEnum

from linkwork.kernels.jit.declare import Table


class Shift(IntEnum):
    """What the stage `share_step` does."""

    NONE = 0  # one thread takes the whole step
    DEAL = 1  # all that comes before the islands advance, and giving each to a thread
    WORK = 2  # on a thread's own copy of the machine
    FINISH = 3


class Crew:
    shift: int
    hands: int  # how many threads there are
    owners: Table[int]  # the thread of each island; of a cluster, at its root
    hand: int  # the one that this copy is for
    failed: int  # where in the order of a single thread it met its failure
    work: int  # of the last step, or of this thread's part of it
