"""The front of a simulation. Each table belongs to a part behind it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import STILL, UNTURNED, Frame, Twist
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.engine import Engine, restoring
from linkwork.kernels.jit.door import MOST_STEPS
from linkwork.model import checks, planar, reports
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.table import ArticulationTable
from linkwork.model.bodies.body import KINDS, Body, checked_body
from linkwork.model.bodies.mass import Stated, checked_inertia, checked_mass
from linkwork.model.bodies.shapes import ALL_GROUPS, Shape, checked_shapes
from linkwork.model.bodies.table import BodyTable
from linkwork.model.collision import queries
from linkwork.model.collision.contacts import Contact, contacts_of
from linkwork.model.collision.table import ColliderTable
from linkwork.model.forces.loads import Load
from linkwork.model.forces.springs import Elastic
from linkwork.model.frames import make
from linkwork.model.handles import Handle, Registry, checked_name
from linkwork.model.joints.joint import Joint
from linkwork.model.joints.table import JointTable
from linkwork.model.pose import Array, Orientation, Pose, Spin, Vector, frozen
from linkwork.model.reports import Event
from linkwork.model.settings import JOINT_SOLVERS, Precise, Realtime, RunSettings
from linkwork.model.signals.table import Inputs, SignalTable
from linkwork.model.space import SPATIAL, Space
from linkwork.model.stepping import During, Stepper

if TYPE_CHECKING:
    from linkwork.model.forces.laws import Law
    from linkwork.model.results import Result
    from linkwork.model.signals.measures import Driver, Measure, Output
    from linkwork.model.signals.sensors import Sensor
    from linkwork.model.state.difference import Difference
    from linkwork.model.state.keeper import Keeper
    from linkwork.model.state.recording import Recording

J = TypeVar("J", bound=Joint)
F = TypeVar("F", bound=Elastic | Load)

_REALTIME = Realtime()


class World:
    """Bodies, the joints and forces between them, and their time. Units are SI and radians.

    `gravity` is in m/s^2. `joint_defaults` is a dict of `softness`, `limit_softness`, `tolerance`
    and `angle_tolerance`, for joints that are added later and do not state their own.
    """

    __slots__ = (
        "__weakref__",
        "_articulations",
        "_bodies",
        "_colliders",
        "_engine",
        "_events",
        "_forces",
        "_joints",
        "_keeper",
        "_origin",
        "_settings",
        "_signals",
        "_solver",
        "_stepper",
    )

    _DIMENSIONS: ClassVar[int] = 3
    _space: ClassVar[Space] = SPATIAL

    # Files and checks lie above the model, so the package hands them down.
    _formats: ClassVar[Callable[[], Any]]
    _view: ClassVar[Callable[[str], Any]]  # likewise, a module of the viewer
    _analysis: ClassVar[Callable[[], Any]]

    def __init__(
        self,
        *,
        gravity: Vector = (0.0, 0.0, -9.81),
        solver: Realtime | Precise = _REALTIME,
        joint_defaults: Mapping[str, Any] | None = None,
    ) -> None:
        self._furnish()
        self.gravity, self.solver, self.joint_defaults = gravity, solver, joint_defaults

    def _furnish(self) -> None:
        """Give it new and empty parts."""
        self._engine = Engine()
        self._stepper = Stepper(self)
        self._articulations = ArticulationTable(self)
        self._colliders = ColliderTable(self._engine)
        self._bodies = BodyTable(self)
        self._joints = JointTable(self._engine)
        self._forces: Registry[Elastic | Load | Law] = Registry("force")
        self._signals = SignalTable(self._engine)
        self._settings = RunSettings()
        # None while the engine's touches are all there is.
        self._events: Iterable[Event] | None = ()
        self._keeper: Keeper | None = None
        self._origin = ZERO

    @property
    def gravity(self) -> Array:
        """[m/s^2]."""
        return self._space.read(self._engine.world.gravity)

    @gravity.setter
    def gravity(self, value: Vector) -> None:
        self._engine.tune_world().gravity = self._space.vector("World", "gravity", value)

    @property
    def solver(self) -> Realtime | Precise:
        """The stepper and its settings. Assign a new one to change them."""
        return self._solver

    @solver.setter
    def solver(self, value: Realtime | Precise) -> None:
        if not isinstance(value, Realtime | Precise):
            raise checks.refusal("World", "solver", "a Realtime(...) or a Precise(...)", value)
        self._solver: Realtime | Precise = value
        self._engine.choose_scheme(value._scheme() if isinstance(value, Precise) else None)
        if isinstance(value, Precise):
            value = Realtime(joints="direct")
        self._engine.tune_world().substeps = value.substeps or 0
        self._engine.allow_sleep(value.sleep)
        self._engine.use_threads(value.threads)
        if self._engine.world.solver != JOINT_SOLVERS[value.joints]:
            self._engine.choose_solver(JOINT_SOLVERS[value.joints])

    @property
    def joint_defaults(self) -> Mapping[str, Any]:
        """Softness and tolerances for joints that are added later. Assign it whole."""
        return self._joints.defaults

    @joint_defaults.setter
    def joint_defaults(self, value: Mapping[str, Any] | None) -> None:
        self._joints.set_defaults(value)

    @property
    def ground(self) -> Body:
        """The static body whose frame is the world's. It is not among `bodies`."""
        return self._bodies.ground

    @property
    def bodies(self) -> Mapping[str, Body]:
        """By name, in the order in which they were added."""
        return self._bodies.named

    @property
    def joints(self) -> Mapping[str, Joint]:
        """By name, in the order in which they were added."""
        return self._joints.named

    @property
    def forces(self) -> Mapping[str, Elastic | Load | Law]:
        """By name, in the order in which they were added."""
        return self._forces

    @property
    def inputs(self) -> Inputs:
        """The numbers that a model file's formulas take from outside. Assign one by its name."""
        return self._signals.inputs

    @property
    def measures(self) -> Mapping[str, Measure]:
        """Those of its model files, by name. Each has a `value`."""
        return self._signals.measures

    @property
    def drivers(self) -> Mapping[str, Driver]:
        """Those of its model files, by name. Each has a `measure` and a `force`."""
        return self._signals.drivers

    @property
    def sensors(self) -> Mapping[str, Sensor]:
        """Those of its model files, by name."""
        return self._signals.sensors

    @property
    def outputs(self) -> Mapping[str, Output]:
        """Those of its model files, by name. Each has a `value`."""
        return self._signals.outputs

    @property
    def articulations(self) -> Mapping[str, Articulation]:
        """The trees that reduced joints make now, by name, oldest first."""
        return self._articulations.named

    def add_body(
        self,
        name: str | None = None,
        *,
        kind: str = "dynamic",
        position: Vector = ZERO,
        orientation: Orientation = UNTURNED,
        velocity: Vector = ZERO,
        angular_velocity: Spin = ZERO,
        mass: float | None = None,
        inertia: Spin | Sequence[Vector] | None = None,
        center_of_mass: Vector | None = None,
        shapes: Sequence[Shape] = (),
        **unknown: Any,
    ) -> Body:
        """Add a body. Each argument is also a property of the `Body`, which gives its units.

        Mass, inertia and mass centre that are left out come from the shapes. A mass with neither
        inertia nor shapes is a point mass. `mass=0` is for a link of an articulation.
        """
        body = self._bodies.new(checked_name("Body", name))
        lenient, space = unknown.pop("_lenient", False), self._space
        for key in unknown:
            raise checks.unknown_option(body, key, World.add_body.__kwdefaults__ or ())
        if orientation is not UNTURNED:
            orientation = space.turn(body, "orientation", orientation)
        frame = make(Frame, (space.vector(body, "position", position), orientation))
        twist = STILL
        if velocity is not ZERO or angular_velocity is not ZERO:
            spin = space.spin(body, "angular_velocity", angular_velocity)
            twist = Twist(space.vector(body, "velocity", velocity), spin)
        stated = Stated(
            checked_mass(body, mass),
            (planar.inertia if space.flat else checked_inertia)(body, inertia),
            None
            if center_of_mass is None
            else space.vector(body, "center_of_mass", center_of_mass),
            ()
            if type(shapes) is tuple and not shapes
            else checked_shapes(body, shapes, space.flat),
            lenient,
        )
        return self._bodies.add(
            body, checks.choice(body, "kind", kind, KINDS), frame, twist, stated
        )

    def add_joint(self, joint: J, *, reduced: bool | None = None, kinematic: bool = False) -> J:
        """Add a joint, and give it back.

        A `reduced` joint is simulated in its own coordinates, as part of an `Articulation`. It
        must not close a loop or give its child a second parent. A `kinematic` joint is reduced,
        and keeps the velocities that you assign, whatever acts on it.
        """
        if not isinstance(joint, Joint):
            remedy = "Springs and loads go to add_force."
            raise checks.refusal(
                "add_joint", "joint", "a joint, such as Revolute(...)", joint, remedy
            )
        if reduced is None and kinematic is False:
            joint._add(self, self._joints.named)
        else:
            self._articulations.add_joint(joint, reduced, kinematic)
        return joint

    def articulate(self, body: Body, *, name: str | None = None) -> Articulation:
        """Reduce a spanning tree of all that is jointed to `body`, and give it.

        The other joints close the loops. The root is the ground or another body that is not
        dynamic, if there is one to hang from, and otherwise floats.
        """
        if checked_body("articulate", "body", body)._world is not self:
            raise ModelError(f"{body} is in another world. Articulate it in that one.")
        return self._articulations.articulate(body, checked_name("articulate", name))

    def add_force(self, force: F) -> F:
        """Add a Spring, TorsionSpring, Bushing, Force or Torque, and give it back."""
        if not isinstance(force, Elastic | Load):
            wanted = "a Spring, TorsionSpring, Bushing, Force or Torque"
            raise checks.refusal("add_force", "force", wanted, force, "Joints go to add_joint.")
        force._add(self, self._forces)
        return force

    def remove(self, thing: Handle) -> None:
        """Remove a body with its joints and forces, a joint with its couplings, a force, an
        articulation with the links that it moves, or what `during` gave."""
        if not isinstance(thing, Handle):
            wanted = "a body, joint or force, such as world.bodies[name]"
            raise checks.refusal("remove", "thing", wanted, thing)
        if thing._engine() is not self._engine:
            raise ModelError(f"{thing} is in another world. Remove it from that one.")
        if thing is self.ground:
            raise ModelError("The ground cannot be removed. Remove the joints on it instead.")
        thing._remove()

    def step(self, dt: float, steps: int = 1) -> None:
        """Advance by exactly `dt` [s], `steps` times."""
        stepper = self._stepper
        done = None if stepper.watched else stepper.door(dt, steps)
        if done:
            self._events = None
            return
        if done is None:
            dt = checks.positive("step", "dt", dt)
            steps, report = checks.whole("step", "steps", steps, most=MOST_STEPS), None
            stepper.check_idle()
        else:
            steps, report = self._engine.leftover()
        events: list[Event] = []
        try:
            if done is not None:
                reports.deliver(self, report, events)
            self._advance(dt, steps, events)
        finally:
            self._events = events  # only now, so that callbacks see those of the step before

    def _advance(self, dt: float, steps: int, events: list[Event]) -> None:
        self._stepper.advance(dt, steps, events)

    def assemble(self) -> None:
        """Close violated joints and limits now, without adding speed or advancing the time."""
        self._stepper.check_idle()
        events: list[Event] = []
        self._events = events
        self._advance(0.0, 1, events)

    def solve_statics(self) -> None:
        """Close the joints, and bring the bodies to rest in a stable equilibrium near their pose.

        No time passes. Motions and motors hold their directions, and kinematic bodies stand. If
        there is no equilibrium, a `SimulationError` names a body and the world is unchanged.
        """
        from linkwork.model.statics import solve_statics

        solve_statics(self)

    def simulate(
        self,
        duration: float | None = None,
        *,
        step: float | None = None,
        output_step: float | None = None,
        channels: Sequence[str] | None = None,
    ) -> Result:
        """Advance by `duration` [s] in steps of `step` [s], and record a row every `output_step`.

        `channels` are names or patterns, by default all. What is left out comes from the file
        that the world was loaded from.
        """
        from linkwork.model.results import simulate

        self._stepper.check_idle()
        return simulate(self, duration, step=step, output_step=output_step, channels=channels)

    def during(self, start: float, end: float, callback: Callable[[float], object]) -> During:
        """Call `callback(t)` before each step that starts at a time `start <= t < end` [s].

        The callback may edit the world, but not step it. `remove` takes what this gives.
        """
        span = During(self, start, end, callback)
        self._stepper.spans[span] = None
        self._stepper.watch()
        return span

    @property
    def time(self) -> float:
        """[s]."""
        return float(self._engine.world.time)

    def _set_time(self, time: float) -> None:
        checked = checks.finite("World", "time", time)
        record = self._engine.tune_world()
        record.time, record.time_error = checked, 0.0

    @property
    def events(self) -> list[Event]:
        """What happened in the last call of `step` or `assemble`."""
        if self._events is None:
            self._events = reports.touches(self)
        return list(self._events)

    @property
    def contacts(self) -> list[Contact]:
        """The points at which bodies touched in the last step."""
        return contacts_of(self)

    @property
    def substeps(self) -> int:
        """The most substeps that any island took in the last step."""
        return self._engine.substeps

    @property
    def kinetic_energy(self) -> float:
        """[J]."""
        return float(self._engine.read_world().kinetic_energy)

    @property
    def potential_energy(self) -> float:
        """Of gravity, which is zero at the origin, and of springs [J]."""
        return float(self._engine.read_world().potential_energy)

    @property
    def energy(self) -> float:
        """Kinetic and potential energy together [J]."""
        return float(self._engine.read_world().energy)

    @property
    def poses(self) -> Array:
        """A row (x, y, z, qw, qx, qy, qz) for each of `bodies`, in their order.

        In 2D a row is (x, y, angle).
        """
        poses = self._bodies.poses()
        if not self._space.flat:
            return poses
        x, y, _, w, _, _, k = poses.T
        return frozen(np.column_stack((x, y, 2.0 * np.arctan2(np.where(w < 0.0, -k, k), abs(w)))))

    @property
    def degrees_of_freedom(self) -> int:
        """In the present pose, from the rank of the fixed directions."""
        return self._joints.rank()[0]

    @property
    def redundant_constraints(self) -> int:
        """How many fixed directions only repeat what others hold, in the present pose."""
        return self._joints.rank()[1]

    @property
    def redundant_joints(self) -> list[Joint]:
        """The joints that take part in such a repetition. Their reactions are not unique."""
        return self._joints.redundant()

    def check(self, result: Result | None = None) -> Any:
        """Look the model over, and give `Findings`: a list of `Finding`s. It changes nothing.

        They tell of its freedoms, its redundant joints and likely slips. With a run's `result`,
        they also hold that against the `checks` of the model's file.
        """
        self._stepper.check_idle()
        return World._analysis().check(self, result)

    def raycast(
        self,
        origin: Vector,
        direction: Vector,
        max_distance: float = inf,
        *,
        mask: int = ALL_GROUPS,
        ignore: Body | Iterable[Body] = (),
    ) -> queries.RayHit | None:
        """The first colliding shape that a ray enters within `max_distance` [m], or None.

        It passes out of a shape that it starts in, through the bodies in `ignore`, and through
        shapes whose `group` has no bit of `mask`. `direction` may have any length.
        """
        return queries.raycast(self, origin, direction, max_distance, mask, ignore)

    def overlap(
        self,
        shape: Shape,
        pose: Pose | None = None,
        *,
        mask: int = ALL_GROUPS,
        ignore: Body | Iterable[Body] = (),
    ) -> list[Body]:
        """The bodies whose colliding shapes overlap `shape`, as if that were on a body at `pose`.

        `mask` and `ignore` are as for `raycast`.
        """
        return queries.overlap(self, shape, pose, mask, ignore)

    def view(
        self,
        duration: float | None = None,
        *,
        step: float | None = None,
        export: str | os.PathLike[str] | None = None,
        port: int | None = None,
        browser: bool = True,
    ) -> None:
        """Run the world in a browser until Ctrl-C, or write a page that plays back to `export`.

        It plays for `duration` [s] in steps of `step` [s], and is then put back as it was. The page
        is served on `port`, to this computer alone, and opened unless `browser` is False.
        """
        self._stepper.check_idle()
        World._view("show").view(self, duration, step, export, port, browser)

    def load(self, path: str | os.PathLike[str], **options: Any) -> Any:
        """Add what a model file holds, and give it as a `Loaded`."""
        return World._formats().load_into(self, path, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a YAML file that loads to the same world."""
        World._formats().save(self, path)

    def _keep(self) -> Keeper:
        if not self._keeper:
            from linkwork.model.state.keeper import Keeper

            self._keeper = Keeper(self)
        return self._keeper

    def snapshot(self) -> bytes:
        """All of its model and its state, from which it goes on bit for bit. `during` callbacks
        are no part of that."""
        return self._keep().snapshot()

    def restore(self, data: bytes) -> None:
        """Become the world of a `snapshot`. Handles and `during` callbacks stay good.

        What was removed since is alive again, and what was added since is removed.
        """
        self._stepper.check_idle("restore")
        self._keep().restore(data)

    @classmethod
    def from_snapshot(cls, data: bytes) -> Self:
        """A new world from what `snapshot` gave."""
        from linkwork.model.state.keeper import open_snapshot

        return open_snapshot(cls, data)

    def fork(self) -> Self:
        """An independent copy, without the `during` callbacks. Find its things by name."""
        fork: Self = self._keep().fork()
        return fork

    def state_hash(self) -> int:
        """64 bits that change with anything in the model or the state, but not with `events`."""
        return self._keep().state_hash()

    def difference(self, other: World | bytes) -> Difference | None:
        """The first entity and field in which another world or a snapshot differs from this one.

        It is None just when their `state_hash` is the same.
        """
        from linkwork.model.state.difference import first_difference

        if not isinstance(other, World | bytes | bytearray | memoryview):
            raise checks.refusal("difference", "other", "a World or a snapshot", other)
        return first_difference(
            self, other if isinstance(other, World) else World.from_snapshot(other)
        )

    def region(self, lower: Vector, upper: Vector) -> Self:
        """An independent world of the whole islands that reach into a box [m].

        It also has what they touch or are jointed to, and moves as they would here.
        """
        from linkwork.model.state.region import region

        return region(self, lower, upper)

    def record(self) -> Recording:
        """Record every step and edit from now on. Use it as `with world.record() as recording:`."""
        from linkwork.model.state.recording import Recording

        return Recording(self)

    @property
    def origin(self) -> Array:
        """The sum of all that `shift_origin` was given [m]."""
        return self._space.show(self._origin)

    def shift_origin(self, offset: Vector) -> None:
        """Move the origin to `offset` [m], which is then subtracted from every position."""
        from linkwork.model.state.origin import shift_origin

        shift_origin(self, offset)

    def debug_data(self) -> dict[str, Any]:
        """Lists of its "bodies", "joints", "contacts" and "task_targets", as plain data to draw."""
        from linkwork.model.state.debug import debug_data

        return debug_data(self)

    def reset_warm_start(self) -> None:
        """Forget the joints' and contacts' last forces, from which the next step would start."""
        restoring.reset_warm_start(self._engine)

    def __reduce__(self) -> Any:
        return type(self).from_snapshot, (self.snapshot(),), getattr(self, "__dict__", None)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        from linkwork.model.state.copying import deep_copy

        return deep_copy(self, memo)

    def __repr__(self) -> str:
        return (
            f"<World{'2D' * self._space.flat} at t = {self.time:g} s: {len(self.bodies)} bodies, "
            f"{len(self.joints)} joints, {len(self.forces)} forces>"
        )
