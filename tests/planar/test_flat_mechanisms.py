"""Joints in two dimensions, against closed forms and against the same scenes in three."""

import math

import numpy as np
import pytest
from pytest import approx
from support.flat import G, four_bar, off_plane, rod, workshop

import linkwork as lw


class Bench:
    """A world whose joints are all reduced or all not, and which steps at one rate."""

    def __init__(self, world, reduced, hertz):
        self.world, self.reduced, self.hertz = world, reduced, hertz

    def join(self, kind, parent, child, **options):
        return self.world.add_joint(kind(parent, child, **options), reduced=self.reduced)

    def pivot(self, body, at=(0, 0), **options):
        return self.join(lw.Revolute, self.world.ground, body, at=at, **options)

    def wheel(self, inertia=1.0, spin=0.0, **options):
        body = self.world.add_body(mass=1.0, inertia=inertia, angular_velocity=spin)
        return self.pivot(body, **options)

    def run(self, seconds):
        self.world.step(1 / self.hertz, round(seconds * self.hertz))
        assert off_plane(self.world) == 0.0

    def trace(self, seconds, *channels):
        result = self.world.simulate(seconds, step=1 / self.hertz, channels=channels)
        assert off_plane(self.world) == 0.0
        return [result[name] for name in ("t", *channels)]


@pytest.fixture
def bench(solver, reduced, hertz):
    return Bench(lw.World2D(solver=solver), reduced, hertz)


def period(times, values):
    i = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    crossings = times[i] - values[i] * (times[i + 1] - times[i]) / (values[i + 1] - values[i])
    return np.diff(crossings).mean()


def test_a_limit_lies_past_half_a_turn(bench):
    hinge = bench.wheel(spin=2.0, limits=(-1.5 * math.pi, 1.5 * math.pi), name="h")
    times, angles = bench.trace(3.0, "h.az.position")
    assert angles == approx(np.minimum(2 * times, 1.5 * math.pi), abs=1e-6)
    assert hinge.at_limit


@pytest.mark.parametrize("spin", [7.0, -400.0])
def test_a_plain_hinge_counts_its_turns(bench, spin):
    hinge = bench.wheel(spin=spin)
    bench.run(1.0)
    assert hinge.position == approx(spin, rel=1e-6)
    hinge.limits = (-1e4, 1e4)
    bench.run(0.5)
    hinge.limits = None
    bench.world.step(2.0)
    assert hinge.position == approx(3.5 * spin, rel=1e-6)
    assert hinge.child.orientation == approx(math.remainder(hinge.position, math.tau), abs=1e-6)


def test_an_iterated_hinge_counts_its_turns():
    world = lw.World2D(solver=lw.Realtime(joints="iterated"))
    wheel = world.add_body(mass=1.0, inertia=1.0, angular_velocity=30.0)
    hinge = world.add_joint(lw.Revolute(world.ground, wheel))
    world.step(1.0, 2)
    assert (hinge.solver, hinge.position) == ("iterated", approx(60.0, abs=1e-3))


@pytest.mark.parametrize("target", [0.75 * math.pi, 20 * math.pi])
def test_a_drive_neither_wraps_nor_mirrors(bench, target):
    hinge = bench.wheel(drive=lw.Drive(stiffness=100, damping=20, target=target))
    bench.run(0.5)
    assert hinge.position == approx(0.95957 * target, rel=3e-3)


def test_a_drive_does_not_push_through_a_stop(bench):
    hinge = bench.wheel(limits=(0, math.pi / 2), drive=lw.Drive(stiffness=100, target=12))
    bench.run(1.0)
    assert hinge.position == approx(math.pi / 2, abs=1e-6)
    assert (hinge.drive_force, hinge.limit_force) == approx((1042.92, -1042.92), rel=1e-5)


def test_a_cap_is_a_torque(bench):
    bench.wheel(inertia=2.0, drive=lw.Motor(10.0, max_force=4.0), name="h")
    times, speeds = bench.trace(6.0, "h.az.velocity")
    assert speeds == approx(np.minimum(2 * times, 10.0), abs=1e-6)


def test_light_links_hold_a_heavy_load(bench):
    parent = bench.world.ground
    for i in range(10):
        link = rod(bench.world, (0, -0.1 * i), (0, -0.1 * i - 0.1), 0.1)
        parent = bench.join(lw.Revolute, parent, link, at=(0, -0.1 * i), name=f"j{i}").child
    load = bench.world.add_body(position=(0, -1), mass=1000.0, inertia=1.0)
    bench.join(lw.Revolute, parent, load)
    bench.run(0.5)
    assert load.position == approx((0, -1), abs=1e-8)
    assert bench.world.joints["j0"].reaction.force == approx((0, 9819.81), abs=1e-2)


def test_a_bob_keeps_its_period_and_its_swing(bench):
    bench.pivot(bench.world.add_body("b", position=(math.sin(0.5), -math.cos(0.5)), mass=1.0))
    times, x = bench.trace(20.5, "b.R_x")
    assert period(times, x) == approx(2.03787, rel=3e-4)
    assert x[times > 18].max() == approx(math.sin(0.5), rel=1e-3)


def test_dry_friction_sticks_and_slips(bench):
    hinge = bench.pivot(bench.world.add_body(position=(0.5, 0), mass=1.0), friction_force=6.0)
    wheel = bench.wheel(0.1, 10.0, damping=0.05, friction_force=0.2)
    bench.run(2.4)
    assert wheel.velocity == approx(14 * math.exp(-1.2) - 4, abs=0.02)
    bench.run(0.2)
    assert (hinge.position, wheel.velocity) == approx((0, 0), abs=1e-9)
    hinge.friction_force = 4.0
    assert hinge.acceleration == approx(-3.62, rel=1e-4)


def test_a_four_bar_stays_closed_and_is_not_redundant(bench):
    world = bench.world
    joints = four_bar(world, bench.reduced)
    assert (world.degrees_of_freedom, world.redundant_constraints) == (1, 0)
    assert not {found.code for found in world.check()} & {"overconstrained", "redundant_joints"}
    assert not joints[3].reaction.indeterminate
    joints[0].drive = lw.Motor(10.0)
    _, angles, *gaps = bench.trace(6.0, "body3.theta", *(f"{j.name}.gap" for j in joints))
    assert np.max(gaps) < 1e-8
    sweep = np.degrees(angles) + 180
    assert (sweep.min(), sweep.max()) == approx((71.790, 133.433), abs=0.05)
    assert joints[0].position == approx(60.0, rel=1e-2)


def parallelogram(bench, cranks):
    world, tip = bench.world, np.array((0.5, -math.sqrt(0.75)))
    coupler = rod(world, tip, tip + np.array((1, 0)), 2.0)
    for i, x in enumerate(np.linspace(0, 1, cranks)):
        crank, at = rod(world, (x, 0), tip + np.array((x, 0))), tip + np.array((x, 0))
        bench.pivot(crank, (x, 0), name=f"pivot{i}")
        world.add_joint(lw.Revolute(crank, coupler, at=at), reduced=bench.reduced and not i)
    return world.joints["pivot0"]


def test_a_parallelogram_swings_and_is_held(bench):
    pivot = parallelogram(bench, 2)
    pivot.drive = lw.Motor(0.0)
    assert pivot.drive_force == approx(14.715, rel=1e-5)
    pivot.drive = None
    times, angles = bench.trace(6.0, "pivot0.az.position")
    assert period(times, angles + math.pi / 6) == approx(1.92426, rel=5e-4)


def test_a_third_crank_is_redundant_once(reduced):
    bench = Bench(lw.World2D(), reduced, 60)
    parallelogram(bench, 3)
    assert (bench.world.degrees_of_freedom, bench.world.redundant_constraints) == (1, 1)
    (warning,) = (found for found in bench.world.check() if found.code == "overconstrained")
    assert "1 constraint " in warning.message
    assert "dz" not in warning.message
    bench.run(2.0)
    assert max(joint.gap for joint in bench.world.joints.values()) < 1e-8


def test_the_reaction_of_a_falling_and_of_a_held_rod(bench):
    hinge = bench.pivot(rod(bench.world, (0, 0), (1, 0), 2.0), name="h")
    hinge.drive = lw.Motor(0.0)
    assert (*hinge.reaction.force, hinge.reaction.torque) == approx((0, 19.62, 9.81), abs=1e-6)
    hinge.drive = None
    _, angles, lifts = bench.trace(0.8, "h.az.position", "h.reaction.force_y")
    assert lifts == approx(19.62 * (0.25 + 2.25 * np.sin(angles) ** 2), rel=3e-3)


@pytest.mark.parametrize(("mass", "breaks"), [(10.0, 0), (10.5, 1)])
def test_a_joint_breaks_at_its_rating(bench, mass, breaks):
    hinge = bench.pivot(bench.world.add_body(mass=mass, inertia=1.0), break_force=100.0)
    events = bench.world.simulate(0.2, step=1 / bench.hertz).events
    assert ([event.kind for event in events], hinge.broken) == (["break"] * breaks, bool(breaks))


def test_removing_a_link_lets_the_rest_fall(bench):
    links, parent = [], bench.world.ground
    for i in range(5):
        links.append(rod(bench.world, (0, -i), (0, -i - 1)))
        parent = bench.join(lw.Revolute, parent, links[-1], at=(0, -i), name=f"j{i}").child
    bench.run(0.1)
    bench.world.remove(links[2])
    bench.run(0.5)
    assert links[4].velocity == approx((0, -G / 2), abs=1e-8)
    assert bench.world.joints["j0"].reaction.force == approx((0, 19.62), abs=1e-6)


def test_a_coupling_acts_both_ways(bench):
    first, second = bench.wheel(0.1, effort=0.3), bench.wheel(0.05)
    bench.world.add_joint(lw.Coupling(first, second, ratio=-2.0))
    bench.run(3.0)
    assert (first.position, second.position) == approx((4.5, -9.0), rel=1e-6)


def test_a_slide_and_a_slot_run_along_their_axes(bench):
    world = bench.world
    block, pin = (world.add_body(mass=2.0, inertia=0.1, angular_velocity=w) for w in (0, 9))
    slide = bench.join(lw.Prismatic, world.ground, block, axis=(4, -3))
    slot = bench.join(lw.PinSlot, world.ground, pin, orientation=math.atan2(-3, 4))
    bench.run(1.0)
    assert (slide.position, slide.dx.position, slot.dx.position) == approx([0.3 * G] * 3)
    assert [*block.position, *pin.position] == approx([0.24 * G, -0.18 * G] * 2)
    assert slot.az.position == approx(9.0)
    assert slide.reaction.local_force == approx((0, 1.6 * G), abs=1e-6)
    assert world.degrees_of_freedom == 3


def test_armature_caps_springs_and_motions(bench):
    geared = bench.wheel(1.0, armature=3.0, effort=10.0, max_effort=2.0)
    capped = bench.wheel(1.0, effort=10.0, max_velocity=1.5)
    sprung = bench.wheel(1.0, stiffness=4.0, rest_position=0.5)
    moved = bench.wheel(1.0, drive=lw.Motion("4 * t^2"))
    bench.run(1.0)
    assert (geared.velocity, capped.velocity, moved.position) == approx((0.5, 1.5, 4.0), rel=1e-6)
    assert sprung.position == approx(0.5 - 0.5 * math.cos(2.0), abs=1e-3)


def test_softness_ropes_and_bushings_sag_by_their_loads(solver):
    world = lw.World2D(solver=solver)
    a, b, c = (world.add_body(position=(1, 0), mass=2.0, inertia=0.1) for _ in range(3))
    soft = lw.Softness(stiffness=1e3, angular_stiffness=1e3)
    weld = world.add_joint(lw.Fixed(world.ground, a, softness=soft))
    rope = world.add_joint(lw.Distance(world.ground, b, at=(1, 1), limits=(0, 1.5)))
    bush = world.add_force(lw.Bushing(world.ground, c, stiffness=(1, 200), angular_stiffness=5))
    world.add_force(lw.Torque(c, 1.0))
    world.solve_statics()
    assert (weld.gap, rope.position, bush.rotation) == approx((2 * G / 1e3, 1.5, 0.2), rel=1e-5)
    assert bush.displacement == approx((0, -G / 100), abs=1e-6)
    assert off_plane(world) == 0.0


def test_a_spring_of_no_length_pushes_in_the_plane(solver):
    world = lw.World2D(gravity=(0, 0), solver=solver)
    body = world.add_body(mass=1.0)
    world.add_force(lw.Spring(world.ground, body, stiffness=10.0, damping=5.0, length=1.0))
    world.step(1 / 60, 300)
    assert (np.hypot(*body.position), off_plane(world)) == (approx(1.0, abs=1e-3), 0.0)


def test_a_chain_moves_as_it_does_in_three_dimensions(reduced):
    worlds = lw.World2D(solver=lw.Precise()), lw.World(gravity=(0, -G, 0), solver=lw.Precise())
    for world, z, inertia in zip(worlds, ((), (0,)), (0.1, (0.1, 0.1, 0.1)), strict=True):
        parent = world.ground
        for i in range(3):
            link = world.add_body(position=(1e6 + i + 0.5, 0, *z), mass=1.0 + i, inertia=inertia)
            world.add_joint(lw.Revolute(parent, link, at=(1e6 + i, 0, *z)), reduced=reduced)
            parent = link
    flat, spatial = (world.simulate(1.0, output_step=0.05) for world in worlds)
    for name in ("joint3.az.position", "body2.omega_z", "joint1.reaction.force_x"):
        assert flat[name] == approx(spatial[name], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    "solver",
    [
        lw.Realtime(),
        lw.Realtime(joints="iterated"),
        lw.Realtime(sleep=True),
        lw.Precise(tolerance=1e-5),
    ],
    ids=["direct", "iterated", "sleep", "precise"],
)
def test_nothing_leaves_the_plane(solver):
    world = workshop(solver, collide=isinstance(solver, lw.Realtime))
    world.step(1 / 60, 240)
    assert off_plane(world) == 0.0


def test_a_net_is_iterated_and_hangs_together():
    world, side = lw.World2D(), 24
    knots = {
        (i, j): world.add_body(position=(i, -j), mass=1.0, inertia=0.1)
        for i in range(side)
        for j in range(side)
    }
    for (i, j), knot in knots.items():
        world.add_joint(lw.Revolute(knots.get((i, j - 1), world.ground), knot, at=(i, 0.5 - j)))
        if i:
            world.add_joint(lw.Revolute(knots[i - 1, j], knot, at=(i - 0.5, -j)))
    world.step(1 / 60, 60)
    assert knots[0, 0].solver == "iterated"
    assert max(joint.gap for joint in world.joints.values()) < 0.02
    assert off_plane(world) == 0.0


def test_a_straight_chain_that_is_too_long_buckles_in_the_plane():
    world = lw.World2D(solver=lw.Precise())
    ends = [world.ground, *(rod(world, (i, 0), (i + 1, 0)) for i in range(3))]
    for i in range(3):
        world.add_joint(lw.Revolute(ends[i], ends[i + 1], at=(i, 0)))
    last = world.add_joint(lw.Revolute(ends[3], world.ground, at=(3, 0), child_at=(2.9, 0)))
    world.assemble()
    assert (last.gap, off_plane(world)) == (approx(0, abs=1e-8), 0.0)
