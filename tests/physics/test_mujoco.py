"""Random trees of mixed joints follow MuJoCo's RK4, in their poses and their reactions."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.measures import assert_second_order
from support.rig import X, Y, Z

import linkwork as lw

mujoco = pytest.importorskip("mujoco")

DURATION, SAMPLES = 1.0, 20
FREEDOMS = {  # each kind as MuJoCo's joints, in the joint's frame
    lw.Revolute: [("hinge", Z)],
    lw.Prismatic: [("slide", Z)],
    lw.Spherical: [("ball", Z)],
    lw.Cylindrical: [("slide", Z), ("hinge", Z)],
    lw.Universal: [("hinge", X), ("hinge", Y)],
    lw.Planar: [("slide", X), ("slide", Y), ("hinge", Z)],
    lw.Fixed: [],
}


def grow(rig, seed):
    """Build one tree in the rig and in MuJoCo. Odd seeds have springs, dampers and armature."""
    random, spec = np.random.default_rng(seed), mujoco.MjSpec()
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_RK4, 2e-4
    links = [(rig.ground, spec.worldbody)]
    for index in random.permutation(len(FREEDOMS)):
        kind = list(FREEDOMS)[index]
        parent, twin_parent = links[random.integers(max(0, len(links) - 2), len(links))]
        offset, anchor, centre = random.uniform(-0.4, 0.4, (3, 3))
        mass, moments = random.uniform(0.5, 3), random.uniform(0.05, 0.1, 3)
        frame = Rotation.from_rotvec(random.normal(size=3))
        body = rig.block(parent.position + offset, mass, moments, center_of_mass=centre)
        twin = twin_parent.add_body(
            name=body.name,
            pos=offset,
            mass=mass,
            inertia=moments,
            ipos=centre,
            explicitinertial=True,
        )
        joint = rig.join(kind, parent, body, at=body.position + anchor, orientation=frame)
        for name, axis in FREEDOMS[kind]:
            gains = {}
            if seed % 2 and name != "ball":
                stiffness, damping, armature = random.uniform(0, (20, 0.5, 0.2))
                gains = {"stiffness": stiffness, "damping": damping, "armature": armature}
                direction = getattr(joint, "ad"[name == "slide"] + "xyz"[axis.argmax()])
                direction.drive = lw.Drive(stiffness, target=0.0)
                direction.damping, direction.armature = damping, armature
            twin_kind = getattr(mujoco.mjtJoint, f"mjJNT_{name.upper()}")
            twin.add_joint(type=twin_kind, pos=anchor, axis=frame.apply(axis), **gains)
        links.append((body, twin))
    return spec.compile()


def mujoco_run(model, names):
    """Poses, and the wrench from each body's parent about the origin."""
    data, ids, rows = mujoco.MjData(model), [model.body(name).id for name in names], []
    for _ in range(SAMPLES):
        mujoco.mj_step(model, data, round(DURATION / SAMPLES / model.opt.timestep))
        mujoco.mj_forward(model, data)
        mujoco.mj_rnePostConstraint(model, data)
        torque, force = data.cfrc_int[ids, :3], data.cfrc_int[ids, 3:]
        torque = torque + np.cross(data.subtree_com[model.body_rootid[ids]], force)
        rows.append(np.hstack([data.xpos[ids], data.xmat[ids, :3], force, torque]))
    return np.array(rows)


def read_link(joint):
    body, force = joint.child, joint.reaction.force
    axes = Rotation.from_quat(np.array(body.orientation), scalar_first=True).as_matrix()
    torque = joint.reaction.torque + np.cross(body.to_world(joint.child_frame.position), force)
    return (*body.position, *axes[0], *force, *torque)


@pytest.mark.parametrize("seed", range(6))
def test_a_tree_converges_on_mujoco(build, seed):
    misses, expected = [], None
    for hertz in (2000, 4000, 8000):
        rig = build(hertz, solver=lw.Realtime(substeps=1))
        model, joints = grow(rig, seed), rig.world.joints.values()
        expected = mujoco_run(model, rig.world.bodies) if expected is None else expected
        _, found = rig.trace(
            DURATION, lambda joints=joints: [read_link(j) for j in joints], DURATION / SAMPLES
        )
        misses.append(abs(found - expected))
    poses = [miss[..., :6].max() for miss in misses]
    reactions = [miss[..., 6:].max() / abs(expected[..., 6:]).max() for miss in misses]
    assert_second_order(poses)
    assert_second_order(reactions)
    assert max(poses[-1], reactions[-1]) < 1e-3
