"""Lowers constants, arithmetic and the affine ops that compute indices."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.constants import term_of_element
from affine_lsp.equivalence.lowering.meanings import (
    Lanes,
    Meaning,
    Operand,
    Position,
    derived,
    kept,
    lane_of,
)
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.lowering.tables import tabulated
from affine_lsp.equivalence.model.integers import expr_of
from affine_lsp.equivalence.model.piecewise import is_affine, maximum, minimum
from affine_lsp.equivalence.model.program import Misuse, inside, scalar_in
from affine_lsp.equivalence.model.terms import Apply, Builtin, Operation, Term, digest, indices
from affine_lsp.ir.constants import elements_of, scalar_of
from affine_lsp.ir.op_table import OPS, Trait, has_trait
from affine_lsp.ir.ops import Computed, FloatComparison, IntegerComparison, Op
from affine_lsp.ir.structure.control import Digits, control_of
from affine_lsp.ir.structure.elementwise import elementwise_of
from affine_lsp.ir.structure.headers import Header, read_with
from affine_lsp.ir.types import BOOLEAN, INDEX, Scalar, Type, Vector
from affine_lsp.syntax.op_names import RULE_OF, SCALAR_CASTS

_ELEMENTWISE_RULES = ("TYPED", "CAST", "COMPARE", "SELECT")
_MIRRORED = {"gt": "lt", "ge": "le"}
_MAX_LISTED_LANES = 1 << 16


def computed(state: Lowering, operation: Operation, operands: Sequence[Term], op: Op) -> Term:
    """Applies a scalar operation, and notes it if it may trap."""
    builder = state.builder
    term = builder.apply(operation, operands, op)
    traits = OPS[operation.name].traits if operation.name in OPS else Trait(0)
    if Trait.DIVIDES in traits:
        low, high = builder.integers.interval(expr_of(operands[1]))
        is_safe = low > 0 or high < (-1 if Trait.SIGNED in traits else 0)
        if operation.type != INDEX:
            return term if is_safe else builder.trapping(term, op)
        if not is_safe and not state.require_divisor(expr_of(operands[1]), op):
            return builder.trapping(term, op)
        simpler = state.memory.digits.simplified(expr_of(term), op)
        return term if simpler == expr_of(term) else builder.term_of(simpler)
    return builder.trapping(term, op) if Trait.MAY_TRAP in traits else term


def lanewise(
    state: Lowering, operation: Operation, operands: Sequence[Operand], kind: Type | None, op: Op
) -> Operand:
    builder = state.builder

    def compute(position: Position) -> Term:
        lanes = [lane_of(builder, operand, position) for operand in operands]
        return computed(state, operation, lanes, op)

    if has_trait(op, Trait.DIVIDES) or has_trait(op, Trait.MAY_TRAP):
        return kept(builder, kind, compute, op)
    return derived(builder, kind, compute, operands, op)


def _elementwise(state: Lowering, op: Op) -> Operand | None:
    kinds = [use.type or use.value.type for use in op.uses]
    kind, predicate, source = op.result_types[0], tuple[str, ...](), None
    operands = [state.operand(use.value, op, each) for use, each in zip(op.uses, kinds)]
    if isinstance(op.data, IntegerComparison | FloatComparison):
        name, source = op.data.predicate, scalar_in(kinds[0])
        if name[-2:] in _MIRRORED:  # MLIR's folders swap the operands freely.
            name, operands = name[:-2] + _MIRRORED[name[-2:]], operands[::-1]
        predicate = (name,)
        kind = Vector("", kinds[0].shape, BOOLEAN) if isinstance(kinds[0], Vector) else BOOLEAN
    elif RULE_OF[op.name] == "COMPARE":
        return None
    elif op.name in SCALAR_CASTS:
        source = scalar_in(kinds[0])
    if not all(isinstance(scalar_in(each), Scalar) for each in (kind, *kinds)):
        return None
    flags = tuple(sorted(op.flags.items()))
    operation = Operation(op.name, scalar_in(kind), predicate, source, flags)
    return lanewise(state, operation, operands, kind, op)


def _integer_power(state: Lowering, op: Op) -> Operand | None:
    """MLIR lowers it in another way for each type of exponent, so that type is part of it."""
    power, kinds = elementwise_of(op), read_with(_listed_types, op)
    if power is None or kinds is None or len(kinds) != 2:
        return None
    operands = [state.operand(use.value, op, kind) for use, kind in zip(op.uses, kinds)]
    flags = (("fastmath", ",".join(power.flags)),) if power.flags else ()
    operation = Operation(op.name, power.type, (), scalar_in(kinds[1]), flags)
    return lanewise(state, operation, operands, kinds[0], op)


def _listed_types(header: Header) -> tuple[Type, ...]:
    return tuple(header.types)


def _constant(state: Lowering, op: Op) -> Operand | None:
    kind = op.result_types[0]
    if not isinstance(kind, Vector):
        element = scalar_of(op)
        return term_of_element(element, op) if element else None
    elements = elements_of(op)
    if elements is None or elements.count > _MAX_LISTED_LANES:
        return None
    if splat := elements.splat:
        return Lanes(kind, lambda _: term_of_element(splat, op))
    if (listed := elements.all()) is None:
        return None
    terms = [term_of_element(each, op) for each in listed]
    if lanes := tabulated(state.builder, kind, listed, terms):
        return lanes
    contents = Operation(Builtin.INITIAL, kind.element, (digest(repr((kind, listed))),))
    state.builder.program.tables[contents] = elements, kind.shape
    return Lanes(kind, lambda position: Apply(contents, indices(position), op))


def _require_digits(state: Lowering, op: Op, data: Computed, digits: Digits) -> None:
    """A digit out of range gives poison, which a version may well compute and never use."""
    builder, basis = state.builder, state.exprs(digits.basis, op)
    values = state.exprs([use.value.expr for use in digits.indices], op)
    if op.name == "affine.linearize_index":
        bounded = values[len(values) - len(basis) :]
        builder.require(Misuse.BROKEN_PROMISE, inside(bounded, basis), op)
        return
    first = state.value_of(data.exprs[0], op)
    if not is_affine(values[0]) and is_affine(first):
        builder.require(Misuse.PAST_BASIS, inside([first], basis), op)
        return
    size = basis[0]
    for each in basis[1:]:
        size = size * each
    builder.require(Misuse.PAST_BASIS, inside(values, [builder.affine(size) or size]), op)


def _affine(state: Lowering, op: Op, data: Computed) -> list[Term] | None:
    builder = state.builder
    if any(kind != INDEX for kind in op.result_types):
        return None
    if op.name in ("affine.linearize_index", "affine.delinearize_index"):
        if not isinstance(digits := control_of(op), Digits):
            return None
        if digits.is_bounded:
            _require_digits(state, op, data, digits)
    exprs = [state.value_of(expr, op) for expr in data.exprs]
    if has_trait(op, Trait.MINIMUM) or has_trait(op, Trait.MAXIMUM):
        extreme = minimum if has_trait(op, Trait.MINIMUM) else maximum
        exprs = [extreme(exprs, builder.integers.range_of)]
    return [builder.term_of(expr) for expr in exprs]


def lower_scalar(state: Lowering, op: Op) -> Sequence[Meaning] | None:
    """Returns None for a pure op that is known only by its text."""
    data = op.written_data
    if op.opacity and op.opacity.flags.keys() == {"disjoint"} and isinstance(data, Computed):
        return _affine(state, op, data)
    if op.name == "math.fpowi" and (power := _integer_power(state, op)):
        return [power]
    if not op.is_modelled or len(op.result_types) < 1:
        return None
    result: Operand | None = None
    if has_trait(op, Trait.CONSTANT):
        result = _constant(state, op)
    elif isinstance(data, Computed):
        return _affine(state, op, data)
    elif RULE_OF.get(op.name) in _ELEMENTWISE_RULES:
        result = _elementwise(state, op)
    return None if result is None else [result]


def undefined(kind: Type | None, op: Op) -> Operand:
    term = Apply(Operation(Builtin.UNDEFINED, None, (op.name,)), (), op)
    return Lanes(kind, lambda _: term) if isinstance(kind, Vector) else term
