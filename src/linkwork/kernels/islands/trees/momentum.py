"""Keeps the momentum of a floating tree exact, which steps in joint coordinates alone do not."""

from linkwork.kernels.algebra.rotations import Wrench
from linkwork.kernels.algebra.vectors import ZERO, Vec3, cross, dot
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.trees.kinematics import carried
from linkwork.kernels.trees.spatial import NO_WRENCH, plus_wrench, twist_at

ROOT_DOFS = 6


@inline
def total_mass(tree: Tree) -> float:
    mass = 0.0
    for segment in carried(tree):
        mass += segment.mass
    return mass


@kernel
def mass_centre(tree: Tree) -> Vec3:
    """From the root's point. Also sets each segment's `span`."""
    moment = ZERO
    for segment in carried(tree):
        inner = tree.segments[segment.parent]
        segment.span = inner.span + segment.offset if segment.parent else ZERO
        moment += (segment.span + segment.center) * segment.mass
    return moment / total_mass(tree)


@kernel
def momentum(tree: Tree, centre: Vec3, gravity: Vec3, time: float) -> Wrench:
    """About the mass centre, and with what the loads and gravity add to it in `time`."""
    total = NO_WRENCH
    for segment in carried(tree):
        velocity, spin = twist_at(segment.twist, segment.center)
        own = Wrench((velocity + gravity * time) * segment.mass, spin @ segment.inertia)
        loads = Wrench(segment.load.force * time, segment.load.torque * time)
        total = plus_wrench(total, own, segment.span + segment.center - centre)
        total = plus_wrench(total, loads, segment.span - centre)
    return total


@kernel
def kinetic_energy(tree: Tree) -> float:
    """Of a tree that was moved, without its armatures."""
    twice = 0.0
    for segment in carried(tree):
        velocity, spin = twist_at(segment.twist, segment.center)
        twice += segment.mass * dot(velocity, velocity) + dot(spin, spin @ segment.inertia)
    return twice / 2


@inline
def on_root(wrench: Wrench, centre: Vec3, index: int) -> float:
    """The part, on one of the root's dofs, of a wrench about the mass centre."""
    if index < 3:
        return wrench.force[index]
    return (wrench.torque + cross(centre, wrench.force))[index - 3]
