"""Colliding shapes in MJCF, URDF and YAML files."""

from pathlib import Path

import numpy as np
import pytest
from support.robots import Twins, joint, link, load, write
from support.solids import manifolds, meeting, terrain

import linkwork as lw

JOINTS = ("", "<joint/>", '<joint/><joint type="slide"/>', '<joint type="ball"/>')


def tangle(path, rng):
    """A random tree of bodies whose geoms all overlap, under every kind of filter."""
    names = ["world"]

    def geom(name):
        bits = 'contype="{}" conaffinity="{}"'.format(*rng.choice((0, 1, 1, 2, 3), 2))
        rules = f'condim="{rng.choice((1, 3))}" priority="{rng.choice((0, 0, 1))}"'
        at = "{} {} {}".format(*rng.uniform(-0.1, 0.1, 3))
        return f'<geom name="{name}" size="1" pos="{at}" friction="{rng.random()}" {bits} {rules}/>'

    def body(depth):
        names.append(name := f"b{len(names)}")
        mount = "<freejoint/>" if not depth and rng.random() < 0.4 else rng.choice(JOINTS)
        children = "".join(body(depth + 1) for _ in range(rng.integers(1, 3) * (depth < 2)))
        return f'<body name="{name}">{mount}{geom(name)}{children}</body>'

    bodies = geom("world") + body(0) + body(0)
    excludes = ['<exclude body1="{}" body2="{}"/>'.format(*rng.choice(names, 2, replace=False))]
    return write(
        path,
        f'<option><flag filterparent="{rng.choice(("enable", "enable", "disable"))}"/></option>',
        f'<worldbody>{bodies}<body name="ball"><freejoint/>{geom("ball")}</body></worldbody>',
        f'<contact>{"".join(excludes)}<pair geom1="{rng.choice(names)}" geom2="ball"',
        f'{rng.choice(("", """friction="0.3 0.3" """, """condim="1" """))}/></contact>',
    )


def frictions(world):
    return {
        frozenset(body.name for body in found.bodies): found.friction for found in manifolds(world)
    }


@pytest.mark.parametrize("seed", range(12))
def test_an_mjcf_file_pairs_the_geoms_that_mujoco_does_and_is_saved_so(seed, tmp_path):
    mj = pytest.importorskip("mujoco")
    path = tangle(tmp_path / "tangle.xml", np.random.default_rng(seed))
    data = mj.MjData(model := mj.MjModel.from_xml_path(str(path)))
    mj.mj_kinematics(model, data)
    mj.mj_collision(model, data)
    expected = {}
    for contact in data.contact:
        names = (model.geom(geom).name.replace("world", "ground") for geom in contact.geom)
        expected[frozenset(names)] = contact.friction[0] * (contact.dim > 1)
    world, _, _ = load(path)
    assert frictions(world) == pytest.approx(expected)
    world.save(tmp_path / "saved.yaml")
    other = lw.World()
    other.ground.add_shape(lw.Plane(pose=lw.Pose((0, 0, -9))))
    other.load(tmp_path / "saved.yaml")
    other.bodies["ball"].center_of_mass = (0.1, 0, 0)
    assert frictions(other) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["ant", "humanoid", "hopper", "walker2d", "half_cheetah"])
def test_gymnasiums_robots_overlap_as_deeply_as_in_mujoco(name):
    assets = Path(pytest.importorskip("gymnasium").__file__).parent / "envs/mujoco/assets"
    twins, rng, seen = Twins(assets / f"{name}.xml"), np.random.default_rng(0), 0
    mj, model, data = twins.mj, twins.model, twins.data
    model.opt.disableflags = 0
    for _ in range(20):
        data.qpos = model.qpos0
        mj.mj_integratePos(model, data.qpos, rng.uniform(-1.3, 1.3, model.nv), 1.0)
        twins.copy_state()
        bodies, theirs, ours = [twins.world.ground, *twins.bodies], {}, {}
        for contact in data.contact:
            pair = frozenset(bodies[index] for index in model.geom_bodyid[contact.geom])
            theirs[pair] = min(theirs.get(pair, 0.0), contact.dist)
        for found in manifolds(twins.world):
            pair = frozenset(found.bodies)
            ours[pair] = min(ours.get(pair, 0.0), found.separations.min())
        ours, theirs = ({k: v for k, v in each.items() if v < 0} for each in (ours, theirs))
        assert ours == pytest.approx(theirs, abs=1e-6)
        seen += len(ours)
    assert seen > 10


def test_what_mjcf_says_of_contacts_and_is_not_simulated_is_listed(tmp_path):
    geoms = '<geom size="1" condim="6"/><geom size="1" margin="0.1" solref="0.1 1"/>'
    path = write(tmp_path / "m.xml", f"<worldbody><body><freejoint/>{geoms}</body></worldbody>")
    _, loaded, warned = load(path)
    assert [line.split(": ")[1] for line in loaded.ignored] == [
        "condim 4 or 6",
        "solref and solimp",
        "margin and gap",
    ]
    assert len(warned) == 1 and "margin" not in warned[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('<exclude body1="a" body2="x"/>', "body 'x'"),
        ('<pair geom1="a" geom2="x"/>', "geom 'x'"),
        ('<pair geom1="a" geom2="b" friction="-1"/>', "friction"),
        ('<pair geom1="a" geom2="b" condim="2"/>', "condim"),
    ],
)
def test_a_bad_contact_section_is_refused_at_its_line(line, words, tmp_path):
    bodies = [f'<body name="{n}"><freejoint/><geom name="{n}" size="1"/></body>' for n in "ab"]
    path = write(
        tmp_path / "m.xml",
        f"<worldbody>{''.join(bodies)}</worldbody>",
        "<contact>",
        line,
        "</contact>",
    )
    with pytest.raises(lw.ModelError, match=f"m.xml:4.*{words}"):
        lw.load(path)


def test_a_urdf_collides_by_its_collision_shapes_alone(tmp_path):
    terrain(tmp_path / "flat.obj")
    mass = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>'
    parts = (
        '<visual><geometry><sphere radius="5"/></geometry></visual>'
        '<collision><geometry><box size="1 1 1"/></geometry></collision>'
        '<collision><geometry><mesh filename="flat.obj"/></geometry></collision>'
    )
    hinge = joint("hinge", "continuous", "base", "arm")
    path = write(tmp_path / "r.urdf", link("base", parts), link("arm", mass + parts), hinge)
    world, _, (warning,) = load(path)
    assert "does not collide" in warning and "no volume" in warning
    assert meeting(world) == set()
    assert world.raycast((0, 0, 9), (0, 0, -1)).distance == 8.5
    assert world.raycast((2, 0, 9), (0, 0, -1)).body.name == "base"


def yaml(path, *more):
    ball = "mass: 1, inertia: [1, 1, 1], shapes: [{type: sphere, radius: 1, collide: true}]"
    lines = [
        "ground: {shapes: [{type: plane, collide: true}]}",
        "bodies:",
        "  shown: {mass: 1, inertia: [1, 1, 1], shapes: [{type: sphere, radius: 1}]}",
        f"  a: {{{ball}}}",
        f"  b: {{{', '.join((ball, *more))}}}",
    ]
    path.write_text("\n".join(lines))
    return path


def test_shapes_in_yaml_collide_when_asked(tmp_path):
    assert meeting(lw.load(yaml(tmp_path / "m.yaml"))) == {"a-b", "a-ground", "b-ground"}
    world = lw.load(yaml(tmp_path / "m.yaml", "passes_through: [a, ground]"))
    assert meeting(world) == {"a-ground"}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("passes_through: [c]", "no body 'c'"),
        ("passes_through: [b]", "own shapes"),
        ("contact_pairs: [{body: shown, friction: 1}]", "other_shape"),
        ("contact_pairs: [{body: a, shape: 1, friction: 1}]", "shape"),
        ("contact_pairs: [{body: a, friction: -1}]", "friction"),
    ],
)
def test_a_bad_rule_in_yaml_is_refused_at_its_line(entry, words, tmp_path):
    with pytest.raises(lw.ModelError, match=f"m.yaml:5.*{words}"):
        lw.load(yaml(tmp_path / "m.yaml", entry))
