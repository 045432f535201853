"""Reads a result file, as `Result.to_csv` wrote it or as a spreadsheet saved it again."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linkwork.formats.tables import Table
from linkwork.formats.text import read_lines, refusal
from linkwork.model.results import Result
from linkwork.model.results.writing import channel_of

_TIME = re.compile(r"(t|time)( ?[\[(]s[\])])?", re.IGNORECASE)


class ResultFile:
    """The header is read at once, and the rows only for the channels that are wanted."""

    def __init__(self, path: Path) -> None:
        self._path, self._table = path, Table(path, read_lines(path), key=_TIME)
        for line, cells in reversed(self._table.headings):
            if times := [place for place, cell in enumerate(cells) if _TIME.fullmatch(cell)]:
                self._line = line
                break
        else:
            raise refusal(path, None, "no column is headed 't'. Give a file that a run wrote.")
        if self._table.width > len(cells):
            raise refusal(
                path,
                self._line,
                f"this header has {len(cells)} cells, and the first row has {self._table.width}. "
                "Between commas, write decimals with a point.",
            )
        self.channels: dict[str, list[int]] = {"t": times[:1]}  # with their places
        for place, cell in enumerate(cells):
            if cell and place != times[0]:
                self.channels.setdefault(channel_of(cell), []).append(place)

    def read(self, channels: Sequence[str]) -> Result:
        """It can be called once."""
        names = list(dict.fromkeys(("t", *channels)))
        for name in names:
            if len(self.channels[name]) > 1:
                raise refusal(
                    self._path, self._line, f"two columns are headed {name!r}. Rename one."
                )
        places = [self.channels[name][0] for name in names]
        columns = self._table.numbers(places, gaps={*places[1:]})
        return Result(names, np.array(columns).T, ())
