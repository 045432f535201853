"""The stages that take a step of one world's island swiftly, and store it.

The first step after an edit lets the general stages close the joints. A step that has something
the swift stepper lacks, or that fails, is left to the general stepper, which also says why.
"""

import math

from linkwork.kernels.algebra.rotations import Wrench, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3, largest
from linkwork.kernels.clusters.touches import check_room
from linkwork.kernels.islands.load import TOLERANCE
from linkwork.kernels.islands.trees.links import carried_links
from linkwork.kernels.islands.trees.report import mean_load
from linkwork.kernels.islands.trees.stride import is_rotor
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.realtime.advance import start_attempt
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.solo import STOP, Solo
from linkwork.kernels.records.swift import Push, Swift
from linkwork.kernels.records.tree import Link, Turning
from linkwork.kernels.records.world import Axis, DriveKind, Joint, News, Pace, World
from linkwork.kernels.swift.manifolds import count_touched, read_manifolds, write_manifolds
from linkwork.kernels.swift.shapes import place_fixed_cores, shape_cores
from linkwork.kernels.trees.forces import unload
from linkwork.kernels.trees.kinematics import carried, place
from linkwork.kernels.trees.spatial import NO_WRENCH
from linkwork.kernels.trees.state import commit, recall

LIGHTEST = 50.0  # sweeps stall on the contacts of a segment that is lighter than its tree by more


@inline
def _is_plain(axis: Axis, touching: bool) -> bool:
    """A motor without a cap would have to stall on a contact."""
    rigid = axis.stop.stiffness + axis.stop.damping == 0.0
    tireless = axis.drive == DriveKind.MOTOR and min(axis.max_force, axis.max_effort) == math.inf
    return rigid and not (axis.lively or axis.drive == DriveKind.MOTION or (touching and tireless))


@inline
def _is_sturdy(joint: Joint) -> bool:
    limits = min(joint.break_force, joint.break_torque, joint.tolerance, joint.angle_tolerance)
    return limits == math.inf and joint.signal == 0


@inline
def _next_push(solo: Solo, link: Link) -> Push:
    swift = solo.swift
    count = min(len(swift.pushes) + 1, len(solo.pushes))
    swift.pushes = part(solo.pushes, 0, count)
    push = swift.pushes[count - 1]
    push.segment, push.load, push.local = link.segment, 0, False
    return push


@kernel
def _list_pushes(solo: Solo, link: Link) -> None:
    world, frame = solo.island.world, link.frame
    body = world.bodies[link.body]
    if largest(body.applied.force) + largest(body.applied.torque) > 0.0:
        push = _next_push(solo, link)
        push.point, push.wrench = link.mount.position, body.applied
    index = body.first_load
    while index != 0:
        load = world.loads[index]
        if load.enabled:
            push, (force, torque) = _next_push(solo, link), load.wrench
            if load.local:
                force, torque = rotate(frame.orientation, force), rotate(frame.orientation, torque)
            push.load, push.local, push.wrench = index, load.local, Wrench(force, torque)
            push.point = frame.position + rotate(frame.orientation, load.point)
        index = load.next


@inline
def _review(solo: Solo) -> tuple[bool, bool]:
    """List the loads. Gives whether the options allow a swift step, and whether an edit has to be
    settled first."""
    island, swift = solo.island, solo.swift
    world, tree = island.world, swift.tree
    base, touching = world.bodies[tree.links[0].body], len(swift.sites) > 0
    fits = largest(base.twist.linear) + largest(base.twist.angular) == 0.0
    edited = base.moved == world.tick
    if len(swift.pushes) > 0:
        swift.pushes, swift.placed, swift.load = part(solo.pushes, 0, 0), False, NO_WRENCH
    for link in carried_links(tree):
        body = world.bodies[link.body]
        edited |= body.moved == world.tick
        if body.first_load != 0 or largest(abs(body.applied.force) + abs(body.applied.torque)) > 0:
            _list_pushes(solo, link)
            swift.placed = False
    for index in island.joints:
        joint = world.joints[index]
        fits, edited = fits and _is_sturdy(joint), edited or joint.moved == world.tick
    for k in range(len(tree.dofs)):
        axis = world.axes[tree.dofs[k].options]
        fits &= _is_plain(axis, touching)
        swift.rules[k].stopped, swift.rules[k].arrived = axis.at_limit, 0.0
    soft = world.bodies[island.keeper].pace.soft
    return fits and not soft and len(swift.pushes) < len(solo.pushes), edited


@kernel
def _shape(solo: Solo) -> None:
    """Take the constants of an island that is loaded."""
    island, swift, tree = solo.island, solo.swift, solo.swift.tree
    swift.size, swift.mass, swift.tolerance = island.size, island.mass, TOLERANCE * island.size
    solo.shaped, solo.fit, swift.gyroscopic = True, True, False
    place(tree)
    for segment in carried(tree):
        lone = segment.turning == Turning.HINGE and segment.first == segment.middle
        rotor = lone and segment.end == segment.last and is_rotor(tree, segment)
        for k in range(segment.first, segment.last):
            dof, rule = tree.dofs[k], swift.rules[k]
            rule.lawful, rule.rotor = dof.options != 0 and not dof.kinematic, rotor
            rule.per_length = 1.0 if dof.slides else 1.0 / island.size
            # A trace of inertia would be lost in the rounding of the mass matrix.
            solo.fit &= dof.floor == 0.0 or not segment.massive
            solo.fit &= not (dof.kinematic and len(swift.sites) > 0)
        swift.gyroscopic |= rotor
    for tie in swift.ties:
        joint = island.world.joints[tie.joint]
        tie.ratio, tie.offset = joint.ratio, joint.radial_value
    shape_cores(solo)
    for core in swift.cores:
        light = core.segment != 0 and tree.segments[core.segment].mass * LIGHTEST < swift.mass
        solo.fit &= solo.lent or not light


@kernel
def _settle(solo: Solo, edited: bool) -> bool:
    island = solo.island
    island.attempt = 0
    run(island.stages.load, island)
    island.located = island.was_soft = solo.swift.placed = False
    _shape(solo)
    solo.settled = edited
    return solo.fit and start_attempt(island, False) == Failure.NONE


@kernel
def take_up(solo: Solo) -> bool:
    """Bring the swift to the world's state, or say that the step is not for it."""
    island, swift, tree = solo.island, solo.swift, solo.swift.tree
    world = island.world
    current = tree.primed and solo.tick == world.tick
    swift.placed &= current
    solo.shaped &= world.tick <= solo.awaited
    solo.awaited, solo.settled = world.tick + 1, False
    fits, edited = _review(solo)
    if not fits:
        solo.shaped &= not edited
        return False
    if edited or not solo.shaped:
        if not _settle(solo, edited):
            return False
    elif not solo.fit:
        return False
    elif not current:
        recall(tree, world)
        for dof in tree.dofs:
            dof.memory = dof.kept
            dof.known_inertia, dof.known_mobility = dof.kept_inertia, dof.kept_mobility
    if not swift.placed:
        unload(tree)
        for dof in tree.dofs:
            dof.qdd = 0.0
    pace, tempo = island.pace if edited else world.bodies[island.keeper].pace, solo.tempo
    tempo.rate, tempo.peak, tempo.held, tempo.tension, tempo.unprobed, _, _ = pace
    if tree.gravity_compensation and largest(world.gravity - swift.gravity) > 0.0:
        swift.placed = False
    swift.axes, swift.gravity, swift.tuned = world.axes, world.gravity, False
    swift.flat = world.flat
    swift.given = max(world.substeps, tree.substeps)
    if len(swift.sites) > 0:
        place_fixed_cores(solo)
        if edited or solo.tick != world.tick:
            read_manifolds(solo, edited)
    return True


@inline
def _check_room(machine: Machine, swift: Swift) -> None:
    """For keeping the step's contacts and stops, which cannot be run again."""
    manifolds = count_touched(swift)
    contacts, machine.collision.found_count = machine.contacts, manifolds
    contacts.arena.used = contacts.summed = 0
    contacts.touch_room = contacts.touch_count + machine.world.manifold_count + manifolds
    contacts.touch_room += len(swift.rules)
    if manifolds > len(machine.collision.found) or contacts.touch_room > len(contacts.touches):
        raise MemoryError
    check_room(machine)


@kernel
def advance_swiftly(solo: Solo) -> None:
    island, swift = solo.island, solo.swift
    world = island.world
    solo.settled = False
    untouched = solo.revision == world.revision and swift.tree.primed and not world.steered
    if untouched or take_up(solo):
        swift.dt, swift.live, swift.tree.primed, solo.tick = island.dt, 1.0, False, -1
        run(solo.cover, swift)
        if solo.machine.sole != 0:
            _check_room(solo.machine, swift)
        island.swiftly, island.failure = swift.failure == 0.0, Failure.NONE
        island.substeps = int(swift.substeps)
        island.located = False


@inline
def _strike(swift: Swift, k: int, force: Vec3) -> Vec3:
    """Take a coupling's impulse on a sliding dof off its joint's. Gives that on the child."""
    tree, dof = swift.tree, swift.tree.dofs[k]
    link = tree.links[tree.segments[dof.segment].link]
    if dof.slides:
        parent = tree.links[link.parent]
        link.wrench = Wrench(link.wrench.force - force, ZERO)
        parent.wrench = Wrench(parent.wrench.force + force, ZERO)
    return -force if link.reverse else force


@inline
def _start_impulses(solo: Solo) -> None:
    """A reduced joint's impulse is what the momentum of all beyond it cannot otherwise explain."""
    island, swift, tree = solo.island, solo.swift, solo.swift.tree
    world, fall = island.world, swift.gravity * island.dt
    for link in carried_links(tree):
        body = world.bodies[link.body]
        force = (body.twist.linear + fall) * -link.mass
        if len(swift.pushes) > 0:
            force -= mean_load(island, tree, link).force
            body.applied = NO_WRENCH
        link.wrench = Wrench(force, ZERO)
    for tie in swift.ties:
        _strike(swift, tie.leader, tie.on_leader)
        impulse, slides = (
            _strike(swift, tie.follower, tie.on_follower),
            tree.dofs[tie.follower].slides,
        )
        world.joints[tie.joint].impulse = Wrench(impulse, ZERO) if slides else Wrench(ZERO, impulse)


@inline
def _finish_impulses(swift: Swift, world: World) -> None:
    links = swift.tree.links
    for index in range(len(links) - 1, 0, -1):
        link = links[index]
        force = link.wrench.force + world.bodies[link.body].twist.linear * link.mass
        if link.parent != 0:
            links[link.parent].wrench = Wrench(links[link.parent].wrench.force + force, ZERO)
        if link.joint != 0:
            world.joints[link.joint].impulse = Wrench(-force if link.reverse else force, ZERO)


@kernel
def _tell_closed(solo: Solo) -> None:
    island, world = solo.island, solo.island.world
    for block in island.blocks:
        if block.closed:
            world.joints[block.joint].news |= News.ASSEMBLED
            block.closed, solo.machine.attention = False, True
    for law in island.laws:
        if law.closed:
            world.joints[law.dof.joint].news |= News.ASSEMBLED
            law.closed, solo.machine.attention = False, True


@kernel
def _tell_stopped(machine: Machine, joint: int) -> None:
    """Where touches are logged, this joins them, and Python need not attend to it."""
    world, contacts = machine.world, machine.contacts
    if machine.sole == 0:
        world.joints[joint].news |= News.LIMIT
        machine.attention = True
    else:
        touch = contacts.touches[contacts.touch_count]
        touch.first, touch.second, touch.begins = joint, STOP, True
        touch.time = world.time + (machine.dt + world.time_error)
        contacts.touch_count += 1


@kernel
def store_swiftly(solo: Solo) -> None:
    island, swift, tree, tempo = solo.island, solo.swift, solo.swift.tree, solo.tempo
    world = island.world
    _start_impulses(solo)
    commit(tree, world)
    if solo.machine.sole != 0:
        write_manifolds(solo)
    _finish_impulses(swift, world)
    told = 0
    for k in range(len(tree.dofs)):
        dof, rule = tree.dofs[k], swift.rules[k]
        dof.kept = dof.memory
        if rule.lawful:
            world.axes[dof.options].at_limit = rule.stopped > 0.0
            if rule.arrived > 0.0:
                if dof.joint != told:
                    _tell_stopped(solo.machine, dof.joint)
                rule.arrived, told = 0.0, dof.joint
    if solo.settled:
        _tell_closed(solo)
        for dof in tree.dofs:
            dof.kept_inertia, dof.kept_mobility = dof.known_inertia, dof.known_mobility
    pace = Pace(tempo.rate, tempo.peak, tempo.held, tempo.tension, int(tempo.unprobed), 0, False)
    world.bodies[island.keeper].pace, tree.primed = pace, True
    solo.tick = solo.awaited = world.tick + 1
    solo.revision = world.revision + 1 if len(swift.pushes) == 0 else -1
