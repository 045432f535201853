"""The process that runs xacrodoc. It answers with rows of elements, or with an error's message.

Xacro is handed our reader, so that its files meet the same limits as all others. Each element's
first child is a processing instruction that says where it was written, and that macros copy.
"""

import contextlib
import os
import pickle
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.dom import minidom

import xacro
import xacrodoc

from linkwork.errors import ModelError
from linkwork.formats.robots import xml
from linkwork.formats.robots.paths import Packages
from linkwork.formats.text import FileError, refusal
from linkwork.model import checks

MOST_MEMORY = 2 * 2**30  # beyond what the process starts with


class Arguments(dict[str, str]):
    """Remembers which ones the file asks for."""

    asked: set[str]

    def __contains__(self, name: object) -> bool:
        self.asked.add(str(name))
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        self.asked.add(name)
        return super().__getitem__(name)


def _document(path: Path) -> minidom.Document:
    document = minidom.Document()
    parents: list[Any] = [document]
    for depth, element in xml.read(path).walk():
        node = document.createElement(element.tag)
        for name, value in element.attributes.items():
            node.setAttribute(name, value)
        node.appendChild(document.createProcessingInstruction("at", f"{element.line} {path}"))
        parents[depth].appendChild(node)
        parents[depth + 1 :] = [node]
    return document


def _parse(text: object, filename: str | None = None) -> minidom.Document:
    *outer, name = xacro.filestack
    if os.path.realpath(name) in map(os.path.realpath, outer):
        raise ModelError(f"the includes form a cycle: {' -> '.join(xacro.filestack)}.")
    if outer and not os.path.isfile(name):  # an optional include looks for this error
        xacro.filestack.pop()
        raise xacro.XacroException("there is no file to include:", exc=OSError(name))
    return _document(Path(name))


def _place(node: Any) -> tuple[Path, int] | None:
    mark = getattr(node, "firstChild", None)
    if not isinstance(mark, minidom.ProcessingInstruction):
        return None
    line, _, path = mark.data.partition(" ")
    return Path(path), int(line)


def _rows(root: Any, path: Path) -> Iterator[tuple[Any, ...]]:
    stack = [(0, root)]
    while stack:
        depth, node = stack.pop()
        yield depth, node.tagName, dict(node.attributes.items()), *(_place(node) or (path, 1))
        inner = [child for child in node.childNodes if isinstance(child, minidom.Element)]
        stack += [(depth + 1, child) for child in reversed(inner)]


def _expand(path: Path, packages: Packages, given: dict[str, str]) -> list[tuple[Any, ...]]:
    find_installed = xacrodoc.packages.get_path

    def find(name: str) -> str:
        for folder in (tried := packages.folders(name)):
            if os.path.isdir(folder):
                return str(folder)
        with contextlib.suppress(xacrodoc.packages.PackageNotFoundError):
            return str(find_installed(name))
        raise ModelError(
            f"there is no package {name!r}. Give its folder with packages={{{name!r}: ...}}. "
            "Paths tried:" + "".join(f"\n  {folder}" for folder in tried)
        )

    xacrodoc.packages.get_path, xacro.parse = find, _parse
    xacro.init_stacks(str(path))
    arguments = Arguments(given)
    arguments.asked = set()
    document = xacrodoc.XacroDoc.from_string("", subargs=arguments, resolve_packages=False).dom
    for name in sorted(given.keys() - arguments.asked):
        hint = checks.suggestion(name, sorted(arguments.asked))
        raise refusal(path, None, f"there is no xacro argument {name!r}. {hint}")
    return list(_rows(document.documentElement, path))


def _explained(error: Exception, path: Path) -> str:
    """The message, at the element that xacro was working on."""
    if isinstance(error, FileError):
        return str(error)
    place: tuple[Path, int | None] = (path, None)
    for frame, _ in traceback.walk_tb(error.__traceback__):
        place = _place(frame.f_locals.get("node")) or place
    if isinstance(error, RecursionError | MemoryError):
        return str(refusal(*place, "it expands without end. Look for a macro that calls itself."))
    cause = getattr(error, "exc", None)
    message = str(cause) if isinstance(cause, ModelError) else " ".join(str(error).split())
    return str(refusal(*place, message))


def _limit_memory() -> None:
    with contextlib.suppress(ImportError, OSError, ValueError):  # where the system cannot
        import resource

        pages = int(Path("/proc/self/statm").read_text().split()[0])
        most = pages * resource.getpagesize() + MOST_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def main() -> None:
    path, packages, arguments = pickle.load(sys.stdin.buffer)
    _limit_memory()
    answer: object
    try:
        with contextlib.redirect_stdout(sys.stderr):
            answer = _expand(path, packages, arguments)
    except Exception as error:  # an expression can fail in any way that Python can
        answer = _explained(error, path)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
