"""Finds definitions and references of values, symbols, aliases and labels, and renames them."""

import re
from typing import NamedTuple

from affine_lsp.editing.checking import EditRefused, checked
from affine_lsp.features.navigation.names import Name, mentions, name_at
from affine_lsp.features.navigation.targets import Target, reach_of, target_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.dominance import value_named
from affine_lsp.ir.op_table import is_isolated
from affine_lsp.ir.ops import Block, Op, Value
from affine_lsp.ir.symbols import defines_symbol
from affine_lsp.syntax.lexemes import SUFFIX, WORD
from affine_lsp.syntax.spans import Span, Splice

_MAX_PLAIN_NEST = 5000  # A nest of more characters is lowered once and remembered.
_SPELLINGS = {
    "%": (SUFFIX, "a number, or letters, digits and `_$.-` with no digit first"),
    "^": (SUFFIX, "a number, or letters, digits and `_$.-` with no digit first"),
    "@": (WORD, "letters, digits and `_$.`, with a letter or `_` first"),
    "#": (r"[A-Za-z_][A-Za-z0-9_$]*", "letters, digits and `_$`, with a letter or `_` first"),
    "!": (r"[A-Za-z_][A-Za-z0-9_$]*", "letters, digits and `_$`, with a letter or `_` first"),
}


class Occurrence(NamedTuple):
    span: Span
    is_definition: bool


def _named_at(document: Document, offset: int) -> tuple[Name, Target] | None:
    name = name_at(document.tree.text, offset)
    target = target_of(document, name) if name else None
    return (name, target) if name and target else None


def definition_at(document: Document, offset: int) -> Span | None:
    named = _named_at(document, offset)
    return named[1].definition if named else None


def renamable_at(document: Document, offset: int) -> Span | None:
    """Returns the name under the cursor, sigil included."""
    named = _named_at(document, offset)
    return named[0].span if named else None


def occurrences_at(document: Document, offset: int) -> list[Occurrence]:
    if not (named := _named_at(document, offset)):
        return []
    name, target = named
    return [
        Occurrence(mention.span, mention.span == target.definition)
        for mention in mentions(document.text, name.text, reach_of(document, target))
        if _means(document, mention, target)
    ]


def _means(document: Document, mention: Name, target: Target) -> bool:
    if isinstance(target.subject, Value) and _is_plain_use(document, mention, target.subject):
        return True
    meant = target_of(document, mention)
    return meant is not None and meant.definition == target.definition


def _is_plain_use(document: Document, mention: Name, value: Value) -> bool:
    """Spares lowering each of thousands of nests: in plain loops a name cannot be given again."""
    unit = document.tree.unit_at(mention.span.start + 1)
    if unit is None or unit.body is not value.scope.body or unit.start <= value.unit.start:
        return False
    code = document.text[unit.start : unit.end] if unit.length < _MAX_PLAIN_NEST else "^"
    is_plain = code.count("{") == code.count("affine.for ") and "^" not in code
    is_first = value.local_uses is None and value in value.scope.lookup(value.name)
    return (
        is_plain and is_first and f"{value.name} =" not in code and value.name not in unit.defines
    )


def rename(document: Document, offset: int, new_name: str) -> list[Splice]:
    """`new_name` may come with or without its sigil."""
    if not (named := _named_at(document, offset)):
        raise EditRefused(
            "only a value, symbol, alias or block defined in this file can be renamed"
        )
    name, target = named
    word = new_name.strip().removeprefix(name.sigil)
    if len(word) > 2 and word[0] == word[-1] == '"':
        word = word[1:-1]
    wish = name.sigil + word
    pattern, rule = _SPELLINGS[name.sigil]
    if wish == name.text:
        return []
    if not re.fullmatch(pattern, word):
        raise EditRefused(f"`{wish}` is not a valid name: after `{name.sigil}` come {rule}")
    if (clash := _clash(document, target, wish)) is not None:
        raise EditRefused(f"`{wish}` is already in use on line {document.lines.line_of(clash) + 1}")
    _refuse_unread_mentions(document, name, target)
    spans = [occurrence.span for occurrence in occurrences_at(document, offset)]
    quoted = f'"{word}"'
    splices = [Splice(*s, quoted if document.text[s.start] == '"' else wish) for s in spans]
    return checked(document, splices)


def _refuse_unread_mentions(document: Document, name: Name, target: Target) -> None:
    for mention in mentions(document.text, name.text, reach_of(document, target)):
        op = document.op_at(mention.span.start + 1)
        if op and op.is_broken and not target_of(document, mention):
            line = document.lines.line_of(mention.span.start) + 1
            raise EditRefused(f"`{name.text}` also stands on line {line}, which cannot be read")


def _clash(document: Document, target: Target, wish: str) -> int | None:
    """Finds where `wish` already means something that would hide the target, or be hidden by it."""
    subject = target.subject
    if isinstance(subject, Value) and (earlier := _visible_at(subject, wish)):
        return earlier.span.start
    for mention in mentions(document.text, wish, reach_of(document, target)):
        other = target_of(document, mention)
        if other is None or not _can_share_name(subject, other.subject):
            return (other.definition if other else mention.span).start
    return None


def _visible_at(value: Value, name: str) -> Value | None:
    home = value.home
    assert home
    peers = [*home.region.blocks[0].arguments, *(value.op.results if value.op else ())]
    if same := next((peer for peer in peers if peer.name == name), None):
        return same
    if value.op:
        return value_named(name, value.op)
    owner = home.parent
    return value_named(name, owner) if owner and not is_isolated(owner.name) else None


def _can_share_name(subject: object, other: object) -> bool:
    if isinstance(subject, Block) and isinstance(other, Block):
        return subject.region is not other.region
    if isinstance(subject, Op) and isinstance(other, Op):
        # In a module inside or around the other's, one may capture an unknown op's reference.
        tables = subject.parent, other.parent
        if tables[0] and tables[1] and defines_symbol(other):
            return not (tables[0].contains(other) or tables[1].contains(subject))
    if isinstance(subject, Value) and isinstance(other, Value) and subject.op:
        # A result is named only once its op's regions have been closed.
        return subject.op.defines(other) and other.op is not subject.op
    return False
