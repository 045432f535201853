"""A world that uses all that a file can hold, and a comparison of worlds by their public reads."""

import dataclasses
import math
from pathlib import Path

import numpy as np

import linkwork as lw

SAVED = Path(__file__).parents[1] / "formats" / "saved"
DIRECTIONS = ("dx", "dy", "dz", "ax", "ay", "az", "radial")
READS = """
    kind mass inertia center_of_mass position velocity angular_velocity enabled broken collide
    break_force break_torque tolerance angle_tolerance softness limit_softness fix length ratio
    offset stiffness damping angular_stiffness angular_damping preload rest_length rest_angle angle
    limits vector local point armature effort friction_force max_effort max_velocity target
    target_velocity max_force per_inertia shortest expression ramp
"""


def workshop():
    """It has run for a while, so joints have turned, broken and hardened."""
    world = lw.World(gravity=(0.1, 0, -9.8), solver=lw.Realtime(substeps=4, joints="direct"))
    ground, add, show = world.ground, world.add_joint, {"collide": False}
    ground.add_shape(lw.Plane(pose=lw.Pose((0, 0, -5)), friction=0.9, group=2, mask=5))
    ground.add_shape(lw.Mesh(SAVED / "wedge.obj", scale=(1, 2, 3), color="red", **show))

    def body(name, **options):
        plain = {"mass": 2, "inertia": (0.1, 0.2, 0.25), "orientation": (0.9, 0.1, -0.3, 0.2)}
        return world.add_body(name, position=(len(world.bodies), 0, 0), **plain | options)

    def hang(kind, name, parent=ground, **options):
        child = body(f"{name} body")
        at = np.add(child.position, (0.1, 0.2, 0.3))
        return add(kind(parent, child, at=at, axis=(1, 2, 2), name=name, **options))

    tensor = [[0.3, 0.02, 0], [0.02, 0.2, -0.01], [0, -0.01, 0.25]]
    tumbler = body(
        "tumbler", inertia=tensor, center_of_mass=(0.1, 0, 0.2), angular_velocity=(1, 2, 3)
    )
    corners = [(0, 0, 0), (0.2, 0, 0), (0, 0.3, 0), (0, 0, 0.1)]
    solids = [
        lw.Box((0.1, 0.2, 0.3), pose=lw.Pose((0.2, 0, 0), (1, 1, 0, 0)), opacity=0.5, **show),
        lw.Sphere(0.1, density=500, color=(1, 0.5, 0), **show),
        lw.Capsule(0.05, 0.2, restitution=0.3, **show),
        lw.Cylinder(0.05, 0.2, density=0, **show),
        lw.ConvexHull(corners, color="#aabbcc", **show),
    ]
    solid = body("solid", mass=None, inertia=None, shapes=solids, angular_velocity=(0, 1, 1))
    bead = body("bead", inertia=None)
    post = body("post", kind="static", mass=None, inertia=None)
    cart = body("cart", kind="kinematic", velocity=(0, 0.1, 0), angular_velocity=(0, 0, 0.2))

    hang(lw.Fixed, "weld", post, break_force=5.0, break_torque=100.0)
    hang(lw.Spherical, "ball", cart, damping=0.1, limits={"ay": (-0.4, 0.5)}, collide=True)
    wheel = hang(lw.Revolute, "wheel", drive=lw.Motor(30.0, max_force=500.0), armature=0.01)
    gear = hang(lw.Revolute, "gear", friction_force=0.01, max_effort=3.0, effort=0.1)
    hang(lw.Revolute, "servo", drive=lw.Drive(0.1, target=1.0, shortest=True), effort=20.0)
    wave = lw.Motion("a * sin(3 * t) + 0.1", ramp=1.0, parameters={"a": 0.2})
    hang(lw.Prismatic, "ram", drive=wave)
    servo = lw.Drive(40, 2, target=0.1, target_velocity=0.1, max_force=90, per_inertia=True)
    screw = hang(lw.Cylindrical, "screw", drive={"dz": servo})
    hang(lw.Planar, "puck", max_velocity={"dx": 0.5}, friction_force={"dy": 0.3})
    hang(lw.Universal, "cross", child_axis=(2, -1, 0))
    hang(lw.Generic, "untwisted", fix=["dx", "dy", "dz", "az"])
    hang(lw.Generic, "hinges", fix=["dx", "dy", "dz", "ax"], _cardan=(1, 2))
    hang(lw.Generic, "rocker", free=["ax"], enabled=False)
    hang(lw.PointOnAxis, "runner", softness=lw.Softness(stiffness=1e3, damping=5))
    hang(lw.Parallel, "level", softness=lw.Softness(angular_stiffness=50))
    hang(lw.AngleLimit, "tilt", angle=0.3)
    stops = lw.Softness(hertz=20, damping_ratio=0.5)
    hang(lw.ConeTwist, "shoulder", swing=0.4, twist=(-0.1, 0.2), limit_softness=stops)
    hang(lw.Distance, "rope", limits=(0, 0.5))
    hang(lw.Distance, "tape", limits=(-math.inf, math.inf), damping=1.0)
    hang(lw.Distance, "strut").az.limits = (-0.2, 0.2)
    add(lw.Coupling(wheel, gear, ratio=-0.5, name="mesh"))
    add(lw.Coupling(screw.az, screw.dz, ratio=0.05, offset=0.001, name="thread"))
    add(lw.Spherical(post, ground, at=(1, 1, 1), name="child is the ground", enabled=False))
    world.joint_defaults = {"softness": lw.Softness(hertz=2), "tolerance": 1e-3}
    hang(lw.Spherical, "hardened")

    spring = {"stiffness": 80, "damping": 1, "length": 1.5, "preload": 2, "limits": (0.1, 9)}
    world.add_force(lw.Spring(tumbler, bead, name="spring", **spring))
    twisted = {"axis": (1, 2, 2), "stiffness": 0.1, "angle": 0.2, "preload": 0.1}
    world.add_force(lw.TorsionSpring(ground, wheel.child, name="clockwork", **twisted))
    rubber = {"stiffness": (1e3, 2e3, 3e3), "damping": 3, "angular_stiffness": 20}
    world.add_force(lw.Bushing(ground, solid, name="mount", angular_damping=0.1, **rubber))
    world.add_force(lw.Force(tumbler, (0, 0, 5), point=(0.1, 0.1, 0), local=True, name="thrust"))
    world.add_force(lw.Force(solid, (1, 2, 3), name="wind"))
    world.add_force(lw.Torque(tumbler, (0.1, 0, 0), name="twist", enabled=False))
    world.step(1 / 128, 64)
    tumbler.apply_force((1, 2, 3), at=(0, 0, 1))
    return world


def _reads(thing):
    found = {}
    for name in READS.split():
        try:
            found[name] = getattr(thing, name)
        except (AttributeError, lw.ModelError):
            continue
    return found


def _pose(pose):
    turn = pose.orientation
    return np.concatenate((pose.position, np.outer(turn, turn).ravel()))  # q and -q are alike


def _shapes(body):
    return [
        {field.name: getattr(shape, field.name) for field in dataclasses.fields(shape)}
        | {"pose": _pose(shape.pose), "type": type(shape)}
        for shape in body.shapes
    ]


def portrait(world):
    """All that can be read of a world's things."""
    found = {"time": world.time, "gravity": world.gravity, "ground": _shapes(world.ground)}
    found |= {"solver": world.solver, "joint_defaults": dict(world.joint_defaults)}
    for name, body in world.bodies.items():
        found[f"body {name}"] = _reads(body) | {"pose": _pose(body.pose), "shapes": _shapes(body)}
    for name, thing in (*world.joints.items(), *world.forces.items()):
        found[f"{type(thing).__name__} {name}"] = reads = _reads(thing)
        if isinstance(thing, lw.Force | lw.Torque):
            reads["body"] = thing.body.name
            continue
        reads["bodies"] = thing.parent.name, thing.child.name
        reads["frames"] = [_pose(thing.parent_frame), _pose(thing.child_frame)]
        if isinstance(thing, lw.Coupling):
            reads["taps"] = str(thing.leader), str(thing.follower)
        elif isinstance(thing, lw.Joint):
            for on in (getattr(thing, key) for key in DIRECTIONS if hasattr(thing, key)):
                reads[on.name] = _reads(on) | {"drive": _reads(on.drive), "kind": type(on.drive)}
    return found


def assert_alike(a, b, tolerance=1e-12, where=""):
    if isinstance(a, dict):
        assert list(a) == list(b), where
        for key in a:
            assert_alike(a[key], b[key], tolerance, f"{where}/{key}")
    elif isinstance(a, list):
        assert_alike(dict(enumerate(a)), dict(enumerate(b)), tolerance, where)
    elif isinstance(a, float | np.ndarray):
        np.testing.assert_allclose(a, b, rtol=0, atol=tolerance, err_msg=where)
    else:
        assert a == b, where
