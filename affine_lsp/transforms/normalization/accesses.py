"""Folds a layout into the subscripts of a load, a store, a prefetch or a DMA."""

from collections.abc import Sequence

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import (
    can_be_subscripts,
    is_grouped,
    is_symbolic,
    print_expr,
    print_map,
)
from affine_lsp.editing.names import derived_name
from affine_lsp.editing.new_ops import index_op, index_value
from affine_lsp.ir.affine import Atom, Division, Expr
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.ops import Indexing, Op, Subscripted, Use, Value
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.normalization.shapes import Reshaping
from affine_lsp.transforms.normalization.type_spelling import FunctionHeader

_MAP_NAMES = {
    "affine.dma_start": ("src_map", "dst_map", "tag_map"),
    "affine.dma_wait": ("tag_map",),
}


def _position(reference: Subscripted) -> int:
    data = reference.memref.op.data
    assert isinstance(data, Indexing)
    return data.references.index(reference)


def _map_name(reference: Subscripted) -> str:
    return _MAP_NAMES.get(reference.memref.op.name, ("map",))[_position(reference)]


def is_affine_access(op: Op) -> bool:
    """Tells whether its subscripts are expressions of dims and symbols, and not plain values."""
    return op.name.partition(".")[0] == "affine"


def lacks_map(reference: Subscripted) -> bool:
    """Tells whether a generic affine access leaves out an identity map, as old versions allowed."""
    op = reference.memref.op
    is_mapped = op.is_generic and is_affine_access(op)
    return is_mapped and _map_name(reference) not in FunctionHeader(op).attributes


def rewrite_access(
    builder: EditBuilder, reference: Subscripted, reshaping: Reshaping, symbols: Sequence[Expr]
) -> None:
    use, op, position = reference.memref, reference.memref.op, _position(reference)
    exprs = list(reshaping.place(reference.exprs, symbols))
    if any(len(expr.terms) > 1 for expr in reference.exprs):
        # A nest that is tiled like its buffer gets its own variables back.
        ranges = domain_of(op).ranges
        exprs = [expr.simplified(ranges) for expr in exprs]
    if is_affine_access(op) and op.is_generic:
        _rewrite_map(builder, use, _map_name(reference), exprs)
        return
    if is_affine_access(op):
        subscripts = _affine_subscripts(builder, reference, position, exprs)
    else:
        subscripts = [index_value(builder, op, expr, _name_for(expr, use.value)) for expr in exprs]
    if op.is_generic:
        _replace_operands_after(builder, use, len(reference.exprs), subscripts)
    else:
        form = FunctionHeader(op).form
        brackets = form.span(form.root.all("access")[position].one("subscripts"))
        builder.replace(op, brackets, f"[{', '.join(subscripts)}]")


def _is_symbol(uses: Sequence[Use], atom: Atom) -> bool:
    """Tells whether the atom is written as a symbol. An operand stays what the user made it."""
    roles = {use.role for use in uses if use.value is atom and use.role}
    return "symbol" in roles if roles else is_symbolic(atom)


def _affine_subscripts(
    builder: EditBuilder, reference: Subscripted, position: int, exprs: Sequence[Expr]
) -> list[str]:
    op = reference.memref.op
    form = FunctionHeader(op).form
    nodes = form.root.all("access")[position].one("subscripts").direct("expr")
    kept = {
        expr: form.text(node)
        for expr, node in zip(reference.exprs, nodes)
        if "//" not in form.text(node) and "#" not in form.text(node)
    }
    if any(use.value in builder.values for use in op.uses):
        kept.clear()
    copies: dict[Atom, str] = {}
    if not can_be_subscripts(exprs):
        kept.clear()
        atoms = dict.fromkeys(atom for expr in exprs for atom in expr.variables())
        for value in (atom for atom in atoms if isinstance(atom, Value) and is_grouped(atom)):
            wish = derived_name(value.name, f"index{value.member}")
            copies[value] = builder.define(op, wish, index_op(builder, op, value.expr))

    def operand(atom: Atom) -> str:
        name = copies.get(atom) or builder.spell(atom)
        return f"symbol({name})" if _is_symbol(op.uses, atom) else name

    return [kept.get(expr) or print_expr(expr, operand) for expr in exprs]


def _rewrite_map(builder: EditBuilder, memref: Use, name: str, exprs: Sequence[Expr]) -> None:
    op = memref.op
    span = FunctionHeader(op).attributes[name]
    old = op.scope.attributes.map(op.scope.document.text[span.start : span.end])
    first = op.uses.index(memref) + 1
    uses = op.uses[first : first + old.dims + old.symbols]
    needed = [atom for expr in exprs for atom in expr.variables()]
    atoms = dict.fromkeys([*(use.value for use in uses), *needed])
    dims = [atom for atom in atoms if not _is_symbol(uses, atom)]
    symbols = [atom for atom in atoms if _is_symbol(uses, atom)]
    builder.replace(op, span, print_map(exprs, (dims, symbols), bare=era_of(op).bare_maps))
    _replace_operands_after(builder, memref, len(uses), list(map(builder.spell, dims + symbols)))


def _replace_operands_after(
    builder: EditBuilder, memref: Use, count: int, names: Sequence[str]
) -> None:
    op = memref.op
    first, types = op.uses.index(memref), FunctionHeader(op).types
    operands = Span(memref.span.end, op.uses[first + count].span.end)
    builder.replace(op, operands, "".join(f", {name}" for name in names))
    if len(names) != count:
        builder.replace(
            op, Span(types[first].end, types[first + count].end), ", index" * len(names)
        )


def _name_for(expr: Expr, buffer: Value) -> str:
    """Returns `%i_tile` for `%i floordiv 4`, `%i_in_tile` for `%i mod 4`, or `%buffer_index`."""
    atom, values = next(iter(expr.terms), None), set(expr.variables())
    only = values.pop() if len(values) == 1 else None
    if isinstance(atom, Division) and len(expr.terms) == 1 and isinstance(only, Value):
        return derived_name(only.name, "in_tile" if atom.kind == "mod" else "tile")
    return derived_name(buffer.name, "index")
