"""Takes snapshots apart and seals them again, as docs/state.md describes them."""

import json
import struct
import zlib

import numpy as np

TYPES = {"flag": "<i8", "int": "<i8", "real": "<f8"}


def sections_of(data):
    sections, at = [], 16
    while at < len(data) - 4:
        (length,) = struct.unpack_from("<Q", data, at)
        sections.append(data[at + 8 : at + 8 + length])
        at += 8 + length + -length % 8
    return sections


def sealed(sections, signature=b"LINKSNAP", version=1):
    data = signature + struct.pack("<Q", version)
    for section in sections:
        data += struct.pack("<Q", len(section)) + section + bytes(-len(section) % 8)
    return data + struct.pack("<I", zlib.crc32(data))


class Forgery:
    """`tables[name][field]` is an array with a row for each of the table's."""

    def __init__(self, data):
        text, constants, words = sections_of(data)
        self.manifest, self.constants = json.loads(text), bytearray(constants)
        self.described, self.tables = self.manifest["tables"], {}
        at = 8 * len(self.described)
        for (name, fields), count in zip(
            self.described.items(),
            struct.unpack_from(f"<{len(self.described)}Q", words),
            strict=True,
        ):
            dtype = np.dtype([(field, TYPES[kind], (width,)) for field, kind, width in fields])
            rows = np.frombuffer(words, dtype, count, at)
            self.tables[name] = {field: rows[field].copy() for field in dtype.names}
            at += rows.nbytes

    def drop(self, table, field):
        self.described[table] = [entry for entry in self.described[table] if entry[0] != field]

    def data(self):
        counts, words = [], b""
        for name, fields in self.described.items():
            rows = np.hstack([self.tables[name][field].view("<i8") for field, *_ in fields])
            counts.append(len(rows))
            words += rows.tobytes()
        text = json.dumps(self.manifest, separators=(",", ":")).encode()
        return sealed([text, bytes(self.constants), np.array(counts, "<u8").tobytes() + words])
