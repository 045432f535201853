"""The stage that finds the impulses of a cluster's joints and contacts, for half a substep.

The islands take the rounds of their own solves side by side. Whenever all have met their rows on
the pieces that their laws stand on, the contacts are solved with exactly those rows holding. Only
then may the laws move on, so a drive that a contact stalls is found to be at its cap.
"""

from linkwork.kernels.algebra.vectors import largest, norm
from linkwork.kernels.clusters.parties import add_blow, deal_blows, time_parties
from linkwork.kernels.clusters.points import (
    WILD_SWING,
    aim_points,
    fastest_swing,
    fit_points,
    forget_strands,
    measure_points,
    rate_to_meet,
)
from linkwork.kernels.clusters.responses import answer_with_rows, make_strands
from linkwork.kernels.clusters.strides import tell_mesh
from linkwork.kernels.contacts.cones import cone_mobility, misfit, sideways
from linkwork.kernels.contacts.points import TOUCHING
from linkwork.kernels.contacts.solve import EXACT
from linkwork.kernels.contacts.strands import rate_of
from linkwork.kernels.islands.resolve import (
    close_solve,
    ensure_factored,
    open_solve,
    relax_trees,
    start_rounds,
    take_round,
)
from linkwork.kernels.jit.declare import inline, kernel, part, run
from linkwork.kernels.records.cluster import Cluster, Member
from linkwork.kernels.records.island import Island, Mode, Verdict
from linkwork.kernels.records.mesh import Stride

AGAIN = 1e-3  # of the speed: the least error that is worth a second solve
SPARE_SOLVES = 4  # beyond one for each round in which laws moved
PATIENCE = 12  # such rounds, and one for every two laws, after which they are taken to cycle
ASTRAY = 10.0  # times the speed: impulses that leave such an error are no guess
# Over the cluster's mass: the speed by which a point yields to a new impulse. With joints, it has
# to outweigh the rounding of their response.
GIVE, JOINTED_GIVE = 1e-8, 1e-6
JAMMED = 3e-4  # of the speed: a point that yields by more asks for a motion that is not allowed
THROW = 0.25  # of a pair's size: the most that it may slide in a substep to undo an overlap
NEAR = 2.0  # times the largest error: a point that is closer to its goal is solved with the rest
ROUNDING = 1e-9  # of what the impulses would do to the bodies alone
CREEP = 1e-6  # of the smallest size in a substep


@kernel
def _largest_error(cluster: Cluster) -> float:
    worst, problem = 0.0, cluster.cones
    for index in range(len(cluster.points)):
        point, cone = cluster.points[index], problem.cones[index]
        if not point.open:
            cone.rate = rate_to_meet(cluster, point, cone)
            if cone.impulse.x > 0.0 or cone.rate.x < 0.0:
                mobility = cone_mobility(cone) if point.stranded else point.mobility
                worst = max(worst, misfit(cone.impulse, cone.rate, cone.friction, mobility))
    return worst


@inline
def _hardest_push(cluster: Cluster) -> float:
    """The largest speed that a first guess would give its bodies alone."""
    hardest = 0.0
    for point in cluster.points:
        hardest = max(hardest, 0.0 if point.open else point.mobility * point.guess.x)
    return hardest


@kernel
def _choose(cluster: Cluster, error: float, afresh: bool) -> None:
    """Give strands to the points that bear a load or may have to."""
    stale, problem, count = False, cluster.cones, 0
    for member in cluster.members:
        stale |= member.factorings != member.island.factorings
        member.factorings = member.island.factorings
    if stale:
        forget_strands(cluster)
    for index in range(len(cluster.points)):
        point, cone = cluster.points[index], problem.cones[index]
        if not point.open and (cone.impulse.x > 0.0 or cone.rate.x < NEAR * error):
            if not point.stranded:
                make_strands(cluster, index, cone)
            if afresh:
                cone.impulse = point.guess
            cone.rate = rate_to_meet(cluster, point, cone)
            cluster.choices[count] = index
            count += 1
    problem.chosen = part(cluster.choices, 0, count)


@kernel
def _find_jams(cluster: Cluster) -> bool:
    """The impulse of a jammed point is huge. That is how a law is found to be past its cap."""
    problem, found = cluster.cones, False
    for index in problem.chosen:
        point, cone = cluster.points[index], problem.cones[index]
        found |= (cone.impulse.x - point.guess.x) * problem.give > JAMMED * problem.speed
    problem.met, cluster.jammed = problem.met and not found, found
    return found


@kernel
def _ejects(cluster: Cluster) -> bool:
    """Whether undoing an overlap may be what throws a body sideways, as out of a thin wedge."""
    problem, pushing, thrown = cluster.cones, False, False
    for index in problem.chosen:
        point = cluster.points[index]
        pushing |= point.goal * cluster.h > TOUCHING * cluster.pairs[point.pair].size
    for index in part(problem.chosen, 0, len(problem.chosen) if pushing else 0):
        cone, size = problem.cones[index], cluster.pairs[cluster.points[index].pair].size
        thrown |= (
            sideways(rate_of(problem, cone)) - sideways(cone.rate)
        ) * cluster.h > THROW * size
    return thrown


@kernel
def _apply(cluster: Cluster) -> None:
    """Pass the change of the cones' impulses on to the bodies and their joints."""
    problem = cluster.cones
    for index in problem.chosen:
        point, cone = cluster.points[index], problem.cones[index]
        change, cone.applied = cone.impulse - cone.applied, cone.impulse
        if largest(change) > 0.0:
            add_blow(cluster, point, change @ cluster.pairs[point.pair].axes)
    deal_blows(cluster)
    for member in cluster.members:
        island = member.island
        if member.struck and not island.iterated:
            member.verdict, island.progress.fresh = Verdict.GOING, True
            island.progress.corrections = 0 if member.coarse else 1
            if member.coarse:
                island.progress.linear = True
            elif len(island.rows) > 0:
                answer_with_rows(cluster, member)
        member.struck = False


@kernel
def _meet_contacts(cluster: Cluster) -> bool:
    """Gives whether that changed any impulse."""
    measure_points(cluster)
    problem, error = cluster.cones, _largest_error(cluster)
    if cluster.solves == 0:
        problem.speed = max(problem.speed, error, ROUNDING / EXACT * _hardest_push(cluster))
        enough = 0.1 * EXACT * problem.speed
    else:
        enough = max(AGAIN * problem.speed, 2.0 * problem.error)
    if error <= enough:
        return False
    _choose(cluster, error, error > ASTRAY * problem.speed)
    run(cluster.solve_cones, problem)
    jammed = _find_jams(cluster)
    if cluster.mode == Mode.POSITION and not cluster.wedged and (jammed or _ejects(cluster)):
        cluster.wedged = True
        _choose(cluster, error, True)
        run(cluster.solve_cones, problem)
        _find_jams(cluster)
    cluster.solves += 1
    _apply(cluster)
    return True


@inline
def _is_balanced(member: Member) -> bool:
    """Whether its rows are met on the pieces that its laws stand on, to first order."""
    return member.verdict != Verdict.GOING or member.island.progress.corrections > 0


@inline
def _may_solve(cluster: Cluster) -> bool:
    balanced, allowed = True, 0
    for member in cluster.members:
        balanced &= _is_balanced(member)
        allowed += member.island.progress.rounds
    return balanced and cluster.solves < SPARE_SOLVES + allowed


@inline
def _end_cycles(island: Island) -> None:
    """With friction, no rule of pivoting is sure to end. Laws that cycle first stay on any wall
    that they reach, which adds no energy, and at last stay where they are."""
    progress, patience = island.progress, PATIENCE + len(island.laws) // 2
    progress.clinging, progress.frozen = (
        progress.rounds >= patience,
        progress.rounds >= 2 * patience,
    )


@inline
def _take_round(cluster: Cluster, island: Island) -> int:
    """A law that yields to a jam leaves huge impulses unopposed, until the contacts are solved."""
    _end_cycles(island)
    rounds, verdict = island.progress.rounds, take_round(island)
    if cluster.jammed and island.progress.rounds > rounds and len(island.stands) > 0:
        island.progress.linear = True
    return verdict


@kernel
def _iterate(cluster: Cluster) -> bool:
    while True:
        for member in cluster.members:
            if member.verdict == Verdict.GOING:
                relax_trees(member.island)
        if _may_solve(cluster) and _meet_contacts(cluster):
            continue
        balanced, settled = True, True
        for member in cluster.members:
            balanced &= _is_balanced(member)
        for index in range(len(cluster.members)):
            member = cluster.members[index]
            if member.verdict == Verdict.LAST:
                member.verdict = Verdict.MET
            elif member.verdict == Verdict.GOING and (balanced or not _is_balanced(member)):
                member.verdict = _take_round(cluster, member.island)
                if member.verdict == Verdict.LOST:
                    cluster.culprit = index
                    return False
            elif member.verdict == Verdict.GOING:  # it waits for the others
                member.island.progress.corrections = 1
            settled &= member.verdict == Verdict.MET
        if settled and balanced:
            return True


@kernel
def resolve_cluster(cluster: Cluster) -> None:
    problem, h, jointed = cluster.cones, cluster.h, False
    for member in cluster.members:
        jointed |= len(member.island.joints) > 0
        if not member.island.iterated:
            member.island.sweep = cluster.sweep
            open_solve(member.island)
            ensure_factored(member.island)
    if cluster.mode == Mode.POSITION:
        aim_points(cluster)
    elif cluster.sweep == 0:
        fit_points(cluster)
    for member in cluster.members:
        member.struck = False
        member.verdict = Verdict.MET if member.island.iterated else Verdict.GOING
        if not member.island.iterated:
            start_rounds(member.island)
        elif cluster.sweep == 0:
            tell_mesh(cluster, member, Stride.AIM if cluster.mode == Mode.POSITION else Stride.FIT)
    problem.speed = norm(cluster.world.gravity) * h / 2 + CREEP * cluster.size / h
    problem.give, cluster.jammed = (JOINTED_GIVE if jointed else GIVE) / cluster.mass, False
    problem.error, cluster.solves, cluster.culprit = 0.0, 0, 0
    cluster.converged = _iterate(cluster)
    if cluster.mode == Mode.POSITION and cluster.converged:
        time_parties(cluster, False)
        swing = fastest_swing(cluster)
        if not swing * h <= WILD_SWING:
            cluster.haste = max(cluster.haste, swing)
            cluster.converged = False
    cluster.exact = problem.met or cluster.solves == 0
    for member in cluster.members:
        if not member.island.iterated:
            member.island.converged = cluster.converged or cluster.mode == Mode.VELOCITY
            close_solve(member.island)
