"""Three links in the plane, built once from constraints and once in joint coordinates."""

import numpy as np

import linkwork as lw


def swing(reduced):
    world = lw.World2D(solver=lw.Precise())
    link = world.ground
    for number in (1, 2, 3):
        bob = world.add_body(position=(2 * number, 0), shapes=[lw.Circle(0.5, density=1)])
        world.add_joint(lw.Revolute(link, bob, at=link.position), reduced=reduced)
        link = bob
    world.step(1 / 60, 120)
    print(f"reduced={reduced}: the last bob is at {link.position}, with {world.energy:.1e} J")
    assert abs(world.energy) < 1e-3  # it started at rest, at height zero
    return world.poses


assert np.allclose(swing(reduced=False), swing(reduced=True), atol=1e-4)
