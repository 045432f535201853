"""The cost of building a large world, and of changing one that runs."""

import gc
import os
import subprocess
from functools import partial

import linkwork as lw
from benchmarks import scenes
from benchmarks.engines import linkwork
from benchmarks.measure import Options, best, seconds
from benchmarks.report import Table
from benchmarks.scenes import FRAME, LINK

CHAINS = LINKS = 100
ROUNDS, BATCH = 5_000, 100  # each round adds and removes so many bodies, and as many joints


def build(options: Options) -> Table:
    table = Table("Adding 10,000 bodies and 10,000 joints, in 100 chains.", ["engine", "ms"])
    scene = scenes.chains(LINKS, frames=0, count=CHAINS)
    builders = {"Linkwork": partial(seconds, linkwork.builder(scene))}
    if options.peers:
        from benchmarks.engines import rapier

        builders["Rapier"] = partial(seconds, rapier.builder(scene))
    times = best(list(builders.values()), options)
    for name, time in zip(builders, times, strict=True):
        table.add(name, 1e3 * time)
    if options.peers:
        table.at_most("time, against Rapier's", times[0] / times[1], 10, "x")
    return table


def edit(options: Options) -> Table:
    table = Table(
        "Two worlds of 10,000 bodies in 100 chains take turns to step. In one, a joint in the "
        "middle of a chain is replaced before every step, and that counts towards its time.",
        ["step", "ms"],
    )
    scene = scenes.chains(LINKS, frames=30, count=CHAINS)
    make = linkwork.builder(scene)
    plain, edited = make(), make()
    middles = list(edited.joints.values())[LINKS // 2 :: LINKS]

    def replace_and_step(joint: lw.Joint) -> None:
        parent, child = joint.parent, joint.child
        edited.remove(joint)
        tip, tail = (LINK / 2, 0, 0), (-LINK / 2, 0, 0)
        edited.add_joint(lw.Spherical(parent, child, parent_point=tip, child_point=tail))
        edited.step(FRAME)

    for world in (plain, edited):
        world.step(FRAME)
    gc.collect()
    plain_time = edited_time = 0.0
    for joint in middles[: scene.frames]:
        plain_time += seconds(partial(plain.step, FRAME))
        edited_time += seconds(partial(replace_and_step, joint))
    table.add("plain", 1e3 * plain_time / scene.frames)
    table.add("after an edit", 1e3 * edited_time / scene.frames)
    table.at_most("step after an edit, against a plain one", edited_time / plain_time, 1.3, "x")
    return table


def churn(options: Options) -> Table:
    table = Table(
        f"A chain of {BATCH} links is added to a running world, stepped and removed, over and "
        "over: a million additions of bodies and joints, and as many removals.",
        ["additions", "resident memory, MB"],
    )
    world = linkwork.builder(scenes.chains(LINKS, frames=0))()
    sizes = []
    for done in range(1, ROUNDS + 1):
        _come_and_go(world)
        if done in (ROUNDS // 10, ROUNDS // 2, ROUNDS):
            gc.collect()
            sizes.append(_resident_megabytes())
            table.add(f"{2 * BATCH * done:,}", sizes[-1])
    table.at_most("growth after the first tenth", max(sizes) - sizes[0], 1, "MB")
    return table


def _come_and_go(world: lw.World) -> None:
    bodies = [world.ground]
    for link in range(BATCH):
        bodies.append(world.add_body(position=(0, 1, -link - 0.5), mass=1, inertia=(0.1, 0.1, 0.1)))
        world.add_joint(lw.Spherical(bodies[-2], bodies[-1], at=(0, 1, -link)))
    world.step(FRAME / 10)
    for body in bodies[1:]:
        world.remove(body)


def _resident_megabytes() -> float:
    kibibytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])
    return int(kibibytes) * 1024 / 1e6
