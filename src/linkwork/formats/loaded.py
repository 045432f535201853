"""What a model file added to a world."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.keyframe import Keyframe
from linkwork.model.bodies.body import Body
from linkwork.model.forces.laws import Law
from linkwork.model.forces.loads import Load
from linkwork.model.forces.springs import Elastic
from linkwork.model.joints.joint import Joint


@dataclass(frozen=True)
class Loaded:
    """What `World.load` added: `bodies`, `joints` and `forces`, by their names in the world.

    `articulation` is the file's tree of reduced joints, or None. `ignored` says what the file
    holds that the world did not take, such as its gravity. `keyframes` are its named states.
    """

    bodies: Mapping[str, Body]
    joints: Mapping[str, Joint]
    articulation: Articulation | None = None
    ignored: tuple[str, ...] = ()
    forces: Mapping[str, Elastic | Load | Law] = field(default_factory=dict)
    keyframes: Mapping[str, Keyframe] = field(default_factory=dict)
