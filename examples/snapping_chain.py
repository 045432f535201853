"""A chain carries itself and its basket, and snaps when a ball lands in the basket."""

import math

import linkwork as lw

LINKS, PITCH, TOP, RATING = 8, 0.42, 5.55, 3600.0

world = lw.World()
world.add_body("floor", kind="static", shapes=[lw.Plane()])
link_shape = lw.Box((0.16, 0.16, 0.4), density=800)
above = world.ground
for index in range(LINKS):
    top = TOP - index * PITCH
    link = world.add_body(position=(0, 0, top - PITCH / 2), shapes=[link_shape])
    world.add_joint(lw.Spherical(above, link, at=(0, 0, top), break_force=RATING))
    above = link
bottom = TOP - LINKS * PITCH
tray = lw.Box((1.0, 1.0, 0.16), density=300)
basket = world.add_body("basket", position=(0, 0, bottom - 0.1), shapes=[tray])
world.add_joint(lw.Fixed(above, basket, at=(0, 0, bottom)))
hook = next(iter(world.joints.values()))

world.step(1 / 60, 120)
weight = 9.81 * sum(body.mass for body in world.bodies.values() if body.kind == "dynamic")
print(
    f"The hook carries {hook.reaction.force[2]:.0f} N of the {RATING:.0f} N that it is rated for."
)
assert not world.events
assert math.isclose(hook.reaction.force[2], weight, rel_tol=1e-6)

ball = world.add_body("ball", position=(0.3, 0, bottom + 2.5), mass=40.0, shapes=[lw.Sphere(0.2)])
world.step(1 / 60, 180)
landing, snap = (
    next(event for event in world.events if event.kind == kind)
    for kind in ("contact_begin", "break")
)
print(f"The ball landed at {landing.time:.3f} s, and {snap.joint} broke at {snap.time:.3f} s.")
assert ball in landing.bodies
assert 0 <= snap.time - landing.time < 0.02
assert hook.broken
assert basket.position[2] < 1
