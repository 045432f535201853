"""The format as a JSON Schema for editors, made from the types that the reader validates with.

It knows the keys and the shapes of values, in their usual spelling. Names and ranges are left to
the reader.
"""

from typing import Annotated, Any, Required, get_args, get_origin

from linkwork.formats.yaml import keywords, schema
from linkwork.formats.yaml.values import JSON_NUMBER, By, Either, Entry, Keyword, Numbers, Tagged

Json = dict[str, Any]

_NAME: Json = {"type": ["string", "number", "boolean"]}  # whatever an editor's YAML makes of it


def json_schema() -> Json:
    sections = {
        name: {"type": ["object", "null"], "additionalProperties": _describe(kind)}
        for name, kind in (schema.NAMES | schema.SECTIONS).items()
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Linkwork model",
        "type": "object",
        "required": ["bodies"],
        "additionalProperties": False,
        "properties": {
            "format_version": {"const": keywords.FORMAT_VERSION},
            "model": _NAME,
            **{name: _describe(kind) for name, kind in schema.SETTINGS.items()},
            **sections,
        },
        "definitions": {"number": JSON_NUMBER},
    }


def _describe(kind: Any) -> Json:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _validator(arguments[1]) or _describe(arguments[0])
    if origin is Required:
        return _describe(arguments[0])
    if origin is list:
        return {"type": "array", "items": _describe(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _describe(arguments[1])}
    return {str: _NAME, bool: {"type": "boolean"}}[kind]


def _validator(validator: Any) -> Json | None:
    number = {"$ref": "#/definitions/number"}
    match validator:
        case By():
            return number if validator.json is JSON_NUMBER else dict(validator.json)
        case Either():
            return {"anyOf": [_describe(validator.passing), _describe(validator.other)]}
        case Keyword():
            return {"enum": list(validator.words.values())}
        case Numbers(count=count):
            numbers = {"type": "array", "items": number, "minItems": count, "maxItems": count}
            described = {"anyOf": [numbers, _NAME]} if validator.lookup else numbers
            return {"description": validator.wanted, **described}
        case Entry():
            return _entry(validator)
        case Tagged(entries=entries):
            return {
                "type": "object",
                "required": ["type"],
                "properties": {"type": {"enum": list(entries)}},
                "allOf": [
                    {"if": {"properties": {"type": {"const": name}}}, "then": _entry(entry)}
                    for name, entry in entries.items()
                ],
            }
    return None


def _entry(entry: Entry) -> Json:
    hints = entry.keys.__annotations__
    words = keywords.spellings(hints)
    described: Json = {
        "type": "object",
        "additionalProperties": False,
        "properties": {word: _describe(hints[key]) for word, key in sorted(words.items())},
    }
    needs = [
        {"anyOf": [{"required": [word]} for word in sorted(words) if words[word] == key]}
        for key in sorted(entry.keys.__required_keys__)
    ]
    return described | ({"allOf": needs} if needs else {})
