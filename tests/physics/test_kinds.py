"""Each kind of joint frees what it says, holds the rest, and does no work."""

import math

import numpy as np
import pytest
from support.measures import near
from support.rig import G, X, Y, Z, attitude, turn

import linkwork as lw

DIRECTIONS = ["dx", "dy", "dz", "ax", "ay", "az"]
FREE = {
    lw.Fixed: "",
    lw.Spherical: "ax ay az",
    lw.Revolute: "az",
    lw.Prismatic: "dz",
    lw.Cylindrical: "dz az",
    lw.Planar: "dx dy az",
    lw.Universal: "ax ay",
    lw.PointOnAxis: "dz ax ay az",
    lw.Parallel: "dx dy dz az",
    lw.ConeTwist: "ax ay az",
}
FRAME = turn((1, 2, 3), 0.9)


@pytest.mark.parametrize("kind", FREE)
def test_a_kind_yields_along_its_free_directions_and_carries_the_rest(space, kind):
    body, load = space.block(mass=2.0, inertia=2.0), np.array([1.0, -2, 3, 4, -5, 6])
    joint = space.join(kind, space.ground, body, orientation=FRAME)
    space.force(lw.Force, body, FRAME.apply(load[:3]))
    space.force(lw.Torque, body, FRAME.apply(load[3:]))
    free = np.isin(DIRECTIONS, FREE[kind].split())
    assert space.world.degrees_of_freedom == free.sum()
    assert [getattr(joint, name).acceleration for name in DIRECTIONS] == near(load * free / 2, 1e-9)
    reaction = joint.reaction
    assert (*reaction.local_force, *reaction.local_torque) == near(-load * ~free, 1e-9)


def assert_workless(rig, add, kind, spin=2.0, **options):
    """Between two tumbling bodies it keeps the gap and both momenta, and the energy to
    (h * spin)^2."""
    a = rig.block(inertia=(0.1, 0.2, 0.25), angular_velocity=(1, -0.5, 0.8))
    b = rig.block((0.6, 0.2, -0.1), 2.0, (0.3, 0.2, 0.15), velocity=(0.1, 0.3, -0.2))
    joint = add(kind, a, b, at=(0.3, 0, 0.1), orientation=FRAME, **options)
    momentum = rig.momentum()
    rig.step()
    energy = rig.world.energy
    _, reads = rig.trace(2.0, lambda: (rig.world.energy, joint.gap, joint.angle_gap), every=0.05)
    assert abs(reads[:, 0] / energy - 1).max() < (spin * rig.dt) ** 2
    assert reads[:, 1:].max() < 1e-8
    assert rig.momentum() == near(momentum, 1e-9)


@pytest.mark.parametrize("kind", FREE)
def test_a_kind_does_no_work(space, kind):
    # Slides that turn with a tumbling parent make straight flight a curve in their coordinates.
    curved = space.reduced and "dx" in FREE[kind]
    assert_workless(space, space.join, kind, spin=4.0 if curved else 2.0)


@pytest.mark.parametrize("mask", range(64))
def test_no_mix_of_fixed_directions_does_work(space, mask):
    fix = [name for bit, name in enumerate(DIRECTIONS) if mask >> bit & 1]
    assert_workless(space, space.tie, lw.Generic, fix=fix)


@pytest.mark.parametrize("kind", [kind for kind in FREE if FREE[kind]])
def test_rates_are_the_derivatives_of_the_coordinates(build, kind):
    rig = build(10_000)
    arm = rig.lever()
    joint = rig.join(kind, arm.child, rig.block((1.2, 0.3, 0.1)), at=X, orientation=FRAME)
    rig.run(0.4)
    directions = [getattr(joint, name) for name in FREE[kind].split()]
    _, reads = rig.trace(
        3e-4, lambda: [(d.position, d.velocity, d.acceleration) for d in directions]
    )
    slopes = (reads[2] - reads[0]) / (2 * rig.dt)
    assert slopes[:, :2] == near(reads[1, :, 1:], 1e-3)


def test_a_ball_joint_swings_through_the_pose_opposite_its_start(space):
    body = space.block(angular_velocity=3 * X)
    space.join(lw.Spherical, space.ground, body, axis=Z)
    space.run(5.0)
    assert (attitude(body) * turn(X, -15.0)).magnitude() < 1e-9


def test_both_hinges_of_a_universal_joint_count_their_turns(space):
    body = space.block()
    drive = {"ax": lw.Motor(3.0), "ay": lw.Motor(-2.0)}
    cross = space.join(lw.Universal, space.ground, body, axis=X, child_axis=Y, drive=drive)
    space.run(5.0)
    assert (cross.ax.position, cross.ay.position) == near((15, -10), 1e-7)
    assert (attitude(body).inv() * turn(X, 15.0) * turn(Y, -10.0)).magnitude() < 1e-7


@pytest.mark.parametrize("kind", [lw.Prismatic, lw.Cylindrical, lw.PointOnAxis])
def test_a_body_slides_down_a_slope(rig, kind):
    body, down = rig.block(), np.array([math.cos(0.4), 0, -math.sin(0.4)])
    joint = rig.join(kind, rig.ground, body, axis=down)
    t, path = rig.trace(1.0, lambda: body.position)
    assert path == near(np.outer(G * math.sin(0.4) * t**2 / 2, down), 1e-9)
    assert np.linalg.norm(joint.reaction.force) == pytest.approx(G * math.cos(0.4))


def test_a_puck_flies_its_parabola_on_a_tilted_plane(rig):
    normal = turn(Y, 0.3).apply(Z)
    puck = rig.block(velocity=2 * Y, angular_velocity=9 * normal)
    plane = rig.join(lw.Planar, rig.ground, puck, axis=normal)
    t, reads = rig.trace(1.0, lambda: (plane.dx.position, plane.dy.position, plane.az.position))
    assert near([G * math.sin(0.3) * t**2 / 2, 2 * t, 9 * t], 1e-8) == reads.T


def test_every_way_of_placing_gives_the_same_joint(build, hertz):
    at, start = np.array([0.2, -0.1, 0.3]), np.array([1.0, 0.5, 0.0])
    ways = [
        {"at": at, "orientation": FRAME},
        {"at": at, "axis": FRAME.apply(Z), "x_axis": FRAME.apply(X)},
        {
            "parent_point": at,
            "child_point": at - start,
            "axis": FRAME.apply(Z),
            "x_axis": FRAME.apply(X),
        },
        {"parent_frame": lw.Pose(at, FRAME), "child_frame": lw.Pose(at - start, FRAME)},
    ]
    ends = []
    for way in ways:
        rig = build(hertz)
        hinge = rig.join(lw.Revolute, rig.ground, rig.block(start), **way)
        rig.run(1.0)
        ends.append((hinge.position, *hinge.reaction.local_force))
    assert np.array(ends) == near([ends[0]] * 4, 1e-7)


def test_a_bodys_origin_and_axes_are_only_a_description(build, hertz):
    plain, offset = build(hertz), build(hertz)
    moments, axes = np.diag([0.1, 0.2, 0.25]), FRAME.as_matrix()
    first = plain.world.add_body(position=X, mass=2.0, inertia=moments)
    second = offset.world.add_body(
        position=Y,
        orientation=FRAME,
        mass=2.0,
        inertia=axes.T @ moments @ axes,
        center_of_mass=axes.T @ (X - Y),
    )
    for rig, body in ((plain, first), (offset, second)):
        rig.join(lw.Spherical, rig.ground, body, at=(0, 0.3, 0.1))
        rig.run(1.0)
    assert second.com_position == near(first.position, 1e-8)
    assert second.com_velocity == near(first.velocity, 1e-7)


@pytest.mark.parametrize("heading", [0.0, 0.7, 2.0])
def test_a_joint_that_fixes_only_its_twist_swings_through_half_turns(space, heading):
    spin = 3.0 * np.array([np.cos(heading), np.sin(heading), 0.0])
    body = space.block(inertia=(0.1, 0.12, 0.15), angular_velocity=spin)
    joint = space.tie(lw.Generic, space.ground, body, fix=["az"])
    energy = space.world.energy
    _, reads = space.trace(10.0, lambda: (space.world.energy, attitude(body).as_quat()[2]))
    assert abs(reads[:, 0] / energy - 1).max() < (3 * space.dt) ** 2
    assert abs(reads[:, 1]).max() < 1e-9
    assert np.isfinite(joint.reaction.torque).all()
