"""Defines sets of integer points over named variables. Any other atom in them is a parameter."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import islpy as isl

from affine_lsp.ir.affine import Atom, Division, Expr, Interval, variable
from affine_lsp.ir.memory.compose import Extent
from affine_lsp.ir.memory.control import ALWAYS, negation
from affine_lsp.ir.memory.domains import Cases, Constraint, Domain
from affine_lsp.ir.ops import Value
from affine_lsp.polyhedral.budget import budget, cached, check_coefficients, next_step, spend
from affine_lsp.polyhedral.scop import Parameter
from affine_lsp.polyhedral.sets.expressions import (
    IN,
    OUT,
    PARAM,
    SET,
    from_aff,
    to_aff,
    to_int,
    to_val,
)
from affine_lsp.polyhedral.sets.extremes import greatest, least

Params = dict[str, Atom]
_Relation = TypeVar("_Relation", isl.Set, isl.Map)
_context = isl.DEFAULT_CONTEXT


def _parameter(atom: Atom, params: Params) -> str:
    if isinstance(atom, Parameter):
        name = f"n{atom.number}"
    elif isinstance(atom, Extent):
        name = f"p{atom.memref.serial}_{atom.axis}"
    else:
        assert isinstance(atom, Value)
        name = f"p{atom.serial}"
    params[name] = atom
    return name


def positional(expr: Expr, positions: Mapping[Atom, int], params: Params) -> Expr:
    """Rewrites an expression over positions and names, so that nests share their isl objects."""
    terms: dict[Atom, int] = {}
    for atom, factor in expr.terms.items():
        if atom in positions:
            terms[positions[atom]] = factor
        elif isinstance(atom, Division):
            left = positional(atom.left, positions, params)
            terms[Division(atom.kind, left, atom.right)] = factor
        else:
            terms[_parameter(atom, params)] = factor
    return Expr(terms, expr.const)


@cached(64)
def universe(size: int) -> isl.Set:
    return isl.Set.universe(isl.Space.set_alloc(_context, 0, size))


@cached(1024)
def _aff(expr: Expr, size: int) -> isl.Aff:
    check_coefficients(expr)
    atoms = list(dict.fromkeys(expr.variables()))
    names = [atom for atom in atoms if isinstance(atom, str)]
    space = isl.Space.set_alloc(_context, len(names), size)
    for position, name in enumerate(names):
        space = space.set_dim_name(PARAM, position, name)
    zero = isl.Aff.zero_on_domain(isl.LocalSpace.from_space(space))
    columns = {
        atom: zero.set_coefficient_val(IN, atom, 1)
        if isinstance(atom, int)
        else zero.set_coefficient_val(PARAM, names.index(str(atom)), 1)
        for atom in atoms
    }
    return to_aff(expr, columns, zero)


@cached(1024)
def _half_space(expr: Expr, is_equality: bool, size: int) -> isl.Set:
    aff = isl.PwAff.from_aff(_aff(expr, size))
    return aff.zero_set() if is_equality else aff.nonneg_set()


@cached(2048)
def _polyhedron(case: tuple[Constraint, ...], size: int) -> isl.Set:
    return reduce(isl.Set.intersect, (_half_space(*constraint, size) for constraint in case))


@cached(2048)
def function_of(exprs: tuple[Expr | None, ...], size: int) -> isl.Map:
    """Maps `size` positions to the values of positional `exprs`, of which None is any value."""
    function = isl.Map.from_domain(universe(size))
    for expr in exprs:
        if expr is None:
            function = function.add_dims(OUT, 1)
        else:
            function = function.flat_range_product(isl.Map.from_aff(_aff(expr, size)))
    return function


def function_on(
    exprs: Sequence[Expr | None], variables: Sequence[Atom], params: Params | None = None
) -> isl.Map:
    """Maps the variables to the values of `exprs`, and adds any other atom in them to `params`."""
    positions, params = positions_of(variables), {} if params is None else params
    own = tuple(expr and positional(expr, positions, params) for expr in exprs)
    return function_of(own, len(variables))


def restricted(
    points: isl.Set, cases: Cases, positions: Mapping[Atom, int], params: Params
) -> isl.Set:
    """Keeps the points that satisfy any of the cases, and adds new parameters to `params`."""
    size, pieces = len(positions), []
    for case in cases:
        own = tuple([(positional(expr, positions, params), is_eq) for expr, is_eq in case])
        pieces.append(points.intersect(_polyhedron(own, size)) if own else points)
    if len(pieces) == 1:
        return pieces[0]
    return reduce(isl.Set.union, pieces, isl.Set.empty(points.get_space())).coalesce()


def positions_of(variables: Iterable[Atom]) -> dict[Atom, int]:
    return {atom: position for position, atom in enumerate(variables)}


@dataclass(frozen=True, slots=True)
class Points:
    """Wraps an isl set, and knows which atom each of its dimensions and parameters is."""

    variables: tuple[Atom, ...]
    set: isl.Set
    params: Params

    def where(self, cases: Cases) -> Points:
        """Keeps the points that satisfy any of the cases."""
        params = dict(self.params)
        points = restricted(self.set, cases, positions_of(self.variables), params)
        return Points(self.variables, points, params)

    def where_all(self, conditions: Iterable[Cases]) -> Points:
        return reduce(Points.where, filter(_restricts, conditions), self)

    def selection(self, variables: Sequence[Atom]) -> isl.Map:
        """Maps each point to its coordinates in `variables`, of which a new one is free."""
        positions = positions_of(self.variables)
        exprs = tuple(variable(positions[v]) if v in positions else None for v in variables)
        return function_of(exprs, len(positions)).intersect_domain(self.set)

    def over(self, variables: Sequence[Atom]) -> Points:
        """Drops, adds and reorders variables."""
        next_step()
        variables, size = tuple(variables), len(self.variables)
        if variables == self.variables:
            return self
        if variables[:size] == self.variables:
            points = self.set.add_dims(SET, len(variables) - size)
        elif self.variables[: len(variables)] == variables:
            points = self.set.project_out(SET, len(variables), size - len(variables))
        else:
            points = self.selection(variables).range()
        return Points(variables, points, self.params)

    def __and__(self, other: Points) -> Points:
        points = self.set.intersect(other.over(self.variables).set)
        return Points(self.variables, points, self.params | other.params)

    def __or__(self, other: Points) -> Points:
        points = self.set.union(other.over(self.variables).set).coalesce()
        return Points(self.variables, points, self.params | other.params)

    def __sub__(self, other: Points) -> Points:
        points = self.set.subtract(other.over(self.variables).set).coalesce()
        return Points(self.variables, points, self.params | other.params)

    def __le__(self, other: Points) -> bool:
        theirs = other.over(self.variables).set
        return self.set.plain_is_equal(theirs) or self.set.is_subset(theirs)

    @property
    def is_empty(self) -> bool:
        return self.set.is_empty()

    def satisfies(self, constraint: Constraint) -> bool:
        """Tells whether the constraint holds at every point, for all values of the parameters."""
        next_step()
        return all(self.where((case,)).is_empty for case in negation([constraint]))

    def _as_map(self, inputs: int) -> isl.Map:
        return isl.Map.from_range(self.set).move_dims(IN, 0, OUT, 0, inputs)

    def is_determined_by(self, variables: Sequence[Atom]) -> bool:
        """Tells whether no two points agree in these variables."""
        rest = [atom for atom in self.variables if atom not in variables]
        return self.over([*variables, *rest])._as_map(len(variables)).is_single_valued()

    def extremes(self, highest: bool) -> list[Expr]:
        """Returns the last variable's least or greatest value given the others, piece by piece."""
        next_step()
        function = self._as_map(len(self.variables) - 1)
        affs: list[isl.Aff] = []
        with suppress(isl.Error):  # It fails on a set that is unbounded.
            extreme = function.lexmax_pw_multi_aff() if highest else function.lexmin_pw_multi_aff()
            extreme.coalesce().foreach_piece(lambda _, piece: affs.append(piece.get_aff(0)))
        exprs = (from_aff(aff, self.variables, self.params) for aff in affs)
        return list(dict.fromkeys(map(self._without_rounding, exprs)))

    def _without_rounding(self, expr: Expr) -> Expr:
        """Rewrites isl's `(i floordiv 2) * 2` as `i`, where `i` is always even."""
        for atom, factor in expr.terms.items():
            if isinstance(atom, Division) and atom.kind == "floordiv" and (divisor := atom.divisor):
                rounding = atom.left - variable(atom) * divisor
                if factor % divisor == 0 and self.satisfies((rounding, True)):
                    return self._without_rounding(expr + rounding * (factor // divisor))
        return expr

    def range_of(self, expr: Expr) -> Interval | None:
        """Bounds an expression over all points and all values of the parameters."""
        values = self.set.apply(function_on([expr], self.variables))
        low = least(values, 0)
        high = greatest(values, 0)
        return None if low is None or high is None else (low, high)

    def conditions(self, context: Points) -> Cases:
        """Returns what has to hold, besides `context`, for a point to be in this set."""
        next_step()
        gist = self.set.coalesce().gist(context.over(self.variables).set)
        params, cases = self.params | context.params, []
        for piece in gist.compute_divs().coalesce().get_basic_sets():
            case = [
                (from_aff(constraint.get_aff(), self.variables, params), constraint.is_equality())
                for constraint in piece.get_constraints()
            ]
            cases.append(tuple(_tidy(expr, eq) for expr, eq in case if not _always(expr, eq)))
        return tuple(cases)

    def count(self, limit: int) -> int | None:
        """Counts the points, unless that takes a parameter or more than `limit` to enumerate."""
        points = self.set.drop_unused_params()
        if points.is_empty():
            return 0
        if points.dim(PARAM) or not points.is_bounded():
            return None
        box, size = universe(len(self.variables)), 1
        for k in range(len(self.variables)):
            low = least(points, k)
            high = greatest(points, k)
            assert low is not None and high is not None
            box = box.lower_bound_val(SET, k, to_val(low)).upper_bound_val(SET, k, to_val(high))
            size *= high - low + 1
        if box.is_subset(points):
            return size
        return to_int(points.count_val()) if size <= limit else None


def all_points(variables: Sequence[Atom]) -> Points:
    return Points(tuple(variables), universe(len(variables)), {})


@cached(512)
def points_where(variables: tuple[Atom, ...], conditions: tuple[Cases, ...]) -> Points:
    """Returns the points that satisfy the conditions. It caches those of a scop's atoms."""
    return all_points(variables).where_all(conditions)


def with_values(pairs: _Relation, values: Mapping[Atom, int]) -> _Relation:
    """Fixes some parameters of a scop to their values, and drops them."""
    for atom, value in values.items():
        if (position := pairs.find_dim_by_name(PARAM, _parameter(atom, {}))) >= 0:
            pairs = pairs.fix_val(PARAM, position, to_val(value)).project_out(PARAM, position, 1)
    return pairs


def _restricts(cases: Cases) -> bool:
    return cases != ALWAYS


def _always(expr: Expr, is_equality: bool) -> bool:
    ends = expr.interval({})
    return ends is not None and ends[0] >= 0 and (not is_equality or ends[1] == 0)


def _tidy(expr: Expr, is_equality: bool) -> Constraint:
    if is_equality and all(factor < 0 for factor in expr.terms.values()):
        return -expr, True
    return expr, is_equality


def points_of(domain: Domain) -> Points:
    """Returns the iterations for which a block runs, or may run."""
    spend(0)
    if domain.points is None:
        with budget():
            outer = points_of(domain.parent) if domain.parent else Points((), universe(0), {})
            own = outer.over(domain.variables).where(domain.cases)
        domain.points = own
    points: Points = domain.points
    return points
