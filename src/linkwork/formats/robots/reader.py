"""Loads a robot file into a new world, or adds it to one."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from linkwork.formats.loaded import Loaded
from linkwork.formats.robots import cores, masses, urdf, xacro, xml
from linkwork.formats.robots.build import Builder
from linkwork.formats.robots.description import Link, Robot
from linkwork.formats.robots.mjcf import reader as mjcf
from linkwork.formats.robots.paths import Packages
from linkwork.formats.text import refusal
from linkwork.kernels.algebra.rotations import ORIGIN
from linkwork.model import checks
from linkwork.model.bodies.table import GROUND
from linkwork.model.joints.kinds import Fixed, Generic
from linkwork.model.pose import Pose, checked_frame
from linkwork.model.reports import warn
from linkwork.model.settings import RunSettings
from linkwork.model.world import World

Folder: TypeAlias = str | os.PathLike[str]

END_TIME = 2.0  # [s]; these files do not say how long to run
STEP = 0.002
OUTPUT_STEP = 0.01
MOST_WARNED = 10
_READERS = {"robot": urdf.read, "mujoco": mjcf.read}


def load(path: Path, **options: Any) -> World:
    """A new world, with the file's gravity and step if it has them."""
    _load(world := World(), path, True, **_known(path, options))
    return world


def load_into(world: World, path: Path, **options: Any) -> Loaded:
    """Add the robot to a world, whose settings stay."""
    return _load(world, path, False, **_known(path, options))


def _known(path: Path, options: dict[str, Any]) -> dict[str, Any]:
    for name in options:
        if name not in (known := _load.__kwdefaults__ or {}):
            raise checks.unknown_option(f"Loading {path.name!r}", name, known)
    return options


def _load(
    world: World,
    path: Path,
    is_new: bool,
    *,
    pose: Pose | None = None,
    prefix: str = "",
    fixed_base: bool | None = None,
    geometry: bool = True,
    repair_inertia: bool = False,
    packages: Folder | Sequence[Folder] | Mapping[str, Folder] | None = None,
    parameters: Mapping[str, Any] | None = None,
    keyframe: str | None = None,
) -> Loaded:
    frame = ORIGIN if pose is None else checked_frame("load", "pose", pose)
    if not isinstance(prefix, str):
        raise checks.refusal("load", "prefix", "a string", prefix)
    fixed = None if fixed_base is None else checks.flag("load", "fixed_base", fixed_base)
    repair = checks.flag("load", "repair_inertia", repair_inertia)
    robot = _read(
        path, Packages(path, packages), parameters, checks.flag("load", "geometry", geometry)
    )
    if keyframe is not None:
        checks.choice(path, "keyframe", keyframe, robot.keys)
    if root := _main_root(robot):
        _set_base(robot, root, fixed)
    if is_new:
        _adopt_settings(world, robot)
    elif robot.gravity not in (None, tuple(world.gravity)):
        robot.notes.physics(
            robot.source, f"the file's gravity {tuple(robot.gravity)}: the world's stays"
        )
    impossible = masses.review(robot, repair)
    cores.review(robot)
    builder = Builder(world, robot, frame, prefix)
    builder.check_names()
    physics = robot.notes.lines(physics=True)
    try:
        loaded = builder.build(root)
        if keyframe is not None:
            with robot.keys[keyframe].source.blamed():
                loaded.keyframes[keyframe].apply()
        # Here, since a filter may turn a warning into an error.
        for message in filter(None, (impossible, _warning(path, physics))):
            warn(message)
    except BaseException:
        builder.undo()
        raise
    ignored = (*physics, *robot.notes.lines(physics=False))
    if is_new:
        world._settings.ignored = ignored
    return replace(loaded, ignored=ignored)


def _read(path: Path, packages: Packages, parameters: Any, geometry: bool) -> Robot:
    if path.suffix.lower() == ".xacro":
        root = xacro.expand(path, packages, parameters)
    else:
        root = xml.read(path)
        for _, element in root.walk():
            if element.tag.startswith("xacro:"):
                raise element.error(
                    f"this is xacro. Name it {path.name}.xacro, to have it expanded."
                )
        if parameters is not None and (not isinstance(parameters, Mapping) or parameters):
            raise refusal(path, None, "only a xacro file has parameters. Leave them out.")
    if root.tag not in _READERS:
        raise root.error(f"the root is <{root.tag}>, but URDF has <robot>, and MJCF <mujoco>.")
    robot = _READERS[root.tag](root, packages, geometry)
    for link in robot.links:
        if link.source.attributes.get("name") == GROUND:
            robot.notes.add(
                link.source, f"the name {GROUND!r} is the world's, so this is {link.name!r}"
            )
    if not geometry:
        robot.notes.add(root, "the shapes are left out, as geometry=False asks")
    return robot


def _main_root(robot: Robot) -> Link | None:
    """Of the tree with the most actuators, or else with the most joints that move."""
    roots = robot.roots()
    actuators = Counter(roots[actuation.link] for actuation in robot.actuations if actuation.link)
    joints = Counter(
        roots[link] for link in robot.links if link.mount and link.mount.kind is not Fixed
    )
    return max(roots.values(), key=lambda root: (actuators[root], joints[root]), default=None)


def _set_base(robot: Robot, root: Link, fixed: bool | None) -> None:
    if fixed is None and robot.source.tag == "mujoco":
        return
    if root.mount and root.mount.kind not in (Fixed, Generic):
        if fixed is False:
            raise root.mount.source.error(
                f"{root.mount.source} ties the robot to the world, so there is no base to set "
                "free. Leave out fixed_base=False."
            )
    elif fixed is False and not _floats_already(robot, root):
        root.kind = "dynamic"
        for link, top in robot.roots().items():
            if link.mount and top is root and link is not root:
                link.mount.collide = robot.parents_collide
        root.mount = root.mount if root.mount and root.mount.kind is Generic else None
    else:
        root.kind, root.mount = "static" if root.kind == "dynamic" else root.kind, None


def _floats_already(robot: Robot, root: Link) -> bool:
    """Whether the root only stands for the world, and holds the robot by a floating joint."""
    kinds = {link.mount.kind for link in robot.links if link.parent is root and link.mount}
    return kinds == {Generic} and not root.mass.mass


def _adopt_settings(world: World, robot: Robot) -> None:
    if robot.gravity is not None:
        world.gravity = robot.gravity
    step = robot.step or STEP
    rows = step * max(1, round(OUTPUT_STEP / step))
    world._settings = RunSettings(robot.name, max(END_TIME, rows), step, rows)


def _warning(path: Path, lines: list[str]) -> str | None:
    more = f"; and {len(lines) - MOST_WARNED} more in `ignored`" * (len(lines) > MOST_WARNED)
    listed = "; ".join(lines[:MOST_WARNED])
    return f"{path.name} will not move quite as it is meant to. {listed}{more}." if lines else None
