"""The force `contact`, against Hertz's impact and the classical rolling spheres."""

import numpy as np
import pytest
from support.measures import near
from support.models import DOWN, G

import linkwork as lw

R = 0.05


def ball(**keys):
    return {"mass": 1, "inertia": [0.4 * R * R] * 3, **keys}


def contact(**keys):
    return {"c": {"type": "contact", "body1": "ball", "radius": R, "stiffness": 1e7, **keys}}


def test_an_impact_has_hertzs_depth_and_keeps_its_energy(load, solver):
    model = {"bodies": {"ball": ball(position=[0, 0, 0.06], velocity=[0, 0, -1])}}
    result = load(model | {"forces": contact()}, solver).simulate(0.03, step=2e-5)
    depth = (1.25 / 1e7) ** 0.4
    assert result["c.penetration"].max() == pytest.approx(depth, rel=1e-3)
    assert result["c.normal_force"].max() == pytest.approx(1e7 * depth**1.5, rel=1e-3)
    assert result["c.force_z"] == near(result["c.normal_force"], 1e-9)
    assert result["c.penetration_rate"] == near(-result["ball.Rdot_z"], 1e-12)
    assert result["ball.Rdot_z"][-1] == pytest.approx(1, rel=1e-4)


def test_a_long_step_still_resolves_the_impact(load, solver):
    model = {"bodies": {"ball": ball(position=[0, 0, 0.06], velocity=[0, 0, -1])}}
    world = load(model | {"forces": contact(damping=3e5)}, solver)
    world.step(1 / 60, 3)
    assert world.bodies["ball"].velocity[2] == pytest.approx(1 - 2 / 3 * 0.03, abs=5e-3)


def test_a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed(load, solver):
    sunk = R - (G / 1e7) ** (2 / 3)
    bodies = {"ball": ball(position=[0, 0, sunk], velocity=[0.6, 0.8, 0])}
    model = {"gravity": DOWN, "bodies": bodies, "forces": contact(friction=0.4, damping=1e6)}
    result = load(model, solver).simulate(0.2, step=0.001, output_step=0.02)
    assert result["c.friction_force"][:4] == near([0.4 * G] * 4, 1e-3)
    assert result["c.slip_velocity"][:4] == near(1 - 3.5 * 0.4 * G * result["t"][:4], 1e-4)
    assert [result[f"ball.Rdot_{axis}"][-1] for axis in "xy"] == near([3 / 7, 4 / 7], 1e-6)
    assert result["c.point_z"] == near(np.full(11, (sunk - R) / 2), 1e-9)


def test_static_friction_holds_what_sliding_friction_would_not(load, solver):
    sunk = R - (G / 1e7) ** (2 / 3)
    model = {
        "gravity": [0.45 * G, 0, -G],
        "bodies": {"ball": ball(position=[0, 0, sunk])},
        "joints": {"level": {"type": "generic", "body1": "ball", "fix": ["ax", "ay", "az"]}},
        "forces": contact(friction=0.3, static_friction=0.6, damping=1e6),
    }
    world = load(model, solver)
    world.step(0.01, 50)
    assert 0 < world.bodies["ball"].velocity[0] < 1.5e-3


def test_a_ball_rolls_off_a_sphere_where_the_cosine_is_ten_seventeenths(load, solver):
    tilt, reach = 0.05, 0.3 + R - (G / 1e7) ** (2 / 3)
    start = reach * np.array([0.6 * np.sin(tilt), 0.8 * np.sin(tilt), np.cos(tilt)])
    rough = contact(
        geometry="sphere_sphere", radius2=0.3, friction=50, damping=1e7, slip_velocity=0.01
    )
    model = {"gravity": DOWN, "bodies": {"ball": ball(position=list(start))}, "forces": rough}
    result = load(model, solver).simulate(0.9, step=0.001)
    last = np.flatnonzero(result["c.normal_force"] > 0)[-1]
    assert result["ball.R_z"][last] / reach == pytest.approx(10 / 17 * np.cos(tilt), abs=0.01)
    assert 0.8 * result["ball.R_x"] == near(0.6 * result["ball.R_y"], 1e-7)


def test_two_free_balls_keep_their_momenta(load, solver):
    bodies = {
        "ball": ball(position=[-0.11, 0.03, 0], velocity=[1, 0, 0], angular_velocity=[0, 9, 20]),
        "other": ball(angular_velocity=[5, 0, 0]),
    }
    rub = contact(body2="other", geometry="sphere_sphere", radius2=R, friction=0.1)
    result = load({"bodies": bodies, "forces": rub}, solver).simulate(0.03, step=1e-4)

    def total(name):
        return np.array([[result[f"{body}.{name}_{axis}"] for axis in "xyz"] for body in bodies])

    moment = (total("H") + np.cross(total("R"), total("Rdot"), axis=1)).sum(axis=0)
    assert abs(result["other.omega_z"][-1]) > 1
    assert np.ptp(total("Rdot").sum(axis=0), axis=1) == near([0, 0, 0], 1e-9)
    assert np.ptp(moment, axis=1) == near([0, 0, 0], 1e-7)


def test_a_contact_between_spheres_needs_both_radii(load):
    with pytest.raises(lw.ModelError, match="needs the key 'radius2'"):
        load({"bodies": {"ball": ball()}, "forces": contact(geometry="sphere_sphere")})
