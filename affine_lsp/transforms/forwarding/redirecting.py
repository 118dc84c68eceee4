"""Sends loads and stores to the buffer on the other side of a copy."""

from collections.abc import Iterator, Sequence

from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.names import Namer
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.substitution import substituted
from affine_lsp.editing.whitespace import cut, indent_at, insertion_before, with_comments
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op, Reassociation, Use, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.spans import Splice
from affine_lsp.syntax.tree import names_in
from affine_lsp.transforms.forwarding.copied_loads import CopiedLoad
from affine_lsp.transforms.forwarding.copies import Coalescing


def _retyped(use: Use, memref: Value) -> Iterator[Splice]:
    """Makes the op of the use spell the type of the memref that it is sent to."""
    if memref.type and memref.type != use.value.type:
        form, is_copy = form_of(use.op), effect_of(use.op) is Effect.COPY
        written = form.root.all("type")[use.op.uses.index(use) if is_copy else 0]
        yield Splice(*form.span(written), memref.type.text)


def redirection(loads: Sequence[CopiedLoad]) -> list[Splice]:
    """Makes the loads read the copies' sources. A copy that loses its last reader is then dead."""
    sources = {each.load.op.uses[0]: each.source for each in loads}
    types = [splice for use, source in sources.items() for splice in _retyped(use, source)]
    return substituted(sources) + types


def _renamed_apart(found: Coalescing, namer: Namer) -> Iterator[tuple[Value, str]]:
    """Yields a new name for each lifted value whose name is in use in the code that it passes."""
    text, start, passed = found.first.scope.document.text, found.first.start, set[str]()
    for op in found.lifted:
        passed |= names_in(text[start : op.start])
        start = op.end
        yield from ((v, namer.fresh(v.name)) for v in op.results if v.name in passed)


def _undoing(reshape: Op, home: str) -> str:
    """Defines the temporary as the opposite reshape of its home."""
    temporary, reshaped = reshape.uses[0].value, reshape.result_types[0]
    kind, data = temporary.type, reshape.data
    assert isinstance(kind, MemRef) and isinstance(reshaped, MemRef)
    assert isinstance(data, Reassociation)
    operands = f"{home} {[list(group) for group in data.groups]}"
    op = f"memref.collapse_shape {operands}"
    if len(kind.shape or ()) > len(reshaped.shape or ()):
        op = f"memref.expand_shape {operands} output_shape {list(kind.shape or ())}"
    return f"{temporary.name} = {op} : {reshaped.text} into {kind.text}"


def _lifting(found: Coalescing, rewriting: Rewriting) -> Iterator[Splice]:
    text, lines = found.first.scope.document.text, list[str]()
    for op in found.lifted:
        span = with_comments(text, op.span)
        lines += rewriting.lines_of(text, span, indent_at(text, op.start))
        rewriting.override(cut(text, span), span)
    if found.reshape:
        lines.append(_undoing(found.reshape, rewriting.spell(found.home)))
    if lines:
        yield insertion_before(text, found.first.span, lines)


def _obsolete(found: Coalescing) -> Iterator[Op]:
    assert found.temporary.op
    yield from (found.temporary.op, *found.copies)
    users = (use.op for use in alias_set_of(found.temporary).uses)
    yield from (op for op in users if effect_of(op) is Effect.FREE)


def coalescing(chosen: Sequence[Coalescing]) -> list[Splice]:
    """Puts each home in its temporary's place. Their stretches of code must not overlap."""
    cleanup, rewriting = Cleanup(needed={found.home for found in chosen}), Rewriting()
    cleanup.remove(op for found in chosen for op in _obsolete(found))
    namers = {found.first.scope: Namer(found.first.scope) for found in chosen}
    for found in chosen:
        for value, name in _renamed_apart(found, namers[found.first.scope]):
            rewriting.names[value] = name
            kept = (use for use in value.uses if use.op not in cleanup.removed)
            rewriting.splices += [Splice(*value.span, name), *(Splice(*u.span, name) for u in kept)]
    for found in chosen:
        for use in () if found.reshape else found.temporary.uses:
            if use.op not in cleanup.removed:
                rewriting.splices.append(Splice(*use.span, rewriting.spell(found.home)))
                rewriting.splices += _retyped(use, found.home)
    insertions = [splice for found in chosen for splice in _lifting(found, rewriting)]
    return [*insertions, *rewriting.splices, *cleanup.deletions()]
