"""Writes the fill that takes the place of a copy."""

from collections.abc import Sequence

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.editing.new_ops import index_value
from affine_lsp.editing.whitespace import (
    comments_in,
    indent_unit_of,
    indented,
    insertion_before,
    replacement,
)
from affine_lsp.ir.affine import constant
from affine_lsp.ir.memory.compose import shape_of
from affine_lsp.ir.ops import Value
from affine_lsp.ir.types import BOOLEAN, MemRef
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.forwarding.fills import CopiedFill, Dialect, size_at_hand

_COUNTERS = "ijklmn"


def _operand(builder: EditBuilder, found: CopiedFill, kind: MemRef) -> str:
    if isinstance(found.value, Value):
        return found.value.spelling
    literal = found.value if kind.element == BOOLEAN else f"{found.value} : {kind.element.text}"
    computation = f"{era_of(found.copy).spell('arith.constant')} {literal}"
    return builder.define(found.copy, "%fill", computation)


def _number(builder: EditBuilder, found: CopiedFill, number: int) -> str:
    return index_value(builder, found.copy, constant(number), "")


def _size(builder: EditBuilder, found: CopiedFill, kind: MemRef, axis: int) -> str:
    size, target = (kind.shape or ())[axis], found.copy.uses[1].value
    if size is not None:
        return str(size) if found.dialect is Dialect.AFFINE else _number(builder, found, size)
    if value := size_at_hand(found, axis):
        return value.spelling
    operands = f"{target.spelling}, {_number(builder, found, axis)}"
    computation = f"{era_of(found.copy).spell('memref.dim')} {operands} : {kind.text}"
    return builder.define(found.copy, derived_name(target.name, f"size{axis}"), computation)


def _lines(builder: EditBuilder, found: CopiedFill, type_text: str) -> list[str]:
    copy, target = found.copy, found.copy.uses[1].value
    kind = target.type
    assert isinstance(kind, MemRef)
    value, axes = _operand(builder, found, kind), range(len(kind.shape or ()))
    if found.dialect is Dialect.LINALG:
        inputs = f"ins({value} : {kind.element.text})"
        return [f"linalg.fill {inputs} outs({target.spelling} : {type_text})"]
    namer, is_affine = Namer(copy.scope), found.dialect is Dialect.AFFINE
    counters = [namer.fresh(f"%{_COUNTERS[axis % len(_COUNTERS)]}") for axis in axes]
    store = "affine.store" if is_affine else era_of(copy).spell("memref.store")
    lines = [f"{store} {value}, {target.spelling}[{', '.join(counters)}] : {type_text}"]
    headers = []
    for axis, counter in enumerate(counters):
        size = _size(builder, found, kind, axis)
        if is_affine:
            headers.append(f"affine.for {counter} = 0 to {size} {{")
        else:
            zero, one = _number(builder, found, 0), _number(builder, found, 1)
            headers.append(f"scf.for {counter} = {zero} to {size} step {one} {{")
    for header in reversed(headers):
        lines = [header, *indented(lines, indent_unit_of(copy)), "}"]
    return lines


def _unused_views(fills: Sequence[CopiedFill], splices: Sequence[Splice]) -> list[Splice]:
    """Deletes the ops that computed only the copies' sources."""
    names = {name for splice in splices for name in find_values(splice.text)}
    needed = {found.value for found in fills if isinstance(found.value, Value)}
    for scope in {found.copy.scope for found in fills}:
        needed.update(value for name in names for value in scope.lookup(name))
    for found in fills:
        axes = range(len(shape_of(found.copy.uses[1].value)))
        needed.update(filter(None, (size_at_hand(found, axis) for axis in axes)))
    cleanup = Cleanup(needed)
    cleanup.release(found.copy.uses[0] for found in fills)
    return cleanup.deletions()


def refilling(fills: Sequence[CopiedFill]) -> list[Splice]:
    """Replaces copies by fills at the same locations. A source with no reader left is then dead."""
    builder, splices = EditBuilder(), list[Splice]()
    for found in sorted(fills, key=lambda found: found.copy.start):
        copy, form = found.copy, form_of(found.copy)
        text, tokens = copy.scope.document.text, form.tokens
        replaced = Span(copy.start, tokens.ends[-2] if tokens.kinds[-1] == "LOC" else copy.end)
        if comments := comments_in(text, replaced):
            splices.append(insertion_before(text, copy.span, comments))
        lines = _lines(builder, found, form.text(form.root.all("type")[1]))
        splices.append(replacement(text, replaced, lines))
    splices = [*builder.build(), *splices]
    return splices + _unused_views(fills, splices)
