"""Finds masses that no real robot has, and mends them on request."""

import numpy as np

from linkwork.formats.robots.description import Link, Mass, Robot
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model.bodies.mass import is_possible
from linkwork.model.joints.kinds import Fixed

TRACE = 1e-9  # of the lightest link: what a link is given that moves and weighs nothing


def review(robot: Robot, repair: bool) -> str | None:
    """Gives the warning about impossible inertias, if one is due."""
    impossible = [link for link in robot.links if not _is_possible(link)]
    for link in impossible if repair else ():
        link.mass = link.mass._replace(inertia=_nearest_possible(link))
        robot.notes.add(link.source, f"the impossible inertia of {link.name!r} is repaired")
    _weigh_leaves(robot, repair)
    if repair or not impossible:
        return None
    first = impossible[0].source
    return (
        f"{first.path}:{first.line}: no real body has the inertia of "
        f"{', '.join(repr(link.name) for link in impossible)}: a principal moment is negative, or "
        "larger than the sum of the other two. It is used as stated; repair_inertia=True mends it."
    )


def _is_possible(link: Link) -> bool:
    return is_possible(Vec3(*np.linalg.eigvalsh(link.mass.inertia).tolist()))


def _nearest_possible(link: Link) -> np.ndarray:
    # The second moments S = tr(I) / 2 - I of a real body are not negative, and I = tr(S) - S.
    moments, axes = np.linalg.eigh(link.mass.inertia)
    second = np.maximum(moments.sum() / 2 - moments, 0.0)
    return np.asarray(axes * (second.sum() - second) @ axes.T)


def _weigh_leaves(robot: Robot, repair: bool) -> None:
    """A joint that moves no mass has no acceleration, unless another joint gives it one."""
    heavy = [link for link in robot.links if link.mass.mass > 0.0]
    lightest = min((link.mass for link in heavy), key=lambda mass: mass.mass, default=Mass(1.0))
    moments = [link.mass.inertia.max() for link in heavy]
    moment = min((moment for moment in moments if moment > 0.0), default=lightest.mass)
    geared = {mount for gear in robot.gearings for mount in (gear.leader, gear.follower)}
    laden: set[Link | None] = set(heavy)
    for link in reversed(robot.links):
        moves = link.mount.kind is not Fixed if link.mount else link.kind == "dynamic"
        if moves and link not in laden:
            if not repair and link.mount not in geared:
                raise link.source.error(
                    f"{link.source} moves, but neither it nor anything that it carries has mass. "
                    "Give it a mass, or fix its joint. repair_inertia=True gives it a trace of one."
                )
            inertia = link.mass.inertia + TRACE * moment * np.eye(3)
            link.mass = Mass(TRACE * lightest.mass, link.mass.center, inertia)
            robot.notes.add(link.source, f"{link.name!r} moves without mass, and is given a trace")
            laden.add(link)
        if link in laden:
            laden.add(link.parent)
