"""A world's bodies, joints and forces as plain entries, and those entries added to a world."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from linkwork.errors import ModelError
from linkwork.formats.loaded import Loaded
from linkwork.formats.yaml import (
    actuators,
    articulations,
    bodies,
    forces,
    joints,
    laws,
    measures,
    signals,
)
from linkwork.formats.yaml.connections import FRAMES
from linkwork.formats.yaml.contacts import add_rules
from linkwork.formats.yaml.document import Document, Place
from linkwork.formats.yaml.keywords import LAWS
from linkwork.formats.yaml.values import dotted
from linkwork.kernels.algebra.rotations import ORIGIN, Frame, rotate
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model import checks
from linkwork.model.articulation.actuators import assign_controls
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.shapes import Shape
from linkwork.model.bodies.table import GROUND
from linkwork.model.forces.laws import Law
from linkwork.model.forces.loads import Load
from linkwork.model.forces.springs import Elastic
from linkwork.model.joints.direction import NAMES, Direction
from linkwork.model.joints.joint import Joint
from linkwork.model.world import World

T = TypeVar("T")

Contents = dict[str, Any]
"""The sections `ground` and those of `schema.SECTIONS`, with numbers in place of all names."""


def describe(world: World, folder: Path) -> Contents:
    """The contents of a world, for a file in `folder`."""
    defaults, trees = world.joint_defaults, world.articulations
    controls = world._articulations.controls
    ground = [bodies.shape_entry(s, folder, world._space.flat) for s in world.ground.shapes]
    return {
        "ground": {"shapes": ground},
        "inputs": dict(world.inputs),
        "splines": {name: signals.spline_entry(s) for name, s in world._signals.splines.items()},
        "bodies": {name: bodies.body_entry(body, folder) for name, body in world.bodies.items()},
        "joints": {name: joints.joint_entry(j, defaults) for name, j in world.joints.items()},
        "measures": {name: measures.measure_entry(m) for name, m in world.measures.items()},
        "forces": {
            name: laws.law_entry(force) if isinstance(force, Law) else forces.force_entry(force)
            for name, force in world.forces.items()
        },
        "drivers": {name: signals.driver_entry(driver) for name, driver in world.drivers.items()},
        "sensors": {name: signals.sensor_entry(sensor) for name, sensor in world.sensors.items()},
        "outputs": {name: signals.output_entry(output) for name, output in world.outputs.items()},
        "articulations": {name: articulations.articulation_entry(a) for name, a in trees.items()},
        "actuators": {name: actuators.actuator_entry(c) for name, c in controls.items()},
    }


def move(contents: Contents, pose: Frame) -> None:
    """Move all that `describe` gave rigidly, with its places on the ground."""

    def place(entry: dict[str, Any]) -> None:
        entry |= (pose @ bodies.pose_frame("pose", entry))._asdict()

    def turn(entry: dict[str, Any], *keys: str) -> None:
        entry |= {key: rotate(pose.orientation, Vec3(*entry[key])) for key in keys if key in entry}

    for shape in contents["ground"]["shapes"]:
        place(shape)
    for body in contents["bodies"].values():
        place(body)
        turn(body, "velocity", "angular_velocity")
        turn(body.get("state", {}), "applied_force", "applied_torque")
    for entry in (e for part in ("joints", "measures", "forces") for e in contents[part].values()):
        for frame, body in FRAMES.items():
            if frame in entry and entry[body] == GROUND:
                place(entry[frame])
        for key in entry.keys() & {"point1", "point2"}:
            entry[key] = pose.position + rotate(pose.orientation, Vec3(*entry[key]))
        turn(entry, "direction", "axis", "normal")
        if entry.get("frame") != "body" or entry["type"] == "direction":
            turn(entry, "vector")
        if "component" in entry and "frame" not in entry:
            entry["component"] = rotate(pose.orientation, measures.component(entry))
    for sensor in contents["sensors"].values():
        sensor["point"], sensor["orientation"] = pose @ Frame(
            sensor["point"], sensor["orientation"]
        )
    for entry in contents["articulations"].values():
        turn(entry, "root_force", "root_torque")
        for target in entry.get("task_targets", {}).values():
            moved = (pose @ bodies.pose_frame("pose", target))._asdict()
            target |= {key: moved[key] for key in moved.keys() & target}


class Builder:
    """Adds contents to a world. Errors get the line of their entry in `document`."""

    def __init__(self, world: World, document: Document, prefix: str = "") -> None:
        self._world, self._document, self._prefix = world, document, prefix
        self._bodies: dict[str, Body] = {}  # by their names in the file, as are the joints
        self._joints: dict[str, Joint] = {}
        self._place: Place = ()

    def build(self, contents: Contents) -> Loaded:
        world, blame = self._world, self._document.blame
        self._each(contents, "inputs", world._signals.add_input)
        self._each(contents, "splines", self._add_spline)
        for name, entry in contents["bodies"].items():
            with blame("bodies", name):
                shapes = self._shapes(entry, bodies.body_frame(name, entry), "bodies", name)
                self._bodies[name] = bodies.add_body(world, self._prefix + name, entry, shapes)
        for name in _joint_order(contents["joints"]):
            self._place = "joints", name
            with blame(*self._place):
                entry = contents["joints"][name]
                self._joints[name] = joints.add_joint(
                    world, self._prefix + name, entry, self._find_body, self._find_tap
                )
        self._each(contents, "measures", partial(measures.add_measure, find=self._find_body))
        added = self._each(contents, "forces", self._add_force)
        self._each(contents, "drivers", self._add_driver)
        self._each(contents, "sensors", partial(signals.add_sensor, find=self._find_body))
        self._each(contents, "outputs", partial(signals.add_output, world))
        self._articulate(contents["articulations"])
        self._actuate(contents["actuators"])
        for body, error in world._articulations.mass_faults(self._bodies.values()):
            with blame("bodies", body.name.removeprefix(self._prefix)):
                raise error
        trees = (joint.articulation for joint in self._joints.values() if joint.reduced)
        if shapes := self._shapes(contents.get("ground", {}), ORIGIN, "ground"):
            world.ground.shapes = (*world.ground.shapes, *shapes)
        for name, entry in contents["bodies"].items():
            if "passes_through" in entry or "contact_pairs" in entry:
                self._place = "bodies", name
                with blame(*self._place):
                    add_rules(self._bodies[name], entry, self._find_body, shapes)
        return Loaded(
            bodies={body.name: body for body in self._bodies.values()},
            joints={joint.name: joint for joint in self._joints.values()},
            articulation=next(filter(None, trees), None),
            forces={force.name: force for force in added},
        )

    def _each(self, contents: Contents, section: str, add: Callable[[str, Any], T]) -> list[T]:
        added = []
        for name, entry in contents[section].items():
            self._place = section, name
            with self._document.blame(*self._place):
                added.append(add(self._prefix + name, entry))
        return added

    def _add_spline(self, name: str, entry: Mapping[str, Any]) -> None:
        self._world._signals.add_spline(
            signals.make_spline(name, entry, self._document.path.parent)
        )

    def _add_force(self, name: str, entry: Mapping[str, Any]) -> Elastic | Load | Law:
        if entry["type"] not in LAWS:
            return forces.add_force(self._world, name, entry, self._find_body)
        self._check_name(entry, "measure", "measure", self._world.measures)
        self._check_name(entry, "curve", "spline", self._world._signals.splines)
        return laws.add_law(name, entry, self._find_body)

    def _add_driver(self, name: str, entry: Mapping[str, Any]) -> None:
        self._check_name(entry, "measure", "measure", self._world.measures)
        signals.add_driver(self._world, name, entry)

    def _check_name(
        self, entry: Mapping[str, Any], key: str, noun: str, known: Mapping[str, Any]
    ) -> None:
        if key in entry and entry[key] not in known:
            names = [name.removeprefix(self._prefix) for name in known]
            raise self._unknown(key, noun, entry[key].removeprefix(self._prefix), names)

    def _articulate(self, entries: Mapping[str, Any]) -> None:
        united = {}
        for name, entry in entries.items():
            self._place = "articulations", name
            with self._document.blame(*self._place):
                named = [self._find_joint("joints", joint) for joint in entry["joints"]]
                united[name] = articulations.unite(dotted(self._place), named)
        names: dict[Articulation, str] = {}
        for name, arm in united.items():
            self._place = "articulations", name
            with self._document.blame(*self._place):
                if arm in names or not arm.alive:
                    raise ModelError(f"{dotted(self._place)}: another entry has its tree. Use one.")
                names[arm] = self._prefix + name
                articulations.configure(arm, entries[name], self._find_body)
        self._world._articulations.name_all(names)

    def _actuate(self, entries: Mapping[str, Any]) -> None:
        """The efforts and drives of a saved actuator are in its joints' entries already."""
        new = {}
        for name, entry in entries.items():
            self._place = "actuators", name
            with self._document.blame(*self._place):
                finders = self._find_body, self._find_tap
                control = actuators.add_actuator(self._prefix + name, entry, *finders)
            if "state" not in entry:
                new[control] = 0.0
        with self._document.blame("actuators"):
            assign_controls(new)

    def _shapes(self, entry: Mapping[str, Any], frame: Frame, *place: str) -> list[Shape]:
        shapes, folder = [], self._document.path.parent
        for index, shape in enumerate(entry.get("shapes", ())):
            with self._document.blame(*place, "shapes", index):
                try:
                    shapes.append(bodies.make_shape(shape, frame, folder, self._world._space))
                except ModelError as error:
                    raise ModelError(f"{dotted(place)}, {error}") from None
        return shapes

    def _unknown(self, key: str, noun: str, name: str, known: list[str]) -> ModelError:
        place = (*self._place, key)
        hint = checks.suggestion(name, known)
        return self._document.error(place, f"{dotted(place)}: there is no {noun} {name!r}. {hint}")

    def _find_body(self, key: str, name: str) -> Body:
        if name in self._bodies:
            return self._bodies[name]
        if name.lower() == GROUND:
            return self._world.ground
        raise self._unknown(key, "body", name, [*self._bodies, GROUND])

    def _find_joint(self, key: str, name: str) -> Joint:
        if name not in self._joints:
            raise self._unknown(key, "joint", name, list(self._joints))
        return self._joints[name]

    def _find_tap(self, key: str, tap: Any) -> Joint | Direction:
        name, direction = _split_tap(tap, self._joints)
        if name not in self._joints:
            raise self._unknown(
                key,
                "joint" if key == "gears" else "joint to couple named",
                name,
                list(self._joints),
            )
        joint = self._joints[name]
        return joint if direction is None else joint._direction(NAMES.index(direction))


def _split_tap(tap: Any, names: Mapping[str, Any]) -> tuple[str, str | None]:
    """The joint and the direction in `name`, `name.az` or `{joint: name, direction: az}`."""
    if isinstance(tap, dict):
        return tap["joint"], tap["direction"]
    name, _, direction = tap.rpartition(".")
    return (name, direction) if direction in NAMES and name and tap not in names else (tap, None)


def _joint_order(entries: Mapping[str, Any]) -> list[str]:
    """The order of the file, but a coupling that comes before one of its joints goes last."""
    early: dict[str, None] = {}
    late = []
    for name, entry in entries.items():
        taps = [
            _split_tap(entry[key], entries)[0] for key in ("leader", "follower") if key in entry
        ]
        if all(tap in early for tap in taps):
            early[name] = None
        else:
            late.append(name)
    return [*early, *late]
