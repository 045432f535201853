"""What goes in and what comes out of a world in two dimensions."""

import copy
import json
import math
import pickle

import numpy as np
import pytest
from pytest import approx
from support.flat import arm, off_plane, workshop

import linkwork as lw

XYZ = (1.0, 2.0, 0.0)


def test_a_body_has_two_vectors_and_plain_numbers():
    world = lw.World2D(gravity=(0, 0))
    body = world.add_body(
        position=(1, 2), orientation=math.pi / 2, angular_velocity=2.0, mass=2.0, inertia=0.5
    )
    assert body.to_world((1, 0)) == approx((1, 3))
    assert body.to_local((0, 2)) == approx((0, 1))
    assert body.velocity_at((1, 0)) == approx((-2, 0))
    assert (body.inertia, body.angular_momentum, world.energy) == approx((0.5, 1.0, 1.0))
    body.apply_impulse((2, 0), at=(1, 3))
    assert (*body.velocity, body.angular_velocity) == approx((1, 0, -2))
    body.apply_torque(1.5)
    body.apply_force((0, 4))
    assert (*body.acceleration, body.angular_acceleration) == approx((0, 2, 3))
    body.pose = lw.Pose((3, 4), 4.0) @ lw.Pose((0, 0), 0.5).inverse()
    assert world.poses == approx(np.array([[3, 4, 3.5 - math.tau]]))
    assert repr(lw.Pose((3, 4))) == "Pose((3.0, 4.0), 0.0)"
    assert not body.position.flags.writeable


def test_channels_are_those_in_the_plane():
    world = workshop()
    result = world.simulate(0.1, step=0.01)
    own = [name.removeprefix("rod0.") for name in result.channels if name.startswith("rod0.")]
    assert " ".join(own) == "R_x R_y theta Rdot_x Rdot_y omega_z T H_z Rddot_x Rddot_y omegadot_z"
    absent = ("force_z", "torque_x", "torque_y", ".dz.", ".ax.", ".ay.", "displacement_z")
    assert not [name for name in result.channels if any(part in name for part in absent)]
    assert result["rod3.theta"][-1] == world.bodies["rod3"].orientation
    assert result["joint2.reaction.torque_z"][-1] == world.joints["joint2"].reaction.torque


@pytest.mark.parametrize(
    "call",
    [
        lambda w, b: lw.World2D(gravity=XYZ),
        lambda w, b: w.add_body(position=XYZ, mass=1),
        lambda w, b: w.add_body(angular_velocity=(0, 0, 1), mass=1),
        lambda w, b: w.add_body(inertia=(1, 1, 1), mass=1),
        lambda w, b: w.add_body(shapes=[lw.Box((1, 1, 1))]),
        lambda w, b: b.add_shape(lw.Circle(1, pose=lw.Pose(XYZ))),
        lambda w, b: setattr(b, "velocity", np.array(XYZ)),
        lambda w, b: setattr(b, "pose", lw.Pose(XYZ)),
        lambda w, b: b.apply_force(XYZ),
        lambda w, b: b.apply_torque((0, 0, 1)),
        lambda w, b: b.to_world(XYZ),
        lambda w, b: lw.Revolute(w.ground, b, at=XYZ),
        lambda w, b: lw.Prismatic(w.ground, b, axis=XYZ),
        lambda w, b: lw.Bushing(w.ground, b, stiffness=XYZ),
        lambda w, b: lw.Force(b, XYZ),
        lambda w, b: lw.Torque(b, XYZ),
        lambda w, b: lw.Polygon([XYZ] * 3),
        lambda w, b: w.raycast(XYZ, (1, 0)),
        lambda w, b: w.shift_origin(XYZ),
        lambda w, b: w.articulations["articulation1"].solve_ik(b, position=XYZ),
    ],
)
def test_a_3_vector_says_so(call):
    world = lw.World2D()
    link, before = arm(world).links[0], world.state_hash()
    with pytest.raises(lw.ModelError, match=r"3-vector.*2D"):
        call(world, link)
    assert world.state_hash() == before


@pytest.mark.parametrize(
    "call",
    [
        *[
            lambda w, b, kind=kind: kind(w.ground, b)
            for kind in (
                *(lw.Spherical, lw.Cylindrical, lw.Planar, lw.Universal),
                *(lw.PointOnAxis, lw.Parallel, lw.ConeTwist, lw.AngleLimit),
            )
        ],
        lambda w, b: b.add_shape(lw.Sphere(1)),
        lambda w, b: w.overlap(lw.Cylinder(1, 1)),
        lambda w, b: lw.Revolute(w.ground, b, axis=(0, 0, 1)),
        lambda w, b: lw.Generic(w.ground, b, free=["dz"]),
        lambda w, b: lw.Generic(w.ground, b, limits={"ay": (0, 1)}),
        lambda w, b: lw.Distance(w.ground, b).ax,
        lambda w, b: lw.models.quadruped(w),
        lambda w, b: w.load("robot.urdf"),
    ],
)
def test_what_only_3d_has_raises(call):
    world = lw.World2D()
    with pytest.raises(lw.ModelError, match="only in 3D"):
        call(world, world.add_body(position=(1, 0), mass=1.0))


@pytest.mark.parametrize(
    "call",
    [
        lambda w, b: b.add_shape(lw.Circle(1)),
        lambda w, b: b.add_shape(lw.Box((1, 2))),
        lambda w, b: setattr(b, "pose", lw.Pose((1, 2), 0.5)),
        lambda w, b: b.pose @ lw.Pose((1, 2)),
        lambda w, b: lw.PinSlot(w.ground, b),
        lambda w, b: w.restore(lw.World2D().snapshot()),
        lambda w, b: lw.Polygon([(0, 0), (1, 1), (2, 2)]),
        lambda w, b: lw.Polygon([(1, 1)] * 3),
        lambda w, b: lw.Polygon([(0, 0), (2, 0), (1, 0.5), (1, 2)]),
    ],
)
def test_3d_refuses_2d_and_polygons_are_convex(call):
    world = lw.World()
    with pytest.raises(lw.ModelError):
        call(world, world.add_body(mass=1.0))


def test_copies_go_on_bit_for_bit(solver):
    world = workshop(solver, collide=isinstance(solver, lw.Realtime))
    world.step(1 / 60, 25)
    data = world.snapshot()
    copies = [world.fork(), lw.World.from_snapshot(data), pickle.loads(pickle.dumps(world))]
    copies.append(copy.deepcopy(world))
    world.step(1 / 60, 60)
    expected = world.state_hash()
    world.remove(world.bodies["rod2"])
    world.restore(data)
    for other in (world, *copies):
        other.step(1 / 60, 60)
        assert (type(other), other.state_hash()) == (lw.World2D, expected)
        assert other.bodies["loose1"].shapes[0].pose.orientation == approx(0.3)


def test_regions_shifts_and_replays():
    world = workshop()
    with world.record() as recording:
        world.step(1 / 60, 5)
        world.bodies["rod0"].apply_impulse((1, 0))
        world.step(1 / 60, 5)
    recording.replay()
    part, shifted = world.region((19, 0), (25, 9)), world.fork()
    assert list(part.bodies) == ["base", "link0", "link1"]
    shifted.shift_origin((1e3, -1e3))
    for each in (world, part, shifted):
        each.step(1 / 60, 5)
    assert part.poses.tolist() == world.poses[:3].tolist()
    assert shifted.poses + np.array((*shifted.origin, 0)) == approx(world.poses, abs=1e-6)
    data = json.loads(json.dumps(world.debug_data()))
    assert {len(data["bodies"][0]["position"]), len(data["joints"][0]["at"])} == {2}


def test_a_saved_world_loads_to_the_same(tmp_path):
    world = workshop(collide=False)
    world.step(1 / 60, 70)
    world.save(path := tmp_path / "flat.yaml")
    assert "dimensions: 2\n" in path.read_text()
    loaded, larger = lw.load(path), lw.World2D()
    larger.load(path, pose=lw.Pose((1, 2)), prefix="a_")
    assert loaded.joints["joint2"].position == approx(world.joints["joint2"].position)
    for each in (world, loaded, larger):
        each.step(1 / 240, 20)
    assert loaded.poses == approx(world.poses, abs=1e-4)
    assert larger.poses - np.array((1, 2, 0)) == approx(world.poses, abs=1e-4)
    with pytest.raises(lw.ModelError, match="model is 2D"):
        lw.World().load(path)


MODEL = """
dimensions: 2
gravity: [0, -9.81]
points: {top: [0, 2], low: {from: top, offset: [0.6, -0.8]}}
frames: {slope: {origin: top, x: [top, low]}}
bodies:
  bead: {position: low, orientation: slope, mass: 2, inertia: 0.1}
  wheel: {position: [3, 0], orientation: =pi / 2, shapes: [{type: circle, radius: 1, density: 2}]}
joints:
  rail: {type: prismatic, body1: bead, location: low, axis: [top, low]}
  axle: {type: revolute, body1: wheel, location: [3, 0]}
measures:
  run: {type: displacement, body1: bead, component: x, offset: initial}
  turn: {type: angle, body1: wheel}
  rate: {type: angular_velocity, body1: wheel, component: z}
forces:
  push: {type: expression_force, body1: wheel, direction: [3, 4], force: 5 * turn}
  twist: {type: expression_torque, body1: wheel, torque: 2 * pi + 0 * rate}
drivers:
  feed: {measure: run, motion: 0.3 * t^2}
sensors:
  probe: {body1: bead, orientation: slope}
"""


def test_a_file_has_names_measures_and_laws(tmp_path, solver):
    (path := tmp_path / "model.yaml").write_text(MODEL)
    lw.load(path).save(path)
    world = lw.load(path)
    world.solver = solver
    result = world.simulate(1.0, step=0.01)
    assert (world.joints["rail"].position, world.measures["turn"].value) == approx((0.5, 1.0))
    assert world.sensors["probe"].acceleration == approx((1, 0), abs=1e-6)
    assert world.forces["push"].force == approx((3, 4))
    assert result["twist.torque_z"][-1] == world.forces["twist"].torque == approx(math.tau)
    assert off_plane(world) == 0.0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, -9.81]", "[0, 0, -9.81]", r":3.*3-vector"),
        ("inertia: 0.1", "inertia: [1, 1, 1]", r":7.*3-vector"),
        ("=pi / 2", "[1, 0, 0, 0]", r":8.*one number"),
        ("circle", "sphere", r":8.*only in 3D"),
        ("revolute", "spherical", r":11.*only in 3D"),
        ("component: x", "component: z", r":13.*only in 3D"),
        ("x: [top", "z: [top", r":5.*only in 3D"),
        ("dimensions: 2", "", r"needs `dimensions: 2`"),
        ("dimensions: 2", "dimensions: 4", r":2.*2 or 3"),
    ],
)
def test_a_file_says_what_is_not_2d(tmp_path, old, new, message):
    (path := tmp_path / "model.yaml").write_text(MODEL.replace(old, new))
    with pytest.raises(lw.ModelError, match=message):
        lw.load(path)
