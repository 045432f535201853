"""Which pairs of shapes may collide, and with what friction."""

import math

from linkwork.kernels.jit.arena import carve
from linkwork.kernels.jit.declare import Table, inline, kernel
from linkwork.kernels.records.collision import Collision, Slot
from linkwork.kernels.records.shape import Collider, ShapeKind
from linkwork.kernels.records.tree import Tree
from linkwork.kernels.records.world import BodyKind, Joint, JointState, Radial, World

SCATTER = 0x2545F4914F6CDD1D  # odd, with well-mixed bits


@inline
def _key(a: int, b: int) -> int:
    """Of two bodies. That of two colliders is negated."""
    return (min(a, b) << 31) + max(a, b)


@kernel
def _slot(rules: Table[Slot], key: int) -> Slot:
    """The slot that holds a key, or the free one where it would go."""
    last = len(rules) - 1
    index = (key * SCATTER >> 32) & last
    while rules[index].key != 0 and rules[index].key != key:
        index = (index + 1) & last
    return rules[index]


@inline
def _shields(joint: Joint) -> bool:
    return joint.state == JointState.ACTIVE and joint.shields and joint.radial != Radial.COUPLING


@kernel
def index_rules(collision: Collision) -> None:
    world, size = collision.world, 2
    while size < 2 * (len(world.joints) + len(world.pair_rules)):
        size *= 2
    collision.rules = rules = carve(collision.arena, collision.rules, size)
    for joint in world.joints:
        if _shields(joint):
            key = _key(joint.parent, joint.child)
            _slot(rules, key).key = key
    for rule in world.pair_rules:
        if rule.first != rule.second:
            key = _key(rule.first, rule.second) * (-1 if rule.forced else 1)
            slot = _slot(rules, key)
            slot.key, slot.friction = key, rule.friction


@inline
def _yields(world: World, row: int) -> bool:
    """Whether a push can move a body."""
    body = world.bodies[row]
    if body.tree != 0:
        return world.trees[body.tree].links[body.link].segment != 0
    return body.kind == BodyKind.DYNAMIC


@inline
def _hangs_from(world: World, tree: Tree, child: int, parent: int) -> bool:
    """Whether one segment is the other's child, by a joint that keeps them from colliding."""
    segment = tree.segments[child]
    return segment.parent == parent and _shields(world.joints[tree.links[segment.link].joint])


@kernel
def _tree_forbids(world: World, own: int, other: int) -> bool:
    """Whether the tree that carries body `own` keeps it from colliding with `other`."""
    a, b = world.bodies[own], world.bodies[other]
    if a.tree == 0 or other == 0:
        return False
    tree = world.trees[a.tree]
    if b.tree != a.tree and other != tree.links[0].body:
        return False
    i, j = tree.links[a.link].segment, tree.links[b.link].segment if b.tree == a.tree else 0
    if not tree.self_collision or i == j:
        return True
    return _hangs_from(world, tree, max(i, j), min(i, j))


@inline
def seen_as(collider: Collider) -> int:
    """The groups that a mask finds it in."""
    return collider.group | collider.mask if collider.condim != 0 else collider.group


@inline
def _bits_agree(a: Collider, b: Collider) -> bool:
    if a.condim != 0 and b.condim != 0:
        return (a.group & b.mask) | (b.group & a.mask) != 0
    a_agrees = a.condim != 0 or a.mask & seen_as(b) != 0
    return a_agrees and (b.condim != 0 or b.mask & seen_as(a) != 0)


@kernel
def may_collide(collision: Collision, first: int, second: int) -> bool:
    world = collision.world
    a, b = world.colliders[first], world.colliders[second]
    if a.body == b.body or min(a.kind, b.kind) >= ShapeKind.PLANE:
        return False
    if not (_yields(world, a.body) or _yields(world, b.body)):
        return False
    if len(world.pair_rules) > 1 and _slot(collision.rules, -_key(first, second)).key != 0:
        return True
    if not _bits_agree(a, b) or _slot(collision.rules, _key(a.body, b.body)).key != 0:
        return False
    return not (_tree_forbids(world, a.body, b.body) or _tree_forbids(world, b.body, a.body))


@inline
def friction_of(collision: Collision, first: int, second: int) -> float:
    a, b = collision.world.colliders[first], collision.world.colliders[second]
    if len(collision.world.pair_rules) > 1:
        slot = _slot(collision.rules, -_key(first, second))
        if slot.key != 0:
            return slot.friction
    if a.condim == 0 or b.condim == 0:
        return math.sqrt(a.friction * b.friction)
    if a.priority == b.priority:
        return max(a.friction, b.friction) if max(a.condim, b.condim) > 1 else 0.0
    ruling = a if a.priority > b.priority else b
    return ruling.friction if ruling.condim > 1 else 0.0
