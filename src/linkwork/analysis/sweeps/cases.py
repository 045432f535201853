"""The cases of a sweep, and what a worker does with one."""

import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

from linkwork import formats
from linkwork.analysis.sweeps.parcels import Parcel
from linkwork.errors import LinkworkWarning, ModelError
from linkwork.model import checks
from linkwork.model.world import World

MOST_CASES = 1_000_000

Case = dict[str, Any]
Model = str | os.PathLike[str] | Callable[..., World]
Measure = Callable[[World], Any]


class Run(NamedTuple):
    """One case of a sweep: what `measure` gave, or else the exception that ended the case."""

    parameters: Case
    value: Any
    error: BaseException | None


class Outcome(NamedTuple):
    value: Any
    error: BaseException | None
    warnings: tuple[str, ...] = ()


def list_cases(parameters: Any) -> list[Case]:
    """A mapping is a grid, whose last name changes fastest."""
    wanted = "a dict of lists, which is a grid, or a list of dicts"
    if isinstance(parameters, Mapping):
        axes = {name: _axis(name, values) for name, values in parameters.items()}
        if (count := math.prod(map(len, axes.values()))) > MOST_CASES:
            raise ModelError(
                f"sweep: the grid has {count:,} cases, and {MOST_CASES:,} are the most. "
                "Take fewer values, or split it."
            )
        parameters = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if isinstance(parameters, str | bytes) or not isinstance(parameters, Iterable):
        raise checks.refusal("sweep", "parameters", wanted, parameters)
    cases = list(parameters)
    for case in cases:
        if not isinstance(case, Mapping) or not all(isinstance(name, str) for name in case):
            raise checks.refusal("sweep", "each case", "a dict from names to values", case)
    return [dict(case) for case in cases]


def _axis(name: str, values: Any) -> list[Any]:
    try:
        listed = [] if isinstance(values, str | bytes | Mapping) else list(values)
    except TypeError:
        listed = []
    if not listed:
        raise checks.refusal("sweep", f"parameters[{name!r}]", "a list of values", values)
    return listed


def checked_model(model: Any) -> Model:
    """A path becomes absolute, since workers may start in another folder."""
    if callable(model):
        function: Callable[..., World] = model
        return function
    if not isinstance(model, str | os.PathLike):
        raise checks.refusal("sweep", "model", "a path, or a function that gives a World", model)
    if not os.path.isfile(model):
        raise ModelError(f"sweep: there is no file {os.fspath(model)!r}. Check the path.")
    return os.path.abspath(model)


def run_case(job: Parcel[tuple[Model, Measure | None, Case]]) -> Parcel[Outcome]:
    if not job.travelled:  # a thread's warnings reach the user by themselves
        return Parcel(_attempt(*job.content))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LinkworkWarning)
        outcome = _attempt(*job.content)
    ours = (str(each.message) for each in caught if each.category is LinkworkWarning)
    return Parcel(outcome._replace(warnings=tuple(dict.fromkeys(ours))))


def _attempt(model: Model, measure: Measure | None, case: Case) -> Outcome:
    try:
        if callable(model):
            world = model(**case)
        else:
            world = formats.load(model, **({"parameters": case} if case else {}))
        if not isinstance(world, World):
            raise checks.refusal("sweep", "what the model gives", "a World", world)
        return Outcome(measure(world) if measure else world.simulate(), None)
    except Exception as error:
        return Outcome(None, error)
