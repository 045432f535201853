"""A quadruped is dropped on its feet, stands, and keeps standing when it is shoved."""

import math

import linkwork as lw

world = lw.World()
floor = world.add_body("floor", kind="static", shapes=[lw.Plane(friction=1.0)])
robot = lw.models.quadruped(world, pose=lw.Pose((0, 0, 0.1)))
torso = world.bodies["quadruped_torso"]

world.step(1 / 60, 300)
weight = 9.81 * sum(link.mass for link in robot.links)
loads = [abs(contact.force[2]) for contact in world.contacts]
print(f"It stands {torso.position[2]:.3f} m high, on", ", ".join(f"{load:.1f} N" for load in loads))
assert len(loads) == 4
assert math.isclose(-floor.contact_force[2], weight, rel_tol=1e-3)

torso.apply_impulse((0, 3.0, 0))
world.step(1 / 60, 300)
assert torso.position[2] > 0.5
assert min(contact.gap for contact in world.contacts) > -1e-4
