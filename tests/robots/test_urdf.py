"""Small URDF files, against closed forms and Pinocchio."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.robots import (
    INERTIAL,
    assert_close,
    check_against_pinocchio,
    joint,
    link,
    load,
    matrix,
    write,
)

import linkwork as lw

LIMIT = '<limit lower="-2" upper="3" effort="40" velocity="50"/>'
Z = '<axis xyz="0 0 1"/>'


def inertial(mass, moments=(0, 0, 0), origin=""):
    xx, yy, zz = moments
    tensor = f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/>'
    return f'<inertial><origin {origin}/><mass value="{mass}"/>{tensor}</inertial>'


def hinge(path, inside=LIMIT, body=INERTIAL, kind="revolute"):
    return write(path, link("base", ""), link("arm", body), joint("j", kind, "base", "arm", inside))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "robot.urdf"


@pytest.fixture
def tree(path):
    origin = '<origin xyz="0.1 -0.4 0.3" rpy="0.3 -1.1 2"/>'
    return write(
        path,
        joint("d", "revolute", "b", "D", f'{origin}<axis xyz="0 0 -1"/>{LIMIT}'),
        *(link(name) for name in ("D", "b", "base", "a", "c", "w")),
        joint("a", "continuous", "base", "a", f'{origin}<axis xyz="0.6 0 0.8"/>'),
        joint("w", "fixed", "a", "w", origin),
        joint("b", "prismatic", "w", "b", f'{origin}<axis xyz="0 1 0"/>{LIMIT}'),
        joint("c", "revolute", "base", "c", LIMIT),
    )


def test_a_tree_in_any_order_agrees_with_pinocchio(tree):
    world, loaded, warned = load(tree)
    assert (warned, loaded.ignored) == ([], ())
    assert loaded.articulation.joint_names == ["a", "b", "d", "c"]
    assert loaded.articulation is world.articulations["r"]
    assert not loaded.articulation.floating
    assert check_against_pinocchio(tree, loaded)


def test_a_floating_base_agrees_with_pinocchio(tree):
    pin = pytest.importorskip("pinocchio")
    model = pin.buildModelFromUrdf(str(tree), pin.JointModelFreeFlyer())
    arm = load(tree, fixed_base=False)[1].articulation
    order = [*range(6), *(model.joints[model.getJointId(name)].idx_v for name in arm.joint_names)]
    mass = pin.crba(model, model.createData(), pin.neutral(model))
    assert_close(arm.mass_matrix(), mass[np.ix_(order, order)], 1e-12)


@pytest.mark.parametrize(
    ("kind", "free"), [("planar", 3), ("floating", 6), ("spherical", 3), ("fixed", 0)]
)
def test_joints_with_other_numbers_of_coordinates(path, kind, free):
    world, loaded, _ = load(hinge(path, '<axis xyz="1 0 1"/>', inertial(2, (1, 1, 1)), kind))
    assert loaded.articulation.ndofs == free
    if kind == "floating":
        assert load(path, fixed_base=False)[1].articulation.ndofs == 6
    world.step(0.01, 100)
    fall = {"planar": (0.5, 0, -0.5), "floating": (0, 0, -1)}.get(kind, (0, 0, 0))
    assert_close(world.bodies["arm"].position, np.multiply(fall, 9.81 / 2), 1e-9)


def test_limits_and_dynamics_become_options(path):
    j = load(hinge(path, f'{LIMIT}<dynamics damping="0.5" friction="0.25"/>'))[0].joints["j"]
    assert (j.limits, j.max_effort, j.max_velocity) == ((-2, 3), 40, 50)
    assert (j.damping, j.friction_force, j.drive) == (0.5, 0.25, None)


@pytest.mark.parametrize(
    ("kind", "limit", "limits", "effort"),
    [
        ("continuous", 'lower="-1" upper="1" effort="5" velocity="1"', (-math.inf, math.inf), 5),
        (
            "revolute",
            'lower="0" upper="0" effort="0" velocity="0"',
            (-math.inf, math.inf),
            math.inf,
        ),
        ("revolute", 'effort="5" velocity="1"', (-math.inf, math.inf), 5),
        ("revolute", 'lower="0" upper="0" effort="5" velocity="1"', (0, 0), 5),
        ("revolute", 'upper="1" effort="inf" velocity="1"', (0, 1), math.inf),
        (
            "prismatic",
            'lower="-1e16" upper="2" effort="-1" velocity="-1"',
            (-math.inf, 2),
            math.inf,
        ),
    ],
)
def test_limits_as_exporters_write_them(path, kind, limit, limits, effort):
    j = load(hinge(path, f"<limit {limit}/>", kind=kind))[0].joints["j"]
    assert (j.limits, j.max_effort) == (limits, effort)


def test_a_joint_starts_at_zero_whatever_its_limits(path):
    world = load(hinge(path, '<limit lower="3.5" upper="7" effort="1" velocity="1"/>'))[0]
    assert world.articulations["r"].q.tolist() == [0.0]


def test_mimic_carries_force_both_ways(path):
    mimic = '<mimic joint="one" multiplier="-2" offset="0.1"/>'
    write(
        path,
        link("base", ""),
        link("a", inertial(1, (0.1, 0.1, 0.1))),
        link("b", inertial(1, (0.05, 0.05, 0.05))),
        joint("two", "continuous", "base", "b", Z + mimic),
        joint("one", "continuous", "base", "a", Z),
    )
    world, loaded, _ = load(path)
    one, two = world.joints["one"], world.joints["two"]
    assert isinstance(loaded.joints["two_mimic"], lw.Coupling)
    assert two.position == pytest.approx(0.1)
    one.effort = 0.3
    assert (one.acceleration, two.acceleration) == pytest.approx((1.0, -2.0))
    world.step(0.01, 100)
    assert (one.position, two.position) == pytest.approx((0.5, -0.9))


def test_a_mimic_of_no_joint_is_warned_of(path):
    _, loaded, (warning,) = load(hinge(path, f'{LIMIT}<mimic joint="gone"/>'))
    assert "does not mimic 'gone'" in warning
    assert loaded.ignored[0].startswith("robot.urdf:4: ")


def test_frames_without_inertial_weigh_nothing_and_can_be_found(path):
    frames = [f"frame{i}" for i in range(5)]
    write(
        path,
        link("body", inertial(2, (1, 1, 1))),
        *(link(name, "") for name in frames),
        *(joint(name, "fixed", "body", name, '<origin xyz="0 1 0"/>') for name in frames),
    )
    world, loaded, _ = load(path, fixed_base=False)
    assert loaded.articulation.mass_matrix()[0, 0] == 2.0
    world.step(0.01, 100)
    assert_close(world.bodies["frame3"].position, (0, 1, -9.81 / 2), 1e-12)


@pytest.mark.parametrize("name", ["x", "y"])
def test_a_bob_under_a_massless_cross_has_the_pendulums_period(path, name):
    write(
        path,
        link("base", ""),
        link("cross", ""),
        link("bob", inertial(1, origin='xyz="0 0 -1"')),
        joint("x", "continuous", "base", "cross"),
        joint("y", "continuous", "cross", "bob", '<axis xyz="0 1 0"/>'),
    )
    world = lw.load(path)
    world.joints[name].position = 1e-3
    world.step(2.00607 / 4000, 1000)
    # It passes through zero at a quarter period, at 3.1e-3 rad/s: this holds the period to 1e-5.
    assert abs(world.joints[name].position) < 1e-8


def test_a_stated_inertia_is_kept_whatever_the_shapes(path):
    box = '<collision><geometry><box size="1 1 1"/></geometry></collision>'
    world, loaded, warned = load(hinge(path, Z + LIMIT, inertial(1, (0.02, 0.02, 0.02)) + box))
    world.joints["j"].effort = 0.1
    assert world.joints["j"].acceleration == pytest.approx(5.0)
    assert warned == []
    assert loaded.ignored == ()


def test_an_impossible_inertia_is_named_and_repaired_on_request(path):
    hinge(path, body=inertial(1, (1, 1, 3)))
    world, _, (warning,) = load(path)
    assert "robot.urdf:3: no real body has the inertia of 'arm'" in warning
    assert "repair_inertia=True" in warning
    assert world.bodies["arm"].inertia.diagonal().tolist() == [1, 1, 3]
    world, loaded, warned = load(path, repair_inertia=True)
    assert_close(world.bodies["arm"].inertia, np.diag((1.5, 1.5, 3)), 1e-15)
    assert (warned, len(loaded.ignored)) == ([], 1)


def test_welded_links_move_as_one_and_keep_their_own_masses(path):
    write(
        path,
        link("parent", inertial(1, (0.1, 0.1, 0.1), 'xyz="0.5 0 0"')),
        link("child", inertial(3, (0.1, 0.2, 0.3))),
        joint("j", "fixed", "parent", "child", f'<origin xyz="-0.5 0 0" rpy="0 0 {math.pi / 2}"/>'),
    )
    world, loaded, _ = load(path, fixed_base=False)
    mass = loaded.articulation.mass_matrix()
    assert (mass[0, 0], mass[1, 5] / 4) == pytest.approx((4.0, -0.25))
    assert_close(mass[3:, 3:] - 4 * 0.25**2 * np.diag((0, 1, 1)), np.diag((0.3, 0.95, 1.15)), 1e-12)
    child = world.bodies["child"]
    assert (child.mass, *child.position) == pytest.approx((3.0, -0.5, 0.0, 0.0))


def test_shapes_keep_their_places_and_colours(path):
    shapes = """
        <visual><origin xyz="1 2 3"/><geometry><cylinder radius="0.1" length="2"/></geometry>
        <material name="red"/></visual>
        <collision><geometry><sphere radius="0.5"/></geometry></collision>"""
    write(path, link("a", shapes), '<material name="red"><color rgba="1 0 0 0.5"/></material>')
    seen, hidden = load(path)[0].bodies["a"].shapes
    assert (seen.radius, seen.length, seen.color, seen.opacity) == (0.1, 2, (1, 0, 0), 0.5)
    assert seen.pose.position.tolist() == [1, 2, 3]
    assert (hidden.radius, hidden.opacity) == (0.5, 0.0)
    assert load(path, geometry=False)[0].bodies["a"].shapes == ()


def test_two_copies_stand_at_their_poses(tree):
    world, first, _ = load(tree)
    turn = Rotation.from_rotvec((0.3, 0.2, -1))
    _, second, _ = load(tree, world, prefix="left_", pose=lw.Pose((1, 2, 3), turn))
    assert second.articulation.name == "left_r"
    assert list(second.joints) == [f"left_{name}" for name in first.joints]
    ours, theirs = world.bodies["left_D"], world.bodies["D"]
    assert_close(ours.position, np.add(turn.apply(np.array(theirs.position)), (1, 2, 3)), 1e-14)
    assert_close(matrix(ours), turn.as_matrix() @ matrix(theirs), 1e-14)


def test_extensions_are_listed_and_a_misspelling_is_warned_of(path):
    write(path, link("a"), "<gazebo/>", "<gazebo><sensor:camera/></gazebo>", "<transmission/>")
    _, loaded, warned = load(path)
    assert warned == []
    assert loaded.ignored == (
        "robot.urdf:3: <gazebo> in <robot> is not read (and 1 more)",
        "robot.urdf:5: <transmission> in <robot> is not read",
    )
    (warning,) = load(hinge(path, f'{LIMIT}<dynamics dampng="1"/><Origin/>'))[2]
    assert "did you mean 'damping'" in warning
    assert "did you mean 'origin'" in warning


def test_a_long_chain_loads(path):
    names = [f"l{i}" for i in range(2000)]
    joints = (joint(b, "continuous", a, b) for a, b in pairwise(names))
    assert load(write(path, *map(link, names), *joints))[1].articulation.ndofs == 1999
