"""Lowers calls and assertions."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.graphs import lower_region
from affine_lsp.equivalence.lowering.layouts import belies_its_type
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref
from affine_lsp.equivalence.lowering.opaque import as_event
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.interface import entry_of
from affine_lsp.equivalence.model.piecewise import ALWAYS, negation
from affine_lsp.equivalence.model.program import Misuse, View
from affine_lsp.equivalence.model.terms import Term
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.noalias import marked_positions
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Use, Value
from affine_lsp.ir.symbols import is_interposable, signature_of
from affine_lsp.ir.types import MemRef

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


def _proof_applies(state: Lowering, callee: Op, op: Op) -> bool:
    """Tells whether the operands meet what the proof of a callee may have assumed of them."""
    memrefs = [use for use in op.uses if isinstance(use.type or use.value.type, MemRef)]
    if not all(_stands_for_a_buffer(state, callee, use) for use in memrefs):
        return False
    roots = [state.view(use.value, op).buffer.root for use in memrefs]
    others = [view.buffer for view in state.globals.values() if not view.buffer.is_constant]
    if len({*roots, *others}) < len(roots) + len(others):
        return False
    overlaps = state.memory.overlaps
    return not any(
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
    if state.approach.is_proven(callee) and _proof_applies(state, callee, op):
        return as_event(state, op, ("proven", *labels), values)
    if callee in state.callers or len(state.callers) > MAX_CALL_DEPTH or is_interposable(callee):
        return None
    _require_marks(state, callee, values, op)
    state.callers.append(callee)
    with state.frame(op):
        results = lower_region(state, entry_of(callee), [state.meaning(v, op) for v in values])
    state.callers.pop()
    return results
