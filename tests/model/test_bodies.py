import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import linkwork as lw

TURN = Rotation.from_rotvec((0.3, -0.5, 0.8))
TENSOR = TURN.as_matrix() @ np.diag((2.0, 3.0, 4.0)) @ TURN.as_matrix().T

vectors = st.tuples(*[st.floats(-10, 10)] * 3)
rotations = vectors.map(Rotation.from_rotvec)


@pytest.fixture
def lump(space):
    return space.add_body(
        "lump",
        position=(1, 2, 3),
        orientation=TURN.inv(),
        velocity=(0.1, 0.2, 0.3),
        angular_velocity=(1, -2, 0.5),
        mass=3.0,
        inertia=TENSOR,
        center_of_mass=(0.2, 0, -0.1),
    )


def state(body):
    matrix = Rotation.from_quat(body.orientation, scalar_first=True).as_matrix()
    return np.concatenate((body.position, matrix.ravel(), body.velocity, body.angular_velocity))


def test_arguments_read_back(lump):
    expected = (1, 2, 3, *TURN.inv().as_matrix().ravel(), 0.1, 0.2, 0.3, 1, -2, 0.5)
    assert_allclose(state(lump), expected, atol=1e-14)
    assert_allclose(lump.inertia, TENSOR, atol=1e-15)
    assert (lump.name, lump.kind, lump.mass) == ("lump", "dynamic", 3.0)
    assert_allclose(lump.com_position, lump.position + TURN.inv().apply((0.2, 0, -0.1)))
    assert_allclose(lump.com_velocity, lump.velocity_at(lump.center_of_mass))


def test_energy_uses_the_full_tensor(space, lump):
    spin = TURN.apply((1, -2, 0.5))
    expected = 1.5 * lump.com_velocity @ lump.com_velocity + 0.5 * spin @ TENSOR @ spin
    assert space.kinetic_energy == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    "name, value", [("mass", 7.0), ("inertia", (1, 2, 2)), ("center_of_mass", (1, 1, 0))]
)
def test_changing_the_mass_keeps_the_motion_of_the_origin(lump, name, value):
    before = state(lump)
    setattr(lump, name, value)
    assert_allclose(state(lump), before, atol=1e-14)
    assert_allclose(getattr(lump, name), np.diag(value) if name == "inertia" else value)


@pytest.mark.parametrize(
    "name, value, part",
    [
        ("position", (4, 5, 6), slice(0, 3)),
        ("orientation", (1, 0, 0, 0), slice(3, 12)),
        ("velocity", (4, 5, 6), slice(12, 15)),
        ("angular_velocity", (4, 5, 6), slice(15, 18)),
    ],
)
def test_assigning_one_part_of_the_state_keeps_the_rest(lump, name, value, part):
    expected = state(lump)
    expected[part] = np.eye(3).ravel() if name == "orientation" else value
    setattr(lump, name, value)
    assert_allclose(state(lump), expected, atol=1e-14)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(vectors, rotations, vectors, vectors)
def test_points_map_as_scipy_maps_them(position, turn, centre, point):
    world = lw.World()
    body = world.add_body(
        position=position, orientation=turn, mass=1, inertia=TENSOR, center_of_mass=centre
    )
    assert_allclose(body.to_world(point), position + turn.apply(point), atol=1e-12)
    assert_allclose(body.to_local(body.to_world(point)), point, atol=1e-12)
    assert_allclose(world.poses[0], np.concatenate(tuple(body.pose)), atol=1e-13)
    assert_allclose((body.pose @ lw.Pose(point)).position, body.to_world(point), atol=1e-12)
    assert_allclose((body.pose.inverse() @ body.pose).position, 0, atol=1e-12)


def test_reads_are_read_only_copies(world, rod):
    before = rod.position
    for array in (before, rod.inertia, rod.pose.position, world.poses, world.gravity):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    world.step(0.1)
    assert_array_equal(before, (0.5, 0, 0))


def test_applied_forces_add_up_and_last_one_step(space):
    body = space.add_body(position=(5, 0, 0), mass=2, inertia=(1, 1, 1))
    body.apply_force((0, 3, 0), at=(6, 0, 0))
    body.apply_force((0, 1, 0))
    body.apply_torque((0, 0, 2))
    space.step(0.01, 3)
    assert_allclose(body.velocity, (0, 0.02, 0), atol=1e-15)
    assert_allclose(body.angular_velocity, (0, 0, 0.05), atol=1e-15)


def test_an_impulse_changes_both_momenta_at_once(lump):
    velocity, momentum, blow, at = lump.com_velocity, lump.angular_momentum, (1, 2, -1), (2, 2, 2)
    lump.apply_impulse(blow, at=at)
    assert_allclose(3.0 * (lump.com_velocity - velocity), blow)
    assert_allclose(lump.angular_momentum - momentum, np.cross(at - lump.com_position, blow))


def test_kinds_can_change_while_running(world, rod, hinge):
    world.step(0.01, 10)
    rod.kind = "static"
    held = hinge.position
    world.step(0.01, 10)
    assert (hinge.position, hinge.velocity) == (held, 0)
    rod.kind = "dynamic"
    world.step(0.01, 10)
    assert hinge.position > held + 0.05 and hinge.gap < 1e-8
    world.remove(hinge)
    rod.kind, rod.angular_velocity, rod.velocity = "kinematic", (0, 0, 0), (1, 0, 0)
    start = rod.position
    world.step(0.5)
    assert_allclose(rod.position - start, (0.5, 0, 0), atol=1e-15)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"mass": -1}, "mass must be"),
        ({"mass": math.nan}, "mass must be"),
        ({"mass": "1"}, "mass must be"),
        ({"mass": None}, "Give a mass"),
        ({"inertia": (1, 1, 3)}, "impossible"),
        ({"inertia": (-1, 1, 1)}, "impossible"),
        ({"inertia": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}, "impossible"),
        ({"inertia": [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]}, "symmetric"),
        ({"inertia": 1.0}, "3 finite moments"),
        ({"position": (0, 0)}, "position must be 3"),
        ({"position": (0, 0, math.inf)}, "position must be 3"),
        ({"position": Rotation.identity()}, "position must be 3"),
        ({"velocity": "abc"}, "velocity must be 3"),
        ({"orientation": (0, 0, 0, 0)}, "quaternion"),
        ({"orientation": Rotation.identity(4)}, "one SciPy Rotation"),
        ({"kind": "statik"}, "Did you mean 'static'"),
        ({"kind": "static", "velocity": (1, 0, 0)}, "kinematic"),
        ({"shapes": [lw.Plane()]}, "Plane"),
        ({"shapes": [1]}, "list of shapes"),
        ({"mass": None, "shapes": [lw.Sphere(1e200)]}, "overflows"),
        ({"postion": (0, 0, 0)}, "Did you mean 'position'"),
    ],
)
def test_bad_bodies_are_refused_by_name(world, options, message):
    with pytest.raises(lw.ModelError, match=f"Body 'b'.*{message}"):
        world.add_body("b", **{"mass": 1, **options})
    assert not world.bodies and world.degrees_of_freedom == 0


def test_a_refused_assignment_changes_nothing(lump):
    before = state(lump)
    for name, value in [("mass", -1), ("inertia", (1, 1, 3)), ("pose", (0, 0, 0)), ("kind", 3)]:
        with pytest.raises(lw.ModelError, match="lump"):
            setattr(lump, name, value)
    assert_array_equal(state(lump), before)
    assert_allclose(lump.inertia, TENSOR, atol=1e-15)


def test_what_cannot_move_refuses_to(world):
    post = world.add_body("post", kind="static")
    with pytest.raises(lw.ModelError, match="static"):
        post.apply_force((1, 0, 0))
    with pytest.raises(lw.ModelError, match="mass"):
        post.kind = "dynamic"
    with pytest.raises(lw.ModelError, match="ground"):
        world.ground.position = (1, 0, 0)
    with pytest.raises(lw.ModelError, match="ground"):
        world.remove(world.ground)
    assert post.kind == "static"
