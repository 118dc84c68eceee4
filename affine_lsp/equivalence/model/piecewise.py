"""Extends affine expressions with minima and choices, and bounds their values by intervals.

`Expr` takes the two new atoms for plain variables. So inside this package, expressions are walked
with the functions here, and not with the methods of `Expr`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from affine_lsp.ir.affine import (
    Atom,
    Division,
    Expr,
    Interval,
    Product,
    constant,
    divide,
    variable,
)
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.conditions import Cases, Constraint, both

ALWAYS: Cases = ((),)
Ranges = Callable[[Atom], Interval]
_MAX_CASES = 8


@dataclass(frozen=True, slots=True)
class Minimum:
    """Stands for the least of several expressions.

    A maximum is the negated least of their negations.
    """

    exprs: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    """It is `chosen` where the cases hold, and `other` elsewhere."""

    cases: Cases
    chosen: Expr
    other: Expr


def parts_of(atom: Atom) -> tuple[Expr, ...]:
    """Returns the expressions inside an atom, of which a variable has none."""
    if isinstance(atom, Division | Product):
        return atom.left, atom.right
    if isinstance(atom, Minimum):
        return atom.exprs
    if isinstance(atom, Choice):
        return (*(expr for case in atom.cases for expr, _ in case), atom.chosen, atom.other)
    return ()


def atoms_in(expr: Expr) -> Iterator[Atom]:
    """Yields the atoms at any depth, each before those inside it."""
    for atom in expr.terms:
        yield atom
        if not isinstance(atom, int | str):
            for part in parts_of(atom):
                yield from atoms_in(part)


def variables_in(expr: Expr) -> Iterator[Atom]:
    return (atom for atom in atoms_in(expr) if not parts_of(atom))


def has_counters(expr: Expr) -> bool:
    return any(isinstance(atom, int) for atom in atoms_in(expr))


def is_affine(expr: Expr) -> bool:
    """Tells whether isl can express it: it has no data, no product and no variable divisor."""
    return all(
        isinstance(atom, int | str | Lane | Minimum | Choice)
        or (isinstance(atom, Division) and atom.divisor)
        for atom in atoms_in(expr)
    )


def substitute(expr: Expr, replace: Callable[[Atom], Expr | None]) -> Expr:
    """Replaces each variable, minimum or choice for which `replace` gives an expression."""

    def inside(atom: Atom) -> Expr | None:
        if (replaced := replace(atom)) is not None:
            return replaced
        if isinstance(atom, Minimum):
            return minimum(substitute(each, replace) for each in atom.exprs)
        if isinstance(atom, Choice):
            cases = map_cases(atom.cases, lambda each: substitute(each, replace))
            return choice(cases, substitute(atom.chosen, replace), substitute(atom.other, replace))
        return None

    return expr.substitute(inside)


def map_cases(cases: Cases, change: Callable[[Expr], Expr]) -> Cases:
    return tuple(tuple((change(expr), is_equality) for expr, is_equality in case) for case in cases)


def minimum(exprs: Iterable[Expr], ranges: Ranges | None = None) -> Expr:
    """Leaves out those expressions that are certain to be no less than another."""

    def is_at_least(first: Expr, second: Expr) -> bool:
        difference = first - second
        if ranges:
            return interval(difference, ranges)[0] >= 0
        return not difference.terms and difference.const >= 0

    kept: list[Expr] = []
    for expr in (part for each in exprs for part in _candidates(each)):
        if not any(is_at_least(expr, other) for other in kept):
            kept = [*(other for other in kept if not is_at_least(other, expr)), expr]
    return variable(Minimum(tuple(kept))) if kept[1:] else kept[0]


def _candidates(expr: Expr) -> tuple[Expr, ...]:
    atom = expr.as_variable
    return atom.exprs if isinstance(atom, Minimum) else (expr,)


def maximum(exprs: Iterable[Expr], ranges: Ranges | None = None) -> Expr:
    return -minimum((-expr for expr in exprs), ranges)


def choice(cases: Cases, chosen: Expr, other: Expr, ranges: Ranges | None = None) -> Expr:
    cases = decided(cases, ranges)
    if cases == ALWAYS or chosen == other:
        return chosen
    return variable(Choice(cases, chosen, other)) if cases else other


def truth(cases: Cases, ranges: Ranges | None = None) -> Expr:
    """Returns the `i1` that is true where the cases hold. As a signed number, true is -1."""
    return choice(cases, constant(-1), constant(0), ranges)


def where_true(condition: Expr) -> Cases:
    """Undoes `truth`."""
    atom = condition.as_variable
    if isinstance(atom, Choice) and (atom.chosen, atom.other) == (constant(-1), constant(0)):
        return atom.cases
    return decided(at_least_zero(-condition - 1))


def at_least_zero(*margins: Expr) -> Cases:
    return (tuple((margin, False) for margin in margins),)


def negation(cases: Cases) -> Cases:
    """Keeps a negation with many cases short, by wrapping it in a choice."""
    negated = ALWAYS
    for case in cases:
        below = [((-expr - 1, False),) for expr, _ in case]
        above = [((expr - 1, False),) for expr, is_equality in case if is_equality]
        negated = both(negated, (*below, *above))
        if len(negated) > _MAX_CASES:
            return at_least_zero(truth(cases))
    return negated


def conjunction(first: Cases, second: Cases) -> Cases:
    if len(first) * len(second) <= _MAX_CASES:
        return both(first, second)
    return at_least_zero(-truth(first) - 1, -truth(second) - 1)


def _outcome(constraint: Constraint, ranges: Ranges | None) -> bool | None:
    expr, is_equality = constraint
    if expr.terms and not ranges:
        return None
    low, high = interval(expr, ranges) if ranges else (expr.const, expr.const)
    if high < 0 or (is_equality and low > 0):
        return False
    return True if low >= 0 and (not is_equality or high == 0) else None


def decided(cases: Cases, ranges: Ranges | None = None) -> Cases:
    """Drops the constraints that always hold, and the cases that never do."""
    kept = []
    for case in cases:
        outcomes = {constraint: _outcome(constraint, ranges) for constraint in case}
        if False not in outcomes.values():
            kept.append(tuple(each for each, outcome in outcomes.items() if outcome is None))
    return ALWAYS if () in kept else tuple(dict.fromkeys(kept))


def interval(expr: Expr, ranges: Ranges) -> Interval:
    """Returns bounds that hold, though they need not be tight."""
    low = high = expr.const
    for atom, factor in expr.terms.items():
        least, greatest = _atom_interval(atom, ranges)
        if factor < 0:
            least, greatest = greatest, least
        low, high = low + least * factor, high + greatest * factor
    return low, high


def _atom_interval(atom: Atom, ranges: Ranges) -> Interval:
    if isinstance(atom, Minimum):
        lows, highs = zip(*(interval(each, ranges) for each in atom.exprs))
        return min(lows), min(highs)
    if isinstance(atom, Choice):
        lows, highs = zip(interval(atom.chosen, ranges), interval(atom.other, ranges))
        return min(lows), max(highs)
    if isinstance(atom, Product):
        lefts, rights = interval(atom.left, ranges), interval(atom.right, ranges)
        corners = [left * right for left in lefts for right in rights]
        is_positive = ranges(atom)[0] >= 0  # A loop may know more than the factors tell.
        return max(min(corners), 0) if is_positive else min(corners), max(corners)
    if not isinstance(atom, Division):
        return ranges(atom)
    if atom.divisor is None:
        low, high = interval(atom.left, ranges)
        keeps_sign = atom.kind == "mod" or interval(atom.right, ranges)[0] >= 0
        return (0, high) if low >= 0 and keeps_sign else ranges(atom)
    if atom.kind == "mod":
        return 0, atom.divisor - 1
    low, high = interval(atom.left, ranges)
    return (
        divide(atom.kind, constant(low), atom.right).const,
        divide(atom.kind, constant(high), atom.right).const,
    )


def spelled(expr: Expr) -> str:
    """Gives equal expressions the same text. They may have only counters and parameters."""
    terms = (f"{factor}*{spelled_atom(atom)}" for atom, factor in expr.terms.items())
    return "+".join([*sorted(terms), str(expr.const)])


def spelled_atom(atom: Atom) -> str:
    parts = [spelled(part) for part in parts_of(atom)]
    if isinstance(atom, Division):
        return f"{atom.kind}({', '.join(parts)})"
    if isinstance(atom, Choice):
        return f"choice{shape_of(atom.cases)}({', '.join(parts)})"
    return f"{type(atom).__name__}({', '.join(sorted(parts))})" if parts else repr(atom)


def shape_of(cases: Cases) -> str:
    """Describes the cases apart from their expressions."""
    return repr([[is_equality for _, is_equality in case] for case in cases])
