"""Gives terms one number if they are plainly equal: made alike, in alike nests, of equal inputs.

This is value numbering with whole nests as its instructions. It takes no dataflow, and settles all
that a change has not reached. Many passes change nothing that the model keeps, and then it settles
everything. Equal numbers mean equal values in iterations whose counters are equal.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby

from affine_lsp.equivalence.model.arithmetic import is_commutative
from affine_lsp.equivalence.model.piecewise import ALWAYS
from affine_lsp.equivalence.model.program import Program
from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Buffer,
    Domain,
    Every,
    Index,
    Place,
    Read,
    Term,
    Write,
    digest_of,
)


def _parts_of(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Every):
        return (term.body,)
    return term.operands if isinstance(term, Apply) else ()


class Numbering:
    def __init__(self, programs: Sequence[Program]) -> None:
        self._table: dict[Hashable, int] = {}
        self._domains: dict[Domain, int] = {}
        self._known: dict[Term, int] = {}
        self._writes: dict[Write, int] = {}
        for program in programs:
            states: dict[Buffer, int] = {}  # These number what each buffer holds so far.
            accesses = sorted(program.accesses, key=lambda access: access.position)
            for _, statement in groupby(accesses, lambda access: access.time[0].const):
                self._add(list(statement), states)

    def _number(self, *parts: Hashable) -> int:
        return self._table.setdefault(parts, len(self._table))

    def of_domain(self, domain: Domain) -> int:
        if domain not in self._domains:
            conditions = frozenset(each.cases for each in domain.lineage()) - {ALWAYS}
            self._domains[domain] = self._number(domain.depth, len(domain.counters), conditions)
        return self._domains[domain]

    def _numbered(self, root: Term, known: dict[Term, int], of_read: Callable[[Read], int]) -> int:
        pending = [root]
        while pending:
            term = pending[-1]
            parts = _parts_of(term)
            if missing := [part for part in parts if part not in known and term not in known]:
                pending += missing
                continue
            pending.pop()
            if term in known:
                continue
            numbers = [known[part] for part in parts]
            if isinstance(term, Apply):
                numbers = sorted(numbers) if is_commutative(term.operation) else numbers
                known[term] = self._number(term.operation, *numbers)
            elif isinstance(term, Every):
                known[term] = self._number(
                    "every", self.of_domain(term.domain), term.rank, *numbers
                )
            elif isinstance(term, Read):
                known[term] = of_read(term)
            else:
                known[term] = self._number(
                    term.expr if isinstance(term, Index) else digest_of(term)
                )
        return known[root]

    def _add(self, accesses: Sequence[Access], states: dict[Buffer, int]) -> None:
        """Numbers the accesses of one nest, or one access outside all loops."""
        writes = [each for each in accesses if isinstance(each, Write)]
        written = {buffer: k for k, buffer in enumerate(dict.fromkeys(w.buffer for w in writes))}
        starts = (start for write in writes for start in write.domain.time[::2])
        loops = {start: k for k, start in enumerate(dict.fromkeys(starts))}
        local, earlier = dict[Access, int](), Counter[Buffer]()
        for access in accesses:
            buffer = access.buffer
            state = states.get(buffer, self._number(buffer.contents, buffer.depth))
            order = None
            if buffer in written:
                path = tuple(loops.get(start) for start in access.domain.time[::2])
                order = written[buffer], path, earlier[buffer]
            local[access] = self._number(state, self.of_domain(access.domain), access.cells, order)
            earlier[buffer] += isinstance(access, Write)

        def of_read(read: Read) -> int:
            return local[read] if read in local else self._number("earlier", self._known[read])

        values: dict[Term, int] = {}
        nest = self._number(*((local[w], self._numbered(w.value, values, of_read)) for w in writes))
        for access, number in local.items():
            own = self._number("in", nest, number) if access.buffer in written else number
            if isinstance(access, Read):
                self._known[access] = own
            elif isinstance(access, Write):
                self._writes[access] = self._number("write", own)
        states.update((buffer, self._number("after", nest, k)) for buffer, k in written.items())

    def of(self, term: Term) -> int:
        return self._numbered(term, self._known, self._known.__getitem__)

    def of_write(self, write: Write) -> int:
        return self._writes[write]

    def of_place(self, place: Place) -> int:
        """Two places with one number are reached in the same iterations, after the same events."""
        branches = ((self.of(each.condition), each.is_taken) for each in place.guard)
        return self._number(self.of_domain(place.domain), self.of(place.history), *branches)
