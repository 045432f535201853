"""Writes files whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from linkwork.errors import ModelError
from linkwork.kernels.jit.layout import Rows
from linkwork.model.checks import printable

# A spreadsheet runs a cell that starts so. Where it splits at semicolons, one starts after each.
_FORMULA = r"""(?=['"\s]*[=+\-@])"""
_UNGUARDED, _GUARDED = (re.compile(f"(^|;){mark}{_FORMULA}") for mark in ("", "'"))
_PLAIN = re.compile(r"[\w.]+")


def whole_file(path: str | os.PathLike[str]) -> AbstractContextManager[TextIO]:
    """A UTF-8 stream that replaces the file at `path` only once all is written."""
    return _whole(path, "", encoding="utf-8", newline="")


def whole_binary_file(path: str | os.PathLike[str]) -> AbstractContextManager[BinaryIO]:
    """The same for bytes."""
    return _whole(path, "b")


@contextmanager
def _whole(path: str | os.PathLike[str], mode: str, **options: Any) -> Iterator[Any]:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise ModelError(f"A file needs a path, got {path!r}.")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must stay one
            with open(path, f"w{mode}", **options) as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.parent / f".linkwork-{os.urandom(6).hex()}.part"
        try:
            with open(draft, f"x{mode}", **options) as stream:
                yield stream
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise ModelError(f"Cannot write {os.fspath(path)!r}: {error.strerror}.") from error


def write_csv(path: str | os.PathLike[str], channels: Sequence[str], rows: Iterable[Rows]) -> None:
    with whole_file(path) as stream:
        write_header(stream, channels)
        write_rows(stream, len(channels), rows)


def write_header(stream: TextIO, channels: Sequence[str]) -> None:
    stream.write(",".join(map(_heading, channels)) + "\n")


def _heading(channel: str) -> str:
    """An apostrophe keeps a name from being a formula."""
    if _PLAIN.fullmatch(channel):
        return channel
    return '"' + _UNGUARDED.sub(r"\1'", printable(channel)).replace('"', '""') + '"'


def channel_of(heading: str) -> str:
    """Without the apostrophes that `write_header` added."""
    return _GUARDED.sub(r"\1", heading)


def write_rows(stream: TextIO, columns: int, rows: Iterable[Rows]) -> None:
    """The time gets 10 significant digits, and the rest 17, which read back to the same bits."""
    line = ",".join(["%.10g", *["%.17g"] * (columns - 1)]) + "\n"
    stream.writelines(line % tuple(row.tolist()) for row in rows)
