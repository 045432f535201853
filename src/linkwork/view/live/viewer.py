"""Serves a running world to browsers on this computer."""

from __future__ import annotations

import os
import sys
import time
import webbrowser
from typing import TYPE_CHECKING

from linkwork.model.checks import printable
from linkwork.view.canvas import Canvas
from linkwork.view.live.orders import Orders
from linkwork.view.live.panel import Panel
from linkwork.view.live.player import Player
from linkwork.view.runner import Runner

if TYPE_CHECKING:
    from viser import ViserServer

PICTURE_EVERY, PANEL_EVERY, IDLE = 1 / 60, 0.1, 0.1  # [s]


class Viewer:
    """Time passes only while a browser is watching."""

    def __init__(
        self, server: ViserServer, runner: Runner, duration: float | None, title: str
    ) -> None:
        self._server, self._orders = server, Orders()
        self.player = Player(runner, duration)
        self.url = f"http://{server.get_host()}:{server.get_port()}"
        server.gui.configure_theme(
            control_width="large",
            show_logo=False,
            show_share_button=False,
        )
        server.gui.main_panel.dock_right()
        server.gui.set_panel_label(printable(title))
        self._canvas = Canvas(server, self.player.artist)
        self._panel = Panel(server.gui, self._orders, self.player, runner.world)
        self._ticked = self._refreshed = time.monotonic()
        self._show()

    def open_browser(self) -> None:
        """Only for a person at a screen: a text browser would take over the terminal."""
        screen = sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY"} & {
            *os.environ
        }
        if screen and (sys.stdout.isatty() or "ipykernel" in sys.modules):
            webbrowser.open(self.url)

    def tick(self) -> None:
        """Wait until a picture is due or a control is used, and act on that."""
        moving = self.player.playing and bool(self._server.get_clients())
        wait = self._ticked + PICTURE_EVERY - time.monotonic() if moving else IDLE
        ordered = self._orders.carry_out(wait)
        before, self._ticked = self._ticked, time.monotonic()
        if moving:
            self.player.tick(self._ticked - before)
        if moving or ordered:
            self._show(
                ordered or not self.player.playing or self._ticked > self._refreshed + PANEL_EVERY
            )

    def _show(self, with_panel: bool = True) -> None:
        self._canvas.show(self.player.frame.moment, self._panel.hidden)
        if with_panel:
            self._panel.refresh()
            self._refreshed = self._ticked
