"""Random edits of a weightless rig, none of which acts on it from outside."""

import contextlib

import numpy as np
from scipy.spatial.transform import Rotation

import linkwork as lw

DIRECTIONS = ("dx", "dy", "dz", "ax", "ay", "az")
PRESETS = (
    *(lw.Fixed, lw.Spherical, lw.Revolute, lw.Prismatic, lw.Cylindrical),
    *(lw.Planar, lw.Universal, lw.PointOnAxis, lw.Parallel),
)


class Editor:
    """`loops` says whether a joint may tie two bodies that are already connected.
    With `reducing`, every new joint that can be reduced is."""

    def __init__(self, rig, seed, *, loops, reducing=False):
        self.rig, self.world, self.loops, self.reducing = rig, rig.world, loops, reducing
        self.random = np.random.default_rng(seed)
        for _ in range(6):
            self.add_body()
        for _ in range(5):
            self.add_joint()

    def edit(self):
        """Make one edit, and give its name."""
        edits = [self.add_joint, self.set_option] * 3
        edits += [self.add_body, self.add_force, self.remove, self.soften, self.couple]
        edits += [self.toggle, self.weaken, self.change_mass, self.kick]
        edit = self.pick(edits)
        edit()
        return edit.__name__

    def pick(self, things):
        things = list(things)
        return things[self.random.integers(len(things))] if things else None

    def vector(self):
        return self.random.uniform(-1, 1, 3)

    def rotation(self):
        return Rotation.from_rotvec(2 * self.vector())

    def size(self, low, high):
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def pair(self):
        a = self.pick(self.world.bodies.values())
        return a, self.pick(body for body in self.world.bodies.values() if body is not a)

    def connected(self, a, b):
        reached = [a]
        for body in reached:
            ends = (end for joint in body.joints for end in (joint.parent, joint.child))
            reached += [end for end in dict.fromkeys(ends) if end not in reached]
        return b in reached

    def joint(self):
        return self.pick(self.world.joints.values())

    def free_direction(self):
        joints = (joint for joint in self.world.joints.values() if type(joint) in PRESETS)
        directions = (getattr(joint, name) for joint in joints for name in DIRECTIONS)
        return self.pick(direction for direction in directions if not direction.fixed)

    def add_body(self):
        mass = self.size(0.1, 10)
        twist = {"velocity": self.vector(), "angular_velocity": self.vector()}
        inertia = mass * self.random.uniform(0.05, 0.1, 3)
        self.rig.block(self.vector(), mass, inertia, orientation=self.rotation(), **twist)

    def add_joint(self):
        a, b = self.pair()
        if b is None or (not self.loops and self.connected(a, b)):
            return
        at = (a.position + b.position) / 2 + self.vector() / 4
        frame = {"at": at, "orientation": self.rotation()}
        reach = np.linalg.norm(b.position - at)
        kind, options = self.pick(
            [
                *((kind, frame) for kind in PRESETS),
                (
                    lw.Generic,
                    frame | {"fix": [d for d in DIRECTIONS if self.random.random() < 0.5]},
                ),
                (
                    lw.ConeTwist,
                    frame | {"swing": self.size(0.1, 1.5), "twist": self.size(0.1, 1.5)},
                ),
                (lw.AngleLimit, frame | {"angle": self.size(0.1, 1.5)}),
                (lw.Distance, {"at": at}),
                (lw.Distance, {"at": at, "limits": (0, 1.2 * reach)}),
            ]
        )
        joint = self.rig.tie(kind, a, b, **options)
        if self.reducing:
            with contextlib.suppress(lw.ModelError):
                joint.reduced = True

    def add_force(self):
        a, b = self.pair()
        if b is not None:
            kind = self.pick([lw.Spring, lw.TorsionSpring, lw.Bushing])
            self.rig.force(kind, a, b, stiffness=self.size(0.1, 100), damping=self.size(0.01, 1))

    def set_option(self):
        if not (direction := self.free_direction()):
            return
        here, size = direction.position, self.size(0.05, 1)
        options = [
            ("limits", (here - size, here + size)),
            ("limits", None),
            ("drive", lw.Motor(self.random.uniform(-2, 2), max_force=size)),
            ("drive", lw.Drive(self.size(1, 1e5), self.size(0.1, 100), max_force=10 * size)),
            ("drive", None),
            ("max_velocity", 5 * size),
            *((name, size) for name in ("friction_force", "damping", "armature")),
        ]
        setattr(direction, *self.pick(options))

    def couple(self):
        leader, follower = self.free_direction(), self.free_direction()
        if self.loops and leader != follower:
            ratio = self.random.uniform(-2, 2)
            offset = follower.position - ratio * leader.position
            self.rig.tie(lw.Coupling, leader, follower, ratio=ratio, offset=offset)

    def soften(self):
        if (joint := self.joint()) and type(joint) in PRESETS and not joint.reduced:
            soft = lw.Softness(hertz=self.size(1, 100), damping_ratio=self.size(0.1, 2))
            joint.softness = self.pick([soft, None])

    def toggle(self):
        if (joint := self.joint()) and not joint.broken:
            closing = [lw.ModelError] * joint.reduced  # a loop of reduced joints is refused
            with contextlib.suppress(*closing):
                joint.enabled = not joint.enabled

    def weaken(self):
        if joint := self.joint():
            joint.break_force = self.size(0.1, 100)

    def remove(self):
        things = self.pick([self.world.bodies, self.world.joints, self.world.forces])
        if thing := self.pick(things.values()):
            self.world.remove(thing)

    def change_mass(self):
        if body := self.pick(self.world.bodies.values()):
            body.mass = self.size(0.1, 10)

    def kick(self):
        if body := self.pick(self.world.bodies.values()):
            body.apply_impulse(body.mass * self.vector(), at=body.position + self.vector() / 4)
