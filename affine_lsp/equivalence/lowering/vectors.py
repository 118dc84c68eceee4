"""Lowers the ops of the vector dialect that touch no memory."""

from collections.abc import Sequence
from math import prod

from affine_lsp.equivalence.lowering.constants import identity_of
from affine_lsp.equivalence.lowering.meanings import (
    Lanes,
    Operand,
    Position,
    Variable,
    derived,
    lane_of,
)
from affine_lsp.equivalence.lowering.scalars import lanewise
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.lowering.tables import Piece, by_pieces, pieces_of, position_of
from affine_lsp.equivalence.model.arithmetic import is_integer
from affine_lsp.equivalence.model.piecewise import at_least_zero, is_affine
from affine_lsp.equivalence.model.program import at_subscripts, inside, lanes_of, scalar_in
from affine_lsp.equivalence.model.terms import Apply, Builtin, Index, Operation, Read, Term, type_of
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.structure.vectors import (
    DynamicPosition,
    LaneNumbers,
    Mask,
    Rearrangement,
    Reduction,
    SourceLane,
)
from affine_lsp.ir.types import BOOLEAN, Scalar, Type, Vector


def poison(op: Op) -> Term:
    return Apply(Operation(Builtin.UNDEFINED, None, ("ub.poison",)), (), op)


def _rearranged(
    state: Lowering, op: Op, kind: Type, lanes: Sequence[SourceLane | None]
) -> Operand | None:
    """Returns the value whose lanes are these lanes of the operands."""
    builder, shape = state.builder, lanes_of(kind)
    entries = [(lane[0].value, lane[1]) if lane else (None, 0) for lane in lanes]
    if (pieces := pieces_of(shape, entries)) is None:
        return None
    values = dict.fromkeys(lane[0].value for lane in lanes if lane)
    operands = dict[object, Operand]((value, state.operand(value, op)) for value in values)
    if not all(map(_has_known_shape, operands.values())):
        return None

    def arm(piece: Piece, position: Position) -> Term:
        source = operands.get(piece.kind)
        if not isinstance(source, Lanes):
            return source or poison(op)
        place = position_of(piece.number, source.type.shape, piece.ranges)
        return source.at(builder, at_subscripts(place, position))

    whole = by_pieces(builder, Vector("", shape, scalar_in(kind) or kind), pieces, arm)
    return derived(builder, kind, whole.compute, list(operands.values()), op)


def _has_known_shape(operand: Operand) -> bool:
    """The result of an unknown op may be a vector, though nothing tells its type."""
    if not isinstance(operand, Apply | Read):
        return True
    is_undefined = isinstance(operand, Apply) and operand.operation.name == Builtin.UNDEFINED
    return is_undefined or isinstance(type_of(operand), Scalar)


def _at_dynamic_position(state: Lowering, op: Op, data: DynamicPosition) -> Operand | None:
    builder, where = state.builder, state.exprs(data.position, op)
    if not all(map(is_affine, where)):
        return None
    element = scalar_in(data.type) or data.type
    whole = state.operand(data.vector.value, op, Vector("", data.shape, element))
    is_inside = at_least_zero(*inside(where, list(map(constant, data.shape))))
    if data.inserted is None:

        def extracted(position: Position) -> Term:
            lane = lane_of(builder, whole, (*where, *position))
            return builder.select(is_inside, lane, poison(op), element)

        return derived(builder, data.type, extracted, [whole], op)
    rest = data.shape[len(where) :]
    part = state.operand(data.inserted.value, op, Vector("", rest, element) if rest else None)

    def inserted(position: Position) -> Term:
        is_there = (tuple((index - own, True) for index, own in zip(position, where)),)
        lanes = lane_of(builder, part, position[len(where) :]), lane_of(builder, whole, position)
        lane = builder.select(is_there, *lanes, element)
        return builder.select(is_inside, lane, poison(op), element)

    return derived(builder, data.type, inserted, [whole, part], op)


def _mask(state: Lowering, op: Op, data: Mask) -> Lanes:
    bounds = state.exprs(data.bounds, op)

    def compute(position: Position) -> Term:
        margins = (bound - index - 1 for bound, index in zip(bounds, position or (constant(0),)))
        return state.builder.condition_of(at_least_zero(*margins))

    return Lanes(data.type, compute)


def _factors(state: Lowering, op: Op, data: Reduction, mask: Use | None) -> list[Operand] | None:
    """Returns each factor of the terms, or their mask, as a vector with an axis for the terms."""
    shape = (*lanes_of(data.type), len(data.terms[0]))
    kind = Vector("", shape, BOOLEAN if mask else scalar_in(data.type) or data.type)
    terms = [term for own in data.terms for term in own]
    if len(terms) != prod(shape):
        return None
    columns = [[(mask, term[0][1]) for term in terms]] if mask else map(list, zip(*terms))
    factors = [_rearranged(state, op, kind, column) for column in columns]
    return None if None in factors else list(filter(None, factors))


def _reduction(state: Lowering, op: Op, data: Reduction) -> Operand | None:
    builder, element = state.builder, scalar_in(data.type)
    if op.name == "vector.fma":
        operands = [state.operand(use.value, op, data.type) for use in op.uses]
        return lanewise(state, Operation("math.fma", element), operands, data.type, op)
    if not data.is_exact or (factors := _factors(state, op, data, None)) is None:
        return None
    if data.mask and data.combiner in ("arith.maximumf", "arith.minimumf"):
        return None  # MLIR 22 takes a lane that is masked off for a number next to 0.
    masks = _factors(state, op, data, data.mask) if data.mask else []
    if masks is None:
        return None
    product = Operation("arith.muli" if is_integer(element) else "arith.mulf", element)

    def term_at(position: Position, number: Expr) -> Term:
        lanes = [lane_of(builder, factor, (*position, number)) for factor in factors]
        return builder.apply(product, lanes, op) if lanes[1:] else lanes[0]

    start: Operand | None = identity_of(data.combiner, element) if data.starts_at_zero else None
    if data.accumulator:
        start = state.operand(data.accumulator.value, op, data.type)
    first = constant(int(start is None))
    if start is None:
        start = derived(builder, data.type, lambda lane: term_at(lane, constant(0)), factors, op)
    total = Variable(builder, "the reduction", data.type, start, op)
    with builder.loop(op, first, constant(len(data.terms[0]))) as number:
        old = total.get(op)

        def combined(position: Position) -> Term:
            operands = lane_of(builder, old, position), term_at(position, number)
            new = builder.apply(Operation(data.combiner, element), operands, op)
            for mask in masks:
                is_on = lane_of(builder, mask, (*position, number))
                new = builder.select(is_on, new, operands[0], element)
            return new

        total.set(derived(builder, data.type, combined, [old, *factors], op), op)
    return total.get(op)


def lower_vector(
    state: Lowering, op: Op, data: Rearrangement | DynamicPosition | Reduction | Mask | LaneNumbers
) -> list[Operand] | None:
    if isinstance(data, Rearrangement):
        results = [_rearranged(state, op, *each) for each in zip(data.types, data.results)]
    elif isinstance(data, DynamicPosition):
        results = [_at_dynamic_position(state, op, data)]
    elif isinstance(data, Reduction):
        results = [_reduction(state, op, data)]
    elif isinstance(data, Mask):
        results = [_mask(state, op, data)]
    else:
        results = [Lanes(data.type, lambda position: Index(position[0]))]
    return None if None in results else list(filter(None, results))
