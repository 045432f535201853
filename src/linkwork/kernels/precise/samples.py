"""Records rows that fall within a stride. Each comes from a shorter stride that is taken back, so
it is as accurate as the run, and the run does not depend on it."""

from linkwork.kernels.jit.declare import inline, kernel, run
from linkwork.kernels.precise.together import pass_stride, restore, store_stride, try_stride
from linkwork.kernels.precise.touching import keep_contacts
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.march import March
from linkwork.kernels.records.readings import Source

MOST_FAILURES = 30  # on the way to one row, which then shows the state that was reached


@inline
def is_sample_due(march: March, elapsed: float) -> bool:
    return march.sample <= march.samples and march.sample * march.interval <= elapsed


@kernel
def _reach(march: March, goal: float) -> None:
    """The whole stride passed, so a part of it fails only by chance, as at a singular pose."""
    elapsed, h, failures = march.sampled_from, goal - march.sampled_from, 0
    march.work.fresh, march.near = elapsed == 0.0, march.sampled_near
    contacts = march.machine.contacts
    while elapsed < goal and failures < MOST_FAILURES:
        last = h >= goal - elapsed
        if try_stride(march, goal - elapsed if last else h):
            elapsed, march.work.fresh = goal if last else elapsed + h, False
            store_stride(march)
            pass_stride(march, elapsed)
            touches = contacts.touch_count
            keep_contacts(march)
            contacts.touch_count = touches
        else:
            h, failures = march.h / 2, failures + 1
    march.machine.failure = Failure.NONE


@kernel
def take_samples(march: March, most: int) -> int:
    """Up to `most` of those that are due, while the recorder has room. Gives how many."""
    machine, recorder, count = march.machine, march.machine.recorder, 0
    while is_sample_due(march, march.elapsed) and count < most:
        if (recorder.rows + 1) * len(recorder.columns) > len(recorder.values):
            break
        restore(march, march.before)
        _reach(march, march.sample * march.interval)
        machine.source = Source.ROW
        run(machine.read, machine)
        march.sample, count = march.sample + 1, count + 1
    restore(march, march.after)
    march.sampling = is_sample_due(march, march.elapsed)
    return count
