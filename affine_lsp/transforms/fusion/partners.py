"""Finds the loops that one is likely to be fused with."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from affine_lsp.ir.document import Document
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_near
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.domains import domain_of, is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.function.precedence import covers, may_precede
from affine_lsp.transforms.fusion.pairs import (
    Pair,
    is_too_large,
    may_merge_completely,
)
from affine_lsp.transforms.fusion.verdicts import MAX_PAIR_ACCESSES, FusionVerdict, verdict_on

_MAX_NESTS_BACK = 12
_MAX_PARTNERS = 4


@dataclass(frozen=True, slots=True)
class Partners:
    """Lists the earlier loops of one block that a loop might fuse with, the nearest first."""

    producers: tuple[Op, ...] = ()
    siblings: tuple[Op, ...] = ()

    def wanted(self, consumer: Op) -> tuple[Op, ...]:
        mode = consumer.scope.document.settings.fusion.mode
        return self.producers * (mode != "sibling") + self.siblings * (mode != "producer")


def can_fuse(op: Op) -> bool:
    return is_affine_loop(op) and not has_problems(op)


def _partners_through(own: Access, consumer: Op) -> Iterator[tuple[Op, bool]]:
    """Finds earlier loops that touch the access's buffer, and says which produce for it."""
    block, outer = consumer.block, len(domain_of(consumer).levels)
    start = block.parent.start if block.parent else 0
    earlier = access_index_near(own, start, consumer.end).before(own, consumer.start)
    nests = groupby(earlier, lambda access: access.op.ancestor_in(block))
    writers = 0
    for nest, group in islice(nests, _MAX_NESTS_BACK):
        if nest is None or writers == _MAX_PARTNERS:
            return
        accesses = [access for access in group if access.buffer == own.buffer]
        if not can_fuse(nest):
            continue
        if writes := [a for a in accesses if a.writes and may_precede(a, own, outer)]:
            writers += 1
            yield nest, not own.writes
            if any(covers(write, own, outer) for write in writes):
                return
        elif not own.writes and any(not access.writes for access in accesses):
            yield nest, False


@memoized
def partners_of(consumer: Op) -> Partners:
    is_first = consumer.offset and not any(
        map(is_affine_loop, consumer.block.neighbours(consumer, -1))
    )
    if is_first or not can_fuse(consumer):
        return Partners()
    producers, siblings = set[Op](), set[Op]()
    named = [access for access in accesses_in(consumer) if access.memref and not access.is_dealloc]
    with budget(PROOF):
        for own in named[:MAX_PAIR_ACCESSES]:
            for nest, produces in _partners_through(own, consumer):
                (producers if produces else siblings).add(nest)

    def nearest(ops: set[Op]) -> tuple[Op, ...]:
        return tuple(sorted(ops, key=lambda op: -op.start)[:_MAX_PARTNERS])

    return Partners(nearest(producers), nearest(siblings - producers))


def verdicts_for(consumer: Op) -> Iterator[FusionVerdict]:
    """Judges the pairs that the fusion mode is after, those with a producer first."""
    partners = partners_of(consumer)
    for partner in partners.wanted(consumer):
        verdict = verdict_on(partner, consumer)
        is_wanted = partner in partners.producers or not verdict.is_producer
        if is_wanted and not verdict.is_far_apart:
            yield verdict


def paying_verdict(
    consumer: Op, explains: bool, only_merging: bool = False
) -> FusionVerdict | None:
    """Returns the first preferred one of `verdicts_for`, and skips pairs that cannot be."""
    partners = partners_of(consumer)
    for partner in partners.wanted(consumer):
        pair = Pair(partner, consumer)
        if only_merging and not may_merge_completely(pair):
            return None
        if not is_too_large(pair):
            verdict = verdict_on(partner, consumer, explains)
            if verdict.preferred and (partner in partners.producers or not verdict.is_producer):
                return verdict
    return None


def verdicts_in(document: Document) -> Iterator[FusionVerdict]:
    loops = (op for top in document.nests() for op in top.walk() if is_affine_loop(op))
    return (verdict for loop in loops for verdict in verdicts_for(loop))


def takers_of(producer: Op) -> list[Op]:
    """Returns the next loops that touch what this one does."""
    block, found = producer.block, set[Op]()
    end = block.parent.end if block.parent else len(producer.scope.document.text)
    for access in accesses_in(producer)[:MAX_PAIR_ACCESSES]:
        later = access_index_near(access, producer.start, end).between(access, producer.end, end)
        nests = (nest for nest, _ in groupby(later, lambda other: other.op.ancestor_in(block)))
        found.update(nest for nest in islice(nests, _MAX_PARTNERS) if nest and can_fuse(nest))
    return sorted(found, key=lambda op: op.start)[:_MAX_PARTNERS]


def likely_verdicts(loop: Op) -> list[FusionVerdict]:
    """Judges the loop with its partners on either side and its neighbours, in any mode."""
    if not can_fuse(loop):
        return []
    partners = partners_of(loop)
    pairs = [(other, loop) for other in (*partners.producers, *partners.siblings)]
    for taker in takers_of(loop):
        theirs = partners_of(taker)
        pairs += [(loop, taker)] * (loop in (*theirs.producers, *theirs.siblings))
    for step in (-1, 1):
        near = islice(loop.block.neighbours(loop, step), _MAX_NESTS_BACK)
        if other := next(filter(can_fuse, near), None):
            pairs.append((other, loop) if step < 0 else (loop, other))
    return [verdict_on(*pair) for pair in dict.fromkeys(pairs)]
