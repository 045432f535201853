"""Writes a world as a YAML model.

The layout is fixed here: a line for each key of an entry, with numbers that read back to the same
bits.
"""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.text import MOST_BYTES
from linkwork.formats.yaml import contents, references, schema, solvers
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.joints import softness_entry
from linkwork.formats.yaml.keywords import FORMAT_VERSION
from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model.reports import warn
from linkwork.model.results.writing import whole_file
from linkwork.model.world import World

_PLAIN = re.compile(r"(?!(null|true|false|yes|no|on|off|y|n)$)[a-z_][a-z0-9_]*", re.I | re.ASCII)
_LONGEST_PLAIN_KEY = 200  # characters; YAML looks only so far ahead for a key's colon
_SPINS = ("angular_velocity", "inertia", "angles", "torque", "applied_torque", "root_torque")
_EMPTY: dict[str, Any] = {
    **{key: {} for key in (*schema.SECTIONS, "joint_defaults", "checks") if key != "bodies"},
    "ground": {"shapes": []},
}


def write(world: World, path: Path) -> None:
    held = contents.describe(world, path.parent)
    settings = world._settings
    model = {
        "format_version": FORMAT_VERSION,
        "model": settings.name or path.stem,
        "dimensions": 2 if world._space.flat else None,
        "gravity": world.gravity.tolist(),
        "time": world.time or None,
        "solver": solvers.solver_entry(world),
        "joint_defaults": {
            key: value if isinstance(value, float) else softness_entry(value)
            for key, value in world.joint_defaults.items()
        },
        **(_flattened(held, "") if world._space.flat else held),
        "checks": references.entry(settings.checks, path.parent),
    }
    with whole_file(path) as stream:
        stream.writelines(_block(without_defaults(model, _EMPTY), ""))
    if path.stat().st_size > MOST_BYTES:
        warn(f"{path} is saved, but is over the {MOST_BYTES >> 20} MB that `load` reads.")


def _flattened(value: Any, key: str) -> Any:
    """With the numbers of a 2D file in place of the model's vectors and quaternions."""
    if isinstance(value, Quat):
        return 2.0 * math.atan2(value.z, value.w)
    if isinstance(value, Vec3) and key not in ("gain", "bias"):
        return value.z if key in _SPINS else value[:2]
    if isinstance(value, dict):
        meant: dict[str, str] = {"vector": "torque"} if value.get("type") == "torque" else {}
        return {k: _flattened(part, meant.get(k) or k) for k, part in value.items()}
    return [_flattened(part, key) for part in value] if isinstance(value, list) else value


def _block(mapping: Mapping[str, Any], indent: str) -> Iterator[str]:
    """Sections and their entries get a line for each key, and shapes one each."""
    for key, value in mapping.items():
        name = _text(key)
        head = f"{name}:" if len(name) <= _LONGEST_PLAIN_KEY else f"? {name}\n{indent}:"
        if isinstance(value, dict) and value and len(indent) < 4:
            yield f"{indent}{head}\n"
            yield from _block(value, indent + "  ")
        elif key in ("shapes", "values", "curves") and isinstance(value, list):
            yield f"{indent}{head}\n"
            yield from (f"{indent}  - {_flow(shape)}\n" for shape in value)
        else:
            yield f"{indent}{head} {_flow(value)}\n"


def _flow(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else repr(value).replace("inf", ".inf")
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_text(str(k))}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return str(value).lower()


def _text(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    if re.search("[\ud800-\udfff]", text):
        raise ModelError(f"{text!r} cannot be saved, as it is not valid Unicode. Use another name.")
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{ord(character):08x}"
