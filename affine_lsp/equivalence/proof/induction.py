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
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count, product
from typing import NamedTuple

import islpy as isl

from affine_lsp.equivalence.dataflow.compiling import UnknownParameter
from affine_lsp.equivalence.dataflow.evaluation import Evaluator
from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.inputs import Instance
from affine_lsp.equivalence.dataflow.sets import few_points, where
from affine_lsp.equivalence.model.arithmetic import are_same
from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.program import Output
from affine_lsp.equivalence.model.terms import (
    Apply,
    Constant,
    Domain,
    Every,
    Index,
    Read,
    Term,
    Write,
    subterms,
)
from affine_lsp.equivalence.proof.folding import Folding
from affine_lsp.equivalence.proof.pairing import Sampler, looks_swapped
from affine_lsp.ir.affine import Division, Expr, variable
from affine_lsp.ir.op_table import COMMUTATIVE
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import function_of

_LAST = 2**60
_MAX_LIFTED = 4


@dataclass(frozen=True)
class Strategy:
    widens_at_once: bool  # or else only a claim that has led to itself
    samples: bool = False  # to pair the operands of commutative ops
    folds: bool = False


class Side(NamedTuple):
    term: Term
    domain: Domain
    write: Write | None = None  # that stores the term
    read: Read | None = None  # that led to it


@dataclass(frozen=True, eq=False)
class Claim:
    left: Side
    right: Side
    pairs: isl.Map
    parent: Claim | None
    output: str

    @property
    def key(self) -> tuple[object, ...]:
        return (*self.left[:2], *self.right[:2])


@dataclass(frozen=True)
class Mismatch:
    """Two terms inside those of a claim, which could not be shown equal in these pairs."""

    claim: Claim
    left: Term
    right: Term
    pairs: isl.Map


class _Lost(Exception):
    def __init__(self, mismatch: Mismatch) -> None:
        self.mismatch = mismatch


def _outer(pairs: isl.Map, left: int, right: int) -> isl.Map:
    """Keeps this many of each side's counters."""
    for kind, depth in ((IN, left), (OUT, right)):
        if extra := pairs.dim(kind) - depth:
            pairs = pairs.project_out(kind, depth, extra)
    return pairs


def _identity(side: Side) -> isl.Map:
    return function_of(side.domain.last(side.domain.depth), side.domain.depth)


def _with_cells(pairs: isl.Map, rank: int) -> isl.Map:
    left, right = pairs.dim(IN), pairs.dim(OUT)
    pairs = pairs.add_dims(IN, rank).add_dims(OUT, rank)
    for k in range(rank):
        pairs = pairs.equate(IN, left + k, OUT, right + k)
    return pairs


class Prover:
    def __init__(
        self, flows: tuple[Flow, Flow], parameters: Parameters, context: isl.Set, strategy: Strategy
    ) -> None:
        self.flows, self._parameters = flows, parameters
        self.context, self._strategy = context, strategy
        self._claimed: dict[tuple[object, ...], isl.Map] = {}
        self._pending: list[tuple[int, int, Claim]] = []
        self._liftings: dict[tuple[Term, Domain], isl.Map | None] = {}
        self._serials = count()
        self.matched_traps: dict[Apply, list[isl.Set]] = {}  # where the right ones have a match

    @cached_property
    def _foldings(self) -> tuple[Folding, Folding]:
        return Folding(self.flows[0]), Folding(self.flows[1])

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.flows, self._parameters)

    def anew(self) -> Prover:
        return Prover(self.flows, self._parameters, self.context, self._strategy)

    def prove(self, outputs: dict[str, tuple[Output, Output]]) -> Mismatch | None:
        nothing = isl.Map.from_domain_and_range(*[isl.Set.from_params(self.context)] * 2)
        claims = []
        for name, (old, new) in outputs.items():
            sides = Side(old.term, old.domain), Side(new.term, new.domain)
            claims.append(Claim(*sides, _with_cells(nothing, old.domain.depth), None, name))
        return self._settle(claims)

    def same_sources(self, left: Read, right: Read) -> isl.Map | None:
        """The pairs of iterations in which two reads of a scalar have been shown to agree."""
        found = []
        for first, second in product(self.flows[0].sources(left), self.flows[1].sources(right)):
            pairs = self._claimed.get((first.term, first.domain, second.term, second.domain))
            if first.write is second.write is None:
                found.append(first.function.apply_range(second.function.reverse()))
            elif pairs is not None:
                found.append(
                    first.function.apply_range(pairs).apply_range(second.function.reverse())
                )
            next_step()
        return reduce(isl.Map.union, found).intersect_params(self.context) if found else None

    def proves_equal(self, left: Apply, right: Apply, pairs: isl.Map) -> bool:
        """For two ops that may trap."""
        assert left.trap and right.trap
        sides = Side(left, left.trap.domain), Side(right, right.trap.domain)
        return self._settle([Claim(*sides, pairs, None, "")]) is None

    def _settle(self, claims: list[Claim]) -> Mismatch | None:
        try:
            for claim in claims:
                self._check(claim)
            while self._pending:
                claim = heapq.heappop(self._pending)[2]
                if not self._strategy.widens_at_once or self._claimed[claim.key] is claim.pairs:
                    self._check(claim)
        except _Lost as lost:
            return lost.mismatch
        return None

    def _lifting(self, side: Side) -> isl.Map | None:
        """Adds a dimension for each of the side's indices that has a division, if there are any.

        A remainder loop starts at `n - n mod 4`, so its pairs are affine only in such indices.
        """
        if (key := side[:2]) not in self._liftings:
            exprs = [counter.value for counter in side.domain.counters]
            for term in subterms([side.term]):
                exprs += term.cells if isinstance(term, Read) else ()
                exprs += [term.expr] if isinstance(term, Index) else ()
            atoms = (atom for expr in exprs for atom in expr.terms if isinstance(atom, Division))
            extra = tuple(map(variable, dict.fromkeys(atoms)))[:_MAX_LIFTED]
            depth = side.domain.depth
            lifting = function_of((*side.domain.last(depth), *extra), depth) if extra else None
            self._liftings[key] = lifting
        return self._liftings[key]

    def _hull(self, pairs: isl.Map, left: Side, right: Side) -> isl.Map:
        first, second = (self._lifting(side) for side in (left, right))
        if first is None and second is None:
            hull = isl.Map.from_basic_map(pairs.affine_hull())
        else:
            first, second = first or _identity(left), second or _identity(right)
            lifted = pairs.apply_domain(first).apply_range(second).affine_hull()
            hull = first.apply_range(lifted).apply_range(second.reverse())
        hull = hull.intersect_domain(self.flows[0].points(left.domain))
        hull = hull.intersect_range(self.flows[1].points(right.domain))
        return hull.intersect_params(self.context)

    def _require(self, left: Side, right: Side, pairs: isl.Map, parent: Claim) -> None:
        key = (*left[:2], *right[:2])
        if not _reads(left.term) and not _reads(right.term):
            return self._check(Claim(left, right, pairs, parent, parent.output))
        known = self._claimed.get(key)
        if known is not None and pairs.is_subset(known):
            return None
        next_step()
        if self._strategy.widens_at_once:
            pairs = self._claimed[key] = self._hull(pairs | known if known else pairs, left, right)
        else:
            earlier: Claim | None = parent
            while earlier and earlier.key != key:
                earlier = earlier.parent
            pairs = self._hull(pairs | earlier.pairs, left, right) if earlier else pairs.coalesce()
            self._claimed[key] = (pairs | known).coalesce() if known else pairs
        lateness = sum(side.write.position if side.write else _LAST for side in (left, right))
        claim = Claim(left, right, pairs, parent, parent.output)
        return heapq.heappush(self._pending, (-lateness, next(self._serials), claim))

    def _sources(self, term: Term, side: Side, k: int) -> Iterator[tuple[Side, isl.Map | None]]:
        if not isinstance(term, Read):
            yield side if term is side.term else Side(term, side.domain, side.write), None
            return
        for source in self.flows[k].sources(term):
            yield Side(source.term, source.domain, source.write, term), source.function

    def _follow(self, claim: Claim, left: Term, right: Term, pairs: isl.Map) -> None:
        depths = (
            (term if isinstance(term, Read) else side).domain.depth
            for term, side in ((left, claim.left), (right, claim.right))
        )
        pairs, rights = _outer(pairs, *depths), list(self._sources(right, claim.right, 1))
        for first, backwards in self._sources(left, claim.left, 0):
            half = pairs if backwards is None else pairs.apply_domain(backwards)
            for second, function in () if half.is_empty() else rights:
                whole = half if function is None else half.apply_range(function)
                if not whole.is_empty():
                    self._require(first, second, whole, claim)
            next_step()

    def _check(self, claim: Claim) -> None:
        pending, seen = [(claim.left.term, claim.right.term, claim.pairs)], set()
        while pending:
            left, right, pairs = pending.pop()
            if pairs is claim.pairs:
                if (left, right) in seen:
                    continue
                seen.add((left, right))
            if isinstance(left, Read) or isinstance(right, Read):
                self._follow(claim, left, right, pairs)
            elif self._strategy.folds and (parts := self._folded(left, right, pairs)):
                pending += parts
            elif (operands := self._operands(claim, left, right, pairs)) is not None:
                pending += ((a, b, pairs) for a, b in operands)
            else:
                self._compare_leaves(claim, left, right, pairs)

    def _folded(self, left: Term, right: Term, pairs: isl.Map) -> list[tuple[Term, Term, isl.Map]]:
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

    def _operands(
        self, claim: Claim, left: Term, right: Term, pairs: isl.Map
    ) -> list[tuple[Term, Term]] | None:
        """What has to be equal for two applications to be; None if they are not alike."""
        if not isinstance(left, Apply) or not isinstance(right, Apply):
            return None
        if left.operation != right.operation or len(left.operands) != len(right.operands):
            return None
        operands = right.operands
        if len(operands) == 2 and left.operation.name in COMMUTATIVE:
            if self._strategy.samples:
                is_swapped = self._sampler.looks_swapped(left, right, pairs)
            else:
                is_swapped = looks_swapped(left, right)
            operands = operands[::-1] if is_swapped else operands
        needed = list(zip(left.operands, operands))
        if left.trap and right.trap:
            matched = _outer(pairs, 0, right.trap.domain.depth).range()
            self.matched_traps.setdefault(right, []).append(matched)
            needed += [(left.trap.history, right.trap.history), (left.trap.guard, right.trap.guard)]
        return needed

    def _compare_leaves(self, claim: Claim, left: Term, right: Term, pairs: isl.Map) -> None:
        if isinstance(left, Every) and isinstance(right, Every) and left.rank == right.rank:
            depths = (every.domain.depth - every.rank for every in (left, right))
            sides = Side(left.body, left.domain), Side(right.body, right.domain)
            cells = _with_cells(_outer(pairs, *depths), left.rank)
            return self._check(Claim(*sides, cells, claim, claim.output))
        if isinstance(left, Constant) and isinstance(right, Constant):
            if left.type == right.type and are_same(left.value, right.value):
                return None
        elif (exprs := self._as_indices(left, right)) is not None:
            pairs = _unequal(pairs, *exprs)
        elif self._is_computed(left, right, pairs):
            return None
        next_step()
        if not pairs.is_empty():
            raise _Lost(Mismatch(claim, left, right, pairs))
        return None

    def _as_indices(self, left: Term, right: Term) -> tuple[Expr, ...] | None:
        is_index = isinstance(left, Index) or isinstance(right, Index)
        return self._parameters.exprs_of([left, right]) if is_index else None

    def _is_computed(self, left: Term, right: Term, pairs: isl.Map) -> bool:
        """Whether a constant is what the other side computes from constants, in few iterations."""
        k = int(isinstance(left, Constant | Index))
        known, term = (left, right) if k else (right, left)
        if not isinstance(known, Constant | Index) or not isinstance(term, Apply):
            return False
        value = known.value if isinstance(known, Constant) else known.expr.as_constant
        points = few_points(pairs.range() if k else pairs.domain())
        if value is None or points is None:
            return False
        evaluator = Evaluator(self.flows[k], Instance())
        try:
            results = [evaluator.value(term, point) for point in points]
        except UnknownParameter:
            return False
        return all(each is not None and each == each and are_same(each, value) for each in results)


def _unequal(pairs: isl.Map, left: Expr, right: Expr) -> isl.Map:
    """The pairs in which the two indices differ."""
    size = pairs.dim(IN)
    shifted = right.substitute(lambda a: variable(a + size) if isinstance(a, int) else None)
    difference = left - shifted
    points = where(
        pairs.wrap().flatten(), (((difference - 1, False),), ((-difference - 1, False),))
    )
    return isl.Map.from_range(points).move_dims(IN, 0, OUT, 0, size)


def _reads(term: Term) -> bool:
    """False only for some terms that lead to no further claim."""
    if isinstance(term, Apply):
        return not all(isinstance(operand, Constant | Index) for operand in term.operands)
    return isinstance(term, Read | Every)
