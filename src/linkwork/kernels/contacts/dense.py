"""W among a few cones as a full matrix of blocks, and solving with it."""

from linkwork.kernels.algebra.vectors import NULL, ONES, ZERO, Mat3, transpose, with_diagonal
from linkwork.kernels.contacts.strands import strands_of
from linkwork.kernels.jit.declare import Table, inline, kernel, part, recast
from linkwork.kernels.records.cones import Cones
from linkwork.kernels.sparse.factor import divide, divide_vector, pivot_of


@inline
def _row(problem: Cones, index: int) -> Table[Mat3]:
    """The rows of W come first, and those of its factor after them."""
    count = len(problem.trials)
    return part(problem.blocks, index * count, (index + 1) * count)


@kernel
def form(problem: Cones) -> None:
    """Block j of row i is the rate of trial j for a unit impulse of trial i, in each row."""
    trials, count = problem.trials, len(problem.trials)
    room = part(problem.strands, problem.strand_count, len(problem.strands))
    problem.blocks = recast(room, problem.blocks)
    if len(problem.blocks) < 2 * count * count + len(problem.modes):
        raise MemoryError
    spread = part(problem.blocks, 2 * count * count, 2 * count * count + len(problem.modes))
    for trial in trials:
        for strand in strands_of(problem, problem.cones[trial.cone]):
            spread[strand.mode] = NULL
    for i in range(count):
        own = strands_of(problem, problem.cones[trials[i].cone])
        for strand in own:
            spread[strand.mode] = strand.push
        for j in range(i, count):
            block = NULL
            for strand in strands_of(problem, problem.cones[trials[j].cone]):
                block += spread[strand.mode] @ strand.rows
            _row(problem, j)[i] = transpose(block)
            _row(problem, i)[j] = block
        _row(problem, i)[i] = with_diagonal(_row(problem, i)[i], ONES * problem.give)
        for strand in own:
            spread[strand.mode] = NULL


@inline
def _is_null(block: Mat3) -> bool:
    size = abs(block.x) + abs(block.y) + abs(block.z)
    return size.x + size.y + size.z == 0.0


@kernel
def _factor(problem: Cones) -> None:
    """W + compliance in the trials' axes, as L D L'. Row k keeps D[k]^-1 A[k, j] for j > k."""
    trials, count = problem.trials, len(problem.trials)
    for j in range(count):
        back = transpose(trials[j].axes)
        for i in range(j + 1):
            _row(problem, count + i)[j] = trials[i].axes @ _row(problem, i)[j] @ back
    for k in range(count):
        row = _row(problem, count + k)
        pivot = trials[k].pivot = pivot_of(with_diagonal(row[k], trials[k].compliance))
        for i in range(k + 1, count):
            if not _is_null(row[i]):
                g = divide(pivot, row[i])
                transposed, target = transpose(g), _row(problem, count + i)
                for j in range(i, count):
                    target[j] -= transposed @ row[j]
                row[i] = g


@kernel
def solve_steps(problem: Cones) -> None:
    """Each trial's `step` holds a right-hand side in its axes. It gets the change of impulse that
    answers this, in the cone's axes, and `step_rate` the change of rate."""
    trials, count = problem.trials, len(problem.trials)
    _factor(problem)
    for k in range(count):
        row, x = _row(problem, count + k), trials[k].step
        for i in range(k + 1, count):
            trials[i].step -= x @ row[i]
        trials[k].step = divide_vector(trials[k].pivot, x)
    for k in range(count - 1, -1, -1):
        row, x = _row(problem, count + k), trials[k].step
        for i in range(k + 1, count):
            x -= row[i] @ trials[i].step
        trials[k].step = x
    for trial in trials:
        trial.step = trial.step @ trial.axes
    find_step_rates(problem)


@kernel
def find_step_rates(problem: Cones) -> None:
    trials = problem.trials
    for trial in trials:
        trial.step_rate = ZERO
    for i in range(len(trials)):
        row, step = _row(problem, i), trials[i].step
        for j in range(len(trials)):
            trials[j].step_rate += step @ row[j]
