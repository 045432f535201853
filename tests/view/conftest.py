import pytest

import linkwork as lw


@pytest.fixture
def crank():
    """A rod of 2 kg and 1 m, without shapes, on a motor."""
    world = lw.World()
    rod = world.add_body("rod", position=(0.5, 0, 0), mass=2.0, inertia=(0.001, 1 / 6, 1 / 6))
    motor = {"drive": lw.Motor(2.0), "name": "motor"}
    world.add_joint(lw.Revolute(world.ground, rod, at=(0, 0, 0), axis=(0, 1, 0), **motor))
    return world
