"""The options of articulations: from a file's entries to a world, and back."""

from collections.abc import Mapping
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.connections import FindBody
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.kernels.engine.searches import Aim
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.goals import checked_aim
from linkwork.model.joints.joint import Joint

_OPTIONS = {"substeps": None, "gravity_compensation": False, "self_collision": False}


def unite(who: str, joints: list[Joint]) -> Articulation:
    """The articulation of these joints. Trees on the ground become one."""
    if not joints:
        raise ModelError(f"{who}: joints is empty. Name one of its reduced joints.")
    for joint in joints:
        if joint.articulation is None:
            raise ModelError(f"{who}: {joint} is in no tree. Enable it, and give it reduced: true.")
    engine = joints[0]._engine()
    if len({joint.articulation for joint in joints}) > 1:
        if any(engine.branches.root(joint.child._row) for joint in joints):
            raise ModelError(f"{who}: its joints are in separate trees. Give each its own entry.")
        engine.unite([joint._row for joint in joints])
    assert joints[0].articulation
    return joints[0].articulation


def configure(arm: Articulation, entry: Mapping[str, Any], find: FindBody) -> None:
    for key in _OPTIONS.keys() & entry:
        setattr(arm, key, entry[key])
    if "root_force" in entry or "root_torque" in entry:
        if not arm.floating:
            raise ModelError(f"{arm} has a fixed base, which takes no force. Leave that out.")
        root = arm._world._space.pair_row(
            entry.get("root_force", ZERO), entry.get("root_torque", ZERO)
        )
        arm.effort = (*root, *arm.effort[len(root) :])
    for name, target in entry.get("task_targets", {}).items():
        link, point = arm._link(find("task_targets", name)), target.get("point", ZERO)
        aim = checked_aim(arm, target.get("position"), target.get("orientation"), point, None)
        arm._engine().set_aim(link._row, aim)


def _target_entry(aim: Aim) -> dict[str, Any]:
    entry = {
        "position": aim.target.position if any(aim.linear) else None,
        "orientation": aim.target.orientation if any(aim.angular) else None,
        "point": aim.point,
    }
    return without_defaults(entry, {"point": ZERO})


def articulation_entry(arm: Articulation) -> dict[str, Any]:
    plan, aims = arm._memory().plan, arm._engine().aims
    first = [row for row, branch in plan.branches.items() if branch.inner == plan.root]
    entry: dict[str, Any] = {"joints": [arm._joint(row).name for row in first]}
    entry |= {key: getattr(arm, key) for key in _OPTIONS}
    if arm.floating:
        effort = arm._world._articulations.root_effort(plan.root)
        entry |= {"root_force": Vec3(*effort[:3]), "root_torque": Vec3(*effort[3:6])}
    steered = (link for link in arm.links if link._row in aims)
    entry["task_targets"] = {link.name: _target_entry(aims[link._row]) for link in steered}
    unset = {"root_force": ZERO, "root_torque": ZERO, "task_targets": {}}
    return without_defaults(entry, _OPTIONS | unset)
