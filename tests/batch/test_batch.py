"""A batch's interface, on lanes and one world at a time."""

import gc
import pickle
import threading

import numpy as np
import pytest
from support import fleets
from support.fleets import play, random_inputs, state
from support.measures import near
from support.rig import ORIGIN, G, Rig, X, Z

import linkwork as lw

COUNT, DT = 5, 0.004


@pytest.fixture(params=[fleets.gripper, fleets.standing, fleets.workshop])
def batch(request):
    batch = lw.Batch(request.param(), COUNT, threads=2)
    assert batch.on_lanes == (request.param is not fleets.workshop)
    return batch


def everything(batch):
    names = ("q", "qd", "effort", "targets", "controls", "time", "failed")
    return np.column_stack([getattr(batch, name) for name in names])


def test_a_reset_takes_only_its_worlds_back_to_the_start(batch):
    start, inputs, mask = everything(batch), random_inputs(batch, 40), np.arange(COUNT) % 2 == 0
    first = play(batch, inputs, DT)
    ended = everything(batch)
    batch.reset(mask)
    assert everything(batch).tolist() == np.where(mask[:, None], start, ended).tolist()
    assert play(batch, inputs, DT)[mask].tobytes() == first[mask].tobytes()


def test_a_state_is_given_for_the_chosen_worlds_for_every_world_or_once(batch):
    qd = np.arange(batch.qd.size).reshape(batch.qd.shape) / 100
    batch.set(qd=qd, where=np.arange(COUNT) == 1)
    batch.set(qd=qd[:2], where=[4, 2])
    batch.reset([3], qd=qd[4])
    assert batch.qd == near([0 * qd[0], qd[1], qd[1], qd[4], qd[0]], 1e-12)


@pytest.mark.parametrize("name", ["qd", "effort"])
@pytest.mark.parametrize("size", [1e20, 1e200])
def test_a_failure_stays_in_its_world(batch, name, size):
    calm = play(batch, [{}] * 20, DT)
    batch.reset()
    batch.step(DT, 10)
    values = np.array(getattr(batch, name))
    values[2] = size
    batch.set(qd=values, where=[2]) if name == "qd" else setattr(batch, name, values)
    q, others = batch.q[2], [0, 1, 3, 4]
    batch.step(DT, 10)
    assert (batch.q[2], batch.time[2]) == (near(q, 1e-12), near(10 * DT, 1e-12))
    assert batch.failed.tolist() == [False, False, True, False, False]
    assert state(batch)[others].tobytes() == calm[others].tobytes()
    assert np.isfinite(batch.q).all()
    batch.reset(batch.failed)
    batch.step(DT, 20)
    assert not batch.failed.any() and state(batch)[2].tobytes() == calm[2].tobytes()


def test_bad_input_is_refused_and_changes_nothing(batch):
    batch.step(DT)
    before, body, joint = everything(batch), *(list(m)[1] for m in (batch.bodies, batch.joints))
    for name in ("q", "qd", "effort", "targets"):
        good = getattr(batch, name)
        spoilt = np.where(np.arange(COUNT)[:, None] == 3, np.nan, good + 0.1)
        for bad, said in (
            (good[:, 1:], "shape"),
            (good[1:], "shape"),
            (spoilt, rf"{name}\[3, 0\] must be finite"),
            (good.astype(str), "numbers"),
            ([[1.0], [1.0, 2.0]], "numbers"),
            (None, "numbers"),
        ):
            with pytest.raises(lw.ModelError, match=said):
                setattr(batch, name, bad)
    for call in (
        lambda: batch.set(q=batch.q + 0.1, qd=batch.qd * np.nan),
        lambda: batch.reset(qd=batch.qd[:2]),
        lambda: batch.reset([True, False]),
        lambda: batch.reset([COUNT]),
        lambda: batch.reset([0.5]),
        lambda: batch.reset([1, 1]),
        lambda: batch.step(0.0),
        lambda: batch.step(DT, 0),
        lambda: batch.world(COUNT),
        lambda: setattr(batch.bodies[body], "mass", [1.0, 2.0]),
        lambda: setattr(batch.bodies[body], "mass", [1, 1, 0, 1, 1]),
        lambda: setattr(batch.joints[joint], "damping", [1, 1, -1, 1, 1]),
        lambda: setattr(batch.joints[joint], "damping", np.nan),
        lambda: setattr(batch.joints[joint], "dampening", 1.0),
    ):
        with pytest.raises(lw.ModelError):
            call()
    assert everything(batch).tolist() == before.tolist()
    with pytest.raises(ValueError, match="read-only"):
        batch.q[0, 0] = 1.0
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(batch)


@pytest.mark.parametrize("build", [fleets.gripper, fleets.workshop])
def test_a_count_beyond_memory_is_refused_with_its_size(build):
    with pytest.raises(lw.ModelError, match=r"would need [\d,.]+ GB"):
        lw.Batch(build(), 10**12)
    for count, threads in ((0, 1), (2.5, 1), (2, 0)):
        with pytest.raises(lw.ModelError, match="whole number"):
            lw.Batch(build(), count, threads=threads)


def test_a_quaternion_is_scaled_and_may_not_be_zero():
    batch = lw.Batch(fleets.tumbler(), 2)
    q = batch.q
    batch.q = np.column_stack((q[:, :3], 3 * q[:, 3:7], q[:, 7:]))
    assert batch.q == near(q, 1e-15)
    with pytest.raises(lw.ModelError, match="quaternion"):
        batch.q = 0 * q
    with pytest.raises(lw.ModelError, match="Drive"):
        batch.targets = q


def test_the_world_is_left_as_it_was_and_its_edits_do_not_reach_the_batch():
    world = fleets.gripper()
    before, batch = world.state_hash(), lw.Batch(world, 2)
    batch.step(DT, 10)
    assert world.state_hash() == before
    world.gravity = ORIGIN
    fresh = lw.Batch(fleets.gripper(), 2)
    assert play(batch, [{}] * 10, DT).tobytes() == play(fresh, [{}] * 20, DT).tobytes()


def test_forks_have_the_bits_of_the_world_alone():
    world = fleets.workshop()
    batch, arms = lw.Batch(world, 3), list(world.articulations.values())
    batch.bodies["ball"].mass = (1.0, 2.0, 3.0)
    batch.reset()
    world.bodies["ball"].mass = 3.0
    batch.step(DT, 150)
    world.step(DT, 150)
    ball = world.bodies["ball"]
    expected = np.concatenate([*(arm.q for arm in arms), ball.position, ball.orientation])
    assert batch.q[2].tolist() == expected.tolist()
    assert batch.world(2).state_hash() == world.state_hash()


def test_the_effort_of_a_free_body_acts_until_it_is_reassigned():
    rig = Rig()
    rig.block(mass=2.0, inertia=0.5)
    batch = lw.Batch(rig.world, 2)
    batch.effort = [[0, 0, 2 * G, 0, 0, 1], [4, 0, 0, 0, 0, 0]]
    batch.step(0.01, 100)
    assert batch.qd == near([[0, 0, 0, 0, 0, 2], [2, 0, -G, 0, 0, 0]], 1e-9)
    assert batch.effort[1].tolist() == [4, 0, 0, 0, 0, 0]


def test_a_joint_may_break_in_some_worlds():
    rig = Rig(reduced=True)
    _, weak, last = rig.chain([-Z * i for i in range(4)])
    weak.break_force = 100.0
    batch = lw.Batch(rig.world, 2)
    batch.bodies[last.child.name].mass = (1.0, 20.0)
    batch.step(0.01, 10)
    batch.effort = [0.0, 0.0, 1.0]
    batch.step(0.01, 10)
    assert [batch.world(i).joints[weak.name].broken for i in range(2)] == [False, True]
    assert batch.q[1] == near([0.0, 0.0, batch.world(1).joints[last.name].position], 1e-12)
    batch.reset()
    assert not batch.world(1).joints[weak.name].broken


@pytest.mark.parametrize(
    "spoil",
    [
        lambda world: setattr(world, "solver", lw.Precise(step=DT)),
        lambda world: setattr(world.joints["joint0"], "drive", lw.Motion("0.2 * sin(t)")),
        lambda world: setattr(world.joints["joint0"], "limit_softness", lw.Softness(hertz=20)),
        lambda world: world.bodies["link2"].apply_force(X),
        lambda world: world.add_body(kind="kinematic", velocity=X),
    ],
)
def test_what_lanes_lack_is_stepped_one_at_a_time(spoil):
    world = fleets.gripper()
    spoil(world)
    batch = lw.Batch(world, 2)
    batch.step(DT, 10)
    world.step(DT, 10)
    assert not batch.on_lanes and batch.q[1].tolist() == fleets.arm_of(world).q.tolist()


def test_the_threads_end_with_the_batch():
    gc.collect()
    before, batch = set(threading.enumerate()), lw.Batch(fleets.standing(), 64, threads=3)
    batch.step(DT, 50)
    started = set(threading.enumerate()) - before
    del batch
    gc.collect()
    for thread in started:
        thread.join(10.0)
    assert len(started) == 2 and not any(thread.is_alive() for thread in started)
