"""Worlds in the middle of a run, which between them have every kind of state."""

import warnings
from pathlib import Path

import numpy as np

import linkwork as lw
from linkwork.model.collision.table import Rule
from support.nets import Net
from support.rig import ORIGIN, Rig, X, Y, Z
from support.workshop import SAVED, workshop

STATES = Path(__file__).parents[1] / "state" / "saved"
DT = 1 / 240


def instruments(solver=None):
    world = lw.load(STATES / "instruments.yaml")
    world.solver = solver or world.solver
    world.articulations["leg"].controls = (0.5, -0.4)
    world.step(DT, 30)
    world.inputs["throttle"] = 0.75
    return world


def robots(world=None):
    """A steered arm, a tumbling tree with a ball and an effort on its root, and one that breaks."""
    world = world or lw.World()
    arm = lw.models.robot_arm(world, pose=lw.Pose((0, -3, 0)), name="arm")
    arm.set_task_target(arm.links[-1], position=(0.4, -2.8, 0.5))
    rig = Rig(reduced=True)
    rig.world, rig.ground = world, world.ground
    torso = rig.block((0, -6, 5), angular_velocity=(1, 2, 3))
    head, tail = rig.block((0.5, -6, 5)), rig.block((-0.5, -6, 5))
    rig.join(lw.Spherical, torso, head, at=(0.25, -6, 5), damping=0.01, name="neck")
    servo = lw.Drive(400, 10, target=0.5, per_inertia=True)
    rig.join(lw.Revolute, torso, tail, at=(-0.25, -6, 5), drive=servo, name="wag")
    tumbler = world.articulate(torso, name="tumbler")
    tumbler.effort = np.arange(tumbler.ndofs) * 0.1
    rig.chain([-9 * Y + i * X for i in range(4)], limits=(-1, 1))[1].break_force = 30.0
    world.step(DT, 20)
    return world


def mechanism(solver=None):
    """A loop, stops, friction, drives, a rope, a moving frame, and a joint that will break."""
    rig = Rig(solver=solver or lw.Realtime())
    crank, *_ = rig.four_bar([ORIGIN, X, (4.5, 0, 2), 4 * X])
    crank.drive = lw.Motor(3.0, max_force=40.0)
    rig.chain([Y + i * X for i in range(5)], limits=(-1, 1), friction_force=0.2)[-1].break_force = 9
    rig.tie(lw.Distance, crank.child, rig.bob(-Z), limits=(0, 1.5))
    rig.carriage(drive=lw.Motion("sin(3 * t)", ramp=0.3), armature=0.1)
    hand = rig.tie(lw.Spherical, rig.ground, rig.block(3 * Y), at=3.2 * Y)
    for step in range(20):
        rig.step()
        hand.parent_frame = lw.Pose((0.001 * step, 3.2, 0))
    return rig.world


def net():
    rig = Net(5)
    rig.run(0.2)
    return rig.world


def strained():
    """A loop that cannot close, and so gives way."""
    rig = Rig()
    link = rig.chain([ORIGIN, X, 2 * X])[-1].child
    rig.tie(lw.Spherical, rig.ground, link, parent_point=3 * X, child_point=0.5 * X)
    with warnings.catch_warnings(action="ignore"):
        rig.run(0.1)
    return rig.world


def ragdoll(world=None, at=ORIGIN, reduced=False):
    """Motorised, and a moment after it hit the floor."""
    world = world or lw.World()
    if not world.ground.shapes:
        world.ground.add_shape(lw.Plane())
    along_x = lw.Pose(orientation=(1, 0, 1, 0))

    def part(shape, *place):
        return world.add_body(position=np.add(at, place), velocity=(0.5, 0, -2), shapes=[shape])

    def join(kind, parent, child, *place, **options):
        world.add_joint(kind(parent, child, at=np.add(at, place), **options), reduced=reduced)

    torso = part(lw.Box((0.4, 0.3, 0.15), restitution=0.2), 0, 0, 0.15)
    join(lw.Spherical, torso, part(lw.Sphere(0.1), 0.32, 0, 0.2), 0.21, 0, 0.2, damping=0.1)
    for side in (-0.1, 0.1):
        thigh = part(lw.Capsule(0.05, 0.2, pose=along_x), -0.37, side, 0.12)
        shin = part(lw.Capsule(0.04, 0.2, pose=along_x), -0.68, side, 0.09)
        join(lw.Revolute, torso, thigh, -0.21, side, 0.12, axis=Y, drive=lw.Motor(2, max_force=8))
        servo = lw.Drive(30, 1, target=-1.0)
        join(lw.Revolute, thigh, shin, -0.53, side, 0.1, axis=Y, drive=servo, limits=(-1.5, 0.1))
    world.step(DT, 8)
    return world


def yard(world=None, boxes=3):
    """Every kind of shape and of filter. Some bodies have come to rest, and some still fall."""
    world = world or lw.World()
    floor = world.ground.add_shape(lw.Plane(pose=lw.Pose((0, 0, -1)), friction=0.8))
    wedge = lw.Mesh(SAVED / "wedge.obj", scale=2)
    world.add_body("ramp", kind="static", position=(3, 10, -1), shapes=[wedge])
    cube = lw.Box(0.2)
    stack = [world.add_body(position=(0, 10, 0.2 * i - 0.9), shapes=[cube]) for i in range(boxes)]
    world.step(1 / 60, 60)
    corners = np.random.default_rng(0).uniform(-0.15, 0.15, (9, 3))
    shapes = [lw.ConvexHull(corners), lw.Cylinder(0.1, 0.2), lw.Sphere(0.1, restitution=0.5), wedge]
    for i, shape in enumerate(shapes):
        state = {"position": (3.05 + 0.6 * i, 10.05, -0.6), "velocity": (0, 0, -2)}
        body = world.add_body(**state, angular_velocity=(1, 2, 0), shapes=[shape])
    body.passes_through = stack[0]
    world._colliders.add_rule(Rule(world.ground, body, (floor, wedge), 0.1))
    world.step(DT, 30)
    return world


def pile():
    """So many loose bodies that their contacts are iterated."""
    world, rng = lw.World(), np.random.default_rng(1)
    world.ground.add_shape(lw.Plane())
    for index, place in enumerate(np.ndindex(4, 4, 3)):
        shape = lw.Sphere(0.1) if index % 3 else lw.Box(0.2)
        world.add_body(position=np.add(place, 0.6) * 0.2 + rng.normal(0, 0.002, 3), shapes=[shape])
    world.step(DT, 20)
    return world


SCENES = {
    "workshop": workshop,
    "instruments": instruments,
    "robots": robots,
    "mechanism": mechanism,
    "net": net,
    "strained": strained,
    "ragdoll": ragdoll,
    "reduced ragdoll": lambda: ragdoll(reduced=True),
    "yard": yard,
    "sleeping yard": lambda: yard(lw.World(solver=lw.Realtime(sleep=True))),
    "pile": pile,
    "precise": lambda: mechanism(lw.Precise(tolerance=1e-6)),
    "precise robots": lambda: robots(lw.World(solver=lw.Precise(step=1e-3))),
    "precise instruments": lambda: instruments(lw.Precise(step=1e-3, alpha=-0.1)),
}


def readings(world):
    """The bits of what a user can read, through the public interface alone."""
    found = [world.time, world.substeps, world.energy, world.poses]
    for body in world.bodies.values():
        found += [body.velocity, body.angular_velocity, body.acceleration]
        found += [body.contact_force, body.sleeping]
    for joint in world.joints.values():
        found += [joint.gap, joint.broken, joint.reaction.force, joint.reaction.impulse]
    found += [part for contact in world.contacts for part in contact[1:]]
    for arm in world.articulations.values():
        found += [arm.q, arm.qd, arm.targets, arm.effort, arm.controls]
    found += [
        thing.value for things in (world.measures, world.outputs) for thing in things.values()
    ]
    return np.concatenate([np.ravel(np.asarray(part, float)) for part in found]).tobytes()


def happenings(world):
    return [(e.kind, e.time, str(e.joint), *map(str, e.bodies)) for e in world.events]


def future(world, steps=40):
    """All that is read and all that happens, now and at four later times."""
    seen = [(readings(world), happenings(world))]
    for _ in range(4):
        world.step(DT, steps // 4)
        seen.append((readings(world), happenings(world), world.state_hash()))
    return seen
