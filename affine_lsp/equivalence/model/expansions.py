"""Relates the divisions of `arith` on indices to affine ones, by a divisor that is not constant.

For a divisor below 0, an affine division stands for what `-lower-affine` makes of it. So it
truncates wherever its dividend is at least 0.
"""

from collections.abc import Callable, Iterator

from affine_lsp.equivalence.model.piecewise import (
    Ranges,
    at_least_zero,
    atoms_in,
    choice,
    interval,
)
from affine_lsp.ir.affine import Division, Expr, divide
from affine_lsp.ir.memory.conditions import Cases

Selection = tuple[Cases, Expr, Expr]  # It has a condition, and the values where it holds and not.
Select = Callable[[Cases, Expr, Expr], Expr]
_TRUNCATED = {"arith.divsi": "floordiv", "arith.remsi": "mod"}
_IF_NOT_NEGATIVE = {
    "arith.floordivsi": "floordiv",
    "arith.ceildivsi": "ceildiv",
    "arith.divui": "floordiv",
    "arith.ceildivui": "ceildiv",
    "arith.remui": "mod",
}


def truncated(kind: str, left: Expr, right: Expr, ranges: Ranges) -> Expr:
    """Returns the quotient or the remainder of a division that rounds towards 0."""
    return choice(
        at_least_zero(left), divide(kind, left, right), -divide(kind, -left, right), ranges
    )


def as_affine_division(name: str, left: Expr, right: Expr, ranges: Ranges) -> Expr | None:
    if name in _TRUNCATED:
        return truncated(_TRUNCATED[name], left, right, ranges)
    operands = (right,) if name.endswith("si") else (left, right)
    if name in _IF_NOT_NEGATIVE and all(interval(each, ranges)[0] >= 0 for each in operands):
        return divide(_IF_NOT_NEGATIVE[name], left, right)
    return None


def _expansion(division: Division, select: Select, ranges: Ranges) -> Selection:
    """Returns the last `select` of those that `-lower-affine` writes for it."""
    left, right = division.left, division.right
    if division.kind == "mod":
        rest = truncated("mod", left, right, ranges)
        return at_least_zero(-rest - 1), rest + right, rest
    if division.kind == "floordiv":
        cases = at_least_zero(-left - 1)
        quotient = truncated("floordiv", select(cases, -left - 1, left), right, ranges)
        return cases, -quotient - 1, quotient
    cases = at_least_zero(-left)
    quotient = truncated("floordiv", select(cases, -left, left - 1), right, ranges)
    return cases, -quotient, quotient + 1


def _candidates(selection: Selection) -> Iterator[Division]:
    cases, _, other = selection
    if len(cases) != 1 or len(cases[0]) != 1:
        return
    margin, kinds = cases[0][0][0], set[tuple[str, Expr]]()
    for atom in atoms_in(other):
        if not isinstance(atom, Division) or (atom.kind, atom.right) in kinds:
            continue
        kinds.add((atom.kind, atom.right))
        if atom.kind == "mod":
            yield from (Division("mod", left, atom.right) for left in (atom.left, -atom.left))
        else:
            yield Division("floordiv", -margin - 1, atom.right)
            yield Division("ceildiv", -margin, atom.right)


def expanded_division(selection: Selection, select: Select, ranges: Ranges) -> Expr | None:
    """Returns the affine division whose expansion ends in this `select`, if there is one."""
    for each in _candidates(selection):
        if _expansion(each, select, ranges) == selection:
            return divide(each.kind, each.left, each.right)
    return None
