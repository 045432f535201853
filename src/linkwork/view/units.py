"""The unit of a channel, from its name: a result file holds no more than that."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import TYPE_CHECKING

from linkwork.model.joints.direction import INDICES

if TYPE_CHECKING:
    from linkwork.model.world import World

NUMBER, UNKNOWN = "1", ""
_OFFSET = {"position": "m", "velocity": "m/s", "acceleration": "m/s²", "force": "N"}
_ANGLE = {"position": "rad", "velocity": "rad/s", "acceleration": "rad/s²", "force": "N m"}
_OF_WORLD = {"t": "s", "energy": "J", "kinetic_energy": "J", "potential_energy": "J"}
_VECTORS = {
    "m": "R displacement position point",
    "m/s": "Rdot velocity",
    "m/s²": "Rddot acceleration specific_force",
    "rad": "rotation",
    "rad/s": "omega omega_body angular_velocity",
    "rad/s²": "omegadot omegadot_body angular_acceleration",
    "N": "force reaction.force",
    "N m": "torque reaction.torque",
    "kg m²/s": "H",
}
_SCALARS = {
    "m": "gap length penetration",
    "m/s": "velocity penetration_rate slip_velocity",
    "rad": "angle angle_gap theta",
    "rad/s": "rate",
    "N": "force tension normal_force friction_force",
    "N m": "torque",
    "J": "T",
    NUMBER: "theta0 theta1 theta2 theta3 theta_norm",
}
_PLAIN = {name: unit for unit, names in _SCALARS.items() for name in names.split()} | {
    f"{name}_{axis}": unit
    for unit, names in _VECTORS.items()
    for name in names.split()
    for axis in "xyz"
}
_ALONG = r"(?:[da][xyz]|radial)\.(?:lambda|position|velocity|acceleration|\w+_force)"
_NAME = re.compile(rf"(.+?)\.({_ALONG}|reaction\.\w+_[xyz]|[^.]+)", re.DOTALL)


def split(channel: str) -> tuple[str, str]:
    """Its owner, whose name may hold dots, and its quantity. The world's own have no owner."""
    found = _NAME.fullmatch(channel)
    return (found[1], found[2]) if found else ("", channel)


def label(name: str, unit: str) -> str:
    return name if unit == UNKNOWN else f"{name} [{unit}]".strip()


def unit(channel: str, others: Container[str], world: World | None = None) -> str:
    """Where the name leaves it open, the other channels and the world may settle it."""
    owner, quantity = split(channel)
    if not owner:
        return _OF_WORLD.get(quantity, UNKNOWN)
    if quantity in _PLAIN:
        return _PLAIN[quantity]
    if quantity == "value":
        return next(
            (_PLAIN[x] for x in ("force_x", "torque_z") if f"{owner}.{x}" in others), UNKNOWN
        )
    if quantity == "measure":
        return _of_curve(owner, world)
    direction, _, kind = quantity.rpartition(".")
    kind = "force" if kind.endswith(("force", "lambda")) else kind
    if kind not in _OFFSET or not (direction or quantity == "lambda"):
        return UNKNOWN
    angle = _is_angle(owner, direction, others, world)
    if angle is None:
        return f"{_OFFSET[kind]} or {_ANGLE[kind]}"
    return (_ANGLE if angle else _OFFSET)[kind]


def _is_angle(
    owner: str, direction: str, others: Container[str], world: World | None
) -> bool | None:
    """A driver's multiplier has no direction."""
    if not direction:
        known = world is not None and owner in world.drivers
        return world.drivers[owner].measure._kind == "angle" if world and known else None
    if direction != "radial":
        return direction.startswith("a")
    if f"{owner}.tension" in others:
        return False
    if f"{owner}.az.position" in others:
        return True
    if world and owner in world.joints:
        return world.joints[owner]._is_angle(INDICES[direction])
    return None


def _of_curve(owner: str, world: World | None) -> str:
    """Of the measure that a curve force is a function of."""
    curve = getattr(world.forces.get(owner), "_curve", None) if world else None
    if not world or not curve:
        return UNKNOWN
    measure = world.measures[curve.measure]
    if measure._kind == "direction":
        return UNKNOWN
    return (_ANGLE if measure._kind.startswith("ang") else _OFFSET)[measure._coordinate]
