"""Gymnasium environments over any model. They need the extra `gym`."""

from importlib.util import find_spec

if find_spec("gymnasium") is None:
    raise ImportError("linkwork.gym needs Gymnasium. Run `pip install 'linkwork[gym]'`.")

from linkwork.gym.envs import Env, VectorEnv

__all__ = ["Env", "VectorEnv"]
