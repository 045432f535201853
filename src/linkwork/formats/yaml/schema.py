"""The keys of a model file and their types. Whether a value makes sense is for the model to say."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

from linkwork.formats.yaml import keywords
from linkwork.formats.yaml.values import (
    Axis,
    Color,
    Either,
    Entry,
    FailFast,
    Interval,
    Keyword,
    Number,
    Orientation,
    Point,
    Tagged,
    Triple,
    Vector,
    Vectors,
    Whole,
    is_list,
    is_mapping,
    unsupported,
)
from linkwork.model.bodies.body import KINDS
from linkwork.model.joints.direction import NAMES
from linkwork.model.settings import JOINT_SOLVERS

Axes = Annotated[str, Keyword("global", "body")]
DirectionName = Annotated[str, Keyword(*NAMES)]
Directions = Annotated[list[Annotated[str, Keyword(*NAMES[:6])]], FailFast()]
Section = Annotated[Any, Either(lambda value: value is None, None, dict[str, Any])]


def _by_direction(kind: Any) -> Either:
    """One value, or a mapping of directions to values."""
    keys = TypedDict("keys", dict.fromkeys(NAMES, kind), total=False)  # type: ignore[misc]

    def is_by_direction(value: Any) -> bool:
        if kind is not AnyDrive:
            return is_mapping(value)
        return is_mapping(value) and any(key.lower() in NAMES for key in value)

    return Either(is_by_direction, Annotated[Any, Entry(keys)], kind)


class Identified(TypedDict, total=False):
    id: str


class Typed(Identified):
    type: str


class Valued(Identified):
    value: Number


Parameter = Annotated[Any, Either(is_mapping, Annotated[Any, Entry(Valued)], Number)]

DerivedPoint = TypedDict(
    "DerivedPoint",
    {
        "id": str,
        "value": Point,
        "mirror": Point,
        "from": Point,
        "offset": Vector,
        "in": str,
        "local": Vector,
    },
    total=False,
)
AnyPoint = Annotated[Any, Either(is_mapping, Annotated[Any, Entry(DerivedPoint)], Point)]

FrameKeys = TypedDict(
    "FrameKeys",
    {"id": str, "origin": Point, "in": str, "orientation": Orientation, "z": Axis, "x": Axis},
    total=False,
)
AnyFrame = Annotated[Any, Entry(FrameKeys)]


class Posed(TypedDict, total=False):
    position: Point
    orientation: Orientation


class Shape(Typed, Posed, total=False):
    frame: Axes
    color: Color
    opacity: Number
    density: Number
    friction: Number
    restitution: Number
    collide: bool
    group: Whole
    mask: Whole
    condim: Whole
    priority: Whole


class Box(Shape):
    size: Triple


class Sphere(Shape):
    radius: Number


class Cylinder(Sphere):
    length: Number


class ConvexHull(Shape):
    points: Vectors


class Mesh(Shape, total=False):
    file: Required[str]
    scale: Triple


_SHAPES = {
    "box": Box,
    "sphere": Sphere,
    "cylinder": Cylinder,
    "capsule": Cylinder,
    "plane": Shape,
    "convex_hull": ConvexHull,
    "mesh": Mesh,
}
Shapes = Annotated[list[Annotated[Any, Tagged(_SHAPES)]], FailFast()]


class BodyState(TypedDict, total=False):
    applied_force: Vector
    applied_torque: Vector


def _is_tensor(value: Any) -> bool:
    return is_list(value) and any(map(is_list, value))


class Body(Identified, Posed, total=False):
    kind: Annotated[str, Keyword(*KINDS)]
    mass: Number
    inertia: Annotated[Any, Either(_is_tensor, Vectors, Vector)]
    center_of_mass: Vector
    velocity: Vector
    angular_velocity: Vector
    shapes: Shapes
    lenient: bool
    state: Annotated[Any, Entry(BodyState)]


AnyBody = Annotated[Any, Entry(Body, {"flex": unsupported("flexible bodies (flex) are")})]


class Ground(TypedDict, total=False):
    shapes: Shapes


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
    expression: Required[str]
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


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


Softness = Annotated[
    Any, Either(_is_text, Annotated[str, Keyword("rigid")], Annotated[Any, Entry(SoftnessKeys)])
]


class JointDefaults(TypedDict, total=False):
    softness: Softness
    limit_softness: Softness
    tolerance: Number
    angle_tolerance: Number


class SpringState(TypedDict, total=False):
    angles: Vector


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


class Elastic(Connection, total=False):
    enabled: bool
    state: Annotated[Any, Entry(SpringState)]


class Coil(Elastic, total=False):
    stiffness: Number
    damping: Number
    preload: Number


class Spring(Coil, total=False):
    length: Number
    limits: Interval


class TorsionSpring(Coil, total=False):
    angle: Number


class Bushing(Elastic, total=False):
    stiffness: Triple
    damping: Triple
    angular_stiffness: Triple
    angular_damping: Triple


class Load(Typed, total=False):
    body1: Required[str]
    vector: Required[Vector]
    point: Point
    body_point: Vector
    frame: Axes
    local: bool
    enabled: bool


_FORCES = {
    "spring_damper": Spring,
    "spring": Spring,
    "torsion_spring": TorsionSpring,
    "bushing": Bushing,
    "force": Load,
    "torque": Load,
}
_OTHER_FORCES = ("expression_force", "expression_torque", "curve_force", "curve_torque", "contact")
AnyForce = Annotated[
    Any, Tagged(_FORCES, {name: unsupported(f"{name!r} is") for name in (*_OTHER_FORCES, "tire")})
]


class TaskTarget(TypedDict, total=False):
    position: Point
    orientation: Orientation
    point: Vector


class Articulation(Identified, total=False):
    joints: Required[Annotated[list[str], FailFast()]]
    substeps: Whole
    gravity_compensation: bool
    self_collision: bool
    root_force: Vector
    root_torque: Vector
    task_targets: dict[str, Annotated[Any, Entry(TaskTarget)]]


class Gear(TypedDict, total=False):
    joint: Required[Tap]
    gear: Number


class ActuatorState(TypedDict):
    control: Number


class Actuator(Identified, total=False):
    body1: Required[str]
    gears: Required[Annotated[list[Annotated[Any, Entry(Gear)]], FailFast()]]
    gain: Vector
    bias: Vector
    control_range: Interval
    force_range: Interval
    state: Annotated[Any, Entry(ActuatorState)]


class Realtime(Typed, total=False):
    end_time: Number
    step: Number
    output_step: Number
    substeps: Whole
    joints: Annotated[str, Keyword(*JOINT_SOLVERS)]
    sleep: bool
    threads: Whole


class Hht(Typed, total=False):
    end_time: Required[Number]
    step: Required[Number]
    output_step: Number
    alpha: Number
    rho_inf: Number
    newton_tol: Number
    max_newton: Whole
    newton: Annotated[str, Keyword("velocity", "fixed")]
    newton_iterations: Whole
    form: Annotated[str, Keyword("arnold_bruls", "negrut")]
    adaptive: bool
    eps: Number
    h_min: Number
    controller: str
    statics: bool
    event_tol: Number


_PRECISE = unsupported("'precise' is") + " Use type: realtime, with a small step."


class Head(TypedDict, total=False):
    """The top of a file. Its sections are validated an entry at a time, once names can be."""

    format_version: Any
    model: str
    parameters: Section
    points: Section
    frames: Section
    bodies: Required[Section]
    joints: Section
    forces: Section
    articulations: Section
    actuators: Section
    gravity: Any
    time: Any
    ground: Any
    joint_defaults: Any
    solver: Any


_OTHER_SECTIONS = ("inputs", "measures", "drivers", "splines", "sensors", "outputs", "checks")
_REFUSED = {name: unsupported(f"the section {name!r} is") for name in _OTHER_SECTIONS}
_REFUSED["drivers"] += " A joint's `drive: {type: motion}` prescribes a motion."
_REFUSED["road"] = unsupported("tires and their 'road' are")
File = Annotated[Any, Entry(Head, _REFUSED)]

SETTINGS = {
    "gravity": Vector,
    "time": Number,
    "ground": Annotated[Any, Entry(Ground)],
    "joint_defaults": Annotated[Any, Entry(JointDefaults)],
    "solver": Annotated[Any, Tagged({"realtime": Realtime, "HHT": Hht}, {"precise": _PRECISE})],
}
SECTIONS = {
    "bodies": AnyBody,
    "joints": AnyJoint,
    "forces": AnyForce,
    "articulations": Annotated[Any, Entry(Articulation)],
    "actuators": Annotated[Any, Entry(Actuator)],
}
