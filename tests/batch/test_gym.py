"""The Gymnasium environments."""

import warnings

import numpy as np
import pytest
from support import fleets

import linkwork as lw

gymnasium = pytest.importorskip("gymnasium")

TASK = {
    "reward": lambda batch, actions: batch.qd[:, 0] - np.square(actions).sum(axis=1),
    "terminated": lambda batch: batch.q[:, 2] > 100.0,
    "noise": 0.02,
    "max_steps": 5,
}


@pytest.mark.parametrize(
    ("build", "actions"),
    [
        (lambda: fleets.walker("ant"), 8),
        (fleets.standing, 12),
        (fleets.tumbler, 6),
        (fleets.workshop, 1),
    ],
)
def test_gymnasiums_checker_passes(build, actions):
    from gymnasium.utils.env_checker import check_env

    env = lw.gym.Env(build(), **TASK)
    assert env.action_space.shape == (actions,)
    with warnings.catch_warnings(action="ignore"):  # advice against unbounded spaces
        check_env(env)


def test_a_vector_env_is_so_many_envs():
    world, options = fleets.walker("hopper"), TASK | {"noise": 0.0, "frame_skip": 4}
    ours = lw.gym.VectorEnv(world, 3, **options)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: lw.gym.Env(world, **options)] * 3)
    assert (ours.action_space, ours.dt) == (theirs.action_space, 0.008)
    assert ours.reset(seed=0)[0].tolist() == theirs.reset(seed=0)[0].tolist()
    ours.action_space.seed(0)
    for index in range(14):
        actions = ours.action_space.sample()
        results = [[part.tolist() for part in envs.step(actions)[:4]] for envs in (ours, theirs)]
        assert results[0] == results[1] and results[0][3] == [index % 6 == 4] * 3


def test_a_seed_decides_the_start_and_the_parameters():
    def on_reset(batch, mask, random):
        link = batch.bodies["link1"]
        link.mass = np.where(mask, random.uniform(1, 2, len(batch)), link.mass)

    envs = lw.gym.VectorEnv(fleets.gripper(), 4, noise=0.01, on_reset=on_reset)
    starts = [
        (envs.reset(seed=seed)[0].tolist(), *envs.batch.bodies["link1"].mass) for seed in (1, 2, 1)
    ]
    assert starts[0] == starts[2] != starts[1]
    observations, _ = envs.reset(options={"reset_mask": np.arange(4) == 0})
    assert (
        observations[1:].tolist() == starts[0][0][1:]
        and observations[0].tolist() != starts[0][0][0]
    )


def test_a_world_that_fails_terminates_and_starts_again():
    envs = lw.gym.VectorEnv(fleets.tumbler(), 2)
    start, _ = envs.reset()
    _, _, ended, _, info = envs.step([[0.0] * 6, [1e30] * 6])
    assert ended.tolist() == info["failed"].tolist() == [False, True]
    observations, _, ended, _, _ = envs.step(np.zeros((2, 6)))
    assert observations[1].tolist() == start[1].tolist() and not ended.any()


def test_bad_options_and_actions_are_refused():
    world = fleets.tumbler()
    for options, said in (
        ({"action": "controls"}, "no actuators"),
        ({"frameskip": 2}, "frame_skip"),
        ({"reward": 1.0}, "function"),
        ({"observe": lambda batch: batch.q[0]}, "a row for each"),
        ({"render_mode": "human"}, "view"),
    ):
        with pytest.raises(lw.ModelError, match=said):
            lw.gym.Env(world, **options)
    env = lw.gym.Env(world)
    for action in ([0.0] * 5, [np.nan] * 6):
        with pytest.raises(lw.ModelError, match="action"):
            env.step(action)
    assert env.batch.time[0] == 0.0
