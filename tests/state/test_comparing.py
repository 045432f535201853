"""`state_hash` tells whether two worlds differ, and `difference` says where."""

import numpy as np
import pytest
from support.states import DT, SCENES, instruments, mechanism, robots, yard

import linkwork as lw


def test_equal_worlds(scene):
    one, other = scene(), scene()
    assert 0 <= one.state_hash() == other.state_hash() < 2**64
    assert one.difference(other) is None
    assert one.difference(other.snapshot()) is None
    one.step(DT)
    assert one.state_hash() != other.state_hash()
    assert one.difference(other)[:2] == ("World", "time")


def test_the_hash_ignores_how_a_state_was_reached():
    together, apart, sampled, bothered = (mechanism() for _ in range(4))
    for world in (together, apart, sampled, bothered):
        world.step(DT)
    together.step(DT, 60)
    for _ in range(60):
        apart.step(DT)
    sampled.simulate(60 * DT, step=DT, output_step=2.5 * DT)
    bothered.remove(bothered.add_body(mass=1))
    bothered.step(DT, 60)
    assert [together.difference(world) for world in (apart, sampled, bothered)] == [None] * 3
    assert len({world.state_hash() for world in (together, apart, sampled, bothered)}) == 1


def nudge(body):
    body.velocity = np.nextafter(body.velocity, 9)


@pytest.mark.parametrize(
    ("make", "edit", "entity", "field"),
    [
        (mechanism, lambda w: nudge(w.bodies["body8"]), "Body 'body8'", "com_velocity"),
        (mechanism, lambda w: setattr(w.bodies["body2"], "mass", 3), "Body 'body2'", "mass"),
        (mechanism, lambda w: w.bodies["body2"].apply_torque((0, 1, 0)), "body2", "applied.torque"),
        (mechanism, lambda w: setattr(w.joints["joint2"], "damping", 1), "joint2", "az.damping"),
        (mechanism, lambda w: setattr(w.joints["joint3"], "enabled", False), "joint3", "state"),
        (mechanism, lambda w: w.remove(w.joints["joint4"]), "Revolute 'joint4'", "alive"),
        (mechanism, lambda w: w.add_body("late", mass=1), "Body 'late'", "alive"),
        (mechanism, lambda w: setattr(w, "gravity", (0, 0, 0)), "World", "gravity"),
        (mechanism, lambda w: setattr(w, "solver", lw.Precise()), "World", "solver.kind"),
        (mechanism, lambda w: w.reset_warm_start(), "joint1", "warm.0"),
        (robots, lambda w: setattr(w.joints["wag"].drive, "target", 0), "wag", "az.drive.target"),
        (robots, lambda w: setattr(w.articulations["arm"], "substeps", 2), "'arm'", "substeps"),
        (robots, lambda w: setattr(w.articulations["arm"], "name", "limb"), "'arm'", "alive"),
        (
            robots,
            lambda w: (arm := w.articulations["arm"]).set_task_target(
                arm.links[-1], position=(0, 0, 0)
            ),
            "task target",
            "aim.target.position",
        ),
        (instruments, lambda w: w.inputs.__setitem__("throttle", 0), "Input 'throttle'", "value"),
        (
            instruments,
            lambda w: setattr(w.articulations["leg"], "controls", (0.5, 0)),
            "Actuator 'knee servo'",
            "value",
        ),
        (
            yard,
            lambda w: setattr(w.bodies["body2"], "shapes", [lw.Box(0.2, friction=0.1)]),
            "Body 'body2'",
            "shapes[0].friction",
        ),
        (yard, lambda w: w.reset_warm_start(), "The contact of", "points.0.memory.held"),
    ],
)
def test_an_edit_is_named(make, edit, entity, field):
    world = make()
    edited = world.fork()
    edit(edited)
    found = world.difference(edited)
    assert (entity in found.entity, found.field) == (True, field), found
    assert found.ours != found.theirs
    assert str(found).startswith(f"{found.entity}: {field} is ")
    assert world.state_hash() != edited.state_hash()


def test_only_a_world_can_be_compared():
    with pytest.raises(lw.ModelError, match="a World or a snapshot"):
        SCENES["net"]().difference("net")
