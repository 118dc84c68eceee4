"""Exact dataflow: for each read of a program, where its value comes from."""

from collections.abc import Mapping
from dataclasses import dataclass

import islpy as isl

from affine_lsp.equivalence.dataflow.compiling import Locator, locator_of
from affine_lsp.equivalence.dataflow.last_writes import Timed, last_writes
from affine_lsp.equivalence.dataflow.sets import parameters_of, where
from affine_lsp.equivalence.model.builder import indices
from affine_lsp.equivalence.model.program import Program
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
)
from affine_lsp.ir.affine import Expr, Interval
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import SET
from affine_lsp.polyhedral.sets.points import function_of, universe


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    term: Term
    domain: Domain
    function: isl.Map  # from the iterations of the read to those of the term
    write: Write | None  # None where the read sees what the buffer held at first


class Flow:
    """With `is_backwards`, parallel loops run from their last iteration to their first."""

    def __init__(self, program: Program, is_backwards: bool = False) -> None:
        self.program = program
        self._is_backwards = is_backwards
        self._points: dict[Domain, isl.Set] = {}
        self._timed: dict[Access, Timed] = {}
        self._boxes: dict[Access, list[Interval | None]] = {}
        self._sources: dict[Read, list[Source]] = {}
        self._first_contents: dict[Buffer, tuple[Term, Domain]] = {}
        self._by_shape: dict[object, list[Source]] = {}
        self._parameters: dict[Read, list[str]] = {}
        self._locators: dict[object, Locator] = {}

    def points(self, domain: Domain) -> isl.Set:
        if domain not in self._points:
            outer = self.points(domain.parent) if domain.parent else universe(0)
            outer = outer.add_dims(SET, domain.depth - outer.dim(SET))
            points = where(outer, domain.cases)
            next_step()
            self._points[domain] = points
        return self._points[domain]

    def _time(self, access: Access) -> tuple[Expr, ...]:
        time = list(access.time)
        for k, counter in enumerate(access.domain.counters):
            if self._is_backwards and counter.is_parallel:
                time[2 * k + 1] *= -1
        return tuple(time)

    def timed(self, access: Access) -> Timed:
        if access not in self._timed:
            depth = access.domain.depth
            cells = function_of(access.cells, depth).intersect_domain(self.points(access.domain))
            timed = Timed(cells, self._time(access))
            next_step()
            self._timed[access] = timed
        return self._timed[access]

    def _box(self, access: Access) -> list[Interval | None]:
        if access not in self._boxes:
            self._boxes[access] = [cell.interval(access.domain.ranges) for cell in access.cells]
        return self._boxes[access]

    def may_meet(self, first: Access, second: Access) -> bool:
        """A quick test of two accesses to one buffer."""
        boxes = zip(self._box(first), self._box(second))
        return not any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in boxes)

    def _contents(self, buffer: Buffer) -> tuple[Term, Domain]:
        if buffer not in self._first_contents:
            domain = Domain().with_cells(buffer.depth + buffer.rank)
            term = Apply(Operation(Builtin.UNDEFINED))
            if buffer.contents:
                term = Apply(buffer.contents, indices(domain.last(buffer.rank)))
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
        sink, timed = self.timed(read), {self.timed(write): write for write in writes}
        seen, rest = last_writes(sink, list(timed))
        sources = [Source(w.value, w.domain, seen[t], w) for t, w in timed.items() if t in seen]
        if not rest.is_empty():
            cells = sink.relation.intersect_domain(rest)
            sources.append(Source(*self._contents(read.buffer), cells, None))
        next_step()
        return sources

    def sources(self, read: Read) -> list[Source]:
        """Each iteration of the read has exactly one."""
        if read not in self._sources:
            writes = self._candidates(read)
            earlier = sum(write.position < read.position for write in writes)
            shape = read.buffer, read.domain, read.cells, tuple(writes), earlier
            if shape not in self._by_shape:
                self._by_shape[shape] = self._find(read, writes)
            self._sources[read] = self._by_shape[shape]
        return self._sources[read]

    def locator(self, read: Read, known: Mapping[str, int]) -> Locator:
        """Runs share it if they agree on the parameters that the read's dataflow depends on."""
        sources, points = self.sources(read), self.points(read.domain)
        if read not in self._parameters:
            sets = (points, *(source.function.wrap() for source in sources))
            names = {name for each in sets for name in parameters_of(each.drop_unused_params())}
            self._parameters[read] = sorted(names)
        key = id(sources), *map(known.get, self._parameters[read])
        if key not in self._locators:
            self._locators[key] = locator_of([each.function for each in sources], points, known)
        return self._locators[key]


def _covers(write: Write, read: Read) -> bool:
    is_single = write.domain.depth == len(write.domain.counters)
    return is_single and write.cells == read.cells and write.domain in read.domain.lineage()


def _may_come_between(cover: Write, write: Write, read: Read) -> bool:
    """Also if it stands below the read, in a loop that holds both of them and not the cover."""
    length = len(cover.domain.time) + 1
    shares_loop = write.time[:length] == read.time[:length]
    return cover.position < write.position and (write.position < read.position or shares_loop)
