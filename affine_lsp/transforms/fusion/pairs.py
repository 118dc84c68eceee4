"""Describes two loops of one block, and what can be said of fusing them without a scop."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from affine_lsp.ir.memo import Memo
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.work import trips_between

# A larger body outgrows registers and caches, and is no longer an edit that one can review.
MAX_FUSED_ACCESSES = 32
# This limit holds where no inner loop is left, as forwarding then removes most.
MAX_MERGED_ACCESSES = 128
# An unrolled nest with more has been sized to fill the registers by itself.
_MAX_UNROLLED_ACCESSES = 12


def own_levels(loop: Op) -> tuple[Level, ...]:
    return tuple(level for level in body_domain(loop).levels if level.loop is loop)


class Pair(NamedTuple):
    """The earlier loop is called the producer even where it produces nothing for the later."""

    producer: Op
    consumer: Op

    @property
    def memo(self) -> Memo:
        return self.consumer.memo

    @property
    def unit(self) -> Unit:
        return self.consumer.unit

    @property
    def produced(self) -> Sequence[Access]:
        return accesses_in(self.producer)

    @property
    def consumed(self) -> Sequence[Access]:
        return accesses_in(self.consumer)

    @property
    def size(self) -> int:
        return len(self.produced) + len(self.consumed)


def _iteration_counts(access: Access, outer: int) -> list[int]:
    """Counts the iterations of the loops around the access, down to each depth."""
    dims, ranges = (level.dim for level in access.domain.levels[outer:]), access.domain.ranges
    return list(accumulate((trips_between(d.lower, d.upper, d.step, ranges) for d in dims), mul))


def may_merge_completely(pair: Pair) -> bool:
    """Guesses whether the consumer has enough loops, and no more iterations than the producer."""
    outer = len(domain_of(pair.consumer).levels)
    shallowest = min(pair.produced, key=lambda access: len(access.domain.levels), default=None)
    counts = _iteration_counts(shallowest, outer) if shallowest else []
    buffers = {access.buffer for access in pair.produced}
    dependents = (access for access in pair.consumed if access.buffer in buffers)
    return bool(counts) and any(counts[-1] in _iteration_counts(each, outer) for each in dependents)


def _is_unrolled(accesses: Sequence[Access], outer: int) -> bool:
    """Tells whether there are many accesses, in a loop with a step that starts no inner loop."""
    if len(accesses) <= _MAX_UNROLLED_ACCESSES:
        return False
    levels = {level for access in accesses for level in access.domain.levels[outer:]}
    starts = {atom for level in levels for bound in level.dim.lower for atom in bound.variables()}
    return any(level.dim.step.const > 1 and level.variable not in starts for level in levels)


def is_too_large(pair: Pair) -> bool:
    size, outer = pair.size, len(domain_of(pair.consumer).levels)
    if _is_unrolled(pair.produced, outer) or _is_unrolled(pair.consumed, outer):
        return True
    if size <= MAX_FUSED_ACCESSES:
        return False
    is_flat = len({access.domain.levels for access in pair.produced}) == 1
    return size > MAX_MERGED_ACCESSES or not (is_flat and may_merge_completely(pair))
