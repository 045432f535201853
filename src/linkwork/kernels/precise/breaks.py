"""Finds the instant at which a joint's reaction reaches its breaking load.

An impact has no finite force. Its impulse counts as spread over `March.blow_time`.
"""

import math

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import Vec3, norm
from linkwork.kernels.jit.declare import (
    Table,
    inline,
    kernel,
    recast,
    run,
)
from linkwork.kernels.precise.crossing import Cubic, crossing
from linkwork.kernels.precise.together import islands
from linkwork.kernels.records.march import March
from linkwork.kernels.records.readings import Source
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
                stale = island.observed != machine.world.revision
                if stale and is_brittle(machine.world.joints[index]):
                    machine.source, machine.subject, machine.forces = Source.JOINT, index, True
                    run(machine.read, machine)


@inline
def _joints_before(march: March) -> Table[Joint]:
    return recast(march.before.words, march.machine.world.joints)


@inline
def _mean(joint: Joint, before: Joint, time: float) -> Wrench:
    now, then = joint.impulse, before.impulse
    return Wrench((now.force - then.force) / time, (now.torque - then.torque) / time)


@kernel
def _overload_cut(start: Vec3, mean: Vec3, end: Vec3, rating: float) -> float:
    """By the parabola that has this mean, so that a peak within the stride is seen too."""
    if rating == math.inf:
        return 1.0
    first, last = 1.0 - norm(start) / rating, 1.0 - norm(end) / rating
    middle = 1.0 - norm(mean * 1.5 - (start + end) * 0.25) / rating
    rise, fall = 4.0 * middle - 3.0 * first - last, 3.0 * last + first - 4.0 * middle
    return crossing(Cubic(first, rise, last, fall), OVERLOAD, OVERLOAD / 4)


@kernel
def first_overload(march: March) -> float:
    """The share of the stored stride after which a joint should have broken, or 1. One
    among contacts is short, and is not cut."""
    joints, earlier, cut = march.machine.world.joints, _joints_before(march), 1.0
    observe_brittle(march)
    for index in range(len(joints)):
        joint, before = joints[index], earlier[index]
        if is_brittle(joint) and not march.near and march.h > INSTANT * march.blow_time:
            first, mean, last = before.reaction, _mean(joint, before, march.h), joint.reaction
            cut = min(cut, _overload_cut(first.force, mean.force, last.force, joint.break_force))
            cut = min(
                cut, _overload_cut(first.torque, mean.torque, last.torque, joint.break_torque)
            )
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
            blow = _mean(joint, earlier[index], max(march.h, march.blow_time))
            struck = (march.h == 0.0 or march.near) and _is_beyond(joint, blow)
            if struck or _is_beyond(joint, joint.reaction):
                joint.state, joint.news, broke = JointState.BROKEN, joint.news | News.BREAK, True
    return broke
