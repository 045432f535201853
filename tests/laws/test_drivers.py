"""Drivers prescribe measures, and their multipliers are the forces that this takes."""

import numpy as np
import pytest
from support.measures import near
from support.models import DOWN, G, block

import linkwork as lw

HEIGHT = {"type": "displacement", "body1": "m", "component": "z"}


def driven(measure, motion, **keys):
    return {
        "gravity": DOWN,
        "bodies": {"m": block(2, position=[0, 0, 1]), "base": {"kind": "static"}},
        "joints": {"guide": {"type": "prismatic", "body1": "m", "location": [0, 0, 1]}},
        "measures": {"x": measure},
        "drivers": {"d": {"measure": "x", "motion": motion, **keys}},
    }


@pytest.mark.parametrize(
    ("measure", "sign"),
    [
        (HEIGHT, 1),
        (HEIGHT | {"frame": "m"}, 1),
        (HEIGHT | {"body2": "base"}, 1),
        (HEIGHT | {"body1": "base", "body2": "m"}, -1),
        ({"type": "distance", "body1": "m", "point2": [0, 0, 3]}, -1),
    ],
)
def test_the_multiplier_is_minus_the_effort_on_the_measure(jointed, solver, measure, sign):
    world = jointed(driven(measure | {"offset": "initial"}, "0.3 * sin(4 * t)"), solver)
    result = world.simulate(1.0, output_step=0.1)
    wave = 0.3 * np.sin(4 * result["t"])
    assert result["m.R_z"] == near(1 + sign * wave, 1e-9)
    assert result["d.lambda"] == near(-2 * (sign * G - 16 * wave), 1e-6)
    assert world.drivers["d"].force == -result["d.lambda"][-1]
    assert not result.events


def test_a_ramp_leads_in_from_rest(jointed, solver):
    result = jointed(driven(HEIGHT, "2 + t^2", ramp=0.5), solver).simulate(1.0, output_step=0.05)
    t, (g, v, a) = result["t"], (1.25, 0.5, 0.5)
    u = t / 0.5
    lead = 1 + (21 * g - 6 * v + a / 2) * u**5 + (-35 * g + 11 * v - a) * u**6
    assert result["m.R_z"] == near(
        np.where(u < 1, lead + (15 * g - 5 * v + a / 2) * u**7, 2 + t * t), 1e-9
    )


@pytest.mark.parametrize("on_the_joint", [False, True])
def test_a_motion_follows_a_spline_and_an_input(load, solver, on_the_joint):
    model = driven(HEIGHT | {"offset": 1}, "cam(t) + lift")
    model |= {"inputs": {"lift": 0}, "splines": {"cam": {"x": [0, 1, 2, 3], "y": [0, 1, 4, 9]}}}
    if on_the_joint:
        del model["drivers"]
        model["joints"]["guide"]["drive"] = {"type": "motion", "expression": "cam(t) + lift"}
    world = load(model, solver)
    world.step(0.01, 50)
    world.inputs["lift"] = 2
    world.step(0.01, 100)
    assert world.measures["x"].value == pytest.approx(1.5**2 + 2)
    assert world.bodies["m"].velocity[2] == pytest.approx(3)


def test_a_removed_driver_lets_go(load, solver):
    world = load(driven(HEIGHT, "1"), solver)
    world.step(0.1)
    world.remove(world.drivers["d"])
    world.step(0.1)
    assert world.measures["x"].value == pytest.approx(1 - G * 0.1**2 / 2)


def test_a_driver_that_locks_the_mechanism_is_named_with_its_time(jointed, solver):
    """The second lifts the end of an arm of 1 m, which stands upright at t = 2 s."""
    hinge = {"type": "revolute", "axis": [0, 1, 0]}
    model = {
        "bodies": {"arm": block(position=[0.5, 0, 0]), "fan": block(position=[0.5, 0, 0])},
        "joints": {
            "shoulder": {"body1": "arm", **hinge},
            "hub": {"body1": "fan", "body2": "arm", "location": [0.5, 0, 0], **hinge},
        },
        "measures": {
            "height": {
                "type": "displacement",
                "body1": "arm",
                "point1": [1, 0, 0],
                "component": "z",
            },
            "spin": {"type": "angle", "body1": "fan", "body2": "arm", "axis": [0, 1, 0]},
        },
        "drivers": {"hoist": {"measure": "height", "motion": "t / 2"}}
        | {"motor": {"measure": "spin", "motion": "t"}},
    }
    with pytest.raises(lw.ModelError, match=r"t = (1\.99|2\b).*Driver 'hoist'") as error:
        jointed(model, solver).simulate(3.0, step=0.01, output_step=0.5)
    assert error.value.result["t"][:4] == near([0, 0.5, 1, 1.5], 1e-12)
