"""Chooses small inputs on which to run two versions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import islpy as isl

from affine_lsp.equivalence.dataflow.compiling import UnknownParameter
from affine_lsp.equivalence.dataflow.evaluation import Evaluator
from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.inputs import Instance
from affine_lsp.equivalence.dataflow.sets import (
    nearest_parameters,
    parameters_of,
    with_parameters,
)
from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.terms import Apply, Builtin, Index, Term
from affine_lsp.equivalence.running.history import is_division
from affine_lsp.ir.types import BOOLEAN, Scalar

_SIZES = (5, 2, 9, 0, 6, 3, 1, 7, 4, 13)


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


def _zero_divisions(evaluator: Evaluator, flows: Sequence[Flow]) -> list[Apply]:
    """Those whose operands the inputs alone decide."""
    traps = (term for flow in flows for term in flow.program.traps if term.digest)
    zeros = []
    for term in filter(is_division, traps):
        with suppress(UnknownParameter):
            zeros += [term] * (evaluator.value(term.operands[-1], ()) == 0)
    return zeros


def _realized(
    wish: Mapping[str, int], flows: Sequence[Flow], parameters: Parameters, seed: int
) -> Instance | None:
    """Inputs that give the parameters about these values."""
    arguments = {name: value for name, value in wish.items() if name in parameters.names}
    for name, term in parameters.derived.items():
        for argument in _arguments_in(term, parameters):
            arguments.setdefault(argument, wish[name])
    values = dict(arguments)
    instance = Instance(values, arguments, seed, is_tame=seed % 2 == 1)
    evaluator = Evaluator(flows[0], instance)
    zeros = _zero_divisions(evaluator, flows)
    for term in zeros:
        evaluator.assume(term, 0)
    for name, term in parameters.derived.items():
        if (value := evaluator.value(term, ())) is None:
            return None
        values[name] = abs(int(value)) if term.operation.type == BOOLEAN else int(value)
    return replace(instance, has_zero_divisor=bool(zeros and parameters.derived))


def instances(
    suspect: isl.Set, flows: Sequence[Flow], parameters: Parameters, context: isl.Set
) -> Iterator[Instance]:
    """First for the least parameters in the suspect set, then for other small ones.

    All keep the first version within its bounds.
    """
    used, tried = [name for flow in flows for name in sorted(map(str, flow.program.parameters))], []
    divisions = filter(is_division, flows[1].program.traps)
    divisors = [name for term in divisions for name in _arguments_in(term.operands[-1], parameters)]
    targets = [(suspect.params() & context, size) for size in (0, _SIZES[0])]
    for turn, (points, size) in enumerate((*targets, *((context, size) for size in _SIZES))):
        if points.is_empty():
            continue
        wish = dict.fromkeys([*parameters.in_use, *parameters.derived], size)
        flags = (name for name, t in parameters.derived.items() if t.operation.type == BOOLEAN)
        wish |= {name: (turn >> k) % 2 for k, name in enumerate(flags)}
        wish |= nearest_parameters(points, wish, size)
        key = [wish.get(name) for name in (*used, *parameters_of(suspect.drop_unused_params()))]
        if key in tried:
            continue
        tried.append(key)
        wishes = [(wish, 2 * turn), (wish, 2 * turn + 1)]
        if size == 0 and divisors:  # A division that left a loop now runs where the loop is empty.
            wishes.insert(0, (dict.fromkeys(divisors, 0) | wish, 2 * turn))
        for each, seed in wishes:
            instance = _realized(each, flows, parameters, seed)
            if instance and not with_parameters(context, instance.parameters).is_empty():
                yield instance
