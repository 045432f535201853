"""`shift_origin`, `reset_warm_start` and `debug_data`."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.rig import G, Rig, X, Y, Z
from support.states import DT, SCENES, instruments, ragdoll, robots, yard

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")

FAR = np.array([1e6, -1e6, 1e6])


# The contacts of these are solved by iteration, which stops sooner or later for a change in the
# last bit. They part by 1e-6 to 1e-5 after a shift of a millimetre, too.
ITERATED = ("ragdoll", "reduced ragdoll", "pile")


@pytest.mark.parametrize("name", SCENES)
def test_after_a_shift_by_a_million_metres_the_motion_agrees(name):
    world, shifted, within = SCENES[name](), SCENES[name](), 1e-4 if name in ITERATED else 1e-6
    shifted.shift_origin(FAR)
    assert (shifted.origin.tolist(), shifted.ground.position.tolist()) == (FAR.tolist(), [0, 0, 0])
    assert shifted.fork().difference(shifted) is None
    for _ in range(4):
        for each in (world, shifted):
            each.step(DT, 15)
        assert_allclose(shifted.poses + np.r_[FAR, 0, 0, 0, 0], world.poses, rtol=0, atol=within)
        assert [event[:2] for event in shifted.events] == [event[:2] for event in world.events]


def test_a_shift_brings_a_far_world_back_to_full_precision():
    near, far = Rig(), Rig()
    for rig, pivot in ((near, 0 * X), (far, 2.0**30 * X)):
        rig.chain([pivot, pivot + X, pivot + 2 * X])
    far.world.shift_origin(2.0**30 * X)
    for rig in (near, far):
        rig.run(1.0)
    assert_allclose(far.world.poses, near.world.poses, rtol=0, atol=1e-12)


def test_all_that_is_on_the_ground_moves_along(tmp_path):
    world = yard(instruments())
    before = world.fork()
    world.shift_origin((10, 20, 30))
    world.save(tmp_path / "shifted.yaml")
    for each in (world, lw.load(tmp_path / "shifted.yaml")):
        assert each.raycast((-19, -20, 0), -Z).distance == pytest.approx(31)
        assert_allclose(each.sensors["post"].position, (-10, -16, -30))
        for name, measure in before.measures.items():
            assert each.measures[name].value == pytest.approx(measure.value, abs=1e-9)
        assert_allclose(each.forces["cord"].force, before.forces["cord"].force, atol=1e-9)


@pytest.mark.parametrize("offset", [(1, 2), (0, 0, np.inf), (1e300, 0, 0), "x"])
def test_a_bad_offset_is_refused(offset):
    world = robots()
    data = world.snapshot()
    with pytest.raises(lw.ModelError, match="shift_origin: offset"):
        world.shift_origin(offset)
    assert world.snapshot() == data


def test_without_its_warm_start_a_direct_solve_finds_the_same_motion():
    warm, cold = robots(), robots()
    rig = Rig()
    for rig.world in (warm, cold):
        rig.ground = rig.world.ground
        rig.chain([Y + i * X for i in range(4)])
        rig.run(0.1)
    cold.reset_warm_start()
    assert cold.difference(warm)[1:3] == ("warm.0", (0, 0, 0))
    assert cold.poses.tolist() == warm.poses.tolist()
    for world in (warm, cold):
        world.step(DT, 20)
    assert_allclose(cold.poses, warm.poses, atol=1e-7)


def test_debug_data():
    rig = Rig(reduced=True)
    world, hinge = rig.world, rig.lever(limits=(-1, 0), name="hinge")
    world.ground.add_shape(lw.Plane(pose=lw.Pose(-Z)))
    world.add_body("ball", position=(5, 0, -0.9), mass=2, shapes=[lw.Sphere(0.1)])
    rig.run(0.1)
    data = world.debug_data()
    (joint,), (contact,) = data["joints"], data["contacts"]
    assert [body["name"] for body in data["bodies"]] == list(world.bodies)
    assert_allclose(data["bodies"][0]["com_position"], 0.5 * X, atol=1e-9)
    assert (joint["kind"], joint["parent"], joint["child"]) == ("Revolute", "ground", "body1")
    assert joint["articulation"] == hinge.articulation.name
    assert_allclose([joint["at"], joint["axis"]], [0 * X, Y], atol=1e-12)
    assert joint["directions"]["az"]["at_limit"]
    assert_allclose(contact["point"], (5, 0, -1), atol=1e-4)
    assert np.dot(contact["impulse"], contact["normal"]) == pytest.approx(2 * G * rig.dt)

    data = json.loads(json.dumps(ragdoll(robots()).debug_data(), allow_nan=False))
    (target,) = data["task_targets"]
    assert (target["position"], target["orientation"]) == ([0.4, -2.8, 0.5], None)
