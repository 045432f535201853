"""Forces that formulas give, against equations of motion that SciPy integrates."""

from itertools import product

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.interpolate import Akima1DInterpolator, CubicSpline
from scipy.spatial.transform import Rotation
from support.measures import assert_second_order, near
from support.models import DOWN, G, block

import linkwork as lw

SLIDER = {
    "bodies": {"m": block(2, velocity=[0, 0, 0.5])},
    "joints": {"guide": {"type": "prismatic", "body1": "m"}},
    "measures": {
        "z": {"type": "displacement", "body1": "m", "component": "z"},
        "v": {"type": "velocity", "body1": "m", "component": "z"},
    },
}
X, Y = [-1, -0.1, 0, 0.05, 0.2, 1], [-300, -20, 0, 15, 90, 700]


def lifted(formula, **keys):
    force = {"type": "expression_force", "body1": "m", "direction": [0, 0, 1], "force": formula}
    return SLIDER | {"forces": {"f": force | keys}}


def exact(rate, start, times):
    return solve_ivp(rate, (0, times[-1]), start, "DOP853", times, rtol=1e-12, atol=1e-13).y


def errors(load, fixed, model, channels, rate, start, steps=(0.01, 0.005, 0.0025)):
    for step in steps:
        result = load(model, fixed(step)).simulate(1.0, step=step, output_step=0.1)
        wanted = exact(rate, start, result["t"])
        yield max(abs(result[name] - wanted[index]).max() for name, index in channels.items())


def test_a_law_of_time_position_and_speed_is_of_second_order(jointed, fixed):
    def rate(t, y):
        z, v = y
        return v, (-80 * z - 900 * z**3 - 3 * v * (1 + v * v) + 10 * np.sin(7 * t)) / 2

    model = lifted("-80 * z - 900 * z^3 - 3 * v * (1 + v^2) + 10 * sin(7 * t)")
    channels, steps = {"m.R_z": 0, "m.Rdot_z": 1}, (0.005, 0.0025, 0.00125)
    found = list(errors(jointed, fixed, model, channels, rate, (0, 0.5), steps))
    assert_second_order(found)
    assert found[-1] < 1e-3


def test_a_law_that_reads_another_mechanism_is_of_second_order(jointed, fixed):
    model = lifted("-50 * z + 30 * phi + 4 * w")
    axle = {"body1": "disk", "axis": [0, 1, 0]}
    model["bodies"] = model["bodies"] | {"disk": block(angular_velocity=[0, 1, 0])}
    model["joints"] = model["joints"] | {"axle": {"type": "revolute", **axle}}
    turning = {"phi": {"type": "angle", **axle}, "w": {"type": "angular_rate", **axle}}
    model["measures"] = model["measures"] | turning
    model["forces"]["g"] = {"type": "expression_torque", "torque": "-8 * phi - 2 * v", **axle}

    def rate(_, y):
        z, v, phi, w = y
        return v, (-50 * z + 30 * phi + 4 * w) / 2, w, (-8 * phi - 2 * v) / 0.4

    channels = {"m.R_z": 0, "axle.az.position": 2, "axle.az.velocity": 3}
    found = list(errors(jointed, fixed, model, channels, rate, (0, 0.5, 0, 1)))
    assert_second_order(found)
    assert found[-1] < 5e-3


def test_a_thruster_with_drag_in_its_own_axes_is_of_second_order(load, fixed):
    """It acts off the mass centre, along an axis of the body, and turns it."""
    aim = {"body1": "boat", "point1": [0, 0.2, 0]}
    model = {
        "bodies": {"boat": block(position=[0, 0, 0], velocity=[1, 1, 0])},
        "measures": {"u": {"type": "velocity", "component": "x", "frame": "boat", **aim}},
        "forces": {
            "f": {"type": "expression_force", "force": "9 - 3 * u", "frame": "body"}
            | {"direction": [1, 0, 0], "point2": [5, 5, 5], **aim}
        },
    }

    def rate(_, y):
        heading, velocity, spin = np.array((np.cos(y[2]), np.sin(y[2]))), y[3:5], y[5]
        force = 9 - 3 * (heading @ velocity - 0.2 * spin)
        return (*y[3:], *(force * heading), -0.2 * force / 0.5)

    channels = {"boat.R_x": 0, "boat.R_y": 1, "boat.omega_z": 5}
    assert_second_order(list(errors(load, fixed, model, channels, rate, (0, 0, 0, 1, 1, 0))))


@pytest.mark.parametrize(
    ("kind", "frame"), [*product(("force", "torque"), ("global", "body")), ("force", "sight")]
)
def test_a_law_loads_both_bodies_where_and_as_the_file_says(load, solver, kind, frame):
    a, b, e = np.array([1.0, 0.2, 0]), np.array([0, 1.0, 0.3]), np.array([0.6, 0, 0.8])
    law = {"type": f"expression_{kind}", "body1": "a", "body2": "b", kind: "2 + t"}
    law |= {"point1": list(a), "point2": list(b)} if kind == "force" else {}
    if frame != "sight":
        law |= {"direction" if kind == "force" else "axis": list(5 * e), "frame": frame}
    bodies = {
        "a": {
            "mass": 1,
            "inertia": [1, 1, 1],
            "position": [1, 0, 0],
            "angular_velocity": [1, 2, 3],
        },
        "b": {"mass": 2, "inertia": [2, 2, 2], "position": [0, 1, 0]},
    }
    world = load({"bodies": bodies, "forces": {"f": law}}, solver)
    result = world.simulate(0.5, output_step=0.25)
    first, second = world.bodies.values()
    a, b = first.to_world(a - (1, 0, 0)), second.to_world(b - (0, 1, 0))
    if frame == "body":
        e = Rotation.from_quat(first.orientation.copy(), scalar_first=True).apply(e)
    load = 2.5 * ((b - a) / np.linalg.norm(b - a) if frame == "sight" else e)
    assert result["f.value"] == near([2, 2.25, 2.5], 1e-12)
    assert [result[f"f.{kind}_{axis}"][-1] for axis in "xyz"] == near(load, 1e-12)
    assert getattr(world.forces["f"], kind) == near(load, 1e-12)
    for body, at, share in ((first, a, 1), (second, b, -0.5)):
        turning = np.cross(at - body.position, load) if kind == "force" else load
        found = [
            result[f"{body.name}.{name}_{x}"][-1] for name in ("Rddot", "omegadot") for x in "xyz"
        ]
        assert found == near(np.multiply((*load * (kind == "force"), *turning), share), 1e-11)


@pytest.mark.parametrize(
    "solver",
    [lw.Realtime(), lw.Realtime(substeps=1), lw.Precise(step=0.01), lw.Precise()],
    ids=["realtime", "one substep", "alpha", "precise"],
)
class TestStiff:
    def test_a_spring_follows_its_moving_end(self, jointed, solver):
        model = lifted("1e9 * (0.1 * sin(5 * t) - z) + 1e5 * (0.5 * cos(5 * t) - v)")
        result = jointed(model, solver).simulate(1.0, step=0.01)
        assert result["m.R_z"] == near(0.1 * np.sin(5 * result["t"]), 1e-5)
        assert result["m.Rdot_z"] == near(0.5 * np.cos(5 * result["t"]), 0.03)

    def test_a_damper_creeps(self, jointed, solver):
        world = jointed(lifted("-1e8 * v") | {"gravity": DOWN}, solver)
        world.step(0.01, 200)
        assert world.bodies["m"].velocity[2] == pytest.approx(-2 * G / 1e8, rel=1e-3)

    def test_a_floor_catches_a_falling_body(self, jointed, solver):
        floor = "if_else(z < -0.1, max(0, 1e9 * (-0.1 - z) * (1 - 30 * v)), 0)"
        result = jointed(lifted(floor) | {"gravity": DOWN}, solver).simulate(1.0, step=0.01)
        assert result["m.R_z"].min() > -0.1002
        assert result["m.R_z"][result["t"] > 0.3].max() < -0.099
        assert result["f.value"][-1] == pytest.approx(2 * G, rel=1e-3)

    def test_smoothed_friction_stops_a_body_without_chatter(self, jointed, solver):
        result = jointed(lifted("-4 * tanh(v / 1e-4) + 1"), solver).simulate(1.0, step=0.01)
        assert result["m.R_z"][-1] == pytest.approx(0.5**2 / (2 * 1.5), rel=5e-3)
        assert result["m.Rdot_z"][50:] == near(np.full(51, 1e-4 * np.arctanh(0.25)), 1e-6)

    def test_a_spring_that_reads_another_point_of_its_body(self, jointed, solver):
        """Its slope over its own row, between free bodies, is a hundredth of the true one."""
        model = lifted("-2e6 * z - 400 * v", point1=[6.3, 0, 0]) | {"gravity": DOWN}
        result = jointed(model, solver).simulate(1.0, step=0.01)
        assert abs(result["m.R_z"]).max() < 1e-3
        assert result["m.R_z"][-1] == pytest.approx(-2 * G / 2e6, rel=1e-3)


def test_a_linear_law_moves_as_the_spring_that_it_spells_out(jointed, solver):
    spring = {"type": "spring", "body1": "m", "point2": [0, 0, -9], "stiffness": 5e4, "damping": 9}
    models = lifted("-5e4 * z - 9 * v"), SLIDER | {"forces": {"f": spring}}
    law, builtin = (jointed(model, solver).simulate(0.5, step=1 / 60) for model in models)
    assert law["m.R_z"] == near(builtin["m.R_z"], 1e-7)


@pytest.mark.parametrize("kind", ["akima", "zcc"])
def test_a_spline_goes_through_its_points_and_on_straight(load, kind):
    model = SLIDER | {
        "splines": {"s": {"x": X, "y": Y, "type": kind}},
        "outputs": {"o": "s(t - 2)"},
    }
    result = load(model).simulate(4.0, step=0.01)
    curve = Akima1DInterpolator(X, Y) if kind == "akima" else CubicSpline(X, Y, bc_type="natural")
    x = result["t"] - 2
    inside = np.clip(x, -1, 1)
    assert result["o.value"] == near(curve(inside) + curve(inside, 1) * (x - inside), 1e-9)


@pytest.mark.parametrize(
    "force",
    [
        {"type": "spring", "point2": [0, 0, -3], "stiffness": "s", "damping": 2},
        {"type": "curve_force", "direction": [0, 0, -1], "curve": "half", "measure": "z"}
        | {"scale": 2, "argument_scale": 4, "argument_offset": 1},
    ],
    ids=["spring", "curve"],
)
def test_a_characteristic_curve(jointed, solver, force):
    splines = {
        "s": {"x": X, "y": Y},
        "half": {"x": [4 * x + 1 for x in X], "y": [y / 2 for y in Y]},
    }
    model = SLIDER | {"splines": splines, "forces": {"f": {"body1": "m", **force}}}
    result = jointed(model, solver).simulate(1.0, step=5e-4, output_step=0.1)
    curve = Akima1DInterpolator(X, Y)
    damping = force.get("damping", 0)
    z, v = exact(lambda _, y: (y[1], -(curve(y[0]) + damping * y[1]) / 2), (0, 0.5), result["t"])
    assert result["m.R_z"] == near(z, 1e-5)
    assert result["f.force" if damping else "f.value"] == near(curve(z) + damping * v, 2e-3)
    assert damping or result["f.measure"] == near(z, 1e-5)


def test_a_torsion_spring_with_curves_and_a_preload(jointed, solver):
    spring = {"type": "torsion_spring", "body1": "m", "stiffness": "s", "damping": "d"}
    model = {
        "bodies": {"m": block(20, angular_velocity=[0, 0, 50])},
        "joints": {"axle": {"type": "revolute", "body1": "m"}},
        "splines": {
            "s": {"x": [-1, 0, 1], "y": [-90, 0, 90]},
            "d": {"x": [0, 1, 2], "y": [0, 3, 6]},
        },
        "forces": {"f": spring | {"angle": 1, "preload": 40}},
    }
    world = jointed(model, solver)
    result = world.simulate(1.0, output_step=0.1)
    q, w = exact(lambda _, y: (y[1], (40 - 90 * (y[0] - 1) - 3 * y[1]) / 10), (0, 50), result["t"])
    assert q.max() > 4 * np.pi
    assert result["f.angle"] == near(q, 1e-4)
    assert result["f.torque"] == near(40 - 90 * (q - 1) - 3 * w, 1e-2)
    world.forces["f"].damping = 0
    assert (world.forces["f"].stiffness, world.forces["f"].damping) == ("s", 0)
    assert world.forces["f"].torque == pytest.approx(40 - 90 * (q[-1] - 1), rel=1e-4)


def test_inputs_and_switching_take_effect_at_once(jointed, solver):
    world = jointed(lifted("gain * 2") | {"inputs": {"gain": {"value": "=1 + 2"}}}, solver)
    law, body = world.forces["f"], world.bodies["m"]
    for gain, enabled in ((3, True), (-5, True), (7, False), (1, True)):
        world.inputs["gain"], law.enabled, before = gain, enabled, body.velocity[2]
        assert law.value == 2 * gain * enabled
        world.step(0.1)
        assert body.velocity[2] - before == near(0.1 * gain * enabled, 1e-12)
    with pytest.raises(lw.ModelError, match="Did you mean 'gain'"):
        world.inputs["gian"] = 1
    with pytest.raises(lw.ModelError, match=r"Input 'gain'.*finite"):
        world.inputs["gain"] = np.nan
    assert dict(world.inputs) == {"gain": 1}


def test_a_law_follows_a_kinematic_body(load, solver):
    model = lifted("200 * (lead - z)")
    model["bodies"] = model["bodies"] | {"cam": {"kind": "kinematic", "velocity": [0, 0, 0.5]}}
    lead = {"type": "displacement", "body1": "cam", "component": "z", "offset": -0.1}
    model["measures"] = model["measures"] | {"lead": lead}
    result = load(model, solver).simulate(1.0, step=0.001, output_step=0.1)
    t = result["t"]
    assert result["m.R_z"] == near(0.5 * t + 0.1 * (1 - np.cos(10 * t)), 1e-5)


def test_an_island_with_a_law_is_solved_directly(load):
    world = load(lifted("-200 * z"), lw.Realtime(joints="iterated"))
    world.step(0.001, 100)
    assert world.joints["guide"].solver == "direct"
    assert world.bodies["m"].position[2] == pytest.approx(0.05 * np.sin(1), rel=1e-4)


def test_sampling_a_law_changes_no_bit(load, solver):
    worlds = [load(lifted("-80 * z - 3 * v^3 + sin(t)"), solver) for _ in range(2)]
    worlds[0].simulate(0.2, step=0.01, output_step=0.2, channels=["t"])
    worlds[1].simulate(0.2, step=0.01, output_step=0.007)
    assert worlds[0].poses.tobytes() == worlds[1].poses.tobytes()


def test_a_law_without_a_value_stops_the_run_and_keeps_its_rows(load, solver):
    world = load(lifted("sqrt(0.255 - t)"), solver)
    with pytest.raises(lw.SimulationError, match=r"t = 0\.25.*ExpressionForce 'f'") as error:
        world.simulate(1.0, step=0.01, output_step=0.1)
    assert isinstance(error.value, lw.ModelError)
    assert error.value.result["t"] == near([0, 0.1, 0.2], 1e-12)


def test_a_world_without_laws_loads_none_of_their_code(load):
    world = load({key: SLIDER[key] for key in ("bodies", "joints")})
    world.simulate(0.01)
    assert not {"exert", "evaluate"} & world._engine._stages.keys()


def test_an_elastic_impact_at_a_fixed_step_gains_no_energy(jointed):
    model = lifted("1e7 * max(0, -0.1 - z)") | {"gravity": DOWN}
    result = jointed(model, lw.Precise(step=0.01)).simulate(5.0)
    assert result["energy"].max() < 0.25 + 0.02 * result["kinetic_energy"].max()


def test_statics_finds_where_a_law_balances_the_weight(jointed):
    settings = {"gravity": DOWN, "solver": {"type": "precise", "statics": True}}
    world = jointed(lifted("-1e4 * z^3") | settings)
    assert world.measures["z"].value == pytest.approx(-np.cbrt(2 * G / 1e4))
    with pytest.raises(lw.ModelError, match=r"model.yaml:\d+: There is no equilibrium"):
        jointed(lifted("tanh(-z)") | settings)
