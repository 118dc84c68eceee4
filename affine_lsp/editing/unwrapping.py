"""Puts the body of a loop that has one iteration in the place of that loop."""

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.expressions import print_subscripts
from affine_lsp.editing.names import Namer
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import comments_in, deletion, indent_unit_of, replacement
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Indexing, LoopDim, Op, Use, Value
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span, Splice


def _is_subscript(use: Use) -> bool:
    return has_trait(use.op, Trait.AFFINE_ACCESS) and bool(use.role) and not use.op.is_generic


def can_unwrap(loop: Op, dim: LoopDim) -> bool:
    """Tells whether a loop with these bounds and no results runs once, and has nothing to lose.

    It stands in another loop, and its variable becomes another value or is only in subscripts.
    """
    parent, start = loop.parent, dim.lower[0]
    if trip_count(dim) != 1 or len(dim.lower) > 1 or not parent or not is_affine_loop(parent):
        return False
    if loop.is_generic or annotations_of(loop) or annotations_of(loops.yield_of(loop)):
        return False
    return start.as_variable is not None or all(map(_is_subscript, dim.variable.uses))


def _simplify_subscripts(rewriting: Rewriting, access: Op, variable: Value) -> None:
    """Prints them anew, since a mere renaming would turn `%j - %tile` into `%tile - %tile`."""
    assert isinstance(access.data, Indexing)
    form, exprs = loops.form_of(access), access.data.references[0].exprs
    for node, expr in zip(form.root.one("subscripts").direct("expr"), exprs):
        if variable in expr.variables() and "//" not in form.text(node):
            new = print_subscripts(rewriting.applied([expr]), rewriting.spell)
            rewriting.override(Splice(*form.span(node), new))


def start_unwrapping(rewriting: Rewriting, loop: Op, dim: LoopDim, namer: Namer) -> None:
    """Puts the first value for the variable, and renames what would clash with the text below."""
    assert loop.parent
    text = loop.scope.document.text
    below = set(find_values(text[loop.end : loop.parent.end]))
    rewriting.values[dim.variable] = dim.lower[0]
    for op in loop.body.ops:
        clashing = dict.fromkeys(value.name for value in op.results if value.name in below)
        new_names = {name: namer.fresh(name) for name in clashing}
        rewriting.names |= {v: new_names[v.name] for v in op.results if v.name in new_names}
    inside = loop.walk()[1:]
    rewriting.plan(inside)
    for op in inside:
        rewriting.rewrite_own_text(op)
    for access in dict.fromkeys(use.op for use in dim.variable.uses if _is_subscript(use)):
        _simplify_subscripts(rewriting, access, dim.variable)
    if last := loops.yield_of(loop):
        rewriting.splices.append(deletion(text, last.span))


def unwrapped(rewriting: Rewriting, loop: Op) -> Splice:
    """Returns the splice that puts the body, with all its edits, in the place of the loop."""
    text, body = loop.scope.document.text, loops.body_span(loop)
    lines = rewriting.lines_of(text, body, loops.body_indent(loop, indent_unit_of(loop)))
    return replacement(text, loop.span, [*comments_in(text, Span(loop.start, body.start)), *lines])
