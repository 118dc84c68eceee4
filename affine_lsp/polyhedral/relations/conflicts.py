"""Finds the pairs of events that touch one cell, and which of the two runs first.

Such a pair is a *conflict*. Its *depth* is the number of outer counters that its events share: the
next loop carries it, and if they share all common loops, the order of the text decides.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce

import islpy as isl

from affine_lsp.polyhedral.budget import ANALYSIS, Question, Shared, next_step
from affine_lsp.polyhedral.relations.access_relation import AccessRelation, shared_depth
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.extremes import lexmax

PairsByDepth = tuple[int, isl.Map]

_FINDING_LATEST = Question(ANALYSIS.operations, step_scale=8)  # A `lexmax` is one long step.


def same_iteration(pairs: isl.Map, depth: int) -> isl.Map:
    """Keeps the pairs whose events share the `depth` outermost counters."""
    for k in range(depth):
        pairs = pairs.equate(IN, k, OUT, k)
    return pairs


def outer_pairs(pairs: isl.Map, depth: int) -> isl.Map:
    """Projects both events of each pair onto the `depth` outermost counters."""
    for side in (IN, OUT):
        pairs = pairs.project_out(side, depth, pairs.dim(side) - depth)
    return pairs


def _meeting(first: isl.Map, second: isl.Map, comparable_depth: int | None) -> isl.Map:
    """Pairs the events that touch one cell, or whose cells cannot be compared."""
    if comparable_depth == 0:
        return first.apply_range(second.reverse())
    every = isl.Map.from_domain_and_range(first.domain(), second.domain())
    if comparable_depth is None:
        return every
    incomparable = every.subtract(same_iteration(every, comparable_depth))
    return first.apply_range(second.reverse()).union(incomparable)


def same_cell(first: AccessRelation, second: AccessRelation) -> isl.Map:
    """Returns the conflicts in either order. Two different buffers are taken to overlap."""
    return _meeting(first.map, second.map, first.comparable_depth(second))


def depths_in_order(first: AccessRelation, second: AccessRelation, outer: int = 0) -> range:
    """Returns the depths at which `first` can run earlier, within an iteration of `outer` loops."""
    shared = shared_depth(first, second)
    return range(min(outer, shared), shared + 1 if first.runs_before(second) else shared)


def split_by_depth(pairs: isl.Map, shared: int, depths: range) -> Iterator[PairsByDepth]:
    """Yields the pairs whose first event runs earlier, for each of the depths that has any."""
    pairs = same_iteration(pairs, depths.start)
    for depth in depths:
        if pairs.plain_is_empty():
            return
        ordered = pairs
        if depth < shared:
            ordered = pairs.order_lt(IN, depth, OUT, depth)
            pairs = pairs.equate(IN, depth, OUT, depth)
        if not ordered.is_empty():
            yield depth, ordered


def at_any_depth(pieces: Iterable[PairsByDepth]) -> isl.Map:
    """Joins the pairs of one or more depths."""
    return reduce(isl.Map.union, (pairs for _, pairs in pieces))


@dataclass(unsafe_hash=True)
class OrderedConflicts:
    """Holds the conflicts of some depths in which the first of two accesses runs earlier."""

    texts: tuple[str, str]
    comparable_depth: int | None
    shared: int
    depths: range
    maps: tuple[isl.Map, isl.Map] = field(compare=False)
    _by_depth: Shared[list[PairsByDepth]] = field(default_factory=Shared, compare=False)
    _pairs: Shared[isl.Map] = field(default_factory=Shared, compare=False)
    _latest: Shared[isl.Map] = field(default_factory=Shared, compare=False)
    _reaches_all: Shared[bool] = field(default_factory=Shared, compare=False)

    @property
    def by_depth(self) -> list[PairsByDepth]:
        return self._by_depth.get(self._find_by_depth, ANALYSIS.at_depth(self.shared))

    @property
    def pairs(self) -> isl.Map:
        return self._pairs.get(lambda: at_any_depth(self.by_depth))

    @property
    def latest(self) -> isl.Map:
        """Maps each event of the second access to the last event of the first before it."""
        return self._latest.get(self._find_latest, _FINDING_LATEST)

    @property
    def reaches_all(self) -> bool:
        """Tells whether every event of the second access has a conflict before it."""
        return self._reaches_all.get(self._find_reaches_all)

    def _find_by_depth(self) -> list[PairsByDepth]:
        pairs = _meeting(*self.maps, self.comparable_depth)
        return list(split_by_depth(pairs, self.shared, self.depths))

    def _find_latest(self) -> isl.Map:
        # The deeper a conflict is, the nearer in time its two events are.
        *farther, nearest = (pairs.reverse() for _, pairs in self.by_depth)
        latest = lexmax(nearest)
        for pairs in reversed(farther):
            next_step()
            rest = pairs.subtract_domain(latest.domain())
            if not rest.is_empty():
                latest = latest.union(lexmax(rest))
        return latest

    def _find_reaches_all(self) -> bool:
        events, reached = self.maps[1].domain(), self.pairs.range()
        return events.plain_is_equal(reached) or events.is_subset(reached)


@lru_cache(maxsize=1024)
def _interned(conflicts: OrderedConflicts) -> OrderedConflicts:
    return conflicts


def conflicts_at(
    first: AccessRelation, second: AccessRelation, depths: range
) -> OrderedConflicts | None:
    """Returns the conflicts at some of the `depths_in_order`, or None if there are none."""
    if not depths:
        return None
    next_step()
    texts, maps = (first.text, second.text), (first.map, second.map)
    comparable_depth = first.comparable_depth(second)
    shared = shared_depth(first, second)
    conflicts = _interned(OrderedConflicts(texts, comparable_depth, shared, depths, maps))
    return conflicts if conflicts.by_depth else None


def ordered_conflicts(
    first: AccessRelation, second: AccessRelation, outer: int = 0
) -> OrderedConflicts | None:
    """Returns the conflicts in which `first` runs earlier, within an iteration of `outer` loops."""
    return conflicts_at(first, second, depths_in_order(first, second, outer))


def races(first: AccessRelation, second: AccessRelation, depth: int) -> isl.Map | None:
    """Returns the conflicts between two iterations of a loop that has `depth` loops around it.

    They are races if the loop is parallel. `first` has the earlier iteration.
    """
    conflicts = conflicts_at(first, second, range(depth, depth + 1))
    return conflicts.by_depth[0][1] if conflicts else None
