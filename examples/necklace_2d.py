"""Five pearls fall onto a peg. Four hinges are reduced, and a constraint closes the loop."""

import numpy as np

import linkwork as lw

world = lw.World2D()
world.ground.add_shape(lw.Circle(0.3, pose=lw.Pose((2, 1))))
world.ground.add_shape(lw.Plane(pose=lw.Pose((0, -3))))
pearls = [
    world.add_body(position=(2 * np.cos(angle), 4 + 2 * np.sin(angle)), shapes=[lw.Circle(0.5)])
    for angle in np.arange(5) * 2 * np.pi / 5
]
for number, pearl in enumerate(pearls):
    following = pearls[(number + 1) % 5]
    clasp = world.add_joint(lw.Revolute(pearl, following), reduced=number < 4)

print(f"{world.degrees_of_freedom} freedoms, {world.redundant_constraints} redundant constraints")
assert (world.degrees_of_freedom, world.redundant_constraints) == (5, 0)

result = world.simulate(4.0, step=1 / 120, channels=[f"{clasp.name}.gap"])
gap = result[f"{clasp.name}.gap"].max()
print(f"The clasp never opened by more than {gap:.0e} m")
assert gap < 1e-8
assert min(pearl.position[1] for pearl in pearls) > -2.51
