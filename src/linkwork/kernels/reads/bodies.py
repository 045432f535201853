"""Reads a body."""

import math

from linkwork.kernels.algebra.plane import angle_of
from linkwork.kernels.algebra.rotations import STILL, conjugate, rotate
from linkwork.kernels.algebra.vectors import cross, dot
from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.readings import BodyReading
from linkwork.kernels.records.world import Body, BodyKind


@kernel
def read_body(body: Body, out: BodyReading) -> None:
    principal, (velocity, spin) = body.pose.orientation, body.twist
    q = out.orientation = principal @ conjugate(body.principal.orientation)
    out.orientation_norm = math.sqrt(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z)
    out.angle = angle_of(q) if q.x == 0.0 and q.y == 0.0 else 0.0
    arm = -rotate(q, body.principal.position)  # from the mass centre to the origin
    out.com_position, out.position = body.pose.position, body.pose.position + arm
    out.com_velocity, out.velocity = velocity, velocity + cross(spin, arm)
    out.angular_velocity, out.local_angular_velocity = spin, rotate(conjugate(q), spin)
    out.angular_momentum = rotate(principal, body.moments * rotate(conjugate(principal), spin))
    out.kinetic_energy = (body.mass * dot(velocity, velocity) + dot(spin, out.angular_momentum)) / 2
    linear, angular = body.acceleration if body.kind == BodyKind.DYNAMIC else STILL
    out.com_acceleration, out.angular_acceleration = linear, angular
    out.acceleration = linear + cross(angular, arm) + cross(spin, cross(spin, arm))
    out.local_angular_acceleration = rotate(conjugate(q), angular)
