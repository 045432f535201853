"""A tree's part in estimating the highest frequency. It runs while the tree is parked."""

import math

from linkwork.kernels.islands.trees.links import apply_loads, nodes_of, tree_of
from linkwork.kernels.islands.trees.momentum import kinetic_energy
from linkwork.kernels.islands.trees.stride import come_back, look_ahead, remember_pose
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.island import Island, Stand
from linkwork.kernels.records.tree import Memory, Tree
from linkwork.kernels.records.world import OUT_OF_PLANE
from linkwork.kernels.trees.forces import balance, load_link, unload
from linkwork.kernels.trees.kinematics import advance, move
from linkwork.kernels.trees.spatial import NO_WRENCH


@kernel
def seed(island: Island, stand: Stand) -> None:
    """Impulses that give every dof a like share of energy."""
    dofs = tree_of(island, stand).dofs
    for index in range(len(dofs)):
        share = (0.6180339887 * (index * index + 1)) % 1.0 - 0.5
        if island.world.flat and OUT_OF_PLANE >> dofs[index].direction & 1:
            share = 0.0
        dofs[index].pending = share * math.sqrt(dofs[index].pivot)


@kernel
def energy(island: Island, stand: Stand) -> float:
    """Twice the kinetic energy that qd stands for."""
    tree = tree_of(island, stand)
    move(tree)
    twice = 2.0 * kinetic_energy(tree)
    for dof in tree.dofs:
        twice += dof.extra * dof.qd * dof.qd
    return twice


@kernel
def keep_mode(tree: Tree, old: float, new: float) -> None:
    """mode = old * mode + new * qd."""
    for dof in tree.dofs:
        mode = old * dof.memory.mode + new * dof.qd
        dof.memory, dof.qd = Memory(dof.memory.trend, dof.memory.lag, mode), 0.0


@kernel
def load_with_rows(island: Island, stand: Stand) -> None:
    """Load the links with what is applied, and with the wrenches that their nodes hold."""
    tree = tree_of(island, stand)
    if stand.loaded:
        apply_loads(island, tree)
    else:
        unload(tree)
    for node in nodes_of(island, stand):
        load_link(tree, tree.links[node.link], node.load)


@kernel
def _inverse_dynamics(island: Island, stand: Stand) -> None:
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.qd, dof.qdd = dof.start_qd, dof.memory.trend
    load_with_rows(island, stand)
    balance(tree, island.world.gravity)


@kernel
def stiffen(island: Island, stand: Stand, step: float) -> None:
    """Leave K mode waiting as impulses: how the dofs' forces change along the mode, when the
    nodes' wrenches, the velocities and the accelerations do not."""
    tree = tree_of(island, stand)
    _inverse_dynamics(island, stand)
    for dof in tree.dofs:
        dof.bias, dof.qd = dof.force, dof.memory.mode
    remember_pose(tree)
    advance(tree, step)
    look_ahead(island, stand, island.elapsed)
    _inverse_dynamics(island, stand)
    for dof in tree.dofs:
        dof.pending, dof.qd = (dof.bias - dof.force) / step, 0.0
    come_back(island, stand)
    for node in nodes_of(island, stand):
        node.load = NO_WRENCH
    load_with_rows(island, stand)
