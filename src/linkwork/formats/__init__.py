"""Model files. A file's suffix chooses its reader, and YAML is the default.

A reader is a module with `load(path, **options)` and `load_into(world, path, **options)`.
"""

import importlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from linkwork.formats.loaded import Loaded
from linkwork.model import checks, planar
from linkwork.model.articulation.keyframe import Keyframe
from linkwork.model.world import World

__all__ = ["Keyframe", "Loaded", "load", "load_into", "save"]

T = TypeVar("T")

_YAML = "linkwork.formats.yaml.reader"
_ROBOT = "linkwork.formats.robots.reader"
_READERS = dict.fromkeys((".urdf", ".xacro", ".xml", ".mjcf"), _ROBOT)


def load(path: str | os.PathLike[str], **options: Any) -> World:
    """A new world with what a model file holds."""
    file = _checked_path("load", path)
    read: Callable[..., World] = importlib.import_module(_reader(file)).load
    return _call(read, file, (file,), options)


def load_into(world: World, path: str | os.PathLike[str], **options: Any) -> Loaded:
    """Add what a model file holds to a world. A file that is refused adds nothing."""
    file = _checked_path("load", path)
    if world._space.flat and not is_yaml(file):
        raise planar.only_in_3d(f"The robot in {file.name!r}", "Load it into a World.")
    read: Callable[..., Loaded] = importlib.import_module(_reader(file)).load_into
    return _call(read, file, (world, file), options)


def save(world: World, path: str | os.PathLike[str]) -> None:
    """Write a YAML file that loads to the same world, whole or not at all."""
    from linkwork.formats.yaml.writer import write

    file = _checked_path("save", path)
    if not is_yaml(file):
        raise checks.refusal("save", "path", "that of a YAML file", str(file), "End it in .yaml.")
    write(world, file)


def is_yaml(file: Path) -> bool:
    """Whether a file is read as a YAML model."""
    return _reader(file) == _YAML


def _checked_path(who: str, path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise checks.refusal(who, "path", "a file's path", path)
    return Path(os.fsdecode(path))


def _reader(file: Path) -> str:
    return _READERS.get(file.suffix.lower(), _YAML)


def _call(read: Callable[..., T], file: Path, given: tuple[Any, ...], options: dict[str, Any]) -> T:
    parameters = inspect.signature(read).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        known = list(parameters)[len(given) :]
        for name in options:
            if name not in known:
                raise checks.unknown_option(f"Loading {file.name!r}", name, known)
    return read(*given, **options)
