"""The kernel cache and the loader, on a tiny stage that new processes load from a package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import linkwork

STAGE = """
from linkwork.kernels.jit.declare import Table, kernel
from tiny.helper import scaled


class Job:
    items: Table[float]
    index: int
    result: float


@kernel
def stage(job: Job) -> None:
    job.result = scaled(job.items[job.index]) + 1.0
"""
HELPER = """
from linkwork.kernels.jit.declare import kernel


@kernel
def scaled(x: float) -> float:
    return 2.0 * x
"""
USER = """
import sys

import numpy as np

from linkwork.kernels.jit import layout, loader
from tiny.stage import Job

(stage,) = loader.load(["tiny.stage:stage"])
items, job = np.array([10.0, 20.0]), layout.allocate(Job, 1)
job["items"] = (items.ctypes.data, len(items))
for index in sys.argv[1:]:
    job["index"] = int(index)
    try:
        stage(job.ctypes.data)
        print(job["result"][0])
    except IndexError as error:
        print(error)
assert "numba" not in sys.modules
"""
COMPILING = "Compiling Linkwork's kernels"


class Project:
    """A package with one stage, and a cache of its own."""

    def __init__(self, root):
        self.root, self.cache = root, root / "cache"

    def start(self, *indices, script=USER):
        path = os.pathsep.join([str(self.root), str(Path(linkwork.__file__).parents[1])])
        return subprocess.Popen(
            [sys.executable, "-c", script, *map(str, indices or [0])],
            env=os.environ | {"LINKWORK_CACHE": str(self.cache), "PYTHONPATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *indices, script=USER):
        return finish(self.start(*indices, script=script))

    def edit(self, name, old, new):
        """Change a file so that neither its size nor its time gives the change away."""
        path = self.root / "tiny" / name
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.stat().st_size == before.st_size

    @property
    def entry(self):
        (only,) = self.cache.iterdir()
        return only


def finish(process):
    output, messages = process.communicate(timeout=300)
    assert process.returncode == 0 and "Traceback" not in messages, messages
    return output.splitlines(), messages


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    (root / "tiny").mkdir()
    for name, text in {"__init__.py": "", "stage.py": STAGE, "helper.py": HELPER}.items():
        (root / "tiny" / name).write_text(text)
    return root, *Project(root).run()


@pytest.fixture
def project(first_run, tmp_path):
    """A copy, with its bytecode, whose cache is warm."""
    return Project(shutil.copytree(first_run[0], tmp_path / "copy"))


def test_a_first_run_shows_its_progress(first_run):
    _, output, messages = first_run
    assert output == ["21.0"]
    assert COMPILING in messages and "0/1" in messages and "1/1" in messages


def test_a_second_run_compiles_nothing_even_from_another_folder(project):
    assert project.run(0, 1) == (["21.0", "41.0"], "")


def test_an_index_out_of_range_raises_and_the_stage_stays_usable(project):
    *complaints, after = project.run(2, -1, 2**62, 1)[0]
    assert len(complaints) == 3 and all("index outside a table" in c for c in complaints)
    assert after == "41.0"


@pytest.mark.parametrize(
    ("name", "old", "new", "result"),
    [("stage.py", "+ 1.0", "+ 5.0", "25.0"), ("helper.py", "2.0 * x", "3.0 * x", "31.0")],
)
def test_an_edit_is_noticed_although_size_and_time_are_the_same(project, name, old, new, result):
    project.edit(name, old, new)
    assert project.run()[0] == [result]


def flip_a_bit(entry):
    middle = len(entry) // 2
    return entry[:middle] + bytes([entry[middle] ^ 1]) + entry[middle + 1 :]


@pytest.mark.parametrize(
    "damage",
    [lambda entry: entry[:-100], lambda entry: b"", flip_a_bit],
    ids=["cut", "empty", "bit"],
)
def test_a_damaged_entry_is_built_again_and_mended(project, damage):
    project.entry.write_bytes(damage(project.entry.read_bytes()))
    output, messages = project.run()
    assert output == ["21.0"] and COMPILING in messages
    assert project.run() == (["21.0"], "")


def test_an_entry_under_another_stages_name_is_not_used(project):
    old = project.entry
    project.edit("helper.py", "2.0 * x", "3.0 * x")
    script = "from linkwork.kernels.jit import sources; print(sources.key('tiny.stage:stage'))"
    (key,), _ = project.run(script=script)
    old.rename(old.with_stem(key))
    assert project.run()[0] == ["31.0"]


def test_a_cache_that_cannot_be_written_costs_only_time(project):
    project.cache = project.root / "tiny" / "helper.py" / "cache"  # not even root can make this
    output, messages = project.run()
    assert output == ["21.0"]
    assert "cannot write its kernel cache" in messages and "LINKWORK_CACHE" in messages


def test_two_processes_fill_one_cache_at_once(project):
    shutil.rmtree(project.cache)
    for process in [project.start(), project.start()]:
        assert finish(process)[0] == ["21.0"]
    assert project.entry.stat().st_size > 0
    assert project.run() == (["21.0"], "")


def test_an_edit_after_the_import_is_refused_and_not_cached(project):
    shutil.rmtree(project.cache)
    script = f"""
from pathlib import Path
from linkwork.errors import LinkworkError
from linkwork.kernels.jit import loader, sources
sources.key("tiny.stage:stage")
helper = Path({str(project.root / "tiny" / "helper.py")!r})
helper.write_text(helper.read_text().replace("2.0", "3.0"))
try:
    loader.load(["tiny.stage:stage"])
except LinkworkError as error:
    print(error)
"""
    (complaint,), _ = project.run(script=script)
    assert "Start Python again" in complaint
    assert not list(project.cache.glob("*"))
