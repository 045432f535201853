import errno
import io
import json
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support import robots

import linkwork as lw
from linkwork.cli import main, running, terminal
from linkwork.kernels.engine import stages
from linkwork.model.results import recorder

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


CHECKED = (
    LAMP
    + "checks: {values: [{channel: hook.reaction.force_z, time: 1, value: 20, tolerance: 0.1}]}"
)


def test_check_runs_a_model_only_when_asked(linkwork):
    heavier = ("check", "model.yaml", "--set", "weight=3")
    status, out, _ = linkwork(*heavier, model=CHECKED)
    assert status == 0 and "lamp: passed" in out and "1 degree of freedom" in out
    assert linkwork("check", "model.yaml", "--run", model=CHECKED)[0] == 0
    status, out, err = linkwork(*heavier, "--run", "--json", model=CHECKED)
    report = json.loads(out)
    assert (status, err, report["passed"], report["degrees_of_freedom"]) == (1, "", False, 1)
    assert report["findings"][0]["code"] == "reference_value"
    assert [path.name for path in Path().iterdir()] == ["model.yaml"]


@pytest.mark.parametrize(
    ("clean", "broken", "status", "said"),
    [
        ("0.1, 0.1]", "0.1, 0.3]", 1, "inertia_impossible"),
        ("axis", "limits: [-1, 0.5], drive: {type: motion, expression: t}, axis", 1, "run_failed"),
        ("revolute", "revolver", 2, "Did you mean 'revolute'"),
    ],
)
def test_check_tells_a_failure_from_bad_input(linkwork, clean, broken, status, said):
    found = linkwork("check", "model.yaml", "--run", model=LAMP.replace(clean, broken))
    assert found[0] == status and said in found[status]


def test_schema_prints_json(linkwork):
    assert "measures" in json.loads(linkwork("schema")[1])["properties"]


@pytest.mark.parametrize(
    "solver", ["realtime, step: 0.01", "realtime, step: 0.03", "precise", "HHT, step: 0.01"]
)
def test_streamed_rows_are_those_of_a_run_in_memory(linkwork, monkeypatch, solver):
    monkeypatch.setattr(recorder, "STREAMED_BYTES", 2000)
    model = LAMP.replace("0, 0, -1]", "1, 0, -1]").replace("realtime", solver, 1)
    model = model.replace(" step: 0.01, output_step: 0.1", " output_step: 0.02")
    model += "sensors: {bulb: {body1: shade}}"
    status, out, _ = linkwork("run", "model.yaml", model=model)
    (result := lw.load("model.yaml").simulate()).to_csv("whole.csv")
    assert status == 0 and Path("lamp.csv").read_text() == Path("whole.csv").read_text()
    peak = np.hypot(result["hook.reaction.force_x"], result["hook.reaction.force_z"]).max()
    assert f"hook: {peak:.5g} N" in out and "(51 rows" in out


def test_a_long_run_holds_only_a_few_rows_at_a_time(linkwork, monkeypatch):
    monkeypatch.setattr(recorder, "STREAMED_BYTES", 2**16)
    monkeypatch.setattr("linkwork.formats.text.MOST_BYTES", 2**16)
    linkwork("run", "model.yaml")
    tracemalloc.start()
    status = linkwork("run", "model.yaml", "--end-time", "60", "--output-step", "0.01")[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert status == 0 and len(column("lamp.csv", "t")) == 6001
    assert peak < 6001 * 50 * 8 / 2


def test_a_full_disk_leaves_the_old_file_and_no_other(linkwork, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("lamp.csv").write_text("old")
    monkeypatch.setattr("linkwork.cli.run.write_rows", fail)
    status, _, err = linkwork("run", "model.yaml")
    assert status == 2 and "No space left" in err
    assert sorted(path.name for path in Path().iterdir()) == ["lamp.csv", "model.yaml"]
    assert Path("lamp.csv").read_text() == "old"


def test_step_replaces_the_fixed_step_of_an_hht_model(linkwork):
    model = LAMP.replace("0, 0, -1]", "1, 0, -1]").replace("realtime", "HHT")
    linkwork("run", "model.yaml", "-o", "a.csv", model=model.replace("0.01", "0.05"))
    linkwork("run", "model.yaml", "-o", "b.csv", "--step", "0.05", model=model)
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
