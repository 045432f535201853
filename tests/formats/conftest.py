import textwrap
from pathlib import Path

import pytest

import linkwork as lw


@pytest.fixture
def write(tmp_path):
    def write(text, name="model.yaml"):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(write):
    return lambda text, **options: lw.load(write(text), **options)


@pytest.fixture(scope="session")
def gate():
    return Path(__file__).parent / "models" / "gate.yaml"
