"""Keeps an island's trees placed and loaded, and the nodes of their links in step with them."""

from linkwork.kernels.algebra.rotations import STILL, Wrench, displaced
from linkwork.kernels.algebra.vectors import ZERO, largest
from linkwork.kernels.islands.flight import applied_load
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.island import Island, Law, Node, Stand
from linkwork.kernels.records.tree import Link, Tree
from linkwork.kernels.records.world import BodyKind
from linkwork.kernels.trees.forces import balance, load_link, unload, weigh
from linkwork.kernels.trees.kinematics import link_pose, link_twist, move, place, set_base
from linkwork.kernels.trees.spatial import NO_WRENCH
from linkwork.kernels.trees.state import recall


@inline
def tree_of(island: Island, stand: Stand) -> Tree:
    return island.world.trees[stand.tree]


@inline
def nodes_of(island: Island, stand: Stand) -> Table[Node]:
    """The links that blocks act on."""
    return part(island.nodes, stand.first_node, stand.last_node)


@inline
def laws_of(island: Island, stand: Stand) -> Table[Law]:
    return part(island.laws, stand.first_law, stand.last_law)


@inline
def carried_links(tree: Tree) -> Table[Link]:
    return part(tree.links, 1, len(tree.links))


@kernel
def move_base(island: Island, tree: Tree, elapsed: float) -> None:
    """Put a kinematic base where it is after this much of the step."""
    base = island.world.bodies[tree.links[0].body]
    if base.kind == BodyKind.KINEMATIC:
        set_base(tree, displaced(base.pose, base.twist, elapsed), base.twist)


@kernel
def apply_loads(island: Island, tree: Tree) -> None:
    """All that is applied to the links but gravity, which the tree's own passes take."""
    world = island.world
    unload(tree)
    for link in carried_links(tree):
        orientation = link_pose(tree, link).orientation
        load_link(tree, link, applied_load(world, world.bodies[link.body], orientation, ZERO))


@kernel
def locate_tree(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    if island.restless:
        move_base(island, tree, island.elapsed)
    place(tree)
    if stand.loaded:
        apply_loads(island, tree)
    for node in nodes_of(island, stand):
        node.pose = link_pose(tree, tree.links[node.link])


@kernel
def move_nodes(island: Island, stand: Stand) -> None:
    """Give the links' nodes and the dofs' laws the rates that follow from qd."""
    tree = tree_of(island, stand)
    if stand.first_node < stand.last_node:
        move(tree)
        for node in nodes_of(island, stand):
            node.velocity, node.spin = link_twist(tree, tree.links[node.link])
    for law in laws_of(island, stand):
        law.rate = law.dof.qd


@inline
def load_tree(island: Island, stand: Stand) -> None:
    """Take up the state. The placing that the last step left is kept if nothing has spoiled it."""
    world, tree, loaded = island.world, tree_of(island, stand), False
    for link in carried_links(tree):
        body, link.struck = world.bodies[link.body], NO_WRENCH
        applied = largest(body.applied.force) + largest(body.applied.torque)
        loaded |= body.first_load != 0 or applied > 0.0
    recall(tree, world)
    for dof in tree.dofs:
        dof.memory = dof.kept
        dof.known_inertia, dof.known_mobility = dof.kept_inertia, dof.kept_mobility
    if loaded or stand.loaded or not (tree.primed and island.located):
        island.located = False
        unload(tree)
    stand.loaded, tree.primed = loaded, False


@kernel
def find_forces(island: Island, tree: Tree) -> None:
    """Each dof's `force`: what it would take to keep its velocity."""
    gravity = island.world.gravity
    if tree.gravity_compensation:
        weigh(tree, gravity)
    for dof in tree.dofs:
        dof.qdd = 0.0
    balance(tree, gravity)
    if tree.gravity_compensation:
        for dof in tree.dofs:
            dof.force -= dof.weight if dof.joint != 0 else 0.0


@kernel
def park(island: Island, stand: Stand) -> None:
    """Set the velocities aside, so that qd can stand for a displacement or an acceleration."""
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.start_qd, dof.qd, dof.pending = dof.qd, 0.0, 0.0
    tree.segments[0].twist = STILL
    for node in nodes_of(island, stand):
        node.load = Wrench(ZERO, ZERO)


@kernel
def unpark(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.qd = dof.start_qd
    tree.segments[0].twist = island.world.bodies[tree.links[0].body].twist
    move(tree)
    move_nodes(island, stand)
