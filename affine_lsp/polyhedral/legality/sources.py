"""Exact dataflow on one buffer: whether each read still sees the write that it sees now."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.polyhedral.analysis.witnesses import small_point
from affine_lsp.polyhedral.budget import MAX_SHALLOW, Question, budget, cached, next_step, spend
from affine_lsp.polyhedral.legality.events import Copy, Events, function_on
from affine_lsp.polyhedral.legality.verdicts import Fault, Violation, at_one_site
from affine_lsp.polyhedral.sets.expressions import IN, OUT, to_val

_DATAFLOW = Question(1_000_000, step_scale=8)  # isl answers it in a single step
_LAST = 2**30  # a position after every statement


@dataclass(frozen=True, eq=False)
class Timed:
    """Events with the cells that they touch and the time at which they run."""

    relation: isl.Map
    time: isl.Map


Cell = tuple[int, ...] | None  # a question may be narrowed to one, with no loss to its answer there


def _timed(events: Events | Copy, cell: Cell, private_depth: int = 0) -> Timed:
    relation = events.relation
    for axis, subscript in enumerate(cell or ()):
        relation = relation.fix_val(OUT, axis, to_val(subscript))
    return Timed(per_iteration(relation, private_depth), function_on(events.time, events.variables))


def _final_read(rank: int) -> Timed:
    """A made-up read of every cell, after all else."""
    axes = range(rank)
    cells = function_on([Expr({axis: 1}) for axis in axes], axes)
    return Timed(cells, function_on([constant(_LAST)], axes))


def last_writes(read: Timed, writes: Sequence[Timed]) -> list[isl.Map]:
    """For each write, the pairs in which the read sees it."""
    next_step()
    length = max(each.time.dim(OUT) for each in (read, *writes))

    def named(relation: isl.Map, name: str) -> isl.UnionMap:
        return isl.UnionMap.from_map(relation.set_tuple_name(IN, name))

    def padded(time: isl.Map) -> isl.Map:
        missing = length - time.dim(OUT)
        return time.flat_range_product(function_on([constant(0)] * missing, range(time.dim(IN))))

    sources = [named(write.relation, f"w{k}") for k, write in enumerate(writes)]
    times = [named(padded(write.time), f"w{k}") for k, write in enumerate(writes)]
    question = isl.UnionAccessInfo.from_sink(named(read.relation, "r"))
    question = question.set_schedule_map(
        reduce(isl.UnionMap.union, times, named(padded(read.time), "r"))
    )
    if sources:
        question = question.set_must_source(reduce(isl.UnionMap.union, sources))
    with budget(_DATAFLOW) as account:
        flows = question.compute_flow().get_must_dependence().get_map_list()
        maps = (flows.get_at(k) for k in range(flows.n_map()))
        found = {m.get_tuple_name(IN): m.reset_tuple_id(IN).reset_tuple_id(OUT) for m in maps}
    spend(account.spent)
    return [
        found[f"w{k}"] if f"w{k}" in found else _no_pairs(write.relation, read.relation)
        for k, write in enumerate(writes)
    ]


def _no_pairs(first: isl.Map, second: isl.Map) -> isl.Map:
    return isl.Map.empty(first.apply_range(second.reverse()).get_space())


@cached(1024)
def _old_flow(read: Events | None, writes: tuple[Events, ...], cell: Cell) -> dict[Events, isl.Map]:
    sink = _timed(read, cell) if read else _final_read(len(writes[0].cells))
    return dict(zip(writes, last_writes(sink, [_timed(w, cell) for w in writes])))


def _new_flow(sink: Timed, writes: Sequence[Copy], depth: int, cell: Cell) -> dict[Events, isl.Map]:
    """By the old write that each copy performs."""
    flow: dict[Events, isl.Map] = {}
    timed = [_timed(write, cell, depth) for write in writes]
    for write, pairs in zip(writes, last_writes(sink, timed)):
        pairs = pairs.apply_domain(write.origin)
        flow[write.old] = flow[write.old].union(pairs) if write.old in flow else pairs
    return flow


def per_iteration(relation: isl.Map, depth: int) -> isl.Map:
    """The relation, if each iteration of the first `depth` loops has a buffer of its own."""
    relation = relation.insert_dims(OUT, 0, depth)
    for k in range(depth):
        relation = relation.equate(IN, k, OUT, k)
    return relation


def _changed_read(
    read: Copy,
    writes: Sequence[Copy],
    old_writes: tuple[Events, ...],
    private_depth: int,
    cell: Cell,
) -> Violation | None:
    """`writes` are those to the buffer that the read would use; `old_writes` all of today's."""
    sink = _timed(read, cell, private_depth)
    new, written = _new_flow(sink, writes, private_depth, cell), []
    for write, old in _old_flow(read.old, old_writes, cell).items():
        next_step()
        wanted = old.apply_range(read.origin.reverse())
        lost = wanted.subtract(new[write]) if write in new else wanted
        if not lost.is_empty():
            pairs = lost.apply_range(read.origin)
            return Violation(Fault.LOST_VALUE, write, read.old, pairs.copy)
        written.append(wanted.range())
    if not read.old.scop.buffers[read.old.reference.buffer].has_contents:
        return None  # the other events read what was never written, and so never happen
    initial = reduce(isl.Set.subtract, written, sink.relation.domain())
    if not private_depth:
        nothing = isl.Set.empty(initial.get_space())
        initial &= reduce(isl.Set.union, (pairs.range() for pairs in new.values()), nothing)
    if initial.is_empty():
        return None
    return at_one_site(Fault.OTHER_VALUE, read.old, initial.apply(read.origin))


def _cells_to_try(reads: Sequence[Copy]) -> Iterator[Cell]:
    """In deep nests, such as tiled ones, one cell shows most faults at a fraction of the cost."""
    if reads and max(len(read.old.variables) for read in reads) > MAX_SHALLOW:
        next_step()
        if not (cells := reads[0].relation.range()).is_empty():
            yield tuple(small_point(cells)[1])
    yield None


def changed_reads(
    copies: Sequence[Copy], old_writes: tuple[Events, ...], private_depth: int
) -> Violation | None:
    """Among all the copies that would use one buffer, the first read that sees something else."""
    writes = [copy for copy in copies if copy.old.reference.writes]
    reads = [copy for copy in copies if not copy.old.reference.writes]
    found = (
        _changed_read(read, writes, old_writes, private_depth, cell)
        for cell in _cells_to_try(reads)
        for read in reads
    )
    return next(filter(None, found), None)


def lost_write(writes: Sequence[Copy], old_writes: tuple[Events, ...]) -> Violation | None:
    """A write that is the last to its cell now, and would not be."""
    new = _new_flow(_final_read(len(old_writes[0].cells)), writes, 0, None)
    for write, old in _old_flow(None, old_writes, None).items():
        next_step()
        lost = old.subtract(new[write]) if write in new else old
        if not lost.is_empty():
            return at_one_site(Fault.LOST_WRITE, write, lost.domain())
    return None
