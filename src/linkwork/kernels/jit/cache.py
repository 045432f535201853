"""Object code on disk. An entry carries its own checksum, so a damaged one is only a miss."""

import os
import time
from contextlib import suppress
from pathlib import Path

from linkwork.kernels.jit.sources import digest

SUFFIX = ".stage"
KEEP_SECONDS = 30 * 24 * 3600  # since an entry was last used
_CHECKSUM = len(digest(b""))


def folder() -> Path:
    """`LINKWORK_CACHE` if it is set, else the user's cache folder."""
    if chosen := os.environ.get("LINKWORK_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("linkwork")


def _checksum(key: str, code: bytes) -> bytes:
    return digest(key.encode() + code).encode()


def read(key: str) -> bytes | None:
    path = folder() / (key + SUFFIX)
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    if entry[:_CHECKSUM] != _checksum(key, code := entry[_CHECKSUM:]):
        return None
    with suppress(OSError):
        path.touch()
    return code


def write(key: str, code: bytes) -> bool:
    """Store an entry whole or not at all, and say whether that worked."""
    partial = folder() / f"{os.urandom(8).hex()}{SUFFIX}"
    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.write_bytes(_checksum(key, code) + code)
        partial.replace(folder() / (key + SUFFIX))
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return False
    return True


def prune() -> None:
    """Drop the entries that nothing has used for a long time."""
    with suppress(OSError):
        for path in folder().glob("*" + SUFFIX):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - KEEP_SECONDS:
                    path.unlink()
