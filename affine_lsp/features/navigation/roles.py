"""Describes the part that a value plays for affine ops."""

from enum import Enum

from affine_lsp.ir.ops import Value
from affine_lsp.ir.types import INDEX, MemRef
from affine_lsp.ir.verifier.affine_rules import is_induction_variable, is_valid_symbol


class NameRole(Enum):
    INDUCTION_VARIABLE = "induction variable"
    SYMBOL = "symbol"
    MEMREF = "memref"
    OTHER = "value"


def role_of(value: Value) -> NameRole:
    kind = value.type
    if isinstance(kind, MemRef):
        return NameRole.MEMREF
    if is_induction_variable(value):
        return NameRole.INDUCTION_VARIABLE
    return NameRole.SYMBOL if kind == INDEX and is_valid_symbol(value) else NameRole.OTHER
