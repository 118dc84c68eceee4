"""Finds the conflicts that a new schedule reverses, or whose events it runs at the same time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import islpy as isl

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.copies import Copy, in_new_terms, in_old_terms
from affine_lsp.polyhedral.legality.places import RunPlace, follows_counters
from affine_lsp.polyhedral.legality.verdicts import Fault, Violation
from affine_lsp.polyhedral.model.events import conflicts_in_order
from affine_lsp.polyhedral.relations.access_relation import shared_depth, shared_length
from affine_lsp.polyhedral.relations.conflicts import (
    PairsByDepth,
    at_any_depth,
    depths_in_order,
    races,
    split_by_depth,
)
from affine_lsp.polyhedral.scop import Variable


def keeps_order(first: RunPlace, second: RunPlace) -> bool:
    """Tests quickly, without isl, whether two runs plainly keep the order that they have now."""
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
    """Tells whether two iterations of the band at `depth` are two of a parallel loop already."""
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
    """Finds a conflict in which `source` runs first now, and `sink` would."""
    conflicts = conflicts_in_order(source.old, sink.old)
    if conflicts is None:
        return None
    next_step()
    backwards = in_new_terms(conflicts, source, sink).reverse()

    def reversed_pairs() -> Iterator[PairsByDepth]:
        ends = sink.relation, source.relation
        return split_by_depth(backwards, shared_depth(*ends), depths_in_order(*ends))

    def find_pairs() -> isl.Map:
        return in_old_terms(at_any_depth(reversed_pairs()).reverse(), source, sink)

    return Violation(fault, source.old, sink.old, find_pairs) if any(reversed_pairs()) else None


def race(first: Copy, second: Copy, depth: int, fault: Fault = Fault.RACE) -> Violation | None:
    """Finds a conflict between two iterations of the band that has `depth` bands around it."""
    pairs = races(first.relation, second.relation, depth)
    if pairs is None:
        return None
    return Violation(fault, first.old, second.old, partial(in_old_terms, pairs, first, second))
