"""The stage that puts each direction's curve into the rows, and moves along it during a solve."""

import math

from linkwork.kernels.algebra.vectors import ZERO, with_part
from linkwork.kernels.jit.declare import inline, kernel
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
from linkwork.kernels.joints.terms import build_curve, is_implicit, reach
from linkwork.kernels.records.island import OPEN, Island, Law, Mode, Part, Piece, Rows, Task
from linkwork.kernels.records.world import DriveKind
from linkwork.kernels.sparse.factor import solve


@inline
def _rows(island: Island, law: Law) -> Rows:
    return island.rows[island.blocks[law.block].slot]


@kernel
def _stand_on(island: Island, law: Law, piece: Piece) -> None:
    rows, lane = _rows(island, law), law.lane
    law.curve.piece = piece
    compliance = min(OPEN, 1.0 / piece.slope)
    if piece.wall:
        compliance = island.give / (rows.scale * rows.scale)
    if compliance != rows.compliance[lane]:
        rows.compliance = with_part(rows.compliance, lane, compliance)
        island.factored = False
    rows.goal = with_part(rows.goal, lane, piece.at)
    rows.rest = with_part(rows.rest, lane, piece.offset)


@kernel
def _shape(island: Island, law: Law) -> None:
    """Build the curve, and start where the direction last was."""
    rows, lane, mode = _rows(island, law), law.lane, island.mode
    law.position = rows.gap[lane]
    build_curve(island, law)
    u = law.guess if mode == Mode.VELOCITY else law.velocity if mode == Mode.POSITION else 0.0
    piece = first_piece(law.curve, u, island.slack / rows.scale)
    _stand_on(island, law, piece)
    if mode == Mode.POSITION:
        impulse = piece.offset - piece.slope * u
        if piece.wall:
            impulse = clamp(rows.impulse[lane], piece.low, piece.high)
        elif piece.slope > 0.0:  # a stiff slope would magnify any change of the rate
            impulse = rows.impulse[lane]
        rows.impulse = with_part(rows.impulse, lane, impulse)


@kernel
def _revise(island: Island) -> None:
    island.changes = 0
    for law in island.laws:
        rows, lane = _rows(island, law), law.lane
        u, impulse, slack = rows.rate[lane], rows.impulse[lane], island.slack / rows.scale
        side = overshoot(law.curve.piece, u, impulse, rows.response[lane], slack)
        if side != 0:
            if island.changes == 0 or not island.careful:
                _stand_on(island, law, next_piece(law.curve, side))
            island.changes += 1


@kernel
def _filter_leads(island: Island) -> None:
    """lead = (M + S)^-1 M u, for the slopes S of springs and dampers: u without its stiff part."""
    lines = island.system.lines
    for line in lines:
        line.x = ZERO
    for law in island.laws:
        piece, line = law.curve.piece, lines[_rows(island, law).line]
        armature = island.world.axes[law.axis].armature
        share = 1.0 - armature / piece.slope if piece.slope > 0.0 else 0.0
        law.lead = law.velocity * (1.0 - share)
        line.x = with_part(line.x, law.lane, law.velocity * share)
    solve(island.system)
    for law in island.laws:
        rows = _rows(island, law)
        law.lead += rows.compliance[law.lane] * lines[rows.line].x[law.lane]


@kernel
def _note_drift(island: Island) -> None:
    stiff = False
    for law in island.laws:
        rows, axis = _rows(island, law), island.world.axes[law.axis]
        law.velocity = law.guess = law.lead = rows.rate[law.lane]
        position = law.position + law.velocity * island.h
        at_limit = min(position - axis.lower, axis.upper - position) < reach(island, law)
        law.arrived = law.arrived or (at_limit and not law.at_limit)
        law.at_limit = at_limit
        stiff = stiff or is_implicit(island, law) or (at_limit and law.stop.stiffness > 0.0)
    if stiff:
        _filter_leads(island)


@kernel
def _note_forces(island: Island, law: Law) -> None:
    """Split the force along the direction into its parts."""
    rows, axis, piece = _rows(island, law), island.world.axes[law.axis], law.curve.piece
    u = piece.at if piece.wall else clamp(rows.rate[law.lane], piece.low, piece.high)
    side = -1 if not piece.wall and u == piece.high else 1
    left = rows.impulse[law.lane]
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
    depth = max(0.0, axis.lower - law.position, law.position - axis.upper)
    axis.potential_energy = (law.spring.stiffness * stretch**2 + law.stop.stiffness * depth**2) / 2
    axis.kinetic_energy = axis.armature * law.velocity**2 / 2


@kernel
def laws(island: Island) -> None:
    if island.task == Task.GAINS:
        for law in island.laws:
            axis = island.world.axes[law.axis]
            law.velocity = law.guess = _rows(island, law).rate[law.lane]
            law.at_limit, law.arrived = axis.at_limit, False
            if axis.drive == DriveKind.MOTION:
                island.scripted = axis.joint
            set_gains(island, law)
    elif island.task == Task.SHAPE:
        for law in island.laws:
            _shape(island, law)
    elif island.task == Task.REVISE:
        _revise(island)
    elif island.mode == Mode.POSITION:
        _note_drift(island)
    elif island.mode == Mode.VELOCITY:
        for law in island.laws:
            law.guess = _rows(island, law).rate[law.lane]
    elif island.mode == Mode.ACCELERATION:
        for law in island.laws:
            _note_forces(island, law)
