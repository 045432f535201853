import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import robots

import linkwork as lw
from linkwork.cli import main, running, terminal
from linkwork.kernels.engine import stages

LAMP = """\
model: lamp
gravity: [0, 0, -10]
parameters: {weight: 2}
bodies:
  shade: {mass: =weight, inertia: [0.1, 0.1, 0.1], position: [0, 0, -1]}
joints:
  hook: {type: revolute, body1: shade, axis: [0, 1, 0]}
solver: {type: realtime, end_time: 1, step: 0.01, output_step: 0.1}
"""


@pytest.fixture
def linkwork(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, on a model. Gives its status and what it printed."""
    monkeypatch.chdir(tmp_path)
    stages.load()

    def linkwork(*arguments, model=LAMP):
        Path("model.yaml").write_text(model, encoding="utf-8")
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, *capsys.readouterr()

    return linkwork


def column(path, channel):
    header = Path(path).read_text().partition("\n")[0].split(",")
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)[:, header.index(channel)]


def test_run_writes_the_rows_and_sums_them_up(linkwork):
    status, out, err = linkwork("run", "model.yaml")
    assert (status, err) == (0, "")
    assert column("lamp.csv", "t") == pytest.approx(np.linspace(0, 1, 11))
    assert column("lamp.csv", "hook.reaction.force_z") == pytest.approx([20] * 11)
    for line in ("Largest gap", "Energy change", "hook: 20 N", "joints +none", r"lamp.csv \(11 "):
        assert re.search(line, out), line


def test_options_override_the_file(linkwork):
    times = ("--end-time", "0.5", "--step", "0.05", "--output-step", "0.25")
    assert linkwork("run", "model.yaml", "-o", "a.csv", *times, "--set", "weight=6/2")[0] == 0
    assert column("a.csv", "t").tolist() == [0, 0.25, 0.5]
    assert column("a.csv", "hook.reaction.force_z") == pytest.approx([30] * 3)


def test_the_summary_tells_of_redundancy_and_breaks(linkwork):
    more = """\
  twin: {type: revolute, body1: shade, axis: [0, 1, 0], location: [0, 1, 0]}
  tack: {type: spherical, body1: shade, break_force: 0.1}
solver: {type: realtime,"""
    model = LAMP.replace("solver: {type: realtime,", more)
    status, out, err = linkwork("run", "model.yaml", model=model)
    assert (status, err) == (0, "")
    assert re.search(r"Redundant joints +'hook', 'twin' \(5 constraints", out)
    assert re.search(r"Broke +'tack', at t = 0.01 s", out)


def test_the_summary_tells_of_joints_that_give_way(linkwork):
    short = "  cord: {type: distance, body1: shade, location: [0, 0, -3], length: 1}\nsolver:"
    status, out, _ = linkwork("run", "model.yaml", model=LAMP.replace("solver:", short))
    assert status == 0
    assert re.search(r"Gave way +.*'cord'", out)


@pytest.mark.parametrize(
    ("arguments", "model", "message"),
    [
        ((), LAMP.replace("=weight", "-1"), "model.yaml:5: Body 'shade': mass must be"),
        ((), LAMP.partition("solver")[0], "Give --end-time"),
        ((), LAMP + "time: 3", "Give a later --end-time"),
        (("--step", "0"), LAMP, "--step must be a finite number > 0"),
        (("--end-time", "nan"), LAMP, "--end-time must be"),
        (("--output-step", "1e-300"), LAMP, "output_step"),
        (("--set", "weight"), LAMP, "NAME=VALUE"),
        (("--set", "wieght=1"), LAMP, "Did you mean 'weight'"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(linkwork, arguments, model, message):
    status, out, err = linkwork("run", "model.yaml", *arguments, model=model)
    assert (status, out) == (2, "")
    assert message in err and err.count("\n") == 1
    assert [path.name for path in Path().iterdir()] == ["model.yaml"]


@pytest.mark.parametrize("arguments", [("run", "other.yaml"), ("run",), ("walk",), ("run", "-x")])
def test_bad_usage_has_status_2(linkwork, arguments):
    status, _, err = linkwork(*arguments)
    assert status == 2
    assert "Error: " in err


@pytest.mark.parametrize("output", ["missing/a.csv", ".", "model.yaml", "model.yaml/a", "a" * 999])
def test_an_unwritable_output_is_refused_before_the_run(linkwork, monkeypatch, output):
    monkeypatch.delattr(running, "simulate")
    status, _, err = linkwork("run", "model.yaml", "-o", output)
    assert status == 2
    assert "Cannot write" in err


def test_a_failed_run_keeps_its_rows(linkwork):
    runaway = "forces: {spin: {type: torque, body1: top, vector: [1e300, 1e300, 0]}}\nbodies:\n"
    model = LAMP.replace("bodies:\n", runaway + "  top: {mass: 1, inertia: [1, 2, 3]}\n")
    status, _, err = linkwork("run", "model.yaml", model=model)
    assert status == 1
    assert "'top'" in err and err.count("\n") == 1
    assert column("lamp.csv", "t").tolist() == [0]


def test_a_motion_that_fails_midway_is_bad_input_and_keeps_its_rows(linkwork):
    motion = "limits: [-1, 0.55], drive: {type: motion, expression: t}, axis"
    status, _, err = linkwork("run", "model.yaml", model=LAMP.replace("axis", motion))
    assert status == 2
    assert "'hook'" in err
    assert column("lamp.csv", "hook.az.position") == pytest.approx(np.linspace(0, 0.5, 6))


def test_ctrl_c_keeps_the_rows(linkwork, monkeypatch):
    def interrupt(share):
        if share > 0.55:
            raise KeyboardInterrupt

    def simulate(world, sink, progress, simulate=running.simulate):
        return simulate(world, progress=interrupt, sink=sink)

    monkeypatch.setattr(running, "simulate", simulate)
    status, _, err = linkwork("run", "model.yaml")
    assert status == 1
    assert "Interrupted at t = 0.56 s" in err
    assert column("lamp.csv", "t") == pytest.approx(np.linspace(0, 0.5, 6))


def test_names_stay_plain_text_and_in_the_folder(linkwork):
    model = LAMP.replace("lamp", "../up").replace("hook", r'"[red]\e[2J\n"')
    status, out, _ = linkwork("run", "model.yaml", model=model)
    assert status == 0
    assert r"[red]\x1b[2J\n: 20 N" in out and "\x1b" not in out
    assert Path("_._up.csv").is_file()


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(terminal, "BAR_DELAY", -1.0)
    with terminal.progress_bar("Simulating") as progress:
        progress(0.42)
    assert "Simulating" in screen.getvalue() and "42%" in screen.getvalue()


def test_compile_and_version(linkwork):
    assert linkwork("compile")[1].startswith(f"{len(stages.load())} kernels are ready")
    status, out, _ = linkwork("--version")
    assert status == 0 and out.startswith("linkwork ")


def test_a_run_imports_nothing_heavy(linkwork, monkeypatch):
    linkwork("run", "model.yaml")
    monkeypatch.setenv("PYTHONPATH", str(Path(lw.__file__).parents[1]))
    command = [sys.executable, "-X", "importtime", "-m", "linkwork", "run", "model.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "hook: 20 N" in done.stdout
    assert not re.search(r"\| +(scipy|numba|rich|pandas)$", done.stderr, re.MULTILINE)


def test_run_takes_robot_files_and_says_what_it_ignored(linkwork):
    mesh = '<visual><geometry><mesh filename="gone.stl"/></geometry></visual>'
    robots.write(Path("a.urdf"), robots.link("a", robots.INERTIAL + mesh), "<gazebo/>")
    status, _, err = linkwork("run", "a.urdf")
    assert status == 2
    assert "a.urdf:2: there is no file 'gone.stl'" in err
    status, out, _ = linkwork("run", "a.urdf", "--no-geometry", "--floating-base")
    assert status == 0
    assert re.search(r"Ignored +a\.urdf:3: <gazebo> in <robot> is not read", out)
    assert column("r.csv", "t") == pytest.approx(np.linspace(0, 2, 201))
    assert column("r.csv", "kinetic_energy")[-1] == pytest.approx((9.81 * 2) ** 2)

    slider = '<body><joint name="j" type="slide"/><geom size="1"/></body>'
    key = '<keyframe><key name="up" qpos="5"/></keyframe>'
    robots.write(
        Path("a.xml"), '<option timestep="0.02"/>', f"<worldbody>{slider}</worldbody>", key
    )
    assert linkwork("run", "a.xml", "--keyframe", "up", "--end-time", "1")[0] == 0
    assert column("m.csv", "j.dz.position") == pytest.approx(5 - 4.905 * np.linspace(0, 1, 51) ** 2)
