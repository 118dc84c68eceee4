"""Whether a new schedule reverses a conflict, or runs its two ends at the same time."""

from __future__ import annotations

from functools import partial

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.events import (
    Copy,
    conflicts_in_order,
    in_new_terms,
    in_old_terms,
    runs_earlier,
    same_cell,
    shared_length,
)
from affine_lsp.polyhedral.legality.places import (
    RunPlace,
    follows_counters,
)
from affine_lsp.polyhedral.legality.verdicts import (
    Fault,
    Violation,
)
from affine_lsp.polyhedral.scop import Variable
from affine_lsp.polyhedral.sets.expressions import IN, OUT


def keeps_order(first: RunPlace, second: RunPlace) -> bool:
    """A quick yes, without isl, where the two plainly run in the order that they have now."""
    shared = shared_length(first.bands, second.bands)
    if shared != shared_length(first.domain.variables, second.domain.variables):
        return False
    mine, theirs = (list(place.binding.values())[:shared] for place in (first, second))
    if mine != theirs or not follows_counters(first, shared):
        return False
    if first is second:
        return True
    above, below = sorted((first, second), key=lambda place: place.serial)
    return max(above.numbers) < min(below.numbers)


def were_concurrent(first: RunPlace, second: RunPlace, depth: int) -> bool:
    """Whether two iterations of the loop at `depth` are two of a loop that is parallel now."""
    counters = first.counters[: depth + 1]
    for (mine, value), theirs in zip(first.binding.items(), second.binding.items()):
        used = {atom for atom in value.variables() if isinstance(atom, Variable)}
        if (mine, value) != theirs or not used <= set(counters):
            return False
        if counters[-1] in used:
            assert isinstance(mine, Variable)
            is_linear = counters[-1] not in (value - counters[-1].expr).variables()
            return is_linear and first.scop.loop(mine.loop).is_parallel
    return False


def reversal(source: Copy, sink: Copy, fault: Fault = Fault.REVERSED) -> Violation | None:
    before = conflicts_in_order(source.old, sink.old)
    if before is None:
        return None
    next_step()
    pairs = in_new_terms(before, source, sink).intersect(runs_earlier(sink, source).reverse())
    if pairs.is_empty():
        return None
    return Violation(fault, source.old, sink.old, partial(in_old_terms, pairs, source, sink))


def race(first: Copy, second: Copy, depth: int) -> Violation | None:
    """Between two iterations of the loop that has `depth` loops around it."""
    next_step()
    pairs = in_new_terms(same_cell(first.old, second.old), first, second)
    for k in range(depth):
        pairs = pairs.equate(IN, k, OUT, k)
    pairs = pairs.order_lt(IN, depth, OUT, depth)
    if pairs.is_empty():
        return None
    return Violation(Fault.RACE, first.old, second.old, partial(in_old_terms, pairs, first, second))
