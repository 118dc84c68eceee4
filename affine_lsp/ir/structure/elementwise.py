"""Reads the ops of `arith` and `math` that work on each lane alike, or that give poison."""

import re
from dataclasses import dataclass

from affine_lsp.ir.ops import FloatComparison, IntegerComparison, Op
from affine_lsp.ir.structure.headers import Header, NotCovered, read_with, require
from affine_lsp.ir.structure.vectors import element_of
from affine_lsp.ir.types import BOOLEAN, Scalar, Type, Vector
from affine_lsp.syntax.op_names import (
    ELEMENTWISE_BINARY,
    ELEMENTWISE_UNARY,
    PREDICATES,
    SCALAR_CASTS,
)

_WITH_A_RULE = frozenset(
    (*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY, *SCALAR_CASTS, *PREDICATES, "math.fma")
)


@dataclass(frozen=True, slots=True)
class Elementwise:
    type: Scalar  # A lane of the result has this type.
    operand_type: Scalar  # A lane of the first operand has this type.
    shape: tuple[int, ...] | None  # It is None for scalars.
    predicate: str = ""
    flags: tuple[str, ...] = ()  # Each is one word, such as `nsw`, `exact` or `downward`.


def _lanes(result: Type | None, operand: Type | None) -> tuple[Scalar, Scalar] | None:
    kinds = [element_of(kind) if kind else None for kind in (result, operand)]
    first, second = kinds
    return (first, second) if isinstance(first, Scalar) and isinstance(second, Scalar) else None


def _integer_power(header: Header) -> Elementwise:
    header.allow("fastmath")
    kind = header.types[0]
    if (lanes := _lanes(kind, kind)) is None:
        raise NotCovered
    spelled = re.search(r"fastmath\s*<([^>]*)>", " ".join(header.words))
    flags = tuple(
        flag for flag in re.findall(r"\w+", spelled[1] if spelled else "") if flag != "none"
    )
    return Elementwise(*lanes, kind.shape if isinstance(kind, Vector) else None, flags=flags)


def elementwise_of(op: Op) -> Elementwise | None:
    if op.name == "math.fpowi":
        return read_with(_integer_power, op)
    if op.name not in _WITH_A_RULE or not op.is_modelled:
        return None
    operand = op.uses[0].type
    lanes = _lanes(BOOLEAN if op.name in PREDICATES else op.result_types[0], operand)
    predicate = (
        op.data.predicate if isinstance(op.data, IntegerComparison | FloatComparison) else None
    )
    if lanes is None or (op.name in PREDICATES and predicate is None):
        return None
    flags = tuple(word for name, value in op.flags.items() for word in (value or name).split(","))
    shape = operand.shape if isinstance(operand, Vector) else None
    return Elementwise(*lanes, shape, predicate or "", flags)


def _only_type(header: Header) -> Type:
    header.allow("value")
    require(len(header.types) == 1)
    return header.types[0]


def undefined_type_of(op: Op) -> Type | None:
    """Returns the type of a `ub.poison`, or of LLVM's `undef` or `poison`."""
    return read_with(_only_type, op)
