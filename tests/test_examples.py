"""Every example runs. The scripts check their own outcomes."""

import runpy
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import linkwork as lw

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
    command = [sys.executable, "-m", "linkwork", "run", EXAMPLES / name, "-o", output]
    subprocess.run(command, check=True)
    table = np.genfromtxt(output, delimiter=",", names=True, deletechars="")
    assert table["t"][-1] == 5
    assert max(table[name].max() for name in table.dtype.names if name.endswith(".gap")) < 1e-8


def test_the_pendulum_loads_its_pivot_as_its_comment_says():
    force = lw.load(EXAMPLES / "pendulum.yaml").simulate()["hinge.reaction.force_z"]
    assert (force[0], force.max()) == pytest.approx((0.25 * 19.62, 2.5 * 19.62), rel=1e-3)


def test_the_four_bar_turns_at_its_speed_on_redundant_hinges():
    world = lw.load(EXAMPLES / "four_bar.yaml", parameters={"speed": 10})
    world.simulate()
    assert world.joints["motor"].velocity == pytest.approx(10)
    assert world.redundant_constraints == 3
