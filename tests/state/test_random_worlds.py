"""Random worlds under random edits come back whole, and no field can be left out unnoticed."""

import contextlib

import numpy as np
import pytest
from support.anatomy import mismatches
from support.editor import Editor
from support.forgery import Forgery
from support.rig import Rig
from support.solids import random_shape
from support.states import DT, SCENES, happenings, readings

import linkwork as lw
from linkwork.kernels.engine.columns import Rule
from linkwork.kernels.records.transfer import Kind
from linkwork.model.state.layouts import LAYOUTS

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")

SOLVERS = (
    lw.Realtime(),
    lw.Realtime(sleep=True),
    lw.Realtime(substeps=3, joints="direct"),
    lw.Realtime(joints="iterated"),
    lw.Precise(step=DT / 2),
    lw.Precise(tolerance=1e-4),
)


class Meddler(Editor):
    """It also reduces joints, gives shapes, moves things, changes the solver and steps."""

    def __init__(self, world, seed):
        self.rig, self.world, self.loops = Rig(), world, seed % 3 == 0
        self.rig.world, self.rig.ground = world, world.ground
        self.random, self.reducing = np.random.default_rng(seed), False

    def meddle(self):
        edits = [self.edit, self.step] * 6 + [self.shape, self.reduce] * 2
        edits += [self.move, self.push, self.steer, self.choose_solver, self.shift]
        try:
            self.pick(edits)()
        except lw.LinkworkError as error:
            return str(error)
        return happenings(self.world)

    def body(self):
        return self.pick(self.world.bodies.values()) or self.world.add_body(mass=1)

    def step(self):
        self.world.step(DT, int(self.random.integers(1, 4)))

    def shape(self):
        self.body().add_shape(random_shape(self.pick(KINDS), self.random, 0.3))

    def reduce(self):
        self.world.articulate(self.body())

    def move(self):
        body = self.body()
        body.kind = self.pick(["dynamic"] * 3 + ["static", "kinematic"])
        body.position = body.position + self.vector() / 100

    def push(self):
        self.body().apply_force(self.vector())
        self.world.add_force(lw.Torque(self.body(), self.vector(), local=True))

    def steer(self):
        if arm := self.pick(self.world.articulations.values()):
            arm.effort, arm.substeps = self.random.normal(size=arm.ndofs), self.pick([None, 2])
            arm.set_task_target(arm.links[-1], position=self.vector())

    def choose_solver(self):
        self.world.solver = self.pick(SOLVERS)

    def shift(self):
        self.pick([self.world.reset_warm_start, lambda: self.world.shift_origin(self.vector())])()


KINDS = ("sphere", "box", "capsule", "cylinder", "hull")


def random_world(seed):
    rig = Rig(solver=SOLVERS[seed % len(SOLVERS)])
    rig.ground.add_shape(lw.Plane(pose=lw.Pose((0, 0, -1))))
    Editor(rig, seed, loops=False)
    meddled(rig.world, seed, 30)
    return rig.world


def meddled(world, seed, count=25):
    """What comes of some edits and steps, and the state that they end in."""
    meddler = Meddler(world, seed)
    outcomes = [meddler.meddle() for _ in range(count)]
    with contextlib.suppress(lw.LinkworkError):
        outcomes.append(readings(world))
    return outcomes, world.snapshot()


@pytest.mark.parametrize("seed", range(24))
def test_random_worlds_go_on_alike_under_random_edits(seed):
    world = random_world(seed)
    data = world.snapshot()
    twin = lw.World.from_snapshot(data)
    assert mismatches(world, twin) == []
    with world.record() as recording:
        expected = meddled(world, 100 + seed)
    assert meddled(twin, 100 + seed) == expected
    world.restore(data)
    assert meddled(world, 100 + seed) == expected
    assert recording.replay() is None


@pytest.mark.parametrize(
    ("name", "table", "field"),
    [
        ("mechanism", "joints", "warm.0"),
        ("mechanism", "bodies", "pace.held"),
        ("mechanism", "world", "time_error"),
        ("robots", "dofs", "kept.trend"),
        ("precise robots", "dofs", "alpha_lag"),
        ("sleeping yard", "bodies", "calm"),
        ("sleeping yard", "manifolds", "points.0.memory.held"),
    ],
)
def test_a_field_that_is_left_out_is_noticed(name, table, field):
    world = SCENES[name]()
    forgery = Forgery(world.snapshot())
    forgery.drop(table, field)
    paths = mismatches(world, lw.World.from_snapshot(forgery.data()))
    assert paths
    assert all(field.split(".")[0] in path for path in paths)


def test_an_attribute_that_is_left_out_is_noticed():
    world = SCENES["mechanism"]()
    world._joints.wear = 0.5
    assert [path[-5:] for path in mismatches(world, world.fork())] == [".wear"]


def test_every_integer_has_a_range():
    columns = [(name, column) for name, table in LAYOUTS.items() for column in table.columns]
    assert not [(n, c.name) for n, c in columns if c.kind == Kind.WHOLE and c.rule == Rule()]
