"""The robots of `linkwork.models`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, product
from typing import Any

from linkwork.model import checks, planar
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.bodies.body import Body
from linkwork.model.bodies.shapes import Box, Capsule, Cylinder, Sphere
from linkwork.model.handles import checked_name
from linkwork.model.joints.drives import Drive
from linkwork.model.joints.kinds import Revolute
from linkwork.model.pose import Pose, checked_frame
from linkwork.model.world import World

_MOST_LINKS = 1_000_000
_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_Z_TO_X = (1.0, 0.0, 1.0, 0.0)

Point = tuple[float, float, float]


class _Kit:
    """Makes the parts of one robot."""

    def __init__(self, world: World, name: str, pose: Pose) -> None:
        self._world, self.name, self._pose = world, name, pose
        self.bodies: list[Body] = []

    def body(self, name: str, pose: Pose, **options: Any) -> Body:
        position, orientation = pose
        self.bodies.append(
            self._world.add_body(
                f"{self.name}_{name}", position=position, orientation=orientation, **options
            )
        )
        return self.bodies[-1]

    def root(self, name: str, at: Point = (0.0, 0.0, 0.0), **options: Any) -> Body:
        return self.body(name, self._pose @ Pose(at), **options)

    def hinged(
        self, parent: Body, names: tuple[str, str], at: Point, axis: Point, body: Any, **hinge: Any
    ) -> Body:
        """A link and its joint. The link's origin is on the hinge, `at` in its parent's axes."""
        child = self.body(names[0], parent.pose @ Pose(at), **body)
        name = f"{self.name}_{names[1]}"
        joint = Revolute(
            parent, child, parent_point=at, axis=axis, name=name, softness=None, **hinge
        )
        self._world.add_joint(joint, reduced=True)
        return child

    def finish(self) -> Articulation:
        articulation = self._world._articulations.of_body(self.bodies[-1])
        articulation.name = self.name
        return articulation


@contextmanager
def _kit(who: str, world: Any, name: str | None, pose: Pose | None) -> Iterator[_Kit]:
    """All of a robot is added, or none of it."""
    if not isinstance(world, World):
        raise checks.refusal(who, "world", "a World", world)
    if world._space.flat:
        raise planar.only_in_3d(f"{who}: this model", "Build it from bodies and Revolute joints.")
    names = (f"{who}{number if number > 1 else ''}" for number in count(1))
    name = checked_name(who, name) or next(n for n in names if n not in world.articulations)
    kit = _Kit(world, name, Pose() if pose is None else Pose._of(checked_frame(who, "pose", pose)))
    try:
        yield kit
    except BaseException:
        for body in reversed(kit.bodies):
            world.remove(body)
        raise


def _rod(mass: float, length: float, radius: float, middle: Pose) -> dict[str, Any]:
    """A link that looks like a capsule and has the inertia of a solid cylinder, along x or z."""
    across, along = mass * (3 * radius**2 + length**2) / 12, mass * radius**2 / 2
    return {
        "mass": mass,
        "inertia": (along, across, across) if middle.position[0] else (across, across, along),
        "center_of_mass": middle.position,
        "shapes": [Capsule(radius, length, pose=middle)],
    }


def robot_arm(
    world: World,
    *,
    reach: float = 0.9,
    joints: int = 7,
    mass: float = 8.0,
    pose: Pose | None = None,
    name: str | None = None,
) -> Articulation:
    """An arm on a fixed base that points straight up, with position drives.

    Its `joints` links share `reach` [m] and `mass` [kg] equally. The hinges turn about z and about
    x by turns, and those about x stop at 2.4 rad either way. Gravity compensation is on, and each
    drive settles in about 0.3 s. The tip is the point (0, 0, reach / joints) of the last link.
    """
    joints = checks.whole("robot_arm", "joints", joints, most=_MOST_LINKS)
    length = checks.positive("robot_arm", "reach", reach) / joints
    each = checks.positive("robot_arm", "mass", mass) / joints
    height, rate, radius = 0.11, 4 / 0.3, min(0.04, 0.2 * length)
    with _kit("robot_arm", world, name, pose) as kit:
        pedestal = Cylinder(2 * radius, height, pose=Pose((0, 0, height / 2)))
        link = kit.root("base", kind="static", mass=2 * each, shapes=[pedestal])
        rod = _rod(each, length, radius, Pose((0.0, 0.0, length / 2)))
        for index in range(joints):
            carried, lever = (joints - index) * each, (joints - index) * length / 2
            inertia = carried * lever**2 / 1.5 + 0.01
            cap = 5.0 + 4 * 9.81 * carried * lever
            link = kit.hinged(
                link,
                (f"link{index + 1}", f"joint{index + 1}"),
                (0.0, 0.0, length if index else height),
                _X if index % 2 else _Z,
                rod,
                limits=(-2.4, 2.4) if index % 2 else None,
                damping=0.02,
                drive=Drive(inertia * rate**2, 2 * inertia * rate, target=0.0, max_force=cap),
            )
        arm = kit.finish()
        arm.gravity_compensation = True
        return arm


def quadruped(world: World, *, pose: Pose | None = None, name: str | None = None) -> Articulation:
    """A 13.4 kg robot on a floating base that faces +x, with its feet on the plane z = 0.

    Its legs are front left, front right, rear left and rear right. Each has a joint for abduction,
    the hip and the knee, whose drives hold the stance.
    """
    segment, foot, bend, drop = 0.25, 0.039, 0.45, 0.075
    height = drop + 2 * segment * math.cos(bend) + foot
    limb = Capsule(0.03, segment, pose=Pose((0, 0, -segment / 2)), friction=0.9)
    sole = Sphere(foot, pose=Pose((0, 0, -segment)), friction=1.2)
    shoulder, forward = Sphere(0.04), (0.0, -1.0, 0.0)
    leg = (  # the link and its joint; mass [kg] and shapes; axis, limits, stance, stiffness
        ("shoulder", "abduction", 0.35, [shoulder], _X, (-0.6, 0.6), 0.0, 60.0),
        ("thigh", "hip", 0.6, [limb], forward, (-1.2, 1.2), bend, 70.0),
        ("shin", "knee", 0.4, [limb, sole], forward, (-2.2, -0.05), -2 * bend, 70.0),
    )
    with _kit("quadruped", world, name, pose) as kit:
        box = Box((0.5, 0.25, 0.15))
        torso = kit.root("torso", (0.0, 0.0, height), mass=8.0, shapes=[box])
        for (end, x), (side, y) in product(
            (("front", 0.2), ("rear", -0.2)), (("left", 0.125), ("right", -0.125))
        ):
            link, points = torso, ((x, y, -drop), (0.0, 0.0, 0.0), (0.0, 0.0, -segment))
            for at, (part, joint, mass, shapes, axis, limits, stance, k) in zip(
                points, leg, strict=True
            ):
                names = (f"{end}_{side}_{part}", f"{end}_{side}_{joint}")
                drive = Drive(k, 3.0, target=stance, max_force=40.0)
                body = {"mass": mass, "shapes": shapes}
                link = kit.hinged(link, names, at, axis, body, limits=limits, drive=drive)
        robot = kit.finish()
        robot.q = robot.targets
        return robot


def chain(
    world: World,
    *,
    links: int = 16,
    end_mass: float | None = None,
    length: float = 0.25,
    mass: float = 1.0,
    pose: Pose | None = None,
    name: str | None = None,
) -> Articulation:
    """A passive chain that lies along +x from a fixed point, with hinges about y.

    Each link has `length` [m] and `mass` [kg], but the last has `end_mass` if that is given.
    """
    links = checks.whole("chain", "links", links, most=_MOST_LINKS)
    length, mass = (
        checks.positive("chain", "length", length),
        checks.positive("chain", "mass", mass),
    )
    end = mass if end_mass is None else checks.positive("chain", "end_mass", end_mass)
    middle = Pose((length / 2, 0.0, 0.0), _Z_TO_X)
    rod, last = (_rod(each, length, 0.08 * length, middle) for each in (mass, end))
    with _kit("chain", world, name, pose) as kit:
        link = kit.root("anchor", kind="static")
        for number in range(1, links + 1):
            names, at = (f"link{number}", f"joint{number}"), (length * (number > 1), 0.0, 0.0)
            link = kit.hinged(link, names, at, _Y, rod if number < links else last)
        return kit.finish()
