"""The curves of `joints` for rigid stops, friction, drives and springs, with choices for branches.

The impulse over half a substep falls with the rate u:
    passive(u) + clamp(drive(u), least, most) - friction sign(u),   lowest <= u <= highest.
"""

import math

from linkwork.kernels.jit.declare import anywhere, everywhere, inline, kernel, select, unless
from linkwork.kernels.joints.curves import clamp
from linkwork.kernels.joints.gains import PHASE, STIFF_RATE
from linkwork.kernels.joints.laws import MILD, SURPRISE
from linkwork.kernels.joints.terms import EXPLICIT, NEAR, drive_bounds
from linkwork.kernels.records.island import Gains, Line
from linkwork.kernels.records.swift import Row, Rule, Stretch, Swift
from linkwork.kernels.records.tree import LOCKED
from linkwork.kernels.records.world import Axis, DriveKind, Spring
from linkwork.kernels.swift.matrix import factor_matrix, solve

LEVEL = 1e-200  # a slope that stands for none


@inline
def _gains(spring: Spring, inertia: float) -> Gains:
    scale = inertia if spring.per_inertia else 1.0
    return Gains(spring.stiffness * scale, spring.damping * scale)


@kernel
def set_gains(swift: Swift) -> None:
    """Set the rules' gains for a step of a placed tree, and its wish for substeps."""
    dofs, weighed, square, decay = swift.tree.dofs, False, 0.0, 0.0
    for dof in dofs:
        axis = swift.axes[dof.options]
        weighed |= axis.servo.per_inertia or axis.spring.per_inertia
    if weighed:
        for k in range(len(dofs)):
            swift.rows[k].extra = swift.axes[dofs[k].options].armature
        factor_matrix(swift)
    for k in range(len(dofs)):
        rule, row, axis = swift.rules[k], swift.rows[k], swift.axes[dofs[k].options]
        if rule.lawful:
            inertia, servo = row.pivot + row.extra, Gains(0.0, 0.0)
            if axis.drive == DriveKind.SERVO:
                servo = _gains(axis.servo, inertia)
            stiffness, damping = _gains(axis.spring, inertia)
            rule.servo, rule.spring = servo, Gains(stiffness, damping + axis.damping)
            rule.sprung = anywhere(stiffness + damping + axis.damping > 0.0)
            rule.square = (stiffness + servo.stiffness) * dofs[k].known_mobility
            rule.damping_rate = (damping + axis.damping + servo.damping) * dofs[k].known_mobility
            square, decay = max(square, rule.square), max(decay, rule.damping_rate)
    swift.wish = min(STIFF_RATE, max(math.sqrt(square), decay / 2) / PHASE)
    swift.tuned = not weighed


@inline
def _is_implicit(swift: Swift, rule: Rule) -> bool:
    return rule.square * (swift.h * swift.h) > EXPLICIT * EXPLICIT


@inline
def _line(swift: Swift, rule: Rule, gains: Gains, force: float) -> Line:
    """As in `terms`, for a spring-damper that gives `force` at rest."""
    ahead = select(_is_implicit(swift, rule), gains.stiffness * swift.h, 0.0)
    slope, total = gains.damping + ahead, force
    if not swift.drifting:
        total += slope * rule.guess - gains.damping * rule.velocity
        total += ahead * rule.lead * (2 - swift.sweep)
    return Line(total * (0.5 * swift.h), slope * (0.5 * swift.h))


@inline
def _reach(swift: Swift, rule: Rule) -> float:
    return NEAR * swift.tolerance * rule.per_length


@inline
def _set_stops(swift: Swift, rule: Rule, axis: Axis, q: float, per_time: float) -> None:
    """A stop that is already passed only keeps it from getting worse."""
    under, over, reach = axis.lower - q, q - axis.upper, _reach(swift, rule)
    if swift.drifting:
        low, high = min(under, reach) * per_time, min(over, reach) * -per_time
    else:
        low, high = select(under > -reach, 0.0, -math.inf), select(over > -reach, 0.0, math.inf)
    rule.lowest = clamp(-axis.max_velocity, low, high)
    rule.highest = clamp(axis.max_velocity, low, high)


@inline
def _set_drive(swift: Swift, rule: Rule, axis: Axis, q: float) -> None:
    half, (least, most) = 0.5 * swift.h, drive_bounds(axis)
    rule.least, rule.most = least * half, most * half
    if axis.drive == DriveKind.MOTOR:
        speed = rule.left = rule.right = clamp(axis.target_velocity, rule.lowest, rule.highest)
        rule.drive = Line(0.0, 0.0)
        rule.lowest = select(most == math.inf, speed, rule.lowest)
        rule.highest = select(least == -math.inf, speed, rule.highest)
    elif axis.drive == DriveKind.SERVO:
        force = rule.servo.stiffness * (axis.target - q) + rule.servo.damping * axis.target_velocity
        offset, slope = rule.drive = _line(swift, rule, rule.servo, force + axis.effort)
        give = 1.0 / max(slope, LEVEL)
        rule.left, rule.right = (offset - rule.most) * give, (offset - rule.least) * give
    else:
        rule.drive = Line(clamp(axis.effort, least, most) * half, 0.0)
        rule.left, rule.right = -math.inf, math.inf


@inline
def _add_spring(swift: Swift, rule: Rule, error: float) -> None:
    offset, slope = _line(swift, rule, rule.spring, rule.spring.stiffness * error)
    rule.passive = Line(rule.passive.offset + offset, rule.passive.slope + slope)


@inline
def _is_past(u: float, corner: float, rising: bool) -> bool:
    return (u > corner) | ((u == corner) & rising)


@inline
def _span(rule: Rule, u: float, rising: bool) -> Stretch:
    """The sloping or level piece just above `u`, or just below it."""
    begun, ended = _is_past(u, rule.left, rising), _is_past(u, rule.right, rising)
    low = max(rule.lowest, select(ended, rule.right, select(begun, rule.left, -math.inf)))
    high = min(rule.highest, select(ended, math.inf, select(begun, rule.right, rule.left)))
    offset = select(ended, rule.least, select(begun, rule.drive.offset, rule.most))
    slope = select(unless(begun, ended), rule.drive.slope, 0.0)
    if anywhere(rule.friction > 0.0):
        forward, rubs = _is_past(u, 0.0, rising), rule.friction > 0.0
        low = select(rubs & forward, max(low, 0.0), low)
        high = select(unless(rubs, forward), min(high, 0.0), high)
        offset += select(forward, -rule.friction, rule.friction)
    return Stretch(0.0, low, high, 0.0, offset + rule.passive.offset, slope + rule.passive.slope)


@kernel
def _wall(rule: Rule, u: float) -> Stretch:
    below, above = _span(rule, u, False), _span(rule, u, True)
    low = select(u == rule.highest, -math.inf, above.offset - above.slope * u)
    high = select(u == rule.lowest, math.inf, below.offset - below.slope * u)
    return Stretch(1.0, low, high, u, 0.0, LOCKED)


@inline
def _is_corner(rule: Rule, axis: Axis, u: float) -> bool:
    """Whether a wall stands at `u`."""
    stops = (u == rule.lowest) | (u == rule.highest) | ((u == 0.0) & (rule.friction > 0.0))
    return stops | ((u == rule.left) & (axis.drive == DriveKind.MOTOR))


@inline
def _stand_on(swift: Swift, rule: Rule, row: Row, piece: Stretch) -> None:
    rule.piece = piece
    if anywhere(piece.slope != row.extra):
        row.extra, swift.factored = piece.slope, False


@kernel
def _piece_at(rule: Rule, axis: Axis, rate: float, slack: float) -> Stretch:
    """A wall that is within `slack`, or else the piece around the rate."""
    u = rate
    if axis.drive == DriveKind.MOTOR:
        u = select(abs(u - rule.left) <= slack, rule.left, u)
    u = select((abs(u) <= slack) & (rule.friction > 0.0), 0.0, u)
    u = select(u <= rule.lowest + slack, rule.lowest, u)
    u = select(u >= rule.highest - slack, rule.highest, u)
    piece, walled = _span(rule, u, True), _is_corner(rule, axis, u)
    return select(walled, _wall(rule, u), piece) if anywhere(walled) else piece


@inline
def _first_piece(swift: Swift, rule: Rule, axis: Axis, u: float) -> Stretch:
    """A guess from the rate that the dof had. Mostly no stop, cap or friction acts there."""
    slack, drive, passive = swift.slack * rule.per_length, rule.drive, rule.passive
    low, high = max(rule.lowest, rule.left), min(rule.highest, rule.right)
    piece = Stretch(0.0, low, high, 0.0, drive.offset + passive.offset, drive.slope + passive.slope)
    plain = (u > low + slack) & (u < high - slack) & (rule.friction == 0.0)
    return piece if everywhere(plain) else select(plain, piece, _piece_at(rule, axis, u, slack))


@kernel
def shape_laws(swift: Swift, live: bool) -> None:
    """Build each curve for a solve, and start where the dof last was."""
    dofs, per_time = swift.tree.dofs, 1.0 / swift.h
    for k in range(len(dofs)):
        rule, q = swift.rules[k], dofs[k].q
        if rule.lawful:
            axis = swift.axes[dofs[k].options]
            _set_stops(swift, rule, axis, q, per_time)
            _set_drive(swift, rule, axis, q)
            rule.passive = Line(axis.armature * rule.velocity, axis.armature)
            if rule.sprung:
                _add_spring(swift, rule, axis.rest - q)
            rule.friction = axis.friction * (0.5 * swift.h)
            piece = _first_piece(swift, rule, axis, rule.velocity if swift.drifting else rule.guess)
            if swift.sweep > 0:
                piece = select(live, piece, rule.piece)
            _stand_on(swift, rule, swift.rows[k], piece)


@kernel
def _next_piece(rule: Rule, axis: Axis, rising: bool) -> Stretch:
    piece = rule.piece
    u = select(piece.wall > 0.0, piece.at, select(rising, piece.high, piece.low))
    walled = (piece.wall == 0.0) & _is_corner(rule, axis, u)
    return select(walled, _wall(rule, u), _span(rule, u, rising))


@kernel
def revise(swift: Swift, busy: bool, careful: bool, blur: float) -> bool:
    """Move the laws whose answer lies off their piece to the next one, and say if any does.
    A `careful` round moves only the first. No wall is left for less than the speed `blur`."""
    moved = unless(busy, busy)
    for k in range(len(swift.rules)):
        rule, row = swift.rules[k], swift.rows[k]
        if not rule.lawful:
            continue
        wall, low, high, _, _, _ = rule.piece
        if everywhere((wall == 0.0) & (low <= rule.rate) & (rule.rate <= high)):
            continue
        slack = swift.slack * rule.per_length
        firm = (slack + blur * rule.per_length) * row.pivot
        rising = select(wall > 0.0, low - rule.impulse - firm, rule.rate - high - slack) > 0.0
        falling = select(wall > 0.0, rule.impulse - high - firm, low - rule.rate - slack) > 0.0
        wrong = unless(busy & (rising | falling), moved & careful)
        if anywhere(wrong):
            following = _next_piece(rule, swift.axes[swift.tree.dofs[k].options], rising)
            _stand_on(swift, rule, row, select(wrong, following, rule.piece))
            moved |= wrong
    return moved


@kernel
def _filter_leads(swift: Swift) -> None:
    """lead = (M + S)^-1 M u, for the slopes S of springs and dampers: u without its stiff part."""
    rules = swift.rules
    for k in range(len(rules)):
        rule, armature = rules[k], swift.axes[swift.tree.dofs[k].options].armature
        swift.passed[k] = 0.0
        own = select(rule.piece.wall > 0.0, 0.0, (armature - rule.piece.slope) * rule.rate)
        swift.change[k] = own if rule.lawful else 0.0
    if not swift.factored:
        factor_matrix(swift)
    solve(swift)
    for k in range(len(rules)):
        rules[k].lead = rules[k].rate + swift.change[k]


@kernel
def note_drift(swift: Swift, live: bool) -> bool:
    """After the first solve: set the guesses for the second, and say if that takes two sweeps."""
    dofs, stiff, decay = swift.tree.dofs, unless(live, live), 0.0
    for rule in swift.rules:
        stiff, decay = stiff | _is_implicit(swift, rule), max(decay, rule.damping_rate)
    twice = stiff | (decay * swift.h >= MILD)
    for k in range(len(dofs)):
        rule, u = swift.rules[k], swift.rules[k].rate
        if rule.lawful:
            # Where nothing is stiff, the rate's own trend is guess enough, and one sweep may do.
            trending = unless(rule.damping_rate > 0.0, twice)
            rule.guess, rule.lead = select(trending, 2.0 * u - rule.velocity, u), u
            axis, q = swift.axes[dofs[k].options], dofs[k].q + u * swift.h
            stopped = select(min(q - axis.lower, axis.upper - q) < _reach(swift, rule), 1.0, 0.0)
            stopped = select(live, stopped, rule.stopped)
            rule.arrived, rule.stopped = max(rule.arrived, stopped - rule.stopped), stopped
        rule.velocity = u
    if anywhere(stiff):
        _filter_leads(swift)
    return twice


@kernel
def note_sweep(swift: Swift) -> bool:
    """After a sweep of the second solve: whether a damper's guess was far off."""
    surprise = 0.0
    for rule in swift.rules:
        if rule.lawful:
            off = abs(rule.rate - rule.guess) - SURPRISE * abs(rule.rate - rule.velocity)
            beyond = off - swift.slack * rule.per_length
            surprise = max(surprise, select(rule.damping_rate > 0.0, beyond, 0.0))
            rule.guess = rule.rate
    return surprise > 0.0
