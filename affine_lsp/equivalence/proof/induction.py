"""Proves that two programs give equal outputs, by induction over their dataflow.

A claim says that two terms are equal in each of some pairs of iterations. It holds if the terms
apply one operation and the claims about their operands hold; a read stands for its sources. Since
every source runs before its read, a set of claims that needs no claim outside itself is true.

A recurrence would lead to one claim for each iteration. So claims are widened to their affine hull,
after Verdoolaege, Janssens and Bruynooghe, "Equivalence checking of static affine programs using
widening to handle recurrences" (2012). Widening only adds to what is then proved: too much of it
can lose a proof, and never gives a wrong one.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import resized
from affine_lsp.equivalence.model.arithmetic import (
    are_same,
    is_commutative,
    is_integer,
    may_be_poison,
)
from affine_lsp.equivalence.model.integers import expr_of
from affine_lsp.equivalence.model.piecewise import is_affine, where_true
from affine_lsp.equivalence.model.relations import points_of, where
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Builtin,
    Constant,
    Every,
    Index,
    Operation,
    Read,
    Term,
    Write,
    digest_of,
    type_of,
)
from affine_lsp.equivalence.proof.claims import (
    Claim,
    Key,
    Mismatch,
    Side,
    Widening,
    is_copy,
    key_of,
)
from affine_lsp.equivalence.proof.extremes import as_extreme
from affine_lsp.equivalence.proof.folding import Folding
from affine_lsp.equivalence.proof.numbering import Numbering
from affine_lsp.equivalence.proof.pairing import Outlines, Sampler
from affine_lsp.equivalence.proof.polynomials import Algebra, is_regroupable
from affine_lsp.equivalence.proof.premises import Premises
from affine_lsp.equivalence.proof.sums import summands_to_match
from affine_lsp.equivalence.proof.values import Formulas, Numbers, are_equal_numbers, unequal
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import universe

_LAST = 2**60
_Goal = tuple[Term, Term, isl.Map]


@dataclass(frozen=True)
class Strategy:
    widens_at_once: bool = True  # Otherwise it widens only a claim that has led to itself.
    prunes: bool = False  # It drops each claim that matters only where the first is undefined.
    samples: bool = False  # It follows the operands of commutative ops back, to pair them.
    folds: bool = False
    regroups: bool = False  # It multiplies out integer terms.
    reorders: bool = False  # It takes integer reductions in any order.
    fills: bool = False  # Any value may replace one that the first version loads before any store.


@dataclass
class Established:
    """Holds what has been shown, or will have been once no claim is pending."""

    claims: dict[Key, isl.Map] = field(default_factory=dict)
    # Each term of the second version that may trap, or is a condition, has those that it equals.
    twins: dict[Term, tuple[tuple[Term, isl.Map], ...]] = field(default_factory=dict)
    # Each event has those that it is claimed to match.
    events: dict[Write, tuple[Write, ...]] = field(default_factory=dict)
    assumes_return: bool = False  # Some of it holds only if the first version returns.

    def copy(self) -> Established:
        return replace(
            self, claims=dict(self.claims), twins=dict(self.twins), events=dict(self.events)
        )


def with_cells(pairs: isl.Map, rank: int) -> isl.Map:
    """Adds dimensions that are equal on both sides."""
    left, right = pairs.dim(IN), pairs.dim(OUT)
    pairs = pairs.add_dims(IN, rank).add_dims(OUT, rank)
    for k in range(rank):
        pairs = pairs.equate(IN, left + k, OUT, right + k)
    return pairs


class Prover:
    def __init__(
        self, flows: tuple[Flow, Flow], premises: Premises, numbering: Numbering, strategy: Strategy
    ) -> None:
        self.flows, self.premises, self.numbering = flows, premises, numbering
        self._parameters, self._strategy = premises.parameters, strategy
        self.context = premises.context(flows[0].program.parameters | flows[1].program.parameters)
        self.established = Established()
        self.met: set[Operation] = set()  # These tell which other strategies are worth trying.
        self.has_met_unwritten = False
        self._may_assume_return = False
        self._pending: list[tuple[int, int, Claim]] = []
        self._serials = count()
        self._widening, self._outlines = Widening(), Outlines()
        self._as_extreme = cache(as_extreme)  # Claims are kept by their terms.
        self._sampler = Sampler(flows, premises.parameters)

    @cached_property
    def _foldings(self) -> tuple[Folding, Folding]:
        return Folding(self.flows[0], is_second=False), Folding(self.flows[1], is_second=True)

    @cached_property
    def _numbers(self) -> tuple[Numbers, Numbers]:
        return Numbers(self.flows[0]), Numbers(self.flows[1])

    def settle(self, claims: Sequence[Claim], has_returned: bool = False) -> None:
        """Proves the claims, or raises `Mismatch` and leaves what was established as it was."""
        earlier, self._may_assume_return = self.established.copy(), has_returned
        try:
            for claim in claims:
                self._check(claim)
            while self._pending:
                claim = heapq.heappop(self._pending)[2]
                is_latest = self.established.claims[claim.key] is claim.pairs
                if is_latest or not self._widens_at_once(claim.left, claim.right):
                    self._check(claim)
        except Mismatch:
            self.established, self._pending = earlier, []
            raise

    def _needs_no_proof(self, pairs: isl.Map) -> bool:
        """Tells whether the pairs arise only for parameters that the premises rule out."""
        values = self.premises.remainder(pairs.params())
        if values.is_empty():
            return True
        if not self._may_assume_return or not self.premises.late:
            return False
        is_excused = self.premises.remainder(values, has_returned=True).is_empty()
        self.established.assumes_return |= is_excused
        return is_excused

    def _require(self, left: Side, right: Side, pairs: isl.Map, parent: Claim) -> None:
        key, established = key_of(left, right), self.established
        if not _leads_on(left.term) and not _leads_on(right.term):
            return self._check(Claim(left, right, pairs, parent, parent.output))
        known = established.claims.get(key)
        if known is not None and pairs.is_subset(known):
            return None
        next_step()
        is_suspect = self._strategy.prunes or _clash(left.term, right.term)
        if (
            is_suspect
            and (self.premises.early or self.premises.late)
            and self._needs_no_proof(pairs)
        ):
            return None
        if self._widens_at_once(left, right):
            pairs = self._widened(pairs if known is None else pairs | known, left, right)
            established.claims[key] = pairs
        else:
            earlier = parent.earlier(key, only_copies=is_copy(left, right))
            pairs = (
                self._widened(pairs | earlier.pairs, left, right) if earlier else pairs.coalesce()
            )
            established.claims[key] = pairs if known is None else (pairs | known).coalesce()
        if known is None and left.write and right.write:
            self._note_events(left.write, right.write)
        lateness = sum(side.write.position if side.write else _LAST for side in (left, right))
        claim = Claim(left, right, pairs, parent, parent.output)
        return heapq.heappush(self._pending, (-lateness, next(self._serials), claim))

    def _widens_at_once(self, left: Side, right: Side) -> bool:
        """The pairs of a copy are often not affine, as where a loop ends in a partial tile."""
        return self._strategy.widens_at_once and not is_copy(left, right)

    def _note_events(self, left: Write, right: Write) -> None:
        if right.buffer is self.flows[1].program.history:
            self.established.events[right] = (*self.established.events.get(right, ()), left)

    def _widened(self, pairs: isl.Map, left: Side, right: Side) -> isl.Map:
        return self._widening.widened(pairs, left, right).intersect_params(self.context)

    def _sources(self, term: Term, side: Side, k: int) -> Iterator[tuple[Side, isl.Map | None]]:
        if not isinstance(term, Read):
            yield side if term is side.term else Side(term, side.domain, side.write), None
            return
        for source in self.flows[k].sources(term):
            yield Side(source.term, source.domain, source.write, term), source.function

    def _follow(self, claim: Claim, left: Term, right: Term, pairs: isl.Map) -> None:
        first_domain = left.domain if isinstance(left, Read) else claim.left.domain
        second_domain = right.domain if isinstance(right, Read) else claim.right.domain
        pairs = resized(pairs, first_domain.depth, second_domain.depth)
        rights = list(self._sources(right, claim.right, 1))
        for first, backwards in self._sources(left, claim.left, 0):
            half = pairs if backwards is None else pairs.apply_domain(backwards)
            for second, function in () if half.is_empty() else rights:
                whole = half if function is None else half.apply_range(function)
                if not whole.is_empty():
                    self._require(first, second, whole, claim)
            next_step()

    def _check(self, claim: Claim) -> None:
        pending: list[_Goal] = [(claim.left.term, claim.right.term, claim.pairs)]
        seen: dict[tuple[Term, Term, int], isl.Map] = {}
        while pending:
            left, right, pairs = pending.pop()
            if (left, right, id(pairs)) not in seen:
                seen[left, right, id(pairs)] = pairs
                pending += self._subgoals(claim, left, right, pairs)

    def _subgoals(self, claim: Claim, left: Term, right: Term, pairs: isl.Map) -> list[_Goal]:
        """Returns what else has to hold within the claim for two of its terms to be equal."""
        strategy = self._strategy
        if (label := digest_of(left)) and label == digest_of(right):
            return []
        if self.numbering.of(left) == self.numbering.of(right) and _are_same_iterations(pairs):
            return []
        if _is_unwritten(left, claim.left) and not _is_applied(right, Builtin.UNDEFINED):
            self.has_met_unwritten = True
            if strategy.fills and not may_be_poison(right):
                return []
        if (goals := self._by_cases(left, right, pairs)) is not None:
            return goals
        if isinstance(left, Read) or isinstance(right, Read):
            self._follow(claim, left, right, pairs)
            return []
        if _is_applied(left, Builtin.UNORDERED) and not _is_applied(right, Builtin.UNORDERED):
            assert isinstance(left, Apply)
            return [(left.operands[0], right, pairs)]  # The second version picks one of the orders.
        if _has_formula(left) and _has_formula(right):
            differing = unequal(pairs, expr_of(left), expr_of(right))
            next_step()
            if not differing.is_empty() and not self._needs_no_proof(differing):
                raise Mismatch(claim, left, right, differing)
            return []
        extremes = self._as_extreme(left), self._as_extreme(right)
        self.met.update(each.operation for each in extremes if isinstance(each, Apply))
        if strategy.folds and (goals := self._folded(left, right, pairs)):
            return goals
        if (goals := self._by_algebra(claim, left, right, pairs)) is not None:
            return goals
        if (operands := self._operands(left, right, pairs)) is not None:
            return [(a, b, pairs) for a, b in operands]
        if (inner := (_uncast(extremes[0]), _uncast(extremes[1]))) != (left, right):
            return [(*inner, pairs)]
        self._compare_leaves(claim, left, right, pairs)
        return []

    def _by_cases(self, left: Term, right: Term, pairs: isl.Map) -> list[_Goal] | None:
        """Splits the pairs at a `select` whose condition is affine."""
        for kind, term, other in ((IN, left, right), (OUT, right, left)):
            if not isinstance(term, Apply) or term.operation.name != SELECT:
                continue
            condition, *arms = term.operands
            if not isinstance(condition, Index) and _has_data_condition(other):
                continue
            if not is_integer(term.operation.type) and self._as_extreme(term) is not term:
                continue
            if (expr := self._parameters.affine(expr_of(condition))) is None:
                continue
            points = where(universe(pairs.dim(kind)), where_true(expr))
            taken = pairs.intersect_domain(points) if kind == IN else pairs.intersect_range(points)
            parts = [taken, pairs.subtract(taken)]
            outcomes = [(arm, part) for arm, part in zip(arms, parts) if not part.is_empty()]
            next_step()
            if len(outcomes) == 1:
                outcomes = [(outcomes[0][0], pairs)]
            return [
                (arm, right, part) if kind == IN else (left, arm, part) for arm, part in outcomes
            ]
        return None

    def _folded(self, left: Term, right: Term, pairs: isl.Map) -> list[_Goal]:
        """Splits off the pairs in which one side is simpler, if there are any."""
        for k, term in enumerate((left, right)):
            for points, simpler in self._foldings[k].simpler(term, pairs.dim((IN, OUT)[k])):
                part = pairs.intersect_range(points) if k else pairs.intersect_domain(points)
                next_step()
                if not part.is_empty():
                    rest = pairs.subtract(part)
                    own = (left, simpler, part) if k else (simpler, right, part)
                    return [own] if rest.is_empty() else [own, (left, right, rest)]
        return []

    def _by_algebra(
        self, claim: Claim, left: Term, right: Term, pairs: isl.Map
    ) -> list[_Goal] | None:
        plain = self._as_extreme(left), self._as_extreme(right)
        if not any(map(is_regroupable, plain)):
            return None
        if self._strategy.reorders:
            roots = claim.left._replace(term=left), claim.right._replace(term=right)
            if (summands := summands_to_match(self.flows, roots, pairs)) is not None:
                for first, second, own in summands:
                    self._require(first, second, own, claim)
                return []
        if not self._strategy.regroups or pairs.is_empty():
            return None
        leaves = Algebra(self._sampler, self._parameters).leaves_to_match(*plain, pairs)
        return None if leaves is None else [(a, b, pairs) for a, b in leaves]

    def _operands(self, left: Term, right: Term, pairs: isl.Map) -> list[tuple[Term, Term]] | None:
        """Returns the operands that have to be equal, or None if the terms are not alike."""
        if not isinstance(left, Apply) or not isinstance(right, Apply):
            return None
        if not _refines(left.operation, right.operation) or len(left.operands) != len(
            right.operands
        ):
            return None
        operands = right.operands
        if len(operands) == 2 and is_commutative(left.operation):
            if self._strategy.samples and not pairs.is_empty():
                is_swapped = self._sampler.looks_swapped(left, right, pairs)
            else:
                is_swapped = self._outlines.looks_swapped(left, right)
            operands = operands[::-1] if is_swapped else operands
        if left.trap and right.trap:
            self._note_twins(left, right, pairs)
        elif left.operation.name == SELECT:
            self._note_twins(left.operands[0], operands[0], pairs)
        return list(zip(left.operands, operands))

    def _note_twins(self, left: Term, right: Term, pairs: isl.Map) -> None:
        twins = self.established.twins
        twins[right] = (*twins.get(right, ()), (left, pairs))

    def _compare_leaves(self, claim: Claim, left: Term, right: Term, pairs: isl.Map) -> None:
        if isinstance(left, Every) and isinstance(right, Every) and left.rank == right.rank:
            outer = resized(pairs, *(every.domain.depth - every.rank for every in (left, right)))
            cells = with_cells(outer, left.rank).intersect_domain(points_of(left.domain))
            sides = Side(left.body, left.domain), Side(right.body, right.domain)
            return self._check(Claim(*sides, cells, claim, claim.output))
        if isinstance(left, Constant) and isinstance(right, Constant):
            if left.type == right.type and are_same(left.value, right.value):
                return None
        elif isinstance(left, Index | Apply) and isinstance(right, Index | Apply):
            pairs = self._unequal_integers(left, right, pairs)
        next_step()
        if pairs.is_empty() or self._needs_no_proof(pairs):
            return None
        if not are_equal_numbers(self._numbers, left, right, pairs):
            raise Mismatch(claim, left, right, pairs)
        return None

    def _unequal_integers(self, left: Term, right: Term, pairs: isl.Map) -> isl.Map:
        """Removes the pairs in which both are integers with one known value."""
        if not all(isinstance(each, Index) or is_integer(type_of(each)) for each in (left, right)):
            return pairs
        first = Formulas(self.flows[0], self._parameters).function(left, pairs.domain())
        if first is None:
            return pairs
        second = Formulas(self.flows[1], self._parameters).function(right, pairs.range())
        return pairs if second is None else pairs.subtract(first.apply_range(second.reverse()))


def _are_same_iterations(pairs: isl.Map) -> bool:
    return pairs.dim(IN) == pairs.dim(OUT) and pairs.is_identity()


def _is_applied(term: Term, name: str) -> bool:
    return isinstance(term, Apply) and term.operation.name == name


def _is_unwritten(term: Term, side: Side) -> bool:
    """Tells whether the term is what a load finds in a new buffer."""
    load = side.read.op if side.read and side.write is None and term is side.term else None
    is_load = load is not None and effect_of(load) is Effect.LOAD
    return is_load and _is_applied(term, Builtin.UNDEFINED)


def _uncast(term: Term) -> Term:
    """Returns the operand of a cast that keeps the signed value of an integer."""
    if isinstance(term, Apply) and len(term.operands) == 1 and not term.operation.flags:
        (operand,) = term.operands
        return operand if term.expr == expr_of(operand) else term
    return term


def _has_data_condition(term: Term) -> bool:
    return (
        isinstance(term, Apply)
        and _is_applied(term, SELECT)
        and not isinstance(term.operands[0], Index)
    )


def _has_formula(term: Term) -> bool:
    return isinstance(term, Index | Apply) and is_affine(expr_of(term))


def _refines(first: Operation, second: Operation) -> bool:
    """Tells whether the second gives what the first does, wherever that is not poison."""
    if first == second or first.name == second.name == SELECT:
        return True
    if first.name in (Builtin.OPAQUE, Builtin.OUTCOME) and None in (first.type, second.type):
        # The type of an unknown op's result is known only where one of its users spells it.
        return replace(first, type=None) == replace(second, type=None)
    promises = [
        {(name, word) for name, words in each.flags for word in words.split(",")}
        for each in (first, second)
    ]
    dropped = {name for name, _ in promises[0] - promises[1]}
    is_weaker = promises[1] <= promises[0] and dropped <= {"overflow", "exact", "nneg"}
    return is_weaker and replace(first, flags=()) == replace(second, flags=())


def _clash(left: Term, right: Term) -> bool:
    """Tells whether the terms are plainly unlike."""
    if isinstance(left, Read) or isinstance(right, Read):
        return False
    if isinstance(left, Apply) and isinstance(right, Apply):
        return left.operation != right.operation
    return type(left) is not type(right)


def _leads_on(term: Term) -> bool:
    """Returns False only for some terms that lead to no further claim."""
    if isinstance(term, Apply):
        is_event = term.operation.name == Builtin.OPAQUE
        return is_event or not all(isinstance(each, Constant | Index) for each in term.operands)
    return isinstance(term, Read | Every)
