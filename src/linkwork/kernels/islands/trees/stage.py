"""The stage that does one `TreeTask` for each tree of an island."""

from linkwork.kernels.islands.trees.answer import (
    couple,
    factor_tree,
    filter_leads,
    relax,
    weigh_dofs,
)
from linkwork.kernels.islands.trees.links import (
    find_forces,
    load_tree,
    locate_tree,
    move_nodes,
    nodes_of,
    park,
    tree_of,
    unpark,
)
from linkwork.kernels.islands.trees.probe import energy, keep_mode, seed, stiffen
from linkwork.kernels.islands.trees.report import (
    mark_stressed,
    observe_tree,
    store_tree,
    yield_to_reactions,
)
from linkwork.kernels.islands.trees.stride import (
    begin,
    drift,
    end,
    gauge,
    kick,
    note_strikes,
    rebalance,
    try_drift,
    undo,
)
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.records.island import Island, Mode, Stand, TreeTask
from linkwork.kernels.records.tree import Memory
from linkwork.kernels.trees.forces import link_acceleration
from linkwork.kernels.trees.kinematics import advance
from linkwork.kernels.trees.response import factor


@kernel
def _start_accelerating(island: Island, stand: Stand) -> None:
    """The forces wait as impulses, and the nodes get the accelerations that qd alone gives."""
    tree = tree_of(island, stand)
    find_forces(island, tree)
    park(island, stand)
    for dof in tree.dofs:
        dof.pending = -dof.force
    for node in nodes_of(island, stand):
        node.velocity, node.spin = link_acceleration(tree, tree.links[node.link])


@kernel
def _even_out(island: Island, stand: Stand) -> None:
    """Factor as if every dof carried the same inertia, that of the island."""
    tree = tree_of(island, stand)
    for dof in tree.dofs:
        dof.extra = island.mass * (1.0 if dof.slides else island.size**2)
    factor(tree)


@kernel
def _seldom(island: Island, stand: Stand, task: int) -> None:
    tree = tree_of(island, stand)
    if task == TreeTask.UNDO:
        undo(island, stand)
    elif task == TreeTask.ADVANCE:
        advance(tree, island.amount)
    elif task == TreeTask.WEIGH:
        weigh_dofs(island, stand)
    elif task == TreeTask.PARK:
        park(island, stand)
    elif task == TreeTask.UNPARK:
        unpark(island, stand)
    elif task == TreeTask.ACCELERATE:
        _start_accelerating(island, stand)
    elif task == TreeTask.ACCELERATED:
        for dof in tree.dofs:
            dof.qdd, dof.memory = dof.qd, Memory(dof.qd, dof.memory.lag, dof.memory.mode)
        unpark(island, stand)
    elif task == TreeTask.EXTENT:
        for dof in tree.dofs:
            size = island.size if dof.slides else 1.0
            island.extent = max(island.extent, abs(dof.memory.mode) / size)
    elif task == TreeTask.SEED:
        seed(island, stand)
    elif task == TreeTask.STIFFEN:
        stiffen(island, stand, island.amount)
    elif task == TreeTask.ENERGY:
        island.extent += energy(island, stand)
    elif task == TreeTask.KEEP_MODE:
        keep_mode(tree, island.extent, island.amount)
    elif task == TreeTask.OBSERVE:
        observe_tree(island, stand)
    elif task == TreeTask.YIELD:
        yield_to_reactions(island, stand)
    elif task == TreeTask.EVEN_OUT:
        _even_out(island, stand)
    elif task == TreeTask.MARK:
        mark_stressed(island, stand, island.amount)


@inline
def _answer(island: Island, stand: Stand) -> None:
    drifting = island.mode == Mode.POSITION
    if drifting and tree_of(island, stand).floating:
        note_strikes(island, stand)
    relax(island, stand)
    if drifting and not island.linear:
        rebalance(island, stand)


@kernel
def trees(island: Island) -> None:
    task = island.tree_task
    for stand in island.stands:
        if task == TreeTask.RELAX:
            _answer(island, stand)
        elif task == TreeTask.FACTOR:
            factor_tree(island, stand)
        elif task == TreeTask.COUPLE:
            couple(island, stand)
        elif task == TreeTask.BEGIN:
            begin(island, stand)
        elif task == TreeTask.TRY_DRIFT:
            try_drift(island, stand)
        elif task == TreeTask.FILTER:
            filter_leads(island, stand)
        elif task == TreeTask.DRIFT:
            drift(island, stand)
        elif task == TreeTask.LOCATE:
            locate_tree(island, stand)
        elif task == TreeTask.KICK:
            kick(island, stand)
        elif task == TreeTask.END:
            end(island, stand)
        elif task == TreeTask.GAUGE or task == TreeTask.GAUGE_START:
            gauge(island, stand, task == TreeTask.GAUGE_START)
        elif task == TreeTask.LOAD:
            load_tree(island, stand)
        elif task == TreeTask.MOVE:
            move_nodes(island, stand)
        elif task == TreeTask.STORE:
            store_tree(island, stand)
        else:
            _seldom(island, stand, task)
