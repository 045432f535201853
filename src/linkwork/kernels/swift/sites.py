"""Where a tree's shapes touch, and the slots that such sites take in a solve.

As in `clusters`, the first half of a substep keeps the gaps from closing past zero, and the second
holds the laws of contact for the sum of both impulses. Sites are measured at every pose. One gets
a slot only once it bears a load or would close, and each lane fills its slots from the first on.
"""

import math

from linkwork.kernels.algebra.vectors import IDENTITY, ZERO, Vec3, X, Y, Z, dot, norm
from linkwork.kernels.collision.simple import nearest_on_segments
from linkwork.kernels.contacts.cones import onto_cone
from linkwork.kernels.contacts.points import CLOSED, ESCAPE, TOUCHING, axes_about
from linkwork.kernels.jit.declare import Table, anywhere, inline, kernel, part, select, unless
from linkwork.kernels.records.swift import NO_DOF, NO_SLOT, Grip, Site, Slot, Swift
from linkwork.kernels.records.tree import Segment
from linkwork.kernels.trees.kinematics import carried, reach
from linkwork.kernels.trees.spatial import acceleration_at, twist_at

WHIP = 2.0  # times the fastest speed in the tree: the fastest that any gap may close
CUSHION = 0.25  # of the thinnest shape's girth: what a substep's forces may add to that travel
COINCIDENT = 1e-9  # of the size: cores that are closer than this give no direction


@inline
def near_sites(swift: Swift) -> Table[int]:
    return part(swift.near, 0, swift.near_count)


@kernel
def place_cores(swift: Swift) -> None:
    for core in swift.cores:
        if core.paired and core.segment != 0:
            segment = swift.tree.segments[core.segment]
            core.centre = segment.position + reach(segment, core.own_centre)
            core.axis = core.own_axis @ segment.axes


@inline
def _measure_on_plane(swift: Swift, site: Site) -> None:
    plane, core = swift.cores[site.first], swift.cores[site.second]
    segment = swift.tree.segments[core.segment]
    point = segment.position + reach(segment, site.own_point)
    height = dot(plane.axis, point - plane.centre)
    site.a, site.b, site.normal = point - plane.axis * height, point, plane.axis
    site.gap = height - core.radius


@kernel
def _measure_rounds(swift: Swift, site: Site) -> None:
    one, other = swift.cores[site.first], swift.cores[site.second]
    a, b = nearest_on_segments(one.centre, one.axis, one.half, other.centre, other.axis, other.half)
    apart, otherwise = norm(b - a), Y if swift.flat else Z
    site.a, site.b, site.gap = a, b, apart - one.radius - other.radius
    site.normal = select(apart > COINCIDENT * site.size, (b - a) * (1.0 / apart), otherwise)


@kernel
def measure(swift: Swift, site: Site) -> None:
    """After `place_cores`."""
    if site.on_plane:
        _measure_on_plane(swift, site)
    else:
        _measure_rounds(swift, site)


@inline
def _margin(swift: Swift) -> float:
    speed = spin = 0.0
    for segment in carried(swift.tree):
        linear, angular = segment.twist
        speed, spin = max(speed, dot(linear, linear)), max(spin, dot(angular, angular))
    fastest = math.sqrt(speed) + math.sqrt(spin) * swift.lever + norm(swift.gravity) * swift.h
    return WHIP * fastest * swift.h + CUSHION * swift.girth


@kernel
def find_near(swift: Swift) -> None:
    """List the sites that may close within the substep."""
    margin, cores, count = _margin(swift), swift.cores, 0
    place_cores(swift)
    for index in range(len(swift.sites)):
        site = swift.sites[index]
        if site.on_plane:
            _measure_on_plane(swift, site)
        else:
            one, other = cores[site.first], cores[site.second]
            apart, within = other.centre - one.centre, one.reach + other.reach + margin
            if not anywhere(dot(apart, apart) < within * within):
                continue
            _measure_rounds(swift, site)
        if anywhere(site.gap < margin):
            site.near, site.slot = select(site.gap < margin, 1.0, 0.0), NO_SLOT
            swift.near[count] = index
            count += 1
    swift.near_count = count


@kernel
def _add_slot(swift: Swift) -> None:
    """One that is empty on every lane."""
    slot = swift.slots[swift.slot_count]
    slot.first = slot.second = NO_DOF
    slot.point, slot.axes, slot.bias, slot.escape = ZERO, IDENTITY, ZERO, 0.0
    slot.cone.friction, slot.cone.impulse, slot.cone.applied = 0.0, ZERO, ZERO
    slot.fresh = True
    swift.slot_count += 1


@inline
def _fill(swift: Swift, slot: Slot, site: Site, grip: Grip, own: bool) -> None:
    first, second, cone = swift.cores[site.first], swift.cores[site.second], slot.cone
    axes = axes_about(site.normal)
    applied = axes @ site.pushed
    guess = onto_cone(applied + axes @ grip.held * (0.5 * swift.h), site.friction)
    point = site.b - site.normal * (second.radius + (0.0 if site.on_plane else 0.5 * site.gap))
    slot.first, slot.second = (
        select(own, first.last, slot.first),
        select(own, second.last, slot.second),
    )
    slot.point, slot.axes = select(own, point, slot.point), select(own, axes, slot.axes)
    cone.friction, cone.applied = (
        select(own, site.friction, cone.friction),
        select(own, applied, cone.applied),
    )
    cone.impulse, slot.fresh = select(own, guess, cone.impulse), True


@kernel
def _seat(swift: Swift, index: int, wanted: bool) -> None:
    """Give a site the next free slot on these lanes."""
    site, grip, seated = swift.sites[index], swift.grips[index], wanted
    beyond = wanted & (swift.filled >= swift.slot_count)
    if anywhere(beyond):
        if swift.slot_count < len(swift.slots):
            _add_slot(swift)
        else:
            swift.crowded, seated = select(beyond, 1.0, swift.crowded), unless(wanted, beyond)
    for place in range(swift.slot_count - 1, -1, -1):
        own = seated & (swift.filled == place)
        if anywhere(own):
            _fill(swift, swift.slots[place], site, grip, own)
        if not anywhere(seated & (swift.filled < place)):
            break
    site.slot, grip.touched = select(seated, swift.filled, site.slot), True
    swift.filled += select(seated, 1.0, 0.0)


@inline
def _velocity(segment: Segment, point: Vec3) -> Vec3:
    return twist_at(segment.twist, point - segment.position).linear


@inline
def _bend(segment: Segment, point: Vec3) -> Vec3:
    """The acceleration of a point while no dof accelerates."""
    lever = point - segment.position
    return acceleration_at(segment.acceleration, segment.twist.angular, lever).linear


@inline
def _aim(swift: Swift, site: Site, bend: Vec3, live: bool) -> None:
    per_time = 1.0 / swift.h
    for place in range(swift.slot_count):
        own, slot = live & (site.slot == place), swift.slots[place]
        if anywhere(own):
            bias = slot.axes @ bend + X * (max(site.gap, 0.0) * per_time)
            escape = min(max(-site.gap, 0.0) * per_time, ESCAPE * site.size)
            slot.bias, slot.escape = select(own, bias, slot.bias), select(own, escape, slot.escape)


@kernel
def admit(swift: Swift, live: bool) -> None:
    """Before a drift, with the tree moved: seat the sites that bear a load or would come to touch,
    and give all that are seated their goals. A drift's rates are the means over it."""
    segments, h, before = swift.tree.segments, swift.h, swift.filled
    for index in near_sites(swift):
        site, held = swift.sites[index], swift.grips[index].held
        second = segments[swift.cores[site.second].segment]
        velocity, bend = _velocity(second, site.b), _bend(second, site.b)
        if not site.on_plane:
            first = segments[swift.cores[site.first].segment]
            velocity, bend = velocity - _velocity(first, site.a), bend - _bend(first, site.a)
        bend *= 0.5 * h
        gap = site.gap + dot(site.normal, velocity + bend) * h
        needed = (gap < 2.0 * TOUCHING * site.size) | (dot(held, held) > 0.0)
        wanted = live & needed & (site.near > 0.0) & (site.slot == NO_SLOT)
        if anywhere(wanted):
            site.pushed = ZERO
            _seat(swift, index, wanted)
        if anywhere(site.slot != NO_SLOT):
            _aim(swift, site, bend, live)
    swift.admitted = swift.filled - before


@kernel
def readmit(swift: Swift, live: bool) -> None:
    """After a drift: seat the sites that pushed in it, or have closed."""
    place_cores(swift)
    for index in near_sites(swift):
        site = swift.sites[index]
        seated = live & (site.slot != NO_SLOT)
        site.slot = NO_SLOT
        if anywhere(seated):
            measure(swift, site)
            closed = (dot(site.pushed, site.pushed) > 0.0) | (site.gap <= CLOSED * site.size)
            if anywhere(seated & closed):
                _seat(swift, index, seated & closed)


@kernel
def impulse_of(swift: Swift, site: Site) -> Vec3:
    """That of its slot, in world axes."""
    impulse = ZERO
    for place in range(swift.slot_count):
        own, slot = site.slot == place, swift.slots[place]
        if anywhere(own):
            impulse = select(own, slot.cone.impulse @ slot.axes, impulse)
    return impulse
