"""Keyframes. Where one gives too few numbers, the rest are as the file draws the robot."""

from collections.abc import Iterable, Iterator

from linkwork.formats.robots.description import Key, Link, Names, Robot, State
from linkwork.formats.robots.mjcf.bodies import Bodies
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import UNTURNED, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks
from linkwork.model.articulation.actuators import checked_controls
from linkwork.model.joints.kinds import Generic

Numbers = tuple[float, ...]


def read(document: Document, robot: Robot, bodies: Bodies) -> None:
    keys = [key for key in document.section("keyframe") if key.tag == "key"]
    names = Names("keyframe", keys)
    mocaps = [link for link in robot.links if link.kind == "kinematic"]
    drawn = [_drawn(link) for link in bodies.movers]
    still = [(0.0,) * {1: 1, 4: 3, 7: 6}[len(position)] for position in drawn]
    for key in keys:
        parts = zip(
            bodies.movers, _split(key, "qpos", drawn), _split(key, "qvel", still), strict=True
        )
        with key.blamed():
            states = {link: _state(key, position, velocity) for link, position, velocity in parts}
            positions = _split(key, "mpos", [link.placement.position for link in mocaps])
            turns = _split(key, "mquat", [link.placement.orientation for link in mocaps])
            for link, position, turn in zip(mocaps, positions, turns, strict=True):
                states[link] = _state(key, position + turn, ZERO[:] + ZERO[:])
        controls = key.leading("ctrl", (0.0,) * len(robot.actuations))
        with key.blamed():
            checked_controls(key, controls)
        robot.keys[names.of(key, "key")] = Key(key, states, controls)
        if key.number("time", 0.0):
            document.notes.add(key, "a keyframe does not set the world's time")
    for link in bodies.movers if keys else ():
        if link.mount and link.mount.kind is Generic:
            aligned = link.mount.source.text("align", "auto")
            if aligned == "true" or (aligned == "auto" and document.compiler.flag("alignfree")):
                text = "align: keyframes place a free body by its own frame, not its inertial one"
                document.notes.physics(link.mount.source, text)


def _drawn(link: Link) -> Numbers:
    assert link.mount
    if link.mount.kind is Generic:
        return (*link.placement.position, *link.placement.orientation)
    return (link.mount.reference,) if link.mount.scalar else tuple(UNTURNED)


def _split(key: Element, name: str, defaults: Iterable[Numbers]) -> Iterator[Numbers]:
    parts = list(defaults)
    values = iter(key.leading(name, [value for part in parts for value in part]))
    for part in parts:
        yield tuple(next(values) for _ in part)


def _state(key: Element, position: Numbers, velocity: Numbers) -> State:
    """MuJoCo gives a spin in the child's axes."""
    if len(position) == 1:
        return State(position, velocity)
    turn = checks.quaternion(key, "each quaternion", position[-4:])
    spin = rotate(turn, Vec3(*velocity[-3:]))
    return State((*position[:-4], *turn), (*velocity[:-3], *spin))
