"""Finds the write that each read gets its value from.

A value flows along a conflict unless another write, a *killer*, is certain to hit the cell in
between. The answers are exact where all the accesses are. Otherwise they may hold flows that never
happen, but miss none.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import islpy as isl

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.relations.access_relation import AccessRelation
from affine_lsp.polyhedral.relations.conflicts import (
    OrderedConflicts,
    ordered_conflicts,
    same_iteration,
)


@dataclass
class Dataflow:
    """Follows values within one iteration of the `outer` outermost loops."""

    outer: int = 0
    _known: dict[tuple[AccessRelation, AccessRelation], OrderedConflicts | None] = field(
        default_factory=dict
    )

    def _conflicts(self, first: AccessRelation, second: AccessRelation) -> OrderedConflicts | None:
        if (first, second) not in self._known:
            self._known[first, second] = ordered_conflicts(first, second, self.outer)
        return self._known[first, second]

    def _ordered(self, first: AccessRelation, second: AccessRelation) -> isl.Map | None:
        conflicts = self._conflicts(first, second)
        return conflicts.pairs if conflicts else None

    def _certain(
        self, first: AccessRelation, second: AccessRelation, depth: int | None
    ) -> isl.Map | None:
        """Returns the ordered conflicts that surely happen, given their `certain_depth`."""
        if depth is None or not _have_comparable_cells(first, second):
            return None
        pairs = self._ordered(first, second)
        return None if pairs is None else same_iteration(pairs, depth)

    def overwritten(self, write: AccessRelation, killer: AccessRelation) -> isl.Map | None:
        """Pairs the events of `write` with the later ones of `killer` that surely hit the cell."""
        return self._certain(write, killer, killer.certain_depth(write))

    def covering(self, write: AccessRelation, read: AccessRelation) -> isl.Map | None:
        """Returns the pairs in which `write` has surely been to the cell before `read` comes."""
        return self._certain(write, read, write.certain_depth(read))

    def surviving(self, write: AccessRelation, killers: Iterable[AccessRelation]) -> isl.Set:
        """Returns the events of `write` that none of the killers surely overwrites."""
        events = write.events
        for killer in killers:
            next_step()
            if (pairs := self.overwritten(write, killer)) is not None:
                events = events.subtract(pairs.domain())
        return events

    def uncovered(self, read: AccessRelation, writes: Iterable[AccessRelation]) -> isl.Set:
        """Returns the events of `read` before which none of the writes surely hits the cell."""
        events = read.events
        for write in writes:
            next_step()
            if (pairs := self.covering(write, read)) is not None:
                events = events.subtract(pairs.range())
                if events.is_empty():
                    break
        return events

    def _latest(self, write: AccessRelation, read: AccessRelation) -> isl.Map | None:
        """Maps each event of `read` to the last one of `write` before it, if that is certain."""
        if write.certain_depth(read) != 0 or not _have_comparable_cells(write, read):
            return None
        conflicts = self._conflicts(write, read)
        return conflicts.latest if conflicts else None

    def reaching(
        self, write: AccessRelation, read: AccessRelation, killers: Iterable[AccessRelation]
    ) -> isl.Map | None:
        """Returns the pairs in which `read` may see the value of `write`, or None for none."""
        pairs = self._ordered(write, read)
        if pairs is None:
            return None
        killers = [each for each in killers if each.has_known_cells and self._conflicts(each, read)]
        # Comparing last events is far cheaper than subtracting all overwritten pairs.
        latest = self._latest(write, read) if killers else None
        if latest is not None:
            pairs, killers = latest.reverse(), [each for each in killers if each is not write]
        for killer in killers:
            next_step()
            to_killer = self._ordered(write, killer)
            if to_killer is None:
                continue
            if latest is not None and (rival := self._latest(killer, read)) is not None:
                later_rival = latest.apply_range(to_killer).intersect(rival)
                pairs = pairs.subtract_range(later_rival.domain())
            else:
                pairs = self._without_killed(pairs, write, killer, read)
            if pairs.is_empty():
                return None
        return pairs

    def _without_killed(
        self, pairs: isl.Map, write: AccessRelation, killer: AccessRelation, read: AccessRelation
    ) -> isl.Map:
        """Drops the pairs with a killer in between that is sure to run when either end does."""
        to_killer, from_killer = self._ordered(write, killer), self._ordered(killer, read)
        assert to_killer is not None and from_killer is not None
        if (covering := self.covering(killer, read)) is not None:
            pairs = pairs.subtract(to_killer.apply_range(covering))
            if killer.certain_depth(read) == 0:
                return pairs
        if (overwritten := self.overwritten(write, killer)) is not None:
            pairs = pairs.subtract(overwritten.apply_range(from_killer))
        return pairs


def _have_comparable_cells(first: AccessRelation, second: AccessRelation) -> bool:
    return first.has_known_cells and second.has_known_cells and first.buffer == second.buffer
