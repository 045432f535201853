"""Published benchmark problems: paths and reactions converge at second order."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from support.measures import assert_second_order, near
from support.oracle import Oracle
from support.problems import fill, read_problem
from support.rig import G, X, Y, Z, turn

import linkwork as lw

COARSEST = {  # steps in the whole run
    "simple_pendulum": 2000,
    "double_four_bar": 4000,
    "bricard": 2000,
    "dzhanibekov": 20000,
    "cardan_joint": 200,
    "flyball_governor": 5000,
    "andrews_squeezer": 2000,
}


def runs(build, name, samples, read):
    """What `read(world, probe)` gives at even times from the start on, at three halved steps."""
    problem = read_problem(name)
    end = problem["end_time"]
    for halvings in range(3):
        rig = build(COARSEST[name] * 2**halvings / end, solver=lw.Realtime(substeps=1))
        probe = fill(rig, problem)

        def sample(world=rig.world, probe=probe):
            return read(world, probe)

        yield np.array([sample(), *rig.trace(end, sample, every=end / samples)[1]])


@pytest.mark.parametrize("name", COARSEST)
def test_freedoms_and_redundant_rows_are_counted(build, name):
    problem, rig = read_problem(name), build()
    fill(rig, problem)
    assert rig.world.degrees_of_freedom == problem["degrees_of_freedom"]
    assert rig.world.redundant_constraints == problem["redundant_constraints"]


@pytest.mark.parametrize("name", COARSEST)
def test_the_path_converges(build, name):
    problem = read_problem(name)
    path = np.array(problem["path"])
    errors = [abs(run - path).max() for run in runs(build, name, 20, lambda _, probe: probe())]
    assert_second_order(errors, floor=problem["accuracy"])
    assert errors[-1] < 1e-3 * np.ptp(path, axis=0).max()


@pytest.mark.parametrize("name", ["simple_pendulum", "flyball_governor", "andrews_squeezer"])
def test_the_forces_converge_on_the_stored_ones(build, name):
    stored = read_problem(name)["forces"]
    forces = np.array(list(stored.values()), dtype=float).swapaxes(0, 1)  # NaN where it is open

    def read(world, _):
        return [world.joints[joint].reaction.force for joint in stored]

    errors = [abs(run - forces)[~np.isnan(forces)].max() for run in runs(build, name, 20, read)]
    assert_second_order(errors)
    assert errors[-1] < 1e-3 * np.nanmax(abs(forces))


def parallelogram_states(times):
    """Of the double four-bar, whose flat poses the oracle cannot integrate through.

    With every crank at q from upright, the energy is 3 q'^2 / 2 + 3.5 g cos q.
    """

    def rate(_, y):
        return y[1], 3.5 * G / 3 * np.sin(y[0])

    run = solve_ivp(rate, (0, times[-1]), (0, -1), "DOP853", times, rtol=1e-13, atol=1e-13)
    for q, w in run.y.T:
        tip, half = turn(Z, q).apply(Y), (np.cos(q / 2), 0, 0, np.sin(q / 2))
        speed = np.cross(w * Z, tip)
        cranks = [(i * X + tip / 2, half, speed / 2, w * Z) for i in range(3)]
        couplers = [((i + 0.5) * X + tip, (1, 0, 0, 0), speed, 0 * Z) for i in range(2)]
        yield np.concatenate([part for body in cranks + couplers for part in body])


@pytest.mark.parametrize("name", ["simple_pendulum", "double_four_bar", "bricard", "cardan_joint"])
def test_the_reactions_converge_on_the_oracles_over_the_whole_motion(build, name):
    problem = read_problem(name)
    oracle, times = Oracle(problem), np.linspace(0, problem["end_time"], 201)
    states = list(
        parallelogram_states(times) if name == "double_four_bar" else oracle.states(times)
    )
    probe = problem["probe"]
    path = [oracle.point(state, probe["body"], probe["point"]) for state in states[::10]]
    assert np.array(path) == near(problem["path"], 1e-6)
    expected = [oracle.reactions(state) for state in states]

    def read(world, _):
        reactions = (joint.reaction for joint in world.joints.values())
        return np.concatenate([(*reaction.force, *reaction.torque) for reaction in reactions])

    def error(found, exact, open_to):
        miss = found - exact
        return abs(miss - open_to @ (open_to.T @ miss)).max() / max(abs(exact).max(), 1.0)

    misses = np.array(
        [
            [error(found, *exact) for found, exact in zip(run, expected, strict=True)]
            for run in runs(build, name, 200, read)
        ]
    )
    errors = misses.max(axis=1)
    assert_second_order(errors)
    assert errors[-1] < 1e-2


@pytest.mark.parametrize("name", [name for name in COARSEST if name != "andrews_squeezer"])
def test_default_settings_hold_the_joints_and_the_energy(rig, name):
    problem = read_problem(name)
    fill(rig, problem)
    world, start = rig.world, rig.world.energy
    _, reads = rig.trace(
        problem["end_time"], lambda: (rig.gap(), world.energy, world.kinetic_energy)
    )
    assert reads[:, 0].max() < 1e-8
    if not problem["springs"] and not problem["torques"]:
        assert abs(reads[:, 1] - start).max() < 5e-3 * reads[:, 2].max()


@pytest.mark.parametrize("hertz", [30, 60, 61, 100, 240, 1000])
def test_the_double_four_bar_stays_a_parallelogram_through_its_flat_poses(rig):
    fill(rig, read_problem("double_four_bar"))
    cranks = [rig.world.joints[name] for name in ("A0", "A1", "A2")]
    _, angles = rig.trace(30.0, lambda: [crank.position for crank in cranks], every=1.0)
    assert np.ptp(angles, axis=1).max() < 1e-6
    assert angles[-1, 0] < -90
