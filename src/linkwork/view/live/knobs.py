"""The numbers of a world that a slider can set: drives, actuators and inputs."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from linkwork.model.articulation.actuators import Control, assign_controls
from linkwork.model.joints.direction import Direction
from linkwork.model.joints.drives import Drive, Motion
from linkwork.model.world import World
from linkwork.view.survey import directions


class Knob(NamedTuple):
    label: str
    meaning: str  # with its unit
    lower: float
    upper: float
    read: Callable[[], float]  # NaN once what it stands for is gone
    write: Callable[[float], None] | None  # None if it only shows a value


def knobs(world: World, size: float) -> list[Knob]:
    """`size` [m] is how far a slide without limits may be sent."""
    controls = list(world._articulations.controls.values())
    actuated = {on for control in controls if control.law.feeds_back for on, _ in control.gears}
    found = [*_drives(world, size, actuated), *map(_actuator, controls)]
    return found + [_input(world, name) for name in world.inputs]


def _range(limits: tuple[float, float], value: float, reach: float) -> tuple[float, float]:
    """It holds the value, and ends `reach` from it where there is no limit."""
    lower, upper = (
        end if math.isfinite(end) else value + side * reach
        for end, side in zip(limits, (-1, 1), strict=True)
    )
    return min(lower, value), max(upper, value)


def _drives(world: World, size: float, actuated: set[Direction]) -> Iterator[Knob]:
    for joint in world.joints.values():
        driven = [on for on in directions(joint) if on.drive is not None and on not in actuated]
        for on in driven:
            yield _drive(on, joint.name + f".{on.name}" * (len(driven) > 1), size)


def _drive(on: Direction, label: str, size: float) -> Knob:
    drive, joint = on.drive, on.joint
    unit, reach = ("rad", math.pi) if joint._is_angle(on._index) else ("m", size / 2)
    if isinstance(drive, Motion):
        meaning = f"Position [{unit}], prescribed as {drive.expression}"
        ends = _range(on.limits, on.position, reach)
        return Knob(label, meaning, *ends, lambda: on.position if joint.alive else math.nan, None)
    setting = "target" if isinstance(drive, Drive) and drive.stiffness else "target_velocity"

    def read() -> float:
        return float(getattr(on.drive, setting, math.nan)) if joint.alive else math.nan

    def write(value: float) -> None:
        setattr(on.drive, setting, value)

    if setting == "target":
        return Knob(label, f"Target [{unit}]", *_range(on.limits, read(), reach), read, write)
    top = max(min(3 * abs(read()) or 2 * reach, on.max_velocity), abs(read()))
    return Knob(label, f"Target velocity [{unit}/s]", -top, top, read, write)


def _actuator(control: Control) -> Knob:
    def read() -> float:
        return float(control.value[0]) if control.alive else math.nan

    def write(value: float) -> None:
        assign_controls({control: value})

    ends = _range(control.law.control_range, read(), max(1.0, abs(read())))
    return Knob(control.name, "Control of an actuator", *ends, read, write)


def _input(world: World, name: str) -> Knob:
    def write(value: float) -> None:
        world.inputs[name] = value

    top = 3 * abs(world.inputs[name]) or 1.0
    return Knob(name, "Input", -top, top, lambda: world.inputs[name], write)
