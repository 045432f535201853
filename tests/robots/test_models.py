"""The preset robots."""

import numpy as np
import pytest
from support.robots import assert_close

import linkwork as lw


def test_the_arm_has_its_gains_and_reaches_a_target():
    world = lw.World()
    arm = lw.models.robot_arm(world)
    drives = [joint.drive for joint in arm.joints]
    assert len(arm.links) == 8
    assert_close([d.stiffness for d in drives], (193.8, 122.7, 71.7, 37.6, 16.9, 6.3, 2.3), 5e-4)
    assert_close([d.max_force for d in drives], (146.3, 108.8, 77.1, 51.1, 30.9, 16.5, 7.9), 5e-4)
    hand, tip = arm.links[-1], (0, 0, 0.9 / 7)
    assert_close(hand.to_world(tip), (0, 0, 1.01), 1e-14)
    arm.targets = arm.solve_ik(hand, position=(0.4, 0.2, 0.5), point=tip).q
    world.step(1 / 60, 180)
    assert_close(hand.to_world(tip), (0.4, 0.2, 0.5), 2e-4)


def test_the_quadruped_starts_on_its_feet_and_holds_its_stance():
    world = lw.World()
    robot = lw.models.quadruped(world, pose=lw.Pose((1, 0, 0)))
    assert (len(robot.links), robot.ndofs) == (13, 18)
    assert sum(link.mass for link in robot.links) == pytest.approx(13.4)
    feet = [link.to_world((0, 0, -0.25)) for link in robot.links[3::3]]
    assert_close(feet, [(x, y, 0.039) for x in (1.2, 0.8) for y in (0.125, -0.125)], 1e-14)
    for shin, foot in zip(robot.links[3::3], feet, strict=True):
        world.add_joint(lw.Spherical(world.ground, shin, at=foot))
    world.step(1 / 60, 300)
    assert robot.links[0].position[2] > 0.5
    carried = sum(joint.reaction.force for joint in world.ground.joints)
    assert_close(carried, (0, 0, 13.4 * 9.81), 1e-3)


def test_the_chain_swings_and_keeps_its_energy():
    world = lw.World()
    chain = lw.models.chain(world, links=4, end_mass=10.0)
    assert [link.mass for link in chain.links[-4:]] == [1, 1, 1, 10]
    result = world.simulate(1.0, step=0.001, channels=["*energy"])
    assert np.abs(result["energy"]).max() < 1e-3 * result["kinetic_energy"].max()


def test_robots_get_names_of_their_own_and_a_refusal_adds_nothing():
    world = lw.World()
    assert [lw.models.chain(world, links=1).name for _ in range(2)] == ["chain", "chain2"]
    world.add_body("arm_link3", mass=1.0)
    before = list(world.bodies)
    for options in ({"name": "arm"}, {"joints": 0}, {"reach": -1}, {"pose": (1, 2, 3)}):
        with pytest.raises(lw.ModelError):
            lw.models.robot_arm(world, **options)
    assert list(world.bodies) == before
