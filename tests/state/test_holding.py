"""What a user holds stays good across `restore`, and comes along in copies."""

import copy
import gc
import pickle
import shutil
import weakref

import numpy as np
import pytest
from support.rig import ORIGIN, Rig, X, Z
from support.robots import load, write
from support.states import DT, SCENES, future, instruments, mechanism
from support.workshop import SAVED

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")

MAPPINGS = ("bodies", "joints", "forces", "articulations", "measures", "drivers", "sensors")


def test_all_that_was_removed_comes_back(scene):
    world = scene()
    data, ground = world.snapshot(), world.ground
    mappings = [getattr(world, name) for name in MAPPINGS]
    held, expected = [dict(mapping) for mapping in mappings], future(world)
    for body in world.bodies.values():
        world.remove(body)
    late = world.add_body(next(iter(held[0])), mass=1)
    world.step(DT)

    world.restore(data)
    assert world.ground is ground
    assert [dict(mapping) for mapping in mappings] == held
    assert all(thing.alive for things in held for thing in things.values())
    assert future(world) == expected
    with pytest.raises(lw.ModelError, match="removed"):
        late.mass = 2


def test_handles_follow_restores_back_and_forth():
    world = lw.World()
    first = world.add_body("ball", mass=1)
    early = world.snapshot()
    world.remove(first)
    second = world.add_body("ball", mass=2)
    late = world.snapshot()
    for _ in range(2):
        world.restore(early)
        assert (first.mass, second.alive) == (1, False)
        world.restore(late)
        assert (first.alive, second.mass) == (False, 2)


def test_a_removed_thing_is_not_kept_for_that():
    world = lw.World()
    body = weakref.ref(world.add_body(mass=1))
    data = world.snapshot()
    world.remove(body())
    world.snapshot()
    gc.collect()
    assert body() is None
    world.restore(data)
    assert world.bodies["body1"].mass == 1


@pytest.mark.parametrize("rebuilt", [False, True])
def test_drives_directions_loads_and_shapes_stay_live(rebuilt):
    rig = Rig(reduced=True)
    hinge = rig.wheel(drive=lw.Motor(2.0))
    world, motor, az, shape = rig.world, hinge.drive, hinge.az, hinge.child.add_shape(lw.Box(1))
    push = rig.force(lw.Force, hinge.child, X)
    data = world.snapshot()
    motor.target_velocity, push.vector, push.enabled = 5.0, Z, False
    if rebuilt:
        rig.block()
    rig.run(0.1)

    world.restore(data)
    assert hinge.drive is motor
    assert hinge.child.shapes == (shape,)
    assert (motor.target_velocity, az.position, push.enabled) == (2.0, 0.0, True)
    assert push.vector.tolist() == [1, 0, 0]
    motor.target_velocity = -3.0
    rig.step()
    assert az.velocity == pytest.approx(-3.0)


def test_a_drive_that_came_later_is_let_go():
    rig = Rig()
    hinge = rig.wheel()
    data = rig.world.snapshot()
    hinge.drive = lw.Motor(2.0)
    motor = hinge.drive
    rig.world.restore(data)
    motor.max_force = 1.0
    assert (hinge.drive, motor) == (None, lw.Motor(2.0, 1.0))


def test_a_broken_articulation_is_whole_again():
    rig = Rig(reduced=True)
    joints = rig.chain([ORIGIN, X, 2 * X, 3 * X])
    joints[1].break_force, arm = 5.0, joints[0].articulation
    data = rig.world.snapshot()
    rig.run(1.0)
    piece = joints[2].articulation
    assert (arm.ndofs, piece.ndofs) == (1, 7)
    rig.world.restore(data)
    assert (arm.q.tolist(), piece.alive, joints[1].broken) == ([0, 0, 0], False, False)
    assert joints[2].articulation is arm


@pytest.mark.parametrize("rebuilt", [False, True])
def test_inputs_controls_and_task_targets_go_back(rebuilt):
    world = SCENES["robots"](instruments())
    inputs, leg, arm = world.inputs, world.articulations["leg"], world.articulations["arm"]
    data, expected = world.snapshot(), future(world)
    inputs["throttle"], leg.controls = -1.0, (0.0, 0.1)
    arm.clear_task_target(arm.links[-1])
    arm.set_task_target(arm.links[-2], position=ORIGIN)
    if rebuilt:
        world.remove(leg)
    world.step(DT)
    world.restore(data)
    assert (inputs["throttle"], leg.controls.tolist()) == (0.75, [0.5, -0.4])
    assert future(world) == expected


def test_keyframes_work_after_a_restore_a_copy_and_a_shift(tmp_path):
    body = '<body name="b"><freejoint/><geom size="1"/><body><joint name="j"/><geom size="1"/>'
    path = write(
        tmp_path / "m.xml",
        f"<worldbody>{body}</body></body></worldbody>",
        '<actuator><motor joint="j"/></actuator>',
        '<keyframe><key name="up" qpos="1 2 3 1 0 0 0 0.5" ctrl="0.25"/></keyframe>',
    )
    world, loaded, _ = load(path)
    data = world.snapshot()
    world.remove(loaded.articulation)
    world.restore(data)
    world.shift_origin((1, 0, 0))
    for each in (copy.deepcopy(loaded), loaded):
        assert each.articulation.controls.tolist() == [0.0]
        each.keyframes["up"].apply()
        assert each.articulation.q.tolist() == [0, 2, 3, 1, 0, 0, 0, 0.5]
        assert each.articulation.controls.tolist() == [0.25]


def test_callbacks_stay_with_their_world():
    world, calls = mechanism(), []
    data = world.snapshot()
    span = world.during(0, np.inf, calls.append)
    assert world.snapshot() == data
    world.fork().step(DT)
    world.add_body(mass=1)
    world.restore(data)
    world.step(DT)
    assert len(calls) == 1
    span.remove()
    world.during(0, np.inf, lambda t: world.restore(data))
    with pytest.raises(lw.ModelError, match="callback cannot restore"):
        world.step(DT)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_handles_in_a_copy_belong_to_the_copied_world(clone):
    world = SCENES["robots"]()
    gone = world.add_body(mass=1)
    world.remove(gone)
    held = [world.joints["wag"].az, world.articulations["arm"], world.ground, gone, world.bodies]
    az, arm, ground, gone, bodies, twin = clone([*held, world])
    assert twin is not world
    assert (az, arm, ground) == (twin.joints["wag"].az, twin.articulations["arm"], twin.ground)
    assert (gone.alive, bodies) == (False, dict(twin.bodies))
    with pytest.raises(TypeError, match="not in a world yet"):
        clone(lw.Fixed(world.ground, arm_link := held[1].links[0], at=arm_link.position))


class Stage(lw.World):
    def __init__(self):
        super().__init__()
        self.ball = self.add_body(mass=1)


class Hinge(lw.Revolute):
    pass


def test_subclasses():
    stage = Stage()
    hinge = stage.add_joint(Hinge(stage.ground, stage.ball, at=X))
    for twin in (copy.deepcopy(stage), pickle.loads(pickle.dumps(stage))):
        assert type(twin) is Stage
        assert twin.ball is twin.bodies["body1"]
        assert type(twin.joints["joint1"]) is lw.Revolute
    data = stage.snapshot()
    stage.remove(stage.ball)
    stage.restore(data)
    assert stage.joints["joint1"] is hinge


def test_a_mesh_needs_its_file_no_more(tmp_path):
    path, world = shutil.copy(SAVED / "wedge.obj", tmp_path), lw.World()
    world.ground.add_shape(lw.Mesh(path))
    world.add_body(position=(0.05, 0.05, 0.5), shapes=[lw.Mesh(path), lw.Mesh(path, collide=False)])
    data, expected = world.snapshot(), future(world, 100)
    (tmp_path / "wedge.obj").unlink()
    assert future(lw.World.from_snapshot(data), 100) == expected
