"""Reads the attributes and the location that an op carries, so that an edit can keep them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.reading.builder import braces_of
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.tokens import dictionary_entries, tokenize

# The generic form spells these as attributes, but they are operands and bounds in the custom form.
_STRUCTURAL_KEYS = frozenset(
    """lowerBoundMap upperBoundMap lower_bound upper_bound step operandSegmentSizes
    operand_segment_sizes lowerBoundsMap upperBoundsMap lowerBoundsGroups upperBoundsGroups steps
    reductions condition map""".split()
)
_find_location = re.compile(r"loc\s*\(").search


@dataclass(frozen=True, slots=True)
class Annotations:
    """Holds an op's attributes, each as `key = value` under its key, and its `loc(...)`."""

    attributes: Mapping[str, str] = field(default_factory=dict)
    location: str = ""

    def __bool__(self) -> bool:
        return bool(self.attributes or self.location)

    @property
    def dictionary_suffix(self) -> str:
        """Gives the attributes in braces after a space, or nothing if there are none."""
        return f" {{{', '.join(self.attributes.values())}}}" if self.attributes else ""

    @property
    def location_suffix(self) -> str:
        """Gives the location after a space, or nothing if there is none."""
        return f" {self.location}" if self.location else ""

    @property
    def closing_line(self) -> str:
        """Gives the last line of a loop or an `affine.if` that has these annotations."""
        return "}" + self.dictionary_suffix + self.location_suffix


def header_tokens(op: Op) -> list[tuple[str, Span]]:
    """Returns the kind and the place of each token after the op's name. A region is one token."""
    document = op.scope.document
    regions = document.statement_of(op).regions
    span = Span(op.name_span.end, op.end)
    braces = braces_of(op.unit, op.span)
    tokens = tokenize(document.text, span, frozenset(), regions, braces, loose=True)
    return [(kind, Span(start, end)) for kind, start, end in zip(*tokens)]


def _is_plainly_bare(op: Op) -> bool:
    """Tells without tokens that the op has no location, and no braces but those of regions."""
    text = op.scope.document.text
    if op.unit.inner or _find_location(text, *op.span):
        return False
    return text.count("{", *op.span) == sum(len(inner.regions) for inner in op.walk())


def _entries(text: str, dictionary: Span) -> dict[str, str]:
    entries = {}
    with suppress(ParseError):  # An unknown op may put anything in braces.
        for key, value in dictionary_entries(text, dictionary).items():
            spelled_key = key if key.replace(".", "_").isidentifier() else f'"{key}"'
            spelled_value = text[value.start : value.end]
            entries[key] = f"{spelled_key} = {spelled_value}" if spelled_value else spelled_key
    return entries


def annotations_of(op: Op | None) -> Annotations:
    """Returns the op's own attributes and location, without those of the ops in its regions."""
    if op is None or _is_plainly_bare(op):
        return Annotations()
    text, tokens = op.scope.document.text, header_tokens(op)
    attributes: dict[str, str] = {}
    for kind, span in tokens:
        if kind == "DICT":
            attributes |= _entries(text, span)
    if op.is_generic:
        attributes = {key: e for key, e in attributes.items() if key not in _STRUCTURAL_KEYS}
    locations = [text[start:end] for kind, (start, end) in tokens[-1:] if kind == "LOC"]
    return Annotations(attributes, "".join(locations))


def counter_location_suffix(counter: Value) -> str:
    """Returns the ` loc(...)` that follows an induction variable in its loop's header, if any."""
    text = counter.scope.document.text
    loop = counter.block.parent if counter.block else None
    if loop is None or not text[counter.span.end : counter.span.end + 9].lstrip().startswith("loc"):
        return ""
    start, end = next(span for _, span in header_tokens(loop) if span.start >= counter.span.end)
    return f" {text[start:end]}"
