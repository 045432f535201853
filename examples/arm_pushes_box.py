"""An arm pushes a box to a goal. A task target leads its tip, and the drives do the rest."""

import numpy as np

import linkwork as lw

SIDE, HEIGHT, RADIUS = 0.12, 0.04, 0.026  # the box; the tip's height and thickness
GOAL = np.array([0.0, 0.62])

world = lw.World()
world.add_body("table", kind="static", shapes=[lw.Plane()])
arm = lw.models.robot_arm(world)
box = world.add_body("box", position=(0, 0.45, 0.04), mass=0.3, shapes=[lw.Box((SIDE, SIDE, 0.08))])
hand, tip = arm.links[-1], (0, 0, 0.9 / 7)

ready = arm.solve_ik(hand, position=(0, 0.3, HEIGHT), point=tip, q0=[0, -0.5, 0, -1.5, 0, -1, 0])
assert ready.converged
arm.q = arm.targets = ready.q

for _ in range(600):
    way = GOAL - box.position[:2]
    left = np.linalg.norm(way)
    if left < 0.003:
        break
    # Aim a little into the box, from the side that faces away from the goal.
    aim = box.position[:2] - way / left * (SIDE / 2 + RADIUS - min(0.04, 0.02 + left))
    arm.set_task_target(hand, position=(*aim, HEIGHT), point=tip)
    world.step(1 / 60)
arm.clear_task_target(hand)
world.step(1 / 60, 30)

miss = np.linalg.norm(GOAL - box.position[:2])
print(f"After {world.time:.1f} s the box rests {1000 * miss:.1f} mm from its goal.")
assert miss < 0.007
assert np.linalg.norm(box.velocity) < 1e-3
