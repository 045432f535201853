import pytest

import linkwork as lw


@pytest.fixture
def world():
    return lw.World()


@pytest.fixture
def space():
    return lw.World(gravity=(0, 0, 0))


@pytest.fixture
def rod(world):
    """2 kg and 1 m long, lying along x from the origin."""
    return world.add_body("rod", position=(0.5, 0, 0), mass=2.0, inertia=(0.01, 1 / 6, 1 / 6))


@pytest.fixture
def hinge(world, rod):
    return world.add_joint(
        lw.Revolute(world.ground, rod, at=(0, 0, 0), axis=(0, 1, 0), name="hinge")
    )


@pytest.fixture
def wheel(space):
    """A hinge about z on a body of unit inertia, without gravity."""
    body = space.add_body("disc", mass=1.0, inertia=(1, 1, 1))
    return space.add_joint(lw.Revolute(space.ground, body, name="wheel"))
