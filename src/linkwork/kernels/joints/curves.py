"""The impulse along one direction as a falling, piecewise linear curve over its rate.

A solver stands on one straight piece of each curve, solves a linear system, and walks to the next
piece wherever the answer lies off the end.
"""

import math

from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.island import Curve, Piece, Term


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def terms(curve: Curve) -> Table[Term]:
    return part(curve.terms, 0, curve.count)


@kernel
def add_step(curve: Curve, role: int, at: float, least: float, most: float) -> None:
    """Add a rigid term: it holds the rate at `at` with any impulse between its bounds."""
    curve.terms[curve.count] = Term(role, at, at, most, least, 0.0, 0.0)
    curve.count += 1


@kernel
def add_ramp(curve: Curve, role: int, line: tuple[float, float], least: float, most: float) -> None:
    """Add the term clamp(offset - slope * u, least, most), for `line` = (offset, slope)."""
    offset, slope = line
    if slope > 0.0 and least < most:
        left, right = (offset - most) / slope, (offset - least) / slope
        term = Term(role, left, right, most, least, offset, slope)
    else:
        term = Term(role, -math.inf, math.inf, most, least, clamp(offset, least, most), 0.0)
    curve.terms[curve.count] = term
    curve.count += 1


@inline
def term_value(term: Term, u: float, side: int) -> float:
    """The term just below (`side` -1) or just above (+1) the rate `u`."""
    if u < term.left or (u == term.left and side < 0):
        return term.most
    if u > term.right or (u == term.right and side > 0):
        return term.least
    return term.offset - term.slope * u


@inline
def is_step(term: Term, u: float) -> bool:
    return term.left == u and term.right == u


@kernel
def _span(curve: Curve, u: float, side: int) -> Piece:
    """The sloping or level piece on one side of `u`."""
    low, high, offset, slope = -math.inf, math.inf, 0.0, 0.0
    for term in terms(curve):
        if u < term.left or (u == term.left and side < 0):
            high, offset = min(high, term.left), offset + term.most
        elif u > term.right or (u == term.right and side > 0):
            low, offset = max(low, term.right), offset + term.least
        else:
            low, high = max(low, term.left), min(high, term.right)
            offset, slope = offset + term.offset, slope + term.slope
    return Piece(False, low, high, 0.0, offset, slope)


@kernel
def _enter(curve: Curve, u: float, side: int) -> Piece:
    """The piece that one reaches at `u` when walking towards `side`."""
    wall, low, high = False, 0.0, 0.0
    for term in terms(curve):
        wall = wall or is_step(term, u)
        low, high = low + term_value(term, u, 1), high + term_value(term, u, -1)
    return Piece(True, low, high, u, 0.0, 0.0) if wall else _span(curve, u, side)


@kernel
def next_piece(curve: Curve, side: int) -> Piece:
    """The neighbour of the present piece, towards higher (+1) or lower (-1) rates."""
    piece = curve.piece
    if piece.wall:
        return _span(curve, piece.at, side)
    return _enter(curve, piece.high if side > 0 else piece.low, side)


@inline
def overshoot(piece: Piece, u: float, impulse: float, mobility: float, slack: float) -> int:
    """The side on which (`u`, `impulse`) lies off the piece by more than `slack`, or 0."""
    if piece.wall:
        below, above = (impulse - piece.high) * mobility, (piece.low - impulse) * mobility
    else:
        below, above = piece.low - u, u - piece.high
    return -1 if below > slack else 1 if above > slack else 0


@kernel
def allowed(curve: Curve, u: float) -> float:
    """The rate closest to `u` that needs no infinite impulse."""
    for term in terms(curve):
        if term.most == math.inf:
            u = max(u, term.left)
        if term.least == -math.inf:
            u = min(u, term.right)
    return u


@kernel
def first_piece(curve: Curve, u: float, slack: float) -> Piece:
    """A guess from the rate that the direction had: a wall there, or else the piece around it."""
    for term in terms(curve):
        if term.left == term.right and abs(u - term.left) <= slack:
            u = term.left
    return _enter(curve, allowed(curve, u), 1)
