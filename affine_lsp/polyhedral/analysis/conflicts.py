"""Which events touch one cell, and which of them runs first."""

from dataclasses import dataclass, field
from functools import lru_cache, reduce

import islpy as isl

from affine_lsp.ir.memory.access import Access, Doubt, are_apart
from affine_lsp.ir.memory.boxes import plainly_covers, plainly_precedes
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.locating import during
from affine_lsp.ir.op_table import CONDITIONALS
from affine_lsp.polyhedral.analysis.relations import AccessRelation, relation_of
from affine_lsp.polyhedral.budget import ANALYSIS, Question, Shared, next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.extremes import lexmax

_FINDING_LATEST = Question(ANALYSIS.operations, step_scale=8)  # a `lexmax` is one long step


def shared_depth(first: AccessRelation, second: AccessRelation) -> int:
    """How many loops are around both."""
    depth, limit = 0, min(first.depth, second.depth)
    while depth < limit and first.variables[depth] is second.variables[depth]:
        depth += 1
    return depth


def same_iteration(pairs: isl.Map, depth: int) -> isl.Map:
    for k in range(depth):
        pairs = pairs.equate(IN, k, OUT, k)
    return pairs


def _comparable_from(first: AccessRelation, second: AccessRelation) -> int | None:
    """In how many outer iterations two events must agree for their cells to be comparable."""
    buffer = first.access.buffer
    if buffer != second.access.buffer or first.allocation_depth != second.allocation_depth:
        return None
    return first.allocation_depth if buffer.origin is not Origin.LOCAL and first.cell_doubt else 0


def _conflicts(first: isl.Map, second: isl.Map, comparable_from: int | None) -> isl.Map:
    if comparable_from == 0:
        return first.apply_range(second.reverse())
    every = isl.Map.from_domain_and_range(first.domain(), second.domain())
    if comparable_from is None:
        return every
    others = every.subtract(same_iteration(every, comparable_from))
    return first.apply_range(second.reverse()).union(others)


def conflicts(first: AccessRelation, second: AccessRelation) -> isl.Map:
    """The pairs of events that may touch one cell. The two buffers are taken to alias."""
    return _conflicts(first.relation, second.relation, _comparable_from(first, second))


def doubt_between(first: AccessRelation, second: AccessRelation) -> Doubt | None:
    differ = first.access.buffer != second.access.buffer
    return first.doubt or second.doubt or (Doubt.ALIAS if differ else None)


def _exclude_each_other(first: Access, second: Access) -> bool:
    """Whether one iteration never runs both, in turn."""
    if second.domain.opaque_control and first.op.regions and first.op.contains(second.op):
        return True  # the first stands for all the arms of a conditional
    if not (first.domain.opaque_control and second.domain.opaque_control):
        return False  # their domains say so
    inner = first.op
    for parent in first.op.ancestors():
        if parent.contains(second.op):
            return parent.name in CONDITIONALS and not second.op.ancestor_in(inner.block)
        inner = parent
    return False


@dataclass(unsafe_hash=True)
class OrderedConflicts:
    """The conflicts in which the first of two accesses runs earlier."""

    texts: tuple[str, str]
    comparable_from: int | None
    shared: int
    outer: int
    is_above: bool
    relations: tuple[isl.Map, isl.Map] = field(compare=False)
    _by_depth: Shared[list[tuple[int, isl.Map]]] = field(default_factory=Shared, compare=False)
    _pairs: Shared[isl.Map] = field(default_factory=Shared, compare=False)
    _latest: Shared[isl.Map] = field(default_factory=Shared, compare=False)
    _reaches_all: Shared[bool] = field(default_factory=Shared, compare=False)

    @property
    def by_depth(self) -> list[tuple[int, isl.Map]]:
        return self._by_depth.get(self._split_by_depth)

    @property
    def pairs(self) -> isl.Map:
        return self._pairs.get(lambda: reduce(isl.Map.union, (part for _, part in self.by_depth)))

    @property
    def latest(self) -> isl.Map:
        """From each later event to the last earlier one."""
        return self._latest.get(self._find_latest, _FINDING_LATEST)

    @property
    def reaches_all(self) -> bool:
        """Whether every event of the later access has a conflict before it."""
        return self._reaches_all.get(self._find_reaches_all)

    def _find_reaches_all(self) -> bool:
        events, reached = self.relations[1].domain(), self.pairs.range()
        return events.plain_is_equal(reached) or events.is_subset(reached)

    def _split_by_depth(self) -> list[tuple[int, isl.Map]]:
        pairs = _conflicts(*self.relations, self.comparable_from)
        pieces: list[tuple[int, isl.Map]] = []
        for k in range(self.shared):
            if pairs.plain_is_empty():
                return pieces
            if k >= self.outer and not (carried := pairs.order_lt(IN, k, OUT, k)).is_empty():
                pieces.append((k + 1, carried))
            pairs = pairs.equate(IN, k, OUT, k)
        if self.is_above and not pairs.is_empty():
            pieces.append((self.shared + 1, pairs))
        return pieces

    def _find_latest(self) -> isl.Map:
        """A deeper dependence is a nearer one."""
        *farther, latest = (piece.reverse() for _, piece in self.by_depth)
        latest = lexmax(latest)
        for piece in reversed(farther):
            next_step()
            piece = piece.subtract_domain(latest.domain())
            latest = latest if piece.is_empty() else latest.union(lexmax(piece))
        return latest


@lru_cache(maxsize=1024)
def _interned(ordered: OrderedConflicts) -> OrderedConflicts:
    return ordered


def conflicts_in_order(
    first: AccessRelation, second: AccessRelation, outer: int = 0
) -> OrderedConflicts | None:
    """Only pairs within one iteration of the `outer` outermost loops count. None if none does."""
    shared = shared_depth(first, second)
    is_above = first.access.op.start < second.access.op.start
    is_above = is_above and not _exclude_each_other(first.access, second.access)
    if shared <= outer and not is_above:
        return None
    next_step()
    texts, relations = (first.text, second.text), (first.relation, second.relation)
    comparable_from = _comparable_from(first, second)
    ordered = _interned(
        OrderedConflicts(texts, comparable_from, shared, outer, is_above, relations)
    )
    return ordered if ordered.by_depth else None


def by_depth(
    first: AccessRelation, second: AccessRelation, outer: int = 0
) -> list[tuple[int, isl.Map]]:
    """By the depth of the loop that carries them; one more than the shared loops for none."""
    ordered = conflicts_in_order(first, second, outer)
    return ordered.by_depth if ordered else []


def ordered_conflicts(
    first: AccessRelation, second: AccessRelation, outer: int = 0
) -> isl.Map | None:
    ordered = conflicts_in_order(first, second, outer)
    return ordered.pairs if ordered else None


def covers(write: Access, read: Access, outer: int) -> bool:
    """Whether the write has been to every cell before the read comes."""
    if write.doubt:
        return False
    if plainly_covers(write, read):
        return True
    ordered = conflicts_in_order(relation_of(write), relation_of(read), outer)
    return ordered is not None and ordered.reaches_all


def may_precede(first: Access, second: Access, outer: int = 0) -> bool:
    """Whether `first` may touch a cell before `second` does. Their buffers must alias."""
    if first.buffer == second.buffer and are_apart(first, second):
        return False
    if plainly_precedes(first, second, outer):
        return True
    shared = sum(a is b for a, b in zip(first.domain.variables, second.domain.variables))
    earlier, later = (relation_of(during(access, min(outer, shared))) for access in (first, second))
    return conflicts_in_order(earlier, later, outer) is not None
