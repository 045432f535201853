"""Checks what a link is asked to reach."""

from collections.abc import Iterator
from typing import Any

from linkwork.errors import ModelError
from linkwork.kernels.algebra.plane import XY
from linkwork.kernels.algebra.rotations import UNTURNED, Frame
from linkwork.kernels.algebra.vectors import ONES, ZERO, Vec3, Z
from linkwork.kernels.engine.searches import Aim
from linkwork.kernels.records.world import Direction as Index
from linkwork.model import checks
from linkwork.model.articulation.spanning import is_dynamic, neighbours
from linkwork.model.bodies.body import Body
from linkwork.model.handles import Handle
from linkwork.model.joints.direction import NAMES
from linkwork.model.joints.joint import Joint

FARTHEST = 1e15  # m
_SIX = {name: index for index, name in enumerate(NAMES[: Index.RADIAL])}


def _point(who: Handle, name: str, value: Any) -> Vec3:
    point = who._world._space.vector(who, name, value)
    if not -FARTHEST < min(point) <= max(point) < FARTHEST:
        raise checks.refusal(who, name, f"within {FARTHEST:g} m", value)
    return point


def checked_aim(who: Handle, position: Any, orientation: Any, point: Any, axes: Any) -> Aim:
    if position is None and orientation is None:
        raise ModelError(f"{who}: there is nothing to reach. Give position, orientation or both.")
    space = who._world._space
    linear = ZERO if position is None else XY if space.flat else ONES
    angular = ZERO if orientation is None else Z if space.flat else ONES
    if axes is not None:
        if not checks.is_collection(axes) or not (names := list(axes)):
            raise checks.refusal(who, "axes", "a list of directions, such as ['dx', 'az']", axes)
        chosen = {checks.choice(who, "a direction in axes", name, _SIX) for name in names}
        mask = [float(index in chosen) for index in _SIX.values()]
        for index in chosen:
            space.check_direction(who, index)
            if not (*linear, *angular)[index]:
                needed = "position" if index < Index.AX else "orientation"
                raise ModelError(f"{who}: axes has {NAMES[index]!r}, so it needs {needed} too.")
        linear, angular = Vec3(*mask[: Index.AX]), Vec3(*mask[Index.AX :])
    target = Frame(
        ZERO if position is None else _point(who, "position", position),
        UNTURNED if orientation is None else space.turn(who, "orientation", orientation),
    )
    return Aim(point if point is ZERO else _point(who, "point", point), target, linear, angular)


def _ties(body: Body) -> Iterator[tuple[Joint, Body]]:
    return ((joint, other) for joint, other in neighbours(body) if joint._held())


def refuse_open_loops(who: object, links: list[Body]) -> None:
    """Refuse a loop that leaves the links through dynamic bodies, which `q` does not place."""
    inside, seen = set(links), set()
    for link in links:
        for first, start in _ties(link):
            if start in inside or start in seen or not is_dynamic(start):
                continue
            seen.add(start)
            for body in (found := [start]):
                for joint, other in _ties(body):
                    if joint is not first and (other in inside or not is_dynamic(other)):
                        raise ModelError(
                            f"{who}: {first} starts a loop through {start}, which is not one of "
                            "its links. Take the whole loop in with world.articulate(body)."
                        )
                    if other not in seen and other not in inside:
                        seen.add(other)
                        found.append(other)
