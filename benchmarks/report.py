"""Figures and targets as Markdown."""

import os
import platform
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version

from linkwork.kernels.jit.target import PROCESSOR


def figure(value: float) -> str:
    """Three significant digits, with an exponent only for small numbers."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.1e}" if 0 < abs(value) < 1e-3 else f"{value:.3g}"


def setting(peers: Iterable[str]) -> str:
    """What the figures were measured with."""
    packages = ", ".join(f"{name} {_version(name)}" for name in ("linkwork", *peers))
    return (
        f"{packages}; Python {platform.python_version()} on {platform.system()}, "
        f"{PROCESSOR['cpu']} with {os.cpu_count()} cores. One thread, unless stated."
    )


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "from source"


@dataclass
class Table:
    """One group's figures, and the targets that they are held to."""

    caption: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    verdicts: list[list[str]] = field(default_factory=list)
    missed: bool = False

    def add(self, label: str, *values: float | None) -> None:
        self.rows.append([label, *("" if value is None else figure(value) for value in values)])

    def at_most(self, what: str, value: float, bound: float, unit: str) -> None:
        self._judge(what, value, f"at most {figure(bound)}", unit, value <= bound)

    def at_least(self, what: str, value: float, bound: float, unit: str) -> None:
        self._judge(what, value, f"at least {figure(bound)}", unit, value >= bound)

    def _judge(self, what: str, value: float, target: str, unit: str, met: bool) -> None:
        unit = unit if unit in ("x", "%") else f" {unit}"
        self.verdicts.append(
            [what, figure(value) + unit, target + unit, "yes" if met else "**no**"]
        )
        self.missed |= not met

    def markdown(self) -> str:
        parts = [self.caption, _grid(self.columns, self.rows)]
        if self.verdicts:
            parts.append(_grid(["Linkwork's", "measured", "target", "met"], self.verdicts))
        return "\n\n".join(parts)


def _grid(columns: list[str], rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, cells)) for cells in zip(columns, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: list[str]) -> str:
        others = map(str.rjust, cells[1:], widths[1:])
        return f"| {' | '.join([cells[0].ljust(widths[0]), *others])} |"

    return "\n".join(map(line, [columns, rule, *rows]))
