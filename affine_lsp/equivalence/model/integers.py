"""Gives the exact value of an integer operation as a piecewise affine expression."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from affine_lsp.equivalence.model.arithmetic import bits_of, is_integer, may_be_poison, wrapped
from affine_lsp.equivalence.model.expansions import as_affine_division, expanded_division
from affine_lsp.equivalence.model.hashes import MAX_FACTOR
from affine_lsp.equivalence.model.parameters import Parameters, range_of_type
from affine_lsp.equivalence.model.piecewise import (
    ALWAYS,
    Choice,
    at_least_zero,
    atoms_in,
    choice,
    conjunction,
    decided,
    has_counters,
    interval,
    is_affine,
    maximum,
    minimum,
    negation,
    substitute,
    truth,
    variables_in,
    where_true,
)
from affine_lsp.equivalence.model.relations import parameters_of, points_of, where
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Builtin,
    Domain,
    Index,
    Operation,
    Term,
)
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, divide, variable
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.types import BOOLEAN, INDEX, Type
from affine_lsp.polyhedral.budget import next_step

_MAX_ATOMS = 96
_MAX_CANDIDATES = 12
_WIDE = 2**62  # A variable whose range reaches this has no bound of its own.
# An index that wraps around while all sizes are small does not fall under the assumption.
_SMALL_SIZE, _HUGE_SIZE = 2**12, 2**40
_RING: dict[str, Callable[[Expr, Expr], Expr]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
}
_SIGNED_CASTS = ("arith.index_cast", "arith.extsi", "arith.trunci")
_UNSIGNED_CASTS = ("arith.index_castui", "arith.extui")
_FLOORED = {
    "arith.floordivsi": "floordiv",
    "arith.ceildivsi": "ceildiv",
    Builtin.FLOORDIV: "floordiv",
    Builtin.CEILDIV: "ceildiv",
    Builtin.MOD: "mod",
}
_UNSIGNED = {"arith.divui": "floordiv", "arith.ceildivui": "ceildiv", "arith.remui": "mod"}
_EXTREMES = {"min": minimum, "max": maximum}


def expr_of(term: Term) -> Expr:
    """Returns the value of an integer term, which is an atom itself if nothing more is known."""
    if isinstance(term, Index):
        return term.expr
    return term.expr if isinstance(term, Apply) and term.expr else variable(term)


def drops_poison(operation: Operation, operands: Sequence[Expr], result: Expr) -> bool:
    """Tells whether a term that may be poison has cancelled out, as in `x - x`."""
    strict = operands[:1] if operation.name == SELECT else operands
    terms = {atom for each in strict for atom in variables_in(each) if isinstance(atom, Apply)}
    return bool(terms) and any(map(may_be_poison, terms.difference(variables_in(result))))


def related(relation: str, difference: Expr) -> Cases:
    """Returns where the difference stands to 0 in a relation such as `lt`."""
    if relation in ("eq", "ne"):
        equal = (((difference, True),),)
        return equal if relation == "eq" else negation(equal)
    margins = {"ge": difference, "gt": difference - 1, "le": -difference, "lt": -difference - 1}
    return at_least_zero(margins[relation])


@dataclass(frozen=True)
class Integers:
    """Computes with integers in one domain. What it returns holds only there.

    An expression without counters is never simplified with the help of the domain, since it may
    come to define a parameter.
    """

    parameters: Parameters
    domain: Domain

    def range_of(self, atom: Atom) -> Interval:
        return self.domain.ranges.get(atom) or self.parameters.range_of(atom)

    def interval(self, expr: Expr) -> Interval:
        return interval(expr, self.range_of)

    def is_impossible(self, cases: Cases) -> bool:
        """Returns True only if the cases hold nowhere in the domain."""
        cases = decided(cases, self.range_of)
        exprs = [expr for case in cases for expr, _ in case]
        if not exprs or not all(map(is_affine, exprs)):
            return not cases
        domain = self.domain if any(map(has_counters, exprs)) else Domain()
        points = where(points_of(domain), cases)
        points = where(points, self.parameters.bounds(parameters_of(points)))
        is_empty = points.is_empty()
        next_step()
        return is_empty

    def is_within(self, expr: Expr, ends: Interval) -> bool:
        outside = at_least_zero(-expr + ends[0] - 1) + at_least_zero(expr - ends[1] - 1)
        return self.is_impossible(outside)

    def unsigned(self, expr: Expr, kind: Type | None) -> Expr:
        """Reads the bits of a signed value as a number without a sign."""
        return self.selected(at_least_zero(expr), expr, expr + 2 ** bits_of(kind))

    def fitted(self, expr: Expr, kind: Type | None) -> Expr | None:
        """Returns the expression if it needs no wrapping, or is a constant that can be wrapped."""
        if not expr.terms:
            return constant(wrapped(expr.const, bits_of(kind)))
        (low, high), ends = self.interval(expr), range_of_type(kind)
        if ends[0] <= low and high <= ends[1]:
            return expr
        if bits_of(kind) == bits_of(INDEX) and self._is_index_arithmetic(expr, kind):
            self.parameters.may_overflow = True
            return expr
        return expr if has_counters(expr) and self.is_within(expr, ends) else None

    def _is_index_arithmetic(self, expr: Expr, kind: Type | None) -> bool:
        """Tells whether it falls under the assumption that indices do not overflow."""
        atoms = list(variables_in(expr))
        if kind != INDEX and not all(map(self.parameters.is_index, atoms)):
            return False
        if any(map(self.parameters.may_be_hash, atoms)):
            return False
        if max(map(abs, (expr.const, *expr.terms.values()))) >= MAX_FACTOR:
            return False
        (low, high), ends = interval(expr, self._range_at_small_sizes), range_of_type(INDEX)
        if low < ends[0] or high > ends[1]:
            return False
        return kind == INDEX or any(max(map(abs, self.range_of(atom))) >= _WIDE for atom in atoms)

    def _range_at_small_sizes(self, atom: Atom) -> Interval:
        low, high = self.range_of(atom)
        low = min(-_SMALL_SIZE, high) if low < -_HUGE_SIZE else low
        return low, max(_SMALL_SIZE, low) if high > _HUGE_SIZE else high

    def wrapping(self, expr: Expr, kind: Type | None) -> Expr:
        """Returns the value that the expression has after it has wrapped around."""
        if (fitted := self.fitted(expr, kind)) is not None:
            return fitted
        half = 1 << bits_of(kind) - 1
        return divide("mod", expr + half, constant(2 * half)) - half

    def value(self, operation: Operation, operands: Sequence[Expr], may_wrap: bool) -> Expr | None:
        """Returns None for a result that may be poison, or that would wrap without `may_wrap`."""
        kind = operation.type
        exact = self._unwrapped(operation, operands) if is_integer(kind) else None
        if exact is None or next(islice(atoms_in(exact), _MAX_ATOMS, None), None) is not None:
            return None
        if operation.flags:
            return self._flagged(operation, operands, exact)
        return self.wrapping(exact, kind) if may_wrap else self.fitted(exact, kind)

    def _flagged(self, operation: Operation, operands: Sequence[Expr], exact: Expr) -> Expr | None:
        """Returns the value only where the promises of the flags are certain to be kept."""
        flags = dict(operation.flags)
        if not flags.keys() <= {"overflow", "nneg"} or self.fitted(exact, operation.type) != exact:
            return None
        is_unsigned = "nneg" in flags or "nuw" in flags.get("overflow", "")
        if is_unsigned and any(self.interval(each)[0] < 0 for each in (*operands, exact)):
            return None
        return exact

    def _unwrapped(self, operation: Operation, operands: Sequence[Expr]) -> Expr | None:
        name, kind = operation.name, operation.type
        if name == SELECT:
            return self.selected(where_true(operands[0]), operands[1], operands[2])
        if name == "arith.cmpi":
            return self._compared(operation, *operands)
        if name in _SIGNED_CASTS:
            return operands[0]
        if name in _UNSIGNED_CASTS:
            return self.unsigned(operands[0], operation.operand_type)
        if name == "math.absi":
            return maximum((operands[0], -operands[0]), self.range_of)
        if len(operands) != 2:
            return None
        left, right = operands
        if name in _RING:
            return _RING[name](left, right)
        if name in ("arith.minsi", "arith.maxsi", "arith.minui", "arith.maxui"):
            if name.endswith("ui"):
                operands = [self.unsigned(each, kind) for each in operands]
            return _EXTREMES[name[-5:-2]](operands, self.range_of)
        if kind == BOOLEAN:
            return self._logical(name, where_true(left), where_true(right))
        if not right.terms:
            return self._by_constant(name, left, right.const, kind)
        is_followed = kind == INDEX and self.parameters.affine(right) is not None
        return as_affine_division(name, left, right, self.range_of) if is_followed else None

    def _compared(self, operation: Operation, left: Expr, right: Expr) -> Expr:
        predicate = operation.attributes[0]
        if predicate.startswith("u"):
            left, right = (self.unsigned(each, operation.operand_type) for each in (left, right))
        return truth(related(predicate[-2:], left - right), self.range_of)

    def _logical(self, name: str, left: Cases, right: Cases) -> Expr | None:
        if name == "arith.andi":
            return truth(conjunction(left, right))
        if name == "arith.ori":
            return truth(left + right)
        if name != "arith.xori":
            return None
        if ALWAYS in (left, right):
            return truth(negation(right if left == ALWAYS else left))
        return choice(left, truth(negation(right)), truth(right))

    def _by_constant(self, name: str, left: Expr, right: int, kind: Type | None) -> Expr | None:
        if name in ("arith.shli", "arith.shrsi", "arith.shrui"):
            if not 0 <= right < bits_of(kind):
                return None
            if name == "arith.shli":
                return left * (1 << right)
            shifted = self.unsigned(left, kind) if name == "arith.shrui" else left
            return divide("floordiv", shifted, constant(2**right))
        if name == "arith.andi" and right >= 0 and right & (right + 1) == 0:
            return divide("mod", left, constant(right + 1))
        if right <= 0:
            return None
        if name in _FLOORED:
            return divide(_FLOORED[name], left, constant(right))
        if name in _UNSIGNED:
            return divide(_UNSIGNED[name], self.unsigned(left, kind), constant(right))
        return as_affine_division(name, left, constant(right), self.range_of)

    def selected(self, cases: Cases, chosen: Expr, other: Expr) -> Expr:
        """Returns the value of a `select`, as the division that it expands if there is one."""
        value = self._simplest_choice(cases, chosen, other)
        if not isinstance(value.as_variable, Choice) or is_affine(value):
            return value
        selection = cases, chosen, other
        return expanded_division(selection, self._simplest_choice, self.range_of) or value

    def _simplest_choice(self, cases: Cases, chosen: Expr, other: Expr) -> Expr:
        """Returns one of the pieces if it is right everywhere, as in MLIR's expansion of `mod`."""
        whole = choice(cases, chosen, other, self.range_of)
        if not isinstance(whole.as_variable, Choice) or not is_affine(whole):
            return whole
        for candidate in islice(dict.fromkeys(_plain_forms(whole)), _MAX_CANDIDATES):
            if self.is_impossible(related("ne", whole - candidate)):
                return candidate
        return whole


def _plain_forms(expr: Expr) -> list[Expr]:
    """Returns what the expression becomes for some of the outcomes of its choices."""
    atom = next((each for each in atoms_in(expr) if isinstance(each, Choice)), None)
    if atom is None:
        return [expr]
    forms: list[Expr] = []
    for arm in (atom.other, atom.chosen):
        if len(forms) < _MAX_CANDIDATES:
            forms += _plain_forms(substitute(expr, dict[Atom, Expr]({atom: arm}).get))
    return forms
