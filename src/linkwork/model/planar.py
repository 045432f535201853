"""Checks what a user gives in two dimensions, and lifts it into the engine's three.

A `Vec3` or a `Quat` comes from the package itself, and passes if it keeps to the plane.
"""

import math
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.algebra.plane import turn_by
from linkwork.kernels.algebra.rotations import Frame, Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model import checks
from linkwork.model.frames import make


def only_in_3d(who: object, remedy: str) -> ModelError:
    return ModelError(f"{who} exists only in 3D, and this world is 2D. {remedy}".strip())


def only_in_2d(who: object, remedy: str) -> ModelError:
    return ModelError(f"{who} exists only in 2D, and this world is 3D. {remedy}".strip())


def lies_flat(frame: Frame) -> bool:
    return not (frame.position.z or frame.orientation.x or frame.orientation.y)


def vector(who: object, name: str, value: Any) -> Vec3:
    parts = checks.numbers(value)
    if isinstance(value, Vec3) and not value.z:
        del parts[2]
    if len(parts) == 2 and parts[0] * 0.0 + parts[1] * 0.0 == 0.0:
        return make(Vec3, (*parts, 0.0))
    remedy = "That is a 3-vector, and this world is 2D: leave out z." * (len(parts) == 3)
    raise checks.refusal(who, name, "2 finite numbers", value, remedy)


def unit(who: object, name: str, value: Any) -> Vec3:
    if not any(lifted := vector(who, name, value)):
        remedy = "Give a vector whose length is not zero."
        raise checks.refusal(who, name, "a direction", value, remedy)
    return checks.unit(who, name, lifted)


def scalar(who: object, name: str, value: Any) -> float:
    """What takes several numbers in 3D."""
    if hasattr(type(value), "as_quat") or checks.is_collection(value):
        found = "a 3-vector" if len(checks.numbers(value)) == 3 else "for 3D"
        remedy = f"That is {found}, and this world is 2D: all turns about z."
        raise checks.refusal(who, name, "one number", value, remedy)
    return checks.finite(who, name, value)


def spin(who: object, name: str, value: Any) -> Vec3:
    """An angular velocity or a torque."""
    if isinstance(value, Vec3) and not (value.x or value.y):
        value = value.z
    return make(Vec3, (0.0, 0.0, scalar(who, name, value)))


def turn(who: object, name: str, value: Any) -> Quat:
    if isinstance(value, Quat) and not (value.x or value.y):
        return checks.quaternion(who, name, value)
    return turn_by(scalar(who, name, value))


def inertia(who: object, value: Any) -> Vec3 | None:
    """The same about every axis, so that a body flies as a ball does."""
    if value is None:
        return None
    moment = scalar(who, "inertia", value.z if isinstance(value, Vec3) else value)
    if not 0.0 <= moment < math.inf:
        raise checks.refusal(who, "inertia", ">= 0 kg m^2", value)
    return make(Vec3, (moment, moment, moment))
