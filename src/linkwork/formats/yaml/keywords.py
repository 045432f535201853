"""The words of the format, and the classes that they stand for."""

from collections.abc import Mapping
from typing import Any

from linkwork.model.bodies import outlines, shapes
from linkwork.model.forces import laws, loads, penalty, springs
from linkwork.model.joints import drives, kinds, radial
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.tendon import Tendon

FORMAT_VERSION = 1
RUN_KEYS = ("end_time", "step", "output_step")

SHAPES: dict[str, Any] = {
    "box": shapes.Box,
    "sphere": shapes.Sphere,
    "cylinder": shapes.Cylinder,
    "capsule": shapes.Capsule,
    "plane": shapes.Plane,
    "convex_hull": shapes.ConvexHull,
    "mesh": shapes.Mesh,
    "circle": outlines.Circle,
    "polygon": outlines.Polygon,
}
JOINTS: dict[str, Any] = {
    "fixed": kinds.Fixed,
    "spherical": kinds.Spherical,
    "revolute": kinds.Revolute,
    "prismatic": kinds.Prismatic,
    "pin_slot": kinds.PinSlot,
    "cylindrical": kinds.Cylindrical,
    "planar": kinds.Planar,
    "universal": kinds.Universal,
    "generic": kinds.Generic,
    "point_on_axis": kinds.PointOnAxis,
    "parallel": kinds.Parallel,
    "cone_twist": radial.ConeTwist,
    "angle_limit": radial.AngleLimit,
    "distance": radial.Distance,
    "tendon": Tendon,
    "coupling": Coupling,
}
FORCES: dict[str, Any] = {
    "spring_damper": springs.Spring,
    "spring": springs.Spring,
    "torsion_spring": springs.TorsionSpring,
    "bushing": springs.Bushing,
    "force": loads.Force,
    "torque": loads.Torque,
}
LAWS: dict[str, Any] = {  # a class comes before those that it derives from
    "curve_torque": laws.CurveTorque,
    "curve_force": laws.CurveForce,
    "expression_torque": laws.ExpressionTorque,
    "expression_force": laws.ExpressionForce,
    "contact": penalty.PenaltyContact,
}
DRIVES: dict[str, Any] = {"motor": drives.Motor, "drive": drives.Drive, "motion": drives.Motion}

# Where FreeDyn and the Python interface differ, a file may use either word.
_SYNONYMS = {
    "child": ("body1",),
    "body": ("body1",),
    "parent": ("body2",),
    "at": ("location", "point"),
    "point1": ("child_at",),
    "point2": ("location",),
    "path": ("file",),
    "rot_stiffness": ("angular_stiffness",),
    "rot_damping": ("angular_damping",),
}


def meanings(key: str) -> tuple[str, ...]:
    """The keys of the schema that a key in a file may stand for, the likeliest first."""
    word = key.lower()
    return (word, *_SYNONYMS.get(word, ()))


def spellings(keys: Mapping[str, Any]) -> dict[str, str]:
    """Every word for these keys of the schema, and the key that it stands for."""
    synonyms = {word: key for word, meant in _SYNONYMS.items() for key in meant if key in keys}
    return synonyms | {key: key for key in keys}


def type_name(thing: object, table: Mapping[str, Any]) -> str:
    """The `type` under which a file holds a shape, joint, force or drive."""
    return next(name for name, kind in table.items() if isinstance(thing, kind))
