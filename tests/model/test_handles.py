import copy
import gc
import inspect
import sys
import tracemalloc

import pytest

import linkwork as lw


def everything(world):
    """One of each kind of handle, all of which depend on the first."""
    body = world.add_body(position=(1, 0, 0), mass=1, inertia=(1, 1, 1))
    ground = world.ground
    hinge = world.add_joint(lw.Revolute(ground, body, drive=lw.Motion("t"), limits=(-1, 1)))
    rope = world.add_joint(lw.Distance(ground, body, limits=(0, 2)))
    joints = [lw.Coupling(hinge, rope), lw.ConeTwist(ground, body), lw.Generic(ground, body)]
    forces = [kind(ground, body) for kind in (lw.Spring, lw.TorsionSpring, lw.Bushing)]
    forces += [kind(body, (1, 0, 0)) for kind in (lw.Force, lw.Torque)]
    return [body, hinge, rope, *map(world.add_joint, joints), *map(world.add_force, forces)]


def attributes(thing):
    return [name for name in dir(thing) if name[0] != "_" and name not in ("alive", "name")]


def test_a_removed_thing_refuses_every_use(world):
    things = everything(world)
    direction, drive = things[1].az, lw.Motor(1)
    world.remove(things[0])
    everything(world)  # takes over the rows
    for thing in things:
        assert not thing.alive and thing.name and "removed" in repr(thing)
        with pytest.raises(lw.ModelError, match="removed"):
            world.remove(thing)
        for name in attributes(thing):
            with pytest.raises(lw.ModelError, match="removed"):
                arguments = [] if name == "wake" else [(0, 0, 0)]
                getattr(thing, name)(*arguments)  # a property raises before the call
    for thing, name, value in [
        (things[0], "position", (0, 0, 0)),
        (things[0], "shapes", []),
        (things[1], "softness", None),
        (things[1], "enabled", False),
        (direction, "drive", drive),
        (direction, "effort", 0),
        (things[-1], "vector", (0, 0, 0)),
    ]:
        with pytest.raises(lw.ModelError, match="removed"):
            setattr(thing, name, value)
    with pytest.raises(lw.ModelError, match="added before"):
        world.add_joint(things[1])


def test_copying_cannot_make_a_second_owner(world, rod):
    assert copy.copy(rod) is rod
    assert copy.deepcopy(rod) is not rod
    assert copy.copy(world).bodies[rod.name] is not rod


def test_a_misspelt_attribute_raises(world):
    things = everything(world)
    for thing in (world, *things, things[1].az, things[1].drive, lw.Motor(1), lw.Sphere(1)):
        with pytest.raises(AttributeError):
            thing.dampning = 1


def test_a_joint_made_before_its_body_went_cannot_be_added(world, rod):
    joint = lw.Fixed(world.ground, rod)
    world.remove(rod)
    world.add_body(mass=1)
    with pytest.raises(lw.ModelError, match=r"'rod'.*removed"):
        world.add_joint(joint)


def test_mappings_keep_order_and_suggest_names(world, rod, hinge):
    world.add_body("body1", mass=1)
    unnamed = world.add_body(mass=1)
    assert list(world.bodies) == ["rod", "body1", unnamed.name] and unnamed.name != "body1"
    with pytest.raises(KeyError, match="Did you mean 'hinge'"):
        world.joints["hing"]
    assert world.joints.get("hing") is None and "hinge" in world.joints
    for name in ("rod", "ground", "", 3):
        with pytest.raises(lw.ModelError, match="name"):
            world.add_body(name, mass=1)
    with pytest.raises(lw.ModelError, match="already"):
        world.add_joint(lw.Fixed(world.ground, rod, name="hinge"))
    assert rod.joints == [hinge] and world.degrees_of_freedom == 13
    for body in world.bodies.values():
        world.remove(body)
    assert not world.bodies and not world.ground.joints and world.poses.shape == (0, 7)


def test_a_body_lists_many_joints_in_order(world):
    joints = [world.add_joint(lw.Fixed(world.ground, world.add_body(mass=1))) for _ in range(20)]
    for joint in joints[::2]:
        world.remove(joint)
    assert world.ground.joints == joints[1::2]


def test_adding_and_removing_does_not_grow_memory(world):
    def churn(rounds):
        for _ in range(rounds):
            world.remove(everything(world)[0])
            world.during(0, 1, print).remove()
        world.step(0.01)
        gc.collect()
        sys._clear_type_cache()  # it keeps the names that were looked up last
        return tracemalloc.get_traced_memory()[0]

    churn(5)
    tracemalloc.start()
    try:
        before, after = churn(20), churn(200)
    finally:
        tracemalloc.stop()
    assert after - before < 200 * 8  # less than one pointer a round


def test_every_public_name_has_a_docstring():
    for kind in (getattr(lw, name) for name in lw.__all__):
        assert kind.__doc__, kind
        for name in attributes(kind):
            member = inspect.getattr_static(kind, name)
            if isinstance(member, property) or inspect.isfunction(member):
                assert member.__doc__, (kind, name)
