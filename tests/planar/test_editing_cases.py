"""Forces do not scale with the step, and a removed body's joints go with it."""

import pytest

import linkwork as lw


@pytest.mark.parametrize("reduced", [False, True])
@pytest.mark.parametrize(
    "solver", [*(lw.Realtime(substeps=count) for count in (1, 4, 16)), lw.Precise()], ids=str
)
def test_a_hanging_weight_reads_the_same_at_any_step(solver, reduced):
    world = lw.World2D(solver=solver)
    weight = world.add_body(position=(0, -1), mass=5, inertia=0.1)
    hook = world.add_joint(lw.Revolute(world.ground, weight, at=(0, 0)), reduced=reduced)
    for dt in (1 / 60, 1 / 60, 1 / 180):
        world.step(dt)
        assert hook.reaction.force == pytest.approx((0, 49.05), abs=1e-6)


@pytest.mark.parametrize("reduced", [False, True])
def test_a_stale_joint_does_not_attach_to_a_new_body(reduced):
    world = lw.World2D(gravity=(0, 0))
    a, b = (world.add_body(position=(x, 0), mass=1, inertia=0.1) for x in (0, 1))
    world.add_joint(lw.Fixed(a, b), reduced=reduced)
    world.step(1 / 60)
    world.remove(a)
    c = world.add_body(position=(5, 0), mass=1, inertia=0.1)
    world.step(1 / 60, 10)
    assert [*b.position, *c.position] == pytest.approx([1, 0, 5, 0], abs=1e-12)
    assert not b.joints
    with pytest.raises(lw.ModelError):
        a.position = (0, 0)
