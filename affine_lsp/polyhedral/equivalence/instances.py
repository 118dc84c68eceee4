"""Chooses small inputs on which to run two versions."""

from collections.abc import Iterator, Mapping

import islpy as isl

from affine_lsp.ir.types import BOOLEAN, Scalar
from affine_lsp.polyhedral.equivalence.evaluation import Evaluator, Instance, UnknownParameter
from affine_lsp.polyhedral.equivalence.flow import Flow
from affine_lsp.polyhedral.equivalence.indices import Parameters
from affine_lsp.polyhedral.equivalence.sets import nearest_parameters, with_parameters
from affine_lsp.polyhedral.equivalence.terms import Apply, Builtin, Index, Term

_SIZES = (5, 2, 9)


def _arguments_in(term: Term, parameters: Parameters) -> Iterator[str]:
    pending, seen = [term], set[Term]()
    while pending:
        if (term := pending.pop()) in seen:
            continue
        seen.add(term)
        if isinstance(term, Index):
            names = list(map(str, term.expr.variables()))
            pending += (parameters.derived[name] for name in names if name in parameters.derived)
            yield from (name for name in names if name not in parameters.derived)
        elif isinstance(term, Apply):
            pending += term.operands
            kind = term.operation.type
            if term.operation.name == Builtin.ARGUMENT and isinstance(kind, Scalar):
                yield from () if kind.is_float else term.operation.attributes


def _realized(
    wish: Mapping[str, int], flow: Flow, parameters: Parameters, context: isl.Set, seed: int
) -> Instance | None:
    """Inputs that give the parameters about these values, if they keep the program defined."""
    arguments = {name: value for name, value in wish.items() if name in parameters.names}
    for name, term in parameters.derived.items():
        for argument in _arguments_in(term, parameters):
            arguments.setdefault(argument, wish[name])
    values = dict(arguments)
    evaluator = Evaluator(flow, Instance(values, arguments, seed, is_tame=seed % 2 == 1))
    for name, term in parameters.derived.items():
        try:
            value = evaluator.value(term, ())
        except UnknownParameter:
            return None
        if value is None:
            return None
        values[name] = abs(int(value)) if term.operation.type == BOOLEAN else int(value)
    return None if with_parameters(context, values).is_empty() else evaluator.instance


def instances(
    suspect: isl.Set, flow: Flow, parameters: Parameters, context: isl.Set
) -> Iterator[Instance]:
    """First for the least parameters in the suspect set, then for some usual ones."""
    wishes: list[dict[str, int]] = []
    targets = [(suspect.params() & context, size) for size in (0, *_SIZES[:1])]
    for points, size in (*targets, *((context, size) for size in _SIZES), (context, 0)):
        if points.is_empty():
            continue
        wish = dict.fromkeys([*parameters.in_use, *parameters.derived], size)
        wish |= nearest_parameters(points, {}, size)
        if wish not in wishes:
            wishes.append(wish)
            for seed in range(2 * len(wishes), 2 * len(wishes) + 2):
                if instance := _realized(wish, flow, parameters, context, seed):
                    yield instance
