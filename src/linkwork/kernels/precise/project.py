"""Brings a state that an integrator proposes onto the joints, by the least change in the mass
metric. Projecting costs no order of accuracy."""

import math

from linkwork.kernels.algebra.vectors import ONES, ZERO, largest, with_part
from linkwork.kernels.islands.guides import move_guides
from linkwork.kernels.islands.matrix import is_near_singular
from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.joints.blocks import gather_impulses, measure_rates, update_spins
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.joints.terms import stillness
from linkwork.kernels.precise.variables import (
    of_bodies,
    of_laws,
    position_of,
    put_poses,
    put_rates,
    rate_of,
    set_guides_going,
    take_rates,
)
from linkwork.kernels.records.island import NO_BLOCK, OPEN, Island, Law, Mode, TreeTask
from linkwork.kernels.records.march import Stride, Tracking, Variable

ITERATIONS, MENDING = 12, 3
LINEAR = 1e-6  # of the island's size: what a move this short leaves behind is below any tolerance
SNUG = 1 / 64  # of the tolerance: a smaller gap is not worth a move
POLISHED = 1e-5  # of it, where at an angle d from a singular pose a gap is a force of gap / d^2
SLIPPING = 1e-4  # of the island's speed: rows that are further off than this contradict each other


@kernel
def place(stride: Stride) -> None:
    """Locate the island where the variables are."""
    put_poses(stride)
    run(stride.island.stages.locate, stride.island)


@inline
def go_to(stride: Stride, share: float) -> None:
    """Set the island's clock, and all that follows it, to a share of the stride."""
    island = stride.island
    island.elapsed = 0.0 if stride.resting else share * stride.h
    if island.restless:
        move_guides(island, island.elapsed)


@kernel
def _let_laws_go(island: Island) -> None:
    for law in island.laws:
        if law.block == NO_BLOCK:
            armature = island.world.axes[law.axis].armature
            island.factored &= law.slope == armature
            law.slope = armature
        elif law.rows.compliance[law.lane] != OPEN:
            law.rows.compliance = with_part(law.rows.compliance, law.lane, OPEN)
            island.factored = False


@inline
def _excess(law: Law, variable: Variable, of_rates: bool) -> float:
    """Of what the bodies give a law's coordinate, over what was integrated for it."""
    if of_rates and variable.tracking != Tracking.MEASURED:
        return rate_of(law) - variable.velocity.x
    if not of_rates and variable.tracking == Tracking.INTEGRATED:
        return position_of(law) - variable.start.position.x - variable.shift.x
    return 0.0


@kernel
def _aim(stride: Stride, of_rates: bool, lawful: bool) -> float:
    """Put what each row is off by into its `goal`, and each law into its variable's `passing`.
    Gives the most, as a length or a speed, for the rows and laws that have to be met exactly."""
    island, variables, worst = stride.island, of_laws(stride), 0.0
    for rows in island.rows:
        rows.goal = (rows.rate if of_rates else rows.gap) * rows.rigid
        off = largest(rows.goal) * rows.scale
        worst = off if not off <= worst else worst
    for index in range(len(variables)):
        law = island.laws[index]
        excess = _excess(law, variables[index], of_rates) if lawful else 0.0
        variables[index].passing = ONES * excess
        if law.block != NO_BLOCK:
            law.rows.goal = with_part(law.rows.goal, law.lane, excess)
        if law.curve.piece.wall:
            worst = max(worst, abs(excess) * law.scale)
    return worst


@kernel
def _answer(stride: Stride) -> None:
    """From the motion in the bodies' `passing` to the nearest that undoes what `_aim` found.
    The laws yield as they did in the last solve, so a stiff one is met and a soft one is not."""
    island, variables = stride.island, of_laws(stride)
    for rows in island.rows:
        rows.kept_bias, rows.bias = rows.bias, rows.goal
    set_guides_going(island, False)
    tell_trees(island, TreeTask.PARK)
    put_rates(stride)
    for index in range(len(variables)):
        law = island.laws[index]
        if law.block == NO_BLOCK:
            law.dof.pending = -law.slope * (variables[index].passing.x + law.dof.qd)
    island.mode, island.h = Mode.PROBE, 0.0
    run(island.stages.resolve, island)
    update_spins(island)
    take_rates(stride, False)
    tell_trees(island, TreeTask.UNPARK)
    set_guides_going(island, True)
    for rows in island.rows:
        rows.bias = rows.kept_bias


@kernel
def keep_allowed(stride: Stride) -> None:
    """Take from the motion in the bodies' `passing` what the joints and stiff laws resist."""
    if len(stride.island.rows) + len(stride.island.laws) > 0:
        for rows in stride.island.rows:
            rows.goal = ZERO
        for variable in of_laws(stride):
            variable.passing = ZERO
        _answer(stride)


@kernel
def close_positions(stride: Stride, lawful: bool) -> bool:
    """Find the nudges, and leave the island located. Unless `lawful`, only rigid rows count.

    The first rounds ask for the least nudge in all, not the least addition. Off the joints, rows
    that are redundant on them seem to hold something, and the next round undoes what they did.
    """
    island, lawful = stride.island, lawful and len(stride.island.laws) > 0
    if not lawful:
        _let_laws_go(island)
    moved, before = math.inf if lawful else 0.0, math.inf
    for count in range(ITERATIONS):
        place(stride)
        gap = _aim(stride, False, lawful)
        if not gap < island.size:
            return False
        closed = gap <= island.tolerance * (SNUG if count == 0 else 1.0)
        if closed and moved <= LINEAR * island.size + island.tolerance:
            polished = gap <= POLISHED * island.tolerance or gap > before / 2
            if polished or not (stride.redundant and is_near_singular(island)):
                return True
        before = gap
        pull = -1.0 if count < MENDING and moved > LINEAR * island.size else 0.0
        for variable in of_bodies(stride):
            variable.passing = variable.nudge * pull
        _answer(stride)
        moved = 0.0
        for variable in of_bodies(stride):
            variable.nudge += variable.passing
            moved = max(moved, largest(variable.passing) * variable.scale)
    place(stride)
    return _aim(stride, False, lawful) <= island.tolerance


@kernel
def set_going(stride: Stride) -> None:
    """Give a located island the variables' velocities."""
    for variable in of_bodies(stride):
        variable.passing = variable.velocity
    _take_up_rates(stride)


@inline
def _take_up_rates(stride: Stride) -> None:
    put_rates(stride)
    tell_trees(stride.island, TreeTask.MOVE)


@kernel
def close_velocities(stride: Stride, lawful: bool) -> bool:
    """Give a located island the nearest velocities to the variables' that the joints allow.
    If `lawful`, this is the end of the stride, and it fails where the laws contradict them."""
    island, bodies = stride.island, of_bodies(stride)
    for variable in bodies:
        variable.closing = ZERO
    set_going(stride)
    speed, off = stride.speed, 0.0
    for count in range(3):
        measure_rates(island)
        off = _aim(stride, True, lawful)
        lively = lawful and len(island.laws) > 0 and count == 0
        if count == 2 or (off <= SNUG * island.tolerance * speed / island.size and not lively):
            break
        for variable in bodies:
            variable.passing = ZERO
        _answer(stride)
        if lawful:
            gather_impulses(island)
        for variable in bodies:
            variable.closing += variable.passing
            variable.passing = variable.velocity + variable.closing
            speed = max(speed, largest(variable.velocity) * variable.scale)
        _take_up_rates(stride)
    for law in island.laws:
        allowed = SLIPPING * speed + 4.0 * stillness(island, law, 0.0) * law.scale
        if lawful and law.curve.piece.wall and not off <= allowed:
            return False
    return True
