"""How the time to read a model file grows with its bodies."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import linkwork as lw
from benchmarks.measure import Options, best, seconds
from benchmarks.report import Table
from benchmarks.scaling import LINEAR

COUNTS = (1_000, 10_000)


def _yaml(count: int) -> str:
    bodies = (
        f"  b{i}: {{mass: 1, inertia: [1, 1, 1], position: [{i}, 0, 0]}}" for i in range(count)
    )
    joints = (f"  j{i}: {{type: spherical, body1: b{i}, body2: b{i - 1}}}" for i in range(1, count))
    return "\n".join(["bodies:", *bodies, "joints:", *joints])


def _urdf(count: int) -> str:
    inertial = (
        '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
    )
    links = (f'<link name="b{i}">{inertial}</inertial></link>' for i in range(count))
    joints = (
        f'<joint name="j{i}" type="continuous">'
        f'<parent link="b{i - 1}"/><child link="b{i}"/></joint>'
        for i in range(1, count)
    )
    return "\n".join(['<robot name="chain">', *links, *joints, "</robot>"])


def _mjcf(count: int) -> str:
    body = '<body pos="1 0 0"><joint/><geom size="0.1"/>\n'
    return f"<mujoco><worldbody>{body * count}{'</body>' * count}</worldbody></mujoco>"


def loading(options: Options) -> Table:
    columns = [f"microseconds a body, of {count:,}" for count in COUNTS]
    table = Table("`lw.load` reads one chain.", ["format", *columns])
    with TemporaryDirectory() as folder:
        for name, write in {"yaml": _yaml, "urdf": _urdf, "mjcf": _mjcf}.items():
            paths = [Path(folder, f"{count}.{name}") for count in COUNTS]
            for path, count in zip(paths, COUNTS, strict=True):
                path.write_text(write(count))
            times = best([partial(seconds, partial(lw.load, path)) for path in paths], options)
            small, large = (1e6 * time / count for time, count in zip(times, COUNTS, strict=True))
            table.add(name.upper(), small, large)
            table.at_most(f"{name.upper()}, growth in time a body", large / small, LINEAR, "x")
    return table
