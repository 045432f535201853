import copy
import re

import numpy as np
import pytest
from support.models import DOWN, block, load_model
from support.problems import FOLDER, fill, read_problem
from support.rig import Rig

import linkwork as lw
from linkwork.analysis import redundancy, rows

ROD = {"mass": 1, "inertia": [0.001, 1 / 12, 1 / 12], "position": [0, 0, -0.5]}
HUNG = {
    "gravity": DOWN,
    "bodies": {"rod": ROD},
    "joints": {"hinge": {"type": "revolute", "body1": "rod", "axis": [0, 1, 0]}},
}


def messages(findings, code):
    return {finding.subject: finding.message for finding in findings if finding.code == code}


def door(reduced=False):
    world = lw.World()
    leaf = world.add_body("leaf", position=(0.4, 0, 1), mass=20, inertia=(6, 7, 1))
    world.add_joint(lw.Spherical(world.ground, leaf, at=(0, 0, 0.2), name="low"), reduced=reduced)
    world.add_joint(lw.Spherical(world.ground, leaf, at=(0, 0, 1.8), name="high"))
    return world


@pytest.mark.parametrize("reduced", [False, True])
def test_a_door_on_two_balls_leaves_only_the_vertical_split_open(reduced):
    found = door(reduced).check()
    assert (found.degrees_of_freedom, found.redundant_constraints) == (1, 1)
    assert [joint.name for joint in found.redundant_joints] == ["low", "high"]
    assert found[0][:3] == ("warning", "overconstrained", "high")
    assert "free dz of 'high' (make it point_on_axis)" in found[0].message
    said = messages(found, "redundant_joints")
    assert list(said) == ["low", "high"]
    for message in said.values():
        assert "in dz, which leaves open the force along its z." in message
        assert "unique: the force along its x and y" in message


@pytest.mark.parametrize("reduced", [False, True])
@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.json")))
def test_following_the_advice_removes_all_redundancy_and_adds_no_freedom(name, reduced):
    problem, rig = read_problem(name), Rig(60, reduced=reduced)
    fill(rig, problem)
    world = rig.world
    repeats = problem["redundant_constraints"]
    warnings = messages(world.check(), "overconstrained").values()
    assert sum(int(message.split()[0]) for message in warnings) == repeats
    held = [row for joint in world.redundant_joints for row in rows.rigid_rows(joint)]
    advice = redundancy.relaxations(held, rows.self_stresses(held)) if held else {}
    for joint, freed in advice.items():
        kept = [row.direction for row in rows.rigid_rows(joint) if row.direction not in freed]
        frames = {"parent_frame": joint.parent_frame, "child_frame": joint.child_frame}
        fix = [("dx", "dy", "dz", "ax", "ay", "az")[index] for index in kept]
        world.add_joint(lw.Generic(joint.parent, joint.child, fix=fix, **frames))
        world.remove(joint)
    assert world.redundant_constraints == 0
    assert world.degrees_of_freedom == problem["degrees_of_freedom"]


@pytest.mark.parametrize("scale", [1e-4, 1, 1e3])
def test_separate_loops_and_couplings_are_told_apart_at_any_scale(scale):
    world = lw.World()
    hinges = []
    for index in range(3):
        at, inertia = (1e3 * scale * index, 0, 0), [scale**2] * 3
        body = world.add_body(f"b{index}", position=at, mass=1, inertia=inertia)
        hinges.append(world.add_joint(lw.Revolute(world.ground, body, at=at, name=f"h{index}")))
    world.add_joint(lw.Revolute(world.ground, body, at=np.add(at, (0, 0, scale)), name="twin"))
    for name in ("gear", "belt"):
        world.add_joint(lw.Coupling(*hinges[:2], ratio=2, name=name))
    said = messages(world.check(), "overconstrained")
    assert re.match(r"5 constraints of 'h2', 'twin' .* remove 'twin'\.$", said["twin"])
    assert re.match(r"1 constraint of 'gear', 'belt' .* remove 'belt'\.$", said["belt"])


def test_a_second_motion_on_one_freedom_is_an_error():
    world = door()
    world.joints["low"].az.drive = lw.Motion("t")
    assert "of which 1 is prescribed" in messages(world.check(), "degrees_of_freedom")[""]
    world.joints["high"].az.drive = lw.Motor(1.0)
    assert re.search("'low' and Spherical 'high'", messages(world.check(), "overdriven")["high"])


@pytest.mark.parametrize("solver", [lw.Realtime(), lw.Precise()])
def test_checking_changes_no_bit_and_sees_the_closed_pose(solver):
    worlds = door(), door()
    for world in worlds:
        world.solver, world.bodies["leaf"].position = solver, (0.45, 0, 1)
    found = worlds[0].check()
    assert set(messages(found, "joint_open")) == {"low", "high"}
    assert "by 0.05 m" in messages(found, "joint_open")["low"]
    assert worlds[0].bodies["leaf"].position[0] == 0.45
    for world in worlds:
        world.bodies["leaf"].angular_velocity = (0, 0, 2)
        world.step(0.01, 10)
        worlds[0].check()
        world.step(0.01, 10)
    assert worlds[0].poses.tobytes() == worlds[1].poses.tobytes()


@pytest.mark.parametrize("solver", [lw.Realtime(), lw.Precise()])
def test_a_loop_that_cannot_close_is_an_error(solver):
    world = door()
    world.solver, world.joints["high"].parent_frame = solver, lw.Pose((0, 0, 3))
    assert world.check()[0][:2] == ("error", "cannot_assemble")


def changed(path, value):
    model = node = copy.deepcopy(HUNG)
    *outer, last = path.split(".")
    for key in outer:
        node = node.setdefault(key, {})
    node[last] = value
    return model


def test_a_sound_model_has_only_its_figures(tmp_path):
    assert [(f.level, f.code) for f in load_model(tmp_path, HUNG).check()] == [
        ("info", "degrees_of_freedom"),
        ("info", "total_mass"),
    ]


SPRING = {"type": "spring", "body1": "rod", "stiffness": 1}
SLIPS = [
    ("bodies.rod", ROD | {"inertia": [1, 1, 3], "lenient": True}, "error inertia_impossible rod"),
    ("forces.s", SPRING | {"point2": [0, 0, -0.5]}, "error spring_zero_length s"),
    ("checks.mass", {"total": 2, "tolerance": 0.5}, "error reference_mass mass"),
    ("gravity", [0, 0, -9810], "warning units_gravity "),
    ("bodies.rod", block(2e5, position=[0, 0, -0.5]), "warning units_mass rod"),
    ("bodies.rod", ROD | {"position": [0, 0, -500], "inertia": [1e5] * 3}, "warning units_length "),
    ("bodies.rod.position", [0, 0, -3.1], "warning joint_far hinge"),
    ("gravity", [0, 0, 0], "info no_motion "),
    ("forces.s", SPRING | {"length": 0.8}, "info spring_preload s"),
    ("bodies.rod.position", [0.5, 0, 0], "info start_transient rod"),
    ("parameters", {"a": 1}, "info unused_parameters a"),
    ("points", {"p": [0, 0, 0]}, "info unused_points p"),
]


@pytest.mark.parametrize(("path", "value", "expected"), SLIPS, ids=[slip[2] for slip in SLIPS])
def test_a_slip_is_found_and_nothing_else(tmp_path, path, value, expected):
    found = {" ".join(f[:3]) for f in load_model(tmp_path, changed(path, value)).check()}
    assert found == {expected, "info degrees_of_freedom ", "info total_mass "}


def test_stray_bodies_are_named(tmp_path):
    model = changed("joints.pin", {"type": "spherical", "body1": "a", "body2": "b"})
    model["bodies"] |= {name: block() for name in "abc"}
    found = load_model(tmp_path, model).check()
    assert messages(found, "not_grounded") == {"a": "Nothing ties 'a', 'b' to the ground."}
    assert list(messages(found, "unconnected")) == ["c"]


def test_references_are_interpolated_and_judged(tmp_path):
    """It is thrown up at 9.81 m/s, so it passes each height twice, at the same kinetic energy."""
    (tmp_path / "rig.csv").write_text("t,z,T\n0.255,2.18260,26.7068\n1,4.905,0\n9,99,0\n")
    curve = {"channel": "b.R_z", "file": "rig.csv", "x": "t", "y": "z", "tolerance": 1e-3}
    value = {"channel": "b.Rdot_z", "time": 0.255, "value": 9.81 * 0.745, "tolerance": 1e-9}
    across = curve | {"x_channel": "b.R_z", "x": "z", "y": "T"}
    stated = {
        "values": [
            value | {"name": "speed"},
            value | {"name": "slow", "value": 7},
            value | {"name": "late", "time": 3},
            value | {"name": "typo", "channel": "b.Rdto_z"},
        ],
        "curves": [
            curve | {"name": "height"},
            across | {"name": "energy", "channel": "b.T"},
            across | {"name": "both ways", "channel": "t", "y": "t"},
            curve | {"name": "lost", "file": "gone.csv"},
        ],
    }
    model = {"gravity": DOWN, "bodies": {"b": block(velocity=[0, 0, 9.81])}, "checks": stated}
    world = load_model(tmp_path, model)
    assert "check 6 references" in messages(world.check(), "references_unchecked")[""]
    found = world.check(world.simulate(2.0, output_step=0.01))
    levels = {f.subject: f.level for f in found if f.code.startswith("reference_")}
    assert {name for name in levels if levels[name] == "info"} == {"speed", "height", "energy"}
    assert len(levels) == 8
    said = messages(found, "reference_curve")
    assert "misses 1 point" in said["height"] and "t is 1.74" in said["both ways"]


def test_a_channel_that_is_not_finite_is_an_error(tmp_path):
    world = load_model(tmp_path, changed("outputs.root", "sqrt(0.0055 - t)"))
    assert "at t = 0.006 s" in messages(world.check(world.simulate(0.01)), "not_finite")["root"]
