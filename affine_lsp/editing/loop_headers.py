"""Gives a loop that the user wrote another range, and keeps the rest of its text."""

from collections.abc import Sequence

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.builder import EditBuilder
from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import LoopDim, Op
from affine_lsp.syntax.spans import Span


def replace_header(
    builder: EditBuilder, loop: Op, dim: LoopDim, iter_args: Sequence[loops.IterArg] = ()
) -> None:
    """Gives an affine loop with one variable these bounds, this step and these `iter_args`.

    A bound that stays keeps its spelling. A loop in the generic form gets the custom one.
    """
    (old,) = loops.dims_of(loop)
    body = loops.body_span(loop)
    if has_trait(loop, Trait.CONCURRENT):
        header = loops.parallel_header([dim], spelling_of)
    else:
        lower = upper = None
        if not loop.is_generic:
            form = loops.form_of(loop)
            lower = form.text(form.root.one("lower")) if dim.lower == old.lower else None
            upper = form.text(form.root.one("upper")) if dim.upper == old.upper else None
        header = loops.for_header(dim, spelling_of, False, iter_args, (lower, upper))
    builder.replace(loop, Span(loop.name_span.start, body.start), header)
    if loop.is_generic:
        builder.replace(loop, Span(body.end, loop.end), annotations_of(loop).closing_line)
