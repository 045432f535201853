"""The stages that take a tree through one step, each lane in substeps of its own."""

import math

from linkwork.kernels.algebra.vectors import ZERO, norm
from linkwork.kernels.contacts.points import TOPPLE
from linkwork.kernels.jit.declare import Lanes, anywhere, inline, kernel, select, unless
from linkwork.kernels.realtime.advance import COUNTABLE_TURN, MOST_HALVINGS, MOST_SUBSTEPS
from linkwork.kernels.records.island import Failure
from linkwork.kernels.records.swift import Swift
from linkwork.kernels.swift.laws import set_gains
from linkwork.kernels.swift.pace import gauge, keep_pace, whole
from linkwork.kernels.swift.poses import locate
from linkwork.kernels.swift.substep import substep


@inline
def _start(swift: Swift) -> None:
    if not swift.placed:
        locate(swift)
    if not swift.tuned:
        set_gains(swift)
        if len(swift.sites) > 0:
            toppling = math.sqrt(norm(swift.gravity) / swift.smallest) / TOPPLE
            swift.wish = max(swift.wish, toppling)
    for tie in swift.ties:
        tie.on_leader = tie.on_follower = ZERO
    for grip in swift.grips:
        if grip.touched:
            grip.touched, grip.force = False, ZERO
    swift.failure = swift.substeps = swift.crowded = 0.0


@inline
def _survivors(swift: Swift, live: bool, sound: bool, failure: int) -> bool:
    swift.failure = select(unless(live, sound), failure, swift.failure)
    return live & sound


@kernel
def _cover(swift: Swift) -> None:
    live, dt, given = swift.live > 0.0, swift.dt, swift.given
    _start(swift)
    spin = gauge(swift)[0] if given > 0 else 0.0
    remaining, retry, planned, left = dt, 0.0, -1.0, 0.0
    swift.h = dt
    while True:
        need = max(swift.tempo.rate, swift.wish)
        if given > 0:
            need = max(given / dt, spin / COUNTABLE_TURN)
        rate = max(need, retry)
        live = _survivors(swift, live, rate * dt <= MOST_SUBSTEPS, Failure.TOO_FAST)
        patient = retry <= max(need, 1.0 / dt) * 2**MOST_HALVINGS
        live = _survivors(swift, live, patient & (swift.crowded == 0.0), Failure.NO_CONVERGENCE)
        if not anywhere(live):
            return
        count = whole(remaining * rate)
        anew = live & (rate != planned) & (count != left)
        left, swift.h = select(anew, count, left), select(anew, remaining / count, swift.h)
        planned, h = rate, swift.h
        taken = substep(swift, live)
        spin, tension = gauge(swift)
        live = _survivors(swift, live, tension < math.inf, Failure.NOT_FINITE)
        if given == 0:
            keep_pace(swift, taken & live, (spin, tension), retry > need)
        left, remaining = select(taken, left - 1.0, left), select(taken, remaining - h, remaining)
        retry = select(taken, retry / 1.5, 2.0 / h)
        swift.substeps += select(live, 1.0, 0.0)
        live &= left > 0.0
        if not anywhere(live):
            return


@kernel
def cover_one(swift: Swift) -> None:
    _cover(swift)


@kernel
def cover_pack(swift: Lanes[Swift]) -> None:
    _cover(swift)
