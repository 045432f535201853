"""A press: its ram comes down at a set speed, and stalls on a sprung die at its rated force."""

import math

import linkwork as lw

RATING, STIFFNESS = 5000.0, 2e5

world = lw.World()
ram = world.add_body("ram", position=(0, 0, 0.5), mass=20.0, inertia=(0.2, 0.2, 0.2))
stroke = world.add_joint(
    lw.Prismatic(
        world.ground,
        ram,
        axis=(0, 0, -1),
        drive=lw.Motor(0.1, max_force=RATING),
        limits=(0, 0.2),  # the die is a soft stop, 0.2 m down
        limit_softness=lw.Softness(stiffness=STIFFNESS, damping=3e3),
        name="stroke",
    )
)

world.step(1 / 120, 120)
print(f"Coming down at {stroke.velocity:.2f} m/s, holding back {-stroke.drive_force:.1f} N")
assert math.isclose(stroke.velocity, 0.1)

world.step(1 / 120, 240)
dent = stroke.position - 0.2
print(f"Stalled {1000 * dent:.2f} mm into the die, which carries {-stroke.limit_force:.1f} N")
assert math.isclose(dent, (RATING + 20 * 9.81) / STIFFNESS, rel_tol=1e-6)
