"""Recovers what can be known of an op without its grammar: an unknown op, or a broken one."""

import re
from contextlib import suppress

from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.op_table import EFFECTS, VIEWS, Effect, is_function_like
from affine_lsp.ir.ops import Op, Scope, Successor
from affine_lsp.ir.reading.loose_data import loose_data
from affine_lsp.ir.reading.loose_shapes import misshapen
from affine_lsp.ir.reading.misspellings import check_spelling
from affine_lsp.ir.reading.pointer_casts import POINTER_CASTS, pointer_cast
from affine_lsp.ir.reading.reader import Invalid, Reader
from affine_lsp.ir.types import INDEX, Scalar, Type
from affine_lsp.syntax.lexemes import find_aliases, next_code, symbol_reference
from affine_lsp.syntax.op_names import KNOWN_OPS
from affine_lsp.syntax.spans import LimitReached, ParseError, Span
from affine_lsp.syntax.statements import Kind, Statement
from affine_lsp.syntax.tokens import Tokens, tokenize

_MAX_ALIAS = 80  # The token that does not fit may be this many characters from the alias.
_is_syntax = re.compile(r'!\(|#[-\d"]').match
_CLOSERS = {"(": ")", "[": "]"}
_COUNTS_IN_INDICES = ("scf.parallel", "scf.forall")
_TAKE_THEIR_FIRST_TYPE = frozenset(
    f"memref.{name}"
    for name in "expand_shape collapse_shape view reshape realloc transpose".split()
)
_END_WITH_RESULT_TYPES = frozenset(
    """scf.while scf.parallel scf.forall scf.execute_region scf.index_switch memref.alloca_scope
    memref.atomic_rmw memref.reshape memref.extract_strided_metadata func.call_indirect
    memref.extract_aligned_pointer_as_index""".split()
)


def check_op_name(reader: Reader, has_default_dialect: bool) -> None:
    op, statement, text = reader.op, reader.statement, reader.resolver.text
    if statement.kind is Kind.JUNK:
        first = text[statement.start]
        span = Span(
            statement.start, statement.start + len((text[op.start : op.end][:99].split() or " ")[0])
        )
        if first == "}":
            raise ParseError(span, "this `}` closes nothing")
        if first == '"' and text.count('"', op.start, op.end) % 2:
            raise ParseError(span, "this string is never closed")
        if first == "%":
            raise ParseError(span, "expected an op, as in `%x = arith.addf %a, %b : f32`")
        raise ParseError(span, f"expected an op, found `{text[span.start : span.end][:24]}`")
    if op.name in KNOWN_OPS:
        return
    check_spelling(op)
    if "." not in op.name.strip(".") and not has_default_dialect:
        message = f"unknown op `{op.spelling}`: a name starts with its dialect, as in `affine.for`"
        raise ParseError(op.name_span, message)


def check_no_alias_for_syntax(reader: Reader, mismatch: Span) -> None:
    """MLIR takes an alias for a function type, a bound or a reduction; the grammar does not."""
    text, attributes = reader.resolver.text, reader.attributes
    start = max(reader.op.start, mismatch.start - _MAX_ALIAS)
    for name in find_aliases(text[start : min(mismatch.end, start + 2 * _MAX_ALIAS)])[-1:]:
        with suppress(BadAttribute):
            if _is_syntax(name[0] + attributes.expand(name)):
                message = f"the alias `{name}` is not followed in this place: write it out"
                raise LimitReached(reader.op.name_span, message)


def read_loosely(reader: Reader) -> None:
    op, statement, resolver = reader.op, reader.statement, reader.resolver
    # What follows the body of a function moves when that is edited.
    header = Span(op.name_span.end, op.unit.inner.start - 1 if op.unit.inner else statement.end)
    if statement.kind is Kind.JUNK and op.results:
        header = Span(op.results[-1].span.end, header.end)
    tokens = tokenize(resolver.text, header, frozenset(), statement.regions, resolver.braces, True)
    if not op.is_broken:
        _check_brackets(tokens)
        _check_no_op_inside(resolver.text, tokens)
        if op.spelling == op.name and (message := misshapen(op.name, resolver.text, tokens)):
            raise ParseError(op.name_span, message)
    _read_names(reader, tokens)
    if not op.is_broken:
        if op.name in KNOWN_OPS or op.name in VIEWS or EFFECTS.get(op.name) is Effect.ALLOCATE:
            _read_types(reader, tokens.kinds, list(map(Span, tokens.starts, tokens.ends)))
        op.data = loose_data(op, resolver.text, tokens)
        if op.name in POINTER_CASTS:
            _read_pointer_cast(reader, tokens)
        dictionaries = (Span(start, end) for kind, start, end in zip(*tokens) if kind == "DICT")
        reader.loose_dictionaries = list(dictionaries)


def _read_pointer_cast(reader: Reader, tokens: Tokens) -> None:
    op = reader.op
    if len(op.uses) == len(op.results) == 1 and "DICT" not in tokens.kinds:
        with suppress(Invalid):
            spans = (Span(start, end) for kind, start, end in zip(*tokens) if kind == "TYPE")
            types = list(map(reader.type_at, spans))
            if data := pointer_cast(types):
                op.data, op.uses[0].type, op.result_types = data, types[0], types[1:]


def _read_names(reader: Reader, tokens: Tokens) -> None:
    """Finds the op's symbol, successors and operands, and the values that it binds."""
    op, resolver = reader.op, reader.resolver
    kinds = [*tokens.kinds, "", ""]
    spans = list(map(Span, tokens.starts, tokens.ends))
    counters = kinds.index(")") if op.name in _COUNTS_IN_INDICES and ")" in kinds else 0
    successors, bound = [], set()
    for index, span in enumerate(spans):
        if kinds[index] not in ("SYMBOL", "LABEL", "VALUE"):
            continue
        word = resolver.text[span.start : span.end]
        if kinds[index] == "SYMBOL":
            op.symbol = op.symbol or symbol_reference(word)
        elif kinds[index] == "LABEL":
            successors.append(Successor(word, span.start - op.unit.start, None))
        elif word in bound:
            continue
        elif index < counters or _is_binding(reader, word, kinds[index + 1]):
            typed = kinds[index + 1 : index + 3] == [":", "TYPE"]
            kind = _argument_type(reader, spans[index + 2]) if typed else None
            reader.bind(span, INDEX if index < counters else kind)
            bound.add(word)
        else:
            reader.add_use(span)
    op.successors = successors


def _is_binding(reader: Reader, name: str, following: str) -> bool:
    """A name in the header of an op with regions is new if nothing else can account for it."""
    op = reader.op
    if _declares_ports(op) and following == ":" and not reader.resolver.is_visible(name):
        return "#" not in name
    if "#" in name or not (reader.statement.regions or is_function_like(op)):
        return False
    if is_function_like(op) or following == "=":
        return True
    return (op.is_broken or op.name not in KNOWN_OPS) and not reader.resolver.is_visible(name)


def _declares_ports(op: Op) -> bool:
    """Outside functions, `@name(%a: type)` declares `%a` even if the op has no body."""
    if not op.symbol or op.results or op.name in KNOWN_OPS:
        return False
    return not any(map(is_function_like, op.ancestors()))


def _argument_type(reader: Reader, span: Span) -> Type | None:
    if is_function_like(reader.op):
        with suppress(Invalid):
            return reader.type_at(span)
    return None


def _read_types(reader: Reader, kinds: list[str], spans: list[Span]) -> None:
    """The ops of MLIR's own dialects spell the types of their results last."""
    op = reader.op
    if op.name == "memref.transpose" and ":" in kinds:  # A dim of its map may be called `i1`.
        kinds, spans = kinds[kinds.index(":") :], spans[kinds.index(":") :]
    types = [reader.type_at(span) for span, kind in zip(spans, kinds) if kind == "TYPE"]
    if op.name in _TAKE_THEIR_FIRST_TYPE and op.uses:  # An attribute may have an `i64` before it.
        op.uses[0].type = next((kind for kind in types if not isinstance(kind, Scalar)), None)
    if op.name not in KNOWN_OPS or op.name in VIEWS:
        if types and len(op.results) == 1:
            op.result_types = types[-1:]
    elif op.name == "memref.realloc":
        reader.yields(*types[-1:])
    elif op.name == "memref.distinct_objects":
        reader.yields(*types[-len(op.uses) :])
    elif op.name == "memref.rank":
        reader.yields(INDEX)
    if op.name in _END_WITH_RESULT_TYPES and kinds.count("->") == 1:
        arrow = kinds.index("->")
        before, count = kinds[:arrow].count("TYPE"), kinds[arrow:].count("TYPE")
        reader.yields(*types[before : before + count])
        if op.name == "scf.while" and len(reader.bound) == before:
            for value, use, kind in zip(reader.bound, op.uses, types):
                value.declared = use.type = kind


def _check_no_op_inside(text: str, tokens: Tokens) -> None:
    """An op that was not told from the one before it must not pass for a part of that."""
    for kind, start, end in zip(*tokens):
        is_op = kind == "ID" and "." in text[start:end] and text[start:end] in EFFECTS
        if is_op and text[start - 1] in ")]}>":
            raise LimitReached(Span(start, end), "this op is not read: put a space before it")


def _check_brackets(tokens: Tokens) -> None:
    stack: list[tuple[str, Span]] = []
    for kind, start, end in zip(*tokens):
        if kind in _CLOSERS:
            stack.append((kind, Span(start, end)))
        elif kind == "UNCLOSED":
            raise ParseError(Span(start, end), "this `{` is never closed: add a `}`")
        elif kind == '"':
            raise ParseError(Span(start, end), "this string is never closed")
        elif kind in (")", "]"):
            if not stack:
                raise ParseError(Span(start, end), f"this `{kind}` closes nothing")
            stack.pop()  # A range may be written `[0, 4)`.
    if stack:
        kind, span = stack[-1]
        raise ParseError(span, f"this `{kind}` is never closed: add a `{_CLOSERS[kind]}`")


def check_alias(scope: Scope, statement: Statement) -> None:
    text, name = scope.body.tree.text, statement.spelling
    span = Span(statement.start, statement.start + len(name))
    if scope.parent:
        raise ParseError(span, "an alias can only be defined at the top level of the file")
    if scope.body.definitions[name][0].start != statement.start:
        raise Invalid(span, f"the alias `{name}` is already defined")
    start = next_code(text, text.find("=", statement.start) + 1, statement.end)
    value = text[start : statement.end]
    if not value:
        raise ParseError(span, "expected an attribute or a type after the `=`")
    for used in find_aliases(value) if len(value) < 10_000 and value[:3] != "loc" else ():
        definitions = scope.body.definitions.get(used)
        if definitions and definitions[0].start > statement.start:
            raise Invalid(span, f"the alias `{used}` is defined only further down")
    if name.startswith("!"):
        scope.attributes.type(name)
    elif value.startswith(("affine_map", "affine_set")):
        scope.attributes.map(value, value[7:10].upper())
    elif value.startswith("("):
        scope.attributes.map(value, "MAP" if "->" in value else "SET")
    else:
        scope.attributes.expand(name)
        scope.attributes.check(value)
