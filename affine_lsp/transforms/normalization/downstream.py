"""Deals with ops that take any layout unchanged, as those with MemRefsNormalizable do in MLIR."""

import re

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import NORMALIZABLE, is_function_like, is_known, matches
from affine_lsp.ir.ops import Op, Use, Value
from affine_lsp.ir.types import MemRef, Type
from affine_lsp.transforms.normalization.shapes import has_layout
from affine_lsp.transforms.normalization.type_spelling import FunctionHeader, may_spell_layout

_opens_subscripts = re.compile(r"\s*\[").match


def is_subscripted(use: Use) -> bool:
    return bool(_opens_subscripts(use.op.scope.document.text, use.span.end))


def can_be_listed(op: Op) -> bool:
    """Tells whether the setting applies. A known op, or one with subscripts, is exempt."""
    if is_known(op.name) or op.name.startswith("std.") or is_function_like(op):
        return False
    return op.is_generic or not any(map(is_subscripted, op.uses))


def is_listed(op: Op) -> bool:
    patterns = op.scope.document.settings.normalizable_ops
    return (op.name in NORMALIZABLE or matches(op.name, patterns)) and can_be_listed(op)


def shares_types_inside(op: Op) -> bool:
    """Tells whether a block of its own may stand for one of its operands."""
    arguments = (value for block in op.blocks() for value in block.arguments)
    return any(value.type is None or has_layout(value.type) for value in arguments)


def _layouts_spelled_by(op: Op) -> list[MemRef]:
    header = FunctionHeader(op)
    return [kind for span in header.types if has_layout(kind := header.type_at(span))]


def inferred_type(value: Value) -> Type | None:
    """Returns the type that a result's users give it, where a custom syntax hides it."""
    if kind := value.type:
        return kind
    op = value.op
    is_opaque = op and not op.regions and not is_listed(op)
    if op and is_opaque and not may_spell_layout(op.scope.document.text, *op.span):
        return None
    return _type_in_users(value)


@memoized
def _type_in_users(value: Value) -> Type | None:
    if kind := next((use.type for use in value.uses if use.type), None):
        return kind
    op = value.op
    if op is None or not is_listed(op):
        return None
    spelled = _layouts_spelled_by(op)
    for user in (use.op for use in value.uses if spelled):
        spelled = [kind for kind in _layouts_spelled_by(user) if kind in spelled]
    return spelled[-1] if spelled else None
