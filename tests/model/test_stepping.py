import math
import subprocess
import sys

import numpy as np
import pytest

import linkwork as lw


@pytest.mark.parametrize(
    "arguments",
    [(0,), (-0.1,), (math.nan,), (math.inf,), ("1",), (0.1, 0), (0.1, 1.5), (0.1, 2**70)],
)
def test_bad_steps_are_refused(world, arguments):
    with pytest.raises(lw.ModelError, match="step"):
        world.step(*arguments)
    assert world.time == 0


def test_any_kind_of_number_will_do(world):
    world.step(1, np.int32(2))
    world.step(np.float32(0.5))
    assert world.time == 2.5


def test_a_long_call_takes_every_step(world, hinge):
    world.step(1e-3, 50_000)
    assert world.time == pytest.approx(50, abs=1e-12)


def test_the_solver_sets_the_substeps(world, hinge):
    world.solver = lw.Realtime(substeps=7, joints="direct")
    world.step(0.01)
    assert world.substeps == 7


@pytest.mark.parametrize(
    "options", [{"substeps": 0}, {"joints": "drect"}, {"sleep": 1.5}, {"threads": 0}]
)
def test_bad_solvers_are_refused(options):
    with pytest.raises(lw.ModelError, match="Realtime"):
        lw.Realtime(**options)


@pytest.mark.parametrize("calls, steps", [(1, 100), (100, 1)])
def test_during_calls_before_each_step_of_its_span(world, calls, steps):
    times = []
    world.during(0.3, 0.6, times.append)
    for _ in range(calls):
        world.step(0.01, steps)
    assert times == pytest.approx(np.arange(30, 60) / 100)


def test_a_callback_may_edit_the_world_and_remove_itself(space):
    body = space.add_body(mass=1)

    def push(t):
        body.apply_force((1, 0, 0))
        if t > 0.25:
            span.remove()

    span = space.during(0, math.inf, push)
    space.step(0.1, 10)
    assert body.velocity[0] == pytest.approx(0.4) and not span.alive


@pytest.mark.parametrize(
    "call", [lambda w: w.step(0.1), lw.World.assemble, lambda w: w.simulate(1)]
)
def test_a_callback_cannot_step(world, call):
    span = world.during(0.1, 1, lambda t: call(world))
    with pytest.raises(lw.ModelError, match="callback"):
        world.step(0.1, 5)
    world.remove(span)
    world.step(0.1)
    assert world.time == pytest.approx(0.2)


def test_events_are_those_of_the_last_call(world, hinge):
    hinge.limits = (-1, 0.5)
    world.step(0.01, 100)
    assert [(event.kind, event.joint) for event in world.events] == [("limit", hinge)]
    assert 0.2 < world.events[0].time < 0.3
    world.step(0.01)
    assert world.events == []


def test_joints_that_cannot_close_give_way_with_one_warning(world):
    bob = world.add_body(mass=1)
    for name, x in (("left", -1), ("right", 1)):
        world.add_joint(lw.Distance(world.ground, bob, at=(x, 0, 0), length=0.8, name=name))
    with pytest.warns(lw.LinkworkWarning, match="'left', 'right'") as caught:
        world.step(0.01, 50)
    assert len(caught) == 1 and "softened" in {event.kind for event in world.events}
    world.joints["left"].tolerance = 1e-3
    with pytest.raises(lw.SimulationError, match=r"t = 0\.5 s.*'left'.*tolerance"):
        world.step(0.01)
    assert world.time == 0.5


@pytest.mark.parametrize(
    "options, message",
    [
        ({"drive": lw.Motion("sqrt(0.505 - t) - sqrt(0.505)")}, "no finite value"),
        ({"drive": lw.Motion("t"), "limits": (-1, 0.505)}, "past a limit"),
    ],
)
def test_a_motion_that_fails_late_is_bad_input_and_keeps_the_last_state(
    space, wheel, options, message
):
    for name, value in options.items():
        setattr(wheel, name, value)
    with pytest.raises(lw.SimulationError, match=f"'wheel'.*{message}") as caught:
        space.step(0.01, 100)
    assert isinstance(caught.value, lw.ModelError) and space.time == pytest.approx(0.5)


def test_a_diverging_body_is_named(world, rod):
    world.add_force(lw.Force(rod, (1e308, 0, 0)))
    with pytest.raises(lw.SimulationError, match="'rod'"):
        world.step(10.0)
    assert np.isfinite(world.poses).all()


def test_importing_loads_no_heavy_library():
    heavy = "{'scipy', 'numba', 'pydantic', 'rich', 'trimesh', 'ruamel'}"
    code = f"import sys, linkwork; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "arguments", [(0.0,), (-1.0,), (math.nan,), (math.inf,), (0.1, 0), (0.1, 2**70), (0.1, True)]
)
def test_a_running_world_refuses_a_bad_step_as_a_new_one_does(arguments):
    world = lw.World()
    world.step(0.25), world.step(0.25)
    with pytest.raises(lw.ModelError):
        world.step(*arguments)
    assert world.time == 0.5
