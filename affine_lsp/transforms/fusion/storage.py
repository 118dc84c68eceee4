"""Shrinks a buffer to what one fused iteration needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from affine_lsp.editing.expressions import can_be_subscripts
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.memory.injectivity import has_own_cells
from affine_lsp.ir.op_table import CONCURRENT, Effect, effect_of
from affine_lsp.ir.ops import Allocation, Indexing, Op, Value
from affine_lsp.ir.types import Shape
from affine_lsp.polyhedral.reordering import Moved
from affine_lsp.polyhedral.summaries import windows_of
from affine_lsp.transforms.fusion.pairs import Pair
from affine_lsp.transforms.fusion.schedules import Schedule, printable


@dataclass(frozen=True, slots=True)
class Private:
    buffer: Buffer
    shape: Shape
    sizes: tuple[Value, ...]  # for each `?` in it
    subscripts: dict[Op, tuple[Expr, ...]]
    replaces: bool  # whether the old buffer loses its last use
    is_per_iteration: bool  # allocated inside the fused body, which runs in parallel

    @property
    def bytes(self) -> int | None:
        element = self.buffer.type.element.bytes if self.buffer.type else None
        return None if element is None or self.sizes else element * prod(n or 0 for n in self.shape)

    @property
    def allocation(self) -> Op | None:
        value = self.buffer.value
        return value.op if value and self.buffer.origin is Origin.LOCAL else None


def is_only_used_by(buffer: Buffer, pair: Pair) -> bool:
    """Whether it is a local buffer with no use but the pair's loads and stores, and deallocs."""
    if buffer.origin is not Origin.LOCAL or buffer.value is None:
        return False
    family, own = alias_set_of(buffer.value), {a.op for a in (*pair.produced, *pair.consumed)}
    return (
        len(family.values) == 1
        and not family.captured_by
        and all(use.op in own or effect_of(use.op) is Effect.FREE for use in family.uses)
    )


def can_be_redirected(access: Access) -> bool:
    op, kind = access.op, access.buffer.type
    if not access.is_transfer or access.doubt or not op.name.startswith("affine."):
        return False
    if access.memref is not access.buffer.value and access.buffer.origin is not Origin.GLOBAL:
        return False
    has_map = not op.is_generic or "map" in op.scope.document.text[op.start : op.end]
    return has_map and kind is not None and access.memref is not None and access.memref.type == kind


def _rebased(
    access: Access, starts: Sequence[Expr | None], sizes: Shape, pair: Pair
) -> tuple[Expr, ...] | None:
    assert access.subscripts is not None and isinstance(access.op.data, Indexing)
    written, exprs = access.op.data.references[0].exprs, []
    for own, composed, start, size in zip(written, access.subscripts, starts, sizes):
        if start is None:
            exprs.append(own)
        elif size == 1:
            exprs.append(constant(0))
        else:
            base = printable(start, pair)
            if base is None:
                return None
            exprs.append((printable(composed, pair) or own) - base)
    return tuple(exprs) if can_be_subscripts(exprs) else None


def private_buffer(
    schedule: Schedule, accesses: Sequence[Moved], keeps_producer: bool
) -> Private | None:
    """Its shape and subscripts. Whether it is legal is for the caller to prove."""
    pair, buffer = schedule.pair, accesses[0].touch.access.buffer
    kind, value = buffer.type, buffer.value
    if kind is None or kind.shape is None or kind.element.bytes is None:
        return None
    if any(a.touch.cell_doubt or not can_be_redirected(a.touch.access) for a in accesses):
        return None
    if kind.layout is not None and not has_own_cells(kind):
        return None
    windows = windows_of([access.touch for access in accesses], len(pair.outer) + schedule.depth)
    data = value.op.data if value and value.op else None
    dynamic = iter(data.sizes if isinstance(data, Allocation) else ())
    shape: list[int | None] = []
    starts: list[Expr | None] = []
    sizes: list[Value] = []
    for extent, window in zip(kind.shape, windows):
        size = next(dynamic, None) if extent is None else None
        shrinks = window is not None and (extent is None or window.size < extent)
        shape.append(window.size if window and shrinks else extent)
        starts.append(window.start if window and shrinks else None)
        if shape[-1] is None:
            if size is None:
                return None
            sizes.append(size.value)
    is_parallel = any(level.loop.name in CONCURRENT for level in schedule.draft.levels)
    if all(start is None for start in starts) and not keeps_producer:
        return None
    subscripts = {}
    for access in (access.touch.access for access in accesses):
        if (exprs := _rebased(access, starts, tuple(shape), pair)) is None:
            return None
        subscripts[access.op] = exprs
    replaces = not keeps_producer and is_only_used_by(buffer, pair)
    return Private(buffer, tuple(shape), tuple(sizes), subscripts, replaces, is_parallel)
