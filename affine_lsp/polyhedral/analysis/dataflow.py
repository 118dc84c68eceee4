"""Which write a read gets its value from, and which reads see a write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

import islpy as isl

from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_near, access_index_of
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.branches import writes_of_all_arms
from affine_lsp.polyhedral.analysis.conflicts import (
    OrderedConflicts,
    conflicts_in_order,
    ordered_conflicts,
    same_iteration,
)
from affine_lsp.polyhedral.analysis.relations import AccessRelation, relation_of
from affine_lsp.polyhedral.analysis.shadowing import unshadowed_sinks, unshadowed_writes
from affine_lsp.polyhedral.budget import OutOfBudget, next_step
from affine_lsp.polyhedral.sets.points import Params, Points

MAX_FOLLOWED = 400  # accesses that one value is followed through
_MIN_THINNED, _MAX_THINNED = 4, 4000  # accesses of one nest, among which twins are sought


@dataclass
class Dataflow:
    """Within one iteration of the `outer` outermost loops."""

    outer: int = 0
    _known: dict[tuple[AccessRelation, AccessRelation], OrderedConflicts | None] = field(
        default_factory=dict
    )

    def _conflicts(self, first: AccessRelation, second: AccessRelation) -> OrderedConflicts | None:
        if (first, second) not in self._known:
            self._known[first, second] = conflicts_in_order(first, second, self.outer)
        return self._known[first, second]

    def ordered(self, first: AccessRelation, second: AccessRelation) -> isl.Map | None:
        conflicts = self._conflicts(first, second)
        return conflicts.pairs if conflicts else None

    def surely(
        self, first: AccessRelation, second: AccessRelation, killer: AccessRelation
    ) -> isl.Map | None:
        """The ordered conflicts in which `killer`, one of the two, is certain to run and hit."""
        if first.cell_doubt or second.cell_doubt or first.access.buffer != second.access.buffer:
            return None
        pairs, opaque_control = self.ordered(first, second), killer.access.domain.opaque_control
        if pairs is None or opaque_control is None:
            return pairs
        # Under control that is not modelled, it is sure to run only when the other op does.
        other = first if killer is second else second
        if not opaque_control.contains(other.access.op):
            return None
        levels = killer.access.domain.levels
        return same_iteration(
            pairs, sum(level.loop.start <= opaque_control.start for level in levels)
        )

    def _latest(self, write: AccessRelation, read: AccessRelation) -> isl.Map | None:
        """From each event of the read to the write's last one before it, if both are exact."""
        is_exact = (
            not (write.doubt or read.cell_doubt) and write.access.buffer == read.access.buffer
        )
        conflicts = self._conflicts(write, read) if is_exact else None
        return conflicts.latest if conflicts else None

    def reaching(
        self, write: AccessRelation, read: AccessRelation, killers: Iterable[AccessRelation]
    ) -> isl.Map | None:
        """The pairs in which `read` may see the value of `write`."""
        pairs = self.ordered(write, read)
        if pairs is None:
            return None
        killers = [k for k in killers if not k.cell_doubt and self.ordered(k, read) is not None]
        # Comparing last events is far cheaper than subtracting all overwritten pairs.
        latest = self._latest(write, read) if killers else None
        if latest is not None:
            pairs, killers = latest.reverse(), [k for k in killers if k is not write]
        for killer in killers:
            next_step()
            before, after = self.ordered(write, killer), self.ordered(killer, read)
            if before is None or after is None:
                continue
            if latest is not None and (rival := self._latest(killer, read)) is not None:
                pairs = pairs.subtract_range(latest.apply_range(before).intersect(rival).domain())
                if pairs.is_empty():
                    return None
                continue
            hits_read = self.surely(killer, read, killer)
            if hits_read is not None:
                pairs = pairs.subtract(before.apply_range(hits_read))
            if hits_read is None or killer.doubt:
                hits_write = self.surely(write, killer, killer)
                if hits_write is not None:
                    pairs = pairs.subtract(hits_write.apply_range(after))
            if pairs.is_empty():
                return None
        return pairs


@dataclass(frozen=True, slots=True)
class EventPairs:
    """Events of one access, paired with the later events of another."""

    first: AccessRelation
    second: AccessRelation
    pairs: isl.Map
    params: Params  # also those of the accesses in between


def _in_nest(access: Access, nest: Op, forwards: bool) -> list[AccessRelation] | None:
    """Those that matter to the flow of the access's values. None if there are too many to tell."""
    limit = _MAX_THINNED if nest.unit.parts else MAX_FOLLOWED
    own = list(islice(access_index_near(access, *nest.span).between(access, *nest.span), limit + 1))
    if len(own) > limit:
        return None
    relations = [relation_of(other) for other in own if forwards or other.writes]
    if len(relations) < _MIN_THINNED:
        return relations
    return (unshadowed_sinks if forwards else unshadowed_writes)(relation_of(access), relations)


def _by_nest(access: Access, forwards: bool) -> Iterator[list[AccessRelation]]:
    """Those that may meet the access: in its own nest, then in each further one of its frame."""
    frame = access.domain.frame
    nest = access.op.ancestor_in(frame) or access.op
    own = _in_nest(access, nest, forwards)
    followed = MAX_FOLLOWED + 1 if own is None else len(own)
    if own is not None and followed <= MAX_FOLLOWED:
        yield own
        index = access_index_of(access)
        others = index.after(access, nest.end) if forwards else index.before(access, nest.start)
        for _, group in groupby(others, lambda other: other.op.ancestor_in(frame)):
            members = list(group)
            if (followed := followed + len(members)) > MAX_FOLLOWED:
                break
            yield list(map(relation_of, members))
    if followed > MAX_FOLLOWED:
        raise OutOfBudget(f"more than {MAX_FOLLOWED} accesses may touch the same cells")


def _params_of(relations: Iterable[AccessRelation]) -> Params:
    return {name: atom for relation in relations for name, atom in relation.params.items()}


class Liveness:
    """Follows the values of a write. Once `readers` is used up, `surviving` is what is left."""

    def __init__(self, write: Access) -> None:
        self.write = relation_of(write)
        self.surviving = self.write.events
        self.params = dict(self.write.params)
        self.overwrites: list[EventPairs] = []

    def readers(self, outside: Sequence[Op] = ()) -> Iterator[EventPairs]:
        flow, write = Dataflow(), self.write
        for group in _by_nest(write.access, forwards=True):
            self.params |= _params_of(group)
            killers = [other for other in group if other.access.writes]
            killers += writes_of_all_arms(killers)
            for read in (other for other in group if not other.access.writes):
                if any(nest.contains(read.access.op) for nest in outside):
                    continue
                pairs = flow.reaching(write, read, killers)
                if pairs is not None:
                    pairs = pairs.intersect_domain(self.surviving)
                    if not pairs.is_empty():
                        yield EventPairs(write, read, pairs, self.params)
            for killer in killers:
                next_step()
                pairs = flow.surely(write, killer, killer)
                if pairs is not None:
                    pairs = pairs.intersect_domain(self.surviving)
                    if not pairs.is_empty():
                        self.overwrites.append(EventPairs(write, killer, pairs, self.params))
                        self.surviving = self.surviving.subtract(pairs.domain())
            if self.is_overwritten:
                return

    @property
    def is_overwritten(self) -> bool:
        return self.surviving.is_empty()


class ReachingWrites:
    """Traces the values of a read. Once `writers` is used up, `initial` may see none of them."""

    def __init__(self, read: Access) -> None:
        self.read = relation_of(read)
        self.initial = self.read.events
        self.params = dict(self.read.params)

    def writers(self) -> Iterator[EventPairs]:
        flow, read = Dataflow(), self.read
        for group in _by_nest(read.access, forwards=False):
            self.params |= _params_of(group)
            writes = [t for t in group if t.access.writes and not t.access.is_dealloc]
            killers = writes + writes_of_all_arms(writes)
            for write in sorted(writes, key=lambda write: write.access.op.start, reverse=True):
                pairs = flow.reaching(write, read, killers)
                if pairs is not None:
                    pairs = pairs.intersect_range(self.initial)
                    if not pairs.is_empty():
                        yield EventPairs(write, read, pairs, self.params)
            for write in killers:
                if (pairs := flow.surely(write, read, write)) is not None:
                    self.initial = self.initial.subtract(pairs.range())
            if self.is_covered:
                return

    @property
    def is_covered(self) -> bool:
        return self.initial.is_empty()


def never_written(read: Access) -> Points:
    """The events before which no write of the frame can have touched the cell."""
    relation = relation_of(read)
    events, params = relation.events, dict(relation.params)
    nest = read.op.ancestor_in(read.domain.frame) or read.op
    earlier = access_index_of(read).before(read, nest.end)
    writes = (other for other in earlier if other.writes and not other.is_dealloc)
    # An initialization comes first, and usually settles the question alone.
    for write in _farthest_of_few_first(writes):
        if (pairs := ordered_conflicts(relation_of(write), relation)) is not None:
            events = events.subtract(pairs.range())
            params |= relation_of(write).params
            if events.is_empty():
                break
    return Points(relation.variables, events, params)


def _farthest_of_few_first(accesses: Iterator[Access]) -> Iterator[Access]:
    few: Sequence[Access] = [access for _, access in zip(range(4), accesses)]
    yield from reversed(few)
    yield from accesses
