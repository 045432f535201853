"""Adds a described robot to a world: all of it, or nothing."""

import math
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linkwork.formats.loaded import Loaded
from linkwork.formats.robots.description import (
    Actuation,
    Anchor,
    Gearing,
    Key,
    Link,
    Mount,
    Robot,
)
from linkwork.kernels.algebra.rotations import Frame, Quat, inverse, normalised, rotate
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.model import checks
from linkwork.model.articulation.actuators import Control, assign_controls
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.keyframe import Keyframe
from linkwork.model.bodies.body import Body
from linkwork.model.collision.table import Rule
from linkwork.model.forces.loads import Force
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.kinds import Revolute
from linkwork.model.pose import Pose
from linkwork.model.world import World


class Builder:
    """`pose` places the file's world, and `prefix` comes before each name."""

    def __init__(self, world: World, robot: Robot, pose: Frame, prefix: str) -> None:
        self._world, self._robot, self._pose, self._prefix = world, robot, pose, prefix
        self._ground_shapes = world.ground.shapes
        self._frames: dict[Link | None, Frame] = {None: pose}
        self._bodies: dict[Link, Body] = {}
        self._joints: dict[Mount | Gearing, Joint] = {}
        self._closures: list[Joint] = []
        self._forces: list[Force] = []

    def check_names(self) -> None:
        robot, world = self._robot, self._world
        mounts = [link.mount for link in robot.links if link.mount]
        sections: tuple[tuple[str, Sequence[Any], Container[str]], ...] = (
            ("bodies", robot.links, world.bodies),
            ("joints", (*mounts, *robot.gearings, *robot.closures), world.joints),
            ("actuators", robot.actuations, world._articulations.controls),
        )
        for noun, things, taken in sections:
            for thing in things:
                if (name := self._prefix + thing.name) in taken:
                    raise thing.source.error(
                        f"the world already has {name!r} among its {noun}. Load the file with "
                        "another prefix."
                    )

    def build(self, main: Link | None) -> Loaded:
        """The articulation that it gives is the one of the link `main`."""
        robot, world = self._robot, self._world
        for link in robot.links:
            self._add_link(link)
        on_ground = [link.mount for link in robot.links if link.mount and not link.parent]
        if len(on_ground) > 1:
            world._engine.unite([self._joints[mount]._row for mount in on_ground])
        self._start_exactly()
        self._add_constraints()
        self._tune_springs()
        controls = [self._add_actuator(actuation) for actuation in robot.actuations]
        assign_controls(dict.fromkeys(controls, 0.0))
        self._add_contacts()
        articulation = self._articulation(main) if main else None
        if articulation and (name := self._prefix + robot.name) not in world.articulations:
            articulation.name = name
        joints = (*self._joints.values(), *self._closures)
        return Loaded(
            bodies={body.name: body for body in self._bodies.values()},
            joints={joint.name: joint for joint in joints},
            articulation=articulation,
            forces={force.name: force for force in self._forces},
            keyframes={name: self._keyframe(key, controls) for name, key in robot.keys.items()},
        )

    def _add_contacts(self) -> None:
        robot, world, pose = self._robot, self._world, Pose._of(self._pose)
        scenery = [replace(shape, pose=pose @ shape.pose) for shape in robot.scenery]
        if scenery:
            world.ground.shapes = (*world.ground.shapes, *scenery)
        for first, second, indices, friction in robot.contact_rules:
            a, b = (self._bodies[link] if link else world.ground for link in (first, second))
            if indices:
                ours, theirs = (link.shapes if link else scenery for link in (first, second))
                world._colliders.add_rule(
                    Rule(a, b, (ours[indices[0]], theirs[indices[1]]), friction)
                )
            else:
                world._colliders.exclude(a, b)
        if robot.self_collision:
            for arm in filter(None, {joint.articulation for joint in self._joints.values()}):
                arm.self_collision = True

    def undo(self) -> None:
        for body in reversed(self._bodies.values()):
            self._world.remove(body)
        if self._world.ground.shapes != self._ground_shapes:
            self._world.ground.shapes = self._ground_shapes

    def _articulation(self, link: Link) -> Articulation | None:
        grove = self._world._engine.grove_of_body(self._bodies[link]._row)
        return self._world._articulations.of_grove(grove) if grove else None

    def _end(self, anchor: Anchor) -> tuple[Body, Pose]:
        if anchor.link:
            return self._bodies[anchor.link], Pose._of(anchor.frame)
        return self._world.ground, Pose._of(self._pose @ anchor.frame)

    def _add_link(self, link: Link) -> None:
        mount, placement = link.mount, link.placement
        if mount and mount.start != mount.reference:
            moved = mount.frame @ mount.motion(mount.start - mount.reference)
            placement = placement @ moved @ inverse(mount.frame)
        position, orientation = self._frames[link.parent] @ placement
        self._frames[link] = frame = Frame(position, normalised(orientation))
        with link.source.blamed():
            self._bodies[link] = body = self._world.add_body(
                self._prefix + link.name,
                kind=link.kind,
                position=frame.position,
                orientation=frame.orientation,
                mass=link.mass.mass,
                inertia=link.mass.inertia.tolist(),
                center_of_mass=link.mass.center,
                shapes=link.shapes,
                _lenient=True,
            )
            if link.lift and link.kind == "dynamic":
                lift = self._world.gravity * (-link.lift * link.mass.mass)
                force = Force(body, lift, name=f"{body.name}_gravcomp")
                self._forces.append(self._world.add_force(force))
        if mount:
            with mount.source.blamed():
                self._add_mount(link, mount)

    def _add_mount(self, link: Link, mount: Mount) -> None:
        at_zero = link.placement @ mount.frame @ mount.motion(-mount.reference)
        parent, parent_frame = self._end(Anchor(link.parent, at_zero))
        joint = mount.kind(
            parent,
            self._bodies[link],
            parent_frame=parent_frame,
            child_frame=Pose._of(mount.frame),
            name=self._prefix + mount.name,
            softness=None,  # whatever the world's default is
            collide=mount.collide,
            **mount.options,
        )
        if mount.kind is Revolute:
            joint._restore(angles=(0.0, 0.0, mount.start))
        self._joints[mount] = self._world.add_joint(joint, reduced=True)

    def _start_exactly(self) -> None:
        """The coordinates were measured from the bodies' poses, and so carry their rounding."""
        arrays: dict[Articulation, Any] = {}
        for mount, joint in self._joints.items():
            if isinstance(mount, Mount) and mount.scalar and (arm := joint.articulation):
                if arm not in arrays:
                    arrays[arm] = arm.q.copy()
                arrays[arm][arm.q_slice(joint)] = mount.start
        with self._robot.source.blamed():
            for arm, q in arrays.items():
                arm.q = q

    def _add_constraints(self) -> None:
        for gearing in self._robot.gearings:
            with gearing.source.blamed():
                kind: Any = gearing.kind
                sides = self._joints[gearing.leader], self._joints[gearing.follower]
                joint = kind(*sides, name=self._prefix + gearing.name, **gearing.options)
                self._joints[gearing] = self._world.add_joint(joint)
        for name, source, kind, *anchors, enabled in self._robot.closures:
            (parent, parent_frame), (child, child_frame) = map(self._end, anchors)
            with source.blamed():
                frames = {"parent_frame": parent_frame, "child_frame": child_frame}
                joint = kind(parent, child, name=self._prefix + name, enabled=enabled, **frames)
                joint.collide = self._robot.self_collision
                self._closures.append(self._world.add_joint(joint))

    def _inertia(self, row: Mount | Gearing) -> float:
        """1 / (J M^-1 J'): what resists a coordinate while all others are free to give."""
        gears = {row: 1.0} if isinstance(row, Mount) else {row.follower: 1.0}
        if isinstance(row, Gearing):
            gears[row.leader] = -row.options["ratio"]
        rows: dict[Articulation, Any] = {}
        for mount, gear in gears.items():
            joint = self._joints[mount]
            arm = joint.articulation
            assert arm
            rows.setdefault(arm, np.zeros(arm.ndofs))[arm.qd_slice(joint)] = gear
        answers = (
            (j, arm.forward_dynamics(j) - arm.forward_dynamics(0 * j)) for arm, j in rows.items()
        )
        mobility = sum(float(j @ answer) for j, answer in answers)
        return 1.0 / checks.positive(row.source, "its response to a force", mobility)

    def _tune_springs(self) -> None:
        for mount, (time, ratio) in self._robot.tunings.items():
            with mount.source.blamed():
                joint, inertia = self._joints[mount], self._inertia(mount)
                joint.stiffness, joint.damping = inertia / (time * ratio) ** 2, 2 * inertia / time

    def _add_actuator(self, actuation: Actuation) -> Control:
        name, source, link, gears, law, ratio = actuation
        with source.blamed():
            if ratio:
                ((row, gear),) = gears.items()
                damping = 2 * ratio * math.sqrt(law.gain.x * self._inertia(row)) / abs(gear)
                law = law._replace(bias=law.bias._replace(z=-damping))
            taps = [(self._joints[row]._sole("an actuator"), gear) for row, gear in gears.items()]
            body = self._bodies[link or self._robot.links[0]]
            return Control(self._prefix + name, body, taps, law)

    def _keyframe(self, key: Key, controls: list[Control]) -> Keyframe:
        joints, roots = {}, {}
        for link, (position, velocity) in key.states.items():
            if len(position) == 7:
                # A free joint's coordinates count from where the file draws its body.
                outer = inverse(link.placement) if link.mount else self._pose
                at, turn = outer @ Frame(Vec3(*position[:3]), Quat(*position[3:]))
                linear, spin = (
                    rotate(outer.orientation, Vec3(*velocity[i : i + 3])) for i in (0, 3)
                )
                position, velocity = (*at, *turn), (*linear, *spin)
            if link.mount:
                joints[self._joints[link.mount]] = position, velocity
            elif link.kind != "static":
                roots[self._bodies[link]] = position, velocity
        return Keyframe(joints, roots, dict(zip(controls, key.controls, strict=True)))
