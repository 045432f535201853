"""Expands xacro in a process of its own, since xacro keeps global state and may never finish."""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from linkwork.formats.robots.paths import Packages
from linkwork.formats.robots.xml import Element, Tree
from linkwork.formats.text import FileError, refusal
from linkwork.model import checks

MOST_SECONDS = 60.0


def expand(path: Path, packages: Packages, parameters: Any) -> Element:
    """The expanded root. Each element has the file and line at which it was written."""
    request = pickle.dumps((path, packages, _arguments(parameters)))
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "linkwork.formats.robots.xacro_process"],
            input=request,
            capture_output=True,
            timeout=MOST_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    except subprocess.TimeoutExpired:
        message = f"xacro did not finish in {MOST_SECONDS:g} s. Look for a macro that never ends."
        raise refusal(path, None, message) from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise refusal(path, None, f"xacro failed: {last or 'it was stopped'}")
    if isinstance(answer := pickle.loads(done.stdout), str):
        raise FileError(answer)
    tree = Tree()
    for depth, *fields in answer:
        tree.add(depth, Element(*fields))
    return tree.open[0]


def _arguments(parameters: Any) -> dict[str, str]:
    given = {} if parameters is None else parameters
    if not isinstance(given, Mapping) or not all(
        isinstance(value, str | Real | os.PathLike) for value in given.values()
    ):
        raise checks.refusal("load", "parameters", "a dict of numbers, flags and text", parameters)
    return {str(k): str(v).lower() if isinstance(v, bool) else str(v) for k, v in given.items()}
