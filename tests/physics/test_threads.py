"""Several threads give the bits that one gives."""

import numpy as np
import pytest
from support.rig import Rig, X, Y, Z

import linkwork as lw


def crowd(threads, touching):
    """Chains of every sort, some with a ball at their end that lands on a floor."""
    rig = Rig(60, solver=lw.Realtime(threads=threads, substeps=8))
    if touching:
        rig.world.add_body(kind="static", position=-0.5 * Z, shapes=[lw.Plane()])
    for index in range(24):
        rig.reduced = index % 3 == 1
        joints = rig.chain([index * Y + 0.2 * X * link for link in range(5 + index % 7)])
        if index % 4 == 0:
            joints[0].drive = lw.Motion(f"0.2 * sin({index + 1} * t)")
        if index % 5 == 0:
            joints[1].break_force = 20.0
        if index % 2:
            joints[-1].child.add_shape(lw.Sphere(0.05))
    return rig


@pytest.mark.parametrize("touching", [False, True])
def test_a_run_is_the_same_on_any_number_of_threads(touching):
    runs = []
    for threads in (1, 2, 5):
        rig = crowd(threads, touching)
        result = rig.world.simulate(0.8, step=rig.dt, channels=["energy"])
        events = [(event.kind, event.time) for event in result.events]
        runs.append((rig.state(), result["energy"].tobytes(), events))
        assert bool(rig.world.contacts) == touching
    assert runs[0] == runs[1] == runs[2]
    assert rig.world._engine._threads.are_worth_waking()


def test_a_failure_names_the_same_body_and_keeps_the_state():
    messages = []
    for threads in (1, 3):
        rig = crowd(threads, False)
        rig.run(0.1)
        before = rig.state()
        for body in list(rig.world.bodies.values())[20::15]:
            body.apply_force(np.full(3, 1e300))
        with pytest.raises(lw.SimulationError) as caught:
            rig.step()
        assert rig.state() == before
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
