"""Writes small robot files, and holds loaded robots against Pinocchio and MuJoCo."""

import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import linkwork as lw

INERTIA = '<inertia ixx="0.1" iyy="0.2" izz="0.25" ixy="0.01" ixz="-0.02" iyz="0.03"/>'
INERTIAL = (
    f'<inertial><origin xyz="0.3 0.1 -0.2" rpy="0.2 0.5 -1"/><mass value="2"/>{INERTIA}</inertial>'
)


def link(name, inside=INERTIAL):
    return f'<link name="{name}">{inside}</link>'


def joint(name, kind, parent, child, inside=""):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{inside}</joint>'


def write(path, *lines, root=None):
    """The root is on line 1, and each further argument on a line of its own."""
    root = root or ("mujoco" if path.suffix == ".xml" else "robot")
    name = 'model="m"' if root == "mujoco" else 'name="r" xmlns:xacro="http://ros.org/wiki/xacro"'
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join((f"<{root} {name}>", *lines, f"</{root}>")), encoding="utf-8")
    return path


def load(path, world=None, **options):
    """The world, what was added, and the warnings' messages."""
    world = world or lw.World()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        loaded = world.load(path, **options)
    return world, loaded, [str(w.message) for w in caught if w.category is lw.LinkworkWarning]


def assert_close(ours, theirs, tolerance):
    """Relative to the largest entry, or absolute if that is below 1."""
    scale = max(1.0, np.abs(theirs).max(initial=0.0))
    np.testing.assert_allclose(ours, theirs, rtol=0.0, atol=tolerance * scale)


def matrix(body):
    return Rotation.from_quat(body.orientation, scalar_first=True).as_matrix()


def check_against_pinocchio(path, loaded, tolerance=1e-9):
    """For a fixed base, hinges and slides. Gives whether the mass matrix is regular."""
    pin = pytest.importorskip("pinocchio")
    model, arm = pin.buildModelFromUrdf(str(path)), loaded.articulation
    data, rng = model.createData(), np.random.default_rng(0)
    assert (arm.ndofs if arm else 0) == model.nv
    q, qd, qdd = rng.uniform(-1.0, 1.0, (3, model.nv))
    order = [model.joints[model.getJointId(name)].idx_v for name in arm.joint_names] if arm else []
    pose = pin.integrate(model, pin.neutral(model), q)
    if order:
        arm.q, arm.qd = q[order], qd[order]
    pin.framesForwardKinematics(model, data, pose)
    for name, body in loaded.bodies.items():
        frame = data.oMf[model.getFrameId(name.replace("ground_2", "ground"), pin.FrameType.BODY)]
        assert_close(body.position, frame.translation, tolerance)
        assert_close(matrix(body), frame.rotation, tolerance)
    if not order:
        return True
    mass = pin.crba(model, data, pose)
    if np.linalg.eigvalsh(mass)[0] < 1e-12:
        return False
    tau = pin.rnea(model, data, pose, qd, qdd).copy()
    assert_close(arm.mass_matrix(), mass[np.ix_(order, order)], tolerance)
    assert_close(arm.inverse_dynamics(qdd[order]), tau[order], tolerance)
    theirs = pin.aba(model, data, pose, qd, qdd)
    assert_close(arm.forward_dynamics(qdd[order]), theirs[order], tolerance)
    return True


class Twins:
    """One MJCF file in both engines, without contacts. MuJoCo's state can be copied to ours."""

    def __init__(self, path, **options):
        self.mj = mj = pytest.importorskip("mujoco")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of attributes that MuJoCo means to drop
            self.model = model = mj.MjModel.from_xml_path(str(path))
        model.opt.disableflags |= mj.mjtDisableBit.mjDSBL_CONTACT
        self.data = mj.MjData(model)
        weightless = model.opt.disableflags & int(mj.mjtDisableBit.mjDSBL_GRAVITY)
        world = lw.World(gravity=model.opt.gravity * (not weightless))
        self.world, self.loaded, self.warnings = load(path, world, **options)
        self.arm = self.loaded.articulation
        # Ours are in the same order, with a massless link before each of a body's later joints.
        links, self.bodies, self.joints = iter(self.loaded.bodies.values()), [], []
        for count in model.body_jntnum[1:]:
            chain = [next(links) for _ in range(max(1, count))]
            self.bodies.append(chain[-1])
            for body in chain[:count]:
                own = [j for j in body.joints if j.child is body and j.articulation]
                self.joints.append(own[0] if own else body)

    def randomise(self, seed, speed=1.0):
        """A state well inside the limits, and controls that may be beyond theirs."""
        model, data, rng = self.model, self.data, np.random.default_rng(seed)
        data.qpos = model.qpos0
        self.mj.mj_integratePos(model, data.qpos, rng.uniform(-0.5, 0.5, model.nv), 1.0)
        for index in np.flatnonzero(model.jnt_limited):
            lower, upper = model.jnt_range[index]
            data.qpos[model.jnt_qposadr[index]] = lower + (upper - lower) * rng.uniform(0.3, 0.7)
        data.qvel, data.ctrl = rng.uniform(-speed, speed, model.nv), rng.uniform(-2, 2, model.nu)
        self.copy_state()

    def copy_state(self):
        model, data = self.model, self.data
        self.mj.mj_forward(model, data)
        for ours, first, dof in zip(self.joints, model.jnt_qposadr, model.jnt_dofadr, strict=True):
            q, qd = data.qpos[first:], data.qvel[dof:]
            if isinstance(ours, lw.Body):
                ours.pose = lw.Pose(q[:3], q[3:7])
                ours.velocity, ours.angular_velocity = qd[:3], matrix(ours) @ qd[3:6]
            elif isinstance(ours, lw.Revolute | lw.Prismatic):
                ours.position, ours.velocity = q[0], qd[0]
            else:
                arm = ours.articulation
                all_q, all_qd = arm.q.copy(), arm.qd.copy()
                turn = Rotation.from_quat(q[:4], scalar_first=True).as_matrix()
                all_q[arm.q_slice(ours)], all_qd[arm.qd_slice(ours)] = q[:4], turn @ qd[:3]
                arm.q, arm.qd = all_q, all_qd
        if model.nu:
            self.arm.controls = data.ctrl

    def check_masses(self, tolerance=1e-12):
        model = self.model
        for index, body in enumerate(self.bodies, 1):
            axes = Rotation.from_quat(model.body_iquat[index], scalar_first=True).as_matrix()
            tensor = axes * model.body_inertia[index] @ axes.T
            assert body.mass == pytest.approx(model.body_mass[index], rel=tolerance)
            size = np.abs(tensor).max()
            np.testing.assert_allclose(body.inertia, tensor, rtol=0, atol=tolerance * size)
            if body.mass:
                assert_close(body.center_of_mass, model.body_ipos[index], tolerance)

    def check_poses(self, tolerance=1e-12):
        self.mj.mj_kinematics(self.model, self.data)
        for index, body in enumerate(self.bodies, 1):
            assert_close(body.position, self.data.xpos[index], tolerance)
            assert_close(matrix(body), self.data.xmat[index].reshape(3, 3), tolerance)

    def accelerations(self):
        """Ours, laid out as MuJoCo's."""
        parts = []
        for ours in self.joints:
            if isinstance(ours, lw.Body):
                parts += [*ours.acceleration, *(ours.angular_acceleration @ matrix(ours))]
            elif isinstance(ours, lw.Revolute | lw.Prismatic):
                parts.append(ours.acceleration)
            else:
                parent, child = ours.parent, ours.child
                swept = np.cross(parent.angular_velocity, child.angular_velocity)
                relative = child.angular_acceleration - parent.angular_acceleration - swept
                parts += list(relative @ matrix(child))
        return np.array(parts)

    def check_accelerations(self, tolerance=1e-8):
        for seed in range(3):
            self.randomise(seed)
            assert self.data.nefc == 0
            self.check_poses()
            assert_close(self.accelerations(), self.data.qacc, tolerance)
