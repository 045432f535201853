"""Solids that ride on a body or on a joint's frame."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from linkwork.model.pose import Array, Vector
from linkwork.view.drawing import poses, solids
from linkwork.view.drawing.colors import Color
from linkwork.view.drawing.solids import Solid


class Layer(Enum):
    """What can be shown or hidden as one. Each value is its label."""

    BODIES = "Bodies"
    INERTIA = "Inertia"
    JOINTS = "Joints"
    FRAMES = "Joint frames"
    LIMITS = "Limits"
    FORCES = "Forces"
    TORQUES = "Torques"
    CONTACTS = "Contacts"
    BROKEN = "Broken joints"


class Part(NamedTuple):
    layer: Layer
    solid: Solid
    pose: Array  # in the frame that it rides on
    scale: Vector
    color: Color
    opacity: float = 1.0


def ball(layer: Layer, centre: Vector, radius: float, color: Color) -> Part:
    return Part(layer, solids.BALL, poses.at(centre), (radius,) * 3, color)


def rod(layer: Layer, start: Array, end: Array, radius: float, color: Color) -> Part:
    scale = (radius, radius, float(np.linalg.norm(end - start)))
    return Part(layer, solids.ROD, poses.aimed(start, end - start), scale, color)


def corners(parts: list[Part]) -> Array:
    """Points whose hull holds the parts."""
    boxes = [poses.moved(part.pose, part.solid.corners * part.scale) for part in parts]
    return np.concatenate([np.empty((0, 3)), *boxes])
