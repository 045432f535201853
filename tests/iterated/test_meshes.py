"""Nets and grids: they hold together, carry their weight, and gain no energy."""

import numpy as np
import pytest
from support.measures import near
from support.nets import PITCH, Net
from support.rig import WEIGHTLESS, G, X, Y, Z

import linkwork as lw

SCENES = {
    "balls": {},
    "hanging": {"hanging": True},
    "hinges": {"kind": lw.Revolute},
    "welds": {"kind": lw.Fixed},
    "slides": {"kind": lw.Prismatic, "limits": (-0.01, 0.01)},
    "struts": {"kind": lw.Distance, "gyration": 0.0},
    "ropes": {"kind": lw.Distance, "limits": (0.0, PITCH)},
    "point masses": {"gyration": 0.0},
    "heavy load": {"load": 1000.0},
    "heavy load, hanging": {"load": 1000.0, "hanging": True},
    "cones": {"kind": lw.ConeTwist, "swing": 0.4, "twist": 0.2},
    "friction": {"kind": lw.Revolute, "friction_force": 0.05, "damping": 0.01, "armature": 1e-3},
    "soft": {"softness": lw.Softness(hertz=30, damping_ratio=0.5)},
    "too stiff": {"softness": lw.Softness(stiffness=1e9, damping=10.0)},
    "servos": {"kind": lw.Revolute, "drive": lw.Drive(stiffness=1e6, damping=1.0)},
}


@pytest.mark.parametrize("scene", SCENES)
def test_a_net_holds_together_and_gains_no_energy(scene):
    net = Net(8, **SCENES[scene])
    start = net.world.energy
    _, values = net.trace(4.0, lambda: (net.world.energy, max(j.gap for j in net.joints)), 0.1)
    energy, gap = values.T
    assert energy.max() <= start + 1e-4 * net.drop
    assert gap.max() < PITCH / 4


def test_a_wide_net_that_is_stretched_far_does_not_flutter():
    net = Net(40, gravity=(0, 0, -3 * G), solver=lw.Realtime(joints="iterated", substeps=4))
    _, heights = net.trace(2.0, lambda: [net.balls[39, j].position[2] for j in range(40)], 0.1)
    assert heights.min() < -1.05 * 40 * PITCH
    assert np.ptp(heights, axis=1).max() < 1e-3


def test_uneven_steps_add_no_energy():
    net, random = Net(10), np.random.default_rng(0)
    start = net.world.energy
    for dt in random.choice([1 / 30, 1 / 60, 1 / 144, 1e-3, 1e-6, 1e-9], 400):
        net.world.step(dt)
        assert net.world.energy <= start + 1e-4 * net.drop
    assert net.gap() < PITCH / 10


def test_gaps_fall_with_the_square_of_the_substeps():
    gaps = []
    for substeps in (2, 4, 8):
        net = Net(6, hanging=True, solver=lw.Realtime(joints="iterated", substeps=substeps))
        net.calm(2.0)
        assert net.world.substeps == substeps
        gaps.append(net.gap())
    # The top joints carry six balls on a spring of 4 m / h^2, for the one ball that they move;
    # those below carry five, and move two.
    assert gaps == pytest.approx([5 * G * 2 / 4 / (60 * n) ** 2 for n in (2, 4, 8)], rel=0.01)


@pytest.mark.parametrize("options", [{}, {"kind": lw.Fixed}, {"damping": 0.1}])
def test_the_anchors_share_the_weight_before_the_first_step_and_at_rest(options):
    net = Net(10, hanging=True, **options)
    for uneven in (0.15, 1e-3):  # at first, the order of the sweeps leaves some self-stress
        assert net.carried() == near(Z * net.weight, 1e-3 * net.weight)
        for joint in net.roots:
            assert joint.reaction.force == near(Z * net.weight / 10, uneven * net.weight / 10)
        assert net.balls[9, 9].acceleration == near([0, 0, 0], 1e-3 * G)
        net.calm(2.0)
    assert sum(joint.reaction.impulse for joint in net.roots) == near(Z * net.weight / 60, 1e-3)


def test_reactions_and_accelerations_obey_newton_in_motion():
    net = Net(8)
    net.run(0.5)
    inertial = sum(ball.mass * ball.acceleration for ball in net.balls.values())
    assert net.carried() - Z * net.weight == near(inertial, 1e-9 * net.weight)


@pytest.mark.parametrize("kind", [lw.Spherical, lw.Revolute, lw.Distance, lw.Universal])
def test_a_free_net_keeps_its_momentum(kind):
    net = Net(6, kind, anchor=None, gravity=WEIGHTLESS)
    net.balls[0, 0].apply_impulse((0.1, 0.2, 0.3))
    start = net.momentum()
    net.run(2.0)
    assert net.momentum()[:3] == near(start[:3], 1e-10)
    assert net.momentum()[3:] == near(start[3:], 1e-4 * np.linalg.norm(start[3:]))


def test_a_kinematic_anchor_carries_the_net_along():
    net = Net(5, hanging=True, anchor="kinematic", gravity=WEIGHTLESS)
    net.anchor.velocity = Z
    net.run(1.0)
    assert net.balls[4, 4].position == near((0, 4 * PITCH, 1 - 5 * PITCH), 1e-5)
    assert net.balls[4, 4].velocity == near(Z, 1e-4)


def test_swept_frames_carry_the_net_along():
    net = Net(5, hanging=True, gravity=WEIGHTLESS)
    frames = [joint.parent_frame for joint in net.roots]
    for step in range(1, 61):
        for joint, frame in zip(net.roots, frames, strict=True):
            joint.parent_frame = lw.Pose(frame.position + Z * step / 60, frame.orientation)
        net.step()
    assert net.balls[4, 4].position == near((0, 4 * PITCH, 1 - 5 * PITCH), 1e-5)
    assert net.balls[4, 4].velocity == near(Z, 1e-4)


def test_applied_forces_reach_the_anchors():
    net = Net(5, hanging=True)
    net.force(lw.Force, net.balls[4, 2], (0, 0, -100.0))
    net.calm(2.0)
    assert net.carried() == near(Z * (net.weight + 100.0), 0.01)


def test_an_overloaded_net_tears_and_the_rest_hangs_on():
    net = Net(5, hanging=True, load=100.0, break_force=5000.0)
    load = net.balls[4, 2]
    for joint in load.joints:
        joint.break_force = 300.0
    net.run(1.5)
    assert all(joint.broken for joint in load.joints)
    assert load.acceleration == near(-Z * G, 1e-9)
    assert not any(joint.broken for joint in net.roots)


@pytest.mark.parametrize("options", [{}, {"kind": lw.Revolute, "limits": (-1, 1)}])
def test_a_violated_start_is_closed_without_speed(options):
    net = Net(6, gravity=WEIGHTLESS, **options)
    net.balls[3, 3].position = (0.42, 0.29, 0.03)
    net.step()
    assert net.gap() < 1e-5
    assert {event.joint for event in net.events("assembled")} >= set(net.balls[3, 3].joints)
    assert max(np.linalg.norm(ball.velocity) for ball in net.balls.values()) < 1e-3


def test_edits_leave_the_stretch_of_a_loaded_net_alone():
    net = Net(8, hanging=True)
    net.calm(2.0)
    heights = net.world.poses[:, 2].copy()
    net.world.remove(net.joints[-1])
    net.balls[2, 2].velocity = (0, 0, 0)
    tassel = net.block((0.3, 0.0, -1.0), 1e-3, 1e-6)
    net.tie(lw.Spherical, net.balls[7, 0], tassel, parent_point=-Z / 20, child_point=Z / 20)
    net.step()
    assert tassel.joints[0].gap < 1e-4
    assert net.world.poses[: len(heights), 2] == near(heights, 2e-4)


def test_joints_that_cannot_close_say_so_once():
    net = Net(4, gravity=WEIGHTLESS)
    net.tie(lw.Spherical, net.ground, net.balls[3, 0], parent_point=X * 0.5, child_point=X * 0)
    with pytest.warns(lw.LinkworkWarning, match="gave way"):
        net.step()
    assert net.events("softened")
    net.run(2.0)
    assert net.world.kinetic_energy < 1e-3


def test_a_tolerance_raises_the_substeps():
    net = Net(6, tolerance=2e-5)
    _, gaps = net.trace(1.5, lambda: max(joint.gap for joint in net.joints))
    assert gaps.max() <= 2e-5
    assert net.world.substeps > 4


def test_a_tolerance_that_given_substeps_cannot_meet_raises_and_changes_nothing():
    net = Net(6, hanging=True, tolerance=1e-6, solver=lw.Realtime(joints="iterated", substeps=2))
    before = net.state()
    with pytest.raises(lw.SimulationError, match="tolerance"):
        net.step()
    assert net.state() == before


def test_an_overflow_raises_and_changes_nothing():
    net = Net(4)
    net.run(0.1)
    before = net.state()
    net.balls[1, 1].apply_force(Y * 1e300)
    with pytest.raises(lw.SimulationError, match="finite"):
        net.step()
    assert net.state() == before


@pytest.mark.parametrize(
    "scene", ["balls", "hinges", "welds", "struts", "cones", "friction", "soft"]
)
def test_reading_and_planning_again_change_no_bit(scene):
    plain, disturbed = (Net(5, **SCENES[scene]) for _ in range(2))
    for step in range(40):
        plain.step()
        if step % 3 == 0:
            assert np.isfinite(disturbed.carried()).all()
        if step % 4 == 0:
            assert disturbed.world.degrees_of_freedom >= 0  # which lays all islands out anew
        disturbed.step()
    assert plain.state() == disturbed.state()
