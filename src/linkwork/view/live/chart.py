"""The part of the panel that plots a channel."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkwork.model.checks import printable
from linkwork.view import units
from linkwork.view.drawing import colors
from linkwork.view.live.orders import Orders
from linkwork.view.live.player import Player

if TYPE_CHECKING:
    from viser import GuiApi

    from linkwork.model.world import World

FRAMES = 600  # that are plotted, up to the one that is shown
_WORLD = "(world)"


class Chart:
    """A channel is chosen in two steps, since a world has thousands."""

    def __init__(self, gui: GuiApi, orders: Orders, player: Player, world: World) -> None:
        self._gui, self._player, self._world = gui, player, world
        self._timeline = player.timeline
        self._listed: list[str] = []
        self._owners: dict[str, dict[str, str]] = {_WORLD: {"energy": "energy"}}
        self._folder = gui.add_folder("Plot")
        with self._folder:
            self._owner: Any = gui.add_dropdown("Of", list(self._owners))
            self._quantity: Any = gui.add_dropdown("Channel", list(self._owners[_WORLD]))
        orders.on_change(self._owner, self._choose_owner)
        orders.on_change(self._quantity, self._choose)
        self._plot: Any = None
        self._list_channels()
        moving = (name for name in self._listed if name.endswith((".position", ".R_z", ".R_y")))
        if first := max(moving, key=lambda name: name.endswith(".position"), default=None):
            owner, quantity = map(printable, units.split(first))
            self._choose_owner(owner, quantity)
        else:
            self._choose_owner(_WORLD, "energy")

    def _list_channels(self) -> None:
        if self._timeline.channels and self._listed != self._timeline.channels:
            self._listed, self._owners = self._timeline.channels, {_WORLD: {}}
            for name in self._listed[1:]:
                owner, quantity = map(printable, units.split(name))
                self._owners.setdefault(owner or _WORLD, {})[quantity] = name
            self._owner.options = list(self._owners)

    def _choose_owner(self, owner: str, quantity: str | None = None) -> None:
        """The quantity stays, if this owner has it too."""
        if known := self._owners.get(owner):
            quantity = quantity or self._quantity.value
            self._owner.value, self._quantity.options = owner, list(known)
            self._choose(quantity if quantity in known else next(iter(known)))

    def _choose(self, quantity: str) -> None:
        if name := self._owners[self._owner.value].get(quantity):
            self._quantity.value, self._timeline.plotted = quantity, name
            unit = units.unit(name, self._listed, self._world)
            if self._plot:
                self._plot.remove()
            line = {"label": quantity, "stroke": colors.css(colors.BODIES[0]), "width": 2}
            axes: list[dict[str, Any]] = [
                {"label": "t [s]", "size": 30},
                {"label": units.label(quantity, unit), "size": 56},
            ]
            options: dict[str, Any] = {
                "series": ({"label": "t"}, line | {"points": {"show": False}}),
                "axes": tuple(
                    axis | {"labelSize": 18, "labelFont": "12px sans-serif"} for axis in axes
                ),
                "scales": {"x": {"time": False}},
                "padding": (12, 14, 0, 0),
            }
            with self._folder:
                self._plot = self._gui.add_uplot(self._data(), aspect=1.7, **options)

    def _data(self) -> Any:
        index = self._player.index
        return self._timeline.series(max(0, index - FRAMES), index)

    def refresh(self) -> None:
        self._list_channels()
        self._plot.data = self._data()
