"""What all kinds of joint share."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypedDict, Unpack

from linkwork.errors import ModelError
from linkwork.kernels.records.world import OUT_OF_PLANE, JointState, Radial
from linkwork.kernels.records.world import Direction as Index
from linkwork.model import checks, planar
from linkwork.model.articulation import reducing
from linkwork.model.bodies.body import Body
from linkwork.model.handles import Registry
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.direction import (
    NAMES,
    OPTIONS,
    UNLIMITED,
    Direction,
)
from linkwork.model.joints.drives import Actuator, Motion
from linkwork.model.joints.forwarding import Named, SoleRead, Spread, Threshold
from linkwork.model.joints.placing import Placing
from linkwork.model.joints.softness import RIGID, Softness, checked_softness, gains

if TYPE_CHECKING:
    from linkwork.model.articulation.articulation import Articulation
    from linkwork.model.joints.coupling import Coupling
    from linkwork.model.world import World

SIX = 0b111111
_THRESHOLDS = ("break_force", "break_torque", "tolerance", "angle_tolerance")


class CommonOptions(TypedDict, total=False):
    name: str | None
    enabled: bool
    break_force: float | None
    break_torque: float | None
    softness: Softness | None
    tolerance: float | None
    angle_tolerance: float | None


class JointOptions(Placing, CommonOptions, total=False):
    collide: bool
    limits: tuple[float, float] | Mapping[str, tuple[float, float]] | None
    limit_softness: Softness | None
    drive: Actuator | Mapping[str, Actuator] | None
    effort: float | Mapping[str, float]
    friction_force: float | Mapping[str, float]
    damping: float | Mapping[str, float]
    stiffness: float | Mapping[str, float]
    rest_position: float | Mapping[str, float]
    armature: float | Mapping[str, float]
    max_effort: float | Mapping[str, float]
    max_velocity: float | Mapping[str, float]


@dataclass(slots=True)
class Extras:
    """What the tables do not hold, and most joints lack."""

    softness: Softness | None = None
    limit_softness: Softness | None = None
    drives: dict[int, Actuator] = field(default_factory=dict)
    couplings: list[Coupling] = field(default_factory=list)  # that tap this joint


_NO_EXTRAS = Extras()  # shared, and never changed


@cache
def indices(mask: int) -> tuple[int, ...]:
    """The directions whose bits are set."""
    return tuple(index for index in range(len(Index)) if mask >> index & 1)


class Joint(Connection):
    """Ties a child to a parent through a frame on each. Each kind fixes some of its directions.

    Options can be given to the constructor, and assigned at any time. With one free direction,
    `position`, `limits` and the like stand for that direction's. With several, an option takes
    a dict by direction; friction, damping, armature and the caps also take one value for all.
    """

    __slots__ = ("_extras", "_reduced")
    _FIXED: ClassVar[int] = 0
    _IN_2D: ClassVar[str] = ""  # the kind that stands for it there, if it is not itself
    _RADIAL: ClassVar[Radial] = Radial.NONE
    _MAIN: ClassVar[tuple[int, ...]] = ()  # what its options stand for, if not all that is free
    _OPTIONS = (*OPTIONS, "softness", "limit_softness", *_THRESHOLDS, "collide", "enabled")

    dx = Named("The offset along the parent frame's x.")
    dy = Named("The offset along the parent frame's y.")
    dz = Named("The offset along the parent frame's z.")
    ax = Named("The angle about x.")
    ay = Named("The angle about y.")
    az = Named("The angle about z.")

    position = SoleRead[float]()
    velocity = SoleRead[float]()
    acceleration = SoleRead[float]()
    at_limit = SoleRead[bool]()
    drive_force = SoleRead[float]()
    limit_force = SoleRead[float]()
    dry_friction_force = SoleRead[float]()
    passive_force = SoleRead[float]()

    limits = Spread(shared=False)
    drive = Spread(shared=False)
    effort = Spread(shared=False)
    friction_force = Spread(shared=True)
    damping = Spread(shared=True)
    stiffness = Spread(shared=True)
    rest_position = Spread(shared=False)
    armature = Spread(shared=True)
    max_effort = Spread(shared=True)
    max_velocity = Spread(shared=True)

    break_force = Threshold("The mean force over a step at which it breaks [N].")
    break_torque = Threshold("The mean torque over a step at which it breaks [N m].")
    tolerance = Threshold("The largest `gap` allowed [m]. A soft joint hardens to meet it.")
    angle_tolerance = Threshold("The largest `angle_gap` allowed [rad].")

    def __init__(self, parent: Body, child: Body, **options: Unpack[JointOptions]) -> None:
        self._build(parent, child, options)

    def _begin(self, parent: Body, child: Body, options: dict[str, Any]) -> Any:
        self._extras, self._reduced = _NO_EXTRAS, False
        record = Connection._begin(self, parent, child, options)
        record.fixed, record.radial, record.shields = self._FIXED, self._RADIAL, True
        if self._world._space.flat:
            record.fixed = self._fixed_in_2d()
        return record

    def _fixed_in_2d(self) -> int:
        """The directions that 2D lacks count as fixed, as a tree needs them to."""
        if self._IN_2D:
            raise planar.only_in_3d(f"{self}: this kind of joint", f"Use {self._IN_2D}.")
        return self._FIXED if self._RADIAL else self._FIXED | OUT_OF_PLANE

    def _held(self) -> int:
        """The bits of the fixed directions that its world has."""
        return int(self._record().fixed) & ~self._world._space.lacks

    def _build(self, parent: Body, child: Body, options: Any) -> None:
        record = self._begin(parent, child, options)
        self._place(options)
        self._shape(record, options)
        if options:
            self._configure(options)

    def _shape(self, record: Any, options: dict[str, Any]) -> None:
        """Fill in what is special to the kind, and take its own words out of `options`."""

    def _own_extras(self) -> Extras:
        if self._extras is _NO_EXTRAS:
            self._extras = Extras()
        return self._extras

    def _note_given(self, option: str) -> None:
        if self._draft:
            self._draft.given.add(option)

    def _prepare(self) -> None:
        draft = self._draft
        if not draft or not (draft.axes or self._extras.drives or self._world._joints.defaults):
            return
        for index, drive in self._extras.drives.items():
            if isinstance(drive, Motion):
                drive._compile(Direction(self, index))
        for option, value in self._world._joints.defaults.items():
            if option == "softness" and self._reduced:
                continue
            if option not in draft.given and (
                not isinstance(value, Softness) or gains(value, self._softened_by(option))
            ):
                setattr(self, option, value)
        if draft.local:
            for index, axis in draft.axes.items():
                if (slot := Direction(self, index)._turn_slot()) is not None:
                    draft.record.angles[slot] = _first_turn(axis.lower, axis.upper)

    def _add(self, world: World, registry: Registry[Any]) -> None:
        Connection._add(self, world, registry)
        try:
            for index, drive in self._extras.drives.items():
                on = Direction(self, index)
                if isinstance(drive, Motion) and drive.ramp:
                    drive._compile(on)  # only now is there a position to start from
                drive._install(on)
        except BaseException:
            self._remove()
            raise

    def _remove(self) -> None:
        for coupling in tuple(self._extras.couplings):
            coupling._remove()
        self._world._joints.named._leave(self)
        super()._remove()

    def _relink(self) -> Any:
        for coupling in self._extras.couplings:
            coupling._relink()
        return super()._relink()

    def _switch(self, state: JointState) -> None:
        if self._reduced and not self._draft:
            reducing.switch(self, state)
        else:
            super()._switch(state)

    def _main(self) -> tuple[int, ...]:
        """The directions that the joint's own options and reads stand for."""
        fixed = self._record().fixed
        return self._MAIN or indices(SIX & ~fixed)

    def _direction(self, index: int) -> Direction:
        self._check_present()
        if index == Index.RADIAL and not self._RADIAL:
            raise ModelError(f"{self} has no radial direction. Use dx, dy, dz, ax, ay or az.")
        return Direction(self, self._world._space.check_direction(self, index))

    def _sole(self, wanted: str) -> Direction:
        if len(main := self._main()) == 1:
            return Direction(self, main[0])
        free = checks.listing(NAMES[index] for index in main) or "none"
        raise ModelError(
            f"{self} has no single free direction (free: {free}), so {wanted} must say which, "
            f"as in joint.{NAMES[main[-1]] if main else 'az'}."
        )

    def _how_to_free(self) -> str:
        if free := [NAMES[index] for index in self._main()]:
            return f"Use a free direction: {checks.listing(free)}."
        return "Use a kind of joint that leaves it free."

    def _is_angle(self, index: int) -> bool:
        return self._RADIAL == Radial.CONE if index == Index.RADIAL else index >= Index.AX

    def _softened_by(self, option: str) -> dict[int, bool]:
        """The directions that a kind of softness acts on, and whether each is an angle."""
        fixed = self._record().fixed
        chosen = indices(self._held())
        if option == "limit_softness":
            radial = (Index.RADIAL,) if self._RADIAL else ()
            limited = [i for i in range(len(Index)) if Direction(self, i).limits != UNLIMITED]
            chosen = tuple(i for i in (*self._main(), *radial, *limited) if not fixed >> i & 1)
        return {index: self._is_angle(index) for index in chosen}

    def _set_softness(self, option: str, value: Any) -> None:
        softness = checked_softness(self, option, value)
        if softness and option == "softness" and self._reduced:
            raise ModelError(f"{self} is reduced, and so rigid. Set `reduced` to False first.")
        directions = self._softened_by(option)
        if softness and not gains(softness, directions):
            other = "limit_softness for stops" if option == "softness" else "softness to fix it"
            raise ModelError(
                f"{self}: {option}={softness} would do nothing, as it has no such direction. "
                f"Use stiffness for offsets, angular_stiffness for angles, and {other}."
            )
        self._note_given(option)
        if softness or getattr(self._extras, option):
            setattr(self._own_extras(), option, softness)
            self._soften()

    def _drop_softness(self, option: str) -> None:
        if getattr(self._extras, option):
            setattr(self, option, None)

    def _soften(self) -> None:
        """Write both kinds of softness to the axes."""
        record = self._edit()
        record.hardening = 1.0
        springs = gains(self._extras.softness, self._softened_by("softness"))
        for index in range(len(Index)):
            if index in springs or (
                record.fixed >> index & 1 and self._axis(index).spring.stiffness
            ):
                axis = self._edit_axis(index)
                axis.spring = springs.get(index, RIGID)
                axis.rest = (
                    record.radial_value if index == Index.RADIAL and index in springs else 0.0
                )
                self._tidy_axis(index)
            if Direction(self, index).limits != UNLIMITED:
                self._soften_stop(index)

    def _soften_stop(self, index: int) -> None:
        softness = self._extras.limit_softness
        stops = gains(softness, self._softened_by("limit_softness")) if softness else {}
        self._edit_axis(index).stop = stops.get(index, RIGID)

    def _hold_radial(self, value: float) -> None:
        self._edit().radial_value = value
        if self._axis(Index.RADIAL).spring.stiffness:
            self._edit_axis(Index.RADIAL).rest = value

    @property
    def softness(self) -> Softness | None:
        """How the fixed directions give; None for rigid. Assigning undoes any hardening."""
        self._check_present()
        return self._extras.softness

    @softness.setter
    def softness(self, value: Softness | None) -> None:
        self._set_softness("softness", value)

    @property
    def limit_softness(self) -> Softness | None:
        """How the stops give; None for rigid."""
        self._check_present()
        return self._extras.limit_softness

    @limit_softness.setter
    def limit_softness(self, value: Softness | None) -> None:
        self._set_softness("limit_softness", value)

    @property
    def collide(self) -> bool:
        """Whether the shapes of parent and child may collide."""
        return not self._record().shields

    @collide.setter
    def collide(self, value: bool) -> None:
        if checks.flag(self, "collide", value) != self.collide:
            self._tune().shields = not value
            self._world._engine.refilter()

    @property
    def reduced(self) -> bool:
        """Whether it is simulated in its own coordinates while it is enabled."""
        self._check_present()
        return self._reduced

    @reduced.setter
    def reduced(self, value: bool) -> None:
        reduced = checks.flag(self, "reduced", value)
        reducing.change(self, reduced, reduced and self.kinematic)

    @property
    def kinematic(self) -> bool:
        """Whether it is reduced and keeps its velocities, whatever acts on it."""
        return bool(self._record().kinematic)

    @kinematic.setter
    def kinematic(self, value: bool) -> None:
        kinematic = checks.flag(self, "kinematic", value)
        reducing.change(self, kinematic or self._reduced, kinematic)

    @property
    def articulation(self) -> Articulation | None:
        """The one that it is part of now; None unless it is reduced and enabled."""
        grove = self._engine().grove_of_joint(self._row)
        return self._world._articulations.of_grove(grove) if grove else None

    @property
    def broken(self) -> bool:
        """Whether a load has broken it. It then stays listed, and carries nothing."""
        return bool(self._record().state == JointState.BROKEN)

    @property
    def gap(self) -> float:
        """How far the fixed offsets and their limits are violated [m]."""
        return float(self._read().gap)

    @property
    def angle_gap(self) -> float:
        """How far the fixed angles and their limits are violated [rad]."""
        return float(self._read().angle_gap)

    def _restore(
        self,
        *,
        broken: bool = False,
        angles: Any = None,
        hardening: float | None = None,
    ) -> None:
        """Take up where a saved joint left off."""
        if angles is not None:
            self._edit().angles = checks.vector(self, "angles", angles)
            if self._draft:
                self._draft.local = False
            elif branch := self._engine().branches.of.get(self._row):
                self._engine().edit_body(branch.outer)  # so that its tree takes the new turns
        if hardening is not None:
            self._edit().hardening = checks.positive(self, "hardening", hardening)
        if broken:
            self._switch(JointState.BROKEN)


def _first_turn(lower: float, upper: float) -> float:
    """The angle within half a turn of which a joint with these limits starts."""
    if upper - lower == math.inf:
        return min(max(0.0, lower), upper)
    reach = min(math.pi - 1e-6, (upper - lower) / 2)
    return min(max(0.0, lower + reach), upper - reach)
