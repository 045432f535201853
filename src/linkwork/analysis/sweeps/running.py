"""Hands the cases of a sweep out, and gathers their runs."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any

from linkwork.analysis.sweeps import workers
from linkwork.analysis.sweeps.cases import (
    Measure,
    Model,
    Outcome,
    Run,
    checked_model,
    list_cases,
    run_case,
)
from linkwork.analysis.sweeps.parcels import Parcel, pack, send_source_of
from linkwork.errors import LinkworkError, ModelError
from linkwork.model import checks, reports

MOST_WARNINGS = 10


def sweep(
    model: Model,
    parameters: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    *,
    measure: Measure | None = None,
    executor: Any = None,
    progress: Callable[[float], object] | None = None,
) -> list[Run]:
    """Run a model once for each case, on all local cores or on `executor`.

    `model` is a file, whose parameters a case sets, or a function that takes a case as keywords
    and gives a `World`. `parameters` is a dict of lists, which is a grid, or a list of cases.
    `measure(world)` runs the new world and gives the case's value; by default that is
    `world.simulate()`. `executor` is one of `concurrent.futures`, or a Dask client. `progress` is
    called with the share that is done. A KeyboardInterrupt carries the finished `runs`.
    """
    model, cases = checked_model(model), list_cases(parameters)
    for name, function in (("measure", measure), ("progress", progress)):
        if function is not None and not callable(function):
            raise checks.refusal("sweep", name, "a function", function)
    send_source_of(model)
    send_source_of(measure)
    executor = _checked_executor(executor, (model, measure))
    jobs = {index: Parcel((model, measure, case)) for index, case in enumerate(cases)}
    outcomes: dict[int, Outcome] = {}

    def gather(finished: workers.Finished, lost: type[Exception] | None) -> None:
        for index, future in finished:
            outcome = _outcome(future)
            if lost is None or not isinstance(outcome.error, lost):
                outcomes[index] = outcome
                if progress:
                    progress(len(outcomes) / len(cases))

    def runs() -> list[Run]:
        return [Run(cases[i], outcomes[i].value, outcomes[i].error) for i in sorted(outcomes)]

    try:
        if executor is not None:
            gather(workers.on_executor(executor, run_case, jobs), BrokenExecutor)
            jobs = {index: job for index, job in jobs.items() if index not in outcomes}
            if jobs:
                reports.warn(f"The executor broke, so {len(jobs)} cases run on local cores.")
        gather(workers.on_local_cores(run_case, jobs), None)
    except KeyboardInterrupt as interrupt:
        interrupt.runs = runs()  # type: ignore[attr-defined]
        raise
    firsts: dict[str, int] = {}
    for index in sorted(outcomes):
        firsts |= {text: index for text in outcomes[index].warnings if text not in firsts}
    for text, index in list(firsts.items())[:MOST_WARNINGS]:
        reports.warn(f"In the case {cases[index]}: {text}")
    return runs()


def _checked_executor(executor: Any, functions: object) -> Any:
    if executor is None:
        try:
            pack(functions)
        except Exception as error:
            raise ModelError(
                f"sweep: the model or the measure cannot be sent to another process ({error}). "
                "Let it make what it needs by itself, or give executor=ThreadPoolExecutor()."
            ) from None
    elif hasattr(executor, "get_executor"):
        return executor.get_executor(pure=False)
    elif isinstance(executor, type) or not hasattr(executor, "submit"):
        raise checks.refusal("sweep", "executor", "one of concurrent.futures", executor)
    return executor


def _outcome(future: Future[Parcel[Outcome]]) -> Outcome:
    try:
        return future.result().content
    except CancelledError:
        return Outcome(None, LinkworkError("The executor cancelled this case."))
    except Exception as error:
        return Outcome(None, error)
