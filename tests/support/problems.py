"""The published benchmark problems of tests/physics/problems, as rigs."""

import json
from pathlib import Path

import linkwork as lw

FOLDER = Path(__file__).parents[1] / "physics" / "problems"
KINDS = {"revolute": lw.Revolute, "prismatic": lw.Prismatic, "universal": lw.Universal}


def read_problem(name):
    """`body1` is a joint's parent. `path` and `forces` are sampled evenly, from the start on."""
    return json.loads((FOLDER / f"{name}.json").read_text())


def fill(rig, problem):
    """Build the problem in the rig, and give a function that reads its probe."""
    world = rig.world
    world.gravity = problem["gravity"]
    bodies = {name: world.add_body(name, **body) for name, body in problem["bodies"].items()}
    bodies["ground"], hung = world.ground, {"ground"}
    for name, joint in problem["joints"].items():
        add = rig.tie if joint["body2"] in hung else rig.join
        hung.add(joint["body2"])
        axes = {"axis": joint["axis"]} | (
            {"child_axis": joint["axis2"]} if "axis2" in joint else {}
        )
        pair = bodies[joint["body1"]], bodies[joint["body2"]]
        add(KINDS[joint["type"]], *pair, at=joint["location"], name=name, **axes)
    for spring in problem["springs"].values():
        pair = bodies[spring["body1"]], bodies[spring["body2"]]
        points = {"at": spring["point1"], "child_at": spring["point2"]}
        gains = {"stiffness": spring["stiffness"], "damping": spring["damping"]}
        rig.force(lw.Spring, *pair, length=spring["rest_length"], **points, **gains)
    for torque in problem["torques"].values():
        rig.force(lw.Torque, bodies[torque["body"]], torque["torque"])
    body = bodies[problem["probe"]["body"]]
    point = body.to_local(problem["probe"]["point"])
    return lambda: body.to_world(point)
