"""Finds the manifolds for a step, with room for the speed that bodies may gain in it.

A limb is whipped about by its joints, and a body that is struck flies off. Neither shows in the
velocities at the start, so each island gets a `surge`: from how its speeds changed in the last
step, and from the impacts that a first look for manifolds foresees.
"""

from linkwork.kernels.algebra.vectors import dot
from linkwork.kernels.contacts.points import cores_at, levers_of, relative_velocity
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.shape import Manifold
from linkwork.kernels.records.world import BodyKind, World

JOLTS = 2.0  # times the last step's change of speed
WHIP = 3.0  # times the speed of an impact
LOOKS = 3  # for manifolds in one step, at most
# Of a shape's girth. Unforeseen travel below this costs less than looking again.
JOINTED_TRAVEL, LOOSE_TRAVEL = 0.1, 0.5


@inline
def _impact(world: World, manifold: Manifold, dt: float) -> float:
    """The speed at which its gap closes, times the part of the step that is left then."""
    a, b, fastest = world.bodies[manifold.first_body], world.bodies[manifold.second_body], 0.0
    for point in part(manifold.points, 0, manifold.count):
        cores = cores_at(point.first, point.second, a.pose, b.pose)
        levers = levers_of(manifold, manifold.normal, cores)
        closing = -dot(manifold.normal, relative_velocity(a.twist, b.twist, levers))
        fastest = max(fastest, closing - max(0.0, point.separation) / dt)
    return fastest


@inline
def _raise_surge(machine: Machine, shape: int, other: int, speed: float) -> bool:
    """Gives whether that is worth another look."""
    world = machine.world
    collider = world.colliders[shape]
    body = world.bodies[collider.body]
    group = machine.contacts.groups[body.island]
    struck = world.bodies[other].kind != BodyKind.STATIC or group.jointed
    if body.kind != BodyKind.DYNAMIC or not struck:
        return False
    group.surge = max(group.surge, speed)
    allowed = (JOINTED_TRAVEL if group.jointed else LOOSE_TRAVEL) * collider.girth
    return (speed - body.surge) * machine.dt > allowed


@kernel
def _foresee(machine: Machine) -> bool:
    """Gives whether to look again."""
    world, again = machine.world, False
    for manifold in part(machine.collision.found, 0, machine.collision.found_count):
        first, second = world.bodies[manifold.first_body], world.bodies[manifold.second_body]
        if not (first.asleep and second.asleep):
            speed = WHIP * _impact(world, manifold, machine.dt)
            if speed > 0.0:
                again |= _raise_surge(machine, manifold.first_shape, manifold.second_body, speed)
                again |= _raise_surge(machine, manifold.second_shape, manifold.first_body, speed)
    return again


@kernel
def find_manifolds(machine: Machine) -> None:
    world, collision, groups = machine.world, machine.collision, machine.contacts.groups
    for body in world.bodies:
        if body.kind == BodyKind.DYNAMIC:
            groups[body.island].surge = max(groups[body.island].surge, JOLTS * body.jolt)
    collision.dt = machine.dt
    for look in range(LOOKS):
        for body in world.bodies:
            body.surge = groups[body.island].surge
        run(collision.collide, collision)
        if look == LOOKS - 1 or not _foresee(machine):
            return
