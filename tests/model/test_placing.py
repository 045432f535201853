import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import linkwork as lw

DIRECTIONS = ("dx", "dy", "dz", "ax", "ay", "az")
FREE = {
    lw.Fixed: "",
    lw.Spherical: "ax ay az",
    lw.Revolute: "az",
    lw.Prismatic: "dz",
    lw.Cylindrical: "dz az",
    lw.Planar: "dx dy az",
    lw.Universal: "ax ay",
    lw.ConeTwist: "ax ay az",
    lw.PointOnAxis: "dz ax ay az",
    lw.Parallel: "dx dy dz az",
    lw.Generic: "dx dy dz ax ay az",
}

vectors = st.tuples(*[st.floats(-3, 3)] * 3)
rotations = vectors.map(Rotation.from_rotvec)


def matrix(pose):
    return Rotation.from_quat(pose.orientation, scalar_first=True).as_matrix()


def ball(world, **options):
    return world.add_body(mass=1, inertia=(1, 1, 1), **options)


@pytest.mark.parametrize("kind", FREE)
def test_each_kind_frees_its_directions(world, rod, kind):
    joint = world.add_joint(kind(world.ground, rod))
    assert [name for name in DIRECTIONS if not getattr(joint, name).fixed] == FREE[kind].split()
    assert world.degrees_of_freedom == len(FREE[kind].split())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.sampled_from(list(FREE)),
    rotations,
    rotations,
    vectors,
    vectors.filter(lambda v: max(v) > 0.1),
)
def test_placing_in_the_world_takes_the_present_pose_as_zero(kind, turn_a, turn_b, at, axis):
    world = lw.World()
    a = ball(world, position=(1, 2, 3), orientation=turn_a, center_of_mass=(0.1, 0.2, 0))
    b = ball(world, position=(-1, 0, 2), orientation=turn_b)
    joint = world.add_joint(kind(a, b, at=at, axis=axis))
    assert_allclose([getattr(joint, name).position for name in DIRECTIONS], 0, atol=1e-9)
    for frame in (a.pose @ joint.parent_frame, b.pose @ joint.child_frame):
        assert_allclose(frame.position, at, atol=1e-13)
        column = 0 if kind is lw.Universal else 2
        assert_allclose(matrix(frame)[:, column], np.array(axis) / np.linalg.norm(axis), atol=1e-9)


@pytest.mark.parametrize(
    "options, x",
    [
        ({"axis": (0, 1, 0)}, (1, 0, 0)),
        ({"axis": (-2, 0, 0)}, (0, 1, 0)),
        ({"x_axis": (0, 3, 3)}, (0, 1, 0)),
        ({"orientation": Rotation.from_euler("z", -90, degrees=True)}, (0, -1, 0)),
    ],
)
def test_the_x_axis(world, rod, options, x):
    assert_allclose(
        matrix(lw.Fixed(world.ground, rod, **options).parent_frame)[:, 0], x, atol=1e-15
    )


def test_local_points_are_closed_by_assembly(space):
    body = ball(space, position=(3, 0, 0))
    joint = space.add_joint(
        lw.Fixed(space.ground, body, parent_point=(0, 1, 0), child_point=(0, 0, 1))
    )
    assert joint.gap == pytest.approx(math.sqrt(11))
    space.assemble()
    assert_allclose(body.position, (0, 1, -1), atol=1e-8)
    assert [(e.kind, e.joint, e.bodies) for e in space.events] == [
        ("assembled", joint, (space.ground, body))
    ]
    assert (space.time, space.kinetic_energy) == (0, 0)


@pytest.mark.parametrize(
    "limits, pose, expected",
    [((170, 190), -175, 185), ((-180, -175), 180, -180), ((0, 720), 0, 0), ((0, 360), 350, 350)],
)
def test_a_local_hinge_starts_in_the_turn_of_its_limits(space, limits, pose, expected):
    body = ball(space, orientation=Rotation.from_euler("z", pose, degrees=True))
    joint = lw.Revolute(space.ground, body, parent_point=(0, 0, 0), limits=np.radians(limits))
    assert math.degrees(space.add_joint(joint).position) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["ax", "ay", "az"])
def test_any_lone_angle_counts_turns(space, name):
    body = ball(space, angular_velocity=10 * np.eye(3)["xyz".index(name[1])])
    joint = space.add_joint(lw.Generic(space.ground, body, free=[name]))
    space.step(0.01, 100)
    assert joint.position == pytest.approx(10)


def test_a_universal_joint_reads_its_two_hinges(space):
    body = ball(space)
    joint = space.add_joint(lw.Universal(space.ground, body, axis=(0, 0, 1), child_axis=(1, 0, 0)))
    body.orientation = Rotation.from_euler("ZX", (2.0, -0.7))
    assert (joint.ax.position, joint.ay.position, joint.angle_gap) == pytest.approx((2, -0.7, 0))


def test_a_cone_may_start_off_its_axis(space):
    joint = lw.ConeTwist(space.ground, ball(space), axis=(0, 0, -1), child_axis=(1, 1, -1), swing=1)
    space.add_joint(joint)
    assert joint.radial.position == pytest.approx(math.atan(math.sqrt(2)))
    assert joint.az.position == pytest.approx(0)


def test_a_frame_that_moves_each_step_carries_its_child(space):
    body = ball(space)
    weld = space.add_joint(lw.Fixed(space.ground, body))
    space.during(0, 1, lambda t: setattr(weld, "parent_frame", lw.Pose((2 * (t + 0.01), 0, 0))))
    space.step(0.01, 50)
    assert_allclose(body.position, (1, 0, 0), atol=1e-8)
    assert_allclose(body.velocity, (2, 0, 0), atol=1e-6)


def test_a_frame_that_moves_once_adds_no_speed(space):
    body = ball(space)
    weld = space.add_joint(lw.Fixed(space.ground, body))
    space.step(0.01)
    weld.child_frame = lw.Pose((0, 1, 0))
    space.step(0.01)
    assert_allclose(body.position, (0, -1, 0), atol=1e-8)
    assert_allclose(body.velocity, 0, atol=1e-6)


@pytest.mark.parametrize(
    "kind, options, message",
    [
        (lw.Revolute, {"axis": (0, 0, 0)}, "axis must be a direction"),
        (lw.Revolute, {"axis": (1, 0, 0), "x_axis": (2, 0, 0)}, "at an angle"),
        (lw.Revolute, {"axis": (1, 0, 0), "orientation": (1, 0, 0, 0)}, "two ways"),
        (lw.Revolute, {"at": (0, 0, 0), "child_point": (0, 0, 0)}, "two ways"),
        (lw.Revolute, {"axis": (1, 0, 0), "child_frame": lw.Pose()}, "two ways"),
        (lw.Revolute, {"child_frame": (0, 0, 0)}, "Pose"),
        (lw.Revolute, {"at": (0, math.nan, 0)}, "at must be"),
        (lw.Revolute, {"axes": (0, 0, 1)}, "Did you mean 'axis'"),
        (lw.Universal, {"axis": (1, 0, 0), "child_axis": (1, 1, 0)}, "right angle"),
        (lw.Generic, {"fix": ["dx"], "free": ["dy"]}, "both"),
        (lw.Generic, {"fix": ["dxx"]}, "Did you mean 'dx'"),
        (lw.Generic, {"fix": "dx"}, "a list"),
        (lw.Distance, {"at": (0.5, 0, 0)}, "Spherical"),
        (lw.Distance, {"length": 1, "limits": (0, 1)}, "both"),
        (lw.AngleLimit, {}, "angle"),
    ],
)
def test_bad_placings_are_refused_by_name(world, rod, kind, options, message):
    with pytest.raises(lw.ModelError, match=f"'j'.*{message}"):
        kind(world.ground, rod, name="j", **options)


def test_both_bodies_must_be_of_one_world(world, space, rod):
    with pytest.raises(lw.ModelError, match="itself"):
        lw.Fixed(rod, rod)
    with pytest.raises(lw.ModelError, match="different worlds"):
        lw.Fixed(space.ground, rod)
    with pytest.raises(lw.ModelError, match="another world"):
        space.add_joint(lw.Fixed(world.ground, rod))
    with pytest.raises(lw.ModelError, match="must be a body"):
        lw.Fixed("ground", rod)
