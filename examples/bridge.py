"""A bridge of twelve hinged planks, between posts that are first too far apart and then not.

The first span has the dimensions of DriftEngine's joints example, whose planks fall 0.32 m short.
Rigid hinges cannot close there, so they give way as stiff springs, with one warning.
"""

import math

import linkwork as lw

PLANKS, PITCH, HEIGHT = 12, 0.84, 3.0
PLANK = lw.Box((0.76, 1.8, 0.12), density=400, collide=False)


def hang_bridge(span):
    world = lw.World()
    parent, point = world.ground, (-span / 2, 0, HEIGHT)
    hinge = {"axis": (0, 1, 0), "damping": 200.0}
    for index in range(PLANKS):
        # A slight sag, so that a bridge with slack knows which way to fold.
        sag = 0.2 * math.sin(math.pi * (index + 0.5) / PLANKS)
        plank = world.add_body(position=(-4.8 + index * PITCH, 0, HEIGHT - sag), shapes=[PLANK])
        ends = {"parent_point": point, "child_point": (-PITCH / 2, 0, 0)}
        world.add_joint(lw.Revolute(parent, plank, **ends, **hinge))
        parent, point = plank, (PITCH / 2, 0, 0)
    ends = {"parent_point": point, "child_point": (span / 2, 0, HEIGHT)}
    world.add_joint(lw.Revolute(parent, world.ground, **ends, **hinge))

    world.step(1 / 60, 1200)
    joints = list(world.joints.values())
    gaps = sum(joint.gap for joint in joints)
    carried = joints[0].reaction.force[2] - joints[-1].reaction.force[2]
    sag = HEIGHT - world.poses[:, 2].min()
    print(f"Span {span} m: sag {sag:.2f} m, gaps {gaps:.2f} m in all, {carried:.0f} N on the posts")
    weight = 9.81 * sum(plank.mass for plank in world.bodies.values())
    assert math.isclose(carried, weight, rel_tol=1e-2)
    return gaps, any(event.kind == "softened" for event in world.events)


gaps, gave_way = hang_bridge(10.4)
assert gave_way
assert 0.32 <= gaps < 0.35

gaps, gave_way = hang_bridge(9.8)
assert not gave_way
assert gaps < 1e-8
