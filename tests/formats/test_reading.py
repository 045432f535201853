"""What the keys of a model mean."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation
from support.workshop import SAVED, assert_alike, portrait

import linkwork as lw

BLOCK = "bodies: {a: {mass: 2, inertia: [1, 1, 1], position: [1, 2, 3]}}\n"
QUARTER_Z = [math.sqrt(0.5), 0, 0, math.sqrt(0.5)]


def axes(orientation):
    """Rows x, y and z."""
    return Rotation.from_quat(orientation.copy(), scalar_first=True).as_matrix().T


def test_a_file_is_the_world_that_python_builds(gate):
    world = lw.World()
    leaf = world.add_body(
        "leaf",
        mass=12.5,
        inertia=(1.05, 2.65, 1.625),
        position=(0.625, 0, 0.5),
        velocity=(0, 0.9375, 0),
        angular_velocity=(0, 0, 1.5),
        shapes=[lw.Box((1.25, 0.04, 1), color="#8a6d3b", density=0, collide=False)],
    )
    latch = world.add_body("latch", mass=0.25, inertia=(1e-4, 1e-3, 1e-3), position=(1.35, 0, 0.5))
    hinge = {"at": (0, 0, 0.5), "limits": (-0.05, 1.75), "friction_force": 0.5}
    world.add_joint(lw.Revolute(world.ground, leaf, name="hinge", **hinge))
    world.add_joint(lw.Revolute(leaf, latch, at=(1.25, 0, 0.5), axis=(0, 1, 0), name="pin"))
    ends = {"at": (0.25, -0.5, 0.5), "child_at": (0.25, 0, 0.5)}
    world.add_force(
        lw.Spring(world.ground, leaf, stiffness=1500, damping=20, name="closer", **ends)
    )
    assert_alike(portrait(lw.load(gate)), portrait(world))


def test_defaults_are_no_gravity_and_a_joint_to_the_ground_at_the_origin(load):
    world = load(BLOCK + "joints: {pin: {type: revolute, body1: a}}")
    pin = world.joints["pin"]
    assert not world.gravity.any()
    assert pin.parent is world.ground
    assert pin.parent_frame == lw.Pose()
    assert pin.child_frame == lw.Pose((-1, -2, -3))


def test_position_and_velocity_are_those_of_the_mass_centre(load):
    body = load(f"""
        bodies:
          a:
            mass: 1
            inertia: [[2, 0.1, 0], [0.1, 2, 0], [0, 0, 3]]
            center_of_mass: [1, 0, 0]
            position: [5, 0, 0]
            orientation: {QUARTER_Z}
            velocity: [0, 0, 1]
            angular_velocity: [0, 0, 2]
    """).bodies["a"]
    assert body.com_position == approx([5, 0, 0])
    assert body.com_velocity == approx([0, 0, 1])
    assert body.position == approx([5, -1, 0])
    assert body.inertia[0, 1] == 0.1


def test_shapes_are_placed_in_the_world_unless_they_say_body(load):
    world = load(f"""
        bodies:
          a:
            mass: 1
            inertia: [1, 1, 1]
            position: [1, 0, 0]
            orientation: {QUARTER_Z}
            shapes:
              - {{type: sphere, radius: 1}}
              - {{type: sphere, radius: 1, position: [1, 2, 0]}}
              - {{type: sphere, radius: 1, position: [1, 2, 0], frame: body}}
              - {{type: sphere, radius: 1, orientation: [1, 0, 0, 0]}}
        ground:
          shapes: [{{type: mesh, file: '{SAVED.as_posix()}\\wedge.obj', scale: 2}}]
    """)
    body = world.bodies["a"]
    centred, in_world, in_body, upright = (shape.pose for shape in body.shapes)
    assert centred == lw.Pose()
    assert in_world.position == approx([2, 0, 0])
    assert in_world.orientation == approx([1, 0, 0, 0])
    assert in_body.position == approx([1, 2, 0])
    assert (body.pose @ upright).orientation == approx([1, 0, 0, 0])
    assert world.ground.shapes[0].path == SAVED / "wedge.obj"
    assert not any(shape.collide or shape.density for shape in body.shapes)


def test_shapes_with_a_density_give_the_mass(load):
    body = load("""
        bodies:
          a:
            shapes:
              - {type: box, size: [1, 2, 3], density: 10, position: [1, 0, 0]}
              - {type: sphere, radius: 9}
    """).bodies["a"]
    assert body.mass == approx(60)
    assert body.inertia.diagonal() == approx([65, 50, 25])
    assert body.com_position == approx([1, 0, 0])


@pytest.mark.parametrize(
    ("fixed", "on_child", "on_parent"), [("az", 0, 1), ("ax", 1, 2), ("ay", 0, 2)]
)
def test_a_lone_fixed_angle_keeps_two_axes_normal(load, fixed, on_child, on_parent):
    spin = [0 if name == fixed else 2 for name in ("ax", "ay", "az")]
    text = f"""
        bodies: {{a: {{mass: 1, inertia: [1, 1.5, 2], angular_velocity: {spin}}}}}
        joints: {{j: {{type: generic, body1: a, fix: [dx, dy, dz, {fixed}]}}}}
    """

    def largest_cosine(world):
        cosines = []
        for _ in range(40):
            world.step(0.01)
            cosines.append(abs(axes(world.bodies["a"].orientation)[on_child, on_parent]))
        return max(cosines)

    assert largest_cosine(load(text)) < 1e-8
    assert largest_cosine(load(text.replace("fix:", "angles: swing_twist, fix:"))) > 0.1


def test_a_preload_carries_a_weight(load):
    world = load(
        BLOCK
        + "gravity: [0, 0, -10]\n"
        + "forces: {s: {type: spring, body1: a, point2: [1, 2, 4], stiffness: 5, preload: 20}}"
    )
    world.step(0.01, 100)
    assert world.bodies["a"].position == approx([1, 2, 3], abs=1e-12)
    assert world.forces["s"].force == approx(20)


def test_springs_and_loads_default_to_the_mass_centre(load):
    forces = load(f"""
        bodies:
          a: {{mass: 1, inertia: [1, 1, 1], position: [3, 0, 4], center_of_mass: [0, 0, 1]}}
          b: {{mass: 1, inertia: [1, 1, 1], position: [3, 1, 4], orientation: {QUARTER_Z}}}
        forces:
          to_ground: {{type: spring_damper, body1: a, stiffness: 1}}
          between: {{type: spring, body1: b, body2: a, stiffness: 1}}
          mount: {{type: bushing, body1: a, stiffness: 2.0e5, rot_stiffness: [1, 2, 3]}}
          push: {{type: force, body1: a, vector: [1, 0, 0]}}
          jet: {{type: force, body1: b, vector: [1, 0, 0], frame: body, point: [3, 2, 4]}}
          wound: {{type: torsion_spring, body1: b, stiffness: 2, angle: 0.5, preload: 3}}
    """).forces
    assert forces["to_ground"].rest_length == approx(5)
    assert forces["between"].rest_length == approx(1)
    assert forces["mount"].parent_frame.position == approx([3, 0, 4])
    assert forces["mount"].stiffness == approx([2e5] * 3)
    assert forces["mount"].angular_stiffness == approx([1, 2, 3])
    assert forces["push"].at == approx([3, 0, 4])
    assert forces["jet"].local and forces["jet"].point == approx([1, 0, 0])
    assert forces["wound"].torque == approx(2 * 0.5 + 3)


def test_the_words_of_the_python_interface_work_too(load):
    joints = load("""
        bodies:
          a: {mass: 1, inertia: [1, 1, 1]}
          b: {mass: 1, inertia: [1, 1, 1], position: [0, 0, 2]}
        joints:
          thread: {type: coupling, leader: screw.az, follower: {joint: screw, direction: dz}}
          screw: {type: Cylindrical, parent: ground, child: a, at: [0, 0, 1], axis: [1, 0, 0]}
          neck:
            {type: ConeTwist, parent: a, child: b, child_point: [0, 0, -2], swing: 1, twist: 0.2}
          strut: {type: distance, parent: a, child: b}
    """).joints
    assert list(joints) == ["screw", "neck", "strut", "thread"]
    assert axes(joints["screw"].parent_frame.orientation)[2] == approx([1, 0, 0])
    assert (joints["thread"].leader.name, joints["thread"].follower.name) == ("az", "dz")
    assert (joints["neck"].swing, joints["neck"].twist, joints["neck"].gap) == (1, (-0.2, 0.2), 0)
    assert joints["strut"].length == 2


SHAKER = """
    parameters:
      w: =2 * pi * f
      f: {value: 0.5, id: p1}
    bodies: {a: {mass: "=max(1, f)", inertia: [1, 1, 1]}}
    joints: {j: {type: prismatic, body1: a, drive: {type: motion, expression: 1 - cos(w * t)}}}
"""


@pytest.mark.parametrize(("given", "f"), [({}, 0.5), ({"f": 3}, 3), ({"f": "=1 / 4"}, 0.25)])
def test_parameters_reach_formulas_and_motions(load, given, f):
    world = load(SHAKER, parameters=given)
    world.step(0.01, 10)
    assert world.bodies["a"].mass == max(1, f)
    assert world.joints["j"].position == approx(1 - math.cos(math.tau * f * 0.1))


def test_points_and_frames_may_name_each_other_in_any_order(load):
    world = load(f"""
        points:
          right: {{mirror: tip}}
          tip: {{in: arm, local: [1, 0, 0]}}
          up: {{from: base, offset: [0, 3, 4]}}
          base: {{value: [1, 1, 0], id: p}}
        frames:
          inner: {{in: turned, origin: [2, 0, 0], z: [1, 0, 0]}}
          turned: {{origin: base, orientation: {QUARTER_Z}}}
          aimed: {{in: turned, origin: up, z: [base, up], x: [0, -1, 0]}}
        bodies:
          arm:
            mass: 1
            inertia: [1, 1, 1]
            position: turned
            orientation: turned
            shapes: [{{type: sphere, radius: 1, position: tip}}]
          b: {{kind: static, position: right}}
          c: {{kind: static, position: inner, orientation: inner}}
          d: {{kind: static, position: aimed, orientation: aimed}}
    """)
    arm, b, c, d = world.bodies.values()
    assert arm.shapes[0].pose.position == approx([1, 0, 0])
    assert b.position == approx([1, -2, 0])
    assert c.position == approx([1, 3, 0])
    assert axes(c.orientation)[2] == approx([0, 1, 0])
    assert d.position == approx([1, 4, 4])
    assert axes(d.orientation) == approx(np.array([[1, 0, 0], [0, 0.8, -0.6], [0, 0.6, 0.8]]))


def test_a_long_chain_of_points_needs_no_recursion(load):
    links = "".join(f"  p{i}: {{from: p{i + 1}, offset: [1, 0, 0]}}\n" for i in range(2000))
    text = f"points:\n{links}  p2000: [0, 0, 0]\nbodies: {{a: {{kind: static, position: p0}}}}"
    assert load(text).bodies["a"].position[0] == 2000


@pytest.mark.parametrize(
    ("entry", "solver"),
    [
        ("HHT, step: 0.125", lw.Precise(step=0.125, alpha=-0.1)),
        ("HHT, step: 0.125, alpha: -0.05, max_newton: 9", lw.Precise(step=0.125, alpha=-0.05)),
        ("HHT, step: 0.125, rho_inf: 0.5", lw.Precise(step=0.125, rho_inf=0.5)),
        ("HHT, step: 0.125, adaptive: true, eps: 1e-5", lw.Precise(tolerance=1e-5)),
        ("precise, output_step: 0.125", lw.Precise()),
        ("precise, step: 0.125", lw.Precise(step=0.125)),
        ("precise, step: 0.125, tolerance: 1e-6", lw.Precise(tolerance=1e-6)),
    ],
)
def test_a_solver_is_read_run_and_saved(load, tmp_path, entry, solver):
    world = load(BLOCK + f"solver: {{end_time: 0.5, type: {entry}}}")
    world.save(tmp_path / "saved.yaml")
    for each in (world, lw.load(tmp_path / "saved.yaml")):
        assert each.solver == solver
        assert each.simulate()["t"] == pytest.approx([0, 0.125, 0.25, 0.375, 0.5])
