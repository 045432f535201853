"""Sizes the motor, the flywheel and the bearings of the compressor in slider_crank.yaml."""

import math
from pathlib import Path

import numpy as np

import linkwork as lw

RPM, HOURS, RIPPLE = 900, 20_000, 0.03
speed = RPM * math.pi / 30

world = lw.load(Path(__file__).with_name("slider_crank.yaml"), parameters={"rpm": RPM})
assert world.check().redundant_constraints == 0
turn = world.simulate()

torque = -turn["motor.lambda"][:-1]  # the last row repeats the first
surplus = np.cumsum(torque.mean() - torque) * math.tau / len(torque)
print(f"motor         {torque.mean() * speed:6.0f} W, with peaks of {torque.max():.1f} N m")
print(f"flywheel      {np.ptp(surplus) / (RIPPLE * speed**2):6.3f} kg m^2 for {RIPPLE:.0%} ripple")

for name in ("main_bearing", "big_end"):
    load = np.hypot.reduce([turn[f"{name}.reaction.force_{axis}"][:-1] for axis in "xyz"])
    # A ball bearing lasts (rating / load)^3 million turns.
    rating = np.cbrt(np.mean(load**3) * RPM * 60 * HOURS / 1e6)
    print(f"{name:<14}{rating:6.0f} N dynamic rating, with peaks of {load.max():.0f} N")

# Without friction, the motor's work in a turn is the area of the indicator diagram.
n, ratio, area = 1.3, 6.0, math.pi * 0.04**2
inhaled = area * (0.086 - 0.006 * ratio ** (1 / n))
work = n / (n - 1) * 1e5 * inhaled * (ratio ** (1 - 1 / n) - 1)
assert math.isclose(torque.mean() * math.tau, work, rel_tol=1e-3)
