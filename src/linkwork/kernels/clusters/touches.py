"""Logs the pairs of bodies that begin or cease to touch, by however many shapes."""

from linkwork.kernels.contacts.points import is_current
from linkwork.kernels.jit.arena import ALIGNMENT, integers
from linkwork.kernels.jit.declare import Table, inline, item_words, kernel, part
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.shape import MOST_POINTS, Manifold

BEFORE, AFTER, LOGGED = 1, 2, 4  # bits of a pair's entry, under its key
BITS = 8
SCATTER = 0x2545F4914F6CDD1D  # an odd multiplier, whose product wraps around


@inline
def _table_size(manifolds: int) -> int:
    size = 16
    while size < 2 * manifolds:
        size *= 2
    return size


@inline
def words_for_touches(manifolds: int) -> int:
    """The room that `log_touches` takes, for so many old and new ones together."""
    return _table_size(manifolds) + ALIGNMENT


@kernel
def check_room(machine: Machine) -> None:
    """For what follows the step and cannot be run again: keeping its contacts, and a row."""
    world, contacts, found = machine.world, machine.contacts, machine.collision.found_count
    words = contacts.arena.used + words_for_touches(world.manifold_count + found)
    if machine.recorder.every > 0:
        burdens = item_words(contacts.burdens) * len(world.bodies)
        readings = item_words(contacts.readings) * MOST_POINTS * found
        words = max(words, burdens + readings + 2 * ALIGNMENT)
    if words > len(contacts.arena.words):
        raise MemoryError


@inline
def _place(table: Table[int], manifold: Manifold) -> int:
    """Of its bodies in a hash table, which gets an entry for them if it has none."""
    first, second = manifold.first_body, manifold.second_body
    key = (min(first, second) << 28) + max(first, second)
    at = (key * SCATTER >> 32) & (len(table) - 1)
    while table[at] != 0 and table[at] // BITS != key:
        at = (at + 1) & (len(table) - 1)
    table[at] |= key * BITS
    return int(at)


@kernel
def _has_changed(before: Table[Manifold], after: Table[Manifold]) -> bool:
    balance = 0
    for manifold in after:
        if manifold.memory.touching:
            if manifold.previous < 0 or not before[manifold.previous].memory.touching:
                return True
            balance += 1
    for manifold in before:
        balance -= manifold.memory.touching
    return balance != 0


@kernel
def _log(machine: Machine, table: Table[int], manifolds: Table[Manifold], only: int) -> None:
    """Those whose bodies touched `only` before, or only after."""
    contacts = machine.contacts
    for manifold in manifolds:
        if manifold.memory.touching and table[_place(table, manifold)] % BITS == only:
            table[_place(table, manifold)] |= LOGGED
            touch = contacts.touches[contacts.touch_count]
            touch.first = min(manifold.first_body, manifold.second_body)
            touch.second = max(manifold.first_body, manifold.second_body)
            touch.time, touch.begins = machine.world.time, only == AFTER
            contacts.touch_count += 1


@kernel
def log_touches(machine: Machine) -> None:
    """Once the manifolds of a step are the world's. A shape that was removed ends none."""
    world, collision = machine.world, machine.collision
    before = part(collision.found, 0, collision.found_count)
    after = part(world.manifolds, 0, world.manifold_count)
    if not _has_changed(before, after):
        return
    table = integers(machine.contacts.arena, _table_size(len(before) + len(after)))
    for manifold in before:
        if manifold.memory.touching and is_current(world, manifold):
            table[_place(table, manifold)] |= BEFORE
    for manifold in after:
        if manifold.memory.touching:
            table[_place(table, manifold)] |= AFTER
    _log(machine, table, before, BEFORE)
    _log(machine, table, after, AFTER)
