"""Describes the integers that are fixed while a function runs, which isl takes as parameters.

They are the arguments and their sizes, and whatever is computed once from those or from memory. A
parameter that the inputs alone decide is named after its formula, so both versions agree on it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from affine_lsp.equivalence.model.arithmetic import bits_of
from affine_lsp.equivalence.model.piecewise import (
    Choice,
    Minimum,
    at_least_zero,
    atoms_in,
    choice,
    interval,
    is_affine,
    map_cases,
    minimum,
    parts_of,
    spelled,
    spelled_atom,
)
from affine_lsp.equivalence.model.terms import Apply, Index, Read, Term, digest, is_fixed, type_of
from affine_lsp.ir.affine import (
    Atom,
    Division,
    Expr,
    Interval,
    Product,
    constant,
    divide,
    total,
    variable,
)
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.types import INDEX, Type

ANY_INDEX: Interval = (-(2**63), 2**63 - 1)
ANY_SIZE: Interval = (0, ANY_INDEX[1])
_Naming = Callable[[Term], str] | None
_MAX_MONOMIALS = 16
_OUTLINE_DEPTH = 3


def range_of_type(kind: Type | None) -> Interval:
    half = 1 << bits_of(kind) - 1
    return -half, half - 1


class _Varies(Exception):
    """Part of an expression is not affine, and differs from one iteration to the next."""


@dataclass
class Parameters:
    """Holds the parameters of two versions of a function."""

    names: dict[str, str] = field(default_factory=dict)  # The user knows the inputs by these.
    ranges: dict[str, Interval] = field(default_factory=dict)
    indices: set[str] = field(default_factory=set)  # These are of the type `index`, or sizes.
    terms: dict[str, Apply] = field(default_factory=dict)  # These compute some from the inputs.
    has_hash: bool = False  # One of the versions computes an integer that wraps at small sizes.
    may_overflow: bool = False  # Arithmetic on indices was taken not to wrap around.
    _factors: dict[Atom, tuple[Atom, ...]] = field(default_factory=dict)

    def declare(self, name: str, ends: Interval, is_index: bool = True) -> Expr:
        self.ranges.setdefault(name, ends)
        if is_index:
            self.indices.add(name)
        return variable(name)

    def factors_of(self, atom: Atom) -> tuple[Atom, ...]:
        """Returns those of a parameter that stands for a product, and any other atom itself."""
        return self._factors.get(atom, (atom,))

    def range_of(self, atom: Atom) -> Interval:
        """Bounds any variable but a counter."""
        if isinstance(atom, str):
            return self.ranges[atom]
        return range_of_type(type_of(atom)) if isinstance(atom, Apply | Read) else ANY_INDEX

    def bounds(self, names: Iterable[str]) -> Cases:
        """Returns what the ranges of these parameters say, apart from the ends of an index."""
        margins = []
        for name in names:
            low, high = self.ranges[name]
            if low > ANY_INDEX[0]:
                margins.append(variable(name) - low)
            if high < ANY_INDEX[1]:
                margins.append(-variable(name) + high)
        return at_least_zero(*margins)

    def is_index(self, atom: Atom) -> bool:
        """Tells whether a variable counts or addresses, rather than holds an integer of data."""
        if isinstance(atom, Apply | Read):
            return type_of(atom) == INDEX
        return not isinstance(atom, str) or atom in self.indices

    def may_be_hash(self, atom: Atom) -> bool:
        """Tells whether a variable may be near the ends of an index, though all sizes are small."""
        is_computed = isinstance(atom, Apply | Read) or atom in self.terms
        return self.has_hash and is_computed and self.range_of(atom) == ANY_INDEX

    def affine(self, expr: Expr, name_of: _Naming = None) -> Expr | None:
        """Replaces what is not affine by parameters, or returns None if some of it varies.

        `name_of` names the terms that depend on memory that the function has written.
        """
        if is_affine(expr):
            return expr
        try:
            return self._replaced(expr, name_of)
        except _Varies:
            return None

    def _replaced(self, expr: Expr, name_of: _Naming) -> Expr:
        parts = (self._atom(atom, name_of) * factor for atom, factor in expr.terms.items())
        return total(parts) + expr.const

    def _atom(self, atom: Atom, name_of: _Naming) -> Expr:
        if isinstance(atom, Apply | Read):
            return self._term(atom, name_of)
        if isinstance(atom, Choice):
            cases = map_cases(atom.cases, lambda expr: self._replaced(expr, name_of))
            chosen, other = (self._replaced(arm, name_of) for arm in (atom.chosen, atom.other))
            return choice(cases, chosen, other)
        parts = [self._replaced(part, name_of) for part in parts_of(atom)]
        if isinstance(atom, Minimum):
            return minimum(parts)
        if isinstance(atom, Product):
            return self._product(*parts)
        if not isinstance(atom, Division):
            return variable(atom)
        quotient = divide(atom.kind, *parts)
        if is_affine(quotient):
            return quotient
        _check_fixed(*parts)
        return self.declare(f"t{digest(spelled(quotient))}", interval(quotient, self.range_of))

    def _term(self, term: Apply | Read, name_of: _Naming) -> Expr:
        if isinstance(term, Apply) and term.digest:
            name = f"t{term.digest}"
            self.terms.setdefault(name, term)
        elif name_of and is_fixed(term):
            name = name_of(term)
        else:
            raise _Varies
        return self.declare(name, self.range_of(term), self.is_index(term))

    def _product(self, left: Expr, right: Expr) -> Expr:
        """Multiplies out, so that the grouping of the factors makes no difference."""
        if not left.terms or not right.terms:
            return left * right
        _check_fixed(left, right)
        if len(left.terms) * len(right.terms) > _MAX_MONOMIALS:
            return self.declare(f"t{digest(spelled(left * right))}", ANY_INDEX)
        product = left * right.const + right * left.const - constant(left.const * right.const)
        for first, first_factor in left.terms.items():
            for second, second_factor in right.terms.items():
                product += self._monomial(first, second) * (first_factor * second_factor)
        return product

    def _monomial(self, first: Atom, second: Atom) -> Expr:
        factors = (*self.factors_of(first), *self.factors_of(second))
        name = f"t{digest('*'.join(sorted(map(spelled_atom, factors))))}"
        self._factors[name] = factors
        ends = interval(variable(Product(variable(first), variable(second))), self.range_of)
        return self.declare(name, ends)


def _check_fixed(*exprs: Expr) -> None:
    if any(isinstance(atom, int | Lane) for expr in exprs for atom in atoms_in(expr)):
        raise _Varies


class LoadedParameters:
    """Holds the parameters of one version that depend on memory which it has written.

    Their names are only a guess at which two of them correspond. So where both versions have one of
    a name, the proof has to show that the two terms are equal.
    """

    def __init__(self) -> None:
        self.names: dict[Term, str] = {}
        self._counts = Counter[str]()

    def name_of(self, term: Term) -> str:
        if term not in self.names:
            outline = digest(repr(type_of(term)) + _outline(term, _OUTLINE_DEPTH))
            self._counts[outline] += 1
            self.names[term] = f"m{outline}_{self._counts[outline]}"
        return self.names[term]


def _outline(term: Term, depth: int) -> str:
    if isinstance(term, Index):
        return spelled(term.expr)
    if isinstance(term, Read):
        return repr((term.buffer.key, [spelled(cell) for cell in term.cells]))
    if not isinstance(term, Apply) or not depth:
        return ""
    return repr((term.operation, [_outline(operand, depth - 1) for operand in term.operands]))
