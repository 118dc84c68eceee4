"""Follows flattened indices whose sizes are known only at run time.

`(i * n + j) floordiv n` is `i` wherever `0 <= j < n`. A loop to `m * n` whose counter is divided by
`n` is read as two loops, so that its counter takes that form. Subscripts then stay affine across
the coalescing of loops, the flattening of memrefs, and collapsed views.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.long_division import exact_quotient, long_division
from affine_lsp.equivalence.model.parameters import ANY_SIZE
from affine_lsp.equivalence.model.piecewise import (
    Choice,
    at_least_zero,
    atoms_in,
    has_counters,
    is_affine,
)
from affine_lsp.equivalence.model.program import Misuse
from affine_lsp.equivalence.model.terms import Counter
from affine_lsp.ir.affine import Atom, Division, Expr, Product, constant, divide, total, variable
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op

Span = tuple[Op, Expr]  # This op loops from 0 to below this bound, by 1.
_ZERO = constant(0)


@dataclass
class FlatIndices:
    builder: Builder
    is_on: bool
    # The second version may be read under conditions that are not evident, since the proof then
    # has to show them. The first may not, as what it seems to need is taken for granted.
    may_guess: bool
    splits: Mapping[Span, Expr]  # An earlier reading found these lengths for inner loops.
    new_splits: dict[Span, Expr] = field(default_factory=dict)
    _spans: dict[Counter, Span] = field(default_factory=dict)

    @contextmanager
    def loop(self, op: Op, upper: Expr, is_parallel: bool) -> Iterator[Expr]:
        """Runs what is inside from 0 to below `upper`, and yields the induction variable."""
        builder, inner = self.builder, self.splits.get((op, upper))
        outer = inner and exact_quotient(builder, upper, inner)
        # Two negative factors would give a product that is positive.
        if inner and outer and self._rules_out(at_least_zero(-inner - 1, -outer - 1), op):
            with (
                self.loop(op, outer, is_parallel) as high,
                self.loop(op, inner, is_parallel) as low,
            ):
                start = high * inner
                if inner.terms:  # The inner loop runs, so its length is positive.
                    builder.domain.ranges[Product(high, inner)] = ANY_SIZE
                yield start + low
        else:
            with builder.loop(op, _ZERO, upper, 1, is_parallel) as value:
                self._spans[builder.domain.counters[-1]] = op, upper
                yield value

    def _rules_out(self, cases: Cases, op: Op) -> bool:
        if self.builder.integers.is_impossible(cases):
            return True
        if self.may_guess:
            self.builder.forbid(Misuse.NOT_FOLLOWED, cases, op)
        return self.may_guess

    def simplified(self, expr: Expr, op: Op) -> Expr:
        """Returns an equal expression, without those divisions whose results can be told."""
        if is_affine(expr):
            return expr
        if not self.is_on:
            divisors = (atom.right for atom in atoms_in(expr) if isinstance(atom, Division))
            self.builder.program.needs_digits |= any(each.terms for each in divisors)
            return expr
        return total(self._atom(atom, op) * k for atom, k in expr.terms.items()) + expr.const

    def _atom(self, atom: Atom, op: Op) -> Expr:
        if isinstance(atom, Choice) and self._has_no_sign(atom, op):
            return self.simplified(atom.chosen, op)
        if not isinstance(atom, Division | Product):
            return variable(atom)
        left, right = self.simplified(atom.left, op), self.simplified(atom.right, op)
        if isinstance(atom, Product):
            return left * right
        if right.terms and atom.kind != "ceildiv" and (digits := self._digits(left, right, op)):
            quotient, rest = digits
            return rest if atom.kind == "mod" else quotient
        return divide(atom.kind, left, right)

    def _has_no_sign(self, atom: Choice, op: Op) -> bool:
        """Tells whether it is a division that truncates, and whose digits are at least 0."""
        division = next(iter(atom.chosen.terms), None)
        if not isinstance(division, Division) or atom.cases != at_least_zero(division.left):
            return False
        digits = self._digits(division.left, division.right, op) if division.right.terms else None
        return digits is not None and self.builder.integers.is_impossible(
            at_least_zero(-digits[0] - 1)
        )

    def _digits(self, index: Expr, size: Expr, op: Op) -> tuple[Expr, Expr] | None:
        builder = self.builder
        index, fixed = index.simplified(builder.domain.ranges), builder.affine(size)
        if fixed is None or has_counters(fixed) or not has_counters(index):
            return None
        digits = long_division(builder, index, fixed)
        outside = digits and self._outside(digits[1], fixed)
        if digits is None or outside is None:
            return None
        if digits[0] != _ZERO:
            return digits if self._rules_out(outside, op) else None
        if builder.integers.is_impossible(outside):
            return digits
        self._note_split(index, fixed)
        return None

    def _outside(self, digit: Expr, size: Expr) -> Cases | None:
        """Returns cases that hold at least wherever the digit is negative or reaches the size."""
        if is_affine(digit):
            return at_least_zero(-digit - 1) + at_least_zero(digit - size)
        builder = self.builder
        for atom in (each for own in size.terms for each in builder.parameters.factors_of(own)):
            inner = variable(atom)
            outer, parts = (
                exact_quotient(builder, size, inner),
                long_division(builder, digit, inner),
            )
            if outer and parts and is_affine(parts[1]) and parts[0] != _ZERO:
                high, low = self._outside(parts[0], outer), self._outside(parts[1], inner)
                if high and low:
                    return high + low
        return None

    def _note_split(self, index: Expr, size: Expr) -> None:
        """Asks for the loop to be split, if the index is its counter or a quotient of that."""
        while len(index.terms) == 1 and isinstance(atom := next(iter(index.terms)), Division):
            if atom.kind != "floordiv" or not atom.divisor:
                return
            index, size = atom.left, atom.right
        counters, depth = self.builder.domain.counters, index.as_variable
        if not isinstance(depth, int) or depth >= len(counters):
            return
        span = self._spans.get(counters[depth])
        outer = span and exact_quotient(self.builder, span[1], size)
        is_proper = outer and not {outer, size} & {constant(1), constant(-1)}
        if span and is_proper and span not in self.splits:
            self.new_splits.setdefault(span, size)
