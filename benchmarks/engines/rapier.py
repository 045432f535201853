"""Rapier's default impulse joints, without sleeping. Ball joints on unturned bodies only."""

from collections.abc import Callable
from typing import Any

import numpy as np
import rapier3d as rp
from scipy.spatial.transform import Rotation

from benchmarks.engines import Simulation, State, kinetic_energy
from benchmarks.scenes import FRAME, GRAVITY, Scene


def builder(scene: Scene) -> Callable[[], tuple[Any, list[Any]]]:
    """A function that makes the scene's world and bodies, and does nothing but call Rapier."""
    assert not any(joint.hinge for joint in scene.joints)
    assert all((body.axes == np.eye(3)).all() for body in scene.bodies)
    bodies = [
        (tuple(b.position.tolist()), rp.MassProperties((0, 0, 0), b.mass, tuple(b.inertia)))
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
        for position, mass in bodies:
            body = rp.RigidBody.dynamic().translation(position).additional_mass_properties(mass)
            handles.append(world.add_body(body.can_sleep(False)))
        handles.append(world.add_body(rp.RigidBody.fixed()))
        for parent, child, (parent_point, child_point) in joints:
            joint = (
                rp.SphericalJointBuilder().local_anchor1(parent_point).local_anchor2(child_point)
            )
            world.impulse_joints.insert(handles[parent], handles[child], joint)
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
