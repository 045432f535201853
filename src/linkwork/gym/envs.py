"""The two kinds of environment."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from linkwork.gym.episodes import Episodes, Model, Task
from linkwork.kernels.jit.layout import Rows
from linkwork.model import checks
from linkwork.model.batch import arrays
from linkwork.model.pose import Array

Info = dict[str, Any]


def _refuse_rendering(who: str, render_mode: object) -> None:
    if render_mode is not None:
        remedy = "To look at a world, call env.batch.world(0).view()."
        raise checks.refusal(who, "render_mode", "None", render_mode, remedy)


class Env(gymnasium.Env[Array, Rows]):
    """One copy of `model`, which is a `World` or the path of a model file.

    An action is held for `frame_skip` steps of `step` [s]. It sets the `"controls"`, `"targets"`
    or `"effort"` that `action` names; by default the first of these that the model has.
    `observe(batch)`, `reward(batch, actions)` and `terminated(batch)` are functions of a `Batch`,
    here of one world, and give a result for each world. By default the observation is `q` and
    `qd`, and the reward is 0. An episode starts with up to `noise` added to `q` and `qd`, and then
    `on_reset(batch, mask, random)`. It is cut short after `max_steps` actions.
    """

    def __init__(self, model: Model, *, render_mode: None = None, **task: Unpack[Task]) -> None:
        _refuse_rendering("Env", render_mode)
        self._episodes = episodes = Episodes("Env", model, 1, 1, task)
        self.batch, self.dt = episodes.batch, episodes.dt
        self.action_space, self.observation_space = (
            episodes.action_space,
            episodes.observation_space,
        )

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start an episode."""
        super().reset(seed=seed)
        self._episodes.reset(np.ones(1, bool), self.np_random)
        return self._episodes.observe()[0], {}

    def step(self, action: Rows) -> tuple[Array, float, bool, bool, Info]:
        """Advance by `dt` [s]. If the world fails, the episode terminates with `info["failed"]`."""
        rewards, ended, cut = self._episodes.act(action, self._episodes.action_space.shape)
        info = {"failed": bool(self.batch.failed[0])}
        return self._episodes.observe()[0], float(rewards[0]), bool(ended[0]), bool(cut[0]), info


class VectorEnv(gymnasium.vector.VectorEnv[Array, Rows, Rows]):
    """`num_envs` copies of `model` in one `Batch`, with the options of `Env`.

    A world whose episode has ended is reset by the next step, which passes over its action.
    """

    def __init__(
        self,
        model: Model,
        num_envs: int,
        *,
        threads: int | None = None,
        render_mode: None = None,
        **task: Unpack[Task],
    ) -> None:
        _refuse_rendering("VectorEnv", render_mode)
        self.num_envs = count = checks.whole("VectorEnv", "num_envs", num_envs)
        self._episodes = episodes = Episodes("VectorEnv", model, count, threads, task)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.batch, self.dt = episodes.batch, episodes.dt
        self.single_action_space = episodes.action_space
        self.single_observation_space = episodes.observation_space
        self.action_space = batch_space(episodes.action_space, count)
        self.observation_space = batch_space(episodes.observation_space, count)
        self._over = np.zeros(count, bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start an episode in every world, or in those of `options["reset_mask"]`."""
        mask = np.ones(self.num_envs, bool)
        if options and "reset_mask" in options:
            worlds = arrays.worlds("VectorEnv", "reset_mask", options["reset_mask"], self.num_envs)
            mask = np.isin(np.arange(self.num_envs), worlds)
        super().reset(
            seed=None if seed is None else checks.whole("VectorEnv", "seed", seed, 0, 2**128)
        )
        self._episodes.reset(mask, self.np_random)
        self._over &= ~mask
        return self._episodes.observe(), {}

    def step(self, actions: Rows) -> tuple[Array, Rows, Rows, Rows, Info]:
        """Advance by `dt` [s]. A world that fails terminates, with `info["failed"]`."""
        shape = (self.num_envs, *self._episodes.action_space.shape)
        rewards, ended, cut = self._episodes.act(actions, shape)
        if (over := self._over).any():
            self._episodes.reset(over, self.np_random)
            rewards[over], ended[over], cut[over] = 0.0, False, False
        self._over = ended | cut
        info = {"failed": self.batch.failed.copy(), "_failed": np.ones(self.num_envs, bool)}
        return self._episodes.observe(), rewards, ended, cut, info
