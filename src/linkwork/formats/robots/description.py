"""A robot as both readers describe it, before any of it is in a world."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import ORIGIN, Frame, Quat, axes_of, exponential
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model.articulation.actuators import ForceLaw
from linkwork.model.bodies.shapes import Shape
from linkwork.model.joints import kinds, placing
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Array


class Mass(NamedTuple):
    mass: float = 0.0
    center: Vec3 = ZERO
    inertia: Array = np.zeros((3, 3))  # about the centre, in the link's axes


NO_MASS = Mass()


@dataclass(eq=False)
class Mount:
    """The joint by which a link hangs from its parent."""

    name: str
    source: Element
    kind: type[Joint] = kinds.Fixed
    frame: Frame = ORIGIN  # in the link
    reference: float = 0.0  # a hinge's or a slide's position where the file draws the link
    start: float = 0.0
    collide: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def scalar(self) -> bool:
        return self.kind in (kinds.Revolute, kinds.Prismatic)

    def motion(self, amount: float) -> Frame:
        along = Vec3(0.0, 0.0, amount)
        if self.kind is kinds.Prismatic:
            return Frame(along, ORIGIN.orientation)
        return Frame(ZERO, exponential(along))


@dataclass(eq=False, repr=False)
class Link:
    name: str
    source: Element
    parent: Link | None = None  # None is the world
    placement: Frame = ORIGIN  # in the parent, as the file draws it
    mount: Mount | None = None  # None on a root that no joint holds
    kind: str = "dynamic"
    mass: Mass = NO_MASS
    shapes: list[Shape] = field(default_factory=list)
    lift: float = 0.0  # the share of its weight that a constant force carries


class Anchor(NamedTuple):
    link: Link | None
    frame: Frame


class Closure(NamedTuple):
    """A joint that closes a loop."""

    name: str
    source: Element
    kind: type[Joint]
    parent: Anchor
    child: Anchor
    enabled: bool


@dataclass(eq=False)
class Gearing:
    """A `Coupling` or a `Tendon`."""

    name: str
    source: Element
    kind: type[Joint]
    leader: Mount
    follower: Mount
    options: dict[str, Any]


class Actuation(NamedTuple):
    """An actuator, on joints that are yet to be made."""

    name: str
    source: Element
    link: Link | None  # whose articulation lists it
    gears: dict[Mount | Gearing, float]
    law: ForceLaw
    damping_ratio: float  # if not zero, the bias's last part follows from it and the inertia


class ContactRule(NamedTuple):
    """Two links that never collide, or a shape of each that do whatever the filters say."""

    first: Link | None
    second: Link | None
    shapes: tuple[int, int] | None = None  # among each link's, or in the scenery
    friction: float = 0.0


class State(NamedTuple):
    """Of a link's joint, as in `q` and `qd`. That of a root without one is in the file's world."""

    position: tuple[float, ...]
    velocity: tuple[float, ...]


class Key(NamedTuple):
    source: Element
    states: dict[Link, State]
    controls: tuple[float, ...]


class Notes:
    """What is skipped. One text is listed once, at the first place that it applies to."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, bool], dict[tuple[Any, int], None]] = {}

    def add(self, source: Element, text: str, *, physics: bool = False) -> None:
        self._places.setdefault((text, physics), {})[source.path, source.line] = None

    def physics(self, source: Element, text: str) -> None:
        """Something without which the motion is not the one that the file means."""
        self.add(source, text, physics=True)

    def lines(self, physics: bool) -> list[str]:
        lines = []
        for (text, matters), places in self._places.items():
            if matters == physics:
                (path, line), more = next(iter(places)), len(places) - 1
                lines.append(f"{path.name}:{line}: {text}" + f" (and {more} more)" * bool(more))
        return lines


@dataclass
class Robot:
    name: str
    source: Element
    links: list[Link] = field(default_factory=list)  # depth first
    scenery: list[Shape] = field(default_factory=list)  # fixed in the file's world
    closures: list[Closure] = field(default_factory=list)
    gearings: list[Gearing] = field(default_factory=list)
    actuations: list[Actuation] = field(default_factory=list)
    tunings: dict[Mount, tuple[float, float]] = field(default_factory=dict)  # time, damping ratio
    keys: dict[str, Key] = field(default_factory=dict)
    contact_rules: list[ContactRule] = field(default_factory=list)
    self_collision: bool = False
    parents_collide: bool = False  # with their children
    gravity: Vec3 | None = None
    step: float | None = None
    notes: Notes = field(default_factory=Notes)

    def roots(self) -> dict[Link, Link]:
        """The root of each link's tree."""
        roots: dict[Link, Link] = {}
        for link in self.links:
            roots[link] = roots[link.parent] if link.parent else link
        return roots


class Names:
    """Hands out names. Those that the file states are kept, and made-up ones go round them."""

    def __init__(self, noun: str, stated: list[Element], reserved: tuple[str, ...] = ()) -> None:
        self._stated: dict[str, Element] = {}
        for element in stated:
            name = element.attributes.get("name")
            if name and (first := self._stated.setdefault(name, element)) is not element:
                raise element.error(
                    f"there is already a {noun} {name!r}, at {first.path.name}:{first.line}. "
                    "Choose another name."
                )
        self._reserved = reserved
        self._taken = {*self._stated, *reserved}
        self._issued: dict[str, int] = {}

    def of(self, element: Element, otherwise: str) -> str:
        name = element.attributes.get("name")
        return name if name and name not in self._reserved else self.fresh(name or otherwise)

    def fresh(self, wish: str) -> str:
        name = wish
        while name in self._taken:
            self._issued[wish] = self._issued.get(wish, 1) + 1
            name = f"{wish}_{self._issued[wish]}"
        self._taken.add(name)
        return name


def along(axis: Vec3) -> Quat:
    """The orientation of a joint frame whose z is this unit vector."""
    return placing.aim_z("joint", {"axis": axis}, True)[0]


def turned(inertia: Any, orientation: Quat) -> Array:
    """A tensor in a turned frame's axes, as the outer frame sees it."""
    axes = np.array(axes_of(orientation))
    tensor: Array = axes.T @ inertia @ axes
    return tensor


def symmetric(xx: float, yy: float, zz: float, xy: float, xz: float, yz: float) -> Array:
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
