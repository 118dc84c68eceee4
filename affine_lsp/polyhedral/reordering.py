"""The one test of legality: after a planned edit, does every read see the same write?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import variable
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.accesses import Access, Doubt, Lane
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.conflicts import by_depth, conflicts, ordered_conflicts, same_iteration
from affine_lsp.polyhedral.dataflow import Dataflow, Liveness
from affine_lsp.polyhedral.expressions import IN, OUT
from affine_lsp.polyhedral.points import Points, function_of
from affine_lsp.polyhedral.relations import AccessRelation, relation_of
from affine_lsp.polyhedral.witnesses import Witness, witness_of


@dataclass(frozen=True, slots=True, eq=False)
class Moved:
    """An access as the edit would leave it."""

    touch: AccessRelation
    original: AccessRelation
    origin: isl.Map | None = None  # from each new event to the one that it repeats

    def traced(self, pairs: isl.Map) -> isl.Map:
        """With original events in the range."""
        return pairs if self.origin is None else pairs.apply_range(self.origin)


def unmoved(access: Access) -> Moved:
    return Moved(relation_of(access), relation_of(access))


def moved(access: Access, points: Points, anchor: Op | None) -> Moved:
    """`points` replaces the access's outer loops; it has their variables among its own."""
    old = relation_of(access)
    leading = [atom for atom in old.variables if atom in points.variables]
    rest = old.variables[len(leading) :]
    same = function_of(tuple(map(variable, range(len(rest)))), len(rest))
    origin = points.selection(leading).flat_product(same)
    touch = replace(
        old,
        variables=(*points.variables, *rest),
        depth=old.depth + len(points.variables) - len(leading),
        relation=origin.apply_range(old.relation),
        params=old.params | points.params,
        anchor=anchor,
    )
    return Moved(touch, old, origin)


def meetings(first: Access, second: Access, outer: int, depths: tuple[int, int]) -> Points:
    """Where two accesses meet, over the first `depths` variables of `second`, then of `first`."""
    a, b = relation_of(first), relation_of(second)
    pairs = same_iteration(conflicts(b, a), outer)
    pairs = pairs.project_out(IN, depths[1], len(b.variables) - depths[1])
    pairs = pairs.project_out(OUT, depths[0], len(a.variables) - depths[0]).project_out(
        OUT, 0, outer
    )
    variables = (*b.variables[: depths[1]], *a.variables[outer : depths[0]])
    return Points(variables, pairs.wrap().flatten(), a.params | b.params)


def doubt_inside(touch: AccessRelation, start: int) -> Doubt | None:
    """Control around the whole of what starts at `start` is the same before and after."""
    opaque_control = touch.access.domain.opaque_control
    return touch.cell_doubt or (
        Doubt.CONTROL if opaque_control and opaque_control.start >= start else None
    )


@dataclass(frozen=True, slots=True)
class Reversal:
    """`source` runs before `sink` now, and would run after it."""

    source: Access
    sink: Access
    pairs: isl.Map

    @property
    def witness(self) -> Witness:
        return witness_of(relation_of(self.source), relation_of(self.sink), self.pairs)


def reversal(source: Moved, sink: Moved, flow: Dataflow) -> Reversal | None:
    before = flow.ordered(source.original, sink.original)
    after = None if before is None else ordered_conflicts(sink.touch, source.touch, flow.outer)
    if before is None or after is None:
        return None
    pairs = before.intersect(sink.traced(source.traced(after).reverse()))
    return None if pairs.is_empty() else Reversal(source.touch.access, sink.touch.access, pairs)


def is_carried_at(first: Moved, second: Moved, depths: Sequence[int]) -> bool:
    return any(depth in depths for depth, _ in by_depth(first.touch, second.touch, min(depths) - 1))


def live_events(write: Access, nests: Sequence[Op], outer: int) -> Iterator[isl.Set]:
    """The events whose value something sees, apart from `nests` in the same outer iteration."""
    fate = Liveness(write)
    for link in fate.readers(outside=() if outer else nests):
        pairs = link.pairs
        if any(nest.contains(link.second.access.op) for nest in nests):
            pairs = pairs.subtract(same_iteration(pairs, outer))
        if not pairs.is_empty():
            yield pairs.domain()
    if not fate.is_overwritten and not is_confined(write.buffer, write.domain.frame):
        yield fate.surviving


def final_read(writes: Sequence[Access], nests: Sequence[Op], outer: int) -> Moved | None:
    """A made-up read, after both nests, of every cell that is live there."""
    live = [
        touch.relation.intersect_domain(events).project_out(IN, outer, len(touch.variables) - outer)
        for touch in map(relation_of, writes)
        for events in live_events(touch.access, nests, outer)
    ]
    if not live:
        return None
    cells, model = reduce(isl.Map.union, live).coalesce(), relation_of(writes[0])
    variables = (*model.variables[:outer], *map(Lane, range(cells.dim(OUT))))
    relation = cells.range_map().flatten_domain()
    touch = replace(model, variables=variables, depth=outer, relation=relation, is_final=True)
    return Moved(touch, touch)


def privatized(access: Moved, depth: int) -> Moved:
    """As if each iteration of the first `depth` loops had a buffer of its own."""
    touch = access.touch
    relation = touch.relation.insert_dims(OUT, 0, depth)
    return replace(access, touch=replace(touch, relation=same_iteration(relation, depth)))


def stays_in_one_iteration(accesses: Sequence[Moved], depth: int) -> bool:
    """Whether no cell is touched by two iterations of the first `depth` loops."""
    cells = (
        a.touch.relation.project_out(IN, depth, len(a.touch.variables) - depth) for a in accesses
    )
    return reduce(isl.Map.union, cells).coalesce().is_injective()


def keeps_dataflow(
    reads: Sequence[Moved],
    writes: Sequence[Moved],
    originals: Sequence[Access],
    flow: Dataflow,
    must_be_written: bool = False,
) -> bool:
    """For one buffer, whose `originals` are all its writes, each exact."""
    new_flow, old_writes = Dataflow(flow.outer), list(map(relation_of, originals))
    new_writes = [write.touch for write in writes]
    for read in reads:
        unwritten = read.touch.events
        for old_write in old_writes:
            old = flow.reaching(old_write, read.original, old_writes)
            if old is not None and read.origin is not None:
                old = old.apply_range(read.origin.reverse())
            found = [
                write.traced(pairs.reverse()).reverse()
                for write in writes
                if write.original is old_write
                and (pairs := new_flow.reaching(write.touch, read.touch, new_writes)) is not None
            ]
            if not found:
                if old is not None and not old.is_empty():
                    return False
                continue
            new = reduce(isl.Map.union, found)
            if old is None or not old.is_equal(new):
                return False
            if must_be_written:
                unwritten = unwritten.subtract(new.range())
        if must_be_written and not unwritten.is_empty():
            return False
    return True
