"""Ties the things of a snapshot to one another and to the tables, as adding them would have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.engine import restoring
from linkwork.kernels.engine.tree_plan import Branch, freedom
from linkwork.kernels.formulas.opcodes import Op
from linkwork.kernels.jit.layout import Rows
from linkwork.kernels.records.world import BodyKind, DriveKind, JointState, Radial
from linkwork.model.articulation.actuators import Control
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.table import RootEffort
from linkwork.model.bodies.body import Body
from linkwork.model.collision.table import Entry, Rule, cores_of
from linkwork.model.forces import laws
from linkwork.model.forces.loads import Load
from linkwork.model.forces.springs import Elastic
from linkwork.model.frames import frame_in
from linkwork.model.handles import Registry
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import Direction
from linkwork.model.joints.drives import Drive, Motor
from linkwork.model.joints.joint import Joint
from linkwork.model.signals.gauges import Instrument
from linkwork.model.state import audit
from linkwork.model.state.audit import require
from linkwork.model.state.kinds import registries

if TYPE_CHECKING:
    from linkwork.model.state.reader import Reader
    from linkwork.model.world import World


def _all_bodies(world: World) -> list[Body]:
    return [world.ground, *world.bodies.values()]


def link_bodies(reader: Reader) -> None:
    world, table = reader.world, reader.world._bodies
    table._by_row = [None] * world._engine.bodies.count
    for body in _all_bodies(world):
        table._by_row[body._row], body._links, record = body, (), body._record()
        audit.check_body(body, record)
        if record.kind == BodyKind.DYNAMIC and not record.mass:
            world._articulations.note_mass(body, True)


def link_connections(reader: Reader, programs: Mapping[int, Rows]) -> None:
    world, engine = reader.world, reader.world._engine
    springs = (force for force in world.forces.values() if isinstance(force, Elastic))
    connections: list[Any] = [*world.joints.values(), *springs, *reader.hidden.values()]
    bodies: list[Any] = world._bodies._by_row
    by_row: list[Any] = [None] * engine.joints.count
    world._joints._by_row, ages = by_row, engine.joints.rows["age"].tolist()
    for connection in connections:
        by_row[connection._row] = connection
    for row, program in programs.items():
        require(row in reader.rows["axes"], f"it has a motion for row {row}, which is no axis")
        axis = engine.axes.records[row]
        direction = list(engine.joints.records[axis.joint].axes).index(row)
        engine.set_program(axis.joint, direction, program)
    for row in np.flatnonzero(engine.axes.rows["drive"] == DriveKind.MOTION).tolist():
        require(row in programs, f"row {row} of its axes has a motion without a program")
    for connection in sorted(connections, key=lambda connection: ages[connection._row]):
        record = engine.joints.records[connection._row]
        connection._parent, connection._child = bodies[record.parent], bodies[record.child]
        connection._draft = None
        audit.check_connection(connection, record)
        connection._parent._link(connection)
        connection._child._link(connection)
        if record.signal:
            reader.claim("signals", record.signal)
        if isinstance(connection, Joint):
            _link_joint(reader, connection, record, by_row)
        elif record.radial == Radial.COUPLING:
            tapped = (by_row[record.leader.joint], by_row[record.follower.joint])
            own = all(getattr(row, "_owner", None) is connection._owner for row in tapped)
            require(own, f"{connection._name!r} couples rows that are not its own")


def _link_joint(reader: Reader, joint: Joint, record: Any, by_row: list[Any]) -> None:
    engine, motions = joint._world._engine, dict(joint._extras.drives)
    if isinstance(joint, Coupling):
        a, b = (Direction(by_row[t.joint], t.direction) for t in (record.leader, record.follower))
        require(
            isinstance(a._joint, Joint) and isinstance(b._joint, Joint), f"{joint} taps no joint"
        )
        joint._taps = a, b
        for tapped in {a._joint, b._joint}:
            tapped._own_extras().couplings.append(joint)
    for index, row in enumerate(record.axes):
        if not row or (kind := engine.axes.records[row].drive) == DriveKind.NONE:
            continue
        drive: Any
        if kind == DriveKind.MOTION:
            require(index in motions, f"{joint} has a motion without a formula")
            drive = motions.pop(index)
            drive._program = engine._programs[row]
        else:
            shortest = engine.axes.records[row].shortest
            drive = Motor(0.0) if kind == DriveKind.MOTOR else Drive(shortest=shortest)
        drive._on = Direction(joint, index)
        drive._values = drive._present()
        joint._own_extras().drives[index] = reader.heritage.drive(joint, index, drive)
    require(not motions, f"{joint} has a formula without a motion")


def link_loads(reader: Reader, efforts: Iterable[int]) -> None:
    world = reader.world
    loads: dict[int, Any] = {f._row: f for f in world.forces.values() if isinstance(f, Load)}
    loads |= {row: object.__new__(RootEffort) for row in efforts}
    for body in _all_bodies(world) if loads else ():
        chain, row = [], body._record().first_load
        while row:
            require(row in loads, f"the loads of {body} form no list of their own")
            chain.append((row, loads.pop(row)))
            row = world._engine.loads.records[row].next
        for row, load in reversed(chain):
            load._body, load._world, load._row = body, world, row
            body._link(load)
            if isinstance(load, RootEffort):
                require(
                    body._row not in world._articulations.root_efforts, f"{body} has two efforts"
                )
                load._name, world._articulations.root_efforts[body._row] = "", load
    require(not loads, "it has a load that is on no body")


def link_instruments(reader: Reader, formulas: Mapping[int, Rows]) -> None:
    world, signals = reader.world, reader.world._engine.signals
    instruments: list[Any] = []
    for key, registry in registries(world).items():
        for thing in registry.values():
            if isinstance(thing, Instrument):
                thing._registry, thing._sources = registry, []
                thing._rows = thing._rows if key in ("measures", "forces") else []
                thing._users = thing._users if key == "measures" else {}
                audit.check_instrument(thing)
                instruments.append(thing)
    for measure in world.measures.values():
        measure._driver = None
        for user in measure._users:
            require(
                isinstance(user, Instrument), f"{measure} is read by {user}, which has no formula"
            )
            user._sources = [*user._sources, measure]
    for driver in world.drivers.values():
        alone = list(driver._sources) == [driver._measure] and not driver._measure._driver
        require(alone, f"{driver} is not the one driver of its measure")
        driver._measure._driver = driver
    for sensor in world.sensors.values():
        sensor._body._link(sensor)
    for row, program in formulas.items():
        require(
            row in reader.rows["signals"], f"it has a formula for row {row}, which is no signal"
        )
        signals.set_formula(row, program)
    inputs = set(world._signals.inputs._rows.values())
    for program in world._engine._programs.values():
        require(_read_by(program) <= inputs, "it has a motion that reads more than inputs")
    _check_formulas(world, instruments, formulas, inputs)


def _read_by(program: Rows) -> set[int]:
    return set(program["number"][np.isin(program["code"], (Op.POSITION, Op.RATE))].tolist())


def _check_formulas(
    world: World, instruments: list[Any], formulas: Mapping[int, Rows], inputs: set[int]
) -> None:
    """A formula may read only what lasts as long as it does, and a force only what acts."""
    engine, scopes = world._engine, dict[int, set[int]]()
    for thing in instruments:
        own = {row._record().signal for row in thing._rows} - {0}
        scope = own | {source._gauge.signal for source in thing._sources}
        if isinstance(thing, laws.Law):
            sound = len(thing._pushes) > 0 and all(g.signal in formulas for g in thing._pushes)
            require(sound, f"{thing} has no formula")
            scopes |= dict.fromkeys(own, scope)
        elif thing._registry is world.outputs:
            require(thing._signal in formulas, f"{thing} has no formula")
            scopes[thing._signal] = scope
        if isinstance(thing, laws.CurveForce):
            known = world.measures.get(thing._curve.measure) in thing._sources
            require(known and thing._curve.curve in world._signals.splines, f"{thing} has no curve")
    for force in world.forces.values():
        if isinstance(force, Elastic):
            known = world._signals.splines.keys() >= {*force._curves.values()}
            require(known, f"{force} names a spline that is not there")
            scopes[force._record().signal] = {force._record().signal}

    def acts(signal: int) -> bool:
        joint = engine.joints.records[engine.signals.records[signal].joint]
        taps = (
            engine.joints.records[tap.joint] for tap in (joint.leader, joint.follower) if tap.joint
        )
        return all(row.state == JointState.ACTIVE for row in (joint, *taps))

    for row, program in formulas.items():
        read = {int(signal) for signal in _read_by(program) - inputs}
        sound = row in scopes and read <= scopes[row] and (not acts(row) or all(map(acts, read)))
        require(sound, f"the formula of signal {row} reads what it has no hold on")


def link_trees(reader: Reader, trees: Sequence[Mapping[str, Any]]) -> None:
    world, engine = reader.world, reader.world._engine
    plans = [_branches(world, tree["joints"]) for tree in trees]
    roots = [next(iter(plan.values())).inner for plan in plans]
    bases = [root for root in roots if root]
    require(len({*bases}) == len(bases), "two of its trees have one root")
    require(engine.branches.inboard.keys().isdisjoint(bases), "a tree's root is another's link")
    reduced = np.flatnonzero(engine.joints.rows["reduced"]).tolist()
    require(sorted(engine.branches.of) == reduced, "a reduced joint is in no tree")
    groves = {}
    for tree, plan, root in zip(trees, plans, roots, strict=True):
        tops = sorted((row for row in plan if plan[row].inner == root), key=engine.branches.age)
        in_order = [row for row, _ in engine.branches.beyond(tops)] == list(plan)
        require(in_order, f"the joints of tree {tree['row']} are out of order")
        groves[tree["row"]] = restoring.plant(engine, tree["row"], plan)
    engine.changed_groves.clear()
    for name, arm in reader.things["articulations"].items():
        Articulation.__init__(arm, world, grove := groves[arm._grove])
        arm._name, world._articulations._by_grove[grove] = name, arm


def _branches(world: World, joints: Sequence[tuple[Joint, bool]]) -> dict[int, Branch]:
    engine, plan, reached = world._engine, dict[int, Branch](), set[int]()
    require(joints, "it has a tree without joints")
    for joint, reverse in joints:
        record = joint._record()
        inner, outer = (record.child, record.parent) if reverse else (record.parent, record.child)
        reached = reached or {inner}
        free, movable = freedom(record), engine.bodies.records[outer].kind == BodyKind.DYNAMIC
        new = outer not in reached and outer not in engine.branches.inboard
        if free is None or not (movable and new and inner in reached):
            raise ModelError(f"{joint} does not fit into its tree")
        require(joint._row not in engine.branches.of, f"{joint} is twice in a tree")
        reached.add(outer)
        plan[joint._row] = Branch(inner, outer, reverse, free, record.age)
        engine.branches.add(joint._row, plan[joint._row])
    return plan


def link_actuators(reader: Reader) -> None:
    """Each checks itself as it is made again."""
    table, controls = reader.world._articulations, reader.things["actuators"]
    registry, table.controls = table.controls, Registry("actuator")
    for name, control in controls.items():
        serial = control._serial
        Control.__init__(control, name, control.body, control.gears, control.law)
        control._serial = serial
    table.controls = registry


def link_colliders(
    world: World, places: Sequence[tuple[int, int]], rules: Iterable[Mapping[str, Any]]
) -> None:
    """`places` are a row and an age for each shape that collides, body by body."""
    engine, table, waiting = world._engine, world._colliders, list(reversed(places))
    for body in _all_bodies(world):
        if not body._stated.shapes:
            continue
        record, table._rows[body] = body._record(), []
        for shape, core in cores_of(body, body._stated.shapes, record.kind):
            require(waiting, f"a shape of {body} has no collider")
            row, age = waiting.pop()
            restoring.offer(engine.colliders, row)
            table._rows[body].append(
                table._add(Entry(body, shape, core, frame_in(record.principal)))
            )
            engine.colliders.records[row].age = age
    require(not waiting, "it has a collider without a shape")
    for entry in rules:
        row, rule = entry["row"], Rule(*(entry[name] for name in Rule._fields))
        restoring.offer(engine.pair_rules, row)
        table.add_rule(rule)
        require(table.rules.get(rule) == row, f"its pair rule {row} names no two shapes or bodies")
