"""The values of index constants."""

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Computed, Value


def index_constant(value: Value) -> int | None:
    op = value.op
    if op and has_trait(op, Trait.CONSTANT) and isinstance(op.data, Computed):
        return op.data.exprs[0].as_constant
    return None


def folded(expr: Expr) -> Expr:
    """The expression with the values of constants filled in."""

    def number(atom: object) -> Expr | None:
        known = index_constant(atom) if isinstance(atom, Value) else None
        return None if known is None else constant(known)

    return expr.substitute(number)
