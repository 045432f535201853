"""Reads URDF."""

import math
from pathlib import Path
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.robots.description import (
    Gearing,
    Link,
    Mass,
    Mount,
    Names,
    Robot,
    along,
    symmetric,
    turned,
)
from linkwork.formats.robots.paths import Packages
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import ORIGIN, Frame, exponential
from linkwork.kernels.algebra.vectors import ONES, X, Y, Z
from linkwork.model import checks
from linkwork.model.bodies.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere
from linkwork.model.bodies.table import GROUND
from linkwork.model.joints import kinds
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Pose

KINDS: dict[str, type[Joint]] = {
    "revolute": kinds.Revolute,
    "continuous": kinds.Revolute,
    "prismatic": kinds.Prismatic,
    "fixed": kinds.Fixed,
    "planar": kinds.Planar,
    "floating": kinds.Generic,
    "spherical": kinds.Spherical,
}
ENDLESS = 1e16  # what converters from SDF write for no limit

# What is read of each element. All else is listed as skipped.
_READ = {
    "robot": ("link", "joint", "material"),
    "link": ("inertial", "visual", "collision"),
    "joint": ("origin", "parent", "child", "axis", "limit", "dynamics", "mimic"),
    "inertial": ("origin", "mass", "inertia"),
}
_SINGLE = ("inertial", *_READ["joint"], *_READ["inertial"])
_ATTRIBUTES = {
    "origin": ("xyz", "rpy", "quat_xyzw"),
    "axis": ("xyz",),
    "limit": ("lower", "upper", "effort", "velocity"),
    "dynamics": ("damping", "friction"),
    "mimic": ("joint", "multiplier", "offset"),
}


def read(root: Element, packages: Packages, geometry: bool) -> Robot:
    """The root link is left free."""
    return _Reader(root, packages, geometry).robot


class _Reader:
    def __init__(self, root: Element, packages: Packages, geometry: bool) -> None:
        self.robot = Robot(root.text("name", root.path.stem), root)
        self._notes, self._packages, self._geometry = self.robot.notes, packages, geometry
        self._colors = {
            material.text("name", ""): color
            for _, material in root.walk()
            if material.tag == "material" and (color := material.first("color"))
        }
        self._note_skipped(root)
        names = Names("link", root.every("link"), (GROUND,))
        self._joint_names = Names("joint", root.every("joint"))
        links = {link.text("name"): self._link(link, names) for link in root.every("link")}
        if not links:
            raise root.error("the robot has no <link>. If it only defines macros, load its user.")
        children = [self._joint(joint, links) for joint in root.every("joint")]
        self.robot.links = _depth_first(list(links.values()), children)
        self._mimic({link.mount.name: link.mount for link in children if link.mount})

    def _note_skipped(self, element: Element) -> None:
        """Extensions are many, so only a near miss of a name that matters is warned of."""
        for child in element.children:
            if child.tag not in (known := _READ[element.tag]):
                self._note_unknown(child, f"<{child.tag}> in <{element.tag}>", child.tag, known)
            elif child.tag in _SINGLE and child is not element.first(child.tag):
                self._notes.physics(child, f"only the first <{child.tag}> is read")
            elif child.tag in _READ:
                self._note_skipped(child)
            elif child.tag in _ATTRIBUTES:
                for name in child.attributes:
                    if name not in (known := _ATTRIBUTES[child.tag]):
                        self._note_unknown(child, f"{name!r} of <{child.tag}>", name, known)

    def _note_unknown(self, at: Element, what: str, name: str, known: tuple[str, ...]) -> None:
        from difflib import get_close_matches

        if near := get_close_matches(name.lower(), known, n=1, cutoff=0.8):
            self._notes.physics(at, f"{what} is not read; did you mean {near[0]!r}?")
        else:
            self._notes.add(at, f"{what} is not read")

    def _link(self, element: Element, names: Names) -> Link:
        link = Link(names.of(element, ""), element)
        if inertial := element.first("inertial"):
            center, orientation = _origin(inertial)
            parts = inertial.need("inertia")
            moments = [parts.number(name) for name in ("ixx", "iyy", "izz")]
            products = [parts.number(name, 0.0) for name in ("ixy", "ixz", "iyz")]
            tensor = turned(symmetric(*moments, *products), orientation)
            link.mass = Mass(inertial.need("mass").amount("value"), center, tensor)
        for part in element.every("visual", "collision"):
            hidden = part.tag == "collision" and element.first("visual") is not None
            if self._geometry and (shape := self._shape(part, hidden)):
                link.shapes.append(shape)
        return link

    def _shape(self, part: Element, hidden: bool) -> Shape | None:
        if not (geometry := part.first("geometry")) or not geometry.children:
            self._notes.add(part, f"a <{part.tag}> without geometry is left out")
            return None
        form, collides = geometry.children[0], part.tag == "collision"
        common: dict[str, Any] = {"pose": Pose._of(_origin(part)), "collide": collides}
        if material := part.first("material"):
            if color := material.first("color") or self._colors.get(material.text("name", "")):
                *common["color"], common["opacity"] = self._rgba(color)
            if texture := material.first("texture"):
                self._notes.add(texture, "textures are not read")
        if hidden:
            common["opacity"] = 0.0
        if form.tag == "mesh":
            scale = form.series("scale") or ONES
            with form.blamed():
                path = self._mesh_file(form.text("filename"), self.robot.source.path.parent)
                return Mesh(path, scale=scale[0] if len(scale) == 1 else scale, **common)
        sizes: tuple[float, ...]
        if form.tag == "box":
            sizes = form.numbers("size", 3)
        elif form.tag == "sphere":
            sizes = (form.number("radius"),)
        elif form.tag in ("cylinder", "capsule"):
            sizes = (form.number("radius"), form.number("length"))
        else:
            self._notes.add(form, f"the geometry <{form.tag}> is left out", physics=collides)
            return None
        if 0.0 in sizes:
            self._notes.add(form, "a shape of size zero is left out")
            return None
        with form.blamed():
            if form.tag == "box":
                return Box(sizes, **common)
            kind: Any = {"sphere": Sphere, "cylinder": Cylinder, "capsule": Capsule}[form.tag]
            shape: Shape = kind(*sizes, **common)
            return shape

    def _mesh_file(self, reference: str, folder: Path) -> Path:
        try:
            return self._packages.find(reference, folder)
        except ModelError as error:
            raise ModelError(f"{error}\nWith geometry=False, no mesh is needed.") from None

    def _rgba(self, color: Element) -> list[float]:
        parts = color.numbers("rgba", 4, (1.0, 1.0, 1.0, 1.0))
        if not all(0.0 <= part <= 1.0 for part in parts):
            self._notes.add(color, "a colour outside [0, 1] is clipped")
        return [min(max(part, 0.0), 1.0) for part in parts]

    def _joint(self, element: Element, links: dict[str, Link]) -> Link:
        """Hang the child from its parent, and give it."""
        mount = Mount(element.text("name"), element, KINDS[element.word("type", KINDS)])
        parent, child = (
            element.need(end).lookup("link", links, "link") for end in ("parent", "child")
        )
        if child.mount:
            raise element.error(
                f"{child.source} is the child of both {child.mount.source} (line "
                f"{child.mount.source.line}) and {element}, which makes a cycle. URDF holds only "
                "trees: leave one out, and close the loop with add_joint."
            )
        child.parent, child.placement, child.mount = parent, _origin(element), mount
        if mount.scalar or mount.kind is kinds.Planar:
            axis = element.first("axis")
            mount.frame = Frame(ORIGIN.position, along(axis.direction("xyz", X) if axis else X))
        if mount.kind is not kinds.Fixed and (dynamics := element.first("dynamics")):
            mount.options["damping"] = dynamics.amount("damping", 0.0)
            mount.options["friction_force"] = dynamics.amount("friction", 0.0)
        if limit := element.first("limit"):
            if mount.scalar:
                self._limit(mount, limit)
            elif mount.kind is not kinds.Fixed:
                self._notes.physics(limit, "<limit> is read only on joints with one coordinate")
        elif element.word("type", KINDS) in ("revolute", "prismatic"):
            self._notes.add(element, "a joint without <limit> is unlimited")
        return child

    def _limit(self, mount: Mount, limit: Element) -> None:
        caps = {"max_effort": "effort", "max_velocity": "velocity"}
        for option, name in caps.items():
            if (cap := limit.number(name, math.inf, endless=True)) > 0.0:
                mount.options[option] = cap
            else:
                self._notes.add(limit, f"a limit of zero or less on the {name} is taken as none")
        if mount.source.word("type", KINDS) == "continuous":
            return
        lower, upper = (limit.number(end, 0.0, endless=True) for end in ("lower", "upper"))
        stated = limit.has("lower") or limit.has("upper")
        if lower > upper:
            self._notes.physics(limit, "a joint with lower > upper is taken as unlimited")
        elif lower == upper == 0.0 and not (stated and caps.keys() & mount.options.keys()):
            self._notes.add(limit, "a <limit> whose range was never filled in is taken as none")
        else:
            mount.options["limits"] = (
                lower if lower > -ENDLESS else -math.inf,
                upper if upper < ENDLESS else math.inf,
            )

    def _mimic(self, mounts: dict[str, Mount]) -> None:
        gearings: dict[Mount, Gearing] = {}
        for follower in mounts.values():
            if not (mimic := follower.source.first("mimic")):
                continue
            leader = mounts.get(name := mimic.text("joint"))
            if follower.kind is kinds.Fixed:
                self._notes.add(mimic, "<mimic> on a fixed joint does nothing")
            elif not (leader and leader.scalar and follower.scalar):
                reason = "both must have one coordinate" if leader else "there is no such joint"
                self._notes.physics(mimic, f"{follower.source} does not mimic {name!r}: {reason}")
            else:
                law = {
                    "ratio": mimic.number("multiplier", 1.0),
                    "offset": mimic.number("offset", 0),
                }
                name = self._joint_names.fresh(f"{follower.name}_mimic")
                gearings[follower] = Gearing(name, mimic, Coupling, leader, follower, law)
        self.robot.gearings = list(gearings.values())
        _start_followers(gearings)


def _start_followers(waiting: dict[Mount, Gearing]) -> None:
    """Start each where its leader puts it, so that no coupling is violated."""
    for follower in list(waiting):
        chain: dict[Mount, Gearing] = {}
        while follower in waiting:
            chain[follower] = waiting.pop(follower)
            follower = chain[follower].leader
        if follower in chain:
            names = checks.listing(mount.name for mount in chain)
            raise chain[follower].source.error(f"the joints {names} mimic in a cycle. Free one.")
        for mount, gearing in reversed(chain.items()):
            mount.start = (
                gearing.options["ratio"] * gearing.leader.start + gearing.options["offset"]
            )


def _origin(element: Element) -> Frame:
    if not (origin := element.first("origin")):
        return ORIGIN
    if origin.has("quat_xyzw"):
        x, y, z, w = origin.numbers("quat_xyzw", 4)
        with origin.blamed():
            return Frame(origin.vector("xyz"), checks.quaternion(origin, "quat_xyzw", (w, x, y, z)))
    roll, pitch, yaw = origin.vector("rpy")
    turn = exponential(Z * yaw) @ exponential(Y * pitch) @ exponential(X * roll)
    return Frame(origin.vector("xyz"), turn)


def _depth_first(links: list[Link], children: list[Link]) -> list[Link]:
    """From the one root. Siblings stand in the order of their joints."""
    stack = [link for link in links if not link.mount]
    if len(stack) > 1:
        raise stack[1].source.error(
            f"the robot has {len(stack)} roots, {checks.listing(link.name for link in stack)}. "
            "Every link but one must be the child of a joint."
        )
    carried: dict[Link | None, list[Link]] = {}
    for child in children:
        carried.setdefault(child.parent, []).append(child)
    ordered: dict[Link, None] = {}
    while stack:
        ordered[link := stack.pop()] = None
        stack += reversed(carried.get(link, ()))
    for link in children:
        if link not in ordered:
            steps: dict[Link, int] = {}
            while link not in steps and link.parent:
                steps[link], link = len(steps), link.parent
            names = checks.listing(member.name for member in list(steps)[steps[link] :])
            raise (link.mount or link).source.error(
                f"the links {names} form a cycle. URDF holds only trees: leave out a joint, and "
                "close the loop with add_joint."
            )
    return list(ordered)
