"""Carries the writes of one buffer over to the others that may be the same memory.

Such a buffer becomes some unknown function of its old contents and of those that were written.
That is put off for as long as the buffer is not used, so a nest that touches only one of them can
be reordered freely. Views of one pool of bytes overlap in a known way, and are updated by cell.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from affine_lsp.equivalence.model.builder import GAP, fixed_sizes
from affine_lsp.equivalence.model.piecewise import at_least_zero
from affine_lsp.equivalence.model.program import Program, inside
from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Buffer,
    Builtin,
    Domain,
    Every,
    Index,
    NotModelled,
    Operation,
    Read,
    Term,
    Write,
    indices,
    tuple_of,
)
from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.ops import Op

MAX_CARRIED_WRITES = 10_000


@dataclass
class Overlaps:
    """Knows which buffers of one version may share memory."""

    pairs: set[frozenset[str | None]]  # These are keys of arguments and globals.
    buffers: list[Buffer] = field(default_factory=list)
    copied_in: set[Write] = field(default_factory=set)  # These only fill a new shape of a buffer.
    by_events: set[Write] = field(default_factory=set)  # These write all that has a key.

    def may_overlap(self, first: Buffer, second: Buffer) -> bool:
        """Returns False for a buffer and itself."""
        a, b = first.root, second.root
        if a is b:
            return first is not second
        if a.is_constant or b.is_constant or a.key is None or b.key is None:
            return False
        return _may_alias(a, b) or _may_alias(b, a) or frozenset((a.key, b.key)) in self.pairs

    def carry_over(self, program: Program) -> None:
        """Adds the writes to a program that is otherwise complete. Raises `NotModelled`."""
        if self.pairs or any(each.base or each.is_foreign for each in self.buffers):
            _Carrier(self, program).run()


def _may_alias(foreign: Buffer, other: Buffer) -> bool:
    """Unknown code can hand out a local buffer only after that has escaped."""
    return foreign.is_foreign and (other.definition is None or other.exposed_at < foreign.born)


def _is_in_pool(buffer: Buffer) -> bool:
    return buffer.is_pooled or buffer.base is None


def _exists_at(buffer: Buffer, domain: Domain, position: int) -> bool:
    return buffer.born < position and domain.counters[: buffer.depth] == buffer.home.counters


def _loops_of(domain: Domain) -> Domain:
    """Drops the dimensions that count cells."""
    return next(each for each in domain.lineage() if each.depth == len(domain.counters))


def _cells_in(domain: Domain, buffer: Buffer) -> tuple[Domain, tuple[Expr, ...]]:
    cells = domain.with_cells(len(buffer.sizes))
    subscripts = cells.last(len(buffer.sizes))
    cells.cases = at_least_zero(*inside(subscripts, fixed_sizes(buffer)))
    return cells, subscripts


def _identity(buffer: Buffer) -> Term:
    assert buffer.identity
    return tuple_of([buffer.identity], str(buffer.root.key), repr(buffer.element))


def _width(buffer: Buffer) -> int:
    assert buffer.element and buffer.element.bytes
    return buffer.element.bytes


class _Carrier:
    def __init__(self, overlaps: Overlaps, program: Program) -> None:
        self.overlaps, self.program = overlaps, program
        written = [each for each in overlaps.buffers if each in program.writes]
        self.rivals = defaultdict[Buffer, list[Buffer]](list)
        for buffer in written:
            others = (each for each in overlaps.buffers if overlaps.may_overlap(buffer, each))
            self.rivals[buffer] = list(others)
        self.pending: dict[Buffer, dict[Buffer, None]] = {}  # These have yet to see its writes.
        self._carried_writes = 0

    def run(self) -> None:
        accesses = sorted(self.program.accesses, key=lambda access: access.position)
        for start, statement in groupby(accesses, lambda access: access.time[0].const):
            self._statement(start, list(statement))
        for writes in self.program.writes.values():
            writes.sort(key=lambda write: write.position)

    def _statement(self, start: int, accesses: Sequence[Access]) -> None:
        """Handles a nest, or an access outside all loops."""
        touched, position = {access.buffer for access in accesses}, start - GAP // 2
        for source, stale in list(self.pending.items()):
            if not touched.isdisjoint(stale):
                del self.pending[source]
                self._clobber(source, stale, Domain(), position, accesses[0].op)
                position += 3
        for write in accesses:
            if not isinstance(write, Write) or write in self.overlaps.copied_in:
                continue
            targets = [each for each in self._targets(write) if not self._by_cell(write, each)]
            is_local = any(each.depth for each in (write.buffer, *targets))
            if is_local or not touched.isdisjoint(targets):
                domain = _loops_of(write.domain)
                self._clobber(write.buffer, targets, domain, write.position + 1, write.op)
            elif targets:
                self.pending.setdefault(write.buffer, {}).update(dict.fromkeys(targets))

    def _targets(self, write: Write) -> list[Buffer]:
        is_by_event = write in self.overlaps.by_events
        return [
            each
            for each in self.rivals[write.buffer]
            if _exists_at(each, write.domain, write.position) and (each.base or not is_by_event)
        ]

    def _read(
        self, buffer: Buffer, cells: Sequence[Expr], domain: Domain, position: int, op: Op | None
    ) -> Read:
        leading = map(variable, range(buffer.depth))
        read = Read(buffer, (*leading, *cells), domain, (), position, op)
        self.program.reads.append(read)
        return read

    def _change(self, old: Read, causes: Iterable[Term]) -> None:
        """Writes the cell of a read anew, with a function of its value and of the causes."""
        buffer = old.buffer
        self._carried_writes += 1
        if self._carried_writes > MAX_CARRIED_WRITES:
            limit = f"{MAX_CARRIED_WRITES:,} writes to buffers that may overlap"
            raise NotModelled(old.op or self.program.function, f"is past the limit of {limit}")
        value = Apply(Operation(Builtin.CLOBBER, buffer.element), (old, *causes), old.op)
        write = Write(buffer, old.cells, old.domain, (), old.position + 1, old.op, value, value)
        self.program.writes.setdefault(buffer, []).append(write)

    def _clobber(
        self,
        source: Buffer,
        targets: Iterable[Buffer],
        domain: Domain,
        position: int,
        op: Op | None,
    ) -> None:
        cells, subscripts = _cells_in(domain, source)
        written = Every(self._read(source, subscripts, cells, position, op), cells, len(subscripts))
        for target in targets:
            cells, subscripts = _cells_in(domain, target)
            old = self._read(target, subscripts, cells, position + 1, op)
            self._change(old, (written, _identity(source), _identity(target), *indices(subscripts)))

    def _by_cell(self, write: Write, target: Buffer) -> bool:
        """Updates the cells that share bytes with the write, if both buffers are of one pool."""
        source = write.buffer
        if source.root is not target.root or not (_is_in_pool(source) and _is_in_pool(target)):
            return False
        width, target_width = _width(source), _width(target)
        if width < target_width and write.domain.depth > len(write.domain.counters):
            return False  # Several of its cells would write one of the target's at the same time.
        domain = write.domain.with_cells(1)
        (cell,) = domain.last(1)
        shift = write.cells[-1] * width - cell * target_width
        domain.cases = at_least_zero(shift + width - 1, -shift + target_width - 1)
        old = self._read(target, (cell,), domain, write.position + 1, write.op)
        self._change(old, (tuple_of([write.value], repr(source.element)), Index(shift)))
        return True
