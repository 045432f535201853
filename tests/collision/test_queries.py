"""Rays and overlaps, against brute force."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from support.solids import CONVEX, RIM_ERROR, cloud, distance, random_shape, terrain

import linkwork as lw


def scattered(world, kind, rng, spread):
    pose = lw.Pose(rng.normal(size=3) * 0.1, Rotation.random(rng=rng))
    return world.add_body(
        position=rng.uniform(-spread, spread, 3),
        orientation=Rotation.random(rng=rng),
        shapes=[random_shape(kind, rng, pose=pose)],
    )


@pytest.mark.parametrize("kind", CONVEX)
def test_a_ray_stops_on_the_surface_and_misses_nothing(kind):
    rng, world = np.random.default_rng(0), lw.World()
    body = scattered(world, kind, rng, 0.1)
    solid, slack, hits = cloud(body), 2 * RIM_ERROR * (kind == "cylinder") + 1e-6, 0
    for _ in range(40):
        origin = Rotation.random(rng=rng).apply((5, 0, 0))
        direction = rng.normal(size=3) * 0.3 - origin
        hit = world.raycast(origin, direction)
        end = hit.point if hit else origin + 3 * direction
        assert distance((np.array([origin, end]), 0.0), solid) > -slack
        if hit:
            hits += 1
            assert (hit.body, hit.shape) == (body, body.shapes[0])
            assert hit.distance == pytest.approx(np.linalg.norm(hit.point - origin))
            outside = (hit.point + hit.normal)[None], 0.0
            assert distance(outside, solid) == pytest.approx(1, abs=slack)
            assert world.raycast(origin, direction, 0.999 * hit.distance) is None
            assert world.raycast(hit.point - 1e-3 * hit.normal, direction) is None
    assert hits > 10


def test_rays_find_a_terrain_from_both_sides_and_at_its_seams(tmp_path):
    world = lw.World()
    world.ground.add_shape(lw.Mesh(terrain(tmp_path / "roof.obj", lambda x, y: -abs(x) / 2)))
    for x in np.linspace(-3, 3, 25):
        for side in (-1, 1):
            hit = world.raycast((x, x, 9 * side), (0, 0, -side))
            assert hit.point == pytest.approx((x, x, -abs(x) / 2))
            assert hit.normal[2] == pytest.approx(side * 2 / np.sqrt(5))
    assert world.raycast((3.01, 0, 9), (0, 0, -1)) is None


def test_a_ray_takes_the_nearest_of_many_and_heeds_filters_and_moves():
    world = lw.World()
    assert world.raycast((0, 0, 0), (1, 0, 0)) is None
    world.ground.add_shape(lw.Plane())
    boxes = [
        world.add_body(position=(0, 0, 2 * z + 1), shapes=[lw.Box(1, group=1 << z % 2)])
        for z in range(100)
    ]
    world.add_body(position=(0, 0, 300), shapes=[lw.Box(1, collide=False)])
    down = (0, 0, 1000), (0, 0, -7)
    assert world.raycast(*down).body is boxes[99]
    assert world.raycast(*down, mask=1).body is boxes[98]
    assert world.raycast(*down, ignore=boxes[97:]).body is boxes[96]
    assert world.raycast(*down, ignore=boxes).distance == 1000
    boxes[3].position = (0, 0, 500)
    assert world.raycast(*down).distance == 499.5
    for box in boxes:
        box.kind, box.velocity = "kinematic", (0, 0, -1)
    world.step(0.1)
    assert world.raycast(*down).distance == pytest.approx(499.6)
    world.remove(boxes[3])
    assert world.raycast(*down).body is boxes[99]


def test_a_ray_sees_a_link_where_its_coordinates_put_it():
    world = lw.World()
    arm = lw.models.robot_arm(world, joints=2, reach=2.0)
    assert world.raycast((0, -0.5, 5), (0, 0, -1)) is None
    arm.q = (0, np.pi / 2)
    assert world.raycast((0, -0.5, 5), (0, 0, -1)).point[2] == pytest.approx(1.15)


@pytest.mark.parametrize("kind", CONVEX)
def test_overlaps_agree_with_brute_force(kind):
    rng, world = np.random.default_rng(1), lw.World()
    bodies = [scattered(world, CONVEX[index % 5], rng, 2.0) for index in range(35)]
    query = scattered(lw.World(), kind, rng, 0.5)
    found = world.overlap(query.shapes[0], query.pose)
    assert found == [body for body in bodies if distance(cloud(query), cloud(body)) < 0]
    assert found
    assert world.overlap(query.shapes[0], query.pose, ignore=found[0]) == found[1:]
    assert world.overlap(query.shapes[0], query.pose, mask=2) == []


def test_a_static_mesh_is_hollow_and_a_moving_one_is_its_hull(tmp_path):
    trimesh.creation.annulus(1.0, 2.0, 1.0).export(tmp_path / "ring.stl")
    world = lw.World()
    ring = world.add_body(kind="static", shapes=[lw.Mesh(tmp_path / "ring.stl")])
    for kind, inside in (("static", []), ("dynamic", [ring]), ("kinematic", [ring])):
        ring.kind = kind
        assert world.overlap(lw.Sphere(0.9)) == inside
        assert world.overlap(lw.Sphere(1.1)) == [ring]
    assert world.overlap(lw.Plane(), lw.Pose((0, 0, -0.49))) == [ring]
    assert world.overlap(lw.Plane(), lw.Pose((0, 0, -0.51))) == []


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda w: w.raycast((0, 0, np.nan), (1, 0, 0)), "origin"),
        (lambda w: w.raycast((0, 0, 0), (0, 0, 0)), "direction"),
        (lambda w: w.raycast((0, 0, 0), (1, 0, 0), -1), "max_distance"),
        (lambda w: w.raycast((0, 0, 0), (1, 0, 0), mask=-1), "mask"),
        (lambda w: w.raycast((0, 0, 0), (1, 0, 0), ignore="ball"), "ignore"),
        (lambda w: w.overlap((0, 0, 0)), "a shape"),
        (lambda w: w.overlap(lw.Sphere(1), "here"), "pose"),
    ],
)
def test_a_bad_query_is_refused(call, words):
    with pytest.raises(lw.ModelError, match=words):
        call(lw.World())


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("", "static", "empty"),
        ("v 0 0 0\nv 1 0 0\nv nan 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4", "static", "not finite"),
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "static", "no triangle with an area"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "dynamic", "no volume"),
    ],
)
def test_a_bad_mesh_is_refused_and_changes_nothing(text, kind, words, tmp_path):
    (tmp_path / "bad.obj").write_text(text)
    world, mesh = lw.World(), lw.Mesh(tmp_path / "bad.obj")
    body = world.add_body("part", kind=kind, mass=1, inertia=(1, 1, 1), shapes=[lw.Sphere(1)])
    with pytest.raises(lw.ModelError, match=f"'part'.*bad.obj.*{words}"):
        body.add_shape(mesh)
    with pytest.raises(lw.ModelError, match=words):
        world.add_body(kind=kind, mass=1, inertia=(1, 1, 1), shapes=[mesh])
    assert (len(world.bodies), len(body.shapes), world.overlap(lw.Box(9))) == (1, 1, [body])
