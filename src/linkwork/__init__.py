"""Linkwork: a rigid-body engine built around joints."""

import importlib as _importlib
import os as _os
import typing as _typing

from linkwork.errors import LinkworkError, LinkworkWarning, ModelError, SimulationError
from linkwork.model.articulation.articulation import Articulation, IKResult
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.outlines import Circle, Polygon
from linkwork.model.bodies.shapes import (
    Box,
    Capsule,
    ConvexHull,
    Cylinder,
    Mesh,
    Plane,
    Shape,
    Sphere,
)
from linkwork.model.collision.contacts import Contact
from linkwork.model.collision.queries import RayHit
from linkwork.model.forces.loads import Force, Torque
from linkwork.model.forces.springs import Bushing, Spring, TorsionSpring
from linkwork.model.joints.coupling import Coupling
from linkwork.model.joints.direction import Direction
from linkwork.model.joints.drives import Drive, Motion, Motor
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.kinds import (
    Cylindrical,
    Fixed,
    Generic,
    Parallel,
    PinSlot,
    Planar,
    PointOnAxis,
    Prismatic,
    Revolute,
    Spherical,
    Universal,
)
from linkwork.model.joints.radial import AngleLimit, ConeTwist, Distance
from linkwork.model.joints.reaction import Reaction
from linkwork.model.joints.softness import Softness
from linkwork.model.joints.tendon import Tendon
from linkwork.model.pose import Pose
from linkwork.model.reports import Event
from linkwork.model.settings import Precise, Realtime
from linkwork.model.world import World
from linkwork.model.world2d import World2D

if _typing.TYPE_CHECKING:
    from linkwork import models
    from linkwork.analysis import Finding
    from linkwork.analysis.sweeps import Run, sweep
    from linkwork.formats import Keyframe, Loaded
    from linkwork.model.batch.batch import Batch
    from linkwork.model.results import Result
    from linkwork.model.state.difference import Difference
    from linkwork.model.state.recording import Divergence, Recording

__all__ = [
    "AngleLimit",
    "Articulation",
    "Batch",
    "Body",
    "Box",
    "Bushing",
    "Capsule",
    "Circle",
    "ConeTwist",
    "Contact",
    "ConvexHull",
    "Coupling",
    "Cylinder",
    "Cylindrical",
    "Difference",
    "Direction",
    "Distance",
    "Divergence",
    "Drive",
    "Event",
    "Finding",
    "Fixed",
    "Force",
    "Generic",
    "IKResult",
    "Joint",
    "Keyframe",
    "LinkworkError",
    "LinkworkWarning",
    "Loaded",
    "Mesh",
    "ModelError",
    "Motion",
    "Motor",
    "Parallel",
    "PinSlot",
    "Planar",
    "Plane",
    "PointOnAxis",
    "Polygon",
    "Pose",
    "Precise",
    "Prismatic",
    "RayHit",
    "Reaction",
    "Realtime",
    "Recording",
    "Result",
    "Revolute",
    "Run",
    "Shape",
    "SimulationError",
    "Softness",
    "Sphere",
    "Spherical",
    "Spring",
    "Tendon",
    "Torque",
    "TorsionSpring",
    "Universal",
    "World",
    "World2D",
    "load",
    "models",
    "sweep",
]

# Names whose modules are imported only when they are used.
_LAZY = {
    "Batch": "linkwork.model.batch.batch",
    "Difference": "linkwork.model.state.difference",
    "Divergence": "linkwork.model.state.recording",
    "Recording": "linkwork.model.state.recording",
    "Finding": "linkwork.analysis",
    "Keyframe": "linkwork.formats",
    "Loaded": "linkwork.formats",
    "Result": "linkwork.model.results",
    "Run": "linkwork.analysis.sweeps",
    "sweep": "linkwork.analysis.sweeps",
}


def __getattr__(name: str) -> _typing.Any:
    if name in ("models", "gym"):
        return _importlib.import_module(f"linkwork.{name}")
    if name in _LAZY:
        return getattr(_importlib.import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'linkwork' has no attribute {name!r}")


def _formats() -> _typing.Any:
    return _importlib.import_module("linkwork.formats")


def load(path: str | _os.PathLike[str], **options: _typing.Any) -> World:
    """A new world with what a model file holds."""
    world: World = _formats().load(path, **options)
    return world


World._formats = _formats
World._view = lambda name: _importlib.import_module(f"linkwork.view.{name}")
World._analysis = lambda: _importlib.import_module("linkwork.analysis")
