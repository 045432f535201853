"""What the stage `transfer` is handed: tables of any record, and the words that they pack into."""

from enum import IntEnum

from linkwork.kernels.jit.declare import Table


class Kind(IntEnum):
    """What a packed word holds."""

    FLAG = 0  # 0 or 1; a byte in the record
    WHOLE = 1
    REAL = 2
    TURN = 3  # the first of the four reals of a unit quaternion


class Role(IntEnum):
    STATE = 0
    STRUCTURE = 1  # Python keeps things that follow from it, so it cannot just be overwritten
    LEDGER = 2  # saved, though two worlds that differ in it alone count as the same
    TICK = 3  # saved, though all that counts is whether it is the world's `tick`


class Spot:
    """One word of a packed row."""

    place: int  # in the record, in bytes
    kind: int
    role: int
    least: float
    most: float
    tally: int  # unless it is negative: the place of a count. The word is in use
    ordinal: int  # while that exceeds this, and packs as 0 otherwise


class Sheet:
    """Some rows of a table."""

    words: Table[int]
    flags: Table[bool]  # the same memory
    stride: int  # in bytes
    rows: Table[int]  # empty for the first `count`
    count: int
    spots: Table[Spot]


class Errand(IntEnum):
    PACK = 0
    DIGEST = 1  # pack only what counts
    CHECK = 2  # look for a packed word that is out of range
    MATCH = 3  # or for one of the structure that is not as in the tables
    UNPACK = 4  # all
    REFRESH = 5  # all but the structure


class Transfer:
    sheets: Table[Sheet]
    packed: Table[int]  # sheet after sheet, and row after row
    reals: Table[float]  # the same memory
    errand: int
    tick: int
    culprit: int  # the word that was looked for, or -1
