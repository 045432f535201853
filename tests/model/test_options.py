import copy
import math

import pytest

import linkwork as lw

INF = math.inf
OPTIONS = {
    "limits": (-1.0, 2.0),
    "drive": lw.Drive(3.0, 4.0, target=0.5, max_force=9.0),
    "effort": 0.25,
    "friction_force": 0.1,
    "damping": 0.2,
    "armature": 0.3,
    "max_effort": 5.0,
    "max_velocity": 6.0,
    "break_force": 700.0,
    "break_torque": 800.0,
    "softness": lw.Softness(hertz=30, damping_ratio=1),
    "limit_softness": lw.Softness(angular_stiffness=1e4),
    "tolerance": 1e-3,
    "angle_tolerance": 1e-2,
    "collide": True,
    "enabled": False,
}


def options_of(joint):
    return {name: copy.copy(getattr(joint, name)) for name in OPTIONS}


def test_options_read_back_before_and_after_adding(world, rod):
    joint = lw.Revolute(world.ground, rod, **OPTIONS)
    assert options_of(joint) == OPTIONS and not joint.alive
    with pytest.raises(lw.ModelError, match="not in a world yet"):
        _ = joint.position
    assert options_of(world.add_joint(joint)) == OPTIONS


def test_options_taken_back_leave_a_plain_joint(world, hinge):
    plain = options_of(hinge)
    for name, value in OPTIONS.items():
        setattr(hinge, name, value)
    world.step(0.01)
    for name, value in plain.items():
        setattr(hinge, name, value)
    assert options_of(hinge) == plain
    assert not any(hinge._record().axes)


@pytest.mark.parametrize(
    "name, value, message",
    [
        ("limits", (1, 0), "lo <= hi"),
        ("limits", (0, math.nan), "lo <= hi"),
        ("limits", (INF, INF), "lo <= hi"),
        ("limits", 1.0, "pair"),
        ("limits", {"az": (0, 1), "dx": (0, 1)}, "fixed"),
        ("limits", {"azz": (0, 1)}, "Did you mean 'az'"),
        ("drive", lw.Motor(1, max_force=-1), "max_force"),
        ("drive", lw.Motor(INF), "target_velocity"),
        ("drive", lw.Drive(stiffness=-1), "stiffness"),
        ("drive", lw.Motion("sin(q)"), "'q'"),
        ("drive", lw.Motion("t", ramp=-1), "ramp"),
        ("drive", lw.Motion(lambda t: t), "formula"),
        ("drive", 1.0, "Motor"),
        ("drive", {"ax": lw.Motor(1)}, "fixed"),
        ("effort", math.nan, "finite"),
        ("damping", -1, ">= 0"),
        ("max_effort", -1, ">= 0"),
        ("max_velocity", 0, "> 0"),
        ("break_force", -1, "> 0"),
        ("tolerance", 0, "> 0"),
        ("softness", 30, "Softness"),
        ("softness", lw.Softness(), "hertz or in stiffness"),
        ("softness", lw.Softness(hertz=1, stiffness=1), "hertz or in stiffness"),
        ("softness", lw.Softness(stiffness=-1), "stiffness"),
        ("softness", lw.Softness(hertz=1, damping=1), "without stiffness"),
        ("softness", lw.Softness(hertz=1e200), "finite"),
        ("enabled", "no", "True or False"),
    ],
)
def test_a_bad_option_names_the_joint_and_changes_nothing(world, rod, name, value, message):
    joint = world.add_joint(lw.Revolute(world.ground, rod, name="j", **OPTIONS))
    with pytest.raises(lw.ModelError, match=f"'j'.*{message}"):
        setattr(joint, name, value)
    assert options_of(joint) == OPTIONS
    with pytest.raises(lw.ModelError, match=f"'k'.*{message}"):
        lw.Revolute(world.ground, rod, name="k", **{name: value})


@pytest.mark.parametrize(
    "kind, options",
    [
        (lw.Fixed, {"damping": 1}),
        (lw.Fixed, {"limits": (0, 1)}),
        (lw.Fixed, {"limit_softness": lw.Softness(hertz=1)}),
        (lw.Spherical, {"drive": lw.Motor(1)}),
        (lw.Spherical, {"softness": lw.Softness(angular_stiffness=1)}),
        (lw.Prismatic, {"drive": lw.Drive(1, shortest=True)}),
        (lw.Distance, {"drive": lw.Motor(1)}),
        (lw.Distance, {"limits": (-1, 1)}),
        (lw.Distance, {"limits": (0, 1), "softness": lw.Softness(hertz=1)}),
        (lw.ConeTwist, {"swing": 30}),
        (lw.ConeTwist, {"twist": -1}),
        (lw.Generic, {"fix": ["ay"], "limits": {"ay": (0, 1)}}),
    ],
)
def test_an_option_that_would_do_nothing_raises(world, rod, kind, options):
    with pytest.raises(lw.ModelError, match=kind.__name__):
        kind(world.ground, rod, **options)


def test_several_free_directions(world, rod):
    joint = lw.Generic(world.ground, rod, free=["dx"], limits={"ay": (0, 1)}, damping=2)
    joint.dx.drive = lw.Motor(1)
    world.add_joint(joint)
    assert (joint.free, joint.limits, joint.damping) == (("dx", "ay"), {"ay": (0, 1)}, 2)
    assert joint.drive == {"dx": lw.Motor(1)}
    joint.ay.damping = 3
    assert joint.damping == {"dx": 2, "ay": 3}
    joint.damping = {"ay": 4}
    assert (joint.dx.damping, joint.ay.damping) == (0, 4)
    with pytest.raises(lw.ModelError, match="'dx', 'ay'"):
        _ = joint.position


def test_a_drive_is_copied_and_reads_back_live(space, wheel):
    wheel.drive = motor = lw.Motor(1.0)
    motor.target_velocity = 5.0
    space.step(0.01)
    assert wheel.velocity == pytest.approx(1)
    live = wheel.drive
    live.target_velocity = 2.0
    with pytest.raises(lw.ModelError, match="wheel"):
        live.max_force = -1
    space.step(0.01)
    assert wheel.velocity == pytest.approx(2)
    wheel.drive = None
    live.target_velocity = 3.0
    space.step(0.01)
    assert wheel.velocity == pytest.approx(2)
    wheel.drive = live
    space.step(0.01)
    assert wheel.velocity == pytest.approx(3)


def test_a_target_defaults_to_the_present_position(space, wheel):
    wheel.child.angular_velocity = (0, 0, 1)
    space.step(0.01, 50)
    wheel.drive = lw.Drive(stiffness=100, damping=20)
    assert wheel.drive.target == pytest.approx(0.5)


@pytest.mark.parametrize("shortest, end", [(False, -179), (True, 181)])
def test_a_target_counts_turns_unless_the_shortest_way_is_asked_for(space, wheel, shortest, end):
    wheel.drive = lw.Drive(100, 20, target=math.radians(179), shortest=shortest)
    space.step(0.01, 300)
    wheel.drive.target = math.radians(-179)
    space.step(0.01, 300)
    assert math.degrees(wheel.position) == pytest.approx(end, abs=1e-6)


def test_a_ramp_starts_where_and_when_it_is_assigned(space, wheel):
    wheel.drive = lw.Motion("rate * t", parameters={"rate": 2})
    space.step(0.01, 100)
    wheel.drive = lw.Motion("5", ramp=1.0)
    space.step(0.001)
    assert wheel.position == pytest.approx(2, abs=1e-8)
    space.step(0.001, 999)
    assert wheel.position == pytest.approx(5, abs=1e-8)


@pytest.mark.parametrize(
    "softness, sag",
    [
        (lw.Softness(hertz=5, damping_ratio=1), 9.81 / (10 * math.pi) ** 2),
        (lw.Softness(stiffness=2000, damping=120), 2 * 9.81 / 2000),
    ],
)
def test_softness_sags_by_its_stiffness(world, rod, softness, sag):
    weld = world.add_joint(lw.Fixed(world.ground, rod, softness=softness))
    world.step(0.01, 200)
    assert weld.gap == pytest.approx(sag, rel=1e-6)
    weld.softness = None
    world.step(0.01)
    assert weld.gap < 1e-8


def test_defaults_reach_later_joints_that_state_nothing(rod, world):
    soft = lw.Softness(hertz=30)
    earlier = world.add_joint(lw.Spherical(world.ground, rod))
    world.joint_defaults = {"softness": soft, "tolerance": 1e-3}
    later = world.add_joint(lw.Spherical(world.ground, rod))
    own = world.add_joint(lw.Spherical(world.ground, rod, softness=None, tolerance=0.1))
    rope = world.add_joint(lw.Distance(world.ground, rod, limits=(0, 1)))
    assert [(j.softness, j.tolerance) for j in (earlier, later, own, rope)] == [
        (None, INF),
        (soft, 1e-3),
        (None, 0.1),
        (None, 1e-3),
    ]
    with pytest.raises(lw.ModelError, match="Did you mean 'softness'"):
        world.joint_defaults = {"softnes": soft}


def test_a_strut_becomes_a_rope_and_back(world):
    bob = world.add_body(position=(0, 0, -1), mass=1)
    line = world.add_joint(lw.Distance(world.ground, bob))
    assert line.length == 1
    line.limits = (0, 1.5)
    world.step(0.01, 100)
    assert (line.length, line.at_limit) == (None, True)
    assert (line.position, line.limit_force) == pytest.approx((1.5, -9.81))
    line.damping = 1
    with pytest.raises(lw.ModelError, match="damping"):
        line.length = 2
    line.damping, line.length = 0, 2
    world.step(0.01)
    assert (line.position, line.limits) == (pytest.approx(2), (-INF, INF))


def test_a_soft_strut_rests_at_its_length(space):
    bob = space.add_body(position=(1, 0, 0), mass=1)
    soft = lw.Softness(hertz=5, damping_ratio=1)
    line = space.add_joint(lw.Distance(space.ground, bob, softness=soft))
    line.length = 1.2
    space.step(0.01, 200)
    assert line.position == pytest.approx(1.2)


def test_a_broken_joint_stays_listed_and_can_be_mended(world, rod):
    weld = world.add_joint(lw.Fixed(world.ground, rod, break_force=19, name="weld"))
    world.step(0.01, 10)
    assert [(e.kind, e.time, e.joint) for e in world.events] == [("break", 0.01, weld)]
    assert weld.broken and not weld.enabled and not weld.reaction.force.any()
    assert world.joints["weld"] is weld
    weld.break_force, weld.enabled = 1e6, True
    world.step(0.01)
    assert not weld.broken and weld.gap < 1e-8


def test_a_reaction_keeps_its_moment(world, hinge):
    first = hinge.reaction
    assert not hinge.reaction.indeterminate
    world.step(0.01, 30)
    assert first.force == pytest.approx((0, 0, 4.905))
    assert hinge.reaction.force[2] > 10
    with pytest.raises(lw.ModelError, match="afresh"):
        _ = first.indeterminate


def test_redundancy_follows_edits(world, rod, hinge):
    assert (world.degrees_of_freedom, world.redundant_joints) == (1, [])
    ball = world.add_joint(lw.Spherical(world.ground, rod, at=(0, 1, 0)))
    assert (world.degrees_of_freedom, world.redundant_constraints) == (1, 3)
    assert world.redundant_joints == [hinge, ball] and ball.reaction.indeterminate
    ball.enabled = False
    assert (world.redundant_constraints, world.redundant_joints) == (0, [])
