"""The section `checks`: what a model's mass and results must agree with."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkwork.formats.yaml.bodies import relative_path
from linkwork.formats.yaml.document import Document
from linkwork.formats.yaml.values import dotted
from linkwork.model import checks


def checked(section: Mapping[str, Any], document: Document) -> dict[str, Any]:
    """The section, with the whole path of each file. Those are read when a run is checked."""
    entries: dict[tuple[Any, ...], Any] = {("mass",): section["mass"]} if "mass" in section else {}
    for key in ("values", "curves"):
        entries |= {(key, index): entry for index, entry in enumerate(section.get(key, ()))}
    for place, reference in entries.items():
        with document.blame("checks", *place):
            who = dotted(("checks", *place))
            checks.non_negative(who, "tolerance", reference["tolerance"])
            for key in reference.keys() & {"total", "time", "value"}:
                checks.finite(who, key, reference[key])
        if "file" in reference:
            file = document.path.parent / reference["file"].replace("\\", "/")
            reference["file"] = Path(os.path.abspath(file))
    return {key: value for key, value in section.items() if value}


def entry(section: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The section, for a file in `folder`."""
    curves = [c | {"file": relative_path(c["file"], folder)} for c in section.get("curves", ())]
    return {**section, **({"curves": curves} if curves else {})}
