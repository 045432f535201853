"""Reads a model file as text, in whichever encoding an editor saved it."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from linkwork.errors import ModelError

MOST_BYTES = 64 * 2**20
_START = 2**22  # bytes

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


class FileError(ModelError):
    """A `ModelError` that already names its file."""


def refusal(path: Path, line: int | None, message: str) -> FileError:
    """An error in the form `file:line: message`, which editors and terminals can follow."""
    return FileError(f"{path}: {message}" if line is None else f"{path}:{line}: {message}")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise refusal(path, None, f"the file cannot be read: {reason}.") from None


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file of any size, one at a time. Its start decides its encoding."""
    with _reading(path), open(path, "rb", buffering=_START) as file:
        start = file.peek(_START)  # type: ignore[attr-defined]
        for encoding in _encodings(start):
            with suppress(UnicodeError):
                codecs.getincrementaldecoder(encoding)().decode(start)
                break
        text = io.TextIOWrapper(file, encoding, errors="replace")
        while line := text.readline(MOST_BYTES):
            if len(line) == MOST_BYTES:
                raise ValueError(f"a line may hold at most {MOST_BYTES >> 20} MB")
            yield line.rstrip("\n")


def read_text(path: Path) -> str:
    """The text of a file, with `\\n` for every line end."""
    with _reading(path), path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise refusal(path, None, f"a model file may hold at most {MOST_BYTES >> 20} MB.")
    for encoding in _encodings(data):
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise refusal(path, None, "this is not a text file. Save the model as UTF-8.")


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # A model begins with an ASCII character, so UTF-16 shows in where its zero byte is.
    if data[:1] == b"\0":
        return ("utf-16-be",)
    if data[1:2] == b"\0":
        return ("utf-16-le",)
    return ("utf-8", "cp1252", "latin-1")
