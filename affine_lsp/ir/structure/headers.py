"""Describes the text of an op outside its regions, as tokens, attributes and types."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from affine_lsp.ir.affine import AffineMap, Expr, constant
from affine_lsp.ir.attributes.expressions import read_integer
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.reading.builder import braces_of
from affine_lsp.ir.types import Type
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.tokens import dictionary_entries, split_commas, tokenize

Meaning = TypeVar("Meaning")

_DYNAMIC = -(2**63)  # In a list of the generic form, this stands for the next operand.
_SEGMENT_SIZES = ("operandSegmentSizes", "operand_segment_sizes")
_INTEGER = re.compile(r"(?<![\w.])-?(?:0x[0-9a-fA-F]+|\d+)(?![\w.])")
_SPLAT = re.compile(r"dense<(\d+)>\s*:\s*\w+<(\d{1,3})x.*")


class NotCovered(Exception):
    """The op has something that its reader does not understand."""


def require(condition: object) -> None:
    if not condition:
        raise NotCovered


@dataclass(frozen=True)
class Header:
    op: Op
    kinds: Sequence[str]  # The class of each token, as `syntax.tokens` names it.
    words: Sequence[str]  # The text of each token.
    attributes: dict[str, str]  # Properties are among them, and aliases are expanded.
    types: Sequence[Type]  # All that are spelled outside attributes, in their order.

    def allow(self, *names: str) -> None:
        """Refuses other attributes. A name with a dot belongs to some other dialect."""
        known = (*names, *_SEGMENT_SIZES)
        require(all(name in known or "." in name for name in self.attributes))

    def integers(self, name: str) -> list[int]:
        """Reads `array<i64: 1, 2>`, `[1, 2]`, `dense<1> : tensor<2xi64>` or `1 : i64`."""
        require(name in self.attributes)
        text = self.attributes[name]
        if splat := _SPLAT.fullmatch(text):
            return [int(splat[1])] * int(splat[2])
        require('"' not in text)
        return [read_integer(number) for number in _INTEGER.findall(text)]

    def items(self, name: str) -> list[str]:
        """Returns the items of an attribute such as `[a, b]`, with aliases expanded."""
        text = self.attributes.get(name, "")
        require(text[:1] + text[-1:] == "[]")
        parts = split_commas(text, Span(1, len(text) - 1))
        return [self.op.scope.attributes.expand(text[start:end]) for start, end in parts]

    def maps(self, name: str) -> list[AffineMap]:
        return [self.op.scope.attributes.map(item) for item in self.items(name)]

    def enclosed(self, opener: str) -> list[list[str]]:
        """Returns the comma-separated items inside each `(...)` or `[...]`, which must not nest."""
        closer = ")" if opener == "(" else "]"
        groups = []
        for start in (k for k, kind in enumerate(self.kinds) if kind == opener):
            text = "".join(self.words[start + 1 : self.kinds.index(closer, start)])
            groups.append(text.split(",") if text else [])
        return groups

    def mixed(self, name: str, operands: Iterator[Use]) -> tuple[Expr, ...]:
        """Reads a list of integers and values: an attribute, or else the first `[...]`."""
        if name in self.attributes:
            return tuple(
                next(operands).value.expr if number == _DYNAMIC else constant(number)
                for number in self.integers(name)
            )
        groups = self.enclosed("[")
        require(groups and not self.op.is_generic)
        return mixed_items(groups[0], operands)

    def constants(self, name: str) -> list[int]:
        """Works like `mixed`, for a list that holds no value."""
        return [each.const for each in self.mixed(name, iter(()))]


def mixed_items(items: Sequence[str], operands: Iterator[Use]) -> tuple[Expr, ...]:
    """Each value among the items takes the next of the operands."""
    require(all(item[0] == "%" or _INTEGER.fullmatch(item) for item in items))
    exprs = []
    for item in items:
        if item[0] != "%":
            exprs.append(constant(read_integer(item)))
        elif use := next(operands, None):
            exprs.append(use.value.expr)
        else:
            raise NotCovered
    return tuple(exprs)


def _header_of(op: Op) -> Header:
    document, aliases = op.scope.document, op.scope.attributes
    text, span = document.text, Span(op.name_span.end, op.end)
    regions = document.statement_of(op).regions
    tokens = tokenize(text, span, frozenset(), regions, braces_of(op.unit, op.span), True)
    kinds, words, attributes, types = [], [], {}, []
    for kind, start, end in zip(*tokens):
        if kind == "DICT":
            for name, value in dictionary_entries(text, Span(start, end)).items():
                attributes[name] = aliases.expand(without_comments(text[slice(*value)]))
        elif kind == "TYPE":
            types.append(aliases.type(text[start:end]))
        elif kind == "HASH" and text[start:end] != aliases.expand(text[start:end]):
            # linalg and `vector.contract` take an alias in place of their attributes.
            expansion = aliases.expand(text[start:end])
            if expansion.startswith("{"):
                entries = dictionary_entries(expansion, Span(0, len(expansion)))
                for name, value in entries.items():
                    attributes[name] = aliases.expand(without_comments(expansion[slice(*value)]))
        if kind != "LOC":
            kinds.append(kind)
            words.append("" if kind == "REGION" else text[start:end])
    return Header(op, kinds, words, attributes, types)


def read_with(reader: Callable[[Header], Meaning], op: Op) -> Meaning | None:
    """Nothing has checked these ops, so one with too few operands or types also gives None."""
    if op.is_broken:
        return None
    try:
        return reader(_header_of(op))
    except (NotCovered, BadAttribute, ParseError, LookupError, ValueError, StopIteration):
        return None
