"""`linkwork examples`, in the checkout and from a wheel."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from linkwork.cli import main

ROOT = Path(__file__).parents[2]
SHIPPED = {
    path.relative_to(ROOT / "examples"): path.read_bytes()
    for path in (ROOT / "examples").rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
}


@pytest.fixture
def examples(capsys, tmp_path, monkeypatch):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["examples", *arguments])
        return stop.value.code, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    return run


def test_each_is_listed_with_a_sentence(examples):
    listed = dict(line.split(maxsplit=1) for line in examples()[1].split("\n\n")[0].splitlines())
    assert set(listed) >= {path.name for path in SHIPPED if path.suffix in (".py", ".yaml")}
    assert listed["pendulum.yaml"] == "A rod on a hinge, released level."
    assert all(sentence.endswith(".") and len(sentence) < 200 for sentence in listed.values())


def test_an_edited_copy_is_replaced_only_by_force(examples):
    assert examples("pendulum") == (0, "Copied pendulum.yaml. Try: linkwork run pendulum.yaml\n")
    assert examples("pendulum")[0] == 0
    Path("pendulum.yaml").write_text("mine")
    status, said = examples("door", "pendulum")
    assert (status, "--force" in said, os.listdir()) == (2, True, ["pendulum.yaml"])
    assert Path("pendulum.yaml").read_text() == "mine"
    assert examples("pendulum.yaml", "--force")[0] == 0
    assert Path("pendulum.yaml").read_bytes() == SHIPPED[Path("pendulum.yaml")]


def test_a_wrong_name_gets_the_nearest(examples):
    assert examples("pendlum") == (
        2,
        "Error: There is no example 'pendlum'. Did you mean 'pendulum'?\n",
    )


def test_a_wheel_holds_them_all(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    subprocess.run(
        [sys.executable, "-m", "linkwork", "examples", "--to", "mine"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        check=True,
    )
    assert (tmp_path / "site/linkwork/examples/door.py").is_file()
    assert {name: (tmp_path / "mine" / name).read_bytes() for name in SHIPPED} == SHIPPED
