"""Small MJCF files, one for each feature, against MuJoCo."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.robots import Twins, assert_close, load, write

import linkwork as lw

QUIET = '<option><flag contact="disable"/></option>'
BOX = '<geom type="box" size="0.1 0.2 0.3" pos="0.3 0.1 0"/>'
TURNS = [
    'quat="1 2 3 4"',
    'euler="0.2 0.7 -1.3"',
    'axisangle="1 2 2 0.9"',
    'xyaxes="1 1 0 0 1 1"',
    'zaxis="1 -2 0.5"',
    'zaxis="0 0 -1"',
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.xml"


def world_of(*bodies):
    return f"<worldbody>{''.join(bodies)}</worldbody>"


def body(inside, attributes=""):
    return f"<body {attributes}>{inside}</body>"


def agree(path, *lines, tolerance=1e-8):
    """MuJoCo's principal axes are good to about 1e-6, so masses are held to less than the rest."""
    twins = Twins(write(path, QUIET, *lines))
    assert twins.warnings == []
    twins.check_masses(1e-6)
    twins.check_accelerations(tolerance)
    return twins


@pytest.mark.parametrize("compiler", ["", 'angle="radian"', 'eulerseq="ZYx" angle="radian"'])
def test_every_spelling_of_orientation(path, compiler):
    inertial = '<inertial pos="0.1 0 0.2" mass="2" diaginertia="1 2 2.5" {}/>'
    bodies = [
        body(f'<joint axis="1 2 3"/>{inside}', f'pos="1 0 1" {turn}')
        for turn in TURNS
        for inside in (inertial.format(turn), f'<geom type="box" size="0.1 0.2 0.3" {turn}/>')
    ]
    agree(path, f"<compiler {compiler}/>", world_of(*bodies))


@pytest.mark.parametrize("extra", ['density="300"', 'mass="2"', 'shellinertia="true"'])
def test_masses_come_from_geoms(path, extra):
    kinds = ["sphere", "capsule", "cylinder", "box"] + ["ellipsoid"] * ("shell" not in extra)
    geoms = [f'<geom type="{kind}" size="0.1 0.2 0.3" pos="0.2 0 1" {extra}/>' for kind in kinds]
    geoms += [f'<geom type="{k}" size="0.1" fromto="0 1 0 1 0.5 2" {extra}/>' for k in kinds[1:]]
    twins = agree(path, world_of(*(body(f'<joint type="ball"/>{geom}') for geom in geoms)))
    twins.check_masses(1e-11)


@pytest.mark.parametrize(
    "compiler",
    [
        "",
        'inertiafromgeom="true"',
        'inertiagrouprange="0 1"',
        'boundmass="20" boundinertia="1.5"',
        'settotalmass="5"',
    ],
)
def test_the_compilers_rules_for_mass(path, compiler):
    stated = '<inertial pos="0 0.1 0" mass="3" fullinertia="2 2.5 1.2 0.1 0.2 -0.3"/>'
    several = f'{BOX}<geom size="0.2" pos="0 0 1" group="2"/><geom size="1" mass="0"/>'
    inner = body(f"<joint/>{several}{body(BOX, TURNS[0])}", 'pos="1 0 0"')
    lines = f"<compiler {compiler}/>", world_of(body(f'<joint axis="0 1 0"/>{stated}{BOX}{inner}'))
    agree(path, *lines, tolerance=1e-6)


def test_balanceinertia(path):
    inertial = '<inertial pos="0 0 0" mass="1" diaginertia="1 1 4"/>'
    agree(path, '<compiler balanceinertia="true"/>', world_of(body(f"<joint/>{inertial}")))


@pytest.fixture
def bracket(tmp_path):
    """An L, which is not convex, so that each rule gives another mass."""
    outline = [(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)]
    faces = [(1, k + 2, k + 1) for k in range(1, 5)] + [(7, k + 7, k + 8) for k in range(1, 5)]
    for a in range(1, 7):
        b = a % 6 + 1
        faces += [(a, b, b + 6), (a, b + 6, a + 6)]
    lines = [f"v {x / 8} {y / 8} {z / 8}" for z in (0, 2) for x, y in outline]
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/L.obj").write_text(
        "\n".join(lines + [f"f {a} {b} {c}" for a, b, c in faces])
    )


@pytest.mark.parametrize(
    ("mesh", "kind"),
    [
        *((f'inertia="{rule}"', "mesh") for rule in ("legacy", "convex", "exact", "shell")),
        ('inertia="exact" scale="-1 2 0.5"', "mesh"),
        ('refpos="1 0 0.5" refquat="1 1 0 0" scale="1 2 4"', "mesh"),
        *(("", kind) for kind in ("sphere", "capsule", "cylinder", "box", "ellipsoid")),
    ],
)
def test_masses_come_from_meshes(path, bracket, mesh, kind):
    geom = f'<geom type="{kind}" mesh="L" pos="0 0.2 0" euler="10 20 30"/>'
    lines = '<compiler meshdir="parts"/>', f'<asset><mesh file="L.obj" {mesh}/></asset>'
    agree(path, *lines, world_of(body(f'<joint type="ball"/>{geom}')), tolerance=1e-6)


def test_a_mesh_is_read_only_for_its_mass_or_its_contacts(path):
    (path.parent / "m.stl").write_text("not a mesh")
    assets = '<asset><mesh file="m.stl"/><mesh name="t" vertex="0 0 0 1 0 0 0 1 0 0 0 1"/></asset>'
    geoms = '<geom type="mesh" mesh="m" {}/><geom type="mesh" mesh="t"/>'
    shown = 'mass="0" contype="0" conaffinity="0"'
    world = lw.load(write(path, assets, world_of(body(geoms.format(shown), 'name="b"'))))
    assert world.bodies["b"].mass == pytest.approx(1000 / 6)
    assert [type(shape) for shape in world.bodies["b"].shapes] == [lw.Mesh, lw.ConvexHull]
    with pytest.raises(lw.ModelError, match=r"model\.xml:2: Mesh"):
        lw.load(write(path, assets, world_of(body(geoms.format("")))), geometry=False)


def test_classes_frames_and_includes(path):
    write(
        path.parent / "parts/defaults.xml",
        '<default><joint damping="2" axis="0 1 0"/>',
        '<geom type="capsule" size="0.1 0.4" euler="90 0 0"/>',
        '<default class="a"><joint armature="0.3"/><geom size="0.05"/>',
        '<default class="b"><joint type="slide" stiffness="9" springref="0.2"/></default>',
        "</default></default>",
    )
    write(path.parent / "parts/outer.xml", '<include file="inner.xml"/>')
    write(path.parent / "parts/inner.xml", body('<joint class="main"/><geom quat="1 0 1 0"/>'))
    framed = '<frame pos="0 1 0" euler="30 0 20" childclass="b">{}</frame>'
    inside = framed.format('<joint pos="0.1 0 0"/><geom/>' + framed.format(body("<joint/><geom/>")))
    tree = body(
        f'<joint/><geom pos="1 0 0"/>{body(inside)}<include file="parts/outer.xml"/>',
        'childclass="a"',
    )
    agree(path, '<include file="parts/defaults.xml"/>', world_of(tree), tolerance=1e-6)


def test_several_joints_on_one_body_with_references_and_springs(path):
    joints = """
        <joint name="a" type="slide" axis="1 0 1" ref="0.5" springref="0.2" stiffness="30"/>
        <joint name="b" pos="0.1 0.2 0" ref="400" springref="30" stiffness="2" damping="1"/>
        <joint name="c" pos="0 0.3 0" axis="1 0 0" armature="0.5"/>"""
    leaf = body(
        f'<joint type="ball" pos="0 0 0.3" damping="2" armature="1"/>{BOX}',
        'pos="0 1 0" gravcomp="0.6"',
    )
    write(
        path, QUIET, tree := world_of(body(joints + BOX + leaf, f'name="x" pos="0 0 1" {TURNS[0]}'))
    )
    twins = Twins(path)
    twins.check_poses()
    assert_close(twins.arm.q, twins.model.qpos0, 1e-14)
    assert list(twins.loaded.bodies) == ["x_a", "x_b", "x", "body"]
    agree(path, tree)


def test_a_balls_spring_and_range_are_approximated_with_a_warning(path):
    twins = Twins(
        write(
            path, QUIET, world_of(body(f'<joint type="ball" stiffness="900" range="0 30"/>{BOX}'))
        )
    )
    assert "only for small angles" in twins.warnings[0]
    assert twins.joints[0].swing == pytest.approx(math.pi / 6)
    twins.data.qpos = Rotation.from_rotvec((1e-3, -2e-3, 1e-3)).as_quat(scalar_first=True)
    twins.copy_state()
    assert_close(twins.accelerations(), twins.data.qacc, 1e-3)  # of the order of the angle


def test_springdamper_sets_the_gains_from_the_inertia(path):
    inner = body(f'<joint axis="0 1 1" springdamper="0.1 0.7"/>{BOX}', 'pos="1 0 0"')
    agree(path, world_of(body(f'<joint armature="1"/>{BOX}{inner}')))


def test_degrees_apply_only_to_angles(path):
    joints = """
        <joint name="hinge" range="-90 90" stiffness="2" springref="30" damping="3"/>
        <joint name="slide" type="slide" range="-90 90" springref="30" frictionloss="4"/>
        <joint name="endless" axis="1 0 0"/>"""
    hinge, slide, endless = lw.load(write(path, world_of(body(joints + BOX)))).joints.values()
    assert hinge.limits == pytest.approx((-math.pi / 2, math.pi / 2))
    assert hinge.passive_force == pytest.approx(1.0472, abs=1e-4)
    assert (hinge.damping, slide.limits, slide.friction_force) == (3, (-90, 90), 4)
    assert endless.limits == (-math.inf, math.inf)
    defaults = '<compiler angle="radian"/><default><joint range="-0.8 0.8"/></default>'
    world = lw.load(write(path, defaults, world_of(body(f'<joint name="j"/>{BOX}'))))
    assert world.joints["j"].limits == (-0.8, 0.8)


def test_free_static_and_mocap_bodies(path):
    twins = agree(
        path,
        world_of(
            body(BOX + body(BOX, 'pos="0 0 1"'), 'name="table" pos="1 0 0"'),
            body(BOX, 'name="hand" mocap="true" pos="2 0 0"'),
            body(f"<freejoint/>{BOX}", f'name="brick" {TURNS[0]}'),
            body(f"<freejoint/>{BOX}{body(f'<joint/>{BOX}')}", 'name="robot" pos="0 0 3"'),
        ),
    )
    kinds = [twins.world.bodies[name].kind for name in ("table", "hand", "brick")]
    assert kinds == ["static", "kinematic", "dynamic"]
    assert (twins.arm.links[0].name, twins.arm.ndofs) == ("robot", 7)
    assert load(path, fixed_base=True)[1].articulation.ndofs == 1


def test_a_welded_base_can_be_set_free(path):
    write(path, QUIET, world_of(body(BOX + body(f"<joint/>{BOX}"))))
    assert [load(path, fixed_base=fixed)[1].articulation.ndofs for fixed in (None, False)] == [1, 7]


def test_options_set_a_new_world_and_are_listed_for_an_old_one(path):
    floor = '<geom type="plane" size="1 1 1" pos="0 0 -1" contype="0" conaffinity="0"/>'
    write(
        path, '<option gravity="0 1 0" timestep="0.004"/>', world_of(floor, body(f"<joint/>{BOX}"))
    )
    world = lw.load(path, pose=lw.Pose((0, 0, 5)))
    assert world.gravity.tolist() == [0, 1, 0]
    assert world.ground.shapes[0].pose.position.tolist() == [0, 0, 4]
    assert world.simulate(0.008)["t"].tolist() == [0.0, 0.008]
    world, _, (warning,) = load(path)
    assert "the file's gravity" in warning
    assert world.gravity[2] == -9.81


@pytest.mark.parametrize("flag", ["gravity", "spring", "damper", "actuation", "clampctrl"])
def test_flags_switch_things_off(path, flag):
    agree(
        path,
        f'<option><flag {flag}="disable"/></option>',
        world_of(body(f'<joint name="j" axis="0 1 0" stiffness="3" damping="2"/>{BOX}')),
        '<actuator><motor joint="j" ctrlrange="0 0.01"/></actuator>',
    )


def linkage(equality):
    """Two arms of three hinges, which an equality may tie together."""
    arms = [
        body(
            f'<joint name="{side}1" axis="0 1 0" ref="20"/>{BOX}'
            + body(
                f'<joint name="{side}2" type="slide" axis="1 0 1" ref="0.3"/>'
                f'<joint axis="1 0 0"/>{BOX}'
                + body(
                    f'<joint type="ball"/>{BOX}<site name="{side}" pos="{-x} 0 0" euler="0 0 30"/>',
                    f'name="{side}" pos="0 0.5 0"',
                ),
                'pos="0 0 1"',
            ),
            f'pos="{x} 0 0"',
        )
        for side, x in (("a", -0.5), ("b", 0.5))
    ]
    terms = '<joint joint="a1" coef="2"/><joint joint="b2" coef="-3"/>'
    tendon = f'<tendon><fixed name="t">{terms}</fixed></tendon>'
    stiff = '<default><equality solref="0.0002 1" solimp="0.9999 0.9999 0.001"/></default>'
    return QUIET, stiff, world_of(*arms), tendon, f"<equality>{equality}</equality>"


@pytest.mark.parametrize(
    "equality",
    [
        '<connect body1="a" body2="b" anchor="0.2 0.1 0"/>',
        '<connect body1="a" anchor="0.2 0.1 0"/>',
        '<connect site1="a" site2="b"/>',
        '<weld body1="a" body2="b" anchor="0.2 0.1 0"/>',
        '<weld body1="a" body2="b" relpose="1 0 0.5 1 0 0 0" anchor="0 0 0.5"/>',
        '<weld site1="a" site2="b"/>',
        '<weld body1="a" body2="b" active="false"/>',
        '<joint joint1="a1" joint2="b2" polycoef="0 -2 0 0 0"/>',
        '<joint joint1="a1"/>',
        '<tendon tendon1="t"/>',
    ],
)
def test_equalities_move_as_mujocos_stiffest_do(path, equality):
    twins = Twins(write(path, *linkage(equality)))
    assert twins.warnings == []
    twins.model.opt.timestep = 2e-5
    twins.mj.mj_step(twins.model, twins.data, 15_000)
    twins.world.step(1e-3, 300)
    assert np.abs(twins.data.qpos - twins.model.qpos0).max() > 0.1
    twins.check_poses(1e-3)  # MuJoCo's steps are of first order, and its equalities give


def test_an_equality_with_an_offset_is_closed(path):
    world = lw.load(
        write(path, *linkage('<joint joint1="a1" joint2="b2" polycoef="0.1 2 0 0 0"/>'))
    )
    world.assemble()
    y, x = world.joints["a1"].position, world.joints["b2"].position
    assert y - math.radians(20) == pytest.approx(0.1 + 2 * (x - 0.3))


@pytest.mark.parametrize("free", ["<freejoint/>", '<joint type="free" damping="1"/>'])
def test_keyframes(path, free):
    limb = body(
        f'<joint name="j" ref="10" pos="1 0 0"/><joint type="ball"/>{BOX}',
        'name="limb" pos="1 0 0"',
    )
    write(
        path,
        QUIET,
        world_of(body(BOX, 'mocap="true"'), body(free + BOX + limb, f'pos="0 0 1" {TURNS[1]}')),
        '<actuator><position joint="j" kp="5"/></actuator>',
        '<keyframe><key name="home" qpos="1 2 3 0.5 0.5 -0.5 0.5 7 0.6 0 0.8 0"',
        'ctrl="0.4" mpos="3 2 1" qvel="1 2 3 4 5 6 7 8 9 10"/><key name="drawn"/></keyframe>',
    )
    twins = Twins(path)
    for index, name in enumerate(("home", "drawn")):
        twins.mj.mj_resetDataKeyframe(twins.model, twins.data, index)
        twins.mj.mj_forward(twins.model, twins.data)
        twins.loaded.keyframes[name].apply()
        twins.check_poses()
        assert_close(twins.world.bodies["limb"].angular_velocity, twins.data.cvel[3, :3], 1e-12)
        assert twins.arm.controls.tolist() == twins.data.ctrl.tolist()
    turn = Rotation.from_rotvec((0, 0, math.pi / 2))
    arm = load(path, keyframe="home", pose=lw.Pose((0, 0, 1), turn))[1].articulation
    assert_close([*arm.links[0].position, *arm.links[0].velocity], (-2, 1, 4, -2, 1, 3), 1e-12)
    assert load(path, keyframe="home", fixed_base=True)[0].joints["j"].position == 7


def test_what_is_skipped_is_listed_with_one_warning(path):
    _, loaded, (warning,) = load(
        write(
            path,
            '<option viscosity="1"/><visual/>',
            world_of(
                '<light/><geom type="plane" size="1 1 1"/>', body(f'<joint dampin="1"/>{BOX}')
            ),
            "<sensor/><deformable/>",
        )
    )
    physics = ("viscosity", "did you mean 'damping'", "<deformable>")
    assert all(word in warning for word in physics)
    assert all(word not in warning for word in ("<visual>", "<light>", "<sensor>"))
    assert len(loaded.ignored) == 6
    assert "model.xml:4: <sensor> in <mujoco> is not read" in loaded.ignored


def test_bodies_may_be_nested_deeply(path):
    chain = '<body pos="1 0 0"><joint/><geom size="0.1"/>' * 2000 + "</body>" * 2000
    assert load(write(path, world_of(chain)))[1].articulation.ndofs == 2000
