"""The bodies that a cluster's contacts act on: where they are, how they move, and pushing them."""

from linkwork.kernels.algebra.rotations import STILL, Twist, Wrench, displaced
from linkwork.kernels.algebra.vectors import Vec3, cross
from linkwork.kernels.jit.declare import inline, kernel
from linkwork.kernels.joints.blocks import push_on
from linkwork.kernels.records.cluster import NO_MEMBER, NO_STAND, Cluster, Party, Point
from linkwork.kernels.records.island import Island, Mode
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import BodyKind
from linkwork.kernels.trees.forces import link_acceleration
from linkwork.kernels.trees.kinematics import link_lever, link_pose, link_twist, move
from linkwork.kernels.trees.response import strike
from linkwork.kernels.trees.spatial import NO_WRENCH, plus_wrench


@inline
def island_of(cluster: Cluster, party: Party) -> Island:
    return cluster.members[party.member].island


@inline
def tree_of(cluster: Cluster, party: Party) -> Tree:
    return cluster.world.trees[island_of(cluster, party).stands[party.stand].tree]


@kernel
def place_parties(cluster: Cluster) -> None:
    """At the poses at which their islands were last located."""
    for party in cluster.parties:
        if party.member == NO_MEMBER:
            body = cluster.world.bodies[party.body]
            party.pose, party.twist = body.pose, body.twist
            if body.kind != BodyKind.STATIC:
                party.pose = displaced(body.pose, body.twist, cluster.elapsed)
        elif party.stand == NO_STAND:
            party.pose = island_of(cluster, party).nodes[party.node].pose
        else:
            tree = tree_of(cluster, party)
            party.pose = link_pose(tree, tree.links[party.node])


@kernel
def time_parties(cluster: Cluster, drifting: bool) -> None:
    """Find their twists, and before a drift also how the links' paths bend."""
    for member in cluster.members:
        for stand in member.island.stands:
            move(cluster.world.trees[stand.tree])
    for party in cluster.parties:
        if party.stand != NO_STAND:
            tree = tree_of(cluster, party)
            link = tree.links[party.node]
            party.twist = link_twist(tree, link)
            party.bend = link_acceleration(tree, link) if drifting else STILL
        elif party.member != NO_MEMBER:
            island = island_of(cluster, party)
            node = island.nodes[party.node]
            spin = node.spin if island.iterated else node.momentum @ node.mobility
            party.twist = Twist(node.velocity, spin)


@inline
def add_blow(cluster: Cluster, point: Point, impulse: Vec3) -> None:
    """An impulse on the second body, in world axes, and its opposite on the first."""
    pair = cluster.pairs[point.pair]
    a, b = cluster.parties[pair.a], cluster.parties[pair.b]
    a.blow = Wrench(a.blow.force - impulse, a.blow.torque - cross(point.lever_a, impulse))
    b.blow = Wrench(b.blow.force + impulse, b.blow.torque + cross(point.lever_b, impulse))
    a.hit = b.hit = True


@inline
def _strike_link(cluster: Cluster, party: Party) -> None:
    tree, stand = tree_of(cluster, party), island_of(cluster, party).stands[party.stand]
    link = tree.links[party.node]
    strike(tree, link, party.blow)
    if tree.floating and cluster.mode == Mode.POSITION:
        lever = tree.segments[link.segment].span + link_lever(tree, link) - stand.centre
        stand.momentum = plus_wrench(stand.momentum, party.blow, lever)
    force, torque = party.blow
    party.taken = Wrench(party.taken.force + force, party.taken.torque + torque)


@inline
def _push_knot(island: Island, party: Party) -> None:
    """A mesh repeats what its nodes gained since the last kick. Contacts are left out of that."""
    node, knot = island.nodes[party.node], island.mesh.knots[party.node]
    faster, spun = party.blow.force * node.inverse_mass, party.blow.torque @ node.mobility
    node.velocity, node.spin = node.velocity + faster, node.spin + spun
    knot.start = Twist(knot.start.linear + faster, knot.start.angular + spun)


@kernel
def deal_blows(cluster: Cluster) -> None:
    """A tree has to be factored, and answers when it is next relaxed."""
    for party in cluster.parties:
        if party.hit and party.member != NO_MEMBER:
            member = cluster.members[party.member]
            member.struck = True
            if party.stand != NO_STAND:
                _strike_link(cluster, party)
            elif member.island.iterated:
                _push_knot(member.island, party)
            else:
                push_on(member.island.nodes[party.node], party.blow)
        party.blow, party.hit = NO_WRENCH, False
