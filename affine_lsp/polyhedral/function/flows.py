"""Follows values through a function: back from a read to its writes, and on from a write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice

import islpy as isl

from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_near, access_index_of
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget, next_step
from affine_lsp.polyhedral.function.branches import writes_of_all_arms
from affine_lsp.polyhedral.function.shadowing import unshadowed_sinks, unshadowed_writes
from affine_lsp.polyhedral.model.op_relations import OpRelation, params_in, relation_of
from affine_lsp.polyhedral.relations.conflicts import ordered_conflicts
from affine_lsp.polyhedral.relations.dataflow import Dataflow
from affine_lsp.polyhedral.sets.points import Params, Points

MAX_FOLLOWED = 400  # One value is followed through this many accesses.
# Shadowed accesses are sought only in a nest whose number of accesses lies between these.
_MIN_THINNED, _MAX_THINNED = 4, 4000
_NEAREST = 4  # An initialization is likely to be among this many writes.


@dataclass(frozen=True, slots=True)
class EventPairs:
    """Pairs events of one access with later events of another."""

    first: OpRelation
    second: OpRelation
    pairs: isl.Map
    params: Params  # They include the parameters of the accesses in between.


def _in_nest(access: Access, nest: Op, forwards: bool) -> list[OpRelation] | None:
    """Returns the nest's accesses that bear on the flow, or None if there are too many to tell."""
    limit = _MAX_THINNED if nest.unit.parts else MAX_FOLLOWED
    own = list(islice(access_index_near(access, *nest.span).between(access, *nest.span), limit + 1))
    if len(own) > limit:
        return None
    relations = [relation_of(other) for other in own if forwards or other.writes]
    if len(relations) < _MIN_THINNED:
        return relations
    if forwards:
        return unshadowed_sinks(relation_of(access), relations)
    return unshadowed_writes(relation_of(access), relations)


def _by_nest(access: Access, forwards: bool) -> Iterator[list[OpRelation]]:
    """Yields the accesses that may meet this one: in its own nest, then in each further one."""
    frame = access.domain.frame
    nest = access.op.ancestor_in(frame) or access.op
    too_many = f"more than {MAX_FOLLOWED} accesses may touch the same cells"
    own = _in_nest(access, nest, forwards)
    if own is None or len(own) > MAX_FOLLOWED:
        raise OutOfBudget(too_many)
    yield own
    followed = len(own)
    index = access_index_of(access)
    others = index.after(access, nest.end) if forwards else index.before(access, nest.start)
    for _, group in groupby(others, lambda other: other.op.ancestor_in(frame)):
        members = list(group)
        followed += len(members)
        if followed > MAX_FOLLOWED:
            raise OutOfBudget(too_many)
        yield list(map(relation_of, members))


class Liveness:
    """Follows the values of a write. Once `readers` is used up, `surviving` is what is left."""

    def __init__(self, write: Access) -> None:
        self.write = relation_of(write)
        self.surviving = self.write.events
        self.params = dict(self.write.params)
        self.overwrites: list[EventPairs] = []

    @property
    def is_overwritten(self) -> bool:
        return self.surviving.is_empty()

    def readers(self, outside: Sequence[Op] = ()) -> Iterator[EventPairs]:
        """Yields the flows to each read that is not in one of the ops `outside`."""
        flow = Dataflow()
        for group in _by_nest(self.write.access, forwards=True):
            self.params |= params_in(group)
            killers = [other for other in group if other.access.writes]
            killers += writes_of_all_arms(killers)
            for read in (other for other in group if not other.access.writes):
                if any(nest.contains(read.access.op) for nest in outside):
                    continue
                if link := self._from_survivors(read, flow.reaching(self.write, read, killers)):
                    yield link
            for killer in killers:
                next_step()
                if link := self._from_survivors(killer, flow.overwritten(self.write, killer)):
                    self.overwrites.append(link)
                    self.surviving = self.surviving.subtract(link.pairs.domain())
            if self.is_overwritten:
                return

    def _from_survivors(self, other: OpRelation, pairs: isl.Map | None) -> EventPairs | None:
        if pairs is None:
            return None
        pairs = pairs.intersect_domain(self.surviving)
        return None if pairs.is_empty() else EventPairs(self.write, other, pairs, self.params)


class ReachingWrites:
    """Traces the values of a read. Once `writers` is used up, `initial` may see none of them."""

    def __init__(self, read: Access) -> None:
        self.read = relation_of(read)
        self.initial = self.read.events
        self.params = dict(self.read.params)

    @property
    def is_covered(self) -> bool:
        return self.initial.is_empty()

    def writers(self) -> Iterator[EventPairs]:
        """Yields the flows from each write, the nearest first."""
        flow, read = Dataflow(), self.read
        for group in _by_nest(read.access, forwards=False):
            self.params |= params_in(group)
            writes = [each for each in group if each.access.writes and not each.access.is_dealloc]
            killers = writes + writes_of_all_arms(writes)
            for write in sorted(writes, key=lambda write: write.access.op.start, reverse=True):
                if (pairs := flow.reaching(write, read, killers)) is not None:
                    pairs = pairs.intersect_range(self.initial)
                    if not pairs.is_empty():
                        yield EventPairs(write, read, pairs, self.params)
            for write in killers:
                if (pairs := flow.covering(write, read)) is not None:
                    self.initial = self.initial.subtract(pairs.range())
            if self.is_covered:
                return


def never_written(read: Access) -> Points:
    """Returns the events before which no write of the frame can have touched the cell."""
    relation = relation_of(read)
    events, params = relation.events, dict(relation.params)
    nest = read.op.ancestor_in(read.domain.frame) or read.op
    earlier = access_index_of(read).before(read, nest.end)
    writes = (other for other in earlier if other.writes and not other.is_dealloc)
    # An initialization is the farthest of a few writes, and usually settles the question alone.
    nearest = list(islice(writes, _NEAREST))
    for write in map(relation_of, chain(reversed(nearest), writes)):
        if conflicts := ordered_conflicts(write, relation):
            events = events.subtract(conflicts.pairs.range())
            params |= write.params
            if events.is_empty():
                break
    return Points(relation.variables, events, params)
