"""The stage that turns controls into efforts and servos."""

import math

from linkwork.kernels.jit.declare import Table, inline, kernel, part, select, unless
from linkwork.kernels.joints.curves import clamp
from linkwork.kernels.records.wiring import LARGEST, Outlet, Wiring
from linkwork.kernels.records.world import Axis, Spring


@inline
def _set_servo(axis: Axis, outlet: Outlet, force: float, stiffness: float, damping: float) -> float:
    """k (target - x) + c (target_velocity - v) carries the force in the first gain that can.
    A drive's cap is the same both ways, so this gives the middle of its range as an effort."""
    offset = force - outlet.middle
    sprung = stiffness * LARGEST > abs(offset)
    damped = unless(damping * LARGEST > abs(offset), sprung)
    axis.servo, axis.max_force = Spring(stiffness, damping, False), outlet.cap
    axis.target = offset / select(sprung, stiffness, math.inf)
    axis.target_velocity = offset / select(damped, damping, math.inf)
    return outlet.middle + clamp(select(sprung | damped, 0.0, offset), -outlet.cap, outlet.cap)


@kernel
def set_axes(wiring: Wiring, controls: Table[float], axes: Table[Axis]) -> None:
    for outlet in wiring.outlets:
        effort = force = stiffness = damping = 0.0
        for gear in part(wiring.gears, outlet.first, outlet.last):
            actuator, ratio = wiring.actuators[gear.actuator], gear.ratio
            u = clamp(controls[gear.actuator], actuator.lowest, actuator.highest)
            law = actuator.gain * u + actuator.bias
            if actuator.feeds_back:
                force += law.x * ratio
                stiffness, damping = stiffness - law.y * ratio**2, damping - law.z * ratio**2
            else:
                effort += clamp(law.x, actuator.weakest, actuator.strongest) * ratio
        axis = axes[outlet.axis]
        if outlet.servo:
            effort += _set_servo(axis, outlet, force, stiffness, damping)
        axis.effort = effort


@kernel
def actuate(wiring: Wiring) -> None:
    """Apply the given controls, unless one is not finite or too large."""
    wiring.refused = False
    for control in wiring.given:
        wiring.refused |= not abs(control) < LARGEST
    if not wiring.refused:
        for index in range(len(wiring.given)):
            wiring.values[index] = wiring.given[index]
        set_axes(wiring, wiring.values, wiring.world.axes)
        wiring.world.revision += 1
