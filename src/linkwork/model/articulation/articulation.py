"""A tree of reduced joints, and how to make it reach for a pose."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.kernels.algebra.vectors import ZERO
from linkwork.kernels.engine.searches import SearchMemory
from linkwork.kernels.records.query import Request
from linkwork.kernels.records.world import DriveKind
from linkwork.model import checks
from linkwork.model.articulation.actuators import Actuated
from linkwork.model.articulation.goals import checked_aim, refuse_open_loops
from linkwork.model.articulation.structure import Structure
from linkwork.model.bodies.body import Body
from linkwork.model.joints.joint import Joint
from linkwork.model.pose import Array, Orientation, Vector

if TYPE_CHECKING:
    from linkwork.kernels.engine.trees import Grove
    from linkwork.model.world import World

MOST_ITERATIONS = 10_000
MOST_RESTARTS = 10_000
MOST_KEPT_SEARCHES = 16
SEEDS = 2**31 - 2


class IKResult(NamedTuple):
    """What `Articulation.solve_ik` found.

    `q` is laid out as the articulation's. `converged` says that the errors, in m and rad over
    the directions asked for, are within the tolerances and that all loops and couplings hold.
    """

    q: Array
    converged: bool
    position_error: float
    orientation_error: float
    iterations: int


class Articulation(Actuated):
    """Bodies that reduced joints tie into a tree, simulated in the joints' coordinates.

    `World.articulate`, `World.articulations` and `Joint.articulation` give one. When a joint
    breaks or is removed, the part with the root stays this articulation.
    """

    __slots__ = ("_edition", "_searches")

    def __init__(self, world: World, grove: Grove) -> None:
        super().__init__(world, grove)
        self._searches: dict[tuple[int, frozenset[int] | None], SearchMemory] = {}
        self._edition = -1

    def _search(self, link: Body, joints: Any) -> SearchMemory:
        allowed = None if joints is None else self._dofs_of(joints)
        memory, engine = self._memory(), self._world._engine
        if self._edition != engine.edition or len(self._searches) > MOST_KEPT_SEARCHES:
            refuse_open_loops(self, self._bodies(memory.links["body"][1:]))
            self._searches, self._edition = {}, engine.edition
        if (key := (link._row, allowed)) not in self._searches:
            self._searches[key] = SearchMemory(engine, memory, [link._row], allowed)
        return self._searches[key]

    def _dofs_of(self, joints: Any) -> frozenset[int]:
        if not checks.is_collection(joints):
            raise checks.refusal(self, "joints", "a list of joints or of their names", joints)
        slices = [Structure._slices(self, joint)[1] for joint in joints]
        return frozenset(dof for part in slices for dof in range(part.start, part.stop))

    def solve_ik(
        self,
        body: Body | str,
        *,
        position: Vector | None = None,
        orientation: Orientation | None = None,
        point: Vector = ZERO,
        axes: Iterable[str] | None = None,
        joints: Iterable[Joint | Body | str] | None = None,
        q0: Vector | None = None,
        max_iterations: int = 100,
        damping: float = 0.0,
        tolerance: float | None = None,
        angle_tolerance: float = 1e-4,
        restarts: int = 50,
        seed: int = 0,
    ) -> IKResult:
        """Find a `q` that takes a link's `point` to `position` and its axes to `orientation`.

        It changes nothing, and keeps limits, couplings and loops. A goal out of reach gives the
        nearest pose that was found, with `converged` False.

        `axes` are the world directions that count, among dx, dy, dz, ax, ay and az. `joints` are
        those that may move, with whatever is coupled to them; a floating root is named by its
        body. The search starts at `q0`, by default `q`, and then from up to `restarts` poses
        drawn from `seed`, each for `max_iterations` at most. It chooses its own damping, and
        adds `damping`. `tolerance` [m] is by default 1e-4 of the chain's length.
        """
        link = self._link(body)
        aim = checked_aim(self, position, orientation, point, axes)
        search = self._search(link, joints)
        record = search.record
        record.max_iterations = checks.whole(
            self, "max_iterations", max_iterations, 1, MOST_ITERATIONS
        )
        record.restarts = checks.whole(self, "restarts", restarts, 0, MOST_RESTARTS)
        record.seed = 1 + (checks.whole(self, "seed", seed, 0) + 1) * 1_103_515_245 % SEEDS
        record.damping = checks.non_negative(self, "damping", damping)
        record.angle_tolerance = checks.positive(self, "angle_tolerance", angle_tolerance)
        record.tolerance = (
            0.0 if tolerance is None else checks.positive(self, "tolerance", tolerance)
        )
        search.aim(0, aim)
        self._memory().choose_search(search.address, search)
        q = self._run(Request.SEARCH, q0, None, None, "q0")
        goal = search.goals[0]
        return IKResult(q, record.converged, goal.miss, goal.angle_miss, record.iterations)

    def set_task_target(
        self,
        body: Body | str,
        *,
        position: Vector | None = None,
        orientation: Orientation | None = None,
        point: Vector = ZERO,
    ) -> None:
        """Steer a link's `point` to `position` and its axes to `orientation`, by the drives.

        Before each step, the targets of the `Drive`s that move the link are set one damped
        least-squares step ahead of the present pose. Each link can have one task target.
        """
        link, engine = self._link(body), self._world._engine
        aim = checked_aim(self, position, orientation, point, None)
        if link._row not in engine.aims:
            dofs = SearchMemory(engine, self._memory(), [link._row]).reaching
            axes = engine.axes.array[self._memory().dofs["options"][dofs]]
            if not ((axes["drive"] == DriveKind.SERVO) & (axes["servo"]["stiffness"] > 0.0)).any():
                raise ModelError(
                    f"{self}: a task target on {link} would do nothing, as no joint that moves it "
                    "has a Drive with stiffness. Give the joints one."
                )
        engine.set_aim(link._row, aim)

    def clear_task_target(self, body: Body | str) -> None:
        """Stop steering a link, if it has a task target. The drives keep their last targets."""
        row, engine = self._link(body)._row, self._world._engine
        if row in engine.aims:
            engine.set_aim(row, None)
