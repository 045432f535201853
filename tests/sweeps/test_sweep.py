"""Sweeps from Python, on local processes and on executors."""

import math
import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import linkwork as lw

DROP = """\
model: drop
gravity: [0, 0, =-g]
parameters: {g: 10, mass: 1}
bodies:
  ball: {mass: =mass, inertia: [0.1, 0.1, 0.1]}
joints:
  rail: {type: prismatic, body1: ball, axis: [0, 0, 1], limits: [-4, 1]}
solver: {type: realtime, end_time: 1, step: 0.01, output_step: 0.1}
"""


@pytest.fixture
def functions():
    """A model and a measure that are closures. The case g = 13 kills its process."""

    def model(g, mass=1.0):
        if g == 13:
            os._exit(1)
        world = lw.World(gravity=(0, 0, -g))
        world.add_body("ball", mass=mass)
        return world

    def fallen(world):
        world.step(0.1, 10)
        return -world.bodies["ball"].position[2]

    return model, fallen


def test_a_grid_runs_in_order_and_a_failure_or_a_death_stays_in_its_case(functions):
    model, fallen = functions
    shares = []
    runs = lw.sweep(
        model, {"g": [2, 13, 4], "mass": [1, -1]}, measure=fallen, progress=shares.append
    )
    assert [tuple(run.parameters.values()) for run in runs] == [
        (g, mass) for g in (2, 13, 4) for mass in (1, -1)
    ]
    assert [run.value for run in runs] == pytest.approx([1, None, None, None, 2, None])
    assert [run.error is None for run in runs] == [True, False, False, False, True, False]
    assert isinstance(runs[1].error, lw.ModelError)
    assert shares == pytest.approx([done / 6 for done in range(1, 7)])


def tilted(g):
    return lw.World(gravity=(0, g, 0))


def test_a_function_travels_though_its_module_cannot_be_imported():
    assert lw.sweep(tilted, [{"g": 2}], measure=lambda world: world.gravity[1])[0].value == 2


def test_a_file_gives_its_results_with_events_by_name(tmp_path):
    (path := tmp_path / "drop.yaml").write_text(DROP)
    slow, fast = (run.value for run in lw.sweep(path, [{"g": 2}, {"g": 20, "mass": 3}]))
    assert slow["ball.R_z"] == pytest.approx(-(slow["t"] ** 2))
    assert [(event.kind, event.joint) for event in fast.events] == [("limit", "rail")]
    assert fast.events[0].time == pytest.approx(math.sqrt(0.4), abs=0.01)


def test_threads_take_what_cannot_be_pickled(functions):
    model, fallen = functions
    lock = threading.Lock()

    def measure(world):
        with lock:
            return fallen(world)

    with ThreadPoolExecutor(2) as threads:
        runs = lw.sweep(model, {"g": [2, 4]}, measure=measure, executor=threads)
    assert [run.value for run in runs] == pytest.approx([1, 2])
    with pytest.raises(lw.ModelError, match="ThreadPoolExecutor"):
        lw.sweep(model, {"g": [2]}, measure=measure)


def test_a_pool_that_breaks_loses_no_other_case(functions):
    model, fallen = functions
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        pytest.warns(lw.LinkworkWarning, match="executor broke"),
    ):
        runs = lw.sweep(model, {"g": [2, 13, 4]}, measure=fallen, executor=pool)
    assert [run.value for run in runs] == pytest.approx([1, None, 2])


def test_an_interrupt_keeps_the_finished_runs(functions):
    def interrupt(share):
        if share > 0.25:
            raise KeyboardInterrupt

    model, fallen = functions
    with ThreadPoolExecutor(1) as thread, pytest.raises(KeyboardInterrupt) as caught:
        lw.sweep(model, {"g": range(10)}, measure=fallen, executor=thread, progress=interrupt)
    runs = caught.value.runs
    assert len(runs) == 3
    assert [run.value for run in runs] == pytest.approx([run.parameters["g"] / 2 for run in runs])


def test_a_value_that_cannot_come_back_fails_its_case_and_warnings_do_come_back(functions):
    def measure(world):
        ball = world.bodies["ball"]
        for side in (-1, 1):
            world.add_joint(lw.Distance(world.ground, ball, at=(side, 0, 0), length=0.5))
        world.step(0.01)
        return threading.Lock() if world.gravity[2] == -2 else 1

    with pytest.warns(lw.LinkworkWarning, match="'g': 4.*gave way"):
        runs = lw.sweep(functions[0], {"g": [2, 4]}, measure=measure)
    assert "pickle" in str(runs[0].error)
    assert runs[1].value == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"model": "nowhere.yaml"}, "no file"),
        ({"model": 3}, "path"),
        ({"parameters": {"g": 3}}, "list of values"),
        ({"parameters": {"g": []}}, "list of values"),
        ({"parameters": [3]}, "dict"),
        ({"parameters": "g"}, "grid"),
        ({"parameters": dict.fromkeys("abcd", range(100))}, "100,000,000"),
        ({"measure": "energy"}, "function"),
        ({"executor": ThreadPoolExecutor}, "executor"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    with pytest.raises(lw.ModelError, match=words):
        lw.sweep(**{"model": lw.World, "parameters": [{}]} | arguments)
