"""Where the cases of a sweep run. Each way yields (index, future) as the cases finish."""

import signal
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, as_completed, wait
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from linkwork.errors import LinkworkError, ModelError

CONNECT_SECONDS, WORKER_SECONDS = 4, 10

Finished = Iterator[tuple[int, Future[Any]]]


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def on_local_cores(work: Callable[[Any], Any], jobs: Mapping[int, Any]) -> Finished:
    """Each process has a pool to itself, so that one that dies takes only its own case along."""
    import loky

    def new_pool() -> Any:
        return loky.ProcessPoolExecutor(1, initializer=_ignore_interrupts)

    waiting = iter(jobs)
    pools = [new_pool() for _ in range(min(len(jobs), loky.cpu_count()))]
    running: dict[Future[Any], tuple[int, int]] = {}

    def start(slot: int) -> None:
        for index in islice(waiting, 1):
            try:
                future = pools[slot].submit(work, jobs[index])
            except loky.BrokenProcessPool:
                pools[slot].shutdown(kill_workers=True)
                pools[slot] = new_pool()
                future = pools[slot].submit(work, jobs[index])
            running[future] = index, slot

    try:
        for slot in range(len(pools)):
            start(slot)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, slot = running.pop(future)
                yield index, future
                start(slot)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


def on_executor(
    executor: Executor, work: Callable[[Any], Any], jobs: Mapping[int, Any]
) -> Finished:
    """A job that the executor no longer takes ends in the exception that says so."""
    futures: dict[Future[Any], int] = {}
    try:
        for index, job in jobs.items():
            try:
                future = executor.submit(work, job)
            except RuntimeError as error:
                (future := Future[Any]()).set_exception(error)
            futures[future] = index
        for future in as_completed(futures):
            yield futures[future], future
    finally:
        for future in futures:
            future.cancel()


@contextmanager
def cluster(address: str) -> Iterator[Any]:
    """A client of the Dask scheduler at this address, once that has a worker."""
    try:
        from distributed import Client
    except ImportError:
        raise LinkworkError('A cluster needs Dask. Install Linkwork with ".[cluster]".') from None
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"No Dask scheduler answers at {address!r} ({error}). Check the address, which is "
            "like tcp://host:8786, and that `dask scheduler` runs there."
        ) from None
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise LinkworkError(
                f"The scheduler at {address!r} has no worker. Start one with `dask worker`."
            ) from None
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)
