"""Lowers calls and assertions."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.graphs import lower_region
from affine_lsp.equivalence.lowering.meanings import Meaning
from affine_lsp.equivalence.lowering.opaque import as_event
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.interface import entry_of
from affine_lsp.equivalence.model.piecewise import ALWAYS, negation
from affine_lsp.equivalence.model.program import Misuse, View
from affine_lsp.equivalence.model.terms import Term
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.noalias import marked_positions
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.symbols import is_interposable, signature_of

MAX_CALL_DEPTH = 16


def lower_assertion(state: Lowering, op: Op) -> list[Term]:
    """It is an event that sees no memory, since its failure ends the program."""
    builder, condition = state.builder, state.term(op.uses[0].value, op)
    cases = builder.cases_of(condition)
    if cases == ALWAYS or (cases and builder.integers.is_impossible(negation(cases))):
        return []
    holds = condition if cases is None else builder.condition_of(cases)
    state.effects.event(op, (op.name,), [holds])
    if cases is not None:
        builder.forbid(Misuse.FAILED_ASSERTION, negation(cases), op)
    return []


def _repeats_no_cell(view: View) -> bool:
    """Tells whether each subscript of the view has an axis of the buffer for itself."""
    if not view.buffer.has_own_cells or view.type.layout is None:
        return view.buffer.has_own_cells
    lanes = [[a for a in cell.terms if isinstance(a, Lane)] for cell in view.cells]
    return {own[0].axis for own in lanes if len(own) == 1} >= set(range(len(view.sizes))) and all(
        isinstance(atom, Lane | int | str) for cell in view.cells for atom in cell.terms
    )


def _are_apart(state: Lowering, values: Sequence[Value], op: Op) -> bool:
    """Tells whether the operands meet what the proof of a callee may have assumed of them."""
    if any(
        len(state.memref(each, op).alternatives) > 1 for each in filter(state.is_memref, values)
    ):
        return False
    views = [state.view(value, op) for value in values if state.is_memref(value)]
    roots = [view.buffer.root for view in views]
    if any(root.is_constant for root in roots):  # The callee may store what a cell already holds.
        return False
    others = [view.buffer for view in state.globals.values() if not view.buffer.is_constant]
    if len({*roots, *others}) < len(roots) + len(others):
        return False
    overlaps = state.memory.overlaps
    return all(map(_repeats_no_cell, views)) and not any(
        overlaps.may_overlap(root, other) for root in roots for other in (*roots, *others)
    )


def _require_marks(state: Lowering, callee: Op, values: Sequence[Value], op: Op) -> None:
    """An argument that is marked `llvm.noalias` promises to overlap no other."""
    memrefs = [k for k, value in enumerate(values) if state.is_memref(value)]
    for marked in sorted(marked_positions(callee).intersection(memrefs)):
        for other in (k for k in memrefs if k != marked):
            for _, first in state.memref(values[marked], op).alternatives:
                for _, second in state.memref(values[other], op).alternatives:
                    state.memory.require_distinct([first, second], op)


def lower_call(state: Lowering, op: Op) -> Sequence[Meaning] | None:
    callee, values = state.version.definitions.resolve(op.symbol, op), [u.value for u in op.uses]
    kinds = [use.type or use.value.type for use in op.uses]
    labels = op.symbol, repr((kinds, list(op.result_types)))
    if callee is None or not any(callee.blocks()):
        return as_event(state, op, labels, values, is_call=True)
    signature = signature_of(callee)
    if signature is None or list(signature.inputs) != kinds:
        return None
    if state.approach.is_proven(callee) and _are_apart(state, values, op):
        return as_event(state, op, ("proven", *labels), values)
    if callee in state.callers or len(state.callers) > MAX_CALL_DEPTH or is_interposable(callee):
        return None
    _require_marks(state, callee, values, op)
    state.callers.append(callee)
    with state.frame(op):
        results = lower_region(state, entry_of(callee), [state.meaning(v, op) for v in values])
    state.callers.pop()
    return results
