"""Actuators, tendons and joint springs."""

import math

import numpy as np
import pytest
from support.robots import Twins, assert_close, load, write

import linkwork as lw

BOX = '<geom type="box" size="0.1 0.2 0.3" pos="0.3 0.1 0" density="100" contype="0"/>'
ARM = f"""<worldbody><body><joint name="a" axis="0 1 0" range="-170 170" springref="10"/>{BOX}
    <body pos="1 0 0"><joint name="b" type="slide" axis="1 0 1" ref="0.1"/>{BOX}
    <body pos="0 1 0"><joint name="c" axis="1 0 0" actuatorfrcrange="-1.5 1.5"/>{BOX}
    <site name="s"/></body></body></body></worldbody>"""
TERMS = [
    '<joint joint="a" coef="0.5"/>',
    '<joint joint="b" coef="-2"/>',
    '<joint joint="c" coef="3"/>',
]


def model(path, actuators, tendon="", defaults=""):
    """The tendons t1, t2 and t3 run over that many joints."""
    tendons = [
        f'<fixed name="t{n}" {tendon * (n < 3)}>{"".join(TERMS[:n])}</fixed>' for n in (1, 2, 3)
    ]
    sections = f"<tendon>{''.join(tendons)}</tendon>", f"<actuator>{actuators}</actuator>"
    return write(path / "model.xml", f"<default>{defaults}</default>", ARM, *sections)


ACTUATORS = [
    '<motor joint="a" gear="-3" ctrlrange="-1 0.5"/><motor joint="a" forcerange="0 0.2"/>',
    '<motor joint="c" gear="4"/><position joint="c" kp="3"/>',
    '<position joint="a" kp="20" kv="3" gear="2"/><position joint="b" kp="50" ctrlrange="0 1"/>',
    '<position joint="a" kp="4" gear="-2" forcerange="-1 3"/><motor joint="a"/>',
    '<position joint="a" kp="20" dampratio="0.8" gear="2" inheritrange="0.1"/>',
    '<velocity joint="b" kv="7" gear="0.5" forcerange="-4 4"/>',
    '<position joint="a" kp="9"/><velocity joint="a" kv="2"/>',
    '<damper joint="a" kv="3" ctrlrange="0 1"/>',
    '<general joint="a" gainprm="3" biastype="affine" biasprm="0.5 -2 -1" gear="2"/>',
    '<general joint="a" gaintype="affine" gainprm="3 -1 -2" ctrlrange="0 1" forcerange="-1 2"/>',
    '<motor joint="a" gear="3" damping="0.2" armature="0.1"/>',
    '<motor tendon="t3" gear="0.7"/><position tendon="t1" kp="8" kv="1"/>',
    '<general tendon="t2" gainprm="0.3" biastype="affine" biasprm="0 -10 -1" forcerange="-9 9"/>',
    '<position tendon="t2" kp="5" dampratio="1"/><motor tendon="t2"/>',
]


@pytest.mark.parametrize("actuators", ACTUATORS)
def test_actuators_agree_with_mujoco(tmp_path, actuators):
    twins = Twins(model(tmp_path, actuators))
    assert twins.warnings == []
    twins.check_accelerations()


@pytest.mark.parametrize("actuators", [ACTUATORS[2], ACTUATORS[3], ACTUATORS[12]])
def test_feedback_acts_inside_one_call_of_step(tmp_path, actuators):
    twins = Twins(model(tmp_path, actuators, 'stiffness="3" damping="0.5"'))
    twins.model.opt.timestep, twins.model.opt.integrator = 1e-4, twins.mj.mjtIntegrator.mjINT_RK4
    twins.randomise(0)
    twins.mj.mj_step(twins.model, twins.data, 3000)
    twins.world.step(1e-4, 3000)
    twins.check_poses(1e-6)  # second order, at a step of 1e-4 s


@pytest.mark.parametrize(
    "tendon",
    [
        'stiffness="7" damping="2"',
        'stiffness="7" springlength="0.3"',
        'armature="0.4"',
    ],
)
def test_tendons_agree_with_mujoco(tmp_path, tendon):
    twins = Twins(model(tmp_path, '<motor tendon="t2" gear="3"/>', tendon))
    assert twins.warnings == []
    twins.check_accelerations()


def test_a_tendon_caps_its_actuators(tmp_path):
    path = model(tmp_path, '<motor tendon="t2"/><position tendon="t2"/>')
    path.write_text(path.read_text().replace('"t2" >', '"t2" actuatorfrcrange="-0.2 0.2">'))
    twins = Twins(path)
    assert (twins.warnings, twins.world.joints["t2"].max_effort) == ([], 0.4)
    twins.check_accelerations()


def test_a_tendons_range_stops_its_joints_and_binds_inverse_kinematics(tmp_path):
    world, loaded, _ = load(model(tmp_path, "", 'range="-0.5 0.4"'))
    arm, lengths = loaded.articulation, []
    for _ in range(100):
        world.step(0.01)
        lengths.append(arm.q @ (0.5, -2, 0))
    assert max(lengths) == pytest.approx(0.4, abs=1e-7)
    assert min(lengths) >= -0.5 - 1e-7
    found = arm.solve_ik(arm.links[-1], position=(9, 1, 9))
    assert not found.converged
    assert found.q @ (0.5, -2, 0) == pytest.approx(-0.5, abs=1e-6)


def test_shortcuts_inherit_from_their_class(tmp_path):
    defaults = """<position kp="9" kv="2" ctrlrange="-1 1" gear="2"/>
        <default class="v"><velocity kv="4"/></default>
        <default class="g"><general gainprm="6" biasprm="0 -5"/></default>"""
    kinds = ("position", "velocity", "motor", "general")
    actuators = [f'<{kind} class="{c}" joint="b"/>' for kind in kinds for c in ("main", "v", "g")]
    for actuator in actuators:
        Twins(model(tmp_path, actuator, defaults=defaults)).check_accelerations()


@pytest.mark.parametrize(
    ("actuator", "reason"),
    [
        ('<position name="x" tendon="t3"/>', "more than two joints"),
        ('<motor name="x" site="s"/>', "not on a hinge"),
        ('<intvelocity name="x" joint="a" actrange="0 1"/>', "<intvelocity> is not simulated"),
        ('<general name="x" joint="a" biastype="affine" biasprm="0 1 0"/>', "can be negative"),
    ],
)
def test_an_actuator_that_cannot_act_keeps_its_place(tmp_path, actuator, reason):
    _, loaded, (warning,) = load(model(tmp_path, f'{actuator}<motor name="y" joint="b" gear="2"/>'))
    assert "the actuator 'x' does nothing" in warning
    assert reason in warning
    arm = loaded.articulation
    arm.controls = (5, 1)
    assert (arm.actuator_names, arm.effort.tolist()) == (["x", "y"], [0, 2, 0])


def test_controls_are_checked_and_read_back(tmp_path):
    world, loaded, _ = load(model(tmp_path, ACTUATORS[2]))
    arm = loaded.articulation
    assert arm.control_limits.tolist() == [[-math.inf, math.inf], [0, 1]]
    arm.controls = np.array([0.5, 3.0], np.float32)
    for bad in ([1.0], [1.0, math.nan], None, 1.0, np.zeros((2, 1)), ["a", "b"], [1e300, 0]):
        with pytest.raises(lw.ModelError, match="controls must be"):
            arm.controls = bad
    assert arm.controls.tolist() == [0.5, 3.0]
    assert world.joints["b"].drive == lw.Drive(50.0, target=1.0)


def test_controls_follow_edits_of_the_world(tmp_path):
    world, loaded, _ = load(model(tmp_path, '<position joint="a" kp="2"/><motor joint="c"/>'))
    arm, (a, b, c) = loaded.articulation, loaded.joints.values()
    a.drive = None
    arm.controls = (1, 1)
    assert (a.drive.stiffness, c.effort) == (2, 1)
    world.remove(b)
    assert (arm.actuator_names, c.articulation.actuator_names) == (["a"], ["c"])
    assert c.articulation.controls.tolist() == [1]
    world.remove(a)
    c.articulation.controls = [0.5]
    assert c.effort == 0.5


def test_actuators_and_tendons_are_saved_and_added(tmp_path):
    world, loaded, _ = load(
        model(tmp_path, ACTUATORS[12] + ACTUATORS[0], 'stiffness="3" range="-9 9"')
    )
    loaded.articulation.controls = (1, 2, 3)
    world.save(tmp_path / "saved.yaml")
    copy = world.load(tmp_path / "saved.yaml", prefix="copy_").articulation
    assert copy.actuator_names == ["copy_t2", "copy_a", "copy_a_2"]
    for controls in (None, (-1, 0.3, 0.1)):
        if controls:
            loaded.articulation.controls = copy.controls = controls
        world.step(0.01, 10)
        assert_close(copy.q, loaded.articulation.q, 1e-10)


@pytest.mark.parametrize("reduced", [False, True])
def test_springs_on_joints_and_tendons_keep_their_frequency_and_energy(reduced):
    world = lw.World(gravity=(0, 0, 0))
    a, b = (
        world.add_joint(
            lw.Revolute(world.ground, world.add_body(mass=1, inertia=(2, 2, 2))), reduced=reduced
        )
        for _ in range(2)
    )
    a.stiffness, a.rest_position, b.stiffness, b.rest_position = 2.0, -0.5, 2.0, 0.5
    tendon = world.add_joint(lw.Tendon(a, b, stiffness=3.0))
    # With d = b - a: 2 d'' = -2 (d - 1) - 6 d, so d = (1 - cos 2t) / 4.
    world.step(0.001, 1000)
    assert tendon.position == pytest.approx((1 - math.cos(2)) / 4, abs=1e-6)
    assert world.energy == pytest.approx(0.5, abs=1e-6)
    with pytest.raises(lw.ModelError, match="its leader is Tendon"):
        lw.Coupling(tendon, a)


def test_a_joints_spring_and_its_softness_leave_each_other_alone():
    world = lw.World()
    hinge = world.add_joint(lw.Revolute(world.ground, world.add_body(mass=1), stiffness=5.0))
    hinge.softness = lw.Softness(hertz=10.0)
    assert (hinge.stiffness, hinge.dx.stiffness) == (5.0, 0.0)
    hinge.softness = None
    assert hinge.stiffness == 5.0
