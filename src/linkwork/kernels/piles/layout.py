"""Lists the bodies of all piles, and deals their manifolds out to the lanes."""

import math

from linkwork.kernels.algebra.vectors import ONES, largest
from linkwork.kernels.contacts.points import pair_size
from linkwork.kernels.jit.arena import carve, integers, reserve
from linkwork.kernels.jit.declare import Table, inline, kernel, part
from linkwork.kernels.jit.target import LANES
from linkwork.kernels.records.pile import Batch, Piles
from linkwork.kernels.records.shape import MOST_POINTS
from linkwork.kernels.records.world import BodyKind

COLOURS = 62  # that a body keeps as bits; one with more neighbours counts on from there
INERTIA_FLOOR = 1e-6  # of mass times size squared, which lets a point mass have a shape


@inline
def _enrol(piles: Piles, row: int, size: float, count: int) -> int:
    """Make a body a grain if it is none yet. Gives the new count of grains."""
    if piles.places[row] != 0:
        return count
    body, ballast = piles.world.bodies[row], piles.ballasts[count]
    ballast.body, ballast.pose, piles.grains[count].twist = row, body.pose, body.twist
    if body.kind == BodyKind.DYNAMIC and body.tree == 0:
        floor = INERTIA_FLOOR * body.mass * size * size
        thin = largest(ONES / body.moments) * floor > 1.0
        ballast.inverse_mass = 1.0 / body.mass
        ballast.inverse_moments = ONES / (body.moments + (floor if thin else 0.0))
    piles.places[row] = count + 1
    return count + 1


@kernel
def _list_grains(piles: Piles) -> float:
    """Gives the size of the smallest shape."""
    most, count, smallest = min(len(piles.places), 2 * len(piles.chosen)), 0, math.inf
    piles.grains = carve(piles.arena, piles.grains, most)
    piles.ballasts = carve(piles.arena, piles.ballasts, most)
    for index in piles.chosen:
        manifold = piles.found[index]
        size = pair_size(piles.world, manifold)
        count = _enrol(piles, manifold.first_body, size, count)
        count, smallest = _enrol(piles, manifold.second_body, size, count), min(smallest, size)
    piles.grains, piles.ballasts = part(piles.grains, 0, count), part(piles.ballasts, 0, count)
    return smallest


@kernel
def _colour(piles: Piles, colours: Table[int]) -> int:
    """Give each manifold the first colour that neither of its bodies has. Gives their number."""
    used, beyond = (
        integers(piles.arena, len(piles.grains)),
        integers(piles.arena, len(piles.grains)),
    )
    count = 0
    for place in range(len(piles.chosen)):
        manifold = piles.found[piles.chosen[place]]
        a, b = piles.places[manifold.first_body] - 1, piles.places[manifold.second_body] - 1
        taken, colour = used[a] | used[b], 0
        while colour < COLOURS and taken >> colour & 1:
            colour += 1
        if colour == COLOURS:
            colour += max(beyond[a], beyond[b])
        for grain in (a, b):
            if piles.ballasts[grain].inverse_mass > 0.0:
                used[grain] |= 1 << colour if colour < COLOURS else 0
                beyond[grain] = max(beyond[grain], colour + 1 - COLOURS)
        colours[place], count = colour, max(count, colour + 1)
    return count


@kernel
def _fill(piles: Piles, batch: Batch, members: Table[int]) -> None:
    batch.count, batch.bouncy = 0, False
    for lane in range(LANES):
        index = batch.manifolds[lane] = members[lane if lane < len(members) else 0]
        manifold = piles.found[index]
        batch.a[lane] = piles.places[manifold.first_body] - 1
        batch.b[lane] = piles.places[manifold.second_body] - 1
        batch.count = max(batch.count, manifold.count)
        batch.bouncy |= manifold.restitution > 0.0


@kernel
def _list_batches(piles: Piles) -> None:
    """Within a colour, manifolds with as many points come together."""
    arena, chosen = piles.arena, piles.chosen
    keys, ordered = integers(arena, len(chosen)), integers(arena, len(chosen))
    colours = _colour(piles, keys)
    stops = integers(arena, colours * MOST_POINTS + 1)
    for place in range(len(chosen)):
        keys[place] = keys[place] * MOST_POINTS + MOST_POINTS - piles.found[chosen[place]].count
        stops[keys[place] + 1] += 1
    for key in range(1, len(stops)):
        stops[key] += stops[key - 1]
    for place in range(len(chosen)):
        ordered[stops[keys[place]]] = chosen[place]
        stops[keys[place]] += 1
    batches, count, start = reserve(arena, piles.batches, len(chosen) // LANES + colours), 0, 0
    for colour in range(colours):
        stop = stops[(colour + 1) * MOST_POINTS - 1]
        while start < stop:
            _fill(piles, batches[count], part(ordered, start, min(stop, start + LANES)))
            start, count = min(stop, start + LANES), count + 1
    piles.batches = part(batches, 0, count)


@kernel
def lay_out_piles(piles: Piles) -> float:
    """Gives the size of the smallest shape."""
    smallest = _list_grains(piles)
    _list_batches(piles)
    piles.seats = carve(piles.arena, piles.seats, LANES)
    piles.lanes = integers(piles.arena, LANES)
    for lane in range(LANES):
        piles.lanes[lane] = lane
    for ballast in piles.ballasts:
        piles.places[ballast.body] = 0
    return smallest
