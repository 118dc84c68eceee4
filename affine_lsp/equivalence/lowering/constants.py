"""Turns decoded constants into terms."""

from affine_lsp.equivalence.model.arithmetic import FLOAT_FORMATS, Number
from affine_lsp.equivalence.model.terms import Apply, Builtin, Constant, Index, Operation, Term
from affine_lsp.ir.affine import constant
from affine_lsp.ir.attributes.elements import Element, decode_scalar, width_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import Scalar, Type

_FLOAT_IDENTITIES = {
    "arith.addf": "0.0",
    "arith.mulf": "1.0",
    "arith.maximumf": "-1.0e999",
    "arith.minimumf": "1.0e999",
}


def term_of_number(value: Number, kind: Scalar, op: Op | None = None) -> Term:
    return Constant(value, kind, op) if kind.is_float else Index(constant(int(value)))


def term_of_element(element: Element, op: Op | None = None) -> Term:
    """A NaN, or a float of a rare format, is known only by its bits."""
    kind, number = element.kind, element.number
    if not kind.is_float:
        return Index(constant(element.signed))
    if kind.name in FLOAT_FORMATS and number is not None and number == number:
        return Constant(number, kind, op)
    return Apply(Operation(Builtin.OPAQUE, kind, (f"bits {element.bits}",)), (), op)


def identity_of(combiner: str, kind: Type | None) -> Term | None:
    """Returns the value with which MLIR starts a reduction that is given none."""
    if not isinstance(kind, Scalar):
        return None
    if kind.is_float:
        element = decode_scalar(_FLOAT_IDENTITIES.get(combiner, ""), kind)
        return term_of_element(element) if element else None
    sign = 1 << width_of(kind) - 1
    bits = {
        **dict.fromkeys(("arith.addi", "arith.ori", "arith.xori", "arith.maxui"), 0),
        **dict.fromkeys(("arith.andi", "arith.minui"), 2 * sign - 1),
        **{"arith.muli": 1, "arith.maxsi": sign, "arith.minsi": sign - 1},
    }
    return term_of_element(Element(kind, bits[combiner])) if combiner in bits else None
