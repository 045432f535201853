"""Says in a user's words whose a row of a snapshot's table is, and what a field of it is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkwork.kernels.engine.columns import Column
from linkwork.model.joints.direction import NAMES
from linkwork.model.state.tables import Tables

if TYPE_CHECKING:
    from linkwork.model.world import World

# The properties that stand for some fields.
_PROPERTIES = {
    ("bodies", "pose.position"): "com_position",
    ("bodies", "pose.orientation"): "orientation",
    ("bodies", "twist.linear"): "com_velocity",
    ("bodies", "twist.angular"): "angular_velocity",
    ("bodies", "principal.position"): "center_of_mass",
    ("bodies", "moments"): "inertia",
    ("bodies", "asleep"): "sleeping",
    ("axes", "lower"): "limits.lower",
    ("axes", "upper"): "limits.upper",
    ("axes", "friction"): "friction_force",
    ("axes", "target"): "drive.target",
    ("axes", "target_velocity"): "drive.target_velocity",
    ("axes", "max_force"): "drive.max_force",
    ("axes", "servo.stiffness"): "drive.stiffness",
    ("axes", "servo.damping"): "drive.damping",
    ("coordinates", "value"): "q",
    ("turns", "orientation"): "q",
    ("rates", "value"): "qd",
}


def field_of(table: str, column: Column) -> str:
    return _PROPERTIES.get((table, column.name), column.name)


def _source(tables: Tables, table: str, index: int) -> tuple[int, int]:
    """Which of a table's arrays holds a row, and where."""
    for source, (array, rows) in enumerate(tables.sources[table]):
        if index < (count := len(array if rows is None else rows)):
            return source, index if rows is None else int(rows[index])
        index -= count
    return 0, index


def entity_of(
    world: World, tables: Tables, table: str, index: int, column: Column
) -> tuple[str, str]:
    """The entity and the field."""
    engine, field = world._engine, field_of(table, column)
    source, row = _source(tables, table, index)
    entity: Any = "World"
    if table in ("bodies", "ground"):
        entity = world._bodies.at_row(row)
    elif table == "joints":
        entity = world._joints.at_row(row)
    elif table == "axes":
        entity = world._joints.at_row(joint := engine.axes.records[row].joint)
        field = f"{NAMES[list(engine.joints.records[joint].axes).index(row)]}.{field}"
    elif table == "loads":
        efforts = world._articulations.root_efforts.values()
        roots = {effort._row: f"The effort on {effort._body}" for effort in efforts}
        entity = roots.get(row) or next(load for load in tables._loads if load._row == row)
    elif table == "signals":
        entity = world._joints.at_row(engine.signals.records[row].joint) or entity
    elif table == "inputs":
        entity = f"Input {list(world.inputs)[index]!r}"
    elif table == "controls":
        entity = tables._controls[index]
    elif table == "targets":
        entity = f"The task target of {world._bodies.at_row(list(engine.aims)[index])}"
    elif table == "manifolds":
        ends = (int(engine.manifolds()[end][index]) for end in ("first_body", "second_body"))
        first, second = (world._bodies.at_row(end) or "a removed body" for end in ends)
        entity = f"The contact of {first} and {second}"
    elif table in ("trees", "coordinates", "turns", "rates", "dofs"):
        grove = list(engine.groves)[index if table == "trees" else source]
        entity = world._articulations.of_grove(grove)
        field += f"[{row}]" * (table != "trees")
    return str(entity), field
