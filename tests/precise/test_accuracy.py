"""Orders of convergence, on the published problems and on closed forms."""

import math

import numpy as np
import pytest
from support.measures import assert_second_order, near
from support.problems import FOLDER, fill, read_problem
from support.rig import ORIGIN, WEIGHTLESS, G, Rig, X, Y, Z

import linkwork as lw
from linkwork.kernels.precise.tableau import matrices

PROBLEMS = sorted(path.stem for path in FOLDER.glob("*.json"))
STEPS = {"andrews_squeezer": 1000, "dzhanibekov": 8000, "cardan_joint": 200, "bricard": 1000}


def errors(name, solver, reduced):
    """The largest of the probe in m, and of any stored joint force as a share of its peak."""
    problem, rig = read_problem(name), Rig(reduced=reduced, solver=solver)
    probe, forces = fill(rig, problem), problem.get("forces", {})

    def read():
        return [probe(), *(rig.world.joints[joint].reaction.force for joint in forces)]

    rig.dt = problem["end_time"] / 20
    path, *found = np.swapaxes([read(), *rig.trace(problem["end_time"], read)[1]], 0, 1)
    stored = np.array(list(forces.values()), dtype=float)
    shares = [
        np.nanmax(abs(own - exact)) / max(np.nanmax(abs(exact)), 1.0)
        for own, exact in zip(found, stored, strict=True)
    ]
    assert rig.gap() < 1e-10
    return np.linalg.norm(path - problem["path"], axis=1).max(), max(shares, default=0.0)


def test_the_tableau_has_its_orders_and_is_l_stable():
    explicit, implicit, embedded = matrices()
    weights, times = implicit[-1], implicit.sum(axis=1)
    assert explicit.sum(axis=1) == near(times, 1e-14)
    for a in (explicit, implicit):
        for b in (explicit, implicit):
            fourth = [times**3, times * (a @ times), a @ times**2, a @ b @ times]
            for own in (weights, embedded):
                assert own @ np.transpose(fourth) == near([1 / 4, 1 / 8, 1 / 12, 1 / 24], 1e-13)
            fifth = [times**4, times * (a @ b @ times), (a @ times) * (b @ times), a @ b @ times**2]
            assert weights @ np.transpose(fifth) == near([1 / 5, 1 / 30, 1 / 20, 1 / 60], 1e-13)
    stages = [
        np.linalg.solve(np.eye(8) - 1j * y * implicit, np.ones(8)) for y in np.logspace(-1, 6)
    ]
    assert max(abs(stage[-1]) for stage in stages) <= 1 + 1e-12
    assert abs(stages[-1][-1]) < 1e-4


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_defaults_solve_it_and_a_tighter_tolerance_does_better(name, reduced):
    default = lw.Precise()
    path, forces = errors(name, default, reduced)
    assert path < (1e-6 if name == "andrews_squeezer" else 1e-4)
    assert forces < 1e-3
    assert errors(name, lw.Precise(tolerance=default.tolerance / 100), reduced)[0] < path / 10


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_fixed_step_is_of_second_order_in_path_and_forces(name, reduced):
    step = read_problem(name)["end_time"] / STEPS.get(name, 2000)
    paths, forces = zip(
        *(errors(name, lw.Precise(step=step / 2**n), reduced) for n in range(2)), strict=True
    )
    assert_second_order(paths)
    assert_second_order(forces)


@pytest.mark.parametrize(
    "solver",
    [
        *(lw.Precise(tolerance=tolerance) for tolerance in (1e-5, 1e-7, 1e-9, 1e-11)),
        *(lw.Precise(step=step) for step in (1 / 60, 1 / 61, 1e-3)),
    ],
    ids=str,
)
def test_the_double_four_bar_keeps_its_branch_through_its_flat_poses(solver, reduced):
    rig = Rig(1, reduced=reduced, solver=solver)
    fill(rig, read_problem("double_four_bar"))
    cranks = [rig.world.joints[name] for name in ("A0", "A1", "A2")]
    _, angles = rig.trace(10.0, lambda: [crank.position for crank in cranks])
    assert np.ptp(angles, axis=1).max() < 1e-6
    assert angles[-1, 0] < -20


@pytest.mark.parametrize(
    ("options", "radius"),
    [
        *(({"rho_inf": rho}, rho) for rho in (0.3, 0.8, 1.0)),
        *(({"alpha": alpha}, (1 + alpha) / (1 - alpha)) for alpha in (-0.3, -0.05)),
    ],
    ids=str,
)
def test_a_fixed_step_leaves_rho_inf_of_a_vibration_that_is_far_too_fast(options, radius, reduced):
    rig = Rig(100, reduced=reduced, gravity=WEIGHTLESS, solver=lw.Precise(step=0.01, **options))
    slide = rig.carriage(speed=1.0, drive=lw.Drive(1e16))
    _, speeds = rig.trace(1.6, lambda: slide.velocity)
    count = min(159, int(20 / max(0.01, -math.log(radius))))  # while it is above rounding
    # Its roots coincide, so a square of the count goes with the powers of the radius.
    assert radius - 0.005 < abs(speeds[count] / speeds[count - 1]) < radius * (1 + 3 / count)


def test_hht_follows_its_recurrence(reduced):
    h, alpha, k, c = 0.05, -0.2, 400.0, 3.0
    rig = Rig(1 / h, reduced=reduced, gravity=WEIGHTLESS, solver=lw.Precise(step=h, alpha=alpha))
    slide = rig.carriage(drive=lw.Drive(k, c, target=0.1))
    beta, gamma, x, v, a, expected = (1 - alpha) ** 2 / 4, 0.5 - alpha, -0.1, 0.0, 0.1 * k, []
    for _ in range(40):
        ahead, faster = x + h * v + h * h * (0.5 - beta) * a, v + h * (1 - gamma) * a
        force = -(1 + alpha) * (k * ahead + c * faster) + alpha * (k * x + c * v)
        a = force / (1 + (1 + alpha) * (k * beta * h * h + c * gamma * h))
        x, v = ahead + beta * h * h * a, faster + gamma * h * a
        expected.append(x + 0.1)
    assert rig.trace(2.0, lambda: slide.position)[1] == near(expected, 1e-12)


@pytest.mark.parametrize("solver", [lw.Precise(), lw.Precise(step=0.01)], ids=str)
def test_a_very_stiff_bushing_is_a_joint_at_a_long_step(solver):
    soft, rigid = Rig(100, solver=solver), Rig(100, solver=solver)
    rod = soft.rod(ORIGIN, X, 2.0)
    bushing = soft.force(lw.Bushing, soft.ground, rod, at=ORIGIN, stiffness=1e9)
    hinge = rigid.lever()
    soft.run(0.5), rigid.run(0.5)
    _, found = soft.trace(2.0, lambda: (rod.position, bushing.reaction.force))
    _, exact = rigid.trace(2.0, lambda: (hinge.child.position, hinge.reaction.force))
    assert soft.world.substeps == 1
    assert found[:, 0] == near(exact[:, 0], 1e-3 if solver.step else 1e-6)
    assert found[:, 1] == near(exact[:, 1], 0.5 if solver.step else 1e-3)


@pytest.mark.parametrize("rho_inf", [0.0, 0.5, 0.9])
def test_a_very_stiff_bushing_that_is_struck_dies_down_at_a_long_step(rho_inf):
    rig = Rig(100, solver=lw.Precise(step=0.01, rho_inf=rho_inf))
    body = rig.block(X, 2.0, velocity=(0.1, 0.2, 0.3), angular_velocity=(1, 2, 3))
    rig.force(lw.Bushing, rig.ground, body, at=X, stiffness=1e9, angular_stiffness=1e9)
    _, offsets = rig.trace(4.0, lambda: body.position - X)
    assert rig.world.substeps == 1
    assert abs(offsets).max() < 1e-5
    assert offsets[-1] == near(-2 * G / 1e9 * Z, 1e-12)


def test_error_control_follows_a_fast_vibration_that_matters(reduced):
    rig = Rig(10, reduced=reduced, gravity=WEIGHTLESS, solver=lw.Precise())
    slide = rig.carriage(speed=1.0, drive=lw.Drive(1e7))
    t, x = rig.trace(0.2, lambda: slide.position)
    assert x * math.sqrt(1e7) == near(np.sin(math.sqrt(1e7) * t), 1e-4)


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e2])
def test_the_error_does_not_depend_on_the_size(scale, reduced):
    def swing(size):
        rig = Rig(1 / math.sqrt(size), reduced=reduced, solver=lw.Precise(tolerance=1e-6))
        tip = rig.chain([ORIGIN, size * X, size * (X + Z)], size**3)[-1]
        rig.step()
        return tip.position, rig.world.substeps

    assert swing(scale) == near(swing(1.0), 1e-9)


def test_a_loop_with_every_freedom_driven_gives_its_driving_force(rig):
    crank = rig.four_bar([ORIGIN, -Z, 2 * X - Z, 2 * X], (1, 2, 1))[0]
    crank.drive = lw.Motion("0.5 * sin(3 * t)")
    result = rig.world.simulate(2.0, output_step=0.05)
    angle = 0.5 * np.sin(3 * result["t"])
    torque = 3 * G * np.sin(angle) + 8 / 3 * -9 * angle
    assert result[f"{crank.name}.az.position"] == near(angle, 1e-10)
    assert result[f"{crank.name}.az.drive_force"] == near(torque, 1e-7)


def test_a_tumbling_body_keeps_its_energy_and_momentum():
    rig = Rig(1, gravity=WEIGHTLESS, solver=lw.Precise())
    body = rig.block(inertia=(1, 2, 3), angular_velocity=(0.1, 20, 0.1))
    _, reads = rig.trace(60.0, lambda: (rig.world.energy, *rig.momentum()[3:]))
    assert reads == near(np.tile((400.02, 0.1, 40, 0.3), (60, 1)), 1e-3)
    assert body.angular_velocity @ Y > 0
