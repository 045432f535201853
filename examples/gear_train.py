"""A hoist: a small motor lifts 50 kg through two stages of gears and a rack."""

import math

import linkwork as lw

world = lw.World()


def shaft(name, x, radius):
    disc = lw.Cylinder(radius, 0.02, density=7800, collide=False)
    wheel = world.add_body(name, position=(x, 0, 0), shapes=[disc])
    return world.add_joint(lw.Revolute(world.ground, wheel, axis=(0, 0, 1), name=f"{name}_axle"))


motor, idler, output = (
    shaft("motor", 0, 0.02),
    shaft("idler", 0.1, 0.08),
    shaft("output", 0.22, 0.1),
)
load = world.add_body("load", position=(0.4, 0, 0), mass=50.0, inertia=(1, 1, 1))
rack = world.add_joint(lw.Prismatic(world.ground, load, axis=(0, 0, 1), name="rack"))

world.add_joint(lw.Coupling(motor, idler, ratio=-1 / 4))
world.add_joint(lw.Coupling(idler, output, ratio=-1 / 5))
pinion = world.add_joint(lw.Coupling(output, rack, ratio=0.03))  # metres for each radian

motor.drive = lw.Motor(100.0, max_force=2.0)
world.step(1 / 60, 120)

print(f"The load rises at {rack.velocity:.2f} m/s, and the pinion lifts {pinion.force:.1f} N")
print(f"The motor gives {motor.drive_force:.3f} N m")
assert math.isclose(rack.velocity, 100 / 20 * 0.03, rel_tol=1e-6)
assert math.isclose(motor.drive_force * motor.velocity, 50 * 9.81 * rack.velocity, rel_tol=1e-6)
