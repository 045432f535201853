"""What Python asks about the shapes in a world."""

from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.declare import Ref, Table
from linkwork.kernels.records.collision import Collision, Placed
from linkwork.kernels.records.shape import Collider


class Ray:
    origin: Vec3
    direction: Vec3  # a unit vector
    length: float  # a hit shortens it
    normal: Vec3  # at the hit


class Probe:
    collision: Ref[Collision]
    surveyed: int  # the world's revision when its colliders were last placed for a probe
    mask: int
    ignored: Table[int]  # bodies

    is_ray: bool
    ray: Ray
    local: Ray  # the same, as one shape sees it
    shape: Collider  # if it is no ray; its frame is in the world
    placed: Placed

    hits: Table[int]  # colliders: the nearest on a ray, or all that the shape overlaps
    hit_count: int
