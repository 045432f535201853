"""Small mechanisms, built the same way from constraint joints or from reduced ones."""

import math
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

import linkwork as lw

G = 9.81
ORIGIN = WEIGHTLESS = (0.0, 0.0, 0.0)
X, Y, Z = np.eye(3)


def turn(axis, angle):
    return Rotation.from_rotvec(np.multiply(axis, angle / np.linalg.norm(axis)))


def attitude(body):
    return Rotation.from_quat(np.array(body.orientation), scalar_first=True)


def hanging(angle, length=1.0):
    """The end of an arm that is turned by `angle` about y from straight down."""
    return length * np.array([-math.sin(angle), 0.0, -math.cos(angle)])


def swing_period(amplitude, frequency):
    """Of a pendulum whose small swings have this angular frequency."""
    return 4 * ellipk(math.sin(amplitude / 2) ** 2) / frequency


class Rig:
    """A world, and short ways to fill and run it. `hertz` is its steps in a second."""

    def __init__(self, hertz=240, *, reduced=False, **options):
        self.world = lw.World(**options)
        self.ground, self.dt, self.reduced = self.world.ground, 1 / hertz, reduced

    def join(self, kind, parent, child, **options):
        """Add a joint of the spanning tree."""
        joint = kind(parent, child, **options)
        if self.reduced:
            return self.world.add_joint(joint, reduced=True)
        return self.world.add_joint(joint)

    def tie(self, kind, parent, child, **options):
        """Add a joint that is never reduced: one that closes a loop, a rope, a soft one."""
        return self.world.add_joint(kind(parent, child, **options))

    def force(self, kind, *arguments, **options):
        return self.world.add_force(kind(*arguments, **options))

    def block(self, position=ORIGIN, mass=1.0, inertia=0.1, **options):
        """`inertia` is three moments, or one for all axes."""
        moments = np.ones(3) * inertia
        return self.world.add_body(position=position, mass=mass, inertia=moments, **options)

    def bob(self, position, mass=1.0, **options):
        return self.block(position, mass, 0.0, **options)

    def rod(self, start, end, mass=1.0, **options):
        """A uniform rod with no thickness, along its own x."""
        span = np.subtract(end, start, dtype=float)
        moment = mass * (span @ span) / 12
        pointing = Rotation.align_vectors([span], [X])[0]
        middle = np.add(start, span / 2)
        return self.block(middle, mass, (0, moment, moment), orientation=pointing, **options)

    def wheel(self, inertia=1.0, speed=0.0, **options):
        """The hinge of a wheel that turns about z."""
        wheel = self.block(inertia=inertia, angular_velocity=Z * speed)
        return self.join(lw.Revolute, self.ground, wheel, at=ORIGIN, axis=Z, **options)

    def carriage(self, mass=1.0, speed=0.0, **options):
        """The slide of a block that moves along z."""
        block = self.block(mass=mass, velocity=Z * speed)
        return self.join(lw.Prismatic, self.ground, block, at=ORIGIN, axis=Z, **options)

    def lever(self, mass=2.0, length=1.0, **options):
        """The hinge, about y, of a rod that starts along x. Falling turns it forward."""
        rod = self.rod(ORIGIN, X * length, mass)
        return self.join(lw.Revolute, self.ground, rod, at=ORIGIN, axis=Y, **options)

    def pendulum(self, angle, length=1.0, mass=1.0, **options):
        """The hinge, about y, of a point mass that starts at `angle` from straight down."""
        bob = self.bob(hanging(angle, length), mass)
        return self.join(lw.Revolute, self.ground, bob, at=ORIGIN, axis=Y, **options)

    def chain(self, points, mass=1.0, kind=lw.Revolute, **options):
        """The joints of rods from point to point, the first on the ground. Their axes are y."""
        joints, parent = [], self.ground
        for start, end in pairwise(points):
            child = self.rod(start, end, mass)
            joints.append(self.join(kind, parent, child, at=start, axis=Y, **options))
            parent = child
        return joints

    def four_bar(self, points, masses=(1.0, 1.0, 1.0)):
        """The four hinges, about y, of three rods between two pivots on the ground."""
        a, b, c, d = points
        crank, coupler = self.rod(a, b, masses[0]), self.rod(b, c, masses[1])
        rocker = self.rod(d, c, masses[2])
        return (
            self.join(lw.Revolute, self.ground, crank, at=a, axis=Y),
            self.join(lw.Revolute, crank, coupler, at=b, axis=Y),
            self.tie(lw.Revolute, coupler, rocker, at=c, axis=Y),
            self.join(lw.Revolute, self.ground, rocker, at=d, axis=Y),
        )

    def step(self):
        self.world.step(self.dt)

    def run(self, duration):
        self.world.step(self.dt, round(duration / self.dt))

    def trace(self, duration, read, every=None):
        """The times, and what `read()` gives at each: after every step, or `every` seconds."""
        every = every or self.dt
        times, values = [], []
        for _ in range(round(duration / every)):
            self.run(every)
            times.append(self.world.time)
            values.append(read())
        return np.array(times), np.array(values)

    def events(self, kind):
        return [event for event in self.world.events if event.kind == kind]

    def gap(self):
        """The largest of any joint that holds, in metres or radians."""
        joints = (joint for joint in self.world.joints.values() if joint.enabled)
        return max((max(joint.gap, joint.angle_gap) for joint in joints), default=0.0)

    def momentum(self):
        """Linear, then angular about the origin."""
        total = np.zeros(6)
        for body in self.world.bodies.values():
            axes, linear = attitude(body).as_matrix(), body.mass * body.com_velocity
            spin = axes @ body.inertia @ axes.T @ body.angular_velocity
            total += np.concatenate([linear, spin + np.cross(body.com_position, linear)])
        return total

    def state(self):
        """The bits of every pose and velocity."""
        twists = [(body.velocity, body.angular_velocity) for body in self.world.bodies.values()]
        return self.world.poses.tobytes() + np.array(twists).tobytes()
