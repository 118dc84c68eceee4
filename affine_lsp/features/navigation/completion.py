"""Lists what may be typed at the cursor: names in scope, op names, and the type of an access."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from affine_lsp.editing.era import era_of
from affine_lsp.features.navigation.describing import type_text
from affine_lsp.features.navigation.targets import region_of_label, section_at
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import EFFECTS, is_function_like, is_isolated
from affine_lsp.ir.ops import Block, Declaration, Op, Scope, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.lexemes import STRING, VALUE, comment_in
from affine_lsp.syntax.lines import line_start
from affine_lsp.syntax.op_names import KNOWN_OPS, canonical_name
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind

CompletionKind = Literal["value", "op", "type", "symbol", "alias", "label"]

_MAX_LINE = 2000  # This many characters before the cursor are looked at.
_MAX_DETAILED = 100  # A detail costs the lowering of a unit, so only the nearest get one.
_NAME_BEFORE = re.compile(r"[%@#!^][\w$.-]*$", re.ASCII)
_REST_OF_NAME = re.compile(r"[\w$.]*", re.ASCII)
_OP_BEFORE = re.compile(r"(?:^|\{)[\s\ufeff]*(?:%[^=()]*=\s*)?([A-Za-z_][\w.]*|)$", re.ASCII)
_ACCESS_BEFORE = re.compile(
    rf"""(?:load|store\s+{VALUE}(?:\#\d+)?\s*,|prefetch|dealloc)\s+({VALUE}(?:\#\d+)?)
    (?:\s*\[[^]]*\][^:]*?|(?=\s))(\s*)(?:(:)(\s*)([\w<>?*, \#]*))?$""",
    re.VERBOSE | re.ASCII,
)
_OP_NAMES = sorted(KNOWN_OPS | EFFECTS.keys() - {"std.splat", "std.subview"})


class Completion(NamedTuple):
    label: str
    kind: CompletionKind
    detail: str
    span: Span  # `text` replaces this span.
    text: str


def completions_at(document: Document, offset: int) -> list[Completion]:
    """Puts the likeliest first. For values, that is the nearest definition."""
    text = document.tree.text
    before = text[max(line_start(text, offset), offset - _MAX_LINE) : offset]
    if offset > len(text) or comment_in(before) or '"' in re.sub(STRING, "", before):
        return []
    rest = _REST_OF_NAME.match(text, offset)
    end = rest.end() if rest else offset
    if access := _ACCESS_BEFORE.search(before):
        return _memref_type(document, offset, end, access)
    if name := _NAME_BEFORE.search(before):
        span = Span(offset - len(name[0]), end)
        kind, choices = _names(document, name[0][0], span.start)
        return [Completion(label, kind, detail, span, label) for label, detail in choices]
    if word := _OP_BEFORE.search(before):
        span = Span(offset - len(word[1]), end)
        return [Completion(name, "op", "", span, name) for name in _op_names(document, offset)]
    if before.rstrip().endswith(("[", "(", ",")):
        values = _values(document, offset)
        return [Completion(v, "value", detail, Span(offset, offset), v) for v, detail in values]
    return []


def _memref_type(
    document: Document, offset: int, end: int, access: re.Match[str]
) -> list[Completion]:
    value = document.value_at(offset - len(access.string) + access.start(1) + 1)
    kind = value.type if value else None
    if not isinstance(kind, MemRef):
        return []
    spelling = " ".join(kind.text.split())
    lead = ("" if access[4] else " ") if access[3] else (": " if access[2] else " : ")
    typed = access[5] or ""
    # The editor may have closed the `<` by itself.
    end += typed.count("<") > typed.count(">") and document.text.startswith(">", end)
    span = Span(offset - len(typed), end)
    if document.text[span.start : span.end] == spelling:
        return []  # Enter would accept the type instead of breaking the line.
    lead = "" if typed else lead
    return [Completion(spelling, "type", f"the type of {access[1]}", span, lead + spelling)]


def _op_names(document: Document, offset: int) -> list[str]:
    op = document.op_at(offset)
    if op is None:
        return _OP_NAMES
    spelled = ((name, era_of(op).spell(name)) for name in _OP_NAMES)
    return [old if canonical_name(old) == name else name for name, old in spelled]


def _names(document: Document, sigil: str, at: int) -> tuple[CompletionKind, list[tuple[str, str]]]:
    if sigil == "%":
        return "value", _values(document, at)
    if sigil == "@":
        return "symbol", _symbols(document, at)
    if sigil == "^":
        region = region_of_label(document, at)
        blocks = region.blocks[1:] if region else []
        for block in blocks:  # A label is known once its unit is lowered.
            if block.unit:
                document.op(block.unit)
        return "label", [(block.label, "") for block in blocks]
    text = document.text
    aliases = (unit for unit in section_at(document, at).units if unit.kind is Kind.ALIAS)
    return "alias", [
        (unit.name, " ".join(text[unit.start : unit.end][:200].partition("=")[2].split()))
        for unit in aliases
        if unit.name[0] == sigil and unit.start != at
    ]


def _symbols(document: Document, at: int) -> list[tuple[str, str]]:
    scope = document.scope(document.tree.body_at(at))
    table = scope.parent if scope.parent and scope.body.is_function else scope
    choices = []
    for position, (name, units) in enumerate(table.symbols.items()):
        op = table.op(units[0]) if position < _MAX_DETAILED else None
        data = op.data if op else None
        spelling = name if re.fullmatch(r"@[A-Za-z_][\w$.]*", name) else f'@"{name[1:]}"'
        choices.append((spelling, type_text(data.type) if isinstance(data, Declaration) else ""))
    return choices


def _values(document: Document, at: int) -> list[tuple[str, str]]:
    choices: dict[str, str] = {}
    for value in _values_in_scope(document, at):
        if value.spelling not in choices:
            kind = value.type if len(choices) < _MAX_DETAILED else None
            choices[value.spelling] = type_text(kind) if kind else ""
    return list(choices.items())


def _values_in_scope(document: Document, at: int) -> Iterator[Value]:
    op = document.op_at(at)
    while op and not op.unit.inner:
        regions = document.statement_of(op).regions
        inside = (r for r, span in zip(op.regions, regions) if span.start < at <= span.end)
        if region := next(inside, None):
            for block in reversed(region.blocks):
                yield from _defined_before(block, at)
            if is_isolated(op.name) or is_function_like(op):
                return
        op = op.parent if op.is_nested else None
    yield from _top_level_values(document.scope(document.tree.body_at(at)), at)


def _defined_before(block: Block, at: int) -> list[Value]:
    finished: list[Op] = [op for op in block.ops if op.end < at]
    results = [value for op in reversed(finished) for value in op.results]
    return results + [value for value in block.arguments if value.span.end < at]


def _top_level_values(scope: Scope, at: int) -> Iterator[Value]:
    for unit in reversed(scope.body.units[: scope.body.index_at(at) + 1]):
        if unit.end < at and unit.defines and unit.kind is not Kind.ALIAS:
            yield from scope.results_of(unit)
    if scope.owner:
        yield from (values[0] for values in scope.arguments.values())
