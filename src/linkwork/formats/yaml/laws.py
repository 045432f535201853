"""Forces that formulas give: from a file's entries to a world, and back."""

from collections.abc import Mapping
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.yaml import connections
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody
from linkwork.formats.yaml.keywords import LAWS, type_name
from linkwork.formats.yaml.signals import expression, expression_entry
from linkwork.kernels.algebra.rotations import conjugate, rotate
from linkwork.kernels.algebra.vectors import Vec3, Z
from linkwork.model import checks
from linkwork.model.bodies.body import Body
from linkwork.model.forces.laws import Curve, CurveForce, ExpressionForce, ExpressionTorque, Law
from linkwork.model.forces.penalty import PenaltyContact, Surface
from linkwork.model.signals.gauges import Aim, Span

_BALLS = "sphere_sphere"


def _words(kind: type[Law]) -> tuple[str, str]:
    """The keys of its formula and of its aim."""
    return ("torque", "axis") if issubclass(kind, ExpressionTorque) else ("force", "direction")


def _in_body(who: str, key: str, vector: Any, body: Body) -> Vec3:
    return rotate(conjugate(body._frame().orientation), checks.unit(who, key, vector))


def _aim(who: str, entry: Mapping[str, Any], key: str, span: Span) -> Aim | None:
    if key == "axis" and key not in entry:
        if not span.body1._world._space.flat:
            raise ModelError(f"{who} needs the key 'axis'.")
        return Aim(span.body1._world.ground, Z)
    if entry.get(key, "line_of_sight") == "line_of_sight":
        return None
    carrier = span.body1 if entry.get("frame") == "body" else span.body1._world.ground
    return Aim(carrier, _in_body(who, key, entry[key], carrier))


def _contact(who: str, name: str, entry: Mapping[str, Any], span: Span) -> PenaltyContact:
    balls = entry.get("geometry") == _BALLS
    if balls and "radius2" not in entry:
        raise ModelError(f"{who} needs the key 'radius2', for the sphere on body2.")
    if (key := "normal" if balls else "radius2") in entry:
        other = "sphere_plane" if balls else _BALLS
        raise ModelError(f"{who}: {key} would do nothing. Leave it out, or give geometry: {other}.")
    numbers = {key: entry[key] for key in Surface._fields if key in entry}
    numbers.setdefault("static_friction", numbers.get("friction", 0.0))
    normal = None if balls else _in_body(who, "normal", entry.get("normal", Z), span.body2)
    return PenaltyContact(name, span, normal, Surface(**numbers))


def add_law(name: str, entry: Mapping[str, Any], find: FindBody) -> Law:
    kind, span = LAWS[entry["type"]], connections.span(entry, find)
    who, (formula, heading) = f"{kind.__name__} {name!r}", _words(kind)
    law: Law
    if kind is PenaltyContact:
        law = _contact(who, name, entry, span)
    elif issubclass(kind, CurveForce):
        curve = Curve(**{key: entry[key] for key in Curve._fields if key in entry})
        law = kind(name, span, _aim(who, entry, heading, span), curve)
    else:
        law = kind(name, span, _aim(who, entry, heading, span), expression(entry, formula))
    law.enabled = entry.get("enabled", True)
    return law


def law_entry(law: Law) -> dict[str, Any]:
    formula, heading = _words(type(law))
    entry = {"type": type_name(law, LAWS)}
    entry |= connections.span_entry(law._span, points=formula == "force")
    own: dict[str, Any] = {}
    if isinstance(law, PenaltyContact):
        surface, turn = law._surface, law._span.body2._frame().orientation
        own = without_defaults(surface._asdict(), Surface._field_defaults)
        own["static_friction"] = surface.static_friction
        if law._normal:
            own["normal"] = rotate(turn, law._normal)
        else:
            own |= {"geometry": _BALLS, "radius2": surface.radius2}
    elif isinstance(law, ExpressionForce):
        if (aim := law._aim) and not (heading == "axis" and law._world._space.flat):
            own[heading] = rotate(aim.carrier._frame().orientation, aim.axis)
            own["frame"] = None if aim.carrier is law._world.ground else "body"
        if isinstance(law, CurveForce):
            own |= without_defaults(law._curve._asdict(), Curve._field_defaults)
        else:
            own |= expression_entry(law._expression, formula)
    return without_defaults(entry | own | {"enabled": law.enabled}, {"enabled": True})
