"""Cuts the tables of one cluster from the arena."""

import math

from linkwork.kernels.clusters.responses import dof_modes
from linkwork.kernels.contacts.newton import MOST_TRIALS
from linkwork.kernels.contacts.points import pair_size
from linkwork.kernels.jit.arena import carve, integers
from linkwork.kernels.jit.declare import Table, inline, kernel, part, recast
from linkwork.kernels.records.cluster import NO_MEMBER, NO_STAND, Cluster, Member, Party
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.shape import Manifold
from linkwork.kernels.records.world import Body, BodyKind, World

# An island is coarse if it has more points than this, and they times its lines exceed the budget.
FEW_POINTS, BUDGET = 64, 50_000


@inline
def segment_of(world: World, body: Body) -> int:
    return world.trees[body.tree].links[body.link].segment


@inline
def _can_move(world: World, body: Body) -> bool:
    """A link that is welded to its tree's base cannot."""
    return body.kind == BodyKind.DYNAMIC and (body.tree == 0 or segment_of(world, body) != 0)


@inline
def can_act(world: World, manifold: Manifold) -> bool:
    """Whether its two bodies can move against each other."""
    a, b = world.bodies[manifold.first_body], world.bodies[manifold.second_body]
    if a.tree != 0 and a.tree == b.tree:
        return segment_of(world, a) != segment_of(world, b)
    return _can_move(world, a) or _can_move(world, b)


@kernel
def _enrol(machine: Machine, row: int) -> int:
    """Make a body a party if it is none yet, and its island a member. Gives the party."""
    contacts, world = machine.contacts, machine.world
    cluster, body = contacts.cluster, world.bodies[row]
    if contacts.places[row] == 0:
        party = cluster.parties[cluster.party_count]
        party.body, party.member, party.stand, party.node = row, NO_MEMBER, NO_STAND, body.link
        cluster.party_count = contacts.places[row] = cluster.party_count + 1
        if body.kind == BodyKind.DYNAMIC:
            group = contacts.groups[body.island]
            if group.member == 0:
                cluster.members[cluster.member_count].island = machine.islands[body.island]
                cluster.member_count = group.member = cluster.member_count + 1
            party.member = group.member - 1
    return contacts.places[row] - 1


@inline
def _inverse_mass(cluster: Cluster, party: Party) -> float:
    mass = cluster.world.bodies[party.body].mass
    return 1.0 / mass if party.member != NO_MEMBER and mass > 0.0 else 0.0


@kernel
def _list_pairs(machine: Machine, chosen: Table[int]) -> None:
    cluster, count = machine.contacts.cluster, 0
    cluster.size = math.inf
    for place in range(len(chosen)):
        pair, manifold = cluster.pairs[place], machine.collision.found[chosen[place]]
        pair.manifold, pair.size = manifold, pair_size(machine.world, manifold)
        pair.a, pair.b = _enrol(machine, manifold.first_body), _enrol(machine, manifold.second_body)
        pair.first, pair.last, count = count, count + manifold.count, count + manifold.count
        cluster.size, mobility = min(cluster.size, pair.size), 0.0
        for party in (cluster.parties[pair.a], cluster.parties[pair.b]):
            mobility += _inverse_mass(cluster, party)
            if party.member != NO_MEMBER:
                cluster.members[party.member].points += manifold.count
        for index in range(pair.first, pair.last):
            point = cluster.points[index]
            point.pair, point.mobility = place, mobility if mobility > 0.0 else 1.0
            cluster.cones.cones[index].friction = manifold.friction


@kernel
def _seat(machine: Machine, member: Member, modes: int) -> int:
    """Number the modes of a member and of its parties, on from `modes`. Gives the new count."""
    contacts, island = machine.contacts, member.island
    parties, lines = contacts.cluster.parties, len(island.system.lines)
    crowded = member.points > FEW_POINTS and member.points * lines > BUDGET
    member.coarse = island.iterated or (crowded and len(island.stands) == 0)
    member.first_row_mode, modes = modes, modes + (0 if member.coarse else lines)
    member.forces = carve(contacts.arena, member.forces, 0 if island.iterated else len(island.rows))
    for index in range(island.dynamic):
        place = contacts.places[island.nodes[index].body]
        if place > 0:
            parties[place - 1].node, parties[place - 1].first_mode, modes = index, modes, modes + 2
    for index in range(len(island.stands)):
        tree = machine.world.trees[island.stands[index].tree]
        for link in part(tree.links, 1, len(tree.links)):
            place = contacts.places[link.body]
            if place > 0:
                parties[place - 1].stand, parties[place - 1].first_mode = index, modes
        modes += dof_modes(tree)
    return modes


@kernel
def lay_out_cluster(machine: Machine, chosen: Table[int], islands: int) -> None:
    """For these manifolds among so many islands. It takes all that is left of the arena."""
    contacts, points = machine.contacts, 0
    cluster, arena, problem = contacts.cluster, contacts.arena, contacts.cluster.cones
    for index in chosen:
        points += machine.collision.found[index].count
    cluster.world, cluster.member_count, cluster.party_count = machine.world, 0, 0
    cluster.members = carve(arena, cluster.members, islands)
    cluster.parties = carve(arena, cluster.parties, 2 * len(chosen))
    cluster.pairs = carve(arena, cluster.pairs, len(chosen))
    cluster.points = carve(arena, cluster.points, points)
    cluster.choices, problem.cones = integers(arena, points), carve(arena, problem.cones, points)
    _list_pairs(machine, chosen)
    cluster.members = part(cluster.members, 0, cluster.member_count)
    cluster.parties = part(cluster.parties, 0, cluster.party_count)
    modes, cluster.meshed = 0, False
    for member in cluster.members:
        modes = _seat(machine, member, modes)
        cluster.meshed |= member.island.iterated
    for party in cluster.parties:
        contacts.places[party.body] = 0
    cluster.columns = carve(arena, cluster.columns, modes)
    problem.modes = carve(arena, problem.modes, modes)
    problem.trials = carve(arena, problem.trials, min(points, MOST_TRIALS))
    problem.strands = recast(part(arena.words, arena.used, len(arena.words)), problem.strands)
