"""Parses YAML into mappings, lists and text, and knows the line of each.

Scalars stay text, and the schema says which are numbers. So `1e-3` is a number wherever one
belongs, and `007` or `no` can be the name of a body.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from linkwork.errors import ModelError
from linkwork.formats.text import FileError, read_text, refusal
from linkwork.formats.yaml.keywords import meanings

MOST_DEPTH = 32
MOST_VALUES = 10_000_000
MOST_ALIASED_VALUES = 5_000_000

_NULLS = ("", "~", "null", "Null", "NULL")
_PLAIN_TAGS = {f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "seq", "map")}
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")

Place = Sequence[str | int]
"""The keys and indices that lead from the top of a document to a value."""


class _Mapping(dict[str, Any]):
    __slots__ = ("lines",)
    lines: dict[str, int]


class _List(list[Any]):
    __slots__ = ("lines",)
    lines: list[int]


class Document:
    """One YAML file: `root` holds dicts, lists, strings and `None`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Spaces that are pasted from a web page look like any other.
        self._text = read_text(path).replace("\u00a0", " ")
        self._anchors: dict[str, tuple[Any, int]] = {}  # the value, and how many it holds
        self._count = 0
        self._aliased = 0
        self.root = self._parse()

    def line(self, place: Place) -> int:
        """The line of a value, or of the nearest thing around it if it is left out."""
        return self._find(place)[1]

    def _find(self, place: Place) -> tuple[Any, int]:
        node, line = self.root, 1
        for step in place:
            if isinstance(node, _Mapping) and (key := _spelling(node, str(step))) is not None:
                node, line = node[key], node.lines[key]
            elif isinstance(node, _List) and isinstance(step, int) and step < len(node):
                node, line = node[step], node.lines[step]
            else:
                return None, line
        return node, line

    def source(self, line: int) -> str:
        """The text of a line."""
        return "".join(self._text.split("\n", line)[line - 1 : line])

    def error(self, place: Place, message: str) -> FileError:
        """An error that gives the file and the line of a value."""
        return refusal(self.path, self.line(place), message)

    @contextmanager
    def blame(self, *place: str | int) -> Iterator[None]:
        """Give the file and the line to every `ModelError` from the block that has none.

        The line is that of the first key of the entry that the message names, or the entry's own.
        """
        try:
            yield
        except FileError:
            raise
        except ModelError as error:
            raise self.error(self._named(place, str(error)), str(error)) from None

    def _named(self, place: Place, message: str) -> Place:
        reason = re.sub(r"'[^']*'", "", message).split(". ")[0]
        reason = reason.replace("formula", "expression force torque motion value")
        entries = [(place, self._find(place)[0])]
        for outer, node in entries:  # the entry, and then its drives and the like
            if isinstance(node, _Mapping) and len(outer) < len(place) + 2:
                entries += [((*outer, key), value) for key, value in node.items()]
        for word in re.findall(r"\w{3,}", reason):
            for outer, node in entries if word not in ("type", "body") else ():
                if isinstance(node, _Mapping) and _spelling(node, word) is not None:
                    return (*outer, word)
        return place

    def _parse(self) -> Any:
        if control := _CONTROL.search(self._text):
            raise self._refuse(
                self._text.count("\n", 0, control.start()) + 1,
                f"the control character {control.group()!r} cannot stand in a model. "
                "Remove it, or save the file as UTF-8 text.",
            )
        if re.match(r"\s*<[?!a-zA-Z]", self._text):
            raise self._refuse(1, "this is XML, and the file was read as a YAML model.")
        stream = YAML(typ="safe").parse(self._text)
        root = None
        try:
            for event in stream:
                if isinstance(event, events.DocumentStartEvent):
                    value = self._value(next(stream), stream, 0)
                    if root is not None and value is not None:
                        raise self._refuse(
                            _line(event), "a second document starts here. A file holds one model."
                        )
                    root = root if value is None else value
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except (YAMLError, AssertionError) as error:  # ruamel asserts the %YAML version
            raise self._refuse(1, f"this is not valid YAML: {error}") from None
        return root

    def _value(self, event: Any, stream: Iterator[Any], depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        if event.ctag is not None and event.tag not in _PLAIN_TAGS:
            raise self._refuse(_line(event), f"the tag {event.tag!r} has no meaning in a model.")
        if depth > MOST_DEPTH:
            raise self._refuse(_line(event), f"values are nested more than {MOST_DEPTH} deep.")
        before = self._count
        self._count += 1
        if self._count - self._aliased > MOST_VALUES:
            raise self._refuse(_line(event), f"a model may hold at most {MOST_VALUES:,} values.")
        value: Any
        if isinstance(event, events.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, events.SequenceStartEvent):
            value = self._list(stream, depth + 1)
        else:
            value = self._mapping(stream, depth + 1)
        if event.anchor is not None:
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._refuse(
                _line(event), f"the alias *{event.anchor} has no complete &{event.anchor} above it."
            )
        value, count = self._anchors[event.anchor]
        self._count += count
        self._aliased += count
        if self._aliased > MOST_ALIASED_VALUES:
            raise self._refuse(
                _line(event), f"aliases stand for more than {MOST_ALIASED_VALUES:,} values."
            )
        return value

    def _list(self, stream: Iterator[Any], depth: int) -> _List:
        items = _List()
        items.lines = []
        while not isinstance(event := next(stream), events.SequenceEndEvent):
            items.lines.append(_line(event))
            items.append(self._value(event, stream, depth))
        return items

    def _mapping(self, stream: Iterator[Any], depth: int) -> _Mapping:
        mapping = _Mapping()
        mapping.lines = {}
        merged: list[tuple[Any, int]] = []
        while not isinstance(event := next(stream), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._refuse(_line(event), "a key must be a plain name.")
            key, line = event.value, _line(event)
            value = self._value(next(stream), stream, depth)
            if key == "<<" and not event.style:
                merged += [(v, line) for v in (value if isinstance(value, list) else [value])]
            elif key in mapping:
                raise self._refuse(
                    line,
                    f"duplicate key {key!r}, first given on line {mapping.lines[key]}. "
                    + (self.hint(line) * key[:1].isdigit() or "Rename or remove one."),
                )
            else:
                mapping[key], mapping.lines[key] = value, line
        for other, line in merged:
            if not isinstance(other, _Mapping):
                raise self._refuse(line, "`<<` takes a mapping, or a list of them.")
            for key in (key for key in other if key not in mapping):
                mapping[key], mapping.lines[key] = other[key], other.lines[key]
        return mapping

    def hint(self, line: int) -> str:
        """Advice for a line that YAML reads otherwise than it looks, else nothing."""
        source = self.source(line)
        if re.search(r"""[\[{][^"'#]*\w\([^)]*,""", source):
            return "Inside [] or {}, a formula with a comma needs quotes."
        if re.search(r":\s+#[0-9a-fA-F]{3}", source):
            return "Put a colour in quotes, since # starts a comment."
        if found := re.search(r"(?<![\w.])(\d+),(\d+)(?![\d.])", source.partition("#")[0]):
            return f"If {found.group()} has a decimal comma, write {found[1]}.{found[2]}."
        return ""

    def _syntax_error(self, error: MarkedYAMLError) -> FileError:
        line = error.problem_mark.line + 1
        opened = error.context_mark.line + 1 if error.context_mark else line
        source = self.source(line)
        if "\t" in source[: len(source) - len(source.lstrip())]:
            return self._refuse(line, "this line is indented with a tab. YAML needs spaces.")
        if source.startswith("```"):
            return self._refuse(line, "this line is a Markdown code fence. Remove it.")
        message = f"this is not valid YAML: {error.problem}"
        if "cannot start any token" in error.problem:
            column = error.problem_mark.column
            message = f"text that starts with {source[column : column + 1]!r} needs quotes"
        if error.context and opened != line:
            message += f" ({error.context} that starts on line {opened})"
        if "unexpected ':'" in error.problem:
            message += ". Put a space after a key's colon, and quotes around text that has one"
        return self._refuse(line, f"{message}. {self.hint(opened)}".rstrip())

    def _refuse(self, line: int, message: str) -> FileError:
        return refusal(self.path, line, message)


def _spelling(mapping: _Mapping, key: str) -> str | None:
    """How a mapping spells a key of the schema, if it has it."""
    return key if key in mapping else next((k for k in mapping if key in meanings(k)), None)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
