"""A task on a batch: what both kinds of environment do."""

import math
import os
from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
from gymnasium.spaces import Box

from linkwork import formats
from linkwork.errors import ModelError
from linkwork.gym.actions import choose_inputs
from linkwork.kernels.jit.layout import Rows
from linkwork.model import checks
from linkwork.model.batch import arrays
from linkwork.model.batch.batch import Batch
from linkwork.model.pose import Array
from linkwork.model.world import World

Model = World | str | os.PathLike[str]
STEP = 0.01  # s, for a model that states none


class Task(TypedDict, total=False):
    """The options of `Env` and `VectorEnv`."""

    step: float | None
    frame_skip: int
    action: str | None
    observe: Callable[[Batch], Any] | None
    reward: Callable[[Batch, Array], Any] | None
    terminated: Callable[[Batch], Any] | None
    max_steps: int | None
    noise: float
    on_reset: Callable[[Batch, Rows, np.random.Generator], object] | None


class Episodes:
    def __init__(self, who: str, model: Model, count: int, threads: int | None, task: Task) -> None:
        for name in task.keys() - Task.__annotations__.keys():
            raise checks.unknown_option(who, name, Task.__annotations__)
        for name, value in task.items():
            if name in ("observe", "reward", "terminated", "on_reset") and not (
                value is None or callable(value)
            ):
                raise checks.refusal(who, name, "a function of the batch", value)
        if not isinstance(model, World | str | os.PathLike):
            raise checks.refusal(who, "model", "a World, or the path of a model file", model)
        world = model if isinstance(model, World) else formats.load(model)
        step, most = task.get("step"), task.get("max_steps")
        self._who, self._task = who, task
        self._step = checks.positive(
            who, "step", world._settings.step or STEP if step is None else step
        )
        self._skip = checks.whole(who, "frame_skip", task.get("frame_skip", 1))
        self._noise = checks.non_negative(who, "noise", task.get("noise", 0.0))
        self._most = math.inf if most is None else checks.whole(who, "max_steps", most)
        self.dt = self._step * self._skip
        self.batch = batch = Batch(world, count, threads=threads)
        self._inputs = choose_inputs(who, batch, task.get("action"))
        self._q, self._qd = batch.q[0], batch.qd[0]
        self._ages = np.zeros(len(batch), int)
        lower, upper = self._inputs.limits.T.astype(np.float32)
        self.action_space = Box(lower, upper, dtype=np.float32)
        self.observation_space = Box(-np.inf, np.inf, self.observe().shape[1:], np.float64)

    def _by_world(self, name: str, value: Any, kind: type, scalar: bool = True) -> Rows:
        array: Rows = np.array(value, kind)
        count = len(self.batch)
        if array.shape[:1] != (count,) or (array.ndim == 1) != scalar:
            wanted = "one value" if scalar else "a row"
            raise ModelError(
                f"{self._who}: {name} must give {wanted} for each of the batch's {count} worlds, "
                f"got the shape {array.shape}."
            )
        return array

    def observe(self) -> Array:
        if observe := self._task.get("observe"):
            return self._by_world("observe", observe(self.batch), float, scalar=False)
        return np.concatenate((self.batch.q, self.batch.qd), axis=1)

    def reset(self, mask: Rows, random: np.random.Generator) -> None:
        state, count = {}, int(mask.sum())
        if self._noise:
            for name, start in (("q", self._q), ("qd", self._qd)):
                state[name] = start + random.uniform(-self._noise, self._noise, (count, len(start)))
        self.batch.reset(mask, **state)
        self._ages[mask] = 0
        if on_reset := self._task.get("on_reset"):
            on_reset(self.batch, mask, random)

    def act(self, actions: Any, shape: tuple[int, ...]) -> tuple[Array, Rows, Rows]:
        """Take one step. Gives the rewards, and which episodes have terminated or are cut short."""
        batch, (array, columns, limits) = self.batch, self._inputs
        given = arrays.rows(self._who, "action", actions, [shape], math.inf).reshape(len(batch), -1)
        values = np.array(getattr(batch, array))
        values[:, columns] = np.clip(given, *limits.T)
        setattr(batch, array, values)
        batch.step(self._step, self._skip)
        self._ages += 1
        rewards, ended = np.zeros(len(batch)), batch.failed.copy()
        if reward := self._task.get("reward"):
            rewards = self._by_world("reward", reward(batch, given), float)
        if terminated := self._task.get("terminated"):
            ended |= self._by_world("terminated", terminated(batch), bool)
        return rewards, ended, self._ages >= self._most
