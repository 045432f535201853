"""The stage that packs tables into plain words, checks such words, and unpacks them."""

from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.transfer import Errand, Kind, Role, Sheet, Spot, Transfer

BLOCK = 64  # rows that are taken column by column, while they are in the cache
UNIT = 1e-6  # how far a quaternion's square may be from 1
NONE = -1


@inline
def _byte(sheet: Sheet, index: int) -> int:
    """Where a row starts."""
    return (sheet.rows[index] if len(sheet.rows) > 0 else index) * sheet.stride


@inline
def _read(sheet: Sheet, kind: int, byte: int) -> int:
    if kind == Kind.FLAG:
        return 1 if sheet.flags[byte] else 0
    return sheet.words[byte >> 3]


@inline
def _pack(sheet: Sheet, spot: Spot, first: int, last: int, column: Table[int]) -> None:
    width, kind, place = len(sheet.spots), spot.kind, spot.place
    for i in range(first, last):
        column[i * width] = _read(sheet, kind, _byte(sheet, i) + place)
    if spot.tally >= 0:
        for i in range(first, last):
            if sheet.words[(_byte(sheet, i) + spot.tally) >> 3] <= spot.ordinal:
                column[i * width] = 0


@inline
def _unpack(sheet: Sheet, spot: Spot, first: int, last: int, column: Table[int]) -> None:
    width, place = len(sheet.spots), spot.place
    if spot.kind == Kind.FLAG:
        for i in range(first, last):
            sheet.flags[_byte(sheet, i) + place] = column[i * width] != 0
    else:
        for i in range(first, last):
            sheet.words[(_byte(sheet, i) + place) >> 3] = column[i * width]


@inline
def _find_unlike(sheet: Sheet, spot: Spot, first: int, last: int, column: Table[int]) -> int:
    width, kind, place = len(sheet.spots), spot.kind, spot.place
    for i in range(first, last):
        if column[i * width] != _read(sheet, kind, _byte(sheet, i) + place):
            return i
    return NONE


@inline
def _find_stray(job: Transfer, spot: Spot, start: int, stop: int, width: int) -> int:
    """The first word out of range, of one in every `width`."""
    least, most, reals = spot.least, spot.most, job.reals
    if spot.kind < Kind.REAL:
        for at in range(start, stop, width):
            if not least <= job.packed[at] <= most:
                return at
    elif spot.kind == Kind.REAL:
        for at in range(start, stop, width):
            if not least <= reals[at] <= most:
                return at
    else:
        for at in range(start, stop, width):
            w, x, y, z = reals[at], reals[at + 1], reals[at + 2], reals[at + 3]
            if not abs(w * w + x * x + y * y + z * z - 1.0) <= UNIT:
                return at
    return NONE


@kernel
def _move_block(job: Transfer, sheet: Sheet, start: int, first: int, last: int) -> int:
    errand, width = job.errand, len(sheet.spots)
    for k in range(width):
        spot, column = sheet.spots[k], part(job.packed, start + k, len(job.packed))
        structural = spot.role == Role.STRUCTURE
        if errand <= Errand.DIGEST:
            _pack(sheet, spot, first, last, column)
            if errand == Errand.DIGEST and spot.role >= Role.LEDGER:
                for at in range(first * width, last * width, width):
                    column[at] = 1 if spot.role == Role.TICK and column[at] == job.tick else 0
        elif errand >= Errand.UNPACK:
            if errand == Errand.UNPACK or not structural:
                _unpack(sheet, spot, first, last, column)
        elif errand == Errand.MATCH and structural:
            row = _find_unlike(sheet, spot, first, last, column)
            if row != NONE:
                return start + k + row * width
        else:
            at = _find_stray(job, spot, start + k + first * width, start + last * width, width)
            if at != NONE:
                return at
    return NONE


@kernel
def transfer(job: Transfer) -> None:
    start, job.culprit = 0, NONE
    for sheet in job.sheets:
        for first in range(0, sheet.count, BLOCK):
            job.culprit = _move_block(job, sheet, start, first, min(first + BLOCK, sheet.count))
            if job.culprit != NONE:
                return
        start += sheet.count * len(sheet.spots)
