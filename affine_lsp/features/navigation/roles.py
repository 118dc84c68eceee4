"""The part that a value plays for affine ops."""

from enum import Enum

from affine_lsp.ir.ops import Value
from affine_lsp.ir.types import INDEX, MemRef
from affine_lsp.ir.verifier.affine_rules import cannot_be_symbol, is_induction_variable


class Role(Enum):
    INDUCTION_VARIABLE = "induction variable"
    SYMBOL = "symbol"
    MEMREF = "memref"
    OTHER = "value"


def role_of(value: Value) -> Role:
    kind = value.type
    if isinstance(kind, MemRef):
        return Role.MEMREF
    if is_induction_variable(value):
        return Role.INDUCTION_VARIABLE
    if kind != INDEX or (home := value.home) is None:
        return Role.OTHER
    user = value.op or home.terminator
    return Role.OTHER if user and cannot_be_symbol(value, user) else Role.SYMBOL
