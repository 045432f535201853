"""What the geometry of contacts does to whole motions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.solids import CONVEX, RESTING, floors, manifolds, random_shape, terrain

import linkwork as lw

DT = 1 / 60


@pytest.mark.parametrize("name", RESTING)
def test_nothing_catches_on_a_flat_floor_of_any_kind(name, tmp_path):
    shape, lying, height, _ = RESTING[name]
    for floor in floors(tmp_path):
        world = lw.World()
        world.ground.add_shape(floor)
        shapes = [replace(shape, friction=0.0)]
        body = world.add_body(
            position=(-2, -1, height), orientation=lying, velocity=(4, 1.7, 0), shapes=shapes
        )
        for _ in range(60):
            world.step(DT)
            assert body.velocity == pytest.approx((4, 1.7, 0), abs=2e-3), floor
            assert body.position[2] == pytest.approx(height, abs=1e-4), floor


@pytest.mark.parametrize("name", ["sphere", "capsule", "wheel"])
def test_what_is_round_rolls_on_without_loss(name, tmp_path):
    shape, lying, radius, _ = RESTING[name]
    for floor in floors(tmp_path):
        world = lw.World()
        world.ground.add_shape(floor)
        body = world.add_body(position=(-2.5, 0.1, radius), orientation=lying, shapes=[shape])
        body.velocity, body.angular_velocity = (5, 0, 0), (0, 5 / radius, 0)
        for _ in range(60):
            world.step(DT)
            assert body.velocity == pytest.approx((5, 0, 0), abs=2e-3), floor
            assert body.position[2] == pytest.approx(radius, abs=1e-4), floor


@pytest.mark.parametrize("kind", ["sphere", "hull"])
def test_a_bullet_stays_in_a_box_of_thin_walls(kind):
    rng = np.random.default_rng(0)
    for restitution in (0.0, 0.8):
        world = lw.World(gravity=(0, 0, 0))
        world.ground.shapes = [
            lw.Box(2 - 1.999 * np.abs(side), pose=lw.Pose(side))
            for side in (*np.eye(3), *-np.eye(3))
        ]
        body = world.add_body(shapes=[random_shape(kind, rng, 0.05, restitution=restitution)])
        for _ in range(5):
            body.pose = lw.Pose((0, 0, 0), Rotation.random(rng=rng))
            body.velocity, body.angular_velocity = rng.normal(size=3) * 100, (0, 0, 0)
            for _ in range(20):
                world.step(DT)
                assert np.abs(body.com_position).max() < 1, restitution


@pytest.mark.parametrize(("scale", "origin"), [(1, 0), (1e-3, 0), (1e3, 0), (1, 1e6)])
def test_a_heap_of_all_shapes_settles_in_a_bowl_at_any_scale_and_place(scale, origin, tmp_path):
    rng, world = np.random.default_rng(1), lw.World(gravity=(0, 0, -9.81 * scale))
    path = terrain(tmp_path / "bowl.obj", lambda x, y: 0.3 * np.maximum(x * x + y * y - 2, 0))
    world.add_body(kind="static", position=[origin] * 3, shapes=[lw.Mesh(path, scale=scale)])
    for index in range(30):
        at = np.array((*rng.uniform(-1, 1, 2), 0.6 + 0.25 * index)) * scale + origin
        shapes = [random_shape(CONVEX[index % 5], rng, 0.4 * scale)]
        world.add_body(position=at, orientation=Rotation.random(rng=rng), shapes=shapes)
    world.step(DT, 480)
    heights = (world.poses[1:, 2] - origin) / scale
    mass = sum(body.mass for body in world.bodies.values())
    depth = -min(found.separations.min() for found in manifolds(world)) / scale
    print(heights.min(), heights.max(), depth, np.sqrt(2 * world.kinetic_energy / mass) / scale)
    assert heights.min() > 0 and heights.max() < 2
    assert depth < 5e-3
    assert np.sqrt(2 * world.kinetic_energy / mass) < 0.1 * scale


@pytest.mark.parametrize("heading", [0.0, 0.4, 0.785])
@pytest.mark.parametrize("on_slope", [False, True])
def test_a_can_tips_at_the_same_load_in_every_direction(heading, on_slope):
    """Where the line of the load leaves its cap: sideways force / weight = radius / height."""
    for ratio in (0.49, 0.51):
        sideways = 9.81 * ratio * np.array((np.cos(heading), np.sin(heading), 0))
        world = lw.World(gravity=sideways * on_slope - (0, 0, 9.81))
        world.ground.add_shape(lw.Plane(friction=2))
        can = world.add_body(position=(0, 0, 0.2), shapes=[lw.Cylinder(0.1, 0.4, friction=2)])
        for step in range(180):
            can.apply_force(sideways * can.mass * min(1, step / 30) * (not on_slope))
            world.step(DT)
        moved = np.linalg.norm(can.position - (0, 0, 0.2))
        assert moved < 1e-4 if ratio < 0.5 else moved > 0.2
