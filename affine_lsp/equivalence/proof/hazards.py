"""Checks that the second version is undefined only where the first is.

An op of the second version that may be undefined needs an excuse: an op of the first that is
undefined as well, and that its run is certain to come to. That is so if the conditions around the
first op hold too, and it stands after no more events than the second.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import in_order
from affine_lsp.equivalence.dataflow.sets import in_same_iterations, resized
from affine_lsp.equivalence.model.relations import function_of, points_of
from affine_lsp.equivalence.model.terms import (
    Apply,
    Branch,
    Domain,
    Index,
    Place,
    Read,
    Term,
    Write,
    digest_of,
)
from affine_lsp.equivalence.proof.claims import Claim, Mismatch, Side
from affine_lsp.equivalence.proof.induction import Prover
from affine_lsp.equivalence.proof.premises import Violation, before_any_event
from affine_lsp.ir.affine import Expr
from affine_lsp.polyhedral.budget import next_step

_MAX_GUESSES = 8
_MAX_EXCUSES = 64


def _all_pairs(first: Domain, second: Domain) -> isl.Map:
    return isl.Map.from_domain_and_range(points_of(first), points_of(second))


def _variables(domain: Domain) -> list[Expr]:
    cells = domain.last(domain.depth - len(domain.counters))
    return [*(counter.value for counter in domain.counters), *cells]


def _indices_in_step(first: Term, second: Term) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """Returns the indices that stand in the same places of two terms, as far as those are alike."""
    found, pending, seen = list[tuple[Expr, Expr]](), [(first, second)], set[tuple[Term, Term]]()
    while pending:
        left, right = pair = pending.pop()
        if pair in seen:
            continue
        seen.add(pair)
        if isinstance(left, Index) and isinstance(right, Index):
            found.append((left.expr, right.expr))
        elif isinstance(left, Read) and isinstance(right, Read):
            found += zip(left.cells[left.buffer.depth :], right.cells[right.buffer.depth :])
        elif isinstance(left, Apply) and isinstance(right, Apply):
            pending += zip(left.operands, right.operands)
    return tuple(left for left, _ in found), tuple(right for _, right in found)


def _with_equal_indices(first: Side, second: Side) -> isl.Map:
    """Returns the pairs of iterations in which two terms have the same indices."""
    lefts, rights = _indices_in_step(first.term, second.term)
    left, right = function_of(lefts, first.domain.depth), function_of(rights, second.domain.depth)
    return left.apply_range(right.reverse()) & _all_pairs(first.domain, second.domain)


class Hazards:
    """Needs a prover that has shown the two histories of events equal."""

    def __init__(self, prover: Prover) -> None:
        self._prover, self._premises = prover, prover.premises
        first = prover.flows[0].program
        events = first.writes.get(first.history, ())
        self._events_by_number = {prover.numbering.of_write(each): each for each in events}
        self._conditions: dict[tuple[Branch, Branch], isl.Map] = {}

    def _equal_events(self, event: Write) -> Iterator[tuple[Write, isl.Map]]:
        """Yields the events of the first version that end an equal history, with their pairs."""
        established, numbering = self._prover.established, self._prover.numbering
        for twin in established.events.get(event, ()):
            key = twin.value, twin.domain, event.value, event.domain
            if key in established.claims:
                yield twin, established.claims[key]
        if twin_by_number := self._events_by_number.get(numbering.of_write(event)):
            yield twin_by_number, points_of(event.domain).identity()

    def _no_later(self, first: Place, second: Place, exactly: bool = False) -> isl.Map:
        """Returns the pairs of iterations in which the first has no more events behind it."""
        flows = self._prover.flows
        at_once = before_any_event(flows[0], first)
        pairs = isl.Map.from_domain_and_range(at_once, points_of(second.domain))
        if not flows[0].program.events:
            return pairs
        earlier = [each for each in flows[0].sources(first.history) if each.write]
        for source in flows[1].sources(second.history):
            for twin, equal in self._equal_events(source.write) if source.write else ():
                for own in earlier:
                    assert own.write
                    if exactly and own.write is not twin:
                        continue
                    events = equal if exactly else in_order(own.write, twin).apply_range(equal)
                    pairs |= own.function.apply_range(events).apply_range(source.function.reverse())
                    next_step()
        return pairs

    def _guesses(self, first: Domain, second: Domain) -> Iterator[isl.Map]:
        """Yields the pairs of iterations whose inner, or whose outer, variables agree."""
        values = _variables(first), _variables(second)
        size = min(map(len, values))
        choices = [[own[len(own) - size :] for own in values], [own[:size] for own in values]]
        for choice in choices[: 1 + (len(values[0]) != len(values[1]))]:
            a, b = (
                function_of(tuple(e), domain.depth) for e, domain in zip(choice, (first, second))
            )
            yield a.apply_range(b.reverse()) & _all_pairs(first, second)

    def _are_equal(self, left: Side, right: Side, pairs: isl.Map) -> bool:
        pairs = pairs.intersect_params(self._prover.context)
        with suppress(Mismatch):
            self._prover.settle([Claim(left, right, pairs, None, "")])
            return True
        return False

    def _known_equal(self, left: Side, right: Side) -> isl.Map:
        """Returns the pairs of iterations in which the proof has shown the terms equal."""
        everything = _all_pairs(left.domain, right.domain)
        if digest_of(left.term) and digest_of(left.term) == digest_of(right.term):
            return everything
        twins = self._prover.established.twins.get(right.term, ())
        known = (
            resized(p, left.domain.depth, right.domain.depth) for t, p in twins if t is left.term
        )
        pairs = reduce(isl.Map.union, known, isl.Map.empty(everything.get_space()))
        numbers = {self._prover.numbering.of(side.term) for side in (left, right)}
        if len(numbers) == 1 and left.domain.depth == right.domain.depth:
            pairs |= in_same_iterations(everything, left.domain.depth)
        return pairs & everything

    def _equal_conditions(self, first: Branch, second: Branch) -> isl.Map:
        if (first, second) not in self._conditions:
            sides = Side(first.condition, first.domain), Side(second.condition, second.domain)
            pairs = self._known_equal(*sides)
            for guess in self._guesses(first.domain, second.domain):
                if not guess.is_subset(pairs) and self._are_equal(*sides, guess):
                    pairs |= guess
            self._conditions[first, second] = pairs
        return self._conditions[first, second]

    def _covered(self, first: Place, second: Place, pairs: isl.Map) -> isl.Set:
        """Returns the iterations of the second place that imply a run of their pair."""
        if len(first.guard) > len(second.guard):
            return isl.Set.empty(pairs.range().get_space())
        pairs &= self._no_later(first, second)
        for branch in () if pairs.is_empty() else first.guard:
            alike = (each for each in second.guard if each.is_taken == branch.is_taken)
            depths = first.domain.depth, second.domain.depth
            equal = [resized(self._equal_conditions(branch, each), *depths) for each in alike]
            pairs &= reduce(isl.Map.union, equal, isl.Map.empty(pairs.get_space()))
        next_step()
        return pairs.range()

    def _unexcused(self, place: Place, points: isl.Set, misuse: object = None) -> isl.Set:
        """Removes the iterations for which the first version has broken a requirement by then."""
        points = points.intersect_params(self._premises.remainder(points.params()))
        violations = [
            each
            for each in self._premises.violations
            if each.requirement.misuse.is_assumed_absent or each.requirement.misuse is misuse
        ]
        # Those of a like op are tried first.
        violations.sort(key=lambda each: each.requirement.place.op.name != place.op.name)
        useful = 0
        for violation in violations:
            if points.is_empty() or useful > _MAX_EXCUSES:
                break
            pairs = isl.Map.from_domain_and_range(violation.points, points)
            if not pairs.is_empty():
                covered = self._covered(violation.requirement.place, place, pairs)
                useful += not covered.is_empty()
                rest = points.subtract(covered).coalesce()
                points = (
                    rest
                    if rest.n_basic_set() <= max(_MAX_GUESSES, points.n_basic_set())
                    else points
                )
            next_step()
        return points.intersect_params(self._premises.remainder(points.params()))

    def unexcused(self, violation: Violation) -> isl.Set:
        requirement = violation.requirement
        return self._unexcused(requirement.place, violation.points, requirement.misuse)

    def _twins(self, term: Apply, place: Place) -> Iterator[tuple[Place, isl.Map]]:
        """Yields runs of an op of the first version on equal operands: known ones, then guesses."""
        own, numbering = Side(term, place.domain), self._prover.numbering
        alike = [t for t in self._prover.flows[0].program.traps if t.operation == term.operation]
        matched = {twin for twin, _ in self._prover.established.twins.get(term, ())}
        for twin in alike:
            if twin.trap and (twin in matched or numbering.of(twin) == numbering.of(term)):
                yield twin.trap, self._known_equal(Side(twin, twin.trap.domain), own)
        others = [t for t in self._prover.flows[1].program.traps if t.operation == term.operation]
        rank = others.index(term)
        for _, twin in sorted(enumerate(alike), key=lambda each: abs(each[0] - rank))[
            :_MAX_GUESSES
        ]:
            assert twin.trap
            for pairs in (
                _with_equal_indices(Side(twin, twin.trap.domain), own),
                *self._guesses(twin.trap.domain, place.domain),
                self._no_later(twin.trap, place, exactly=True),
            ):
                if not pairs.is_empty() and self._are_equal(
                    Side(twin, twin.trap.domain), own, pairs
                ):
                    yield twin.trap, pairs.intersect_params(self._prover.context)

    def unmatched(self, term: Apply) -> isl.Set:
        """Returns the iterations in which an op that may trap has no excuse."""
        assert term.trap
        rest = points_of(term.trap.domain).intersect_params(self._prover.context)
        for twin, pairs in () if rest.is_empty() else self._twins(term, term.trap):
            rest = rest.subtract(self._covered(twin, term.trap, pairs)).coalesce()
            if rest.is_empty():
                return rest
        return self._unexcused(term.trap, rest)
