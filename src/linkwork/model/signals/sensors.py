"""What an instrument that rides on a body would feel."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from linkwork.kernels.algebra.rotations import Frame, Quat, conjugate, rotate
from linkwork.kernels.algebra.vectors import Vec3, cross
from linkwork.model.bodies.body import Body
from linkwork.model.signals.gauges import Instrument

# The fields of a body's reading that `sense` takes, after its orientation.
MOTION = ("position", "velocity", "acceleration", "angular_velocity", "angular_acceleration")


class Sensation(NamedTuple):
    """All but the position are in the sensor's axes."""

    position: Vec3
    velocity: Vec3
    acceleration: Vec3
    specific_force: Vec3
    angular_velocity: Vec3
    angular_acceleration: Vec3


def sense(orientation: Quat, motion: Sequence[Vec3], mount: Frame, gravity: Vec3) -> Sensation:
    """The parts of the body's state may be numbers, or whole columns of them."""
    origin, velocity, acceleration, spin, spin_rate = motion
    arm, back = rotate(orientation, mount.position), conjugate(orientation @ mount.orientation)
    swept = cross(spin, arm)
    acceleration = acceleration + cross(spin_rate, arm) + cross(spin, swept)
    felt = (velocity + swept, acceleration, acceleration - gravity, spin, spin_rate)
    return Sensation(origin + arm, *(rotate(back, vector) for vector in felt))


def _part(name: str, doc: str) -> property:
    def read(sensor: "Sensor") -> Any:
        reading, gravity = sensor.body._read(forces=True), Vec3(*sensor._engine().world.gravity)
        motion = [Vec3(*getattr(reading, field)) for field in MOTION]
        felt = sense(Quat(*reading.orientation), motion, sensor._mount, gravity)
        space = sensor._world._space
        return (space.show_spin if "angular" in name else space.show)(getattr(felt, name))

    return property(read, doc=doc)


class Sensor(Instrument):
    """A point and three axes on a body."""

    __slots__ = ("_body", "_mount")

    position = _part("position", "In the world [m].")
    velocity = _part("velocity", "In its own axes [m/s].")
    acceleration = _part("acceleration", "In its own axes [m/s^2].")
    specific_force = _part("specific_force", "Acceleration less gravity, in its axes [m/s^2].")
    angular_velocity = _part("angular_velocity", "In its own axes [rad/s].")
    angular_acceleration = _part("angular_acceleration", "In its own axes [rad/s^2].")

    def __init__(self, name: str, body: Body, mount: Frame) -> None:
        self._begin(body._world, body._world._signals.sensors, name)
        self._body, self._mount = body, mount
        body._link(self)
        self._enter()

    def _remove(self) -> None:
        self._body._unlink(self)
        super()._remove()

    @property
    def body(self) -> Body:
        """The one that carries it."""
        self._engine()
        return self._body
