"""Bad input is refused by name, and changes nothing."""

import math

import numpy as np
import pytest
from support.trees import planar_arm, random_tree

import linkwork as lw

AT = {"at": (0, 0, 0), "axis": (0, 0, 1), "name": "bad"}
SOFT = lw.Softness(hertz=5)


def add(joint, **options):
    joint._world.add_joint(joint, **(options or {"reduced": True}))


def put(name, value):
    return lambda world, arm, loose: setattr(arm, name, value)


REFUSALS = {
    "bad.*close a loop": lambda w, arm, _: add(lw.Revolute(arm.links[1], w.ground, **AT)),
    "loop and give its child a second": lambda w, arm, _: add(
        lw.Fixed(w.ground, arm.links[1], **AT)
    ),
    "second parent, beside": lambda w, arm, loose: add(lw.Revolute(loose, arm.links[1], **AT)),
    "no coordinates that": lambda w, arm, loose: add(lw.Distance(w.ground, loose)),
    "two free angles": lambda w, _, loose: add(
        lw.Generic(w.ground, loose, free=["ax", "ay"], **AT)
    ),
    "softness": lambda w, _, loose: add(lw.Revolute(w.ground, loose, softness=SOFT, **AT)),
    "cannot be kinematic": lambda w, _, loose: add(lw.Fixed(w.ground, loose, **AT), kinematic=True),
    "drive would do nothing": lambda w, _, loose: add(
        lw.Revolute(w.ground, loose, drive=lw.Motor(1), **AT), kinematic=True
    ),
    "True or False": lambda w, _, loose: add(lw.Fixed(w.ground, loose, **AT), reduced="yes"),
    "reduced, and so rigid": lambda w, arm, _: setattr(arm.joints[0], "softness", SOFT),
    "pose cannot be assigned": lambda w, arm, _: setattr(arm.links[0], "position", (1, 1, 1)),
    "must stay dynamic": lambda w, arm, _: setattr(arm.links[1], "kind", "static"),
    "no joint that can be reduced": lambda w, _, loose: w.articulate(loose),
    "q must be 2 numbers": put("q", np.zeros(3)),
    "q must be 2 numbers, got 1.0": put("q", 1.0),
    "q must be 2": put("q", None),
    "qd must be 2 numbers": put("qd", np.zeros((2, 1))),
    r"q\[1\] cannot be nan": put("q", np.array([1, math.nan])),
    r"qd\[0\] cannot be x": put("qd", ["x", 1]),
    r"effort\[1\] cannot be inf": put("effort", [1, math.inf]),
    "no joint has a Drive": put("targets", [1, 1]),
    "limits must be 2 pairs": put("limits", [(0, 1)]),
    r"limits\[1\] must be": put("limits", [(0, 1), (1, 0)]),
    "damping must be": put("damping", [1, -1]),
    "substeps": put("substeps", 0),
    "tau must be 2 numbers": lambda w, arm, _: arm.forward_dynamics([1, 2, 3]),
    r"qdd\[0\]": lambda w, arm, _: arm.inverse_dynamics([math.nan, 0]),
    "dq must be": lambda w, arm, _: arm.integrate([0, 0], [1]),
    "not a link": lambda w, arm, loose: arm.jacobian(loose),
    "neither a reduced joint": lambda w, arm, loose: arm.q_slice(loose),
    "nothing to reach": lambda w, arm, _: arm.solve_ik(arm.links[1]),
    "q0 must be 2": lambda w, arm, _: arm.solve_ik(arm.links[1], position=(1, 1, 0), q0=[0]),
    "needs orientation": lambda w, arm, _: arm.solve_ik(
        arm.links[1], position=(1, 1, 0), axes=["az"]
    ),
    "restarts": lambda w, arm, _: arm.solve_ik(arm.links[1], position=(1, 1, 0), restarts=-1),
    "task target.*do nothing": lambda w, arm, _: arm.set_task_target(
        arm.links[1], position=(1, 1, 0)
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(message):
    world = lw.World()
    arm, loose = planar_arm(world), world.add_body("loose", position=(0, 0, 1), mass=1)
    arm.q, arm.qd = (0.1, 0.2), (0.3, 0.4)

    def state():
        arrays = (arm.q, arm.qd, arm.effort, arm.limits, arm.damping, world.poses)
        return [array.tolist() for array in arrays], list(world.joints), list(world.articulations)

    before = state()
    with pytest.raises(lw.ModelError, match=message):
        REFUSALS[message](world, arm, loose)
    assert state() == before


def test_a_quaternion_is_scaled_unless_it_is_zero():
    _, arm, _ = random_tree(0, ["spherical"])
    arm.q = (0, 2, 0, 0)
    assert arm.q.tolist() == [0, 1, 0, 0]
    with pytest.raises(lw.ModelError, match="quaternion"):
        arm.q = np.zeros(4)


def test_a_massless_moving_leaf_is_named():
    world = lw.World()
    arm, leaf = planar_arm(world), world.add_body("leaf", mass=0)
    world.add_joint(lw.Revolute(arm.links[1], leaf, **AT), reduced=True)
    for call in (lambda: world.step(0.01), lambda: arm.forward_dynamics(np.zeros(3))):
        with pytest.raises(lw.ModelError, match="'leaf'"):
            call()
    assert world.time == 0


def test_a_massless_body_outside_a_tree_is_named():
    world = lw.World()
    body = world.add_body("ghost", mass=1)
    world.step(0.01)
    body.mass = 0
    for call in (lambda: world.step(0.01), lambda: body.apply_impulse((1, 0, 0))):
        with pytest.raises(lw.ModelError, match=r"'ghost'.* mass"):
            call()


def test_a_joint_that_would_close_a_loop_cannot_be_mended_while_reduced():
    world = lw.World()
    first, second = planar_arm(world).joints
    first.enabled = False
    world.add_joint(lw.Fixed(second.child, world.ground, at=(0, 0, 0)), reduced=True)
    with pytest.raises(lw.ModelError, match="loop"):
        first.enabled = True
    first.reduced, first.enabled = False, True
    assert first.enabled
