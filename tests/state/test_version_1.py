"""The files in saved/ were written by the first release. They are never written again.

If a field or a class is renamed or dropped, teach the reader its former name.
"""

import gzip
import json

import pytest
from numpy.testing import assert_allclose
from support.forgery import Forgery
from support.states import DT, STATES, mechanism

import linkwork as lw
from linkwork.model.state import layouts

EXPECTED = json.loads((STATES / "version_1.json").read_text())


def opened(name):
    return lw.World.from_snapshot(gzip.decompress((STATES / f"{name}_1.snap.gz").read_bytes()))


def summary(world):
    things = {**world.joints, **world.forces, **world.measures}
    return {
        "time": world.time,
        "solver": type(world.solver).__name__,
        "bodies": " ".join(body.kind[0] + "z" * body.sleeping for body in world.bodies.values()),
        "things": " ".join(type(thing).__name__ for thing in things.values()),
        "broken": [joint.name for joint in world.joints.values() if joint.broken],
        "articulations": {name: arm.ndofs for name, arm in world.articulations.items()},
        "inputs": dict(world.inputs),
        "events": [event.kind for event in world.events],
        "shapes": sum(len(body.shapes) for body in world.bodies.values()),
    }


@pytest.mark.parametrize("name", ["workshop", "yard"])
def test_a_snapshot_opens_and_goes_on(name):
    world, expected = opened(name), EXPECTED[name]
    assert summary(world) == expected["summary"]
    assert_allclose(world.poses, expected["poses"], rtol=0, atol=1e-8)
    world.step(DT, 4)
    assert_allclose(world.poses, expected["later"], rtol=0, atol=5e-3)  # a stepper may improve
    assert abs(world.poses - expected["poses"]).max() > 5e-2


def test_a_recording_opens_and_plays():
    recording = lw.Recording.load(STATES / "run_1.rec")
    *_, world = recording.play()
    assert (len(recording), list(world.bodies)) == (30, ["rod", "bob"])
    assert_allclose(world.poses, EXPECTED["run"], rtol=0, atol=1e-4)


def test_fields_are_found_by_their_names(monkeypatch):
    world = mechanism()
    forgery = Forgery(world.snapshot())
    forgery.drop("joints", "break_torque")
    del forgery.described["inputs"]
    bodies = forgery.described["bodies"] = forgery.described["bodies"][::-1]
    next(field for field in bodies if field[0] == "mass")[0] = "weight"
    bodies.append(["age", "real", 1])
    forgery.tables["bodies"] |= dict.fromkeys(("weight", "age"), forgery.tables["bodies"]["mass"])
    monkeypatch.setitem(layouts.FORMER, "bodies", {"weight": "mass", "age": None})
    assert lw.World.from_snapshot(forgery.data()).snapshot() == world.snapshot()
