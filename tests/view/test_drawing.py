"""What is drawn, and where, without a browser."""

import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from support import flat
from support.workshop import workshop

import linkwork as lw
from linkwork.view import notebook
from linkwork.view.drawing import colors, solids
from linkwork.view.drawing.parts import Layer
from linkwork.view.drawing.picture import Artist
from linkwork.view.runner import Runner
from linkwork.view.survey import Survey


def drawn(moment, layer, solid=None, artist=None):
    """The vertices of each visible instance, in the world."""
    picture = (artist or Artist([moment])).draw(moment)
    return [
        Rotation.from_quat(pose[3:], scalar_first=True).apply(style.solid.vertices * scale)
        + pose[:3]
        for style, batch in picture.items()
        for pose, scale in zip(batch.poses, batch.scales, strict=True)
        if style.layer is layer and solid in (None, style.solid) and scale.any()
    ]


def now(world):
    return Survey(world).moment()


def box(vertices):
    return np.array([np.vstack(vertices).min(axis=0), np.vstack(vertices).max(axis=0)])


@pytest.mark.parametrize(
    ("make", "half"),
    [
        (lambda **o: lw.Box((0.2, 0.4, 0.6), **o), (0.1, 0.2, 0.3)),
        (lambda **o: lw.Sphere(0.3, **o), (0.3, 0.3, 0.3)),
        (lambda **o: lw.Cylinder(0.1, 0.6, **o), (0.1, 0.1, 0.3)),
        (lambda **o: lw.Capsule(0.1, 0.6, **o), (0.1, 0.1, 0.4)),
        (lambda **o: lw.ConvexHull(np.vstack((np.eye(3), -np.eye(3))) * (1, 2, 3), **o), (1, 2, 3)),
    ],
)
def test_a_shape_is_drawn_at_its_size_and_pose(make, half):
    world, quarter = lw.World(), Rotation.from_euler("x", 90, degrees=True)
    shape = make(pose=lw.Pose((0, 1, 0)), collide=False)
    world.add_body(position=(5, 0, 0), orientation=quarter, shapes=[shape])
    reach = np.array(half)[[0, 2, 1]]
    assert box(drawn(now(world), Layer.BODIES)) == pytest.approx(np.add([-reach, reach], (5, 0, 1)))


def test_a_mesh_keeps_its_colour_and_one_that_is_unreadable_is_named(tmp_path):
    cube = trimesh.creation.box((1, 1, 1))
    cube.visual.face_colors = (255, 0, 0, 255)
    cube.export(tmp_path / "red.ply")
    (tmp_path / "bad.stl").write_text("no mesh")
    world = lw.World()
    shapes = [
        lw.Mesh(tmp_path / name, scale=(1, 2, 3), collide=False) for name in ("red.ply", "bad.stl")
    ]
    world.add_body(kind="static", shapes=shapes)
    with pytest.warns(lw.LinkworkWarning, match="bad.stl.*not drawn"):
        artist = Artist([now(world)])
    assert box(drawn(now(world), Layer.BODIES, artist=artist))[1] == pytest.approx((0.5, 1, 1.5))
    assert [batch.colors.tolist() for batch in artist.draw(now(world)).values()] == [[[1, 0, 0]]]


def test_a_body_without_shapes_is_the_box_of_its_inertia_with_arms_to_its_joints():
    world, turn = lw.World(), Rotation.from_rotvec((0.3, -0.5, 0.8))
    slab = lw.Box((0.2, 0.4, 0.9), pose=lw.Pose((0, 0, 0), turn), collide=False)
    body = world.add_body(shapes=[slab])
    world.add_joint(lw.Spherical(world.ground, body, at=(2, 0, 0)))
    with_shape = box(drawn(now(world), Layer.BODIES))
    body.mass, body.inertia, body.shapes = body.mass, body.inertia, []
    assert box(drawn(now(world), Layer.INERTIA)) == pytest.approx(with_shape)
    assert box(drawn(now(world), Layer.BODIES, solids.ROD))[:, 0] == pytest.approx((0, 2))


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3])
def test_arrows_are_as_long_as_the_legend_says(scale):
    world = lw.World()
    beam = world.add_body(position=(scale, 0, 0), mass=3 * scale)
    world.add_joint(lw.Fixed(world.ground, beam, at=(0, 0, 0)))
    moment = now(world)
    artist = Artist([moment])
    force, torque = (load / artist.square for load in artist.arrow_loads)
    weight = 3 * scale * 9.81
    assert box(drawn(moment, Layer.FORCES))[:, 2] * force == pytest.approx(
        (0, weight), abs=1e-9 * weight
    )
    assert box(drawn(moment, Layer.TORQUES))[0, 1] * torque == pytest.approx(-weight * scale)


@pytest.mark.parametrize("angle", ["ax", "ay", "az"])
def test_the_needle_of_a_joint_at_its_stop_lies_on_the_edge_of_the_fan(angle):
    world, axis = lw.World(gravity=(0, 0, 0)), np.eye(3)["xyz".index(angle[1])]
    body = world.add_body(mass=1.0, inertia=(1, 1, 1), angular_velocity=3 * axis)
    world.add_joint(lw.Generic(world.ground, body, free=[angle], limits={angle: (-0.3, 1.1)}))
    world.step(0.01, 60)
    lower, upper, needle = (
        rod.mean(axis=0) / np.linalg.norm(rod.mean(axis=0))
        for rod in drawn(now(world), Layer.LIMITS, solids.ROD)
    )
    assert needle == pytest.approx(upper, abs=5e-3)
    assert np.cross(lower, upper) @ axis == pytest.approx(math.sin(1.4), abs=5e-3)
    rim = drawn(now(world), Layer.LIMITS, solids.sector(1.4))[0][:29]
    assert rim[[0, -1]] / np.linalg.norm(rim[0]) == pytest.approx(
        np.array([lower, upper]), abs=5e-3
    )


def test_a_broken_joint_is_marked_at_both_ends_from_then_on(crank):
    motor = crank.joints["motor"]
    crank.during(0.1, 0.2, lambda t: setattr(motor, "break_force", 1.0))
    result = crank.simulate(0.4, output_step=0.05)
    first, *_, last = notebook.moments(result)
    assert not drawn(first, Layer.BROKEN) and drawn(first, Layer.FRAMES)
    for moment in (last, now(crank)):
        ends = [box([ball]).mean(axis=0) for ball in drawn(moment, Layer.BROKEN)]
        assert ends == pytest.approx(np.array([(0, 0, 0), motor.child.to_world((-0.5, 0, 0))]))
        assert not drawn(moment, Layer.FRAMES) and not drawn(moment, Layer.FORCES)


def test_a_result_plays_back_what_a_film_of_the_same_run_shows(crank):
    crank.bodies["rod"].center_of_mass = (0.1, 0, 0.2)
    twin = crank.fork()
    filmed, _ = Runner(twin, 1 / 600).film(1.0)
    replayed = notebook.moments(crank.simulate(1.0, step=1 / 600))
    assert len(filmed) == len(replayed) == 61 and twin.time == pytest.approx(1.0)
    for one, other in zip(filmed, replayed, strict=True):
        assert one.poses == pytest.approx(other.poses, abs=1e-12)
        assert one.reactions == pytest.approx(other.reactions, abs=1e-9)


def test_what_a_callback_adds_is_drawn(crank):
    red = lw.Sphere(0.1, color="#e0142c", collide=False)
    crank.during(0.1, 0.1005, lambda t: crank.add_body(position=(0, 3, 0), shapes=[red]))
    moments, _ = Runner(crank, None).film(0.2)
    artist = Artist(moments)
    tints = [
        {tuple(color) for batch in artist.draw(moment).values() for color in batch.colors}
        for moment in (moments[0], moments[-1])
    ]
    assert tints[1] - tints[0] == {colors.BROKEN}


def test_the_camera_takes_in_a_swing_but_not_what_falls_away(crank):
    crank.add_body(position=(0, 0.1, 0), mass=1.0)
    points = Artist(Runner(crank, 0.01).film(3.2)[0]).framing.points
    assert box([points])[:, 2] == pytest.approx((-1, 1), abs=0.02)


def test_every_kind_of_thing_can_be_drawn():
    moment = now(workshop())
    picture = Artist([moment]).draw(moment)
    assert {style.layer for style in picture} >= set(Layer) - {Layer.CONTACTS, Layer.BROKEN}
    assert all(np.isfinite(part).all() for batch in picture.values() for part in batch)


def test_contacts_are_dots_whose_arrows_carry_the_weight():
    world = lw.World()
    world.add_body(kind="static", shapes=[lw.Plane()])
    world.add_body(position=(0, 0, 0.1), mass=4.0, shapes=[lw.Box((0.6, 0.4, 0.2))])
    world.step(0.01, 20)
    moment = now(world)
    artist = Artist([moment])
    dots = np.array([box([dot]).mean(axis=0) for dot in drawn(moment, Layer.CONTACTS, solids.BALL)])
    assert np.abs(dots) == pytest.approx(np.tile((0.3, 0.2, 0), (4, 1)), abs=1e-3)
    tips = sum(head[:, 2].max() for head in drawn(moment, Layer.CONTACTS, solids.CONE))
    assert tips / artist.square * artist.arrow_loads[0] == pytest.approx(4 * 9.81, rel=1e-2)
    assert artist.floor == 0 and len(drawn(moment, Layer.BODIES)) == 1


def test_a_plane_in_a_flat_cast_is_the_side_of_a_block():
    world = lw.World(gravity=(0, -9.81, 0))
    world.add_body(kind="static", orientation=(1, -1, 0, 0), shapes=[lw.Plane(collide=False)])
    world.add_body(position=(0, 1, 0), mass=1.0)
    moment = now(world)
    flat = moment._replace(cast=replace(moment.cast, flat=True))
    lower, upper = box(drawn(flat, Layer.BODIES, solids.CUBE))
    assert upper[1] == pytest.approx(0) and lower[1] < -1 and upper[2] - lower[2] < 0.02
    assert not drawn(moment, Layer.BODIES, solids.CUBE)  # in 3D, the grid stands for it


@pytest.mark.parametrize(
    ("shape", "half"),
    [
        (lw.Circle(0.5), (0.5, 0.5)),
        (lw.Box((1, 3)), (1.5, 0.5)),
        (lw.Capsule(0.5, 2.0), (1.5, 0.5)),
        (lw.Polygon([(1, 0), (0, 2), (-1, 0), (0, -2)]), (2, 1)),
    ],
)
def test_a_2d_world_is_drawn_in_its_plane(shape, half):
    world = lw.World2D()
    world.add_body(position=(3, 4), orientation=math.pi / 2, shapes=shape)
    moment = now(world)
    expected = np.array((3, 4)) + np.outer((-1, 1), half)
    assert box(drawn(moment, Layer.BODIES))[:, :2] == pytest.approx(expected, abs=0.01)
    assert (moment.cast.flat, moment.cast.up.tolist()) == (True, [0, 1, 0])


def test_a_2d_result_plays_back():
    world = flat.workshop()
    played, last = notebook.moments(world.simulate(0.5, step=1 / 60)), now(world)
    assert abs(played[-1].poses) == pytest.approx(abs(last.poses))
    joints = len(world.joints) - 1  # the coupling is not drawn
    assert played[-1].reactions[:joints] == pytest.approx(last.reactions[:joints])
    assert len(last.contacts)
    assert np.isfinite(box(drawn(last, Layer.JOINTS))).all()
