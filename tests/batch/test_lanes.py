"""A world on a lane is the world alone, whatever is on the other lanes."""

from functools import partial

import numpy as np
import pytest
from support import fleets
from support.fleets import arm_of, play, play_alone, random_inputs, state, walker
from support.measures import near

import linkwork as lw

COUNT = 11  # which fills no pack evenly
MODELS = {
    "gripper": (fleets.gripper, 0.004),
    "tumbler": (fleets.tumbler, 0.01),
    "quadruped": (fleets.standing, 0.004),
    "ant": (partial(walker, "ant"), 0.01),
    "humanoid": (partial(walker, "humanoid"), 0.003),
    "hopper": (partial(walker, "hopper"), 0.002),
    "cheetah": (partial(walker, "half_cheetah"), 0.01),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.mark.parametrize("before", [0, 200])
def test_a_lane_matches_the_world_alone(model, before):
    build, dt = model
    world = build()
    for _ in range(before):
        world.step(dt)
    batch = lw.Batch(world, COUNT)
    inputs = random_inputs(batch, 100)
    together = play(batch, inputs, dt)
    assert batch.on_lanes and not batch.failed.any()
    assert batch.time == near([world.time + 100 * dt] * COUNT, 1e-12)
    for row in (0, 5, COUNT - 1):
        assert together[row] == near(play_alone(world.fork(), inputs, dt, row), 1e-9)


def test_the_bits_do_not_depend_on_neighbours_place_or_threads(model):
    build, dt = model
    world, order = build(), np.random.default_rng(1).permutation(40)
    first = lw.Batch(world, 40, threads=1)
    inputs = random_inputs(first, 300)
    plain = play(first, inputs, dt)
    assert (
        play(lw.Batch(world, 40, threads=3), inputs, dt, order).tobytes() == plain[order].tobytes()
    )
    assert play(lw.Batch(world, 1), inputs, dt, [17]).tobytes() == plain[17].tobytes()


def test_many_steps_in_one_call_are_the_same_as_one_in_each(model):
    build, dt = model
    together, apart = lw.Batch(build(), COUNT, threads=2), lw.Batch(build(), COUNT, threads=1)
    for batch in (together, apart):
        play(batch, random_inputs(batch, 1), dt)
    together.step(dt, 250)
    assert play(apart, [{}] * 250, dt).tobytes() == state(together).tobytes()


def test_a_world_that_is_taken_out_goes_on_as_its_lane_does(model):
    build, dt = model
    batch = lw.Batch(build(), COUNT)
    inputs = random_inputs(batch, 250)
    play(batch, inputs[:205], dt)
    world = batch.world(-2)
    assert (world.time, state(arm_of(world)).tolist()) == (
        batch.time[-2],
        state(batch)[-2].tolist(),
    )
    for name in ("effort", "targets", "controls"):
        assert getattr(arm_of(world), name) == near(getattr(batch, name)[-2], 1e-12)
    later = [{}] * 5 + inputs[210:]
    assert play(batch, later, dt)[-2] == near(play_alone(world, later, dt, -2), 1e-9)


def test_states_that_are_set_are_settled_as_they_are_alone(model):
    build, dt = model
    world, random = build(), np.random.default_rng(2)
    batch = lw.Batch(world, COUNT)
    q, qd = (start + random.normal(0, 0.05, start.shape) for start in (batch.q, batch.qd))
    batch.set(q=q, qd=qd)
    inputs = random_inputs(batch, 50)
    arm_of(world).q, arm_of(world).qd = q[3], qd[3]
    assert play(batch, inputs, dt)[3] == near(play_alone(world, inputs, dt, 3), 1e-9)


@pytest.mark.parametrize("name", ["gripper", "tumbler", "quadruped"])
def test_each_world_has_its_own_parameters(name):
    build, dt = MODELS[name]
    world, scales = build(), np.linspace(0.5, 2.0, COUNT)
    batch, body, joint = lw.Batch(world, COUNT), list(world.bodies)[2], next(iter(world.joints))
    batch.bodies[body].mass = masses = scales * world.bodies[body].mass
    world.bodies[body].mass = masses[9]
    for option in ("damping", "armature", "friction_force", "max_effort"):
        setattr(batch.joints[joint], option, 0.3 * scales)
        setattr(world.joints[joint], option, 0.3 * scales[9])
        assert getattr(batch.joints[joint], option).T.reshape(-1, COUNT)[0] == near(0.3 * scales, 0)
    inputs = random_inputs(batch, 100)
    assert play(batch, inputs, dt)[9] == near(play_alone(world, inputs, dt, 9), 1e-9)
    assert batch.bodies[body].mass.tolist() == masses.tolist()
    copy = batch.world(9)
    assert copy.bodies[body].inertia == pytest.approx(world.bodies[body].inertia)
    assert copy.joints[joint].damping == world.joints[joint].damping
    assert copy.energy == pytest.approx(world.energy)


def test_a_lanes_contacts_carry_its_own_weight():
    world = fleets.standing()
    batch, trunk = lw.Batch(world, 3), arm_of(world).links[0].name
    batch.bodies[trunk].mass = (4.0, 8.0, 80.0)
    batch.step(0.004, 1500)
    for index in range(3):
        bodies = batch.world(index).bodies.values()
        lift = sum(body.contact_force[2] for body in bodies)
        assert lift == pytest.approx(9.81 * sum(body.mass for body in bodies), rel=1e-4)


def test_walkers_stay_within_their_limits_and_above_the_floor():
    for name, dt in (("ant", 0.01), ("humanoid", 0.003)):
        world = walker(name)
        batch, (lower, upper) = lw.Batch(world, 8), arm_of(world).limits[6:].T
        for index, arrays in enumerate(random_inputs(batch, 1000)):
            angles = play(batch, [arrays], dt)[:, 7 : 7 + len(lower)]
            assert (lower - 1e-8 <= angles).all() and (angles <= upper + 1e-8).all()
            if index % 100 == 99:
                assert all(contact.gap > -5e-3 for contact in batch.world(index % 8).contacts)
        assert not batch.failed.any()
