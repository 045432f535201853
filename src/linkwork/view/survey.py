"""Reads what there is to draw from a world."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linkwork.model.bodies.body import Body
from linkwork.model.forces.springs import Elastic, Spring
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import NAMES, UNLIMITED, Direction
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.radial import Distance
from linkwork.model.pose import Array
from linkwork.model.world import World
from linkwork.view import lifting
from linkwork.view.drawing import poses
from linkwork.view.drawing.cast import Cast, Figure, Kind, Moment, State, Tie


def directions(joint: Joint) -> Iterator[Direction]:
    """Those that are free."""
    names = (name for i, name in enumerate(NAMES) if not joint._world._space.lacks >> i & 1)
    found = (getattr(joint, name) for name in names if name != "radial" or joint._RADIAL)
    return iter(()) if type(joint) is Coupling else (on for on in found if not on.fixed)


class Survey:
    """Makes a new `Cast` only when things have been added, removed or given other shapes."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._members: object = None

    def moment(self) -> Moment:
        """The world as it is now."""
        world = self._world
        bodies, ties = [world.ground, *world.bodies.values()], [*self._connections()]
        if self._members != (members := (bodies, [body.shapes for body in bodies], ties)):
            self._members, self._cast = members, self._new_cast(bodies, ties)
            self._frames = np.reshape([tie.parent_frame for tie in self._cast.ties], (-1, 7))
        reactions, states = np.zeros((len(ties), 6)), np.zeros(len(ties))
        for index, tie in enumerate(ties):
            if not tie.enabled:
                states[index] = State.BROKEN if getattr(tie, "broken", False) else State.OFF
            elif isinstance(tie, Joint):
                reaction = tie.reaction
                reactions[index, :3] = lifting.vector(reaction.force)
                reactions[index, 3:] = lifting.spin(reaction.torque)
        placed = np.vstack((poses.UNMOVED, world._bodies.poses()))
        frames = self._parent_frames(ties)
        return Moment(self._cast, world.time, placed, frames, states, reactions, self._contacts())

    def _connections(self) -> Iterator[Connection]:
        """A coupling has no place of its own."""
        world = self._world
        yield from (each for each in world.joints.values() if not isinstance(each, Coupling))
        yield from (each for each in world.forces.values() if isinstance(each, Elastic))

    def _parent_frames(self, ties: list[Connection]) -> Array:
        """Those on the ground are read anew, since that is how a path is scripted."""
        frames = self._frames
        for index, tie in enumerate(self._cast.ties):
            if (
                not tie.parent
                and ((now := poses.at(*ties[index]._frames()[0])) != frames[index]).any()
            ):
                frames = frames.copy() if frames is self._frames else frames
                frames[index] = now
        return frames

    def _contacts(self) -> Array:
        pairs = [[*map(lifting.vector, (each.point, each.force))] for each in self._world.contacts]
        return np.reshape(pairs, (-1, 6))

    def _new_cast(self, bodies: list[Body], ties: list[Connection]) -> Cast:
        places = {body: index for index, body in enumerate(bodies)}
        gravity, up = self._world.gravity, poses.AXES[2]
        if flat := self._world._space.flat:
            up = poses.AXES[1]
        elif gravity.any():
            axis = np.abs(gravity).argmax()
            up = -np.sign(gravity[axis]) * poses.AXES[axis]
        return Cast([*map(_figure, bodies)], [_tie(tie, places) for tie in ties], up, flat)


def _figure(body: Body) -> Figure:
    static = body.kind == "static"
    if body._world._space.flat:
        solids, centre = tuple(map(lifting.solid, body.shapes)), lifting.vector(body.center_of_mass)
        return Figure(body.name, static, solids, body.mass, centre, lifting.plate(body.inertia))
    return Figure(body.name, static, body.shapes, body.mass, body.center_of_mass, body.inertia)


def _tie(tie: Connection, places: dict[Any, int]) -> Tie:
    free = {on.name: on.limits for on in directions(tie)} if isinstance(tie, Joint) else {}
    if isinstance(tie, Distance):
        kind = Kind.ROPE if "radial" in free else Kind.STRUT
    elif isinstance(tie, Joint):
        kind = Kind.JOINT
    else:
        kind = Kind.SPRING if isinstance(tie, Spring) else Kind.BUSHING
    on_parent, on_child = tie._frames()
    frames = poses.at(*on_parent), poses.at(*on_child)
    limits = {name: ends for name, ends in free.items() if ends != UNLIMITED}
    return Tie(tie.name, kind, places[tie.parent], places[tie.child], *frames, tuple(free), limits)
