"""Finds operands that MLIR rejects, although the verifier behind the diagnostics is silent.

That verifier must never raise a false error, so it passes over ops that are read loosely and rules
on which versions of MLIR disagree. An edit must be valid for all of them.
"""

from collections.abc import Iterator
from contextlib import suppress

from affine_lsp.editing.annotations import header_tokens
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.constants import index_constant
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import IntegerConstant, Op, Use, Value
from affine_lsp.ir.types import MemRef, differ

_TAKE_STEPS = ("scf.for", "scf.parallel")


def _spelled_memrefs(op: Op) -> Iterator[MemRef]:
    text = op.scope.document.text
    for kind, span in header_tokens(op):
        with suppress(BadAttribute):
            spelled = op.scope.attributes.type(text[slice(*span)]) if kind == "TYPE" else None
            if isinstance(spelled, MemRef):
                yield spelled


def _has_stale_type(use: Use) -> bool:
    """Tells whether a loosely read op spells types of memrefs, but not that of this operand."""
    if use.type or not isinstance(use.value.type, MemRef):
        return False
    spelled = list(_spelled_memrefs(use.op))
    return bool(spelled) and all(differ(use.value.type, each) for each in spelled)


def _steps(op: Op) -> list[Use]:
    """Returns the operands that are steps. They follow the lower bounds and the upper bounds."""
    if op.name not in _TAKE_STEPS or not op.regions:
        return []
    rank = 1 if op.name == "scf.for" else len(op.body.arguments)
    return op.uses[2 * rank : 3 * rank]


def _accepts_constant(use: Use, number: int) -> bool:
    """Tells whether the operand may be this constant, even in an op that never runs."""
    op = use.op
    if use in _steps(op):
        return number > 0
    if has_trait(op, Trait.SIZE_OF_AXIS) and use is not op.uses[0]:
        kind = op.uses[0].type
        return not isinstance(kind, MemRef) or kind.shape is None or 0 <= number < len(kind.shape)
    return True


def _constant(value: Value) -> int | None:
    data = value.op.data if value.op else None
    return data.value if isinstance(data, IntegerConstant) else index_constant(value)


def unsuitable_operands(head: Op) -> Iterator[str]:
    """Yields a message for each such operand in the unit of `head`."""
    for op in head.walk_unit():
        limits_constants = op.name in _TAKE_STEPS or has_trait(op, Trait.SIZE_OF_AXIS)
        for use in op.uses:
            value = use.value
            if use.type is None and value.type and _has_stale_type(use):
                yield f"`{value}` has type `{value.type.text}`, but `{op.spelling}` spells another"
            number = _constant(value) if limits_constants else None
            if number is not None and not _accepts_constant(use, number):
                yield f"`{op.spelling}` cannot take the constant {number} for `{value}`"
