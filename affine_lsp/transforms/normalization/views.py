"""Rewrites the ops that lay strides over a buffer."""

from math import prod

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.new_ops import index_value
from affine_lsp.ir.affine import constant
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef, Strided
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.normalization.shapes import Reshaping
from affine_lsp.transforms.normalization.sizes import redefine, set_integers
from affine_lsp.transforms.normalization.type_spelling import FunctionHeader, normalized_type


def rewrite_strided_view(builder: EditBuilder, op: Op, reshaping: Reshaping) -> None:
    """Writes a `reinterpret_cast`, which counts from the allocation's start, as subscripts will."""
    form = FunctionHeader(op).form
    for name, number in (("offsets", 0), ("sizes", reshaping.extents[0].const), ("strides", 1)):
        if op.is_generic:
            set_integers(builder, op, [f"static_{name}"], [number])
        else:
            builder.replace(op, form.span(form.root.one(name)), f"[{number}]")


def _strides_of(kind: MemRef) -> Strided:
    if isinstance(kind.layout, Strided):
        return kind.layout
    shape = kind.shape or ()
    inner = (shape[axis + 1 :] for axis in range(len(shape)))
    return Strided(tuple(None if None in s else prod(n or 0 for n in s) for s in inner), 0)


def rewrite_as_view(builder: EditBuilder, cast: Op, kind: MemRef, reshaping: Reshaping) -> None:
    """Rewrites a cast to another layout, which must state the strides that its source has lost."""
    target, (address,) = cast.result_types[0], reshaping.layout.results
    assert isinstance(target, MemRef)

    def item(number: int | None, in_type: int | None) -> str:
        # Older versions insist on a value wherever the type has a `?`.
        return (
            index_value(builder, cast, constant(number or 0), "")
            if in_type is None
            else str(in_type)
        )

    layout = _strides_of(target)
    offset = item(address.const, layout.offset)
    sizes = ", ".join(map(item, kind.shape or (), target.shape or ()))
    strides = ", ".join(item(address.terms.get(k), s) for k, s in enumerate(layout.strides))
    placement = f" to offset: [{offset}], sizes: [{sizes}], strides: [{strides}]"
    source = cast.uses[0]
    if cast.is_generic:  # Its attributes have had several spellings, and the custom form only one.
        old, new = (
            cast.scope.document.text[start:end] for start, end in FunctionHeader(cast).types
        )
        flat = normalized_type(cast.scope.attributes, old, reshaping.shape)
        operand = source.value.spelling
        redefine(builder, cast, f"memref.reinterpret_cast {operand}{placement} : {flat} to {new}")
    else:
        builder.replace(cast, cast.name_span, "memref.reinterpret_cast")
        builder.replace(cast, Span(source.span.end, source.span.end), placement)
