"""What a fusion costs and gains."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import prod

from affine_lsp.editing.loops import attributes_of
from affine_lsp.ir.affine import Atom, Interval
from affine_lsp.ir.memory.domains import Level, body_domain, is_transparent, trip_count
from affine_lsp.ir.op_table import CONCURRENT, YIELDS, Effect, effect_of
from affine_lsp.ir.ops import Loop, LoopDim, Op
from affine_lsp.transforms.fusion.legality import Plan
from affine_lsp.transforms.fusion.pairs import Pair
from affine_lsp.transforms.fusion.schedules import Schedule, consumer_points

UNKNOWN_TRIPS = 1000  # for a loop whose length is a symbol
# A larger body outgrows registers and caches, and is no longer an edit that one can review.
MAX_FUSED_ACCESSES = 32
MAX_MERGED_ACCESSES = 128  # where no inner loop is left, and forwarding then removes most
_FREE = YIELDS | {"arith.constant", "affine.apply"}


def _trips(dim: LoopDim, ranges: Mapping[Atom, Interval]) -> int:
    if (exact := trip_count(dim)) is not None:
        return exact
    spans = ((upper - lower).interval(ranges) for upper in dim.upper for lower in dim.lower)
    longest = min((ends[1] for ends in spans if ends), default=None)
    return UNKNOWN_TRIPS if longest is None else max(-(-longest // max(dim.step.const, 1)), 0)


def _body_work(op: Op, skipped: Collection[Op] = ()) -> int:
    return sum(work(inner, skipped) for block in op.blocks() for inner in block.ops)


def work(op: Op, skipped: Collection[Op] = ()) -> int:
    """How many ops one run of it executes."""
    if isinstance(op.data, Loop) and is_transparent(op):
        domain = body_domain(op)
        trips = (_trips(level.dim, domain.ranges) for level in domain.levels if level.loop is op)
        return prod(trips) * _body_work(op, skipped)
    return (
        _body_work(op, skipped) if op.regions else int(op.name not in _FREE and op not in skipped)
    )


def _count(levels: Sequence[Level]) -> int:
    ranges = body_domain(levels[-1].loop).ranges
    return prod(_trips(level.dim, ranges) for level in levels)


def _iterations(schedule: Schedule, levels: Collection[Level]) -> int:
    ranges = body_domain(schedule.pair.producer_band[-1].loop).ranges | schedule.ranges
    return prod(_trips(schedule.dim_of(level), ranges) for level in levels)


def _only_copies(loop: Op) -> bool:
    ops = [op for op in loop.body.ops if op.name not in _FREE]
    is_pair = [effect_of(op) for op in ops] == [Effect.LOAD, Effect.STORE]
    return is_pair and ops[1].uses[0].value in ops[0].results


def extra_compute(schedule: Schedule, keeps_producer: bool) -> float:
    """As a share of what the two loops do now. It needs no proof, and so can spare one."""
    pair = schedule.pair
    if not keeps_producer and not schedule.repeats:
        return 0.0
    if not schedule.inner_levels and _only_copies(pair.producer_band[-1].loop):
        return 0.0  # its load takes the place of the consumer's
    # A copy's stores only hand values over, which a register can do.
    stores = {access.op for access in pair.produced if access.writes and access.is_transfer}
    body = _body_work(pair.producer_band[-1].loop, stores if keeps_producer else ())
    fused = _iterations(schedule, [*schedule.draft.levels, *schedule.inner_levels]) * body
    old = work(pair.producer)
    return max(fused - (0 if keeps_producer else old), 0) / max(old + work(pair.consumer), 1)


def is_hopeless(pair: Pair, levels: Sequence[Level], tolerance: float) -> bool:
    """Whether so many fused iterations must either repeat too much work or mostly go without."""
    body = pair.producer_band[-1].loop
    fused, own = _count(levels), _count(pair.producer_band)
    if fused <= own << len(levels) or _only_copies(body):
        return False
    old = work(pair.producer)
    return fused * _body_work(body) - old > tolerance * (old + work(pair.consumer))


def overlap(schedule: Schedule) -> float:
    """The share of the fused iterations in which both nests have work."""
    if not schedule.consumer_guard and not schedule.producer_guard:
        return 1.0
    own = consumer_points(schedule.pair, schedule.draft)
    theirs = schedule.points.over(own.variables)
    both, either = own & theirs, own | theirs
    if both.is_empty:
        return 0.0
    share = 1.0
    for level in schedule.draft.levels:
        part, whole = (points.range_of(level.variable.expr) for points in (both, either))
        if part and whole:
            share = min(share, (part[1] - part[0] + 1) / (whole[1] - whole[0] + 1))
    return share


@dataclass(frozen=True, slots=True)
class Attributes:
    merged: dict[Op, dict[str, str]]  # for the consumer's loops that gain some
    lost: tuple[tuple[str, str], ...]  # the producer's entry, and the consumer's that wins


def attributes_after(plan: Plan) -> Attributes:
    draft, merged, lost = plan.schedule.draft, dict[Op, dict[str, str]](), []
    staying = {level.loop for level in plan.schedule.inner_levels}
    for level in plan.pair.producer_band:
        if level.loop in staying or not (entries := attributes_of(level.loop)):
            continue
        staying.add(level.loop)
        atoms = set(draft.values[level.variable].variables())
        host = next(
            (v for v in reversed(draft.levels) if v.variable in atoms), draft.levels[-1]
        ).loop
        own = merged.get(host) or attributes_of(host)
        lost += [
            (entry, own[key]) for key, entry in entries.items() if own.get(key, entry) != entry
        ]
        if entries.keys() - own.keys():
            merged[host] = own | {key: entry for key, entry in entries.items() if key not in own}
    return Attributes(merged, tuple(lost))


def may_merge_completely(pair: Pair) -> bool:
    """A quick guess: the consumer has loops enough, and no more iterations than the producer."""
    band, hosts = pair.producer_band, pair.hosts
    if not band or not hosts:
        return False
    depths = range(1, len(hosts) + 1)
    return any(_count(hosts[:depth]) == _count(band) for depth in depths)


def is_too_large(pair: Pair) -> bool:
    size = len(pair.produced) + len(pair.consumed)
    if size <= MAX_FUSED_ACCESSES:
        return False
    loops = (level.loop for access in pair.produced for level in access.domain.levels)
    is_flat = len(set(loops)) <= len(pair.outer) + len(pair.producer_band)
    return size > MAX_MERGED_ACCESSES or not (is_flat and may_merge_completely(pair))


def loses_contiguity(plan: Plan) -> bool:
    """Whether an interchange makes more accesses jump between rows in the innermost loop."""
    old, new = plan.schedule.places, plan.schedule.draft.interchanged

    def jumps(level: Level) -> int:
        innermost = (a for a in plan.pair.consumed if a.domain.levels[-1] is old[-1])
        rows = ((access.subscripts or ())[:-1] for access in innermost)
        return sum(any(level.variable in expr.variables() for expr in row) for row in rows)

    return bool(new) and jumps(new[-1]) > jumps(old[-1])


def loses_parallelism(plan: Plan) -> bool:
    band, levels = plan.pair.producer_band, plan.schedule.draft.levels
    is_parallel = band[0].loop.name in CONCURRENT and not plan.keeps_producer
    return is_parallel and levels[0].loop.name not in CONCURRENT
