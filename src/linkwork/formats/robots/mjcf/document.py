"""An MJCF file with its includes, its settings and its default classes."""

import math
import os
from pathlib import Path

from linkwork.formats.robots import xml
from linkwork.formats.robots.description import Notes
from linkwork.formats.robots.mjcf import vocabulary
from linkwork.formats.robots.paths import Packages
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import UNTURNED, Frame, Quat, exponential, orientation_of
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3, X, Y, Z, cross, norm
from linkwork.model import checks
from linkwork.model.joints.direction import UNLIMITED

MOST_INCLUDES = 1000
MAIN = "main"
SPELLINGS = ("quat", "axisangle", "euler", "xyaxes", "zaxis")
_AXES = {"x": X, "y": Y, "z": Z}

Defaults = dict[str, Element]  # the last element of each kind in a class, over those before it


class Document:
    def __init__(self, root: Element, packages: Packages, notes: Notes) -> None:
        self.root, self.packages, self.notes = root, packages, notes
        self._include()
        vocabulary.review(root, notes)
        self.compiler = self._merged("compiler", root.every("compiler"))
        self.option = self._merged("option", options := root.every("option"))
        self._flags = self._merged("flag", [f for option in options for f in option.every("flag")])
        self.compiler.word("coordinate", ("local",), "local")
        degrees = self.compiler.word("angle", ("degree", "radian"), "degree") == "degree"
        self.angle = math.pi / 180 if degrees else 1.0
        self._sequence = self.compiler.text("eulerseq", "xyz")
        if len(self._sequence) != 3 or not set(self._sequence.lower()) <= _AXES.keys():
            raise self.compiler.refusal("eulerseq", "3 letters among x, y, z, X, Y and Z")
        self._classes: dict[str, Defaults] = {MAIN: {}}
        self._read_defaults()

    def _include(self) -> None:
        """Put each included file's elements in the place of its <include>."""
        main = Path(os.path.realpath(self.root.path))
        includers: dict[Path, Path | None] = {main: None}
        count = 0
        for _, element in self.root.walk():
            waiting, element.children = element.children[::-1], []
            count += len(waiting)
            while waiting:
                if (child := waiting.pop()).tag != "include":
                    element.children.append(child)
                    continue
                path = self._included(child, includers)
                waiting += reversed(children := xml.read(path).children)
                count += len(children)
                if len(includers) > MOST_INCLUDES or count > xml.MOST_ELEMENTS:
                    raise child.error(
                        f"a model may include at most {MOST_INCLUDES:,} files, and hold at most "
                        f"{xml.MOST_ELEMENTS:,} elements."
                    )

    def _included(self, include: Element, includers: dict[Path, Path | None]) -> Path:
        with include.blamed():
            folders = (self.root.path.parent, include.path.parent)
            path = self.packages.find(include.text("file"), *folders)
        real, outer = Path(os.path.realpath(path)), Path(os.path.realpath(include.path))
        if real in includers:
            chain = [outer]
            while chain[-1] != real and (next_outer := includers.get(chain[-1])):
                chain.append(next_outer)
            if chain[-1] == real:
                names = " -> ".join(file.name for file in (*reversed(chain), real))
                raise include.error(f"the includes form a cycle: {names}. Remove this one.")
            raise include.error(f"{path.name} is included twice. Remove one <include>.")
        includers[real] = outer
        return path

    def _merged(self, tag: str, elements: list[Element]) -> Element:
        merged = Element(tag, {}, self.root.path, self.root.line)
        for element in elements:
            merged = element.over(merged)
        return merged

    def _read_defaults(self) -> None:
        stack = [(default, MAIN) for default in reversed(self.root.every("default"))]
        tops = {default for default, _ in stack}
        while stack:
            default, parent = stack.pop()
            name = default.text("class", MAIN if default in tops else None)
            if name in self._classes and not (name == MAIN and default in tops):
                raise default.error(f"there is already a class {name!r}. Choose another name.")
            own = self._classes[name] = dict(self._classes[parent])
            for element in default.children:
                kind = _kind(element.tag)
                own[kind] = element.over(own.get(kind))
            stack += [(inner, name) for inner in reversed(default.every("default"))]

    def class_name(self, element: Element, attribute: str, inherited: str) -> str:
        if (name := element.text(attribute, inherited)) not in self._classes:
            hint = checks.suggestion(name, self._classes)
            raise element.error(f"{element}: there is no default class {name!r}. {hint}")
        return name

    def filled(self, element: Element, inherited: str = MAIN, kind: str = "") -> Element:
        """The element over the defaults of its class."""
        defaults = self._classes[self.class_name(element, "class", inherited)]
        return element.over(defaults.get(kind or _kind(element.tag)))

    def section(self, tag: str) -> list[Element]:
        """What all sections of this name hold."""
        return [child for section in self.root.every(tag) for child in section.children]

    def enabled(self, *flags: str) -> bool:
        words = [self._flags.word(flag, ("enable", "disable"), "enable") for flag in flags]
        return "disable" not in words

    def bounds(self, element: Element, name: str, switch: str) -> tuple[float, float]:
        """A range, if its switch is on or left to follow it."""
        state = element.word(switch, ("true", "false", "auto"), "auto")
        lower, upper = element.numbers(name, 2, (0.0, 0.0), endless=True)
        if state == "false" or (state == "auto" and lower == upper == 0.0):
            return UNLIMITED
        if state == "auto" and not self.compiler.flag("autolimits", True):
            raise element.error(f"{element} has {name} without {switch}, and autolimits is off.")
        if lower < upper:
            return lower, upper
        if state == "auto":
            self.notes.add(element, f"a {name} that does not rise is no limit, as in MuJoCo")
            return UNLIMITED
        raise element.refusal(name, "a lower end and a higher one", f"Or set {switch}='false'.")

    def unit(self, joint: Element) -> float:
        """Of a joint's range and references, in m or rad."""
        return 1.0 if joint.text("type", "").strip().lower() == "slide" else self.angle

    def linear(self, element: Element, name: str) -> float:
        """The first coefficient of a stiffness or a damping."""
        first, *others = element.leading(name, ZERO)
        if first < 0.0:
            raise element.refusal(name, ">= 0")
        if any(others):
            self.notes.physics(element, f"only the linear part of a polynomial {name} acts")
        return first

    def frame(self, element: Element) -> Frame:
        return Frame(element.vector("pos"), self._orientation(element))

    def _orientation(self, element: Element) -> Quat:
        for layer in element.layers():
            if len(stated := [name for name in SPELLINGS if name in layer.attributes]) > 1:
                raise layer.error(f"{layer} has both {stated[0]} and {stated[1]}. Give one.")
            if stated:
                with layer.blamed():
                    return self._spelled(layer, stated[0])
        return UNTURNED

    def _spelled(self, element: Element, name: str) -> Quat:
        if name == "quat":
            return checks.quaternion(element, name, element.numbers(name, 4))
        if name == "zaxis":
            return _swung_to(element.direction(name))
        if name == "axisangle":
            *axis, angle = element.numbers(name, 4)
            return exponential(checks.unit(element, name, axis) * (angle * self.angle))
        if name == "xyaxes":
            axes = element.numbers(name, 6)
            x = checks.unit(element, name, axes[:3])
            z = checks.unit(element, "the normal of xyaxes", cross(x, Vec3(*axes[3:])))
            return orientation_of(Mat3(x, cross(z, x), z))
        turn = UNTURNED
        for letter, angle in zip(self._sequence, element.vector(name, None), strict=True):
            step = exponential(_AXES[letter.lower()] * (angle * self.angle))
            turn = turn @ step if letter.islower() else step @ turn  # capitals are fixed axes
        return turn


def between(element: Element) -> tuple[Frame, float]:
    """The frame in the middle of a `fromto`, and half its length."""
    ends = element.numbers("fromto", 6)
    start, end = Vec3(*ends[:3]), Vec3(*ends[3:])
    if not (length := norm(start - end)):
        raise element.refusal("fromto", "two different points")
    return Frame((start + end) / 2, _swung_to((start - end) / length)), length / 2


def _swung_to(z: Vec3) -> Quat:
    """The shortest turn that takes z to a unit vector; about x, if that is straight down."""
    sine = math.hypot(z.x, z.y)
    axis = cross(Z, z) / sine if sine > 1e-10 else X
    return exponential(axis * math.atan2(sine, z.z))


def _kind(tag: str) -> str:
    """What a class holds one default for."""
    if tag in vocabulary.ACTUATORS:
        return "general"
    return "tendon" if tag in ("fixed", "spatial") else tag
