"""Parses one statement with the grammar.

Lark sees only the kinds of the tokens, so it runs once for each distinct sequence of kinds. A
model of 100,000 lines has a few dozen. Lines that differ only in digits are cut into tokens once.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import cache_from_source
from itertools import accumulate, groupby
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from affine_lsp.syntax.braces import Braces
from affine_lsp.syntax.error_messages import describe_mismatch
from affine_lsp.syntax.op_names import RULE_OF
from affine_lsp.syntax.spans import LimitReached, ParseError, Span
from affine_lsp.syntax.statements import Kind, Statement
from affine_lsp.syntax.tokens import MAX_BRACKETS, TOO_DEEP, Tokens, tokenize

MAX_TOKENS = 100_000
_MAP_KEYWORDS = frozenset(("floordiv", "ceildiv", "mod"))
_OPERAND_ENDS = ("ID", "TYPE", "INT", ")")
_KEYWORDS = _MAP_KEYWORDS | frozenset(
    """to step iter_args else into by offset sizes strides attributes private public nested min
    max reduce symbol""".split()
)

# Generated lines differ mostly in their digits, which move no token's ends except in `0x1f`.
_SAME_DIGITS = str.maketrans("123456789", "0" * 9)
_may_be_hexadecimal = re.compile(r"(?<![0-9A-Za-z<])[0-9]x").search
_MAX_SHAPE, _MAX_SHAPES = 400, 8192
_shapes: dict[tuple[str, bool, str], "Form"] = {}


class Node:
    """Describes a rule, or a token named by its kind, over the tokens `first` to `last`."""

    __slots__ = ("_direct", "children", "first", "is_token", "last", "parts", "rule")

    def __init__(
        self, rule: str, first: int, last: int, children: list["Node"], is_token: bool = False
    ) -> None:
        self.is_token = is_token
        self.rule, self.first, self.last, self.children = rule, first, last, children
        self._direct: dict[tuple[str, ...], list[Node]] = {}
        self.parts: dict[str, list[Node]] = {}
        for child in children:
            if child.is_token and child.rule.islower():
                continue  # A keyword may share its name with a rule.
            self.parts.setdefault(child.rule, []).append(child)
            if child.rule != "type":  # The types inside a function type are not the op's own.
                for name, nodes in child.parts.items():
                    self.parts.setdefault(name, []).extend(nodes)

    def all(self, rule: str) -> list["Node"]:
        """Returns the descendants of one rule, in the order of the text."""
        return self.parts.get(rule, [])

    def one(self, rule: str) -> "Node":
        return self.parts[rule][0]

    def optional(self, rule: str) -> "Node | None":
        return self.parts[rule][0] if rule in self.parts else None

    def direct(self, *rules: str) -> list["Node"]:
        if (found := self._direct.get(rules)) is None:
            nodes = (child for child in self.children if not child.is_token)
            found = self._direct[rules] = [node for node in nodes if node.rule in rules]
        return found


@dataclass(slots=True)
class Form:
    source: str
    kinds: list[str]
    starts: list[int]  # The tokens start at these offsets from `origin`.
    ends: list[int]
    root: Node
    origin: int = 0

    @property
    def tokens(self) -> Tokens:
        starts, ends = ([at + self.origin for at in side] for side in (self.starts, self.ends))
        return Tokens(self.kinds, starts, ends)

    def span(self, node: Node) -> Span:
        end = self.origin + self.ends[node.last]
        return Span(end if node.last < node.first else self.origin + self.starts[node.first], end)

    def text(self, node: Node) -> str:
        origin = self.origin
        return self.source[origin + self.starts[node.first] : origin + self.ends[node.last]]


class _FedByHand(Lexer):
    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, *_state: Any) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> tuple[Lark, dict[str, str]]:
    grammar = files("affine_lsp.syntax").joinpath("mlir.lark").read_text(encoding="utf-8")
    parser = Lark(
        grammar,
        parser="lalr",
        lexer=_FedByHand,
        keep_all_tokens=True,
        maybe_placeholders=False,
        # The tables are a pickle, so they lie with the bytecode and not in a shared folder.
        cache=f"{cache_from_source(__file__)}.lark",
    )
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


@dataclass(frozen=True)
class _Mismatch:
    index: int
    expected: frozenset[str]


@lru_cache(maxsize=4096)
def _parse_kinds(rule: str, kinds: tuple[str, ...]) -> Node | _Mismatch:
    parser, terminals = _parser()
    feeder = parser.parse_interactive("")
    feeder.feed_token(Token(f"R_{rule}", ""))
    index = 0
    try:
        for kind in kinds:
            feeder.feed_token(Token(terminals.get(kind, kind if len(kind) > 1 else "?"), kind))
            index += 1
        tree = feeder.feed_token(Token("$END", ""))
    except UnexpectedToken:
        # A failed token may already have reduced the stack, which hides some choices.
        feeder = parser.parse_interactive("")
        for kind in (f"R_{rule}", *kinds[:index]):
            feeder.feed_token(Token(terminals.get(kind, kind), kind))
        spellings = {name: spelling for spelling, name in terminals.items()}
        accepted = feeder.accepts()  # type: ignore[no-untyped-call]
        return _Mismatch(index, frozenset(spellings.get(name, name) for name in accepted))
    del tree.children[0]
    return _number(tree, 0)


def _number(tree: "Tree[Token] | Token", first: int) -> Node:
    if isinstance(tree, Token):
        return Node(str(tree), first, first, [], is_token=True)
    children, following = [], first
    for child in tree.children:
        children.append(_number(child, following))
        following = children[-1].last + 1
    return Node(str(tree.data), first, following - 1, children)


def _check_size(tokens: Tokens, head: Span) -> None:
    if len(tokens.kinds) > MAX_TOKENS:
        raise LimitReached(head, f"this is longer than the limit of {MAX_TOKENS:,} tokens")
    depths = accumulate((kind == "(") - (kind == ")") for kind in tokens.kinds)
    signs = (len(list(run)) for kind, run in groupby(tokens.kinds) if kind == "-")
    if max(depths) + max(signs, default=0) > MAX_BRACKETS:
        raise LimitReached(head, TOO_DEEP)


def _parse(text: str, tokens: Tokens, rule: str, head: Span, subject: str) -> Form:
    if len(tokens.kinds) > MAX_BRACKETS:
        _check_size(tokens, head)
    root = _parse_kinds(rule, tuple(tokens.kinds))
    if isinstance(root, Node):
        return Form(text, *tokens, root)
    spans = [head, *map(Span, tokens.starts, tokens.ends)]
    at_end = root.index == len(tokens.kinds)
    span = spans[root.index + (not at_end)]
    found = None if at_end else text[span.start : span.end]
    raise ParseError(span, describe_mismatch(rule, subject, root.expected, found))


def rule_of(statement: Statement) -> str | None:
    if statement.kind is Kind.LABEL:
        return "LABEL"
    return "GENERIC" if statement.spelling.startswith('"') else RULE_OF.get(statement.name)


def parse_statement(text: str, statement: Statement, rule: str, braces: Braces) -> Form:
    start, end, regions = (
        statement.name_start + len(statement.spelling),
        statement.end,
        statement.regions,
    )
    ends_with_body = len(regions) == 1 and regions[0].end == end
    stop = regions[0].start + 1 if ends_with_body else end
    key = None
    if stop - start <= _MAX_SHAPE and braces.balanced and (ends_with_body or not regions):
        key = rule, ends_with_body, text[start:stop].translate(_SAME_DIGITS)
        if known := _shapes.get(key):
            ends = [*known.ends[:-1], end - start] if regions else known.ends
            return Form(text, known.kinds, known.starts, ends, known.root, start)
    tokens = tokenize(text, Span(start, end), _KEYWORDS, regions, braces)
    form = _parse(text, tokens, rule, Span(statement.name_start, start), statement.spelling)
    if key and not _may_be_hexadecimal(text, start, stop):
        if len(_shapes) >= _MAX_SHAPES:
            _shapes.clear()
        starts, ends = ([at - start for at in side] for side in (form.starts, form.ends))
        _shapes[key] = Form("", form.kinds, starts, ends, form.root)
    return form


def parse_fragment(text: str, rule: str) -> Form:
    """Parses all of `text` as a `MAP`, a `SET` or a `TYPE`."""
    whole = Span(0, len(text))
    tokens = tokenize(text, whole, _MAP_KEYWORDS)
    kinds = tokens.kinds
    for index, kind in enumerate(kinds):
        # `mod` is an operator after an operand, and anywhere else the name of a variable.
        if kind in _MAP_KEYWORDS and (not index or kinds[index - 1] not in _OPERAND_ENDS):
            kinds[index] = "ID"
    return _parse(text, tokens, rule, whole, "")
