"""Contacts, their events and their channels, and that reading them changes nothing."""

import numpy as np
import pytest
from support.floors import ball, crate, floored, jumble, run
from support.rig import G

import linkwork as lw


def kinds(events):
    return [event.kind for event in events]


def test_a_contact_names_its_bodies_point_normal_and_force():
    rig = floored()
    body = ball(rig, (1, 2, 0.1), mass=3)
    run(rig, 0.1)
    (contact,) = rig.world.contacts
    assert contact.bodies == (rig.floor, body)
    assert contact.point == pytest.approx((1, 2, 0), abs=1e-9)
    assert contact.normal == pytest.approx((0, 0, 1))
    assert contact.force == pytest.approx((0, 0, 3 * G))
    assert contact.gap == pytest.approx(0, abs=1e-9)
    assert not contact.force.flags.writeable and not body.contact_force.flags.writeable
    rig.world.remove(body)
    assert rig.world.contacts == [] and not rig.floor.contact_force.any()


@pytest.mark.parametrize("joints", ["auto", "iterated"])
def test_the_contact_force_is_the_change_of_momentum(joints):
    rig = floored(solver=lw.Realtime(joints=joints), restitution=0.5)
    box = crate(rig, (0, 0, 1.5), mass=2, orientation=(1, 0.2, 0.1, 0), velocity=(1, 0, 0))
    for _ in range(120):
        before = box.velocity
        rig.world.step(rig.dt)
        gained = 2 * ((box.velocity - before) / rig.dt - rig.world.gravity)
        assert box.contact_force == pytest.approx(gained, abs=1e-6)


@pytest.mark.parametrize("joints", ["auto", "iterated"])
def test_bodies_begin_and_cease_to_touch_once_by_however_many_shapes(joints):
    rig = floored(solver=lw.Realtime(joints=joints))
    feet = [lw.Sphere(0.1, pose=lw.Pose((x, 0, 0))) for x in (-0.3, 0.3)]
    body = rig.world.add_body(position=(0, 0, 1.1), shapes=feet)
    run(rig, 2)
    (event,) = rig.world.events
    assert (event.kind, event.joint, event.bodies) == ("contact_begin", None, (rig.floor, body))
    assert 0 <= event.time - (2 / G) ** 0.5 <= rig.dt
    body.velocity = (0, 0, 2)
    assert kinds(rig.world.simulate(1, step=rig.dt, output_step=0.025).events) == [
        "contact_end",
        "contact_begin",
    ]
    rig.world.step(rig.dt)
    assert rig.world.events == []


def test_an_event_keeps_its_body_when_that_is_removed():
    rig = floored()
    body = ball(rig, (0, 0, 0.1))
    rig.world.step(rig.dt, 2)
    body.velocity = (0, 0, 5)
    rig.world.step(rig.dt)
    rig.world.remove(body)
    ball(rig, (5, 0, 1))
    assert [event.bodies[1] for event in rig.world.events] == [body]


def test_a_body_that_is_lifted_away_reads_as_falling():
    rig = floored()
    body = ball(rig, (0, 0, 0.1))
    run(rig, 0.1)
    body.position = (0, 0, 1)
    assert body.acceleration == pytest.approx((0, 0, -G))


def test_simulate_records_the_contact_force():
    rig = floored()
    ball(rig, (0, 0, 0.1), name="ball")
    result = rig.world.simulate(0.1, step=0.01)
    assert result["ball.contact_force_z"][1:] == pytest.approx(G)
    assert result["ball.Rddot_z"][1:] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("seed", [2, 5])
def test_reading_sampling_and_spare_memory_change_no_bit(seed):
    plain, read, sampled = (jumble(seed).world for _ in range(3))
    plain.assemble()  # as simulate does
    read.assemble()
    plain.step(1 / 60, 90)
    for _ in range(90):
        read.step(1 / 60)
        _ = read.contacts, read.energy, [joint.reaction for joint in read.joints.values()]
    sampled.simulate(1.5, step=1 / 60, output_step=0.07)
    assert [np.array_equal(plain.poses, other.poses) for other in (read, sampled)] == [True, True]


def test_a_world_without_colliding_shapes_loads_no_contact_code():
    world = lw.World()
    world.add_body(shapes=[lw.Sphere(1, collide=False)])
    world.add_body(shapes=[lw.Sphere(1, collide=False)])
    world.step(0.01)
    assert world.contacts == [] and not world.ground.contact_force.any()
    assert not world._engine._movers and not world._engine._detectors
