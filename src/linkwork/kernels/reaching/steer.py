"""Task targets: before each step, the drives' targets go one damped step toward the goals."""

from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.reaching.equations import measure, prepare
from linkwork.kernels.reaching.steps import find_step, take_step
from linkwork.kernels.records.search import Search
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import Axis, DriveKind, World
from linkwork.kernels.trees.state import recall, write_positions
from linkwork.kernels.trees.targets import write_target

DAMPING = 0.05
LONGEST_STEP = 0.1  # in radians, or in sizes of the tree


@inline
def _steers(axis: Axis) -> bool:
    return axis.drive == DriveKind.SERVO and axis.servo.stiffness > 0.0


@kernel
def _steer_tree(search: Search, tree: Tree, world: World) -> None:
    tree.primed = False
    recall(tree, world)
    prepare(search, tree, world)
    for unknown in search.unknowns:
        dof = tree.dofs[unknown.dof]
        axis = world.axes[dof.options]
        follows = unknown.tied and dof.joint != 0 and axis.drive == DriveKind.NONE
        unknown.frozen = dof.kinematic or not (_steers(axis) or follows)
    measure(search, tree, world)
    find_step(search, tree, DAMPING * DAMPING)
    take_step(search, tree, LONGEST_STEP)
    write_positions(tree, search.accepted)
    for unknown in search.unknowns:
        dof = tree.dofs[unknown.dof]
        if _steers(world.axes[dof.options]):
            write_target(tree, world, dof, search.accepted)


@kernel
def steer(world: World) -> None:
    for tree in world.trees:
        for search in tree.steering:
            _steer_tree(search, tree, world)
