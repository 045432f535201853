"""Learns to swing a pole up from a cart and to balance it, with NumPy alone.

A policy is a set of gains on the state, which vary with the pole's height and speed. In each
generation 128 of them are tried from four angles, in 512 worlds. The best tenth set the mean and
the covariance from which the next generation is drawn (the cross-entropy method).
"""

import numpy as np

import linkwork as lw

POLICIES, STARTS, GENERATIONS, GAINS = 128, 4, 60, 12
WORLDS = POLICIES * STARTS
STEP, STEPS, FORCE = 0.02, 300, 15.0

world = lw.World()
cart = world.add_body("cart", mass=1.0, inertia=(0.01, 0.01, 0.01))
pole = world.add_body("pole", position=(0, 0, -0.4), mass=0.2, inertia=(0.011, 0.011, 1e-4))
world.add_joint(lw.Prismatic(world.ground, cart, axis=(1, 0, 0), limits=(-2, 2)), reduced=True)
world.add_joint(lw.Revolute(cart, pole, at=(0, 0, 0), axis=(0, 1, 0)), reduced=True)

batch, random = lw.Batch(world, WORLDS), np.random.default_rng(0)


def episode(policies, angles):
    """The poles' heights in each step, from -1 when they hang to 1, and each world's score."""
    gains = policies.T.reshape(3, 4, WORLDS)
    batch.reset(q=np.column_stack((np.zeros(WORLDS), angles)))
    effort, heights, scores = np.zeros((WORLDS, 2)), [], np.zeros(WORLDS)
    for _ in range(STEPS):
        (x, angle), (speed, spin) = batch.q.T, batch.qd.T
        height, senses = -np.cos(angle), np.array([x / 2, speed / 2, 3 * np.sin(angle), spin / 2])
        blend = gains[0] + gains[1] * height + gains[2] * (spin / 8) ** 2
        effort[:, 0] = FORCE * np.tanh((blend * senses).sum(axis=0))
        batch.effort = effort
        batch.step(STEP)
        heights.append(height)
        scores += (height - 0.05 * x**2 - 0.005 * spin**2) / STEPS
    return np.array(heights), scores


mean, covariance = np.zeros(GAINS), np.eye(GAINS)
for generation in range(GENERATIONS):
    policies = random.multivariate_normal(mean, covariance, POLICIES, method="cholesky")
    angles = np.linspace(0.15, 3.0, STARTS) + random.uniform(-0.1, 0.1, STARTS)
    _, scores = episode(np.repeat(policies, STARTS, axis=0), np.tile(angles, POLICIES))
    scores = scores.reshape(POLICIES, STARTS).mean(axis=1)
    best = policies[np.argsort(scores)[-POLICIES // 10 :]]
    exploring = 0.1 * (1 - generation / GENERATIONS) ** 2
    mean, covariance = best.mean(axis=0), np.cov(best.T) + exploring * np.eye(GAINS)
    if generation % 10 == 0:
        print(f"generation {generation}: mean score {scores.mean():.2f}")

heights, _ = episode(np.tile(mean, (WORLDS, 1)), random.uniform(0.05, 0.3, WORLDS))
standing = heights[-50:].min(axis=0) > 0.95
print(f"{standing.mean():.0%} of the poles stand throughout the last second.")
assert standing.mean() > 0.8
