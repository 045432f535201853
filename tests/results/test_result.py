"""Reading a result, and writing it out."""

import csv
import os
import threading

import pytest

import linkwork as lw
from linkwork.model.results.writing import whole_file


@pytest.fixture
def result(pendulum):
    world = pendulum()
    world.add_body('Träger, "links"', mass=1.0)
    return world.simulate(0.1, step=1 / 300, output_step=1 / 30)


def test_channels_are_read_only(result):
    with pytest.raises(ValueError, match="read-only"):
        result["t"][0] = 1
    assert len(result) == 4 and "rod.R_x" in result and "rod" not in result


@pytest.mark.parametrize(
    ("name", "hint"),
    [("rod.Rz", "'rod.R_z'"), ("hing.gap", "'hinge.gap'"), ("enrgy", "'energy'"), (3, "'t'")],
)
def test_an_unknown_channel_suggests_the_near_match(result, name, hint):
    with pytest.raises(lw.ModelError, match=hint) as caught:
        result[name]
    assert isinstance(caught.value, KeyError)


def test_a_csv_reads_back_to_the_same_bits(result, tmp_path):
    result.to_csv(tmp_path / "run.csv")
    with open(tmp_path / "run.csv", encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    times, *columns = zip(*rows, strict=True)
    assert header == result.channels
    assert times == ("0", "0.03333333333", "0.06666666667", "0.1")
    for name, column in zip(header[1:], columns, strict=True):
        assert [float(text) for text in column] == result[name].tolist()
    assert os.listdir(tmp_path) == ["run.csv"]


def test_a_data_frame_is_a_copy_with_the_same_columns(result):
    frame = result.to_pandas()
    assert list(frame.columns) == result.channels
    assert frame["rod.R_z"].tolist() == result["rod.R_z"].tolist()
    frame.iloc[0, 0] = 5.0
    assert result["t"][0] == 0


@pytest.mark.parametrize("name", ["missing/run.csv", "."])
def test_a_path_that_cannot_be_written_is_refused(result, tmp_path, name):
    with pytest.raises(lw.ModelError, match="Cannot write"):
        result.to_csv(tmp_path / name)
    assert not os.listdir(tmp_path)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "run.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["run.csv"]


def test_a_link_and_its_files_mode_survive(result, tmp_path):
    (target := tmp_path / "run.csv").touch(0o600)
    (link := tmp_path / "latest.csv").symlink_to(target)
    result.to_csv(link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert target.read_bytes().startswith(b"t,rod.R_x,")


def test_a_pipe_is_written_to_and_not_replaced(result, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    result.to_csv(pipe)
    assert pipe.is_fifo()
    reader.join()
    assert received[0].count(b"\n") == 1 + len(result)
