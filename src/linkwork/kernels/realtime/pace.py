"""How many substeps a second an island needs.

Tension makes a chain as stiff as a string, and the stepper is explicit in that stiffness. Each
change of the substep also shifts the energy a little, so the rate rises in jumps and falls seldom.
"""

import math

from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.rotations import Twist, Wrench, conjugate, displaced, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, Z, dot, largest
from linkwork.kernels.islands.flight import applied_load, recall, remember
from linkwork.kernels.islands.matrix import pass_on, push_lines
from linkwork.kernels.islands.trees.slender import has_slender_balls
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.joints.blocks import gradient_at, located, push, push_on, update_spins
from linkwork.kernels.joints.gains import STIFF_RATE
from linkwork.kernels.joints.tasks import tell_trees
from linkwork.kernels.records.island import Island, Mode, Top, TreeTask
from linkwork.kernels.records.world import Pace

SWING = 1.0  # the largest h * frequency; the stepper is stable up to 2
TURN = 0.125  # the largest h * spin; the energy then swings by about 0.2 % of the kinetic part
HEADROOM = 1.5  # a rate that was too low overshoots by this factor
HOLD_TIME, HOLD_SUBSTEPS = 2.0, 4096  # a rate is kept for the shorter of these
PROBE_EVERY = 8  # substeps between two estimates of the frequency
GROWTH = 1.3  # of the joints' loads, which calls for an estimate at once
SPARE = 0.25  # of the needed rate times h
NUDGE = 1e-6  # rad, for the finite difference of the stiffness
STIR = 0.01  # of the seed, added so that no mode stays hidden


@inline
def _seed(index: int, turn: float) -> Vec3:
    """A fixed vector that no symmetry of a mechanism shares."""
    phases = Vec3(0.8191725134, 0.6710436067, 0.5497004779) * (index * index + turn)
    return Vec3(phases.x % 1.0, phases.y % 1.0, phases.z % 1.0) - 0.5


@kernel
def _keep_allowed(island: Island, old: float, new: float) -> float:
    """Take what the joints allow of the nodes' momenta, and give its norm in the mass metric.
    The mode becomes `old` times itself and `new` times that motion at unit norm."""
    nodes = part(island.nodes, 0, island.dynamic)
    island.mode = Mode.PROBE
    run(island.stages.resolve, island)
    update_spins(island)
    island.extent = 0.0
    tell_trees(island, TreeTask.ENERGY)
    for node in nodes:
        island.extent += dot(node.velocity, node.velocity) / node.inverse_mass
        island.extent += dot(node.momentum, node.spin)
    size = math.sqrt(abs(island.extent))
    new = new / size if size > 0.0 else 0.0
    for node in nodes:
        linear, angular = node.mode
        node.mode = Twist(linear * old + node.velocity * new, angular * old + node.spin * new)
    island.extent, island.amount = old, new
    tell_trees(island, TreeTask.KEEP_MODE)
    return size


@kernel
def _stir(island: Island) -> None:
    """Add a little of an allowed motion that has some of every mode."""
    for index in range(island.dynamic):
        node = island.nodes[index]
        inverse = node.inverse_moments
        node.velocity = _seed(index, 1.0) * math.sqrt(node.inverse_mass)
        roots = Vec3(math.sqrt(inverse.x), math.sqrt(inverse.y), math.sqrt(inverse.z))
        node.momentum = rotate(node.pose.orientation, _seed(index, 7.5) / roots)
        if island.world.flat:
            node.velocity, node.momentum = node.velocity * XY, node.momentum * Z
    tell_trees(island, TreeTask.SEED)
    _keep_allowed(island, 1.0, STIR)


@kernel
def _stiffen_trees(island: Island, step: float) -> None:
    if island.movable > island.dynamic:
        for rows in island.rows:
            island.system.lines[rows.line].x = rows.force
        push_lines(island)
    island.amount = step
    tell_trees(island, TreeTask.STIFFEN)


@kernel
def _stiffen(island: Island) -> None:
    """Set the momenta to K mode: how the joints' and the applied forces change along the mode."""
    world, nodes, island.extent = island.world, island.nodes, 0.0
    tell_trees(island, TreeTask.EXTENT)
    for node in part(nodes, 0, island.dynamic):
        linear, angular = node.mode
        island.extent = max(island.extent, largest(angular), largest(linear) / island.size)
    step = NUDGE / island.extent if island.extent > 0.0 else 1.0
    for node in nodes:
        node.start = displaced(node.pose, node.mode, step)
    _stiffen_trees(island, step)
    for node in nodes:
        node.velocity = node.momentum = ZERO
        if node.loaded:
            body = world.bodies[node.body]
            force, torque = applied_load(world, body, node.start.orientation, world.gravity)
            change = Wrench((force - node.load.force) / step, (torque - node.load.torque) / step)
            push_on(node, change)
    for block in island.blocks:
        a, b, force = nodes[block.a], nodes[block.b], island.rows[block.slot].force / step
        push(block, gradient_at(block, a.start, b.start), force, a, b)
    if island.thin:  # a torque that only turns with a slender rod does not spin it up
        for node in part(nodes, 0, island.dynamic):
            back = node.pose.orientation @ conjugate(node.start.orientation)
            applied = node.load.torque / step
            node.momentum = rotate(back, node.momentum + applied) - applied
    for block in island.blocks:
        a, b, force = nodes[block.a], nodes[block.b], island.rows[block.slot].force / step
        push(block, located(block), -force, a, b)
    for node in part(nodes, island.dynamic, island.movable):
        pass_on(node)


@kernel
def frequency(island: Island, iterations: int, stirred: bool) -> float:
    """The highest frequency that the present forces give any allowed motion, by power iteration."""
    for node in island.nodes:
        remember(node)
        node.velocity = node.spin = ZERO
    for rows in island.rows:
        rows.kept_bias, rows.bias = rows.bias, ZERO
    tell_trees(island, TreeTask.PARK)
    square, island.thickened = 0.0, has_slender_balls(island)
    island.factored &= not island.thickened
    if stirred:
        _stir(island)
    for _ in range(iterations):
        _stiffen(island)
        square = _keep_allowed(island, 0.0, 1.0)
    island.factored &= not island.thickened
    island.thickened = False
    for rows in island.rows:
        rows.bias = rows.kept_bias
    for node in island.nodes:
        recall(node)
        node.spin = node.momentum @ node.mobility
    for node in part(island.nodes, island.movable, len(island.nodes)):
        node.spin = island.world.bodies[node.body].twist.angular
    tell_trees(island, TreeTask.UNPARK)
    return math.sqrt(square)


@kernel
def fastest_spin(island: Island, task: int) -> float:
    """Not finite if the state is not. A lone symmetric body flies exactly, so it does not count."""
    island.tree_spin, island.tree_activity, island.gyroscopic = 0.0, 0.0, False
    tell_trees(island, task)
    square, check = island.tree_spin**2, 0.0 * island.tree_activity
    for node in island.nodes:
        square = max(square, dot(node.spin, node.spin))
        check += dot(node.spin + node.velocity + node.pose.position, ZERO)
    if len(island.blocks) == 0 and island.dynamic == 1 and len(island.stands) == 0:
        node = island.nodes[0]
        if node.top == Top.ROUND or (node.top == Top.SYMMETRIC and not _is_turned(node.load)):
            square = square if node.loaded else 0.0
    return math.sqrt(square) + check


@inline
def _is_turned(load: Wrench) -> bool:
    return largest(load.torque) > 0.0


@kernel
def _tension(island: Island) -> float:
    total = island.tree_activity * island.mass * island.size
    for rows in island.rows:
        total += largest(rows.force) / rows.scale
    return total


@kernel
def start_pace(island: Island) -> None:
    """After an edit: estimate afresh, but keep a rate that was higher."""
    pace, need = island.pace, fastest_spin(island, TreeTask.GAUGE_START) / TURN
    for node in part(island.nodes, 0, island.dynamic):
        need = max(need, math.sqrt(largest(node.acceleration.angular)) / TURN)
    if island.viscous:  # a stiff spring's acceleration is over long before a substep is
        need = min(need, STIFF_RATE)
    need = max(need, fastest_spin(island, TreeTask.GAUGE) / TURN)
    if len(island.blocks) + len(island.stands) > 0:
        need = max(need, frequency(island, 2 if pace.rate > 0.0 else 10, True) / SWING)
    rate, peak = max(pace.rate, need), max(pace.peak, need)
    island.pace = Pace(rate, peak, pace.held, _tension(island), 0, pace.strained, pace.soft)


@kernel
def keep_pace(island: Island, h: float, spin: float, troubled: bool) -> None:
    """After a substep of `h`: raise the rate if it is too low, and now and then lower it."""
    rate, peak, held, tension, unprobed, strained, soft = island.pace
    need, now = spin / TURN, _tension(island)
    if island.gyroscopic:  # the iteration contracts by h / 2 times the rate of nutation
        need = max(need, island.contraction / h / TURN)
    unprobed += 1
    # Substeps that are much shorter than needed leave room for the loads to grow unwatched.
    spare = max(peak, rate) * h < SPARE
    every, growth = (8 * PROBE_EVERY, GROWTH**6) if spare else (PROBE_EVERY, GROWTH)
    due = troubled or now > growth * tension or unprobed % every == 0
    if now > 0.0 and due and (soft or not island.straining):
        stirred = troubled or now > 2.0 * growth * tension or unprobed % (4 * every) == 0
        need, tension = max(need, frequency(island, 2 if stirred else 1, stirred) / SWING), now
    if need > rate:
        rate = HEADROOM * need if need * h > 1.0 else need
    peak, held = max(peak, need), held + max(h / HOLD_TIME, 1.0 / HOLD_SUBSTEPS)
    if held > 1.0:
        rate = HEADROOM * peak if 2.0 * HEADROOM * peak < rate else rate
        peak = held = 0.0
    island.pace = Pace(rate, peak, held, tension, unprobed, strained, soft)


@inline
def hasten_pace(island: Island, share: float) -> None:
    """Let a share of the hold time pass. A hold that is cut short may see no estimate of the
    frequency, so the substep that ends it makes one."""
    rate, peak, held, tension, unprobed, strained, soft = island.pace
    due = held + share > 1.0
    island.pace = Pace(rate, peak, held + share, 0.0 if due else tension, unprobed, strained, soft)
