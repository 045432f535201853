"""Rapier's impulse joints at their defaults, without sleeping. It builds ball joints only."""

from collections.abc import Callable
from typing import Any

import numpy as np
import rapier3d as rp
from scipy.spatial.transform import Rotation

from benchmarks.engines import Simulation, State, kinetic_energy
from benchmarks.scenes import FRAME, GRAVITY, Scene, quaternion


def builder(scene: Scene) -> Callable[[], tuple[Any, list[Any]]]:
    """A function that makes the scene's world and bodies, and does nothing but call Rapier."""
    assert not any(joint.hinge for joint in scene.joints)
    bodies = [
        (tuple(b.position.tolist()), quaternion(b.axes).tolist(), b.mass, tuple(b.inertia.tolist()))
        for b in scene.bodies
    ]
    joints = [
        (j.parent, j.child, [tuple(scene.to_local(e, j.at).tolist()) for e in (j.parent, j.child)])
        for j in scene.joints
    ]

    def build() -> tuple[Any, list[Any]]:
        world = rp.PhysicsWorld(gravity=(0, 0, -GRAVITY))
        assert world.num_threads == 1
        world.physics_pipeline.counters.disable()
        world.integration_parameters.dt = FRAME
        handles = []
        for position, orientation, mass, inertia in bodies:
            pose = rp.Isometry3(position, rp.Rotation3.from_quaternion(*orientation))
            body = rp.RigidBody.dynamic().position(pose).can_sleep(False)
            body = body.additional_mass_properties(rp.MassProperties((0, 0, 0), mass, inertia))
            handles.append(world.add_body(body))
        handles.append(world.add_body(rp.RigidBody.fixed()))
        for parent, child, (parent_point, child_point) in joints:
            joint = rp.GenericJointBuilder(rp.JointAxesMask.LOCKED_SPHERICAL_AXES)
            joint = joint.local_anchor1(parent_point).local_anchor2(child_point)
            world.impulse_joints.insert(handles[parent], handles[child], joint.build())
        return world, handles[:-1]

    return build


def simulation(scene: Scene) -> Simulation:
    world, handles = builder(scene)()
    for handle in handles:
        world.rigid_bodies[handle].recompute_mass_properties_from_colliders(world.colliders)

    def state() -> State:
        if world.quarantine.bodies:
            raise FloatingPointError("Rapier set aside bodies that were not finite")
        bodies = (world.rigid_bodies[handle] for handle in handles)
        rows = [(*b.translation, *b.rotation.scaled_axis, *b.linvel, *b.angvel) for b in bodies]
        positions, turns, velocities, spins = np.hsplit(np.array(rows), 4)
        axes = Rotation.from_rotvec(turns).as_matrix()
        return State(positions, axes, kinetic_energy(scene, axes, velocities, spins))

    return Simulation(world.step, state, lambda: world.integration_parameters.num_solver_iterations)
