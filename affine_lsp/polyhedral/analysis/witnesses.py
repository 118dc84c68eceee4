"""Picks concrete iterations that show a fact, in the names of the user's own loops and memrefs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, constant, spelling_of
from affine_lsp.ir.memory.access import Access
from affine_lsp.polyhedral.model.op_relations import OpRelation
from affine_lsp.polyhedral.sets.extremes import small_point
from affine_lsp.polyhedral.sets.points import Params

NamedCell = tuple[int | None, ...] | None  # None stands for what is not known.


@dataclass(frozen=True, slots=True)
class Instance:
    """Describes one run of an op. The cell is in the terms of the memref that the op names."""

    iteration: dict[str, int]
    cell: NamedCell
    symbols: dict[str, int]
    is_hypothetical: bool = False  # No run is known to give the symbols these values together.


@dataclass(frozen=True, slots=True)
class Witness:
    """Holds two runs of ops that together show a conflict."""

    source: Instance
    sink: Instance

    @property
    def first(self) -> dict[str, int]:
        return self.source.iteration

    @property
    def second(self) -> dict[str, int]:
        return self.sink.iteration


def instance_at(
    access: Access | None,
    counters: Iterable[Atom],
    event: Mapping[Atom, int],
    symbols: Mapping[Atom, int],
) -> Instance:
    """Names an event, which gives a value to each of the `counters` and to each lane."""
    known = {**symbols, **event}

    def evaluate(expr: Expr) -> int | None:
        return expr.substitute(lambda a: constant(known[a]) if a in known else None).as_constant

    cell = None
    if access and access.subscripts is not None:
        cell = tuple(map(evaluate, access.element_subscripts))
    iteration = {spelling_of(counter): event[counter] for counter in counters}
    return Instance(iteration, cell, {spelling_of(a): value for a, value in symbols.items()})


def _instance(
    relation: OpRelation, coordinates: list[int], values: dict[str, int], params: Params
) -> Instance:
    symbols = {params[name]: value for name, value in values.items() if name in params}
    event = dict(zip(relation.variables, coordinates))
    return instance_at(relation.access, relation.loops, event, symbols)


def instance_of(relation: OpRelation, events: isl.Set, params: Params) -> Instance:
    """Returns the first of some events of an access."""
    values, coordinates = small_point(events)
    return _instance(relation, coordinates, values, relation.params | params)


def witness_of(source: OpRelation, sink: OpRelation, pairs: isl.Map) -> Witness:
    """Returns the first of some pairs of events."""
    values, coordinates = small_point(pairs.wrap().flatten())
    params, size = source.params | sink.params, len(source.variables)
    return Witness(
        _instance(source, coordinates[:size], values, params),
        _instance(sink, coordinates[size:], values, params),
    )
