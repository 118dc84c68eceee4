"""Describes the statements that a proof is made of, and how one is widened."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import islpy as isl

from affine_lsp.equivalence.dataflow.sets import hull_of
from affine_lsp.equivalence.model.piecewise import parts_of
from affine_lsp.equivalence.model.relations import function_of, points_of
from affine_lsp.equivalence.model.terms import Domain, Index, Read, Term, Write, subterms
from affine_lsp.ir.affine import variable

_MAX_LIFTED = 4
Key = tuple[Term, Domain, Term, Domain]


class Side(NamedTuple):
    term: Term
    domain: Domain
    write: Write | None = None  # This stores the term.
    read: Read | None = None  # This led to it.


@dataclass(frozen=True, eq=False)
class Claim:
    """Says that two terms, one of each version, are equal in each of these pairs of iterations."""

    left: Side
    right: Side
    pairs: isl.Map
    parent: Claim | None
    output: str  # The proof of this output led to it.

    @property
    def key(self) -> Key:
        return key_of(self.left, self.right)

    def earlier(self, key: Key, only_copies: bool) -> Claim | None:
        """Returns the last claim with this key on the way to this one, which may be itself."""
        claim: Claim | None = self
        while claim and claim.key != key:
            claim = claim.parent if not only_copies or is_copy(claim.left, claim.right) else None
        return claim


def is_copy(left: Side, right: Side) -> bool:
    """Tells whether a claim about these only hands its pairs on to the sources of a read."""
    return isinstance(left.term, Read) or isinstance(right.term, Read)


def key_of(left: Side, right: Side) -> Key:
    return left.term, left.domain, right.term, right.domain


class Mismatch(Exception):
    """Two terms inside those of a claim could not be shown equal in these pairs."""

    def __init__(self, claim: Claim, left: Term, right: Term, pairs: isl.Map) -> None:
        super().__init__()
        self.claim, self.left, self.right, self.pairs = claim, left, right, pairs


class Widening:
    """Widens pairs of iterations to their affine hull, within the domains of their terms."""

    def __init__(self) -> None:
        self._liftings: dict[tuple[Term, Domain], isl.Map | None] = {}

    def _lifting(self, side: Side) -> isl.Map | None:
        """Adds a dimension for each division, minimum or choice in the side's indices.

        A remainder loop starts at `n - n mod 4`, so its pairs are affine only in such indices.
        """
        if (key := (side.term, side.domain)) not in self._liftings:
            exprs = [counter.value for counter in side.domain.counters]
            for term in subterms([side.term]):
                exprs += term.cells if isinstance(term, Read) else ()
                exprs += [term.expr] if isinstance(term, Index) else ()
            atoms = (atom for expr in exprs for atom in expr.terms if parts_of(atom))
            extra = tuple(map(variable, dict.fromkeys(atoms)))[:_MAX_LIFTED]
            depth = side.domain.depth
            lifting = function_of((*side.domain.last(depth), *extra), depth) if extra else None
            self._liftings[key] = lifting
        return self._liftings[key]

    def widened(self, pairs: isl.Map, left: Side, right: Side) -> isl.Map:
        first, second = self._lifting(left), self._lifting(right)
        lifted = pairs if first is None else pairs.apply_domain(first)
        hull = hull_of(lifted if second is None else lifted.apply_range(second))
        hull = hull if first is None else first.apply_range(hull)
        hull = hull if second is None else hull.apply_range(second.reverse())
        return hull.intersect_domain(points_of(left.domain)).intersect_range(
            points_of(right.domain)
        )
