"""Converts affine expressions to isl's and back, never by text: isl binds `mod` differently."""

from collections.abc import Mapping, Sequence

import islpy as isl

from affine_lsp.ir.affine import Atom, Division, Expr, constant, divide, variable

PARAM, IN, OUT, SET, DIV = (
    isl.dim_type.param,
    isl.dim_type.in_,
    isl.dim_type.out,
    isl.dim_type.set,
    isl.dim_type.div,
)


class Inexpressible(Exception):
    """The expression has a product of variables, a variable divisor or an unknown variable."""


def to_val(number: int) -> isl.Val:
    if abs(number) < 2**31:
        return isl.Val.int_from_si(isl.DEFAULT_CONTEXT, number)
    return isl.Val.read_from_str(isl.DEFAULT_CONTEXT, str(number))


def to_int(value: isl.Val) -> int:
    return int(value.to_str())


def to_aff(expr: Expr, columns: Mapping[Atom, isl.Aff], zero: isl.Aff) -> isl.Aff:
    """Converts an expression to isl's, in which `columns` stand for its variables."""
    total = zero.set_constant_val(to_val(expr.const)) if expr.const else zero
    for atom, factor in expr.terms.items():
        if isinstance(atom, Division) and atom.divisor:
            left = to_aff(atom.left, columns, zero)
            divisor = to_val(atom.divisor)
            if atom.kind == "mod":
                term = left.mod_val(divisor)
            else:
                quotient = left.scale_down_val(divisor)
                term = quotient.floor() if atom.kind == "floordiv" else quotient.ceil()
        elif atom in columns:
            term = columns[atom]
        else:
            raise Inexpressible
        total = total.add(term if factor == 1 else term.scale_val(to_val(factor)))
    return total


def from_aff(aff: isl.Aff, variables: Sequence[Atom], params: Mapping[str, Atom]) -> Expr:
    """Converts an expression of isl's, rounding down if it is a fraction."""
    denominator = aff.get_denominator_val()
    whole = aff.scale_val(denominator)
    total = constant(to_int(whole.get_constant_val()))
    for kind in (IN, PARAM, DIV):
        for k in range(whole.dim(kind)):
            if factor := to_int(whole.get_coefficient_val(kind, k)):
                if kind == DIV:
                    term = from_aff(whole.get_div(k), variables, params)
                else:
                    name = whole.get_dim_name(kind, k) or ""
                    term = variable(variables[k] if kind == IN else params[name])
                total += term * factor
    return with_remainders(divide("floordiv", total, constant(to_int(denominator))))


def with_remainders(expr: Expr) -> Expr:
    """Rewrites `x - (x floordiv 4) * 4` as `x mod 4`, which reads better."""
    for atom, factor in expr.terms.items():
        if isinstance(atom, Division) and atom.kind == "floordiv" and (divisor := atom.divisor):
            times, rest = divmod(-factor, divisor)
            remainder = divide("mod", atom.left, atom.right)
            shorter = expr - (atom.left - variable(atom) * divisor - remainder) * times
            if not rest and len(shorter.terms) < len(expr.terms):
                return with_remainders(shorter)
    return expr
