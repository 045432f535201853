"""Hands work to the stages that only some islands need."""

from linkwork.kernels.jit.declare import inline, run
from linkwork.kernels.records.island import Island


@inline
def tell_laws(island: Island, task: int) -> None:
    if len(island.laws) > 0:
        island.task = task
        run(island.stages.exert if island.formulas else island.stages.laws, island)


@inline
def tell_trees(island: Island, task: int) -> None:
    if len(island.stands) > 0:
        island.tree_task = task
        run(island.stages.trees, island)
