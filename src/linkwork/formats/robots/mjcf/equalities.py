"""Equalities: joints that close loops, and couplings."""

from linkwork.formats.robots.description import Anchor, Closure, Gearing, Robot
from linkwork.formats.robots.mjcf.bodies import Bodies
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.mjcf.tendons import Sum, Tendons, scalar_joint
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import UNTURNED, Frame, inverse
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.kinds import Fixed, Spherical


def read(document: Document, robot: Robot, bodies: Bodies, tendons: Tendons) -> None:
    for stated in document.section("equality"):
        if stated.tag not in ("connect", "weld", "joint", "tendon"):
            continue
        element = document.filled(stated, kind="equality")
        name = bodies.joint_names.fresh(element.text("name", f"{element.tag}_equality"))
        enabled = element.flag("active", True) and document.enabled("equality", "constraint")
        if element.tag in ("connect", "weld"):
            welds = element.tag == "weld" and element.number("torquescale", 1.0) != 0.0
            first, second = _anchors(element, bodies)
            kind = Fixed if welds else Spherical
            robot.closures.append(Closure(name, element, kind, second, first, enabled))
            continue
        sides = [_side(element, number, bodies, tendons) for number in "12"]
        _relate(robot, element, name, enabled, *sides)


def _anchors(element: Element, bodies: Bodies) -> tuple[Anchor, Anchor]:
    if element.has("site1") or element.has("site2"):
        first, second = (element.lookup(f"site{n}", bodies.sites, "site") for n in "12")
        return first, second
    one = element.lookup("body1", bodies.links, "body")
    two = element.lookup("body2", bodies.links, "body") if element.text("body2", "") else None
    two_in_one = inverse(bodies.frames[one]) @ bodies.frames[two]
    if element.tag == "connect":
        point = Frame(element.vector("anchor", None), UNTURNED)
        return Anchor(one, point), Anchor(two, inverse(two_in_one) @ point)
    point = Frame(element.vector("anchor"), UNTURNED)
    x, y, z, *turn = element.numbers("relpose", 7, (*ZERO, 0.0, *ZERO))
    if not any(turn):
        return Anchor(one, two_in_one @ point), Anchor(two, point)
    stated = Frame(Vec3(x, y, z), checks.quaternion(element, "relpose", turn))
    return Anchor(one, stated), Anchor(two, point)


def _side(element: Element, number: str, bodies: Bodies, tendons: Tendons) -> Sum | None:
    """None for a spatial tendon."""
    attribute = element.tag + number
    if number == "2" and not element.text(attribute, ""):
        return {}
    if element.tag == "joint":
        return {scalar_joint(element, attribute, bodies): 1.0}
    return element.lookup(attribute, tendons.named, "tendon").terms or None


def _relate(
    robot: Robot, element: Element, name: str, enabled: bool, y: Sum | None, x: Sum | None
) -> None:
    """y - y0 = a0 + a1 (x - x0), where y0 and x0 are the values as the file draws the robot."""
    a0, a1, *higher = element.leading("polycoef", (0.0, 1.0, 0.0, 0.0, 0.0))
    terms = dict(y or {})
    for mount, coefficient in (x or {}).items():
        terms[mount] = terms.get(mount, 0.0) - a1 * coefficient
    terms = {mount: coefficient for mount, coefficient in terms.items() if coefficient}
    if y is None or x is None or len(terms) not in (1, 2):
        robot.notes.physics(element, f"the equality {name!r} is not a sum of one or two joints")
        return
    if x and any(higher):
        robot.notes.physics(element, f"only the linear part of the equality {name!r} holds")
    total = a0 + sum(coefficient * mount.reference for mount, coefficient in terms.items())
    (follower, own), *others = terms.items()
    if others:
        leader, other = others[0]
        law = {"ratio": -other / own, "offset": total / own, "enabled": enabled}
        robot.gearings.append(Gearing(name, element, Coupling, leader, follower, law))
    elif enabled:
        follower.options["limits"] = (total / own, total / own)
    else:
        robot.notes.add(element, f"the inactive equality {name!r} on one joint is left out")
