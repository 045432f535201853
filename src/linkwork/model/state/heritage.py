"""What a world that is built anew takes over from the one before it: all that users may hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from linkwork.model.articulation.articulation import Articulation
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.shapes import Shape
from linkwork.model.handles import REMOVED, Handle
from linkwork.model.joints.drives import Actuator
from linkwork.model.joints.joint import Joint
from linkwork.model.state.kinds import REGISTRIES, Kind, kind_of, registries
from linkwork.model.state.writer import Writer, dumped

if TYPE_CHECKING:
    from linkwork.model.state.reader import Reader
    from linkwork.model.world import World

A = TypeVar("A", bound=Actuator)

_SLOTS: dict[type, list[str]] = {}


def slots(cls: type) -> list[str]:
    if cls not in _SLOTS:
        names = (name for base in cls.__mro__ for name in vars(base).get("__slots__", ()))
        _SLOTS[cls] = [name for name in names if hasattr(cls, name) and not name.startswith("__")]
    return _SLOTS[cls]


def _arrays(entry: dict[str, Any]) -> Iterator[slice]:
    """Where a shape's arrays lie among the constants."""
    width = 16 if entry.get("kind") == "Polygon" else 24
    for place in (entry.get("points"), *entry.get("triangles", ())):
        if place:
            yield slice(place["at"], place["at"] + width * place["length"])


class Heritage:
    """For a new world, which may only share shapes with the one that a `donor` wrote of."""

    def __init__(self, donor: Writer | None = None) -> None:
        self._donor = donor
        self._shapes: dict[bytes, list[Shape]] = {}
        if donor:
            for shape, entry in zip(donor.shapes, donor.manifest["shapes"], strict=True):
                self._shapes.setdefault(dumped(entry), []).append(shape)
            for alike in self._shapes.values():
                alike.reverse()

    def shape(self, entry: Any, reader: Reader) -> Shape | None:
        """One that is already made, with its hull, if it is the same."""
        try:
            alike = self._shapes.get(dumped(entry)) if self._donor else None
        except (ValueError, RecursionError):
            return None
        if not alike or not self._donor:
            return None
        ours, theirs = self._donor.constants, reader.constants
        return alike.pop() if all(ours[at] == bytes(theirs[at]) for at in _arrays(entry)) else None

    def ground(self, new: Body) -> Body:
        return new

    def handle(self, kind: Kind, name: str, serial: int, entered: int) -> Handle:
        """An object to fill in. The snapshot's world has counted `entered` things like it."""
        return object.__new__(kind.cls)

    def drive(self, joint: Joint, index: int, new: A) -> A:
        return new


class Succession(Heritage):
    """For a world that is built again in place. It ends with `complete`, or else with `undo`."""

    def __init__(self, world: World, donor: Writer) -> None:
        super().__init__(donor)
        self._world, self._registries = world, registries(world)
        self._inputs, self._ground, self._engine = (
            world._signals.inputs,
            world.ground,
            world._engine,
        )
        self._former: dict[int, tuple[Any, dict[str, Any]]] = {}  # by id: an object, and its slots
        self._drives: dict[Joint, dict[int, Actuator]] = {}  # that are not yet taken over
        self._values = {
            id(drive): drive._present()
            for joint in world.joints.values()
            for drive in joint._extras.drives.values()
        }
        self._serials = {
            key: {thing._serial: thing for thing in registry._things.values()}
            for key, registry in self._registries.items()
        }
        self._note(world)

    def _note(self, holder: Any) -> Any:
        held = {
            name: getattr(holder, name) for name in slots(type(holder)) if hasattr(holder, name)
        }
        self._former[id(holder)] = holder, held
        return holder

    def ground(self, new: Body) -> Body:
        ground: Body = self._note(self._ground)
        return ground

    def handle(self, kind: Kind, name: str, serial: int, entered: int) -> Handle:
        """The one that stood for this thing, or else one by its name that is not younger."""
        registry = self._registries[kind.registry]
        namesake, departed = registry._things.get(name), registry._departed.get((serial, name))
        for old in (
            self._serials[kind.registry].get(serial),
            departed() if departed else None,
            namesake if namesake and namesake._serial <= entered else None,
        ):
            if old is None or id(old) in self._former or kind_of(type(old)) is not kind:
                continue
            if old._name == name or isinstance(old, Articulation):  # which can be renamed
                if isinstance(old, Joint):
                    self._drives[old] = dict(old._extras.drives)
                handle: Handle = self._note(old)
                return handle
        return super().handle(kind, name, serial, entered)

    def drive(self, joint: Joint, index: int, new: A) -> A:
        if type(self._drives.get(joint, {}).get(index)) is not type(new):
            return new
        old: A = self._note(self._drives[joint].pop(index))
        for name in slots(type(new)):
            setattr(old, name, getattr(new, name))
        return old

    def undo(self) -> None:
        for holder, held in self._former.values():
            for name, value in held.items():
                setattr(holder, name, value)

    def complete(self) -> None:
        """End what was not taken over, and let the mappings that users hold show the new things."""
        world = self._world
        for drives in self._drives.values():
            for drive in drives.values():
                drive._values, drive._on = self._values.get(id(drive), drive._values), None
        for grove in self._engine.groves:
            grove.row, grove.memory, grove.current = 0, None, None
        for key, new in registries(world).items():
            old, (part, name) = self._registries[key], REGISTRIES[key]
            for thing in old.values():
                if id(thing) not in self._former:
                    old._leave(thing)
                    thing._row = REMOVED
            old._things, old._issued, old._entered = new._things, new._issued, new._entered
            setattr(part(world), name, old)
            for thing in old._things.values():
                if hasattr(thing, "_registry"):
                    thing._registry = old
        vars(self._inputs).update(vars(world._signals.inputs))
        world._signals.inputs = self._inputs
        world._engine.world.revision += self._engine.world.revision
