"""Closed loops on constraint joints. Each gives a body to articulate them from."""

import math
from itertools import pairwise

import numpy as np

import linkwork as lw
from support.rig import ORIGIN, X, Y, Z, turn


def necklace(rig, *, hung=True):
    """Five pearls in a level ring, each on a ball joint with the next. The first is pushed."""
    places = [turn(Z, math.tau * i / 5).apply(2 * X) for i in range(5)]
    pearls = [rig.block(place, 0.5, 0.05) for place in places]
    for a, b in pairwise([*pearls, pearls[0]]):
        rig.tie(lw.Spherical, a, b, at=b.position)
    if hung:
        rig.tie(lw.Spherical, rig.ground, pearls[2], at=places[2] + Z / 2)
    pearls[0].apply_impulse((0.2, 0.5, 0.4))
    return pearls[0]


def four_bar(rig):
    return rig.four_bar([ORIGIN, (0.2, 0, 0.35), (1.1, 0, 0.8), X])[0].child


def delta(rig):
    """Three arms on sprung hinges hold a platform level, each by a parallelogram of two rods."""
    platform = rig.block(-0.7 * Z, 0.5, (0.002, 0.002, 0.003))
    for leg in range(3):
        out, across = turn(Z, math.tau * leg / 3).apply([X, Y])
        hip, knee, ankle = 0.2 * out, 0.5 * out, 0.05 * out - 0.7 * Z
        arm = rig.rod(hip, knee, 0.4)
        rig.tie(lw.Revolute, rig.ground, arm, at=hip, axis=across, stiffness=6.0 + 2 * leg)
        for side in np.outer((-0.05, 0.05), across):
            rod = rig.rod(knee + side, ankle + side, 0.1)
            along = np.cross(across, ankle - knee)
            rig.tie(lw.Universal, arm, rod, at=knee + side, axis=across, child_axis=along)
            rig.tie(lw.Spherical, rod, platform, at=ankle + side)
    return platform
