"""Rewrites the ops that state or ask for a buffer's sizes."""

import re
from collections.abc import Sequence

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import is_grouped
from affine_lsp.editing.names import NewValue, derived_name
from affine_lsp.editing.new_ops import index_op, index_value, written
from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.ops import Computed, Indexing, Op, Use, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.normalization.bindings import NewExtent, given_at
from affine_lsp.transforms.normalization.judging import axis_of
from affine_lsp.transforms.normalization.shapes import Reshaping
from affine_lsp.transforms.normalization.slots import Slot
from affine_lsp.transforms.normalization.type_spelling import FunctionHeader, normalized_type


def _wish(op: Op, suffix: str) -> str:
    return derived_name(op.results[0].name if op.results else "%0", suffix)


def set_integers(
    builder: EditBuilder, op: Op, names: Sequence[str], numbers: Sequence[int]
) -> None:
    """Keeps the attribute's style: `array<i32: 1>`, `dense<[1]> : vector<1xi32>` or `[1]`."""
    attributes, items = FunctionHeader(op).attributes, ", ".join(map(str, numbers))
    for span in (attributes[name] for name in names if name in attributes):
        old = op.scope.attributes.expand(op.scope.document.text[span.start : span.end])
        if array := re.match(r"array\s*<\s*\w+", old):
            builder.replace(op, span, f"{array[0]}: {items}>")
        elif old.startswith("dense"):
            items = items if any(numbers) else "0"
            data = f"[{items}]" if any(numbers) else items
            builder.replace(op, span, f"dense<{data}{old[old.index('>') :]}")
        else:
            builder.replace(op, span, f"[{items}]")


def rewrite_allocation(
    builder: EditBuilder, slot: Slot, kind: MemRef, reshaping: Reshaping, symbols: Sequence[Expr]
) -> None:
    op = slot.op
    if not op.uses:
        return
    sizes = [size or constant(0) for size in given_at(slot, kind)[: reshaping.layout.dims]]
    names = [
        index_value(builder, op, extent, _wish(op, f"size{axis}"), axis in reshaping.clamped)
        for axis, extent in enumerate(reshaping.extents_for(sizes, symbols))
        if reshaping.shape[axis] is None
    ]
    form = FunctionHeader(op).form
    if op.is_generic:
        builder.replace(op, form.span(form.root.one("operands")), f"({', '.join(names)})")
        types = f"({', '.join(['index'] * len(names))})"
        builder.replace(op, form.span(form.root.one("inputs")), types)
        set_integers(builder, op, ("operandSegmentSizes", "operand_segment_sizes"), [len(names), 0])
    else:
        parts = form.root.children
        closer = parts[parts.index(form.root.direct("dims", "symbols")[-1]) + 1]
        operands = Span(form.span(parts[0]).start, form.span(closer).end)
        builder.replace(op, operands, f"({', '.join(names)})")


def remove_if_known(builder: EditBuilder, dim: Op, sizes: Sequence[Expr]) -> bool:
    """Gives the users of a `memref.dim` the value that the buffer was allocated with."""
    known = sizes[0].as_variable if len(sizes) == 1 else None
    if not isinstance(known, Value) or not all(map(_takes_any_name, _uses_of(dim))):
        return False
    if known.span.start > dim.start:
        return False  # In a later block, it may yet be removed itself.
    if is_grouped(known) and any(use.role for use in _uses_of(dim)):
        return False  # Subscripts cannot hold a `%r#1` twice.
    builder.remove(dim, known)
    return True


def _uses_of(op: Op) -> list[Use]:
    return [use for result in op.results for use in result.uses]


def _takes_any_name(use: Use) -> bool:
    """Tells whether any value can stand there. In subscripts, a dim cannot be a factor."""
    data = use.op.data
    references = data.references if isinstance(data, Indexing) and use.role else ()
    return all(is_affine(expr) for reference in references for expr in reference.exprs)


def redefine(builder: EditBuilder, op: Op, computation: str) -> None:
    """Gives the op another computation. The name of its result and its location stay."""
    header = FunctionHeader(op)
    end = header.types[-1].end
    if op.is_generic:
        end = header.form.span(header.form.root.direct("signature")[0]).end
    builder.replace(op, Span(op.name_span.start, end), computation)


def rewrite_dim(
    builder: EditBuilder, op: Op, kind: MemRef, reshaping: Reshaping, sizes: Sequence[Expr]
) -> bool:
    """Keeps it giving the logical size. False if it no longer is a `memref.dim`."""
    axis, only = axis_of(op), sizes[0].as_variable
    if len(sizes) == 1 and isinstance(only, NewExtent):
        if axis != constant(only.axis):
            _set_axis(builder, op, only.axis)
        return True
    is_static = not axis.terms and not sizes[0].terms
    if is_static and reshaping.extents[axis.const : axis.const + 1] == (sizes[0],):
        return True

    def measured(atom: Atom) -> Expr | None:
        if not isinstance(atom, NewExtent):
            return None
        operands = [op.uses[0].value.spelling, index_value(builder, op, constant(atom.axis), "")]
        spelled = normalized_type(op.scope.attributes, kind.text, reshaping.shape)
        custom, signature = f"{', '.join(operands)} : {spelled}", f"({spelled}, index) -> index"
        computation = written(op, "memref.dim", custom, operands, signature=signature)
        return variable(NewValue(builder.define(op, _wish(op, "stored"), computation)))

    exprs = [size.substitute(measured) for size in sizes]
    redefine(
        builder, op, _chosen(builder, op, exprs) if exprs[1:] else index_op(builder, op, exprs[0])
    )
    return False


def _set_axis(builder: EditBuilder, op: Op, axis: int) -> None:
    if isinstance(op.data, Computed):
        form = FunctionHeader(op).form
        builder.replace(op, form.span(form.root.one("integer")), str(axis))
    else:
        builder.replace(op, op.uses[1].span, index_value(builder, op, constant(axis), ""))


def _chosen(builder: EditBuilder, op: Op, sizes: Sequence[Expr]) -> str:
    """Selects among the sizes by an axis that is only known at run time."""
    names = [index_value(builder, op, size, _wish(op, f"axis{k}")) for k, size in enumerate(sizes)]
    predicate = '"eq"' if "arith" in era_of(op).bare_dialects else "eq"
    chosen, computation = names[0], ""
    for axis, name in enumerate(names[1:], 1):
        if computation:
            chosen = builder.define(op, _wish(op, "so_far"), computation)
        pair = [builder.spell(op.uses[1].value), index_value(builder, op, constant(axis), "")]
        custom = f"{predicate}, {', '.join(pair)} : index"
        test = written(
            op, "arith.cmpi", custom, pair, "predicate = 0 : i64", "(index, index) -> i1"
        )
        operands = [builder.define(op, f"%is_axis{axis}", test), name, chosen]
        custom, signature = f"{', '.join(operands)} : index", "(i1, index, index) -> index"
        computation = written(op, "arith.select", custom, operands, signature=signature)
    return computation
