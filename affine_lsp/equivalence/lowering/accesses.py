"""Lowers the ops that load, store and copy scalars and vectors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager

from affine_lsp.equivalence.lowering.layouts import belies_its_type
from affine_lsp.equivalence.lowering.meanings import (
    Lanes,
    Operand,
    Position,
    derived,
    kept,
    lane_of,
    lanes_in,
    selected,
    sizes_of,
    value_buffer,
)
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.lowering.tables import formula_of, position_of
from affine_lsp.equivalence.lowering.vectors import poison
from affine_lsp.equivalence.model.builder import TRUE
from affine_lsp.equivalence.model.integers import expr_of, related
from affine_lsp.equivalence.model.piecewise import at_least_zero, is_affine
from affine_lsp.equivalence.model.program import Misuse, View, at_subscripts, axes, lanes_of
from affine_lsp.equivalence.model.terms import Read, Term
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, divide, total
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.op_table import OPS, Effect
from affine_lsp.ir.ops import Indexing, Op
from affine_lsp.ir.structure.vectors import Transfer
from affine_lsp.ir.types import Type, Vector

_HARMLESS_FLAGS = {"alignment", "nontemporal"}


def is_plain_access(op: Op) -> bool:
    """Tells whether it is a load or a store, all of whose attributes are modelled here."""
    if op.is_broken or op.name not in OPS or not isinstance(op.written_data, Indexing):
        return False
    is_covered = not op.opacity or set() < op.opacity.flags.keys() <= _HARMLESS_FLAGS
    return is_covered and OPS[op.name].effect in (Effect.LOAD, Effect.STORE)


@contextmanager
def each_lane(state: Lowering, sizes: Sequence[Expr], is_exact: bool, op: Op) -> Iterator[Position]:
    """Runs what is inside for all lanes: at once if their cells are exact, or else in turn."""
    with ExitStack() as stack:
        if not is_exact:
            loops = (state.builder.loop(op, constant(0), size) for size in sizes)
            yield tuple(stack.enter_context(loop) for loop in loops)
        else:
            yield stack.enter_context(state.builder.every_cell(sizes)) if sizes else ()


def _is_exact(state: Lowering, view: View, subscripts: Sequence[Expr]) -> bool:
    """Tells whether each lane has a cell of its own that is known."""
    return state.memory.is_exact(view, subscripts) and view.buffer.sizes.count(None) == 0


def _require_alignment(state: Lowering, view: View, start: Sequence[Expr], op: Op) -> None:
    alignment = int(op.opacity.flags.get("alignment", 1)) if op.opacity else 1
    if alignment > 1:
        require_aligned(state, view, start, alignment, op)


def require_aligned(
    state: Lowering, view: View, start: Sequence[Expr], alignment: int, op: Op
) -> None:
    """Notes the promise that the address of an element is a multiple of so many bytes."""
    builder, buffer, width = state.builder, view.buffer, view.type.element.bytes
    strides = list(filter(None, view.strides))
    is_known = width and width.bit_count() == 1 and len(strides) == len(start) and not buffer.base
    if width and is_known and view.offset and buffer.alignment % alignment == 0:
        address = view.offset + total(index * stride for index, stride in zip(start, strides))
        remainder = divide("mod", address * width, constant(alignment))
        if builder.integers.is_impossible(related("ne", remainder)):
            return
    assert buffer.identity
    cells = view.locate((*start, *[constant(0)] * len(view.lanes)))
    operands = [buffer.identity, *map(builder.term_of, cells)]
    builder.precondition(f"an alignment of {alignment} bytes", operands, op)


def _consecutive(
    state: Lowering, view: View, start: Sequence[Expr], kind: Vector
) -> Callable[[Position], Position]:
    """A lane of a flat vector that is past the end of a row is in the next row, as in memory."""

    def subscripts(position: Position) -> Position:
        shifts = (*[constant(0)] * (len(start) - len(position)), *position)
        exprs = [index + shift for index, shift in zip(start, shifts)]
        for axis in reversed(range(1, len(exprs))):
            size = view.sizes[axis]
            is_joined = view.strides[axis - 1] == size * (view.strides[axis] or constant(0))
            if len(kind.shape) > 1 or size.terms or size.const <= 0 or not is_joined:
                break
            if not is_affine(exprs[axis]) or state.builder.integers.is_impossible(
                at_least_zero(exprs[axis] - size)
            ):
                break
            exprs[axis - 1] += divide("floordiv", exprs[axis], size)
            exprs[axis] = divide("mod", exprs[axis], size)
        return tuple(exprs)

    return subscripts


def _subscripts(
    state: Lowering, view: View, start: Position, kind: Type | None
) -> Callable[[Position], Position] | None:
    """Returns the subscripts of each lane, or None if the lanes are not elements of the view."""
    if kind == view.type.element:
        return lambda position: (*start, *position)
    if not isinstance(kind, Vector) or kind.element != view.type.element:
        return None
    is_contiguous = not kind.shape or view.strides[-1:] == (constant(1),)
    if len(kind.shape) > len(start) or not is_contiguous:
        return None
    return _consecutive(state, view, start, kind)


def lower_access(state: Lowering, op: Op) -> list[Operand] | None:
    assert isinstance(op.written_data, Indexing)
    builder, reference = state.builder, op.written_data.references[0]
    is_load = OPS[op.name].effect is Effect.LOAD
    kind = op.result_types[0] if is_load else op.uses[0].type
    if not state.is_memref(reference.memref.value):
        return None
    start = state.exprs(reference.exprs, op)
    alternatives = state.memref(reference.memref.value, op).alternatives
    places = [_subscripts(state, view, start, kind) for _, view in alternatives]
    if None in places:
        return None
    results: list[Operand] = []
    for (cases, view), place in zip(alternatives, filter(None, places)):
        with builder.where(cases) if alternatives[1:] else ExitStack():
            _require_alignment(state, view, start, op)
            if is_load:
                results.append(_load(state, view, place, kind, op))
            else:
                _store(state, view, place, state.operand(op.uses[0].value, op, kind), op)
    for (cases, _), result in zip(alternatives[-2::-1], results[-2::-1]):
        results[-1] = selected(builder, cases, (result, results[-1]), kind, op)
    return results[-1:]


def _load(
    state: Lowering, view: View, place: Callable[[Position], Position], kind: Type | None, op: Op
) -> Operand:
    builder, memory = state.builder, state.memory
    loaded = kept(builder, kind, lambda lane: memory.load(view, place(lane), op), op)
    if kind != view.type.element or not isinstance(kind, Vector):
        return loaded
    mask = memory.mask_in(view, place((constant(0),) * len(kind.shape)))
    if mask is None:
        return loaded
    return derived(
        builder, kind, lambda lane: mask.at(builder, view.locate(place(lane))), [mask], op
    )


def _store(
    state: Lowering, view: View, place: Callable[[Position], Position], stored: Operand, op: Op
) -> None:
    kind = stored.type if isinstance(stored, Lanes) else None
    start = place((constant(0),) * len(lanes_of(kind)))
    is_exact = not kind or (
        _is_exact(state, view, start) and _is_exact(state, view, axes(len(view.extents)))
    )
    with each_lane(state, sizes_of(kind), is_exact, op) as position:
        state.memory.store(view, place(position), lane_of(state.builder, stored, position), op)
    if isinstance(stored, Lanes) and lanes_of(kind) == view.lanes:
        state.memory.note_mask(view, stored, op)


class _Transfer:
    """Describes a transfer, a masked access, a gather or a scatter, over symbolic lanes."""

    def __init__(self, state: Lowering, op: Op, data: Transfer, offsets: Sequence[Expr]) -> None:
        self.state, self.op, self.data, self.offsets = state, op, data, offsets
        self.view = state.view(data.reference.memref.value, op)
        self.start = state.exprs(data.reference.exprs, op)
        self.is_on: Callable[[Position], Term] = lambda _: TRUE

    def set_mask(self, mask: Lanes, lane: Expr) -> None:
        shape = self.data.type.shape
        ranges: dict[Atom, Interval] = {Lane(k): (0, size - 1) for k, size in enumerate(shape)}
        place = position_of(lane, mask.type.shape, ranges)
        self.is_on = lambda position: mask.at(self.state.builder, at_subscripts(place, position))

    def subscripts(self, position: Position) -> Position:
        state, shifts = self.state, at_subscripts(self.offsets, position)
        exprs = [index + shift for index, shift in zip(self.start, shifts)]
        if self.data.gathered:
            steps = state.operand(self.data.gathered.value, self.op)
            exprs[-1] += expr_of(lane_of(state.builder, steps, position))
        return tuple(exprs)

    def may_leave_its_row(self) -> bool:
        """A gather or a scatter counts its steps in memory, where other rows follow the first."""
        builder, row = self.state.builder, self.view.sizes[-1]
        with builder.every_cell(sizes_of(self.data.type)) as position:
            column = self.subscripts(position)[-1]
            outside = at_least_zero(-column - 1) + at_least_zero(column - row)
            return not builder.integers.is_impossible(outside)

    def is_inside(self, position: Position) -> Term:
        subscripts, sizes = self.subscripts(position), self.view.sizes
        margins = (sizes[axis] - subscripts[axis] - 1 for axis in self.data.checked_axes)
        return self.state.builder.condition_of(at_least_zero(*margins))

    def _only_if(self, condition: Term) -> AbstractContextManager[None]:
        builder = self.state.builder
        cases = builder.cases_of(condition)
        return builder.guarded(condition) if cases is None else builder.where(cases)

    def read(self) -> Operand:
        state, op, data, builder = self.state, self.op, self.data, self.state.builder
        buffer = value_buffer(builder, data.type)
        with (
            builder.every_cell(sizes_of(data.type)) as position,
            self._only_if(self.is_on(position)),
            self._only_if(self.is_inside(position)),
        ):
            lane = state.memory.load(self.view, self.subscripts(position), op)
            buffer.guard = builder.guard
            builder.write(buffer, position, lane, op)
        loaded = lanes_in(builder, buffer, data.type, op)
        padding = state.operand(data.padding.value, op) if data.padding else poison(op)
        passthru = state.operand(data.passthru.value, op, data.type) if data.passthru else padding

        def compute(position: Position) -> Term:
            element, lane = data.type.element, loaded.at(builder, position)
            other = lane_of(builder, padding, position)
            lane = builder.select(self.is_inside(position), lane, other, element)
            other = lane_of(builder, passthru, position)
            return builder.select(self.is_on(position), lane, other, element)

        return derived(builder, data.type, compute, [passthru], op)

    def write(self, stored: Operand) -> None:
        state, rank = self.state, len(self.data.type.shape)
        is_exact = not self.data.gathered and _is_exact(
            state, self.view, self.subscripts(axes(rank))
        )
        with (
            each_lane(state, sizes_of(self.data.type), is_exact, self.op) as position,
            self._only_if(self.is_on(position)),
            self._only_if(self.is_inside(position)),
        ):
            lane = lane_of(state.builder, stored, position)
            state.memory.store(self.view, self.subscripts(position), lane, self.op)


def lower_transfer(state: Lowering, op: Op, data: Transfer) -> list[Operand] | None:
    shape, memref = data.type.shape, data.reference.memref.value
    offsets = [formula_of(shape, column) for column in zip(*data.offsets)]
    if None in offsets or not state.is_memref(memref):
        return None
    transfer = _Transfer(state, op, data, list(filter(None, offsets)))
    is_logical = "transfer" in op.name or op.regions
    if not is_logical and transfer.view.strides[-1:] != (constant(1),):
        return None
    if data.gathered and not isinstance(state.operand(data.gathered.value, op), Lanes):
        return None
    if data.gathered and transfer.view.sizes[1:] and transfer.may_leave_its_row():
        return None
    if data.mask:
        mask, lane = state.operand(data.mask.value, op), formula_of(shape, data.mask_lanes)
        if lane is None or not isinstance(mask, Lanes):
            return None
        transfer.set_mask(mask, lane)
    if data.stored is None:
        return [transfer.read()]
    if len(set(data.offsets)) < len(data.offsets) and not data.gathered:
        return None
    transfer.write(state.operand(data.stored.value, op, data.type))
    return []


def lower_copy(state: Lowering, op: Op) -> list[Operand] | None:
    if not all(state.is_memref(use.value) for use in op.uses):
        return None
    builder, memory = state.builder, state.memory
    source, target = (state.view(use.value, op) for use in op.uses)
    if len(source.sizes) != len(target.sizes) or not all(map(is_affine, source.sizes)):
        return None
    if belies_its_type(builder, source) or belies_its_type(builder, target):
        return None  # MLIR goes by the types, and copies consecutive bytes.
    differences = [a - b for a, b in zip(source.sizes, target.sizes)]
    margins = [*differences, *(-each for each in differences)]
    builder.require(Misuse.OUT_OF_BOUNDS, margins, op, target.buffer.name)
    is_exact = _is_exact(state, target, axes(len(target.extents)))
    if source.buffer is not target.buffer or not is_exact:
        memory.require_distinct([source, target], op)
    with each_lane(state, source.extents, is_exact, op) as position:
        value = memory.load(source, position, op)
        memory.store(target, position, value, op)
        if source.buffer is target.buffer and isinstance(value, Read):
            builder.program.copies.append((value, builder.program.writes[target.buffer][-1]))
    return []
