"""Takes and restores the snapshots of one world."""

from __future__ import annotations

import hashlib
import threading
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from linkwork.errors import ModelError
from linkwork.kernels.records.transfer import Errand
from linkwork.model.state import codecs
from linkwork.model.state.entities import entity_of
from linkwork.model.state.envelope import CHECKSUM, LENGTH, SNAPSHOT
from linkwork.model.state.heritage import Heritage, Succession
from linkwork.model.state.reader import Reader
from linkwork.model.state.stored import Contents, contents_of
from linkwork.model.state.tables import Tables
from linkwork.model.state.writer import Writer

if TYPE_CHECKING:
    from linkwork.model.world import World

W = TypeVar("W", bound="World")

_DIMENSIONS = codecs.Fields(dimensions=codecs.scalar(int, "2 or 3", (2, 3).__contains__))


class Keeper:
    """It keeps the manifest for as long as that is true, since most edits touch only the tables."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._lock = threading.RLock()  # on the tables' buffer
        self._written: tuple[Writer, Tables] | None = None
        self._known = b""  # a snapshot that is sound, and has that manifest

    def current(self) -> tuple[Writer, Tables]:
        self._world._articulations._catch_up()
        if not self._written or self._written[0].watch.changed():
            self._written, self._known = (Writer(self._world), Tables(self._world)), b""
        return self._written

    def settled(self) -> tuple[Writer, Tables]:
        """With all done that edits have left for the next step or read to do."""
        world, engine = self._world, self._world._engine
        if world._articulations.root_efforts:
            world._articulations._drop_stray_efforts()
        for body in [body for body in engine.aims if not engine.grove_of_body(body)]:
            engine.set_aim(body, None)
        if engine.world.sleep and (asleep := engine.bodies.rows["asleep"]).any():
            with suppress(ModelError):  # a world that cannot step yet can still be saved
                engine.is_asleep(int(asleep.argmax()))
        return self.current()

    def snapshot(self, *, last_step: bool = True, checked: bool = True) -> bytes:
        with self._lock:
            writer, tables = self.settled()
            counts, words = tables.pack(Errand.PACK, last_step=last_step)
            if checked and (cell := tables.find_stray()):
                entity, field = entity_of(self._world, tables, cell.table, cell.index_, cell.column)
                raise ModelError(
                    f"{entity} cannot be saved, since its {field} is {cell.value}. Assign it a "
                    "finite value, or remove it."
                )
            counts = LENGTH.pack(len(counts) + len(words)) + counts
            checksum = zlib.crc32(words, zlib.crc32(counts, writer.checksum))
            data = b"".join((writer.head, counts, words, CHECKSUM.pack(checksum)))
            self._known = data
        return data

    def state_hash(self) -> int:
        with self._lock:
            writer, tables = self.settled()
            counts, words = tables.pack(Errand.DIGEST, last_step=False)
            digest = hashlib.sha256(writer.digest + counts)
            digest.update(words)
        return int.from_bytes(digest.digest()[:8], "little")

    def restore(self, data: Any) -> None:
        if type(data) is not bytes:
            data = SNAPSHOT.checked_bytes("restore", data)
        with self._lock:
            writer, tables = self.current()
            start = len(writer.head) + LENGTH.size
            alike = data is self._known or _is_sealed(data, writer)
            if alike and tables.take(memoryview(data)[start : -CHECKSUM.size]):
                self._known = data
            else:
                self._rebuild(contents_of(data), writer)

    def _rebuild(self, contents: Contents, writer: Writer) -> None:
        world, stepper = self._world, self._world._stepper
        if (dimensions := _dimensions(contents)) != world._DIMENSIONS:
            raise ModelError(
                f"The snapshot is of a world in {dimensions} dimensions, and this one has "
                f"{world._DIMENSIONS}. Open it with from_snapshot."
            )
        succession = Succession(world, writer)
        try:
            _build(world, contents, succession)
        except BaseException:
            succession.undo()
            raise
        succession.complete()
        world._stepper, world._keeper, self._written = stepper, self, None
        stepper.rebind()

    def fork(self) -> Any:
        with self._lock:
            data = self.snapshot()
            return open_snapshot(type(self._world), data, Heritage(self.current()[0]))


def _is_sealed(data: bytes, writer: Writer) -> bool:
    """Whether it has this manifest, one more section, and the right checksum."""
    start, end = len(writer.head), len(data) - CHECKSUM.size
    return (
        end >= start + LENGTH.size
        and data.startswith(writer.head)
        and LENGTH.unpack_from(data, start) == (end - start - LENGTH.size,)
        and CHECKSUM.unpack_from(data, end)
        == (zlib.crc32(memoryview(data)[start:end], writer.checksum),)
    )


def _dimensions(contents: Contents) -> int:
    with SNAPSHOT.blamed():
        entry = {key: contents.manifest[key] for key in contents.manifest.keys() & {"dimensions"}}
        return int(_DIMENSIONS.read(entry, None)["dimensions"])


def _build(world: World, contents: Contents, heritage: Heritage) -> None:
    world._furnish()
    with SNAPSHOT.blamed():
        Reader(world, contents, heritage).build()


def open_snapshot(cls: type[W], data: Any, heritage: Heritage | None = None) -> W:
    """A new world of this class, or of its subclass for the snapshot's dimensions."""
    contents = contents_of(SNAPSHOT.checked_bytes("from_snapshot", data))
    dimensions = _dimensions(contents)
    for fitting in (cls, *cls.__subclasses__()):
        if dimensions == fitting._DIMENSIONS:
            world = object.__new__(fitting)
            _build(world, contents, heritage or Heritage())
            return world
    raise ModelError(
        f"The snapshot is of a world in {dimensions} dimensions, which {cls.__name__} cannot hold."
    )
