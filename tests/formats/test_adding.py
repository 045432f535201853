"""`World.load`: a file's contents in a world that is already there."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.workshop import assert_alike, portrait, workshop

import linkwork as lw


def test_a_model_at_a_pose_moves_as_the_original_does(tmp_path):
    original = workshop()
    original.save(tmp_path / "shop.yaml")
    turn = Rotation.from_rotvec((0.4, -1.1, 0.7))
    pose = lw.Pose((3, -2, 1), turn)
    world = lw.World(gravity=turn.apply(original.gravity.copy()), solver=original.solver)
    world.step(original.time)
    loaded = world.load(tmp_path / "shop.yaml", pose=pose, prefix="left/")
    assert list(loaded.joints) == [f"left/{name}" for name in original.joints]
    assert loaded.forces["left/wind"] is world.forces["left/wind"]
    assert world.ground.shapes[0].pose == pose @ original.ground.shapes[0].pose
    for each in (world, original):
        each.step(1 / 128, 16)
    for name, body in original.bodies.items():
        moved = loaded.bodies[f"left/{name}"]
        assert moved.position == pytest.approx((pose @ body.pose).position, abs=1e-6), name
        spin = turn.apply(body.angular_velocity.copy())
        assert moved.angular_velocity == pytest.approx(spin, abs=1e-5), name


def test_the_world_keeps_its_own_settings(gate):
    world = lw.World(gravity=(0, -1, 0), joint_defaults={"tolerance": 0.01})
    loaded = world.load(gate, parameters={"closer": 10})
    assert loaded.ignored == ("gravity", "solver")
    assert loaded.articulation is None
    assert np.array_equal(world.gravity, (0, -1, 0))
    assert world.joints["hinge"].tolerance == 0.01
    assert world.forces["closer"].stiffness == 10


def test_the_defaults_of_a_file_hold_for_its_joints_only(write):
    world = lw.World()
    world.load(
        write("""
            joint_defaults: {softness: {hertz: 5}}
            bodies: {a: {mass: 1, inertia: [1, 1, 1]}}
            joints: {pin: {type: spherical, body1: a}}
        """)
    )
    assert world.joints["pin"].softness == lw.Softness(hertz=5)
    assert not world.joint_defaults


@pytest.mark.parametrize(
    ("last", "prefix", "message"),
    [
        ("stiffness: -1", "b_", r"model.yaml:\d+: Spring 'b_closer': stiffness"),
        ("stiffness: 1", "", r"model.yaml:11: bodies.leaf: the world already has 'leaf'.*prefix"),
    ],
)
def test_a_refused_file_changes_nothing(gate, write, last, prefix, message):
    world, twin = lw.load(gate), lw.load(gate)
    with pytest.raises(lw.ModelError, match=message):
        world.load(write(gate.read_text().replace("stiffness: =closer", last)), prefix=prefix)
    for each in (world, twin):
        each.step(0.01, 10)
    assert_alike(portrait(world), portrait(twin), 0.0)


def test_a_file_cannot_reach_the_bodies_of_the_world(gate, write):
    with pytest.raises(lw.ModelError, match="there is no body 'leaf'"):
        lw.load(gate).load(write("bodies: {}\njoints: {j: {type: fixed, body1: leaf}}"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prefx": "a"}, "Did you mean 'prefix'"),
        ({"fixed_base": True}, "has no option 'fixed_base'"),
        ({"prefix": 1}, "prefix must be a string"),
        ({"pose": (0, 0, 1)}, "pose must be a Pose"),
        ({"parameters": [1]}, "parameters must be a dict"),
    ],
)
def test_bad_options_are_refused(gate, options, message):
    with pytest.raises(lw.ModelError, match=message):
        lw.World().load(gate, **options)
