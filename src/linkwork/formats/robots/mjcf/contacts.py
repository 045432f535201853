"""Which geoms collide, beyond what their own attributes say."""

import itertools

from linkwork.formats.robots.description import ContactRule, Link, Notes, Robot
from linkwork.formats.robots.mjcf.bodies import Bodies
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.mjcf.geoms import has_friction
from linkwork.formats.robots.xml import Element


def read(document: Document, robot: Robot, bodies: Bodies) -> None:
    robot.self_collision = True
    robot.parents_collide = not document.enabled("filterparent")
    _spare_parents(robot, bodies)
    for element in document.section("contact"):
        if element.tag == "exclude":
            first, second = (
                element.lookup(key, bodies.links, "body") for key in ("body1", "body2")
            )
            robot.contact_rules.append(ContactRule(first, second))
        elif element.tag == "pair":
            pair = document.filled(element)
            a, b = (pair.lookup(key, bodies.geoms, "geom") for key in ("geom1", "geom2"))
            if a and b:
                rule = ContactRule(a[0], b[0], (a[1], b[1]), _friction(pair, document.notes))
                robot.contact_rules.append(rule)


def _friction(pair: Element, notes: Notes) -> float:
    along, across, *_ = pair.leading("friction", (1.0, 1.0, 0.0, 0.0, 0.0))
    if min(along, across) < 0.0:
        raise pair.refusal("friction", "numbers >= 0")
    if not has_friction(pair, notes):
        return 0.0
    if along != across:
        notes.physics(pair, "friction is the same in every direction, so a pair's first counts")
    return along


def _spare_parents(robot: Robot, bodies: Bodies) -> None:
    """What is welded to a body does not meet what is welded to its parent, unless that is the
    world. A joint sees to that, but the chain that stands for several joints does not."""
    welded: dict[Link | None, list[Link]] = {}
    for link in robot.links:
        if link.mount:
            link.mount.collide = robot.parents_collide or not bodies.rigid[link.parent]
        if link.shapes:
            welded.setdefault(bodies.rigid[link], []).append(link)
    for link, parent in bodies.chained.items():
        if bodies.rigid[parent] and not robot.parents_collide:
            pairs = itertools.product(welded.get(link, ()), welded.get(bodies.rigid[parent], ()))
            robot.contact_rules += itertools.starmap(ContactRule, pairs)
