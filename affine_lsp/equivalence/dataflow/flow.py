"""Finds for each read of a program exactly where its value comes from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import islpy as isl

from affine_lsp.equivalence.dataflow.last_writes import Timed, last_writes
from affine_lsp.equivalence.dataflow.sets import in_same_iterations, resized
from affine_lsp.equivalence.model.integers import Integers
from affine_lsp.equivalence.model.parameters import Parameters
from affine_lsp.equivalence.model.program import Program
from affine_lsp.equivalence.model.relations import function_of, points_of
from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Buffer,
    Builtin,
    Domain,
    Operation,
    Read,
    Term,
    Write,
    indices,
)
from affine_lsp.ir.affine import Interval, constant
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    term: Term
    domain: Domain
    function: isl.Map  # It maps the iterations of the read to those of the term.
    write: Write | None  # This is None where the read sees what the buffer held at first.


class Flow:
    """Works out the sources of a read only once the proof asks for them."""

    def __init__(self, program: Program, parameters: Parameters) -> None:
        self.program, self._parameters = program, parameters
        self._timed: dict[Access, Timed] = {}
        self._boxes: dict[Access, list[Interval]] = {}
        self._sources: dict[Read, list[Source]] = {}
        self._first_contents: dict[Buffer, tuple[Term, Domain]] = {}
        self._by_shape: dict[object, list[Source]] = {}

    def timed(self, access: Access) -> Timed:
        if access not in self._timed:
            cells = function_of(access.cells, access.domain.depth)
            timed = Timed(cells.intersect_domain(points_of(access.domain)), access.time)
            next_step()
            self._timed[access] = timed
        return self._timed[access]

    def _box(self, access: Access) -> list[Interval]:
        if access not in self._boxes:
            integers = Integers(self._parameters, access.domain)
            self._boxes[access] = list(map(integers.interval, access.cells))
        return self._boxes[access]

    def may_meet(self, first: Access, second: Access) -> bool:
        """Makes a quick test of two accesses to one buffer."""
        boxes = zip(self._box(first), self._box(second))
        return not any(a[1] < b[0] or b[1] < a[0] for a, b in boxes)

    def meetings(self, first: Access, second: Access) -> isl.Map:
        """Returns the pairs of iterations in which two accesses to one buffer touch one cell."""
        return self.timed(first).relation.apply_range(self.timed(second).relation.reverse())

    def _contents(self, buffer: Buffer) -> tuple[Term, Domain]:
        if buffer not in self._first_contents:
            rank = len(buffer.sizes)
            domain = Domain().with_cells(buffer.depth + rank)
            term = Apply(Operation(Builtin.UNDEFINED))
            if buffer.contents:
                term = Apply(buffer.contents, indices(domain.last(rank)))
            self._first_contents[buffer] = term, domain
        return self._first_contents[buffer]

    def _candidates(self, read: Read) -> list[Write]:
        """A write in the read's own iteration to its very cell hides all that came earlier."""
        writes = [
            write
            for write in self.program.writes.get(read.buffer, ())
            if (write.position < read.position or write.time[0] == read.time[0])
            and self.may_meet(write, read)
        ]
        for write in reversed(writes):
            if write.position < read.position and _covers(write, read):
                return [w for w in writes if w is write or _may_come_between(write, w, read)]
        return writes

    def _find(self, read: Read, writes: list[Write]) -> list[Source]:
        sink = self.timed(read)
        if read.buffer.is_value and writes:  # The one write has the cell's subscripts as its own.
            function = sink.relation.intersect_range(points_of(writes[0].domain))
            seen, rest = {writes[0]: function}, sink.relation.domain().subtract(function.domain())
        else:
            timed = {self.timed(write): write for write in writes}
            found, rest = last_writes(sink, list(timed))
            seen = {write: found[each] for each, write in timed.items() if each in found}
        sources = [Source(w.value, w.domain, function, w) for w, function in seen.items()]
        if not rest.is_empty():
            cells = sink.relation.intersect_domain(rest)
            sources.append(Source(*self._contents(read.buffer), cells, None))
        next_step()
        return sources

    def _refined(self, read: Read, source: Source) -> Iterator[Source]:
        """Sees through the lanes of a load, and through a guard that the read stands under too."""
        write, function = source.write, source.function
        if write and write.buffer.is_value and isinstance(write.value, Read):
            function = resized(function, function.dim(IN), write.value.domain.depth)
            for inner in self.sources(write.value):
                if not (composed := function.apply_range(inner.function)).is_empty():
                    yield replace(inner, function=composed)
        elif write and write.value is not write.stored and self._shares_guard(read, write):
            together = in_same_iterations(function, write.guard[-1].domain.depth)
            if not together.is_empty():
                yield replace(source, term=write.stored, function=together)
            if not (apart := function.subtract(together)).is_empty():
                yield replace(source, function=apart)
        else:
            yield source

    def _shares_guard(self, read: Read, write: Write) -> bool:
        # Events are matched with their guards, so that equal histories mean equal runs.
        is_history = read.buffer is self.program.history
        return not is_history and read.guard[: len(write.guard)] == write.guard

    def sources(self, read: Read) -> list[Source]:
        """Each iteration of the read has exactly one."""
        if read not in self._sources:
            writes = self._candidates(read)
            earlier = sum(write.position < read.position for write in writes)
            shape = read.buffer, read.domain, read.guard, read.cells, tuple(writes), earlier
            if shape not in self._by_shape:
                found = self._find(read, writes)
                found = [refined for each in found for refined in self._refined(read, each)]
                next_step()
                self._by_shape[shape] = found
            self._sources[read] = self._by_shape[shape]
        return self._sources[read]


def in_order(first: Access, second: Access) -> isl.Map:
    """Returns the pairs of iterations in which the first access runs no later than the second."""
    length, clocks = max(len(first.time), len(second.time)), []
    for access in (first, second):
        time = (*access.time, *[constant(0)] * (length - len(access.time)))
        clock = function_of(time, access.domain.depth)
        clocks.append(clock.intersect_domain(points_of(access.domain)))
    return clocks[0].lex_le_map(clocks[1])


def _covers(write: Write, read: Read) -> bool:
    is_single = write.domain.depth == len(write.domain.counters)
    return is_single and write.cells == read.cells and write.domain in read.domain.lineage()


def _may_come_between(cover: Write, write: Write, read: Read) -> bool:
    """A write also may if it stands below the read, in a loop that holds both but not the cover."""
    length = len(cover.domain.time) + 1
    shares_loop = write.time[:length] == read.time[:length]
    return cover.position < write.position and (write.position < read.position or shares_loop)
