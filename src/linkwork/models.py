"""Ready-made robots. Each function adds one to a world and gives its `Articulation`.

`pose` places the base, and `name` is the articulation's and begins those of its bodies and joints.
"""

from linkwork.model.presets import chain, quadruped, robot_arm

__all__ = ["chain", "quadruped", "robot_arm"]
