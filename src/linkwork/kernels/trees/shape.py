"""A tree's constants, from the world's bodies and joints."""

from linkwork.kernels.algebra.rotations import ORIGIN, Quat, axes_of, inverse, tensor
from linkwork.kernels.algebra.vectors import NULL, ZERO, Mat3, basis, cross, diagonal, dot
from linkwork.kernels.jit.declare import inline, kernel, part
from linkwork.kernels.records.tree import Burden, Tree, Turning
from linkwork.kernels.records.world import Direction, World
from linkwork.kernels.trees.kinematics import carried, dofs_of
from linkwork.kernels.trees.spatial import point_inertia

FLOOR = 1e-11  # of the inertia around it, for a spin that has none
ROUNDING = 1e-12  # of the load that it bears, whose rounding the floor must outweigh
LOCK = 1e-14  # of what a massless link carries, for poses in which two of its dofs line up
THIN = 1e-12  # an inertia with less than this of its trace about some axis has none there


@kernel
def _mount_links(tree: Tree, world: World) -> None:
    links = tree.links
    for i in range(len(links)):
        link = links[i]
        body, joint = world.bodies[link.body], world.joints[link.joint]
        inner = joint.child_frame if link.reverse else joint.parent_frame
        outer = joint.parent_frame if link.reverse else joint.child_frame
        segment = tree.segments[link.segment]
        if i == 0:
            link.frame = inverse(body.principal)
        elif segment.link == i:
            segment.mount = links[link.parent].frame @ inner if link.joint else ORIGIN
            link.frame = inverse(outer)
        else:
            weld = links[link.parent].frame @ inner
            link.frame, link.anchor = weld @ inverse(outer), weld.position
        link.mount = link.frame @ body.principal
        link.mass, link.moments = body.mass, body.moments


@kernel
def _merge_masses(tree: Tree) -> None:
    links = part(tree.links, 1, len(tree.links))
    for segment in tree.segments:
        segment.mass, segment.own_center, segment.own_inertia = 0.0, ZERO, NULL
        segment.massive, segment.center, segment.inertia = False, ZERO, NULL
    for link in links:
        segment = tree.segments[link.segment]
        segment.mass += link.mass
        if link.mass > 0.0:
            share = link.mass / segment.mass
            segment.own_center += (link.mount.position - segment.own_center) * share
    for link in links:
        segment = tree.segments[link.segment]
        own = tensor(axes_of(link.mount.orientation), link.moments)
        arm = link.mount.position - segment.own_center
        segment.own_inertia += own + point_inertia(link.mass, arm)
        segment.massive = segment.mass > 0.0 or _trace(segment.own_inertia) > 0.0


@inline
def _trace(m: Mat3) -> float:
    d = diagonal(m)
    return d.x + d.y + d.z


@inline
def _is_thin(m: Mat3) -> bool:
    """The least principal value is about det / (the sum of the principal minors)."""
    minors = cross(m.y, m.z).x + cross(m.z, m.x).y + cross(m.x, m.y).z
    trace = _trace(m)
    return minors <= THIN * trace * trace or dot(m.x, cross(m.y, m.z)) <= THIN * trace * minors


@kernel
def _set_floors(tree: Tree) -> None:
    """A trace of inertia wherever a segment might spin and move no mass."""
    segments = tree.segments
    for segment in segments:
        segment.burden = Burden(segment.mass, 0.0, 0.0)
    for i in range(len(segments) - 1, 0, -1):
        segment = segments[i]
        about_joint = segment.own_inertia + point_inertia(segment.mass, segment.own_center)
        mass, beyond, borne = segment.burden.mass, segment.burden.near, segment.burden.whole
        scale = _trace(about_joint) if _trace(about_joint) > 0.0 else beyond
        if scale == 0.0:  # a point mass at its joint: any unit of length will do
            scale = segment.mass
        for dof in dofs_of(tree, segment):
            if segment.turning == Turning.HINGE and segment.first == segment.middle:
                moment = dot(dof.own_axis, dof.own_axis @ about_joint)
                thin = beyond == 0.0 and moment <= THIN * scale
            else:
                thin = _is_thin(segment.own_inertia)
            dof.floor = FLOOR * scale + ROUNDING * borne if thin and not dof.slides else 0.0
            if not segment.massive:
                dof.floor = max(dof.floor, LOCK * (mass if dof.slides else beyond + borne))
        parent, square = (
            segments[segment.parent],
            dot(segment.mount.position, segment.mount.position),
        )
        parent.burden = Burden(
            parent.burden.mass + mass,
            parent.burden.near + scale + segment.mass * square,
            parent.burden.whole + mass * square,
        )


@kernel
def shape(tree: Tree, world: World) -> None:
    """Take the frames, masses and options of the bodies and joints that Python laid out."""
    _mount_links(tree, world)
    _merge_masses(tree)
    for dof in tree.dofs:
        joint = world.joints[dof.joint]
        dof.options, dof.kinematic = joint.axes[dof.direction], joint.kinematic
        dof.slides = dof.direction < Direction.AX
        dof.own_axis = basis(dof.direction % 3)
    for segment in carried(tree):
        axis = tree.dofs[segment.first].own_axis * (-1.0 if segment.reverse else 1.0)
        segment.half_turn = segment.mount.orientation @ Quat(0.0, axis.x, axis.y, axis.z)
        segment.end = segment.last
    for i in range(len(tree.segments) - 1, 0, -1):
        parent = tree.segments[tree.segments[i].parent]
        parent.end = max(parent.end, tree.segments[i].end)
    _set_floors(tree)
