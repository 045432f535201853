"""How far a joint or a stop gives under load."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.records.world import Spring
from linkwork.model import checks

RIGID = Spring(0.0, 0.0, False)
_PAIRS = (
    ("hertz", "damping_ratio"),
    ("stiffness", "damping"),
    ("angular_stiffness", "angular_damping"),
)


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class Softness:
    """A spring and a damper in place of rigidity. It is checked when a joint is given it.

    Give `hertz` and `damping_ratio`, for the vibration of the two bodies against each other. Or
    give `stiffness` [N/m] and `damping` [N s/m] for offsets, and `angular_stiffness` [N m/rad]
    and `angular_damping` [N m s/rad] for angles; the kind that is left out stays rigid. Where
    there are only angles, `stiffness` and `damping` stand for them.
    """

    hertz: float | None = None
    damping_ratio: float = 0.0
    stiffness: float | None = None
    damping: float = 0.0
    angular_stiffness: float | None = None
    angular_damping: float = 0.0

    def __repr__(self) -> str:
        parts = {f"{field.name}={getattr(self, field.name)!r}": field for field in fields(self)}
        given = [text for text, field in parts.items() if text != f"{field.name}={field.default}"]
        return f"Softness({', '.join(given)})"


def checked_softness(who: object, name: str, value: Any) -> Softness | None:
    if value is None:
        return None
    if not isinstance(value, Softness):
        raise checks.refusal(who, name, "a Softness, or None for rigid", value)
    parts = {}
    for spring, damper in _PAIRS:
        parts[damper] = checks.non_negative(who, f"{name}.{damper}", getattr(value, damper))
        if getattr(value, spring) is not None:
            parts[spring] = checks.positive(who, f"{name}.{spring}", getattr(value, spring))
        elif parts[damper]:
            raise ModelError(f"{who}: {name} has {damper} without {spring}. Give both.")
    if ("hertz" in parts) == ("stiffness" in parts or "angular_stiffness" in parts):
        raise checks.refusal(who, name, "given either in hertz or in stiffness", value)
    softness = Softness(**parts)
    for spring_gains in gains(softness, {0: False}).values():
        checks.finite(who, f"the gains of {name}", spring_gains.stiffness + spring_gains.damping)
    return softness


def gains(softness: Softness | None, angular: Mapping[int, bool]) -> dict[int, Spring]:
    """The springs of the directions that it softens. `angular` says which of them are angles."""
    if softness is None:
        return {}
    if softness.hertz is not None:
        w = math.tau * softness.hertz
        return dict.fromkeys(angular, Spring(w * w, 2.0 * softness.damping_ratio * w, True))
    linear = Spring(softness.stiffness or 0.0, softness.damping, False)
    turning = Spring(softness.angular_stiffness or 0.0, softness.angular_damping, False)
    if turning == RIGID and all(angular.values()):
        turning = linear
    springs = {index: turning if is_angle else linear for index, is_angle in angular.items()}
    return {index: spring for index, spring in springs.items() if spring != RIGID}
