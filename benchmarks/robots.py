"""Robots in joint coordinates: stepping, dynamics, inverse kinematics and long chains."""

import sysconfig
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from warnings import catch_warnings
from xml.etree import ElementTree

import numpy as np

import linkwork as lw
from benchmarks.measure import Options, best, seconds
from benchmarks.report import Table
from benchmarks.scaling import LENGTHS, LINEAR
from benchmarks.scenes import FRAME

ROBOTS = Path(sysconfig.get_path("purelib"), "cmeel.prefix/share/example-robot-data/robots")
URDFS = {
    "panda": "panda_description/urdf/panda.urdf",
    "talos": "talos_data/robots/talos_reduced.urdf",
}
READY = np.array([0, -0.25, 0, -0.75, 0, 0.5, 0.25]) * np.pi
TIP = "panda_link7"
STEP, ARMATURE, STIFFNESS = 0.002, 0.1, 2000.0
CALLS, GOALS, NEAR = 5000, 300, 1e-3


def _urdf(name: str) -> str:
    """The robot without its geometry and friction, and the Panda without its fingers."""
    root = ElementTree.parse(ROBOTS / URDFS[name]).getroot()
    for parent in [root, *root]:
        for child in list(parent):
            finger = name == "panda" and "finger" in child.get("name", "")
            if finger or child.tag in ("visual", "collision"):
                parent.remove(child)
            child.attrib.pop("friction", None)
    return ElementTree.tostring(root, encoding="unicode")


def _load(name: str, **options: Any) -> tuple[lw.World, lw.Articulation]:
    world = lw.World()
    with TemporaryDirectory() as folder, catch_warnings(action="ignore"):
        path = Path(folder, "robot.urdf")
        path.write_text(_urdf(name))
        return world, world.load(path, **options).articulation


def _micros(calls: list[Callable[[], object]], options: Options, times: int = CALLS) -> list[float]:
    for call in calls:
        call()  # loads the kernels
    trials = [partial(seconds, call, times) for call in calls]
    return [1e6 * time / times for time in best(trials, options)]


def mujoco_panda(pose: Any, damping: Any) -> tuple[Any, Any]:
    """A model and its data, with drives that hold the pose."""
    import mujoco

    spec = mujoco.MjSpec.from_string(_urdf("panda"))
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, STEP
    spec.compiler.balanceinertia = True
    for joint, gain in zip(spec.joints, damping, strict=True):
        joint.armature = ARMATURE
        servo = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=STIFFNESS, kv=gain)
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos = data.ctrl = pose
    return model, data


def servo_panda() -> tuple[lw.World, lw.Articulation, Any]:
    """A Panda whose drives hold a pose, and their damping."""
    world, arm = _load("panda")
    joints = [world.joints[name] for name in arm.joint_names]
    arm.q = arm.limits.mean(axis=1)
    for joint in joints:
        joint.armature = ARMATURE
    damping = 2 * np.sqrt(STIFFNESS * arm.mass_matrix().diagonal())
    for joint, gain in zip(joints, damping, strict=True):
        joint.drive = lw.Drive(STIFFNESS, gain)
    return world, arm, damping


def panda(options: Options) -> Table:
    caption = f"A Panda holds a pose by position drives. One call from Python takes {STEP} s."
    table = Table(caption, ["engine", "microseconds a step", "largest sag, rad"])
    world, arm, damping = servo_panda()
    pose = arm.q
    calls: list[Callable[[], object]] = [partial(world.step, STEP)]
    if options.peers:
        import mujoco

        model, data = mujoco_panda(pose, damping)
        calls.append(partial(mujoco.mj_step, model, data))
    times = _micros(calls, options)
    table.add("Linkwork", times[0], abs(arm.q - pose).max())
    if options.peers:
        table.add("MuJoCo, implicitfast", times[1], abs(data.qpos - pose).max())
        table.at_least("speed, against MuJoCo", times[1] / times[0], 2, "x")
    return table


def talos(options: Options) -> Table:
    caption = "Talos on a floating base, 38 degrees of freedom. Microseconds a call from Python."
    table = Table(caption, ["call", "Linkwork", "Pinocchio"])
    _, arm = _load("talos", fixed_base=False)
    v = np.random.default_rng(0).uniform(-0.5, 0.5, arm.ndofs)
    q = arm.integrate(arm.q, v)
    calls: dict[str, list[Callable[[], object]]] = {
        "inverse dynamics": [lambda: arm.inverse_dynamics(v, q=q, qd=v)],
        "forward dynamics": [lambda: arm.forward_dynamics(v, q=q, qd=v)],
        "mass matrix": [lambda: arm.mass_matrix(q=q)],
    }
    if options.peers:
        import pinocchio as pin

        model = pin.buildModelFromXML(_urdf("talos"), pin.JointModelFreeFlyer())
        data, pose = model.createData(), pin.integrate(model, pin.neutral(model), v)
        calls["inverse dynamics"].append(lambda: pin.rnea(model, data, pose, v, v))
        calls["forward dynamics"].append(lambda: pin.aba(model, data, pose, v, v))
        calls["mass matrix"].append(lambda: pin.crba(model, data, pose))
    for name, pair in calls.items():
        ours, *theirs = _micros(pair, options)
        table.add(name, ours, theirs[0] if theirs else None)
        if theirs:
            table.at_least(f"{name}, speed against Pinocchio", theirs[0] / ours, 1, "x")
    return table


def _mink() -> Callable[[lw.Pose], Any]:
    import mink
    import mujoco

    model = mujoco.MjModel.from_xml_string(_urdf("panda"))
    state, limits = mink.Configuration(model), [mink.ConfigurationLimit(model)]
    task = mink.FrameTask(TIP, "body", position_cost=1, orientation_cost=1, lm_damping=0.01)

    def solve(goal: lw.Pose) -> Any:
        state.update(READY)
        task.set_target(mink.SE3(np.concatenate((goal.orientation, goal.position))))
        for _ in range(30):
            state.integrate_inplace(mink.solve_ik(state, [task], 1.0, "daqp", limits=limits), 1.0)
            if np.linalg.norm(task.compute_error(state).reshape(2, 3), axis=1).max() < 0.99 * NEAR:
                break
        return state.q

    return solve


def ik(options: Options) -> Table:
    caption = f"A Panda reaches {GOALS} random poses to 1 mm and 1 mrad, inside its limits."
    table = Table(caption, ["solver", "solved, %", "microseconds a pose"])
    world, arm = _load("panda")
    tip, (lower, upper) = world.bodies[TIP], arm.limits.T

    def pose_at(q: Any) -> lw.Pose:
        arm.q = q
        return tip.pose

    def solve(goal: lw.Pose) -> Any:
        return arm.solve_ik(tip, position=goal.position, orientation=goal.orientation, q0=READY).q

    def reaches(q: Any, goal: lw.Pose) -> bool:
        offset, turn = goal.inverse() @ pose_at(q)
        near = max(np.linalg.norm(offset), 2 * np.linalg.norm(turn[1:])) <= NEAR
        return bool(near and (lower - 1e-9 <= q).all() and (q <= upper + 1e-9).all())

    goals = [pose_at(q) for q in np.random.default_rng(0).uniform(lower, upper, (GOALS, 7))]
    solvers = {"Linkwork": solve} | ({"mink": _mink()} if options.peers else {})
    solved = [100 * np.mean([reaches(f(goal), goal) for goal in goals]) for f in solvers.values()]
    calls = [partial(lambda f: [f(goal) for goal in goals], f) for f in solvers.values()]
    times = _micros([*calls], options, 1)
    for name, share, time in zip(solvers, solved, times, strict=True):
        table.add(name, share, time / GOALS)
    table.at_least("poses solved", solved[0], 99, "%")
    if options.peers:
        table.at_least("speed, against mink", times[1] / times[0], 10, "x")
    return table


def _chain(links: int) -> tuple[lw.World, int]:
    """A hanging chain that has taken a step, and all the bytes that it holds."""
    tracemalloc.start()
    try:
        world = lw.World(solver=lw.Realtime(substeps=4))
        parent = world.ground
        for i in range(links):
            link = world.add_body(position=(0, 0, -0.5 - i), mass=1.0, inertia=(0.1, 0.1, 0.01))
            world.add_joint(lw.Revolute(parent, link, at=(0, 0, -i), axis=(0, 1, 0)), reduced=True)
            parent = link
        parent.apply_impulse((1, 0, 0))
        world.step(FRAME / 100)
        return world, tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def reduced_chains(options: Options) -> Table:
    caption = "One hanging chain on reduced hinges. Memory includes the Python objects."
    table = Table(caption, ["links", "ns a link and substep", "kB a link"])
    _chain(2)  # loads the kernels
    worlds, sizes = zip(*map(_chain, LENGTHS), strict=True)
    steps = [10 * LENGTHS[-1] // links for links in LENGTHS]
    trials = [
        partial(seconds, partial(world.step, FRAME / 100, count))
        for world, count in zip(worlds, steps, strict=True)
    ]
    work = np.multiply(steps, LENGTHS) * [world.substeps for world in worlds]
    costs, memory = 1e9 * np.divide(best(trials, options), work), np.divide(sizes, LENGTHS) / 1e3
    for links, cost, size in zip(LENGTHS, costs, memory, strict=True):
        table.add(f"{links:,}", cost, size)
    table.at_most("growth in time a link and substep", max(costs) / costs[0], LINEAR, "x")
    table.at_most("growth in memory a link", max(memory) / memory[0], LINEAR, "x")
    return table
