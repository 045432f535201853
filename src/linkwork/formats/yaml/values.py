"""The kinds of value in a model file, as types that pydantic validates.

The context of a validation is the file's `Names`, so what comes out holds only numbers. The
validator of an entry is built when a file first has one, which keeps small files quick.
"""

import math
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Protocol

from pydantic import TypeAdapter, ValidationError
from pydantic_core import core_schema

from linkwork.errors import ModelError
from linkwork.formats.yaml import keywords
from linkwork.formats.yaml.document import Document, Place
from linkwork.kernels.algebra.plane import turn_by
from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model import checks

_INFINITY = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)
_WANTED = {
    "string_type": "a name",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping of names to entries",
}


class Names(Protocol):
    """What the names in a file stand for."""

    flat: bool  # the file has `dimensions: 2`

    def formula(self, text: str) -> float: ...
    def spline(self, name: str) -> str | None: ...
    def point(self, name: str) -> tuple[float, ...]: ...
    def orientation(self, name: str) -> tuple[float, ...]: ...


class Named(tuple[float, ...]):
    """Numbers that a name stood for, which are therefore in world axes."""


class _NamedVector(Named, Vec3):
    pass


class _NamedTurn(Named, Quat):
    pass


def _named(numbers: Iterable[float]) -> Named:
    """A 2D world takes these types as they are."""
    parts = tuple(numbers)
    return tuple.__new__(_NamedVector if len(parts) == 3 else _NamedTurn, parts)


class BadKey(ModelError):
    """An error at one key of the entry that is being validated."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def unsupported(what: str) -> str:
    return f"{what} not supported by this version of Linkwork."


def _refusal(wanted: str, value: Any, remedy: str = "") -> ModelError:
    got = "nothing" if value is None else reprlib.repr(_plain(value)).replace("'", "")
    return ModelError(f"must be {wanted}, got {got}. {remedy}".strip())


def _plain(value: Any, depth: int = 2) -> Any:
    """The start of a value, in the built-in types that `reprlib` knows how to shorten."""
    if isinstance(value, list):
        return [_plain(part, depth - 1) for part in value[:7]] if depth else "[...]"
    return dict.fromkeys(list(value)[:5], "...") if isinstance(value, dict) else value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _validate(kind: Any, value: Any, names: Names) -> Any:
    return _adapter(kind).validate_python(value, context=names)


class Validator:
    """An annotation that stands in for the validation of its type."""

    def __call__(self, value: Any, names: Names) -> Any:
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        def run(value: Any, info: Any) -> Any:
            return self(value, info.context)

        return core_schema.with_info_plain_validator_function(run)


class FailFast:
    """Marks a list whose validation stops at its first error. Unlike pydantic's, it has a hash."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return {**handler(source), "fail_fast": True}


@dataclass(eq=False)
class By(Validator):
    """Whatever a function makes of the value."""

    function: Callable[[Any, Names], Any]
    json: Mapping[str, Any]  # what it takes, as JSON Schema

    def __call__(self, value: Any, names: Names) -> Any:
        return self.function(value, names)


@dataclass(eq=False)
class Either(Validator):
    """One type for values that pass a test, and another for the rest."""

    test: Callable[[Any], bool]
    passing: Any
    other: Any

    def __call__(self, value: Any, names: Names) -> Any:
        return _validate(self.passing if self.test(value) else self.other, value, names)


@dataclass(eq=False)
class ByDimensions(Validator):
    """One type in 3D, and another in 2D."""

    spatial: Any
    flat: Any

    def __call__(self, value: Any, names: Names) -> Any:
        return _validate(self.flat if names.flat else self.spatial, value, names)


class Keyword(Validator):
    """One of some words, in any letter case and with or without underscores."""

    def __init__(self, *words: str, refused: Mapping[str, str] | None = None) -> None:
        self.words = {_bare(word): word for word in words}
        self._refused = {_bare(word): why for word, why in (refused or {}).items()}

    def __call__(self, value: Any, names: Names) -> str:
        if not isinstance(value, str):
            raise _refusal(f"one of {checks.listing(self.words.values())}", value)
        if (word := _bare(value)) in self.words:
            return self.words[word]
        hint = checks.suggestion(value.lower(), self.words.values())
        raise ModelError(self._refused.get(word) or f"cannot be {reprlib.repr(value)}. {hint}")


def _bare(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().lower().replace("_", "")


@dataclass(eq=False)
class Entry(Validator):
    """A mapping with the keys of a `TypedDict`. `refused` says why it cannot have some others."""

    keys: Any
    refused: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._spellings = keywords.spellings(self.keys.__annotations__)

    def __call__(self, value: Any, names: Names) -> Any:
        return _validate(self.keys, self.spelled(value), names)

    def spelled(self, value: Any) -> dict[str, Any]:
        """The mapping, with each key as the schema spells it."""
        if not isinstance(value, dict):
            raise _refusal("a mapping of keys to values", value)
        entry: dict[str, Any] = {}
        for key, part in value.items():
            if (known := self._spellings.get(key.lower())) is None:
                why = self.refused.get(key.lower())
                hint = checks.suggestion(key.lower(), self._spellings)
                raise BadKey(key, why or f"unknown key {reprlib.repr(key)}. {hint}")
            if known in entry:
                first = next(k for k in value if self._spellings[k.lower()] == known)
                raise BadKey(key, f"duplicate key: {key!r} means the same as {first!r}.")
            entry[known] = part
        return entry


class Tagged(Validator):
    """An entry whose `type` says which keys it has."""

    def __init__(self, types: Mapping[str, Any], refused: Mapping[str, str] | None = None) -> None:
        self.entries = {name: Entry(keys) for name, keys in types.items()}
        self._type = Keyword(*types, refused=refused)

    def __call__(self, value: Any, names: Names) -> Any:
        if not isinstance(value, dict):
            raise _refusal("a mapping with a type", value)
        key = next((key for key in value if key.lower() == "type"), None)
        if key is None:
            for other in value:
                if checks.suggestion(other, ["type"]).startswith("Did"):
                    raise BadKey(other, f"unknown key {other!r}. Did you mean 'type'?")
            raise ModelError(f"needs a type: one of {', '.join(self.entries)}.")
        try:
            name = self._type(value[key], names)
        except ModelError as error:
            raise BadKey(key, f"type {error}") from None
        return self.entries[name]({**value, key: name}, names)


def number(value: Any, names: Names) -> float:
    if not isinstance(value, str):
        raise _refusal("a number", value)
    try:
        result = float(value)
    except ValueError:
        text = value.strip().replace("\N{MINUS SIGN}", "-")
        if text.startswith("="):
            return names.formula(text[1:])
        try:
            result = float(text.replace(".", "") if _INFINITY.fullmatch(text) else text)
        except ValueError:
            raise _refusal("a number", value, _number_advice(text)) from None
    if math.isnan(result) or (math.isinf(result) and "inf" not in value.lower()):
        raise _refusal("a finite number", value)
    return result


def _number_advice(text: str) -> str:
    if re.fullmatch(r"[-+]?[\d.]*,[\d,.]+([eE][-+]?\d+)?", text):
        return "Write a decimal point, not a comma, and nothing between thousands."
    if re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?\s*[^\d\s*/+^-].*", text):
        return "Leave out the unit: all numbers are in SI units and radians."
    return "A formula starts with =, as in =2 * pi."


def _whole(value: Any, names: Names) -> int:
    if isinstance(value, str) and re.fullmatch(r"0x[0-9a-fA-F]{1,16}", value):
        return int(value, 16)
    if not (result := number(value, names)).is_integer():
        raise _refusal("a whole number", value)
    return int(result)


@dataclass(eq=False)
class Numbers(Validator):
    """A list of so many numbers, or a name that `lookup` turns into them.

    `in_2d` stands in for it in two dimensions, and gives what the model has in three.
    """

    count: int
    wanted: str
    lookup: str | None = None
    in_2d: By | None = None

    def __call__(self, value: Any, names: Names) -> tuple[float, ...]:
        name = isinstance(value, str) and not re.search(r"^=|^[-+.\d(]+[ ,;]", value)
        if self.lookup and name and (is_word(value) or not (names.flat and self.in_2d is _ANGLE)):
            return _named(getattr(names, self.lookup)(value))
        if names.flat and self.in_2d:
            lifted: tuple[float, ...] = self.in_2d(value, names)
            return lifted
        if not isinstance(value, list) or len(value) != self.count:
            flat = self.in_2d is _PAIR and isinstance(value, list) and len(value) == 2
            raise _refusal(self.wanted, value, "A 2D model needs `dimensions: 2`." * flat)
        return tuple(_validate(NumberList, value, names))


def _pair(value: Any, names: Names) -> Vec3:
    if not isinstance(value, list) or len(value) != 2:
        spatial = isinstance(value, list) and len(value) == 3
        remedy = "That is a 3-vector, and this model is 2D: leave out z." * spatial
        raise _refusal("2 numbers [x, y]", value, remedy)
    x, y = _validate(NumberList, value, names)
    return Vec3(x, y, 0.0)


def _about_z(value: Any, names: Names) -> float:
    if isinstance(value, list):
        found = "a 3-vector" if len(value) == 3 else "for 3D"
        raise _refusal("one number", value, f"That is {found}, and this model is 2D.")
    if math.isinf(result := number(value, names)):
        raise _refusal("a finite number", value)
    return result


def _direction(value: Any, names: Names) -> tuple[float, ...]:
    if isinstance(value, list) and len(value) == 2 and all(map(_is_name, value)):
        start, end = map(names.point, value)
        return _named(b - a for a, b in zip(start, end, strict=True))
    return Numbers(3, "[x, y, z], or the names of two points [from, to]", in_2d=_PAIR)(value, names)


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and not re.match(r"[-+.\d=]", value)


def _expression(value: Any, names: Names) -> str:
    if not isinstance(value, str):
        raise _refusal("a formula, such as 0.3 * sin(2 * t)", value)
    return value.strip().removeprefix("=")


def _gain(value: Any, names: Names) -> float | str:
    return (is_word(value) and names.spline(value)) or number(value, names)


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def is_word(value: Any) -> bool:
    """Whether it is text that cannot be meant as a number."""
    return _is_name(value) and not value.startswith("\N{MINUS SIGN}")


def is_list(value: Any) -> bool:
    return isinstance(value, list)


def is_mapping(value: Any) -> bool:
    return isinstance(value, dict)


# An editor's YAML may read 1e-3 as text.
JSON_NUMBER = {"type": ["number", "string"], "pattern": r"^\s*(=|[-+]?(\.?\d|\.?[iI][nN][fF]))"}
_JSON_TEXT = {"type": ["number", "string"]}
_JSON_AXIS = {"type": "array", "items": _JSON_TEXT, "minItems": 2, "maxItems": 3}
_JSON_PAIR = {"type": "array", "items": JSON_NUMBER, "minItems": 2, "maxItems": 2}

_PAIR = By(_pair, _JSON_PAIR)
_SPIN = By(lambda value, names: Vec3(0.0, 0.0, _about_z(value, names)), JSON_NUMBER)
_ANGLE = By(lambda value, names: turn_by(_about_z(value, names)), JSON_NUMBER)

Number = Annotated[float, By(number, JSON_NUMBER)]
NumberList = Annotated[list[Number], FailFast()]
Whole = Annotated[int, By(_whole, JSON_NUMBER | {"type": ["integer", "string"]})]
Gain = Annotated[Any, By(_gain, _JSON_TEXT)]
Expression = Annotated[str, By(_expression, _JSON_TEXT)]
Vector = Annotated[Any, Numbers(3, "3 numbers [x, y, z]", in_2d=_PAIR)]
Spin = Annotated[Any, Numbers(3, "3 numbers [x, y, z]", in_2d=_SPIN)]
Three = Annotated[Any, Numbers(3, "3 numbers")]
Interval = Annotated[Any, Numbers(2, "2 numbers [lo, hi]")]
Point = Annotated[Any, Numbers(3, "3 numbers [x, y, z], or the name of a point", "point", _PAIR)]
Orientation = Annotated[
    Any, Numbers(4, "a quaternion [w, x, y, z], or the name of a frame", "orientation", _ANGLE)
]
Axis = Annotated[Any, By(_direction, _JSON_AXIS)]
Triple = Annotated[Any, Either(is_list, Vector, Number)]
Vectors = Annotated[list[Vector], FailFast()]
Color = Annotated[Any, Either(is_list, NumberList, str)]


def validated(kind: Any, value: Any, names: Names, document: Document, place: Place) -> Any:
    """The value at a place in a document, or an error with its line."""
    try:
        return _validate(kind, value, names)
    except ValidationError as errors:
        error = errors.errors(include_url=False)[0]
    place = subject = (*place, *error["loc"])
    cause = error.get("ctx", {}).get("error")
    if error["type"] == "missing":
        subject, message = place[:-1], f"needs the key {place[-1]!r}."
    elif isinstance(cause, ModelError):
        place, message = (*place, cause.key) if isinstance(cause, BadKey) else place, str(cause)
    else:
        message = str(_refusal(_WANTED.get(error["type"], "something else"), error["input"]))
    line = document.line(place)
    if (
        message.startswith(("must be", "unknown key", "The formula"))
        and "decimal point" not in message
    ):
        message = f"{message} {document.hint(line)}".rstrip()
    raise document.error(place, f"{dotted(subject)}: {message}" if subject else message)


def dotted(place: Place) -> str:
    """A place as `bodies.rod.inertia[0]`."""
    steps = (f".{s}" if str(s).isidentifier() else f"[{reprlib.repr(s)}]" for s in place)
    return "".join(steps).removeprefix(".")
