"""Reads a formula over the coordinates of joints."""

from linkwork.kernels.formulas.jets import constant
from linkwork.kernels.jit.declare import kernel, run
from linkwork.kernels.reads.joints import read_joint
from linkwork.kernels.records.formula import Signal
from linkwork.kernels.records.machine import Machine


@kernel
def read_signal(machine: Machine, signal: Signal) -> None:
    world, formula = machine.world, machine.stages.evaluation
    for read in signal.reads:
        source = world.signals[read.signal]
        read_joint(world, world.joints[source.joint], machine.joint_reading, False)
        along = machine.joint_reading.directions[source.direction]
        source.position, source.rate = constant(along.position), constant(along.velocity)
    formula.program, formula.time, formula.frozen = signal.program, world.time, True
    run(machine.stages.evaluate, formula)
    machine.signal_reading.value, formula.frozen = formula.value, False
