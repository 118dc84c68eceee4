"""Finds all accesses in a frame that may touch one buffer, without reading unrelated nests."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import merge
from itertools import takewhile
from typing import NamedTuple

from affine_lsp.ir.memo import Memo, memoized
from affine_lsp.ir.memory.access import Access, are_apart
from affine_lsp.ir.memory.accesses import accesses_by_frame, start_of
from affine_lsp.ir.memory.aliasing import has_distinct_arguments, is_exposed, may_alias
from affine_lsp.ir.memory.buffers import Buffer, Origin, may_hold_memory, roots_of
from affine_lsp.ir.memory.declarations import callers_buffers
from affine_lsp.ir.memory.domains import domain_of, is_transparent
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.memory.unknown_effects import has_unknown_effects
from affine_lsp.ir.op_table import TERMINATORS, Effect, effect_of
from affine_lsp.ir.ops import Block, Op, Scope, Value
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import symbol_users
from affine_lsp.syntax.tree import Unit

_FEW = 16  # So few accesses are sooner passed over than merged.


@dataclass(slots=True)
class AccessIndex:
    """Lists accesses in the order of the text, and indexes constant cells for unrolled code."""

    accesses: list[Access]
    by_cell: dict[tuple[int, ...], list[Access]] = field(default_factory=dict)
    others: list[Access] = field(default_factory=list)

    def _lists(self, access: Access) -> list[list[Access]]:
        cell = access.only_cell if len(self.accesses) > _FEW else None
        return [self.accesses] if cell is None else [self.by_cell.get(cell, []), self.others]

    def after(self, access: Access, offset: int) -> Iterator[Access]:
        """Yields those that may meet `access`, from `offset` on."""
        runs = [
            map(found.__getitem__, range(bisect_left(found, offset, key=start_of), len(found)))
            for found in self._lists(access)
        ]
        return _overlapping(access, merge(*runs, key=start_of) if runs[1:] else runs[0])

    def before(self, access: Access, offset: int) -> Iterator[Access]:
        """Yields those that may meet `access` and start before `offset`, nearest first."""
        runs = [
            map(found.__getitem__, reversed(range(bisect_left(found, offset, key=start_of))))
            for found in self._lists(access)
        ]
        return _overlapping(
            access, merge(*runs, key=start_of, reverse=True) if runs[1:] else runs[0]
        )

    def between(self, access: Access, start: int, end: int) -> Iterator[Access]:
        for other in self.after(access, start):
            if other.op.start >= end:
                return
            yield other


def _overlapping(access: Access, others: Iterator[Access]) -> Iterator[Access]:
    return (o for o in others if not (are_apart(access, o) and o.buffer == access.buffer))


class _Question(NamedTuple):
    buffer: Buffer
    frame: Block
    scope: Scope
    top: Op | None = None  # It limits the question to one unit.

    @property
    def memo(self) -> Memo:
        return self.scope.memo

    @property
    def unit(self) -> Unit | None:
        owner = self.top or self.buffer.value
        return owner.unit if owner else None


@memoized
def _untracked_units(scope: Scope) -> set[Unit]:
    """Returns those that may touch an exposed buffer without naming it, or any view of it."""
    scope.memo.read((scope, "unknown effects"))
    text, units = scope.body.tree.text, set[Unit]()
    for unit in scope.body.units:
        if has_unknown_effects(text, unit) and (top := scope.op(unit)):
            for access in accesses_by_frame(top)[top.block]:
                roots = roots_of(access.buffer)
                if not access.memref or any(root.origin is Origin.UNKNOWN for root in roots):
                    units.add(unit)
            for result in top.results:
                if may_hold_memory(result.type) and effect_of(top) is not Effect.ALLOCATE:
                    units.update(use.op.unit for use in alias_set_of(result).uses)
    for label in scope.labels:  # An unknown terminator may pass anything.
        for argument in scope.results_of(label):
            if may_hold_memory(argument.type):
                units.update(use.op.unit for use in alias_set_of(argument).uses)
    return units


def _names_of(root: Buffer, scope: Scope) -> Sequence[Value]:
    if isinstance(root.source, Op):
        return [v for op in symbol_users(root.source) if op.scope is scope for v in op.results]
    return [root.value] if root.value else []


def _units_that_may_touch(root: Buffer, scope: Scope) -> set[Unit] | None:
    """Returns the units that may touch the buffer, or None if any may."""
    function = scope.owner
    if root.origin in (Origin.UNKNOWN, Origin.WORLD) or not scope.body.is_function or not function:
        return None
    roots = [root]
    if root.origin is not Origin.LOCAL and not has_distinct_arguments(function):
        roots = [other for other in callers_buffers(function) if may_alias(root, other)] + roots
    values = [value for each in roots for value in _names_of(each, scope)]
    units = {use.op.unit for value in values for use in alias_set_of(value).uses}
    return units | _untracked_units(scope) if is_exposed(root) else units


def _ops_of(units: set[Unit], frame: Block, scope: Scope) -> list[Op]:
    """Returns those in the frame, in order. A loop stands for its parts only where it has to."""
    found: dict[Op, None] = {}
    for op in filter(None, map(scope.op, sorted(units, key=lambda unit: unit.start))):
        if op.unit.whole:
            wholes = takewhile(lambda loop: loop.unit.parts, op.ancestors())
            covering = [loop for loop in wholes if loop.unit in units or not is_transparent(loop)]
            op = covering[-1] if covering else op
        if op.top.block is frame:
            found[op] = None
    return list(found)


def _frame_accesses(question: _Question) -> Iterator[Access]:
    frame, scope = question.frame, question.scope
    if question.top:
        yield from accesses_by_frame(question.top)[frame]
        return
    groups = [_units_that_may_touch(root, scope) for root in roots_of(question.buffer)]
    if any(group is None for group in groups):
        tops = frame.ops
    else:
        tops = _ops_of({unit for group in groups for unit in group or ()}, frame, scope)
    for top in tops:
        yield from accesses_by_frame(top)[frame]


@memoized
def _index(question: _Question) -> AccessIndex:
    buffer, index = question.buffer, AccessIndex([])
    aliases = {buffer: True}
    for access in _frame_accesses(question):
        if (is_alias := aliases.get(access.buffer)) is None:
            is_alias = aliases[access.buffer] = may_alias(buffer, access.buffer)
        if is_alias:
            index.accesses.append(access)
            cell = access.only_cell if access.buffer == buffer else None
            (index.others if cell is None else index.by_cell.setdefault(cell, [])).append(access)
    return index


def access_index_in(buffer: Buffer, frame: Block, near: Op) -> AccessIndex:
    """Returns the index of a buffer's accesses in a frame. `near` is an op of its function."""
    top = None if isinstance(frame, LazyBlock) or not frame.parent else frame.parent.head
    return _index(_Question(buffer, frame, near.scope, top))


def access_index_of(access: Access) -> AccessIndex:
    return access_index_in(access.buffer, access.domain.frame, access.op)


def access_index_near(access: Access, start: int, end: int) -> AccessIndex:
    """Returns an index that covers `start` to `end`. Within one nest, it reads no other."""
    top = access.op.head
    if top.start <= start and end <= top.end:
        return _index(_Question(access.buffer, access.domain.frame, top.scope, top))
    return access_index_of(access)


def is_confined(buffer: Buffer, frame: Block) -> bool:
    """Tells whether the buffer is born in the frame, and nothing outside the frame can see it."""
    value = buffer.value
    if buffer.origin is not Origin.LOCAL or not value or not value.op or is_exposed(buffer):
        return False
    alias_set = alias_set_of(value)
    if alias_set.returned_by or domain_of(value.op).frame is not frame:
        return False
    leaves = (use.op.block is frame and use.op.name in TERMINATORS for use in alias_set.uses)
    if len(frame.region.blocks) > 1 and not all(
        use.op.ancestor_in(frame) for use in alias_set.uses
    ):
        return False
    return not any(leaves)
