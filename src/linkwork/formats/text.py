"""Reads a model file as text, in whichever encoding an editor saved it."""

import codecs
from pathlib import Path

from linkwork.errors import ModelError

MOST_BYTES = 64 * 2**20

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


def read_text(path: Path) -> str:
    """The text of a file, with `\\n` for every line end."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise refusal(path, None, f"the file cannot be read: {reason}.") from None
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
