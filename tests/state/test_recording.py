"""A recording takes the same steps again, with the edits between them."""

import pickle

import numpy as np
import pytest
from support.forgery import sealed, sections_of
from support.states import DT, mechanism, ragdoll

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")


def play(world):
    """Gives the hash after each step."""
    hashes, start = [], world.snapshot()
    *_, body = (body for body in world.bodies.values() if body.kind == "dynamic")
    edits = {
        2: lambda: body.apply_impulse((0.1, 0, 0)),
        4: lambda: world.add_body("late", mass=1),
        6: lambda: world.remove(body),
        8: lambda: world.restore(start),
        9: world.assemble,
    }
    world.during(
        0, np.inf, lambda t: body.alive and len(hashes) > 10 and body.apply_force((0, t, 0))
    )
    for step in range(14):
        edits.get(step, list)()
        world.step(DT * (1 + step % 2))
        hashes.append(world.state_hash())
    return hashes


def test_a_replay_with_edits_matches_at_every_step(scene, tmp_path):
    world = scene()
    with world.record() as recording:
        hashes = play(world)
    world.step(DT)
    assert hashes == play(scene())
    recording.save(tmp_path / "run.rec")
    loaded = lw.Recording.load(tmp_path / "run.rec")
    assert len(loaded) == len(hashes)
    assert loaded.replay() is None
    assert [each.state_hash() for each in loaded.play()] == hashes


@pytest.mark.parametrize("solver", [lw.Realtime(), lw.Precise(), lw.Precise(step=1e-3)])
def test_simulate_is_recorded_and_not_changed(solver):
    plain, world = mechanism(solver), mechanism(solver)
    for each in (plain, world):
        each.step(DT)
    with world.record() as recording:
        result = world.simulate(0.1, output_step=0.0123)
    assert (
        result["body1.R_z"].tolist()
        == plain.simulate(0.1, output_step=0.0123)["body1.R_z"].tolist()
    )
    assert pickle.loads(pickle.dumps(recording)).replay() is None
    *_, last = recording.play()
    assert last.difference(plain) is None


def test_a_step_without_an_edit_takes_forty_bytes(tmp_path):
    world, sizes = ragdoll(), []
    with world.record() as recording:
        for _ in range(2):
            world.step(DT, 50)
            recording.save(tmp_path / "run.rec")
            sizes.append((tmp_path / "run.rec").stat().st_size)
    assert sizes[1] - sizes[0] == 50 * 40


def test_a_failed_step_is_not_recorded():
    world = mechanism()
    with world.record() as recording:
        world.step(DT)
        world.joints["joint1"].drive = lw.Motion("sqrt(0.089 - t)")
        with pytest.raises(lw.SimulationError):
            world.step(DT)
        world.joints["joint1"].drive = None
        world.step(DT)
    assert (len(recording), recording.replay()) == (2, None)


@pytest.fixture
def saved(tmp_path):
    world = mechanism()
    with world.record() as recording:
        play(world)
    recording.save(tmp_path / "run.rec")
    return tmp_path / "run.rec"


def tampered(path, step, word, change):
    steps, *snapshots = sections_of(path.read_bytes())
    words = np.frombuffer(steps, "<u8").reshape(-1, 5).copy()
    words[step - 1, word] ^= change
    path.write_bytes(sealed([words.tobytes(), *snapshots], b"LINKTAPE"))
    return lw.Recording.load(path)


@pytest.mark.parametrize(("step", "word"), [(1, 0), (6, 0), (12, 4)])
def test_a_tampered_recording_names_the_step(saved, step, word):
    found = tampered(saved, step, word, 1).replay()
    assert found.step == step
    assert str(found).startswith(f"Step {step}, from t = 0.")


def test_a_bad_file_is_refused(saved, tmp_path):
    data, rng = saved.read_bytes(), np.random.default_rng(0)
    with pytest.raises(lw.ModelError, match="step 3 has no length"):
        tampered(saved, 3, 0, 1 << 63)
    for bad in (b"", data[:-9], data[:99] + b"?" + data[100:], mechanism().snapshot()):
        saved.write_bytes(bad)
        with pytest.raises(lw.ModelError, match=r"run\.rec: .* recording"):
            lw.Recording.load(saved)
    for _ in range(20):
        sections = [bytearray(section) for section in sections_of(data)]
        section = rng.choice([i for i, section in enumerate(sections) if i and section])
        sections[section][rng.integers(len(sections[section]))] ^= 0x55
        saved.write_bytes(sealed(sections, b"LINKTAPE"))
        with pytest.raises(lw.ModelError, match="damaged"):
            lw.Recording.load(saved).replay()
    for path in (tmp_path, tmp_path / "none.rec", None):
        with pytest.raises(lw.ModelError):
            lw.Recording.load(path)
    with pytest.raises(lw.ModelError, match="Cannot write"):
        lw.World().record().save(tmp_path / "no" / "run.rec")
