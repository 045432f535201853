"""Channels over time, with a pair of axes for each unit."""

from __future__ import annotations

import fnmatch
import io
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.results import Result
from linkwork.model.results.channels import unknown_channel
from linkwork.model.results.writing import whole_file
from linkwork.view import units

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp")
MOST_LINES = 1000
MOST_NAMED = 12  # in one legend
_LONGEST = 48  # letters of a name


def matching(who: str, wanted: Iterable[Any], known: Collection[str]) -> list[str]:
    """The channels that names and patterns stand for, in the order asked for."""
    chosen: dict[str, None] = {}
    for each in wanted:
        for pattern in each if isinstance(each, list | tuple) else [each]:
            if not isinstance(pattern, str):
                raise checks.refusal(
                    who, "a channel", "a name, or a pattern such as 'rod.R_*'", pattern
                )
            chosen |= dict.fromkeys(_matches(pattern, known))
    if not chosen:
        raise ModelError(f"{who}: name a channel. {checks.suggestion('', list(known)[1:])}")
    if len(chosen) > MOST_LINES:
        raise ModelError(f"{who}: that is {len(chosen):,} channels. Choose at most {MOST_LINES:,}.")
    return list(chosen)


def _matches(pattern: str, known: Collection[str]) -> list[str]:
    """Letter case counts, unless nothing is found then."""
    if pattern in known:
        return [pattern]
    for same in (str, str.casefold):
        if found := [
            name for name in known if name != "t" and fnmatch.fnmatchcase(same(name), same(pattern))
        ]:
            return found
    raise unknown_channel(pattern, known)


def file_format(who: str, path: Any) -> str:
    suffix = Path(path).suffix.lower()[1:] if isinstance(path, str | os.PathLike) else None
    if suffix not in FORMATS:
        wanted = f"a path that ends in one of {', '.join('.' + each for each in FORMATS)}"
        raise checks.refusal(who, "the picture", wanted, path if suffix is None else str(path))
    return suffix


def plot(result: Result, wanted: Sequence[Any], path: str | os.PathLike[str] | None) -> Figure:
    """As `Result.plot`."""
    names = matching("plot", wanted or result.channels[1:], dict.fromkeys(result))
    if path is None:
        return show(result, names, result)
    return save(result, names, result, path)


def save(
    result: Result, names: list[str], known: Collection[str], path: str | os.PathLike[str]
) -> Figure:
    kind, figure = file_format("plot", path), drawn(result, names, known)
    picture = encoded(figure, kind)
    with whole_file(path) as stream:
        stream.buffer.write(picture)
    return figure


def encoded(figure: Figure, kind: str, dpi: int = 150) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=dpi)
    return picture.getvalue()


def has_screen() -> bool:
    from matplotlib import pyplot

    figure = pyplot.figure()
    pyplot.close(figure)
    return figure.canvas.required_interactive_framework is not None


def show(result: Result, names: list[str], known: Collection[str]) -> Figure:
    """In a window if there is a screen. A notebook shows it at the end of the cell."""
    from matplotlib import pyplot

    figure = drawn(result, names, known, pyplot.figure())
    if figure.canvas.required_interactive_framework:
        pyplot.show()
    elif "inline" in pyplot.get_backend():
        # As the value of a cell it is shown anyway, and pyplot must not show it a second time.
        vars(figure)["_repr_mimebundle_"] = lambda **_: pyplot.close(figure)
    return figure


def drawn(
    result: Result, names: list[str], known: Collection[str], figure: Figure | None = None
) -> Figure:
    """`known` are all the channels of the run, which help to tell a unit."""
    from matplotlib.figure import Figure

    groups = defaultdict(list)
    for name in names:
        groups[units.unit(name, known, result._world)].append(name)
    figure = figure or Figure()
    figure.set_size_inches(8.5, 1.6 + 2.3 * len(groups))
    figure.set_layout_engine("constrained")
    column = figure.subplots(len(groups), sharex=True, squeeze=False)[:, 0]
    for axes, (unit, group) in zip(column, groups.items(), strict=True):
        _fill(axes, result, group, unit)
    column[-1].set_xlabel("t [s]")
    figure.align_ylabels()
    return figure


def _fill(axes: Axes, result: Result, names: list[str], unit: str) -> None:
    """No name is read as markup: `$x$` is no formula, and a leading `_` does not hide a line."""
    times, marker = result["t"], "o" if len(result) == 1 else ""
    lines = [
        axes.plot(times, result[name], marker=marker, linewidth=1.4, label=name)[0]
        for name in names
    ]
    quantities = {units.split(name)[1] for name in names}
    if len(quantities) > 1:
        quantities = {re.sub(r"_[xyz]$", "", quantity) for quantity in quantities}
    shared = quantities.pop() if len(quantities) == 1 else ""
    axes.set_ylabel(units.label(_short(shared), unit), parse_math=False, usetex=False)
    axes.grid(alpha=0.3)
    axes.margins(x=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    named = lines[:MOST_NAMED]
    legend = axes.legend(
        named,
        ["-"] * len(named),
        title=f"{len(named)} of {len(lines)}" if len(lines) > len(named) else None,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
    )
    for label, name in zip(legend.get_texts(), names, strict=False):
        label.set(text=_short(name), parse_math=False, usetex=False)


def _short(name: str) -> str:
    name = checks.printable(name)
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST // 2]}…{name[-_LONGEST // 2 :]}"
