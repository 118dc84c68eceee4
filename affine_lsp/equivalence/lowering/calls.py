"""Lowers calls and assertions."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.attributes import (
    limited,
    require_declared,
    require_of_operands,
    require_of_results,
    takes_a_copy,
)
from affine_lsp.equivalence.lowering.graphs import lower_region
from affine_lsp.equivalence.lowering.layouts import belies_its_type
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref
from affine_lsp.equivalence.lowering.opaque import as_event
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.interface import entry_of
from affine_lsp.equivalence.model.piecewise import ALWAYS, negation
from affine_lsp.equivalence.model.program import Misuse, View
from affine_lsp.equivalence.model.promises import has_own_promises
from affine_lsp.equivalence.model.terms import Term
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.symbols import is_function, is_interposable, signature_of
from affine_lsp.ir.types import MemRef, Type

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


def _counts_from_base(function: Op) -> bool:
    return any(has_trait(op, Trait.FROM_BASE) for op in function.walk())


def _stands_for_a_buffer(state: Lowering, callee: Op, use: Use) -> bool:
    """Tells whether a memref is what the proof of the callee takes an argument to be.

    That is memory which may be written, in which each subscript has a cell of its own, and which
    the callee cannot reach past.
    """
    memref, definitions = state.values.get(use.value), state.version.definitions
    if not isinstance(memref, Memref) or memref.alternatives[1:]:
        return False
    view = memref.alternatives[0][1]
    if view.buffer.root.is_constant or belies_its_type(state.builder, view):
        return False
    users = () if view.is_whole else definitions.reached_from(callee)
    reaches_past = any(definitions.once(_counts_from_base, user) for user in users)
    return _repeats_no_cell(view) and not reaches_past


def _hides_its_layout(kind: Type | None) -> bool:
    """A proof compares the elements of such a result, but a caller can also ask for its strides."""
    return isinstance(kind, MemRef) and (kind.shape is None or kind.layout is not None)


def _proof_applies(state: Lowering, callee: Op, op: Op) -> bool:
    """Tells whether the operands meet what the proof of a callee may have assumed of them."""
    if any(_hides_its_layout(kind) for kind in op.result_types):
        return False
    memrefs = [use for use in op.uses if isinstance(use.type or use.value.type, MemRef)]
    if not all(_stands_for_a_buffer(state, callee, use) for use in memrefs):
        return False
    roots = [state.view(use.value, op).buffer.root for use in memrefs]
    others = [view.buffer for view in state.globals.values() if not view.buffer.is_constant]
    if any(map(state.memory.limits_on, (*roots, *others))):
        return False
    if len({*roots, *others}) < len(roots) + len(others):
        return False
    overlaps = state.memory.overlaps
    return not any(
        overlaps.may_overlap(root, other) for root in roots for other in (*roots, *others)
    )


def lower_call(state: Lowering, op: Op) -> Sequence[Meaning] | None:
    if state.version.definitions.once(has_own_promises, op):
        return None
    callee, values = state.version.definitions.resolve(op.symbol, op), [u.value for u in op.uses]
    kinds = [use.type or use.value.type for use in op.uses]
    labels = op.symbol, repr((kinds, list(op.result_types)))
    if callee is None or not any(callee.blocks()):
        if callee and is_function(callee):
            require_declared(state, callee, op)
        return as_event(state, op, labels, values, is_call=True)
    signature = signature_of(callee)
    if signature is None or list(signature.inputs) != kinds:
        return None
    if state.approach.is_proven(callee) and _proof_applies(state, callee, op):
        return as_event(state, op, ("proven", *labels), values)
    if callee in state.callers or len(state.callers) > MAX_CALL_DEPTH or is_interposable(callee):
        return None
    if takes_a_copy(state, callee):
        return None
    arguments = [state.meaning(value, op) for value in values]
    require_of_operands(state, callee, arguments, op)
    state.callers.append(callee)
    with state.frame(op), limited(state, callee, arguments):
        results = lower_region(state, entry_of(callee), arguments)
        require_of_results(state, callee, results, op)
    state.callers.pop()
    return results
