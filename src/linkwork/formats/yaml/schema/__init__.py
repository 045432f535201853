"""The keys of a model file and their types. Whether a value makes sense is for the model to say."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml.schema import articulations, bodies, forces, joints, names, runs, signals
from linkwork.formats.yaml.values import Either, Entry, Number, Vector, unsupported

# What other entries may name in place of numbers.
NAMES = {"parameters": names.Parameter, "points": names.AnyPoint, "frames": names.AnyFrame}
SETTINGS = {
    "gravity": Vector,
    "time": Number,
    "ground": Annotated[Any, Entry(bodies.Ground)],
    "joint_defaults": Annotated[Any, Entry(joints.JointDefaults)],
    "solver": runs.AnySolver,
    "checks": Annotated[Any, Entry(runs.Checks)],
}
SECTIONS = {
    "inputs": names.Parameter,
    "splines": Annotated[Any, Entry(signals.Spline)],
    "bodies": bodies.AnyBody,
    "joints": joints.AnyJoint,
    "measures": signals.AnyMeasure,
    "forces": forces.AnyForce,
    "drivers": Annotated[Any, Entry(signals.Driver)],
    "sensors": Annotated[Any, Entry(signals.Sensor)],
    "outputs": signals.AnyOutput,
    "articulations": Annotated[Any, Entry(articulations.Articulation)],
    "actuators": Annotated[Any, Entry(articulations.Actuator)],
}

_Section = Annotated[Any, Either(lambda value: value is None, None, dict[str, Any])]
_HEAD = {
    "format_version": Any,
    "model": str,
    "dimensions": Any,
    **dict.fromkeys((*NAMES, *SECTIONS), _Section),
    "bodies": Required[_Section],
    **dict.fromkeys(SETTINGS, Any),
}
# The top of a file. Its sections are validated an entry at a time, once names can be.
Head = TypedDict("Head", _HEAD, total=False)  # type: ignore[misc]
File = Annotated[Any, Entry(Head, {"road": unsupported("tires and their 'road' are")})]
