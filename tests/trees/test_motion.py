"""Trees in motion: against their closed forms, and against the same joints as constraints."""

import math

import numpy as np
import pytest
from support import linkages
from support.measures import assert_second_order, near
from support.rig import ORIGIN, WEIGHTLESS, G, Rig, X, Y, Z, hanging
from support.trees import random_tree

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("error::linkwork.LinkworkWarning")


def places_and_reactions(world):
    reactions = [joint.reaction for joint in world.joints.values()]
    return np.ravel([*world.poses[:, :3], *(v for r in reactions for v in (r.force, r.torque))])


def path(world, hertz, duration):
    rows = []
    for _ in range(round(duration * 20)):
        world.step(1 / hertz, hertz // 20)
        rows.append(places_and_reactions(world))
    return np.array(rows)


@pytest.mark.parametrize("base", ["ground", "dynamic", "kinematic"])
def test_a_tree_moves_and_reacts_as_its_joints_do_as_constraints(base):
    differences = []
    for hertz in (1000, 2000):
        (reduced, _, _), (full, arm, _) = random_tree(1, base=base), random_tree(1, base=base)
        for joint in arm.joints:
            joint.reduced = False
        assert places_and_reactions(reduced) == near(places_and_reactions(full), 1e-8)
        differences.append(abs(path(reduced, hertz, 0.25) - path(full, hertz, 0.25)).max())
    assert differences[0] < 1e-3
    assert_second_order(differences)


@pytest.mark.parametrize(
    ("make", "freedoms"), [(linkages.necklace, 12), (linkages.four_bar, 1), (linkages.delta, 3)]
)
def test_loops_over_a_tree_move_and_react_as_constraints_do(make, freedoms):
    differences = []
    for hertz in (1000, 2000):
        reduced, full = Rig(hertz), Rig(hertz)
        make(full)
        reduced.world.articulate(make(reduced))
        assert reduced.world.degrees_of_freedom == full.world.degrees_of_freedom == freedoms
        differences.append(abs(path(reduced.world, hertz, 1) - path(full.world, hertz, 1)).max())
    assert differences[0] < 1e-2
    assert_second_order(differences)


@pytest.mark.parametrize("make", [linkages.necklace, linkages.four_bar, linkages.delta])
def test_loops_over_a_tree_stay_closed_and_keep_their_energy(make):
    rig = Rig(60)
    world = rig.world
    world.articulate(make(rig))
    rig.step()
    start = world.energy
    _, reads = rig.trace(3.0, lambda: (rig.gap(), abs(world.energy - start), world.kinetic_energy))
    gap, drift, kinetic = reads.max(axis=0)
    assert gap < 1e-8
    assert drift < 5e-3 * kinetic


def test_a_free_necklace_keeps_its_momentum():
    rig = Rig(60, gravity=WEIGHTLESS)
    pearl = linkages.necklace(rig, hung=False)
    before = rig.momentum()
    assert len(rig.world.articulate(pearl).joints) == 4
    rig.run(10.0)
    assert rig.momentum() == near(before, 1e-9)
    assert rig.gap() < 1e-8


def test_64_links_with_a_tonne_at_the_end_keep_their_energy():
    world = lw.World()
    lw.models.chain(world, links=64, end_mass=1000.0)
    result = world.simulate(5.0, step=1 / 60, channels=["*energy"])
    assert abs(result["energy"]).max() < 1e-5 * result["kinetic_energy"].max()


@pytest.mark.parametrize("axis", [X, Y, Z], ids=["x", "y", "z"])
def test_a_fast_rotor_on_a_swinging_arm_needs_few_substeps(axis):
    def swing(reduced):
        rig = Rig(60, reduced=reduced)
        hinge = rig.lever()
        rotor = rig.block(X, 1.0, 0.01 + 0.01 * axis, angular_velocity=1000 * axis)
        bearing = rig.join(lw.Revolute, hinge.child, rotor, axis=axis)
        return rig.trace(3.0, lambda: (rig.world.substeps, hinge.position, bearing.velocity))[1]

    reduced, full = swing(True), swing(False)
    assert reduced[:, 0].max() <= 8
    assert reduced[:, 1:] == near(full[:, 1:], 1e-2)


def test_a_body_on_a_massless_parent_tumbles_as_it_does_alone():
    rig, spin = Rig(60, reduced=True, gravity=WEIGHTLESS), (0.1, 20.0, 0.1)
    parent = rig.world.add_body(mass=0, angular_velocity=spin)
    body = rig.block(inertia=(1, 2, 3), angular_velocity=spin)
    rig.join(lw.Fixed, parent, body)
    _, reads = rig.trace(
        60.0, lambda: (rig.world.energy, body.to_world(Y) @ Y, *body.angular_momentum), every=0.25
    )
    assert abs(reads[:, 0] / 400.02 - 1).max() < 1e-4
    assert np.count_nonzero(np.diff(np.sign(reads[:, 1]))) > 20
    assert abs(reads[:, 2:] - (0.1, 40, 0.3)).max() < 1e-9


def test_a_kinematic_hub_whirls_its_pendulum_on_a_cone():
    rig, angle = Rig(240, reduced=True), 0.6
    rate = math.sqrt(G / math.cos(angle))
    hub, bob = rig.block(), rig.bob(hanging(angle))
    drive = rig.world.add_joint(lw.Revolute(rig.ground, hub, axis=Z), kinematic=True)
    hinge = rig.join(lw.Revolute, hub, bob, at=ORIGIN, axis=Y)
    drive.velocity = rate
    t, reads = rig.trace(3.0, lambda: (drive.position, hinge.position, drive.reaction.force[2]))
    assert near([rate * t, 0 * t, 2 * G + 0 * t], 1e-9) == reads.T


@pytest.mark.parametrize("cut", ["remove", "disable", "break"])
def test_a_tree_that_is_cut_in_motion_lets_the_rest_fly_on(cut):
    rig = Rig(240, reduced=True)
    joints = rig.chain([X * i for i in range(5)])
    rig.run(0.5)
    if cut == "break":
        twin = Rig(240, reduced=True)
        strong = twin.chain([X * i for i in range(5)])[2]
        twin.run(0.5)
        joints[2].break_force, strong.break_force = 1e-3, 1e9
        rig.step()
        twin.step()
        assert rig.state() == twin.state()
    loose = [joint.child for joint in joints[2:]]
    velocity = sum(body.com_velocity for body in loose) / 2
    if cut == "remove":
        rig.world.remove(joints[2])
    elif cut == "disable":
        joints[2].enabled = False
    assert joints[3].articulation.floating
    rig.run(0.5)
    assert sum(body.com_velocity for body in loose) / 2 == near(velocity - G / 2 * Z, 1e-10)
