"""A Panda arm grips a box and lifts it. One finger is driven, and the other mimics it.

The robot's URDF comes from the package example-robot-data.
"""

import sys
from pathlib import Path

import numpy as np

import linkwork as lw

FILE = "cmeel.prefix/share/example-robot-data/robots/panda_description/urdf/panda.urdf"
found = [path for folder in sys.path if (path := Path(folder) / FILE).exists()]
if not found:
    sys.exit("This example needs the Panda's files: pip install example-robot-data")

SIDE, MASS, GRIP = 0.04, 0.3, 20.0
PLACE, DOWN = np.array([0.5, 0, SIDE / 2]), (0, 1, 0, 0)

world = lw.load(found[0])
world.add_body("table", kind="static", shapes=[lw.Plane()])
box = world.add_body("box", position=PLACE, mass=MASS, shapes=[lw.Box((SIDE, SIDE, SIDE))])
(arm,) = world.articulations.values()
hand, finger = world.bodies["panda_hand_tcp"], world.joints["panda_finger_joint1"]
joints = [world.joints[name] for name in arm.joint_names[:7]]


def solve(position):
    solution = arm.solve_ik(hand, position=position, orientation=DOWN, joints=joints)
    assert solution.converged
    return solution.q


def move(position, seconds=1.5):
    start, goal = arm.q[:7], solve(position)[:7]
    for share in (1 - np.cos(np.linspace(0, np.pi, round(100 * seconds)))) / 2:
        for joint, target in zip(joints, start + share * (goal - start), strict=True):
            joint.drive.target = target
        world.step(0.01)
    world.step(0.01, 50)


above = PLACE + np.array([0, 0, 0.2])
arm.q = [0, -0.8, 0, -2.3, 0, 1.6, 0.8, 0.04, 0.04]
arm.q, arm.gravity_compensation = solve(above), True
for joint in joints:
    joint.drive = lw.Drive(2000.0, 100.0)
finger.drive = lw.Drive(500.0, 20.0)

move(PLACE)
finger.drive = lw.Motor(-0.05, max_force=GRIP)
world.step(0.01, 100)
move(above)
held = hand.to_local(box.position)
world.step(0.01, 1000)

slip = np.linalg.norm(hand.to_local(box.position) - held)
print(f"The box is {box.position[2]:.3f} m up, and slipped {1e6 * slip:.1f} um in 10 s.")
assert abs(box.position[2] - above[2]) < 0.005
assert slip < 1e-4
assert np.allclose(box.contact_force, (0, 0, 9.81 * MASS), atol=0.01)
assert np.isclose(finger.drive_force, -GRIP)
