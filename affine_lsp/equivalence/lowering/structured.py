"""Lowers the loops and conditionals of `affine` and `scf`.

Each function returns None, before it has read any region, for an op that it does not model.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from affine_lsp.equivalence.lowering.branches import branched
from affine_lsp.equivalence.lowering.constants import identity_of
from affine_lsp.equivalence.lowering.graphs import handed_on, lower_region, run_block
from affine_lsp.equivalence.lowering.iteration import Carried, Recurrences, While, lower_while
from affine_lsp.equivalence.lowering.meanings import Lanes, Meaning, Memref, Variable
from affine_lsp.equivalence.lowering.ranges import Range
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.arithmetic import is_associative
from affine_lsp.equivalence.model.integers import related
from affine_lsp.equivalence.model.piecewise import maximum, minimum
from affine_lsp.equivalence.model.terms import Apply, Builtin, NotModelled, Operation, Term
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Condition, LoopData, LoopDim, Op, Switch, Value
from affine_lsp.ir.structure.control import ParallelLoop, WhileLoop, control_of
from affine_lsp.ir.types import BOOLEAN, MemRef, Scalar, Type

_Results = Sequence[Meaning] | None


def _range(state: Lowering, op: Op, dim: LoopDim, is_unsigned: bool = False) -> Range | None:
    integers, kind = state.builder.integers, dim.variable.type
    lower = maximum(state.exprs(dim.lower, op), integers.range_of)
    upper = minimum(state.exprs(dim.upper, op), integers.range_of)
    ends = [lower, upper, state.expr(dim.step, op)]
    if is_unsigned:
        ends = [integers.unsigned(each, kind) for each in ends]
    values = Range(ends[0], ends[1], ends[2], kind, is_unsigned)
    return values if values.can_be_followed(state.builder) else None


def _nexts(arguments: Sequence[Value], body: Block) -> dict[Value, Value]:
    return dict(zip(arguments, (use.value for use in body.ops[-1].uses))) if arguments else {}


def _sequential(state: Lowering, op: Op, data: LoopData, is_unsigned: bool) -> _Results:
    builder, (variable, *arguments) = state.builder, op.body.arguments
    nexts = _nexts(arguments, op.body)
    recurrences = Recurrences(state, op, nexts, op.defines)
    if any(isinstance(own.type, MemRef) and not recurrences.cycle_of(own) for own in nexts):
        return None
    if (values := _range(state, op, data.dims[0], is_unsigned)) is None:
        return None
    carried = Carried(state, op, arguments, [state.meaning(use.value, op) for use in data.inits])
    recurrences.add_formulas(carried, {variable: partial(values.at, builder)})
    with values.iterations(state, op) as (value, trip):
        yielded = lower_region(state, op.body, [value, *carried.get(trip)])
        carried.set(yielded, op.body.terminator or op)
    return carried.get(values.trips)


def _is_order_free(combiner: str | Block, kind: Type | None) -> bool:
    """Tells whether the reduction gives one result, in whichever order it takes its values."""
    if isinstance(combiner, str):
        return is_associative(Operation(combiner, kind))
    op, *rest = combiner.ops
    if len(rest) != 1 or [use.value for use in rest[0].uses] != list(op.results):
        return False
    is_on_both = {use.value for use in op.uses} == set(combiner.arguments)
    return (
        is_on_both and op.is_modelled and not op.flags and is_associative(Operation(op.name, kind))
    )


def _parallel(state: Lowering, op: Op, data: ParallelLoop) -> _Results:
    """Runs the iterations in their order. The proof checks apart that they have no race."""
    builder, kinds = state.builder, op.result_types
    ranges = list(filter(None, (_range(state, op, dim) for dim in data.dims)))
    if len(ranges) < len(data.dims) or len(kinds) != len(data.combiners):
        return None
    if not all(isinstance(kind, Scalar) for kind in kinds):
        return None
    inits = [state.term(use.value, op) for use in data.inits]
    if not inits:
        inits = list(filter(None, map(identity_of, map(str, data.combiners), kinds)))
    if len(inits) < len(kinds):
        return None

    def marked(term: Term, number: int) -> Term:
        if _is_order_free(data.combiners[number], kinds[number]):
            return term
        return Apply(Operation(Builtin.UNORDERED, kinds[number]), (term,), op)

    totals = []
    for number, init in enumerate(inits):
        totals.append(Variable(builder, "the reduction", kinds[number], marked(init, number), op))
        totals[-1].buffer.is_reduction = True
    with ExitStack() as stack:
        variables = []
        for values in ranges:
            variables.append(stack.enter_context(values.iterations(state, op, is_parallel=True))[0])
        ending = run_block(state, op.body, variables)
        for total, combiner, new in zip(totals, data.combiners, handed_on(state, ending)):
            total.set(_combined(state, op, combiner, total, _scalar(new, op)), op)
    return [marked(_scalar(total.get(op), op), number) for number, total in enumerate(totals)]


def _scalar(meaning: Meaning, op: Op) -> Term:
    if isinstance(meaning, Memref | Lanes):
        raise NotModelled(op, "reduces something other than scalars")
    return meaning


def _combined(state: Lowering, op: Op, combiner: str | Block, total: Variable, new: Term) -> Term:
    operands = _scalar(total.get(op), op), new
    if isinstance(combiner, str):
        return state.builder.apply(Operation(combiner, total.type), operands, op)
    return _scalar(lower_region(state, combiner, operands)[0], op)


def _while(state: Lowering, op: Op, data: WhileLoop) -> _Results:
    condition, *forwarded = (use.value for use in data.test.ops[-1].uses)
    nexts, aliases = (
        _nexts(data.test.arguments, data.body),
        dict(zip(data.body.arguments, forwarded)),
    )
    inits = [state.meaning(use.value, op) for use in data.inits]
    for (own, new), init in zip(nexts.items(), inits):
        if isinstance(init, Memref) and aliases.get(new) is not own:
            return None

    def passed() -> list[Meaning]:
        return [state.meaning(value, op) for value in forwarded]

    def body() -> Sequence[Meaning]:
        return lower_region(state, data.body, passed())

    recurrences = Recurrences(state, op, nexts, op.defines, aliases)
    loop = While(op, data.test.arguments, data.test.ops[:-1], condition, True, recurrences, body)
    lower_while(state, loop, inits)
    return passed()


def _conditional(
    state: Lowering, op: Op, conditions: Sequence[Term], blocks: Sequence[Block]
) -> _Results:
    """Runs the first block whose condition holds, or else the one after those, if any."""
    gives_memref = any(isinstance(kind, MemRef) for kind in op.result_types)
    if gives_memref and any(state.builder.cases_of(each) is None for each in conditions):
        return None

    def from_block(number: int) -> Sequence[Meaning]:
        if number >= len(blocks):
            return []
        arm = partial(lower_region, state, blocks[number], ())
        if number >= len(conditions):
            return arm()
        rest = partial(from_block, number + 1)
        return branched(state, op, conditions[number], (arm, rest), op.result_types)

    return from_block(0)


def _switch(state: Lowering, op: Op, data: Switch) -> _Results:
    value, blocks = state.value_of(op.uses[0].value.expr, op), list(op.blocks())
    if len(blocks) != len(data.cases):
        return None
    low, high = state.builder.integers.interval(value)
    state.builder.parameters.may_overflow |= max(-low, high) >= 2**31  # MLIR 22 compares 32 bits.
    numbers = [number for number in data.cases if number is not None]
    conditions = [state.builder.condition_of(related("eq", value - number)) for number in numbers]
    blocks.append(blocks.pop(data.cases.index(None)))
    return _conditional(state, op, conditions, blocks)


def _entries(op: Op) -> list[Block]:
    return [region.blocks[0] for region in op.regions if region.blocks]


def lower_structured(state: Lowering, op: Op) -> _Results:
    data = op.written_data
    is_unsigned = op.opacity is not None and op.opacity.flags.keys() == {"unsigned"}
    if not op.is_modelled and not is_unsigned:
        return None
    if has_trait(op, Trait.CONCURRENT) or op.name == "scf.while":
        control = control_of(op)
        if isinstance(control, ParallelLoop):
            return _parallel(state, op, control)
        return _while(state, op, control) if isinstance(control, WhileLoop) else None
    if isinstance(data, LoopData):
        return _sequential(state, op, data, is_unsigned)
    if op.name == "memref.alloca_scope":
        with state.frame(op):
            return lower_region(state, op.body, ())
    if has_trait(op, Trait.RUNS_ONCE):
        return lower_region(state, op.body, ())
    if isinstance(data, Switch):
        return _switch(state, op, data)
    if not has_trait(op, Trait.OPTIONAL_ELSE) or not op.regions[0].blocks:
        return None
    if isinstance(data, Condition):
        case = tuple((state.expr(expr, op), is_equality) for expr, is_equality in data.constraints)
        return _conditional(state, op, [state.builder.condition_of((case,))], _entries(op))
    if len(op.uses) != 1 or (op.uses[0].type or op.uses[0].value.type) != BOOLEAN:
        return None
    return _conditional(state, op, [state.term(op.uses[0].value, op)], _entries(op))
