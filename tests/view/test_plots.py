"""Plots, units, and result files as people save them."""

import csv
import pickle
import xml.etree.ElementTree as ET
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

import linkwork as lw
from linkwork.cli import main
from linkwork.formats.results import ResultFile
from linkwork.view import units

ROOT = Path(__file__).parents[2]
AWKWARD = ["=1+1", "-x", "@a", "'+b", 'a;=c,"d"', "$\\frac$", "_low", "Tür 1.5", "1", "<b>"]


@pytest.fixture(autouse=True)
def no_window(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def result():
    return lw.load(ROOT / "examples/pendulum.yaml").simulate(0.5, output_step=0.05)


def falling(names):
    world = lw.World()
    for height, name in enumerate(names):
        world.add_body(name, position=(0, 0, height), mass=1.0)
    return world.simulate(0.1, output_step=0.05, channels="*.R_z")


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["plot", *map(str, arguments)])
    return stop.value.code, "".join(capsys.readouterr())


def test_each_unit_gets_its_own_axes_with_the_true_values(result):
    forces, torques, angle = result.plot("hinge.reaction.*", "hinge.az.position").axes
    assert [axes.get_ylabel() for axes in (forces, torques, angle)] == [
        "reaction.force [N]",
        "reaction.torque [N m]",
        "az.position [rad]",
    ]
    assert angle.get_xlabel() == "t [s]"
    expected = np.column_stack((result["t"], result["hinge.reaction.force_z"]))
    assert np.array_equal(forces.lines[2].get_xydata(), expected)


def test_every_channel_has_a_unit():
    for path in (ROOT / "tests/formats/saved").glob("*.yaml"):
        world = lw.load(path)
        names = world.simulate(1e-3).channels
        found = {name: units.unit(name, names, world) for name in names}
        formulas = {f"{name}.value" for name in world.outputs}
        vague = {name for name, unit in found.items() if not unit or " or " in unit}
        assert {name for name in vague - formulas if not name.endswith(".measure")} == set()


@pytest.mark.parametrize(
    ("channels", "unit"),
    [
        (["a.b.dz.velocity"], "m/s"),
        (["j.ax.lambda"], "N m"),
        (["az.reaction.force_x"], "N"),
        (["rope.radial.position", "rope.tension"], "m"),
        (["cone.radial.limit_force", "cone.az.position"], "N m"),
        (["which.radial.position"], "m or rad"),
        (["law.value", "law.torque_z"], "N m"),
        (["rod.omegadot_body_y"], "rad/s²"),
        (["my own column"], ""),
    ],
)
def test_a_name_tells_its_unit(channels, unit):
    assert units.unit(channels[0], channels) == unit


def test_names_stay_text_in_a_plot():
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        falling(AWKWARD).plot(path="names.svg")
    shown = {"".join(node.itertext()) for node in ET.parse("names.svg").findall(".//{*}text")}
    assert {f"{name}.R_z" for name in AWKWARD} <= shown


def test_no_heading_is_a_formula_and_all_read_back():
    run = falling([*AWKWARD, "two\nlines", "\t=x"])
    run.to_csv("names.csv")
    header = Path("names.csv").read_text(encoding="utf-8").split("\n")[0]
    for delimiter in ",;\t":
        cells = next(csv.reader([header], delimiter=delimiter))
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert len(next(csv.reader([header]))) == len(run.channels)
    names = [f"{name}.R_z" for name in AWKWARD]
    read = ResultFile(Path("names.csv")).read(names)
    assert all(np.array_equal(read[name], run[name]) for name in names)


def spreadsheet(text):
    header, rows = text.replace(",", ";").split("\n", 1)
    return f"{header}\n{rows.replace('.', ',')}"


SAVED = {
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "decimal commas": lambda text: spreadsheet(text).encode(),
    "title": lambda text: f"2026 pendulum, run 3, 12 kg\n\n{text}".encode(),
    "all three": lambda text: f"Prüfstand;;\n;;\n{spreadsheet(text)};;\n".encode("cp1252"),
    "UTF-16 and tabs": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a mark": lambda text: text.encode("utf-8-sig"),
    "an index column": lambda text: "".join(
        f"{row - 1 if row else ''},{line}\n" for row, line in enumerate(text.splitlines())
    ).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_that_was_saved_again_reads_the_same(result, way):
    result.to_csv("clean.csv")
    Path("again.csv").write_bytes(SAVED[way](Path("clean.csv").read_text()))
    read = ResultFile(Path("again.csv")).read(result.channels)
    assert read.channels == result.channels
    assert read["t"] == pytest.approx(result["t"], abs=1e-12)
    assert all(np.array_equal(read[name], result[name]) for name in result.channels[1:])


def test_gaps_stay_gaps():
    Path("gaps.csv").write_text("t,a.R_x,b.R_x\n0,1,2\n1,nan,3\n2,,4\n3,5,\n")
    read = ResultFile(Path("gaps.csv")).read(["a.R_x", "b.R_x"])
    np.testing.assert_equal(read["a.R_x"], [1, np.nan, np.nan, 5])
    np.testing.assert_equal(read["b.R_x"], [2, 3, 4, np.nan])


def test_the_command_writes_a_picture_and_lists_channels(result, capsys):
    result.to_csv("run.csv")
    assert command(capsys, "run.csv", "rod.R_*", "energy", "-o", "out.png")[0] == 0
    assert np.ptp(np.asarray(Image.open("out.png").convert("RGB")), axis=2).max() > 100
    assert command(capsys, "run.csv", "energy") == (0, "Wrote run.png (1 channel, 11 rows)\n")
    assert "hinge.reaction.torque_y [N m]\n" in command(capsys, "run.csv")[1]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("t,rod.R_x\n0,1\n", ["rod.Rx"], "Did you mean 'rod.R_x'?"),
        ("t,x\n0,1\n", ["x", "-o", "out.txt"], ".png, .svg"),
        ("t,x\n0,1\n", ["x", "-o", "no/out.png"], "Cannot write"),
        ("t,x\n0,1\n", ["x", "-o", "in.csv"], "it is the result file"),
        ("t,x\n0,1\n1,oops\n", ["x"], "in.csv:3: 'oops'"),
        ("t,x\n0,5,1,5\n1,5,2,5\n", ["x"], "write decimals with a point"),
        ("t;x\n0;1,234\n", ["x"], "may mean 1.234 or 1234"),
        ("t,x\n#REF!,1\n1,2\n2,3\n", ["x"], "in.csv:2: '#REF!'"),
        ("t,x\n0,1\n,2\n2,3\n", ["x"], "in.csv:3: '' is not a finite number"),
        ("t,x,x\n0,1,2\n", ["x"], "two columns"),
        ("a,x\n0,1\n", ["x"], "no column is headed 't'"),
        ("", ["x"], "no rows of numbers"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(capsys, text, arguments, message):
    Path("in.csv").write_text(text)
    status, said = command(capsys, "in.csv", *arguments)
    assert (status, message in said) == (2, True), said
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_copy_of_a_result_plots_without_its_world(result):
    assert pickle.loads(pickle.dumps(result)).plot("energy").axes[0].get_ylabel() == "energy [J]"
