"""Every example runs. The scripts check their own outcomes."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest
from support.measures import near
from support.problems import FOLDER as PROBLEMS
from support.problems import read_problem

import linkwork as lw
from linkwork.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


def named(pattern):
    return sorted(path.name for path in EXAMPLES.glob(pattern))


@pytest.mark.parametrize("name", named("*.py"))
def test_a_script_runs_and_checks_itself(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in (EXAMPLES / name).read_text()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", lw.LinkworkWarning)
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    said = [str(warning.message) for warning in caught if warning.category is lw.LinkworkWarning]
    assert ["gave way" in message for message in said] == [True] * (name == "bridge.py")


@pytest.mark.parametrize("name", named("*.yaml"))
def test_a_model_runs_from_the_command_line(name, tmp_path):
    output = tmp_path / "out.csv"
    with pytest.raises(SystemExit, match="0"):
        main(["run", str(EXAMPLES / name), "-o", str(output)])
    table = np.genfromtxt(output, delimiter=",", names=True, deletechars="")
    world = lw.load(EXAMPLES / name)
    result = world.simulate()
    assert table["t"] == pytest.approx(result["t"], rel=1e-9)
    assert table["energy"].tolist() == result["energy"].tolist()
    assert all(table[name].max() < 1e-8 for name in table.dtype.names if name.endswith(".gap"))
    assert [found for found in world.check(result) if found.level == "error"] == []


@pytest.mark.parametrize("name", sorted(path.stem for path in PROBLEMS.glob("*.json")))
def test_a_benchmark_mechanism_follows_its_published_path(name):
    problem, world = read_problem(name), lw.load(EXAMPLES / f"{name}.yaml")
    assert world.redundant_constraints == problem["redundant_constraints"]
    result = world.simulate(output_step=problem["end_time"] / 20, channels=["probe.position_*"])
    path = np.column_stack([result[f"probe.position_{axis}"] for axis in "xyz"])
    assert path == near(problem["path"], 1e-6 if name == "andrews_squeezer" else 1e-4)


def test_the_pendulum_loads_its_pivot_as_its_comment_says():
    force = lw.load(EXAMPLES / "pendulum.yaml").simulate()["hinge.reaction.force_z"]
    assert (force[0], force.max()) == pytest.approx((0.25 * 19.62, 2.5 * 19.62), rel=1e-3)


def test_the_four_bar_turns_at_its_speed_on_redundant_hinges():
    world = lw.load(EXAMPLES / "four_bar.yaml", parameters={"speed": 10})
    world.simulate()
    assert world.joints["motor"].velocity == pytest.approx(10)
    assert world.redundant_constraints == 3
