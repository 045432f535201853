import pytest

import linkwork as lw


@pytest.fixture
def gears(space):
    bodies = [space.add_body(position=(x, 0, 0), mass=1, inertia=(1, 1, 1)) for x in range(3)]
    return [
        space.add_joint(lw.Revolute(space.ground, b, name=n))
        for b, n in zip(bodies, "abc", strict=True)
    ]


def test_force_passes_both_ways(space, gears):
    a, b, _ = gears
    mesh = space.add_joint(lw.Coupling(a, b, ratio=-2))
    a.effort = 5.0
    assert (a.acceleration, b.acceleration, mesh.force) == pytest.approx((1, -2, -2))
    mesh.offset = 0.1
    space.step(0.01, 100)
    assert b.position == pytest.approx(-2 * a.position + 0.1)
    assert (mesh.leader, mesh.follower, mesh.ratio, mesh.offset) == (a.az, b.az, -2, 0.1)


def test_a_screw_couples_two_directions_of_one_joint(space):
    nut = space.add_body(mass=1, inertia=(1, 1, 1))
    shaft = space.add_joint(lw.Cylindrical(space.ground, nut, drive={"az": lw.Motion("10 * t")}))
    screw = space.add_joint(lw.Coupling(shaft.az, shaft.dz, ratio=0.01))
    space.step(0.01, 100)
    assert shaft.dz.position == pytest.approx(0.1)
    with pytest.raises(lw.ModelError, match="contradict"):
        shaft.drive = {"az": lw.Motion("t"), "dz": lw.Motion("t")}
    shaft.drive = {"dz": lw.Motion("0.1 * t")}
    space.remove(nut)
    assert not screw.alive and not space.joints


def test_it_idles_with_a_disabled_joint_and_goes_with_a_removed_one(space, gears):
    a, b, _ = gears
    mesh = space.add_joint(lw.Coupling(a, b))
    a.effort, b.enabled = 2.0, False
    assert a.acceleration == pytest.approx(2)
    b.enabled = True
    assert a.acceleration == pytest.approx(1)
    space.remove(b)
    assert not mesh.alive and a.child.joints == [a]
    assert a.acceleration == pytest.approx(2)


def test_a_train_follows_one_motion_only(space, gears):
    a, b, c = gears
    a.drive = c.drive = lw.Motion("t")
    space.add_joint(lw.Coupling(a, b))
    with pytest.raises(lw.ModelError, match=r"'a'.*'c'.*contradict"):
        space.add_joint(lw.Coupling(b, c))
    idle = space.add_joint(lw.Coupling(b, c, enabled=False))
    with pytest.raises(lw.ModelError, match="contradict"):
        idle.enabled = True
    with pytest.raises(lw.ModelError, match=r"'b'.*'a'.*contradict"):
        b.drive = lw.Motion("t")
    a.drive = lw.Motion("2 * t")
    assert len(space.joints) == 5 and not idle.enabled and b.drive is None


def test_bad_couplings_are_refused(space, gears, hinge):
    a, b, c = gears
    ball = space.add_joint(lw.Spherical(a.child, b.child))
    for sides, message in [
        ((a, a.az), "itself"),
        ((a, b.dx), "fixed"),
        ((a, ball), "no single free direction"),
        ((a, a.child), "must be a joint"),
        ((a, hinge), "different worlds"),
        ((a, lw.Revolute(a.child, b.child)), "not in a world yet"),
    ]:
        with pytest.raises(lw.ModelError, match=message):
            lw.Coupling(*sides)
    late = lw.Coupling(a, c)
    space.remove(c)
    with pytest.raises(lw.ModelError, match="removed"):
        space.add_joint(late)
