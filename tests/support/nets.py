"""Grids of small balls, 0.1 m apart, whose first row is tied to an anchor."""

import numpy as np

import linkwork as lw
from support.rig import G, Rig, X, Y, Z

PITCH = 0.1


def _tie(kind, parent, child, end, span, options):
    if kind is lw.Distance:
        return kind(parent, child, at=end - span, child_at=end, **options)
    return kind(parent, child, at=end - span / 2, axis=np.cross(span, np.ones(3)), **options)


class Net(Rig):
    """It starts level unless it is `hanging`. `load` is the mass at the middle of its far edge."""

    def __init__(
        self,
        side,
        kind=lw.Spherical,
        *,
        hanging=False,
        load=1.0,
        gyration=0.025,
        anchor="static",
        solver=None,
        gravity=(0, 0, -G),
        **options,
    ):
        super().__init__(60, solver=solver or lw.Realtime(joints="iterated"), gravity=gravity)
        self.anchor = anchor and self.world.add_body(kind=anchor)
        self.balls, self.joints, self.roots = {}, [], []
        down, across = (-Z if hanging else X) * PITCH, Y * PITCH
        for i, j in np.ndindex(side, side):
            mass, at = load if (i, j) == (side - 1, side // 2) else 1.0, down * (i + 1) + across * j
            ball = self.balls[i, j] = self.block(at, mass, mass * gyration**2)
            above, beside = self.balls.get((i - 1, j), self.anchor), self.balls.get((i, j - 1))
            for parent, span in ((above, down), (beside, across)):
                if parent is not None:
                    self.joints.append(
                        self.world.add_joint(_tie(kind, parent, ball, at, span, options))
                    )
        self.roots = [joint for joint in self.joints if joint.parent is self.anchor]
        self.weight = G * sum(ball.mass for ball in self.balls.values())
        self.drop = sum(G * ball.mass * PITCH * (i + 1) for (i, _), ball in self.balls.items())

    def carried(self):
        """The force of the anchor on the net."""
        return sum(joint.reaction.force for joint in self.roots)

    def calm(self, duration):
        """Run against a drag, which leaves the net at rest."""
        for _ in range(round(duration / self.dt)):
            for ball in self.balls.values():
                ball.apply_force(ball.velocity * (-30.0 * ball.mass))
            self.step()
