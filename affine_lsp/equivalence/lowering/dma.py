"""Lowers DMA. The copy is made at its start, and the proof checks apart that nothing can tell."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.layouts import dense_strides
from affine_lsp.equivalence.lowering.memory import Usage
from affine_lsp.equivalence.lowering.reshaping import delinearized, linearized
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.piecewise import is_affine
from affine_lsp.equivalence.model.program import Transfer, View, axes
from affine_lsp.equivalence.model.terms import Term, tuple_of
from affine_lsp.ir.affine import Expr, constant, divide
from affine_lsp.ir.ops import Indexing, Op, Subscripted
from affine_lsp.ir.structure.control import Dma


def _exact_place(
    state: Lowering, op: Op, reference: Subscripted
) -> tuple[View, tuple[Expr, ...]] | None:
    if state.builder.guard or not state.is_memref(reference.memref.value):
        return None
    view, start = state.view(reference.memref.value, op), state.exprs(reference.exprs, op)
    is_dense = view.strides == dense_strides(view.sizes) and not view.lanes
    is_known = all(map(is_affine, start)) and state.memory.is_exact(view, axes(len(start)))
    has_fixed_rows = not any(size.terms for size in view.sizes[1:])
    return (view, start) if is_dense and is_known and has_fixed_rows and view.sizes else None


def _shifted(state: Lowering, view: View, start: Sequence[Expr], shift: Expr) -> list[Expr]:
    address = linearized(start, view.sizes) + shift
    subscripts = delinearized(address, view.sizes, state.builder.domain.ranges)
    # `linearized` takes the subscript of an axis of one cell to be 0.
    ones = (axis for axis, size in enumerate(view.sizes) if size == constant(1))
    for axis in ones:
        subscripts[axis] += start[axis]
    return subscripts


def _space(view: View) -> int | None:
    return int(view.type.space or 0) if view.type.is_understood else None


def lower_dma_start(state: Lowering, op: Op, data: Dma) -> list[Term] | None:
    builder, memory = state.builder, state.memory
    places = [_exact_place(state, op, each) for each in (data.source, data.target, data.tag)]
    count = state.expr(data.count.value.expr, op)
    if None in places or not is_affine(count):
        return None
    (source, start), (target, goal), (tag, tag_cell) = filter(None, places)
    sizes, stride, spaces = [constant(1), count], constant(0), (_space(source), _space(target))
    if data.stride and data.chunk:
        stride, chunk = (state.expr(use.value.expr, op) for use in (data.stride, data.chunk))
        if stride.terms or chunk.terms or not 0 < chunk.const <= stride.const:
            return None
        if divide("mod", count, chunk) != constant(0) or None in spaces or spaces[0] == spaces[1]:
            return None
        sizes = [divide("floordiv", count, chunk), chunk]
    if source.type.element != target.type.element or source.buffer is target.buffer:
        return None
    memory.heed(source.buffer, Usage.READ, op)
    with builder.every_cell(sizes) as (row, column):
        packed = row * sizes[1].const + column if data.stride else column
        spread = row * stride.const + column
        # The stride is that of the slower memory, which has the lower number.
        shifts = (spread, packed) if (spaces[0] or 0) < (spaces[1] or 0) else (packed, spread)
        subscripts = _shifted(state, source, start, shifts[0])
        read = builder.read(source.buffer, memory.check(source, subscripts, op), op)
        memory.store(target, _shifted(state, target, goal, shifts[1]), read, op)
    write = builder.program.writes[target.buffer][-1]
    marked = memory.write(tag.buffer, memory.check(tag, tag_cell, op), tuple_of([], "started"), op)
    builder.program.transfers.append(Transfer(marked, (read, write), count))
    return []


def lower_dma_wait(state: Lowering, op: Op, data: Indexing) -> list[Term] | None:
    builder, memory = state.builder, state.memory
    place, count = (
        _exact_place(state, op, data.references[0]),
        state.expr(op.uses[-1].value.expr, op),
    )
    if place is None or not is_affine(count):
        return None
    tag, cell = place[0].buffer, memory.check(*place, op)
    builder.program.waits[builder.read(tag, cell, op)] = count
    memory.write(tag, cell, tuple_of([], "done"), op)
    return []
