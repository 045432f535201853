"""The format as a JSON Schema for editors, made from the types that the reader validates with.

It knows the keys and the shapes of values, in their usual spelling. Names and ranges are left to
the reader.
"""

from typing import Annotated, Any, Required, get_args, get_origin

from linkwork.formats.yaml import keywords, schema
from linkwork.formats.yaml.values import (
    JSON_NUMBER,
    By,
    ByDimensions,
    Either,
    Entry,
    Keyword,
    Numbers,
    Tagged,
)

Json = dict[str, Any]

_NAME: Json = {"type": ["string", "number", "boolean"]}  # whatever an editor's YAML makes of it


def json_schema() -> Json:
    parts = _Describer()
    spatial, flat = parts.properties(flat=False), parts.properties(flat=True)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Linkwork model",
        "type": "object",
        "required": ["bodies"],
        "additionalProperties": False,
        "properties": {
            "format_version": {"const": keywords.FORMAT_VERSION},
            "model": _NAME,
            "dimensions": {"enum": [2, 3]},
            **{name: {} for name in spatial},
        },
        "if": {"required": ["dimensions"], "properties": {"dimensions": {"const": 2}}},
        "then": {"properties": flat},
        "else": {"properties": spatial},
        "definitions": parts.definitions,
    }


class _Describer:
    def __init__(self) -> None:
        self.definitions: Json = {}
        self._names: dict[str, str] = {}
        self._flat = False

    def properties(self, flat: bool) -> Json:
        """The settings and the sections of a file."""
        self._flat = flat
        sections = {
            name: {"type": ["object", "null"], "additionalProperties": self.describe(kind)}
            for name, kind in (schema.NAMES | schema.SECTIONS).items()
        }
        return {name: self.describe(kind) for name, kind in schema.SETTINGS.items()} | sections

    def _shared(self, described: Json) -> Json:
        """A reference to it, since most parts occur many times."""
        name = self._names.setdefault(repr(described), f"part{len(self._names)}")
        self.definitions[name] = described
        return {"$ref": f"#/definitions/{name}"}

    def describe(self, kind: Any) -> Json:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Annotated:
            return self._shared(self._validator(arguments[1]) or self.describe(arguments[0]))
        if origin is Required:
            return self.describe(arguments[0])
        if origin is list:
            return {"type": "array", "items": self.describe(arguments[0])}
        if origin is dict:
            return {"type": "object", "additionalProperties": self.describe(arguments[1])}
        return {str: _NAME, bool: {"type": "boolean"}}[kind]

    def _validator(self, validator: Any) -> Json | None:
        match validator:
            case By():
                return dict(validator.json)
            case Either():
                return {"anyOf": [self.describe(validator.passing), self.describe(validator.other)]}
            case Keyword():
                return {"enum": list(validator.words.values())}
            case ByDimensions():
                return self.describe(validator.flat if self._flat else validator.spatial)
            case Numbers(in_2d=By(json=own)) if self._flat:
                return {"anyOf": [own, _NAME]} if validator.lookup else dict(own)
            case Numbers(count=count):
                numbers = {
                    "type": "array",
                    "items": self._shared(JSON_NUMBER),
                    "minItems": count,
                    "maxItems": count,
                }
                described = {"anyOf": [numbers, _NAME]} if validator.lookup else numbers
                return {"description": validator.wanted, **described}
            case Entry():
                return self._entry(validator)
            case Tagged(entries=entries):
                return {
                    "type": "object",
                    "required": ["type"],
                    "properties": {"type": {"enum": list(entries)}},
                    "allOf": [
                        {
                            "if": {"properties": {"type": {"const": name}}},
                            "then": self._shared(self._entry(entry)),
                        }
                        for name, entry in entries.items()
                    ],
                }
        return None

    def _entry(self, entry: Entry) -> Json:
        hints = entry.keys.__annotations__
        words = keywords.spellings(hints)
        described: Json = {
            "type": "object",
            "additionalProperties": False,
            "properties": {word: self.describe(hints[key]) for word, key in sorted(words.items())},
        }
        needs = [
            {"anyOf": [{"required": [word]} for word in sorted(words) if words[word] == key]}
            for key in sorted(entry.keys.__required_keys__)
        ]
        return described | ({"allOf": needs} if needs else {})
