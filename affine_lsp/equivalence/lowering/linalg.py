"""Lowers `linalg.generic` and the named ops on memrefs, to the loops that MLIR makes of them."""

from collections.abc import Sequence
from contextlib import ExitStack

from affine_lsp.equivalence.lowering.graphs import lower_region
from affine_lsp.equivalence.lowering.meanings import Lanes, Memref
from affine_lsp.equivalence.lowering.ranges import Range
from affine_lsp.equivalence.lowering.reshaping import require_equal
from affine_lsp.equivalence.lowering.scalars import computed
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.integers import expr_of
from affine_lsp.equivalence.model.program import View
from affine_lsp.equivalence.model.terms import NotModelled, Operation, Term
from affine_lsp.ir.affine import constant
from affine_lsp.ir.ops import Op
from affine_lsp.ir.structure.linalg import ImplicitBody, Structured
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.op_names import SCALAR_CASTS


def _implicit(state: Lowering, op: Op, body: ImplicitBody, elements: Sequence[Term]) -> Term:
    values = list(elements)
    for each in body.ops:
        source = each.operand_type if each.name in SCALAR_CASTS else None
        operands = [values[number] for number in each.operands]
        values.append(computed(state, Operation(each.name, each.type, (), source), operands, op))
    return values[body.result]


def _used_operands(data: Structured) -> set[int]:
    """MLIR loads the others too, but nothing depends on those loads."""
    if isinstance(data.body, ImplicitBody):
        return {data.body.result, *(number for each in data.body.ops for number in each.operands)}
    return {argument.number for argument in data.body.arguments if argument.uses}


def lower_linalg(state: Lowering, op: Op, data: Structured) -> list[Term] | None:
    memory, views = state.memory, dict[int, View]()
    for number, (use, kind) in enumerate(zip(data.operands, data.types)):
        if isinstance(kind, MemRef):
            if not state.is_memref(use.value) or state.view(use.value, op).lanes:
                return None
            views[number] = state.view(use.value, op)
    sizes = [views[number].sizes[axis] for number, axis in data.extents]
    for number, view in views.items():
        for subscript, size in zip(data.maps[number].results, view.sizes):
            if isinstance(loop := subscript.as_variable, int):
                require_equal(state, size, sizes[loop], view, op)
    with ExitStack() as stack:
        counters = []
        for size in sizes:
            values = Range(constant(0), size, constant(1))
            counters.append(expr_of(stack.enter_context(values.iterations(state, op))[0]))
        places = [each.apply(counters) for each in data.maps]
        used, elements = _used_operands(data), []
        for number, use in enumerate(data.operands):
            if number not in views:
                elements.append(state.term(use.value, op))
            elif number in used:
                elements.append(memory.load(views[number], places[number], op))
            else:
                memory.check(views[number], places[number], op)
                elements.append(state.builder.term_of(constant(0)))
        outer, state.loop_numbers = state.loop_numbers, counters
        if isinstance(data.body, ImplicitBody):
            results = [_implicit(state, op, data.body, elements)]
        else:
            results = []
            for result in lower_region(state, data.body, elements):
                if isinstance(result, Memref | Lanes):
                    raise NotModelled(op, "yields something other than a scalar")
                results.append(result)
        state.loop_numbers = outer
        for number, result in enumerate(results, data.inputs):
            memory.store(views[number], places[number], result, op)
    return []
