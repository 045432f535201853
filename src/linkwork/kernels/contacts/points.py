"""Measures a manifold again, after its bodies have moved within a step."""

from typing import NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Twist, rotate
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3, X, Y, cross, dot, norm
from linkwork.kernels.jit.declare import inline, kernel, select
from linkwork.kernels.records.shape import Carrier, Manifold, ShapeKind
from linkwork.kernels.records.world import BodyKind, World

TOUCHING = 1e-3  # of the smaller shape's size: points that are closer count as touching
CLOSED = 1e-5  # of the pair's size: a smaller gap holds the velocities, even if it bears no load
BLOW = 2.0  # times the speed that gravity adds in a substep: anything faster is an impact
CREEP = 1e-3  # of the smallest size in a substep, which stands in for that without gravity
TOPPLE = 0.5  # the largest h * sqrt(g / size)
ESCAPE = 4.0  # sizes a second: the fastest that an overlap is undone


class Cores(NamedTuple):
    """A point's two cores in world axes, each from its body's mass centre."""

    a: Vec3
    b: Vec3
    apart: Vec3  # from the one to the other


class Levers(NamedTuple):
    """From the two mass centres to where the force acts."""

    a: Vec3
    b: Vec3


@inline
def is_current(world: World, manifold: Manifold) -> bool:
    """Whether both shapes of a manifold from an earlier step are still there."""
    first, second = world.colliders[manifold.first_shape], world.colliders[manifold.second_shape]
    present = first.kind != ShapeKind.VACANT and second.kind != ShapeKind.VACANT
    return present and manifold.age == max(first.age, second.age)


@inline
def pair_size(world: World, manifold: Manifold) -> float:
    """The radius of the smaller of its shapes that can move."""
    first, second = world.colliders[manifold.first_shape], world.colliders[manifold.second_shape]
    if world.bodies[manifold.first_body].kind != BodyKind.DYNAMIC:
        return second.reach
    if world.bodies[manifold.second_body].kind != BodyKind.DYNAMIC:
        return first.reach
    return min(first.reach, second.reach)


@inline
def cores_at(first: Vec3, second: Vec3, a: Frame, b: Frame) -> Cores:
    on_a, on_b = rotate(a.orientation, first), rotate(b.orientation, second)
    return Cores(on_a, on_b, (b.position - a.position) + (on_b - on_a))


@inline
def _joins_balls(world: World, manifold: Manifold, apart: Vec3) -> bool:
    """Whether it is that of two balls which touch."""
    first, second = world.colliders[manifold.first_shape], world.colliders[manifold.second_shape]
    if first.kind != ShapeKind.SPHERE or second.kind != ShapeKind.SPHERE:
        return False
    reach = (first.radius + second.radius) * (1.0 + TOUCHING)
    return dot(apart, manifold.normal) > 0.0 and dot(apart, apart) < reach * reach


@kernel
def normal_at(world: World, manifold: Manifold, a: Frame, b: Frame) -> Vec3:
    """A face carries it along, and balls that touch have it between their centres. Any other
    stays: its plane keeps convex shapes apart wherever they slide."""
    if manifold.carrier == Carrier.FIRST:
        return rotate(a.orientation, manifold.own_normal)
    if manifold.carrier == Carrier.SECOND:
        return rotate(b.orientation, manifold.own_normal)
    apart = cores_at(manifold.points[0].first, manifold.points[0].second, a, b).apart
    return apart / norm(apart) if _joins_balls(world, manifold, apart) else manifold.normal


@inline
def normal_spin(world: World, manifold: Manifold, a: Twist, b: Twist, cores: Cores) -> Vec3:
    """How fast `normal_at` turns."""
    if manifold.carrier == Carrier.FIRST:
        return a.angular
    if manifold.carrier == Carrier.SECOND:
        return b.angular
    if _joins_balls(world, manifold, cores.apart):
        square = dot(cores.apart, cores.apart)
        return cross(cores.apart, relative_velocity(a, b, Levers(cores.a, cores.b))) / square
    return ZERO


@inline
def gap_of(manifold: Manifold, normal: Vec3, cores: Cores) -> float:
    return dot(normal, cores.apart) - manifold.first_radius - manifold.second_radius


@inline
def levers_of(manifold: Manifold, normal: Vec3, cores: Cores) -> Levers:
    """A face is pushed where the other shape is now, however far that has slid."""
    on_a, on_b = normal * manifold.first_radius, normal * -manifold.second_radius
    if manifold.carrier == Carrier.FIRST:
        on_a = on_b + cores.apart
    elif manifold.carrier == Carrier.SECOND:
        on_b = on_a - cores.apart
    return Levers(cores.a + on_a, cores.b + on_b)


@inline
def relative_velocity(a: Twist, b: Twist, levers: Levers) -> Vec3:
    """Of the second body's material against the first's."""
    return (b.linear - a.linear) + (cross(b.angular, levers.b) - cross(a.angular, levers.a))


@inline
def curving(a: Twist, b: Twist, cores: Cores, normal: Vec3, turning: Vec3) -> Vec3:
    """The relative acceleration of the cores d, while the twists stay and the normal turns with W:
    d'' - W x (W x d), and along the normal also -2 W x (d' - W x d)."""
    swept_a, swept_b = cross(a.angular, cores.a), cross(b.angular, cores.b)
    carried = cross(turning, cores.apart)
    slip = (b.linear - a.linear) + (swept_b - swept_a) - carried
    bend = cross(b.angular, swept_b) - cross(a.angular, swept_a) - cross(turning, carried)
    return bend - normal * (2.0 * dot(normal, cross(turning, slip)))


@inline
def axes_about(normal: Vec3) -> Mat3:
    """The normal, and two directions across it."""
    across = cross(normal, select(abs(normal.x) < 0.5, X, Y))
    across = across / norm(across)
    return Mat3(normal, across, cross(normal, across))
