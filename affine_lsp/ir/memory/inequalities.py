"""Proves things quickly about a domain's iterations, without isl. False means "not proven"."""

from collections.abc import Iterator, Sequence
from math import gcd

from affine_lsp.ir.affine import Atom, Division, Expr, divide, variable
from affine_lsp.ir.memory.compose import Extent
from affine_lsp.ir.memory.domains import Domain

_MAX_TRIES = 64


def congruence(expr: Expr, domain: Domain) -> tuple[int, int]:
    """Returns a modulus, and the remainder that `expr` always leaves. 0 means a constant."""
    for level in reversed(domain.levels):
        dim, factor = level.dim, expr.terms.get(level.variable)
        if factor and len(dim.lower) == 1 and (step := dim.step.as_constant or 1) > 1:
            # From here on, the variable stands for the number of steps taken.
            expr += (dim.lower[0] + level.variable.expr * (step - 1)) * factor
    modulus = gcd(*expr.terms.values())
    return modulus, expr.const % modulus if modulus else expr.const


def _facts(domain: Domain) -> Iterator[Expr]:
    """Expressions that are never negative in the domain."""
    around: Domain | None = domain
    while around:
        for expr, is_equality in around.cases[0] if len(around.cases) == 1 else ():
            modulus, remainder = congruence(expr, domain)
            yield expr - remainder if modulus else expr
            if is_equality:
                yield -expr
        around = around.parent


def _facts_about(atom: Atom) -> list[Expr]:
    if isinstance(atom, Extent):
        return [variable(atom)]
    if not isinstance(atom, Division) or not (divisor := atom.divisor):
        return []
    if atom.kind == "mod":
        rest = variable(atom)
    elif atom.kind == "floordiv":
        rest = atom.left - variable(atom) * divisor
    else:
        rest = divide("ceildiv", atom.left, atom.right) * divisor - atom.left
    return [rest, -rest + (divisor - 1)]


def _leading(expr: Expr, variables: Sequence[Atom]) -> Atom:
    """Picks the term to eliminate first: a division, else the innermost variable, else any."""
    divisions = (atom for atom in expr.terms if isinstance(atom, Division))
    counters = (atom for atom in reversed(variables) if atom in expr.terms)
    return next(divisions, None) or next(counters, None) or next(iter(expr.terms))


def is_nonnegative(expr: Expr, domain: Domain) -> bool:
    """Proves `expr >= 0` by Fourier-Motzkin elimination against the bounds around the block."""
    ends = expr.interval(domain.ranges)
    if ends and ends[0] >= 0:
        return True
    variables, facts = domain.variables, [fact for fact in _facts(domain) if fact.terms]
    goals = [expr]
    for _ in range(_MAX_TRIES):
        if not goals:
            break
        goal = goals.pop(0)
        if not goal.terms:
            if goal.const >= 0:
                return True
            continue
        atom = _leading(goal, variables)
        wanted = goal.terms[atom]
        bounds = (f for f in facts if atom not in variables or _leading(f, variables) is atom)
        for fact in (*_facts_about(atom), *bounds):
            if (given := fact.terms.get(atom, 0)) * wanted > 0:
                # The goal is an integer, so it is enough that it exceeds -1.
                goals.append((goal + 1) * abs(given) - 1 - fact * abs(wanted))
    return False
