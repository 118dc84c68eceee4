"""Reads pure ops into terms. A vector that is built from scalars is followed lane by lane."""

import math
import re
import struct
from collections.abc import Sequence

from affine_lsp.equivalence.model.arithmetic import (
    FLOAT_FORMATS,
    Number,
    bits_of,
    is_number,
    rounded,
    wrapped,
)
from affine_lsp.equivalence.model.spelling import spelling_of, text_of, words_of
from affine_lsp.equivalence.model.terms import (
    Apply,
    Builtin,
    Constant,
    Index,
    Operation,
    Term,
)
from affine_lsp.ir.affine import constant
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import IntegerConstant, Op
from affine_lsp.ir.types import BOOLEAN, INDEX, MemRef, Scalar, Type, Vector
from affine_lsp.syntax.op_names import PREDICATES, RULE_OF

MAX_LANES = 256
_ELEMENTWISE_RULES = ("TYPED", "CAST", "COMPARE", "SELECT")
_NUMBER = r"-?(?:0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)|true|false"
_LITERAL = re.compile(rf"(?:\(\)<?\{{value=)?(?:({_NUMBER})|dense<({_NUMBER})>)(?=:|\}}|$)").match
_FLAGS = re.compile(r"(?:\w+=#arith\.)?(fastmath|overflow)<([\w,]+)>")
_PREDICATE = re.compile(r'predicate=([0-9]+):i64|^"?([a-z]+)"?(?=,)')
_DENSE = re.compile(r"=dense<([^<>]+)>").search
_MAX_DIGITS = 400


def number_of(literal: str, kind: Type | None) -> Number | None:
    if not isinstance(kind, Scalar) or not is_number(kind) or len(literal) > _MAX_DIGITS:
        return None
    if not re.fullmatch(_NUMBER, literal) or (not kind.is_float and "." in literal):
        return None
    if not kind.is_float:
        word = {"true": "1", "false": "0"}.get(literal, literal)
        return wrapped(int(word, 16 if "x" in word else 10), bits_of(kind))
    if "x" not in literal:
        return rounded(float(literal), kind.name) if "." in literal else None
    if not 0 <= (bits := int(literal, 16)) < 2 ** bits_of(kind):
        return None
    data = bits.to_bytes(bits_of(kind) // 8, "little")
    value = float(struct.unpack(FLOAT_FORMATS[kind.name], data)[0])
    return None if math.isnan(value) else value  # a NaN is compared by its text


def initializer_of(definition: Op, kind: MemRef) -> tuple[Number, ...] | None:
    """A global's values row by row: one if all are equal, none if it starts with any.

    None if they cannot be read.
    """
    text = "".join(_after_name(definition))
    if not (found := _DENSE(text)):
        return None if re.search("dense|sparse|#", text.replace(kind.text, "")) else ()
    if found[1].startswith('"0x'):
        digits, width = found[1][3:-1], bits_of(kind.element) // 4
        if width < 2 or width & (width - 1) or not re.fullmatch("(?:[0-9a-fA-F]{2})+", digits):
            return None
        chunks = (bytes.fromhex(digits[k : k + width]) for k in range(0, len(digits), width))
        literals = [f"0x{chunk[::-1].hex()}" for chunk in chunks]
    else:
        literals = re.findall(r"[^][,]+", found[1])
    numbers = {literal: number_of(literal, kind.element) for literal in set(literals)}
    values = tuple(value for each in literals if (value := numbers[each]) is not None)
    if len(values) != len(literals) or len(values) not in (1, kind.cells):
        return None
    return values[:1] if len(set(map(repr, numbers.values()))) == 1 else values


def constant_term(value: Number, kind: Scalar, op: Op | None = None) -> Term:
    return Index(constant(int(value))) if kind == INDEX else Constant(value, kind, op)


def _after_name(op: Op) -> list[str]:
    return words_of(text_of(op)[op.name_span.end - op.start :], op)


def _constant(op: Op) -> Term | None:
    kind = op.result_types[0]
    element = kind.element if isinstance(kind, Vector) else kind
    if not isinstance(element, Scalar):
        return None
    if isinstance(op.data, IntegerConstant) and is_number(kind):
        return Constant(wrapped(op.data.value, bits_of(kind)), element, op)
    found = _LITERAL("".join(_after_name(op)))
    if not found or (value := number_of(found[1] or found[2], element)) is None:
        return None
    term = constant_term(value, element, op)
    return _splat(term, kind) if isinstance(kind, Vector) else term


def _splat(term: Term, kind: Vector) -> Term | None:
    count = math.prod(kind.shape)
    return vector_of([term] * count, kind) if count <= MAX_LANES else None


def vector_of(lanes: Sequence[Term], kind: Vector) -> Term:
    return Apply(Operation(Builtin.VECTOR, kind), tuple(lanes))


def lanes_of(term: Term, kind: Vector) -> Sequence[Term]:
    if isinstance(term, Apply) and term.operation.name == Builtin.VECTOR:
        return term.operands
    lanes = range(math.prod(kind.shape))
    return [Apply(Operation(Builtin.LANE, kind.element, (str(k),)), (term,)) for k in lanes]


def _attributes(op: Op) -> tuple[str, ...]:
    """The predicate first, then the flags, then all else that stands before the types."""
    words, depth = _after_name(op), 0
    for end, word in enumerate(words):
        depth += (word == "{") - (word == "}")
        if word == ":" and not depth:
            words = words[:end]
            break
    text = "".join(word for word in words if word[0] != "%")
    attributes = []
    if op.name in PREDICATES and (found := _PREDICATE.search(text)):
        names = dict(enumerate(PREDICATES[op.name]))
        attributes.append(found[2] or names.get(int(found[1]), found[1]))
        text = text.replace(found[0], "", 1)
    for family, flags in _FLAGS.findall(text):
        if flags != "none":
            attributes.append(f"{family}<{','.join(sorted(flags.split(',')))}>")
    rest = _FLAGS.sub("", text).strip("(),<>{}")
    return (*attributes, rest) if rest else tuple(attributes)


def _element(kind: Type | None) -> Type | None:
    return kind.element if isinstance(kind, Vector) else kind


def _elementwise(op: Op, operands: Sequence[Term]) -> Term | None:
    kinds = [use.type or use.value.type for use in op.uses]
    is_comparison = op.name in PREDICATES
    kind = op.result_types[0]
    if is_comparison and isinstance(kinds[0], Vector):
        kind = Vector("", kinds[0].shape, BOOLEAN)
    if not all(isinstance(each, Scalar | Vector) for each in (kind, *kinds)):
        return None
    source = _element(kinds[0]) if is_comparison or RULE_OF[op.name] == "CAST" else None
    operation = Operation(op.name, _element(kind), _attributes(op), source)
    if not isinstance(kind, Vector):
        return Apply(operation, tuple(operands), op)
    if (count := math.prod(kind.shape)) > MAX_LANES:
        return None
    columns = [
        lanes_of(operand, each) if isinstance(each, Vector) else [operand] * count
        for operand, each in zip(operands, kinds)
    ]
    return vector_of([Apply(operation, row, op) for row in zip(*columns)], kind)


def _understood(op: Op, operands: Sequence[Term]) -> Term | None:
    if has_trait(op, Trait.CONSTANT):
        return _constant(op)
    if has_trait(op, Trait.UNDEFINED):
        return Apply(Operation(Builtin.UNDEFINED, None, (op.name,)), (), op)
    if RULE_OF.get(op.name) in _ELEMENTWISE_RULES:
        return _elementwise(op, operands)
    if has_trait(op, Trait.BROADCASTS) and isinstance(op.uses[0].value.type, Scalar):
        spelled = "".join(_after_name(op))
        found = re.search(r"vector<[0-9x]+\w+>$", spelled)
        kind = op.scope.attributes.type(found[0]) if found else None
        return _splat(operands[0], kind) if isinstance(kind, Vector) else None
    return None


def results_of(op: Op, operands: Sequence[Term]) -> list[Term]:
    """For a pure op. One that is not understood is known by its text."""
    if len(op.results) == 1 and (term := _understood(op, operands)):
        return [term]
    text = spelling_of(op).text
    return [
        Apply(Operation(Builtin.OPAQUE, result.type, (text, str(k))), tuple(operands), op)
        for k, result in enumerate(op.results)
    ]
