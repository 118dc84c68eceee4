"""Writes the ops that an edit adds to compute an index, in the file's form and era."""

from collections.abc import Sequence

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_map
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.constants import folded
from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import STRUCTURED
from affine_lsp.ir.ops import Op, Scope, Value
from affine_lsp.ir.symbols import is_function


def index_value(
    builder: EditBuilder, before: Op, expr: Expr, wish: str, clamped: bool = False
) -> str:
    """Returns a name for `expr` that `before` can use. `clamped` makes it at least 0."""
    if (only := expr.as_variable) is not None and not clamped:
        return builder.spell(only)
    expr = folded(expr)
    if expr.terms:
        return builder.define(before, wish, index_op(builder, before, expr, clamped))
    number = max(expr.const, 0) if clamped else expr.const
    name = f"%c{number}"
    for value in before.scope.lookup(name)[:1]:
        if folded(value.expr) == constant(number) and _can_see(before, value):
            return name
    return builder.define(before, name, index_op(builder, before, constant(number)))


def index_op(builder: EditBuilder, like: Op, expr: Expr, clamped: bool = False) -> str:
    """Returns an op, in the form of `like`, that computes what `index_value` names."""
    if not expr.terms and _can_spell_constants(like):
        literal = f"{expr.const} : index"
        return written(like, "arith.constant", literal, attribute=f"value = {literal}")
    # All are dims: unlike a symbol, a dim of these ops may be any index.
    atoms = list(dict.fromkeys(expr.variables()))
    operands = [builder.spell(atom) for atom in atoms]
    exprs = [expr, constant(0)] if clamped else [expr]
    affine = print_map(exprs, (atoms, ()), bare=era_of(like).bare_maps)
    name = "affine.max" if clamped else "affine.apply"
    custom = f"{affine}({', '.join(operands)})"
    return written(like, name, custom, operands, attribute=f"map = {affine}")


@memoized
def _has_arith(section: Scope) -> bool:
    return "arith." in section.document.text


def _can_spell_constants(like: Op) -> bool:
    """Tells whether the name of a constant is known. In 2021 it could have either of two."""
    function = next((op for op in like.ancestors() if is_function(op)), None)
    is_old = function is not None and function.spelling.strip('"') in ("func", "builtin.func")
    return not is_old or _has_arith(like.scope.section) or "arith" in era_of(like).bare_dialects


def _can_see(op: Op, value: Value) -> bool:
    """Tells whether `op` can use the value. An unknown op around it may be isolated from above."""
    inside = (parent for parent in op.ancestors() if parent.unit is op.unit)
    return all(parent.name in STRUCTURED for parent in inside) and is_available(value, op)


def written(
    like: Op,
    name: str,
    custom: str,
    operands: Sequence[str] = (),
    attribute: str = "",
    signature: str = "",
) -> str:
    """Prints an op in the form and era of `like`. With no `signature`, its types are `index`."""
    spelling = era_of(like).spell(name)
    if not like.is_generic:
        return f"{spelling} {custom}"
    has_properties = "<{" in like.scope.document.text[like.start : like.end]
    dictionary = f" <{{{attribute}}}>" if has_properties else f" {{{attribute}}}"
    signature = signature or f"({', '.join(['index'] * len(operands))}) -> index"
    qualified = spelling if "." in spelling else f"std.{spelling}"
    return f'"{qualified}"({", ".join(operands)}){dictionary if attribute else ""} : {signature}'
