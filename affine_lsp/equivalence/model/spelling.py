"""Spells an op without what makes no difference: names, aliases, locations and white space."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from affine_lsp.equivalence.model.terms import NotModelled, digest
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.lexemes import COMMENT, STRING, SUFFIX, SYMBOL, VALUE, symbol_name

Fact = TypeVar("Fact")
# It finds the definition of a symbol, given an op that uses it.
Resolver = Callable[[str, Op], Op | None]

_TOKEN = re.compile(
    rf"{COMMENT}|({STRING}|{VALUE}(?:#[0-9]+)?|{SYMBOL}|[#!^]{SUFFIX}|[\w$.]+|->|[^\s\ufeff])"
)
_VALUE = re.compile(rf"{VALUE}(?:#[0-9]+)?")
_RESOURCES = re.compile(r"\{-#.*?#-\}", re.DOTALL)
_SYNONYMS = {"func.return": "return", "func.call": "call"}
_MAX_ALIAS_DEPTH = 16


def _without_locations(tokens: list[str]) -> list[str]:
    kept: list[str] = []
    depth = 0
    for token in tokens:
        if depth:
            depth += (token == "(") - (token == ")")
        elif token == "(" and kept[-1:] == ["loc"] and kept[-2:-1] != ["="]:
            kept.pop()
            depth = 1
        else:
            kept.append(token)
    return kept


def words_of(text: str, op: Op, depth: int = 0) -> list[str]:
    """Returns the tokens of some text of the op, with each alias written out."""
    words: list[str] = []
    for token in _without_locations([token for token in _TOKEN.findall(text) if token]):
        try:
            expansion = op.scope.attributes.expand(token)
        except BadAttribute:
            expansion = token
        if expansion == token:
            words.append(_SYNONYMS.get(token, token))
        elif depth < _MAX_ALIAS_DEPTH:
            inner = words_of(expansion, op, depth + 1)
            words += inner if depth < 2 else [digest(" ".join(inner))]
        else:
            raise NotModelled(op, f"nests aliases deeper than the limit of {_MAX_ALIAS_DEPTH}")
    return words


def header_words(op: Op) -> list[str]:
    """Returns the tokens of the op's text outside its regions, from its name on."""
    text = op.scope.document.text
    pieces = (text[max(start, op.name_span.start) : end] for start, end in op.header_spans())
    return words_of(" ".join(pieces), op)


def text_of(op: Op) -> str:
    return op.scope.document.text[op.start : op.end]


@dataclass(frozen=True)
class Spelling:
    """Two ops with one `text` do the same, given equal `operands` and equal `symbols`."""

    text: str
    operands: tuple[Value, ...]  # These are all the values that it uses from outside itself.
    symbols: tuple[str, ...]

    @property
    def has_elided_values(self) -> bool:
        """Tells whether the text lacks some data, so that it may stand for different ops."""
        return "__elided__" in self.text or "opaque <" in self.text


def spelling_of(op: Op, with_regions: bool = True) -> Spelling:
    """Each value is named by the place of its first mention, so shadowing cannot mislead."""
    source, inside = op.scope.document.text, op.walk() if with_regions else [op]
    used = {use.span.start: use.value for each in inside for use in each.uses}
    values = [value for each in inside for value in each.results]
    values += [value for each in inside for block in each.blocks() for value in block.arguments]
    defined = {value.span.start: value for value in values}
    numbers: dict[int, int] = {}

    def renamed(found: re.Match[str], start: int) -> str:
        value = used.get(start + found.start()) or defined.get(start + found.start())
        if value is None:
            return found[0]
        _, mark, member = found[0].partition("#")
        number = numbers.setdefault(value.span.start, len(numbers))
        return f"%v{number}{mark}{member} {value.member}"

    pieces = []
    for start, end in [op.span] if with_regions else op.header_spans():
        start = max(start, op.name_span.start)
        pieces.append(_VALUE.sub(partial(renamed, start=start), source[start:end]))
    words = words_of(" {} ".join(pieces), op)
    if "dense_resource" in words:
        words += map(digest, _RESOURCES.findall(source))
    outside = (value for _, value in sorted(used.items()) if not op.defines(value))
    symbols = (symbol_name(word) for word in words if word[0] == "@")
    return Spelling(" ".join(words), tuple(dict.fromkeys(outside)), tuple(dict.fromkeys(symbols)))


class Definitions:
    """Says what the symbols of one version stand for."""

    def __init__(self, resolve: Resolver) -> None:
        self.resolve = resolve
        self._facts: dict[tuple[object, Op], Any] = {}

    def once(self, find: Callable[[Op], Fact], op: Op) -> Fact:
        """Remembers a fact about an op, which each of a function's many callers may ask for."""
        if (find, op) not in self._facts:
            self._facts[find, op] = find(op)
        return cast(Fact, self._facts[find, op])

    def spelling(self, op: Op) -> Spelling:
        return self.once(spelling_of, op)

    def named_by(self, user: Op) -> list[Op]:
        """Returns the definitions of the symbols that the op names itself."""
        return self.once(self._named_by, user)

    def _named_by(self, user: Op) -> list[Op]:
        return list(
            filter(None, (self.resolve(name, user) for name in self.spelling(user).symbols))
        )

    def _digest(self, op: Op) -> str:
        return digest(self.spelling(op).text)

    def reached_from(self, op: Op) -> list[Op]:
        """Returns the op, and the definitions of all symbols that it names, even indirectly."""
        reached, seen = [op], {op}
        for user in reached:
            for definition in self.named_by(user):
                if definition not in seen:
                    seen.add(definition)
                    reached.append(definition)
        return reached

    def fingerprint(self, op: Op) -> str:
        """Returns a text that is equal for ops that are spelled alike, as is all that they name."""
        return digest("".join(self.once(self._digest, each) for each in self.reached_from(op)))

    def header_fingerprint(self, op: Op) -> str:
        """Works like `fingerprint`, but leaves out what stands in the op's regions."""
        header = spelling_of(op, with_regions=False)
        named = filter(None, (self.resolve(name, op) for name in header.symbols))
        return digest("\n".join([header.text, *map(self.fingerprint, named)]))
