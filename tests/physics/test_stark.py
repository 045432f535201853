"""The thirteen checks that STARK makes of its constraints, with reactions right to 1e-6.

Each has 0.1 m cubes of a random mass under a random load, for 3 s in steps of 2 ms. They run with
rigid joints, and with STARK's own stiffness and tolerances.
"""

import math

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, WEIGHTLESS, G, X, Y, Z

import linkwork as lw

SOFT = lw.Softness(stiffness=1e6, damping=1e4, angular_stiffness=1e6, angular_damping=1e3)
TOLERANCES = {"tolerance": 1e-3, "angle_tolerance": math.radians(1)}


class Bench:
    def __init__(self, rig, seed, soft):
        random = np.random.default_rng(seed)
        self.rig, self.mass, self.load = rig, random.uniform(0, 100), random.uniform(10, 110)
        self.gaps = tuple(TOLERANCES.values()) if soft else (1e-9, 1e-9)
        if soft:
            rig.world.joint_defaults = {"softness": SOFT, "limit_softness": SOFT, **TOLERANCES}

    def cube(self, position=ORIGIN):
        return self.rig.block(position, self.mass, self.mass / 600)

    def pair(self, apart=0.1):
        """A cube that is fixed in the world, and a free one along x from it."""
        held = self.cube()
        self.rig.tie(lw.Fixed, self.rig.ground, held)
        return held, self.cube(apart * X)

    def check(self, joint, force=ORIGIN, torque=ORIGIN):
        """Load the child, and see that the joint carries just that."""
        self.rig.force(lw.Force, joint.child, np.multiply(force, self.load))
        self.rig.force(lw.Torque, joint.child, np.multiply(torque, self.load))
        self.rig.run(3.0)
        self.assert_carries(joint, np.multiply((*force, *torque), self.load))

    def assert_carries(self, joint, load):
        reaction = np.concatenate([joint.reaction.force, joint.reaction.torque])
        assert reaction == near(-np.array(load), 1e-6 * np.linalg.norm(load))
        assert joint.gap <= self.gaps[0]
        assert joint.angle_gap <= self.gaps[1]


@pytest.fixture(params=[(1, False), (2, False), (3, True), (4, True)], ids=str)
def bench(request, build):
    return Bench(build(500, gravity=WEIGHTLESS), *request.param)


def test_gravity_load(bench):
    bench.rig.world.gravity = -G * Z
    weld = bench.rig.tie(lw.Fixed, bench.rig.ground, bench.cube())
    bench.rig.run(3.0)
    bench.assert_carries(weld, (0, 0, -bench.mass * G, 0, 0, 0))


def test_global_point(bench):
    bench.check(bench.rig.tie(lw.Spherical, bench.rig.ground, bench.cube()), force=X)


def test_global_direction(bench):
    bench.check(bench.rig.tie(lw.Parallel, bench.rig.ground, bench.cube(), axis=Z), torque=X)


def test_point(bench):
    bench.check(bench.rig.tie(lw.Spherical, *bench.pair(), at=0.05 * X), force=X)


def test_point_on_axis(bench):
    bench.check(bench.rig.tie(lw.PointOnAxis, *bench.pair(), axis=Z), force=X)


def test_direction(bench):
    bench.check(bench.rig.tie(lw.Parallel, *bench.pair(), axis=Z), torque=X)


def test_distance(bench):
    bench.check(bench.rig.tie(lw.Distance, *bench.pair(1.0)), force=X)


@pytest.mark.parametrize("sense", [1, -1])
def test_distance_limits(bench, sense):
    rope = bench.rig.tie(lw.Distance, *bench.pair(1.0), limits=(0.99, 1.01))
    bench.check(rope, force=sense * X)
    assert rope.position == near(1 + 0.01 * sense, bench.gaps[0])


def test_angle_limit(bench):
    cone = bench.rig.tie(lw.AngleLimit, *bench.pair(), axis=Z, angle=math.radians(25))
    bench.check(cone, torque=Y)
    assert cone.position == near(math.radians(25), bench.gaps[1])


def test_spring(bench):
    spring = bench.rig.force(lw.Spring, *bench.pair(1.0), stiffness=1000.0, damping=1.0)
    bench.rig.force(lw.Force, spring.child, X)
    bench.rig.run(3.0)
    assert spring.force == pytest.approx(1000 * (spring.length - 1) + spring.velocity)
    assert spring.force == pytest.approx(1 - bench.mass * spring.child.acceleration[0])


def test_stalled_linear_drive(bench):
    pair = bench.pair()
    block = bench.rig.tie(lw.Spherical, *pair)
    bench.rig.tie(lw.Generic, *pair, axis=X, drive={"dz": lw.Motor(3.7, max_force=50.0)})
    bench.rig.run(3.0)
    bench.assert_carries(block, (50, 0, 0, 0, 0, 0))


def test_stalled_angular_drive(bench):
    pair = bench.pair()
    block = bench.rig.tie(lw.Fixed, *pair)
    bench.rig.tie(lw.Generic, *pair, axis=X, drive={"az": lw.Motor(1.7, max_force=10.0)})
    bench.rig.run(3.0)
    bench.assert_carries(block, (0, 0, 0, 10, 0, 0))
