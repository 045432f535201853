"""A snake of ten links follows a point around a circle by inverse kinematics."""

import numpy as np

import linkwork as lw

TIP = (0, 0.1)

world = lw.World2D()
link = world.ground
for number in range(10):
    bar = lw.Box((0.02, 0.1), pose=lw.Pose((0, 0.05)))
    outer = world.add_body(position=(0, 0.1 * number), shapes=[bar])
    world.add_joint(lw.Revolute(link, outer, limits=(-1, 1)), reduced=True)
    link = outer
snake = link.joints[0].articulation

for angle in np.linspace(0, 2 * np.pi, 36):
    goal = (0.3 + 0.2 * np.cos(angle), 0.5 + 0.2 * np.sin(angle))
    found = snake.solve_ik(link, position=goal, point=TIP)
    snake.q = found.q
    assert found.converged
    assert np.allclose(link.to_world(TIP), goal, atol=1e-4)

found = snake.solve_ik(link, position=(2, 0.5), point=TIP)
print(f"A goal out of reach is missed by {found.position_error:.3f} m")
assert not found.converged
