import math

import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import linkwork as lw

QUARTER = Rotation.from_euler("z", 90, degrees=True)


@pytest.fixture
def block(space):
    return space.add_body("block", position=(1, 0, 0), mass=2, inertia=(4, 4, 4))


def test_a_spring_reads_its_tension_and_stores_energy(space, block):
    spring = space.add_force(lw.Spring(space.ground, block, stiffness=100, damping=3))
    assert (spring.rest_length, spring.force) == (1, 0)
    spring.rest_length, block.velocity = 0.8, (2, 0, 0)
    assert (spring.length, spring.velocity, spring.force) == pytest.approx((1, 2, 26))
    assert space.potential_energy == pytest.approx(2)
    spring.enabled = False
    assert (spring.force, space.potential_energy) == (0, 0)


@pytest.mark.parametrize("stiffness", [0, 50])
def test_a_preload_acts_at_the_rest_position(space, block, stiffness):
    pull = space.add_force(lw.Spring(space.ground, block, stiffness=stiffness, preload=6))
    twist = space.add_force(lw.TorsionSpring(space.ground, block, stiffness=stiffness, preload=8))
    assert (pull.force, twist.torque) == pytest.approx((6, 8))
    assert_allclose(block.acceleration, (-3, 0, 0), atol=1e-9)
    assert_allclose(block.angular_acceleration, (0, 0, 2), atol=1e-9)
    pull.stiffness = 10
    assert (pull.force, pull.rest_length, pull.preload) == pytest.approx((6, 1, 6))


def test_a_spring_stops_at_its_limits(space, block):
    spring = space.add_force(lw.Spring(space.ground, block, stiffness=10, limits=(0.5, 1.2)))
    space.add_force(lw.Force(block, (30, 0, 0)))
    space.step(0.01, 100)
    assert (spring.length, spring.force) == pytest.approx((1.2, 30))
    assert [(event.kind, event.joint) for event in space.events] == [("limit", spring)]


def test_a_torsion_spring_winds_past_a_turn(space, block):
    spring = space.add_force(lw.TorsionSpring(space.ground, block, stiffness=4, angle=10))
    space.step(math.pi / 1000, 1000)
    assert (spring.angle, spring.torque) == pytest.approx((20, -40), rel=1e-6)


def test_a_bushing_has_a_gain_for_each_axis(space, block):
    gains = {"stiffness": (10, 20, 30), "angular_stiffness": 5}
    bushing = space.add_force(lw.Bushing(space.ground, block, orientation=QUARTER, **gains))
    block.position = (1.1, 0.1, 0.1)
    assert_allclose(bushing.displacement, (0.1, -0.1, 0.1))
    assert_allclose(bushing.force, (-2, -1, -3))
    block.pose = lw.Pose((1, 0, 0), Rotation.from_euler("z", 0.2))
    assert_allclose(bushing.rotation, (0, 0, 0.2), atol=1e-15)
    assert_allclose(bushing.torque, (0, 0, -1), atol=1e-14)
    assert_allclose(bushing.angular_stiffness, (5, 5, 5))


def test_loads_move_with_their_body(space, block):
    force = space.add_force(lw.Force(block, (0, 8, 0), at=(2, 0, 0)))
    torque = space.add_force(lw.Torque(block, (4, 0, 0), local=True))
    assert_allclose(block.angular_acceleration, (1, 0, 2), atol=1e-14)
    block.orientation = QUARTER
    assert_allclose(force.at, (1, 1, 0))
    assert_allclose(block.angular_acceleration, (0, 1, 0), atol=1e-14)
    force.local, torque.enabled = True, False
    assert_allclose(block.acceleration, (-4, 0, 0), atol=1e-14)
    assert_allclose(block.angular_acceleration, (0, 0, 2), atol=1e-14)
    space.remove(force)
    assert not block.acceleration.any()


@pytest.mark.parametrize(
    "kind, options",
    [
        (lw.Spring, {"stiffness": -1}),
        (lw.Spring, {"length": -1}),
        (lw.Spring, {"limits": (2, 1)}),
        (lw.Spring, {"stifness": 1}),
        (lw.TorsionSpring, {"angle": math.inf}),
        (lw.Bushing, {"damping": (1, 2)}),
        (lw.Bushing, {"angular_damping": (1, 2, -3)}),
    ],
)
def test_bad_springs_are_refused_by_name(space, block, kind, options):
    with pytest.raises(lw.ModelError, match="'s'"):
        kind(space.ground, block, name="s", **options)


def test_joints_and_forces_do_not_mix(space, block):
    with pytest.raises(lw.ModelError, match="add_force"):
        space.add_joint(lw.Spring(space.ground, block))
    with pytest.raises(lw.ModelError, match="add_joint"):
        space.add_force(lw.Fixed(space.ground, block))
