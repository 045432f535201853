"""Values that only look like lists or names are refused like any other."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import linkwork as lw

CALLS = {
    "fix": lambda world, arm, odd: lw.Generic(world.ground, arm.links[-1], fix=odd),
    "channels": lambda world, arm, odd: world.simulate(0.1, step=0.1, channels=odd),
    "axes": lambda world, arm, odd: arm.solve_ik(arm.links[-1], position=(0, 0, 0), axes=odd),
    "joint": lambda world, arm, odd: arm.solve_ik(arm.links[-1], position=(0, 0, 0), joints=odd),
    "no body": lambda world, arm, odd: world.bodies[odd],
}


@pytest.mark.parametrize("odd", [np.array(3.0), Rotation.identity(), [[]], 3])
@pytest.mark.parametrize("word", CALLS)
def test_an_odd_value_is_a_model_error(word, odd):
    world = lw.World()
    arm = lw.models.chain(world, links=2)
    with pytest.raises(lw.ModelError, match=word):
        CALLS[word](world, arm, odd)
