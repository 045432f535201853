"""The rules about single pairs of bodies and shapes, which a body's entry states."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.shapes import Shape
from linkwork.model.collision.table import Rule


def add_rules(
    body: Body, entry: Mapping[str, Any], find: Callable[[str, str], Body], ground: Sequence[Shape]
) -> None:
    """`ground` is the shapes that the file puts on the ground."""
    if others := [find("passes_through", name) for name in entry.get("passes_through", ())]:
        body.passes_through = (*body.passes_through, *others)
    for pair in entry.get("contact_pairs", ()):
        other, who = find("contact_pairs", pair["body"]), f"{body}, contact_pairs"
        if other is body:
            raise ModelError(f"{who}: its own shapes never collide. Name another body.")
        shapes = (
            _colliding(who, "shape", pair, body.shapes),
            _colliding(who, "other_shape", pair, other.shapes if other._row else ground),
        )
        friction = checks.non_negative(who, "friction", pair["friction"])
        body._world._colliders.add_rule(Rule(body, other, shapes, friction))


def _colliding(who: str, key: str, pair: Mapping[str, Any], shapes: Sequence[Shape]) -> Shape:
    index = checks.whole(who, key, pair.get(key, 0), 0)
    if index >= len(shapes) or not shapes[index].collide:
        raise checks.refusal(who, key, "the place, from 0, of a shape with collide: true", index)
    return shapes[index]


def rule_entries(body: Body) -> dict[str, Any]:
    """Each rule goes with its first body, unless that is the ground."""
    entries: dict[str, list[Any]] = {}
    for first, second, shapes, friction in body._world._colliders.rules_on(body):
        other = second if first is body else first
        if first is not body and first._row:
            continue
        if shapes:
            own, theirs = shapes if first is body else shapes[::-1]
            places = {"shape": body.shapes.index(own), "other_shape": other.shapes.index(theirs)}
            pair = {"body": other.name, **places, "friction": friction}
            entries.setdefault("contact_pairs", []).append(pair)
        else:
            entries.setdefault("passes_through", []).append(other.name)
    return entries
