"""What a run recorded."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from linkwork.errors import LinkworkError
from linkwork.model.pose import Array, frozen
from linkwork.model.reports import Event
from linkwork.model.results.channels import unknown_channel
from linkwork.model.results.writing import write_csv
from linkwork.model.world import World

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """The rows of a run, which `World.simulate` gives. Values are in SI units and radians.

    As with a table in pandas, `len` counts the rows, and `in` and iteration go by channel.
    """

    __slots__ = ("_columns", "_events", "_values", "_world")

    def __init__(
        self,
        channels: Iterable[str],
        values: Array,
        events: Iterable[Event],
        world: World | None = None,
    ) -> None:
        self._columns = {name: column for column, name in enumerate(channels)}
        self._values, self._events = values, tuple(events)
        self._world = world  # for the shapes that a notebook shows, and for some units

    @property
    def channels(self) -> list[str]:
        """The names of the columns. The first is `t`, the world's time [s]."""
        return list(self._columns)

    @property
    def events(self) -> list[Event]:
        """All that happened during the run, in order."""
        return list(self._events)

    def __getitem__(self, channel: str) -> Array:
        """A channel's value in each row, as a read-only copy."""
        if channel not in self:
            raise unknown_channel(channel, self._columns)
        return frozen(self._values[:, self._columns[channel]])

    def __contains__(self, channel: object) -> bool:
        return isinstance(channel, str) and channel in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._values)

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a header and all rows. A file that is there is replaced whole or left as it is."""
        write_csv(path, self.channels, self._values)

    def to_pandas(self) -> Any:
        """A `DataFrame` with a column for each channel, `t` included."""
        try:
            import pandas
        except ImportError:
            raise LinkworkError("to_pandas needs pandas. Run `pip install pandas`.") from None
        return pandas.DataFrame(self._values, columns=self.channels, copy=True)

    def plot(self, *channels: str, path: str | os.PathLike[str] | None = None) -> Figure:
        """Plot channels over time, with a pair of axes for each unit. Gives matplotlib's figure.

        `channels` are names or patterns, by default all. The figure is shown, or with a `path`
        written there instead, as PNG, SVG or PDF.
        """
        figure: Figure = World._view("plots").plot(self, channels, path)
        return figure

    def _repr_html_(self) -> str:
        return str(World._view("notebook").inline(self))

    def __reduce__(self) -> Any:
        """A copy does without the world."""
        return Result, (self.channels, self._values, self._events)

    def __repr__(self) -> str:
        return f"<Result: {len(self)} rows of {len(self._columns)} channels>"
