"""Starts viser, for this computer alone."""

from __future__ import annotations

import importlib.util
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from linkwork.errors import LinkworkError, ModelError

if TYPE_CHECKING:
    from viser import ViserServer

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8080
INSTALL = 'Install Linkwork with its `view` extra: in its folder, run `pip install ".[view]"`.'


def available() -> bool:
    return importlib.util.find_spec("viser") is not None


def require() -> None:
    if not available():
        raise LinkworkError(f"The viewer needs the package viser. {INSTALL}")


@contextmanager
def serving(port: int | None) -> Iterator[ViserServer]:
    """A `port` of 0 is any that is free, and None the first that is from `USUAL_PORT` on."""
    require()
    import viser

    class Server(viser.ViserServer):
        def request_share_url(self, verbose: bool = True) -> None:
            """A page may ask viser for a tunnel to the internet. None is opened."""

    _check_port(port)
    with _quiet():
        server = Server(LOOPBACK, USUAL_PORT if port is None else port, verbose=False)
    try:
        yield server
    finally:
        with _quiet():
            server.stop()


def _check_port(port: int | None) -> None:
    """Viser would move on to another without a word."""
    try:
        socket.create_server((LOOPBACK, port or 0)).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise ModelError(f"Cannot listen on port {port or 0}: {reason}. Choose another.") from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Viser prints banners even when it is told not to be verbose."""
    import rich

    console = rich.get_console()
    was, console.quiet = console.quiet, True
    try:
        yield
    finally:
        console.quiet = was
