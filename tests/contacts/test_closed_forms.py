"""Loose bodies against closed forms: exactly in clusters, and to first order in piles."""

import math
from functools import partial

import numpy as np
import pytest
from support.floors import ball, crate, depth, floored, run, tilted
from support.rig import WEIGHTLESS, G, Rig, X, turn

import linkwork as lw

SLAB = (1.0, 1.0, 0.2)


@pytest.fixture(params=[("auto", 1e-4), ("iterated", 1e-2)], ids=["cluster", "pile"])
def way(request, hertz):
    """What makes rigs, and the relative error that they are allowed."""
    joints, error = request.param
    return partial(floored, hertz, solver=lw.Realtime(joints=joints)), error


@pytest.mark.parametrize("heading", [0.0, 0.5, math.pi / 4])
@pytest.mark.parametrize("slope", [math.atan(0.49), math.atan(0.6), 0.9])
def test_a_slab_sticks_or_slides_alike_in_every_direction(way, slope, heading):
    make, error = way
    rig = make(gravity=tilted(slope, heading))
    slab = crate(rig, (0, 0, 0.1), SLAB)
    rate = max(0.0, G * (math.sin(slope) - 0.5 * math.cos(slope)))
    for time in (1, 2, 3):
        run(rig, 1)
        expected = rate * time**2 / 2 * np.array([math.cos(heading), math.sin(heading)])
        assert np.linalg.norm(slab.position[:2] - expected) < error * (rate * time**2 + 0.02)


def test_a_thrown_slab_stops_where_friction_says(way):
    make, error = way
    rig = make()
    slab = crate(rig, (0, 0, 0.1), SLAB, velocity=(3, 4, 0))
    run(rig, 2)
    # The last substep stops it short, by a part of mu g h^2.
    near = error + 0.5 * G * rig.dt**2
    assert slab.position[:2] == pytest.approx(np.array([3, 4]) * 5 / G, rel=error, abs=near)
    assert np.abs(slab.velocity).max() < 1e-6


@pytest.mark.parametrize(
    ("shape", "share"),
    [
        (lw.Sphere(0.1), 5 / 7),
        (lw.Cylinder(0.1, 0.3, pose=lw.Pose((0, 0, 0), (1, 1, 0, 0))), 2 / 3),
    ],
    ids=["sphere", "cylinder"],
)
def test_a_round_body_rolls_down_a_slope(way, shape, share):
    make, error = way
    rig = make(gravity=tilted(0.3))
    body = rig.world.add_body(position=(0, 0, 0.1), shapes=[shape])
    for time in (1, 2):
        run(rig, 1)
        assert body.position[0] == pytest.approx(share * G * math.sin(0.3) * time**2 / 2, rel=error)
        assert body.angular_velocity[1] * 0.1 == pytest.approx(body.velocity[0], rel=error)


def test_a_sliding_ball_ends_rolling_at_five_sevenths(way):
    make, error = way
    rig = make()
    body = ball(rig, (0, 0, 0.1), velocity=7 * X)
    run(rig, 1)
    assert body.velocity[0] == pytest.approx(5, rel=error)


@pytest.mark.parametrize("restitution", [0.3, 0.8, 1.0])
def test_each_bounce_keeps_the_square_of_the_restitution(way, restitution):
    make, error = way
    rig = make()
    body, heights = ball(rig, (0, 0, 2.1), restitution=restitution), []
    while len(heights) < 2:
        rig.world.step(rig.dt)
        if any(event.kind == "contact_end" for event in rig.world.events):
            heights.append(body.position[2] - 0.1 + body.velocity[2] ** 2 / (2 * G))
    assert heights == pytest.approx(
        [2 * restitution**2, 2 * restitution**4], rel=error, abs=error / 4
    )


def test_a_bouncing_ball_comes_to_rest(way):
    rig = way[0]()
    body = ball(rig, (0, 0, 1.1), restitution=0.7)
    run(rig, 4)
    assert abs(body.velocity[2]) < 1e-6


def test_two_balls_exchange_momentum(hertz):
    rig = Rig(hertz, gravity=WEIGHTLESS)
    light, heavy = ball(rig, -X, restitution=1, velocity=4 * X), ball(rig, (0, 0, 0), mass=3)
    run(rig, 1)
    assert (light.velocity[0], heavy.velocity[0]) == pytest.approx((-2, 2))


@pytest.mark.parametrize("scale", [1e-3, 1.0, 100.0])
def test_a_box_rests_evenly_on_its_corners_at_any_scale(hertz, scale):
    rig, mass = floored(hertz), 1000 * scale**3
    box = crate(rig, (0, 0, 0.501 * scale), np.full(3, scale), mass)
    run(rig, 1)
    assert box.position[2] == pytest.approx(0.5 * scale, rel=1e-6)
    assert box.contact_force / (mass * G) == pytest.approx((0, 0, 1), abs=1e-6)
    assert [contact.force[2] for contact in rig.world.contacts] == pytest.approx(
        [mass * G / 4] * 4, rel=1e-5
    )
    assert np.abs(box.acceleration).max() < 1e-4


def test_a_stack_of_ten_stands_for_a_minute(way):
    make, error = way
    rig = make()
    boxes = [crate(rig, (0.02 * (level % 3), 0, 0.5 + level)) for level in range(10)]
    run(rig, 60)
    assert np.linalg.norm(boxes[-1].position - (0, 0, 9.5)) < error
    assert rig.floor.contact_force[2] == pytest.approx(-10 * G, rel=1e-4)


def test_a_light_box_carries_a_very_heavy_one(hertz):
    rig = floored(hertz)
    crate(rig, (0, 0, 0.5))
    heavy = crate(rig, (0.1, 0, 1.6), mass=1e4)
    run(rig, 3)
    assert heavy.position == pytest.approx((0.1, 0, 1.5), abs=1e-4)
    assert rig.floor.contact_force[2] == pytest.approx(-10_001 * G, rel=1e-4)


def test_a_box_that_tips_over_an_edge_keeps_its_energy():
    rig = floored(500, friction=2)
    lean = turn((0, 1, 0), 0.5)
    box = crate(rig, lean.apply((-0.1, 0, 0.5)), (0.2, 1, 1), friction=2, orientation=lean)
    energy = rig.world.energy
    run(rig, 0.25)
    assert box.to_world((0.1, 0, -0.5)) == pytest.approx((0, 0, 0), abs=1e-5)
    assert rig.world.kinetic_energy > 0.02 * energy
    assert rig.world.energy == pytest.approx(energy, rel=1e-5)


def test_a_bullet_does_not_pass_through_a_sheet(way):
    rig = way[0](gravity=WEIGHTLESS)
    crate(rig, (3, 0, 2), (0.002, 2, 2), kind="static")
    bullet = ball(rig, (0, 0, 2), 0.01, velocity=500 * X)
    run(rig, 0.1)
    assert bullet.position[0] == pytest.approx(2.989, abs=1e-4)


def test_a_struck_ball_does_not_pass_through_a_sheet(hertz):
    rig = floored(hertz, gravity=WEIGHTLESS)
    crate(rig, (0.2, 0, 2), (0.002, 2, 2), kind="static")
    ball(rig, (-0.05, 0, 2), 0.02, mass=5, velocity=100 * X)
    target = ball(rig, (0, 0, 2), 0.02)
    run(rig, 0.1)
    assert target.position[0] < 0.2


def test_overlapping_boxes_part_gently(way):
    make, error = way
    rig = make()
    boxes = crate(rig, (0, 0, 0.3)), crate(rig, (0.1, 0, 0.8))
    for _ in range(round(1.5 / rig.dt)):
        rig.world.step(rig.dt)
        assert max(np.linalg.norm(box.velocity) for box in boxes) < 25 * error
    assert depth(rig.world) < error / 4


def test_a_box_that_is_wedged_between_walls_bears_no_growing_force(hertz):
    rig = floored(hertz)
    walls = [crate(rig, (side * 0.999, 0, 0.5), kind="static") for side in (-1, 1)]
    box = crate(rig, (0, 0, 0.5))
    run(rig, 5)
    assert np.linalg.norm(box.position - (0, 0, 0.5)) < 2e-3
    assert np.linalg.norm(walls[0].contact_force) < 10 * G


def test_a_kinematic_belt_takes_a_box_along(way):
    make, error = way
    rig = make()
    belt = crate(rig, (0, 0, 1), (20, 2, 0.2), kind="kinematic", velocity=(2, 0, 0))
    box = crate(rig, (0, 0, 1.2), SLAB)
    run(rig, 0.2)
    assert box.velocity[0] == pytest.approx(0.5 * G * 0.2, rel=error)
    run(rig, 1)
    assert box.velocity == pytest.approx(belt.velocity, abs=error)


def test_a_crowd_of_boxes_settles_and_rests_on_the_floor():
    rig, random = floored(), np.random.default_rng(0)
    places = np.indices((4, 4, 5)).reshape(3, -1).T * 0.9 + (0, 0, 0.5)
    boxes = [crate(rig, at, (0.5,) * 3, orientation=random.normal(size=4)) for at in places]
    run(rig, 8)
    assert min(box.position[2] for box in boxes) > 0.245
    assert depth(rig.world) < 5e-3
    assert rig.floor.contact_force[2] == pytest.approx(-len(boxes) * G, rel=1e-2)
