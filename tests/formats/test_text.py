"""A model as people type it and editors save it, and files that are no model at all."""

import contextlib
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.workshop import SAVED, assert_alike, portrait

import linkwork as lw
from linkwork.formats import text as reading
from linkwork.formats.yaml import document


@pytest.mark.parametrize("ends", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_encoding_gives_the_same_world(gate, tmp_path, encoding, ends):
    text = "# 20 € at 90°\n" + gate.read_text().replace("latch", "Drücker")
    path = tmp_path / "gate.YAML"
    path.write_bytes(text.replace("\n", ends).encode(encoding))
    world = lw.load(path)
    assert world.joints["pin"].child.name == "Drücker"
    assert (world.poses == lw.load(gate).poses).all()


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("0.001, 0.001", "1e-3, 1E-03"),
        ("1500.0", "1.5e3"),
        ("1500.0", "1_500"),
        ("12.5", '"12.5"'),
        ("0.25\n", "+.25\n"),
        ("-9.81", "\N{MINUS SIGN}9.81"),
        ("mass: 12.5", "Mass:\t12.5"),
        ("mass: 12.5", "mass:\N{NO-BREAK SPACE}12.5"),
        ("revolute", "REVOLUTE"),
        ("spring_damper", "SpringDamper"),
        ("true", "Yes"),
        ("location: post", "location: post\n    body2: Ground\n    id: j1"),
        ("model: gate", "%YAML 1.2\n---\nmodel: gate\nframes:"),
        ("  hinge:\n    type: revolute", "  hinge:\n    <<: &pin {type: revolute, body1: latch}"),
    ],
)
def test_other_spellings_give_the_same_world(gate, load, clean, typed):
    text = gate.read_text()
    assert clean in text
    assert_alike(portrait(load(text.replace(clean, typed))), portrait(lw.load(gate)), 0.0)


def test_names_may_look_like_numbers(load):
    world = load("""
        bodies:
          007: &block {mass: 1, inertia: [1, 1, 1]}
          no: *block
        joints: {1.0: {type: fixed, body1: 007, body2: no}}
    """)
    assert (world.joints["1.0"].child.name, world.joints["1.0"].parent.name) == ("007", "no")


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(30)
)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b"- a\n- b", "holds no mapping"),
        (b"<?xml version='1.0'?><model/>", "this is XML"),
        (b"\x89PNG\r\n\x1a\n\0\0", "control character"),
        (b"\xff\xfea", "not a text file"),
        (b"```yaml\nbodies: {}\n```", "Markdown code fence"),
        (b"bodies: {}\n---\nbodies: {}", ":2: a second document"),
        (b"bodies: !!python/object/apply:print [1]", "has no meaning in a model"),
        (b"bodies: &a {b: *a}", "has no complete &a"),
        (b"bodies: {[a]: 1}", "a key must be a plain name"),
        (b"%YAML 3.0\n---\nbodies: {}", "not valid YAML"),
        pytest.param(b"bodies: " + b"[" * 100_000, "nested more than 32 deep", id="deep"),
        pytest.param(BOMB.encode(), "aliases stand for more than", id="aliases"),
    ],
)
def test_what_is_no_model_is_refused(tmp_path, data, message):
    (tmp_path / "model.yaml").write_bytes(data)
    with pytest.raises(lw.ModelError, match=message):
        lw.load(tmp_path / "model.yaml")


def test_a_value_that_aliases_nest_deeply_is_refused(load):
    nest = "".join(f"  - &a{i + 1} [*a{i}]\n" for i in range(3000))
    with pytest.raises(lw.ModelError, match="must be 3 numbers"):
        load(f"solver:\n  - &a0 [1]\n{nest}gravity: *a3000\nbodies: {{}}")


def test_a_huge_file_is_refused(tmp_path, gate, monkeypatch):
    with open(tmp_path / "huge.yaml", "wb") as file:
        file.truncate(reading.MOST_BYTES + 1)
    with pytest.raises(lw.ModelError, match="at most 64 MB"):
        lw.load(tmp_path / "huge.yaml")
    monkeypatch.setattr(document, "MOST_VALUES", 20)
    with pytest.raises(lw.ModelError, match="at most 20 values"):
        lw.load(gate)


@pytest.mark.parametrize("path", ["missing.yaml", ".", "", "a\0b", None, 3])
def test_what_is_no_file_is_refused(path):
    with pytest.raises(lw.ModelError, match=r"cannot be read|must be a file's path"):
        lw.load(path)


JUNK = ["", "~", "[]", "{}", "0", "-1", "1e308", ".inf", "x", "ground", "=1/0", "[[1]]", "{a: 1}"]
JUNK += ["[0, 0, 0]", "[.inf, 0, 0]", "true", "az", "{type: motor}", "{dx: 1}", '"\\0"']


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
@given(st.booleans(), st.integers(0, 10**6), st.sampled_from(JUNK))
def test_a_damaged_model_loads_or_raises_a_model_error(gate, write, saved, where, junk):
    text = (SAVED / "version_1.yaml" if saved else gate).read_text()
    text = text.replace("wedge.obj", f"'{(SAVED / 'wedge.obj').as_posix()}'")
    values = list(re.finditer(r"(?<=: )(\[[^][]*\]|\{[^{}]*\})|[\w.+-]+", text))
    value = values[where % len(values)]
    path = write(text[: value.start()] + junk + text[value.end() :])
    with contextlib.suppress(lw.ModelError):
        assert isinstance(lw.load(path), lw.World)
