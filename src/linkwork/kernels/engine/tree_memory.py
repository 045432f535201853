"""One tree's tables, and the calls that run a stage on them."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from linkwork.kernels.engine import stages
from linkwork.kernels.engine.pool import views
from linkwork.kernels.engine.tree_plan import DOF_FIELDS, LINK_FIELDS, SEGMENT_FIELDS, Plan
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.jit.target import exception
from linkwork.kernels.records.query import Query, Refusal, Request
from linkwork.kernels.records.tree import Dof, Link, Segment

LARGEST_KEPT_MATRIX = 512  # dofs
UNFIT = -1


class RefusedError(Exception):
    """`culprit` is an index; or UNFIT if an array is not of floats, or not of the right length."""

    def __init__(self, refusal: int, culprit: int) -> None:
        self.refusal, self.culprit = Refusal(refusal), culprit


def _filled(cls: type, names: Sequence[str], rows: list[tuple[int, ...]]) -> Rows:
    table = allocate(cls, len(rows))
    for name, values in zip(names, zip(*rows, strict=True), strict=False):
        table[name] = values
    return table


def span(table: Rows) -> tuple[int, int]:
    """The value of a `Table` field that points to `table`."""
    return table.ctypes.data, len(table)


class TreeMemory:
    """Good for as long as the tree keeps its joints. The arrays are for the engine to write."""

    def __init__(self, plan: Plan, row: int, world_address: int, lock: threading.Lock) -> None:
        self.plan, self._lock = plan, lock
        self.nq, self.ndofs = nq, n = plan.nq, len(plan.dofs)
        self.links = _filled(Link, LINK_FIELDS, plan.links)
        self.segments = _filled(Segment, SEGMENT_FIELDS, plan.segments)
        self.dofs = _filled(Dof, DOF_FIELDS, plan.dofs)
        self.q, self.qd = np.zeros(nq), np.zeros(n)

        self._record = allocate(Query, 1)
        self._record["world"], self._record["tree"] = world_address, row
        self.query = views(Query, self._record)[0]
        self.address: int = self._record.ctypes.data
        self._search = self._record["search"]
        q, qd, vector, answer = np.zeros(nq), np.zeros(n), np.zeros(n), np.zeros(6 * n)
        for name, table in (("q", q), ("qd", qd), ("vector", vector), ("answer", answer)):
            self._record[name] = span(table)
        # A memoryview takes only floats of the right shape, and copies faster than NumPy.
        self._q: Any = q.data
        self._qd: Any = qd.data
        self.vector = vector
        self._vector: Any = vector.data
        self._answers = dict.fromkeys(
            (Request.GRAVITY, Request.INVERSE, Request.FORWARD), answer[:n]
        )
        self._answers |= dict.fromkeys((Request.INTEGRATE, Request.TARGETS), answer[:nq])
        self._answers[Request.JACOBIAN] = answer.reshape(6, n)
        self._calls: dict[str, Any] = {}

    def fill(self, request: int, q: Any, qd: Any, vector: Any) -> None:
        """Set up the query. The caller holds the lock."""
        query = self.query
        query.request, query.given_q, query.given_qd = request, q is not None, qd is not None
        try:
            if q is not None:
                self._q[:] = q
            if qd is not None:
                self._qd[:] = qd
            if vector is not None:
                self._vector[:] = vector
        except (TypeError, ValueError, RuntimeError):
            raise RefusedError(Refusal.NONE, UNFIT) from None

    def run(self, stage: str, address: int) -> None:
        """The caller holds the lock."""
        if not (call := self._calls.get(stage)):
            call = self._calls[stage] = stages.load([stage])[stage].call
        if error := call(address):
            raise exception(error)
        if self.query.refusal:
            raise RefusedError(self.query.refusal, self.query.culprit)

    def ask(self, request: Request, q: Any = None, qd: Any = None, vector: Any = None) -> Rows:
        """The answer, as a read-only copy."""
        with self._lock:
            self.fill(request, q, qd, vector)
            if (answer := self._answers.get(request)) is None:
                return self._first_matrix()
            self.run("ask_tree", self.address)
            answer = answer.copy()
        answer.setflags(False)
        return answer

    def _first_matrix(self) -> Rows:
        matrix = np.zeros((self.ndofs, self.ndofs))
        self._record["matrix"] = span(matrix.reshape(-1))
        if kept := self.ndofs <= LARGEST_KEPT_MATRIX:
            self._answers[Request.MASS_MATRIX] = matrix
        self.run("ask_tree", self.address)
        answer = matrix.copy() if kept else matrix
        answer.setflags(False)
        return answer

    def edit(self, request: Request, q: Any = None, qd: Any = None, vector: Any = None) -> None:
        with self._lock:
            self.fill(request, q, qd, vector)
            self.run("edit_tree", self.address)

    def solve(self, search: int, q0: Any) -> Rows:
        """Run the `Search` at this address, and give the q that it finds."""
        with self._lock:
            self.fill(Request.SEARCH, q0, None, None)
            self._search[0] = search
            self.run("solve_ik", self.address)
            answer = self._answers[Request.INTEGRATE].copy()
        answer.setflags(False)
        return answer
