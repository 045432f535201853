"""Finds the files that a robot file names, and ROS packages without ROS."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from linkwork.errors import ModelError
from linkwork.model import checks

_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)://(.*)", re.DOTALL)
_PACKAGE_NAME = re.compile(rb"<name>\s*([^<\s]+)\s*</name>")
_MANIFEST_BYTES = 2**16


class Packages:
    """Where `package://name/...` may be: the caller's word, near the file, or where ROS looks."""

    def __init__(self, model: Path, given: Any = None) -> None:
        self._named: dict[str, Path] = {}
        self._roots: list[Path] = []
        if isinstance(given, Mapping):
            self._named = {str(name): _folder(place) for name, place in given.items()}
        elif isinstance(given, list | tuple):
            self._roots = [_folder(place) for place in given]
        elif given is not None:
            self._roots = [_folder(given)]
        near = (*Path(os.path.abspath(model)).parents, *Path(os.path.realpath(model)).parents)
        self._roots += dict.fromkeys(near)
        self._roots += _from_environment("ROS_PACKAGE_PATH")
        self._roots += [prefix / "share" for prefix in _from_environment("AMENT_PREFIX_PATH")]
        self._roots.append(Path(sys.prefix, "share"))
        self._manifests = {root: _name_in_manifest(root) for root in self._roots}

    def folders(self, name: str) -> list[Path]:
        """Every folder that could be the package, the likeliest first."""
        if name in self._named:
            return [self._named[name]]
        return list(dict.fromkeys(self._candidates(name)))

    def _candidates(self, name: str) -> Iterator[Path]:
        for root in self._roots:
            yield root if name in (root.name, self._manifests[root]) else root / name

    def find(self, reference: str, *folders: Path) -> Path:
        """The file of a URI, or of a path that is relative to one of the folders."""
        text, remedy = reference.strip().replace("\\", "/"), "Correct the path"
        scheme, rest = match.groups() if (match := _SCHEME.fullmatch(text)) else ("file", text)
        rests = dict.fromkeys((rest, unquote(rest)))
        if scheme.lower() in ("package", "model"):
            name = rest.lstrip("/").partition("/")[0]
            inner = [rest.lstrip("/").partition("/")[2] for rest in rests]
            tried = [package / path for package in self.folders(name) for path in inner]
            remedy = f"Give the package's folder with packages={{{name!r}: ...}}"
        elif scheme.lower() == "file":
            tried = [folder / rest for folder in dict.fromkeys(folders) for rest in rests]
        else:
            raise ModelError(f"{reference!r} is not a local file. Download it, and give its path.")
        if found := first_file(tried):
            return found
        paths = "".join(f"\n  {path}" for path in tried)
        raise ModelError(f"there is no file {reference!r}. {remedy}. Paths tried:{paths}")


def first_file(tried: Iterable[Path]) -> Path | None:
    """Files that were written on Windows may name each other in another letter case."""
    paths = list(tried)
    exact = next((path for path in paths if os.path.isfile(path)), None)
    return exact or next(filter(None, map(_in_any_case, paths)), None)


def _in_any_case(path: Path) -> Path | None:
    found = Path(path.anchor)
    for part in path.parts[bool(path.anchor) :]:
        if not os.path.exists(found / part):
            try:
                (part,) = [name for name in os.listdir(found) if name.lower() == part.lower()]
            except (OSError, ValueError):
                return None
        found /= part
    return found if os.path.isfile(found) else None


def _folder(place: Any) -> Path:
    if not isinstance(place, str | os.PathLike) or not os.path.isdir(place):
        wanted = "a folder, a list of folders, or a dict of them by package"
        raise checks.refusal("load", "packages", wanted, place, "Each must exist.")
    return Path(os.path.abspath(place))


def _from_environment(variable: str) -> list[Path]:
    return [Path(part) for part in os.environ.get(variable, "").split(os.pathsep) if part]


def _name_in_manifest(folder: Path) -> str | None:
    if not os.path.isfile(manifest := folder / "package.xml"):
        return None
    try:
        with manifest.open("rb") as file:
            match = _PACKAGE_NAME.search(file.read(_MANIFEST_BYTES))
    except OSError:
        return None
    return match[1].decode(errors="replace") if match else None
