"""How values are written into a manifest, and checked when they are read from one."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import Frame, Quat
from linkwork.kernels.algebra.vectors import Mat3, Vec3
from linkwork.kernels.state.transfer import UNIT
from linkwork.model.pose import Pose
from linkwork.model.state.envelope import LaterFormat

if TYPE_CHECKING:
    from linkwork.model.state.reader import Reader
    from linkwork.model.state.writer import Writer

REQUIRED: Any = object()
_INFINITIES = {"inf": math.inf, "-inf": -math.inf}


class Codec(NamedTuple):
    write: Callable[[Any, Writer], Any]
    read: Callable[[Any, Reader], Any]


def expect(holds: object, wanted: str, value: object) -> None:
    if not holds:
        raise ModelError(f"must be {wanted}, got {reprlib.repr(value)}")


def located(place: object, error: ModelError) -> ModelError:
    """The same complaint, with where it arose."""
    if isinstance(error, LaterFormat):
        return error
    return ModelError(f"{place}{' ' if str(error).startswith('must ') else ': '}{error}")


def scalar(kind: type, wanted: str, holds: Callable[[Any], object] = lambda _: True) -> Codec:
    def read(value: Any, _: object) -> Any:
        expect(type(value) is kind and holds(value), wanted, value)
        return value

    return Codec(lambda value, _: kind(value), read)


def number(wanted: str, holds: Callable[[float], bool]) -> Codec:
    def read(value: Any, _: object) -> float:
        real: Any = _INFINITIES.get(value) if type(value) is str else value
        plain = type(real) is float or (type(real) is int and abs(real) <= 2**63)
        expect(plain and holds(real), wanted, value)
        return float(real)

    return Codec(lambda value, _: float(value) if math.isfinite(value) else str(value), read)


def one_of(names: Collection[str]) -> Codec:
    return scalar(str, f"one of {', '.join(names)}", names.__contains__)


FLAG = scalar(bool, "true or false")
TEXT = scalar(str, "a string")
NAME = scalar(str, "a name", bool)
COUNT = scalar(int, "a whole number >= 0", lambda count: 0 <= count <= 2**62)
FINITE = number("a finite number", math.isfinite)
SIZE = number("a finite number >= 0", lambda size: 0.0 <= size < math.inf)
POSITIVE = number("a finite number > 0", lambda size: 0.0 < size < math.inf)
BOUND = number("a number", lambda bound: not math.isnan(bound))


def optional(codec: Codec) -> Codec:
    return Codec(
        lambda value, writer: None if value is None else codec.write(value, writer),
        lambda value, reader: None if value is None else codec.read(value, reader),
    )


def converted(codec: Codec, out: Callable[[Any], Any], back: Callable[[Any], Any]) -> Codec:
    return Codec(
        lambda value, writer: codec.write(out(value), writer),
        lambda value, reader: back(codec.read(value, reader)),
    )


def several(codec: Codec, make: Callable[[Any], Any] = tuple) -> Codec:
    def read(values: Any, reader: Reader) -> Any:
        expect(type(values) is list, "a list", values)
        return make([codec.read(value, reader) for value in values])

    return Codec(lambda values, writer: [codec.write(value, writer) for value in values], read)


def parts(*codecs: Codec, make: Callable[..., Any] = lambda *values: values) -> Codec:
    """A list of a fixed length."""

    def write(values: Any, writer: Writer) -> list[Any]:
        return [codec.write(value, writer) for codec, value in zip(codecs, values, strict=True)]

    def read(values: Any, reader: Reader) -> Any:
        expect(type(values) is list and len(values) == len(codecs), f"{len(codecs)} items", values)
        return make(*[c.read(value, reader) for c, value in zip(codecs, values, strict=True)])

    return Codec(write, read)


def keyed(codec: Codec, key: Codec = TEXT) -> Codec:
    def write(values: Any, writer: Writer) -> dict[str, Any]:
        return {key.write(k, writer): codec.write(value, writer) for k, value in values.items()}

    def read(values: Any, reader: Reader) -> dict[Any, Any]:
        expect(type(values) is dict, "an object", values)
        return {key.read(k, reader): codec.read(value, reader) for k, value in values.items()}

    return Codec(write, read)


def _unit(*values: float) -> Quat:
    expect(abs(math.hypot(*values) - 1.0) <= UNIT, "a unit quaternion", values)
    return Quat(*values)


VECTOR = parts(FINITE, FINITE, FINITE, make=Vec3)
FRAME = parts(VECTOR, parts(FINITE, FINITE, FINITE, FINITE, make=_unit), make=Frame)
POSE = converted(FRAME, lambda pose: pose._frame, Pose._of)
PATH = converted(scalar(str, "a path", lambda path: path and "\0" not in path), str, Path)
_TENSOR = parts(VECTOR, VECTOR, VECTOR, make=Mat3)
INERTIA = Codec(
    lambda value, writer: (_TENSOR if isinstance(value, Mat3) else VECTOR).write(value, writer),
    lambda value, reader: (
        _TENSOR if type(value) is list and list in map(type, value) else VECTOR
    ).read(value, reader),
)


def _plain(value: Any, _: object = None) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


# For what its class checks when it is made: None, a flag, a number, a string or a list of them.
PLAIN = Codec(_plain, lambda value, _: tuple(value) if type(value) is list else value)


def array(dtype: str, *width: int) -> Codec:
    """It lies among the constants. The manifest has its offset and its length."""

    def write(values: Any, writer: Writer) -> dict[str, int]:
        entry = {"at": len(writer.constants), "length": len(values)}
        writer.arrays[entry["at"], len(values)] = values = np.ascontiguousarray(values, dtype)
        writer.constants += values.tobytes()
        return entry

    def read(entry: Any, reader: Reader) -> Any:
        place = _PLACE.read(entry, reader)
        start, shape = place["at"], (place["length"], *width)
        stop = start + math.prod(shape) * np.dtype(dtype).itemsize
        expect(stop <= len(reader.constants), "within the constants", entry)
        values = np.frombuffer(bytes(reader.constants[start:stop]), dtype).reshape(shape)
        expect(np.isfinite(values).all(), "finite numbers", values)
        return values

    return Codec(write, read)


class Field(NamedTuple):
    """One that holds its `default` is not written. So a field that is added later needs one."""

    codec: Codec
    default: Any = REQUIRED
    attribute: str = ""  # if that is not its name


class Fields:
    """Some attributes of an object, as a JSON object."""

    def __init__(self, **fields: Field | Codec) -> None:
        named = {k: f if isinstance(f, Field) else Field(f) for k, f in fields.items()}
        self.fields = {k: f._replace(attribute=f.attribute or k) for k, f in named.items()}
        self._defaults = {
            name: None if field.default is None else field.codec.write(field.default, REQUIRED)
            for name, field in self.fields.items()
            if field.default is not REQUIRED
        }

    def __or__(self, other: Fields) -> Fields:
        return Fields(**self.fields | other.fields)

    def write(
        self, holder: object, writer: Writer, get: Callable[[Any, str], Any] = getattr
    ) -> dict[str, Any]:
        entry = {}
        for name, (codec, default, attribute) in self.fields.items():
            if (value := get(holder, attribute)) is not default:
                written = codec.write(value, writer)
                if written != self._defaults.get(name, REQUIRED):
                    entry[name] = written
        return entry

    def read(self, entry: Any, reader: Any) -> dict[str, Any]:
        """The values, by attribute."""
        expect(type(entry) is dict, "an object", entry)
        values, found = {}, 0
        for name, (codec, default, attribute) in self.fields.items():
            if name in entry:
                found += 1
                try:
                    values[attribute] = codec.read(entry[name], reader)
                except ModelError as error:
                    raise located(name, error) from None
            elif default is REQUIRED:
                raise ModelError(f"{name} is missing")
            else:
                values[attribute] = default.copy() if type(default) in (dict, list) else default
        if found < len(entry):
            raise LaterFormat(f"the field {reprlib.repr(min(entry.keys() - self.fields.keys()))}")
        return values

    def of(self, make: Callable[..., Any]) -> Codec:
        """For values that cannot be changed."""
        return Codec(self.write, lambda entry, reader: make(**self.read(entry, reader)))

    def as_dict(self) -> Codec:
        """For a dict, which lacks the keys whose default is None."""

        def write(values: Mapping[str, Any], writer: Writer) -> dict[str, Any]:
            return self.write(values, writer, lambda values, key: values.get(key))

        def read(entry: Any, reader: Reader) -> dict[str, Any]:
            return {k: v for k, v in self.read(entry, reader).items() if v is not None}

        return Codec(write, read)


_PLACE = Fields(at=COUNT, length=COUNT)


def tagged(entry: Any) -> tuple[str, dict[str, Any]]:
    """The kind of an object, and its other fields."""
    expect(type(entry) is dict and type(entry.get("kind")) is str, "an object with a kind", entry)
    rest = dict(entry)
    return rest.pop("kind"), rest
