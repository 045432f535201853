"""Manifolds against distances that are found by brute force."""

import itertools

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from support.solids import (
    CONVEX,
    RESTING,
    RIM_ERROR,
    SPECK,
    cloud,
    distance,
    distance_along,
    floors,
    manifolds,
    random_shape,
    terrain,
)

import linkwork as lw

PAIRS = [*itertools.combinations_with_replacement(CONVEX, 2)]
SQUARE = Rotation.create_group("O")  # the turns that keep faces and edges parallel
ROUNDS = 12


def orientation(rng):
    """Any, or one that lines faces up exactly or nearly."""
    if rng.random() < 0.5:
        return Rotation.random(rng=rng)
    wobble = Rotation.from_rotvec(rng.normal(size=3) * rng.choice((0, 1e-9, 1e-5, 1e-2)))
    return wobble * SQUARE[int(rng.integers(24))]


def widen(body, margin):
    """Have `manifolds(world, 1.0)` look this far around a body."""
    body._record().surge = margin


def allowance(kinds):
    """The polygon that stands for a cylinder is too small; boxes prefer a face by 1e-3."""
    return 2 * RIM_ERROR * kinds.count("cylinder") + (2e-3 if kinds == ("box", "box") else 2e-5)


def check(found, a, b, kinds, scale):
    expected, slack = distance(a, b), allowance(kinds) * scale
    assert 1 <= len(found.separations) <= 4
    assert np.linalg.norm(found.normal) == pytest.approx(1, abs=1e-12)
    assert found.separations.min() == pytest.approx(expected, abs=slack)
    assert distance_along(a, b, found.normal) == pytest.approx(expected, abs=slack)
    spans = found.second - found.first
    assert spans @ found.normal == pytest.approx(found.separations, abs=1e-8 * scale)
    # Points may be askew by the angle that a normal is snapped by, and those of two rods by more.
    askew = slack + 0.015 * (abs(expected) + a[1] + b[1])
    askew += 0.05 * scale * ({*kinds} <= {"capsule", "cylinder"})
    assert np.linalg.norm(np.cross(spans, found.normal), axis=1).max() <= askew
    for points, solid in ((found.first, a), (found.second, b)):
        for point in points:
            assert distance((point[None], 0.0), solid) <= slack


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_convex_pairs_agree_with_brute_force(kinds):
    rng = np.random.default_rng(PAIRS.index(kinds))
    for _ in range(ROUNDS):
        scale = rng.choice((1e-3, 1.0, 1e3))
        origin = rng.normal(size=3) * scale * rng.choice((0, 1e6))
        world = lw.World(gravity=(0, 0, 0))
        bodies = []
        for kind in rng.permutation(kinds):
            pose = lw.Pose(rng.normal(size=3) * 0.2 * scale, orientation(rng))
            bodies.append(
                world.add_body(
                    position=origin + rng.normal(size=3) * rng.integers(2, size=3) * 0.6 * scale,
                    orientation=orientation(rng),
                    center_of_mass=rng.normal(size=3) * scale,
                    shapes=[random_shape(kind, rng, scale, pose=pose)],
                )
            )
        widen(bodies[0], 10 * scale)
        for target in (None, 0.0, rng.choice((-1, 1)) * 10 ** rng.uniform(-9, -1) * scale):
            if target is not None:
                (found,) = manifolds(world, 1.0)
                bodies[1].position = bodies[1].position + found.normal * (
                    target - found.separations.min()
                )
            (found,) = manifolds(world, 1.0)
            a, b = map(cloud, bodies)
            check(found, a, b, kinds, scale)


@pytest.mark.parametrize("kind", CONVEX)
def test_a_plane_meets_the_lowest_point(kind):
    rng = np.random.default_rng(1)
    for _ in range(ROUNDS):
        world, tilt = lw.World(gravity=(0, 0, 0)), orientation(rng)
        world.ground.add_shape(lw.Plane(pose=lw.Pose((0, 0, 0), tilt)))
        shapes = [random_shape(kind, rng)]
        body = world.add_body(
            position=rng.normal(size=3), orientation=orientation(rng), shapes=shapes
        )
        widen(body, 10.0)
        (found,), (points, radius), up = manifolds(world, 1.0), cloud(body), tilt.apply((0, 0, 1))
        assert found.normal == pytest.approx(up)
        assert found.first @ up == pytest.approx(0, abs=1e-12)
        lowest = (points @ up).min() - radius
        assert found.separations.min() == pytest.approx(lowest, abs=allowance((kind,)))


def hills(x, y):
    return 0.4 * np.sin(2 * x) * np.cos(1.5 * y)


@pytest.mark.parametrize("kind", CONVEX)
def test_a_mesh_is_met_where_its_nearest_triangle_is(kind, tmp_path):
    rng, path = np.random.default_rng(2), terrain(tmp_path / "hills.obj", hills, cells=8)
    triangles, world = trimesh.load_mesh(path).triangles, lw.World(gravity=(0, 0, 0))
    world.ground.add_shape(lw.Mesh(path))
    for _ in range(ROUNDS // 3):
        shapes, at = (
            [random_shape(kind, rng, 0.5)],
            (*rng.uniform(-3, 3, 2), rng.choice((-1, 1)) * 1.4),
        )
        body = world.add_body(position=at, orientation=orientation(rng), shapes=shapes)
        widen(body, 2.0)
        for _ in range(2):
            found = min(manifolds(world, 1.0), key=lambda m: m.separations.min())
            near = np.argsort(np.linalg.norm(triangles.mean(axis=1) - found.first[0], axis=1))[:20]
            sheets = [((t[:, None] + SPECK).reshape(-1, 3), 0.0) for t in triangles[near]]
            expected = min(distance(sheet, cloud(body)) for sheet in sheets)
            assert found.separations.min() == pytest.approx(expected, abs=allowance((kind,)) + 1e-4)
            body.position = body.position - found.normal * expected
        world.remove(body)


@pytest.mark.parametrize("name", RESTING)
def test_what_rests_or_slides_on_any_flat_floor_gets_its_normal_and_full_support(name, tmp_path):
    (shape, lying, height, count), rng = RESTING[name], np.random.default_rng(3)
    for floor in floors(tmp_path):
        world = lw.World()
        world.ground.add_shape(floor)
        body = world.add_body(shapes=[shape])
        for _ in range(2 * ROUNDS):
            sunk = rng.choice((0.0, 1e-12, -1e-9, 1e-6, 1e-3))
            heading = Rotation.from_rotvec((0, 0, rng.choice((0.0, rng.uniform(0, 7)))))
            at = rng.choice((rng.uniform(-1, 1, 2), rng.integers(-5, 5, 2) * 0.15))
            body.pose = lw.Pose((*at, height - sunk), heading) @ lw.Pose((0, 0, 0), lying)
            body.velocity = (*rng.normal(size=2) * rng.choice((0, 1, 30)), 0)
            (found,) = manifolds(world, 1 / 60)
            assert found.normal == pytest.approx((0, 0, 1), abs=2e-4)
            assert len(found.separations) >= count
            assert found.separations == pytest.approx(-sunk, abs=1e-6)
            middle = (found.second.min(axis=0) + found.second.max(axis=0)) / 2
            assert middle[:2] == pytest.approx(at, abs=0.15)


@pytest.mark.parametrize("name", RESTING)
def test_a_seam_between_two_boxes_is_no_wall(name):
    shape, lying, height, _ = RESTING[name]
    world = lw.World()
    world.ground.shapes = [lw.Box((4, 4, 1), pose=lw.Pose((x, 0, -0.5))) for x in (-2, 2)]
    body = world.add_body(orientation=lying, velocity=(12, 0, 0), shapes=[shape])
    for x in np.linspace(-0.8, 0, 37):
        body.position = (x, 0, height - 1e-9)
        for found in manifolds(world, 1 / 60):
            closing = -found.normal @ body.velocity / 60
            assert closing <= max(found.separations.min(), 0) + 1e-5


@pytest.mark.parametrize("kind", CONVEX)
def test_a_bullet_finds_a_thin_wall_but_not_one_that_it_passes(kind, tmp_path):
    rng = np.random.default_rng(4)
    for wall in (lw.Box((1, 1, 1e-4)), lw.Mesh(terrain(tmp_path / "sheet.obj", size=1.0))):
        world = lw.World(gravity=(0, 0, 0))
        world.ground.add_shape(wall)
        body = world.add_body(shapes=[random_shape(kind, rng, 0.01)])
        for aim, hits in ((0.0, True), (0.49, True), (0.53, False)):
            body.pose = lw.Pose((aim, -2, 2), orientation(rng))
            body.velocity = (0, 600, -600)
            stopping = [
                found
                for found in manifolds(world, 1 / 60)
                if -found.normal @ body.velocity / 60 > found.separations.min()
            ]
            assert len(stopping) == hits
            assert all(found.normal == pytest.approx((0, 0, 1)) for found in stopping)


def test_a_glancing_ball_gets_the_normal_of_the_blow():
    world = lw.World(gravity=(0, 0, 0))
    world.add_body(position=(-3, 1, 0), velocity=(200, 0, 0), shapes=[lw.Sphere(1)])
    world.add_body(shapes=[lw.Sphere(1)])
    (found,) = manifolds(world, 1 / 60)
    assert found.normal == pytest.approx((np.sqrt(0.75), -0.5, 0), abs=1e-3)


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_shapes_in_one_place_get_a_way_out(kinds):
    world, rng = lw.World(), np.random.default_rng(5)
    bodies = [world.add_body(shapes=[random_shape(kind, rng)]) for kind in kinds]
    (found,), (a, b) = manifolds(world), map(cloud, bodies)
    assert found.separations.min() == pytest.approx(distance(a, b), abs=5 * allowance(kinds))
    assert distance_along(a, b, found.normal) == pytest.approx(distance(a, b), abs=0.01)
