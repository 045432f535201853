"""The part of a world that owns its articulations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.engine.tree_memory import TreeMemory
from linkwork.kernels.engine.trees import Grove
from linkwork.model import checks
from linkwork.model.articulation import reducing
from linkwork.model.articulation.actuators import Control
from linkwork.model.articulation.articulation import Articulation
from linkwork.model.articulation.flat import FlatArticulation
from linkwork.model.articulation.spanning import is_dynamic, spanning_tree
from linkwork.model.articulation.structure import Structure
from linkwork.model.bodies.body import Body, checked_body
from linkwork.model.handles import Handle, Registry
from linkwork.model.joints.joint import Joint

if TYPE_CHECKING:
    from linkwork.model.world import World


class RootEffort(Handle):
    """The load that stands for the effort on a floating root. It goes with its body."""

    __slots__ = ("_body",)

    def __init__(self, body: Body) -> None:
        self._body, self._world, self._name = body, body._world, ""
        self._row = self._world._engine.add_load(body._row)
        body._link(self)

    def _remove(self) -> None:
        self._engine().remove_load(self._body._row, self._row)
        self._body._unlink(self)
        del self._world._articulations.root_efforts[self._body._row]
        super()._remove()


class ArticulationTable:
    def __init__(self, world: World) -> None:
        self._world, self._engine = world, world._engine
        self._named: Registry[Articulation] = Registry("articulation")
        self._by_grove: dict[Grove, Articulation] = {}
        self.root_efforts: dict[int, RootEffort] = {}  # by the body's row
        self.massless: dict[Body, None] = {}  # the dynamic bodies that have no mass
        self.controls: Registry[Control] = Registry("actuator")
        self.control_edition = 0  # rises when an articulation has to gather its actuators again
        self._engine.check_trees = self._check

    def _catch_up(self) -> None:
        self._engine.lay_out()
        for grove in self._engine.changed_groves:
            if grove in self._engine.groves and grove not in self._by_grove:
                kind = FlatArticulation if self._world._space.flat else Articulation
                self._by_grove[grove] = kind(self._world, grove)
                self._named._enter(self._by_grove[grove])
            elif grove not in self._engine.groves and grove in self._by_grove:
                self._named._leave(self._by_grove.pop(grove))
        self._engine.changed_groves.clear()

    @property
    def named(self) -> Registry[Articulation]:
        self._catch_up()
        return self._named

    def of_grove(self, grove: Grove) -> Articulation:
        self._catch_up()
        return self._by_grove[grove]

    def of_body(self, body: Body) -> Articulation:
        grove = self._engine.grove_of_body(body._row)
        assert grove
        return self.of_grove(grove)

    def rename(self, articulation: Structure, name: str) -> None:
        if name != articulation._name:
            self.named._check_free(name)
            articulation._name = name
            self._named._things = {thing._name: thing for thing in self._named._things.values()}

    def name_all(self, names: Mapping[Articulation, str]) -> None:
        """Put these last, in this order. One whose name is taken gets another."""
        for articulation in names:
            self.named._leave(articulation)
        for articulation, name in names.items():
            articulation._name = "" if name in self._named else name
            self._named._enter(articulation)

    def add_joint(self, joint: Joint, reduced: Any, kinematic: Any, reverse: bool = False) -> None:
        """With `reverse`, its child is to carry its parent."""
        world = self._world
        kinematic = checks.flag(joint, "kinematic", kinematic)
        reduced = kinematic if reduced is None else checks.flag(joint, "reduced", reduced)
        if kinematic and not reduced:
            raise ModelError(f"{joint}: only a reduced joint can be kinematic. Leave out reduced.")
        joint._check_addable(world)
        checked_body(joint, "parent", joint._parent)
        checked_body(joint, "child", joint._child)
        if reduced:
            reducing.check_kind(joint, kinematic)
        enters = reduced and joint.enabled
        reverse = enters and reducing.check_place(joint, strict=True, reverse=reverse)
        joint._reduced = reduced
        try:
            joint._add(world, world._joints.named)
        except ModelError:
            joint._reduced = False
            raise
        joint._tune().kinematic = kinematic
        if enters:
            reducing.attach(joint, reverse)

    def articulate(self, body: Body, name: str) -> Articulation:
        engine = self._engine
        root, tree = spanning_tree(body)
        if name and not any(joint.articulation is self.named.get(name, 0) for joint, _ in tree):
            self.named._check_free(name)
        for joint, outer in tree:
            if not joint._record().reduced:
                joint._reduced = True
                engine.attach(joint._row, reverse=outer is joint._parent)
        if not root._row:
            engine.unite([joint._row for joint, _ in tree])
        articulation = self.of_body(tree[0][1])
        self.rename(articulation, name or articulation.name)
        return articulation

    def root_effort(self, row: int) -> list[float]:
        self._drop_stray_efforts()
        if (effort := self.root_efforts.get(row)) is None:
            return [0.0] * 6
        wrench = self._engine.loads.records[effort._row].wrench
        return [*wrench.force, *wrench.torque]

    def set_root_effort(self, row: int, wrench: list[float]) -> None:
        if row not in self.root_efforts:
            if not any(wrench) or not (body := self._world._bodies.at_row(row)):
                return
            self.root_efforts[row] = RootEffort(body)
        load = self._engine.tune_load(self.root_efforts[row]._row)
        load.enabled, load.wrench = True, (tuple(wrench[:3]), tuple(wrench[3:]))

    def _drop_stray_efforts(self) -> None:
        branches = self._engine.branches
        for row, effort in list(self.root_efforts.items()):
            if row in branches.inboard or not branches.touch(row) or not is_dynamic(effort._body):
                effort._remove()

    def note_mass(self, body: Body, massless: bool) -> None:
        if massless:
            self.massless[body] = None
            self._engine.recheck()
        else:
            self.massless.pop(body, None)

    def _check(self) -> None:
        self._drop_stray_efforts()
        for _, error in self.mass_faults(self.massless):
            raise error

    def mass_faults(self, bodies: Iterable[Body]) -> Iterator[tuple[Body, ModelError]]:
        """Each body, of these or of their trees, that could move without moving any mass."""
        memories: dict[TreeMemory, None] = {}
        for body in filter(self.massless.__contains__, bodies):
            if self._engine.branches.touch(body._row):
                memories[self._engine.memory_of(body._row)] = None
            else:
                wanted = "> 0 kg outside an articulation"
                remedy = "Give it a mass, add its joints with reduced=True, or make it static."
                yield body, checks.refusal(body, "mass", wanted, 0.0, remedy)
        for memory in memories:
            if (row := _massless_leaf(memory)) and (leaf := self._world._bodies.at_row(row)):
                reason = "can move, but neither it nor anything that it carries has a mass"
                yield leaf, ModelError(f"{leaf} {reason}. Give it one, or weld it with Fixed.")


def _massless_leaf(memory: TreeMemory) -> int:
    """The body of a moving segment that carries no inertia, or 0."""
    segments, dofs = memory.segments[1:], memory.dofs
    inertial = memory.segments["massive"][dofs["segment"]]
    before = np.concatenate(([0], np.cumsum(inertial)))
    empty = before[segments["end"]] == before[segments["first"]]
    links = segments["link"][empty & ~dofs["kinematic"][segments["first"]]]
    return int(memory.links["body"][links[-1]]) if len(links) else 0
