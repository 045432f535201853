"""Actuators whose force is affine in their length and their speed. The others keep their places
among the controls, and do nothing."""

import math
from typing import NamedTuple

from linkwork.formats.robots.description import (
    Actuation,
    Gearing,
    Link,
    Mount,
    Names,
    Robot,
)
from linkwork.formats.robots.mjcf.bodies import Bodies
from linkwork.formats.robots.mjcf.document import Document
from linkwork.formats.robots.mjcf.passive import add_rotor
from linkwork.formats.robots.mjcf.tendons import Cord, Tendons
from linkwork.formats.robots.mjcf.vocabulary import ACTUATORS, LINEAR_ACTUATORS
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.vectors import ZERO, Vec3, X
from linkwork.model.articulation.actuators import ForceLaw
from linkwork.model.joints.direction import UNLIMITED

PARAMETERS = 10  # how many numbers gainprm and biasprm may have
_INPUTS = {"pid": 2, "orientation": 3}  # how many controls they take, unless `input` says


class Law(NamedTuple):
    """As a <general> says it. A positive last part of a servo's bias is a damping ratio."""

    gain_type: str = "fixed"
    bias_type: str = "none"
    dynamics: str = "none"
    gain: Vec3 = X
    bias: Vec3 = ZERO


def _law(element: Element) -> Law:
    """A shortcut inherits its gains only from its own kind and from a <general> like it."""
    law, donors = Law(), dict[str, Law]()
    for layer in reversed([layer.over(None) for layer in element.layers()]):
        if layer.tag == "general":
            gain, bias = (
                Vec3(*layer.leading(name, (*before, *[0.0] * (PARAMETERS - 3)))[:3])
                for name, before in (("gainprm", law.gain), ("biasprm", law.bias))
            )
            types = zip(("gaintype", "biastype", "dyntype"), law[:3], strict=True)
            a, b, c = (layer.text(name, before).lower() for name, before in types)
            law = Law(a, b, c, gain, bias)
            heirs = {"fixed": ("position", "velocity"), "affine": ("damper",)}.get(a, ())
            donors |= dict.fromkeys(heirs, law)
        else:
            law = donors[layer.tag] = _shortcut(layer, donors.get(layer.tag))
    return law


def _shortcut(element: Element, donor: Law | None) -> Law:
    gain, bias = (donor.gain, donor.bias) if donor else (X, ZERO)
    if element.tag == "motor":
        return Law()
    if element.tag == "velocity":
        kv = element.number("kv", gain.x)
        return Law("fixed", "affine", "none", X * kv, Vec3(0.0, 0.0, -kv))
    if element.tag == "damper":
        return Law("affine", gain=Vec3(0.0, 0.0, -element.amount("kv", -gain.z)))
    if element.tag != "position":
        return Law(element.tag)
    if element.has("kv") and element.has("dampratio"):
        raise element.error(f"{element} has both kv and dampratio. Give one.")
    kp = element.number("kp", gain.x)
    damping = -element.amount("kv") if element.has("kv") else element.number("dampratio", bias.z)
    lags = element.amount("timeconst", float(bool(donor and donor.dynamics != "none")))
    return Law(
        "fixed", "affine", "filterexact" if lags else "none", X * kp, Vec3(0.0, -kp, damping)
    )


class Actuators:
    def __init__(self, document: Document, robot: Robot, bodies: Bodies, tendons: Tendons) -> None:
        self._document, self._bodies, self._tendons = document, bodies, tendons
        self._notes = document.notes
        self._servos: dict[Mount | Gearing, list[Actuation]] = {}
        elements = [e for e in document.section("actuator") if e.tag in ACTUATORS]
        names = Names("actuator", elements)
        for stated in elements:
            element = document.filled(stated)
            target = element.text("joint", element.text("tendon", "actuator"))
            first = self._actuation(element, names.of(element, target))
            inputs = stated.text("input", "").split() if element.tag != "general" else []
            count = 4 if inputs == ["quat"] else _INPUTS.get(element.tag, 1)
            count = len(inputs) if inputs and element.tag != "orientation" else count
            more = [first._replace(name=names.fresh(first.name)) for _ in range(count - 1)]
            robot.actuations += [first, *more]
        for servos in self._servos.values():
            if len(servos) > 1 and any(servo.law.force_range != UNLIMITED for servo in servos):
                text = "the force ranges of servos on one joint are added, and cap them together"
                self._notes.physics(servos[-1].source, text)

    def _actuation(self, element: Element, name: str) -> Actuation:
        document, law = self._document, _law(element)
        link, cord = self._target(element)
        idle = Actuation(name, element, link, {}, ForceLaw(ZERO), 0.0)
        if reason := _obstacle(element, law, cord):
            self._notes.physics(element, f"the actuator {name!r} does nothing: {reason}")
            return idle
        gain = law.gain if law.gain_type == "affine" else X * law.gain.x
        bias = law.bias if law.bias_type == "affine" else ZERO
        ratio = bias.z if bias.z > 0.0 and gain.x == -bias.y else 0.0
        bias = Vec3(bias.x, bias.y, 0.0) if ratio else bias
        gear = element.leading("gear", (1.0, *ZERO, 0.0, 0.0))[0]
        servo = ForceLaw(gain, bias).feeds_back
        rotor = any(element.series("damping") + element.series("armature"))
        gears: dict[Mount | Gearing, float] = {m: gear * c for m, c in cord.terms.items()}
        capped = cord.element.tag == "fixed" and self._tendons.is_capped(cord)
        if capped and gear != 1.0:
            text = f"its tendon's actuatorfrcrange caps the actuator {name!r} after its gear"
            self._notes.physics(element, text)
        if servo or rotor or capped:
            if row := self._tendons.row(cord):
                gears = {row[0]: gear * row[1]}
                add_rotor(row[0].options, element, document, gear * row[1])
                if len(cord.terms) > 1 and any("max_effort" in m.options for m in cord.terms):
                    text = f"the actuatorfrcrange of its joints does not cap the actuator {name!r}"
                    self._notes.physics(element, text)
            else:
                reason = "only a plain motor can pull a tendon of more than two joints"
        controls = self._control_range(element, cord, gain.x == -bias.y)
        if not reason and not ForceLaw(gain, bias, controls).stable:
            reason = "its stiffness or its damping can be negative"
        if reason:
            self._notes.physics(element, f"the actuator {name!r} does nothing: {reason}")
            return idle
        off = element.number("group", 0.0) in document.option.series("actuatorgroupdisable")
        if off or not gear or not document.enabled("actuation"):
            return idle
        if law.dynamics != "none":
            self._notes.physics(element, f"the actuator {name!r} acts at once, without its filter")
        forces = document.bounds(element, "forcerange", "forcelimited")
        if servo and math.isinf(forces[0]) != math.isinf(forces[1]):
            self._notes.physics(element, f"the one-sided forcerange of {name!r} does not cap it")
            forces = UNLIMITED
        actuation = Actuation(
            name, element, link, gears, ForceLaw(gain, bias, controls, forces), ratio
        )
        if servo:
            self._servos.setdefault(next(iter(gears)), []).append(actuation)
        return actuation

    def _target(self, element: Element) -> tuple[Link | None, Cord]:
        """A joint counts as a tendon over itself. What is neither has no terms."""
        bodies = self._bodies
        for attribute in ("joint", "jointinparent"):
            if element.has(attribute):
                link = element.lookup(attribute, bodies.joints, "joint")
                assert link.mount
                return link, Cord(
                    link.mount.source, link, {link.mount: 1.0} if link.mount.scalar else {}
                )
        if element.has("tendon"):
            cord = element.lookup("tendon", self._tendons.named, "tendon")
            return cord.link, cord
        for attribute in ("site", "cranksite"):
            if element.has(attribute):
                return element.lookup(attribute, bodies.sites, "site").link, Cord(element, None, {})
        if element.has("body"):
            return element.lookup("body", bodies.links, "body"), Cord(element, None, {})
        raise element.error(f"{element} acts on nothing. Give it a joint or a tendon.")

    def _control_range(self, element: Element, cord: Cord, holds: bool) -> tuple[float, float]:
        document = self._document
        if not document.enabled("clampctrl"):
            return UNLIMITED
        if not holds or not (share := element.amount("inheritrange", 0.0)):
            return document.bounds(element, "ctrlrange", "ctrllimited")
        if element.word("ctrllimited", ("true", "false", "auto"), "auto") == "false":
            return UNLIMITED
        lower, upper = cord.element.numbers("range", 2)
        unit = document.unit(cord.element) if cord.element.tag == "joint" else 1.0
        middle, reach = (lower + upper) / 2 * unit, (upper - lower) / 2 * unit * share
        return middle - reach, middle + reach


def _obstacle(element: Element, law: Law, cord: Cord) -> str:
    if element.tag not in LINEAR_ACTUATORS:
        return f"<{element.tag}> is not simulated"
    if law.gain_type not in ("fixed", "affine") or law.bias_type not in ("none", "affine"):
        return "its gain or its bias is not affine"
    if law.dynamics not in ("none", "filter", "filterexact"):
        return f"its dyntype is {law.dynamics}"
    return "" if cord.terms else "it is not on a hinge, a slide or a fixed tendon"
