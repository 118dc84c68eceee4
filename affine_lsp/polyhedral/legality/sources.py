"""Compares the dataflow of one buffer before and after a change.

All writes to the buffer must be exact. Each read then has one *source*, which it has to keep.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import islpy as isl

from affine_lsp.polyhedral.budget import MAX_SHALLOW, Question, budget, cached, next_step
from affine_lsp.polyhedral.legality.copies import Copy
from affine_lsp.polyhedral.legality.verdicts import Fault, Violation, at_one_site
from affine_lsp.polyhedral.model.events import Events
from affine_lsp.polyhedral.relations.access_relation import AccessRelation
from affine_lsp.polyhedral.relations.dataflow import Dataflow
from affine_lsp.polyhedral.sets.expressions import OUT, to_val
from affine_lsp.polyhedral.sets.extremes import small_point

COMPARING_DATAFLOW = Question(3_000_000, step_scale=8)  # Its subtractions are long steps.

OneCell = tuple[int, ...]  # The empty tuple stands for all cells.


def _narrowed(relation: AccessRelation, cell: OneCell) -> AccessRelation:
    """Keeps the events that touch the cell. The dataflow among them stays the same."""
    cells = relation.map
    for axis, subscript in enumerate(cell):
        cells = cells.fix_val(OUT, axis, to_val(subscript))
    return replace(relation, map=cells) if cell else relation


@cached(1024)
def _old_sources(
    read: Events, writes: tuple[Events, ...], cell: OneCell
) -> list[tuple[Events, isl.Map]]:
    """Returns each write that the read sees now, with the pairs of events in which it does."""
    with budget(COMPARING_DATAFLOW):
        flow, sink = Dataflow(), _narrowed(read.relation, cell)
        sources = [_narrowed(write.relation, cell) for write in writes]
        flows = (flow.reaching(source, sink, sources) for source in sources)
        return [(write, pairs) for write, pairs in zip(writes, flows) if pairs is not None]


def _changed_read(
    read: Copy,
    writes: dict[Copy, AccessRelation],
    old_writes: tuple[Events, ...],
    flow: Dataflow,
    cell: OneCell,
) -> Violation | None:
    """Finds events of one read that would get their value from elsewhere than they do now."""
    sink = _narrowed(read.relation, cell)
    written = []
    for old_write, old_pairs in _old_sources(read.old, old_writes, cell):
        next_step()
        lost = old_pairs.apply_range(read.origin.reverse())
        written.append(lost.range())
        for write in (copy for copy in writes if copy.old == old_write):
            if (pairs := flow.reaching(writes[write], sink, writes.values())) is not None:
                lost = lost.subtract(pairs.apply_domain(write.origin))
        if not lost.is_empty():
            return Violation(
                Fault.LOST_VALUE, old_write, read.old, lost.apply_range(read.origin).copy
            )
    if not read.old.scop.buffers[read.buffer].has_contents:
        return None  # The other events would read what was never written, and so never happen.
    # The other events read what the cell held at the start, which a private buffer does not have.
    changed = sink.events
    for events in written:
        changed = changed.subtract(events)
    if not flow.outer and not changed.is_empty():
        changed = changed.subtract(flow.uncovered(sink, writes.values()))
    if changed.is_empty():
        return None
    return at_one_site(Fault.OTHER_VALUE, read.old, changed.apply(read.origin))


def _cells_to_try(reads: Sequence[Copy]) -> Iterator[OneCell]:
    """Yields the cells to compare the dataflow for, and last the empty tuple for all of them.

    In deep nests, such as tiled ones, one cell shows most faults at a fraction of the cost.
    """
    if any(len(read.old.variables) > MAX_SHALLOW for read in reads):
        next_step()
        if not (cells := reads[0].relation.map.range()).is_empty():
            yield tuple(small_point(cells)[1])
    yield ()


def changed_reads(
    copies: Sequence[Copy], old_writes: tuple[Events, ...], private_depth: int
) -> Violation | None:
    """Finds a read that would lose its source, among all the copies that would use one buffer.

    Unless `private_depth` is 0, each iteration of that many outer bands has a buffer of its own.
    """
    reads = [copy for copy in copies if not copy.old.reference.writes]
    for cell in _cells_to_try(reads) if reads else ():
        flow = Dataflow(private_depth)
        writes = {copy: _narrowed(copy.relation, cell) for copy in copies if copy not in reads}
        for read in reads:
            if violation := _changed_read(read, writes, old_writes, flow, cell):
                return violation
    return None


@cached(1024)
def _old_last_events(write: Events, writes: tuple[Events, ...]) -> isl.Set:
    with budget(COMPARING_DATAFLOW):
        return Dataflow().surviving(write.relation, (each.relation for each in writes))


def lost_write(writes: Sequence[Copy], old_writes: tuple[Events, ...]) -> Violation | None:
    """Finds a write that is the last to its cell now, and would not be."""
    flow = Dataflow()
    killers = [write.relation for write in writes]
    for old_write in old_writes:
        lost = _old_last_events(old_write, old_writes)
        if lost.is_empty():
            continue
        for write in (copy for copy in writes if copy.old == old_write):
            lost = lost.subtract(flow.surviving(write.relation, killers).apply(write.origin))
        if not lost.is_empty():
            return at_one_site(Fault.LOST_WRITE, old_write, lost)
    return None
