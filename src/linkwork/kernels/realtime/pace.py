"""How many substeps a second an island needs.

Tension makes a chain as stiff as a string, and the stepper is explicit in that stiffness. Each
change of the substep also shifts the energy a little, so the rate rises in jumps and falls seldom.
"""

import math

from linkwork.kernels.algebra.rotations import Twist, Wrench, displaced
from linkwork.kernels.algebra.vectors import ZERO, Vec3, dot, largest
from linkwork.kernels.islands.flight import applied_load, recall, remember
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.blocks import gradient_at, located, push, push_on
from linkwork.kernels.records.island import Island, Mode, Top
from linkwork.kernels.records.world import Pace

SWING = 1.0  # the largest h * frequency; the stepper is stable up to 2
TURN = 0.125  # the largest h * spin; the energy then swings by about 0.2 % of the kinetic part
HEADROOM = 1.5  # a rate that was too low overshoots by this factor
HOLD_TIME, HOLD_SUBSTEPS = 2.0, 4096  # a rate is kept for the shorter of these
PROBE_EVERY = 8  # substeps between two estimates of the frequency
GROWTH = 1.3  # of the joints' loads, which calls for an estimate at once
NUDGE = 1e-6  # rad, for the finite difference of the stiffness
STIR = 0.01  # of the seed, added so that no mode stays hidden


@inline
def _seed(index: int, turn: float) -> Vec3:
    """A fixed vector that no symmetry of a mechanism shares."""
    phases = Vec3(0.8191725134, 0.6710436067, 0.5497004779) * (index * index + turn)
    return Vec3(phases.x % 1.0, phases.y % 1.0, phases.z % 1.0) - 0.5


@kernel
def _allowed_motion(island: Island) -> float:
    """Keep what the joints allow of the nodes' momenta as their `mode`, and give its norm."""
    island.mode = Mode.PROBE
    run(island.stages.resolve, island)
    square = 0.0
    for node in part(island.nodes, 0, island.dynamic):
        node.mode = Twist(node.velocity, node.momentum @ node.mobility)
        square += dot(node.velocity, node.velocity) / node.inverse_mass
        square += dot(node.momentum, node.mode.angular)
    size = math.sqrt(abs(square))
    scale = 1.0 / size if size > 0.0 else 0.0
    for node in part(island.nodes, 0, island.dynamic):
        node.mode = Twist(node.mode.linear * scale, node.mode.angular * scale)
    return size


@kernel
def _stir(island: Island) -> None:
    """Add a little of an allowed motion that has some of every mode."""
    for index in range(island.dynamic):
        node = island.nodes[index]
        node.acceleration = node.mode
        node.velocity = _seed(index, 1.0) * math.sqrt(node.inverse_mass)
        node.momentum = _seed(index, 7.5) * (node.arm / math.sqrt(node.inverse_mass))
        node.momentum *= 1.0 / (
            1.0 + largest(node.inverse_moments) * node.arm**2 * 1e-3 / node.inverse_mass
        )
    _allowed_motion(island)
    for node in part(island.nodes, 0, island.dynamic):
        old = node.acceleration
        node.mode = Twist(
            old.linear + node.mode.linear * STIR, old.angular + node.mode.angular * STIR
        )


@kernel
def _stiffen(island: Island) -> None:
    """Set the momenta to K mode: how the joints' and the applied forces change along the mode."""
    world, nodes, extent = island.world, island.nodes, 0.0
    for node in part(nodes, 0, island.dynamic):
        extent = max(extent, largest(node.mode.angular), largest(node.mode.linear) / island.size)
    step = NUDGE / extent if extent > 0.0 else 1.0
    for node in nodes:
        node.start = displaced(node.pose, node.mode, step)
        node.velocity = node.momentum = ZERO
        if node.loaded:
            force, torque = applied_load(world, world.bodies[node.body], node.start.orientation)
            push_on(
                node, Wrench((force - node.load.force) / step, (torque - node.load.torque) / step)
            )
    for block in island.blocks:
        a, b, force = nodes[block.a], nodes[block.b], island.rows[block.slot].force / step
        push(block, gradient_at(block, a.start, b.start), force, a, b)
        push(block, located(block), -force, a, b)


@kernel
def frequency(island: Island, iterations: int, stirred: bool) -> float:
    """The highest frequency that the present forces give any allowed motion, by power iteration."""
    for node in island.nodes:
        remember(node)
        node.velocity = node.spin = ZERO
    for rows in island.rows:
        rows.kept_bias, rows.bias = rows.bias, ZERO
    square = 0.0
    if stirred:
        _stir(island)
    for _ in range(iterations):
        _stiffen(island)
        square = _allowed_motion(island)
    for rows in island.rows:
        rows.bias = rows.kept_bias
    for node in island.nodes:
        recall(node)
        node.spin = node.momentum @ node.mobility
    for node in part(island.nodes, island.dynamic, len(island.nodes)):
        node.spin = island.world.bodies[node.body].twist.angular
    return math.sqrt(square)


@kernel
def fastest_spin(island: Island) -> float:
    """Not finite if the state is not. A lone symmetric body flies exactly, so it does not count."""
    square = check = 0.0
    for node in island.nodes:
        square = max(square, dot(node.spin, node.spin))
        check += dot(node.spin + node.velocity + node.pose.position, ZERO)
    if len(island.blocks) == 0 and island.dynamic == 1:
        node = island.nodes[0]
        if node.top == Top.ROUND or (node.top == Top.SYMMETRIC and not _is_turned(node.load)):
            square = square if node.loaded else 0.0
    return math.sqrt(square) + check


@inline
def _is_turned(load: Wrench) -> bool:
    return largest(load.torque) > 0.0


@kernel
def _tension(island: Island) -> float:
    total = 0.0
    for rows in island.rows:
        total += largest(rows.force) / rows.scale
    return total


@kernel
def start_pace(island: Island) -> None:
    """After an edit: estimate afresh, but keep a rate that was higher."""
    pace, need = island.pace, fastest_spin(island) / TURN
    for node in part(island.nodes, 0, island.dynamic):
        need = max(need, math.sqrt(largest(node.acceleration.angular)) / TURN)
    if len(island.blocks) > 0:
        need = max(need, frequency(island, 2 if pace.rate > 0.0 else 10, True) / SWING)
    rate, peak = max(pace.rate, need), max(pace.peak, need)
    island.pace = Pace(rate, peak, pace.held, _tension(island), 0, pace.soft)


@kernel
def keep_pace(island: Island, h: float, spin: float, troubled: bool) -> None:
    """After a substep of `h`: raise the rate if it is too low, and now and then lower it."""
    rate, peak, held, tension, unprobed, soft = island.pace
    need, now = spin / TURN, _tension(island)
    unprobed += 1
    if now > 0.0 and (troubled or now > GROWTH * tension or unprobed % PROBE_EVERY == 0):
        stirred = troubled or now > 2.0 * GROWTH * tension or unprobed % (4 * PROBE_EVERY) == 0
        need, tension = max(need, frequency(island, 2 if stirred else 1, stirred) / SWING), now
    if need > rate:
        rate = HEADROOM * need if need * h > 1.0 else need
    peak, held = max(peak, need), held + max(h / HOLD_TIME, 1.0 / HOLD_SUBSTEPS)
    if held > 1.0:
        rate = HEADROOM * peak if 2.0 * HEADROOM * peak < rate else rate
        peak = held = 0.0
    island.pace = Pace(rate, peak, held, tension, unprobed, soft)
