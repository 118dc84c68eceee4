"""Shows two integer terms equal by the algebra of numbers that wrap around.

Sums and products are multiplied out. The operands of `and`, `or`, `xor`, `min` and `max` are
gathered. What is left to prove is that the remaining terms, the leaves, are equal in pairs.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import product

import islpy as isl

from affine_lsp.equivalence.model.arithmetic import (
    Number,
    bits_of,
    exact_function,
    is_associative,
    is_integer,
    may_be_poison,
    wrapped,
)
from affine_lsp.equivalence.model.parameters import Parameters, range_of_type
from affine_lsp.equivalence.model.piecewise import at_least_zero
from affine_lsp.equivalence.model.relations import parameters_of, where
from affine_lsp.equivalence.model.terms import Apply, Index, Operation, Term
from affine_lsp.equivalence.proof.extremes import as_extreme
from affine_lsp.equivalence.proof.pairing import Sampler
from affine_lsp.equivalence.proof.values import unequal
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.types import INDEX, Type

Monomial = tuple[int, ...]  # It has the numbers of its leaves, in order.
Polynomial = dict[Monomial, Expr]  # A coefficient may depend on counters and parameters.
RING = ("arith.addi", "arith.subi", "arith.muli")
_MAX_MONOMIALS = 256
_MAX_HEIGHT = 200


class _TooLarge(Exception):
    pass


def is_regroupable(term: Term) -> bool:
    if not isinstance(term, Apply):
        return False
    name = term.operation.name
    return name in (*RING, "arith.shli") or is_associative(Operation(name))


def _added(first: Polynomial, second: Polynomial, sign: int = 1) -> Polynomial:
    total = dict(first)
    for monomial, factor in second.items():
        total[monomial] = total.get(monomial, constant(0)) + factor * sign
    return total


def _multiplied(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MAX_MONOMIALS:
        raise _TooLarge
    total = defaultdict[Monomial, Expr](lambda: constant(0))
    for (a, x), (b, y) in product(first.items(), second.items()):
        total[tuple(sorted(a + b))] += x * y
    return dict(total)


class _Expansion:
    """Holds one side of an equation. Only the first version may lose the promises of its flags."""

    def __init__(self, name: str, kind: Type | None, is_first: bool, keeps_indices: bool) -> None:
        self._name, self._kind = name, kind
        self._is_first, self._keeps_indices = is_first, keeps_indices
        self.leaves: dict[Term, int] = {}
        self._known: dict[Term, Polynomial] = {}

    def _leaf(self, term: Term) -> Polynomial:
        return {(self.leaves.setdefault(term, len(self.leaves)),): constant(1)}

    def _operation(self, term: Term) -> str | None:
        if not isinstance(term, Apply) or term.operation.type != self._kind:
            return None
        flags = dict(term.operation.flags).keys()
        return term.operation.name if flags <= ({"overflow"} if self._is_first else set()) else None

    def expanded(self, term: Term, height: int = _MAX_HEIGHT) -> Polynomial:
        if not height:
            raise _TooLarge
        if term not in self._known:
            self._known[term] = self._expand(term, height - 1)
        return self._known[term]

    def _expand(self, term: Term, height: int) -> Polynomial:
        name = self._operation(term)
        if self._name not in RING:
            plain = as_extreme(term)
            if not isinstance(plain, Apply) or self._operation(plain) != self._name:
                return self._leaf(term)
            first, second = (self.expanded(each, height) for each in plain.operands)
            return _added(first, second)
        if isinstance(term, Index) and not (self._keeps_indices and term.expr.terms):
            return {(): term.expr}
        if not isinstance(term, Apply) or name not in (*RING, "arith.shli"):
            return self._leaf(term)
        if name == "arith.shli":
            shift = (
                term.operands[1].expr.as_constant if isinstance(term.operands[1], Index) else None
            )
            if shift is None or not 0 <= shift < bits_of(self._kind):
                return self._leaf(term)
            return _multiplied(self.expanded(term.operands[0], height), {(): constant(2**shift)})
        first, second = (self.expanded(each, height) for each in term.operands)
        if name == "arith.muli":
            return _multiplied(first, second)
        return _added(first, second, 1 if name == "arith.addi" else -1)


def _relabelled(polynomial: Polynomial, labels: Mapping[int, int]) -> Polynomial:
    total: Polynomial = {}
    for monomial, factor in polynomial.items():
        total = _added(total, {tuple(sorted(labels[leaf] for leaf in monomial)): factor})
    return total


def _reduced(factor: Expr, bits: int) -> Expr:
    terms = {atom: own for atom, k in factor.terms.items() if (own := wrapped(k, bits))}
    return Expr(terms, wrapped(factor.const, bits))


def _gathered(
    operation: Operation, counts: Polynomial, side: _Expansion
) -> tuple[Polynomial, object]:
    """Returns the leaves of an operation that is no sum or product, and its constants folded."""
    function, kept = exact_function(operation), Polynomial()
    folded: Number | None = None
    for term, number in side.leaves.items():
        count = counts[number,].const
        count = count % 2 if operation.name == "arith.xori" else 1
        if count and isinstance(term, Index) and not term.expr.terms and function:
            folded = term.expr.const if folded is None else function(folded, term.expr.const)
        elif count:
            kept[number,] = constant(1)
    return kept, 0 if folded is None and operation.name in ("arith.xori", "arith.ori") else folded


class Algebra:
    def __init__(self, sampler: Sampler, parameters: Parameters) -> None:
        self._sampler, self._parameters = sampler, parameters

    def leaves_to_match(
        self, left: Term, right: Term, pairs: isl.Map
    ) -> list[tuple[Term, Term]] | None:
        """Returns pairs of leaves whose equality implies that of the terms, if it finds any."""
        for top in filter(is_regroupable, (left, right)):
            assert isinstance(top, Apply)
            name = "arith.muli" if top.operation.name == "arith.shli" else top.operation.name
            for keeps_indices in (False, True) if name in RING else (True,):
                operation = Operation(name, top.operation.type)
                try:
                    found = self._matched(operation, keeps_indices, (left, right), pairs)
                except _TooLarge:
                    return None
                if found is not None:
                    return found
        return None

    def _matched(
        self, operation: Operation, keeps_indices: bool, terms: tuple[Term, Term], pairs: isl.Map
    ) -> list[tuple[Term, Term]] | None:
        name, kind = operation.name, operation.type
        if not all(self._fits(term, kind, pairs, side) for side, term in enumerate(terms)):
            return None
        sides = [_Expansion(name, kind, is_first, keeps_indices) for is_first in (True, False)]
        polynomials = [side.expanded(term) for side, term in zip(sides, terms)]
        if all(term in side.leaves for side, term in zip(sides, terms)):
            return None
        if name not in RING:
            (first, a), (second, b) = (
                _gathered(operation, *each) for each in zip(polynomials, sides)
            )
            if a != b:
                return None
            polynomials = [first, second]
        lefts, rights = (list(side.leaves) for side in sides)
        labels, needed = _matching(lefts, rights, self._sampler.classes(lefts, rights, pairs))
        first, second = (_relabelled(*each) for each in zip(polynomials, labels))
        matched = {right for _, right in needed}
        if any(may_be_poison(each) for each in rights if each not in matched):
            return None
        for monomial in {**first, **second}:
            factors = [each.get(monomial, constant(0)) for each in (first, second)]
            if not self._are_equal(operation, factors, pairs):
                return None
        return needed

    def _fits(self, term: Term, kind: Type | None, pairs: isl.Map, side: int) -> bool:
        """An `Index` has no type. It may be of a wider one, if the other term was cast to that."""
        if not isinstance(term, Index):
            return True
        if bits_of(kind) >= bits_of(INDEX):
            return _reduced(term.expr, bits_of(kind)) == term.expr
        low, high = range_of_type(kind)
        outside = at_least_zero(-term.expr + low - 1) + at_least_zero(term.expr - high - 1)
        points = where(pairs.range() if side else pairs.domain(), outside)
        return where(points, self._parameters.bounds(parameters_of(points))).is_empty()

    def _are_equal(self, operation: Operation, factors: list[Expr], pairs: isl.Map) -> bool:
        if operation.name == "arith.xori":
            return (factors[0].const - factors[1].const) % 2 == 0
        if operation.name not in RING:
            return bool(factors[0].const) == bool(factors[1].const)
        first, second = map(self._parameters.affine, factors)
        if first is None or second is None or not is_integer(operation.type):
            return False
        bits = bits_of(operation.type)
        return unequal(pairs, _reduced(first, bits), _reduced(second, bits)).is_empty()


def _matching(
    lefts: list[Term], rights: list[Term], classes: list[list[Hashable]]
) -> tuple[list[dict[int, int]], list[tuple[Term, Term]]]:
    """Numbers the leaves of each side, alike where they are to be proven equal."""
    numbers: dict[Hashable, int] = {}
    shared = set(classes[0]) & set(classes[1])
    labels = [
        {
            leaf: numbers.setdefault(label if label in shared else (side, leaf, None), len(numbers))
            for leaf, label in enumerate(own)
        }
        for side, own in enumerate(classes)
    ]
    needed = [
        (left, rights[classes[1].index(c)]) for left, c in zip(lefts, classes[0]) if c in shared
    ]
    needed += [
        (lefts[classes[0].index(c)], right) for right, c in zip(rights, classes[1]) if c in shared
    ]
    return labels, list(dict.fromkeys(needed))
