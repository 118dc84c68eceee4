"""Divides one expression by another as polynomials, whose variables are their other atoms."""

from collections import Counter
from functools import reduce
from operator import mul

from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.piecewise import is_affine, spelled_atom, variables_in
from affine_lsp.equivalence.model.terms import Apply, Read
from affine_lsp.ir.affine import Atom, Expr, Product, constant, total, variable

_Monomial = tuple[Atom, ...]  # Its factors are sorted by their spelling.
_Polynomial = dict[_Monomial, int]
_MAX_TERMS = 64


class _NoPolynomial(Exception):
    """The expression depends on data that varies, or has too many terms."""


def _add(polynomial: _Polynomial, other: _Polynomial, times: _Monomial, factor: int) -> None:
    """Adds `other` to the polynomial in place, multiplied by a monomial and a number."""
    for monomial, coefficient in other.items():
        product = tuple(sorted((*monomial, *times), key=spelled_atom))
        polynomial[product] = polynomial.get(product, 0) + coefficient * factor
        if not polynomial[product]:
            del polynomial[product]
    if len(polynomial) > _MAX_TERMS:
        raise _NoPolynomial


def _of_atom(builder: Builder, atom: Atom) -> _Polynomial:
    if isinstance(atom, Product):
        product: _Polynomial = {}
        right = _expanded(builder, atom.right)
        for monomial, coefficient in _expanded(builder, atom.left).items():
            _add(product, right, monomial, coefficient)
        return product
    if not is_affine(variable(atom)) and (fixed := builder.affine(variable(atom))):
        return _expanded(builder, fixed)
    if any(isinstance(each, Apply | Read) for each in variables_in(variable(atom))):
        raise _NoPolynomial
    return {tuple(sorted(builder.parameters.factors_of(atom), key=spelled_atom)): 1}


def _expanded(builder: Builder, expr: Expr) -> _Polynomial:
    polynomial: _Polynomial = {(): expr.const} if expr.const else {}
    for atom, factor in expr.terms.items():
        _add(polynomial, _of_atom(builder, atom), (), factor)
    return polynomial


def _expr_of(builder: Builder, polynomial: _Polynomial) -> Expr:
    products = (
        reduce(mul, map(variable, monomial), constant(1)) * coefficient
        for monomial, coefficient in sorted(polynomial.items(), key=lambda each: _rank(each[0]))
    )
    return total(builder.affine(product) or product for product in products)


def _rank(monomial: _Monomial) -> tuple[int, list[str]]:
    return len(monomial), list(map(spelled_atom, monomial))


def _divided(rest: _Polynomial, divisor: _Polynomial) -> _Polynomial:
    """Returns the quotient, and takes its product with the divisor off `rest`."""
    leading, quotient = max(divisor, key=_rank), dict[_Monomial, int]()
    while multiples := [
        monomial
        for monomial, coefficient in rest.items()
        if Counter(leading) <= Counter(monomial) and coefficient % divisor[leading] == 0
    ]:
        largest = max(multiples, key=_rank)
        times = tuple((Counter(largest) - Counter(leading)).elements())
        factor = rest[largest] // divisor[leading]
        _add(quotient, {(): 1}, times, factor)
        _add(rest, divisor, times, -factor)
    return quotient


def long_division(builder: Builder, dividend: Expr, divisor: Expr) -> tuple[Expr, Expr] | None:
    """Returns `q` and `r` such that the dividend is `q * divisor + r`, with `r` of any size."""
    try:
        rest, by = _expanded(builder, dividend), _expanded(builder, divisor)
        if not by:
            return None
        quotient = _divided(rest, by)
    except _NoPolynomial:
        return None
    return _expr_of(builder, quotient), _expr_of(builder, rest)


def exact_quotient(builder: Builder, dividend: Expr, divisor: Expr) -> Expr | None:
    parts = long_division(builder, dividend, divisor)
    return parts[0] if parts and parts[1] == constant(0) else None
