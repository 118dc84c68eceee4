"""Bounds the values of affine expressions, from the loops and the conditions around them."""

from collections.abc import Sequence
from math import inf

from affine_lsp.ir.affine import Atom, Division, Expr, variable
from affine_lsp.ir.memory.compose import MAX_INDEX
from affine_lsp.ir.ops import Block, LoopDim, Op

Limit = int | float  # The only floats are the two infinities.


def _divided(kind: str, limit: Limit, divisor: int) -> Limit:
    if isinstance(limit, float):
        return limit
    return limit // divisor if kind == "floordiv" else -(-limit // divisor)


class Ranges:
    """Collects what is known of some variables. Its answers hold, but need not be tight."""

    def __init__(self) -> None:
        self._counters: dict[Atom, LoopDim] = {}  # Outer loops come before inner ones.
        self._intervals: dict[Atom, tuple[Limit, Limit]] = {}
        self._facts: dict[Block, Sequence[Expr]] = {}
        self._least: dict[Expr, Limit] = {}
        self._counts: set[Atom] = set()  # These count cells or iterations, and so are not huge.

    def add_counter(self, dim: LoopDim) -> None:
        self._counters[dim.variable] = dim
        sole_bounds = (side[0] for side in (dim.lower, dim.upper) if len(side) == 1)
        self._counts.update([dim.variable], *(bound.variables() for bound in sole_bounds))

    def add_size(self, atom: Atom) -> None:
        """Records that the variable is the size of a memref's axis."""
        self.add_interval(atom, 0, MAX_INDEX)
        self._counts.add(atom)

    def add_interval(self, atom: Atom, least: Limit, greatest: Limit) -> None:
        self._intervals[atom] = least, greatest

    def add_facts(self, block: Block, exprs: Sequence[Expr]) -> None:
        """Records that none of the expressions is negative while the block runs."""
        self._facts[block] = exprs

    def least(self, expr: Expr) -> Limit:
        if expr not in self._least:
            self._least[expr] = self._find_least(expr)
        return self._least[expr]

    def greatest(self, expr: Expr) -> Limit:
        return -self.least(-expr)

    def is_nonnegative(self, expr: Expr, at: Op) -> bool:
        """Tells whether the expression is certainly at least 0 whenever the op runs."""
        facts = (fact for op in (at, *at.ancestors()) for fact in self._facts.get(op.block, ()))
        return self.least(expr) >= 0 or any(self.least(expr - fact) >= 0 for fact in facts)

    def fits(self, expr: Expr, bits: int, at: Op) -> bool:
        """Tells whether a signed integer of so many bits can hold the expression at the op."""
        limit = 2 ** (bits - 1)
        return self.is_nonnegative(expr + limit, at) and self.is_nonnegative(
            -expr + (limit - 1), at
        )

    def may_be_sentinel(self, atom: Atom) -> bool:
        """Tells whether it may be the least or the greatest index, which stands for "no limit"."""
        least, greatest = self._interval(atom)
        return atom not in self._counts and max(-least, greatest) >= MAX_INDEX

    def _find_least(self, expr: Expr) -> Limit:
        # Each counter gives way to its bounds, innermost first. That shows `%n - %i` positive.
        counter = next((each for each in reversed(self._counters) if each in expr.terms), None)
        if counter is not None:
            dim, factor = self._counters[counter], expr.terms[counter]
            rest = expr - variable(counter) * factor
            ends = dim.lower if factor > 0 else last_values(dim)
            return max(self.least(rest + end * factor) for end in ends)
        total: Limit = expr.const
        for atom, factor in expr.terms.items():
            least, greatest = self._interval(atom)
            total += factor * (least if factor > 0 else greatest)
        return total

    def _interval(self, atom: Atom) -> tuple[Limit, Limit]:
        if not isinstance(atom, Division) or atom.divisor is None:
            return self._intervals.get(atom, (-inf, inf))
        if atom.kind == "mod":
            return 0, atom.divisor - 1
        least = self.least(atom.left)
        greatest = self.greatest(atom.left)
        return _divided(atom.kind, least, atom.divisor), _divided(atom.kind, greatest, atom.divisor)


def last_values(dim: LoopDim) -> list[Expr]:
    """Returns expressions that the counter never exceeds, one for each upper bound."""
    ends = []
    for upper in dim.upper:
        length = (upper - dim.lower[0]).as_constant if len(dim.lower) == 1 else None
        skipped = 0 if length is None else (length - 1) % dim.step.const
        ends.append(upper - 1 - skipped)
    return ends


def scale_of(expr: Expr) -> int:
    """Returns the largest number by which computing the expression adds to or scales a variable.

    Factors multiply through a division, and a remainder may be as large as its divisor.
    """
    scales = [abs(expr.const)]
    for atom, factor in expr.terms.items():
        own = 1
        if isinstance(atom, Division) and (divisor := atom.divisor):
            scales.append(dividend := scale_of(atom.left))
            own = divisor if atom.kind == "mod" else max(dividend // divisor, 1)
        scales.append(abs(factor) * own)
    return max(scales)
