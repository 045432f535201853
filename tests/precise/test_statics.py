import math

import numpy as np
import pytest
from scipy.optimize import brentq
from support.measures import near
from support.rig import ORIGIN, WEIGHTLESS, G, Rig, X, Y, Z

import linkwork as lw


@pytest.fixture(params=[lw.Realtime(), lw.Precise()], ids=["realtime", "precise"])
def solver(request):
    return request.param


def assert_stays(rig, error=1e-8):
    poses = rig.world.poses
    assert (rig.world.time, rig.world.kinetic_energy) == (0, 0)
    rig.run(0.2)
    assert rig.world.poses == near(poses, error)


def test_a_pendulum_hangs_down(rig, solver):
    hinge = rig.lever(damping=1e4)
    rig.world.solve_statics()
    assert hinge.position == near(math.pi / 2, 1e-10)
    assert hinge.reaction.force == near(2 * G * Z, 1e-8)
    assert (hinge.damping, rig.world.solver) == (1e4, solver)
    assert_stays(rig)


@pytest.mark.parametrize("stiffness", [1e-2, 200.0, 1e9])
def test_a_spring_sags_by_the_weight(rig, stiffness):
    bob = rig.bob(-Z, 2.0, velocity=X)
    spring = rig.force(lw.Spring, rig.ground, bob, at=ORIGIN, child_at=-Z, stiffness=stiffness)
    rig.world.solve_statics()
    assert spring.force == pytest.approx(2 * G, rel=1e-6)
    assert bob.position == near(-Z * (1 + 2 * G / stiffness), 1e-7)


def test_a_spring_and_a_torque_balance_without_gravity(build):
    rig = build(gravity=WEIGHTLESS)
    hinge = rig.wheel(drive=lw.Drive(2.0))
    hinge.effort = 100.0
    rig.world.solve_statics()
    assert hinge.position == near(50, 1e-9)


def test_a_chain_between_posts_takes_the_discrete_catenary(rig):
    joints = rig.chain([index * X for index in range(7)])
    rig.tie(
        lw.Revolute, rig.ground, joints[-1].child, parent_point=5 * X, child_point=X / 2, axis=Y
    )
    rig.world.solve_statics()
    shears = G * (2.5 - np.arange(6))
    pull = brentq(lambda pull: np.sum(pull / np.hypot(pull, shears)) - 5, 1, 1e3, xtol=1e-13)
    assert joints[0].reaction.force == near((-pull, 0, 3 * G), 1e-7)
    assert_stays(rig)


def test_a_heavy_load_hangs_from_light_links(rig):
    joints = rig.chain([0.1 * index * X for index in range(6)], 0.1)
    load = rig.block(0.5 * X, 1000.0, 10.0)
    rig.join(lw.Revolute, joints[-1].child, load, axis=Y)
    rig.world.solve_statics()
    assert load.position == near(-0.5 * Z, 1e-9)


def test_a_stop_takes_the_load(rig):
    hinge = rig.lever(limits=(-1, 0.5))
    rig.world.solve_statics()
    assert (hinge.position, hinge.limit_force) == near((0.5, -G * math.cos(0.5)), 1e-8)


@pytest.mark.parametrize("friction", [4.0, 12.0])
def test_friction_holds_what_it_can(rig, friction):
    hinge = rig.lever(friction_force=friction)
    rig.world.solve_statics()
    assert (hinge.position == near(0, 1e-12)) == (friction > G)
    assert G * abs(math.cos(hinge.position)) <= friction
    assert_stays(rig)


def test_a_motion_holds_its_direction_and_then_goes_on(rig):
    crank = rig.four_bar([ORIGIN, -Z, 2 * X - Z, 2 * X], (1, 2, 1))[0]
    crank.drive = lw.Motion("pi / 6 + t")
    rig.world.solve_statics()
    assert (crank.position, crank.velocity) == near((math.pi / 6, 0), 1e-10)
    assert crank.drive_force == near(14.715, 1e-7)
    rig.run(0.5)
    assert (crank.position, crank.velocity) == near((math.pi / 6 + 0.5, 1), 1e-8)


def test_what_is_kinematic_stands_meanwhile_and_keeps_its_velocity(rig):
    cart = rig.world.add_body(kind="kinematic", velocity=X)
    boom = rig.block(X)
    crane = rig.world.add_joint(lw.Revolute(cart, boom, at=ORIGIN, axis=Y), kinematic=True)
    crane.velocity = 2.0
    hook = rig.join(lw.Revolute, boom, rig.bob(2 * X), at=X, axis=Y)
    rig.world.solve_statics()
    assert hook.child.position == near(X - Z, 1e-9)
    assert (cart.position, cart.velocity) == (near(ORIGIN, 0), near(X, 0))
    assert (crane.position, crane.velocity) == near((0, 2), 1e-12)


@pytest.mark.parametrize("trouble", ["falls", "spins", "goes_over_the_top"])
def test_no_equilibrium_is_an_error_that_names_the_body_and_changes_nothing(build, trouble):
    def make():
        rig = build()
        rig.lever(limits=(0, 1))
        if trouble == "falls":
            return rig, rig.block()
        hinge = rig.wheel() if trouble == "spins" else rig.lever()
        hinge.effort = 11.0
        return rig, hinge.child

    (rig, body), (twin, _) = make(), make()
    with pytest.raises(lw.SimulationError, match=f"no equilibrium.*'{body.name}'"):
        rig.world.solve_statics()
    rig.run(0.1), twin.run(0.1)
    assert rig.state() == twin.state()


def test_a_world_with_nothing_to_move_is_in_equilibrium(solver):
    rig = Rig(gravity=WEIGHTLESS, solver=solver)
    rig.world.solve_statics()
    hinge = rig.wheel(speed=3.0)
    rig.world.solve_statics()
    assert (hinge.position, hinge.velocity) == (0, 0)


def test_a_file_can_start_from_its_equilibrium(tmp_path):
    (path := tmp_path / "sag.yaml").write_text("""
model: sag
gravity: [0, 0, -9.81]
bodies: {bob: {mass: 2, inertia: [1, 1, 1], position: [0, 0, -1]}}
forces: {coil: {type: spring_damper, body1: bob, stiffness: 200}}
solver: {type: HHT, statics: true, end_time: 0.1, step: 0.01}
""")
    assert lw.load(path).simulate()["bob.R_z"] == near(np.full(11, -1.0981), 1e-10)
