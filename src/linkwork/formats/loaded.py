"""What a model file added to a world."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from linkwork.model.bodies.body import Body
from linkwork.model.forces.loads import Load
from linkwork.model.forces.springs import Elastic
from linkwork.model.joints.joint import Joint


@dataclass(frozen=True)
class Loaded:
    """What `World.load` added: `bodies`, `joints` and `forces`, by their names in the world.

    `articulation` is the file's tree of reduced joints, or None. `ignored` says what the file
    holds that the world did not take, such as its gravity.
    """

    bodies: Mapping[str, Body]
    joints: Mapping[str, Joint]
    articulation: Any = None
    ignored: tuple[str, ...] = ()
    forces: Mapping[str, Elastic | Load] = field(default_factory=dict)
