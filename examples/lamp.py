"""A lamp on a cord: dropped from beside its hook, it falls until the cord is taut, and swings."""

import math

import linkwork as lw

world = lw.World()
lamp = world.add_body("lamp", position=(1.2, 0, 2.5), mass=1.5, shapes=[lw.Sphere(0.15)])
cord = world.add_joint(lw.Distance(world.ground, lamp, at=(0, 0, 3), limits=(0, 2), name="cord"))

result = world.simulate(5.0, step=1 / 240)
(jerk,) = result.events
tension = -result["cord.radial.limit_force"].min()
print(f"The cord is taut after {jerk.time:.2f} s, and pulls with up to {tension:.2f} N in a swing")

# The lamp falls 1.1 m. The jerk keeps only its speed across the cord, 1.2 / 2 of the whole,
# and it drops a further 0.4 m to the bottom of its swing.
speed_squared = 2 * 9.81 * (1.1 * 0.6**2 + 0.4)
assert math.isclose(tension, 1.5 * (9.81 + speed_squared / 2), rel_tol=1e-2)
assert cord.gap < 1e-8
