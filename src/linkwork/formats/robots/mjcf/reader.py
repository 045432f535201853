"""Reads the sections of an MJCF file in the order in which they name each other."""

from linkwork.formats.robots.description import Robot
from linkwork.formats.robots.mjcf import contacts, equalities, keyframes
from linkwork.formats.robots.mjcf.actuators import Actuators
from linkwork.formats.robots.mjcf.bodies import Bodies
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.mjcf.tendons import Tendons
from linkwork.formats.robots.paths import Packages
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model.joints.kinds import Fixed, Generic

GRAVITY = Vec3(0.0, 0.0, -9.81)
STEP = 0.002


def read(root: Element, packages: Packages, geometry: bool) -> Robot:
    robot = Robot(root.text("model", root.path.stem), root)
    document = Document(root, packages, robot.notes)
    _options(document, robot)
    bodies = Bodies(document, robot, geometry)
    contacts.read(document, robot, bodies)
    tendons = Tendons(document, robot, bodies)
    equalities.read(document, robot, bodies, tendons)
    Actuators(document, robot, bodies, tendons)
    keyframes.read(document, robot, bodies)
    _release_roots(robot, lifts=document.enabled("spring") or document.enabled("damper"))
    return robot


def _options(document: Document, robot: Robot) -> None:
    option = document.option
    robot.gravity = option.vector("gravity", GRAVITY) if document.enabled("gravity") else ZERO
    robot.step = option.number("timestep", STEP)
    if not robot.step > 0.0:
        raise option.refusal("timestep", "> 0")
    for name in ("density", "viscosity"):
        if option.number(name, 0.0):
            robot.notes.physics(option, f"the fluid's {name} is not simulated")
    if stated := [name for name in ("integrator", "solver") if option.has(name)]:
        robot.notes.add(option, f"{' and '.join(stated)}: the world's own solver steps it")


def _release_roots(robot: Robot, lifts: bool) -> None:
    """A plain free joint needs no joint here, and neither does a body that never moves."""
    roots = robot.roots()
    moving = {roots[link] for link in roots if not link.mount or link.mount.kind is not Fixed}
    for link, root in roots.items():
        link.lift *= lifts
        if link is root and link.mount:
            if root not in moving:
                link.mount, link.kind = None, "static"
            elif link.mount.kind is Generic and not link.mount.options:
                link.mount = None
