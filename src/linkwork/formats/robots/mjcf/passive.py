"""What joints, tendons and actuators add to the options of one coordinate."""

from typing import Any

from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.xml import Element
from linkwork.model.joints.direction import UNLIMITED


def add_passive(
    options: dict[str, Any],
    element: Element,
    document: Document,
    rest: float,
    limits: tuple[float, float],
    gear: float = 1.0,
) -> None:
    """For an element that acts on `gear` times the coordinate, and is slack at `rest`."""
    add_rotor(options, element, document, gear)
    if document.enabled("spring") and (added := document.linear(element, "stiffness") * gear**2):
        before = options.get("stiffness", 0.0)
        shift = rest / gear - options.get("rest_position", 0.0)
        _add(options, "rest_position", shift * (added / (before + added)))
        options["stiffness"] = before + added
    if document.enabled("frictionloss", "constraint"):
        _add(options, "friction_force", element.amount("frictionloss", 0.0) * abs(gear))
    if limits != UNLIMITED and document.enabled("limit", "constraint"):
        narrow(options, *sorted(end / gear for end in limits))
        if element.number("margin", 0.0):
            document.notes.physics(element, "margin: a stop acts at its limit, and not before")


def add_rotor(options: dict[str, Any], element: Element, document: Document, gear: float) -> None:
    _add(options, "armature", element.amount("armature", 0.0) * gear**2)
    if document.enabled("damper"):
        _add(options, "damping", document.linear(element, "damping") * gear**2)


def narrow(options: dict[str, Any], lower: float, upper: float) -> None:
    before = options.get("limits", UNLIMITED)
    options["limits"] = (max(lower, before[0]), min(upper, before[1]))


def cap_effort(options: dict[str, Any], element: Element, document: Document, gear: float) -> None:
    lower, upper = bounds = document.bounds(element, "actuatorfrcrange", "actuatorfrclimited")
    if bounds != UNLIMITED:
        cap = max(-lower, upper) * abs(gear)
        options["max_effort"] = min(cap, options.get("max_effort", cap))
        if -lower != upper:
            document.notes.physics(element, "the larger end of actuatorfrcrange caps both ways")


def _add(options: dict[str, Any], name: str, amount: float) -> None:
    if amount:
        options[name] = options.get(name, 0.0) + amount
