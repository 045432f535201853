"""A symmetric sparse matrix of 3x3 blocks, and its LDL' factors."""

from typing import NamedTuple

from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.jit.declare import Table


class Pivot(NamedTuple):
    """A diagonal block as T^-1 diag(1 / inverse) T^-T, with T unit lower triangular."""

    lower: Vec3  # T's entries yx, zx and zy
    inverse: Vec3


class Entry:
    """The block in row k and column `other` > k."""

    other: int
    value: Mat3  # A[k, other], and after factoring G = D[k]^-1 A[k, other]
    transposed: Mat3  # G'


class Line:
    """Block row k of the upper triangle. Rows are numbered in the order of their elimination."""

    start: int  # its entries, by rising column
    stop: int
    diagonal: Mat3
    pivot: Pivot
    x: Vec3  # the right-hand side, and after solving the solution


class System:
    lines: Table[Line]
    entries: Table[Entry]


class Vertex:
    """A block row while the order of elimination is being chosen."""

    room: Table[int]  # its neighbours come first
    degree: int
    before: int  # in the queue of the vertices of its degree
    after: int
    stamp: int
    line: int


class Graph:
    vertices: Table[Vertex]
    first: Table[int]  # the ends of each degree's queue
    last: Table[int]
    stamp: int
