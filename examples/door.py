"""A door on a motor: it opens to its stop, and gives when it is pushed hard enough."""

import math

import linkwork as lw

OPEN = math.radians(110)

world = lw.World()
door = world.add_body("door", position=(0.45, 0, 1), mass=30.0, shapes=[lw.Box((0.9, 0.04, 2))])
hinge = world.add_joint(
    lw.Revolute(world.ground, door, at=(0, 0, 1), axis=(0, 0, 1), limits=(0, OPEN), name="hinge")
)

hinge.drive = lw.Motor(1.5, max_force=40.0)
world.step(1 / 60, 120)
print(f"Open to {math.degrees(hinge.position):.1f} degrees")
print(f"The motor gives {hinge.drive_force:.1f} N m, and the stop {hinge.limit_force:.1f} N m")
assert math.isclose(hinge.position, OPEN)
assert math.isclose(hinge.limit_force, -40.0)

# 60 N on the door's edge is 54 N m, which is more than the motor has.
world.add_force(lw.Force(door, (0, -60, 0), at=door.to_world((0.45, 0, 0)), local=True))
world.step(1 / 60, 120)
print(f"Pushed shut to {math.degrees(hinge.position):.1f} degrees")
assert abs(hinge.position) < 1e-8
