"""Estimates what a fusion costs and gains."""

from collections.abc import Sequence
from math import prod

from affine_lsp.polyhedral.scop import Loop, Result, Role, Scop, Statement
from affine_lsp.transforms.fusion.nests import Nests
from affine_lsp.transforms.fusion.proposals import Proposal
from affine_lsp.transforms.work import trips, trips_between, work


def _count(scop: Scop, loops: Sequence[Loop]) -> int:
    return prod(trips(scop, loop) for loop in loops)


def _fused_iterations(proposal: Proposal) -> int:
    """Counts how often the body of the producer's band would run."""
    scop, count = proposal.nests.scop, _count(proposal.nests.scop, proposal.fused_loops)
    for loop in proposal.inner_loops:
        extent = proposal.slice.extents.get(loop.variable) or loop
        count *= trips_between(extent.lower, extent.upper, loop.step, scop.intervals)
    return count


def _only_copies(scop: Scop, loop: Loop) -> bool:
    nodes = [scop.nodes[number] for number in loop.body]
    costly = [node for node in nodes if not (isinstance(node, Statement) and node.is_free)]
    roles = [node.role for node in costly if isinstance(node, Statement)]
    is_pair = len(costly) == 2 and roles == [Role.LOAD, Role.STORE]
    return is_pair and costly[1].operands[0] == Result(costly[0].number, 0)


def extra_compute(proposal: Proposal, keeps_producer: bool) -> float:
    """Returns the added work as a share of what the two loops do now. It needs no proof."""
    scop, innermost = proposal.nests.scop, proposal.nests.producer_band[-1]
    if not keeps_producer and not proposal.repeats:
        return 0.0
    if not proposal.inner_loops and _only_copies(scop, innermost):
        return 0.0  # Its load takes the place of the consumer's.
    # A copy's stores only hand values over, which a register can do.
    stores = {each.number for each in scop.statements_in(innermost.body) if each.role is Role.STORE}
    fused = _fused_iterations(proposal) * work(
        scop, innermost.body, stores if keeps_producer else ()
    )
    old = work(scop, scop.roots[:1])
    return max(fused - (0 if keeps_producer else old), 0) / max(work(scop, scop.roots), 1)


def is_hopeless(nests: Nests, fused_loops: Sequence[Loop], tolerance: float) -> bool:
    """Tells whether so many fused iterations must repeat too much work, or mostly idle."""
    scop, innermost = nests.scop, nests.producer_band[-1]
    fused, own = _count(scop, fused_loops), _count(scop, nests.producer_band)
    if fused <= own << len(fused_loops) or _only_copies(scop, innermost):
        return False
    extra = fused * work(scop, innermost.body) - work(scop, scop.roots[:1])
    return extra > tolerance * work(scop, scop.roots)


def only_wraps(proposal: Proposal) -> bool:
    """Tells whether the whole producer would still run before the consumer, in loops of one trip.

    Such a fusion still counts if a nest has several inner loops, which can then fuse with others.
    """
    nests = proposal.nests
    if _count(nests.scop, proposal.fused_loops) != 1 or not proposal.is_whole:
        return False
    return all(_count(nests.scop, band) > 1 for band in (proposal.inner_loops, nests.consumer_band))


def overlap(proposal: Proposal) -> float:
    """Returns the share of the fused iterations in which both nests have work."""
    if proposal.fills_consumer and not proposal.widens:
        return 1.0
    own, theirs = proposal.consumer_points, proposal.fused_points
    both, either = own & theirs, own | theirs
    if both.is_empty:
        return 0.0
    share = 1.0
    for fused_loop in proposal.fused_loops:
        part, whole = (points.range_of(fused_loop.variable.expr) for points in (both, either))
        if part and whole:
            share = min(share, (part[1] - part[0] + 1) / (whole[1] - whole[0] + 1))
    return share


def jumps_along(nests: Nests, loop: Loop, innermost: Loop) -> int:
    """Counts the accesses in the consumer's innermost loop that change rows with `loop`."""
    inside = (e for e in nests.consumed if innermost.variable in e.statement.domain.variables)
    rows = (events.cells[:-1] for events in inside)
    return sum(any(loop.variable in expr.variables() for expr in row) for row in rows)


def loses_parallelism(proposal: Proposal, keeps_producer: bool) -> bool:
    is_parallel = proposal.nests.producer.is_parallel and not keeps_producer
    return is_parallel and not proposal.fused_loops[0].is_parallel
