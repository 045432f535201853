"""Which islands are iterated."""

import numpy as np
import pytest
from support.nets import Net
from support.rig import ORIGIN, Rig, X, Y, Z

import linkwork as lw
from linkwork.kernels.engine import stages

AUTO = lw.Realtime()


def solvers(rig):
    return {joint.solver for joint in rig.world.joints.values()}


def chain(rig):
    rig.chain([X * i for i in range(500)])


def bridge(rig):
    last = rig.chain([X * i - Z * np.sin(i * np.pi / 300) for i in range(301)])[-1]
    rig.tie(lw.Revolute, last.child, rig.ground, at=X * 300, axis=Y)


def tree(rig):
    bodies = [rig.ground]
    for index in range(600):
        bodies.append(rig.block(X * index))
        rig.join(lw.Revolute, bodies[index // 9], bodies[-1], at=X * index + Z, axis=Y)


def ladder(rig):
    rails = [rig.ground, rig.ground]
    for index in range(300):
        rung = [rig.block(Y * side - Z * index) for side in (0, 1)]
        for parent, child in (*zip(rails, rung, strict=True), rung):
            rig.tie(lw.Revolute, parent, child, at=child.position + Z / 2, axis=Y)
        rails = rung


def wheel(rig):
    hub, rim = rig.block(), [rig.block((np.cos(a), np.sin(a), 0)) for a in np.arange(200) / 32]
    for index, body in enumerate(rim):
        rig.tie(lw.Distance, hub, body, at=ORIGIN, child_at=body.position)
        rig.tie(lw.Revolute, rim[index - 1], body, at=body.position, axis=Z)


@pytest.mark.parametrize("make", [chain, bridge, tree, ladder, wheel])
def test_what_factors_cheaply_stays_direct(make):
    rig = Rig()
    make(rig)
    assert solvers(rig) == {"direct"}


@pytest.mark.parametrize(("side", "solver"), [(4, "direct"), (10, "direct"), (24, "iterated")])
def test_only_large_nets_are_iterated(side, solver):
    assert solvers(Net(side, solver=AUTO)) == {solver}


def test_the_choice_can_be_forced():
    assert solvers(Net(24, solver=lw.Realtime(joints="direct"))) == {"direct"}
    assert solvers(Net(1)) == {"iterated"}


def test_a_tolerance_keeps_its_island_direct_while_it_is_stated():
    net = Net(24, solver=AUTO)
    net.step()
    net.joints[5].tolerance = 1e-3
    assert solvers(net) == {"direct"}
    net.joints[5].tolerance = None
    assert solvers(net) == {"iterated"}


def test_each_island_has_its_own_solver():
    net = Net(24, solver=AUTO)
    hinge, stone = net.pendulum(1.0), net.block()
    net.run(0.2)
    assert [b.solver for b in (net.balls[0, 0], hinge.child, stone, net.ground)] == [
        "iterated",
        "direct",
        "direct",
        None,
    ]
    assert hinge.gap < 1e-9
    hinge.enabled = False
    assert hinge.solver is None


def test_an_island_with_a_reduced_joint_is_direct():
    rig = Rig(reduced=True, solver=lw.Realtime(joints="iterated"))
    rig.four_bar([ORIGIN, (0.2, 0, 0.35), (1.1, 0, 0.8), X])
    rig.run(0.1)
    assert solvers(rig) == {"direct"}


def test_going_back_to_direct_closes_the_stretch_without_speed():
    net = Net(4, hanging=True, load=100.0)
    net.calm(2.0)
    assert net.gap() > 1e-4
    net.world.solver = lw.Realtime(joints="direct")
    net.step()
    assert net.gap() < 1e-8
    assert net.world.kinetic_energy < 1e-4


def test_the_rank_is_that_of_the_direct_solver():
    iterated, direct = Net(5), Net(5, solver=lw.Realtime(joints="direct"))
    assert iterated.world.degrees_of_freedom == direct.world.degrees_of_freedom
    assert len(iterated.world.redundant_joints) == len(direct.world.redundant_joints)
    assert solvers(iterated) == {"iterated"}


def test_a_world_without_a_mesh_loads_none_of_its_stages(monkeypatch):
    asked, load = set(), stages.load
    monkeypatch.setattr(stages, "load", lambda names: asked.update(names) or load(names))
    net = Net(3, hanging=True, solver=AUTO)
    net.run(0.1)
    assert "step" in asked
    assert asked.isdisjoint(stages.MESHES)
