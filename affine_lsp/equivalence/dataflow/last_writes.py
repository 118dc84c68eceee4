"""Finds the last write before each iteration of a read, as in Feautrier's array dataflow analysis.

isl's own `compute_flow` compares every two writes, in one step. A jammed nest has dozens of writes
to one buffer, so here they are taken latest first, and the search ends once each iteration has one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.extremes import lexmax
from affine_lsp.polyhedral.sets.points import function_of


@dataclass(frozen=True, eq=False)
class Timed:
    """Describes an access, with the cells that it touches and the time at which it runs."""

    relation: isl.Map
    time: tuple[Expr, ...]  # Positions in the text and counters take turns in it.


def _levels(read: Timed, write: Timed) -> Iterator[tuple[int, int]]:
    """Yields each index at which their times may first differ, with the write's position if any."""
    for k, (own, other) in enumerate(zip(read.time, write.time)):
        if k % 2:
            yield k, 0
        elif own != other:
            yield from [(k, other.const)] * (other.const < own.const)
            return


def _earlier(pairs: isl.Map, level: int) -> isl.Map:
    """Returns the pairs of a read and a write whose times first differ at this index."""
    depth = level // 2
    pairs = reduce(lambda pairs, k: pairs.equate(IN, k, OUT, k), range(depth), pairs)
    if level % 2 == 0:
        return pairs
    return pairs.order_gt(IN, depth, OUT, depth)


def _latest(candidates: dict[Timed, isl.Map], level: int) -> dict[Timed, isl.Map]:
    """Picks the last write for each read, among pairs whose times agree before this index."""
    length = max(len(write.time) for write in candidates)
    clocks = {
        write: function_of(
            (*write.time[level:], *[constant(0)] * (length - len(write.time))), pairs.dim(OUT)
        )
        for write, pairs in candidates.items()
    }
    times = (pairs.apply_range(clocks[write]) for write, pairs in candidates.items())
    last = lexmax(reduce(isl.Map.union, times))
    found = {}
    for write, pairs in candidates.items():
        next_step()
        found[write] = pairs.intersect(last.apply_range(clocks[write].reverse()))
    return found


def last_writes(read: Timed, writes: Sequence[Timed]) -> tuple[dict[Timed, isl.Map], isl.Set]:
    """Maps the read's iterations to each write's, and also returns those that have no write."""
    by_level = defaultdict[tuple[int, int], list[Timed]](list)
    for write in writes:
        for rank in _levels(read, write):
            by_level[rank].append(write)
    rest, found = read.relation.domain(), dict[Timed, isl.Map]()
    meetings = dict[Timed, isl.Map | None]()
    for (level, _), group in sorted(by_level.items(), reverse=True):
        candidates = {}
        for write in group:
            if write not in meetings:
                pairs = read.relation.apply_range(write.relation.reverse())
                meetings[write] = None if pairs.is_empty() else pairs
            if (meeting := meetings[write]) is not None:
                pairs = _earlier(meeting, level).intersect_domain(rest)
                if not pairs.is_empty():
                    candidates[write] = pairs
        next_step()
        if not candidates:
            continue
        for write, pairs in _latest(candidates, level).items():
            if not pairs.is_empty():
                found[write] = (found[write].union(pairs) if write in found else pairs).coalesce()
        covered = reduce(isl.Set.union, (pairs.domain() for pairs in candidates.values()))
        rest = rest.subtract(covered.coalesce()).coalesce()
        next_step()
        if rest.is_empty():
            break
    return found, rest
