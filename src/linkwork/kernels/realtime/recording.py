"""Records a row of results after every so many steps, for either stepper."""

from linkwork.kernels.jit.declare import inline, run
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.readings import Source


@inline
def count_towards_row(machine: Machine, news: bool) -> None:
    """With `news`, a row that is due is left to Python: a broken joint has to leave its island."""
    recorder = machine.recorder
    if recorder.every > 0:
        recorder.countdown -= 1
        if recorder.countdown <= 0:
            recorder.countdown, recorder.due = recorder.every, news
            if not news:
                machine.source = Source.ROW
                run(machine.read, machine)
