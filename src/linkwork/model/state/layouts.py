"""The tables of a snapshot: which fields of which records they hold, and what those may be.

A new field of a record is saved as it is, and an older snapshot leaves it at its default. Give it
a rule here if it is an integer, has a range, or is no part of the state. A field that was saved and
is renamed or dropped goes into `FORMER`.
"""

import math
from typing import Any, NamedTuple

from linkwork.kernels.algebra.rotations import Quat
from linkwork.kernels.engine.columns import Column, Rule, Rules, columns_of, spots_of
from linkwork.kernels.engine.searches import Aim
from linkwork.kernels.jit.layout import Rows, fields
from linkwork.kernels.records import world as records
from linkwork.kernels.records.formula import Signal
from linkwork.kernels.records.shape import MOST_POINTS, Carrier, Manifold
from linkwork.kernels.records.transfer import Kind, Role
from linkwork.kernels.records.tree import Dof, Tree
from linkwork.kernels.records.world import DIRECTIONS
from linkwork.model.settings import MOST_SUBSTEPS

# Entries are only ever appended.
EVENTS = ("break", "limit", "assembled", "softened", "contact_begin", "contact_end")

# By table: the present name of a field that earlier versions wrote, or None if it is of no use now.
FORMER: dict[str, dict[str, str | None]] = {}

TYPES = {Kind.FLAG: "flag", Kind.WHOLE: "int", Kind.REAL: "real", Kind.TURN: "real"}


class Number:
    value: float


class Turn:
    orientation: Quat


class Target:
    body: int
    aim: Aim


class LastStep:
    substeps: int


class Happening:
    kind: int  # among `EVENTS`
    time: float
    joint: int
    first: int
    second: int


class Layout(NamedTuple):
    record: Any
    columns: tuple[Column, ...]
    spots: Rows

    @property
    def description(self) -> list[list[Any]]:
        return [[column.name, TYPES[column.kind], column.width] for column in self.columns]


def _layout(record: Any, rules: Rules, *, only: bool = False) -> Layout:
    """With `only`, a field without a rule is left out."""
    named = {path.partition(".")[0] for path in rules}
    others = dict.fromkeys(fields(record).keys() - named if only else ())
    columns = columns_of(record, {**others, **rules})
    return Layout(record, columns, spots_of(columns))


def _without(names: str) -> dict[str, None]:
    return dict.fromkeys(names.split())


def _fixed(least: float = Rule().least, most: float = Rule().most) -> Rule:
    return Rule(least, most, Role.STRUCTURE)


def _link(table: str) -> Rule:
    return Rule(0, role=Role.STRUCTURE, rows=table)


_ANY, _SIZE, _CAP = Rule(), Rule(0.0), Rule(0.0, math.inf)
_THRESHOLD, _BOUND = Rule(math.ulp(0.0), math.inf), _fixed(-math.inf, math.inf)
_MOVED, _LEDGER = Rule(0, role=Role.TICK), Rule(0, role=Role.LEDGER)
_DIRECTION = _fixed(0, DIRECTIONS - 1)

_WORLD = {
    **_without("bodies joints axes loads signals trees colliders pair_rules manifolds"),
    **_without("substeps solver sleep precise"),  # these follow from the solver
    **_without("manifold_count steered flat left revision"),
    **dict.fromkeys(("steps", "dt", "stride", "last_stride"), _SIZE),
    "collider_age": _LEDGER,
    "tick": Rule(1, role=Role.LEDGER),
}
_BODY = {
    **_without("tree link island surge acceleration"),
    "kind": _fixed(records.BodyKind.DYNAMIC, max(records.BodyKind)),
    "mass": _fixed(0.0),
    "moments": _fixed(),
    "principal": _fixed(),
    "first_load": _link("loads"),
    **dict.fromkeys(("calm", "jolt", "pace"), _SIZE),
    "pace.unprobed": Rule(-(2**40)),
    "seal": Rule(role=Role.LEDGER),
    "moved": _MOVED,
}
_JOINT = {
    **_without("island news reaction bearing_torque radial_force redundant"),
    "state": _fixed(records.JointState.ACTIVE, max(records.JointState)),
    "age": _fixed(0),
    "parent": _link("bodies"),
    "child": _link("bodies"),
    "fixed": _fixed(0, 2**DIRECTIONS - 1),
    "axes": _link("axes"),
    "first_axis": _fixed(0, 2),
    "second_axis": _fixed(0, 2),
    **dict.fromkeys(("cardan", "shields", "reduced", "kinematic", "rates_only"), _fixed()),
    "facing": _fixed(),
    "radial": _fixed(0, max(records.Radial)),
    **dict.fromkeys(("leader.joint", "follower.joint"), _link("joints")),
    **dict.fromkeys(("leader.direction", "follower.direction"), _DIRECTION),
    "signal": _link("signals"),
    **dict.fromkeys(("break_force", "break_torque", "tolerance", "angle_tolerance"), _THRESHOLD),
    "hardening": Rule(math.ulp(0.0)),
    "moved": _MOVED,
    "placed": Rule(-2),
    **dict.fromkeys(("parent_start", "child_start"), Rule(unit=False)),
}
_AXIS = {
    **_without("program drive_force limit_force friction_force passive_force"),
    **_without("potential_energy kinetic_energy"),
    "joint": _link("joints"),
    "lower": _BOUND,
    "upper": _BOUND,
    "drive": _fixed(0, max(records.DriveKind)),
    "shortest": _fixed(),
    "lively": _fixed(),
    **dict.fromkeys(("stop", "servo", "spring", "friction", "damping", "armature"), _SIZE),
    "max_force": _CAP,
    "max_effort": _CAP,
    "max_velocity": _THRESHOLD,
}
_TREE = {
    **_without("alive floating links segments dofs q qd steering primed"),
    "substeps": Rule(0, MOST_SUBSTEPS),
    "self_collision": _fixed(),
}
_DOF = dict.fromkeys(("kept", "alpha_lag", "kept_inertia", "kept_mobility"), _ANY)
_MANIFOLD = {
    **dict.fromkeys(("first_shape", "second_shape"), Rule(1, rows="colliders")),
    **dict.fromkeys(("first_body", "second_body"), Rule(0, rows="bodies")),
    **dict.fromkeys(("age", "friction", "first_radius", "second_radius"), _SIZE),
    "previous": None,
    "restitution": Rule(0.0, 1.0),
    **dict.fromkeys(("normal", "own_normal"), Rule(-1.001, 1.001)),
    "carrier": Rule(0, max(Carrier)),
    "count": Rule(1, MOST_POINTS),
    "points": Rule(tally="count"),
    "memory.edits": _LEDGER,
    "cleared": Rule(-math.inf, math.inf),
}
_TARGET = {"body": Rule(1, rows="bodies"), "aim.linear": Rule(0, 1), "aim.angular": Rule(0, 1)}
_EVENT = {
    "kind": Rule(0, len(EVENTS) - 1),
    "joint": Rule(0, rows="joints"),
    **dict.fromkeys(("first", "second"), Rule(0, rows="bodies")),
}

# The first ones are the engine's pools, and the last three change their lengths as a world steps.
LAYOUTS = {
    "bodies": _layout(records.Body, _BODY),
    "joints": _layout(records.Joint, _JOINT),
    "axes": _layout(records.Axis, _AXIS),
    "loads": _layout(records.Load, {"next": _link("loads")}),
    "signals": _layout(Signal, {"joint": _link("joints"), "direction": _DIRECTION}, only=True),
    "world": _layout(records.World, _WORLD),
    "ground": _layout(records.Body, {"moved": _MOVED}, only=True),
    "inputs": _layout(Number, {}),
    "trees": _layout(Tree, _TREE),
    "coordinates": _layout(Number, {}),
    "turns": _layout(Turn, {}),
    "rates": _layout(Number, {}),
    "dofs": _layout(Dof, _DOF, only=True),
    "controls": _layout(Number, {"value": Rule(-1e15, 1e15)}),
    "last_step": _layout(LastStep, {"substeps": _LEDGER}),
    "targets": _layout(Target, _TARGET),
    "manifolds": _layout(Manifold, _MANIFOLD),
    "events": _layout(Happening, _EVENT),
}
DESCRIPTION = {name: layout.description for name, layout in LAYOUTS.items()}
