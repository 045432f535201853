"""Inputs, splines, measures, laws, drivers, sensors and outputs, as files hold them."""

import json
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from support.measures import near
from support.workshop import SAVED

import linkwork as lw
from linkwork.formats.tables import read_columns
from linkwork.formats.yaml.json_schema import json_schema

MODELS = Path(__file__).parent / "models"
RIG = MODELS / "rig.yaml"
SECTIONS = ("inputs", "bodies", "joints", "measures", "forces", "drivers", "sensors", "outputs")


def assert_same_run(one, other, prefix="", channels=None):
    first, second = (world.simulate(0.5, output_step=0.1) for world in (one, other))
    for name in channels or first.channels:
        own = prefix + name if "." in name else name
        assert second[own] == pytest.approx(first[name], rel=1e-4, abs=1e-4), name


def test_a_world_that_is_saved_midway_runs_on_the_same(tmp_path):
    world = lw.load(RIG, parameters={"gain": 0.25, "k": 300})
    world.step(0.5)
    world.save(tmp_path / "saved.yaml")
    twin = lw.load(tmp_path / "saved.yaml")
    assert twin.outputs["turns"].value == pytest.approx(world.outputs["turns"].value) != 0
    assert (twin.outputs["turns"].value > 2, dict(twin.inputs)) == (True, {"gain": 0.25})
    assert twin._settings.checks == world._settings.checks
    assert_same_run(world, twin)


@pytest.mark.parametrize("solver", [lw.Realtime(), lw.Precise()])
def test_a_snapshot_of_it_goes_on_bit_for_bit(solver):
    world = lw.load(RIG)
    world.solver, world.inputs["gain"] = solver, 0.25
    world.step(0.01, 5)
    twin = lw.World.from_snapshot(world.snapshot())
    first, second = (each.simulate(0.05, step=0.01) for each in (world, twin))
    assert all(first[name].tobytes() == second[name].tobytes() for name in first)


def test_a_saved_file_of_version_1_loads_whole():
    """The file is never rewritten."""
    saved, fresh = lw.load(SAVED / "version_1_formulas.yaml"), lw.load(RIG)
    for section in SECTIONS:
        assert list(getattr(saved, section)) == list(getattr(fresh, section))
    assert saved._settings.checks == fresh._settings.checks
    fresh.step(saved.time)
    assert_same_run(fresh, saved)


def test_a_model_can_be_added_twice_and_turned():
    alone, hall = lw.load(RIG), lw.World(gravity=(0, 9.81, 0), solver=lw.Precise())
    for prefix, x in (("left/", 0), ("k", 50)):
        loaded = hall.load(RIG, pose=lw.Pose((x, 3, 1), (1, 1, 0, 0)), prefix=prefix)
    assert "checks" in loaded.ignored and "kthrust" in loaded.forces
    hall.inputs["kgain"] = 0
    felt = ("turns.value", "effort.value", "hoist.lambda", "thrust.value", "tether.value")
    felt += ("level.value", "brake.value", "strut.force", "floor.normal_force")
    assert_same_run(alone, hall, "left/", (*felt, "imu.specific_force_x", "imu.velocity_y"))
    assert hall.forces["kthrust"].value != pytest.approx(hall.forces["left/thrust"].value)
    with pytest.raises(lw.ModelError, match="already has 'kgain'"):
        hall.load(RIG, prefix="k")


CASES = [
    ("rate * climb", "rate * clmib", 29, r"'thrust'.*unknown name 'clmib'. Did you mean 'climb'"),
    ("rate * climb", "rate * stop", 29, r"spline without calling it. Write stop\(x\)"),
    ("cam(t)", "camm(t)", 27, "unknown function 'camm'. Did you mean 'cam'"),
    ("cam(t)", "lean", 27, "cannot use 'lean'. It is a measure"),
    ("=k / 100", "=gain", 34, "cannot use 'gain'. It is an input"),
    ("0.5, 1, 2]", "0.5, 0.5, 2]", 7, "x must rise, but its point 3 is 0.5 after 0.5"),
    ("0.5, 1, 2]", "0.5, 1]", 7, "y has 4 values for 3 of x"),
    ("0.5, 1, 2]", "1e-320, 1, 2]", 7, "slopes overflow"),
    ("x: [0, 0.5, 1, 2], ", "", 7, "needs either x and y, or a file"),
    ("file: stop.csv, c", "file: gone.csv, c", 8, r"gone\.csv: the file cannot be read"),
    ("columns: [0, 1]", "columns: [0, 2]", 8, r"stop\.csv:2: this row has no column 2"),
    ("stiffness: stop", "stiffness: stpo", 34, "no spline 'stpo'. Did you mean 'stop'"),
    ("measure: spin", "measure: spun", 32, "no measure 'spun'. Did you mean 'spin'"),
    ("measure: height", "measure: spin", 27, "is of type angular_rate. Drive a displacement"),
    ("drivers:", "drivers:\n  a: {measure: height, motion: t}", 28, "driven by Driver 'a' too"),
    ("{gain: 0.5}", "{gain: 0.5, k: 1}", 4, "'k' is also the name of an input"),
    ("{gain: 0.5}", "{gain: 0.5, lean: 1}", 21, "measure 'lean' needs another name"),
    ("{gain: 0.5}", "{gain: 0.5, t: 1}", 5, "input 't' needs another name"),
    ("frame: drone", "frame: dorne", 22, "no body 'dorne'"),
    ("body2: ball, offset", "body2: drone, offset", 24, "are both Body 'drone'"),
    ("axis: [1, 0, 0]", "axis: [0, 0, 0]", 31, "axis must be a direction"),
    ("stiffness: 1.0e+5, d", "stiffness: 0, d", 35, "stiffness must be a finite number > 0"),
    ("tolerance: 0.01", "tolerance: -1", 43, "tolerance must be"),
    ("type: curve_force", "type: tire", 33, "'tire' is not supported"),
    ("table: {mass", "table: {flex: {file: a.npz}, mass", 10, r"flexible bodies \(flex\)"),
]


@pytest.mark.parametrize(("clean", "broken", "line", "message"), CASES, ids=[c[1] for c in CASES])
def test_an_error_gives_its_line_and_cause(tmp_path, clean, broken, line, message):
    shutil.copy(MODELS / "stop.csv", tmp_path)
    assert clean in RIG.read_text()
    (path := tmp_path / "rig.yaml").write_text(RIG.read_text().replace(clean, broken, 1))
    with pytest.raises(lw.ModelError, match=message) as error:
        lw.load(path)
    assert str(error.value).startswith(f"{path}:{line}: ")


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0.5,-1\n2,3.25\n",
        "```csv\nx,y\n\uff10\uff0e\uff15,\uff0d1\n2,3.25\n```",
        "\ufeffRig 7, run 2\r\n\r\nx;y;note\r\n0,5;\u22121;a\r\n;;\r\n2;3,25;\r\n",
        '# made by hand\n"x", "y"\n"0,5", -1e0\n2, "3,25",\n',
        "x\ty\nm\tN\n.5\t-1\n+2\t3.25",
        "  X    Y\n  0,5   -1\n  2     3,25\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "table.txt").write_bytes(text.encode())
    assert read_columns(path, ("x", "y")) == read_columns(path, (0, 1)) == [[0.5, 2], [-1, 3.25]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n1;1,250\n2;3\n", r":2: '1,250' may mean 1\.250 or 1250"),
        ("x,y\n1,2\n2,3,5\n", ":3: this row has 3 cells"),
        ("x,y\n1,2 N\n2,3\n", ":2: '2 N' is not a finite number"),
        ("x,y\n1,2\nsum,2\n", ":3: 'sum' is not a finite number"),
        ("x,y\nn/a,2\n2,3\n", ":2: 'n/a' is not a finite number"),
        ("x,z\n1,2\n", "no column headed 'y'"),
        ("x,y\n", "no rows of numbers"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, message):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(lw.ModelError, match=message):
        read_columns(path, ("x", "y"))


@pytest.fixture(scope="module")
def editor():
    schema = json.loads(json.dumps(json_schema()))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


FILES = [*MODELS.glob("*.yaml"), *SAVED.glob("*.yaml"), *MODELS.parents[2].glob("examples/*.yaml")]


@pytest.mark.parametrize("path", sorted(FILES), ids=lambda path: path.name)
def test_the_json_schema_takes_what_the_reader_does(editor, path):
    assert [error.message for error in editor.iter_errors(YAML(typ="safe").load(path))] == []


@pytest.mark.parametrize(
    ("clean", "broken"),
    [("ramp:", "rmap:"), ("type: angle", "type: angel"), (" radius: 0.1,", ""), ("5, in", "a, in")],
)
def test_the_json_schema_finds_slips(editor, clean, broken):
    assert not editor.is_valid(YAML(typ="safe").load(RIG.read_text().replace(clean, broken, 1)))


def test_a_name_in_backquotes_may_be_any_text(load):
    world = load("""
        inputs: {"a b": 2, "007": 3}
        bodies: {}
        outputs: {sum: "`a b`^2 + `007`"}
    """)
    assert world.simulate(0.002)["sum.value"] == near(np.full(3, 7), 0)


def test_a_mistyped_model_runs_or_is_refused_and_never_crashes(tmp_path):
    text, chance = RIG.read_text(), random.Random(6)
    shutil.copy(MODELS / "stop.csv", tmp_path)
    values = list(re.finditer(r"\[[^\]]*\]|(?<=: )[^,{}\n\[]+", text))
    odd = ["0", "-1", "1e308", ".inf", "[]", "[0, 0, 0]", "{}", "~", "ground", "=1/0", "t"]
    ran = 0
    for value in chance.choices(values, k=60):
        new = chance.choice(odd + [other[0] for other in chance.choices(values, k=8)])
        (path := tmp_path / "rig.yaml").write_text(
            text[: value.start()] + new + text[value.end() :]
        )
        with suppress(lw.LinkworkError):
            world = lw.load(path)
            world.check(world.simulate(0.002))
            ran += 1
    assert 2 < ran < 58
