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
from linkwork.kernels.records.query import GIVEN_Q, GIVEN_QD, Query, Refusal, Request
from linkwork.kernels.records.tree import Dof, Link, Segment

LARGEST_KEPT_MATRIX = 512  # dofs
UNFIT = -1
_set_writable: Any = np.ndarray.setflags  # its keyword, which the stubs ask for, is slow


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
        q, qd, vector, answer = np.zeros(nq), np.zeros(n), np.zeros(n), np.zeros(6 * n)
        for name, table in (("q", q), ("qd", qd), ("vector", vector), ("answer", answer)):
            self._record[name] = span(table)
        # A memoryview takes only floats of the right shape, and copies faster than NumPy.
        self._q: Any = q.data
        self._qd: Any = qd.data
        self.vector = vector
        self._vector: Any = vector.data
        self._answer = answer
        self._ways: dict[int, tuple[Any, Rows | None]] = {}  # a request's stage and its answer
        self._held: object = None

    def _way(self, request: Request) -> tuple[Any, Rows | None]:
        n, answer, stage = self.ndofs, None, "ask_tree"
        if request == Request.MASS_MATRIX:
            answer = np.zeros((n, n))
            self._record["matrix"] = span(answer.reshape(-1))
        elif request == Request.JACOBIAN:
            answer = self._answer.reshape(6, n)
        elif request in (Request.GRAVITY, Request.INVERSE, Request.FORWARD):
            answer = self._answer[:n]
        elif request in (Request.INTEGRATE, Request.TARGETS, Request.SEARCH):
            answer = self._answer[: self.nq]
            stage = "solve_ik" if request == Request.SEARCH else stage
        else:
            stage = "edit_tree"
        way = stages.load([stage])[stage].call, answer
        if request != Request.MASS_MATRIX or n <= LARGEST_KEPT_MATRIX:
            self._ways[request] = way
        return way

    def run(self, request: Request, q: Any = None, qd: Any = None, vector: Any = None) -> Any:
        """Gives the answer, if the request has one, as a read-only copy.

        A call costs about as much as its kernel, so this is written out flat.
        """
        query, given = self.query, 0
        self._lock.acquire()
        try:
            call, answer = self._ways.get(request) or self._way(request)
            try:
                if q is not None:
                    self._q[:], given = q, GIVEN_Q
                if qd is not None:
                    self._qd[:], given = qd, given + GIVEN_QD
                if vector is not None:
                    self._vector[:] = vector
            except (TypeError, ValueError, RuntimeError):
                raise RefusedError(Refusal.NONE, UNFIT) from None
            query.request, query.given = request, given
            if error := call(self.address):
                raise exception(error)
            if query.refusal:
                raise RefusedError(query.refusal, query.culprit)
            if answer is not None:
                answer = answer.copy()
                _set_writable(answer, False)
            return answer
        finally:
            self._lock.release()

    def choose_search(self, address: int, owner: object) -> None:
        """Say which `Search` the request SEARCH runs. `owner` keeps its tables alive."""
        if owner is not self._held:
            with self._lock:
                self._record["search"], self._held = address, owner
