"""The stages that find the impulses of a tree's contacts and couplings.

With M = L' D L and Z = L'^-1 J', the slots' rates answer their impulses by J M^-1 J' = Z' D^-1 Z.
That is solved by sweeps between the two passes of the tree's own solve, so the laws hold exactly
whatever error the sweeps leave.
"""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import (
    NULL,
    ONES,
    ZERO,
    Vec3,
    X,
    basis,
    cross,
    dot,
    largest,
    norm,
    outer,
    transpose,
    with_diagonal,
)
from linkwork.kernels.contacts.cones import cone_mobility, improved, set_response
from linkwork.kernels.contacts.points import BLOW, CREEP
from linkwork.kernels.islands.load import RESOLUTION
from linkwork.kernels.islands.resolve import REGULARISATION
from linkwork.kernels.jit.declare import Lanes, Table, anywhere, inline, kernel, part, select
from linkwork.kernels.joints.terms import NEAR
from linkwork.kernels.records.swift import NO_DOF, RowTask, Slot, Swift, Tie
from linkwork.kernels.sparse.factor import divide_vector, pivot_of
from linkwork.kernels.swift.matrix import carriers, multipliers
from linkwork.kernels.swift.sites import admit, find_near, impulse_of, near_sites, readmit
from linkwork.kernels.trees.kinematics import move
from linkwork.kernels.trees.spatial import plus_wrench

EXACT = 1e-7  # of the resting speed: sweeps that change less than this have converged
GAIN = 1e-3  # and so have those that change less than this part of what the first did
MOST_SWEEPS = 400
QUICK = 16  # sweeps. The more it takes than this, the more error a small change still hides
FLOOR = 1e-6  # over the tree's mass: lets a point be solved that cannot move in some direction
WEDGED = 0.1  # over the tree's mass: a point that is less mobile leaves an overlap more slowly


@inline
def _slots(swift: Swift) -> Table[Slot]:
    return part(swift.slots, 0, swift.slot_count)


@inline
def _own(swift: Swift, table: Table[Vec3], place: int) -> Table[Vec3]:
    """A slot's part of a table that has an item for each slot and dof."""
    n = len(swift.rows)
    return part(table, place * n, place * n + n)


@inline
def _path(swift: Swift, place: int) -> Table[int]:
    start = place * len(swift.rows)
    return part(swift.paths, start, start + swift.slots[place].length)


@inline
def _tied(swift: Swift) -> int:
    """How many slots the ties have."""
    return min(len(swift.ties), 1)


@inline
def _tie_gap(swift: Swift, tie: Tie) -> float:
    dofs = swift.tree.dofs
    return dofs[tie.follower].q - tie.ratio * dofs[tie.leader].q - tie.offset


@kernel
def _open_ties(swift: Swift) -> None:
    slot, jacobian, rules = swift.slots[0], _own(swift, swift.jacobians, 0), swift.rules
    slot.bias = slot.coasting = slot.cone.impulse = slot.cone.applied = ZERO
    slot.fresh, slot.stale, slot.length = False, True, 0
    for k in range(len(jacobian)):
        jacobian[k], reached = ZERO, False
        for tie in swift.ties:
            reached |= k <= tie.leader < swift.rows[k].end or k <= tie.follower < swift.rows[k].end
        if reached:
            swift.paths[slot.length], slot.length = k, slot.length + 1
    for index in range(len(swift.ties)):
        tie, unit = swift.ties[index], basis(index)
        jacobian[tie.follower] += unit
        jacobian[tie.leader] -= unit * tie.ratio
        slot.coasting += unit * (
            rules[tie.follower].velocity - tie.ratio * rules[tie.leader].velocity
        )
        if swift.drifting:
            slot.bias += unit * (_tie_gap(swift, tie) / swift.h)


@kernel
def _find_jacobian(swift: Swift, place: int) -> None:
    slot, tree, jacobian = swift.slots[place], swift.tree, _own(swift, swift.jacobians, place)
    columns, coasting, start, length = transpose(slot.axes), ZERO, place * len(jacobian), 0
    for k in range(len(jacobian)):
        end = swift.rows[k].end
        on_first = (slot.first >= k) & (slot.first < end)
        on_second = (slot.second >= k) & (slot.second < end)
        if anywhere(on_first | on_second):
            dof = tree.dofs[k]
            lever = slot.point - tree.segments[dof.segment].position
            velocity = dof.axis if dof.slides else cross(dof.axis, lever)
            side = select(on_second, 1.0, 0.0) - select(on_first, 1.0, 0.0)
            row = jacobian[k] = (velocity * side) @ columns
            coasting += row * swift.rules[k].velocity
            swift.paths[start + length], length = k, length + 1
        else:
            jacobian[k] = ZERO
    slot.coasting, slot.length, slot.fresh, slot.stale = coasting, length, False, True


@kernel
def _find_reaches(swift: Swift, place: int) -> None:
    jacobian, reaches = _own(swift, swift.jacobians, place), _own(swift, swift.reaches, place)
    for k in range(len(reaches)):
        reaches[k] = jacobian[k]
    path = _path(swift, place)
    for index in range(len(path) - 1, 0, -1):
        row, reached = swift.rows[path[index]], reaches[path[index]]
        above, lower = carriers(swift, row), multipliers(swift, row)
        for d in range(len(above)):
            reaches[above[d]] -= reached * lower[d]


@inline
def _set_tie_response(swift: Swift) -> None:
    floors, rows = ONES, swift.rows
    for index in range(len(swift.ties)):
        tie = swift.ties[index]
        alone = 1.0 / rows[tie.follower].pivot + tie.ratio * tie.ratio / rows[tie.leader].pivot
        floors = floors * (ONES - basis(index)) + basis(index) * (REGULARISATION * alone)
    swift.slots[0].cone.pivot = pivot_of(with_diagonal(swift.blocks[0], floors))


@kernel
def _find_blocks(swift: Swift) -> None:
    """Block (s, t) gives the rate of t for an impulse of s."""
    slots, stride = _slots(swift), len(swift.slots)
    for s in range(len(slots)):
        own, path = _own(swift, swift.reaches, s), _path(swift, s)
        for t in range(s + 1):
            if slots[s].stale or slots[t].stale:
                block, other = NULL, _own(swift, swift.reaches, t)
                for k in path:
                    block += outer(own[k], other[k] * swift.rows[k].mobility)
                swift.blocks[s * stride + t], swift.blocks[t * stride + s] = block, transpose(block)
    for s in range(len(slots)):
        if slots[s].stale and s < _tied(swift):
            _set_tie_response(swift)
        elif slots[s].stale:
            set_response(slots[s].cone, swift.blocks[s * stride + s], FLOOR / swift.mass)
        slots[s].stale = False


@inline
def _spread(swift: Swift, place: int, impulse: Vec3) -> None:
    """Add what an impulse of one slot does to the rates of all."""
    slots, start = _slots(swift), place * len(swift.slots)
    blocks = part(swift.blocks, start, start + len(slots))
    for t in range(len(slots)):
        slots[t].cone.rate += impulse @ blocks[t]


@kernel
def _find_rates(swift: Swift) -> None:
    """Less their goals, with the slots' present impulses."""
    slots = _slots(swift)
    for place in range(len(slots)):
        slot, reaches = slots[place], _own(swift, swift.reaches, place)
        freedom = min(1.0, slot.cone.own.x.x * swift.mass / WEDGED)
        rate = slot.coasting + slot.bias - X * (slot.escape * freedom)
        for k in _path(swift, place):
            rate += reaches[k] * swift.change[k]
        slot.cone.rate = rate
    for place in range(len(slots)):
        _spread(swift, place, slots[place].cone.impulse - slots[place].cone.applied)


@kernel
def _sweep(swift: Swift, going: bool) -> float:
    """Gauss and Seidel's, with the ties last. Gives the contacts' largest change, as a speed."""
    slots, change = _slots(swift), 0.0
    for place in range(_tied(swift), len(slots)):
        cone = slots[place].cone
        impulse = select(going, improved(cone, cone.rate), cone.impulse)
        step, cone.impulse = impulse - cone.impulse, impulse
        if anywhere(largest(step) > 0.0):
            change = max(change, largest(step) * cone_mobility(cone))
            _spread(swift, place, step)
    if _tied(swift):
        cone = slots[0].cone
        step = select(going, -divide_vector(cone.pivot, cone.rate), ZERO)
        cone.impulse += step
        _spread(swift, 0, step)
    return change


@kernel
def _solve(swift: Swift, live: bool) -> None:
    slots, going = _slots(swift), live
    for place in range(len(slots)):
        if slots[place].fresh:
            _find_jacobian(swift, place)
        if slots[place].stale:
            _find_reaches(swift, place)
    _find_blocks(swift)
    _find_rates(swift)
    for count in range(MOST_SWEEPS):
        change = _sweep(swift, going)
        if count == 0:
            swift.blur = max(swift.blur, GAIN * change)
        if count >= _tied(swift):  # whose second sweep takes the regularisation out
            going &= change * max(1.0, count / QUICK) ** 2 > swift.blur
        if not anywhere(going):
            break
    for place in range(len(slots)):
        impulse = slots[place].cone.impulse - slots[place].cone.applied
        reaches = _own(swift, swift.reaches, place)
        for k in _path(swift, place):
            reached = dot(reaches[k], impulse)
            swift.passed[k] += reached
            swift.change[k] += reached * swift.rows[k].mobility


@inline
def _resting_speed(swift: Swift) -> float:
    return norm(swift.gravity) * swift.h + CREEP * swift.smallest / max(swift.h, 1e-3)


@kernel
def _open(swift: Swift, live: bool) -> None:
    swift.slot_count = _tied(swift)
    swift.filled, swift.blur = swift.slot_count, 0.0
    if _tied(swift):
        _open_ties(swift)
    if len(swift.sites) > 0:
        swift.blur = EXACT * _resting_speed(swift)
        if swift.drifting:
            find_near(swift)
            admit(swift, live)
        else:
            readmit(swift, live)


@kernel
def _close_ties(swift: Swift, live: bool) -> None:
    """A drift that does not end on the couplings is not taken."""
    rules, met = swift.rules, live
    for tie in part(swift.ties, 0, len(swift.ties) if swift.drifting else 0):
        travel = (rules[tie.follower].rate - tie.ratio * rules[tie.leader].rate) * swift.h
        rounding = RESOLUTION * abs(swift.tree.dofs[tie.follower].q)
        allowed = NEAR * max(swift.tolerance * rules[tie.follower].per_length, rounding)
        met &= abs(_tie_gap(swift, tie) + travel) <= allowed
    for index in range(len(swift.ties)):
        tie, dofs = swift.ties[index], swift.tree.dofs
        impulse = select(met, dot(swift.slots[0].cone.impulse, basis(index)), 0.0)
        tie.on_leader -= dofs[tie.leader].axis * (impulse * tie.ratio)
        tie.on_follower += dofs[tie.follower].axis * impulse
    swift.live = select(met, 1.0, 0.0)


@kernel
def _note_first_impulses(swift: Swift) -> None:
    root, impact = swift.tree.segments[1].position, 0.0
    for slot in part(swift.slots, _tied(swift), swift.slot_count):
        side = select(slot.second > NO_DOF, 1.0, 0.0) - select(slot.first > NO_DOF, 1.0, 0.0)
        outside = Wrench(slot.cone.impulse @ slot.axes * side, ZERO)
        swift.struck = plus_wrench(swift.struck, outside, slot.point - root)
        impact = max(impact, select(slot.cone.impulse.x > 0.0, -slot.coasting.x, 0.0))
    swift.impact, swift.rough = impact, select(impact > BLOW * _resting_speed(swift), 1.0, 0.0)
    for index in near_sites(swift):
        if swift.grips[index].touched:
            swift.sites[index].pushed = impulse_of(swift, swift.sites[index])


@kernel
def _keep_impulses(swift: Swift, live: bool) -> None:
    """The forces that are held take on the substep's means, unless those are an impact's."""
    share = min(1.0, BLOW * _resting_speed(swift) / max(swift.impact, 1e-300))
    per_step, per_substep = 1.0 / swift.dt, 1.0 / swift.h
    for index in near_sites(swift):
        grip = swift.grips[index]
        if grip.touched:
            impulse = impulse_of(swift, swift.sites[index])
            held = grip.held + (impulse * per_substep - grip.held) * share
            grip.held = select(live, select(dot(impulse, impulse) > 0.0, held, ZERO), grip.held)
            grip.force += impulse * per_step


@kernel
def _meet_rows(swift: Swift) -> None:
    live = swift.live > 0.0
    if swift.task == RowTask.SOLVE:
        _solve(swift, live)
    elif swift.task == RowTask.OPEN:
        _open(swift, live)
    elif swift.task == RowTask.ADMIT:
        for k in range(len(swift.rules)):
            swift.tree.dofs[k].qd = swift.rules[k].rate
        move(swift.tree)
        admit(swift, live)
    else:
        _close_ties(swift, live)
        if len(swift.sites) > 0 and swift.drifting:
            _note_first_impulses(swift)
        elif len(swift.sites) > 0:
            _keep_impulses(swift, live)


@kernel
def meet_rows_one(swift: Swift) -> None:
    _meet_rows(swift)


@kernel
def meet_rows_pack(swift: Lanes[Swift]) -> None:
    _meet_rows(swift)
