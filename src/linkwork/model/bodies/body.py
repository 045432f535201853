"""A rigid body."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import (
    ORIGIN,
    STILL,
    UNTURNED,
    Frame,
    Quat,
    Twist,
    Wrench,
    axes_of,
    inverse,
    rotate,
    tensor,
)
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3, cross
from linkwork.kernels.jit.layout import structure
from linkwork.kernels.records.world import BodyKind
from linkwork.model import checks, planar
from linkwork.model.articulation import links as in_tree
from linkwork.model.bodies import mass as masses
from linkwork.model.bodies.shapes import Shape, checked_shapes
from linkwork.model.collision.table import cores_of
from linkwork.model.frames import frame_in, make, put_frame, relative
from linkwork.model.handles import Handle
from linkwork.model.pose import (
    Array,
    Orientation,
    Pose,
    Spin,
    Vector,
    frozen,
)

if TYPE_CHECKING:
    from linkwork.model.joints.joint import Joint
    from linkwork.model.world import World

S = TypeVar("S", bound=Shape)

KINDS = {"dynamic": BodyKind.DYNAMIC, "static": BodyKind.STATIC, "kinematic": BodyKind.KINEMATIC}
FEW_LINKS = 8
_CENTRED = bytes(structure(Frame)(*ORIGIN))


class Body(Handle):
    """A rigid body, made by `World.add_body`. Vectors are in world axes unless they say not."""

    __slots__ = ("_links", "_stated")
    # Its joints and forces, oldest first. A tuple is small, and a dict quick when there are many.
    _links: tuple[Handle, ...] | dict[Handle, None]
    _stated: masses.Stated

    def _link(self, thing: Handle) -> None:
        if isinstance(links := self._links, dict):
            links[thing] = None
        elif thing not in links:
            links += (thing,)
            self._links = links if len(links) <= FEW_LINKS else dict.fromkeys(links)

    def _unlink(self, thing: Handle) -> None:
        if isinstance(self._links, dict):
            self._links.pop(thing, None)
        else:
            self._links = tuple([link for link in self._links if link is not thing])

    def _remove(self) -> None:
        for thing in tuple(self._links):
            if thing.alive:
                thing._remove()
        self._world._bodies.remove(self)
        super()._remove()

    def _record(self) -> Any:
        return self._engine().bodies.records[self._row]

    def _read(self, forces: bool = False) -> Any:
        return self._engine().read_body(self._row, forces=forces)

    def _frame(self) -> Frame:
        """The pose of the origin."""
        record = self._engine().bodies.records[self._row]
        if bytes(record.principal) == _CENTRED:
            return frame_in(record.pose)
        return frame_in(record.pose) @ inverse(frame_in(record.principal))

    def _twist(self) -> Twist:
        """The velocity of the origin, and the spin."""
        reading = self._read()
        return Twist(make(Vec3, reading.velocity[:]), make(Vec3, reading.angular_velocity[:]))

    def _check_editable(self) -> None:
        self._engine()
        if self._row == 0:
            raise ModelError("The ground cannot be changed. Add a static or kinematic body.")

    def _move(self, frame: Frame, twist: Twist) -> None:
        self._check_editable()
        principal = frame_in(self._record().principal)
        in_tree.teleport(self, frame, lambda record: put_state(record, principal, frame, twist))

    def _restate(self, kind: int | None = None, **changes: Any) -> None:
        """Change what was stated of the mass. The origin keeps its pose and its velocity."""
        stated, record = self._stated._replace(**changes), self._record()
        dynamic = (kind or record.kind) == BodyKind.DYNAMIC
        properties = masses.resolve(self, stated, dynamic, self._world._space.flat)
        cores_of(self, stated.shapes, kind or record.kind)
        if properties.principal != frame_in(record.principal):
            put_state(record, properties.principal, self._frame(), self._twist())
        record = self._engine().edit_body(self._row)
        record.mass, record.moments, record.principal = properties
        self._stated = stated
        if kind is None:
            self._world._colliders.update(self)
        self._world._articulations.note_mass(self, dynamic and not properties.mass)

    @property
    def kind(self) -> str:
        """ "dynamic", "static", or "kinematic": moved by its velocity alone."""
        return BodyKind(self._record().kind).name.lower()

    @kind.setter
    def kind(self, value: str) -> None:
        self._check_editable()
        kind = checks.choice(self, "kind", value, KINDS)
        if kind != self._record().kind:
            in_tree.refuse_carried(self, "it must stay dynamic", "Remove that joint first.")
            self._restate(kind)
            self._world._bodies.change_kind(self, kind)

    @property
    def position(self) -> Array:
        """Of the origin [m]. Assigning teleports the body."""
        return self._world._space.read(self._read().position)

    @position.setter
    def position(self, value: Vector) -> None:
        position = self._world._space.vector(self, "position", value)
        self._move(Frame(position, self._frame().orientation), self._twist())

    @property
    def orientation(self) -> Any:
        """A unit quaternion (w, x, y, z); in 2D an angle from -pi to pi [rad]. Assigning turns the
        body about its origin."""
        return self._world._space.read_turn(self._read().orientation)

    @orientation.setter
    def orientation(self, value: Orientation) -> None:
        orientation = self._world._space.turn(self, "orientation", value)
        self._move(Frame(self._frame().position, orientation), self._twist())

    @property
    def pose(self) -> Pose:
        """`position` and `orientation` together."""
        reading = self._read()
        return self._world._space.pose(Frame(Vec3(*reading.position), Quat(*reading.orientation)))

    @pose.setter
    def pose(self, value: Pose) -> None:
        self._move(self._world._space.frame(self, "pose", value), self._twist())

    @property
    def velocity(self) -> Array:
        """Of the origin [m/s]."""
        return self._world._space.read(self._read().velocity)

    @velocity.setter
    def velocity(self, value: Vector) -> None:
        self._set_twist(
            Twist(self._world._space.vector(self, "velocity", value), self._twist().angular)
        )

    @property
    def angular_velocity(self) -> Any:
        """[rad/s]. Assigning keeps the velocity of the origin."""
        return self._world._space.read_spin(self._read().angular_velocity)

    @angular_velocity.setter
    def angular_velocity(self, value: Spin) -> None:
        self._set_twist(
            Twist(self._twist().linear, self._world._space.spin(self, "angular_velocity", value))
        )

    def _set_twist(self, twist: Twist) -> None:
        self._check_editable()
        check_motion(self, self._record().kind, twist)
        central = twist
        if any(centre := self._record().principal.position[:]):
            central = shifted(twist, rotate(self._frame().orientation, Vec3(*centre)))

        def write(record: Any) -> None:
            record.twist.linear[:], record.twist.angular[:] = central

        in_tree.launch(self, twist, write)

    @property
    def mass(self) -> float:
        """[kg]. An inertia that comes from the shapes scales with it."""
        return float(self._record().mass)

    @mass.setter
    def mass(self, value: float | None) -> None:
        self._check_editable()
        self._restate_with_centre(mass=masses.checked_mass(self, value))

    @property
    def inertia(self) -> Any:
        """The 3x3 tensor about the mass centre, in body axes [kg m^2]. Takes 3 moments too.

        In 2D it is the one moment.
        """
        record = self._record()
        if self._world._space.flat:
            return float(record.moments[2])
        if isinstance(self._stated.inertia, Mat3):
            return frozen(self._stated.inertia)
        axes = axes_of(frame_in(record.principal).orientation)
        return frozen(tensor(axes, Vec3(*record.moments)))

    @inertia.setter
    def inertia(self, value: Spin | Sequence[Vector] | None) -> None:
        self._check_editable()
        check = planar.inertia if self._world._space.flat else masses.checked_inertia
        self._restate_with_centre(inertia=check(self, value))

    def _restate_with_centre(self, **changes: Any) -> None:
        """The shapes give no mass centre once mass and inertia are both stated, so keep it."""
        stated = self._stated._replace(**changes)
        if stated.lenient:  # which excuses only what a file said
            alone = masses.Stated(1.0, None, None, stated.shapes)._replace(**changes)
            dynamic = self._record().kind == BodyKind.DYNAMIC
            masses.resolve(self, alone, dynamic, self._world._space.flat)
        if stated.shapes and stated.mass is not None and stated.inertia is not None:
            changes["center_of_mass"] = Vec3(*self._record().principal.position)
        self._restate(**changes)

    @property
    def center_of_mass(self) -> Array:
        """In body axes [m]."""
        return self._world._space.read(self._record().principal.position)

    @center_of_mass.setter
    def center_of_mass(self, value: Vector | None) -> None:
        self._check_editable()
        centre = None if value is None else self._world._space.vector(self, "center_of_mass", value)
        self._restate(center_of_mass=centre)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Assigning also updates the mass properties that were left to the shapes."""
        self._engine()
        return self._stated.shapes

    @shapes.setter
    def shapes(self, value: Sequence[Shape]) -> None:
        self._restate(shapes=checked_shapes(self, value, self._world._space.flat))

    def add_shape(self, shape: S) -> S:
        """Append a shape to `shapes`, and give it back."""
        self.shapes = (*self.shapes, shape)
        return shape

    @property
    def passes_through(self) -> tuple[Body, ...]:
        """The bodies that it never collides with, whatever their shapes say. It holds both ways."""
        self._engine()
        return tuple(self._world._colliders.exclusions(self))

    @passes_through.setter
    def passes_through(self, value: Body | Iterable[Body]) -> None:
        self._engine()
        others = checked_bodies(self, "passes_through", value, self._world)
        if self in others:
            raise ModelError(f"{self}: its own shapes never collide. Give only other bodies.")
        self._world._colliders.set_exclusions(self, others)

    @property
    def com_position(self) -> Array:
        """Of the mass centre [m]."""
        return self._world._space.read(self._read().com_position)

    @property
    def com_velocity(self) -> Array:
        """Of the mass centre [m/s]."""
        return self._world._space.read(self._read().com_velocity)

    @property
    def acceleration(self) -> Array:
        """Of the origin [m/s^2]."""
        return self._world._space.read(self._read(forces=True).acceleration)

    @property
    def angular_acceleration(self) -> Any:
        """[rad/s^2]."""
        return self._world._space.read_spin(self._read(forces=True).angular_acceleration)

    @property
    def angular_momentum(self) -> Any:
        """About the mass centre [kg m^2/s]."""
        return self._world._space.read_spin(self._read().angular_momentum)

    @property
    def contact_force(self) -> Array:
        """The sum of the contact forces on it, as the mean over the last step [N]."""
        return self._world._space.show(self._engine().read_burden(self._row)["mean"]["force"])

    @property
    def contact_torque(self) -> Any:
        """That of their torques about the mass centre [N m]."""
        return self._world._space.show_spin(self._engine().read_burden(self._row)["mean"]["torque"])

    @property
    def sleeping(self) -> bool:
        """Whether it rests and is not simulated, which `Realtime(sleep=True)` allows."""
        return self._engine().is_asleep(self._row)

    def wake(self) -> None:
        """Wake it, with all that it is joined to or touches. Edits do so by themselves."""
        self._engine().wake(self._row)

    @property
    def joints(self) -> list[Joint]:
        """The joints that have this body as parent or child, oldest first."""
        self._engine()
        joints = self._world.joints
        return [joints[link.name] for link in self._links if joints.get(link.name) is link]

    @property
    def solver(self) -> str | None:
        """How the joints of its island are solved: "direct" or "iterated". None unless dynamic."""
        return self._engine().solver_of(self._record())

    def to_world(self, point: Vector) -> Array:
        """Where a point of the body is in the world [m]."""
        return self._world._space.show(self._to_world(point))

    def _to_world(self, point: Vector) -> Vec3:
        position, orientation = self._frame()
        return position + rotate(orientation, self._world._space.vector(self, "point", point))

    def to_local(self, at: Vector) -> Array:
        """Where a point of the world is in body axes [m]."""
        return self._world._space.show(self._to_local(at))

    def _to_local(self, at: Vector) -> Vec3:
        return relative(self._frame(), self._world._space.vector(self, "at", at), UNTURNED).position

    def velocity_at(self, point: Vector) -> Array:
        """The velocity of a point that is given in body axes [m/s]."""
        arm = rotate(self._frame().orientation, self._world._space.vector(self, "point", point))
        return self._world._space.show(shifted(self._twist(), arm).linear)

    def _arm(self, at: Vector | None) -> Vec3:
        """From the mass centre to a point in the world, for a load that only this body takes."""
        record = self._record()
        if record.kind != BodyKind.DYNAMIC:
            raise ModelError(f"{self} is {self.kind}, so no load can move it. Make it dynamic.")
        return (
            ZERO
            if at is None
            else self._world._space.vector(self, "at", at) - Vec3(*record.pose.position)
        )

    def _apply(self, force: Vec3, torque: Vec3) -> None:
        applied = self._engine().tune_body(self._row).applied
        for total, (x, y, z) in ((applied.force, force), (applied.torque, torque)):
            total[:] = total[0] + x, total[1] + y, total[2] + z

    def apply_force(self, force: Vector, at: Vector | None = None) -> None:
        """Add a force [N] for the next step, at a point in the world or at the mass centre."""
        arm, push = self._arm(at), self._world._space.vector(self, "force", force)
        self._apply(push, ZERO if at is None else cross(arm, push))

    def apply_torque(self, torque: Spin) -> None:
        """Add a torque [N m] for the next step."""
        self._arm(None)
        self._apply(ZERO, self._world._space.spin(self, "torque", torque))

    def apply_impulse(self, impulse: Vector, at: Vector | None = None) -> None:
        """Strike the body [N s], at a point in the world or at the mass centre.

        Its velocity changes at once, and its joints pass the blow on in the next step. Reduced
        joints do so at once.
        """
        arm, blow = self._arm(at), self._world._space.vector(self, "impulse", impulse)
        if in_tree.strike(self, Wrench(blow, cross(arm, blow))):
            return
        record = self._record()
        axes = axes_of(frame_in(record.pose).orientation)
        # A point mass or a slender rod takes up no spin about an axis without inertia.
        mobility = Vec3(*[1.0 / moment if moment > 0.0 else 0.0 for moment in record.moments])
        spin = Vec3(*record.twist.angular) + cross(arm, blow) @ tensor(axes, mobility)
        velocity = Vec3(*record.twist.linear) + blow / record.mass
        self._engine().edit_body(self._row).twist = (
            checks.vector(self, "the velocity after the impulse", velocity),
            checks.vector(self, "the spin after the impulse", spin),
        )


def shifted(twist: Twist, arm: Vec3) -> Twist:
    """The same motion, as that of the point at the end of `arm`."""
    return Twist(twist.linear + cross(twist.angular, arm), twist.angular)


def check_motion(who: object, kind: int, twist: Twist) -> None:
    if kind == BodyKind.STATIC and twist != STILL:
        raise ModelError(f"{who} is static, so it cannot have a velocity. Make it kinematic.")


def put_state(record: Any, principal: Frame, frame: Frame, twist: Twist) -> None:
    """Store the pose and velocity of a body's origin as those of its principal frame."""
    if principal != ORIGIN:
        twist = shifted(twist, rotate(frame.orientation, principal.position))
        frame = frame @ principal
    put_frame(record.pose, frame)
    record.twist.linear[:], record.twist.angular[:] = twist


def checked_body(who: object, name: str, value: Any) -> Body:
    if not isinstance(value, Body):
        remedy = "Use what add_body gave, world.bodies[name] or world.ground."
        raise checks.refusal(who, name, "a body", value, remedy)
    if value._row < 0:
        raise ModelError(f"{who}: its {name}, {value}, was removed from its world.")
    return value


def checked_bodies(who: object, name: str, value: Any, world: World) -> list[Body]:
    """One body of this world, or any number of them."""
    if not checks.is_collection(value):
        value = (value,)
    bodies = [checked_body(who, name, body) for body in value]
    for body in bodies:
        if body._world is not world:
            raise ModelError(f"{who}: {body} in its {name} is in another world. Leave it out.")
    return bodies
