"""A mechanism's freedoms, the constraints that repeat others, and what to do about them."""

from collections.abc import Iterator, Sequence

import numpy as np

from linkwork.analysis import rows as gradients
from linkwork.analysis.findings import ERROR, INFO, WARNING, Finding, counted, series
from linkwork.analysis.groups import groups
from linkwork.analysis.rows import MOST_ROWS, Row
from linkwork.kernels.records.world import Direction
from linkwork.model import checks
from linkwork.model.joints import kinds
from linkwork.model.joints.connection import Connection
from linkwork.model.joints.direction import NAMES
from linkwork.model.joints.joint import Joint, indices
from linkwork.model.pose import Array
from linkwork.model.world import World

INVOLVED = 1e-4  # of a unit self-stress: a row that carries less is determined
_KINDS = {
    kinds.Spherical._FIXED: "spherical",
    kinds.Revolute._FIXED: "revolute",
    kinds.Prismatic._FIXED: "prismatic",
    kinds.Cylindrical._FIXED: "cylindrical",
    kinds.Planar._FIXED: "planar",
    kinds.PointOnAxis._FIXED: "point_on_axis",
    kinds.Parallel._FIXED: "parallel",
}
_FLAT_KINDS = {
    kinds.bits("dx dy"): "revolute",
    kinds.bits("dy az"): "prismatic",
    kinds.bits("dy"): "pin_slot",
}


def freedoms(world: World) -> Iterator[Finding]:
    """How many there are, and whether the motions ask for more."""
    joints = [joint for joint in world._joints._by_row if joint and gradients.acts(joint)]
    driven = {joint: found for joint in joints if (found := gradients.prescribed_rows(joint))}
    count, taken = world.degrees_of_freedom, 0
    mechanisms = groups({j: gradients.moving_bodies(j) for j in joints}) if driven else []
    for group in mechanisms:
        motions = [row for joint in group for row in driven.get(joint, ())]
        repeats, culprits = _repeated_motions(group, motions)
        taken += len(motions) - repeats
        if culprits:
            yield Finding(
                ERROR,
                "overdriven",
                culprits[-1].name,
                f"In this pose, the joints or other motions already decide what is prescribed for "
                f"{series(map(str, culprits))}. Prescribe no more motions than there are "
                "freedoms, and none at a dead centre.",
            )
    message = f"The model has {counted(count, 'degree')} of freedom"
    message += f", of which {taken} {'is' if taken == 1 else 'are'} prescribed." if taken else "."
    yield Finding(INFO, "degrees_of_freedom", "", message)


def _repeated_motions(
    group: Sequence[Connection], motions: list[Row]
) -> tuple[int, list[Connection]]:
    held = [row for joint in group for row in gradients.rigid_rows(joint)] if motions else []
    if not motions or len(held) + len(motions) > MOST_ROWS:
        return 0, []
    shares = gradients.self_stresses([*motions, *held])[: len(motions)]
    involved = np.linalg.norm(shares, axis=1) > INVOLVED
    culprits = {row.joint: None for row, bound in zip(motions, involved, strict=True) if bound}
    return len(_independent(shares, range(len(motions)))[0]), list(culprits)


def redundancy(world: World) -> Iterator[Finding]:
    """A warning for each loop or mesh that repeats itself, and the open reactions of its joints."""
    for group in groups(
        {joint: gradients.moving_bodies(joint) for joint in world.redundant_joints}
    ):
        rows = [row for joint in group for row in gradients.rigid_rows(joint)]
        names = checks.listing(joint.name for joint in group)
        stresses = gradients.self_stresses(rows) if len(rows) <= MOST_ROWS else np.zeros((0, 0))
        count, advice = stresses.shape[1], ""
        if count:
            steps = [_advice(joint, freed) for joint, freed in relaxations(rows, stresses).items()]
            more = [f"relax {len(steps) - checks.MOST_LISTED} more"] * (
                len(steps) > checks.MOST_LISTED
            )
            advice = f" For unique ones, {'; and '.join(steps[: checks.MOST_LISTED] + more)}."
            yield from _open_reactions(rows, stresses)
        repeats = "repeats" if count == 1 else "repeat"
        yield Finding(
            WARNING,
            "overconstrained",
            group[-1].name,
            f"{counted(count, 'constraint') if count else 'Some constraints'} of {names} {repeats} "
            "others. The motion is right as it is, but some reactions are not unique, and read "
            f"as the least-norm split.{advice}",
        )


def _open_reactions(rows: Sequence[Row], stresses: Array) -> Iterator[Finding]:
    shares: dict[Connection, dict[int, bool]] = {}
    for (joint, direction), share in zip(rows, np.linalg.norm(stresses, axis=1), strict=True):
        shares.setdefault(joint, {})[direction] = share > INVOLVED
    for joint, is_open in shares.items():
        if repeated := [direction for direction in is_open if is_open[direction]]:
            sure = [direction for direction in is_open if not is_open[direction]]
            yield Finding(
                INFO,
                "redundant_joints",
                joint.name,
                f"{joint} is redundant in {series(NAMES[index] for index in repeated)}, which "
                f"leaves open {_reactions(repeated)}."
                + (f" The rest is unique: {_reactions(sure)}." if sure else ""),
            )


def _reactions(directions: Sequence[int]) -> str:
    along = ["xyz"[index] for index in directions if index < Direction.AX]
    about = [
        "xyz"[index - Direction.AX]
        for index in directions
        if Direction.AX <= index < Direction.RADIAL
    ]
    parts = [f"the force along its {series(along)}"] if along else []
    parts += [f"the torque about its {series(about)}"] if about else []
    return ", and ".join(parts + ["the force that it passes on"] * (Direction.RADIAL in directions))


def _independent(stresses: Array, lines: Sequence[int]) -> tuple[list[int], Array]:
    """As many of these rows as can go without adding a freedom, and the directions that they span.

    A row can go if some self-stress that the others leave loads it.
    """
    chosen, basis = [], np.zeros((0, stresses.shape[1]))
    for line in lines:
        left = stresses[line] - (basis @ stresses[line]) @ basis
        if (size := np.linalg.norm(left)) > INVOLVED:
            chosen.append(line)
            basis = np.vstack((basis, left / size))
    return chosen, basis


def relaxations(rows: Sequence[Row], stresses: Array) -> dict[Connection, list[int]]:
    """Directions to free, in few joints, that leave no self-stress and add no freedom."""
    lines: dict[Connection, list[int]] = {}
    for line in reversed(range(len(rows))):  # late joints close loops, and angles make a ball
        lines.setdefault(rows[line].joint, []).append(line)
    freed = {}
    while lines:
        options = {joint: _independent(stresses, own) for joint, own in lines.items()}
        joint = max(options, key=lambda joint: (len(options[joint][0]), -_standing(joint)))
        chosen, basis = options[joint]
        if chosen:
            freed[joint] = sorted(rows[line].direction for line in chosen)
            stresses = stresses - (stresses @ basis.T) @ basis
        lines = {other: lines[other] for other in lines if options[other][0] and other is not joint}
    return freed


def _standing(joint: Connection) -> int:
    """How much would be lost by changing its kind."""
    record = joint._record()
    return int(record.reduced + any(record.axes))


def _advice(joint: Connection, freed: list[int]) -> str:
    space = joint._world._space
    kept = joint._record().fixed & ~space.lacks & ~sum(1 << index for index in freed)
    if not kept:
        return f"remove {joint.name!r}"
    assert isinstance(joint, Joint)
    fix = ", ".join(NAMES[index] for index in indices(kept))
    kind = (_FLAT_KINDS if space.flat else _KINDS).get(kept, f"generic, with fix: [{fix}]")
    return f"free {series(NAMES[index] for index in freed)} of {joint.name!r} (make it {kind})"
