import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from support.workshop import SAVED, assert_alike, portrait, workshop

import linkwork as lw


@pytest.fixture
def again(tmp_path):
    def again(world):
        world.save(tmp_path / "saved.yaml")
        return lw.load(tmp_path / "saved.yaml")

    return again


def test_the_workshop_has_state_that_poses_do_not_show():
    joints = workshop().joints
    assert joints["weld"].broken
    assert joints["wheel"].position > 4 * np.pi
    assert joints["servo"].position - joints["servo"].drive.target > np.pi
    assert joints["hardened"]._record().hardening > 1


def test_a_saved_world_reads_the_same(again):
    world = workshop()
    assert_alike(portrait(again(world)), portrait(world))


def test_a_saved_world_moves_on_the_same(again):
    world = workshop()
    twin = again(world)
    for _ in range(4):
        world.step(1 / 128, 8)
        twin.step(1 / 128, 8)
        # The twin starts cold, so the two agree to what the joints are solved to.
        assert_alike(portrait(twin), portrait(world), 1e-6)


def test_a_file_of_version_1_still_loads():
    """The file is never rewritten. Its state may differ from today's by the stepper's error."""
    world, fresh = lw.load(SAVED / "version_1.yaml"), workshop()
    assert world.time == 0.5
    assert world.joints["weld"].broken
    assert world.joints["wheel"].position == pytest.approx(fresh.joints["wheel"].position, abs=0.1)
    moving = ("position", "velocity", "angular_velocity", "pose", "angle", "length")

    def settled(reads):
        if not isinstance(reads, dict):
            return reads
        return {key: settled(value) for key, value in reads.items() if key not in moving}

    assert_alike(settled(portrait(world)), settled(portrait(fresh)))


def test_a_saved_file_is_plain_yaml(tmp_path):
    world = workshop()
    world.save(tmp_path / "saved.yaml")
    data = YAML(typ="safe", pure=True).load(tmp_path / "saved.yaml")
    assert data["format_version"] == 1
    assert data["bodies"]["tumbler"]["position"] == world.bodies["tumbler"].com_position.tolist()
    assert data["joints"]["tape"]["limits"] == [-np.inf, np.inf]


def test_run_settings_survive(again, gate):
    result = again(lw.load(gate)).simulate()
    expected = lw.load(gate).simulate()
    assert len(result) == 51
    assert result["hinge.az.position"] == pytest.approx(expected["hinge.az.position"], abs=1e-9)


def test_an_empty_world_survives(again):
    assert_alike(portrait(again(lw.World())), portrait(lw.World()))


def chain(names):
    world = lw.World()
    parent, joints = world.ground, []
    for name in names:
        body = world.add_body(name, mass=1, inertia=(1, 1, 1))
        joints.append(world.add_joint(lw.Cylindrical(parent, body, name=name)))
        parent = body
    world.add_joint(lw.Coupling(joints[0].az, joints[-1].dz, name="".join(names) + "!"))
    return world


def test_awkward_names_survive(again):
    names = ["null", "no", "~", "1e3", "007", "=x", "a: b", "<<", "#", " a ", "Ground", "a.az"]
    names += ["bräu 轴", "\N{NO-BREAK SPACE}", 'a"\\', "line\nbreak", "\x1b[0m\0", "x" * 2000]
    world = chain(names)
    assert_alike(portrait(again(world)), portrait(world))


@settings(derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(min_size=1).filter("ground".__ne__), min_size=1, max_size=4, unique=True))
def test_any_names_survive(again, names):
    world = chain(names)
    twin = again(world)
    assert list(twin.bodies) == names
    assert list(twin.joints) == list(world.joints)


def test_meshes_move_with_the_folder(tmp_path):
    (tmp_path / "old").mkdir()
    world = lw.World()
    world.ground.add_shape(lw.Mesh(shutil.copy(SAVED / "wedge.obj", tmp_path / "old")))
    world.save(tmp_path / "old" / "model.yaml")
    new = (tmp_path / "old").rename(tmp_path / "new")
    assert lw.load(new / "model.yaml").ground.shapes[0].path == new / "wedge.obj"


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.yaml"
    path.write_text("old")
    with pytest.raises(lw.ModelError, match="not valid Unicode"):
        chain(["a", "\ud800"]).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with pytest.raises(lw.ModelError, match="Cannot write"):
        lw.World().save(tmp_path / "missing" / "model.yaml")
