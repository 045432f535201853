"""Meshes, packages, xacro, and text as editors save it."""

import pytest
from support.robots import joint, link, load, write

import linkwork as lw
from linkwork.formats.robots import xacro


def mesh_link(filename):
    return link(
        "a", f'<visual><geometry><mesh filename="{filename}" scale="1 2 3"/></geometry></visual>'
    )


@pytest.fixture
def stl(tmp_path):
    """A file that no reader could parse, since a URDF's meshes are never opened."""
    path = tmp_path / "arm/meshes/b c.stl"
    path.parent.mkdir(parents=True)
    path.write_text("not a mesh")
    return path


@pytest.mark.parametrize(
    "name",
    [
        "package://arm/meshes/b c.stl",
        "package:///arm/meshes/b%20c.stl",
        "../meshes/b c.stl",
        "..\\Meshes\\B C.STL",
        "file://{stl}",
    ],
)
def test_a_mesh_is_found_from_any_working_directory(tmp_path, stl, name, monkeypatch):
    path = write(tmp_path / "arm/urdf/a.urdf", mesh_link(name.format(stl=stl)))
    for folder, given in ((tmp_path.parent, path), (path.parent, "a.urdf")):
        monkeypatch.chdir(folder)
        (shape,) = lw.load(given).bodies["a"].shapes
        assert shape.path.samefile(stl)
        assert shape.scale == (1, 2, 3)


def test_a_package_is_known_by_its_manifest(tmp_path, stl):
    (tmp_path / "arm/package.xml").write_text("<package><name>real</name></package>")
    path = write(tmp_path / "arm/urdf/a.urdf", mesh_link("package://real/meshes/b c.stl"))
    assert lw.load(path).bodies["a"].shapes[0].path == stl


def test_a_package_elsewhere_is_found_when_named(tmp_path_factory, tmp_path, stl, monkeypatch):
    path = write(
        tmp_path_factory.mktemp("far") / "a.urdf", mesh_link("package://arm/meshes/b c.stl")
    )
    with pytest.raises(lw.ModelError, match=r"a\.urdf:2: there is no file") as caught:
        lw.load(path)
    assert f"\n  {path.parent / 'arm/meshes/b c.stl'}\n" in str(caught.value)
    assert "packages={'arm': ...}" in str(caught.value)
    assert lw.load(path, geometry=False).bodies["a"].shapes == ()
    for packages in ({"arm": tmp_path / "arm"}, tmp_path, [str(tmp_path / "arm")]):
        assert lw.load(path, packages=packages).bodies["a"].shapes[0].path == stl
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path))
    assert lw.load(path).bodies["a"].shapes[0].path == stl


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_editors_save_it(tmp_path, encoding):
    text = '\r\n<?xml version="1.0" encoding="UTF-8"?>\r\n<!-- ---- größe ---- --><robot name="r">'
    (path := tmp_path / "A.URDF").write_bytes(f"{text}{link('épaule 1')}</robot>".encode(encoding))
    assert lw.load(path).bodies["épaule 1"].mass == 2.0


@pytest.fixture
def macros(tmp_path):
    write(tmp_path / "arm/urdf/sizes.xacro", '<xacro:property name="half" value="0.25"/>')
    write(
        tmp_path / "arm/urdf/parts.xacro",
        '<xacro:include filename="sizes.xacro"/>',
        '<xacro:macro name="limb" params="name parent">',
        link("${name}"),
        joint("${name}", "$(arg kind)", "${parent}", "${name}", '<origin xyz="${2 * half} 0 0"/>'),
        "</xacro:macro>",
    )
    return write(
        tmp_path / "arm/robots/arm.urdf.xacro",
        '<xacro:arg name="kind" default="fixed"/><xacro:arg name="hand" default="false"/>',
        '<xacro:include filename="$(find arm)/urdf/parts.xacro"/>',
        '<xacro:include filename="absent.xacro" optional="true"/>',
        link("base"),
        '<xacro:limb name="upper" parent="base"/>',
        '<xacro:if value="$(arg hand)"><xacro:limb name="hand" parent="upper"/></xacro:if>',
    )


def test_xacro_is_expanded_with_includes_and_arguments(macros):
    world, loaded, _ = load(macros, parameters={"kind": "continuous", "hand": True})
    assert loaded.articulation.joint_names == ["upper", "hand"]
    assert [world.bodies[name].position[0] for name in ("upper", "hand")] == pytest.approx([0.5, 1])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"kind": "hinge"}, r"parts\.xacro:5: joint 'upper': type must be one of"),
        ({"kin": "fixed"}, r"no xacro argument 'kin'\. Did you mean 'kind'"),
    ],
)
def test_an_error_has_the_line_in_the_macro(macros, parameters, message):
    with pytest.raises(lw.ModelError, match=message):
        lw.load(macros, parameters=parameters)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('<link name="${nothing}"/>', r"a\.xacro:3: name 'nothing' is not defined"),
        ('<xacro:include filename="a.xacro"/>', r"a\.xacro:3: the includes form a cycle"),
        ('<xacro:include filename="b.xacro"/>', r"a\.xacro:3: there is no file to include"),
        ('<xacro:include filename="$(find gone)/b"/>', r"(?s)3: there is no package 'gone'.*tried"),
        ('<xacro:include filename="entity.xacro"/>', r"entity\.xacro:1: XML entities"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "3: it expands without end"),
    ],
)
def test_bad_xacro_is_refused(tmp_path, line, message):
    (tmp_path / "entity.xacro").write_text('<!DOCTYPE r [<!ENTITY a "b">]><robot/>')
    with pytest.raises(lw.ModelError, match=message):
        lw.load(write(tmp_path / "a.xacro", link("a"), line))


def test_xacro_that_does_not_finish_is_stopped(macros, monkeypatch):
    monkeypatch.setattr(xacro, "MOST_SECONDS", 0.01)
    with pytest.raises(lw.ModelError, match="xacro did not finish"):
        lw.load(macros)
