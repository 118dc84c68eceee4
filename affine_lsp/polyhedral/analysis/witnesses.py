"""Concrete iterations that show a fact."""

from collections.abc import Mapping
from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, constant, spelling_of
from affine_lsp.polyhedral.analysis.relations import AccessRelation
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import PARAM, SET, to_val
from affine_lsp.polyhedral.sets.extremes import greatest, least
from affine_lsp.polyhedral.sets.points import Params

Cell = tuple[int | None, ...] | None  # None where it is not known


@dataclass(frozen=True, slots=True)
class Instance:
    """One run of an op. The cell is in the terms of the memref that the op names."""

    iteration: dict[str, int]
    cell: Cell
    symbols: dict[str, int]


@dataclass(frozen=True, slots=True)
class Witness:
    source: Instance
    sink: Instance

    @property
    def first(self) -> dict[str, int]:
        return self.source.iteration

    @property
    def second(self) -> dict[str, int]:
        return self.sink.iteration


def small_point(points: isl.Set) -> tuple[dict[str, int], list[int]]:
    """The first point for the smallest parameters, which are not negative if they need not be."""
    points = points.drop_unused_params()
    names = [points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))]
    points, values = points.move_dims(SET, 0, PARAM, 0, len(names)), []
    for k in range(points.dim(SET)):
        next_step()
        value = least(points, k)
        if value is None or (k < len(names) and value < 0):
            natural = points.lower_bound_val(SET, k, to_val(0))
            value = greatest(points, k) if natural.is_empty() else least(natural, k)
        assert value is not None, "the set has a point"
        points = points.fix_val(SET, k, to_val(value))
        values.append(value)
    return dict(zip(names, values)), values[len(names) :]


def _instance(relation: AccessRelation, values: list[int], symbols: Mapping[Atom, int]) -> Instance:
    known = {**symbols, **dict(zip(relation.variables, values))}

    def evaluate(expr: Expr) -> int | None:
        return expr.substitute(lambda a: constant(known[a]) if a in known else None).as_constant

    access, cell = relation.access, None
    if access.subscripts is not None:
        cell = tuple(map(evaluate, access.element_subscripts))
    iteration = {spelling_of(v): known[v] for v in relation.variables[: relation.depth]}
    return Instance(iteration, cell, {spelling_of(a): value for a, value in symbols.items()})


def _symbols(values: dict[str, int], params: Params) -> dict[Atom, int]:
    return {params[name]: value for name, value in values.items() if name in params}


def instance_of(
    relation: AccessRelation, events: isl.Set, params: Params | None = None
) -> Instance:
    symbols, values = small_point(events)
    return _instance(relation, values, _symbols(symbols, relation.params | (params or {})))


def witness_of(source: AccessRelation, sink: AccessRelation, pairs: isl.Map) -> Witness:
    names, values = small_point(pairs.wrap().flatten())
    symbols, size = _symbols(names, source.params | sink.params), len(source.variables)
    return Witness(
        _instance(source, values[:size], symbols), _instance(sink, values[size:], symbols)
    )
