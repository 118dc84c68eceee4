"""Holds an op against its row of `COVERAGE`: decodes its flags, and finds what makes it opaque."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from affine_lsp.ir.attributes.elements import is_elided_at
from affine_lsp.ir.attributes.expressions import read_integer
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.coverage import (
    ALIGNMENT,
    COVERAGE,
    FASTMATH,
    OVERFLOW,
    ROUNDING,
    ROUNDING_MODES,
    WEIGHTS,
    Coverage,
    Flag,
)
from affine_lsp.ir.ops import Declaration, Indexing, Op, Opacity
from affine_lsp.ir.reading.generic_forms import value_span
from affine_lsp.ir.reading.reader import Reader
from affine_lsp.ir.types import MemRef, Scalar, Type
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.tokens import dictionary_entries

_modifier = re.compile(r"(\w+)\s*[=(]?\s*(.*?)\s*\)?", re.DOTALL).fullmatch
_flag_list = re.compile(r"(?:#arith\.\w+|#arith<\w+)?\s*<([\w,\s]+)>>?").fullmatch
_integer = re.compile(r"(0x[0-9a-fA-F]+|[0-9]+)\s*(?::\s*\w+)?").fullmatch
_MAX_VALUE = 200  # No flag has a value of more characters.
_KEYWORD_RULES = {"scf.for": "unsigned", "affine.linearize_index": "ID"}


class _Entry(NamedTuple):
    """Describes an attribute as the text has it."""

    name: str
    value: str  # It is empty for a unit attribute.
    is_word: bool = False  # It is part of the custom syntax, as `overflow<nsw>` is.
    is_property: bool = False


class _Undecoded(Exception):
    """A flag has a value that is not understood."""


def check_coverage(reader: Reader) -> None:
    """Sets the op's flags, or makes it opaque. Call it once the op has its data."""
    op = reader.op
    if (row := COVERAGE.get(op.name)) is None:
        return
    entries = _entries(reader)
    opacity = _check_entries(op, row, entries) if entries else None
    if row.types and (opacity is None or opacity.flags):
        uncovered = next((kind for kind in _types_of(op) if not row.types.covers(kind)), None)
        if uncovered:
            opacity = Opacity(
                f"works on `{uncovered.text}`, which is not modelled", keeps_effect=True
            )
    if not opacity and op.name == "arith.constant" and not op.data and _has_elided_value(reader):
        opacity = Opacity("has a value that was elided", keeps_effect=True)
    if opacity and not isinstance(op.data, Declaration):
        op.opacity = replace(opacity, written_data=op.data)
        op.data = None


def _entries(reader: Reader) -> list[_Entry]:
    if reader.loose_dictionaries is not None:
        spans = reader.loose_dictionaries
        return [entry for span in spans for entry in _dictionary(reader, span, False)]
    form, entries = reader.form, list[_Entry]()
    parts = form.root.parts
    for node in parts.get("attributes", ()):
        is_property = node.first > 0 and form.kinds[node.first - 1] == "<"
        entries += _dictionary(reader, form.span(node), is_property)
    if "<" in parts and form.kinds[parts["<"][0].first + 1] != "DICT":
        entries.append(_Entry("<...>", "", is_property=True))  # These properties have no names.
    keyword = None if reader.op.is_generic else _KEYWORD_RULES.get(reader.op.name)
    for node in parts.get(keyword or "modifier", ()):
        if found := _modifier(without_comments(form.text(node))):
            entries.append(_Entry(found[1], found[2], is_word=True))
    return entries


def _dictionary(reader: Reader, span: Span, is_property: bool) -> Iterator[_Entry]:
    text = reader.resolver.text
    with suppress(ParseError):  # In an op that is read loosely, it may be no dictionary.
        for name, (start, end) in dictionary_entries(text, span).items():
            value = text[start : min(end, start + _MAX_VALUE)]
            yield _Entry(name, value, is_property=is_property)


def _is_spelled(flag: Flag, entry: _Entry) -> bool:
    return entry.name in ((flag.words or (flag.name,)) if entry.is_word else flag.keys)


def _check_entries(op: Op, row: Coverage, entries: list[_Entry]) -> Opacity | None:
    covered, unmodelled = dict[str, str](), dict[str, str]()
    first_unmodelled = undecoded = None
    for entry in entries:
        flag = next((f for f in (*row.flags, *row.unmodelled) if _is_spelled(f, entry)), None)
        if flag is None:
            if _is_unknown(entry, op, row):
                return Opacity(_has_attribute(entry), keeps_effect=False)
            continue
        try:
            value = _decoded(op, flag, entry)
        except (_Undecoded, BadAttribute):
            undecoded = entry
            continue
        if value is not None and flag in row.flags:
            covered[flag.name] = value
        elif value is not None and not (flag is ALIGNMENT and _is_natural(op, int(value))):
            unmodelled[flag.name] = value
            first_unmodelled = first_unmodelled or entry
    if covered:
        op.flags = covered
    if undecoded:
        return Opacity(_has_attribute(undecoded), keeps_effect=True)
    if first_unmodelled:
        return Opacity(_has_attribute(first_unmodelled), keeps_effect=True, flags=unmodelled)
    return None


def _is_unknown(entry: _Entry, op: Op, row: Coverage) -> bool:
    """Judges an entry that is no flag of the op. If it is not unknown either, it may be a tag."""
    if entry.name in row.structure and not entry.is_word:
        return not op.is_generic  # There it would compete with the custom syntax.
    return entry.is_property or entry.is_word


def _has_attribute(entry: _Entry) -> str:
    return f"has the attribute `{entry.name}`, which is not modelled"


def _decoded(op: Op, flag: Flag, entry: _Entry) -> str | None:
    """Returns the flag's value in one spelling, or None where it is the default."""
    value = without_comments(op.scope.attributes.expand(entry.value)) if entry.value else ""
    if flag.keys == ROUNDING.keys and entry.is_word:
        return entry.name
    if flag is WEIGHTS:
        return ""
    if flag in (FASTMATH, OVERFLOW):
        if not (found := _flag_list(value)):
            raise _Undecoded
        return ",".join(sorted(set(found[1].replace(",", " ").split()) - {"none"})) or None
    if flag.keys in (ALIGNMENT.keys, ROUNDING.keys):
        if not (found := _integer(value)):
            raise _Undecoded
        number = read_integer(found[1])
        if flag is ALIGNMENT:
            return str(number) if number else None
        if number >= len(ROUNDING_MODES):
            raise _Undecoded
        return ROUNDING_MODES[number]
    if value not in ("", "unit", "true", "false"):
        raise _Undecoded
    return None if value == "false" else ""


def _is_natural(op: Op, alignment: int) -> bool:
    """Tells whether the access promises just what one without the attribute does."""
    kind = op.data.references[0].memref.type if isinstance(op.data, Indexing) else None
    element = kind.element if isinstance(kind, MemRef) else None
    return isinstance(element, Scalar) and alignment == element.bytes and alignment <= 8


def _types_of(op: Op) -> list[Type]:
    """Returns those that the op's rule is about."""
    if op.name == "scf.for":
        kinds = [op.uses[0].type]
    else:
        kinds = [*(use.type for use in op.uses), *op.result_types]
    if isinstance(op.data, Indexing):
        memref = op.data.references[0].memref.type
        if isinstance(memref, MemRef) and not isinstance(memref.element, Scalar):
            return []  # It moves one whole element.
    return [kind for kind in kinds if kind]


def _has_elided_value(reader: Reader) -> bool:
    span = value_span(reader.form)
    start = reader.attributes.definition_at(span.start) if span else None
    return start is not None and is_elided_at(reader.resolver.text, start)
