"""When rows are taken, and that taking them changes nothing."""

import math
import os
import signal
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linkwork as lw
from linkwork.model.results import simulate

G = 9.81
BALL = {"mass": 1.0, "inertia": (0.1, 0.1, 0.1)}


def falling():
    world = lw.World()
    world.add_body("ball", **BALL)
    return world


def state(world):
    speeds = [(*body.velocity, *body.angular_velocity) for body in world.bodies.values()]
    return world.time, world.poses.tolist(), speeds


@pytest.mark.parametrize(
    ("duration", "step", "output_step", "times"),
    [
        (0.3, 0.1, None, [0, 0.1, 0.2, 0.3]),
        (0.003, None, None, [0, 0.001, 0.002, 0.003]),
        (0.5, 0.1, 0.2, [0, 0.2, 0.4, 0.5]),
        (0.45, 0.1, 0.2, [0, 0.2, 0.4, 0.45]),
        (0.5, 0.1, 0.15, [0, 0.15, 0.3, 0.45, 0.5]),
        (0.15, 0.1, 0.04, [0, 0.04, 0.08, 0.12, 0.15]),
        (0.3, 0.1, 0.09999999995, [0, 0.1, 0.2, 0.3]),
        (0.05, 0.1, None, [0, 0.05]),
        (0.2, 0.1, 1e300, [0, 0.2]),
    ],
)
def test_rows_are_states_at_their_times(duration, step, output_step, times):
    world = falling()
    result = world.simulate(duration, step=step, output_step=output_step)
    assert result["t"] == pytest.approx(times, abs=1e-15)
    assert result["ball.R_z"] == pytest.approx(-G * np.square(times) / 2, abs=1e-14)
    assert world.time == result["t"][-1]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(0.01, 0.3), st.floats(0.005, 0.1), st.floats(0.005, 0.1), st.booleans())
def test_any_schedule_gives_evenly_spaced_rows_and_the_end(duration, step, output_step, callback):
    world = falling()
    if callback:
        world.during(0, 0.1, lambda t: None)
    times = world.simulate(duration, step=step, output_step=output_step, channels=[])["t"]
    assert times[:-1] == pytest.approx(output_step * np.arange(len(times) - 1), abs=1e-9)
    assert times[-1] == pytest.approx(duration, abs=1e-9)
    assert 0 < times[-1] - times[-2] < output_step + 1e-9


@pytest.mark.parametrize("output_step", [None, 0.05, 0.013, 0.004])
@pytest.mark.parametrize("channels", [None, ["rod.R_z"]])
@pytest.mark.parametrize("options", [{}, {"limits": (-1, 1), "friction_force": 0.2}])
def test_sampling_never_changes_the_physics(pendulum, output_step, channels, options):
    stepped, sampled = worlds = pendulum(**options), pendulum(**options)
    for world in worlds:
        tip = world.add_body("tip", position=(1, 0.2, 0), **BALL)
        world.add_joint(lw.Spherical(world.bodies["rod"], tip, at=(1, 0, 0)))
        tip.apply_force((0, 30, 0))
    stepped.step(0.01, steps=80)
    sampled.simulate(0.8, step=0.01, output_step=output_step, channels=channels)
    assert state(sampled) == state(stepped)


def workshop():
    """A redundant loop on a spring, a joint that breaks, a moving base and a scripted frame."""
    world = lw.World()
    corners = [(0, 0, 0), (0.6, 0, -0.8), (1.6, 0, -0.8), (1, 0, 0)]
    bars = [world.add_body(position=np.add(a, b) / 2, **BALL) for a, b in pairwise(corners)]
    for (parent, child), at in zip(
        pairwise([world.ground, *bars, world.ground]), corners, strict=True
    ):
        world.add_joint(lw.Revolute(parent, child, at=at, axis=(0, 1, 0)))
    world.add_force(lw.Spring(world.ground, bars[1], stiffness=20.0, damping=0.1))
    weight = world.add_body(position=(1.1, 0, -1.3), **BALL)
    world.add_joint(lw.Spherical(bars[1], weight, at=(1.1, 0, -0.8), break_force=10))
    base = world.add_body(kind="kinematic", position=(5, 0, 0), angular_velocity=(0, 0, 1))
    world.add_joint(lw.Spherical(base, world.add_body(position=(6, 0, 0), **BALL), at=(5.5, 0, 0)))
    hook = world.add_joint(
        lw.Spherical(world.ground, world.add_body(position=(0, 0, -1), **BALL), at=(0, 0, 0))
    )
    world.during(0.1, 0.5, lambda t: setattr(hook, "parent_frame", lw.Pose((t * t, 0, 0))))
    return world


@pytest.mark.parametrize("output_step", [0.01, 0.013, 0.004])
def test_sampling_changes_no_bit_of_a_busy_world(output_step):
    stepped, sampled = workshop(), workshop()
    stepped.step(0.01, steps=80)
    result = sampled.simulate(0.8, step=0.01, output_step=output_step)
    assert state(sampled) == state(stepped)
    assert [event[:2] for event in result.events] == [event[:2] for event in stepped.events]
    assert "break" in [event.kind for event in result.events]


@pytest.mark.parametrize("sliver", [1e-5, 1e-8, 1e-10])
def test_a_sliver_of_a_step_changes_a_row_by_a_sliver(pendulum, sliver):
    plain = pendulum().simulate(0.3, step=0.01, output_step=0.1)
    longer = pendulum().simulate(0.3 + sliver, step=0.01, output_step=0.1 + sliver)
    for channel in ("hinge.az.velocity", "hinge.reaction.force_z"):
        assert longer[channel] == pytest.approx(plain[channel], abs=1e-6 + 1e3 * sliver)


def test_the_first_row_is_assembled():
    world = falling()
    ends = {"parent_point": (0, 0, 0.1), "child_point": (0, 0, 0)}
    world.add_joint(lw.Spherical(world.ground, world.bodies["ball"], **ends))
    result = world.simulate(0.01)
    assert result["ball.R_z"] == pytest.approx(0.1, abs=1e-8)
    assert [(event.kind, event.time) for event in result.events] == [("assembled", 0)]


@pytest.mark.parametrize(("output_step", "rows"), [(0.01, 101), (0.003, 335)])
def test_a_break_is_reported_once_and_costs_no_row(pendulum, output_step, rows):
    result = pendulum(break_force=15).simulate(1, step=0.01, output_step=output_step)
    assert len(result) == rows
    (event,) = result.events
    force = np.hypot(result["hinge.reaction.force_x"], result["hinge.reaction.force_z"])
    assert event.kind == "break"
    assert (
        force[result["t"] < event.time - 0.01].all() and not force[result["t"] > event.time].any()
    )


def test_callbacks_run_once_a_step():
    world, calls = falling(), []
    world.during(0, 1, calls.append)
    world.simulate(0.25, step=0.1, output_step=0.03)
    assert calls == pytest.approx([0, 0.1, 0.2])


def test_a_removed_thing_reads_nan_and_not_its_successor(pendulum):
    world = pendulum()
    world.add_force(lw.Torque(world.bodies["rod"], (0, 1, 0), name="twist"))
    world.add_body("ball", **BALL)

    def replace(t):
        world.remove(world.bodies["rod"])
        world.add_joint(lw.Fixed(world.ground, world.add_body("rod", **BALL), at=(0, 0, 0)))

    world.during(0.2, 0.25, replace)
    result = world.simulate(0.5, step=0.1)
    for channel in ("rod.R_x", "hinge.dx.lambda", "hinge.gap", "twist.torque_y"):
        assert np.isnan(result[channel]).tolist() == [False] * 3 + [True] * 3
    assert result["ball.R_z"] == pytest.approx(-G * result["t"] ** 2 / 2)


@pytest.mark.parametrize("output_step", [0.02, 0.007])
def test_a_failed_run_keeps_its_rows(pendulum, output_step):
    world = pendulum(drive=lw.Motion("if_else(t < 0.105, 0, log(-t))"))
    with pytest.raises(lw.SimulationError, match="hinge") as caught:
        world.simulate(1, step=0.01, output_step=output_step)
    result = caught.value.result
    assert world.time == pytest.approx(0.1)
    assert result["t"] == pytest.approx(np.arange(0, 0.1001, output_step))
    assert np.isfinite(result.to_pandas().to_numpy()).all()


def test_ctrl_c_keeps_the_rows_and_the_world_goes_on():
    world = falling()

    def interrupt(share):
        if share > 0.5:
            os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            simulate(world, 1.0, progress=interrupt)
    finally:
        signal.signal(signal.SIGINT, previous)
    result = caught.value.result
    assert result["t"][-1] == world.time == pytest.approx(0.5, abs=0.02)
    assert world.simulate(0.1)["ball.R_z"][0] == result["ball.R_z"][-1]


def test_progress_rises_to_one(pendulum):
    watched, plain, shares = pendulum(), pendulum(), []
    result = simulate(watched, 1.0, output_step=0.007, progress=shares.append)
    assert 100 < len(shares) < 300 and (np.diff(shares) > 0).all() and shares[-1] == 1
    assert (result["rod.R_z"] == plain.simulate(1.0, output_step=0.007)["rod.R_z"]).all()


def test_a_files_settings_are_the_defaults():
    world = falling()
    world._settings.end_time, world._settings.step, world._settings.output_step = 1.0, 0.1, 0.3
    world.step(0.2)
    assert world.simulate()["t"] == pytest.approx([0.2, 0.5, 0.8, 1.0])
    with pytest.raises(lw.ModelError, match="has reached its end_time"):
        world.simulate()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"duration": None}, "give a duration"),
        ({"duration": -1}, "duration must be"),
        ({"duration": math.inf}, "duration must be"),
        ({"step": 0}, "step must be"),
        ({"output_step": math.nan}, "output_step must be"),
        ({"output_step": 1e-9}, "1,000,000,001 rows"),
        ({"step": 5e-324, "output_step": 0.1}, "Use a longer step"),
        ({"channels": ["ball.R_zz"]}, "Did you mean 'ball.R_z'"),
        ({"channels": ["bal.*"]}, r"no channel 'bal\.\*'"),
        ({"channels": [1]}, "channels must be"),
    ],
)
def test_a_refused_run_changes_nothing(arguments, message):
    world = falling()
    ends = {"parent_point": (0, 0, 0.1), "child_point": (0, 0, 0)}
    world.add_joint(lw.Spherical(world.ground, world.bodies["ball"], **ends))
    before = state(world)
    with pytest.raises(lw.ModelError, match=message):
        world.simulate(**{"duration": 1.0, **arguments})
    assert state(world) == before
