"""Builds the curve of a direction from its options: stops, friction, drives and springs."""

import math

from linkwork.kernels.algebra.vectors import Vec3, dot
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.charts import has_swing
from linkwork.kernels.joints.curves import add_ramp, add_step, allowed, clamp
from linkwork.kernels.records.island import (
    LAG,
    NO_BLOCK,
    Failure,
    Gains,
    Island,
    Law,
    Mode,
    Part,
    Piece,
)
from linkwork.kernels.records.world import Axis, DriveKind

EXPLICIT = 0.5  # a spring whose phase advances less than this in a substep is taken explicitly
AT_REST = 1e-9  # of a speed: what reading reactions takes for no speed at all
STILL = 1e3  # per second: and so it does a speed that would cover `reach` this often
POLE = 0.3  # rad short of a half turn of swing
NEAR = 4.0  # tolerances from a stop that count as being at it


@inline
def duration(island: Island) -> float:
    """How long a force acts in this solve."""
    return 1.0 if island.mode == Mode.ACCELERATION else island.h / 2


@inline
def _bound(force: float, time: float) -> float:
    """The impulse of a cap. An infinite one stays so, however short the time."""
    return force if math.isinf(force) else force * time


@inline
def is_implicit(island: Island, law: Law) -> bool:
    return law.frequency * island.h > EXPLICIT or (law.frequency > 0.0 and not law.bounded)


@inline
def outlook_line(law: Law, force: float, gains: Gains) -> tuple[float, float]:
    """A force that falls by these gains from the present state on, over the acceleration."""
    shift, slip, reach, span, _, _ = law.outlook
    stiffness, damping = gains
    return force - stiffness * shift - damping * slip, stiffness * reach + damping * span


@inline
def _line(
    island: Island, law: Law, gains: Gains, target: tuple[float, float], implicit: bool
) -> tuple[float, float]:
    """The impulse of k (x* - x) + c (v* - u) over half a substep, as (offset, slope) in u.

    Before the drift the damper acts on the rate u of the drift, and an implicit spring on where
    the drift ends. After it, second order asks for the same damper force and for the spring's at
    the other end of the drift, k h u more. That alone would ring when stiff, so the rest of the
    slope pulls the final rate towards a guess of itself, and k h acts only on `lead`, the part of
    u that the substep resolves. Two such sweeps are second order and L-stable; a resolved spring
    loses 3/8 (h w)^6 of its energy in a substep, and an explicit one nothing.
    """
    position, velocity = target
    force = gains.stiffness * (position - law.position) + gains.damping * velocity
    if island.mode == Mode.ACCELERATION:
        return outlook_line(law, force - gains.damping * law.velocity, gains)
    ahead = gains.stiffness * island.h if implicit else 0.0
    slope = gains.damping + ahead
    if island.mode == Mode.VELOCITY:
        force += slope * law.guess - gains.damping * law.velocity
        force += ahead * law.lead * (2 - island.sweep)
    return force * island.h / 2, slope * island.h / 2


@inline
def reach(island: Island, law: Law) -> float:
    """How close to a stop, or to a motion, counts as on it."""
    return NEAR * island.tolerance / law.scale


@inline
def stillness(island: Island, law: Law, speed: float) -> float:
    """How close to a speed counts as at it."""
    return reach(island, law) * STILL + AT_REST * abs(speed)


@kernel
def _add_speed(
    island: Island, law: Law, role: int, speed: float, bounds: tuple[float, float]
) -> None:
    """A term that holds the direction at `speed` with a force inside `bounds`."""
    least, most = _bound(bounds[0], duration(island)), _bound(bounds[1], duration(island))
    if island.mode != Mode.ACCELERATION:
        add_step(law.curve, role, allowed(law.curve, speed), least, most)
        return
    outlook = law.outlook
    short = speed - (law.velocity - outlook.gain)
    force = most if short > 0.0 else least
    if abs(short) <= stillness(island, law, speed) or math.isinf(force):
        at = (speed - law.velocity - outlook.slip) / outlook.span if outlook.span > 0.0 else 0.0
        add_step(law.curve, role, allowed(law.curve, at), least, most)
    else:
        add_ramp(law.curve, role, (force, 0.0), least, most)


@kernel
def _add_stop(island: Island, law: Law, limit: float, side: float) -> None:
    """A stop that pushes towards `side`."""
    least, most = (0.0, math.inf) if side > 0.0 else (-math.inf, 0.0)
    error, mode = limit - law.position, island.mode
    if law.stop.stiffness + law.stop.damping > 0.0:
        inside = (error + law.outlook.travel) * side > 0.0
        if mode == Mode.POSITION or (inside and mode != Mode.ASSEMBLY):
            gains = Gains(law.stop.stiffness, law.stop.damping if inside else 0.0)
            add_ramp(
                law.curve, Part.LIMIT, _line(island, law, gains, (limit, 0.0), True), least, most
            )
    elif mode == Mode.ASSEMBLY:
        add_step(law.curve, Part.LIMIT, error, least, most)
    elif island.pace.soft and error * side > 0.0 and mode != Mode.ACCELERATION:
        add_step(law.curve, Part.LIMIT, error / (island.h + LAG), least, most)
    elif mode == Mode.POSITION:  # a stop that is already passed only keeps it from getting worse
        allowance = min(error * side, math.inf if island.iterated else reach(island, law))
        add_step(law.curve, Part.LIMIT, allowance * side / island.h, least, most)
    elif (error + law.outlook.travel) * side > -reach(island, law):
        _add_speed(island, law, Part.LIMIT, 0.0, (least, most))


@kernel
def _add_motion(island: Island, law: Law, axis: Axis) -> None:
    formula, mode = island.stages.evaluation, island.mode
    formula.program = axis.program
    formula.time = island.world.time + island.elapsed + (island.h if mode == Mode.POSITION else 0.0)
    run(island.stages.evaluate, formula)
    at = formula.value - law.position
    if mode == Mode.POSITION:
        at /= island.h
    elif mode == Mode.VELOCITY:
        at = formula.rate
    elif mode == Mode.ACCELERATION:
        at = formula.acceleration
    beyond = max(axis.lower - formula.value, formula.value - axis.upper) > reach(island, law)
    failure: int = Failure.NONE
    if not math.isfinite(at):
        at, failure = 0.0, Failure.FORMULA
    elif beyond and law.stop.stiffness + law.stop.damping == 0.0:
        failure = Failure.MOTION_PAST_LIMIT
    if failure != Failure.NONE and mode != Mode.ACCELERATION:
        island.failure, island.culprit = failure, axis.joint
    add_step(law.curve, Part.DRIVE, at, -math.inf, math.inf)


@inline
def drive_bounds(axis: Axis) -> tuple[float, float]:
    """Of clamp(effort + clamp(drive, max_force), max_effort)."""
    cap = axis.max_effort
    return clamp(axis.effort - axis.max_force, -cap, cap), clamp(
        axis.effort + axis.max_force, -cap, cap
    )


@inline
def _drive_line(island: Island, law: Law, axis: Axis) -> tuple[float, float]:
    target = (axis.target, axis.target_velocity)
    offset, slope = _line(island, law, law.servo, target, is_implicit(island, law))
    return offset + axis.effort * duration(island), slope


@inline
def passive_line(island: Island, law: Law, axis: Axis) -> tuple[float, float]:
    """The spring, the damping, a formula's force, and the armature's -a (u - u0)."""
    gains = Gains(law.spring.stiffness, law.spring.damping + axis.damping)
    offset, slope = _line(island, law, gains, (axis.rest, 0.0), is_implicit(island, law))
    before = 0.0 if island.mode == Mode.ACCELERATION else law.velocity
    offset, slope = offset + law.line.offset, slope + law.line.slope
    return offset + axis.armature * before, slope + axis.armature


@kernel
def _add_drive(island: Island, law: Law, axis: Axis) -> None:
    time, (least, most) = duration(island), drive_bounds(axis)
    if axis.drive == DriveKind.MOTOR:
        if island.stall > 0.0 and math.isinf(most):
            least, most = -island.stall * law.scale, island.stall * law.scale
        _add_speed(island, law, Part.DRIVE, axis.target_velocity, (least, most))
    else:
        line = _drive_line(island, law, axis)
        add_ramp(law.curve, Part.DRIVE, line, _bound(least, time), _bound(most, time))


@inline
def open_piece(island: Island, law: Law) -> Piece:
    """The piece of a `smooth` law on which no stop or cap acts, without building its curve.
    It is empty if there is none."""
    axis, half = island.world.axes[law.axis], island.h / 2
    low, high = -axis.max_velocity, axis.max_velocity
    below, above = law.position - axis.lower, axis.upper - law.position
    if island.mode == Mode.POSITION:
        low, high = max(low, -below / island.h), min(high, above / island.h)
    (offset, slope), (least, most) = _drive_line(island, law, axis), drive_bounds(axis)
    if slope > 0.0:
        low, high = (
            max(low, (offset - most * half) / slope),
            min(high, (offset - least * half) / slope),
        )
    else:
        offset = clamp(offset, least * half, most * half)
    if min(below, above) <= reach(island, law):
        low = high = 0.0
    passive, drag = passive_line(island, law, axis)
    return Piece(False, low, high, 0.0, offset + passive, slope + drag)


@inline
def is_at_pole(island: Island, law: Law) -> bool:
    """Swing and twist mean nothing once a ball is turned right over, so their options let go."""
    if law.block == NO_BLOCK:
        return False
    block = island.blocks[law.block]
    swing = block.coordinates * Vec3(1.0, 1.0, 0.0)
    return has_swing(block.chart) and dot(swing, swing) > (math.pi - POLE) ** 2


@kernel
def build_curve(island: Island, law: Law) -> None:
    """Rigid terms that meet at one rate share its impulse in the order they are added here."""
    axis = island.world.axes[law.axis]
    law.curve.count = 0
    if is_at_pole(island, law):
        return
    scripted = axis.drive == DriveKind.MOTION
    if not scripted or law.stop.stiffness + law.stop.damping > 0.0:
        if axis.lower > law.lowest:
            _add_stop(island, law, axis.lower, 1.0)
        if axis.upper < math.inf:
            _add_stop(island, law, axis.upper, -1.0)
    if island.mode != Mode.ASSEMBLY:
        if axis.max_velocity < math.inf and not scripted:
            _add_speed(island, law, Part.LIMIT, -axis.max_velocity, (0.0, math.inf))
            _add_speed(island, law, Part.LIMIT, axis.max_velocity, (-math.inf, 0.0))
        if axis.friction > 0.0:
            _add_speed(island, law, Part.FRICTION, 0.0, (-axis.friction, axis.friction))
        if not scripted and (axis.drive != DriveKind.NONE or axis.effort != 0.0):
            _add_drive(island, law, axis)
        add_ramp(law.curve, Part.PASSIVE, passive_line(island, law, axis), -math.inf, math.inf)
    if scripted:
        _add_motion(island, law, axis)
