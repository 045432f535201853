"""Fixed tendons. One over a single joint acts through that joint; one over two is a `Tendon`."""

from typing import NamedTuple

from linkwork.formats.robots.description import Gearing, Link, Mount, Robot
from linkwork.formats.robots.mjcf.bodies import Bodies
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.mjcf.passive import add_passive, cap_effort
from linkwork.formats.robots.xml import Element
from linkwork.model.joints.direction import UNLIMITED
from linkwork.model.joints.tendon import Tendon

Sum = dict[Mount, float]  # a coefficient for each joint


class Cord(NamedTuple):
    element: Element
    link: Link | None  # one that it moves
    terms: Sum  # none for a spatial tendon


class Tendons:
    def __init__(self, document: Document, robot: Robot, bodies: Bodies) -> None:
        self._document, self._robot, self._bodies = document, robot, bodies
        self._rows: dict[Element, Gearing] = {}
        self.named: dict[str, Cord] = {}
        for element in document.section("tendon"):
            if element.tag in ("fixed", "spatial"):
                cord = self._cord(document.filled(element))
                self.named[element.text("name", "")] = cord
                self._add_passive(cord)

    def _cord(self, element: Element) -> Cord:
        link, terms = None, Sum()
        for term in element.every("joint"):
            link = term.lookup("joint", self._bodies.joints, "joint")
            mount = scalar_joint(term, "joint", self._bodies)
            terms[mount] = terms.get(mount, 0.0) + term.number("coef")
        for site in element.every("site"):
            link = link or site.lookup("site", self._bodies.sites, "site").link
        return Cord(element, link, {mount: coef for mount, coef in terms.items() if coef})

    def row(self, cord: Cord) -> tuple[Mount | Gearing, float] | None:
        """The one coordinate of which the tendon's length is a multiple, and that multiple."""
        if len(cord.terms) == 1:
            return next(iter(cord.terms.items()))
        if len(cord.terms) != 2:
            return None
        (leader, first), (follower, second) = cord.terms.items()
        if (element := cord.element) not in self._rows:
            name = self._bodies.joint_names.fresh(element.text("name", "tendon"))
            row = Gearing(name, element, Tendon, leader, follower, {"ratio": -first / second})
            self._rows[element] = row
            self._robot.gearings.append(row)
        return self._rows[element], second

    def is_capped(self, cord: Cord) -> bool:
        return (
            self._document.bounds(cord.element, "actuatorfrcrange", "actuatorfrclimited")
            != UNLIMITED
        )

    def _add_passive(self, cord: Cord) -> None:
        document, element = self._document, cord.element
        limits = document.bounds(element, "range", "limited")
        names = ("stiffness", "damping", "armature", "frictionloss")
        acts = any(any(element.series(name)) for name in names) or limits != UNLIMITED
        if not acts and not self.is_capped(cord):
            return
        if not (found := self.row(cord)):
            why = "it is spatial" if element.tag == "spatial" else "it has more than two joints"
            text = f"the limits, spring, damping and friction of the tendon {element} do not act"
            document.notes.physics(element, f"{text}: {why}")
            return
        row, gear = found
        ends = element.series("springlength") or (-1.0,)
        rest = (ends[0] + ends[-1]) / 2
        if set(ends) == {-1.0}:
            rest = sum(coef * _slack(mount, document) for mount, coef in cord.terms.items())
        elif ends[0] != ends[-1]:
            document.notes.physics(element, "a spring is slack only in the middle of springlength")
        add_passive(row.options, element, document, rest, limits, gear)
        cap_effort(row.options, element, document, gear)


def _slack(mount: Mount, document: Document) -> float:
    return mount.source.number("springref", 0.0) * document.unit(mount.source)


def scalar_joint(element: Element, attribute: str, bodies: Bodies) -> Mount:
    mount = element.lookup(attribute, bodies.joints, "joint").mount
    if not (mount and mount.scalar):
        raise element.refusal(attribute, "the name of a hinge or a slide")
    return mount
