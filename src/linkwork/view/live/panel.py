"""The controls beside the picture."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from linkwork.errors import ModelError
from linkwork.model.checks import listing, printable
from linkwork.view import text
from linkwork.view.drawing import colors
from linkwork.view.drawing.cast import State
from linkwork.view.drawing.parts import Layer
from linkwork.view.live.chart import Chart
from linkwork.view.live.knobs import Knob
from linkwork.view.live.orders import Orders
from linkwork.view.live.player import Player

if TYPE_CHECKING:
    from viser import GuiApi

    from linkwork.model.world import World

SPEEDS = (0.001, 0.01, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
MOST_UNFOLDED = 12  # sliders
_NOTE = '<div style="font-size:.8em;padding:0 1em .6em;color:{}">{}</div>'


class Panel:
    def __init__(self, gui: GuiApi, orders: Orders, player: Player, world: World) -> None:
        self._gui, self._orders, self._player = gui, orders, player
        self.hidden: set[Layer] = set()
        self._refusal = ""
        self._add_transport()
        self._sliders = self._add_sliders(player.timeline.knobs)
        self._chart = Chart(gui, orders, player, world)
        self._add_layers()

    def _add_transport(self) -> None:
        gui, orders, player = self._gui, self._orders, self._player
        self._play = gui.add_button("Pause")
        orders.on_click(self._play, player.toggle)
        orders.on_click(gui.add_button("Reset", color="gray"), player.reset)
        self._tick = _step(10 * player.speed)
        self._time: Any = gui.add_slider("Time [s]", 0.0, 1.0, self._tick, 0.0, marks=())
        orders.on_change(self._time, player.scrub)
        speeds = {
            f"{each:g}\N{MULTIPLICATION SIGN}": each for each in sorted({*SPEEDS, player.speed})
        }
        now = next(label for label, speed in speeds.items() if speed == player.speed)
        choice = gui.add_dropdown("Speed", list(speeds), initial_value=now)
        orders.on_change(choice, lambda label: setattr(player, "speed", speeds[label]))
        self._legend, self._trouble = gui.add_html(""), gui.add_html("")

    def _add_sliders(self, knobs: list[Knob]) -> list[Any]:
        if not knobs:
            return []
        with self._gui.add_folder("Drives", expand_by_default=len(knobs) <= MOST_UNFOLDED):
            return [self._add_slider(knob) for knob in knobs]

    def _add_slider(self, knob: Knob) -> Any:
        step = _step(knob.upper - knob.lower)
        lower, upper = step * math.floor(knob.lower / step), step * math.ceil(knob.upper / step)
        slider = self._gui.add_slider(
            printable(knob.label),
            lower,
            max(upper, lower + step),
            step,
            lower,
            marks=(),
            hint=printable(knob.meaning),
            disabled=knob.write is None,
        )
        self._orders.on_change(slider, partial(self._turn, knob))
        return slider

    def _turn(self, knob: Knob, value: float) -> None:
        try:
            self._player.turn(knob, value)
            self._refusal = ""
        except ModelError as error:
            self._refusal = str(error)

    def _add_layers(self) -> None:
        gui, artist = self._gui, self._player.artist
        with gui.add_folder("Show", expand_by_default=False):
            for layer in Layer:
                self._orders.on_change(
                    gui.add_checkbox(layer.value, True), partial(self._show, layer)
                )
            size = gui.add_slider(
                "Arrow size", -3.0, 3.0, 0.1, 0.0, marks=(), hint="A power of ten"
            )
        self._orders.on_change(size, lambda power: setattr(artist, "magnification", 10.0**power))

    def _show(self, layer: Layer, shown: bool) -> None:
        (self.hidden.discard if shown else self.hidden.add)(layer)

    def refresh(self) -> None:
        """Show the player's state."""
        player, frames = self._player, self._player.timeline.frames
        frame, tick = player.frame, self._tick
        self._play.label = "Pause" if player.playing else "Play"
        self._time.min = tick * math.floor(frames[0].moment.time / tick)
        self._time.max = max(tick * math.ceil(frames[-1].moment.time / tick), self._time.min + tick)
        self._time.value = frame.moment.time
        for slider, value in zip(self._sliders, frame.settings, strict=True):
            if slider.visible != (there := not math.isnan(value)):
                slider.visible = there
            if there:
                slider.value = value
        self._legend.content = _NOTE.format("gray", text.legend(player.artist))
        lines = "<br>".join(map(text.markup, filter(None, self._troubles())))
        self._trouble.content = lines and _NOTE.format(colors.css(colors.BROKEN), lines)
        self._chart.refresh()

    def _troubles(self) -> tuple[str, ...]:
        frame, timeline = self._player.frame, self._player.timeline
        ties = frame.moment.cast.ties
        broken = listing(ties[i].name for i in (frame.moment.states == State.BROKEN).nonzero()[0])
        failure = timeline.failure if frame is timeline.frames[-1] else None
        return broken and f"Broken: {broken}", str(failure or ""), self._refusal


def _step(span: float) -> float:
    """A power of ten, of which some hundreds fill the span."""
    return float(10.0 ** math.floor(math.log10((span or 1.0) / 200)))
