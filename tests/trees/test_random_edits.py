"""Any sequence of edits and steps leaves whole trees, or is refused."""

import contextlib

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.trees import KINDS, random_body, random_pose, twists

import linkwork as lw


def edit(world, rng):
    def pick(things):
        things = list(things)
        return things[rng.integers(len(things))]

    if len(world.bodies) < 3 or rng.random() < 0.1:
        return random_body(world, rng, kind=pick(["dynamic"] * 5 + ["static", "kinematic"]))
    body, other = pick(world.bodies.values()), pick([world.ground, *world.bodies.values()])
    if not world.joints or rng.random() < 0.3:
        ends = (body, other) if rng.random() < 0.3 else (other, body)
        frames = {"parent_frame": random_pose(rng), "child_frame": random_pose(rng)}
        return world.add_joint(pick(KINDS.values())(*ends, **frames), reduced=True)
    joint = pick(world.joints.values())
    edits = [
        lambda: world.remove(pick([body, joint])),
        lambda: setattr(joint, "enabled", not joint.enabled),
        lambda: setattr(joint, "kinematic", not joint.kinematic),
        lambda: setattr(joint, "damping", rng.random()),
        lambda: setattr(joint, "break_force", 5.0),
        lambda: setattr(joint, "child_frame", random_pose(rng)),
        lambda: setattr(body, "kind", pick(["dynamic", "static", "kinematic"])),
        lambda: setattr(body, "pose", random_pose(rng)),
        lambda: setattr(body, "velocity", rng.normal(size=3)),
        lambda: setattr(body, "mass", 0.5 + rng.random()),
        lambda: body.apply_impulse(rng.normal(size=3)),
        lambda: world.articulate(other),
        lambda: joint.articulation and joint.articulation.solve_ik(body, position=(0, 0, 0)),
        lambda: world.step(0.002),
        lambda: world.step(0.002, 3),
    ]
    return pick(edits)()


@pytest.mark.parametrize("seed", range(20))
def test_random_edits(seed):
    world, rng = lw.World(), np.random.default_rng(seed)
    for count in range(1, 151):
        with contextlib.suppress(lw.ModelError):
            edit(world, rng)
        enabled = [joint for joint in world.joints.values() if joint.enabled]
        assert all(max(joint.gap, joint.angle_gap) < 1e-9 for joint in enabled)
        if count % 10:
            continue
        arms = list(world.articulations.values())
        assert sorted(j.name for arm in arms for j in arm.joints) == sorted(j.name for j in enabled)
        for arm in arms:
            before = twists(arm.links)
            arm.qd = arm.qd
            assert_allclose(twists(arm.links), before, atol=1e-9)
