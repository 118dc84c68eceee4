"""Who names a function or a global: its calls and reads, and every other op."""

import re
from dataclasses import dataclass

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.symbols import resolve_symbol, units_mentioning_symbol
from affine_lsp.syntax.lexemes import COMMENT, STRING, SYMBOL, symbol_name
from affine_lsp.syntax.spans import Span

_USERS = {"func.call": "func.func", "memref.get_global": "memref.global"}
_REFERENCE = re.compile(rf"(::)?({SYMBOL})|{STRING}|{COMMENT}")


@dataclass(frozen=True)
class Mentions:
    users: list[Op]
    strangers: list[Op]  # such as `func.constant`: they may rely on the type as it is


def header_spans(op: Op) -> list[Span]:
    """The op's text without its regions."""
    if not op.regions:
        return [op.span]
    regions = op.scope.document.statement_of(op).regions
    cuts = [op.start, *(offset for region in regions for offset in region), op.end]
    return list(map(Span, cuts[::2], cuts[1::2]))


def references_in(op: Op) -> list[tuple[str, bool]]:
    """The symbols that the op names besides its own, each flagged if it follows a `::`."""
    text = op.scope.document.text
    if not op.unit.inner and text.find("@", *op.span) < 0:
        return []
    found = (match for span in header_spans(op) for match in _REFERENCE.finditer(text, *span))
    references = [(symbol_name(match[2]), bool(match[1])) for match in found if match[2]]
    has_own = isinstance(op.data, Declaration) or op.name in (*_USERS, *_USERS.values())
    if has_own and (op.symbol, False) in references:
        references.remove((op.symbol, False))
    return references


@memoized
def mentions_of(definition: Op) -> Mentions:
    name, document = definition.symbol, definition.scope.document
    mentions = Mentions([], [])
    for unit in units_mentioning_symbol(definition.scope.section, name):
        top = document.op(unit)
        for op in () if top is None else [top] if unit.inner else top.walk():
            is_user = op.symbol == name and _USERS.get(op.name) == definition.name
            if is_user and resolve_symbol(name, op) is definition:
                mentions.users.append(op)
            paths = [is_nested for other, is_nested in references_in(op) if other == name]
            if any(paths) or (paths and resolve_symbol(name, op) is definition):
                mentions.strangers.append(op)
    return mentions
