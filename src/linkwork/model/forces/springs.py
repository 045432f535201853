"""Springs between two bodies. Each is a row of the joint table that fixes nothing."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.records.world import Direction as Index
from linkwork.kernels.records.world import Radial
from linkwork.model import checks, planar
from linkwork.model.bodies.body import Body
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.direction import UNLIMITED, checked_range
from linkwork.model.joints.placing import Placing
from linkwork.model.pose import Array, Vector, frozen

_OFFSETS = (Index.DX, Index.DY, Index.DZ)
_ANGLES = (Index.AX, Index.AY, Index.AZ)


class SpringOptions(Placing, total=False):
    name: str | None
    enabled: bool


class Gain:
    """The stiffness or the damping of one direction, or of three."""

    def __init__(self, field: str, directions: tuple[int, ...], doc: str) -> None:
        self._field, self._directions, self.__doc__ = field, directions, doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, spring: "Elastic | None", owner: type) -> Any:
        if spring is None:
            return self
        if curve := spring._curves.get(self._field):
            return curve
        values = [
            getattr(spring._axis(index).spring, self._field)
            for index in spring._own(self._directions)
        ]
        return values[0] if len(values) == 1 else frozen(values)

    def __set__(self, spring: "Elastic", value: float | Vector) -> None:
        directions = spring._own(self._directions)
        values: Sequence[float]
        if len(directions) == 1:
            values = (checks.non_negative(spring, self._name, value),)
        elif len(directions) == 2:
            pair = checks.numbers(value) and planar.vector(spring, self._name, value)[:2]
            values = [checks.non_negative(spring, self._name, v) for v in pair or (value, value)]
        else:
            values = checks.triple(spring, self._name, value, checks.non_negative)
        for index, gain in zip(directions, values, strict=True):
            setattr(spring._edit_axis(index).spring, self._field, gain)
        spring._curves.pop(self._field, None)
        spring._regained()


class Elastic(Connection):
    """Springs and dampers along some directions of two frames."""

    __slots__ = ("_curves",)
    _DIRECTIONS: ClassVar[tuple[int, ...]]

    def _build(self, parent: Body, child: Body, options: dict[str, Any]) -> None:
        self._curves: dict[str, str] = {}  # the spline that stands in for a gain
        self._begin(parent, child, options)
        self._place(options)
        for index in self._own(self._DIRECTIONS):
            self._edit_axis(index).lively = True
        self._configure(options)

    def _own(self, directions: tuple[int, ...]) -> tuple[int, ...]:
        """Those of these directions that its world has."""
        lacks = self._world._space.lacks
        return tuple(i for i in directions if not lacks >> i & 1) if lacks else directions

    def _regained(self) -> None:
        """Called when a gain has changed."""

    def _remove(self) -> None:
        self._world._forces._leave(self)
        super()._remove()


class Coil(Elastic):
    """A spring along one direction, which may be preloaded."""

    __slots__ = ("_preload", "_rest")
    _SENSE: ClassVar[float]  # the force along the direction for each unit of preload

    def _build(self, parent: Body, child: Body, options: dict[str, Any]) -> None:
        self._rest = self._preload = 0.0
        super()._build(parent, child, options)

    def _regained(self) -> None:
        # A preload shifts the slack position, so that its work counts as potential energy.
        axis, push = self._edit_axis(self._DIRECTIONS[0]), self._SENSE * self._preload
        shift = push / axis.spring.stiffness if axis.spring.stiffness else math.inf
        shifts = math.isfinite(shift)
        axis.rest, axis.effort = (self._rest + shift, 0.0) if shifts else (self._rest, push)
        if self._curves or self._record().signal:
            self._follow_curves()

    def _bend(self, curves: dict[str, str]) -> None:
        """Let splines of the world give the force over the stretch, and over its rate."""
        self._curves = curves
        self._regained()

    def _follow_curves(self) -> None:
        from linkwork.model.formula.parser import Order, parse, quoted
        from linkwork.model.formula.programs import tabulated

        signals = self._engine().signals
        row = self._record().signal or signals.add_coordinate(self._row, self._DIRECTIONS[0])
        arguments = {"stiffness": "x - rest", "damping": "v"}
        text = "".join(f" - {quoted(name)}({arguments[key]})" for key, name in self._curves.items())
        own = {"x": [Order(Op.POSITION, row)], "v": [Order(Op.RATE, row)]}
        vocabulary = self._world._signals.vocabulary(measures=False)
        signals.set_formula(
            row, tabulated(parse(f"0{text}", {"rest": self._rest}, own, vocabulary))
        )

    def _remove(self) -> None:
        if signal := self._record().signal:
            self._engine().signals.free(signal)
        super()._remove()

    def _set_rest(self, rest: float) -> None:
        self._check_present()
        self._rest = rest
        self._regained()

    @property
    def preload(self) -> float:
        """What `force` or `torque` reads when it is still at its rest position [N or N m]."""
        self._check_present()
        return self._preload

    @preload.setter
    def preload(self, value: float) -> None:
        self._preload = checks.finite(self, "preload", value)
        self._regained()

    @property
    def velocity(self) -> float:
        """The rate of its length or its angle [m/s or rad/s]."""
        return float(self._read().directions[self._DIRECTIONS[0]].velocity)


class Spring(Coil):
    """A spring and a damper on the line from `at` on the parent to `child_at` on the child.

    `length` [m] is where it is slack, by default the present one; afterwards that is
    `rest_length`. A point that is left out is its body's origin.
    """

    __slots__ = ()
    _DIRECTIONS, _APART = (Index.RADIAL,), True
    _SENSE = -1.0
    _OPTIONS = ("stiffness", "damping", "preload", "limits", "enabled")

    stiffness = Gain("stiffness", _DIRECTIONS, "[N/m].")
    damping = Gain("damping", _DIRECTIONS, "[N s/m].")

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        stiffness: float = 0.0,
        damping: float = 0.0,
        length: float | None = None,
        preload: float = 0.0,
        limits: tuple[float, float] | None = None,
        **options: Unpack[SpringOptions],
    ) -> None:
        own = {"stiffness": stiffness, "damping": damping, "preload": preload, "limits": limits}
        self._build(parent, child, {**options, **own})
        self._record().radial = Radial.LENGTH
        rest = self._separation() if length is None else length
        self.rest_length = checks.non_negative(self, "length", rest)

    @property
    def rest_length(self) -> float:
        """The length at which it is slack [m]."""
        self._check_present()
        return self._rest

    @rest_length.setter
    def rest_length(self, value: float) -> None:
        self._set_rest(checks.non_negative(self, "rest_length", value))

    @property
    def limits(self) -> tuple[float, float]:
        """Rigid stops on the length, (lo, hi) [m]."""
        axis = self._axis(Index.RADIAL)
        return axis.lower, axis.upper

    @limits.setter
    def limits(self, value: tuple[float, float] | None) -> None:
        limits = UNLIMITED if value is None else checked_range(self, "limits", value, Radial.LENGTH)
        axis = self._edit_axis(Index.RADIAL)
        axis.lower, axis.upper = limits

    @property
    def length(self) -> float:
        """The present length [m]."""
        return float(self._read().directions[Index.RADIAL].position)

    @length.setter
    def length(self, value: float) -> None:
        raise ModelError(f"{self}: length is the present one. Assign {value!r} to rest_length.")

    @property
    def force(self) -> float:
        """The tension, of spring, damper and stops together [N]."""
        return float(self._read(forces=True).tension)


class TorsionSpring(Coil):
    """A spring and a damper on the child's twist about `axis`, which counts whole turns.

    `angle` [rad] is where it is slack; afterwards that is `rest_angle`. It is placed as a joint is.
    """

    __slots__ = ()
    _DIRECTIONS, _TURNS = (Index.AZ,), True
    _SENSE = 1.0
    _OPTIONS = ("stiffness", "damping", "preload", "enabled")

    stiffness = Gain("stiffness", _DIRECTIONS, "[N m/rad].")
    damping = Gain("damping", _DIRECTIONS, "[N m s/rad].")

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        stiffness: float = 0.0,
        damping: float = 0.0,
        angle: float = 0.0,
        preload: float = 0.0,
        **options: Unpack[SpringOptions],
    ) -> None:
        own = {"stiffness": stiffness, "damping": damping, "preload": preload}
        self._build(parent, child, {**options, **own})
        self.rest_angle = checks.finite(self, "angle", angle)

    @property
    def rest_angle(self) -> float:
        """The angle at which it is slack [rad]."""
        self._check_present()
        return self._rest

    @rest_angle.setter
    def rest_angle(self, value: float) -> None:
        self._set_rest(checks.finite(self, "rest_angle", value))

    @property
    def angle(self) -> float:
        """The present twist [rad]."""
        return float(self._read().directions[Index.AZ].position)

    @angle.setter
    def angle(self, value: float) -> None:
        raise ModelError(f"{self}: angle is the present one. Assign {value!r} to rest_angle.")

    @property
    def torque(self) -> float:
        """On the child, about the axis [N m]."""
        preload = self._axis(Index.AZ).effort if self.enabled else 0.0
        return float(self._read(forces=True).directions[Index.AZ].passive_force + preload)


class Bushing(Elastic):
    """Springs and dampers along all six directions of two frames. It is placed as a joint is.

    Each gain is one number, or one for each of the frame's axes. In 2D it has three directions.
    """

    __slots__ = ()
    _DIRECTIONS = (*_OFFSETS, *_ANGLES)
    _OPTIONS = ("stiffness", "damping", "angular_stiffness", "angular_damping", "enabled")

    stiffness = Gain("stiffness", _OFFSETS, "Along x, y and z [N/m].")
    damping = Gain("damping", _OFFSETS, "Along x, y and z [N s/m].")
    angular_stiffness = Gain("stiffness", _ANGLES, "About x, y and z [N m/rad].")
    angular_damping = Gain("damping", _ANGLES, "About x, y and z [N m s/rad].")

    def __init__(
        self,
        parent: Body,
        child: Body,
        *,
        stiffness: float | Vector = 0.0,
        damping: float | Vector = 0.0,
        angular_stiffness: float | Vector = 0.0,
        angular_damping: float | Vector = 0.0,
        **options: Unpack[SpringOptions],
    ) -> None:
        gains = (stiffness, damping, angular_stiffness, angular_damping)
        self._build(parent, child, {**options, **dict(zip(self._OPTIONS, gains, strict=False))})

    def _positions(self, indices: tuple[int, ...]) -> Array:
        directions = self._read().directions
        return frozen([directions[index].position for index in indices])

    @property
    def displacement(self) -> Array:
        """The offsets dx, dy and dz [m]."""
        return self._world._space.show(self._positions(_OFFSETS))

    @property
    def rotation(self) -> Any:
        """The angles ax, ay and az [rad]."""
        return self._world._space.show_spin(self._positions(_ANGLES))

    @property
    def force(self) -> Array:
        """On the child, in world axes [N]."""
        return self.reaction.force

    @property
    def torque(self) -> Any:
        """On the child, about its frame's origin, in world axes [N m]."""
        return self.reaction.torque
