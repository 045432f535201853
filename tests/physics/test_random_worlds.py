"""Random graphs of joints under random edits."""

import gc
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from support.editor import Editor
from support.measures import near
from support.rig import WEIGHTLESS, Rig, X, Z

import linkwork as lw


def is_turned_over(joint):
    """A ball's stops let go near a half turn of swing, and it may come back beyond them."""
    if isinstance(joint, lw.Coupling) or joint.ax.fixed or joint.ay.fixed or joint.az.fixed:
        return False
    return np.hypot(joint.ax.position, joint.ay.position) > np.pi - 0.3


def rigid_gap(world, turned_over):
    rigid = (joint for joint in world.joints.values() if joint.enabled and not joint.softness)
    gaps = (max(joint.gap, 0.0 if joint in turned_over else joint.angle_gap) for joint in rigid)
    return max(gaps, default=0.0)


@pytest.mark.parametrize("loops", [False, True], ids=["trees", "loops"])
@pytest.mark.parametrize("seed", range(40))
def test_random_edits_keep_the_momentum_and_the_gaps(build, seed, loops):
    rig = build(60 if seed % 2 else 240, gravity=WEIGHTLESS)
    editor, world = Editor(rig, seed, loops=loops, reducing=rig.reduced), rig.world
    # Stops that contradict a tree's loops for one iteration leave the rounding of huge impulses.
    rounding = 1e-5 if loops and rig.reduced else 1e-7
    turned_over = set()
    with warnings.catch_warnings(record=True) as gave_way:
        # A random loop may be unable to close, but then it has to say so.
        warnings.simplefilter("always" if loops else "error", lw.LinkworkWarning)
        for _ in range(40):
            edit = editor.edit()
            if edit in ("toggle", "soften"):
                world.assemble()  # which moves bodies, and so their angular momentum
            before = rig.momentum()
            world.step(rig.dt, 4)
            if not (gave_way and rig.reduced):  # closing again keeps a tree's qd, not its momentum
                assert rig.momentum() == near(before, rounding * (1 + abs(before).max())), edit
            turned_over.update(filter(is_turned_over, world.joints.values()))
            assert gave_way or rigid_gap(world, turned_over) < 1e-8, edit
            reactions = [joint.reaction.force for joint in world.joints.values()]
            assert np.isfinite(reactions).all(), edit


@pytest.mark.parametrize("seed", range(20))
def test_random_edits_of_iterated_islands_keep_the_linear_momentum(seed):
    rig = Rig(60, gravity=WEIGHTLESS, solver=lw.Realtime(joints="iterated"))
    editor, world = Editor(rig, seed, loops=seed % 2 == 1), rig.world
    for _ in range(40):
        edit = editor.edit()
        before = rig.momentum()[:3]
        with warnings.catch_warnings(action="ignore", category=lw.LinkworkWarning):
            world.step(rig.dt, 4)
        assert rig.momentum()[:3] == near(before, 1e-9 * (1 + abs(before).max())), edit
        assert np.isfinite([joint.reaction.force for joint in world.joints.values()]).all(), edit


@pytest.mark.parametrize("seed", range(20))
def test_a_passive_graph_with_stops_and_friction_never_gains_energy(rig, seed):
    editor = Editor(rig, seed, loops=False)
    rig.tie(lw.Spherical, rig.ground, editor.pick(rig.world.bodies.values()))
    for _ in range(6):
        if direction := editor.free_direction():
            direction.limits, direction.friction_force = (-0.4, 0.4), editor.size(0.01, 1)
            swings = direction.joint.ax, direction.joint.ay
            for swing in swings * (not any(swing.fixed for swing in swings)):
                swing.limits = np.clip(swing.limits, -1.9, 1.9)  # a ball's stops end at its pole
    rig.step()
    _, reads = rig.trace(2.0, lambda: (rig.world.energy, rig.world.kinetic_energy))
    gained = reads[:, 0] - np.minimum.accumulate(reads[:, 0])
    assert gained.max() < 1e-2 * reads[:, 1].max()
    assert rig.gap() < 1e-8


def forget_attribute_names():
    """The interpreter keeps up to a few thousand of the names that `getattr` was given."""
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


def test_adding_and_removing_does_not_grow_memory(build):
    rig = build(60)
    anchor = rig.lever().child

    def churn(rounds):
        for index in range(rounds):
            body = rig.block(X)
            rig.join(lw.Revolute, anchor, body, axis=Z, drive=lw.Motor(0.0), limits=(-1, 1))
            rig.force(lw.Spring, rig.ground, body, stiffness=1.0)
            rig.force(lw.Force, body, X / 100)
            if index % 20 == 0:
                rig.step()
            rig.world.remove(body)
        gc.collect()
        forget_attribute_names()
        return tracemalloc.get_traced_memory()[0]

    churn(10)
    tracemalloc.start()
    try:
        sizes = [churn(200) for _ in range(4)]
    finally:
        tracemalloc.stop()
    # A cache fills once. A leak, even of one pointer in each round, shows in every interval.
    assert np.diff(sizes).min() < 8 * 200
