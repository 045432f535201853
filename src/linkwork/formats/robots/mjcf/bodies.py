"""The tree of bodies. A body with several joints becomes a chain of massless links."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linkwork.formats.robots.description import (
    Anchor,
    Link,
    Mass,
    Mount,
    Names,
    Robot,
    along,
    symmetric,
    turned,
)
from linkwork.formats.robots.mjcf.document import MAIN, SPELLINGS, Document, between
from linkwork.formats.robots.mjcf.geoms import Geom, Geoms
from linkwork.formats.robots.mjcf.passive import add_passive, cap_effort
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import ORIGIN, Frame, rotate
from linkwork.kernels.algebra.vectors import Vec3, Z
from linkwork.model.bodies.mass import is_possible
from linkwork.model.bodies.table import GROUND
from linkwork.model.joints import kinds
from linkwork.model.joints.direction import UNLIMITED
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.radial import ConeTwist

KINDS: dict[str, type[Joint]] = {
    "hinge": kinds.Revolute,
    "slide": kinds.Prismatic,
    "ball": kinds.Spherical,
    "free": kinds.Generic,
}


class Part(NamedTuple):
    """A child of a body, with what the frames around it say."""

    element: Element
    outer: Frame
    inherited: str  # the default class


class Bodies:
    """Fills in the robot's links and scenery, and keeps what other sections refer to by name."""

    def __init__(self, document: Document, robot: Robot, geometry: bool) -> None:
        self._document, self._robot, self._geometry = document, robot, geometry
        self._geoms, self._notes = Geoms(document), document.notes
        held = [element for top in document.section("worldbody") for _, element in top.walk()]
        self._names = Names("body", [e for e in held if e.tag == "body"], (GROUND,))
        self.joint_names = Names("joint", [e for e in held if e.tag in ("joint", "freejoint")])
        self.links: dict[str, Link | None] = {"world": None}
        self.joints: dict[str, Link] = {}  # the link that each carries
        self.sites: dict[str, Anchor] = {}
        self.movers: list[Link] = []  # those that a joint of the file carries, in its order
        self.frames: dict[Link | None, Frame] = {None: ORIGIN}  # in the world
        self.rigid: dict[Link | None, Link | None] = {None: None}  # the root of what is welded
        self.chained: dict[Link, Link | None] = {}  # a body with several joints, and its parent
        self.geoms: dict[str, tuple[Link | None, int] | None] = {}  # where each one's shape is
        self._weighed: list[Link] = []
        tops = [part for top in document.root.every("worldbody") for part in self._parts(top, MAIN)]
        stack = self._furnish(None, tops)
        while stack:
            stack += self._body(*stack.pop())
        self._scale_masses()

    def _parts(self, body: Element, inherited: str) -> Iterator[Part]:
        inherited = self._document.class_name(body, "childclass", inherited)
        stack = [Part(child, ORIGIN, inherited) for child in reversed(body.children)]
        while stack:
            element, outer, inherited = part = stack.pop()
            if element.tag != "frame":
                yield part
                continue
            outer @= self._document.frame(element)
            inherited = self._document.class_name(element, "childclass", inherited)
            stack += [Part(child, outer, inherited) for child in reversed(element.children)]

    def _body(self, parent: Link | None, part: Part) -> list[tuple[Link | None, Part]]:
        """Add a body, and give its child bodies, the first one last."""
        element, outer, inherited = part
        parts = list(self._parts(element, inherited))
        name = self._names.of(element, "body")
        joints = [part for part in parts if part.element.tag in ("joint", "freejoint")]
        placement = outer @ self._document.frame(element)
        mocap, above = element.flag("mocap"), parent
        if mocap and (parent or joints):
            raise element.error(f"{element} is a mocap body, so it needs no parent and no joint.")
        for joint in joints:
            mount = self._mount(joint, name, alone=not parent and len(joints) == 1)
            last = joint is joints[-1]
            own = name if last else self._names.fresh(f"{name}_{mount.name}")
            parent = self._add(Link(own, element, parent, placement, mount))
            self.movers.append(parent)
            if mount.source.has("name"):
                self.joints[mount.source.text("name")] = parent
            placement = ORIGIN
        if not (link := parent if joints else None):
            weld = None if mocap else Mount(self.joint_names.fresh(f"{name}_weld"), element)
            kind = "kinematic" if mocap else "dynamic"
            link = self._add(Link(name, element, parent, placement, weld, kind))
        self.links[element.text("name", "")] = link
        if len(joints) > 1:
            self.chained[link] = above
        link.lift = element.number("gravcomp", 0.0)
        return self._furnish(link, parts)

    def _add(self, link: Link) -> Link:
        self._robot.links.append(link)
        self.frames[link] = self.frames[link.parent] @ link.placement
        welded = link.mount and link.mount.kind is kinds.Fixed
        self.rigid[link] = self.rigid[link.parent] if welded else link
        return link

    def _mount(self, part: Part, body: str, alone: bool) -> Mount:
        document, element = self._document, part.element
        if element.tag == "joint":
            element = document.filled(element, part.inherited)
        word = "free" if element.tag == "freejoint" else element.word("type", KINDS, "hinge")
        mount = Mount(self.joint_names.of(element, f"{body}_{word}"), element, KINDS[word])
        if word == "free" and not alone:
            raise element.error("a free joint must be the only joint of a child of <worldbody>.")
        unit = document.unit(element)
        lower, upper = UNLIMITED if word == "free" else document.bounds(element, "range", "limited")
        if word != "free":
            point = part.outer.position + rotate(part.outer.orientation, element.vector("pos"))
            mount.frame = Frame(point, ORIGIN.orientation)
        if mount.scalar:
            axis = rotate(part.outer.orientation, element.direction("axis", Z))
            mount.frame = Frame(mount.frame.position, along(axis))
            mount.start = mount.reference = element.number("ref", 0.0) * unit
            rest = element.number("springref", 0.0) * unit
            add_passive(mount.options, element, document, rest, (lower * unit, upper * unit))
            cap_effort(mount.options, element, document, 1.0)
            if min(tuning := element.numbers("springdamper", 2, (0.0, 0.0))) > 0.0:
                self._robot.tunings[mount] = (tuning[0], tuning[1])
            if element.flag("actuatorgravcomp") and "max_effort" in mount.options:
                self._notes.physics(element, "actuatorgravcomp: gravcomp acts outside the cap")
            return mount
        if element.has("springdamper"):
            self._notes.physics(element, f"springdamper is not read on a {word} joint")
        add_passive(mount.options, element, document, 0.0, UNLIMITED)
        if mount.options.keys() & {"stiffness", "friction_force"}:
            text = f"the spring and the dry friction of a {word} joint act on its swing and twist"
            self._notes.physics(element, f"{text}, which is as in MuJoCo only for small angles")
        if upper < math.inf and document.enabled("limit", "constraint"):
            mount.kind = ConeTwist
            mount.options |= dict.fromkeys(("swing", "twist"), min(upper * unit, math.pi))
            self._notes.physics(element, "a ball's range limits its swing and its twist apart")
        return mount

    def _furnish(self, link: Link | None, parts: list[Part]) -> list[tuple[Link | None, Part]]:
        """Give a link, or the world, its geoms, sites and mass."""
        geoms = []
        for element, outer, inherited in parts:
            if element.tag == "geom":
                geoms.append(geom := Geom(self._document.filled(element, inherited), outer))
                self._show(link, geom)
            elif element.tag == "site":
                self._notes.add(element, "a <site> is read only where an equality names it")
                frame = outer @ self._site_frame(self._document.filled(element, inherited))
                self.sites[element.text("name", "")] = Anchor(link, frame)
            elif not link and element.tag in ("joint", "freejoint", "inertial"):
                raise element.error(f"<{element.tag}> must be inside a <body>.")
        if link:
            link.mass = self._mass(link.source, parts, geoms)
            self._weighed.append(link)
        return [(link, part) for part in reversed(parts) if part.element.tag == "body"]

    def _site_frame(self, site: Element) -> Frame:
        return between(site)[0] if site.has("fromto") else self._document.frame(site)

    def _show(self, link: Link | None, geom: Geom) -> None:
        name = geom.element.text("name", "")
        self.geoms[name] = None
        if geom.type == "plane" and link:
            if self.rigid[link]:
                text = "a plane on a body that can move is left out"
                self._notes.add(geom.element, text, physics=self._geoms.collides(geom))
                return
            link, geom = None, Geom(geom.element, self.frames[link] @ geom.outer)
        if self._geometry and (shape := self._geoms.shape(geom)):
            shapes = link.shapes if link else self._robot.scenery
            self.geoms[name] = link, len(shapes)
            shapes.append(shape)

    def _mass(self, body: Element, parts: list[Part], geoms: list[Geom]) -> Mass:
        compiler = self._document.compiler
        rule = compiler.word("inertiafromgeom", ("auto", "true", "false"), "auto")
        inertial = next((part for part in parts if part.element.tag == "inertial"), None)
        mass = self._inertial(inertial) if inertial else Mass()
        if rule == "true" or (rule == "auto" and not inertial):
            found = self._geoms.mass(body, geoms)
            mass = found if found.mass else mass
        moments, axes = np.linalg.eigh(mass.inertia)
        bounded = moments
        if least := compiler.amount("boundinertia", 0.0):
            bounded = np.maximum(moments, least)
        if compiler.flag("balanceinertia") and not is_possible(Vec3(*bounded)):
            bounded = np.full(3, bounded.mean())
        inertia = mass.inertia if (bounded == moments).all() else axes * bounded @ axes.T
        return Mass(max(mass.mass, compiler.amount("boundmass", 0.0)), mass.center, inertia)

    def _inertial(self, part: Part) -> Mass:
        element = part.element
        if not element.has("fullinertia"):
            tensor = np.diag(element.vector("diaginertia"))
        elif other := [name for name in ("diaginertia", *SPELLINGS) if element.has(name)]:
            raise element.error(f"<inertial> has both fullinertia and {other[0]}. Give one.")
        else:
            tensor = symmetric(*element.numbers("fullinertia", 6))
        center, orientation = part.outer @ self._document.frame(element)
        return Mass(element.amount("mass"), center, turned(tensor, orientation))

    def _scale_masses(self) -> None:
        wanted = self._document.compiler.number("settotalmass", -1.0)
        if wanted > 0.0 and (total := sum(link.mass.mass for link in self._weighed)):
            for link in self._weighed:
                mass, center, inertia = link.mass
                link.mass = Mass(mass * wanted / total, center, inertia * (wanted / total))
