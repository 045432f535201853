"""A second, dense way to the motion and the reactions of hinges and universal joints.

It shares nothing with the engine: the Newton-Euler equations are reduced to the null space of
the joints by an SVD, which makes redundant rows harmless, and SciPy integrates them.
"""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.linalg import block_diag, null_space
from scipy.spatial.transform import Rotation

GROUND = -1


def cross(a, b):
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def dot(a, b):
    return (a * b).sum(-1)


def apply(matrices, vectors):
    return (matrices @ vectors[..., None])[..., 0]


class Oracle:
    """A state has a row (position, quaternion, velocity, spin) for each body.

    Each joint is a few equations a . (w (xj - xi) + Rj sj - Ri si) = 0, with `a` fixed in body i.
    Those with w = 1 join two points, and those with w = 0 keep two axes at a right angle.
    """

    def __init__(self, problem):
        bodies = problem["bodies"].values()
        self.index = {name: i for i, name in enumerate(problem["bodies"])} | {"ground": GROUND}
        self.mass = np.array([body["mass"] for body in bodies])
        self.moments = np.array([body["inertia"] for body in bodies])
        self.applied = np.outer(self.mass, [*problem["gravity"], 0, 0, 0])
        for torque in problem["torques"].values():
            self.applied[self.index[torque["body"]], 3:] += torque["torque"]
        parts = ("position", "orientation", "velocity", "angular_velocity")
        self.start = np.concatenate([body[part] for body in bodies for part in parts])
        joints = enumerate(problem["joints"].values())
        rows = [(number, *row) for number, joint in joints for row in self._rows(joint)]
        self.joint, self.i, self.j, self.w, self.a, self.si, self.sj = map(
            np.array, zip(*rows, strict=True)
        )
        self.rank = np.linalg.matrix_rank(self._equations(self.start)[0], tol=1e-9)

    @staticmethod
    def _unpack(state):
        rows = np.vstack([state.reshape(-1, 13), np.eye(13)[3]])
        axes = Rotation.from_quat(rows[:, 3:7], scalar_first=True).as_matrix()
        return rows[:, :3], axes, rows[:, 7:10], rows[:, 10:]

    def _rows(self, joint):
        x, R, _, _ = self._unpack(self.start)
        i, j, axis = self.index[joint["body1"]], self.index[joint["body2"]], joint["axis"]
        si, sj = ((joint["location"] - x[body]) @ R[body] for body in (i, j))
        square = {
            "revolute": [(normal, axis) for normal in null_space([axis]).T],
            "universal": [(axis, joint.get("axis2"))],
        }[joint["type"]]
        points = [(i, j, 1, a, si, sj) for a in np.eye(3)]
        return points + [(i, j, 0, a @ R[i], np.zeros(3), b @ R[j]) for a, b in square]

    def _equations(self, state):
        """G and b of G @ acceleration + b = 0, and each row's wrench at its joint's point."""
        x, R, v, spin = self._unpack(state)
        i, j, w = self.i, self.j, self.w[:, None]
        a, ri, rj = apply(R[i], self.a), apply(R[i], self.si), apply(R[j], self.sj)
        da, dri, drj = cross(spin[i], a), cross(spin[i], ri), cross(spin[j], rj)
        d, dd = w * (x[j] - x[i]) + rj - ri, w * (v[j] - v[i]) + drj - dri
        G, row = np.zeros((len(a), len(x), 6)), np.arange(len(a))
        G[row, j] += np.hstack([w * a, cross(rj, a)])
        G[row, i] -= np.hstack([w * a, cross(ri + d, a)])
        b = dot(cross(spin[i], da), d) + 2 * dot(da, dd)
        b += dot(a, cross(spin[j], drj) - cross(spin[i], dri))
        return G[:, :GROUND].reshape(len(a), -1), b, np.hstack([w * a, (1 - w) * cross(rj, a)])

    def _solve(self, state):
        """The accelerations, the multipliers, and a basis of the multipliers that move nothing."""
        _, R, _, spin = (part[:GROUND] for part in self._unpack(state))
        inertia = R * self.moments[:, None] @ R.transpose(0, 2, 1)
        pairs = zip(self.mass, inertia, strict=True)
        M = block_diag(*(block for mass, tensor in pairs for block in (mass * np.eye(3), tensor)))
        f = (self.applied - np.hstack([0 * spin, cross(spin, apply(inertia, spin))])).ravel()
        G, b, _ = self._equations(state)
        U, s, Vt = np.linalg.svd(G)
        rank = self.rank
        inverse, free = Vt[:rank].T / s[:rank] @ U[:, :rank].T, Vt[rank:].T
        acceleration = -inverse @ b
        acceleration += free @ np.linalg.solve(free.T @ M @ free, free.T @ (f - M @ acceleration))
        return acceleration, inverse.T @ (M @ acceleration - f), U[:, rank:]

    def _rate(self, _, state):
        rows = state.reshape(-1, 13)
        w, xyz, velocity, spin = rows[:, 3:4], rows[:, 4:7], rows[:, 7:10], rows[:, 10:]
        turning = np.hstack([-dot(spin, xyz)[:, None], w * spin + cross(spin, xyz)]) / 2
        return np.hstack([velocity, turning, self._solve(state)[0].reshape(-1, 6)]).ravel()

    def states(self, times):
        span = (0, times[-1])
        run = solve_ivp(self._rate, span, self.start, "DOP853", times, rtol=1e-10, atol=1e-10)
        assert run.success
        return run.y.T

    def point(self, state, body, at):
        """Where the body's point is that started at `at`."""
        body = self.index[body]
        (x0, R0, _, _), (x, R, _, _) = self._unpack(self.start), self._unpack(state)
        return x[body] + R[body] @ R0[body].T @ (at - x0[body])

    def reactions(self, state):
        """Every joint's force and torque in one vector, and an orthonormal basis of what
        redundant joints can add to it."""
        _, multipliers, self_stress = self._solve(state)
        wrenches = np.zeros((len(multipliers), self.joint.max() + 1, 6))
        wrenches[np.arange(len(multipliers)), self.joint] = self._equations(state)[2]
        wrenches = wrenches.reshape(len(multipliers), -1).T
        return wrenches @ multipliers, np.linalg.qr(wrenches @ self_stress)[0]
