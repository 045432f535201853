"""Reads columns of numbers from a text file, as a test rig or a spreadsheet writes it."""

import csv
import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from linkwork.formats.text import read_text, refusal
from linkwork.model import checks

_SEPARATORS = ("\t", ";", "|", ",")  # the first that the rows have; else blanks
_SAMPLE = 50  # lines that decide the separator, and hold any headings
_COMMENT = re.compile(r"\s*(%|```|#(?![A-Z/0]+[!?]|N/[AV]))")  # but #REF! is a spreadsheet's error
_PLAIN = str.maketrans("\N{MINUS SIGN}\uff0d\uff0b\uff0e", "--+.")  # and full-width signs
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]  # a line's number, and its cells


def read_columns(path: Path, columns: Sequence[int | str], skipped: int = 0) -> list[list[float]]:
    """Each column is given by its heading, or by its place from 0 on.

    After `skipped` lines, the rows before the first one of numbers are headings.
    """
    table = Table(path, read_text(path).split("\n"), skipped)
    return table.numbers([_place(path, column, table.headings) for column in columns])


class Table:
    """Headings, then rows of numbers. Empty rows, and lines that start with # or %, are left out.

    The headings reach at least to the first row that has a cell like `key`.
    """

    def __init__(
        self, path: Path, lines: Iterable[str], skipped: int = 0, key: re.Pattern[str] | None = None
    ) -> None:
        kept = (
            (number, line)
            for number, line in enumerate(lines, 1)
            if number > skipped and line.strip(' \t;,|\xa0"') and not _COMMENT.match(line)
        )
        sample = list(islice(kept, _SAMPLE))
        rows = _rows(path, chain(sample, kept), _separator([line for _, line in sample]))
        head = list(islice(rows, _SAMPLE))
        keyed = (
            i + 1 for i, (_, cells) in enumerate(head) if key and any(map(key.fullmatch, cells))
        )
        after = next(keyed, 0)
        is_data = _has_number if after else _is_data
        start = next((i for i in range(after, len(head)) if is_data(head[i][1])), None)
        if start is None:
            raise refusal(
                path, None, "there are no rows of numbers. Give a table with a row a line."
            )
        while start > after and _has_number(head[start - 1][1]):  # a first row with a bad cell
            start -= 1
        self.headings, self.width = head[:start], _filled(head[start][1])
        self._path, self._rows = path, chain(head[start:], rows)

    def numbers(self, places: Sequence[int], gaps: Container[int] = ()) -> list[list[float]]:
        """The columns at these places. At those in `gaps`, a cell may be empty, NaN or infinite."""
        width = max(self.width, max(places) + 1) if gaps else self.width
        return _numbers(self._path, self._rows, places, width, gaps)


def _separator(lines: Sequence[str]) -> str | None:
    last = lines[-3:] if len(lines) > 4 else lines[-1:]  # clear of any title
    for separator in _SEPARATORS:
        if last and all(separator in line for line in last):
            blanks_too = all(re.search(r"\d +[-+.\d]", line) for line in last)
            return None if separator == "," and blanks_too else separator
    return None


def _rows(path: Path, lines: Iterable[tuple[int, str]], separator: str | None) -> Iterator[Row]:
    for number, line in lines:
        text = line if separator else " ".join(line.split())
        try:
            cells = next(csv.reader([text], delimiter=separator or " ", skipinitialspace=True))
        except csv.Error as error:
            raise refusal(path, number, f"this is not a row of a table: {error}.") from None
        yield number, [cell.strip().translate(_PLAIN) for cell in cells]


def _filled(cells: Sequence[str]) -> int:
    """How many there are, without the empty ones at the end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _has_number(cells: Sequence[str]) -> bool:
    return any(_number(cell) is not None for cell in cells)


def _is_data(cells: Sequence[str]) -> bool:
    """Whether it starts with a number or has several, even mistyped ones."""
    numeric = [bool(re.match(r"[-+(]?[.,]?\d", cell)) for cell in cells if cell]
    return any(numeric) and (numeric[0] or sum(numeric) >= 2)


def _place(path: Path, column: int | str, headings: Sequence[Row]) -> int:
    if isinstance(column, int):
        return checks.whole(path, "a column", column, least=0)
    for same in (str, str.casefold):
        for line, cells in reversed(headings):
            places = [i for i, cell in enumerate(cells) if same(cell) == same(column)]
            if len(places) > 1:
                raise refusal(path, line, f"two columns are headed {column!r}. Rename one.")
            if places:
                return places[0]
    hint = checks.suggestion(column, [cell for _, cells in headings for cell in cells])
    raise refusal(path, None, f"there is no column headed {column!r}. {hint}")


def _numbers(
    path: Path, rows: Iterable[Row], places: Sequence[int], width: int, gaps: Container[int]
) -> list[list[float]]:
    found: list[list[float]] = [[] for _ in places]
    doubtful, decimal_commas = None, False
    for line, cells in rows:
        filled = _filled(cells)
        if (len(cells) if gaps else filled) <= max(places):
            raise refusal(
                path, line, f"this row has no column {max(places)}, counted from 0. Fill it in."
            )
        if filled > width and all(_number(cell) is not None for cell in cells[width:filled]):
            raise refusal(
                path,
                line,
                f"this row has {filled} cells, and the first has {width}. Between commas, "
                "write decimals with a point.",
            )
        for column, place in zip(found, places, strict=True):
            number = _number(cell := cells[place] or "nan" * (place in gaps))
            if number is None or not (place in gaps or math.isfinite(number)):
                reason = "Leave out units, and marks between thousands." if cell else "Fill it in."
                raise refusal(path, line, f"{cell[:40]!r} is not a finite number. {reason}")
            column.append(number)
            if _GROUPED.fullmatch(cell):
                doubtful = doubtful or (line, cell)
            else:
                decimal_commas |= "," in cell
    if doubtful and not decimal_commas:
        line, cell = doubtful
        readings = f"{cell.replace(',', '.')} or {cell.replace(',', '')}"
        raise refusal(path, line, f"{cell!r} may mean {readings}. Write one of those.")
    return found
