"""Turns piecewise affine expressions, and the domains that they bound, into isl's objects."""

from collections.abc import Iterator
from functools import reduce

import islpy as isl

from affine_lsp.equivalence.model.piecewise import (
    ALWAYS,
    Choice,
    Minimum,
    at_least_zero,
    atoms_in,
    substitute,
)
from affine_lsp.equivalence.model.terms import Domain
from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.polyhedral.budget import cached, next_step
from affine_lsp.polyhedral.sets.expressions import OUT, PARAM, SET, to_val
from affine_lsp.polyhedral.sets.points import function_of as affine_function
from affine_lsp.polyhedral.sets.points import universe


def _first_piecewise(exprs: tuple[Expr, ...]) -> Minimum | Choice | None:
    atoms = (atom for expr in exprs for atom in atoms_in(expr))
    return next((atom for atom in atoms if isinstance(atom, Minimum | Choice)), None)


def _pieces(atom: Minimum | Choice, size: int) -> Iterator[tuple[isl.Set, Expr]]:
    """Yields disjoint sets that cover all points, each with the atom's value there."""
    everything = universe(size)
    if isinstance(atom, Choice):
        holds = where(everything, atom.cases)
        yield holds, atom.chosen
        yield everything.subtract(holds), atom.other
        return
    for k, least in enumerate(atom.exprs):
        earlier = (other - least - 1 for other in atom.exprs[:k])
        later = (other - least for other in atom.exprs[k + 1 :])
        yield where(everything, at_least_zero(*earlier, *later)), least


def _replaced(expr: Expr, atom: Minimum | Choice, value: Expr) -> Expr:
    return substitute(expr, lambda each: value if each == atom else None)


def function_of(exprs: tuple[Expr, ...], size: int) -> isl.Map:
    """Returns the map from `size` counters to the values of the expressions."""
    if _first_piecewise(exprs) is None:
        return affine_function(exprs, size)
    return _piecewise_function(exprs, size)


@cached(512)
def _piecewise_function(exprs: tuple[Expr, ...], size: int) -> isl.Map:
    atom = _first_piecewise(exprs)
    assert atom is not None
    functions = []
    for points, value in _pieces(atom, size):
        replaced = tuple(_replaced(expr, atom, value) for expr in exprs)
        functions.append(function_of(replaced, size).intersect_domain(points))
    return reduce(isl.Map.union, functions).coalesce()


@cached(4096)
def _holding(expr: Expr, is_equality: bool, size: int) -> isl.Set:
    atom = _first_piecewise((expr,))
    if atom is None:
        values = affine_function((expr,), size)
        bounded = values.fix_val if is_equality else values.lower_bound_val
        return bounded(OUT, 0, to_val(0)).domain()
    if isinstance(atom, Minimum) and atom in expr.terms and not is_equality:
        # Staying below a minimum means staying below each of its parts, which is one convex piece.
        factor = expr.terms[atom]
        rest = expr - variable(atom) * factor
        parts = (_holding(rest + each * factor, False, size) for each in atom.exprs)
        return reduce(isl.Set.intersect if factor > 0 else isl.Set.union, parts).coalesce()
    pieces = (
        points & _holding(_replaced(expr, atom, value), is_equality, size)
        for points, value in _pieces(atom, size)
    )
    return reduce(isl.Set.union, pieces).coalesce()


def where(points: isl.Set, cases: Cases) -> isl.Set:
    """Returns those of the points at which the cases hold."""
    if cases == ALWAYS:
        return points
    size = points.dim(SET)
    pieces = [
        reduce(isl.Set.intersect, (_holding(*constraint, size) for constraint in case), points)
        for case in cases
    ]
    if len(pieces) == 1 and pieces[0].n_basic_set() <= 1:
        return pieces[0]
    return reduce(isl.Set.union, pieces, isl.Set.empty(points.get_space())).coalesce()


def points_of(domain: Domain) -> isl.Set:
    if domain.points is None:
        outer = points_of(domain.parent) if domain.parent else universe(0)
        points = where(outer.add_dims(SET, domain.depth - outer.dim(SET)), domain.cases)
        next_step()
        domain.points = points
    return domain.points


def parameters_of(points: isl.Set | isl.Map) -> list[str]:
    return [points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))]
