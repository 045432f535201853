"""The keys of articulations and their actuators."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml.schema.joints import Tap
from linkwork.formats.yaml.schema.names import Identified
from linkwork.formats.yaml.values import (
    Entry,
    FailFast,
    Interval,
    Number,
    Orientation,
    Point,
    Spin,
    Three,
    Vector,
    Whole,
)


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
    root_torque: Spin
    task_targets: dict[str, Annotated[Any, Entry(TaskTarget)]]


class Gear(TypedDict, total=False):
    joint: Required[Tap]
    gear: Number


class ActuatorState(TypedDict):
    control: Number


class Actuator(Identified, total=False):
    body1: Required[str]
    gears: Required[Annotated[list[Annotated[Any, Entry(Gear)]], FailFast()]]
    gain: Three
    bias: Three
    control_range: Interval
    force_range: Interval
    state: Annotated[Any, Entry(ActuatorState)]
