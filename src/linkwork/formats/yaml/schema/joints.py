"""The keys of joints and their drives."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml import keywords
from linkwork.formats.yaml.schema.names import Posed, Typed
from linkwork.formats.yaml.values import (
    Axis,
    Either,
    Entry,
    Expression,
    FailFast,
    Interval,
    Keyword,
    Number,
    Orientation,
    Point,
    Spin,
    Tagged,
    Vector,
    is_list,
    is_mapping,
    is_text,
)
from linkwork.model.joints.direction import NAMES

DirectionName = Annotated[str, Keyword(*NAMES)]
Directions = Annotated[list[Annotated[str, Keyword(*NAMES[:6])]], FailFast()]


def _by_direction(kind: Any) -> Either:
    """One value, or a mapping of directions to values."""
    keys = TypedDict("keys", dict.fromkeys(NAMES, kind), total=False)  # type: ignore[misc]

    def is_by_direction(value: Any) -> bool:
        if kind is not AnyDrive:
            return is_mapping(value)
        return is_mapping(value) and any(key.lower() in NAMES for key in value)

    return Either(is_by_direction, Annotated[Any, Entry(keys)], kind)


class Motor(Typed, total=False):
    target_velocity: Required[Number]
    max_force: Number


class Drive(Typed, total=False):
    stiffness: Number
    damping: Number
    target: Number
    target_velocity: Number
    max_force: Number
    per_inertia: bool
    shortest: bool


class MotionStart(TypedDict):
    time: Number
    position: Number


class Motion(Typed, total=False):
    expression: Required[Expression]
    ramp: Number
    parameters: dict[str, Number]
    start: Annotated[Any, Entry(MotionStart)]


AnyDrive = Annotated[Any, Tagged({"motor": Motor, "drive": Drive, "motion": Motion})]
PerDirection = Annotated[Any, _by_direction(Number)]


class SoftnessKeys(TypedDict, total=False):
    hertz: Number
    damping_ratio: Number
    stiffness: Number
    damping: Number
    angular_stiffness: Number
    angular_damping: Number


Softness = Annotated[
    Any, Either(is_text, Annotated[str, Keyword("rigid")], Annotated[Any, Entry(SoftnessKeys)])
]


class JointDefaults(TypedDict, total=False):
    softness: Softness
    limit_softness: Softness
    tolerance: Number
    angle_tolerance: Number


class SpringState(TypedDict, total=False):
    angles: Spin


class JointState(SpringState, total=False):
    broken: bool
    reversed: bool
    hardening: Number


class Connection(Typed, total=False):
    body1: Required[str]
    body2: str
    location: Point
    child_at: Point
    orientation: Orientation
    axis: Axis
    x_axis: Axis
    parent_point: Vector
    child_point: Vector
    parent_frame: Annotated[Any, Entry(Posed)]
    child_frame: Annotated[Any, Entry(Posed)]


class Breakable(Typed, total=False):
    enabled: bool
    break_force: Number
    break_torque: Number
    softness: Softness
    tolerance: Number
    angle_tolerance: Number
    state: Annotated[Any, Entry(JointState)]


class Movable(Breakable, total=False):
    limits: Annotated[Any, _by_direction(Interval)]
    limit_softness: Softness
    drive: Annotated[Any, _by_direction(AnyDrive)]
    effort: PerDirection
    friction_force: PerDirection
    damping: PerDirection
    stiffness: PerDirection
    rest_position: PerDirection
    armature: PerDirection
    max_effort: PerDirection
    max_velocity: PerDirection


class Joint(Connection, Movable, total=False):
    reduced: bool
    kinematic: bool
    collide: bool


class TwoAxes(Joint, total=False):
    child_axis: Axis


class Generic(Joint, total=False):
    fix: Directions
    free: Directions
    angles: Annotated[Any, Either(is_list, Directions, Annotated[str, Keyword("swing_twist")])]


class ConeTwist(TwoAxes, total=False):
    swing: Number
    twist: Annotated[Any, Either(is_list, Interval, Number)]


class AngleLimit(TwoAxes, total=False):
    angle: Number


class Distance(Joint, total=False):
    length: Number


class TapKeys(TypedDict):
    joint: str
    direction: DirectionName


Tap = Annotated[Any, Either(is_mapping, Annotated[Any, Entry(TapKeys)], str)]


class Geared(Breakable, total=False):
    leader: Required[Tap]
    follower: Required[Tap]
    ratio: Number


class Coupling(Geared, total=False):
    offset: Number


class Tendon(Geared, Movable):
    pass


_JOINTS = dict.fromkeys(keywords.JOINTS, Joint) | {
    "universal": TwoAxes,
    "generic": Generic,
    "cone_twist": ConeTwist,
    "angle_limit": AngleLimit,
    "distance": Distance,
    "coupling": Coupling,
    "tendon": Tendon,
}
AnyJoint = Annotated[Any, Tagged(_JOINTS)]
