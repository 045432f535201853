"""The frame of a snapshot or a recording: a signature, a version, sections and a checksum."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.model import checks

VERSION = 1
LENGTH, CHECKSUM = struct.Struct("<Q"), struct.Struct("<I")
Bytes = bytes | memoryview


class Envelope(NamedTuple):
    noun: str
    signature: bytes

    def opening(self, sections: Iterable[Bytes]) -> bytes:
        """All up to the end of these sections."""
        parts: list[Bytes] = [self.signature, LENGTH.pack(VERSION)]
        for section in sections:
            parts += [LENGTH.pack(len(section)), section, bytes(-len(section) % LENGTH.size)]
        return b"".join(parts)

    def seal(self, sections: Iterable[Bytes]) -> bytes:
        opening = self.opening(sections)
        return opening + CHECKSUM.pack(zlib.crc32(opening))

    def checked_bytes(self, who: str, data: Any) -> bytes:
        if not isinstance(data, bytes | bytearray | memoryview):
            remedy = "For a file, give Path(name).read_bytes()."
            raise checks.refusal(who, "data", f"the bytes of a {self.noun}", data, remedy)
        return bytes(data)

    def open(self, data: bytes) -> list[memoryview]:
        """The sections."""
        start, end = len(self.signature) + LENGTH.size, len(data) - CHECKSUM.size
        if not data or not self.signature.startswith(data[: len(self.signature)]):
            raise ModelError(
                f"These {len(data):,} bytes are no Linkwork {self.noun}: they do not start with "
                f"{self.signature!r}. Give the bytes just as they were written."
            )
        if end < start:
            raise self.damaged("it is cut short")
        (version,) = LENGTH.unpack_from(data, len(self.signature))
        if version > VERSION:
            raise ModelError(
                f"This {self.noun} is of version {version}, and this Linkwork reads up to version "
                f"{VERSION}. Open it with a later Linkwork."
            )
        view = memoryview(data)
        if version < 1 or (zlib.crc32(view[:end]),) != CHECKSUM.unpack_from(data, end):
            raise self.damaged("its checksum is wrong, so it was cut short or altered")
        sections = []
        while start + LENGTH.size <= end:
            first, (length,) = start + LENGTH.size, LENGTH.unpack_from(data, start)
            sections.append(view[first : first + min(length, end)])
            start = first + length + -length % LENGTH.size
        if start != end:
            raise self.damaged("its sections do not add up to its length")
        return sections

    def damaged(self, reason: object) -> ModelError:
        return ModelError(
            f"The {self.noun} is damaged: {str(reason).rstrip('.')}. Use a sound copy."
        )

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Make whole messages of the complaints that are raised inside."""
        try:
            yield
        except LaterFormat:
            raise
        except ModelError as error:
            raise self.damaged(error) from None


SNAPSHOT = Envelope("snapshot", b"LINKSNAP")
RECORDING = Envelope("recording", b"LINKTAPE")


class LaterFormat(ModelError):
    """It names something that only a later Linkwork can know."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"The snapshot has {what}, which this Linkwork does not know. Open it with the "
            "Linkwork that wrote it, or a later one."
        )
