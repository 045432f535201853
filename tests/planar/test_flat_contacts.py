"""Shapes in two dimensions: their masses, where they meet, and how they then move."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull
from support.flat import G, off_plane, shape

import linkwork as lw

FLOORS = [lw.Plane(), lw.Box((40, 2), pose=lw.Pose((0, -1)))]


def rim(outline, pose):
    """Points of its boundary, in the world."""
    radius = getattr(outline, "radius", 0.0)
    if isinstance(outline, lw.Box):
        core = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * outline.size / 2
    elif isinstance(outline, lw.Polygon):
        core = outline.points
    else:
        core = np.array([(0, 0.5), (0, -0.5)]) * getattr(outline, "length", 0.0)
    around = radius * np.exp(2j * np.pi * np.arange(n := 200 if radius else 1) / n)
    (x, y), angle = pose @ outline.pose
    points = (core @ (1, 1j))[:, None] + around
    points = points.ravel() * np.exp(1j * angle) + complex(x, y)
    points = np.column_stack((points.real, points.imag))
    return points[ConvexHull(points).vertices]


def test_mass_comes_from_the_area():
    rng, world = np.random.default_rng(0), lw.World2D()
    for _ in range(20):
        poses = (lw.Pose(rng.normal(size=2), rng.normal()) for _ in range(rng.integers(1, 3)))
        body = world.add_body(shapes=[shape(rng, density=3.0, pose=pose) for pose in poses])
        mass, first, second = 0.0, 0.0, 0.0
        for outline in body.shapes:
            b = np.roll(a := rim(outline, lw.Pose()), -1, axis=0)
            parts = 1.5 * (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])
            mass, first = mass + parts.sum(), first + parts @ (a + b) / 3
            second += parts @ (a * a + a * b + b * b).sum(axis=1) / 6
        assert body.mass == approx(mass, rel=1e-3)
        assert body.center_of_mass == approx(first / mass, abs=1e-3)
        assert body.inertia == approx(second - first @ first / mass, rel=1e-3)


def test_depths_are_those_of_the_set_of_differences():
    rng, met = np.random.default_rng(2), 0
    for _ in range(150):
        world = lw.World2D(gravity=(0, 0))
        poses = [lw.Pose(rng.uniform(-0.3, 0.3, 2), rng.uniform(-4, 4)) for _ in range(2)]
        a, b = (
            world.add_body(position=p.position, orientation=p.orientation, shapes=[shape(rng)])
            for p in poses
        )
        differences = rim(a.shapes[0], a.pose)[:, None] - rim(b.shapes[0], b.pose)
        depth = -ConvexHull(differences.reshape(-1, 2)).equations[:, 2].max()
        if abs(depth) > 1e-3:
            assert (a in world.overlap(b.shapes[0], b.pose)) == (depth > 0)
        if depth > 1e-3:
            (manifold,), met = world._engine.find_manifolds(0.0), met + 1
            separations = manifold["points"]["separation"][: manifold["count"]]
            assert -separations.min() == approx(depth, abs=2e-4)
    assert met > 50


@pytest.mark.parametrize("floor", FLOORS, ids=["plane", "box"])
def test_a_block_slides_and_a_disc_rolls_down_a_slope(floor, hertz):
    sine, cosine = 0.6, 0.8
    world = lw.World2D(gravity=(G * sine, -G * cosine))
    world.ground.add_shape(floor)
    block = world.add_body(position=(-10, 0.1), shapes=[lw.Box((0.6, 0.2))])
    held = world.add_body(position=(-15, 0.1), shapes=[lw.Box((0.6, 0.2), friction=2.0)])
    disc = world.add_body(position=(0, 0.25), shapes=[lw.Circle(0.25)])
    world.step(1 / hertz, hertz)
    assert block.velocity == approx((G * (sine - 0.5 * cosine), 0), abs=2e-3)
    assert held.position == approx((-15, 0.1), abs=1e-4)
    assert disc.velocity == approx((2 / 3 * G * sine, 0), abs=2e-3)
    assert disc.angular_velocity == approx(-disc.velocity[0] / 0.25, rel=1e-3)
    assert held.contact_force == approx(-held.mass * world.gravity, rel=1e-3)
    assert sum(held in contact.bodies for contact in world.contacts) == 2
    assert all(abs(contact.normal) == approx((0, 1), abs=1e-6) for contact in world.contacts)


def test_discs_swap_their_speeds():
    world, disc = lw.World2D(gravity=(0, 0)), lw.Circle(0.1, restitution=1.0, friction=0.0)
    a, b = (world.add_body(position=(x, 0), velocity=(2 - 2 * x, 0), shapes=disc) for x in (0, 1))
    world.step(1 / 60, 60)
    assert (*a.velocity, *b.velocity) == approx((0, 0, 2, 0), abs=1e-6)


@pytest.mark.parametrize("rows", [4, 12])
def test_a_pyramid_stands(rows):
    world, box = lw.World2D(), lw.Box(0.5)
    world.ground.add_shape(lw.Plane())
    for row in range(rows):
        for i in range(rows - row):
            world.add_body(position=(0.5 * i + 0.25 * row, 0.5 * row + 0.25), shapes=box)
    start = world.poses
    world.step(1 / 60, 180)
    assert world.poses == approx(start, abs=5e-3)
    assert off_plane(world) == 0.0


@pytest.mark.parametrize("count", [6, 60])
def test_a_heap_settles_in_a_bowl(count):
    world, rng = lw.World2D(), np.random.default_rng(count)
    world.ground.shapes = [lw.Plane(pose=lw.Pose((0, 0), tilt)) for tilt in (-0.6, 0.6)]
    for i in range(count):
        position = (0.7 * (i % 5 - 2), 2 + 0.7 * (i // 5))
        world.add_body(position=position, orientation=i, shapes=shape(rng))
    start = world.energy
    world.step(1 / 60, 480)
    assert world.kinetic_energy < 1e-4 * (start - world.energy)
    assert min(contact.gap for contact in world.contacts) > -0.01
    assert off_plane(world) == 0.0


def test_a_bullet_does_not_pass_a_thin_wall():
    rng = np.random.default_rng(3)
    for _ in range(8):
        world = lw.World2D(gravity=(0, 0))
        world.ground.add_shape(lw.Box((0.01, 200), pose=lw.Pose((3, 0))))
        bullet = world.add_body(velocity=(100, 0), orientation=0.3, shapes=shape(rng, 0.05))
        world.step(1 / 60, 10)
        assert bullet.position[0] < 3


def test_an_arm_turns_over_its_base_and_stops_at_the_floor(reduced):
    world = lw.World2D()
    world.add_body(kind="static", position=(0, -0.6), shapes=lw.Plane())
    base = world.add_body(kind="static", shapes=lw.Box(0.4))
    arm = world.add_body(shapes=lw.Capsule(0.1, 1.0, pose=lw.Pose((0.5, 0), math.pi / 2)), mass=1)
    hinge = lw.Revolute(base, arm, drive=lw.Motor(3.0, max_force=20.0))
    world.add_joint(hinge, reduced=reduced)
    world.step(1 / 120, 120)
    assert hinge.position == approx(3.0, abs=0.15)
    world.step(1 / 120, 120)
    assert hinge.position == approx(7 * math.pi / 6, abs=2e-3)
    assert off_plane(world) == 0.0


def test_rays_enter_each_shape():
    world = lw.World2D()
    floor = world.ground.add_shape(lw.Plane())
    roof = lw.Polygon([(1, 0), (-1, 0), (0, 1), (0, 0)])
    for i, each in enumerate((lw.Circle(0.5), lw.Box((1, 3)), lw.Capsule(0.5, 1.0), roof)):
        world.add_body(position=(3 * i, 5), shapes=each)
    hits = [world.raycast((x, 10), (0, -2)) for x in (0, 3, 6, 9.5, 20)]
    assert [hit.point[1] for hit in hits] == approx([5.5, 6.5, 6.0, 5.5, 0.0])
    assert hits[3].normal == approx([math.sqrt(0.5)] * 2)
    assert hits[4].shape is floor
