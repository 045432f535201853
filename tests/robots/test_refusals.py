"""Each bad file gives an error with its line, and leaves the world as it was."""

import re
import warnings

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.robots import INERTIA, joint, link, load, write

import linkwork as lw
from linkwork.formats.robots import xml

A, B, C = link("a"), link("b"), link("c")
BALL = '<geom size="0.1"/>'


def hinge(parent, child, inside="", name=None):
    return joint(name or parent + child, "continuous", parent, child, inside)


def body(inside, attributes='name="b"'):
    return f"<worldbody><body {attributes}>{inside}</body></worldbody>"


HINGED = body(f'<joint name="j"/>{BALL}')

URDF = {
    "3: the robot has 2 roots, 'a', 'b'": [A, B],
    "6: the links 'c', 'b' form a cycle": [A, B, C, "", hinge("b", "c"), hinge("c", "b")],
    "3: the links 'a' form a cycle": [A, hinge("a", "a")],
    "7: link 'c' is the child of both": [
        A,
        B,
        C,
        hinge("a", "b"),
        hinge("a", "c"),
        hinge("b", "c"),
    ],
    "3: link 'b' moves, but neither it nor": [A, link("b", ""), hinge("a", "b")],
    "3: link 'b' moves, but": [
        A,
        link("b", ""),
        link("c", ""),
        hinge("a", "b"),
        joint("w", "fixed", "b", "c"),
    ],
    "3: there is already a link 'a', at bad.urdf:2": [A, A],
    "3: <child>: there is no link 'aa'. Did you mean 'a'": [A, hinge("a", "aa")],
    "4: joint 'j': type must be one of": [A, B, joint("j", "screw", "a", "b")],
    "4: <axis>: xyz must be a direction": [A, B, hinge("a", "b", '<axis xyz="0 0 0"/>')],
    "4: <origin>: xyz must be 3 numbers": [A, B, hinge("a", "b", '<origin xyz="0 0"/>')],
    "4: <origin>: rpy must be finite": [A, B, hinge("a", "b", '<origin rpy="0 nan 0"/>')],
    "Write decimals with a point": [A, B, hinge("a", "b", '<origin xyz="0,5 0 0"/>')],
    "Name the file *.xacro": [A, B, hinge("a", "b", '<origin xyz="${2 * 0.25} 0 0"/>')],
    "3: this is xacro": [A, '<xacro:include filename="b.xacro"/>'],
    "4: the joints 'ab' mimic in a cycle": [A, B, hinge("a", "b", '<mimic joint="ab"/>')],
    "2: <mass>: value must be >= 0": [
        link("a", f'<inertial><mass value="-1"/>{INERTIA}</inertial>')
    ],
    "2: <inertial> has no <inertia>": [link("a", '<inertial><mass value="1"/></inertial>')],
    "2: Sphere: radius must be": [
        link("a", '<visual><geometry><sphere radius="-1"/></geometry></visual>')
    ],
    "2: 'https://example.invalid/a.stl' is not a local file": [
        link(
            "a",
            '<visual><geometry><mesh filename="https://example.invalid/a.stl"/></geometry></visual>',
        )
    ],
    "3: this is not well-formed XML: mismatched tag, inside link 'a' of line 2": [
        '<link name="a">'
    ],
    "2: this is not well-formed XML: undefined entity": ['<link name="&a;"/>'],
    "1: the robot has no <link>": [],
    "3: the world already has 'there' among its bodies": [A, link("there"), hinge("a", "there")],
}
MJCF = {
    "2: the includes form a cycle: bad.xml -> bad.xml": ['<include file="bad.xml"/>'],
    "loop.xml:2: the includes form a cycle: bad.xml -> loop.xml -> bad.xml": [
        '<include file="loop.xml"/>'
    ],
    "3: empty.xml is included twice": ['<include file="empty.xml"/>'] * 2,
    "2: there is no file 'gone.xml'": ['<include file="gone.xml"/>'],
    "2: body 'b' moves, but neither": [body("<joint/>")],
    "2: body 'b' moves, but": [body("<freejoint/>")],
    "2: <geom>: there is no default class 'c'": [body('<geom class="c"/>')],
    "2: <geom>: size must be 2 numbers > 0": [
        '<default><geom size="0 1"/></default>',
        body('<geom type="capsule"/>'),
    ],
    "2: body 'b' has both quat and euler": [body(BALL, 'name="b" quat="1 0 0 0" euler="0 0 0"')],
    "2: body 'b': quat must be a quaternion": [body(BALL, 'name="b" quat="0 0 0 0"')],
    "2: a free joint must be the only joint": [body(f"<freejoint/><joint/>{BALL}")],
    "2: <joint>: range must be a lower end": [body(f'<joint limited="true" range="1 0"/>{BALL}')],
    "3: <joint> has range without limited": [
        '<compiler autolimits="false"/>',
        body(f'<joint range="0 1"/>{BALL}'),
    ],
    "2: <compiler>: coordinate must be one of 'local'": ['<compiler coordinate="global"/>'],
    "2: <replicate> is not read": [body('<replicate count="2"/>')],
    "2: a frame's scale is not read": [body('<frame scale="2"/>')],
    "2: there is no file 'm.stl'": [
        '<asset><mesh file="m.stl"/></asset>',
        body('<geom type="mesh" mesh="m"/>'),
    ],
    "3: <motor>: there is no joint 'k'": [HINGED, '<actuator><motor joint="k"/></actuator>'],
    "3: <key>: qpos must be at most 1 numbers": [HINGED, '<keyframe><key qpos="1 2"/></keyframe>'],
    # These are found only once bodies have been added.
    "3: Fixed 'e' ties Body 'b' to itself": [
        HINGED,
        '<equality><weld name="e" body1="b" body2="b"/></equality>',
    ],
    "3: Actuator 'j': its gains and gears": [
        HINGED,
        '<actuator><motor joint="j" gear="1e20"/></actuator>',
    ],
}


def contents(world):
    held = (world.bodies, world.joints, world.forces, world.articulations)
    return [*map(list, held), world.ground.shapes, world.poses.tolist()]


@pytest.mark.parametrize(
    ("name", "message", "lines"),
    [("bad.urdf", *case) for case in URDF.items()] + [("bad.xml", *case) for case in MJCF.items()],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(tmp_path, name, message, lines):
    write(tmp_path / "loop.xml", '<include file="bad.xml"/>')
    write(tmp_path / "empty.xml", "<option/>")
    world = lw.World()
    world.add_body("there", mass=1.0)
    before = contents(world)
    with pytest.raises(lw.ModelError, match=re.escape(message)) as caught:
        world.load(write(tmp_path / name, *lines))
    assert re.match(r".*\.(urdf|xml):\d+: ", str(caught.value))
    assert contents(world) == before


@pytest.mark.parametrize(
    "doctype", ['<!DOCTYPE robot [<!ENTITY a "b">]>', '<!DOCTYPE robot SYSTEM "robot.dtd">']
)
def test_entities_are_refused(tmp_path, doctype):
    (path := tmp_path / "a.urdf").write_text(f'\n{doctype}<robot name="r">{A}</robot>')
    with pytest.raises(lw.ModelError, match=r"a\.urdf:2: XML entities"):
        lw.load(path)


def test_nesting_and_size_are_bounded(tmp_path, monkeypatch):
    with pytest.raises(lw.ModelError, match="nested at most"):
        lw.load(write(tmp_path / "a.xml", "<worldbody>" + "<body>" * xml.MOST_DEPTH))
    monkeypatch.setattr(xml, "MOST_ELEMENTS", 100)
    with pytest.raises(lw.ModelError, match="at most 100 elements"):
        lw.load(write(tmp_path / "a.xml", "<option/>" * 100))


def test_a_warning_that_is_raised_adds_nothing(tmp_path):
    path = write(
        tmp_path / "a.xml",
        '<worldbody><geom type="plane" size="1 1 1" condim="4"/></worldbody>',
        body(f'<joint name="j"/>{BALL}', 'gravcomp="1"'),
        '<actuator><position joint="j"/></actuator>',
    )
    world = lw.World()
    before = contents(world)
    with warnings.catch_warnings(), pytest.raises(lw.LinkworkWarning, match="condim"):
        warnings.simplefilter("error")
        world.load(path)
    assert contents(world) == before
    assert load(path, world)[1].articulation.actuator_names == ["j"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": True}, "no option 'fixed'"),
        ({"fixed_base": "yes"}, "fixed_base must be True or False"),
        ({"fixed_base": False}, "no base to set free"),
        ({"packages": "no such folder"}, "packages must be a folder"),
        ({"parameters": {"a": 1}}, "only a xacro file has parameters"),
        ({"keyframe": "home"}, "keyframe cannot be 'home'"),
        ({"pose": (1, 2, 3)}, "pose must be a Pose"),
        ({"prefix": 1}, "prefix must be a string"),
    ],
)
def test_a_bad_option_is_refused(tmp_path, options, message):
    with pytest.raises(lw.ModelError, match=message):
        lw.load(write(tmp_path / "a.xml", HINGED), **options)


SOUND = {
    "a.urdf": [
        A,
        link("b").replace(
            "</link>", '<visual><geometry><box size="1 1 1"/></geometry></visual></link>'
        ),
        C,
        joint("j", "revolute", "a", "b", '<limit lower="0" upper="1" effort="1" velocity="1"/>'),
        hinge("b", "c", '<axis xyz="0 0 1"/><mimic joint="j" multiplier="2" offset="1"/>'),
    ],
    "a.xml": [
        '<compiler angle="radian" settotalmass="3" boundinertia="0.01"/><option timestep="0.1"/>',
        '<default><default class="c"><joint damping="1" springdamper="1 1"/></default></default>',
        '<asset><mesh name="m" vertex="0 0 0 1 0 0 0 1 0 0 0 1" scale="1 1 1"/></asset>',
        '<worldbody><body name="a" euler="0 1 0" gravcomp="1"><joint name="j" class="c" ref="1"/>',
        '<geom type="mesh" mesh="m" mass="1"/><geom type="capsule" mesh="m" shellinertia="true"/>',
        '<body name="b" zaxis="0 1 0"><joint name="k" type="slide" range="0 1" axis="1 0 0"/>',
        '<geom type="box" size="1" fromto="0 0 0 1 0 0" density="1"/></body></body></worldbody>',
        '<tendon><fixed name="t" stiffness="1" range="0 1"><joint joint="j" coef="1"/>',
        '<joint joint="k" coef="2"/></fixed></tendon>',
        '<equality><joint joint1="j" joint2="k" polycoef="0 1"/>',
        '<weld body1="b" relpose="0 0 0 1 0 0 0"/></equality>',
        '<actuator><position tendon="t" kp="2" dampratio="1" gear="1" inheritrange="1"/>',
        "</actuator>",
        '<keyframe><key name="k" qpos="1 1" ctrl="1"/></keyframe>',
    ],
}
ODD = [
    "",
    "0",
    "-1",
    "1e49",
    "1e-320",
    "inf",
    "nan",
    "j",
    "a",
    "b",
    "world",
    "free",
    "ball",
    "true",
]
ODD += ["0 0", "1 -1", "0 0 0", "1e49 1e49 1e49", "1e-200 0 0", "0 0 0 0 0 0"]


@settings(
    derandomize=True, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(list(SOUND)), st.data())
def test_any_attribute_loads_or_is_refused_cleanly(tmp_path, name, data):
    parts = "\n".join(SOUND[name]).split('"')
    for _ in range(data.draw(st.integers(1, 3))):
        parts[2 * data.draw(st.integers(0, len(parts) // 2 - 1)) + 1] = data.draw(
            st.sampled_from(ODD)
        )
    world = lw.World()
    try:
        load(write(tmp_path / name, '"'.join(parts)), world)
    except lw.ModelError as error:
        assert str(error).startswith(str(tmp_path))
        assert contents(world) == contents(lw.World())
