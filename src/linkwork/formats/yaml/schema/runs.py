"""The keys that say how a model runs, and what its results must agree with."""

from typing import Annotated, Any, Required

from typing_extensions import TypedDict

from linkwork.formats.yaml.schema.names import Identified, Typed
from linkwork.formats.yaml.schema.signals import Column
from linkwork.formats.yaml.values import (
    Entry,
    FailFast,
    Keyword,
    Number,
    Tagged,
    Whole,
)
from linkwork.model.settings import JOINT_SOLVERS


class Timed(Typed, total=False):
    end_time: Number
    step: Number
    output_step: Number
    statics: bool


class Precise(Timed, total=False):
    tolerance: Number
    alpha: Number
    rho_inf: Number


class Realtime(Timed, total=False):
    substeps: Whole
    joints: Annotated[str, Keyword(*JOINT_SOLVERS)]
    sleep: bool
    threads: Whole


class Hht(Typed, total=False):
    end_time: Required[Number]
    step: Required[Number]
    output_step: Number
    alpha: Number
    rho_inf: Number
    newton_tol: Number
    max_newton: Whole
    newton: Annotated[str, Keyword("velocity", "fixed")]
    newton_iterations: Whole
    form: Annotated[str, Keyword("arnold_bruls", "negrut")]
    adaptive: bool
    eps: Number
    h_min: Number
    controller: str
    statics: bool
    event_tol: Number


AnySolver = Annotated[Any, Tagged({"realtime": Realtime, "precise": Precise, "HHT": Hht})]


class Mass(TypedDict):
    total: Number
    tolerance: Number


class Reference(Identified, total=False):
    name: str
    channel: Required[str]
    tolerance: Required[Number]


class Value(Reference, total=False):
    time: Number
    value: Required[Number]


class Curve(Reference, total=False):
    file: Required[str]
    x: Column
    y: Column
    x_channel: str


class Checks(TypedDict, total=False):
    mass: Annotated[Any, Entry(Mass)]
    values: Annotated[list[Annotated[Any, Entry(Value)]], FailFast()]
    curves: Annotated[list[Annotated[Any, Entry(Curve)]], FailFast()]
