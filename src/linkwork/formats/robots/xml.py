"""XML as elements that know their file and line, and read their attributes as numbers."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar
from xml.parsers import expat

from linkwork.errors import ModelError
from linkwork.formats.text import FileError, read_text, refusal
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks

T = TypeVar("T")

MOST_DEPTH = 20_000  # MJCF nests each link of a chain in the one before
MOST_ELEMENTS = 1_000_000
LARGEST = 1e50  # so that no product of a few numbers overflows

# Robot tools take `--` in a comment and blank lines before the declaration, which XML forbids.
_REMARK = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)", re.DOTALL)


@dataclass(slots=True, eq=False, repr=False)
class Element:
    """An attribute that it lacks is looked up in `base`, and so on."""

    tag: str
    attributes: dict[str, str]
    path: Path
    line: int
    children: list[Element] = field(default_factory=list)
    base: Element | None = None

    def __str__(self) -> str:
        name = self.attributes.get("name")
        return f"{self.tag} {name!r}" if name else f"<{self.tag}>"

    def error(self, message: str) -> FileError:
        return refusal(self.path, self.line, message)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this element's line to whatever the model refuses."""
        try:
            yield
        except FileError:
            raise
        except ModelError as error:
            raise self.error(str(error)) from None

    def over(self, base: Element | None) -> Element:
        return replace(self, base=base)

    def layers(self) -> Iterator[Element]:
        layer: Element | None = self
        while layer:
            yield layer
            layer = layer.base

    def every(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def first(self, tag: str) -> Element | None:
        return next((child for child in self.children if child.tag == tag), None)

    def need(self, tag: str) -> Element:
        if (child := self.first(tag)) is None:
            raise self.error(f"{self} has no <{tag}>. Add one.")
        return child

    def walk(self) -> Iterator[tuple[int, Element]]:
        """Itself and all that it holds, in the file's order, each with its depth."""
        stack = [(0, self)]
        while stack:
            yield (top := stack.pop())
            stack += [(top[0] + 1, child) for child in reversed(top[1].children)]

    def holder(self, name: str) -> Element | None:
        """The layer that states an attribute."""
        return next((layer for layer in self.layers() if name in layer.attributes), None)

    def has(self, name: str) -> bool:
        return self.holder(name) is not None

    def refusal(self, name: str, wanted: str, remedy: str = "") -> FileError:
        if (holder := self.holder(name)) is None:
            return self.error(f"{self} lacks the attribute {name!r}. Give it {wanted}.")
        got = reprlib.repr(holder.attributes[name])
        return holder.error(f"{holder}: {name} must be {wanted}, got {got}. {remedy}".strip())

    def text(self, name: str, default: str | None = None) -> str:
        """Without a default, it must be there and not be empty."""
        holder = self.holder(name)
        if (text := holder.attributes[name] if holder else "") or default is not None:
            return text or default or ""
        raise self.refusal(name, "a name")

    def word(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        """One of the choices, in any letter case."""
        word = (self.text(name, "") or default or "").strip().lower()
        if word not in choices:
            hint = checks.suggestion(word, choices) if len(choices) > checks.MOST_LISTED else ""
            raise self.refusal(name, f"one of {checks.listing(choices)}", hint)
        return word

    def lookup(self, name: str, known: Mapping[str, T], noun: str) -> T:
        """What an attribute names."""
        if (key := self.text(name)) not in known:
            hint = checks.suggestion(key, filter(None, known))
            raise self.error(f"{self}: there is no {noun} {key!r}. {hint}")
        return known[key]

    def flag(self, name: str, default: bool = False) -> bool:
        return self.word(name, ("true", "false"), str(default)) == "true"

    def series(self, name: str, *, endless: bool = False) -> tuple[float, ...]:
        """However many numbers there are. With `endless` they may be infinite."""
        text = self.text(name, "")
        try:
            values = tuple(map(float, text.split()))
        except ValueError:
            hint = "Write decimals with a point, and part numbers by spaces." * ("," in text)
            hint = "Name the file *.xacro, so that it is expanded." if "$" in text else hint
            raise self.refusal(name, "numbers", hint) from None
        if not all(abs(value) <= (math.inf if endless else LARGEST) for value in values):
            raise self.refusal(name, "numbers" if endless else f"finite and below {LARGEST:g}")
        return values

    def numbers(
        self, name: str, count: int, default: Sequence[float] | None = None, endless: bool = False
    ) -> tuple[float, ...]:
        values = self.series(name, endless=endless)
        if not values and default is not None:
            return tuple(default)
        if len(values) != count:
            raise self.refusal(name, f"{count} numbers" if count > 1 else "one number")
        return values

    def leading(self, name: str, default: Sequence[float]) -> tuple[float, ...]:
        """Each layer may state only the first few numbers, and leave the rest to the next."""
        values: tuple[float, ...] = ()
        for layer in self.layers():
            if name in layer.attributes:
                values += layer.series(name)[len(values) :]
                if len(values) > len(default):
                    raise layer.refusal(name, f"at most {len(default)} numbers")
        return (*values, *default[len(values) :])

    def number(self, name: str, default: float | None = None, endless: bool = False) -> float:
        return self.numbers(name, 1, None if default is None else (default,), endless)[0]

    def amount(self, name: str, default: float | None = None) -> float:
        """A number that is not negative."""
        if (value := self.number(name, default)) < 0.0:
            raise self.refusal(name, ">= 0")
        return value

    def vector(self, name: str, default: Vec3 | None = ZERO) -> Vec3:
        return Vec3(*self.numbers(name, 3, default))

    def direction(self, name: str, default: Vec3 | None = None) -> Vec3:
        with (self.holder(name) or self).blamed():
            return checks.unit(self, name, self.vector(name, default))


class Tree:
    """Puts elements together as they come, within the limits on their number and depth."""

    def __init__(self) -> None:
        self.open: list[Element] = []
        self._count = 0

    def add(self, depth: int, element: Element) -> None:
        self._count += 1
        if depth >= MOST_DEPTH:
            raise element.error(f"elements may be nested at most {MOST_DEPTH:,} deep.")
        if self._count > MOST_ELEMENTS:
            raise element.error(f"a model may hold at most {MOST_ELEMENTS:,} elements.")
        if depth:
            self.open[depth - 1].children.append(element)
        self.open[depth:] = [element]


def read(path: Path) -> Element:
    """The root of a file. Prefixes stay part of the names, and text between tags is dropped."""
    tree, depth, parser = Tree(), 0, expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        tree.add(depth, Element(tag, attributes, path, parser.CurrentLineNumber))
        depth += 1

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1

    def doctype(name: str, system: str | None, public: str | None, subset: bool) -> None:
        if system or subset:
            message = "XML entities and DTDs are not read. Remove the DOCTYPE, and write them out."
            raise refusal(path, parser.CurrentLineNumber, message)

    def blank(remark: re.Match[str]) -> str:
        return "\n" * remark[0].count("\n") if remark[0].endswith(">") else remark[0]

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = doctype
    if not (text := _REMARK.sub(blank, read_text(path))).strip():
        raise refusal(path, None, "the file is empty.")
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        inside = (
            f", inside {tree.open[depth - 1]} of line {tree.open[depth - 1].line}" if depth else ""
        )
        message = f"this is not well-formed XML: {expat.ErrorString(error.code)}{inside}."
        raise refusal(path, error.lineno, message) from None
    return tree.open[0]
