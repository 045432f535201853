"""A heavy ball lands on a bridge of hinged planks, and rolls to rest in its sag."""

import math

import linkwork as lw

PLANKS, PITCH, HEIGHT, SPAN = 12, 0.84, 3.0, 9.9
PLANK = lw.Box((0.82, 1.8, 0.12), density=400, friction=0.8)

world = lw.World()
parent, point = world.ground, (-SPAN / 2, 0, HEIGHT)
hinge = {"axis": (0, 1, 0), "damping": 2000.0}
for index in range(PLANKS):
    sag = 0.8 * math.sin(math.pi * (index + 0.5) / PLANKS)
    x = SPAN * ((index + 0.5) / PLANKS - 0.5)
    plank = world.add_body(position=(x, 0, HEIGHT - sag), shapes=[PLANK])
    ends = {"parent_point": point, "child_point": (-PITCH / 2, 0, 0)}
    world.add_joint(lw.Revolute(parent, plank, **ends, **hinge))
    parent, point = plank, (PITCH / 2, 0, 0)
ends = {"parent_point": point, "child_point": (SPAN / 2, 0, HEIGHT)}
world.add_joint(lw.Revolute(parent, world.ground, **ends, **hinge))
joints = list(world.joints.values())

ball = world.add_body("ball", position=(-0.6, 0, 5), mass=200.0, shapes=[lw.Sphere(0.4)])
world.step(1 / 60, 1200)
landing = next(event for event in world.events if event.kind == "contact_begin")
carried = joints[0].reaction.force[2] - joints[-1].reaction.force[2]
print(f"The ball landed after {landing.time:.2f} s. The posts carry {carried:.0f} N.")

assert ball in landing.bodies
assert abs(ball.position[0]) < 1 and ball.position[2] > 2
assert math.isclose(ball.contact_force[2], 9.81 * ball.mass, rel_tol=1e-2)
assert math.isclose(carried, 9.81 * sum(body.mass for body in world.bodies.values()), rel_tol=1e-2)
assert max(joint.gap for joint in joints) < 1e-8
