"""Chooses which joints of a mechanism to reduce."""

import heapq
from collections.abc import Callable, Iterator

from linkwork.errors import ModelError
from linkwork.kernels.records.world import BodyKind
from linkwork.model.articulation.reducing import obstacle
from linkwork.model.bodies.body import Body
from linkwork.model.joints.joint import Joint


def is_dynamic(body: Body) -> bool:
    return bool(body._record().kind == BodyKind.DYNAMIC)


def neighbours(body: Body) -> Iterator[tuple[Joint, Body]]:
    """Each enabled joint on a body, with the body at its other end."""
    for joint in body._links:
        if isinstance(joint, Joint) and joint.enabled:
            yield joint, joint._child if joint._parent is body else joint._parent


def _reach(start: Body, passes: Callable[[Joint], bool]) -> dict[Body, None]:
    """What these joints tie to a body. The way ends at any other body that is not dynamic."""
    found, waiting = {start: None}, [start]
    for body in waiting:
        for joint, other in neighbours(body):
            if other not in found and passes(joint):
                found[other] = None
                waiting += [other] * is_dynamic(other)
    return found


def _root(body: Body) -> Body:
    """The root that `body` has; or else a fixed body that it could hang from."""
    world = body._world
    root = world._bodies.at_row(world._engine.branches.root(body._row))
    assert root
    if not is_dynamic(root):
        return root
    reducible = _reach(body, lambda joint: not obstacle(joint))
    return next((other for other in reducible if not is_dynamic(other)), root)


def spanning_tree(body: Body) -> tuple[Body, list[tuple[Joint, Body]]]:
    """A root, and joints that lead from it to all it can carry, each with the body it leads to.

    Reduced joints stay so. Then driven joints are preferred, and then older ones (Prim).
    """
    root, mechanism = _root(body), _reach(body, lambda _: True)
    branches, taken = body._world._engine.branches, {root}
    tree: list[tuple[Joint, Body]] = []
    frontier: list[tuple[bool, bool, int, Joint, Body]] = []
    anchored = {other for other in mechanism if other is not root and not is_dynamic(other)}
    for base in list(anchored):  # what other fixed bodies carry stays theirs
        carried = branches.beyond(branches.on(base._row))
        anchored.update(filter(None, (base._world._bodies.at_row(b.outer) for _, b in carried)))
    reached = root
    while True:
        for joint, other in neighbours(reached):
            wanted = other in mechanism and other not in taken and other not in anchored
            if wanted and not obstacle(joint):
                rank = (not joint._record().reduced, not joint._extras.drives)
                heapq.heappush(frontier, (*rank, joint._record().age, joint, other))
        while frontier and frontier[0][-1] in taken:
            heapq.heappop(frontier)
        if not frontier:
            break
        *_, joint, reached = heapq.heappop(frontier)
        taken.add(reached)
        tree.append((joint, reached))
    if not tree:
        raise ModelError(
            f"{body} has no joint that can be reduced. Add a rigid, enabled joint that has "
            "coordinates, such as a Revolute, first."
        )
    return root, tree
