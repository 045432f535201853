"""The same calls give the same bits, however the steps are grouped and whatever is read."""

import pytest
from support.rig import ORIGIN, X, Y, Z

import linkwork as lw


def busy(rig):
    """A loop, stops, friction, drives, a spring, a rope and a joint that breaks."""
    crank, *_ = rig.four_bar([ORIGIN, X, (4.5, 0, 2), 4 * X])
    crank.drive = lw.Motor(3.0, max_force=40.0)
    joints = rig.chain([Y + i * X for i in range(5)], limits=(-1, 1), friction_force=0.2)
    joints[-1].break_force = 25.0
    rig.force(lw.Spring, joints[1].child, rig.block(2 * Y), stiffness=300.0, damping=1.0)
    rig.tie(lw.Distance, crank.child, rig.bob(-Z), limits=(0, 1.5))
    rig.carriage(drive=lw.Motion("sin(3 * t)"))
    return rig


def read_everything(world):
    for joint in world.joints.values():
        yield joint.reaction.force, joint.reaction.indeterminate, joint.gap
    for body in world.bodies.values():
        yield body.acceleration
    yield world.energy, world.degrees_of_freedom


def test_many_steps_in_one_call_are_the_same_as_one_in_each(build, hertz):
    together, apart = busy(build(hertz)), busy(build(hertz))
    together.run(2.0)
    apart.trace(2.0, lambda: 0)
    assert any(joint.broken for joint in together.world.joints.values())
    assert (together.state(), together.world.time) == (apart.state(), apart.world.time)


def test_reading_never_changes_the_bits(build, hertz):
    unread, read = busy(build(hertz)), busy(build(hertz))
    unread.run(2.0)
    list(read_everything(read.world))
    read.trace(2.0, lambda: len(list(read_everything(read.world))))
    assert read.state() == unread.state()


def test_sampling_never_changes_the_bits(build, hertz):
    stepped, sampled = busy(build(hertz)), busy(build(hertz))
    stepped.run(2.0)
    sampled.world.simulate(2.0, step=sampled.dt, output_step=3 * sampled.dt)
    assert sampled.state() == stepped.state()


def test_an_unconnected_mechanism_does_not_change_the_bits(build, hertz):
    alone, crowded = build(hertz), busy(build(hertz))
    tips = [rig.chain([ORIGIN, X, 2 * X])[-1].child for rig in (alone, crowded)]
    alone.run(2.0)
    crowded.run(2.0)
    assert tips[0].position.tobytes() == tips[1].position.tobytes()


def test_a_refused_edit_does_not_change_the_bits(build, hertz):
    plain, bothered = busy(build(hertz)), busy(build(hertz))
    plain.run(1.0)
    bothered.run(0.5)
    for joint in bothered.world.joints.values():
        with pytest.raises(lw.ModelError):
            joint.limits = (1, -1)
    bothered.run(0.5)
    assert bothered.state() == plain.state()
