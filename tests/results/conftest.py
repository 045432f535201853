import pytest

import linkwork as lw


@pytest.fixture
def pendulum():
    """Makes a rod of 1 m and 1 kg, level on a hinge. Its origin is at its tip, not its centre."""

    def make(**options):
        world = lw.World()
        rod = world.add_body(
            "rod",
            position=(1, 0, 0),
            center_of_mass=(-0.5, 0, 0),
            mass=1.0,
            inertia=(0.01, 1 / 12, 1 / 12),
        )
        world.add_joint(
            lw.Revolute(world.ground, rod, at=(0, 0, 0), axis=(0, 1, 0), name="hinge", **options)
        )
        return world

    return make
