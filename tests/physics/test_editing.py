"""A running world can be edited in any order, and reads are always current."""

import math
from itertools import permutations

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, G, X, Y, Z, attitude, turn

import linkwork as lw


def test_removing_a_link_drops_the_rest_still_joined(rig):
    joints = rig.chain([-i * Z for i in range(6)])
    links = [joint.child for joint in joints]
    rig.run(0.5)
    rig.world.remove(links[2])
    assert [joint.alive for joint in joints] == [True, True, False, False, True]
    assert joints[0].reaction.force == near(2 * G * Z, 1e-8)
    rig.run(0.5)
    for link in links[3:]:
        assert link.velocity == near(-G / 2 * Z, 1e-8)
    assert rig.gap() < 1e-8


@pytest.mark.parametrize("parents", [(-1, 0, 1, 2, 3), (-1, 0, 0, 1, 1)], ids=["chain", "tree"])
def test_bodies_can_be_removed_in_every_order(build, hertz, parents):
    for order in permutations(range(5)):
        rig, links, joints = build(hertz), [], []
        for parent in parents:
            above = links[parent] if parent >= 0 else rig.ground
            links.append(rig.block(above.position - Z))
            joints.append(rig.join(lw.Spherical, above, links[-1], at=above.position - Z / 2))
        for index in order:
            rig.step()
            rig.world.remove(links[index])
            hung = {-1}
            for link, parent in enumerate(parents):
                if parent in hung and links[link].alive:
                    hung.add(link)
                elif links[link].alive:
                    assert abs(links[link].acceleration + G * Z).max() < 1e-7
            if joints[0].alive:
                assert joints[0].reaction.force[2] == pytest.approx(G * (len(hung) - 1))
        rig.step()
        assert not rig.world.joints


def test_a_stale_joint_does_not_attach_to_a_new_body(space):
    a, b = space.block(ORIGIN), space.block(X)
    weld = space.join(lw.Fixed, a, b)
    space.step()
    space.world.remove(a)
    c = space.block(5 * X)
    space.run(1.0)
    assert np.array([b.position, c.position]) == near([X, 5 * X], 0)
    assert not b.joints
    assert not c.joints
    for stale in (lambda: a.position, lambda: weld.reaction, lambda: lw.Fixed(a, c)):
        with pytest.raises(lw.ModelError):
            stale()


def test_poses_do_not_lag_behind_joint_values(space):
    hinge = space.lever(drive=lw.Motor(1.0))
    _, reads = space.trace(7.0, lambda: (hinge.position, *hinge.child.to_world(X / 2)))
    q = reads[:, 0]
    assert reads[:, 1:].T - np.array([np.cos(q), 0 * q, -np.sin(q)]) == near(
        np.zeros((3, len(q))), 1e-10
    )
    hub = space.wheel(speed=1.0)
    _, reads = space.trace(7.0, lambda: (hub.position, *hub.child.to_world(X)[:2]))
    assert near([np.cos(reads[:, 0]), np.sin(reads[:, 0])], 1e-12) == reads[:, 1:].T


def test_joint_values_follow_an_assigned_pose_at_once(space):
    body = space.block()
    hinge = space.tie(lw.Revolute, space.ground, body, axis=Z)
    body.orientation, body.angular_velocity = turn(Z, 0.7), 2 * Z
    assert (hinge.position, hinge.velocity) == near((0.7, 2.0), 1e-12)
    assert body.to_world(X) == near((math.cos(0.7), math.sin(0.7), 0), 1e-12)


def test_a_disabled_joint_carries_nothing_and_catches_its_body_again(rig):
    slide = rig.carriage(drive=lw.Motor(0.0))
    slide.enabled = False
    assert slide.reaction.force == near(ORIGIN, 0)
    rig.run(0.5)
    slide.enabled = True
    rig.run(0.5)
    assert slide.child.position == near(-G / 8 * Z, 1e-8)
    assert slide.reaction.force == near(G * Z, 1e-8)


def test_a_joint_added_between_moving_bodies_keeps_their_momentum(space):
    a = space.block(velocity=Y, angular_velocity=X)
    b = space.block(X, 3.0, (0.1, 0.2, 0.25), velocity=-Y + Z)
    space.run(0.25)
    before = space.momentum()
    space.join(lw.Fixed, a, b)
    space.run(1.0)
    assert space.momentum() == near(before, 1e-8)
    assert a.angular_velocity == near(b.angular_velocity, 1e-8)


def test_mass_and_gravity_can_change_while_running(rig):
    hinge = rig.pendulum(0.0)
    rig.run(0.1)
    hinge.child.mass, rig.world.gravity = 4.0, -2 * Z
    assert hinge.reaction.force == near(8 * Z, 1e-8)
    rig.run(0.1)
    assert hinge.reaction.force == near(8 * Z, 1e-8)


def test_a_body_that_is_made_static_holds_and_lets_go_again(rig):
    upper = rig.block()
    ball = rig.tie(lw.Spherical, upper, rig.block(-Z), at=-Z / 2)
    upper.kind = "static"
    rig.run(0.5)
    assert ball.reaction.force == near(G * Z, 1e-8)
    upper.kind = "dynamic"
    rig.run(0.5)
    assert ball.child.velocity == near(-G / 2 * Z, 1e-8)


def test_a_kinematic_body_moves_by_its_velocity_whatever_it_carries(rig):
    table = rig.world.add_body(kind="kinematic", velocity=0.5 * Z, angular_velocity=2 * Z)
    load = rig.block(X, 1e4, velocity=2 * Y + 0.5 * Z, angular_velocity=2 * Z)
    weld = rig.tie(lw.Fixed, table, load)
    t, reads = rig.trace(2.0, lambda: (*load.position, *weld.reaction.local_force / 1e4))
    assert near([np.cos(2 * t), np.sin(2 * t), t / 2], 1e-8) == reads[:, :3].T
    assert abs(reads[:, 3:] - (-4, 0, G)).max() < 1e-6
    assert table.position == near(Z, 1e-12)


def test_a_pendulum_on_a_steadily_moving_support_swings_as_on_a_still_one(build, hertz):
    def swing(velocity):
        rig = build(hertz)
        cart = rig.world.add_body(kind="kinematic", velocity=velocity)
        hinge = rig.tie(lw.Revolute, cart, rig.bob(X, velocity=velocity), at=ORIGIN, axis=Y)
        return rig.trace(2.0, lambda: (hinge.position, *hinge.reaction.force))[1]

    assert swing((30, 2, -5)) == near(swing(ORIGIN), 1e-6)


def test_a_frame_that_is_moved_each_step_carries_its_body_at_the_right_speed(rig):
    body = rig.block(mass=2.0)
    fixture = rig.tie(lw.Fixed, rig.ground, body)

    def script(t):
        end = t + rig.dt
        fixture.parent_frame = lw.Pose(0.2 * end * X, turn(Z, 0.5 * end))

    rig.world.during(0.0, 1.0, script)
    rig.step()
    for _ in range(round(0.9 / rig.dt)):
        rig.step()
        assert not rig.world.events
        assert body.position == near(0.2 * rig.world.time * X, 1e-9)
        assert (*body.velocity, *body.angular_velocity) == near((0.2, 0, 0, 0, 0, 0.5), 1e-7)
        assert fixture.reaction.force == near(2 * G * Z, 1e-6)
    rig.run(0.5)
    assert (*body.position, *attitude(body).as_rotvec()) == near((0.2, 0, 0, 0, 0, 0.5), 1e-9)
    assert body.velocity == near(ORIGIN, 1e-9)


def test_a_swept_pivot_swings_its_pendulum_as_a_kinematic_one_does(build, hertz):
    swept, carried = build(hertz), build(hertz)
    cart = carried.world.add_body(kind="kinematic", velocity=X)
    reference = carried.tie(lw.Spherical, cart, carried.bob(-Z), at=ORIGIN)
    ball = swept.tie(lw.Spherical, swept.ground, swept.bob(-Z), at=ORIGIN)
    swept.world.step(1e-9)

    def script(t):
        ball.parent_frame = lw.Pose((t + swept.dt) * X)

    swept.world.during(0.0, 9.0, script)
    _, path = swept.trace(2.0, lambda: ball.child.position)
    assert path == near(carried.trace(2.0, lambda: reference.child.position)[1], G * swept.dt**2)


def test_a_winch_that_shortens_a_strut_lifts_its_load(rig):
    strut = rig.tie(lw.Distance, rig.ground, rig.bob(-2 * Z, 3.0), at=ORIGIN)
    rig.step()
    for _ in range(round(1 / rig.dt)):
        strut.length -= 0.5 * rig.dt
        rig.step()
    assert strut.child.position == near(-1.5 * Z, 1e-8)
    assert strut.reaction.force == near(3 * G * Z, 1e-6)
