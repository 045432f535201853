"""The stage that puts each direction's curve into the rows, and moves along it during a solve."""

import math

from linkwork.kernels.algebra.vectors import ZERO, with_part
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.joints.charts import has_swing
from linkwork.kernels.joints.curves import (
    clamp,
    first_piece,
    is_step,
    next_piece,
    overshoot,
    term_value,
    terms,
)
from linkwork.kernels.joints.gains import set_gains
from linkwork.kernels.joints.gaps import beyond_limits
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.joints.terms import build_curve, is_implicit, open_piece, reach
from linkwork.kernels.records.island import (
    NO_BLOCK,
    OPEN,
    Island,
    Law,
    Mode,
    Part,
    Piece,
    Task,
    TreeTask,
)
from linkwork.kernels.records.tree import LOCKED
from linkwork.kernels.records.world import DriveKind
from linkwork.kernels.sparse.factor import solve

MILD = 1.0  # h times a damper's rate of decay, below which it cannot ring
SURPRISE = 0.2  # of a rate's change: a guess that is off by more, as after an impact, is retaken


@inline
def _row_laws(island: Island) -> Table[Law]:
    """They come before those of the trees' dofs."""
    count = island.stands[0].first_law if len(island.stands) > 0 else len(island.laws)
    return part(island.laws, 0, count)


@inline
def fetch(row_laws: Table[Law]) -> None:
    for law in row_laws:
        law.rate, law.impulse = law.rows.rate[law.lane], law.rows.impulse[law.lane]


@kernel
def pose_row(island: Island, law: Law) -> None:
    rows, lane, piece = law.rows, law.lane, law.curve.piece
    compliance = island.give / law.scale**2 if piece.wall else min(OPEN, 1.0 / piece.slope)
    if compliance != rows.compliance[lane]:
        rows.compliance = with_part(rows.compliance, lane, compliance)
        island.factored = False
    rows.goal = with_part(rows.goal, lane, piece.at)
    rows.rest = with_part(rows.rest, lane, piece.offset)


@inline
def _stand_on(island: Island, law: Law, piece: Piece) -> None:
    law.curve.piece = piece
    if law.block != NO_BLOCK:
        pose_row(island, law)
        return
    slope = min(LOCKED, law.scale**2 / island.give) if piece.wall else piece.slope
    if slope != law.slope:
        law.slope, island.factored = slope, False


@inline
def _shape(island: Island, law: Law) -> None:
    """Build the curve, and start where the direction last was."""
    mode, in_rows = island.mode, law.block != NO_BLOCK
    law.position = law.rows.gap[law.lane] if in_rows else law.dof.q
    u = law.guess if mode == Mode.VELOCITY else law.velocity if mode == Mode.POSITION else 0.0
    piece, law.sketched = law.curve.piece, False
    if law.smooth and mode <= Mode.VELOCITY and island.h > 0.0:
        piece = open_piece(island, law)
        law.sketched = piece.low < u and u < piece.high
    if not law.sketched:
        build_curve(island, law)
        piece = first_piece(law.curve, u, island.slack / law.scale)
    _stand_on(island, law, piece)
    if island.sweep == 0:
        law.impulse = 0.0
    if in_rows and mode == Mode.POSITION and piece.slope == 0.0:
        impulse = piece.offset
        if piece.wall:
            impulse = clamp(law.rows.impulse[law.lane], piece.low, piece.high)
        law.rows.impulse = with_part(law.rows.impulse, law.lane, impulse)


@inline
def revise(island: Island, revised: Table[Law]) -> None:
    """Move the laws whose answer lies off their piece to the next one, and count them."""
    island.changes = 0
    for law in revised:
        piece = law.curve.piece
        if not piece.wall and piece.low <= law.rate and law.rate <= piece.high:
            continue
        response = 1.0 / law.dof.pivot if law.block == NO_BLOCK else law.rows.response[law.lane]
        side = overshoot(piece, law.rate, law.impulse, response, island.slack / law.scale)
        if side != 0 and not (piece.wall and island.progress.clinging):
            if island.changes == 0 or not island.careful:
                if law.sketched:
                    build_curve(island, law)
                    law.sketched = False
                _stand_on(island, law, next_piece(law.curve, side))
            island.changes += 1


@kernel
def _filter_leads(island: Island) -> None:
    """lead = (M + S)^-1 M u, for the slopes S of springs and dampers: u without its stiff part."""
    lines = island.system.lines
    for line in lines:
        line.x = ZERO
    for law in _row_laws(island):
        piece, line = law.curve.piece, lines[law.rows.line]
        armature = island.world.axes[law.axis].armature
        share = 1.0 - armature / piece.slope if piece.slope > 0.0 else 0.0
        law.lead = law.velocity * (1.0 - share)
        line.x = with_part(line.x, law.lane, law.velocity * share)
    solve(island.system)
    for law in _row_laws(island):
        law.lead += law.rows.compliance[law.lane] * lines[law.rows.line].x[law.lane]


@inline
def _note_drift(island: Island) -> None:
    stiff_rows, stiff_dofs, mild = False, False, True
    for law in island.laws:
        axis = island.world.axes[law.axis]
        law.expected = 2.0 * law.rate - law.velocity
        law.velocity = law.guess = law.lead = law.rate
        position = law.position + law.velocity * island.h
        at_limit = min(position - axis.lower, axis.upper - position) < reach(island, law)
        law.arrived = law.arrived or (at_limit and not law.at_limit)
        law.at_limit = at_limit
        cushioned = at_limit and law.stop.stiffness + law.stop.damping > 0.0
        if is_implicit(island, law) or cushioned:
            stiff_rows |= law.block != NO_BLOCK
            stiff_dofs |= law.block == NO_BLOCK
        mild = mild and law.damping_rate * island.h < MILD
    # Where nothing is stiff, the rate's own trend is guess enough, and one sweep may do.
    island.sweeps = 1 if mild and not (stiff_rows or stiff_dofs) else 2
    if island.sweeps == 1:
        for law in island.laws:
            law.guess = law.expected if law.damping_rate > 0.0 else law.guess
    if stiff_rows:
        _filter_leads(island)
    if stiff_dofs:
        tell_trees(island, TreeTask.FILTER)


@inline
def _start(island: Island) -> None:
    """Take up the rates that the directions have, and set the gains for a step."""
    weigh = island.unsettled
    for law in island.laws:
        axis = island.world.axes[law.axis]
        law.velocity = law.guess = law.rate
        law.at_limit, law.arrived = axis.at_limit, False
        law.smooth = law.block == NO_BLOCK or not has_swing(island.blocks[law.block].chart)
        law.smooth |= law.block != NO_BLOCK and island.blocks[law.block].fixed.x == 1.0
        law.smooth |= island.world.flat
        law.smooth &= axis.friction == 0.0 and axis.drive != DriveKind.MOTOR
        law.smooth &= axis.drive != DriveKind.MOTION and axis.stop.stiffness == 0.0
        if island.attempt == 0:
            law.hardening = island.world.joints[axis.joint].hardening
        weigh |= axis.servo.per_inertia or axis.spring.per_inertia or axis.stop.per_inertia
        if axis.drive == DriveKind.MOTION:
            island.scripted = axis.joint
    if weigh:
        tell_trees(island, TreeTask.WEIGH)
    for law in island.laws:
        set_gains(island, law)


@kernel
def _note_forces(island: Island, law: Law) -> None:
    """Split the force along the direction into its parts."""
    axis, piece = island.world.axes[law.axis], law.curve.piece
    u = piece.at if piece.wall else clamp(law.rate, piece.low, piece.high)
    side = -1 if not piece.wall and u == piece.high else 1
    left = law.impulse
    for term in terms(law.curve):
        if not (piece.wall and is_step(term, u)):
            left -= term_value(term, u, side)
    axis.limit_force = axis.friction_force = axis.drive_force = axis.passive_force = 0.0
    for term in terms(law.curve):
        force = term_value(term, u, side)
        if piece.wall and is_step(term, u):
            force = clamp(left, term.least, term.most)
            left -= force
        if term.part == Part.LIMIT:
            axis.limit_force += force
        elif term.part == Part.FRICTION:
            axis.friction_force = force
        elif term.part == Part.PASSIVE:
            axis.passive_force = force
        else:
            cap = math.inf if axis.drive == DriveKind.MOTION else axis.max_effort
            axis.drive_force = force - clamp(axis.effort, -cap, cap)
    stretch = law.position - axis.rest
    depth = beyond_limits(axis, law.position)
    axis.potential_energy = (law.spring.stiffness * stretch**2 + law.stop.stiffness * depth**2) / 2
    axis.kinetic_energy = axis.armature * law.velocity**2 / 2


@kernel
def laws(island: Island) -> None:
    fetch(_row_laws(island))
    if island.task == Task.GAINS:
        _start(island)
    elif island.task == Task.SHAPE:
        for law in island.laws:
            _shape(island, law)
    elif island.task == Task.REVISE:
        revise(island, island.laws)
    elif island.mode == Mode.POSITION:
        _note_drift(island)
    elif island.mode == Mode.VELOCITY:
        for law in island.laws:
            if law.damping_rate > 0.0:
                surprise, change = abs(law.rate - law.guess), abs(law.rate - law.velocity)
                if (surprise - SURPRISE * change) * law.scale > island.slack:
                    island.sweeps = 2
            law.guess = law.rate
    elif island.mode == Mode.ACCELERATION and not island.staged:
        for law in island.laws:
            _note_forces(island, law)
