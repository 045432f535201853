"""FreeDyn 2's own example models run unchanged, within the bounds that its authors set."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import ellipk
from support.measures import near, period
from support.models import G, outside

import linkwork as lw


def run(name, duration=None, *, alpha=None, **options):
    world = lw.load(outside("freedyn") / f"{name}.yaml")
    assert isinstance(world.solver, lw.Precise) and world.solver.step == 1e-3
    if alpha:
        world.solver = lw.Precise(step=1e-3, alpha=alpha)
    return world, world.simulate(duration, **options)


def drift(result):
    return abs(result["energy"] - result["energy"][0]).max() / result["kinetic_energy"].max()


def gap(result):
    return max(result[name].max() for name in result if name.endswith(".gap"))


def exact(rate, start, times):
    options = {"rtol": 1e-12, "atol": 1e-13, "max_step": 0.005}
    return solve_ivp(rate, (0, times[-1]), start, "DOP853", times, **options).y


def assert_close(found, expected, share):
    assert found == near(expected, share * abs(expected).max())


@pytest.mark.parametrize(("alpha", "bound"), [(None, 5e-5), (-0.01, 2e-5)])
def test_pendulum(alpha, bound):
    _, result = run("pendulum", alpha=alpha, output_step=1e-3)
    swing = 4 * np.sqrt(2 / 3 / G) * ellipk(0.5)
    assert period(result["t"], result["rod.R_x"]) == pytest.approx(swing, rel=1e-5)
    assert gap(result) < 1e-10 and drift(result) < bound
    assert result["hinge.dy.lambda"][0] == pytest.approx(2.4525)
    assert result["hinge.dy.lambda"].max() == pytest.approx(24.525, rel=1e-4)


def test_double_pendulum():
    _, result = run("double_pendulum", 3.0, alpha=-0.01)
    assert gap(result) < 1e-10 and drift(result) < 2e-4
    assert gap(run("double_pendulum")[1]) < 1e-10


def test_parallelogram():
    world, result = run("parallelogram", 2.0)
    assert (world.redundant_constraints, world.degrees_of_freedom) == (3, 1)
    assert 2 * max(abs(result[f"coupler.theta{i}"]).max() for i in (1, 2, 3)) < 1e-10
    assert drift(result) < 1e-4
    assert world.simulate()["t"][-1] == pytest.approx(5)


@pytest.mark.parametrize(
    ("name", "push"),
    [("oscillator", lambda t: -2 * G), ("forced_oscillator", lambda t: 10 * np.sin(7 * t))],
)
def test_oscillators(name, push):
    _, result = run(name)
    z, _ = exact(lambda t, y: (y[1], (push(t) - 200 * y[0] - 4 * y[1]) / 2), (0, 0), result["t"])
    assert_close(result["mass.R_z"], z, 1e-4)


def test_torsion_pendulum():
    _, result = run("torsion_pendulum")
    t, w = result["t"], np.sqrt(16 - 0.2**2)
    assert_close(result["spring.angle"], np.exp(-0.2 * t) * np.sin(w * t) / w, 5e-5)


def test_driven_rotor():
    _, result = run("driven_rotor")
    twist = result["coupling.angle"]
    assert twist == near(-0.4 * np.sin(5 * result["t"]), 2e-4)
    assert_close(result["motor.lambda"], 10 * twist, 1e-5)


def test_bushing_mount():
    _, result = run("bushing_mount")
    for axis, speed, stiffness in zip("xyz", (0.01, -0.02, 0.03), (1e3, 2e3, 3e3), strict=True):
        w = np.sqrt(stiffness / 2)
        phase = w * 2 * (w * 1e-3) ** 2 / 10  # that a second-order step of 1 ms loses in 2 s
        assert_close(result[f"block.R_{axis}"], speed / w * np.sin(w * result["t"]), phase)
    assert drift(result) < 5e-5


def test_constant_loads():
    _, result = run("constant_loads")
    t = result["t"]
    for axis, force, torque, start in zip(
        "xyz", (1, -2, 0.5), (0.2, 0, -0.1), (0.05, 0.4, 0.03), strict=True
    ):
        assert result[f"body.R_{axis}"] == near(force * t**2 / 4, 1e-11)
        assert result[f"body.H_{axis}"] == near(start + torque * t, 1e-5)


def test_dzhanibekov():
    _, result = run("dzhanibekov")
    assert result["wingnut.omega_body_y"].min() < -4.99
    assert drift(result) < 1e-4


def test_quarter_car():
    def rate(t, y):
        road = 0.02 * (1 - np.cos(2 * np.pi * (t - 0.5) / 0.06)) * (0.5 < t < 0.56)
        strut = 25e3 * (y[1] - y[0]) + 1800 * (y[3] - y[2])
        return y[2], y[3], strut / 400, (2e5 * (road - y[1]) - 50 * y[3] - strut) / 40

    world, result = run("quarter_car")
    body, wheel, _, _ = exact(rate, np.zeros(4), result["t"])
    assert_close(result["body.R_z"] - 0.65, body, 2e-3)
    assert_close(result["wheel.R_z"] - 0.3, wheel, 2e-3)
    assert "error" not in {finding.level for finding in world.check(result)}


def test_double_wishbone():
    _, result = run("double_wishbone")
    world = lw.load(outside("freedyn") / "double_wishbone.yaml")
    world.solver = lw.Realtime(substeps=10)
    other = world.simulate()
    travel = other["wheel_center.position_z"] - 0.3
    assert_close(result["wheel_center.position_z"] - 0.3, travel, 5e-3)
    assert_close(result["lower_ball.dz.lambda"], other["lower_ball.dz.lambda"], 5e-3)
    assert gap(result) < 1e-10
