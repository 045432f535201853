"""The channels of each kind of thing, and where in its reading each one lies."""

import re
from functools import cache
from typing import NamedTuple

from linkwork.kernels.jit.layout import WORD, layout, offset
from linkwork.kernels.records.readings import (
    BodyReading,
    DirectionReading,
    JointReading,
    Source,
    WorldReading,
)
from linkwork.kernels.records.world import Direction
from linkwork.model.bodies.body import Body
from linkwork.model.forces.springs import Elastic, Spring
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.radial import Distance

_OFFSETS = (Direction.DX, Direction.DY, Direction.DZ)
_ANGLES = (Direction.AX, Direction.AY, Direction.AZ)
_FREEDYN_ORDER = [each for pair in zip(_OFFSETS, _ANGLES, strict=True) for each in pair]
_READINGS = {Source.BODY: BodyReading, Source.JOINT: JointReading}


class Field(NamedTuple):
    """One number of a reading. A derived channel has no `source`: its `word` counts its owner's."""

    source: Source | None
    word: int
    solved: bool = False  # it needs the forces


Fields = dict[str, Field]  # by the end of the channel's name


def _scalar(source: Source, name: str, *, solved: bool = False) -> Field:
    return Field(source, offset(_READINGS.get(source, WorldReading), name) // WORD, solved)


def _parts(first: Field, count: int) -> list[Field]:
    return [first._replace(word=first.word + part) for part in range(count)]


def _vector(label: str, first: Field) -> Fields:
    return {f"{label}_{axis}": part for axis, part in zip("xyz", _parts(first, 3), strict=True)}


def vector(source: Source, name: str) -> list[Field]:
    """The parts of a vector in a reading."""
    solved = name.endswith(("acceleration", "force", "torque"))
    return _parts(_scalar(source, name, solved=solved), 3)


def along(direction: int, name: str) -> Field:
    start = offset(JointReading, "directions") + direction * layout(DirectionReading).size
    word = (start + offset(DirectionReading, name)) // WORD
    return Field(Source.JOINT, word, solved=name not in ("position", "velocity"))


def _wrench(prefix: str) -> Fields:
    force, torque = (_scalar(Source.JOINT, name, solved=True) for name in ("force", "torque"))
    return _vector(f"{prefix}force", force) | _vector(f"{prefix}torque", torque)


def _body(name: str, *, solved: bool = False) -> Field:
    return _scalar(Source.BODY, name, solved=solved)


TIME = _scalar(Source.TIME, "time")
ORIENTATION = _parts(_body("orientation"), 4)
WORLD: Fields = {
    name: _scalar(Source.WORLD, name) for name in ("kinetic_energy", "potential_energy", "energy")
}
BODY: Fields = {
    **_vector("R", _body("com_position")),
    **{f"theta{index}": part for index, part in enumerate(ORIENTATION)},
    **_vector("Rdot", _body("com_velocity")),
    **_vector("omega", _body("angular_velocity")),
    **_vector("omega_body", _body("local_angular_velocity")),
    "T": _body("kinetic_energy"),
    **_vector("H", _body("angular_momentum")),
    "theta_norm": _body("orientation_norm"),
    **_vector("Rddot", _body("com_acceleration", solved=True)),
    **_vector("omegadot", _body("angular_acceleration", solved=True)),
    **_vector("omegadot_body", _body("local_angular_acceleration", solved=True)),
}
_CONTACTS: Fields = {
    **_vector("contact_force", _body("contact_force", solved=True)),
    **_vector("contact_torque", _body("contact_torque", solved=True)),
}
_TENSION = _scalar(Source.JOINT, "tension", solved=True)
_SPRING: Fields = {
    "length": along(Direction.RADIAL, "position"),
    "velocity": along(Direction.RADIAL, "velocity"),
    "force": _TENSION,
}
_BUSHING: Fields = {
    **{f"displacement_{'xyz'[i]}": along(d, "position") for i, d in enumerate(_OFFSETS)},
    **{f"rotation_{'xyz'[i]}": along(d, "position") for i, d in enumerate(_ANGLES)},
    **{f"force_{'xyz'[i]}": along(d, "passive_force") for i, d in enumerate(_OFFSETS)},
    **{f"torque_{'xyz'[i]}": along(d, "passive_force") for i, d in enumerate(_ANGLES)},
}
_OF_A_FREE_DIRECTION = {
    "position": "position",
    "velocity": "velocity",
    "acceleration": "acceleration",
    "drive_force": "drive_force",
    "limit_force": "limit_force",
    "dry_friction_force": "friction_force",
    "passive_force": "passive_force",
}


_FLAT_BODY = {
    **{label: BODY[label] for label in ("R_x", "R_y")},
    "theta": _body("angle"),
    **{label: field for label, field in BODY.items() if not re.search("theta|_body", label)},
}
_SPINS = re.compile(r"(omega|omegadot|H|torque|rotation|angular_\w+)_.$")


def body_fields(flat: bool) -> Fields:
    return _FLAT_BODY if flat else BODY


@cache
def in_plane(label: str) -> bool:
    """Whether 2D has the channel that ends so: the x and y of a vector, and the z of a spin."""
    if label.endswith(("_x", "_y", "_z")):
        return label.endswith("_z") == bool(_SPINS.search(label))
    return True


def contact_fields(body: Body) -> Fields:
    return _CONTACTS if any(shape.collide for shape in body.shapes) else {}


def spring_fields(spring: Elastic) -> Fields:
    """Of a Spring or a Bushing."""
    return _SPRING if isinstance(spring, Spring) else _BUSHING


def multiplier_fields(joint: Joint) -> Fields:
    """FreeDyn's channels of a joint."""
    return _multipliers(joint._held())


@cache
def _multipliers(fixed: int) -> Fields:
    return {
        f"{direction.name.lower()}.lambda": along(direction, "multiplier")
        for direction in _FREEDYN_ORDER
        if fixed >> direction & 1
    }


def joint_fields(joint: Joint) -> Fields:
    """Our own channels of a joint."""
    directions = (*joint._main(), *[Direction.RADIAL] * bool(joint._RADIAL))
    return _own(directions, joint._record().fixed, isinstance(joint, Distance))


@cache
def _own(directions: tuple[int, ...], fixed: int, tension: bool) -> Fields:
    fields = _wrench("reaction.")
    fields |= {name: _scalar(Source.JOINT, name) for name in ("gap", "angle_gap")}
    for direction in (each for each in directions if not fixed >> each & 1):
        for label, name in _OF_A_FREE_DIRECTION.items():
            fields[f"{Direction(direction).name.lower()}.{label}"] = along(direction, name)
    return fields | ({"tension": _TENSION} if tension else {})
