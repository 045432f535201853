"""The contacts of the last step, as users read them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from linkwork.model.pose import Array, frozen

if TYPE_CHECKING:
    from linkwork.model.bodies.body import Body
    from linkwork.model.world import World


class Contact(NamedTuple):
    """One point at which two bodies touched in the last step. Vectors are in world axes.

    `point` [m] is where they meet now, and `normal` points from the first of `bodies` to the
    second. `force` [N] is what the first applied to the second, as the mean over the step.
    `gap` [m] is negative where the shapes overlap.
    """

    bodies: tuple[Body, Body]
    point: Array
    normal: Array
    force: Array
    gap: float


def contacts_of(world: World) -> list[Contact]:
    rows, at_row = world._engine.read_contacts(), world._bodies.at_row
    count = world._DIMENSIONS
    points, normals, forces = (
        frozen(rows[name][:, :count]) for name in ("point", "normal", "force")
    )
    pairs = zip(rows["first"].tolist(), rows["second"].tolist(), strict=True)
    return [
        Contact((a, b), point, normal, force, gap)
        for (first, second), point, normal, force, gap in zip(
            pairs, points, normals, forces, rows["gap"].tolist(), strict=True
        )
        if (a := at_row(first)) and (b := at_row(second))
    ]
