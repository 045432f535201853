"""Every kind of joint and every option, iterated, against the direct solver and closed forms."""

import math

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, G, Rig, X, Y, Z

import linkwork as lw

SLANT = (0.3, 1.0, 0.4)
SOFT = lw.Softness(hertz=3, damping_ratio=0.3)
JOINTS = {
    "fixed": (lw.Fixed, {}),
    "spherical": (lw.Spherical, {}),
    "revolute": (lw.Revolute, {}),
    "prismatic": (lw.Prismatic, {}),
    "cylindrical": (lw.Cylindrical, {}),
    "planar": (lw.Planar, {}),
    "universal": (lw.Universal, {}),
    "cone": (lw.ConeTwist, {"swing": 0.5, "twist": 0.3}),
    "generic": (lw.Generic, {"free": ["dx", "ay"], "limits": {"dx": (-0.1, 0.1)}}),
    "point on axis": (lw.PointOnAxis, {}),
    "parallel": (lw.Parallel, {}),
    "limits": (lw.Revolute, {"limits": (-0.5, 0.5)}),
    "soft limits": (lw.Revolute, {"limits": (-0.5, 0.5), "limit_softness": SOFT}),
    "motor": (lw.Revolute, {"drive": lw.Motor(2.0)}),
    "capped motor": (lw.Revolute, {"drive": lw.Motor(-2.0, max_force=4.0)}),
    "servo": (lw.Revolute, {"drive": lw.Drive(stiffness=50.0, damping=2.0, target=0.5)}),
    "motion": (lw.Revolute, {"drive": lw.Motion("0.3 * (1 - cos(4 * t))")}),
    "friction": (lw.Revolute, {"friction_force": 1.0}),
    "stuck": (lw.Revolute, {"friction_force": 100.0}),
    "damping": (lw.Spherical, {"damping": 0.5}),
    "armature": (lw.Revolute, {"armature": 0.5}),
    "speed cap": (lw.Prismatic, {"max_velocity": 0.5}),
    "soft": (lw.Fixed, {"softness": SOFT}),
}


def both(make):
    """What `make(rig)` gives for the direct solver and for the iterated one."""
    solvers = (lw.Realtime(joints=name, substeps=16) for name in ("direct", "iterated"))
    return [make(Rig(60, solver=solver)) for solver in solvers]


def hung(rig, name):
    kind, options = JOINTS[name]
    body = rig.block((0.4, 0.1, -0.1), 2.0, (0.02, 0.03, 0.04))
    return rig.join(kind, rig.ground, body, at=ORIGIN, axis=SLANT, **options)


@pytest.mark.parametrize("name", JOINTS)
def test_a_body_moves_as_it_does_on_an_exact_joint(name):
    def path(rig):
        body = hung(rig, name).child
        return rig.trace(1.0, lambda: body.to_world((0.1, 0.2, 0.3)))[1]

    exact, iterated = both(path)
    assert iterated == near(exact, 3e-3)


@pytest.mark.parametrize("name", JOINTS)
@pytest.mark.parametrize(("time", "error"), [(0.0, 1e-5), (0.7, 0.1)])
def test_the_reads_are_those_of_an_exact_joint(name, time, error):
    def reads(rig):
        joint = hung(rig, name)
        if time:
            rig.run(time)
        reaction = joint.reaction
        return np.r_[reaction.force, reaction.torque, joint.child.acceleration, rig.world.energy]

    exact, iterated = both(reads)
    assert iterated == near(exact, error)


@pytest.mark.parametrize("options", [{}, {"limits": (0.0, 0.6)}], ids=["strut", "rope"])
def test_a_weight_on_a_cord_and_a_spring(options):
    def path(rig):
        bob = rig.block(X * 0.5)
        rig.tie(lw.Distance, rig.ground, bob, at=ORIGIN, child_at=X * 0.45, **options)
        rig.force(lw.Spring, rig.ground, bob, at=Y, child_at=X * 0.5, stiffness=20.0, damping=1.0)
        return rig.trace(1.0, lambda: bob.position)[1]

    exact, iterated = both(path)
    assert iterated == near(exact, 3e-3)


def test_a_four_bar():
    def path(rig):
        crank = rig.four_bar([ORIGIN, (0.2, 0, 0.35), (1.1, 0, 0.8), X])[0]
        return rig.trace(1.0, lambda: crank.position)[1]

    exact, iterated = both(path)
    assert iterated == near(exact, 0.02)


def test_gears_share_an_effort(space):
    leader, follower = space.wheel(1.0), space.wheel(0.5)
    space.world.add_joint(lw.Coupling(leader, follower, ratio=-2.0))
    leader.effort = 3.0
    assert leader.acceleration == near(3.0 / (1.0 + 0.5 * 2.0**2), 1e-6)
    space.run(2.0)
    assert (leader.position, follower.position) == near((2.0, -4.0), 1e-3)


def test_a_screw_turns_as_it_sinks(rig):
    nut = rig.block(mass=2.0, inertia=0.01)
    joint = rig.join(lw.Cylindrical, rig.ground, nut, at=ORIGIN, axis=Z)
    rig.world.add_joint(lw.Coupling(joint.az, joint.dz, ratio=0.1))
    rig.run(1.0)
    assert joint.dz.position == near(-G * 2.0 / (2.0 + 0.01 / 0.1**2) / 2, 1e-3)


def test_a_fast_hinge_counts_its_turns(space):
    hinge = space.wheel(speed=500.0)
    space.run(0.5)
    assert hinge.position == near(250.0, 1e-6)


def test_a_pendulum_keeps_its_energy(rig):
    rig.pendulum(math.pi / 2)
    _, energy = rig.trace(10.0, lambda: rig.world.energy)
    assert np.abs(energy).max() < 0.01 * G


def test_a_stop_holds_and_reports(rig):
    hinge = rig.lever(limits=(-1.0, 0.5))
    result = rig.world.simulate(1.0, step=1 / 60)
    assert [event.kind for event in result.events] == ["limit"]
    assert hinge.at_limit
    assert hinge.position == near(0.5, 1e-4)
    assert hinge.limit_force == near(-G * math.cos(0.5), 1e-3)


def test_friction_holds_a_chain_without_creeping(rig):
    joints = rig.chain([X * 0.2 * i for i in range(5)], friction_force=100.0)
    rig.run(3.0)
    tip = joints[-1].child.position
    rig.run(3.0)
    assert joints[-1].child.position == near(tip, 1e-6)
    assert joints[0].reaction.torque == near(-Y * 4 * G * 0.4, 0.01)


def test_a_motion_swings_a_heavy_chain_steadily(rig):
    joints = rig.chain([-Z * 0.2 * i for i in range(11)], damping=0.05)
    joints[0].drive = lw.Motion("0.2 * sin(t) ^ 2")
    times, angles = rig.trace(10.0, lambda: joints[0].position)
    assert angles == near(0.2 * np.sin(times) ** 2, 5e-3)


def test_a_start_beyond_a_stop_is_closed_without_speed(space):
    hinge = space.lever(limits=(0.3, 1.0))
    space.step()
    assert (hinge.position, hinge.velocity) == near((0.3, 0.0), 1e-4)
    assert space.events("assembled")


def test_assembling_takes_no_time(rig):
    hinge = rig.lever()
    hinge.child.position = hinge.child.position + Z * 0.2
    hinge.child.velocity = X
    rig.world.assemble()
    assert rig.world.time == 0.0
    assert hinge.gap < 1e-5
    assert hinge.child.velocity_at(hinge.child.to_local(ORIGIN)) == near(ORIGIN, 1e-5)


def test_a_soft_joint_hardens_to_meet_its_tolerance(rig):
    joint = rig.join(
        lw.Spherical, rig.ground, rig.block(), at=ORIGIN, softness=SOFT, tolerance=1e-3
    )
    _, gaps = rig.trace(1.0, lambda: joint.gap)
    assert 1e-4 < gaps.max() <= 1e-3


def test_contradictory_motions_are_refused(space):
    wheel = space.wheel(drive=lw.Motion("1 + t")).child
    space.tie(lw.Revolute, space.ground, wheel, at=ORIGIN, axis=Z, drive=lw.Motion("t"))
    with pytest.raises(lw.ModelError, match="contradict"):
        space.step()
