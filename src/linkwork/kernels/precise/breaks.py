"""Finds the instant at which a joint's reaction reaches its breaking load.

An impact has no finite force. Its impulse counts as spread over `March.blow_time`.
"""

import math

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import norm
from linkwork.kernels.jit.declare import (
    Table,
    floats,
    inline,
    item_words,
    kernel,
    part,
    recast,
    run,
)
from linkwork.kernels.precise.crossing import Cubic, crossing
from linkwork.kernels.precise.together import islands
from linkwork.kernels.records.march import March
from linkwork.kernels.records.world import Joint, JointState, News

OVERLOAD = 1e-7  # of the breaking load: by how much a stride may end past it
INSTANT = 1e-9  # of the blow time: a load that rises within a shorter stride has jumped


@inline
def is_brittle(joint: Joint) -> bool:
    rated = min(joint.break_force, joint.break_torque) < math.inf
    return rated and joint.state == JointState.ACTIVE and joint.island != 0


@kernel
def observe_brittle(march: March) -> None:
    machine = march.machine
    for island in islands(march):
        if island.alive:
            for index in island.joints:
                if is_brittle(machine.world.joints[index]):
                    run(machine.observe, island)


@inline
def _joints_before(march: March) -> Table[Joint]:
    world = march.machine.world
    start = len(floats(world)) + len(world.bodies) * item_words(world.bodies)
    words = part(march.before, start, start + len(world.joints) * item_words(world.joints))
    return recast(words, world.joints)


@inline
def _mean(joint: Joint, before: Joint, time: float) -> Wrench:
    now, then = joint.impulse, before.impulse
    return Wrench((now.force - then.force) / time, (now.torque - then.torque) / time)


@kernel
def _overload_cut(first: float, mean: float, last: float, rating: float) -> float:
    """By the parabola that has this mean, so that a peak within the stride is seen too."""
    if rating == math.inf:
        return 1.0
    first, mean, last = 1.0 - first / rating, 1.0 - mean / rating, 1.0 - last / rating
    rise, fall = 6.0 * mean - 4.0 * first - 2.0 * last, 4.0 * last + 2.0 * first - 6.0 * mean
    return crossing(Cubic(first, rise, last, fall), OVERLOAD)


@kernel
def first_overload(march: March) -> float:
    """The share of the stored stride after which a joint should have broken, or 1."""
    joints, earlier, cut = march.machine.world.joints, _joints_before(march), 1.0
    observe_brittle(march)
    for index in range(len(joints)):
        joint, before = joints[index], earlier[index]
        if is_brittle(joint) and march.h > INSTANT * march.blow_time:
            first, mean, last = before.reaction, _mean(joint, before, march.h), joint.reaction
            forces = norm(first.force), norm(mean.force), norm(last.force)
            torques = norm(first.torque), norm(mean.torque), norm(last.torque)
            cut = min(cut, _overload_cut(forces[0], forces[1], forces[2], joint.break_force))
            cut = min(cut, _overload_cut(torques[0], torques[1], torques[2], joint.break_torque))
    return cut


@inline
def _is_beyond(joint: Joint, load: Wrench) -> bool:
    return norm(load.force) > joint.break_force or norm(load.torque) > joint.break_torque


@kernel
def break_overloaded(march: March) -> bool:
    """After a stored stride whose reactions are observed. Gives whether any joint broke."""
    joints, earlier, broke = march.machine.world.joints, _joints_before(march), False
    for index in range(len(joints)):
        joint = joints[index]
        if is_brittle(joint):
            blow = _mean(joint, earlier[index], march.blow_time)
            if _is_beyond(joint, joint.reaction) or (march.h == 0.0 and _is_beyond(joint, blow)):
                joint.state, joint.news, broke = JointState.BROKEN, joint.news | News.BREAK, True
    return broke
