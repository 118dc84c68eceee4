"""Writes a hoisted load, or an accumulator that is carried in `iter_args`."""

import re
from collections.abc import Sequence

from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import (
    Carried,
    Choice,
    assigned,
    body_indent,
    body_span,
    carried_of,
    dims_of,
    for_header,
    guarded,
    result_names,
    shell_comments,
    written_bounds,
    yield_line,
    yield_of,
)
from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import (
    comments_in,
    cut,
    deletion,
    indent_at,
    indent_step,
    indented,
    insertion_before,
    replacement,
    with_comments,
)
from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.forwarding.invariants import Invariant


def _is_reused(value: Value, loop: Op) -> bool:
    """Whether its name, moved before the loop, would clash with another value's."""
    text, parent = loop.scope.document.text, loop.parent
    mentions = re.compile(re.escape(value.name) + r"(?![\w$.-])")
    end = parent.end if parent else len(text)
    return len(mentions.findall(text, loop.start, end)) > len(value.uses) + 1


def _lift(ops: Sequence[Op], loop: Op, rewriting: Rewriting) -> list[list[str]]:
    """Cuts the ops out of the loop, and gives the lines of each."""
    text, lifted = loop.scope.document.text, []
    for op in ops:
        span = with_comments(text, op.span)
        lifted.append(rewriting.lines_of(text, span, indent_at(text, op.start)))
        rewriting.override(cut(text, span), span)
    return lifted


def _renaming(invariant: Invariant, ops: Sequence[Op], namer: Namer) -> Rewriting:
    rewriting, loop = Rewriting(), invariant.loop
    for value in (value for op in ops for value in op.results):
        if _is_reused(value, loop):
            first = next(v for v in value.op.results if v.name == value.name) if value.op else value
            rewriting.names[value] = rewriting.names.get(first) or namer.fresh(value.name)
    rewriting.rewrite(loop)
    return rewriting


def _under_guard(invariant: Invariant, lines: list[str], inner: Sequence[str]) -> Splice:
    """`inner` are the names that the loop's own results have in `lines`."""
    loop = invariant.loop
    carried = carried_of(loop)
    names = [result_names(loop)] if carried else []
    choice = Choice(names, inner, [c.init for c in carried], [c.type for c in carried])
    step, bare = indent_step(loop), era_of(loop).bare_maps
    lines = guarded(lines, invariant.guard, spelling_of, step, bare, choice)
    return replacement(loop.scope.document.text, loop.span, lines)


def _inner_results(invariant: Invariant, namer: Namer) -> list[str]:
    results = invariant.loop.results
    return [namer.fresh(derived_name(value.name, "ran")) for value in results]


def hoisting(invariant: Invariant) -> list[Splice]:
    loop, ops = invariant.loop, [*invariant.operands, invariant.load.op]
    text, namer = loop.scope.document.text, Namer(loop.scope)
    rewriting = _renaming(invariant, ops, namer)
    lifted = [line for lines in _lift(ops, loop, rewriting) for line in lines]
    if not invariant.guard:
        return [insertion_before(text, loop.span, lifted), *rewriting.splices]
    inner = _inner_results(invariant, namer)
    lines = rewriting.lines_of(
        text, Span(loop.name_span.start, loop.end), indent_at(text, loop.start)
    )
    lifted += comments_in(text, Span(loop.start, loop.name_span.start))
    return [_under_guard(invariant, [*lifted, assigned(inner, lines[0]), *lines[1:]], inner)]


def carrying(invariant: Invariant) -> list[Splice]:
    """The loaded name becomes one of the `iter_args`, so the updates stay as they are."""
    loop, load, store = invariant.loop, invariant.load.op, invariant.store
    kind = invariant.load.moved_type
    assert store and kind
    text, namer, step = loop.scope.document.text, Namer(loop.scope), indent_step(loop)
    rewriting = _renaming(invariant, invariant.operands, namer)
    loaded, stored = load.results[0], store.op.uses[0]
    init, result = (namer.fresh(derived_name(loaded.name, word)) for word in ("init", "final"))
    # As an argument it is in scope from the start of the body, where its name may be in use.
    if _is_reused(loaded, loop) and loaded.name in text[loop.start : load.start]:
        rewriting.names[loaded] = namer.fresh(loaded.name)
        rewriting.splices += [s for use in loaded.uses for s in rewriting.operand(use)]
    rewriting.splices[:] = [s for s in rewriting.splices if s.start != stored.span.start]
    rewriting.splices += [Splice(*loaded.span, init), Splice(*stored.span, result)]
    *before, after = _lift([*invariant.operands, load, store.op], loop, rewriting)
    last = yield_of(loop)
    yields = [rewriting.spell(use.value) for use in (*(last.uses if last else ()), stored)]
    if last:
        rewriting.override(deletion(text, last.span), last.span)
    carried = [*carried_of(loop), Carried(rewriting.spell(loaded), init, kind.text)]
    inner = _inner_results(invariant, namer) if invariant.guard else []
    names = inner or ([result_names(loop)] if loop.results else [])
    bounds = written_bounds(loop) or (None, None)
    header = for_header(dims_of(loop)[0], spelling_of, era_of(loop).bare_maps, carried, bounds)
    body = rewriting.lines_of(text, body_span(loop), body_indent(loop, step))
    lines = [
        *(line for lines in before for line in lines),
        *shell_comments(loop),
        assigned([*names, result], header),
        *indented(
            [*body, yield_line(yields, [each.type for each in carried], annotations_of(last))], step
        ),
        annotations_of(loop).closing_line,
        *after,
    ]
    return [_under_guard(invariant, lines, inner)]
