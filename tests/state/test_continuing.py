"""A saved world goes on bit for bit, by whichever way it comes back."""

import copy
import os
import pickle
import subprocess
import sys

import pytest
from support.anatomy import mismatches
from support.states import DT, SCENES, future, ragdoll, readings

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")


def test_a_copy_goes_on_as_the_original_does(scene):
    world = scene()
    data = world.snapshot()
    copies = [lw.World.from_snapshot(data), world.fork(), pickle.loads(pickle.dumps(world))]
    for twin in copies:
        assert mismatches(world, twin) == []
        assert twin.snapshot() == data
    expected = future(scene())
    for each in (world, *copies):
        assert future(each) == expected


def test_restoring_in_place_repeats_the_run(scene):
    world = scene()
    data = world.snapshot()
    expected = future(world)
    for _ in range(2):
        world.restore(data)
        assert world.snapshot() == data
        assert future(world) == expected
    world.restore(bytearray(data))
    world.step(DT, 40)
    assert readings(world) == expected[-1][0]


def test_a_world_can_become_any_other(scene):
    world, other = SCENES["mechanism"](), scene()
    world.restore(other.snapshot())
    assert mismatches(other, world) == []
    assert future(world) == future(other)


def test_reading_changes_no_snapshot(scene):
    world = scene()
    data = world.snapshot()
    readings(world)
    world.check()
    world.debug_data()
    world.raycast((0, 0, 9), (0, 0, -1))
    assert world.degrees_of_freedom >= 0
    assert world.snapshot() == data


@pytest.mark.parametrize("reduced", [False, True])
def test_a_ragdoll_saved_in_mid_impact(reduced, tmp_path):
    world = ragdoll(reduced=reduced)
    data, twins = world.snapshot(), [world.fork(), copy.deepcopy(world), copy.copy(world)]
    twins.append(pickle.loads(pickle.dumps(world)))
    world.step(DT, 500)
    end = world.snapshot()
    for twin in (*twins, world, world):
        if twin is world:
            world.restore(data)
        twin.step(DT, 500)
        assert twin.snapshot() == end

    program = (
        "import sys, linkwork as lw; world = lw.World.from_snapshot(sys.stdin.buffer.read());"
        f"world.step({DT!r}, 500); sys.stdout.buffer.write(world.snapshot())"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    options = {"input": data, "capture_output": True, "cwd": tmp_path, "env": environment}
    assert subprocess.run([sys.executable, "-c", program], check=True, **options).stdout == end


def test_a_fork_is_independent(scene):
    world = scene()
    data, fork = world.snapshot(), world.fork()
    fork.step(DT, 3)
    for body in fork.bodies.values():
        fork.remove(body)
    assert world.snapshot() == data
