"""A sphere that presses into a plane or another sphere as a spring would, and rubs on it."""

from typing import NamedTuple

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.records.world import Direction as Index
from linkwork.model import checks, planar
from linkwork.model.forces.laws import Law
from linkwork.model.formula.parser import parse
from linkwork.model.signals import gauges
from linkwork.model.signals.gauges import Aim, Gauge, Quantity, Span, scaled

# Hunt and Crossley's normal force, and Coulomb's friction, smoothed, with Stribeck's peak.
_NORMAL = "if_else(p > 0, max(0, p^exponent * (stiffness + damping * p_rate)), 0)"
_PEAK = "friction + (static_friction - friction) * exp(-(vx^2 + vy^2) / stribeck_velocity^2)"
_FRICTION = "if_else(p > 0, -mu * normal * v / sqrt(vx^2 + vy^2 + slip_velocity^2), 0)"


class Surface(NamedTuple):
    """Units are SI. The normal force is penetration^exponent * (stiffness + damping * its rate)."""

    radius: float
    stiffness: float
    radius2: float = 0.0
    exponent: float = 1.5
    damping: float = 0.0
    friction: float = 0.0
    static_friction: float = 0.0
    slip_velocity: float = 1e-3
    stribeck_velocity: float = 1e-2


_POSITIVE = ("stiffness", "exponent", "slip_velocity", "stribeck_velocity")


class PenaltyContact(Law):
    """The sphere is around the first point. The plane goes through the second, or without a
    `normal` in the second body's axes, the other sphere is around it."""

    __slots__ = ("_normal", "_slips", "_surface")

    def __init__(self, name: str, span: Span, normal: Vec3 | None, surface: Surface) -> None:
        self._start(name, span)
        if self._world._space.flat:
            raise planar.only_in_3d(
                f"{self}: this kind of force", "Give the bodies shapes that collide."
            )
        for key, value in surface._asdict().items():
            (checks.positive if key in _POSITIVE else checks.non_negative)(self, key, value)
        self._normal, self._surface = normal, surface
        if normal:
            gap = gauges.along(self, span, Aim(span.body2, normal), Quantity.OFFSET)
        else:
            gap = gauges.length(self, span)
        # The sphere's lowest point slips at v - radius * w x z.
        self._slips = (
            self._slip(Index.DX, Index.AY, surface.radius),
            self._slip(Index.DY, Index.AX, -surface.radius),
        )
        numbers = surface._asdict()
        names = {
            "p": scaled(gap.program(rate=False), -1.0, surface.radius + surface.radius2),
            "p_rate": scaled(gap.program(rate=True), -1.0),
            "vx": self._slips[0].program(rate=True),
            "vy": self._slips[1].program(rate=True),
        }
        peaked = surface.static_friction != surface.friction
        names["normal"] = parse(_NORMAL, numbers, names)
        names["mu"] = parse(_PEAK if peaked else "friction", numbers, names)
        gap.push(names["normal"])
        self._pushes = [gap, *(self._slips if peaked or surface.friction else ())]
        for slip in self._pushes[1:]:
            slip.push(parse(_FRICTION, numbers, names | {"v": slip.program(rate=True)}))
        self.enabled = True
        self._enter()

    def _slip(self, offset: int, turn: int, ratio: float) -> Gauge:
        start, ball = self._normal or self._towards_first(), self._normal is None
        slide = gauges.tie(self, self._span, start, facing=ball)
        spin = gauges.tie(self, self._span, start, facing=ball, rates_only=True)
        return gauges.difference((slide, offset), (spin, turn), ratio)

    def _towards_first(self) -> Vec3 | None:
        body1, point1, body2, point2 = self._span
        offset = body2._to_local(body1._to_world(point1)) - point2
        return offset if any(offset) else None

    @property
    def penetration(self) -> float:
        """How far the two overlap [m]; negative while they are apart."""
        self._engine()
        reach = self._surface.radius + self._surface.radius2
        return float(reach - self._pushes[0].read().position)

    @property
    def normal_force(self) -> float:
        """[N]."""
        self._engine()
        return float(self._pushes[0].read(forces=True).passive_force)
