"""A = L D L' in 3x3 blocks, without pivoting, and solving with it."""

from linkwork.kernels.algebra.vectors import NULL, Mat3, Vec3, transpose
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.system import Line, Pivot, System


@inline
def pivot_of(d: Mat3) -> Pivot:
    """Factor a symmetric block. Its inverse is never formed: redundant rows make it too inexact."""
    x = 1.0 / d.x.x
    row = d.x * x
    second, third = d.y - row * d.x.y, d.z - row * d.x.z
    y = 1.0 / second.y
    zy = second.z * y
    return Pivot(Vec3(row.y, row.z, zy), Vec3(x, y, 1.0 / (third.z - zy * second.z)))


@inline
def divide(pivot: Pivot, b: Mat3) -> Mat3:
    """D^-1 b."""
    yx, zx, zy = pivot.lower.x, pivot.lower.y, pivot.lower.z
    y = b.y - b.x * yx
    z = (b.z - b.x * zx - y * zy) * pivot.inverse.z
    y = y * pivot.inverse.y - z * zy
    return Mat3(b.x * pivot.inverse.x - y * yx - z * zx, y, z)


@inline
def divide_vector(pivot: Pivot, b: Vec3) -> Vec3:
    """D^-1 b."""
    yx, zx, zy = pivot.lower.x, pivot.lower.y, pivot.lower.z
    y = b.y - b.x * yx
    z = (b.z - b.x * zx - y * zy) * pivot.inverse.z
    y = y * pivot.inverse.y - z * zy
    return Vec3(b.x * pivot.inverse.x - y * yx - z * zx, y, z)


@kernel
def clear(system: System) -> None:
    for line in system.lines:
        line.diagonal = NULL
    for entry in system.entries:
        entry.value = NULL


@kernel
def factor(system: System) -> None:
    factor_lines(system, system.lines)


@inline
def factor_lines(system: System, chosen: Table[Line]) -> None:
    """For each line k: G[k, i] = D[k]^-1 A[k, i], and A[i, j] -= G[k, i]' A[k, j] for j >= i."""
    lines, entries = system.lines, system.entries
    for line in chosen:
        pivot = line.pivot = pivot_of(line.diagonal)
        for i in range(line.start, line.stop):
            entry = entries[i]
            g = divide(pivot, entry.value)
            transposed, target = transpose(g), lines[entry.other]
            target.diagonal -= transposed @ entry.value
            at = target.start
            for later in part(entries, i + 1, line.stop):
                while entries[at].other != later.other:
                    at += 1
                entries[at].value -= transposed @ later.value
            entry.value, entry.transposed = g, transposed


@kernel
def solve(system: System) -> None:
    """Replace each line's `x` by that of A^-1 x."""
    solve_lines(system, system.lines)


@inline
def solve_lines(system: System, chosen: Table[Line]) -> None:
    """`solve` for lines that no entry ties to any others."""
    lines, entries = system.lines, system.entries
    for line in chosen:
        x = line.x
        for entry in part(entries, line.start, line.stop):
            lines[entry.other].x -= x @ entry.value
        line.x = divide_vector(line.pivot, x)
    substitute_back(system, chosen)


@inline
def substitute_back(system: System, chosen: Table[Line]) -> None:
    """Replace each line's `x` by that of L'^-1 x."""
    lines, entries = system.lines, system.entries
    for k in range(len(chosen) - 1, -1, -1):
        line = chosen[k]
        x = line.x
        for entry in part(entries, line.start, line.stop):
            x -= lines[entry.other].x @ entry.transposed
        line.x = x
