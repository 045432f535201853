"""Gathers the islands that manifolds tie together."""

import math

from linkwork.kernels.algebra.vectors import largest
from linkwork.kernels.jit.arena import carve
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.records.contacts import Group
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.shape import Manifold
from linkwork.kernels.records.world import Body, BodyKind


@kernel
def start_groups(machine: Machine) -> None:
    """Make each island a group of its own. Group 0 has the bodies that are in no island."""
    contacts = machine.contacts
    groups = contacts.groups = carve(contacts.arena, contacts.groups, max(1, machine.island_count))
    for index in range(1, len(groups)):
        group, island = groups[index], machine.islands[index]
        group.root, group.islands, group.lightest = index, 1, math.inf
        group.jointed = island.alive and len(island.joints) > 0
    for body in machine.world.bodies:
        if body.kind == BodyKind.DYNAMIC:
            group = groups[body.island]
            group.bodies, group.awake = group.bodies + 1, group.awake or not body.asleep
            group.lightest = min(group.lightest, body.mass)
            group.heaviest = max(group.heaviest, body.mass)


@inline
def root_of(groups: Table[Group], index: int) -> Group:
    group = groups[index]
    while groups[group.root].root != group.root:
        group.root = groups[group.root].root
    return groups[group.root]


@kernel
def _unite(first: Group, second: Group) -> None:
    """Two roots. The larger group takes the other in, which keeps the ways to it short."""
    kept, gone = (first, second) if first.islands >= second.islands else (second, first)
    gone.root = kept.root
    kept.islands, kept.bodies = kept.islands + gone.islands, kept.bodies + gone.bodies
    kept.lightest = min(kept.lightest, gone.lightest)
    kept.heaviest = max(kept.heaviest, gone.heaviest)
    kept.jointed, kept.awake = kept.jointed or gone.jointed, kept.awake or gone.awake
    kept.restless = kept.restless or gone.restless


@inline
def _is_dynamic(body: Body) -> bool:
    return body.kind == BodyKind.DYNAMIC


@inline
def _is_moving(body: Body) -> bool:
    return largest(body.twist.linear) + largest(body.twist.angular) > 0.0


@inline
def group_of(machine: Machine, manifold: Manifold) -> Group:
    """The root of its bodies' group."""
    world = machine.world
    first, second = world.bodies[manifold.first_body], world.bodies[manifold.second_body]
    return root_of(machine.contacts.groups, (first if _is_dynamic(first) else second).island)


@inline
def tie(machine: Machine, manifold: Manifold) -> None:
    """Unite its bodies' groups. What an outside motion may reach is kept awake."""
    world, groups = machine.world, machine.contacts.groups
    first, second = world.bodies[manifold.first_body], world.bodies[manifold.second_body]
    if _is_dynamic(first) and _is_dynamic(second):
        a, b = root_of(groups, first.island), root_of(groups, second.island)
        if a.root != b.root:
            _unite(a, b)
    elif world.sleep:
        guide, group = second if _is_dynamic(first) else first, group_of(machine, manifold)
        if _is_moving(guide) or guide.moved >= world.tick:
            group.awake = group.restless = True


@inline
def old_manifolds(machine: Machine) -> Table[Manifold]:
    return part(machine.world.manifolds, 0, machine.world.manifold_count)
