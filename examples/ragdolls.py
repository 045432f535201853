"""Three ragdolls fall on one another, come to rest and sleep, until one is kicked."""

import linkwork as lw

JOINT = {"damping": 2.0}


def add_ragdoll(world, pose):
    def limb(y, top, bottom, mass, radius):
        at, shape = pose @ lw.Pose((0, y, (top + bottom) / 2)), lw.Capsule(radius, top - bottom)
        return world.add_body(
            position=at.position, orientation=at.orientation, mass=mass, shapes=[shape]
        )

    def frame(y, z):
        at = pose @ lw.Pose((0, y, z))
        return {"at": at.position, "orientation": at.orientation}

    def socket(parent, child, y, z):
        world.add_joint(lw.ConeTwist(parent, child, **frame(y, z), swing=0.8, twist=0.5, **JOINT))

    def hinge(parent, child, y, z):
        axis = parent.to_world((0, 1, 0)) - parent.position
        at = frame(y, z)["at"]
        world.add_joint(lw.Revolute(parent, child, at=at, axis=axis, limits=(0, 2), **JOINT))

    trunk = limb(0, 1.45, 1.0, 25.0, 0.12)
    socket(trunk, limb(0, 1.7, 1.6, 5.0, 0.09), 0, 1.6)
    for side in (1, -1):
        for y, top, middle, bottom, mass, radius in (
            (0.22 * side, 1.45, 1.15, 0.85, 2.0, 0.04),
            (0.1 * side, 0.9, 0.48, 0.05, 6.0, 0.06),
        ):
            upper = limb(y, top, middle, mass, radius)
            socket(trunk, upper, y, top)
            hinge(upper, limb(y, middle, bottom, 0.7 * mass, radius), y, middle)
    return trunk


world = lw.World(solver=lw.Realtime(sleep=True))
world.add_body("floor", kind="static", shapes=[lw.Plane(friction=1.0)])
lying = (0.8, 0.1, 0.6, 0.0)
trunks = [add_ragdoll(world, lw.Pose((0.2 * i, 0.15 * i, 0.5 + 0.6 * i), lying)) for i in range(3)]

deepest = 0.0
while not all(trunk.sleeping for trunk in trunks) and world.time < 30:
    world.step(1 / 60)
    deepest = max([deepest, *(-contact.gap for contact in world.contacts)])
print(f"Asleep after {world.time:.1f} s. No overlap was deeper than {1000 * deepest:.1f} mm.")
assert all(body.sleeping for body in world.bodies.values() if body.kind == "dynamic")
assert deepest < 0.01
assert max(joint.gap for joint in world.joints.values()) < 1e-8

trunks[-1].apply_impulse((0, 0, 50))
assert not trunks[-1].sleeping
