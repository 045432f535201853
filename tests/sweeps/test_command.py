"""`linkwork sweep`, on local cores and on a Dask cluster on loopback."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

import linkwork as lw
from linkwork.cli import main

LAMP = """\
model: lamp
gravity: [0, 0, -10]
parameters: {weight: 2, end: 0.1}
bodies:
  shade: {mass: =weight, inertia: [0.1, 0.1, 0.1], position: [0, 0, -1]}
joints:
  hook: {type: revolute, body1: shade, axis: [0, 1, 0]}
solver: {type: realtime, end_time: =end, step: 0.01, output_step: =end}
"""


@pytest.fixture
def sweep(tmp_path, monkeypatch, capsys):
    """Gives the status, what was printed, and the table."""
    monkeypatch.chdir(tmp_path)
    Path("lamp.yaml").write_text(LAMP)

    def sweep(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["sweep", "lamp.yaml", *arguments])
        return stop.value.code, "".join(capsys.readouterr()), table()

    return sweep


def table():
    path = Path("lamp-sweep.csv")
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else None


def test_the_table_has_a_row_for_each_case_and_says_why_one_failed(sweep):
    status, printed, rows = sweep("--vary", "weight=-1:3:3")
    assert (status, "1 of 3 cases failed" in printed) == (1, True)
    assert "mass" in rows[0]["error"]
    assert [float(row["peak force"]) for row in rows[1:]] == pytest.approx([10, 30])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "weight=1:2"], "NAME=A:B:N"),
        (["--vary", "weight=1:nan:2"], "NAME=A:B:N"),
        (["--vary", "weigth=1,2"], "weight"),
        (["--vary", "weight=1,2", "--measure", "energy"], "STATISTIC:CHANNEL"),
        (["--vary", "weight=1,2", "--measure", "max:enrgy"], "energy"),
    ],
)
def test_bad_input_runs_nothing(sweep, arguments, words):
    status, printed, rows = sweep(*arguments)
    assert (status, words in printed, rows) == (2, True, None)


def test_a_scheduler_that_does_not_answer_is_named(sweep):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        status, printed, _ = sweep("--vary", "weight=1,2", "--scheduler", address)
    assert (status, address in printed) == (2, True)


ANNOUNCING = """
from contextlib import nullcontext
from linkwork.cli import main, sweep
sweep.progress_bar = lambda _: nullcontext(lambda share: print(share, flush=True))
main(["sweep", "lamp.yaml", "--vary", "end=0.1,1e7,2e7,3e7"])
"""


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.usefixtures("sweep")
def test_ctrl_c_writes_the_finished_cases():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ANNOUNCING], **pipes) as process:
        assert float(process.stdout.readline()) == 0.25
        process.send_signal(signal.SIGINT)
        _, complaint = process.communicate(timeout=60)
    assert (process.returncode, "after 1 of 4" in complaint) == (1, True)
    assert [row["end"] for row in table()] == ["0.1"]


@pytest.fixture
def scheduler(tmp_path):
    """The address of a real scheduler with two workers."""
    file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_runs_the_cases_and_survives_a_killed_worker(sweep, scheduler, tmp_path):
    def model(g):
        if g == 3 and not (mark := tmp_path / "died").exists():
            mark.touch()
            os._exit(1)
        return lw.World(gravity=(0, 0, -g))

    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        measure = "--measure", "final:hook.reaction.force_z"
        status, _, rows = sweep("--vary", "weight=1:4:4", *measure, "--scheduler", scheduler)
        assert status == 0
        assert [float(row[measure[1]]) for row in rows] == pytest.approx([10, 20, 30, 40])

        runs = lw.sweep(model, {"g": range(8)}, measure=lambda w: -w.gravity[2], executor=client)
        assert [run.value for run in runs] == list(range(8))
        assert len(client.nthreads()) == 1
