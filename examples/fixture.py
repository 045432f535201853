"""A scripted fixture: a weld whose frame on the ground is moved, and which reads the load."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw

STEP = 1 / 100

world = lw.World()
part = world.add_body("part", mass=4.0, shapes=[lw.Box((0.3, 0.2, 0.1))])
fixture = world.add_joint(lw.Fixed(world.ground, part, name="fixture"))


def lift_and_turn(t):
    """A frame that is assigned before each step moves through it, and arrives at its end."""
    t += STEP
    turn = Rotation.from_euler("z", 30 * t, degrees=True)
    fixture.parent_frame = lw.Pose((0, 0, 0.2 * t), turn)


world.during(0.0, 3.0, lift_and_turn)

world.step(STEP, 200)
print(f"At 2 s it rises at {part.velocity[2]:.2f} m/s, held by {fixture.reaction.force[2]:.2f} N")
assert np.allclose(part.velocity, (0, 0, 0.2))
assert np.allclose(fixture.reaction.force, (0, 0, 4 * 9.81))

world.step(STEP, 200)
print(f"It ends {part.position[2]:.2f} m up, turned by a right angle")
assert math.isclose(part.position[2], 0.6)
assert np.allclose(part.to_world((1, 0, 0)), (0, 1, 0.6))
