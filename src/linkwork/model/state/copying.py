"""Pickles and deep copies of whatever holds a world or its things."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, TypeVar

from linkwork.kernels.engine.trees import Grove
from linkwork.model.handles import REMOVED, UNADDED, Handle
from linkwork.model.state.kinds import registries

if TYPE_CHECKING:
    from linkwork.model.world import World

W = TypeVar("W", bound="World")


def deep_copy(world: W, memo: dict[int, Any]) -> W:
    fork = memo[id(world)] = world.fork()
    if hasattr(world, "__dict__"):  # a subclass has attributes of its own
        vars(fork).update(copy.deepcopy(vars(world), memo))
    return fork


def reduced(thing: Handle) -> tuple[Any, ...]:
    """What is no part of a snapshot, as a `during` callback, comes out as removed."""
    if thing._row == UNADDED:
        raise TypeError(f"{thing} is not in a world yet, so it cannot be copied. Add it first.")
    world = thing._world
    world._articulations._catch_up()
    for key, registry in registries(world).items():
        if registry.get(thing._name) is thing:
            return found, (world, key, thing._name)
    if thing is world.ground:
        return getattr, (world, "ground")
    return removed, (type(thing), world, thing._name)


def found(world: World, key: str, name: str) -> Any:
    return registries(world)[key][name]


def removed(cls: type[Handle], world: World, name: str) -> Handle:
    thing = object.__new__(cls)
    thing._world, thing._name, thing._row = world, name, REMOVED
    for slot, value in (("_draft", None), ("_grove", Grove(0))):
        if hasattr(cls, slot):
            setattr(thing, slot, value)
    return thing
