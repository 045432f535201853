"""Laws and drivers beside the rest: shapes that touch, sleep, meshes, and articulations."""

import numpy as np
import pytest
from support.measures import near
from support.models import DOWN, G, block

import linkwork as lw

X = {"type": "displacement", "body1": "crate", "component": "x"}
Z = {"type": "displacement", "body1": "crate", "component": "z", "offset": "initial"}


def crate(friction=0.5, **more):
    box = {"type": "box", "size": 0.2, "collide": True, "friction": friction}
    return {
        "gravity": DOWN,
        "ground": {"shapes": [{"type": "plane", "collide": True, "friction": friction}]},
        "bodies": {"crate": block(2, position=[0, 0, 0.1], shapes=[box])},
        **more,
    }


def push(formula, direction=(1, 0, 0)):
    law = {"type": "expression_force", "body1": "crate", "direction": direction}
    return {"f": law | {"force": formula}}


def test_a_rising_push_starts_a_crate_that_would_have_slept(load):
    world = load(crate(forces=push(f"{G} * step(t, 2, 0, 2, 1.5)")), lw.Realtime(sleep=True))
    result = world.simulate(3.0, step=0.002, output_step=0.5)
    assert result["crate.R_x"] == near(G / 8 * np.maximum(result["t"] - 2, 0) ** 2, 5e-3)


def test_a_law_swings_a_crate_on_a_smooth_floor(load):
    world = load(crate(0, measures={"x": X}, forces=push("50 * (0.1 - x)")))
    result = world.simulate(2.0, step=0.002, output_step=0.1)
    assert result["crate.R_x"] == near(0.1 * (1 - np.cos(5 * result["t"])), 2e-5)
    assert world.bodies["crate"].contact_force == near([0, 0, 2 * G], 1e-3)


def test_a_stiff_stop_holds_a_crate_that_slides_into_it(load):
    model = crate(0, measures={"x": X}, forces=push("-1e6 * max(0, x - 0.1)"))
    model["bodies"]["crate"]["velocity"] = [1, 0, 0]
    world = load(model)
    world.step(1 / 60, 20)
    assert world.bodies["crate"].velocity == near([-1, 0, 0], 0.03)


def test_a_driver_drags_a_crate_against_its_friction(load):
    model = crate(measures={"x": X}, drivers={"d": {"measure": "x", "motion": "t / 2"}})
    world = load(model, lw.Realtime(sleep=True))
    world.step(1 / 240, 480)
    assert world.measures["x"].value == pytest.approx(1)
    assert world.drivers["d"].force == pytest.approx(G, rel=1e-2)


def test_a_driver_acts_on_an_iterated_island(load):
    model = {
        "bodies": {"crate": block(), "bob": block(position=[0, 0, -1])},
        "joints": {
            "guide": {"type": "prismatic", "body1": "crate"},
            "pin": {"type": "spherical", "body1": "bob", "body2": "crate"},
        },
        "measures": {"z": Z},
        "drivers": {"d": {"measure": "z", "motion": "0.1 * (1 - cos(3 * t))"}},
    }
    world = load(model, lw.Realtime(joints="iterated"))
    result = world.simulate(1.0, step=1 / 240, output_step=0.1)
    assert world.joints["pin"].solver == "iterated"
    assert result["bob.R_z"] == near(0.1 * (1 - np.cos(3 * result["t"])) - 1, 1e-3)


def test_a_mechanism_with_laws_can_be_articulated_midway_and_posed(load, solver):
    model = {
        "gravity": DOWN,
        "bodies": {"crate": block(position=[0.5, 0, 0])},
        "joints": {"hinge": {"type": "revolute", "body1": "crate", "axis": [0, 1, 0]}},
        "measures": {"z": Z},
        "forces": push("-80 * z", (0, 0, 1)),
    }
    loose, reduced = load(model, solver), load(model, solver)
    reduced.step(0.001, 300)
    arm = reduced.articulate(reduced.bodies["crate"])
    reduced.step(0.001, 300)
    loose.step(0.001, 600)
    assert reduced.poses == near(loose.poses, 1e-6)
    assert arm.solve_ik(reduced.bodies["crate"], position=(0, 0, -0.5)).converged
