"""Which events touch one cell, and which of them runs first."""

from collections.abc import Iterator

import islpy as isl

from affine_lsp.ir.accesses import Access, Doubt, are_apart
from affine_lsp.ir.buffers import Origin
from affine_lsp.ir.table import CONDITIONALS
from affine_lsp.polyhedral.expressions import IN, OUT
from affine_lsp.polyhedral.touches import Touch, touch_of


def shared_depth(first: Touch, second: Touch) -> int:
    """How many loops are around both."""
    depth, limit = 0, min(first.depth, second.depth)
    while depth < limit and first.variables[depth] is second.variables[depth]:
        depth += 1
    return depth


def same_iteration(pairs: isl.Map, depth: int) -> isl.Map:
    for k in range(depth):
        pairs = pairs.equate(IN, k, OUT, k)
    return pairs


def conflicts(first: Touch, second: Touch) -> isl.Map:
    """The pairs of events that may touch one cell. The two buffers are taken to alias."""
    buffer = first.access.buffer
    if buffer != second.access.buffer:
        return isl.Map.from_domain_and_range(first.events, second.events)
    if first.births != second.births:  # one of the two sees a choice made in a loop from outside
        return isl.Map.from_domain_and_range(first.events, second.events)
    pairs = first.relation.apply_range(second.relation.reverse())
    if first.births and buffer.origin is not Origin.LOCAL and first.cell_doubt:
        every = isl.Map.from_domain_and_range(first.events, second.events)
        pairs = pairs.union(every.subtract(same_iteration(every, first.births)))
    return pairs


def doubt_between(first: Touch, second: Touch) -> Doubt | None:
    differ = first.access.buffer != second.access.buffer
    return first.doubt or second.doubt or (Doubt.ALIAS if differ else None)


def _exclude_each_other(first: Access, second: Access) -> bool:
    if not (first.domain.vague and second.domain.vague):
        return False  # their domains say so
    inner = first.op
    for parent in first.op.ancestors():
        if parent.contains(second.op):
            return parent.name in CONDITIONALS and not second.op.ancestor_in(inner.block)
        inner = parent
    return False


def by_depth(first: Touch, second: Touch, outer: int = 0) -> Iterator[tuple[int, isl.Map]]:
    """The conflicts in which `first` runs earlier, by the depth that carries them.

    Only pairs within one iteration of the `outer` outermost loops count.
    """
    shared = shared_depth(first, second)
    is_above = first.position < second.position and not (
        first.anchor is second.anchor and _exclude_each_other(first.access, second.access)
    )
    if shared <= outer and not is_above:
        return
    pairs = conflicts(first, second)
    for k in range(shared):
        if pairs.plain_is_empty():
            return
        if k >= outer and not (carried := pairs.order_lt(IN, k, OUT, k)).is_empty():
            yield k + 1, carried
        pairs = pairs.equate(IN, k, OUT, k)
    if is_above and not pairs.is_empty():
        yield shared + 1, pairs


def ordered_conflicts(first: Touch, second: Touch, outer: int = 0) -> isl.Map | None:
    pairs = None
    for _, piece in by_depth(first, second, outer):
        pairs = piece if pairs is None else pairs.union(piece)
    return pairs


def covers(write: Touch, read: Touch, outer: int) -> bool:
    """Whether the write has been to every cell before the read comes."""
    pairs = None if write.cell_doubt else ordered_conflicts(write, read, outer)
    return pairs is not None and read.events.is_subset(pairs.range())


def may_precede(first: Access, second: Access, outer: int = 0) -> bool:
    """Whether `first` may touch a cell before `second` does. Their buffers must alias."""
    if first.buffer == second.buffer and are_apart(first, second):
        return False
    return next(by_depth(touch_of(first), touch_of(second), outer), None) is not None
