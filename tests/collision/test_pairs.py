"""Which shapes are paired, with what friction, and what a manifold keeps from step to step."""

import itertools

import numpy as np
import pytest
from support.solids import manifolds, meeting

import linkwork as lw


def ball(world, name, x=0.0, z=0.0, kind="dynamic", **options):
    return world.add_body(name, kind=kind, position=(x, 0, z), shapes=[lw.Sphere(1, **options)])


def test_the_broad_phase_finds_what_brute_force_does_whatever_came_before():
    rng, world, balls = np.random.default_rng(0), lw.World(gravity=(0, 0, 0)), []
    for turn in range(25):
        for _ in range(300 if turn == 0 else 3 * (turn % 5 == 0)):
            shape = lw.Sphere(rng.choice((0.1, 0.5, 3.0), p=(0.3, 0.68, 0.02)))
            balls.append(world.add_body(position=rng.uniform(-5, 5, 3), shapes=[shape]))
        if turn % 7 == 6:
            world.remove(balls.pop(rng.integers(len(balls))))
        for body in rng.choice(balls, 60):
            body.position = body.position + rng.normal(size=3) * rng.choice((0.02, 1.0))
        centres = np.array([body.position for body in balls])
        radii = np.array([body.shapes[0].radius for body in balls])
        gaps = np.linalg.norm(centres - centres[:, None], axis=2) - radii - radii[:, None]
        near = np.argwhere(np.triu(gaps < 0.02 * np.minimum(radii, radii[:, None]), 1))
        assert meeting(world) == {"-".join(sorted(balls[i].name for i in pair)) for pair in near}
        found = world._engine.find_manifolds(0.0)[["first_shape", "second_shape"]].tolist()
        assert found == sorted(found)


def test_no_pair_is_dropped_when_all_are_in_one_place():
    world = lw.World()
    for _ in range(150):
        ball(world, None)
    assert len(world._engine.find_manifolds(0.01)) == 150 * 149 // 2


def test_groups_and_masks_must_agree_both_ways():
    world = lw.World()
    ball(world, "a", group=1, mask=2)
    ball(world, "b", group=2, mask=1)
    ball(world, "c", group=2, mask=2)
    ball(world, "d", collide=False)
    ball(world, "e", mask=0)
    assert meeting(world) == {"a-b"}


def test_shapes_with_a_condim_need_only_one_way_and_meet_any_plain_shape():
    world = lw.World()
    ball(world, "a", group=1, mask=0, condim=3)
    ball(world, "b", group=1, mask=0, condim=3)
    ball(world, "c", group=4, mask=1, condim=3)
    ball(world, "d")
    ball(world, "e", mask=2)
    assert meeting(world) == {"a-c", "b-c", "a-d", "b-d", "c-d"}


@pytest.mark.parametrize(
    ("first", "second", "friction"),
    [
        ({}, {}, 0.4),
        ({"condim": 3}, {}, 0.4),
        ({"condim": 3}, {"condim": 3}, 0.8),
        ({"condim": 3}, {"condim": 1}, 0.8),
        ({"condim": 1}, {"condim": 1}, 0.0),
        ({"condim": 3, "priority": 1}, {"condim": 3}, 0.2),
        ({"condim": 3}, {"condim": 1, "priority": 2}, 0.0),
    ],
)
def test_the_friction_and_restitution_of_a_pair(first, second, friction):
    world = lw.World()
    ball(world, "a", friction=0.2, restitution=0.3, **first)
    ball(world, "b", friction=0.8, restitution=0.1, **second)
    (found,) = manifolds(world)
    assert (found.friction, found.restitution) == pytest.approx((friction, 0.3))


def test_a_pair_needs_a_body_that_can_be_pushed():
    world = lw.World()
    world.ground.add_shape(lw.Plane())
    ball(world, "a", kind="static")
    b = ball(world, "b", kind="kinematic")
    assert meeting(world) == set()
    b.kind = "dynamic"
    assert meeting(world) == {"a-b", "b-ground"}


@pytest.mark.parametrize("reduced", [False, True])
def test_a_joint_keeps_its_bodies_from_colliding_while_it_holds(reduced):
    world = lw.World()
    a, b = ball(world, "a"), ball(world, "b", 1)
    joint = world.add_joint(lw.Revolute(a, b, at=(0, 0, 0), axis=(0, 1, 0)), reduced=reduced)
    if reduced:
        joint.articulation.self_collision = True
    for change, expected in (
        ({}, set()),
        ({"collide": True}, {"a-b"}),
        ({"collide": False}, set()),
        ({"enabled": False}, {"a-b"}),
        ({"enabled": True}, set()),
    ):
        for name, value in change.items():
            setattr(joint, name, value)
        assert meeting(world) == expected
    world.remove(joint)
    world.add_force(lw.Spring(a, b, at=(0, 0, 0), child_at=(1, 0, 0), stiffness=1.0))
    assert meeting(world) == {"a-b"}


def test_self_collision_spares_links_that_are_welded_or_next_to_each_other():
    world = lw.World()
    world.ground.add_shape(lw.Plane())
    links = [ball(world, "a", kind="static"), *(ball(world, name) for name in "bcde")]
    for kind, (parent, child) in zip(
        (lw.Spherical, lw.Fixed, lw.Spherical, lw.Spherical), itertools.pairwise(links), strict=True
    ):
        joint = world.add_joint(kind(parent, child, at=(0, 0, 0)), reduced=True)
    floor = {f"{name}-ground" for name in "bcde"}
    assert meeting(world) == floor
    joint.articulation.self_collision = True
    assert meeting(world) == floor | {"a-d", "a-e", "b-e", "c-e"}


def test_bodies_pass_through_each_other_when_asked():
    world = lw.World()
    a, b, c = (ball(world, name) for name in "abc")
    a.passes_through = [b, c]
    assert (meeting(world), b.passes_through) == ({"b-c"}, (a,))
    b.passes_through = c
    assert (meeting(world), a.passes_through) == ({"a-b"}, (c,))
    world.remove(c)
    ball(world, "d")
    assert (meeting(world), a.passes_through) == ({"a-b", "a-d", "b-d"}, ())
    for bad, words in ((a, "own"), (c, "removed"), ("b", "a body"), (lw.World().ground, "another")):
        with pytest.raises(lw.ModelError, match=words):
            a.passes_through = [b, bad]
    assert a.passes_through == ()


def test_colliders_follow_the_edits_of_a_body():
    world = lw.World()
    world.ground.add_shape(lw.Plane())
    body = ball(world, "a", z=0.9)

    def depths():
        return sorted(-float(found.separations[0]) for found in manifolds(world))

    assert depths() == pytest.approx([0.1])
    body.add_shape(lw.Sphere(1, pose=lw.Pose((3, 0, -0.2))))
    assert depths() == pytest.approx([0.1, 0.3])
    body.center_of_mass, body.inertia = (1, 2, 3), [[2, 0.5, 0], [0.5, 2, 0], [0, 0, 3]]
    assert depths() == pytest.approx([0.1, 0.3])
    body.shapes = body.shapes[1:]
    assert depths() == pytest.approx([0.3])
    world.ground.shapes = ()
    assert depths() == []


def test_a_world_in_which_nothing_can_collide_loads_no_collision_code():
    world = lw.World()
    lw.models.robot_arm(world)
    world.add_body(shapes=[lw.Sphere(1, collide=False)])
    world.step(0.01)
    assert not world._engine._detectors
