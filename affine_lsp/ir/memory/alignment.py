"""Tells how a buffer is known to be aligned, and which ops count on that."""

import re
from collections.abc import Callable

from affine_lsp.ir.coverage import ALIGNMENT
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.escapes import callee_of, callees_of
from affine_lsp.ir.memory.noalias import positions_with
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Value

_mentions_alignment = re.compile(r"\balignment\b").search


def allocated_alignment(memref: Value) -> int | None:
    """Returns the alignment in bytes that an alloc asks for, or None for any other memref."""
    op = memref.op
    if op is None or effect_of(op) is not Effect.ALLOCATE:
        return None
    return int(op.flags.get(ALIGNMENT.name, 1))


def _counts_on_alignment_itself(op: Op) -> bool:
    effect = effect_of(op)
    if effect is Effect.OPERANDS and not op.opacity:  # Its attributes are not read.
        text = op.scope.document.text
        return any(_mentions_alignment(text, *span) for span in op.header_spans())
    if effect in (Effect.OPERANDS, Effect.CALL, Effect.DMA, Effect.UNKNOWN):
        return True
    return has_trait(op, Trait.ASSUMES_ALIGNMENT) or has_trait(op, Trait.RETYPES)


@memoized
def _counts_without_callees(function: Op) -> bool:
    if positions_with(function, "llvm.align"):
        return True
    return any(not callee_of(op) and _counts_on_alignment_itself(op) for op in function.walk())


def _with_callees(function: Op, counts: Callable[[Op], bool]) -> bool:
    return _counts_without_callees(function) or any(map(counts, callees_of(function)))


_function_counts = fixed_point(callees_of, False, _with_callees)


def may_count_on_alignment(op: Op) -> bool:
    """Tells whether the op, or what it calls, may need more alignment than one element's."""
    callee = callee_of(op)
    return _function_counts(callee) if callee else _counts_on_alignment_itself(op)
