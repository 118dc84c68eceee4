"""Checks that the second version runs an op that may trap only where the first does."""

from collections.abc import Iterator
from functools import reduce

import islpy as isl

from affine_lsp.equivalence.model.terms import Apply, Trap
from affine_lsp.equivalence.proof.induction import Prover
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.points import function_of

_MAX_GUESSES = 8


def _pairings(prover: Prover, twin: Trap, trap: Trap) -> Iterator[isl.Map]:
    """Guesses at which iterations correspond.

    They are those whose inner, or outer, variables agree, or else those after the same calls.
    """
    old, new = twin.domain, trap.domain
    values = [[each.value for each in domain.counters] for domain in (old, new)]
    size = min(map(len, values))
    choices = [[own[len(own) - size :] for own in values], [own[:size] for own in values]]
    for choice in choices[: 1 + (len(values[0]) != len(values[1]))]:
        first, second = (
            function_of(tuple(exprs), domain.depth).intersect_domain(flow.points(domain))
            for exprs, domain, flow in zip(choice, (old, new), prover.flows)
        )
        yield first.apply_range(second.reverse()).intersect_params(prover.context)
    if (pairs := prover.same_sources(twin.history, trap.history)) is not None:
        yield pairs


def _guessed(prover: Prover, term: Apply) -> Iterator[isl.Set]:
    """Iterations of the term that equal some of the first version's, though no output needs it."""
    assert term.trap
    twins = [each for each in prover.flows[0].program.traps if each.operation == term.operation]
    for twin in twins[:_MAX_GUESSES]:
        assert twin.trap
        for pairs in _pairings(prover, twin.trap, term.trap):
            if prover.anew().proves_equal(twin, term, pairs):
                yield pairs.range()


def unmatched_trap(prover: Prover) -> Apply | None:
    """For a prover that has succeeded."""
    flow = prover.flows[1]
    for term in flow.program.traps:
        assert term.trap
        rest = flow.points(term.trap.domain).intersect_params(prover.context)
        rest = reduce(isl.Set.subtract, prover.matched_traps.get(term, ()), rest)
        guesses = _guessed(prover, term)
        while not rest.is_empty():
            if (matched := next(guesses, None)) is None:
                return term
            rest = rest.subtract(matched)
        next_step()
    return None
