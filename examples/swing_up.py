"""Learns to swing a pole up from a cart and to balance it, with NumPy alone.

Each of 512 worlds tries a small neural network of its own. The best tenth of them set the mean and
the spread from which the next generation is drawn (the cross-entropy method).
"""

import numpy as np

import linkwork as lw

WORLDS, GENERATIONS, HIDDEN = 512, 60, 8
STEP, STEPS, FORCE = 0.02, 250, 15.0

world = lw.World()
cart = world.add_body("cart", mass=1.0, inertia=(0.01, 0.01, 0.01))
pole = world.add_body("pole", position=(0, 0, -0.4), mass=0.2, inertia=(0.011, 0.011, 1e-4))
world.add_joint(lw.Prismatic(world.ground, cart, axis=(1, 0, 0), limits=(-2, 2)), reduced=True)
world.add_joint(lw.Revolute(cart, pole, at=(0, 0, 0), axis=(0, 1, 0)), reduced=True)

batch, random = lw.Batch(world, WORLDS), np.random.default_rng(0)


def heights(networks):
    """Of each pole's tip in each step of an episode, from -1 when it hangs to 1 when it stands."""
    inner, outer = networks[:, :-HIDDEN].reshape(WORLDS, HIDDEN, 5), networks[:, -HIDDEN:]
    batch.reset(q=random.uniform(-0.2, 0.2, (WORLDS, 2)))
    effort, trace = np.zeros((WORLDS, 2)), []
    for _ in range(STEPS):
        (x, angle), (speed, spin) = batch.q.T, batch.qd.T
        senses = np.column_stack((x, speed / 2, np.sin(angle), np.cos(angle), spin / 5))
        hidden = np.tanh(np.einsum("whs,ws->wh", inner, senses))
        effort[:, 0] = FORCE * np.tanh((outer * hidden).sum(axis=1))
        batch.effort = effort
        batch.step(STEP)
        trace.append(-np.cos(angle) - 0.05 * x**2)
    return np.array(trace)


mean, spread = np.zeros(6 * HIDDEN), np.ones(6 * HIDDEN)
for generation in range(GENERATIONS):
    networks = random.normal(mean, spread, (WORLDS, len(mean)))
    scores = heights(networks).mean(axis=0)
    best = networks[np.argsort(scores)[-WORLDS // 10 :]]
    mean, spread = best.mean(axis=0), best.std(axis=0) + 0.2 * (1 - generation / GENERATIONS)
    if generation % 10 == 0:
        print(f"generation {generation}: mean score {scores.mean():.2f}")

standing = heights(np.tile(mean, (WORLDS, 1)))[-50:].min(axis=0) > 0.8
print(f"{standing.mean():.0%} of the poles stand throughout the last second.")
assert standing.mean() > 0.9
